"""Compiling the rule at some keys of a pack or scenario, for the world or for one party."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import TypeVar

from hardtack.compiler.formulas import Compiler
from hardtack.compiler.functions import declare_functions
from hardtack.compiler.rolls import Roller
from hardtack.compiler.scripts import Scripts, Vocabularies
from hardtack.compiler.symbols import CellBatch
from hardtack.compiler.terms import Scope, Source, SourceValue, Term, distinct
from hardtack.errors import Place
from hardtack.files.food import DAYS_SEEN, goes_by_the_day
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Member, Party
from hardtack.ir.builder import Builder
from hardtack.ir.statements import Emit, ParameterRead, Statement, walk
from hardtack.ir.values import Expr, const, index_slot, load, number

T = TypeVar("T")

DELAY_INSTEAD = "To cost the party time, write hours_left -= 4, or hours_left -= 2 * day_hours."
"""The remedy for a script that changes the date or the clock."""


def as_number(term: Term) -> Expr:
    return term.number


def as_truth(term: Term) -> Expr:
    return term.condition


def as_term(term: Term) -> Term:
    return term


class CompileContext:
    """The compiler for the world's rules, and all that a party's has in common with it."""

    def __init__(
        self,
        batch: CellBatch,
        words: Vocabularies,
        has_diary: bool = False,
        party: str = "",
        members: tuple[str, ...] = (),
    ) -> None:
        self.batch, self.scenario = batch, batch.scenario
        self.rules, self.pack = batch.rules, batch.pack
        self.builder = Builder()
        last = max(cell.trip.max_days for cell in batch.cells)
        if not party:  # the world's days count from before any party sets out
            last += max(each.start_day for each in self.scenario.trip.party)
        if any(goes_by_the_day(self.scenario, stock) for stock in self.rules.stocks):
            last = max(last, DAYS_SEEN)
        self.day = index_slot("day", last + 1, uniform=True, steady=True)
        self.roller = Roller(self.builder, load(self.day), party, members, has_diary)
        self.narrate = self.roller.narrate
        self.compiler = Compiler(batch, self.builder, self.roller)
        self.scripts, self.symbols = Scripts(self.compiler, words), self.compiler.symbols
        self._being_compiled: set[Place] = set()
        declare_functions(self.compiler)
        self.symbols.provide(DELAY_INSTEAD, day=lambda: number(load(self.day)))
        self.symbols.provide(unlimited=lambda: const(inf))

    def formula(
        self,
        entries: Sequence[SourceValue],
        scope: Scope,
        need: Callable[[Term], T],
        words: bool = False,
    ) -> T:
        """A formula as each cell writes it, or as all do."""
        scope = scope.but(place=entries[0].place, text=entries[0].value)
        term = self.compiler.written(self.batch.written(entries), scope, words)
        with self.compiler.explaining(scope):
            return need(term)

    def scope(self, *keys: str, **details: object) -> Scope:
        """The scope of the pack's formula or script at some keys."""
        written: object = self.rules
        for key in keys:
            written = written[key] if isinstance(written, dict) else getattr(written, key)
        return Scope(self.pack.place(*keys), written, ".".join(keys)).but(**details)

    def rule(self, scope: Scope, need: Callable[[Term], T], words: bool = False) -> T:
        return self.formula([SourceValue(scope.text, scope.place)], scope, need, words)

    def number(self, *keys: str, **details: object) -> Expr:
        return self.rule(self.scope(*keys, **details), as_number)

    def truth(self, *keys: str, **details: object) -> Expr:
        return self.rule(self.scope(*keys, **details), as_truth)

    def named(
        self, *keys: str, need: Callable[[Term], Expr] = as_number, **details: object
    ) -> Expr:
        """A rule that stands behind a name, and so sees nothing of the formula that asked."""
        scope = self.scope(*keys, narrated=False, **details)
        with self.refusing_cycles(scope.place):
            return self.rule(scope, need)

    @contextmanager
    def refusing_cycles(self, place: Place) -> Iterator[None]:
        """Refuses a rule that asks for itself."""
        if place in self._being_compiled:
            raise place.error("depends on itself. Break the cycle.")
        self._being_compiled.add(place)
        try:
            yield
        finally:
            self._being_compiled.remove(place)

    def section(self, name: str, **details: object) -> Iterator[Scope]:
        """The scope of each script of a section, in turn."""
        for script in getattr(self.rules, name):
            yield self.scope(name, script, source=Source(script, script, name), **details)


def parameters_in(block: Sequence[Statement]) -> frozenset[str]:
    """The key paths of the named values that some statements may read."""
    sinks = (each.sink for each in walk(block) if isinstance(each, Emit))
    return frozenset[str]().union(*(s.paths for s in sinks if isinstance(s, ParameterRead)))


def constant_in(scenario: Scenario) -> Callable[[object], object]:
    """What gives the value of a formula that is the same in every run, and None for any other."""
    context, place = CompileContext(CellBatch([scenario]), {}), Place(scenario.file)

    def value_of(formula: object) -> object:
        return context.formula([SourceValue(formula, place)], Scope(place), as_term).fixed

    return value_of


class PartyContext(CompileContext):
    """The compiler for one party, which also knows that party's settings in each cell."""

    def __init__(self, batch: CellBatch, words: Vocabularies, has_diary: bool, index: int) -> None:
        self.index, self.party = index, batch.scenario.trip.party[index]
        self.casts, self.cast_of = distinct(batch.cells, lambda c: id(self.party_in(c).members))
        """One cell for each different list of members, and which of those each cell has."""
        entries = zip(*(self.party_in(cell).members for cell in self.casts), strict=True)
        self.groups = [_all_names(alike) for alike in entries]
        """For each entry among the members, the names that any cell's `count` gives it."""
        people = tuple(name for group in self.groups for name in group)
        super().__init__(batch, words, has_diary, self.party.name, people)
        self.roller.tells_tests = self.scenario.probe.tells_tests
        self.given = {k[2] for k in self.scenario.review.extras if k[:-1] == ("party", index)}
        """The keys of `[party]` that the pack adds and this party gives."""

    def place(self, *keys: object) -> Place:
        return self.scenario.place("party", self.index, *keys)

    def party_in(self, cell: Scenario) -> Party:
        return cell.trip.party[self.index]

    def by_party(self, setting: Callable[[Party], object]) -> Expr:
        return self.batch.by_cell(lambda cell: setting(self.party_in(cell)))

    def written(self, key: str) -> list[SourceValue]:
        """One of the party's own keys, as each cell writes it."""
        place = self.place(key)
        return [SourceValue(getattr(self.party_in(cell), key), place) for cell in self.batch.cells]

    def setting(self, name: str, default: object, place: Place, need: Callable[[Term], T]) -> T:
        """A key of `[party]` that the pack adds, as each cell gives it."""
        keys, own = ("party", self.index, name), self.place(name)
        entries = [
            SourceValue(extras[keys], own) if keys in extras else SourceValue(default, place)
            for extras in (cell.review.extras for cell in self.batch.cells)
        ]
        place = entries[0].place
        with self.refusing_cycles(place):
            return self.formula(
                entries, Scope(place, address=name, narrated=False), need, words=True
            )


def _all_names(entries: Sequence[Member]) -> list[str]:
    fewest_first = sorted(entries, key=lambda entry: entry.count)
    return list(dict.fromkeys(name for entry in fewest_first for name in entry.names))
