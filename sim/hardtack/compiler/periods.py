"""Amounts by the day, week, month or year, such as a wage of "30/month", as a day's share."""

import re

import numpy as np

from hardtack.compiler.arithmetic import OPERATIONS
from hardtack.compiler.dates import month_position
from hardtack.compiler.symbols import Symbols
from hardtack.compiler.terms import Scope
from hardtack.files.scenario import Scenario
from hardtack.ir.values import FALSE, Expr, const, lookup, select
from hardtack.language.syntax import PER, Node, parse_formula

_PERIODS = ("day", "week", "month", "year")
_DAILY = re.compile(r"stocks\..*need|.*[._]wage")
"""The rules that give a day's amount, in which `x / day` can only be x a day."""


def period_of(node: Node, scope: Scope) -> str | None:
    """The period that a division is by. One such as `distance / day` is by today's number."""
    if not _is_division(node) or node.parts[1].kind != "name":
        return None
    period: str = node.parts[1].value
    if period == "day" and node.tag != PER and not any(map(_DAILY.fullmatch, scope.within)):
        return None
    return period if period in _PERIODS else None


def follows_the_calendar(formula: object) -> bool:
    """Whether a formula has an amount by the month or year, of which a day's share changes."""
    if not isinstance(formula, str):
        return False
    divisors = (node.parts[1] for node in parse_formula(formula).walk() if _is_division(node))
    return any(each.kind == "name" and each.value in ("month", "year") for each in divisors)


def _is_division(node: Node) -> bool:
    return node.kind == "sign" and node.value == "/"


def days_in(period: str, symbols: Symbols, scope: Scope, scenario: Scenario) -> Expr:
    """The length of today's week, month or year. A festival's days are those of a usual month."""
    calendar = scenario.calendar
    usual = {
        "day": 1,
        "week": calendar.week_length,
        "month": calendar.usual_month,
        "year": calendar.year_length,
    }
    if scenario.start is None or period in ("day", "week"):
        return const(float(usual[period]))
    month, year = (symbols.built_in[name].read(scope).number for name in ("month", "year"))  # type: ignore[misc]
    leap = FALSE
    for years in reversed(calendar.leap_years):
        leap = _divides(years, year) & ~leap
    if period == "year":
        return select(leap, const(float(calendar.longest_year)), const(float(calendar.year_length)))
    lengths = np.where(calendar.is_festival, calendar.usual_month, calendar.month_lengths)
    position = month_position(calendar, month)
    short, long = (lookup(row, position) for row in lengths.astype(float))
    return select(leap, long, short)


def _divides(by: int, number: Expr) -> Expr:
    return OPERATIONS["%"](number, const(float(by))).equals(0)
