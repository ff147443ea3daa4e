"""replace_no_op.py HEX DISTILLATE: writes `changed`, whose embedded object has another instruction
in place of each two-byte no-op before a `ret`."""

import pathlib
import sys

import formats

sections = formats.read_distillate(sys.argv[2])
[origin] = sections["ORIG"]
assert b"\x66\x90\xc3" in origin[2]
origin[2] = origin[2].replace(b"\x66\x90\xc3", bytes.fromhex(sys.argv[1]) + b"\xc3")
pathlib.Path("changed").write_bytes(formats.distillate_bytes(sections))
