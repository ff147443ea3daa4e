"""Runs a command until it has named two processes as /proc/PID, kills it, and waits for those."""

import os
import select
import subprocess
import sys

command = subprocess.Popen(sys.argv[1:], stderr=subprocess.PIPE, text=True)
handles = [os.pidfd_open(int(os.path.basename(command.stderr.readline()))) for _ in range(2)]
command.kill()
for handle in handles:
    assert select.select([handle], [], [], 30)[0], "a process outlived Linewise"
