"""A party's estimates of all its metrics: made from runs, pooled, and laid out as a table."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress
from math import inf
from typing import TYPE_CHECKING, Self

import numpy as np

from hardtack.results.estimate import Estimate, Estimates, Tally, bounds, figures_of
from hardtack.results.labels import is_share
from hardtack.results.ranges import Limits, ranges

if TYPE_CHECKING:
    import pandas as pd

_SQUARES = 2
"""The place of that field among an estimate's figures."""


def tallied(
    firsts: np.ndarray, moments: np.ndarray, limits: Sequence[Limits], exact: np.ndarray
) -> list[Tally]:
    """One party's estimates in each of some jobs, from a back end's partial sums."""
    columns = limits[0].columns
    count, gaps, squares, cubes = moments[:, :, :4].sum(axis=-1).transpose(2, 0, 1)
    lowest, highest = moments[:, :, 4].min(axis=-1), moments[:, :, 5].max(axis=-1)
    with np.errstate(all="ignore"):
        shift, varied = gaps / count, lowest < highest
        mean = np.where(varied, (np.nan_to_num(firsts) * count + gaps) / count, lowest)
        cubes = np.where(varied, cubes - 3 * shift * squares + 2 * shift * shift * gaps, 0)
        squares = np.where(varied, np.maximum(squares - shift * gaps, 0), 0)
    rate = np.array([column.form == "rate" for column in columns])
    extremes = np.where(rate, -inf, lowest), np.where(rate, inf, highest)
    fields = count, mean, squares, rate, np.where(rate, 0, cubes), *extremes
    figures = np.stack(
        np.broadcast_arrays(*fields, *ranges(limits, highest), exact[:, None]), axis=-1
    )
    figures[count == 0] = figures_of([Estimate()])
    shown = (highest != 0) | [not column.optional for column in columns]
    shown &= [column.form != "outcome" for column in columns]
    rows = [(column.name, row) for row, column in enumerate(columns)]
    masks = [*map(bytes, shown)]
    named = {mask: dict(compress(rows, mask)) for mask in set(masks)}
    return [Tally(named[mask], own) for mask, own in zip(masks, figures, strict=True)]


def estimate_of(found: Estimates, metric: str) -> Estimate:
    """One metric. A total that these runs never added to, such as `food_fish`, is 0."""
    if metric in found:
        return found[metric]
    days = found["days"]
    return _nothing(is_share(metric), days.count, days.exact)


def _nothing(rate: bool, runs: int, exact: bool) -> Estimate:
    return Estimate(runs, 0.0, rate=rate, lowest=0.0, highest=0.0, least=0, exact=exact)


def pooled(first: Estimates, second: Estimates) -> Estimates:
    """The estimates over two sets of runs together."""
    if not first:
        return second
    both = dict(first)
    for name in dict.fromkeys([*first, *second]):
        if name in first and name in second:
            both[name] += second[name]
        else:
            own, other = (first, second) if name in first else (second, first)
            days = other["days"]
            both[name] = own[name] + _nothing(own[name].rate, days.count, days.exact)
    return both


Row = tuple[Mapping[str, object], str, Estimates]
"""Some keys, a party, and its estimates."""


class WideTable:
    """A row for each set of keys and party, with each metric and its `_low` and `_high`.

    It holds only what the table will show, in the array that the table then uses.
    """

    def __init__(self, size: int) -> None:
        """`size` is how many rows there are likely to be."""
        self._keys: dict[str, list[object]] = {}
        self._parties: list[str] = []
        self._runs: list[int] = []
        self._exact: list[bool] = []
        self._metrics: dict[str, int] = {}
        self._rates: set[str] = set()
        self._varied: set[str] = set()
        self._ends = np.empty((0, 3, size))
        """By metric: the mean, low and high of each row."""

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        table = cls(len(rows))
        table.add(rows)
        return table

    @property
    def steady(self) -> list[str]:
        """The metrics that are the same in every run of a row, in all the rows."""
        return [metric for metric in self._metrics if metric not in self._varied]

    def add(self, rows: Sequence[Row]) -> None:
        start, known = len(self._parties), len(self._metrics)
        alike: dict[tuple[tuple[str, int], ...], dict[int, np.ndarray]] = {}
        for keys, party, found in rows:
            tally = Tally.of(found)
            if (layout := tuple(tally.rows.items())) not in alike:
                self._rates.update(metric for metric, each in tally.items() if each.rate)
            alike.setdefault(layout, {})[len(self._parties)] = tally.figures
            for key, value in keys.items():
                self._keys.setdefault(key, []).append(value)
            self._parties.append(party)
            self._runs.append((days := tally["days"]).count)
            self._exact.append(days.exact)
        for metric, _ in chain(*alike):
            self._metrics.setdefault(metric, len(self._metrics))
        self._make_room(known, start)
        if start:
            for metric in list(self._metrics)[known:]:
                self._fill_with_nothing(metric, range(start))
        for metrics, own in alike.items():
            numbers, figures = np.array(list(own)), np.stack(list(own.values()))
            ends, varied = _ends(figures), figures[:, :, _SQUARES].max(axis=0)
            self._varied.update(metric for metric, row in metrics if varied[row])
            for metric, row in metrics:
                self._ends[self._metrics[metric]][:, numbers] = ends[:, row]
            for metric in self._metrics.keys() - dict(metrics):
                self._fill_with_nothing(metric, list(own))

    def _make_room(self, metrics: int, rows: int) -> None:
        """Keeps what it has of some metrics and rows. Spare room takes no memory until used."""
        old, wanted = self._ends, len(self._parties)
        if len(self._metrics) > len(old) or wanted > old.shape[2]:
            size = old.shape[2] if wanted <= old.shape[2] else 2 * wanted
            self._ends = np.empty((2 * len(self._metrics), 3, size))
            self._ends[:metrics, :, :rows] = old[:metrics, :, :rows]

    def _fill_with_nothing(self, metric: str, rows: Sequence[int]) -> None:
        rate = metric in self._rates
        nothing = (_nothing(rate, self._runs[row], self._exact[row]) for row in rows)
        self._ends[self._metrics[metric]][:, rows] = _ends(figures_of(nothing))

    def frame(self) -> "pd.DataFrame":
        # Workers and `hardtack check` import this file, and start faster without pandas.
        import pandas as pd

        from hardtack.results.tables import key_column

        names = [metric + end for metric in self._metrics for end in ("", "_low", "_high")]
        ends = self._ends[: len(self._metrics)].reshape(len(names), self._ends.shape[2])
        table = pd.DataFrame(ends[:, : len(self._parties)].T, columns=names, copy=False)
        first: dict[str, Sequence[object]] = {
            key: key_column(own) for key, own in self._keys.items()
        }
        first |= {"party": self._parties, "runs": self._runs}
        for position, (name, values) in enumerate(first.items()):
            table.insert(position, name, table.pop(name) if name in names else values)
        return table


def _ends(figures: np.ndarray) -> np.ndarray:
    """The means, lows and highs of an array whose last axis holds the fields of estimates."""
    fields = np.ascontiguousarray(figures.T)
    return np.stack([fields[1], *bounds(*fields)])
