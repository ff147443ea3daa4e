"""Distils every function of zlib, Lua and SQLite with default options: see docs/coverage.md.

It fails if the tool crashes, hangs or stops at an instruction that it does not know, if `verify`
finds a difference, or if under 90% of the functions with no loop or outside call finish whole.
"""

import collections
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import disassembly
import libraries
from parsers import absolute, parser_with_clang

PATIENCE = 150  # CPU seconds for one command, which its own time-out keeps far below
LEAST_SHARE = 0.9
PLAIN = "neither"


def run(command):
    """The JSON that a command prints, or else what went wrong; and its CPU seconds."""
    with subprocess.Popen(["prlimit", f"--cpu={PATIENCE}", *command], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = usage.ru_utime + usage.ru_stime
    if process.returncode in (0, 1, 3):
        return json.loads(text), seconds
    return f"{command[1]} exited with {process.returncode}: {text}", seconds


def distill_command(options, subject):
    return [str(options.linewise), "distill", subject["file"], "--function", subject["function"]]


def measure(options, subject):
    result = {**subject, "whole": False, "causes": {}, "verdicts": {}, "failures": []}
    with tempfile.NamedTemporaryFile(dir=options.work, suffix=".distillate") as file:
        summary, result["seconds"] = run([*distill_command(options, subject), "-j1",
                                          "--format=json", "-o", file.name])
        if isinstance(summary, str):
            return {**result, "failures": [summary]}
        causes = collections.Counter()
        for obstacle in summary["incomplete"]:
            causes[obstacle["reason"].split(" (")[0]] += obstacle["path_count"]
            if obstacle["reason"].startswith("unsupported instruction"):
                result["failures"].append(json.dumps(obstacle))
        result.update(whole=summary["complete"], paths=summary["path_count"], causes=causes)
        if summary["path_count"] == causes.total():
            return result
        report, result["verify_seconds"] = run([
            options.linewise, "verify", file.name, "-j1", "--format=json",
            f"--spread={options.spread}", f"--samples={options.samples}"])
    if isinstance(report, str):
        return {**result, "failures": [report]}
    result["verdicts"] = collections.Counter(
        f"{path['verdict']}: {path['reason']}" if path.get("reason") else path["verdict"]
        for path in report["paths"])
    result["failures"] += [json.dumps(path) for path in report["paths"]
                           if path["verdict"] == "different" or "child" in str(path.get("reason"))]
    return result


def subjects_of(options, library):
    file = libraries.linked(library, options.build, options.clang, options.work)
    flow = disassembly.Flow(file)
    functions = [function for function in flow.functions if ".cold" not in function.name]
    random.Random(options.seed).shuffle(functions)
    return [{"library": library, "file": str(file), "function": function.name,
             "class": " and ".join(sorted(flow.traits_of(function))) or PLAIN}
            for function in functions[:options.sample]]


def survey(options, subjects):
    """Results go to a file as they come, so that a later run can keep them."""
    journal = options.work / f"survey-{options.build}.jsonl"
    lines = journal.read_text().splitlines() if options.keep and journal.exists() else []
    known = {(result["file"], result["function"]): result for result in map(json.loads, lines)}

    def result_for(subject):
        result = known.get((subject["file"], subject["function"]))
        if not result or result["failures"] or any(text in json.dumps(result)
                                                   for text in options.redo):
            result = measure(options, subject)
            print(json.dumps(result) + "\n", end="", file=file, flush=True)
        return result

    with open(journal, "a" if options.keep else "w") as file:
        with ThreadPoolExecutor(options.jobs) as pool:
            return list(pool.map(result_for, subjects))


def print_table(heading, rows):
    for row in (heading, ["---", *["--:"] * (len(heading) - 1)], *rows):
        print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in row), "|")
    print()


def share(results):
    whole = sum(result["whole"] for result in results)
    return f"{whole:,} of {len(results):,} ({100 * whole // len(results)}%)" if results else ""


def print_report(names, results):
    columns = [*([result for result in results if result["library"] == name] for name in names),
               results]
    classes = sorted({result["class"] for result in results}, key=len)
    print_table(["Whole, of those with", *names, "all"], [
        [kind, *(share([result for result in column if kind in (result["class"], "any")])
                 for column in columns)] for kind in (*classes, "any")])

    functions = collections.Counter(cause for result in results for cause in result["causes"])
    print_table(["Cause", "Functions", "As the only cause", "Paths"], [
        [cause, count, sum(list(result["causes"]) == [cause] for result in results),
         sum(result["causes"].get(cause, 0) for result in results)]
        for cause, count in functions.most_common()])

    verdicts = sum((collections.Counter(result["verdicts"]) for result in results),
                   collections.Counter())
    print_table(["Verdict", "Paths"], verdicts.most_common())
    seconds = sorted(result["seconds"] for result in results)
    print(f"CPU seconds to distil: {sum(seconds):.0f} in all, median "
          f"{seconds[len(seconds) // 2]:.2f}, 90% within {seconds[len(seconds) * 9 // 10]:.2f}, "
          f"at most {seconds[-1]:.1f}; to verify: "
          f"{sum(result.get('verify_seconds', 0) for result in results):.0f}")


def complaints(options, results):
    for result in results:
        if result["failures"]:
            yield "\n  ".join([shlex.join(distill_command(options, result)),
                               *result["failures"][:3]])
    plain = [result for result in results if result["class"] == PLAIN]
    if sum(result["whole"] for result in plain) < LEAST_SHARE * len(plain):
        yield f"only {share(plain)} of the functions with no loop or outside call are whole"
    if not any("verified" in result["verdicts"] for result in results):
        yield "no path was verified"


def parse_options():
    parser = parser_with_clang(__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=", ".join(libraries.NAMES))
    parser.add_argument("--work", type=absolute, default="build/survey",
                        help="the folder that keeps the libraries and the results")
    parser.add_argument("--build", choices=["clang", "debian"], default="clang",
                        help="compile the source with -O2 -g, or take Debian's own archives")
    parser.add_argument("--sample", type=int, metavar="N", help="only N functions of each library")
    parser.add_argument("--seed", type=int, default=1, help="for --sample")
    parser.add_argument("--spread", type=int, default=8, help="paths to verify for each function")
    parser.add_argument("--samples", type=int, default=2, help="inputs to try near each of those")
    parser.add_argument("--keep", action="store_true", help="keep earlier results that passed")
    parser.add_argument("--redo", action="append", default=[], metavar="TEXT",
                        help="but not those that mention this, such as a cause")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    for name in set(options.libraries) - set(libraries.NAMES):
        parser.error(f"there is no library called {name}")
    return options


def main():
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    names = options.libraries or libraries.NAMES
    results = survey(options, [subject for name in names for subject in subjects_of(options, name)])
    print_report(names, results)
    failures = list(complaints(options, results))
    for failure in failures:
        print("FAIL", failure)
    sys.exit(f"{len(failures)} failed" if failures else 0)


if __name__ == "__main__":
    main()
