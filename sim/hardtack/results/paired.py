"""The difference between two scenarios that met the same dice, with a 95% interval."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import numpy as np
from numpy import ndarray

from hardtack.results.estimate import ROUNDING, Estimate, Facts, blindness, standing_apart

HIGHER, LOWER = "higher", "lower"
UNCLEAR, SAME = "unclear", "the same in every run"
LIKE_ZERO = "cannot be told from zero"
"""What an unclear difference is said to be in a sentence."""
UNKNOWN = "not measured"
_UNSEEN = 3
"""What happens in none of n runs may yet happen in 3 / n of them: the rule of three."""
_WARIER = 3
"""Gaps need this many times as many runs as a mean does to show how far one can stray: most are
slight, but a slight change can now and then send a run another way altogether."""


@dataclass(frozen=True)
class Paired:
    """One metric in two scenarios, run by run."""

    before: Estimate = field(default_factory=Estimate)
    after: Estimate = field(default_factory=Estimate)
    gaps: Estimate = field(default_factory=Estimate)
    """After less before, over the runs that have the metric in both."""
    shared: tuple[Estimate, Estimate] = (Estimate(), Estimate())
    """Before and after over those runs. `days_to_arrive` is missing from some."""
    changed: int = 0
    """In how many runs the two differ."""
    runs: int = 0

    @classmethod
    def of(cls, before: ndarray, after: ndarray, facts: tuple[Facts, Facts] = ({}, {})) -> "Paired":
        """From each run's value in both, and what is declared about the metric in each."""
        gaps = np.subtract(after, before, dtype=float)
        gaps[abs(gaps) < ROUNDING] = 0
        each = shared = Estimate.of(before, **facts[0]), Estimate.of(after, **facts[1])
        changed = np.count_nonzero(gaps)
        if (missing := np.isnan(gaps)).any():
            first, second = (Estimate.of(np.where(missing, np.nan, v)) for v in (before, after))
            shared = first, second
            changed -= np.count_nonzero(np.isnan(before) & np.isnan(after))
        return cls(*each, Estimate.of(gaps), shared, int(changed), len(gaps))

    def __add__(self, other: "Paired") -> "Paired":
        return Paired(
            self.before + other.before,
            self.after + other.after,
            self.gaps + other.gaps,
            (self.shared[0] + other.shared[0], self.shared[1] + other.shared[1]),
            self.changed + other.changed,
            self.runs + other.runs,
        )

    @cached_property
    def difference(self) -> Estimate:
        """After less before.

        When few runs differ, their spread says too little, and when none do it says nothing. So
        the spread is worked out as if a few more had differed.
        """
        before, after, gaps = self.before, self.after, self.gaps
        if not gaps.count == before.count == after.count:
            gaps = self._between_different_runs()
        if not gaps.count:
            return gaps
        if before.rate:
            gaps = Estimate(gaps.count, gaps.mean, gaps.squares + _UNSEEN, least=-1, most=1)
        else:
            spread = max(each.highest - each.lowest for each in (before, after))
            least, most = after.least - before.most, after.most - before.least
            gaps = replace(gaps, least=least, most=most, scale=spread)
            if self.changed <= self.runs / 2:
                squares = gaps.squares + _UNSEEN * self._unseen_square()
                gaps = replace(gaps, squares=squares, lowest=-inf, highest=inf)
            elif gaps.squares:
                apart = standing_apart(
                    gaps.count, gaps.mean, gaps.squares, gaps.lowest, gaps.highest
                )
                far = spread * float(blindness(apart / _WARIER))
                gaps = replace(gaps, squares=gaps.squares + _UNSEEN * far * far)
        return replace(gaps, exact=before.exact and after.exact)

    def _unseen_square(self) -> float:
        """The squared gap of one more run that differs: the usual one, if enough have shown it."""
        gaps = self.gaps
        total = gaps.squares + gaps.count * gaps.mean**2 if gaps.count else 0
        sizes = (max(e.scale, e.highest, -e.lowest, 1) for e in (self.before, self.after))
        far = max(sizes) * float(blindness(self.changed / _WARIER))
        return max(total / max(self.changed, 1), far * far)

    def _between_different_runs(self) -> Estimate:
        """The difference of two means whose runs overlap in part, by the delta method."""
        before, after, (first, second) = self.before, self.after, self.shared
        if not (count := min(before.count, after.count)):
            return Estimate()
        together = (first.squares + second.squares - self.gaps.squares) / 2
        if first.count:
            together += first.count * (first.mean - before.mean) * (second.mean - after.mean)
        variance = before.squares / before.count**2 + after.squares / after.count**2
        variance -= 2 * together / (before.count * after.count)
        return Estimate(count, after.mean - before.mean, max(variance, 0) * count * count)

    @property
    def interval(self) -> tuple[float, float]:
        return self.difference.interval

    @property
    def verdict(self) -> str:
        low, high = self.interval
        if not self.difference.count:
            return UNKNOWN
        if not self.changed:
            return SAME
        if low > 0:
            return HIGHER
        return LOWER if high < 0 else UNCLEAR
