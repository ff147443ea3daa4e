"""libomp.py FOLDER-OF-DEBIAN.PY: prints the arguments that link OpenMP's library.

It is unpacked and not installed, since Debian would remove another version of it to make room.
"""

import sys

sys.path.insert(0, sys.argv[1])
import debian  # noqa: E402

folder = debian.binary("libomp5-19") / "usr/lib/llvm-19/lib"
print(f'"{folder}/libomp.so.5" -Xlinker "-rpath={folder}"')
