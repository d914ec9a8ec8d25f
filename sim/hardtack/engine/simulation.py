"""Playing some runs of a program, on whichever back end will be done first."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from threading import RLock
from weakref import WeakKeyDictionary

import numpy as np
from numpy import ndarray

from hardtack.backends import tallies
from hardtack.backends.frames import DiceNeeded
from hardtack.backends.interpreter import Interpreter
from hardtack.backends.native.kernel import Kernel, any_compiled, processor
from hardtack.backends.tallies import PARTIAL_SUMS, DailyHistograms
from hardtack.day.columns import Column
from hardtack.day.party import CompiledParty
from hardtack.day.program import PASSES, CompiledBlocks, Program
from hardtack.engine.cohort import Cohort, Job, packed
from hardtack.engine.logs import Happening, Logbook
from hardtack.engine.world import play_trip
from hardtack.errors import Place
from hardtack.files.blame import blaming
from hardtack.ir.statements import Block, Output, writes_of

_WORTH_COMPILING = 1_500_000
"""The interpreter takes as long over this many days of a small party as LLVM takes to compile."""
_SHORT_JOB, _LONG_JOB = 10_000_000, 75_000_000
"""Below the first it pays to compile in haste, and from the second to take more lanes."""
DAY_OVERHEAD = 2_500
"""Each day of a cohort costs the interpreter as much as this many more runs would."""
_COST_OF_OVERTIME = 5
"""Each hour of overtime is a march of its own, so such a day is as much work as this many."""
_WORTH_LOOKING = 8
"""Finding whether a kernel is already compiled takes this many times less than compiling it."""
MOST_RUNS, _MOST_BYTES, _MOST_DAYS = 1 << 15, 100_000_000, 1 << 25
"""A cohort's limits."""
_SHARED_BYTES = 200_000_000

_KERNELS = WeakKeyDictionary[CompiledBlocks, dict[int, Kernel]]()
"""By their lanes."""
_INTERPRETED: Counter[int] = Counter()
"""The work that has been interpreted, by the hash of the kernel that could have done it."""


class _NoRoomError(Exception):
    """The logs have had to drop every run that is being played again for them."""


@dataclass
class Played:
    """What came of some jobs."""

    columns: list[tuple[str, Column]]
    """Each with its party."""
    values: ndarray
    """A row for each column, and a column for each run."""
    firsts: ndarray
    """For each job, each column's value in its first run."""
    moments: ndarray
    """For each job, as `tallies.moments`."""
    parameters_read: set[str]
    band_sums: ndarray | None = None
    happenings: list[Happening] = field(default_factory=list)
    logbook: Logbook | None = None
    histograms: DailyHistograms | None = None
    """Its daily tallies, if it was played in another process."""

    @cached_property
    def runs(self) -> list[ndarray]:
        """`values`, with each column in its own type."""
        if not self.values.size:
            return []
        rows = zip(self.columns, self.values, strict=True)
        return [values.astype(column.dtype, copy=False) for (_, column), values in rows]


class Itinerary:
    """The order in which the SimPy processes call a plan's blocks, if no run ever ends early."""

    def __init__(self, program: Program, plan: CompiledBlocks) -> None:
        self._blocks, self._days = plan.blocks, Counter[str]()
        self._numbers = {id(block): number for number, block in enumerate(self._blocks)}
        self.steps: list[int] = []
        play_trip(self, program, plan)

    def play(self, block: Block) -> None:
        if block:
            self.steps.append(self._numbers[id(block)])

    def end_day(self, party: CompiledParty) -> bool:
        self._days[party.name] += 1
        return self._days[party.name] < party.max_days.high


def _likely_days(party: CompiledParty) -> float:
    journey = party.journey
    marching = 1.5 * journey.length / max(party.context.party.pace, 1e-9) + 1
    stays = sum(stop.stay for stop in journey.goals.stops if isinstance(stop.stay, float))
    expeditions = journey.campaign.most if journey.campaign else 1
    return min(marching + stays * expeditions, party.max_days.high)


class Simulation:
    """A program, ready to play. Threads can share one."""

    def __init__(
        self,
        program: Program,
        bands: bool = False,
        passes: Collection[str] = PASSES,
        lanes: int | None = None,
    ) -> None:
        """With `bands` it tallies each day. `lanes` forces a back end: 0 is the interpreter."""
        self.program, self.bands, self._passes, self._lanes = program, bands, passes, lanes
        self._interpreters: dict[bool, tuple[CompiledBlocks, Interpreter]] = {}
        """By whether they keep logs."""
        self._choices: dict[int, Kernel | None] = {}
        self._cannot_compile = False
        self._days_seen = 0.0
        """How long runs have turned out to last, if that is far longer than was likely."""
        self._lock = RLock()

    @cached_property
    def days(self) -> int:
        """The most days that any party travels."""
        return int(max(party.max_days.high for party in self.program.parties))

    @cached_property
    def likely_days(self) -> float:
        """A guess at how long a run lasts."""
        return max(map(_likely_days, self.program.parties))

    @cached_property
    def _members(self) -> int:
        return max(len(party.members) for party in self.program.parties)

    @cached_property
    def _bytes_a_run(self) -> int:
        """About what the interpreter holds for each run of a cohort."""
        slots = writes_of(self.program.statements)
        kept = sum(max(slot.length, 1) for slot in slots if not slot.local)
        return 8 * (100 + kept + 2 * len(self._columns))

    @cached_property
    def task_size(self) -> int:
        """The most runs to hand a worker at a time, when only their sums are wanted."""
        days = self.likely_days * sum(len(party.members) + 4 for party in self.program.parties)
        return max(int(_MOST_DAYS / days), PARTIAL_SUMS)

    @cached_property
    def cohort_size(self) -> int:
        """The most runs to play at once. It depends on the rules alone, so sums repeat."""
        most = min(_MOST_BYTES / self._bytes_a_run, self.task_size)
        return min(1 << int(np.log2(max(most, PARTIAL_SUMS))), MOST_RUNS)

    def most_workers(self, runs: int) -> int:
        """How many can each hold a cohort and daily tallies, within `_SHARED_BYTES`."""
        histograms = self.take_histograms([])
        a_day = histograms.counts[:, 0].nbytes + histograms.new_sums()[:, 0].nbytes
        daily = a_day * self.likely_days
        held = self._bytes_a_run * self.cohort_size
        if kernel := self._wanted(runs):
            # Results are held as they are made, and for the tasks before, which wait their turn.
            held = kernel.layout.size + 3 * 8 * len(self._columns) * self.cohort_size
        return max(int(_SHARED_BYTES / (held + daily)), 1)

    def _kernel(self, is_long_job: bool = False) -> Kernel | None:
        program, cpu = self.program, processor()
        if not cpu:
            return None
        lanes = self._lanes or (cpu.lanes_for_long_jobs if is_long_job else cpu.lanes)
        plan = program.plan(self.bands, passes=self._passes)
        if lanes not in (kernels := _KERNELS.setdefault(plan, {})):
            slots = program.batch.slot, program.world.travelling
            kernels[lanes] = Kernel(plan.blocks, Itinerary(program, plan).steps, *slots, cpu, lanes)
        return kernels[lanes]

    def choose(self, runs: int) -> Kernel | None:
        """The kernel, compiled, if it is the quicker way to play this many runs.

        None stands for the interpreter, which also serves after any failure to compile.
        """
        if kernel := self._wanted(runs):
            with self._falling_back():
                kernel.compiled(in_haste=self._work(runs) < _SHORT_JOB)
                return kernel
        return None

    def _wanted(self, runs: int) -> Kernel | None:
        """The kernel, if it is the quicker way to play this many runs, or soon would have been."""
        with self._lock, self._falling_back():
            if not self._cannot_compile:
                if runs not in self._choices:
                    self._choices[runs] = self._choose(runs)
                return self._choices[runs]
        return None

    @contextmanager
    def _falling_back(self) -> Iterator[None]:
        """Gives native code up on an error, unless that back end was forced."""
        try:
            yield
        except Exception:
            if self._lanes:
                raise
            self._cannot_compile = True
            logging.getLogger(__name__).info("Cannot compile, so interpreting", exc_info=True)

    def _work(self, runs: int) -> float:
        """In days of a small party."""
        return runs * (self._days_seen or self.likely_days) * max(self._members / 6, 1)

    def _choose(self, runs: int) -> Kernel | None:
        if self._lanes is not None or self.program.scenario.code:
            return self._kernel() if self._lanes else None
        cohorts = -(-runs // self.cohort_size)
        work = self._work(runs + cohorts * DAY_OVERHEAD)
        is_long_job = work >= _LONG_JOB and runs >= 1_000 * len(self.program.cells)
        orders = (order for party in self.program.parties for order in party.orders)
        if any(order.overtime and not order.single for order in orders):
            work *= _COST_OF_OVERTIME
        # Looking is likelier to pay once this process has compiled something.
        if work < _WORTH_COMPILING / _WORTH_LOOKING / (4 if any_compiled() else 1):
            return None
        if work < _WORTH_COMPILING and not (any_compiled() or _INTERPRETED):
            _INTERPRETED[0] += 1  # a first small job should not even load LLVM
            return None
        if not (kernel := self._kernel(is_long_job)):
            return None
        _INTERPRETED[hash(kernel.text)] += int(work)
        has_paid = _INTERPRETED[hash(kernel.text)] >= _WORTH_COMPILING
        return kernel if kernel.is_compiled or has_paid else None

    def take_histograms(self, spare: list[DailyHistograms]) -> DailyHistograms:
        """Daily tallies for one thread to add to."""
        with self._lock:
            return spare.pop() if spare else DailyHistograms(len(self.program.series), self.days)

    def play(
        self,
        jobs: Sequence[Job],
        seed: int,
        kernel: Kernel | None = None,
        histograms: DailyHistograms | None = None,
        logbook: Logbook | None = None,
        progress: Callable[[float], None] = lambda runs: None,
        keep: bool = True,
    ) -> Played:
        """What comes of some jobs. It has each run's values only if asked to `keep` them."""
        bands = (histograms, histograms.new_sums()) if histograms else None
        if not kernel:
            interpret = self._interpret if keep else self._summed
            return interpret(jobs, seed, bands, logbook, progress)
        found = kernel.play(jobs, seed, bands, keep)
        if not found:  # native code knows only that some run failed
            self._summed(jobs, seed, bands, None, progress)
            raise AssertionError("native code failed where the interpreter did not")
        if logbook:
            self._log(jobs, seed, logbook, progress)
        return self._played(*found, bands)

    def _summed(
        self,
        jobs: Sequence[Job],
        seed: int,
        bands: tuple[DailyHistograms, ndarray] | None,
        logbook: Logbook | None,
        progress: Callable[[float], None],
    ) -> Played:
        """Interprets some jobs a cohort at a time, and keeps only their sums."""
        firsts, moments, read = [], [], set[str]()
        for cohort in packed(jobs, self.cohort_size):
            played = self._interpret(cohort, seed, bands, logbook, progress)
            firsts.append(played.firsts)
            moments.append(played.moments)
            read |= played.parameters_read
        no_runs = np.empty((len(self._columns), 0))
        return self._played(no_runs, np.concatenate(firsts), np.concatenate(moments), read, bands)

    def _log(
        self, jobs: Sequence[Job], seed: int, logbook: Logbook, progress: Callable[[float], None]
    ) -> None:
        """Plays the logged runs again, as native code keeps no logs."""
        logged = [job._replace(stop=logbook.runs) for job in jobs if job.start < logbook.runs]

        def while_wanted(runs: float) -> None:
            progress(0)
            if logbook.runs <= logged[0].start:
                raise _NoRoomError

        with suppress(_NoRoomError):
            if logged:
                self._interpret(logged, seed, None, logbook, while_wanted)

    def exact(self, jobs: Sequence[Job], moments: ndarray) -> ndarray:
        """For each job, whether no roll or Python takes part, so that all its runs are alike."""
        squares = moments[:, :, tallies.MOMENTS.index("squares")]
        firsts = [job._replace(start=0, stop=1) for job in jobs]
        steady = [job for job, own in zip(firsts, squares, strict=True) if not own.any()]
        found = set() if self.program.scenario.code else set(self._without_dice(steady))
        return np.array([job in found for job in firsts])

    def _without_dice(self, jobs: list[Job]) -> list[Job]:
        """Those of some jobs that meet no roll, found by bisection."""
        if not jobs:
            return []
        try:
            self._interpret(jobs, None)
        except DiceNeeded:
            if len(jobs) == 1:
                return []
            half = len(jobs) // 2
            return self._without_dice(jobs[:half]) + self._without_dice(jobs[half:])
        return jobs

    @property
    def _columns(self) -> list[tuple[str, Column]]:
        return [(party, column) for party, own in self.program.columns.items() for column in own]

    def _interpret(
        self,
        jobs: Sequence[Job],
        seed: int | None,
        bands: tuple[DailyHistograms, ndarray] | None = None,
        logbook: Logbook | None = None,
        progress: Callable[[float], None] = lambda runs: None,
    ) -> Played:
        program, logs = self.program, logbook is not None
        with self._lock:
            if seed is None and True in self._interpreters:
                logs = True  # any plan shows whether it rolls, and that with logs is ready
            if logs not in self._interpreters:
                plan = program.plan(self.bands, logs, self._passes)
                self._interpreters[logs] = plan, Interpreter(plan.settled)
        cohort = Cohort(program, *self._interpreters[logs], jobs, seed)
        cohort.logbook, cohort.bands, cohort.progress = logbook, bands, progress
        try:
            with blaming(program.cells):
                play_trip(cohort, program, cohort.plan, cohort.present)
                cohort.close_ended()
        except FloatingPointError:
            raise self._endless from None
        outputs = (Output(party, column.name) for party, column in self._columns)
        values = np.stack([cohort.outputs.pop(each, np.zeros(cohort.size)) for each in outputs])
        starts = [*accumulate((job.size for job in jobs), initial=0)]
        with np.errstate(all="ignore"):
            moments = np.stack([tallies.moments(values[:, a:b]) for a, b in pairwise(starts)])
        read = cohort.frame.context.parameters_read
        played = self._played(values, values[:, starts[:-1]].T, moments, read, bands)
        played.happenings = cohort.happenings
        vars(cohort).clear()  # SimPy's processes would hold its arrays until the collector ran
        return played

    @property
    def _endless(self) -> Exception:
        place = Place(self.program.scenario.file)
        return place.error("a number grew without limit. Cap the formula with min().")

    def _played(
        self,
        values: ndarray,
        firsts: ndarray,
        moments: ndarray,
        parameters_read: set[str],
        bands: tuple[DailyHistograms, ndarray] | None,
    ) -> Played:
        if not np.isfinite(moments[:, :, :4]).all():
            raise self._endless
        days = [row for row, (_, column) in enumerate(self._columns) if column.name == "days"]
        longest = int(moments[:, days, -1].max())
        if longest > 3 * (self._days_seen or self.likely_days):
            with self._lock:  # compiling may pay after all
                self._days_seen, self._choices = longest, {}
        sums = bands[1][:, : longest + 1].sum(axis=-1) if bands else None
        return Played(self._columns, values, firsts, moments, parameters_read, sums)
