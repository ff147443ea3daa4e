"""Runs the `linewise` that is the script's first argument, with little memory and CPU time."""

import json
import resource
import subprocess
import sys

MEMORY, SECONDS = 1 << 30, 20


def set_caps(memory=MEMORY):
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(*arguments, statuses=(0, 3), **options):
    options = dict(stdout=subprocess.PIPE, preexec_fn=set_caps) | options
    result = subprocess.run([sys.argv[1], *map(str, arguments)], stderr=subprocess.PIPE, text=True,
                            errors="replace", **options)
    assert result.returncode in statuses, (str(arguments)[:500], result.returncode, result.stderr)
    return result


def ask(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def refuses(words, *arguments, **options):
    said = run(*arguments, statuses=[2], **options).stderr
    assert words in said, (words, said)


def same(actual, expected):
    assert actual == expected, f"{actual!r}\nis not\n{expected!r}"


def run_all(tests):
    """Calls each test_ function of a module's globals, or those that the arguments name."""
    for name, test in list(tests.items()):
        if name.startswith("test_") and name in (sys.argv[2:] or [name]):
            test()
