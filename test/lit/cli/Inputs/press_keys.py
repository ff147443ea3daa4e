"""press_keys.py KEYS SHELL...: types a file's lines into an interactive shell on a terminal.

`<TAB>` in the file is that key.
"""

import os
import pty
import sys
from pathlib import Path

keys = Path(sys.argv[1]).read_text().replace("<TAB>", "\t") + "exit\n"
shell, terminal = pty.fork()
if not shell:
    os.execvpe(sys.argv[2], sys.argv[2:], {**os.environ, "TERM": "dumb", "HOME": os.getcwd()})
os.write(terminal, keys.encode())
try:
    while screen := os.read(terminal, 4096):
        sys.stdout.buffer.write(screen)
except OSError:  # how Linux says that the other side is closed
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]))
