"""Runs a command, sends it SIGINT once it has a handler for that, and prints its status."""

import pathlib
import re
import signal
import subprocess
import sys
import time


def catches_interrupt(pid):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGINT - 1) & 1


child = subprocess.Popen(sys.argv[1:])
while child.poll() is None and not catches_interrupt(child.pid):
    time.sleep(0.001)
child.send_signal(signal.SIGINT)
print("status", child.wait())
