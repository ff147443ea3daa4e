"""open_samples.py LINEWISE: what every release must read from the samples. The figures follow
from source/sample.c, or are read from the files by formats.py. It runs in a copy of the samples."""

import collections
import io
import pathlib
import re
import struct
import subprocess

import formats
from command import ask, refuses, run, run_all, same


def pick(items, *keys):
    return [tuple(item.get(key) for key in keys) for item in items]


def section_of(library):
    subprocess.run(["objcopy", "--dump-section", ".linewise=section", library, "copy"], check=True)
    return pathlib.Path("section").read_bytes()


def with_section(section):
    pathlib.Path("section").write_bytes(section)
    subprocess.run(["objcopy", "--update-section", ".linewise=section", "plain.so", "changed.so"],
                   check=True)
    return "changed.so"


def traces_of(sections):
    traces = io.BytesIO(sections["TRAC"])
    return [traces.read(node[0]) for node in sections["NODE"]]


def paths_in(nodes, traces, index=0):
    """The events of each path."""
    own = list(formats.events_of(traces[index]))
    if nodes[index][1]:
        return [own + below for ahead in nodes[index][2:]
                for below in paths_in(nodes, traces, index + ahead)]
    return [] if formats.KINDS["LW_END_"][nodes[index][2]] == "not-taken" else [own]


def test_the_page_and_show_agree():
    for name in "guided", "ir", "recorded", "snapshot":
        sections = formats.read_distillate(f"{name}.distillate")
        places = [f"{sections['STRS'][record[2] - 1][0][:-1].decode()}+{record[3]:#x}"
                  for record in sections["INST"]]
        read = [([places[index] for kind, index in events if kind == "instruction"],
                 [sections["ACCS"][index][1] for kind, index in events if kind == "access"])
                for events in paths_in(sections["NODE"], traces_of(sections))]
        shown = [(path["instructions"], [access["size"] for access in path["data"]])
                 for path in ask("show", f"{name}.distillate")["paths"]]
        same(sorted(shown), sorted(read))


def test_the_samples_have_every_part():
    filled = set()
    for path in formats.SAMPLES.glob("*.distillate"):
        sections = formats.read_distillate(path)
        same(formats.distillate_bytes(sections), path.read_bytes())
        filled |= {tag for tag, records in sections.items() if records}
    same(filled, set(re.findall(r"^\| `([A-Z]{4})` \|", formats.PAGE, re.M)))
    logs = formats.PAGE[formats.PAGE.index("## Run logs"):formats.PAGE.index("## The embedded")]
    same({kind for path in formats.SAMPLES.glob("*.lwlog")
          for kind, _ in formats.read_log(path).values()},
         set(map(int, re.findall(r"^\| (\d+) \|", logs, re.M))))


def test_guided():
    shown = ask("show", "guided.distillate", statuses=[3])
    same((shown["function"], shown["level"], shown["exhaustive"]), ("serve", "machine", True))
    same(collections.Counter(path["end"] == "return" for path in shown["paths"]), {1: 3, 0: 2})
    same(pick(shown["paths"][-1]["data"], "kind", "address", "field")[4:6],
         [("r", "sessions + 112*weights[slot & 7] + 96", "sessions[weights[slot & 7]].bytes"),
          ("w", "peer + 96", "peer->bytes")])
    text = run("show", "guided.distillate").stdout
    for words in "audit returns audit#0", "session and peer may overlap", "not given (absent)":
        assert words in text, words


def test_loops():
    path = ask("show", "loops.distillate", statuses=[0])["paths"][1]
    same(pick(path["repeats"], "trips", "variables"), [("count - 1", {}), ("k2", {"v2": "list"})])
    same([access["field"] for access in path["data"]][:4],
         ["sizes[k]", "sizes[count - 1]", "v2->bytes", "v2->next"])
    assert "2 of 2 paths verified" in run("verify", "loops.distillate", statuses=[0]).stdout


def check_lookup(name, level, exhaustive, counts):
    shown = ask("show", name)
    same((shown["function"], shown["level"], shown["exhaustive"]), ("lookup", level, exhaustive))
    same([path.get("count") for path in shown["paths"]], counts)
    assert ("sessions[slot & 0xf].notify",) in pick(shown["paths"][0]["data"], "field")


def test_lookup():
    check_lookup("ir.distillate", "ir", True, [None] * 3)
    check_lookup("recorded.distillate", "ir", False, [2, 7, 1])
    check_lookup("snapshot.distillate", "machine", False, [None])
    assert "for example slot = 0" in run("show", "snapshot.distillate").stdout


def test_recorded_paths():
    run("distill", "record.lwlog", "-f", "lookup", "-o", "out", statuses=[0])
    check_lookup("out", "ir", False, [2, 7, 1])
    run("distill", "merged.lwlog", "-f", "lookup", "-o", "out", statuses=[0])
    check_lookup("out", "ir", False, [2, 7, 1])
    run("distill", "threads.lwlog", "-f", "lookup", "-o", "out", statuses=[0])
    check_lookup("out", "ir", False, [4, 14, 2])


def check_call_sites(report):
    same(pick(report["allocations"], "source", "calls", "bytes", "live_bytes", "peak_bytes"),
         [("sample.c:77", 2, 224, 112, 224)])
    same(pick(report["faults"], "callee", "injected"), [("malloc", 0)])
    same(pick(report["latency"], "callee", "calls"), [("lookup", 10)])
    same([(site["source"], error["code"], error["origin"]["source"])
          for site in report["errors"] for error in site["returned"]],
         [("sample.c:83", -22, "sample.c:83"), ("sample.c:90", -22, "sample.c:83")])
    same(pick(report["held_errors"], "code", "length"), [(-22, 2)])


def test_call_sites():
    report = ask("report", "record.lwlog")
    check_call_sites(report)
    check_call_sites(ask("report", "merged.lwlog"))
    record = dict(formats.read_log("record.lwlog").values())[18]
    same(pick(report["latency"], "total_ns", "min_ns", "max_ns"),
         [struct.unpack_from("<3Q", record, 8)])


def test_cache():
    for name in "cache.lwlog", "merged.lwlog":
        cache = ask("report", name)["cache"]
        same((cache["data_accesses"], cache["threads"]), (16000052, 2))
        assert "LL=1M:16" in cache["geometry"]
        assert ("sample.c:102", 4000000) in pick(cache["lines"], "source", "data_accesses")
        same(cache["l1d_misses"], misses_in("cache.lwlog"))
    assert "struct session.notify" in run("report", "cache.lwlog").stdout


def misses_in(log):
    total = 0
    for kind, payload in formats.read_log(log).values():
        blocks, sites = struct.unpack_from("<II", payload, 8) if kind == 49 else (0, 0)
        for site in range(sites):
            total += sum(struct.unpack_from("<3Q", payload, 160 + 16 * blocks + 56 * site + 8))
    return total


def test_sharing():
    for name, source in ("sharing.lwlog", "findings"), ("sampled.lwlog", "samples"):
        sharing = ask("report", name)["sharing"]
        same((sharing["verdict"], sharing["source"], sharing["threads"]), ("bad-fs", source, 2))
        same(pick(sharing["findings"], "kind", "object", "fields")[0],
             ("false", "totals", ["sent", "received"]))


def test_counters_and_trees():
    verdict = ask("report", "counters.lwlog")["sharing"]
    same((verdict["unit"], pick(verdict["functions"], "function")), ("task-clock:u", [("bump",)]))
    same(pick(verdict["tests"], "event", "threshold"), [("page-faults:u", 1000)])
    verdict = ask("report", "--tree", "chip.tree", "--cpu", "Chip", "intervals.csv")["sharing"]
    same((verdict["verdict"], pick(verdict["slices"], "verdict")),
         ("bad-fs", [("bad-ma",), ("bad-fs",)]))
    verdict = ask("report", "--tree", "chip.tree", "--cpu", "Chip", "whole.csv")["sharing"]
    same(pick(verdict["tests"], "threshold", "rate"), [(13, 0.01), (2.5, 4)])


def test_embedded_section():
    [(kind, llvm, bitcode, sites)] = formats.read_frames(section_of("plain.so"))
    same((kind, llvm, bitcode[:2]), (0, 19, b"BC"))
    assert ("serve", "write", "peer + 96", "8") in formats.read_sites(sites)
    run("distill", "plain.so", "--level", "ir", "-f", "lookup", "-o", "out", statuses=[3])
    check_lookup("out", "ir", True, [None] * 3)


def test_guide():
    run("distill", "plain.so", "-f", "serve", "--guide", "serve.guide", "-o", "out", statuses=[3])
    assert "session->next == sessions" in run("show", "out").stdout


def write(data):
    pathlib.Path("grown").write_bytes(data)
    return "grown"


def test_distillates_can_grow():
    sections = formats.read_distillate("ir.distillate")
    same(ask("show", write(formats.distillate_bytes({"more": b"later"} | sections))),
         ask("show", "ir.distillate"))
    for change in ({"MORE": b""}, {"TRAC": b"\7" + sections["TRAC"][1:]},
                   {"TERM": sections["TERM"] + [[len(formats.OPS), 8, 0]]}):
        refuses("newer Linewise", "show", write(formats.distillate_bytes(sections | change)))


def test_logs_can_grow():
    records = list(formats.read_log("record.lwlog").values())
    longer = [(0 if kind in (18, 19, 20) else kind, payload) for kind, payload in records]
    longer += [(kind, payload + b"new field") for kind, payload in records if kind in (18, 19, 20)]
    same(ask("report", write(formats.log_bytes(longer + [(1000, b"later")]))),
         ask("report", "record.lwlog"))


def test_sections_can_grow():
    section, later = section_of("plain.so"), formats.frame_bytes(1, 19, b"not", b"bitcode")
    options = "--level", "ir", "-f", "lookup", "-o", "out"
    run("distill", with_section(later + bytes(3) + section + later), *options, statuses=[3])
    check_lookup("out", "ir", True, [None] * 3)
    [(_, _, bitcode, sites)] = formats.read_frames(section)
    newer = with_section(formats.frame_bytes(0, 99, bitcode, sites))
    refuses("was built with LLVM 99", "distill", newer, *options)


def test_trees_can_grow():
    text = pathlib.Path("chip.tree").read_text().replace('{"runs"', '{"later": [1], "runs"')
    grown = write(text.replace('"root"', '"later": {}, "root"').encode())
    same(ask("report", "--tree", grown, "--cpu", "Chip", "whole.csv"),
         ask("report", "--tree", "chip.tree", "--cpu", "Chip", "whole.csv"))


run_all(globals())
