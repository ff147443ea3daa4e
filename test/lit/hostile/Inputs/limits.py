"""limits.py LINEWISE: files that are built to be expensive are refused, or read, within the
caps on memory and time. It runs in a copy of the samples."""

import json
import os
import pathlib
import struct
import subprocess
import zlib

import formats
from command import ask, refuses, run, run_all, same, set_caps

OP = {name: number for number, name in enumerate(formats.OPS)}
STRUCT = formats.KINDS["LW_TYPE_"].index("struct")


def write(data, name="file"):
    pathlib.Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def sparse(start, size):
    os.truncate(write(start), size)
    return "file"


def distillate(change, sample="ir.distillate"):
    sections = formats.read_distillate(sample)
    change(sections)
    return write(formats.distillate_bytes(sections))


def read_in_every_way(name):
    """Returns the length of the longest output."""
    script = write("def project(path): return [str(a.address) for a in path.accesses]", "s.py")
    commands = [("show", "--format", form) for form in ("text", "json", "python")]
    commands += [("hitmiss", "--placements=1"), ("layout", "--type", "struct session"),
                 ("diff", name), ("project", script), ("merge", "-o", "out")]
    return max(len(run(*command, name).stdout) for command in commands)


def test_sizes_in_headers():
    def header(size):
        return struct.pack("<8sQQ", b"\x89LWDIST\n", 1, size)
    refuses("a size of over 16 GB", "show", write(header(1 << 60)))
    refuses("is truncated", "show", sparse(header(8 << 30), 4 << 30))
    refuses("is not a distillate", "show", "/dev/zero")
    log = struct.pack("<8sIIQQ", b"\x89LWLOG\r\n", 1, 1, 1 << 60, 0)
    assert "is truncated" in run("report", write(log)).stderr
    refuses("out of memory", "report", sparse(log, 8 << 30))


def test_counts_and_fields():
    def with_count(tag):
        data = bytearray(pathlib.Path("guided.distillate").read_bytes())
        start = data.index(tag.encode()) + 12
        data[start:start + 5] = formats.encode(0xffffffff)
        return write(bytes(data[:-8]) + formats.hash_of(data[:-8]))
    for tag in "STRS", "TYPE", "TERM", "INST", "WITN", "NODE":
        refuses("is damaged", "show", with_count(tag))
    for tag, field, value in [("INST", 4, 16), ("ACCS", 1, (1 << 26) + 1), ("ACCS", 3, 0),
                              ("ACCS", 4, 0)]:
        refuses("is damaged", "hitmiss", distillate(lambda s: s[tag][0].__setitem__(field, value)))
    for witness in [1, 0, 0], [1, 1000, 0], [1000, 1, 0]:  # its base, or what it shares with that
        refuses("bad witnesses", "show", distillate(lambda s: s["WITN"].append(witness)))
    refuses("over 64 KB", "show", distillate(lambda s: s["STRS"].append([b"x" * 65537 + b"\0"])))


def nest_types(sections, levels, width):
    types = sections["TYPE"]
    types.append([STRUCT, 0, 0, 0, 0, 0])
    for _ in range(levels):
        types.append([STRUCT, 0, 0, 0, 0, width] + [0, len(types), 0, 0, 0, 0] * width)


def test_types():
    run("show", distillate(lambda sections: nest_types(sections, 1000, 1)))
    refuses("nested over 1,024 deep", "show", distillate(lambda s: nest_types(s, 5000, 1)))
    refuses("over a million members", "show", distillate(lambda s: nest_types(s, 60, 2)))


def grow_address(sections, levels, operations):
    """Puts an address under that many levels, each of which uses the one below twice."""
    terms, access = sections["TERM"], sections["ACCS"][0]
    back = len(terms) + 1 - access[2]
    terms.append([OP["bswap"], 64, 0, back])
    for level in range(levels):
        terms += [[OP["bswap"], 64, 0, 1], [OP[operations[level % len(operations)]], 64, 0, 1, 2]]
    access[2] = len(terms)


def test_terms_that_double():
    name = distillate(lambda sections: grow_address(sections, 200, ["add", "xor", "mul"]))
    assert read_in_every_way(name) < 200_000


def test_deep_terms():
    read_in_every_way(distillate(lambda sections: grow_address(sections, 20_000, ["xor"])))


def grow_tree(sections, depth):
    condition = sections["NODE"][0][1]
    leaf = [0, 0, 0, 0, 0, 0, 0]
    sections["NODE"] = [[1, condition, 1, 2], leaf] + [[0, condition, 1, 2], leaf] * depth + [leaf]
    sections["TRAC"] = b"\0"


def test_deep_tree():
    name = distillate(lambda sections: grow_tree(sections, 50_000))
    assert "50,002 paths" in run("show", name).stdout
    run("show", name, "--format", "python")


def test_a_loop_without_end():
    def endless(sections):
        sections["TERM"].append([OP["const"], 1, 0, 1])
        for repeat in sections["REPT"]:
            repeat[6 + 2 * repeat[3]] = len(sections["TERM"])  # the first lap's first condition
    name = distillate(endless, "loops.distillate")
    run("diff", "loops.distillate", name, "--mix=1", preexec_fn=lambda: set_caps(300 << 20))
    result = run("hitmiss", name, statuses=[3], preexec_fn=lambda: set_caps(300 << 20))
    assert "2 paths are left out" in result.stdout


def test_symbols_that_expand():
    symbol = "_Z1fI1a1bIS0_S0_E" + "".join(f"S1_IS{n}_S{n}_E" for n in
                                           "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "Evv"
    records = list(formats.read_log("record.lwlog").values())
    entry = dict(records)[2][:16] + symbol.encode() + b"\0sample.c\0"
    run("distill", write(formats.log_bytes(records + [(2, entry)])), "-f", "lookup", "-o", "out")


def test_damaged_records():
    records = list(formats.read_log("cache.lwlog").values())
    function, counts = dict(records)[32], dict(records)[49]
    for record, words in [((32, function[:40]), "has damaged records"),
                          ((49, bytes(4) + counts[4:]), "has damaged records"),
                          ((50, bytes(8)), "is damaged at byte"), ((6, bytes(24)), "damaged at")]:
        name = write(formats.log_bytes(records + [record]))
        assert words in run("report", name, "--fail-on", "leaks", statuses=[3]).stderr


def test_names_in_messages():
    log = pathlib.Path("cache.lwlog").read_bytes().replace(b"cache.so", b"\x1b[2J.so\0")
    assert "cannot read \\x1b[2J.so" in run("report", write(log)).stderr


def test_forks_of_many_modules():
    def moment(process, kind, detail):
        return 65, struct.pack("<QIIII", 0, process, process, kind, detail)
    kinds = formats.KINDS["LW_MOMENT_"]
    records = [(1, bytes(64) + b"a\0"), (64, bytes(8))]
    records += [moment(1, kinds.index("map"), 40)] * 20000
    records += [moment(child, kinds.index("create"), 1) for child in range(2, 20000)]
    same(ask("report", write(formats.log_bytes(records)))["sharing"]["complete"], False)


def guided(text):
    return "distill", "plain.so", "-f", "serve", "-o", "out", "--guide", write(text)


def test_guides():
    for opening, closing in ("(", ")"), ("!", ""), ("(int)", ""), ("1?1:", ""), ("weights[", "]"):
        refuses("nested more than 200 deep", *guided(f"assume {opening * 1000}1{closing * 1000}"))
    refuses("over 16384 bytes long", *guided("assume slot" + " + slot" * 100_000))
    refuses("at most 10000 directives", *guided("assume 1\n" * 10001))
    refuses("over 4 MB", *guided("#" * (5 << 20)))
    refuses("not UTF-8 text", *guided("")[:-1], "/dev/zero")
    doubling = "".join(f"let a{n + 1} = a{n} * a{n} ^ a{n} >> 1\n" for n in range(300))
    run(*guided(f"let a0 = slot\n{doubling}assume a300 == 0"))
    assert len(run("show", "out").stdout) < 200_000


def test_lists_of_functions():
    refuses("not UTF-8 text", "distill", "plain.so", "--functions", write("total".encode("utf-16")))


def judged(tree, counts):
    return "report", "--cpu", "Chip", "--tree", tree, counts


def tree_with(root):
    return write(json.dumps(json.loads(pathlib.Path("chip.tree").read_text()) | {"root": root}))


def nested(depth, threshold=1):
    root = leaf = {"runs": {"good": 1}}
    for _ in range(depth):
        root = {"event": "instructions:u", "threshold": threshold, "at_most": leaf, "above": root}
    return root


def test_trees():
    same(len(ask(*judged(tree_with(nested(200)), "whole.csv"))["sharing"]["tests"]), 200)
    refuses("more than 200 tests deep", *judged(tree_with(nested(201)), "whole.csv"))
    refuses("is no rate", *judged(tree_with(nested(1, 1e308)), "whole.csv"))
    refuses("not a count", *judged(tree_with({"runs": {"good": 1e308}}), "whole.csv"))
    refuses("depth", *judged(write("[" * 500_000), "whole.csv"))
    refuses("over 1 MB", *judged(sparse("{", 1 << 40), "whole.csv"))


def test_counter_files():
    def lines(events, intervals):
        return write("".join(f"{1 + n}.000000000,1,,e{n % events},1,100.00,,\n"
                             for n in range(intervals)))
    refuses("more than 1024 events", *judged("chip.tree", lines(2000, 2000)))
    refuses("use longer intervals", *judged("chip.tree", lines(1000, 20000)))
    refuses("over 256 MB", *judged("chip.tree", sparse("1", 1 << 40)))
    refuses("has no counts", *judged("chip.tree", write("1-" * 2_000_000)))
    refuses("has no counts", *judged("chip.tree", write("1 2 3\n" * 500_000)))
    [(kind, text)] = formats.read_log("counters.lwlog").values()
    counts = json.loads(text.rstrip(b"\0"))
    counts["slices"] = [[0, 1, "", [1e308, 1e308]]] * 2
    log = formats.log_bytes([(kind, json.dumps(counts).encode() + b"\0")])
    refuses("are damaged", "report", write(log))


def test_debug_info_that_expands():
    size, packer = 1500 << 20, zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    stream = b"\x78\x9c" + block * (size >> 20) + packer.flush()
    write(b"ZLIB" + struct.pack(">Q", size) + stream + struct.pack(">HH", size % 65521, 1))
    subprocess.run(["objcopy", "--add-section", ".zdebug_macro=file", "plain.so", "bomb.so"],
                   check=True)
    refuses("would expand to 1500 MB", "distill", "bomb.so", "-f", "total", "-o", "out")


run_all(globals())
