"""signatures.py LINEWISE FOLDER COMPILER...: checks parameters against the compilers' own code.

Each random function indexes a table with a byte of each scalar in its parameters. The compiler
fetches that byte from where it knows it to be, so the address must name that scalar and no other.
"""

import random
import re
import subprocess
import sys

from accesses import distill

SCALARS = ["char", "unsigned char", "short", "int", "unsigned", "long", "float", "double", "void *"]
FIXED = {
    "struct { int a; long b; } __attribute__((packed))": [".a", ".b"],
    "struct { long a; } __attribute__((aligned(32)))": [".a"],
    "struct { long double a; }": [],
    "struct { }": [],
    "union { float a; double b; }": [".b"],
    "union { double a; int b; }": [".a"],
    "long double": [],
    "_Complex double": [],
    "_Complex float": [],
    "float __attribute__((vector_size(16)))": ["[0]", "[3]"],
}


def make_type(rng, declarations, depth=0):
    """Returns a type's name, and the paths to its scalars."""
    roll = rng.random()
    if roll < 0.55 or depth == 2:
        return rng.choice(SCALARS), [""]
    if roll < 0.7 and depth == 0:
        text, paths = rng.choice(list(FIXED.items()))
    else:
        text, paths = "struct {", []
        for member in "abc"[:rng.randint(1, 3)]:
            name, inner = make_type(rng, declarations, depth + 1)
            count = rng.choice([0, 0, 0, 2])
            text += f" {name} {member}{f'[{count}]' if count else ''};"
            places = [f".{member}[{i}]" for i in range(count)] or [f".{member}"]
            paths += [place + path for place in places for path in inner]
        text += " }"
    declarations.append(f"typedef {text} type{len(declarations)};")
    return f"type{len(declarations) - 1}", paths


def make_function(rng, name, declarations):
    result, _ = make_type(rng, declarations)
    parameters = [(f"p{i}", *make_type(rng, declarations)) for i in range(rng.randint(1, 12))]
    scalars = [parameter + path for parameter, _, paths in parameters for path in paths]
    listed = ", ".join(f"{type} {parameter}" for parameter, type, _ in parameters)
    body = "".join(f"    TOUCH({scalar});\n" for scalar in scalars)
    return f"{result} {name}({listed})\n{{\n{body}    __builtin_trap();\n}}", scalars


def main():
    linewise, folder, *compilers = sys.argv[1:]
    rng = random.Random(1)
    declarations = []
    functions = {f"f{i}": make_function(rng, f"f{i}", declarations) for i in range(24)}
    with open(f"{folder}/all.c", "w") as source:
        print("volatile char table[256];",
              "#define TOUCH(x) table[(union { __typeof__(x) v; unsigned char b; }){x}.b] = 0",
              *declarations, *(text for text, _ in functions.values()), sep="\n", file=source)
    for compiler in compilers:
        for flags in (["-O0", "-gdwarf-4"], ["-O2", "-gdwarf-5"]):
            subprocess.run([compiler, *flags, "-w", "-Wno-psabi", "-c", "all.c"], cwd=folder,
                           check=True)
            for name, (text, scalars) in functions.items():
                result = distill(linewise, f"{folder}/out", [f"{folder}/all.o", "--function", name])
                assert result["complete"], (compiler, flags, text, result["incomplete"])
                named = [re.findall(r"\bp\d+[\w.\[\]]*", access["address"])
                         for access in result["paths"][0]["data"]
                         if access["address"].startswith("table")]
                assert named == [[scalar] for scalar in scalars], (compiler, flags, text, named)


main()
