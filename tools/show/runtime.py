"""The memory accesses of one function, for any inputs. Written by `linewise show`.

Call these as you would the function itself, with the state on entry as keywords:

    f_dcache(ARGUMENT, ..., **state)    its data accesses: [Access(kind, address, size), ...]
    f_icache(ARGUMENT, ..., **state)    its instructions: [Instruction(address, size, name), ...]
    f_path(ARGUMENT, ..., **state)      both, as a Path(number, end, accesses, instructions)

Each is also there with the function's name in place of `f`. An argument is an int, which may be
negative, or a float for a floating-point parameter. A struct passed by value is an argument for
each of its parts. Without debug info, the arguments are rdi, rsi, rdx, rcx, r8 and r9.

All of the state is optional:

    memory      A dict from an address, or the name of a global, to bytes or a little-endian int.
                An int fills its global, or else 8 bytes; an entry at a higher address wins; all
                else is zero. Or a function of (address, size) that returns bytes or an int.
    addresses   A dict from the name of a global, section or module to where it is loaded.
                Placing one global places all that are loaded with it.
    rsp, ...    The stack pointer, and any register that is not a parameter, by name.
    fresh       The values that the path takes from outside, such as the time, in order.

For example:

    accesses = f_dcache(0x500000, 3, memory={"pid": 7, 0x500010: b"abc"}, rsp=0x7FFC00001008)
    lines = {a.address // 64 for a in accesses}

A state that breaks a precondition raises PreconditionError. One that leads to a path which was not
explored to its end raises IncompletePath, whose `path` holds the part that is known.
"""

from __future__ import annotations

import base64
import json
import math
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

# @functions


class Access(NamedTuple):
    kind: str  # "r", "w", "rmw" or "prefetch"
    address: int
    size: int


class Instruction(NamedTuple):
    address: int
    size: int  # 0 at the IR level
    name: str


class Path(NamedTuple):
    number: int  # as `linewise show` counts
    end: str  # "return", "trap", "fault", "exit" or "incomplete"
    accesses: list[Access]
    instructions: list[Instruction]
    gaps: list[str]  # code that ran, and whose accesses are not known


class PreconditionError(ValueError):
    """The distillate says nothing about this state."""


class IncompletePath(Exception):
    """The distillate has only the start of this path."""

    def __init__(self, message: str, path: Path):
        super().__init__(message)
        self.path = path


class Symbol(NamedTuple):
    """An unknown: an input, the stack pointer, or the address of a region."""

    name: str
    width: int
    default: int
    zeros: int = 0  # the bits that must be 0, and 1
    ones: int = 0
    low: int = 0  # it is at most `span` above `low`, wrapping around
    span: int = 2**64 - 1
    is_float: bool = False

    def take(self, given: int | float | None) -> int:
        if given is None:
            return self.default
        if self.is_float:
            return float_bits(given, self.width)
        if not isinstance(given, int):
            raise TypeError(f"{self.name} must be an int, not {type(given).__name__}")
        modulus: int = 2**self.width
        value, known = given % modulus, self.zeros | self.ones
        if (value - self.low) % modulus > self.span:
            high = (self.low + self.span) % modulus
            raise PreconditionError(f"{self.name} must be from {self.low:#x} to {high:#x}")
        if value & known != self.ones:
            raise PreconditionError(f"{self.name} & {known:#x} must be {self.ones:#x}")
        return value


class Distillate(NamedTuple):
    address_space: range
    most_trips: int  # of one repeat
    stack: Symbol
    parameters: list[Symbol]
    inputs: list[Symbol]  # the other registers
    regions: dict[int, tuple[Symbol, int]]  # with its size
    globals: list[tuple[str, int, int, int]]  # name, region, offset, size
    instructions: list[tuple[str, int, int, int]]  # the same
    tables: list[bytes]
    follow: Callable[[Run], Path]

    def path(self, arguments: Sequence[Any], state: dict[str, Any]) -> Path:
        return self.follow(Run(self, arguments, **state))

    def locate(self, name: str) -> tuple[int, int, int]:
        """The region, offset and size of what the user calls `name`."""
        found = [entry[1:] for entry in self.globals if entry[0] == name]
        found = found or [(r, 0, size) for r, (s, size) in self.regions.items() if s.name == name]
        if len(found) != 1:
            known = ", ".join(entry[0] for entry in self.globals) or "none"
            raise KeyError(f"{len(found)} globals are called {name!r}; the function uses {known}")
        return found[0]

    def place(self, addresses: Mapping[str, int]) -> dict[int, int]:
        """The address of each region."""
        placed: dict[int, int] = {}
        for name, address in addresses.items():
            region, offset, _ = self.locate(name)
            if placed.setdefault(region, address - offset) != address - offset:
                raise PreconditionError(f"{name} cannot move apart from what it is loaded with")
        regions = {r: symbol.take(placed.get(r)) for r, (symbol, _) in self.regions.items()}
        spans = sorted((regions[r], size, s.name) for r, (s, size) in self.regions.items() if size)
        for (start, size, name), (following, _, other) in zip(spans, spans[1:]):
            if start + size > following:
                raise PreconditionError(f"{name} and {other} overlap")
        return regions


def sparse_memory(contents: list[tuple[int, bytes]]) -> Callable[[int, int], bytes]:
    """Reads from pieces, of which the one that starts later wins."""
    starts: list[int] = []
    runs: list[bytearray] = []
    for start, data in sorted(contents, key=lambda piece: piece[0]):
        if not runs or start > starts[-1] + len(runs[-1]):
            starts.append(start)
            runs.append(bytearray())
        first = start - starts[-1]
        last = first + len(data)
        runs[-1][first:last] = data

    def byte_at(address: int) -> int:
        i = bisect_right(starts, address) - 1
        return runs[i][address - starts[i]] if i >= 0 and address - starts[i] < len(runs[i]) else 0

    return lambda address, size: bytes(map(byte_at, range(address, address + size)))


def float_bits(value: float, width: int) -> int:
    if math.isnan(value):
        return 0xFFC00000 if width == 32 else 0xFFF8000000000000
    try:
        return int.from_bytes(struct.pack("<f" if width == 32 else "<d", value), "little")
    except OverflowError:
        return float_bits(math.copysign(math.inf, value), width)


def nearest(exact: Fraction, width: int) -> float:
    """A double that rounds to the same `width` bits as `exact` does."""
    try:
        value = float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf
    if width == 32 and value != exact and float_bits(value, 64) % 2 == 0:
        return math.nextafter(value, math.inf if exact > value else -math.inf)
    return value


def fused(x: float, y: float, z: float, width: int) -> float:
    if not (math.isfinite(x) and math.isfinite(y)):
        return x * y + z
    if not math.isfinite(z):
        return z
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    return nearest(exact, width) if exact else x * y + z


def rounding(to_integer: Callable[[float], int]) -> Callable[[float, int], float]:
    return lambda x, width: math.copysign(to_integer(x), x) if math.isfinite(x) else x


FLOAT_OPERATIONS: dict[str, Callable[..., Any]] = {
    "fadd": lambda x, y, width: x + y,
    "fsub": lambda x, y, width: x - y,
    "fmul": lambda x, y, width: x * y,
    "fdiv": lambda x, y, width: x / y if y else x * math.copysign(math.inf, y),
    "fsqrt": lambda x, width: math.sqrt(x) if x >= 0 else math.nan,
    "fma": fused,
    "fconvert": lambda x, width: x,
    "roundeven": rounding(round),
    "floor": rounding(math.floor),
    "ceil": rounding(math.ceil),
    "trunc": rounding(math.trunc),
}


class Arithmetic:
    """What the machine computes and Python has no operator for. Values are unsigned bits."""

    def signed(self, a: int, width: int) -> int:
        return a - ((a >> width - 1) << width)

    def quotient(self, a: int, b: int, width: int) -> int:
        x, y = self.signed(a, width), self.signed(b, width)
        return (abs(x) // abs(y) if y else 0) * (1 if (x < 0) == (y < 0) else -1)

    def rotl(self, a: int, count: int, width: int) -> int:
        return (a << width | a) >> width - count % width & (1 << width) - 1

    def bswap(self, a: int, width: int) -> int:
        return int.from_bytes(a.to_bytes(width // 8, "big"), "little")

    def real(self, a: int, width: int) -> float:
        value: float
        (value,) = struct.unpack("<f" if width == 32 else "<d", a.to_bytes(width // 8, "little"))
        return value

    def floating(self, name: str, source: int, width: int, *operands: int) -> int:
        """As SSE does it: the first NaN among the operands is the result, quieted."""
        values = [self.real(a, source) for a in operands]
        for a, value in zip(operands, values):
            if math.isnan(value):
                fractions = {32: 23, 64: 52}
                payload = a % (1 << fractions[source]) << fractions[width] >> fractions[source]
                sign = 1 << width - 1
                return float_bits(math.nan, width) ^ (0 if a >> source - 1 else sign) | payload
        return float_bits(FLOAT_OPERATIONS[name](*values, width), width)

    def from_signed(self, a: int, source: int, width: int) -> int:
        return float_bits(nearest(Fraction(self.signed(a, source)), width), width)

    def to_signed(self, a: int, source: int, width: int) -> int:
        value, limit = self.real(a, source), 1 << width - 1
        fits = math.isfinite(value) and -limit <= int(value) < limit
        return int(value) % (2 * limit) if fits else limit


class Run(Arithmetic):
    """One call: its state on entry, and what it has done so far."""

    def __init__(
        self,
        distillate: Distillate,
        arguments: Sequence[Any],
        /,
        memory: Any = (),
        addresses: Mapping[str, int] = {},
        fresh: Sequence[int] = (),
        **registers: Any,
    ):
        if not distillate.parameters:
            registers |= zip(["rdi", "rsi", "rdx", "rcx", "r8", "r9"], arguments)
        self.distillate = distillate
        self.stack = distillate.stack.take(registers.pop(distillate.stack.name, None))
        self.inputs = [symbol.take(a) for symbol, a in zip(distillate.parameters, arguments)]
        self.inputs += [s.take(registers.pop(s.name, None)) for s in distillate.inputs]
        if registers:
            raise TypeError(
                f"there is no register {min(registers)!r}; the value of a global goes in `memory`,"
                " and its address in `addresses`"
            )
        self.regions = distillate.place(addresses)
        for region, (symbol, size) in distillate.regions.items():
            if 0 <= self.stack - self.regions[region] < size:
                raise PreconditionError(f"the stack and {symbol.name} overlap")
        if not callable(memory):
            memory = sparse_memory([self.piece(*entry) for entry in dict(memory).items()])
        self.memory = memory
        self.outside = fresh
        self.code = [
            Instruction(self.regions[region] + offset, size, name)
            for name, region, offset, size in distillate.instructions
        ]
        self.accesses: list[Access] = []
        self.gaps: list[str] = []
        self.instructions: list[Instruction] = []
        # The pointer through which each byte was last written, and how often that had moved.
        self.writers: dict[int, tuple[str, int]] = {}
        self.moves: dict[str, int] = {}
        self.aliases: set[tuple[str, str]] = set()

    def piece(self, where: int | str, contents: int | bytes) -> tuple[int, bytes]:
        size = 0
        if isinstance(where, str):
            region, offset, size = self.distillate.locate(where)
            where = self.regions[region] + offset
        if isinstance(contents, int):
            contents = contents.to_bytes(size or 8, "little", signed=contents < 0)
        return where, bytes(contents)

    def load(self, address: int, size: int) -> int:
        """What memory held on entry."""
        value = self.memory(address % 2**64, size)
        bits = value if isinstance(value, int) else int.from_bytes(value, "little")
        return bits % (1 << 8 * size)

    def lookup(self, table: int, offset: int, size: int) -> int:
        end = offset + size
        return int.from_bytes(self.distillate.tables[table][offset:end], "little")

    def fresh(self, index: int) -> int:
        return self.outside[index] if index < len(self.outside) else 0

    def execute(self, *indices: int) -> None:
        self.instructions += map(self.code.__getitem__, indices)

    def access(self, kind: str, address: int, size: int, pointer: str) -> None:
        address %= 2**64
        self.accesses.append(Access(kind, address, size))
        if kind == "prefetch":
            return
        space = self.distillate.address_space
        is_kernels = address >= 2**64 - space.stop or pointer == "1"  # or spelt out, and low
        if not is_kernels and not space.start <= address <= space.stop - size:
            raise PreconditionError(f"{address:#x}, reached through {pointer}, is not an address")
        identity = pointer, self.moves.get(pointer, 0)
        for byte in range(address, address + size):
            writer = self.writers.get(byte, identity)
            if writer != identity and kind != "w" and (writer[0], pointer) not in self.aliases:
                earlier = "an earlier " if writer[0] == pointer else ""
                raise PreconditionError(f"{earlier}{writer[0]} and {pointer} overlap at {byte:#x}")
            if kind != "r":
                self.writers[byte] = identity

    def move(self, *pointers: str) -> None:
        """A trip ends, and from now on these point at other objects."""
        for pointer in pointers:
            self.moves[pointer] = self.moves.get(pointer, 0) + 1

    def alias(self, first: str, second: str) -> None:
        self.aliases |= {(first, second), (second, first)}

    def next_trip(self, trips: int) -> int:
        if trips == self.distillate.most_trips:
            raise PreconditionError(f"a loop makes more than {trips} trips")
        return trips + 1

    def require(self, holds: int, condition: str) -> None:
        if not holds:
            raise PreconditionError(f"this does not hold: {condition}")

    def end(self, number: int, end: str, obstacle: str | None = None) -> Path:
        path = Path(number, end, self.accesses, self.instructions, self.gaps)
        if not number:
            raise IncompletePath("no recorded or given run went this way", path)
        if obstacle:
            raise IncompletePath(f"path {number} is {obstacle}", path)
        return path


def varints(text: str) -> Iterator[int]:
    value = shift = 0
    for byte in base64.b64decode(text):
        if byte < 0x80:
            yield value | byte << shift
            value = shift = 0
        else:
            value |= (byte & 0x7F) << shift
            shift += 7


class PackedPaths:
    """Follows a tree that is too large for Python to compile, from tables in JSON."""

    def __init__(self, operations: list[Callable[..., int]], tables: str):
        self.operations = operations
        self.terms, *events, self.nodes = json.loads(tables)
        self.accesses, self.preconditions, self.aliases, self.gaps, self.repeats = events

    def value(self, run: Run, values: dict[int, int], wanted: int) -> int:
        """A term is a constant, or [operation, operand, ...]. `values` has those that are known."""
        waiting = [wanted]
        while wanted not in values:
            term = self.terms[waiting[-1]]
            if isinstance(term, int):
                values[waiting.pop()] = term
            elif missing := [operand for operand in term[1:] if operand not in values]:
                waiting.append(missing[0])
            else:
                values[waiting.pop()] = self.operations[term[0]](run, *map(values.get, term[1:]))
        return values[wanted]

    def replay(self, run: Run, values: dict[int, int], trace: str) -> None:
        numbers = varints(trace)
        for number in numbers:
            index, event = number >> 3, number & 7
            if event == 0:
                run.instructions.append(run.code[index])
            elif event == 1:
                kind, part, size, pointer = self.accesses[index]
                zigzag = next(numbers)
                start = 0 if part is None else self.value(run, values, part)
                run.access(kind, start + (zigzag >> 1 ^ -(zigzag & 1)), size, pointer)
            elif event == 2:
                condition, text = self.preconditions[index]
                run.require(self.value(run, values, condition), text)
            elif event == 4:
                self.repeat(run, values, *self.repeats[index])
            elif event == 5:
                run.gaps.append(self.gaps[index])
            else:
                run.alias(*self.aliases[index])

    def repeat(
        self, run: Run, values: dict[int, int], counter: int, variables: list[Any], *laps: Any
    ) -> None:
        """A variable is [symbol, initial value]; a lap, [conditions, trace, next values, moves]."""
        state = {symbol: self.value(run, values, initial) for symbol, initial in variables}
        trips, outer = 0, len(values)
        while True:
            while len(values) > outer:  # forget what the last trip computed
                values.popitem()
            values |= state | {counter: trips}
            for conditions, trace, following, moves in laps:
                if all(self.value(run, values, condition) for condition in conditions):
                    self.replay(run, values, trace)
                    state = {s: self.value(run, values, term) for s, term in zip(state, following)}
                    trips = run.next_trip(trips)
                    run.move(*moves)
                    break
            else:
                return

    def __call__(self, run: Run) -> Path:
        """A node is [trace, condition, child if false, child if true] or [trace, None, *end]."""
        values: dict[int, int] = {}
        index = 0
        while True:
            trace, condition, *rest = self.nodes[index]
            self.replay(run, values, trace)
            if condition is None:
                return run.end(*rest)
            index = rest[self.value(run, values, condition)]
