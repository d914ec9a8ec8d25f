"""What each member has of their own: stats, tracks, skills and a background."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar, cast

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.periods import follows_the_calendar
from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import (
    MisuseError,
    Scope,
    SourceValue,
    Term,
    distinct,
)
from hardtack.day.context import PartyContext
from hardtack.errors import Place, suggest
from hardtack.files.party_review import is_word_stat
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Member
from hardtack.ir.values import (
    Expr,
    Kind,
    Slot,
    load,
    lookup,
    maximum,
)
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.words import word

T = TypeVar("T")


def member_in(scope: Scope, name: str) -> Expr:
    """The member whose own something a formula names."""
    if scope.member is None:
        raise MisuseError(
            f"Each member has their own {name}. Read it as highest({name}), lowest({name}) or "
            f"total({name}); change it under `for member in everyone:` or `in someone:`."
        )
    return scope.member


class Stats:
    def __init__(self, context: PartyContext, terrain: Term) -> None:
        """A skill may go by the `terrain` underfoot."""
        self.context, self.builder, self._terrain = context, context.builder, terrain
        self._size = size = len(context.roller.members)
        rules = context.rules
        changing = [*(name for name, stat in rules.stats.items() if stat.track), *rules.tracks]
        self.tracks = {name: Slot(name, length=size, calm=True) for name in changing}
        formulas = [
            name
            for name in (*rules.stats, *rules.tracks)
            if not is_word_stat(context.scenario, name)
            and any(isinstance(value, str) for value in self._given(name))
        ]
        self._daily = {
            name
            for name in {*formulas} - self.tracks.keys()
            if rules.stats[name].daily or any(map(follows_the_calendar, self._given(name)))
        }
        """The stats whose formulas are worked out whenever they are read."""
        self._by_formula = {
            name: Slot(f"{name} at the start", length=size, calm=True)
            for name in formulas
            if name not in self._daily
        }
        """The other stats, and the first values of the tracks, for which a formula gives any."""
        self._refuse_tracks_of_words()
        context.symbols.names |= {"background": Symbol(self._background), "skills": Symbol()}
        context.symbols.prefixes["skills"] = self._skill

    def _refuse_tracks_of_words(self) -> None:
        scenario = self.context.scenario
        for name, stat in scenario.rules.stats.items():
            if stat.track and (isinstance(stat.default, list) or is_word_stat(scenario, name)):
                place = scenario.pack.place("stats", name)
                raise place.error("is no number, so it cannot be a track.")

    def start(self, member: Expr) -> None:
        """Gives a fresh member their first values."""
        for name in self._in_order():
            if name in self._by_formula:
                self.builder.store(self._by_formula[name], self._work_out(name, member), member)
            if name in self.tracks:
                self.builder.store(self.tracks[name], self.stat(name, member), member)

    def _in_order(self) -> list[str]:
        """The stats and tracks, each after those that its first value goes by."""
        context = self.context
        needs: dict[str, set[str]] = {name: set() for name in (*self.tracks, *self._by_formula)}
        for name in self._by_formula:
            named = set(mentions(self._given(name)))
            for cell in context.batch.cells:
                needs[name] |= leading_from(named, cell.values) & {*needs}
        try:
            return list(TopologicalSorter({n: sorted(needs[n]) for n in needs}).static_order())
        except CycleError as error:
            cycle = error.args[1]
            raise context.place("members").error(
                f"cannot start, as {cycle[0]} depends on itself: {' -> '.join(cycle)}."
            ) from None

    def of_people(self, setting: Callable[[Scenario, int, Member], T]) -> list[T]:
        """Something for each person of each cast in turn, given their entry among the members."""
        context, found = self.context, list[T]()
        for cell in context.casts:
            for m, member in enumerate(context.party_in(cell).members):
                found += [setting(cell, m, member)] * len(context.groups[m])
        return found

    def by_cell(self, values: ArrayLike) -> ndarray:
        """What `of_people` gave, by cell and member."""
        shape = len(self.context.casts), self._size, *np.shape(values)[1:]
        return np.reshape(values, shape)[self.context.cast_of]

    def _own_entry(self, values: ArrayLike, member: Expr, *axes: Expr) -> Expr:
        return lookup(self.by_cell(values), self.context.batch.cell, member, *axes)

    def _given(self, name: str) -> list[object]:
        """Each person's stat, or first value of a track, as written."""
        rules, keys = self.context.rules, ("party", self.context.index, "members")
        default = rules.stats[name].default if name in rules.stats else rules.tracks[name]
        return self.of_people(lambda cell, m, _: cell.review.extras.get((*keys, m, name), default))

    def _as_written(self, name: str, member: Expr) -> Term:
        context = self.context
        usual = context.pack.place("stats" if name in context.rules.stats else "tracks", name)

        def place(cell: Scenario, m: int, one: Member) -> Place:
            return context.place("members", m, name) if name in (one.model_extra or {}) else usual

        places = self.of_people(place)
        options, positions = distinct(map(SourceValue, self._given(name), places))
        return Term(self._own_entry(positions, member), options)

    def _work_out(self, name: str, member: Expr) -> Expr:
        stat = self.context.rules.stats.get(name)
        keys = ("stats", name, "default") if stat else ("tracks", name)
        scope = self.context.scope(*keys, member=member, narrated=False)
        first = self.context.compiler.written(self._as_written(name, member), scope)
        with self.context.compiler.explaining(scope):
            value = storable(self.builder, first.number, scope.where)
        return value if stat is None or stat.min is None else maximum(value, stat.min)

    def stat(self, name: str, member: Expr) -> Expr:
        """A stat, or the first value of a track."""
        if name in self._daily:
            with self.context.refusing_cycles(self.context.pack.place("stats", name)):
                return self._work_out(name, member)
        if name in self._by_formula:
            return load(self._by_formula[name], member)
        stat = self.context.rules.stats.get(name)
        if stat and isinstance(stat.default, list):
            raise MisuseError(f"{name} is a list, which only `in` can use.")
        if is_word_stat(self.context.scenario, name):
            raise MisuseError(f"{name} is a word, which never changes.")
        return self._own_entry(np.array(self._given(name), float), member)

    def read(self, name: str, scope: Scope) -> Term:
        member, stat = member_in(scope, name), self.context.rules.stats.get(name)
        if name in self.tracks:
            return Term(load(self.tracks[name], member))
        if stat and isinstance(stat.default, list):
            return self._as_written(name, member)
        if is_word_stat(self.context.scenario, name):
            given = self._as_written(name, member)
            entries = cast(list[SourceValue], given.options)
            words, positions = distinct(word(str(each.value)) for each in entries)
            return Term(given.translated(positions, Kind.INDEX), words)
        value = self.stat(name, member)
        return Term(value > 0 if stat and isinstance(stat.default, bool) else value)

    def _background(self, scope: Scope) -> Term:
        words, positions = distinct(self.of_people(lambda cell, m, one: str(one.background)))
        return Term(self._own_entry(positions, member_in(scope, "background")), words)

    def _skill(self, name: str, scope: Scope) -> Term:
        skills, terrain = self.context.rules.skills, self._terrain
        if name not in skills:
            hint = f"{suggest(name, skills)} A new one goes under [skills]."
            raise MisuseError(f"There is no skills.{name}. {hint}")
        member, default = member_in(scope, f"skills.{name}"), skills[name]

        def scores(cell: Scenario, m: int, one: Member) -> list[float]:
            score = one.skills.get(name, default)
            return [
                score.get(t, default) if isinstance(score, dict) else score for t in terrain.words
            ]

        return Term(self._own_entry(np.array(self.of_people(scores), float), member, terrain.expr))
