"""The symbol table: what each name in a formula stands for, and how a script may change it."""

from collections import ChainMap
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from hardtack.compiler.terms import (
    Compound,
    MisuseError,
    Scope,
    SourceValue,
    Term,
    constant,
    distinct,
    listed,
)
from hardtack.errors import Place
from hardtack.files.pack_schema import NAMED
from hardtack.files.precedence import SHARES, Declaration
from hardtack.files.scenario import Scenario
from hardtack.ir.values import Expr, argument_slot, index_slot, load, lookup, minimum
from hardtack.language.mentions import texts_in
from hardtack.language.syntax import Node

Change: TypeAlias = Callable[[Node, Term, Scope], None]
"""Builds a line that sets, adds to or takes from something, given the line's amount."""
Function: TypeAlias = Callable[[Node, Scope], Term | Compound]
BuiltInScript: TypeAlias = Callable[[Node, Scope], None]

BUILT_IN_NAME = "built in"
USE_A_MARKER = "For a number or word that scripts change, declare one under [markers]."


def arguments(call: Node, *names: str) -> Sequence[Node]:
    """The parts of a call that must have just these, in order or as `name=part`."""
    plain = [part for part in call.parts if part.kind != "option"]
    named = {part.value: part.parts[0] for part in call.parts if part.kind == "option"}
    if len(call.parts) != len(names) or named.keys() != set(names[len(plain) :]):
        raise MisuseError(f"Write it as {call.value}({', '.join(names)}).")
    return [*plain, *(named[name] for name in names[len(plain) :])]


class CellBatch:
    """Sweep cells that share a structure. What differs between them is looked up by `cell`."""

    def __init__(self, cells: Sequence[Scenario]) -> None:
        self.cells, self.scenario = cells, cells[0]
        self.rules, self.pack = self.scenario.rules, self.scenario.pack
        self.slot = index_slot("cell", len(cells), uniform=True, steady=True)
        self.cell = load(self.slot)
        self._values: dict[str, Term] = {}

    @cached_property
    def wordings(self) -> list[Scenario]:
        """A few cells that between them have all the texts of the values."""
        first = self.scenario.values

        def own_texts(cell: Scenario) -> Hashable:
            changed = (name for name, value in cell.values.items() if value is not first[name])
            return tuple((name, *texts_in(cell.values[name])) for name in changed)

        return distinct(self.cells, own_texts)[0]

    def by_cell(self, setting: Callable[[Scenario], object]) -> Expr:
        """A number from each cell's scenario."""
        return lookup(np.array([setting(cell) for cell in self.cells], float), self.cell)

    def written(self, entries: Sequence[SourceValue]) -> Term:
        """What each cell wrote, or what all did."""
        first = entries[0]
        return constant(first) if all(e == first for e in entries) else listed(entries, self.cell)

    def value(self, name: str) -> Term | None:
        """A named value, as written."""
        if name in self.scenario.probe.picked:
            return self._picked(name)
        if name not in self._values and name in self.scenario.values:
            place = self.scenario.value_place(name)
            values = [cell.values[name] for cell in self.cells]
            if all(value is values[0] for value in values):
                values = values[:1]
            entries = [SourceValue(value, place) for value in values]
            self._values[name] = self.written(entries)
        return self._values.get(name)

    def _picked(self, name: str) -> Term:
        """The entry of a named list that the run's job picks."""
        place, items = self.scenario.value_place(name), self.scenario.values[name]
        assert isinstance(items, list)
        position = load(argument_slot(self.scenario.probe.picked.index(name)))
        entries = [SourceValue(item, place) for item in items]
        return listed(entries, minimum(position, len(entries) - 1))


@dataclass
class Symbol:
    read: Callable[[Scope], Term] | None = None
    change: Change | None = None
    remedy: str = f"It is worked out from other things. {USE_A_MARKER}"
    """What to do instead of changing it, if a script cannot."""
    holds: Callable[[Term], Expr] | None = None
    """For a collection, whether something is `in` it."""
    words: Callable[[], Sequence[str]] | None = None
    """Every word that it could stand for."""
    home: str = BUILT_IN_NAME
    keeps: Callable[[Sequence[Node]], bool] = lambda _: True
    """Whether it is a place to keep what some formulas give. If not, a script that sets it to
    them and then reads it is naming a result."""


class Symbols:
    """The names that the simulation provides, to the world's scripts or to one party's.

    `own` is what the user's files declare. `compiler.scoping` says which name a formula means.
    """

    def __init__(self, own: Collection[Declaration]) -> None:
        self._own = own
        self.built_in: dict[str, Symbol] = {}
        self.own: dict[str, Symbol] = {}
        self.names = ChainMap(self.built_in, self.own)
        """The engine's view of both. Whatever it adds is built in."""
        self.declared: dict[tuple[str, str], Symbol] = {}
        """Those that files declare, by section and name."""
        self.prefixes: dict[str, Callable[[str, Scope], Term | Compound]] = {}
        """The first halves of two-part names, such as `skills.hunt`."""
        self.functions: dict[str, Function] = {}
        self.checks: dict[str, Function] = {}
        self.procedures: dict[str, BuiltInScript] = {}
        """What scripts can call on a line by itself, besides the files' own scripts."""
        self.of_pools: Callable[[Node, Scope], Term | Compound | None] = lambda *_: None
        """Builds a call that makes or reads a pool of dice, or gives None for any other call."""
        self.members: Callable[[Node, Scope, Callable[[Expr], None]], None] | None = None
        """Builds `for member in ...`, given what builds its body for one member."""

    def declare(self, name: str, place: Place, symbol: Symbol) -> None:
        """Adds the name that a file declares at a place. The user's files may declare each once."""
        section = SHARES if place.key.count(".") > 1 else place.key.partition(".")[0]
        table = self.own if (section, name) in self._own else self.built_in
        if name in table:
            raise place.error(f"has a name that is already {table[name].home}. Choose another.")
        table[name] = self.declared[section, name] = symbol

    def refuse_taken(self, name: str, place: Place) -> None:
        """Refuses a value of the user's whose name their files declare again."""
        if name in self.own and any((section, name) in self._own for section in NAMED):
            raise place.error(f"has a name that is already {self.own[name].home}. Choose another.")

    def provide(self, remedy: str = Symbol.remedy, /, **numbers: Callable[[], Expr]) -> None:
        """Adds built-in numbers and truths that scripts cannot change."""
        for name, build in numbers.items():
            self.names[name] = Symbol(partial(_read_in_any_scope, build), remedy=remedy)


def _read_in_any_scope(build: Callable[[], Expr], scope: Scope) -> Term:
    return Term(build())
