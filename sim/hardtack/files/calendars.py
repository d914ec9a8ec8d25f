"""The `[calendar]` and `[seasons]` of a pack or scenario: their keys, and what they come to."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from hardtack import limits
from hardtack.errors import Place, near, show
from hardtack.files import fields
from hardtack.files.fields import CheckedBy, Model, Name, json_types, listed
from hardtack.language.dates import GREGORIAN, NO_WEEKDAY, Calendar, Date, tokens
from hardtack.language.words import whole, word


def _length(value: object) -> int:
    if (days := whole(value)) < 0:
        raise ValueError("It must be at least 1.")
    return days


def _month_name(value: object) -> str:
    name = fields.name(value)
    if all(each.isdigit() for each in tokens(name)):
        raise ValueError('A name needs a letter, so that dates can be read. Write "Month 1".')
    return name


def _refuse_doubles(names: list[str], spelling: Callable[[str], object]) -> None:
    seen = set()
    for name in names:
        if spelling(name) in seen:
            raise ValueError(f"{show(name)} is given twice. Give each its own name.")
        seen.add(spelling(name))


def _months(value: object) -> dict[str, int]:
    if not (isinstance(value, dict) and len(value) > 1):
        raise ValueError(
            "Give all the months in order, each with its days: { Thaw = 30, Feast = 1, ... }."
        )
    months = {
        fields.inside(name, _month_name, name): fields.inside(name, _length, days)
        for name, days in value.items()
    }
    _refuse_doubles(list(value), tokens)
    if sum(months.values()) > limits.DAYS:
        raise ValueError(f"The year is too long. The limit is {limits.DAYS:,} days.")
    return months


def _weekdays(names: list[str]) -> list[str]:
    if len(names) < 2:
        raise ValueError('Name each day of the week, in order: ["Moon", "Iron", "Rest"].')
    if NO_WEEKDAY in map(word, names):
        raise ValueError(f'"{NO_WEEKDAY}" stands for a day in no week. Choose another name.')
    _refuse_doubles(names, word)
    return names


def _periods(value: object) -> tuple[int, ...]:
    periods = tuple(map(whole, value if isinstance(value, list) else [value]))
    nested = all(0 < a < b and b % a == 0 for a, b in pairwise((1, *periods)))
    if not (periods and nested and periods[-1] <= limits.DAYS):
        raise ValueError(
            f"Give a number of years from 2 to {limits.DAYS:,}. For every 4, but not every 100, "
            "unless every 400, write [4, 100, 400]."
        )
    return periods


_MONTH_TYPES = {"type": "object", "additionalProperties": {"type": "integer", "minimum": 0}}


class Leap(Model):
    """A day that is added in some years."""

    month: Name
    """The month that gains it. A festival that comes only in leap years is a month of 0 days."""
    every: Annotated[tuple[int, ...], CheckedBy(_periods), json_types("integer", "array")]
    """It comes in years that are multiples of this. The Gregorian rule is [4, 100, 400]."""


class CalendarRules(Model):
    """A game's own calendar. One that gives `months` replaces that of the pack beneath."""

    months: Annotated[dict[str, int] | None, CheckedBy(_months), WithJsonSchema(_MONTH_TYPES)] = (
        None
    )
    """The months in order, each with its days. A festival is a month of one day."""
    weekdays: Annotated[list[Name], Field(max_length=limits.DAYS), AfterValidator(_weekdays)] = []
    """The days of the week, in order."""
    leap: Leap | None = None
    """The leap day, if there is one."""
    outside_weeks: Annotated[list[Name], BeforeValidator(listed)] = []
    """The festivals whose days belong to no week."""
    week_starts: fields.WrittenDate | None = None
    """Any date that falls on the first weekday. By default, the first day of year 1."""


def built(given: CalendarRules | None, place: Callable[..., Place]) -> Calendar:
    """The calendar that some keys describe. `place` says where one of them was written."""
    if given is None:
        return GREGORIAN
    calendar = GREGORIAN
    if given.months:
        calendar = Calendar(tuple(given.months), tuple(given.months.values()))
    if given.leap:
        if not given.months:
            raise place("leap").error("needs the calendar's `months` too.")
        month = place("leap", "month").checked(calendar.month, given.leap.month)
        calendar = replace(calendar, leap_month=month, leap_years=given.leap.every)
    for name, days in zip(calendar.months, calendar.month_lengths[1], strict=True):
        if not days:
            remedy = (
                f'If it comes only in leap years, add leap = {{ month = "{name}", every = 4 }}.'
            )
            raise place("months", name).wrong(0, f"It must be at least 1. {remedy}")
    calendar = replace(calendar, weekdays=tuple(given.weekdays) or calendar.weekdays)
    for key in ("outside_weeks", "week_starts"):
        if getattr(given, key) and not calendar.weekdays:
            raise place(key).error("needs the calendar's `weekdays` too.")
    outside = tuple(place("outside_weeks").checked(calendar.month, m) for m in given.outside_weeks)
    calendar = replace(calendar, outside_weeks=outside)
    if given.week_starts:
        day = place("week_starts").checked(calendar.day, given.week_starts)
        if calendar.parts(day).month in outside:
            raise place("week_starts").wrong(given.week_starts, "That day is in no week.")
        return replace(calendar, week_start=day)
    year = np.arange(1, calendar.year_length + 1)
    in_weeks = year[~np.isin(calendar.parts(year).month, outside)]
    if not in_weeks.size:
        raise place("outside_weeks").error("leaves no month in the weeks. List only festivals.")
    return replace(calendar, week_start=int(in_weeks[0]))


def _first_day(value: object) -> int | str:
    if isinstance(value, str):
        return whole(value) if value.strip().isdecimal() else value
    if type(value) is not int:
        raise ValueError(_how_seasons_begin(GREGORIAN))
    return value


FirstDay = Annotated[int | str, CheckedBy(_first_day), json_types("integer", "string")]


def _how_seasons_begin(calendar: Calendar) -> str:
    name = "November" if calendar.is_gregorian else calendar.months[calendar.is_festival.argmin()]
    day = min(15, calendar.lengths[calendar.month(name) - 1])
    return f'Give the day on which it begins each year, as "{name}" or "{name} {day}".'


class Seasons:
    """When each season begins in a calendar."""

    def __init__(
        self, given: Mapping[str, int | str], calendar: Calendar, place: Callable[..., Place]
    ) -> None:
        self.calendar = calendar
        numbers = [each for each in given.values() if isinstance(each, int)]
        self._by_day = max(numbers, default=0) > len(calendar.months)
        """Whether its numbers are days of the year, as they are if one is too large for a month."""
        self.firsts = [place(name).checked(self._first, each) for name, each in given.items()]
        if len(set(self.firsts)) < max(len(given), 2):
            raise place().wrong(
                given, "It replaces all the seasons. Give two or more, each with its own day."
            )

    def _first(self, given: int | str) -> Date:
        calendar, remedy = self.calendar, _how_seasons_begin(self.calendar)
        first = None
        if isinstance(given, str) and calendar.has_month(given):
            first = Date(None, calendar.month(given), 1)
        elif isinstance(given, str):
            with suppress(ValueError):
                first = calendar.read(given)
            if not (first or any(map(calendar.has_month, tokens(given)))):
                remedy = f"{near(given, calendar.months)} {remedy}".strip()
        elif self._by_day:
            first = calendar.day_of_year(given)
        elif calendar.is_festival.any():
            remedy = f"Among festivals, a month's number is ambiguous. {remedy}"
        elif given > 0:
            first = Date(None, given, 1)
        if not first or first.year is not None or first.day > calendar.lengths[first.month - 1]:
            raise ValueError(remedy)
        return first

    def of(self, days: ArrayLike) -> ndarray:
        """Each day's position among the seasons."""
        dates, apart = self.calendar.parts(days), self.calendar.longest_year + 1
        firsts = np.array([apart * first.month + first.day for first in self.firsts])
        order, within = firsts.argsort(), apart * dates.month + dates.day_of_month
        return order[firsts[order].searchsorted(within, "right") - 1]
