"""The fewest rations with which each of many trips meets the wants.

Each trip has a search of its own, written as a generator of the trials that it needs. All advance
together on one compiled program, which takes the rations as a job's argument.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from hardtack.engine.cohort import Job
from hardtack.engine.progress import Meter
from hardtack.questions.shared.simulator import PartialResult, Simulator
from hardtack.questions.shared.wants import Wants
from hardtack.results import endings
from hardtack.results.conditions import Condition
from hardtack.results.endings import Rule
from hardtack.results.estimate import ByParty, Estimates
from hardtack.results.metrics import DEATH, RETREAT
from hardtack.results.pooling import estimate_of, pooled

_ROUGH_RUNS = 128
_PROMISING = 0.5
"""How many half-widths inside its limits a figure must be, to be tried on fresh dice."""
MOST_RATIONS = 2**31 - 1

T = TypeVar("T")


class Request(NamedTuple):
    trial: "Trial"
    runs: int
    """How many runs it should have had in all."""


SearchStep: TypeAlias = Generator[Request, None, T]
"""Part of a search. It yields the runs that it needs, and goes on once they are made."""


@dataclass
class Trial:
    """The runs of one trip with one number of rations."""

    rations: int
    first_run: int = 0
    runs: int = 0
    found: Estimates = field(default_factory=dict)
    days: Counter[int] = field(default_factory=Counter)
    """How many of those that arrived took each number of days."""

    def days_within(self, share: float) -> float:
        """The fewest days that this share of the arrivals stay within."""
        if not self.days:
            return np.nan
        days = sorted(self.days)
        within = list(accumulate(self.days[each] for each in days))
        return float(days[bisect_left(within, round(share * within[-1], 9))])


class Packing:
    """One trip's search. It takes more food to be no worse, near where the wants are first met."""

    def __init__(
        self, party: str, conditions: Sequence[Condition], runs: int, guess: int, most: int
    ) -> None:
        self._party, self._runs, self._guess, self._most = party, runs, min(guess, most), most
        self._asked, self._rough_runs = Wants(conditions), max(runs // 8, _ROUGH_RUNS)
        self.wants = self._asked
        """With the limits on bad endings, once those are known."""
        self.trials: dict[int, Trial] = {}
        self._fresh: dict[int, Trial] = {}
        self.best, self.meets = Trial(0), False
        """The answer, or else what comes closest."""

    def _tried(self, rations: int, runs: int) -> SearchStep[dict[str, Estimates]]:
        trial = self.trials.setdefault(rations, Trial(rations))
        if trial.runs < (runs := min(runs, self._runs)):
            yield Request(trial, runs)
        return {self._party: trial.found}

    def _may_work(self, rations: int) -> SearchStep[bool]:
        """Whether a few runs leave that open."""
        return not self.wants.miss((yield from self._tried(rations, self._rough_runs)), benefit=1)

    def _seems_to_work(self, rations: int) -> SearchStep[bool]:
        found = yield from self._tried(rations, self._rough_runs)
        return self._asked.met(found) and (yield from self._may_work(rations))

    def _works(self, rations: int) -> SearchStep[bool]:
        """Whether it is beyond doubt on fresh dice, which only a promising number is given."""
        if not (yield from self._may_work(rations)):
            return False
        found = yield from self._tried(rations, 3 * self._rough_runs)
        if not self._is_inside(found, _PROMISING):
            return False
        self._fresh[rations] = fresh = Trial(rations, first_run=self._runs)
        yield Request(fresh, self._runs)
        return self._is_inside({self._party: fresh.found}, 1)

    def _is_inside(self, found: ByParty, half_widths: float) -> bool:
        """Whether each figure is so far inside its limit, or else every single run meets it."""
        if not self.wants.miss(found, benefit=-half_widths):
            return True
        varies = any(estimate.squares for _, _, estimate in self.wants.each(found))
        return not varies and self.wants.sure(found)

    def _survey(self) -> SearchStep[None]:
        """Doubles the rations until food is no longer the trouble. Then halves them, if need be."""
        rations = self._guess
        while True:
            found = yield from self._tried(rations, self._rough_runs)
            means = endings.means(found[self._party])
            is_fed = not means["hungry"] and RETREAT not in endings.notable(means)
            if self._asked.met(found) and (is_fed or not endings.notable(means)):
                return
            if rations == self._most:
                break
            rations = min(2 * rations, self._most)
        for rations in (self._guess // 2, self._guess // 4, 0):  # a load may be what slows it
            yield from self._tried(rations, self._rough_runs)

    def _set_limits(self) -> SearchStep[None]:
        """From the safest number of rations, which needs all its runs if any end badly."""
        trials, conditions = list(self.trials.values()), self._asked.conditions
        tried = endings.choices(trial.found for trial in trials)
        rule = Rule.among(tried, conditions)
        if trials[-1].found["arrived"].mean < 1 or trials[-1].found[DEATH].mean:
            safest = trials[rule.benchmarks(tried)[0]]
            if endings.notable(endings.means(safest.found)):
                yield from self._tried(safest.rations, self._runs)
                rule = Rule.among(endings.choices([safest.found]), conditions)
        self.wants = Wants(conditions, rules={self._party: rule})

    def _closest(self) -> int:
        def standing(rations: int) -> tuple[float, int]:
            return self.wants.miss({self._party: self.trials[rations].found}), rations

        return min(self.trials, key=standing)

    def search(self) -> SearchStep[None]:
        yield from self._survey()
        yield from self._set_limits()
        start = self._closest()
        if (yield from self._seems_to_work(start)):
            low = max((rations for rations in self.trials if rations < start), default=-1)
            start = yield from _bisected(self._seems_to_work, low, start)
            least = yield from _least_above(self._works, start - 1, self._most)
        else:
            least = yield from _least_near(self._works, start, self._most)
        if least is None:  # no number is sure to work, but the closest may by its figures alone
            found = yield from self._tried(closest := self._closest(), self._runs)
            self.best, self.meets = self.trials[closest], self.wants.met(found)
        else:
            self.best, self.meets = self._fresh[least], True


def _bisected(test: Callable[[int], SearchStep[bool]], fails: int, passes: int) -> SearchStep[int]:
    while passes - fails > 1:
        middle = (fails + passes) // 2
        if (yield from test(middle)):
            passes = middle
        else:
            fails = middle
    return passes


def _least_near(
    test: Callable[[int], SearchStep[bool]], start: int, most: int
) -> SearchStep[int | None]:
    """A number that passes where the one below fails, by exponential search from `start`."""
    if not (yield from test(start)):
        return (yield from _least_above(test, start, most))
    step = 1
    while start >= step and (yield from test(start - step)):
        start, step = start - step, 2 * step
    return (yield from _bisected(test, max(start - step, -1), start))


def _least_above(
    test: Callable[[int], SearchStep[bool]], fails: int, most: int
) -> SearchStep[int | None]:
    first = fails
    while fails < most:
        if (yield from test(higher := min(fails + max((fails - first) // 2, 1), most))):
            return (yield from _bisected(test, fails, higher))
        fails = higher
    return None


def settle(
    packings: Sequence[Packing], simulator: Simulator, wants: Wants, party: str, meter: Meter
) -> None:
    """Carries out the search of each of a simulator's cells. The meter counts those finished."""
    declared = simulator.programs[0].columns[party]
    needed = {"hungry", "days", *endings.JUDGED_BY, *(c.metric.name for c in wants.conditions)}
    metrics = sorted(needed | {c.name for c in declared if c.measures == "blocked"})
    with_causes = [*metrics, *(c.name for c in declared if c.measures == "deaths" and c.of)]
    lasting = wants.read_twice

    def add(trial: Trial, piece: PartialResult) -> None:
        runs, tally = piece.runs[party], piece.tallies[party]
        kept = with_causes if runs[DEATH].any() else metrics
        more = {metric: estimate_of(tally, metric) for metric in kept}
        more |= endings.lasting(lasting, runs, more)
        trial.found = dict(pooled(trial.found, more))
        trial.runs += piece.job.size
        counts = np.bincount(runs["days"][runs["arrived"]]).tolist()
        trial.days.update({day: count for day, count in enumerate(counts) if count})

    searches = {cell: packing.search() for cell, packing in enumerate(packings)}
    while searches:
        jobs, trials = [], {}
        for cell, search in list(searches.items()):
            if request := next(search, None):
                trials[cell] = trial = request.trial
                start, stop = trial.first_run + trial.runs, trial.first_run + request.runs
                jobs.append(Job(cell, start, stop, (trial.rations,)))
            else:
                del searches[cell]
                meter.finished(1)
        for piece in simulator.pieces(jobs, keep_runs=True):
            add(trials[piece.job.cell], piece)
