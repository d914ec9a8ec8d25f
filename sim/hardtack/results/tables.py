"""The engine's journals as pandas tables."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, inf
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack import limits
from hardtack.day.columns import DAYS_LOG, MEMBERS_LOG, OUTCOMES, TALLIED, Column
from hardtack.day.markers import SPARE_WORDS
from hardtack.engine.logs import Logbook, Rows
from hardtack.files.toml import is_number
from hardtack.results import formats
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.metrics import Columns

T = TypeVar("T")

PERCENTILES = (5, 25, 50, 75, 95)
Percentiles = Callable[[int, int, ndarray], ndarray]
"""Gives some percentiles of a series of daily tallies on a day."""
_SPREAD = {"p5": 5, "p50": 50, "p95": 95}
MOST_ROWS = 2_000_000
"""Of the `runs` table: some 300 MB in memory, and 40 MB saved."""


class RunTable:
    """The `runs` table, filled in place as cohorts finish."""

    def __init__(self, parties: Sequence[str], most_rows: int = limits.RUNS) -> None:
        """Only the first runs get rows: no more than `most_rows`, or than MOST_ROWS."""
        self.parties, self._most = list(parties), min(most_rows, MOST_ROWS) // len(parties)
        self.size = self.kept = 0
        """How many runs there are, and how many of the first of them have rows."""
        self.columns: Columns = {}
        """Each with a row for each run and a column for each party."""

    def make_room(self, size: int) -> None:
        kept = min(size, self._most)
        if kept > self.kept:
            for name, old in self.columns.items():
                self.columns[name] = np.zeros((kept, len(self.parties)), old.dtype)
                self.columns[name][: self.kept] = old
        self.size, self.kept = size, kept

    def fill(self, party: int, start: int, runs: Columns) -> None:
        for name, values in runs.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.kept, len(self.parties)), values.dtype)
            rows = self.columns[name][start : start + len(values), party]
            rows[:] = values[: len(rows)]

    def by_party(self) -> dict[str, Columns]:
        return {
            party: {name: values[:, position] for name, values in self.columns.items()}
            for position, party in enumerate(self.parties)
        }

    def frame(self, declared: Mapping[str, Sequence[Column]]) -> pd.DataFrame:
        count = len(self.parties)
        names = (column.name for own in declared.values() for column in own if column.in_runs)
        flat = {n: self.columns[n].ravel() for n in names if n in self.columns}
        flat["outcome"] = pd.Categorical.from_codes(flat["outcome"], OUTCOMES)
        runs, parties = np.arange(self.kept, dtype=np.int32), np.arange(count, dtype=np.int8)
        party = pd.Categorical.from_codes(np.tile(parties, self.kept), self.parties)
        return pd.DataFrame({"run": runs.repeat(count), "party": party, **flat}, copy=False)


def day_logs(logbook: Logbook, parties: Sequence[str], room: float = inf) -> list[pd.DataFrame]:
    """The `days` and `members` tables. Runs are dropped if their CSV would pass `room` bytes."""
    logs = [log_table(logbook, parties, log) for log in (DAYS_LOG, MEMBERS_LOG)]
    while room < inf and (size := sum(map(formats.csv_size, logs))) > room:
        logbook.room = 0.9 * min(logbook.room, sum(log.size for log in logs)) * room / size
        logbook.fit()
        logs = [log.iloc[: log["run"].searchsorted(logbook.runs)] for log in logs]
    return logs


def log_table(logbook: Logbook, parties: Sequence[str], log: str) -> pd.DataFrame:
    """The rows of one of the day logs, by run, party and day."""
    logged = [rows for rows in logbook.rows.values() if rows.entry.log == log]
    sizes = [sum(rows.sizes) for rows in logged]
    party = np.repeat([parties.index(rows.entry.party) for rows in logged], sizes)
    run, day = (np.concatenate([rows.column(key) for rows in logged]) for key in ("run", "day"))
    # The sort is stable, and each day's members are already in order.
    order = np.argsort((run * len(parties) + party) * (limits.DAYS + 1) + day, kind="stable")
    order = order[: np.count_nonzero(run < logbook.runs)]
    table: dict[str, ndarray | pd.Categorical] = {"run": run[order].astype(np.int32)}
    table["party"] = pd.Categorical.from_codes(party[order], parties)
    later = day[order] > 1
    totals = {name for r in logged for name in r.entry.totals}
    for name in dict.fromkeys(name for r in logged for name in r.entry.names if name != "run"):
        words = list(dict.fromkeys(w for r in logged for w in r.entry.words.get(name, ())))
        values = np.concatenate([_piece(rows, name, words) for rows in logged])[order]
        if name in totals:
            values[1:] -= values[:-1] * later[1:]
        if words:
            coded = pd.Categorical.from_codes(values, words)
            table[name] = coded.remove_unused_categories() if SPARE_WORDS[-1] in words else coded
        elif values.dtype.kind == "i" or (name == "alive" and values.dtype != bool):
            table[name] = values.astype(np.int16 if values.max(initial=0) < 2**15 else np.int32)
        else:
            table[name] = values.round(12) + 0.0 if values.dtype.kind == "f" else values
    return pd.DataFrame(table, copy=False)


def _piece(rows: Rows, name: str, words: list[object]) -> ndarray:
    """One party's share of a column. A party without the column has 0, or no word."""
    if name not in rows.entry.names:
        return np.full(sum(rows.sizes), -1 if words else False)
    values, own = rows.column(name), rows.entry.words.get(name)
    return np.array([words.index(word) for word in own])[values] if own else values


def by_day_table(
    party: str, position: int, ends: ndarray, percentiles: Percentiles, sums: ndarray
) -> pd.DataFrame:
    """Shares are of all runs, after the night. Bands are of the runs that had that day.

    `ends` counts the runs that ended on each day in each of OUTCOMES.
    """
    days = np.arange(1, np.flatnonzero(ends.sum(axis=0))[-1] + 1)
    ended, total = ends.cumsum(axis=1)[:, days], ends.sum()
    runs = total - ended.sum(axis=0) + ends.sum(axis=0)[days]
    columns = {"party": party, "day": days, "runs": runs}
    columns["on_the_road"] = (total - ended.sum(axis=0)) / total
    columns |= dict(zip(OUTCOMES, ended / total, strict=True))
    for series, name in enumerate(TALLIED, position * len(TALLIED)):
        columns[f"{name}_mean"] = sums[series, days] / runs
        bands = np.array([percentiles(series, int(day), np.array(PERCENTILES)) for day in days])
        columns |= {f"{name}_p{p}": band for p, band in zip(PERCENTILES, bands.T, strict=True)}
    return pd.DataFrame(columns)


def summary_table(found: ByParty, runs: Mapping[str, Columns]) -> pd.DataFrame:
    """A row for each metric of each party."""
    rows = [
        (party, metric, each.mean, *each.interval, *_spread(each, runs[party][metric]))
        for party, own in found.items()
        for metric, each in own.items()
    ]
    return pd.DataFrame(rows, columns=["party", "metric", "estimate", "low", "high", *_SPREAD])


def _spread(estimate: Estimate, values: ndarray) -> list[float]:
    """The 5th, 50th and 95th percentiles, each a value that some run had."""
    if estimate.rate or not estimate.count:
        return [np.nan] * len(_SPREAD)
    ordered = np.sort(values) if estimate.squares else values[:0]
    if not (known := len(ordered) - np.count_nonzero(np.isnan(ordered))):  # NaNs are sorted last
        return [estimate.mean] * len(_SPREAD)
    return [float(ordered[ceil(percent * known / 100) - 1]) for percent in _SPREAD.values()]


def key_column(values: Sequence[T]) -> list[T | str]:
    """A setting's values as a column: numbers or truths if they all are, and otherwise text."""
    if all(type(value) is bool for value in values) or all(map(is_number, values)):
        return list(values)
    return [getattr(value, "__name__", None) or str(value) for value in values]
