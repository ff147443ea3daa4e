"""Prints seeded random loops, each of which stores to an address made of its variables.

Given their annotated IR, it prints them as a program instead, which runs each loop and fails if the
symbolic address ever differs from the real one.
"""

import random
import re
import sys

LOOPS = 150


def update(rng, target):
    constant = rng.randint(1, 9)
    step = rng.choice([constant, "a", f"b * {constant}", f"(a ^ {constant})", "x", "y"])
    other = rng.choice([step, step, constant])
    return rng.choice([
        f"{target} += {step};",
        f"{target} -= {step};",
        f"{target} = {target} * {rng.randint(1, 2)} + {step};",
        f"if (trip & 1) {target} += {step}; else {target} += {other};",
        f"if (trip & 2) {{ {target} += {step}; continue; }} {target} += {other};",
    ])


def loop(seed, symbolic):
    rng = random.Random(seed)
    address = f"p + {rng.randint(1, 9)} * x - {rng.randint(0, 3)} * y + {rng.randint(0, 9)}"
    access = f"assert({address} == ({symbolic}));" if symbolic else f"*(char *)({address}) = 0;"
    return f"""void f{seed}(u64 p, u64 a, u64 b) {{
        u64 x = {rng.choice(["0", "a", "b + 3"])}, y = {rng.choice(["1", "a * b"])};
        for (u64 trip = 0; trip < 9; trip++) {{ {access} {update(rng, "x")} {update(rng, "y")} }}
    }}"""


addresses = {}
if len(sys.argv) > 1:
    with open(sys.argv[1]) as annotated:
        addresses = dict(re.findall(r'!"f(\d+)", i32 0, !"w", !"([^"]*)"', annotated.read()))
    assert len(addresses) == LOOPS
    assert sum("trip" in address for address in addresses.values()) > LOOPS / 4

print("#include <assert.h>\ntypedef unsigned long u64;")
for seed in range(LOOPS):
    print(loop(seed, addresses.get(str(seed))))
print("int main(void) {", *(f"f{seed}(4096, 1000003, -77);" for seed in range(LOOPS)), "}")
