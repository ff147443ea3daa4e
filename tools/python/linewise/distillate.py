"""Joins the exported program, which has the tree and the terms, with the glossary of their names.

Paths share the nodes of the tree, and nodes often have the same trace, so each is read once.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from .atoms import Global, Stored, TermTable
from .path import Access, Instruction, Loop, Path
from .term import Atom, Lookup, Term, UnknownSymbol

INSTRUCTION, ACCESS, REPEAT = 0, 1, 4
KIND_BITS = 3
MOST_LISTED = 40


class Stretch(NamedTuple):
    """What one trace does."""

    accesses: list[Access]
    instructions: list[Instruction]
    loops: list[Loop]
    source: str | None  # of the last instruction so far


class Distillate:
    def __init__(self, program: Any, glossary: dict[str, Any]):
        self.program, self.tree, self.glossary = program, program.follow, glossary
        self.run = program.Run(program.DISTILLATE, [None] * len(program.DISTILLATE.parameters))
        self.table = TermTable(glossary["terms"], self.tree, self.run)
        stored = list(self.table.atoms.values())
        self.regions = {a.shape.immediate: a for a in stored if a.shape.operation == "region"}
        taken = {atom.name for atom in stored if atom.shape.operation == "unknown"}
        self.globals = [
            self.global_atom("&" + name if name in taken else name, region, offset)
            for name, region, offset, _ in program.DISTILLATE.globals
        ]
        self.starts = {(atom.region, atom.offset): atom for atom in self.globals}
        # A signed number that is widened has its name, and is what the addresses are made of.
        stored.sort(key=lambda atom: atom.shape.operation != "unknown")
        named: list[Atom] = [a for a in stored if a.shape.operation == "unknown" or a.name in taken]
        self.symbols = {atom.name: Term(0, [(atom, 1)]) for atom in named + list(self.globals)}

        self.counts = {term: self.sum(*parts) for term, parts in glossary["counts"]}
        self.fields = {(access, offset): name for access, offset, name in glossary["fields"]}
        self.conditions = {row[0]: row[1:] for row in glossary["conditions"]}
        self.parents = [0] * len(self.tree.nodes)
        for index, node in enumerate(self.tree.nodes):
            if node[1] is not None:
                self.parents[node[2]] = self.parents[node[3]] = index
        self.by_node: list[Stretch | None] = [None] * len(self.parents)
        self.by_trace: dict[tuple[str, str | None], Stretch] = {}
        self.events: dict[tuple[object, ...], Any] = {}

    def global_atom(self, name: str, region: int, offset: int) -> Global:
        alignment = self.regions[region].alignment if region in self.regions else 1
        if not self.run.regions.get(region, 1):  # it is linked to load at 0
            alignment = 0
        return Global(name, region, offset, math.gcd(alignment, offset))

    def paths(self) -> list[Path]:
        return [Path(self, *row) for row in self.glossary["paths"]]

    def sum(self, constant: int, *pairs: int) -> Term:
        return Term(constant, zip(map(self.table.atoms.__getitem__, pairs[::2]), pairs[1::2]))

    def symbol(self, name: str) -> Term:
        if name not in self.symbols:
            names = list(self.symbols)
            more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
            raise UnknownSymbol(
                f"{self.glossary['about']['function']} has no symbol {name!r}\n"
                f"Its symbols: {', '.join(names[:MOST_LISTED])}{more}"
            )
        return self.symbols[name]

    def lookup(self, witness: str, given: Mapping[str, int]) -> Lookup:
        for name in given:
            self.symbol(name)
        numbers = self.program.varints(witness)
        values: dict[int, int] = dict(zip(numbers, numbers))

        def region_address(region: int) -> int:
            usual = int(self.run.regions[region])
            return values.get(self.regions[region].term, usual) if region in self.regions else usual

        def value(atom: Atom) -> int:
            if atom.name in given:
                return given[atom.name]
            if isinstance(atom, Global):
                return region_address(atom.region) + atom.offset
            assert isinstance(atom, Stored)
            if atom.shape.operation == "region":
                return region_address(atom.shape.immediate)
            return values.get(atom.term, 0)

        return value

    def access(self, index: int, offset: int, source: str | None, loop: Loop | None) -> Access:
        kind, _, size, _ = self.tree.accesses[index]
        start, parts = self.glossary["accesses"][index]
        address = self.sum(*parts) + offset
        if start is not None:
            address += Term(0, [(self.globals[start], 1)])
        return Access(kind, address, size, self.fields[index, offset], source, loop)

    def instruction(self, index: int, loop: Loop | None) -> Instruction:
        name, region, offset, size = self.program.DISTILLATE.instructions[index]
        function, _, digits = name.rpartition("+")
        inside = int(digits, 16)
        start = region, offset - inside
        if start not in self.starts:
            self.starts[start] = self.global_atom(function, *start)
        address = Term(inside, [(self.starts[start], 1)])
        return Instruction(name, address, size, self.glossary["sources"][index], loop)

    def once(self, make: Any, *arguments: object) -> Any:
        if arguments not in self.events:
            self.events[arguments] = make(*arguments)
        return self.events[arguments]

    def read(self, trace: str, stretch: Stretch, loop: Loop | None) -> Stretch:
        """Appends a trace's events to the stretch."""
        source, numbers = stretch.source, self.program.varints(trace)
        for number in numbers:
            index, kind = divmod(number, 1 << KIND_BITS)
            if kind == INSTRUCTION:
                stretch.instructions.append(self.once(self.instruction, index, loop))
                source = stretch.instructions[-1].source
            elif kind == ACCESS:
                zigzag = next(numbers)
                offset = zigzag >> 1 ^ -(zigzag & 1)
                stretch.accesses.append(self.once(self.access, index, offset, source, loop))
            elif kind == REPEAT:
                counter, _, *laps = self.tree.repeats[index]
                stretch.loops.append(Loop(self.counts[counter]))
                for _, lap, *_ in laps:
                    self.read(lap, stretch, stretch.loops[-1])
        return stretch._replace(source=source)

    def nodes_to(self, node: int) -> list[int]:
        nodes, parents = [node], self.parents
        while node:
            node = parents[node]
            nodes.append(node)
        nodes.reverse()
        return nodes

    def route(self, leaf: int) -> list[Stretch]:
        stretches: list[Stretch] = []
        for node in self.nodes_to(leaf):
            stretch = self.by_node[node]
            if stretch is None:
                key = self.tree.nodes[node][0], stretches[-1].source if node else None
                if key not in self.by_trace:
                    self.by_trace[key] = self.read(key[0], Stretch([], [], [], key[1]), None)
                stretch = self.by_node[node] = self.by_trace[key]
            stretches.append(stretch)
        return stretches

    def end_of(self, leaf: int) -> str:
        return str(self.tree.nodes[leaf][3])

    def conditions_of(self, leaf: int) -> list[str]:
        route = self.nodes_to(leaf)
        forks = (self.tree.nodes[node] for node in route)
        return [self.conditions[fork[1]][fork[3] == child] for fork, child in zip(forks, route[1:])]
