"""Runs a user's script on each path, and prints the answers. `linewise project` starts this with
the script's name and the descriptors of the exported program and of its glossary."""

import contextlib
import dataclasses
import gc
import json
import math
import os
import signal
import sys
import traceback
import types
from collections.abc import Iterable, Mapping
from typing import Any

from linewise import Path, Term
from linewise.distillate import Distillate

MOST_ROWS = 32


class Failure(Exception):
    """What to tell the user, when the script gives no answer."""


def load_module(name: str, source: bytes, file: str) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = file
    exec(compile(source, file, "exec"), module.__dict__)
    return module


def plain(value: Any) -> Any:
    """The same in the types of JSON."""
    if type(value) is Term:
        return value.__index__() if value.is_constant else str(value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        items = map(plain, value)
        return sorted(items, key=lambda x: (0, x, "") if is_number(x) else (1, 0, str(x)))
    if isinstance(value, Iterable):
        return list(map(plain, value))
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return int(value) if hasattr(value, "__index__") else str(value)


def is_number(value: object) -> bool:
    return isinstance(value, (int, float))


def explain(error: BaseException, place: str) -> str:
    """The traceback, without the frames of Linewise itself."""
    report = traceback.TracebackException.from_exception(error)
    ours = os.path.dirname(__file__) + os.sep
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    what = "called exit()" if isinstance(error, SystemExit) else "raised an exception"
    return f"{what} {place}:\n{''.join(report.format()).rstrip()}"


def ask(script: str, source: bytes, paths: list[Path]) -> dict[str, Any]:
    """The script's answers: `results` by path, and perhaps a `summary`."""
    path, place = None, "as it was loaded"
    try:
        module = load_module("projector", source, script)
        if not callable(getattr(module, "project", None)):
            raise Failure("defines no function project(path)")
        kept, results = [], []
        for path in paths:
            result = module.project(path)
            if isinstance(result, types.GeneratorType):
                result = list(result)
            results.append(plain(result))
            if hasattr(module, "summarize"):
                kept.append((path, result))
        path, place = None, "in summarize()"
        return {"results": results} | ({"summary": plain(module.summarize(kept))} if kept else {})
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        raise Failure(explain(error, f"on {path}" if path else place)) from None


def as_text(value: Any) -> str:
    """In one line, with any control characters escaped."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else repr(text)[1:-1]


def percent(weight: float) -> str:
    return "<0.1%" if 0 < weight < 0.0005 else f"{weight:.1%}".replace(".0%", "%")


def write_rows(paths: list[Path], results: list[Any]) -> None:
    """Where there are many, paths with the same answer share a row."""
    rows: dict[object, list[int]] = {}
    for i, result in enumerate(results):
        if result is not None:
            rows.setdefault(repr(result) if len(paths) > MOST_ROWS else i, []).append(i)
    table = [(sum(paths[i].weight for i in row), row) for row in rows.values()]
    if len(paths) > MOST_ROWS:
        table.sort(key=lambda entry: -entry[0])
    if table:
        print("\n  path  weight  result")
    for weight, row in table[:MOST_ROWS]:
        others = f"  (and {len(row) - 1} more paths)" if len(row) > 1 else ""
        print(f"{paths[row[0]].number:6}  {percent(weight):>6}  {as_text(results[row[0]])}{others}")
    if len(table) > MOST_ROWS:
        print(f"  and {len(table) - MOST_ROWS} more, which --format json lists")


def write(glossary: dict[str, Any], paths: list[Path], answers: dict[str, Any]) -> None:
    results = answers.pop("results")
    if all(map(is_number, results)):
        answers["mean"] = round(math.fsum(p.weight * r for p, r in zip(paths, results)), 9)
    if glossary["heading"] is None:
        rows = [dict(number=p.number, weight=p.weight, result=r) for p, r in zip(paths, results)]
        rest = {"paths": rows, "definitions": glossary.get("definitions", {})}
        print(json.dumps(glossary["about"] | answers | rest))
        return
    print(as_text(glossary["heading"]))
    write_rows(paths, results)
    if "mean" in answers and len(paths) > 1:
        print(f"  mean          {answers['mean']:g}")
    if "summary" in answers:
        summary = answers["summary"]
        lines = summary.split("\n") if isinstance(summary, str) else [summary]
        print("", *map(as_text, lines), sep="\n")


def main(script: str, descriptors: str) -> int:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    gc.set_threshold(100_000, 100, 100)  # nearly all that is made here lives to the end
    program, names = (open(int(descriptor), "rb").read() for descriptor in descriptors.split(","))
    glossary = json.loads(names)
    paths = Distillate(load_module("exported", program, __file__), glossary).paths()
    sys.argv = [script]
    sys.path.insert(1, os.path.dirname(os.path.abspath(script)))
    try:
        with open(script, "rb") as file:
            source = file.read()
        with contextlib.redirect_stdout(sys.stdout if glossary["heading"] else sys.stderr):
            answers = ask(script, source, paths)
    except (Failure, OSError) as failure:
        print(f"{script} {failure}", file=sys.stderr)
        return 2
    write(glossary, paths, answers)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
