"""random_loops.py SEED COUNT: prints functions with one loop each, of kinds that have a summary.
"""

import random
import sys

PRELUDE = """#include <stdint.h>
struct node { long key; struct node *next; int value; struct node *other; long mark; };
extern long table[256];
"""
ELEMENTS = ["uint8_t", "int16_t", "int", "uint32_t", "long"]


def array_loop(pick):
    """The parameters, the loop's header, and the element of this trip in an array called {}."""
    counter, step = pick(["int", "unsigned", "long", "uint64_t"]), pick([1, 1, 1, 2, 3, 4])
    header, index = pick([
        (f"for ({counter} i = 0; i < n; i += {step})", "i"),
        (f"for ({counter} i = {pick([1, 5])}; i < n; i++)", pick(["i", "i - 1"])),
        (f"for ({counter} i = n; i > 0; i--)", "i - 1"),
        (f"for ({counter} i = 0; i != n; i++)", "i"),
        ("for (long i = 0; a[i]; i++)", "i"),
    ])
    index = pick([index, index, f"{pick([2, 3, 17])} * (long)({index})", f"via[{index}]"])
    element = pick(ELEMENTS)
    return (f"const {element} *a, {element} *out, const uint16_t *via, {counter} n", header,
            f"a[{index}]", f"out[{index}]")


def walk(pick):
    advance = pick(["p->next", "p->next", "key < p->key ? p->next : p->other"])
    test = pick(["p", "p", "p->next", "p != end"])
    return ("struct node *p, struct node *end", f"for (; {test}; p = {advance})",
            pick(["p->key", "p->value", "p->other->value"]), "p->mark")


def function(name, pick):
    parameters, header, read, written = pick([array_loop, array_loop, walk])(pick)
    leave = pick(["", "", f"if ({read} == key) break;", f"if ({read} > key) return -1;"])
    work = pick([f"total += {read};", f"total = total * 31 + {read};", f"{written} = {read} + 1;",
                 f"total ^= table[{read} & 255];", f"if ({read} & 1) {written} = total++;"])
    after = pick(["total", "total", "table[total & 255]"])
    return (f"long {name}({parameters}, int key)\n{{\n    long total = 0;\n    {header} {{\n"
            f"        {leave}\n        {work}\n    }}\n    return {after};\n}}\n")


def main():
    seed, count = map(int, sys.argv[1:])
    pick = random.Random(seed).choice
    print(PRELUDE, *(function(f"loop{number}", pick) for number in range(count)), sep="\n")


if __name__ == "__main__":
    main()
