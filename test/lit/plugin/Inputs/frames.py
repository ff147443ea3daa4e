"""frames.py FILE [FOLDER]: lists the .linewise section, and leaves each frame's bitcode in FOLDER.

It follows the layout that embed.h describes, and shares no code with the plugin. The frames are
sorted, since linkers are free to reorder them.
"""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HEADER = struct.Struct("<8sQIIQQ")


def section_of(path):
    with tempfile.NamedTemporaryFile() as dump:
        subprocess.run(["llvm-objcopy", f"--dump-section=.linewise={dump.name}", path, "/dev/null"],
                       check=True)
        return Path(dump.name).read_bytes()


def sites_of(table):
    function, number = None, 0
    while table:
        tag, table = table[0], table[1:]
        if tag & 0x80:
            (function, table), number = table.split(b"\0", 1), 0
        address, size, table = table.split(b"\0", 2)
        access = ["r", "w", "rmw", "prefetch"][tag & 0x7f]
        yield f"{function.decode()}#{number} {access} {size.decode()} at {address.decode()}"
        number += 1


def frames_of(section):
    while section := section.lstrip(b"\0"):
        magic, _, version, _, bitcode_size, table_size = HEADER.unpack_from(section)
        assert (magic, version) == (b"LINEWISE", 1)
        table = HEADER.size + bitcode_size
        yield list(sites_of(section[table:table + table_size])), section[HEADER.size:table]
        section = section[table + table_size:]


for index, (sites, bitcode) in enumerate(sorted(frames_of(section_of(sys.argv[1])))):
    print("frame", *sites, sep="\n")
    if len(sys.argv) > 2:
        Path(sys.argv[2], f"{index}.bc").write_bytes(bitcode)
print("end")
