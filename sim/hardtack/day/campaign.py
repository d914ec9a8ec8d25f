"""A season of expeditions: the journey made again and again, until the party retires."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from math import nan

from hardtack.compiler.terms import Scope
from hardtack.day.context import PartyContext, as_truth
from hardtack.ir.values import (
    FALSE,
    TRUE,
    Expr,
    Slot,
    const,
    index,
    index_slot,
    load,
    number,
    select,
    truth_slot,
)


class Campaign:
    """Besides its own counts, it keeps how some running totals stood as each expedition began."""

    def __init__(self, context: PartyContext, stops: int) -> None:
        self.context, self.builder = context, context.builder
        self.most = int(self._limit.high)
        """The most expeditions in any cell."""
        self.expedition = index_slot("expedition", self.most, calm=True)
        """Which one this is, from 0."""
        self.retreats, self.retired = Slot("retreats", low=0), truth_slot("retired")
        self.totals: dict[str, Callable[[], Expr]] = {}
        """What builds each running total, by what it measures. The party fills this in."""
        self._marks: dict[str, Slot] = {}
        self._is_new, self._begun_at = truth_slot("expedition is new"), Slot("expedition begun at")
        self._at_dusk: dict[str, Slot] = {}
        self._retreated = truth_slot("retreated", self.most)
        self._got_somewhere = truth_slot("got somewhere")
        self._made = [truth_slot(f"made stop {n + 1}", self.most) for n in range(stops)]

    @property
    def _limit(self) -> Expr:
        return self.context.by_party(lambda party: party.expeditions)

    @property
    def number(self) -> Expr:
        return number(load(self.expedition)) + 1

    def _this_one(self) -> AbstractContextManager[Expr]:
        return self.builder.each("expedition", load(self.expedition))

    @property
    def came_to_nothing(self) -> Expr:
        """Whether it retreated, and never finished a stop or spent a day at one, away from home."""
        return (load(self.retreats) > 0) & ~(load(self._got_somewhere) | load(self.retired))

    def note_progress(self, is_away: Expr) -> None:
        self.builder.store(self._got_somewhere, load(self._got_somewhere) | is_away)

    def note_stop(self, stop: int) -> None:
        with self._this_one() as position:
            self.builder.store(self._made[stop], TRUE, position)

    def note_retreat(self) -> None:
        self.builder.increase(self.retreats, 1)
        with self._this_one() as position:
            self.builder.store(self._retreated, TRUE, position)

    def mark(self) -> None:
        """Notes the totals as an expedition begins."""
        values = {name: self.builder.let(name, build()) for name, build in self.totals.items()}
        with self._this_one() as position:
            for name, value in values.items():
                slot = self._marks.setdefault(name, Slot(f"{name} so far", length=self.most))
                self.builder.store(slot, value, position)

    def is_over(self) -> Expr:
        """After an expedition, tests `retire`."""
        context, builder, place = self.context, self.builder, self.context.place("retire")
        if context.party.retire is not None:
            with builder.counting("expedition", load(self.expedition)) as attempt:
                scope = Scope(place, address="retire", attempt=attempt)
                builder.store(
                    self.retired, context.formula(context.written("retire"), scope, as_truth)
                )
        retired = FALSE if context.party.retire is None else load(self.retired)
        return builder.let("is over", retired | (self.number >= self._limit))

    def begin_the_next(self, distance: Expr) -> None:
        """`distance` is how far the party has come in all."""
        self.builder.count(self.expedition)
        self.builder.store(self._is_new, TRUE)
        self.builder.store(self._begun_at, distance)
        self.mark()

    def begin_evening(self, distance: Expr) -> None:
        """An evening spent where an expedition ended that day still belongs to that expedition."""
        builder = self.builder
        builder.store(self._is_new, load(self._is_new) & distance.equals(load(self._begun_at)))
        with builder.when(load(self._is_new)):
            for name, build in self.totals.items():
                builder.store(self._at_dusk.setdefault(name, Slot(f"{name} at dusk")), build())

    def end_evening(self) -> None:
        builder = self.builder
        with builder.when(load(self._is_new)):
            grown = {
                name: builder.let(name, build() - load(self._at_dusk[name]))
                for name, build in self.totals.items()
            }
            with self._this_one() as position:
                for name, marks in self._marks.items():
                    builder.store(marks, load(marks, position) + grown[name], position)
            builder.store(self._is_new, FALSE)

    def each_expedition(self) -> Iterator[tuple[int, dict[str | int, Expr]]]:
        """Once a run is over, what came of each: blank if it was never begun.

        That is how much each total grew, whether it "retreated", and whether it made each stop.
        """
        now = {name: self.builder.let(name, build()) for name, build in self.totals.items()}
        latest = load(self.expedition)
        for n in range(self.most):
            figures: dict[str | int, Expr] = {"retreated": load(self._retreated, index(n))}
            for name, marks in self._marks.items():
                after = select(latest > n, load(marks, index(min(n + 1, self.most - 1))), now[name])
                figures[name] = after - load(marks, index(n))
            figures |= {stop: load(made, index(n)) for stop, made in enumerate(self._made)}
            yield n + 1, {k: select(latest >= n, number(v), const(nan)) for k, v in figures.items()}
