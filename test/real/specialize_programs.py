"""Specialises real code from Debian's sources, and checks that it behaves as before.

zlib is specialised for a compression level. The result is run on what it was specialised for and
on something else, beside the same code built plainly.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import debian
from parsers import parser_with_clang

COMPRESS = r"""
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
static unsigned char in[1 << 22], out[1 << 23];
int main(int argc, char **argv)
{
    uLongf size = sizeof out, length = fread(in, 1, sizeof in, stdin);
    return argc != 2 || compress2(out, &size, in, length, atoi(argv[1])) != Z_OK ||
           fwrite(out, 1, size, stdout) != size;
}
"""


def run(command, folder, data=b""):
    """What a command prints, and the processor time that it takes."""
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime
    before = spent()
    output = subprocess.run(list(map(str, command)), cwd=folder, input=data, check=True,
                            stdout=subprocess.PIPE).stdout
    return output, spent() - before


def build(options, folder, sources, flags, request, others):
    report, _ = run([options.linewise, "specialize", *sources, "--cflags", " ".join(flags),
                     "--format", "json", "-o", "residual.o", *request], folder)
    run([options.clang, *flags, *others, "residual.o", "-lm", "-o", "residual"], folder)
    run([options.clang, *flags, "-fPIC", *others, *sources, "-lm", "-o", "original"], folder)
    return json.loads(report)


def compare(name, report, folder, runs):
    for arguments, data in runs:
        (expected, before), (found, after) = (
            min((run([program, *arguments], folder, data) for _ in range(3)), key=lambda r: r[1])
            for program in ("./original", "./residual"))
        if found != expected or not expected:
            sys.exit(f"{name} {arguments}: the outputs differ")
        print(f"{name} {' '.join(arguments)}: the same output, {before / after:.2f} times as fast")
    print(f"{name}: {report['analysis']['seconds']:.2f} s of analysis, "
          f"{report['residual']['instructions']} instructions left")


def zlib(options, folder):
    source = debian.source("zlib")
    names = ["adler32", "compress", "crc32", "deflate", "trees", "zutil"]
    sources = [source / f"{name}.c" for name in names]
    (folder / "main.c").write_text(COMPRESS)
    report = build(options, folder, sources, ["-O2", "-w", f"-I{source}"],
                   ["--function", "compress2", "--known", "level=6"], ["main.c"])
    data = b"".join(path.read_bytes() for path in sorted(source.glob("*.c"))) * 8
    compare("zlib", report, folder, [(["6"], data), (["6"], b""), (["1"], data)])


def main():
    parser = parser_with_clang(__doc__)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        zlib(options, Path(scratch))


if __name__ == "__main__":
    main()
