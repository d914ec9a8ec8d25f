"""Sums and spreads over runs, taken so that neither lanes nor workers can change a bit of them.

A sum is kept in parts: the nth of a range of runs goes to partial sum n % PARTIAL_SUMS.
"""

from itertools import product

import numpy as np
from numpy import ndarray

PARTIAL_SUMS = 32
MOMENTS = ("count", "gaps", "squares", "cubes", "lowest", "highest")
NUDGE = 1e-9
"""Keeps 3.9999999999 in the bin for 4."""

_AT_ONCE = 1 << 15
"""Summing more values than this at a time would overflow the processor's cache."""
_FINEST = 2.0**20
_MOST_BINS, _MOST_CELLS = 4096, 1 << 23


def moments(values: ndarray) -> ndarray:
    """For each row, each of MOMENTS in PARTIAL_SUMS parts. NaNs are left out.

    Gaps are from the row's first value, or from 0 if that is NaN.
    """
    rows, length = values.shape
    if rows > 1 and values.size > _AT_ONCE:
        return np.concatenate([moments(half) for half in np.array_split(values, 2)])
    padded = np.full((rows, -(-length // PARTIAL_SUMS) * PARTIAL_SUMS), np.nan)
    padded[:, :length] = values
    padded = padded.reshape(rows, -1, PARTIAL_SUMS)
    known = padded == padded
    gaps = np.where(known, padded - np.nan_to_num(values[:, :1, None]), 0)
    squares = gaps * gaps
    sums = [each.sum(axis=1, dtype=float) for each in (known, gaps, squares, squares * gaps)]
    ends = [np.fmin.reduce(padded, 1, initial=np.inf), np.fmax.reduce(padded, 1, initial=-np.inf)]
    return np.stack([*sums, *ends], axis=1)


def _by_day(series: int, days: int, *more: int, dtype: type = float) -> ndarray:
    """Zeros by series and day, laid out a day at a time, so days never reached take no memory."""
    return np.zeros((days, series, *more), dtype).swapaxes(0, 1)


class DailyHistograms:
    """How some figures were spread over the runs on each day, as counts in bins.

    Each day's bins are as narrow as its largest figure allows, and a power of two wide. Bins are
    merged when a larger figure comes, which ends the same in whatever order the figures came.
    """

    def __init__(self, series: int, days: int) -> None:
        room = max(_MOST_CELLS // (series * (days + 1)), 16)
        self.bins = min(_MOST_BINS, 1 << room.bit_length() - 1)
        self.scales = np.full((days + 1, series), _FINEST).T
        """Bins to a unit."""
        self.counts = _by_day(series, days + 1, 2 * self.bins + 1 + PARTIAL_SUMS, dtype=np.uint32)
        """From -bins to bins, and then one for each lane of native code to miss into."""

    def new_sums(self) -> ndarray:
        """Partial sums for the same figures, all 0."""
        return _by_day(*self.scales.shape, PARTIAL_SUMS)

    def fit(self, series: int, day: int, values: ndarray) -> None:
        """Widens a day's bins until they have room for some figures."""
        ends, scale = np.array([values.min(), values.max()]) + NUDGE, self.scales[series, day]
        if not np.isfinite(ends).all():
            raise FloatingPointError
        while (excess := np.abs(np.floor(ends * scale)).max() / self.bins) > 1:
            scale /= 2.0 ** max(int(np.log2(excess)) - 1, 1)
        self._rescale(series, day, scale)

    def _rescale(self, series: int, day: int, scale: float) -> None:
        counts, shrink = self.counts[series, day, :-PARTIAL_SUMS], scale / self.scales[series, day]
        if shrink < 1 and len(filled := counts.nonzero()[0]):
            moved, counts[filled] = counts[filled], 0
            np.add.at(
                counts, np.floor((filled - self.bins) * shrink).astype(int) + self.bins, moved
            )
        self.scales[series, day] *= min(shrink, 1)

    def add(self, series: int, day: int, values: ndarray, runs: int) -> None:
        """Counts a figure for each of some runs, or one for them all."""
        self.fit(series, day, values)
        bins = np.floor((values + NUDGE) * self.scales[series, day]).astype(np.intp) + self.bins
        if bins.ndim:
            found = np.bincount(bins)
            self.counts[series, day, : len(found)] += found.astype(np.uint32)
        else:
            self.counts[series, day, bins] += runs

    @property
    def days(self) -> int:
        """How many days have any figures. Later days' memory has never been touched."""
        empty = (
            day
            for day in range(1, self.counts.shape[1])
            if not self.counts[:, day, :-PARTIAL_SUMS].any()
        )
        return next(empty, self.counts.shape[1]) - 1

    def __getstate__(self) -> dict[str, object]:
        end = self.days + 1
        return {k: v[:, :end] if isinstance(v, ndarray) else v for k, v in vars(self).items()}

    def merge(self, other: "DailyHistograms") -> None:
        for series, day in product(range(len(other.scales)), range(other.days + 1)):
            self._rescale(series, day, float(other.scales[series, day]))
            other._rescale(series, day, float(self.scales[series, day]))
            self.counts[series, day] += other.counts[series, day]

    def percentiles(self, series: int, day: int, wanted: ndarray) -> ndarray:
        """Each rounded down to the start of its bin."""
        below = self.counts[series, day, :-PARTIAL_SUMS].cumsum(dtype=np.int64)
        ranks = -(-wanted * below[-1] // 100)
        return (np.searchsorted(below, ranks) - self.bins) / self.scales[series, day]
