"""Many runs at once in the interpreter, moved by the SimPy processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from hardtack.backends.frames import Frame, FrameContext, Values, scalar
from hardtack.backends.interpreter import FrameRuns, Interpreter
from hardtack.backends.tallies import PARTIAL_SUMS, DailyHistograms
from hardtack.compiler.rolls import DIARY
from hardtack.day.columns import LOGGED
from hardtack.day.party import CompiledParty
from hardtack.day.program import CompiledBlocks, Program
from hardtack.engine.logs import Happening, Logbook
from hardtack.ir.rng import run_keys
from hardtack.ir.statements import Band, Block, Entry, Output, Sink
from hardtack.ir.values import RUN, RUN_KEY, Expr, argument_slot, load

_POSITION = "position"


class Job(NamedTuple):
    """Runs `start` up to `stop` of a cell."""

    cell: int
    start: int
    stop: int
    arguments: tuple[int, ...] = ()
    """What each `argument_slot` holds. A search can change them without compiling again."""

    @property
    def size(self) -> int:
        return self.stop - self.start


def packed(jobs: Iterable[Job], most: int) -> list[list[Job]]:
    """Whole jobs, in order, in lots of up to so many runs."""
    lots: list[list[Job]] = []
    room = 0
    for job in jobs:
        if job.size > room:
            lots.append([])
            room = most
        lots[-1].append(job)
        room -= job.size
    return lots


def first_frame(program: Program, jobs: Sequence[Job], context: FrameContext) -> Frame:
    """The runs of some jobs, before anything has happened."""
    runs = np.concatenate([np.arange(job.start, job.stop) for job in jobs])
    sizes = [job.size for job in jobs]
    cells = np.repeat([job.cell for job in jobs], sizes)
    frame = Frame(context, len(runs))
    frame.values |= {RUN: runs, RUN_KEY: run_keys(runs), _POSITION: np.arange(len(runs))}
    frame.values[program.batch.slot] = cells[0] if (cells == cells[0]).all() else cells
    for position, own in enumerate(zip(*(job.arguments for job in jobs), strict=True)):
        is_shared = len(set(own)) == 1
        frame.values[argument_slot(position)] = (
            scalar(own[0]) if is_shared else np.repeat(own, sizes)
        )
    return frame


class Cohort:
    """Runs that end are closed and dropped each day, and the rest stay in their order."""

    def __init__(
        self,
        program: Program,
        plan: CompiledBlocks,
        interpreter: Interpreter,
        jobs: Sequence[Job],
        seed: int | None,
    ) -> None:
        self.program, self.plan, self.interpreter = program, plan, interpreter
        self.frame = first_frame(
            program, jobs, FrameContext(seed, self._receive, interpreter.readers)
        )
        self.size = self.frame.size
        self.outputs: dict[Output, ndarray] = {}
        self.happenings: list[Happening] = []
        self.logbook: Logbook | None = None
        self.bands: tuple[DailyHistograms, ndarray] | None = None
        self.progress: Callable[[float], None] = lambda runs: None

    def play(self, block: Block) -> None:
        if block is self.plan.world:
            self.close_ended()
            self.progress(self._work_done())
        if self.frame.size:
            with np.errstate(all="ignore"):
                self.interpreter.action(block)(self.frame)

    def _read(self, expr: Expr) -> Values:
        return self.interpreter.reader(expr)(self.frame)

    def end_day(self, party: CompiledParty) -> bool:
        if self.logbook and self.logbook.runs:
            self.frame.store(LOGGED, LOGGED, scalar(self.logbook.runs))
            self.play(self.program.day_logs[party.context.index])
            self.logbook.trim()
        return bool(self.frame.size and self._read(load(party.going)).any())

    def present(self, party: CompiledParty) -> "_OnTheRoad":
        return _OnTheRoad(self, party)

    def close_ended(self) -> None:
        travelling = self._read(load(self.program.world.travelling))
        going = np.broadcast_to(travelling > 0, self.frame.size)
        if ended := self.frame.where(~going):
            # A user's Python may have added columns since the plan was made.
            closing = self.program.closing if self.program.scenario.code else self.plan.closing
            with np.errstate(all="ignore"):
                self.interpreter.action(closing)(ended)
            self.frame = self.frame.keep(going.nonzero()[0])

    def _work_done(self) -> float:
        """The runs that have ended, and a share of the rest by the ground or days behind them."""
        if not self.frame.size:
            return self.size
        party = self.program.parties[-1]
        ground = np.mean(self._read(load(party.position.distance))) / party.journey.length
        days = self._read(load(party.context.day)) / party.max_days.high
        return self.size - self.frame.size * (1 - min(max(ground, days), 1))

    def _receive(self, frame: Frame, sink: Sink, values: list[Values]) -> None:
        if isinstance(sink, Entry):
            if sink.log == DIARY:
                self.happenings.append(Happening.of(sink, values))
            elif self.logbook:
                self.logbook.add(sink, frame.size, values)
            return
        positions = frame.values.get(_POSITION)
        positions = frame.fetch(_POSITION, scalar(0)) if positions is None else positions
        if isinstance(sink, Output):
            if sink not in self.outputs:
                self.outputs[sink] = np.zeros(self.size)
            self.outputs[sink][positions] = values[0]
        elif isinstance(sink, Band) and self.bands:
            (histograms, sums), (day, figure) = self.bands, values
            histograms.add(sink.series, int(day), figure, frame.size)
            weights = np.broadcast_to(figure, frame.size)
            sums[sink.series, day] = np.bincount(
                positions & PARTIAL_SUMS - 1, weights, PARTIAL_SUMS
            )


class _OnTheRoad:
    """The runs in which a party is on the road, as a user's process works on them."""

    def __init__(self, cohort: Cohort, party: CompiledParty) -> None:
        self._cohort, self._going = cohort, cohort._read(load(party.going))
        self.size = int(np.count_nonzero(np.broadcast_to(self._going, cohort.frame.size)))

    @contextmanager
    def _present(self) -> Iterator[FrameRuns]:
        whole = self._cohort.frame
        part = whole.where(self._going) if self.size else None
        yield FrameRuns(self._cohort.interpreter, part)
        if part:
            part.close(whole)

    def play(self, block: Block, where: ndarray) -> None:
        with self._present() as runs:
            runs.play(block, where)

    def value(self, block: Block, expr: Expr) -> ndarray:
        with self._present() as runs:
            return runs.value(block, expr)
