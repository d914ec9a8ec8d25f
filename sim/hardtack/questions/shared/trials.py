"""Measuring variants of a scenario a few runs at a time, alone or paired with a baseline."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from math import ceil
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy import ndarray

from hardtack import limits
from hardtack.day.program import Program, legs_of
from hardtack.engine.cohort import Job
from hardtack.files.scenario import Scenario
from hardtack.questions.shared.command import command_line
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.simulator import RUNS, ByParty, How, Piece, Simulator, counted
from hardtack.results.endings import CUTS, FEW, LASTING, endless, evened, lasts
from hardtack.results.estimate import Estimate, Estimates
from hardtack.results.metrics import Columns, is_rate
from hardtack.results.paired import Paired
from hardtack.results.pooling import Found, estimate_of, pooled

K = TypeVar("K", bound=Hashable)

Pairs = dict[tuple[str, str], Paired]
"""One variant against the baseline, by the variant's party and the metric."""

EVENED = "evened."
"""Starts the name of a metric in `Pairs` that gives no credit to a run for being cut short."""

_WINDOW = 1 << 19
"""The most runs of a baseline that are held at once."""


def as_list(given: Any) -> list[Any]:
    """An option that takes several things, where one stands for a list of one."""
    return list(given) if isinstance(given, list | tuple) else [given]


@dataclass(frozen=True)
class Effort:
    """The runs that a study gives each variant, their dice, and where they are made."""

    runs: int
    seed: int
    how: How

    @classmethod
    def of(cls, runs: int | None, seed: int, how: How, usual: int = RUNS) -> Self:
        """From the options of a question."""
        runs = counted("runs", usual if runs is None else runs, 1, limits.RUNS)
        return cls(runs, counted("seed", seed, 0, 2**63 - 1), how)

    @property
    def fresh(self) -> Self:
        """On the dice on which a search's answer is measured again."""
        return replace(self, seed=(self.seed + 1) % 2**63)

    @property
    def quiet(self) -> Self:
        """For part of some larger work, which shows its own progress."""
        return replace(self, how={**self.how, "progress": False})

    def simulator(self, cells: Iterable[Scenario]) -> Simulator:
        return Simulator(cells, self.seed, **self.how)

    def command(self, name: str, **options: object) -> str:
        """The command that makes the study again."""
        return command_line(name, **options, runs=self.runs, seed=self.seed)


class Trials(Generic[K]):
    """Variants of a scenario, each with as many runs as it has earned so far.

    The metrics in `lasting` are also measured over only the runs that do not end early.
    If `only` names any metrics, the others are not kept.
    """

    def __init__(
        self,
        scenario_for: Callable[[K], Scenario],
        effort: Effort,
        lasting: Sequence[str] = (),
        only: Collection[str] = (),
    ) -> None:
        self.scenario_for: Callable[[K], Scenario] = cache(scenario_for)
        self.effort, self.lasting, self._only = effort, lasting, only
        self.found: dict[K, ByParty] = {}
        self.relied_on: set[str] = set()
        self.runs_to_come = 0
        """As `Simulator.runs_to_come`."""
        self._runs = Counter[K]()
        self._homes: dict[K, tuple[Simulator, int]] = {}

    def afresh(self) -> "Trials[K]":
        """The same variants on fresh dice, with no runs yet. What is compiled is shared."""
        again = Trials(self.scenario_for, self.effort.fresh, self.lasting)
        again._homes = self._homes
        return again

    def prepare(self, keys: Iterable[K], company: Sequence[Scenario] = ()) -> None:
        """Compiles any new variants together, and beside some that will never be run."""
        if new := [key for key in dict.fromkeys(keys) if key not in self._homes]:
            simulator = self.effort.simulator(chain(map(self.scenario_for, new), company))
            self._homes |= {key: (simulator, cell) for cell, key in enumerate(new)}

    def programs(self, keys: Collection[K]) -> list[Program]:
        """Those that play some variants."""
        self.prepare(keys)
        homes = [self._homes[key] for key in keys]
        own = (b.program for home, cell in homes for b, c in home.batches.items() if cell in c)
        return list(dict.fromkeys(own))

    def extend(self, keys: Iterable[K], most: int = limits.RUNS) -> int:
        """Gives some variants all their runs, or only `most`. Returns how many more that took."""
        runs = min(self.effort.runs, most)
        short = [key for key in dict.fromkeys(keys) if self._runs[key] < runs]
        self.prepare(short)
        made = sum(runs - self._runs[key] for key in short)
        for simulator, together in grouped(short, lambda key: self._homes[key][0]).items():
            simulator.seed, simulator.runs_to_come = self.effort.seed, self.runs_to_come
            own = {self._homes[key][1]: key for key in together}
            jobs = [Job(cell, self._runs[key], runs) for cell, key in own.items()]
            for piece in simulator.pieces(jobs, keep_runs=bool(self.lasting)):
                self._add(own[piece.job.cell], piece)
            self.relied_on |= simulator.relied_on
        return made

    def _add(self, key: K, piece: Piece) -> None:
        self._runs[key] += piece.job.size
        found = self.found.setdefault(key, {})
        for party, tally in piece.tallies.items():
            more = {metric: estimate_of(tally, metric) for metric in self._only or tally}
            if self.lasting:
                more |= self._over_lasting(piece.runs[party], more)
            found[party] = dict(pooled(found.get(party, {}), more))

    def _over_lasting(self, runs: Columns, found: Found) -> Estimates:
        if (kept := lasts(runs)).all():
            return {LASTING + metric: estimate_of(found, metric) for metric in self.lasting}
        return {
            LASTING + metric: Estimate.of(values[kept]) if kept.any() else Estimate()
            for metric, values in _columns(runs, self.lasting).items()
        }


def means(found: Estimates) -> dict[str, float]:
    """Each metric's mean, with 0 for any ending that cannot happen on this trip."""
    return dict.fromkeys(CUTS, 0.0) | {metric: each.mean for metric, each in found.items()}


def endless_for(party: str, found: Iterable[ByParty]) -> bool:
    return endless(means(each[party]) for each in found if party in each)


def days_needed(trip: Scenario, tried: Iterable[tuple[Scenario, ByParty]]) -> int | None:
    """A `max_days` with room to arrive, if variants run out of days on a limit that nobody set."""
    if "max_days" in trip.trip.model_fields_set or trip.trip.deadline is not None:
        return None
    needs: dict[str, list[float]] = defaultdict(list)
    for variant, found in tried:
        for party in variant.trip.party if variant.trip.max_days == trip.trip.max_days else ():
            own = means(found[party.name])
            length = sum(leg.distance for leg in legs_of(variant, party))
            if own["timed_out"] > FEW and own["distance"] > 0:
                needs[party.name].append(own["days"] * length / own["distance"])
    within = [days for days in map(min, needs.values()) if days <= limits.DAYS]
    return min(ceil(max(*within, trip.trip.max_days) * 2), limits.DAYS) if within else None


def partners(baseline: Scenario, variant: Scenario) -> dict[str, str]:
    """For each party of a variant, the baseline's of that name, or else the next one spare."""
    old, new = ([party.name for party in each.trip.party] for each in (baseline, variant))
    spare = ([name for name in own if name not in other] for own, other in ((new, old), (old, new)))
    found = {name: name for name in new if name in old} | dict(zip(*spare, strict=False))
    return {name: found[name] for name in new if name in found}


def against_first(
    simulator: Simulator, jobs: Sequence[Job], metrics: Collection[str]
) -> dict[int, Pairs]:
    """Each job's runs, paired with the same runs of the simulator's first cell."""
    found: dict[int, Pairs] = {job.cell: defaultdict(Paired) for job in jobs}
    last = max(job.stop for job in jobs)
    for start in range(min(job.start for job in jobs), last, _WINDOW):
        stop = min(start + _WINDOW, last)
        clipped = [Job(job.cell, max(job.start, start), min(job.stop, stop)) for job in jobs]
        window = [Job(0, start, stop), *(job for job in clipped if job.start < job.stop)]
        baseline: dict[str, Columns] = defaultdict(dict)
        known: dict[str, Found] = {}
        # The first job's pieces all come first, so each later one can be paired as it arrives.
        for piece in simulator.pieces(window, keep_runs=True):
            cell, rows = piece.job.cell, slice(piece.job.start - start, piece.job.stop - start)
            for party, partner in partners(simulator.cells[0], simulator.cells[cell]).items():
                own = _columns(piece.runs[party], ["arrived", "days", *metrics])
                if not cell:
                    known[party] = pooled(known.get(party, {}), piece.tallies[party])
                    for metric, values in own.items():
                        if metric not in baseline[party]:
                            baseline[party][metric] = np.zeros(stop - start, values.dtype)
                        baseline[party][metric][rows] = values
                    continue
                before = {metric: values[rows] for metric, values in baseline[partner].items()}
                for metric in metrics:
                    sides = known[partner], piece.tallies[party]
                    old, new = (estimate_of(side, metric).facts for side in sides)
                    paired = Paired.of(before[metric], own[metric], (old, new))
                    found[cell][party, metric] += paired
                    if (even := evened(metric, before, own)) is not own[metric]:
                        paired = Paired.of(before[metric], even, (old, new))
                    found[cell][party, EVENED + metric] += paired
    return found


def _columns(runs: Columns, metrics: Collection[str]) -> dict[str, ndarray]:
    """Each run's value of some metrics. A total that these runs never added to is 0."""
    nothing = np.zeros(len(runs["days"]))
    return {m: runs.get(m, nothing > 0 if is_rate(m) else nothing) for m in metrics}


def joined(first: Mapping[tuple[str, str], Paired], second: Pairs) -> Pairs:
    """The pairs over two sets of runs together."""
    return {key: first.get(key, Paired()) + paired for key, paired in second.items()}
