"""Runs commands for the scripts here and in test/bench, and tells what they used."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace


@dataclass
class Run:
    command: list
    status: int  # negative for a signal
    seconds: float  # of CPU, with its children's
    elapsed: float
    memory: int  # peak bytes; never less than this script's, unless it comes from weighed()
    data: bytes  # its standard output
    messages: str

    @property
    def output(self):
        return self.data.decode(errors="replace")

    def checked(self, *allowed):
        """Ends the script unless the status is 0, or one of those."""
        if self.status and self.status not in allowed:
            sys.exit(f"{shlex.join(self.command)} exited with {self.status}\n"
                     f"{self.output[-2000:]}{self.messages[-2000:]}")
        return self


def run(command, **variables):
    """The output goes to a file, so that the command never waits for a reader."""
    command = list(map(str, command))
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=messages,
                                 env={**os.environ, **variables})
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        return Run(command, child.returncode, usage.ru_utime + usage.ru_stime, elapsed,
                   usage.ru_maxrss * 1024, output.read(), messages.read().decode(errors="replace"))


def weighed(command, **variables):
    """A child inherits its parent's peak of memory, so GNU time, which is small, starts it."""
    with tempfile.NamedTemporaryFile("r") as peak:
        result = run(["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *command],
                     **variables)
        return replace(result, memory=int(peak.read()) * 1024)


def if_it_ends(command, folder, seconds):
    """Runs a program that need not end. None if it does not in that much CPU time.

    By the clock, a busy machine would choose other programs for a test than an idle one.
    """
    result = subprocess.run(list(map(str, command)), cwd=folder, stdin=subprocess.DEVNULL,
                            capture_output=True, text=True,
                            preexec_fn=lambda: signal.setitimer(signal.ITIMER_PROF, seconds))
    return None if result.returncode == -signal.SIGPROF else result


def quickest(runs):
    return min(runs, key=lambda each: each.seconds)


def cpu_seconds(command):
    return run(command).checked().seconds


def output_of(*command):
    return run(command).checked().output
