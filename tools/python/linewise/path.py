"""A path, as a script sees it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .term import Term

if TYPE_CHECKING:
    from .distillate import Distillate


@dataclass(frozen=True, slots=True)
class Loop:
    """A summarised loop. Its accesses are listed once, with addresses in terms of the counter."""

    counter: Term  # the number of trips before the present one


@dataclass(frozen=True, slots=True)
class Instruction:
    name: str  # `f+0x1c`
    address: Term
    size: int  # 0 at the IR level
    source: str | None  # `file.c:31`
    loop: Loop | None  # the one that it is in


@dataclass(frozen=True, slots=True)
class Access:
    kind: str  # "r", "w", "rmw" or "prefetch"
    address: Term
    size: int
    field: str | None  # `file_tbl[fn].refcnt`, where types tell
    source: str | None
    loop: Loop | None


class Path:
    """One way through the function."""

    __slots__ = ("number", "weight", "count", "_distillate", "_leaf", "_witness", "_trips")

    def __init__(
        self,
        distillate: Distillate,
        leaf: int,
        number: int,
        weight: float,
        count: int,
        witness: str,
        *trips: int,
    ):
        self.number = number  # as `linewise show` counts
        self.weight = float(weight)  # its part of all calls
        self.count = count  # the recorded calls that took it
        self._distillate, self._leaf, self._witness, self._trips = distillate, leaf, witness, trips

    def __repr__(self) -> str:
        return f"path {self.number}"

    @property
    def end(self) -> str:
        """How it ends: "return", "trap", "fault", "exit" or "incomplete"."""
        return self._distillate.end_of(self._leaf)

    @property
    def conditions(self) -> list[str]:
        """Its branches, as C expressions."""
        return self._distillate.conditions_of(self._leaf)

    @property
    def accesses(self) -> list[Access]:
        """Its data accesses, in order."""
        return [a for stretch in self._distillate.route(self._leaf) for a in stretch.accesses]

    @property
    def instructions(self) -> list[Instruction]:
        return [i for stretch in self._distillate.route(self._leaf) for i in stretch.instructions]

    @property
    def trips(self) -> dict[Loop, Term]:
        """For each of its loops, the number of trips: a formula, or else the loop's counter."""
        loops = [loop for stretch in self._distillate.route(self._leaf) for loop in stretch.loops]
        return {loop: self._distillate.counts[term] for loop, term in zip(loops, self._trips)}

    def symbol(self, name: str) -> Term:
        """A parameter, a global's address, or a value that addresses use, such as `skb->data`."""
        return self._distillate.symbol(name)

    def evaluate(self, term: Term, values: Mapping[str, int] = {}, /, **more: int) -> int:
        """Its value, where the symbols that are not given are those of an input for this path."""
        return term._value(self._distillate.lookup(self._witness, {**values, **more}))
