"""The atoms that come from a distillate: its terms, and the addresses of its globals."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from .term import HALF, Atom, Lookup, import_sympy, signed


class Shape(NamedTuple):
    """A term as the glossary has it."""

    operation: str  # "unknown" for a symbol or a read, and "region" for a region's address
    width: int
    operand_width: int
    immediate: int  # or the number of the region
    name: str | None  # of an atom or an unknown
    least: int
    most: int
    alignment: int


class TermTable:
    """A distillate's terms by id. The exported program has their operands, and computes them."""

    def __init__(self, rows: list[list[Any]], paths: Any, run: Any):
        self.shapes = {row[0]: Shape(*row[1:]) for row in rows}
        self.paths, self.run = paths, run
        self.atoms = {i: Stored(self, i) for i, shape in self.shapes.items() if shape.name}

    def is_leaf(self, term: int) -> bool:
        return self.shapes[term].operation in ("unknown", "region")

    def operands(self, term: int) -> list[int]:
        entry = self.paths.terms[term]
        return [] if isinstance(entry, int) or self.is_leaf(term) else list(entry[1:])

    def below(self, root: int) -> list[int]:
        """The terms that it is made of, operands first. They can be too deep to recurse."""
        found, waiting = {root}, [root]
        while waiting:
            fresh = set(self.operands(waiting.pop())) - found
            found |= fresh
            waiting += fresh
        return sorted(found)


class Stored(Atom):
    """A term of the distillate."""

    def __init__(self, table: TermTable, term: int):
        self.shape = shape = table.shapes[term]
        super().__init__(shape.name or "", shape.least, shape.most, shape.alignment)
        self.table, self.term = table, term

    @cached_property
    def leaves(self) -> list[Stored]:
        table = self.table
        return [table.atoms[term] for term in table.below(self.term) if table.is_leaf(term)]

    def symbols(self) -> frozenset[str]:
        return frozenset(leaf.name for leaf in self.leaves)

    def value(self, lookup: Lookup) -> int:
        values = {leaf.term: lookup(leaf) % (1 << leaf.shape.width) for leaf in self.leaves}
        return signed(int(self.table.paths.value(self.table.run, values, self.term)))

    def sympy(self) -> Any:
        return self.expression

    @cached_property
    def expression(self) -> Any:
        """A signed number that is widened stands for itself, as it does in C."""
        sympy, table = import_sympy(), self.table
        if self.shape.operation == "sext" and table.is_leaf(table.operands(self.term)[0]):
            return sympy.Symbol(self.leaves[0].name)
        done: dict[int, Any] = {}
        for term in table.below(self.term):
            shape, entry = table.shapes[term], table.paths.terms[term]
            if isinstance(entry, int):
                done[term] = sympy.Integer(entry)
            elif table.is_leaf(term):
                done[term] = sympy.Symbol(shape.name)
            else:
                done[term] = translate(sympy, shape, *map(done.get, table.operands(term)))
        return done[self.term]


def translate(sympy: Any, shape: Shape, a: Any, b: Any = None, c: Any = None) -> Any:
    """An operation on unsigned numbers. One that SymPy lacks is a function such as `xor32`."""
    modulus, half = 2**shape.width, 2**shape.operand_width // 2
    constant = int(b) if b is not None and b.is_Integer else 0
    low_bit = constant & -constant
    match shape.operation:
        case "zext":
            return a
        case "sext":
            value = sympy.Mod(a + half, 2 * half) - half
            return value if shape.width == 64 else sympy.Mod(value, modulus)
        case "add":
            return sympy.Mod(a + b, modulus)
        case "mul":
            return sympy.Mod(a * b, modulus)
        case "extract" | "narrow":
            return sympy.Mod(sympy.floor(a / 2**shape.immediate) if shape.immediate else a, modulus)
        case "concat":
            return a * (modulus // (2 * half)) + b
        case "lshr" if constant:
            return sympy.floor(a / 2**constant)
        case "udiv" if constant:
            return sympy.floor(a / b)
        case "urem" if constant:
            return sympy.Mod(a, b)
        case "and" if constant and (constant + low_bit) & constant == 0:
            return sympy.Mod(a, constant + low_bit) - (sympy.Mod(a, low_bit) if low_bit > 1 else 0)
    operands = [operand for operand in (a, b, c) if operand is not None]
    return sympy.Function(f"{shape.operation}{shape.width}")(*operands)


class Global(Atom):
    """The address of a global."""

    def __init__(self, name: str, region: int, offset: int, alignment: int):
        super().__init__(name, 0, HALF // 2, alignment)
        self.region, self.offset = region, offset

    def symbols(self) -> frozenset[str]:
        return frozenset([self.name])

    def value(self, lookup: Lookup) -> int:
        return lookup(self)

    def sympy(self) -> Any:
        return import_sympy().Symbol(self.name)
