"""Columns worked out from their names, for results that version 0.1.0 saved without declaring them.

It also serves a name that reaches a label with no result to look it up in.
"""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from hardtack.day.columns import DAYS_SHORT, DEATHS_BY, OUTCOMES, SHORT_OF, Column
from hardtack.files.food import FOOD
from hardtack.language.words import word

if TYPE_CHECKING:  # `check` uses this module, and starts much sooner without pandas
    import pandas as pd

_WHOLE = {
    **{outcome: ("outcome", outcome) for outcome in OUTCOMES},
    "hungry": ("short", FOOD),
    "starved": ("starving", FOOD),
    "lost_someone": ("deaths", ""),
    "deaths": ("deaths", ""),
    "first": ("first", ""),
    "gave_up": ("gave up", ""),
    "days": ("days", ""),
    "days_to_arrive": ("days", ""),
    "arrival_day": ("arrival day", ""),
    "distance": ("distance", ""),
    "half_days": ("days short", FOOD),
    "starving_days": ("days starving", FOOD),
    "peak_fatigue": ("fatigue", ""),
    "gathered": ("gained", FOOD),
    "eaten": ("used", FOOD),
    "wasted": ("wasted", FOOD),
    "hours_worked": ("hours", ""),
    "hours_lost": ("hours lost", ""),
    "lb_left_behind": ("left behind", ""),
}
_RATES = (*OUTCOMES, "hungry", "starved", "lost_someone", "gave_up", "first")
_STARTS = {SHORT_OF: "short", DAYS_SHORT: "days short", DEATHS_BY: "deaths"}
_STARTS |= {f"{measures}_": measures for measures in ("food", "hours", "cost", "event")}
_ENDS = ("gained", "used", "wasted", "left", "lost")


@lru_cache(maxsize=1024)
def column(name: str) -> Column:
    """What a name usually stands for. One that fits no pattern is the designer's own."""
    stock, _, end = name.rpartition("_")
    starts = ((m, name.removeprefix(s)) for s, m in _STARTS.items() if name.startswith(s))
    otherwise = (end, stock) if stock and end in _ENDS else ("record", name)
    measures, of = _WHOLE.get(name) or next(starts, otherwise)
    is_rate = name in _RATES or name.startswith(SHORT_OF)
    return Column(name, measures, of, "rate" if is_rate else "amount")


def columns(tables: Iterable["pd.DataFrame"], files: Mapping[str, str]) -> list[Column]:
    """The columns of a result with these tables, and these scenario and pack files."""
    names: list[str] = []
    logged: list[str] = []
    for table in tables:
        if "metric" in table:
            names += list(table["metric"])
        names += [name for name in table if f"{name}_low" in table]
        if "outcome" in table:
            names += [name for name in table if name not in ("run", "party", "outcome")]
        if "marched" in table:
            logged += list(table)
    scenarios = (tomllib.loads(text) for path, text in files.items() if path.endswith(".toml"))
    records = [word(name) for each in scenarios for name in each.get("record", {})]
    found = {name: column(name) for name in names}
    found |= {name: Column(name, "record", name) for name in records}
    # The day logs have each stock's share straight after the stock.
    shares = dict(pairwise(logged))
    return [
        replace(c, log=shares.get(c.of, "")) if c.measures == "short" else c for c in found.values()
    ]
