"""Measuring variants of a scenario a few runs at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from math import ceil
from typing import Generic, NamedTuple, Self, TypeVar

from hardtack import limits
from hardtack.day.program import Program, legs_of
from hardtack.engine.cohort import Job
from hardtack.engine.progress import Meter
from hardtack.files.scenario import Scenario
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.simulator import (
    RUNS,
    ExecutionOptions,
    PartialResult,
    Simulator,
    whole_option,
)
from hardtack.results import endings
from hardtack.results.estimate import ByParty
from hardtack.results.metrics import TIME_OUT
from hardtack.results.pooling import estimate_of, pooled

K = TypeVar("K", bound=Hashable)


def as_list(given: object) -> list[str]:
    """An option that takes several texts, where one stands for a list of one."""
    return [str(each) for each in given] if isinstance(given, list | tuple) else [str(given)]


@dataclass(frozen=True)
class RunBudget:
    """The runs that a study gives each variant, their dice, and where they are made."""

    runs: int
    seed: int
    how: ExecutionOptions

    @classmethod
    def of(cls, runs: int | None, seed: int, how: ExecutionOptions, usual: int = RUNS) -> Self:
        """From the options of a question."""
        runs = whole_option("runs", usual if runs is None else runs, 1, limits.RUNS)
        return cls(runs, whole_option("seed", seed, 0, 2**63 - 1), how)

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


class Home(NamedTuple):
    """Where a variant is compiled. Several share a cell if arguments tell them apart."""

    simulator: Simulator
    cell: int
    arguments: tuple[int, ...] = ()

    def job(self, start: int, stop: int) -> Job:
        return Job(self.cell, start, stop, self.arguments)


class Ledger(Generic[K]):
    """Variants of a scenario: where each is compiled, and how many runs it has had."""

    def __init__(self, scenario_for: Callable[[K], Scenario], budget: RunBudget) -> None:
        self.scenario_for: Callable[[K], Scenario] = cache(scenario_for)
        self.budget, self.runs = budget, Counter[K]()
        self.parameters_read: set[str] = set()
        self.runs_to_come = 0
        self.meter: Meter | None = None
        """These two are as a `Simulator`'s."""
        self._homes: dict[K, Home] = {}

    def prepare(self, keys: Iterable[K], company: Sequence[Scenario] = ()) -> None:
        """Compiles any new variants together, with some others after them."""
        if new := [key for key in dict.fromkeys(keys) if key not in self._homes]:
            simulator = self.budget.simulator(chain(map(self.scenario_for, new), company))
            self._homes |= {key: Home(simulator, cell) for cell, key in enumerate(new)}

    def programs(self, keys: Collection[K]) -> list[Program]:
        """Those that play some variants."""
        self.prepare(keys)
        homes = grouped((self._homes[key] for key in keys), lambda home: home.simulator)
        cells = {simulator: {home.cell for home in own} for simulator, own in homes.items()}
        return [
            batch.program
            for simulator, wanted in cells.items()
            for batch, own in simulator.batches.items()
            if not wanted.isdisjoint(own)
        ]

    def _due(self, totals: Mapping[K, int]) -> Iterator[tuple[Simulator, dict[K, Job]]]:
        """The jobs that bring variants up to some numbers of runs. Each lot is then noted done."""
        short = [key for key, total in totals.items() if self.runs[key] < total]
        self.prepare(short)
        for simulator, keys in grouped(short, lambda key: self._homes[key].simulator).items():
            simulator.seed, simulator.meter = self.budget.seed, self.meter
            simulator.how, simulator.runs_to_come = self.budget.how, self.runs_to_come
            yield simulator, {k: self._homes[k].job(self.runs[k], totals[k]) for k in keys}
            self.parameters_read |= simulator.parameters_read
            for key in keys:
                self.runs[key] = totals[key]


class Trials(Ledger[K]):
    """Each variant's estimates, from as many runs as it has earned so far.

    The metrics in `lasting` are also measured over only the runs that do not end early.
    If `only` names any metrics, the others are not kept.
    """

    def __init__(
        self,
        scenario_for: Callable[[K], Scenario],
        budget: RunBudget,
        lasting: Sequence[str] = (),
        only: Collection[str] = (),
    ) -> None:
        super().__init__(scenario_for, budget)
        self.lasting, self._only = lasting, only
        self.found: dict[K, ByParty] = {}

    @property
    def _reads_single_runs(self) -> bool:
        return bool(self.lasting)

    def afresh(self) -> "Trials[K]":
        """The same variants on fresh dice, with no runs yet. What is compiled is shared."""
        again = Trials(self.scenario_for, self.budget.fresh, self.lasting)
        again._homes = self._homes
        return again

    def extend(self, keys: Iterable[K], most: int = limits.RUNS) -> int:
        """Gives some variants all their runs, or only `most`. Returns how many more that took."""
        made = 0
        for simulator, jobs in self._due(dict.fromkeys(keys, min(self.budget.runs, most))):
            own = {(job.cell, job.arguments): key for key, job in jobs.items()}
            for piece in simulator.pieces(list(jobs.values()), keep_runs=self._reads_single_runs):
                self._add(own[piece.job.cell, piece.job.arguments], piece)
                made += piece.job.size
        return made

    def _add(self, key: K, piece: PartialResult) -> None:
        found = self.found[key] = dict(self.found.get(key, {}))
        for party, tally in piece.tallies.items():
            more = {metric: estimate_of(tally, metric) for metric in self._only or tally}
            if self.lasting:
                more |= endings.lasting(self.lasting, piece.runs[party], more)
            found[party] = dict(pooled(found.get(party, {}), more))


def days_needed(scenario: Scenario, tried: Iterable[tuple[Scenario, ByParty]]) -> int | None:
    """A `max_days` with room to arrive, if variants run out of days on a limit that nobody set."""
    if "max_days" in scenario.trip.model_fields_set or scenario.trip.deadline is not None:
        return None
    needs: dict[str, list[float]] = defaultdict(list)
    for variant, found in tried:
        if variant.trip.max_days != scenario.trip.max_days:
            continue
        for party in variant.trip.party:
            own = endings.means(found[party.name])
            length = sum(leg.length for leg in legs_of(variant, party))
            if own[TIME_OUT] > endings.MOST[TIME_OUT] and own["distance"] > 0:
                needs[party.name].append(own["days"] * length / own["distance"])
    within = [days for days in map(min, needs.values()) if days <= limits.DAYS]
    return min(ceil(max(*within, scenario.trip.max_days) * 2), limits.DAYS) if within else None
