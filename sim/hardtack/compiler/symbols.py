"""The symbol table: what each name in a formula stands for, and how a script may change it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from hardtack.compiler.terms import MisuseError, Outcome, Scope, Term, Written, constant, listed
from hardtack.errors import Place
from hardtack.files.scenario import Scenario
from hardtack.ir.values import Expr, index_slot, load, lookup
from hardtack.language.syntax import Node

Change: TypeAlias = Callable[[Node, Term, Scope], None]
"""Builds a line that sets, adds to or takes from something, given the line's amount."""
Function: TypeAlias = Callable[[Node, Scope], Term | Outcome]

BUILT_IN_NAME = "built in"


def arguments(call: Node, *names: str) -> Sequence[Node]:
    """The parts of a call that must have just these, in order or as `name=part`."""
    plain = [part for part in call.parts if part.kind != "option"]
    named = {part.value: part.parts[0] for part in call.parts if part.kind == "option"}
    if len(call.parts) != len(names) or named.keys() != set(names[len(plain) :]):
        raise MisuseError(f"Write it as {call.value}({', '.join(names)}).")
    return [*plain, *(named[name] for name in names[len(plain) :])]


class Batch:
    """Sweep cells that share a structure. What differs between them is looked up by `cell`."""

    def __init__(self, cells: Sequence[Scenario]) -> None:
        self.cells, self.scenario = cells, cells[0]
        self.rules, self.pack = self.scenario.rules, self.scenario.pack
        self.slot = index_slot("cell", len(cells), uniform=True, steady=True)
        self.cell = load(self.slot)
        self._values: dict[str, Term] = {}

    def by_cell(self, setting: Callable[[Scenario], object]) -> Expr:
        """A number from each cell's scenario."""
        return lookup(np.array([setting(cell) for cell in self.cells], float), self.cell)

    def written(self, entries: Sequence[Written]) -> Term:
        """What each cell wrote, or what all did."""
        first = entries[0]
        return constant(first) if all(e == first for e in entries) else listed(entries, self.cell)

    def value(self, name: str) -> Term | None:
        """A named value, as written."""
        if name not in self._values and name in self.scenario.values:
            place = self.scenario.value_place(name)
            values = [cell.values[name] for cell in self.cells]
            shared = all(value is values[0] for value in values)
            entries = [Written(value, place) for value in (values[:1] if shared else values)]
            self._values[name] = self.written(entries)
        return self._values.get(name)


@dataclass
class Symbol:
    read: Callable[[Scope], Term] | None = None
    change: Change | None = None
    remedy: str = "Choose another name."
    """What to do instead of changing it, if a script cannot."""
    holds: Callable[[Term], Expr] | None = None
    """For a collection, whether something is `in` it."""
    words: Callable[[], Sequence[str]] | None = None
    """Every word that it could stand for."""
    home: str = BUILT_IN_NAME


@dataclass
class Symbols:
    """The names that the simulation provides, to the world's scripts or to one party's."""

    names: dict[str, Symbol] = field(default_factory=dict)
    prefixes: dict[str, Callable[[str, Scope], Term]] = field(default_factory=dict)
    """The first halves of two-part names, such as `skills.hunt`."""
    functions: dict[str, Function] = field(default_factory=dict)
    of_pools: Callable[[Node, Scope], Term | Outcome | None] = lambda *_: None
    """Builds a call that makes or reads a pool of dice, or gives None for any other call."""
    members: Callable[[Node, Scope, Callable[[Expr], None]], None] | None = None
    """Builds `for member in ...`, given what builds its body for one member."""

    def declare(self, name: str, place: Place, symbol: Symbol) -> None:
        """Adds a name from a section of a file."""
        self.refuse_taken(name, place)
        self.names[name] = symbol

    def refuse_taken(self, name: str, place: Place) -> None:
        if name in self.names:
            raise place.error(
                f"has a name that is already {self.names[name].home}. Choose another."
            )

    def provide(self, remedy: str = Symbol.remedy, /, **numbers: Callable[[], Expr]) -> None:
        """Adds built-in numbers and truths that scripts cannot change."""
        for name, build in numbers.items():
            self.names[name] = Symbol(lambda _, build=build: Term(build()), remedy=remedy)  # type: ignore[misc]
