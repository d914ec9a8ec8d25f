"""The mean of a metric over some runs, and its 95% interval: see docs/background/intervals.md."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import inf, nan
from operator import attrgetter
from typing import TypedDict, Unpack

import numpy as np
from numpy import ndarray

Z = 1.959963984540054
ROUNDING = 1e-9
"""Figures closer than this differ only by floating-point error."""
_TAIL = 0.025
"""The chance that an interval may miss on each side."""
_ENOUGH = 10
"""How many runs must stand apart from the rest to show how far a run can stray."""
_PER_OUTLIER = 4
"""A spread that one run alone makes counts as this many runs standing apart."""
_FEWEST_EXPECTED = np.array([0, 0.05129, 0.35536, 0.81769, inf])
"""The Poisson means that give at least 0, 1, 2 and 3 events one time in twenty."""
_STUDENT = np.array([nan, 12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624])
"""Student's 97.5th percentile, by degrees of freedom."""


class Facts(TypedDict, total=False):
    """The fields of an `Estimate` that are declared, where the others are tallied."""

    least: float
    most: float
    scale: float
    exact: bool


@dataclass(frozen=True)
class Estimate:
    """The mean of a metric over some runs: tallies that can be added, and facts about it."""

    count: int = 0
    mean: float = nan
    squares: float = 0.0
    """The sum of squared differences from the mean."""
    rate: bool = False
    """Whether every run gives 0 or 1. A rate's interval needs only `count`, `mean` and `exact`."""
    cubes: float = 0.0
    """The sum of cubed differences from the mean."""
    lowest: float = -inf
    highest: float = inf
    """The extremes among these runs; infinite if they are not known."""
    least: float = -inf
    most: float = inf
    """The extremes that any run could have."""
    scale: float = 1.0
    """How far a rare run might stray, if that is more than the mean's size and the spread seen."""
    exact: bool = False
    """Whether no dice took part, so that every possible run is like these."""

    @classmethod
    def of(cls, values: ndarray, **facts: Unpack[Facts]) -> "Estimate":
        """From one value for each run; truths make a rate, and NaNs are left out."""
        if values.dtype == bool:
            share = int(np.count_nonzero(values)) / len(values)
            return cls(len(values), share, len(values) * share * (1 - share), True, **facts)
        lowest, highest = float(values.min()), float(values.max())
        if lowest != lowest:
            known = values[~np.isnan(values)]
            return cls.of(known, **facts) if len(known) else cls()
        mean, squares, cubes = lowest, 0.0, 0.0
        if lowest < highest:
            mean = float(values.mean())
            gaps = values - mean
            powers = gaps * gaps
            squares = float(powers.sum())
            cubes = float(np.multiply(powers, gaps, out=powers).sum())
        return cls(len(values), mean, squares, False, cubes, lowest, highest, **facts)

    def __add__(self, other: "Estimate") -> "Estimate":
        if not (self.count and other.count):
            return self if self.count else other
        a, b = self.count, other.count
        step = (other.mean - self.mean) / (a + b)
        between = step * step * a * b * (a + b)
        lean = between * (a - b) + 3 * (a * other.squares - b * self.squares)
        return Estimate(
            a + b,
            self.mean + step * b,
            self.squares + other.squares + between,
            self.rate,
            0.0 if self.rate else self.cubes + other.cubes + step * lean,
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
            min(self.least, other.least),
            max(self.most, other.most),
            max(self.scale, other.scale),
            self.exact and other.exact,
        )

    @property
    def facts(self) -> Facts:
        return Facts(least=self.least, most=self.most, scale=self.scale, exact=self.exact)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the mean of endless runs; NaN if there are too few for one."""
        low, high = intervals([self])
        return float(low[0]), float(high[0])

    @property
    def half_width(self) -> float:
        """How far the interval reaches from the mean, on its longer side."""
        low, high = self.interval
        return max(high - self.mean, self.mean - low) if low == low else inf


Estimates = Mapping[str, Estimate]
"""One party's estimates by metric, as a dict or a `Tally`."""
ByParty = Mapping[str, Estimates]

_FIELDS = attrgetter(*(each.name for each in fields(Estimate)))


def figures_of(estimates: Iterable[Estimate]) -> ndarray:
    """A row for each estimate, with its fields in their order."""
    return np.array([*map(_FIELDS, estimates)], float)


class Tally(Mapping[str, Estimate]):
    """A party's estimates as one array. A sweep has too many to make an object of each."""

    def __init__(self, rows: Mapping[str, int], figures: ndarray) -> None:
        """`rows` says which row of `figures`, laid out as by `figures_of`, each metric has."""
        self.rows, self.figures = rows, figures

    @classmethod
    def of(cls, found: Estimates) -> "Tally":
        if isinstance(found, Tally):
            return found
        return cls({name: row for row, name in enumerate(found)}, figures_of(found.values()))

    def __getitem__(self, metric: str) -> Estimate:
        figures = self.figures[self.rows[metric]].tolist()
        count, mean, squares, rate, cubes, lowest, highest, least, most, scale, exact = figures
        return Estimate(
            int(count),
            mean,
            squares,
            bool(rate),
            cubes,
            lowest,
            highest,
            least,
            most,
            scale,
            bool(exact),
        )

    def __contains__(self, metric: object) -> bool:
        return metric in self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def intervals(estimates: Sequence[Estimate]) -> tuple[ndarray, ndarray]:
    """The low and high ends of many estimates' intervals."""
    return bounds(*figures_of(estimates).T)


def bounds(*columns: ndarray) -> tuple[ndarray, ndarray]:
    """As `intervals`, from an array of floats for each field of `Estimate`, in their order."""
    count, mean, squares, rate, cubes, lowest, highest, least, most, scale, exact = columns
    with np.errstate(all="ignore"):
        # What a run has done is possible, whatever was declared.
        least = np.where(np.isfinite(lowest) & (lowest < least), -inf, least)
        most = np.where(np.isfinite(highest) & (highest > most), inf, most)
        room = np.stack([mean - least, most - mean])
        lean = np.stack([-cubes, cubes])
        spread = np.nan_to_num(highest - lowest, posinf=0)
        stray = np.maximum(np.maximum(scale, abs(mean)), spread)
        varied = squares > count * ROUNDING**2
        apart = standing_apart(count, mean, squares, lowest, highest)
        blind = np.where(varied, blindness(apart), 1)
        slope = np.where(varied, np.maximum(lean / squares, 0), 0)
        slope += blind * np.maximum(np.minimum(stray, room) - slope, 0)
        shift = Z * Z * slope / (2 * (count + Z * Z))
        student = _student(count - 1) ** 2 * squares / (count - 1) / count
        # By Markov's inequality, runs seldom lie 40 times as far from a limit as the truth does.
        reach = np.minimum(shift + np.sqrt(shift * shift + student), (1 - _TAIL) * room)
        low, high = mean - reach[0], mean + reach[1]
        if rate.any():
            share = _least_share(np.stack([mean, 1 - mean]), count)
            low = np.where(rate, np.minimum(share[0], mean), low)
            high = np.where(rate, np.maximum(1 - share[1], mean), high)
    known = (exact > 0) | (least == most)
    return np.where(known, mean, low), np.where(known, mean, high)


def standing_apart(*figures: ndarray | float) -> ndarray:
    """How many runs stand apart from a crowd at one extreme (Kish's number) or in the middle."""
    count, mean, squares, lowest, highest = map(np.asarray, figures)
    with np.errstate(all="ignore"):
        near, far = np.sort([mean - lowest, highest - mean], axis=0)
        apart = np.fmin((count * near) ** 2 / squares, _PER_OUTLIER * squares / far**2)
    return np.where(far < inf, apart, inf)


def blindness(apart: ndarray | float) -> ndarray:
    """How much to allow for a run unlike any seen, given how many stood apart: 1 down to 0."""
    return np.asarray(np.maximum(1 - apart / _ENOUGH, 0) ** 3)


def _least_share(share: ndarray, count: ndarray) -> ndarray:
    """Wilson's lower limit, or Poisson's for up to three events, where Wilson's is too high."""
    events = share * count
    wilson = (events + Z * Z / 2 - Z * np.sqrt(events * (1 - share) + Z * Z / 4)) / (count + Z * Z)
    poisson = _FEWEST_EXPECTED.take(np.rint(events).astype(int), mode="clip") / count
    return np.maximum(np.minimum(wilson, poisson), 0)


def _student(freedom: ndarray) -> ndarray:
    """Student's 97.5th percentile to five figures: a table, then Fisher's series in 1/freedom."""
    series = np.polyval([1.589534, 2.555850, 2.822499, 2.372271, Z], 1 / freedom)
    listed = _STUDENT.take(freedom.astype(int), mode="clip")
    return np.where(freedom < len(_STUDENT), listed, series)
