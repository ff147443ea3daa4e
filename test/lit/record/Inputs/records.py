"""Reads run logs as docs/recording.md describes them, and sums up the records of writer.c."""

import os
import struct
import sys

for name in sys.argv[1:]:
    with open(name, "rb") as file:
        data = file.read()
    magic, version, process, end, refused = struct.unpack_from("<8sIIQQ", data)
    assert (magic, version) == (b"\x89LWLOG\r\n", 1) and end <= len(data)
    offset, total, modules = 32, 0, []
    while offset < end:
        size, kind = struct.unpack_from("<II", data, offset)
        payload = data[offset + 8:offset + 8 + size]
        offset += 8 + size
        if kind == 1:
            modules.append((payload[64:].rstrip(b"\0").decode(), payload[32:32 + payload[24]]))
        if kind == 1000:
            total += struct.unpack_from("<Q", payload)[0]
    path, build_id = modules[0]
    print(f"total {total} refused {refused} mode {os.stat(name).st_mode & 0o777:o}",
          os.path.basename(path), build_id.hex())
