"""Small random functions whose branches and indices depend on memory that they have just written.

Csmith's indices are mostly constants. These are not, and come in all widths, so they test what the
explorer knows about overlap and about ranges. As a command, `tangles.py SEED` prints one.
"""

import random
import sys

TYPES = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"]
OPERATORS = ["+", "-", "*", "&", "|", "^"]
COMPARISONS = ["<", "<=", "==", "!=", ">"]
CONSTANTS = [0, 1, 2, 3, 7, 8, 127, 128, 255, 256, 65535, -1, -2, 0x7fffffff]
PRELUDE = """#include <stdint.h>
{typedefs}
u64 shared[8], other[8];
const u64 table[8] = {{0x0102030405060708, 0, 3, -1, 0x8000, 7, 0x100, 2}};
volatile int marks[8];

void tangle(u64 *p, u64 *q, u64 a, u32 b, i8 c)
{{
    u64 local[8] = {{1, a, 0, b}};
    u64 x = a, y = b;
"""


class Tangle:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.arrays = self.random.sample(["p", "q", "shared", "other", "local"], 2)

    def element(self, depth, arrays):
        """Within the first 64 bytes, and not always aligned."""
        kind, array = self.pick(TYPES), self.pick(arrays)
        if self.random.random() < 0.3:
            return f"(({kind} *){array})[{self.random.randrange(4)}]"
        index = f"(({self.value(depth - 1)}) & {self.pick([1, 3, 6, 7])})"
        return f"*({kind} *)((u8 *){array} + {self.pick([1, 2, 4, 7, 8])} * {index})"

    def value(self, depth):
        if depth <= 0:
            return self.pick(["a", "b", "c", "x", "y", f"{self.pick(CONSTANTS)}ll"])

        def part():
            return self.value(depth - self.pick([1, 1, 2]))

        return self.pick([
            lambda: self.element(depth, self.arrays),
            lambda: self.element(depth, [*self.arrays, "table"]),
            lambda: f"({part()} {self.pick(OPERATORS)} {part()})",
            lambda: f"({part()} {self.pick(['<<', '>>', '/', '%'])} {self.pick([1, 3, 8, 13])})",
            lambda: f"({self.pick(TYPES)}){part()}",
            lambda: f"({self.condition(depth - 1)} ? {part()} : {part()})",
        ])()

    def condition(self, depth):
        return f"{self.value(depth)} {self.pick(COMPARISONS)} {self.value(depth - 1)}"

    def statement(self, depth=1):
        forms = [
            lambda: f"{self.element(2, self.arrays)} = {self.value(1)};",
            lambda: f"{self.element(1, self.arrays)} += {self.value(0)};",
            lambda: f"{self.pick('xy')} = {self.value(2)};",
            lambda: f"if ({self.condition(2)}) marks[{self.value(1)} & 7] = 1;",
            lambda: f"if ({self.condition(1)}) {{ {self.statement(0)} }} else marks[0] = 2;",
            lambda: f"for (y = 0; y < ({self.value(0)} & 3); y++) {{ {self.statement(0)} }}",
        ]
        return self.pick(forms if depth else forms[:2])()


def program(seed):
    typedefs = "\n".join(
        f"typedef {'uint' if name[0] == 'u' else 'int'}{name[1:]}_t {name} "
        "__attribute__((aligned(1), may_alias));" for name in TYPES)
    tangle = Tangle(seed)
    body = "".join(f"    {tangle.statement()}\n" for _ in range(8))
    return f"{PRELUDE.format(typedefs=typedefs)}{body}    marks[(x ^ y) & 7] = 3;\n}}\n"


if __name__ == "__main__":
    print(program(int(sys.argv[1])), end="")
