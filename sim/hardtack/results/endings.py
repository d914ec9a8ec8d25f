"""Runs that are cut short: which figures they flatter, how to allow for it, and how to say so.

A party that dies on day 2 takes few days, never starves and has food left. So does one that runs
out of days halfway. Every outcome but `arrived` cuts a run short.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.day.columns import OUTCOMES
from hardtack.results.labels import metric_label
from hardtack.results.metrics import FIRST, Columns
from hardtack.results.phrases import figure, listing, percent

CUTS = tuple(outcome for outcome in OUTCOMES if outcome != "arrived")
EARLY = tuple(outcome for outcome in CUTS if outcome != "timed_out")
"""The endings that can come on any day, and not only on the last that is allowed."""
FEW = 0.05
"""The share of runs that a recommendation may lose to an ending that nobody asked about."""
MOST_LOST = 0.5
"""The share of runs that may end early before the rest no longer speak for the trip."""
NOTABLE = 0.01
"""An answer tells of an ending that this share of runs meets."""
LASTING = "lasting."
"""Starts the name of a metric as measured over only the runs that do not end early."""
NO_END = "No run reaches the end of the route, so the figures stop at max_days"

Row: TypeAlias = "pd.Series | dict[str, float]"
"""One party's mean of each metric."""


def flattered(metric: str) -> int:
    """The way in which a short run makes a metric look better: -1 lower, 1 higher, 0 neither."""
    if metric in ("arrived", "distance", FIRST):
        return 0
    return 1 if metric.endswith("_left") else -1


def endless(rows: Iterable[Row]) -> bool:
    """Whether a party never arrives but can last to `max_days`, which is then its trip's end."""
    shares = [(row["arrived"], row["timed_out"]) for row in rows]
    return not any(arrived for arrived, _ in shares) and any(late for _, late in shares)


def cuts(unending: bool = False) -> tuple[str, ...]:
    """The outcomes that cut a run short. On an endless trip, running out of days does not."""
    return EARLY if unending else CUTS


def notable(table: pd.DataFrame, unending: bool = False) -> list[str]:
    """Those of them that are worth a column, in a table that has one for each metric."""
    return [cut for cut in cuts(unending) if cut in table and table[cut].max() >= NOTABLE]


def lasts(runs: Columns) -> ndarray:
    """Which runs do not end early."""
    return np.array([outcome not in EARLY for outcome in OUTCOMES])[runs["outcome"]]


def evened(metric: str, before: Columns, after: Columns) -> ndarray:
    """A metric in the runs `after`, but as `before` wherever a cut-short run looks the better.

    Each side has the columns `arrived`, `days` and the metric. Such a pair says nothing of which
    is better, unless the other run was cut short too, and no later.
    """
    if not (way := flattered(metric)) or (before["arrived"].all() and after["arrived"].all()):
        return after[metric]

    def excused(own: Columns, other: Columns) -> ndarray:
        better = own[metric] < other[metric] if way < 0 else own[metric] > other[metric]
        return better & ~own["arrived"] & (other["arrived"] | (own["days"] < other["days"]))

    void = excused(before, after) | excused(after, before)
    return np.where(void, before[metric], after[metric]) if void.any() else after[metric]


def verb(outcome: str) -> str:
    """Such as "run out of days"."""
    return metric_label(outcome).removeprefix("runs that ")


def cut_short(row: Row, unending: bool = False) -> str:
    """Such as "12% of runs perish and 3% run out of days", or nothing if hardly any do."""
    met = [outcome for outcome in cuts(unending) if row.get(outcome, 0) >= NOTABLE]
    return listing([f"{percent(row[o])}{' of runs' * (o == met[0])} {verb(o)}" for o in met])


def caution(where: str, row: Row, metrics: Sequence[str], unending: bool) -> str:
    """The sentences that go before the figures of a row, if its runs are cut short.

    Figures that are all about how runs end need no such sentence.
    """
    said = [f"{NO_END}."] * unending
    if (cut := cut_short(row, unending)) and not set(metrics) <= set(OUTCOMES):
        rest = [
            f"{metric} is {figure(metric, row[LASTING + metric])}"
            for metric in metrics
            if LASTING + metric in row and abs(row[LASTING + metric] - row[metric]) > 1e-9
        ]
        counted = f"; in those that do not end early, {listing(rest)}" * bool(rest)
        said.append(f"{where}, {cut}{counted}.")
    return " ".join(said)


def more_days(max_days: int | None) -> str:
    """The sentence that says so, if a search had to raise the default `max_days`."""
    if max_days is None:
        return ""
    return f"The default max_days is too few for this route, so runs were given {max_days:,} days."
