"""Symbolic addresses, as a constant plus multiples of atoms."""

from __future__ import annotations

import importlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, ClassVar

HALF = 1 << 63


class Undecided(ValueError):
    """The answer depends on the values of symbols."""


class UnknownSymbol(LookupError):
    """A name that the distillate does not have, or one that needs a value and was given none."""


def signed(value: int) -> int:
    return (value + HALF) % (2 * HALF) - HALF


def import_sympy() -> ModuleType:
    try:
        return importlib.import_module("sympy")
    except ImportError:
        raise ImportError(
            "this Python has no SymPy: install python3-sympy, or name another in LINEWISE_PYTHON"
        ) from None


class Atom(ABC):
    """What a sum does not take apart: a symbol, a global's address, or another operation."""

    serials: ClassVar[itertools.count[int]] = itertools.count()

    def __init__(self, name: str, least: int, most: int, alignment: int):
        self.name, self.least, self.most, self.alignment = name, least, most, alignment
        self.serial = next(self.serials)

    @abstractmethod
    def symbols(self) -> frozenset[str]: ...

    @abstractmethod
    def value(self, lookup: Lookup) -> int: ...

    @abstractmethod
    def sympy(self) -> Any: ...


Lookup = Callable[[Atom], int]  # the value of a symbol or of a global's address
Summands = tuple[tuple[Atom, int], ...]


class Term:
    """An address, or a number that is computed from addresses.

    Terms add, subtract and multiply by ints as 64-bit numbers do, and read as signed. `//`, `%` and
    `>>` take a positive int and round down. `==` tells whether two terms are the same for all
    inputs, as far as their forms show. `<` and its like raise Undecided unless one answer holds for
    all. A constant term is equal to its int and can stand for it.
    """

    __slots__ = ("_summands", "_constant", "_hash", "_differences", "_quotients", "is_constant")
    _all: ClassVar[dict[tuple[Summands, int], Term]] = {}
    _summands: Summands
    _constant: int
    _hash: int
    _differences: dict[int, Term]  # by the id of the other term, which lives for good
    _quotients: dict[int, Term]
    is_constant: bool

    def __new__(cls, constant: int = 0, summands: Iterable[tuple[Atom, int]] = ()) -> Term:
        """There is one object for each term, so scripts can ask the same of a million accesses."""
        factors: dict[Atom, int] = {}
        for atom, factor in summands:
            factors[atom] = signed(factors.get(atom, 0) + factor)
        ordered = sorted(factors.items(), key=lambda summand: summand[0].serial)
        key = tuple(summand for summand in ordered if summand[1]), signed(constant)
        term = cls._all.get(key)
        if term is None:
            term = cls._all[key] = super().__new__(cls)
            term._summands, term._constant = key
            term._differences, term._quotients = {}, {}
            term.is_constant = not term._summands
            term._hash = hash(term._constant if term.is_constant else key)
        return term

    def __deepcopy__(self, memo: object = None) -> Term:
        return self

    __copy__ = __deepcopy__

    def __add__(self, other: Term | int) -> Term:
        if isinstance(other, Term):
            return Term(self._constant + other._constant, self._summands + other._summands)
        if isinstance(other, int):
            return Term(self._constant + other, self._summands)
        return NotImplemented

    __radd__ = __add__

    def __mul__(self, other: Term | int) -> Term:
        if isinstance(other, Term):
            return other * self._constant if self.is_constant else self * int(other)
        if isinstance(other, int):
            return Term(self._constant * other, ((a, f * other) for a, f in self._summands))
        return NotImplemented

    __rmul__ = __mul__

    def __neg__(self) -> Term:
        return self * -1

    def __sub__(self, other: Term | int) -> Term:
        known = self._differences.get(id(other))
        if known is not None:
            return known
        if isinstance(other, Term):
            return self._differences.setdefault(id(other), self + -other)
        return self + -other if isinstance(other, int) else NotImplemented

    def __rsub__(self, other: int) -> Term:
        return -self + other

    def __floordiv__(self, divisor: int) -> Term:
        known = self._quotients.get(divisor)
        if known is None:
            known = self._quotients[divisor] = self._divided(divisor.__index__())
        return known

    def _divided(self, divisor: int) -> Term:
        if divisor <= 0:
            raise ValueError(f"a term is divided by a positive int, not by {divisor}")
        whole, remainder = divmod(self._constant, divisor)
        quotient = Term(whole, ((a, f // divisor) for a, f in self._summands if f % divisor == 0))
        rest = [(atom, factor) for atom, factor in self._summands if factor % divisor]
        if not rest:
            return quotient
        # Less than the step between the values of the rest cannot carry it over a multiple.
        step = math.gcd(divisor, *(atom.alignment * factor for atom, factor in rest))
        return quotient + Quotient.of(Term(remainder - remainder % step, rest), divisor)

    def __mod__(self, divisor: int) -> Term:
        step = math.gcd(*(atom.alignment * factor for atom, factor in self._summands))
        if divisor > 0 and step % divisor == 0:
            return Term(self._constant % divisor)
        return self - self // divisor * divisor

    def __rshift__(self, count: int) -> Term:
        return self // (1 << count)

    def __eq__(self, other: object) -> bool:
        return self is other or (self.is_constant and not isinstance(other, Term)
                                 and self._constant == other)

    def __hash__(self) -> int:
        return self._hash

    @property
    def bounds(self) -> tuple[int, int]:
        """A least and a greatest value, from the ranges of its atoms."""
        least = most = self._constant
        for atom, factor in self._summands:
            least += min(factor * atom.least, factor * atom.most)
            most += max(factor * atom.least, factor * atom.most)
        return (least, most) if -HALF <= least and most < HALF else (-HALF, HALF - 1)

    def _is_negative(self, question: Callable[[], str]) -> bool:
        least, most = self.bounds
        if least < 0 <= most:
            raise Undecided(f"whether {question()} depends on {', '.join(sorted(self.symbols))}")
        return least < 0

    def __lt__(self, other: Term | int) -> bool:
        return (self - other)._is_negative(lambda: f"{self} < {other}")

    def __gt__(self, other: Term | int) -> bool:
        return (other - self)._is_negative(lambda: f"{self} > {other}")

    def __le__(self, other: Term | int) -> bool:
        return not (other - self)._is_negative(lambda: f"{self} <= {other}")

    def __ge__(self, other: Term | int) -> bool:
        return not (self - other)._is_negative(lambda: f"{self} >= {other}")

    def __index__(self) -> int:
        if not self.is_constant:
            raise Undecided(f"{self} is not a constant; evaluate() gives its symbols values")
        return self._constant

    def __bool__(self) -> bool:
        return self < 0 or self > 0

    @property
    def symbols(self) -> frozenset[str]:
        """The names of the unknowns in it. A value in memory, such as `skb->len`, is one."""
        return frozenset().union(*(atom.symbols() for atom, _ in self._summands))

    def evaluate(self, values: Mapping[str, int] = {}, /, **more: int) -> int:
        """Its value, given one for each of its symbols. Path.evaluate() can supply some."""
        given = {**values, **more}
        if missing := self.symbols - given.keys():
            raise UnknownSymbol(f"{self} needs a value for {', '.join(sorted(missing))}")
        return self._value(lambda atom: given[atom.name])

    def _value(self, lookup: Lookup) -> int:
        return signed(self._constant + sum(f * atom.value(lookup) for atom, f in self._summands))

    def sympy(self) -> Any:
        """As a SymPy expression over `sympy.Symbol(name)`, in which sums do not wrap around."""
        sympy = import_sympy()
        return sympy.Add(self._constant, *(f * atom.sympy() for atom, f in self._summands))

    _sympy_ = sympy  # so that SymPy takes a term wherever it takes an expression

    def __repr__(self) -> str:
        summands = sorted(self._summands, key=lambda summand: summand[1] != 1)
        is_alone = len(summands) == 1 and summands[0][1] == 1 and not self._constant
        parts = []
        for atom, factor in summands:
            name = atom.name if is_alone or not has_operator(atom.name) else f"({atom.name})"
            parts.append((factor, name if abs(factor) == 1 else f"{abs(factor)}*{name}"))
        if self._constant or not parts:
            parts.append((self._constant, str(abs(self._constant))))
        text = " ".join(f"{'-' if factor < 0 else '+'} {part}" for factor, part in parts)
        return text[2:] if text[0] == "+" else "-" + text[2:]


def has_operator(name: str) -> bool:
    """Whether there is a space outside its brackets."""
    depths = itertools.accumulate((letter in "([") - (letter in ")]") for letter in name)
    return any(letter == " " and not depth for letter, depth in zip(name, depths))


class Quotient(Atom):
    """A term divided by a number that it need not be a multiple of."""

    all: ClassVar[dict[tuple[Term, int], Term]] = {}

    def __init__(self, dividend: Term, divisor: int):
        least, most = dividend.bounds
        text = f"({dividend})" if has_operator(str(dividend)) else dividend
        super().__init__(f"{text} // {divisor}", least // divisor, most // divisor, 1)
        self.dividend, self.divisor = dividend, divisor

    @classmethod
    def of(cls, dividend: Term, divisor: int) -> Term:
        if (dividend, divisor) not in cls.all:
            atom = cls(dividend, divisor)
            is_known = atom.least == atom.most
            cls.all[dividend, divisor] = Term(atom.least) if is_known else Term(0, [(atom, 1)])
        return cls.all[dividend, divisor]

    def symbols(self) -> frozenset[str]:
        return self.dividend.symbols

    def value(self, lookup: Lookup) -> int:
        return self.dividend._value(lookup) // self.divisor

    def sympy(self) -> Any:
        return import_sympy().floor(self.dividend.sympy() / self.divisor)
