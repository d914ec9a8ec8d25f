"""Running many cells for many runs: the part that every study shares."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING, TypedDict, Unpack

from hardtack import limits
from hardtack.collector import collector_paused
from hardtack.day.columns import Column
from hardtack.day.program import Program, structure
from hardtack.engine.cohort import Job, packed
from hardtack.engine.progress import Meter, progress_bar
from hardtack.engine.simulation import Played
from hardtack.engine.tasks import Batch, Task, carry_out
from hardtack.engine.workers import in_order
from hardtack.errors import HeadcountsDifferError, Place, brief
from hardtack.files.scenario import Scenario
from hardtack.language.words import number, whole
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.load import Vocabulary
from hardtack.results.conditions import Metric
from hardtack.results.estimate import ByParty, Estimates
from hardtack.results.metrics import Columns
from hardtack.results.pooling import pooled, tallied
from hardtack.results.ranges import Limits

if TYPE_CHECKING:
    from distributed import Client

RUNS = 10_000
MAX_RUNS = 1_000_000
_FIRST_RUNS_FOR_PRECISION = 1_000
_BATCH = 512
_TRIAL_RUNS = 4
_FEWEST_TASKS = 16
"""Tasks hold several cohorts only if that leaves this many to share out."""


@dataclass
class PartialResult:
    """What came of a job, by party name."""

    job: Job
    tallies: ByParty
    """Cheaper than `estimates` where few metrics are looked at."""
    runs: dict[str, Columns]
    """Empty unless the runs were asked for."""
    done: Played
    """The task that it was part of."""

    @cached_property
    def estimates(self) -> ByParty:
        return _as_dicts(self.tallies)


def _as_dicts(found: ByParty) -> ByParty:
    """A `Tally` makes an estimate each time that it is asked for one, and a dict only once."""
    return {party: dict(own) for party, own in found.items()}


class ExecutionOptions(TypedDict, total=False):
    """Where a study runs. No result depends on any of this."""

    workers: int | None
    """How many threads to use. By default all cores, if the work is long enough to gain."""
    client: "Client | None"
    """A Dask client to run on."""
    scheduler: str | None
    """The address of a Dask scheduler to run on."""
    progress: bool
    """Whether long work shows a progress bar."""


def whole_option(name: str, value: object, least: int, most: int) -> int:
    """An option that must be a whole number within limits."""
    try:
        count = value if type(value) is int else whole(value)
    except ValueError as error:
        raise Place("options", name).wrong(value, str(error)) from None
    if not least <= count <= most:
        raise Place("options", name).wrong(value, f"It must be from {least:,} to {most:,}.")
    return count


class Keeping(TypedDict, total=False):
    """What to keep of some runs, besides their tallies. These are fields of a `Task`."""

    keep_runs: bool
    logs: tuple[int, float] | None


class Precision:
    """How many runs to make: a fixed number, or enough to pin some metrics down."""

    def __init__(
        self,
        runs: int | None,
        wanted: Mapping[str, float] | None,
        max_runs: int,
        vocabulary: Vocabulary,
    ) -> None:
        self.targets: dict[Metric, float] = {}
        for metric, half_width in (wanted or {}).items():
            place = Place("options", f"precision.{metric}")
            target = place.checked(number, half_width)
            self.targets[vocabulary.metric(metric, "precision")] = target
            if target <= 0:
                raise place.wrong(half_width, "It must be more than 0, such as 0.005.")
        self.most = whole_option("max_runs", max_runs, 1, limits.RUNS)
        usual = min(_FIRST_RUNS_FOR_PRECISION, self.most) if self.targets else RUNS
        self.first = whole_option("runs", usual if runs is None else runs, 1, limits.RUNS)

    def shortfall(self, found: ByParty) -> float:
        """How many times too wide the widest interval is; 1 or less when all are narrow enough."""
        ratios = (
            estimate.half_width / target
            for metric, target in self.targets.items()
            for estimate in metric.among(found).values()
        )
        return max(ratios, default=0.0)

    def next_total(self, done: int, shortfall: float) -> int:
        """How many runs to have made after the next round; `done` if there should be none."""
        if shortfall <= 1 or done >= self.most:
            return done
        return min(ceil(done * min(shortfall**2 * 1.03, 8) / 100) * 100, self.most)

    def cap_note(self, what: str = "") -> str:
        wanted = ", ".join(f"{metric} within {target:g}" for metric, target in self.targets.items())
        stopped = f"Stopped at the cap of {self.most:,} runs{what}"
        return f"{stopped} before reaching {wanted}. Raise the cap with --max-runs."

    @property
    def options(self) -> dict[str, int | list[str] | None]:
        """The command-line options that ask for the same again."""
        wanted = [f"{metric}={target:g}" for metric, target in self.targets.items()]
        return {"runs": self.first, "precision": wanted, "max_runs": self.most if wanted else None}


def _in_parts(job: Job, most: int) -> list[Job]:
    """Parts of one length keep workers busy to the end."""
    length = ceil(job.size / ceil(job.size / most))
    starts = range(job.start, job.stop, length)
    return [job._replace(start=at, stop=min(at + length, job.stop)) for at in starts]


class Simulator:
    """Simulates any runs of a list of scenarios, all on the same dice.

    Making one compiles every cell, so a bad one is found before any work starts.
    """

    @collector_paused()
    def __init__(
        self,
        cells: Iterable[Scenario],
        seed: int = 0,
        bands: bool = False,
        **how: Unpack[ExecutionOptions],
    ) -> None:
        """With `bands`, it also tallies each day."""
        if unknown := set(how) - set(ExecutionOptions.__annotations__):
            raise brief(TypeError(f"unexpected keyword argument {unknown.pop()!r}"))
        cells = list(cells)
        self.cells, self.seed, self.how = cells, whole_option("seed", seed, 0, 2**63 - 1), how
        if how.get("workers") is not None:
            whole_option("workers", how["workers"], 1, limits.WORKERS)
        self._homes: dict[int, tuple[Batch, int]] = {}
        self.batches: dict[Batch, list[int]] = {}
        """Each with the positions of its cells among them all."""
        self.parameters_read: set[str] = set()
        """The key paths of the named values that the runs so far have read."""
        self.meter: Meter | None = None
        """If it is part of some larger work, what shows the progress of that."""
        self.runs_to_come = 0
        """How many runs its owner expects to make beyond any one round, here or with like rules."""
        self._runs_asked = Counter[Batch]()
        self.programs: list[Program] = []
        waiting = deque(self._alike(range(len(cells)), any_headcount=True))
        shown = how.get("progress", True) and len(waiting) > 1
        with progress_bar(len(cells), "Reading the rules", shown, "variants") as bar:
            while waiting:
                part = waiting.popleft()
                batch = Batch([cells[cell] for cell in part], bands)
                try:
                    self.programs.append(batch.program)
                except HeadcountsDifferError:
                    waiting.extendleft(reversed(self._alike(part, any_headcount=False)))
                    continue
                self.batches[batch] = part
                self._homes |= {cell: (batch, position) for position, cell in enumerate(part)}
                bar.update(len(part))
        self.vocabulary = Vocabulary(self.programs)

    def _alike(self, cells: Iterable[int], any_headcount: bool) -> list[list[int]]:
        """Some cells, in batches that have one structure."""
        groups = grouped(cells, lambda cell: structure(self.cells[cell], any_headcount)).values()
        return [own[at : at + _BATCH] for own in groups for at in range(0, len(own), _BATCH)]

    def try_out(self, runs: int) -> None:
        """Makes a few of each cell's runs, to meet errors that only running can show."""
        for task in self._tasks(Job(cell, 0, _TRIAL_RUNS) for cell in range(len(self.cells))):
            carry_out(replace(task, of_runs=runs * len(task.batch.cells)))

    def _tasks(
        self, jobs: Iterable[Job], meter: Meter | None = None, **keeping: Unpack[Keeping]
    ) -> Iterator[Task]:
        by_batch: dict[Batch, list[Job]] = defaultdict(list)
        for job in jobs:
            batch, position = self._homes[job.cell]
            by_batch[batch].append(job._replace(cell=position))
        for batch, own in by_batch.items():
            simulation, total = batch.simulation, sum(job.size for job in own)
            size = simulation.cohort_size
            parts = [part for job in own for part in _in_parts(job, size)]
            if not (any(keeping.values()) or batch.bands or batch.functions):
                size = min(max(total // _FEWEST_TASKS, size), simulation.task_size)
            self._runs_asked[batch] += total
            runs = self._runs_asked[batch] + self.runs_to_come * len(batch.cells) // len(self.cells)
            for lot in packed(parts, size):
                yield Task(batch, lot, self.seed, runs, meter=meter, **keeping)

    def cohorts(
        self, jobs: Sequence[Job], **keeping: Unpack[Keeping]
    ) -> Iterator[list[PartialResult]]:
        """What comes of some jobs, a cohort at a time. Each cell's runs come in order."""
        how, total = self.how, sum(job.size for job in jobs)
        with ExitStack() as stack:
            meter = self.meter or Meter(
                stack.enter_context(progress_bar(total, "Simulating", how.get("progress", True)))
            )
            tasks = list(self._tasks(jobs, meter, **keeping))
            where = how.get("workers"), how.get("client"), how.get("scheduler")
            with closing(in_order(carry_out, tasks, *where)) as results:
                for task, done in zip(tasks, results, strict=True):
                    meter.finished(sum(job.size for job in task.jobs))
                    self.parameters_read |= done.parameters_read
                    yield list(self._pieces(task, done))

    def _pieces(self, task: Task, done: Played) -> Iterator[PartialResult]:
        jobs = [job._replace(cell=self.batches[task.batch][job.cell]) for job in task.jobs]
        columns: dict[str, list[Column]] = defaultdict(list)
        for party, column in done.columns:
            columns[party].append(column)
        by_cell = {cell: Limits.of(self.cells[cell], columns) for cell in {j.cell for j in jobs}}
        limits = [by_cell[job.cell] for job in jobs]
        found = [dict[str, Estimates]() for _ in jobs]
        exact = task.batch.simulation.exact(task.jobs, done.moments)
        for party in columns:
            rows = [row for row, (whose, _) in enumerate(done.columns) if whose == party]
            sums = done.firsts[:, rows], done.moments[:, rows]
            tallies = tallied(*sums, [each[party] for each in limits], exact)
            for own, tally in zip(found, tallies, strict=True):
                own[party] = tally
        for job, own, end in zip(jobs, found, accumulate(job.size for job in jobs), strict=True):
            runs: dict[str, Columns] = defaultdict(dict)
            for (party, column), values in zip(done.columns, done.runs, strict=False):
                if column.name in own[party] or not column.optional:
                    runs[party][column.name] = values[end - job.size : end]
            yield PartialResult(job, own, runs, done)

    def pieces(self, jobs: Sequence[Job], keep_runs: bool = False) -> Iterator[PartialResult]:
        """What comes of some jobs. A long job comes back as several pieces."""
        return (piece for cohort in self.cohorts(jobs, keep_runs=keep_runs) for piece in cohort)

    def measure(
        self,
        precision: Precision,
        each: Callable[[PartialResult, int], None] | None = None,
        **keeping: Unpack[Keeping],
    ) -> dict[int, ByParty]:
        """Each cell's estimates, after as many runs as `precision` asks of it.

        `each` is told of every piece, with the number of runs that its cell is now heading for.
        """
        found: dict[int, ByParty] = {}
        for complete in self.completed(precision, range(len(self.cells)), each, **keeping):
            found |= complete
        return {cell: _as_dicts(found[cell]) for cell in sorted(found)}

    def completed(
        self,
        precision: Precision,
        cells: Iterable[int],
        each: Callable[[PartialResult, int], None] | None = None,
        **keeping: Unpack[Keeping],
    ) -> Iterator[dict[int, ByParty]]:
        """As `measure`, for some of the cells, which come a few at a time as they are completed."""
        found: dict[int, dict[str, Estimates]] = {cell: {} for cell in cells}
        jobs = {cell: Job(cell, 0, precision.first) for cell in found}
        while jobs:
            this_round, jobs = jobs, {}
            for cohort in self.cohorts(list(this_round.values()), **keeping):
                complete: dict[int, ByParty] = {}
                for piece in cohort:
                    cell, done = piece.job.cell, piece.job.stop
                    for party, tally in piece.tallies.items():
                        found[cell][party] = pooled(found[cell].get(party, {}), tally)
                    if each:
                        each(piece, this_round[cell].stop)
                    if done < this_round[cell].stop:
                        continue
                    total = precision.next_total(done, precision.shortfall(found[cell]))
                    if total > done:
                        jobs[cell] = Job(cell, done, total)
                        if self.meter:
                            self.meter.expect(total - done)
                    else:
                        complete[cell] = found[cell]
                if complete:
                    yield complete
