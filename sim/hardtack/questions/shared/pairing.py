"""Variants of a scenario set against a baseline, run by run on the same dice."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from hardtack.day.program import Program
from hardtack.engine.cohort import Job
from hardtack.files.scenario import Scenario
from hardtack.questions.shared.simulator import Simulator
from hardtack.questions.shared.trials import Home, K, Ledger, RunBudget, Trials
from hardtack.results.endings import evened
from hardtack.results.estimate import Estimates
from hardtack.results.labels import is_share
from hardtack.results.metrics import Columns
from hardtack.results.paired import Paired
from hardtack.results.pooling import estimate_of, pooled

Pairs = dict[tuple[str, str], Paired]
"""One variant against the baseline, by the variant's party and the metric."""

EVENED = "evened."
"""Starts the name of a metric in `Pairs` that gives no credit to a run for being cut short."""

_WINDOW = 1 << 19
"""The most runs of a baseline that are held at once."""


class Pairings(Ledger[K]):
    """Each variant's differences from a baseline, from as many runs as it has earned so far."""

    def __init__(
        self, baseline: Scenario, scenario_for: Callable[[K], Scenario], budget: RunBudget
    ) -> None:
        super().__init__(scenario_for, budget)
        self.baseline = baseline
        self.found: dict[K, Pairs] = defaultdict(lambda: defaultdict(Paired))

    def prepare(self, keys: Iterable[K], company: Sequence[Scenario] = ()) -> None:
        """The baseline is the last cell of every simulator."""
        super().prepare(keys, [*company, self.baseline])

    def programs(self, keys: Collection[K]) -> list[Program]:
        """Those that play some variants, with the baseline's first."""
        self.prepare(keys)
        simulators = dict.fromkeys(self._homes[key].simulator for key in keys)
        programs = [program for each in simulators for program in each.programs]
        return sorted(programs, key=lambda program: self.baseline not in program.cells)

    def trials(self) -> Trials[Scenario]:
        """For the baseline by itself, which is played by a program that is already made."""
        trials = Trials[Scenario](lambda each: each, self.budget)
        if self._homes:
            simulator = next(iter(self._homes.values())).simulator
            trials._homes[self.baseline] = Home(simulator, len(simulator.cells) - 1)
        return trials

    def extend(self, totals: Mapping[K, int], metrics: Collection[str]) -> None:
        """Brings some variants up to some numbers of runs."""
        for simulator, jobs in self._due(totals):
            found = _against_last(simulator, list(jobs.values()), metrics)
            for key, job in jobs.items():
                for name, paired in found[job.cell].items():
                    self.found[key][name] += paired


def partners(baseline: Scenario, variant: Scenario) -> dict[str, str]:
    """For each party of a variant, the baseline's of that name, or else the next one spare."""
    old, new = ([party.name for party in each.trip.party] for each in (baseline, variant))
    spare = ([name for name in own if name not in other] for own, other in ((new, old), (old, new)))
    found = {name: name for name in new if name in old} | dict(zip(*spare, strict=False))
    return {name: found[name] for name in new if name in found}


def _against_last(
    simulator: Simulator, jobs: Sequence[Job], metrics: Collection[str]
) -> dict[int, Pairs]:
    """Each job's runs, paired with the same runs of the simulator's last cell."""
    found: dict[int, Pairs] = {job.cell: defaultdict(Paired) for job in jobs}
    last, base = max(job.stop for job in jobs), len(simulator.cells) - 1
    for start in range(min(job.start for job in jobs), last, _WINDOW):
        stop = min(start + _WINDOW, last)
        clipped = [Job(job.cell, max(job.start, start), min(job.stop, stop)) for job in jobs]
        window = [Job(base, start, stop), *(job for job in clipped if job.start < job.stop)]
        baseline: dict[str, Columns] = defaultdict(dict)
        known: dict[str, Estimates] = {}
        # The first job's pieces all come first, so each later one can be paired as it arrives.
        for piece in simulator.pieces(window, keep_runs=True):
            cell, rows = piece.job.cell, slice(piece.job.start - start, piece.job.stop - start)
            for party, partner in partners(simulator.cells[base], simulator.cells[cell]).items():
                own = _columns(piece.runs[party], ["arrived", "outcome", "days", *metrics])
                if cell == base:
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


def _columns(runs: Columns, metrics: Collection[str]) -> Columns:
    """Each run's value of some metrics. A total that these runs never added to is 0."""
    nothing = np.zeros(len(runs["days"]))
    return {m: runs.get(m, nothing > 0 if is_share(m) else nothing) for m in metrics}
