"""damage.py LOG COPY: in the copy, the first address of each path of `lookup` is wrong."""

import struct
import sys
from pathlib import Path

ENTRY, PATH = 2, 3
STREAM, KEY_SIZE = 32, 4

log = bytearray(Path(sys.argv[1]).read_bytes())
offset, lookup = 32, None
while offset < len(log):
    size, kind = struct.unpack_from("<II", log, offset)
    offset += 8
    if kind == ENTRY and log.startswith(b"lookup\0", offset + 16):
        lookup = offset
    if kind == PATH and struct.unpack_from("<Q", log, offset) == (lookup,):
        log[offset + STREAM + KEY_SIZE] ^= 8
    offset += size
Path(sys.argv[2]).write_bytes(log)
