"""One task of simulation: ranges of runs from the cells of one batch."""

import pickle
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from hardtack.backends.tallies import DailyHistograms
from hardtack.day.program import Program, program_of
from hardtack.engine.cohort import Job
from hardtack.engine.logs import Logbook
from hardtack.engine.progress import Meter
from hardtack.engine.simulation import Played, Simulation
from hardtack.engine.workers import stop_if_unwanted
from hardtack.files.scenario import Scenario

_SECOND_PASS = 4_000
"""Planning and playing the logged runs apart costs as much as interpreting this many more."""
_USERS_CODE = threading.RLock()
"""Held while the user's Python takes part, as a Dask worker may have several threads."""


class Batch:
    """Cells that share a structure, and so a program. Each Dask worker compiles it once."""

    def __init__(self, cells: Sequence[Scenario], bands: bool = False) -> None:
        self.cells, self.bands = cells, bands
        self.spare_histograms: list[DailyHistograms] = []
        """Daily tallies that no task is adding to just now. Together they hold every run's."""
        self.is_copy = False

    @cached_property
    def program(self) -> Program:
        program = program_of(self.cells[0]) if len(self.cells) == 1 else Program(self.cells)
        return program.in_detail if self.bands else program

    @cached_property
    def simulation(self) -> Simulation:
        return Simulation(self.program, self.bands)

    @cached_property
    def functions(self) -> list[Callable[..., object]]:
        return [function for cell in self.cells for function in cell.functions]

    @cached_property
    def _packed(self) -> tuple[str, bytes, bool]:
        from hardtack.engine.pickling import by_value

        return uuid.uuid4().hex, by_value(self.cells, self.functions), self.bands

    def __reduce__(self) -> tuple[Callable[..., "Batch"], tuple[str, bytes, bool]]:
        return _unpacked, self._packed


@lru_cache(maxsize=2)
def _unpacked(token: str, cells: bytes, bands: bool) -> Batch:
    batch = Batch(pickle.loads(cells), bands)
    batch.is_copy = True
    return batch


@dataclass(frozen=True)
class Task:
    batch: Batch
    jobs: list[Job]
    """Each with its cell's position in the batch."""
    seed: int
    of_runs: int
    """How many runs the batch is to make in all, which decides whether compiling pays."""
    keep_runs: bool = False
    logs: tuple[int, float] | None = None
    """The runs to log, and the most figures that the logs may hold."""
    meter: Meter | None = None

    @property
    def thread_safe(self) -> bool:
        return not self.batch.functions

    def under_way(self, runs: float) -> None:
        stop_if_unwanted()
        if self.meter:
            self.meter.under_way(runs)


def runs_spared(runs: int, logged: int) -> int:
    """The work that native code would spare the interpreter, which must play the logged runs."""
    return max(runs - logged - _SECOND_PASS, 1)


def carry_out(task: Task) -> Played:
    batch, simulation = task.batch, task.batch.simulation
    logbook = Logbook(*task.logs) if task.logs and task.jobs[0].start < task.logs[0] else None
    histograms = simulation.take_histograms(batch.spare_histograms) if batch.bands else None
    with nullcontext() if task.thread_safe else _USERS_CODE:
        # Native code keeps no logs, so it is of no use if every run is to have them.
        all_logged = logbook and logbook.runs >= max(job.stop for job in task.jobs)
        runs = runs_spared(task.of_runs, task.logs[0]) if task.logs else task.of_runs
        kernel = None if all_logged else simulation.choose(runs)
        played = simulation.play(
            task.jobs, task.seed, kernel, histograms, logbook, task.under_way, task.keep_runs
        )
    if histograms and not batch.is_copy:
        batch.spare_histograms.append(histograms)
    return replace(played, logbook=logbook, histograms=histograms if batch.is_copy else None)
