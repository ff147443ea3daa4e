"""Reads and writes the binary formats as docs/formats.md describes them, with no help from
Linewise. The names of kinds and the arities of operations come from that page itself."""

import ctypes
import itertools
import pathlib
import re
import struct

HERE = pathlib.Path(__file__).resolve().parent
SAMPLES = HERE / "samples"
PAGE = (HERE.parent.parent / "docs/formats.md").read_text()


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


KINDS = {prefix: quoted(names) for prefix, names in re.findall(r"\| `(LW_\w*)` \|(.*)\|", PAGE)}
OPS = KINDS["LW_OP_"]
ARITIES = {name: int(arity) for arity, names in re.findall(r"^\| ([0-3]) \| (`.*?) \|", PAGE, re.M)
           for name in quoted(names)}

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64


def hash_of(data):
    return struct.pack("<Q", xxh3(bytes(data), len(data)))


def encode(value):
    """A number, or bytes with their length."""
    if isinstance(value, bytes):
        return encode(len(value)) + value
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + encode(value >> 7)


class Cursor:
    """Takes values from a section, and keeps them in `taken`."""

    def __init__(self, data):
        self.data, self.at, self.taken = data, 0, []

    def number(self):
        value = 0
        for shift in itertools.count(0, 7):
            value |= (self.data[self.at] & 127) << shift
            self.at += 1
            if self.data[self.at - 1] < 128:
                self.taken.append(value)
                return value

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def bytes(self):
        size = self.number()
        self.taken[-1] = self.data[self.at:self.at + size]
        self.at += size


def take_term(cursor):
    name = OPS[cursor.numbers(3)[0]]
    cursor.numbers(ARITIES[name] + (name in ("const", "lookup")))
    if name == "symbol":
        cursor.numbers(4 * cursor.numbers(5)[-1])


def take_repeat(cursor):
    variables = cursor.numbers(4)[-1]
    cursor.numbers(2 * variables)
    for _ in range(cursor.number()):
        cursor.numbers(cursor.number())
        cursor.bytes()
        cursor.numbers(variables)


def take_node(cursor):
    if cursor.numbers(2)[1]:
        cursor.numbers(2)
    else:
        cursor.numbers(4 + (KINDS["LW_END_"][cursor.number()] == "unknown-target"))


def take_witness(cursor):
    if cursor.number():
        cursor.number()
    cursor.numbers(2 * cursor.number())


RECORDS = {
    "STRS": Cursor.bytes,
    "TYPE": lambda c: c.numbers(6 * c.numbers(6)[-1]),
    "TABL": Cursor.bytes,
    "REGN": lambda c: c.numbers(4),
    "TERM": take_term,
    "ORIG": lambda c: (c.numbers(2), c.bytes()),
    "NOTE": Cursor.number,
    "INPT": lambda c: c.numbers(3),
    "GLOB": lambda c: c.numbers(7),
    "INST": lambda c: c.numbers(7),
    "ACCS": lambda c: c.numbers(5),
    "PREC": lambda c: c.numbers(1 + 6 * (KINDS["LW_ASSUME_"][c.number()] in ("stub", "no-return"))),
    "ALIA": lambda c: c.numbers(2),
    "GAPS": Cursor.number,
    "REPT": take_repeat,
    "WITN": take_witness,
    "NODE": take_node,
    "FUNC": lambda c: c.numbers(c.numbers(5)[-1] + 3),
}


def read_records(tag, contents):
    cursor, records = Cursor(contents), []
    for _ in range(1 if tag == "FUNC" else cursor.number()):
        cursor.taken = []
        RECORDS[tag](cursor)
        records.append(cursor.taken)
    assert cursor.at == len(contents), tag
    return records


def read_distillate(path):
    """By tag: a list of records, each a flat list of its values; or else the section's bytes."""
    data = pathlib.Path(path).read_bytes()
    assert struct.unpack_from("<8sQQ", data) == (b"\x89LWDIST\n", 1, len(data))
    assert data[-8:] == hash_of(data[:-8])
    sections, at = {}, 24
    while at < len(data) - 8:
        tag, size = struct.unpack_from("<4sQ", data, at)
        tag, contents, at = tag.decode(), data[at + 12:at + 12 + size], at + 12 + size
        sections[tag] = read_records(tag, contents) if tag in RECORDS else contents
    return sections


def distillate_bytes(sections):
    body = b""
    for tag, records in sections.items():
        if tag in RECORDS:
            count = [] if tag == "FUNC" else [len(records)]
            records = b"".join(map(encode, itertools.chain(count, *records)))
        body += struct.pack("<4sQ", tag.encode(), len(records)) + records
    data = struct.pack("<8sQQ", b"\x89LWDIST\n", 1, 24 + len(body) + 8) + body
    return data + hash_of(data)


def events_of(trace):
    """Pairs of a kind's name and an index."""
    cursor = Cursor(trace)
    while cursor.at < len(trace):
        index, kind = divmod(cursor.number(), 8)
        cursor.numbers(KINDS["LW_EVENT_"][kind] == "access")
        yield KINDS["LW_EVENT_"][kind], index


def read_log(path):
    """By the offset of its payload: a record's type and payload."""
    data = pathlib.Path(path).read_bytes()
    magic, version, _, end, refused = struct.unpack_from("<8sIIQQ", data)
    assert (magic, version, refused) == (b"\x89LWLOG\r\n", 1, 0)
    records, at = {}, 32
    while at < end:
        size, kind = struct.unpack_from("<II", data, at)
        records[at + 8] = kind, data[at + 8:at + 8 + size]
        at += 8 + size
    return records


def log_bytes(records):
    padded = [(kind, payload + bytes(-len(payload) % 8)) for kind, payload in records]
    body = b"".join(struct.pack("<II", len(payload), kind) + payload for kind, payload in padded)
    return struct.pack("<8sIIQQ", b"\x89LWLOG\r\n", 1, 1, 32 + len(body), 0) + body


def read_frames(section):
    """Each frame's kind, version of LLVM, bitcode and site table."""
    while section := section.lstrip(b"\0"):
        magic, digest, version, kind, llvm = struct.unpack_from("<8s8sHHI", section)
        first, second = struct.unpack_from("<QQ", section, 24)
        end = 40 + first + second
        assert (magic, digest, version) == (b"LINEWISE", hash_of(section[16:end]), 1)
        yield kind, llvm, section[40:40 + first], section[40 + first:end]
        section = section[end:]


def frame_bytes(kind, llvm, bitcode, sites):
    rest = struct.pack("<HHIQQ", 1, kind, llvm, len(bitcode), len(sites)) + bitcode + sites
    return b"LINEWISE" + hash_of(rest) + rest


def read_sites(table):
    """Each site's function, kind, address and size."""
    while table:
        tag, table = table[0], table[1:]
        if tag >= 128:
            function, table = table.split(b"\0", 1)
        address, size, table = table.split(b"\0", 2)
        yield function.decode(), KINDS["LW_ACCESS_"][tag % 128], address.decode(), size.decode()
