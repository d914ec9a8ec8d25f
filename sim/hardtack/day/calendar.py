"""The calendar that all parties share: dates, seasons and the deadline."""

import re
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from numpy import ndarray

from hardtack.compiler.dates import DATE, MONTH, WEEKDAY, date_in
from hardtack.compiler.symbols import Symbol, arguments
from hardtack.compiler.terms import FAILED, MisuseError, Scope, Term, listed
from hardtack.day.context import DELAY_INSTEAD, CompileContext, PartyContext
from hardtack.errors import Absent
from hardtack.files.food import DAYS_SEEN
from hardtack.ir.values import Expr, index_slot, load, lookup, number
from hardtack.language.dates import NO_WEEKDAY, Dates
from hardtack.language.syntax import Node
from hardtack.language.words import word


class CalendarNames:
    """Each sweep cell's start is data: a position in one table of all the dates that can come."""

    def __init__(self, context: CompileContext) -> None:
        self.context, batch = context, context.batch
        self.seasons = list(context.rules.seasons)
        count = len(self.seasons)
        self._season_slot = index_slot("season", count, uniform=True, steady=True, calm=True)
        self.season = Term(load(self._season_slot), self.seasons)
        self._calendar, self._dated = batch.scenario.calendar, batch.scenario.start is not None
        # The dates run on past the last day, as `food_days` looks ahead to the next meal.
        self._days = np.arange(int(context.day.high) + 1 + DAYS_SEEN // 2) - 1
        if self._dated:
            keys = [(cell.start, cell.probe.season, cell.probe.lap) for cell in batch.cells]
            rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
            days = np.array([self._days_from(*key) for key in rows])
            self._dates, own = np.unique(days), np.array([rows[key] for key in keys])
            if any(season for _, season, _ in rows):
                row = lookup(own, batch.cell)
                self._today = lookup(self._dates.searchsorted(days), row, load(context.day))
            else:
                self._today = lookup(self._dates.searchsorted(days[own, 0]), batch.cell)
                self._today += load(context.day)
        if not self._dated or batch.scenario.probe.season:
            held = [cell.probe.season or cell.seasons_met[0] for cell in batch.cells]
            self.season = listed(held, batch.cell)
        self.declare(context)

    def _days_from(self, start: int | None, season: str | None, lap: int | None) -> ndarray:
        """The date of each day from 0. A held season has its dates in the year from the start."""
        assert start is not None
        days = self._days
        if season is None:
            return start + days
        year = start + np.arange(self._calendar.longest_year)
        own = year[self.context.pack.seasons.of(year) == self.seasons.index(season)]
        lap = lap or len(own)
        return own[days % lap * len(own) // lap]

    def declare(self, context: CompileContext) -> None:
        """Gives the calendar's names, and `unit`, to the world's formulas or to a party's."""
        units = listed([word(cell.trip.unit) for cell in context.batch.cells], context.batch.cell)
        names, dated = context.symbols.names, partial(Symbol, remedy=DELAY_INSTEAD)
        names["season"] = Symbol(lambda _: self.season, words=lambda: context.pack.season_words)
        names["unit"] = Symbol(lambda _: units)
        names["date"] = dated(partial(self._read_date, context))
        for name in Dates._fields:
            names[name] = dated(partial(self._dated_only, context, partial(self._part, name)))
        names["weekday"] = dated(partial(self._read_weekday, context), words=lambda: self._weekdays)
        context.symbols.functions["days_until"] = partial(self._days_until, context)
        if isinstance(context, PartyContext):
            today = number(load(context.day))
            context.symbols.provide(DELAY_INSTEAD, days_left=lambda: last_day(context) - today)

    def _dated_only(self, context: CompileContext, build: Callable[[], Term], _: Scope) -> Term:
        if self._dated:
            return build()
        if context.builder.live:
            example = self._calendar.example
            problem = f"It needs a date. Give the scenario a `start`, such as {example}."
            raise MisuseError(problem, absent=Absent("date", "start"))
        return FAILED

    def _read_date(self, context: CompileContext, scope: Scope) -> Term:
        if bare := re.search(r"""(?<![\d'"])\d{4}[-/]\d\d?[-/]\d\d?""", str(scope.text)):
            raise MisuseError(f"Write the date in quotes, as '{bare[0]}'.")
        return self._dated_only(context, lambda: self._date, scope)

    @cached_property
    def _date(self) -> Term:
        words = [word(str(each)) for each in self._calendar.written(self._dates)]
        return Term(self._today, words, typed_as=DATE)

    @cached_property
    def _weekdays(self) -> list[str]:
        names = [word(name) for name in self._calendar.weekdays]
        return [*names, NO_WEEKDAY] if self._calendar.outside_weeks else names

    def _read_weekday(self, context: CompileContext, scope: Scope) -> Term:
        if not self._weekdays:
            raise MisuseError("The calendar has no weeks. Give it `weekdays`, under [calendar].")
        return self._dated_only(context, lambda: self._weekday, scope)

    @cached_property
    def _weekday(self) -> Term:
        today = lookup(self._calendar.weekdays_of(self._dates), self._today)
        batch = self.context.batch
        if any(cell.probe.season for cell in batch.cells):
            # Dates go round the season, but weeks run on.
            starts = np.array([cell.start for cell in batch.cells])[:, None]
            weekdays = self._calendar.weekdays_of((starts + self._days).ravel())
            today = lookup(weekdays.reshape(len(starts), -1), batch.cell, load(self.context.day))
        return Term(today, self._weekdays, typed_as=WEEKDAY)

    @cached_property
    def _season_by_date(self) -> Expr:
        return lookup(self.context.pack.seasons.of(self._dates), self._today)

    @cached_property
    def _parts(self) -> Dates:
        return self._calendar.parts(self._dates)

    def _part(self, name: str) -> Term:
        figures = getattr(self._parts, name).astype(float)
        return Term(lookup(figures, self._today), typed_as=MONTH if name == "month" else "")

    def _days_until(self, context: CompileContext, call: Node, scope: Scope) -> Term:
        example = "'" + self._calendar.example.strip('"') + "'"
        (part,) = arguments(call, example)
        if part.kind != "word":
            raise MisuseError(f"Write the date in quotes, as in days_until({example}).")
        then = date_in(self._calendar, part.value)

        def build() -> Term:
            days = self._calendar.days_until(then, self._dates)
            return Term(lookup(days.astype(float), self._today))

        return self._dated_only(context, build, scope)

    def update_season(self) -> None:
        """Follows a change of the world's day."""
        if self._dated:
            self.context.builder.store(self._season_slot, self._season_by_date)


def last_day(context: PartyContext) -> Expr:
    """The party's own day on which it times out."""
    return context.batch.by_cell(lambda cell: cell.last_day(context.party_in(cell)))
