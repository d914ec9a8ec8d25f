"""Playing probed scenarios, a few cells at a time, for the figures that their probes ask for."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Generic, TypeVar

from numpy import ndarray

from hardtack.day.program import Program, structure
from hardtack.engine.cohort import Job
from hardtack.engine.simulation import DAY_OVERHEAD, Simulation
from hardtack.files.scenario import Scenario

K = TypeVar("K", bound=Hashable)
Figures = dict[str, ndarray]
"""Each figure of a cell's one party, with an element for each run."""


class Probed(Generic[K]):
    """Cells under some keys. Those with one structure are compiled once, when first needed."""

    def __init__(
        self, cells: Mapping[K, Scenario], runs: int, seed: int = 0, plays: int = 1
    ) -> None:
        """`plays` is about how often `play` will be called."""
        self._runs, self._seed, self._plays = runs, seed, plays
        shapes: dict[Hashable, Hashable] = {}
        self._groups: dict[Hashable, list[Scenario]] = defaultdict(list)
        self._homes: dict[K, tuple[Hashable, int]] = {}
        for key, cell in cells.items():
            # Cells that differ only in their probes have the same tables.
            if (alike := (id(cell.tables), cell.probe.structure)) not in shapes:
                shapes[alike] = structure(cell)
            group = self._groups[shapes[alike]]
            self._homes[key] = shapes[alike], len(group)
            group.append(cell)
        self._simulation = cache(self._compiled)
        self.programs: list[Program] = []
        self.parameters_read: set[str] = set()

    def _compiled(self, shape: Hashable) -> Simulation:
        self.programs.append(Program(self._groups[shape]))
        return Simulation(self.programs[-1])

    def by_program(self, keys: Sequence[K]) -> dict[Simulation, dict[K, int]]:
        """Where some cells are: each program that has any, with their positions in it."""
        found: dict[Simulation, dict[K, int]] = defaultdict(dict)
        for key in keys:
            shape, position = self._homes[key]
            found[self._simulation(shape)][key] = position
        return found

    def play(self, keys: Sequence[K]) -> dict[K, Figures]:
        found = {}
        for simulation, positions in self.by_program(keys).items():
            runs = self._runs * len(simulation.program.cells)
            kernel = simulation.choose(runs + (self._plays - 1) * DAY_OVERHEAD)
            waiting, at_once = list(positions), max(simulation.cohort_size // self._runs, 1)
            for start in range(0, len(waiting), at_once):
                part = waiting[start : start + at_once]
                jobs = [Job(positions[key], 0, self._runs) for key in part]
                played = simulation.play(jobs, self._seed, kernel)
                self.parameters_read |= played.parameters_read
                names = [column.name for _, column in played.columns]
                values = played.values.reshape(len(names), len(part), self._runs)
                for n, key in enumerate(part):
                    found[key] = dict(zip(names, values[:, n], strict=True))
        return found
