"""Playing variants of a scenario quickly: no day logs, and programs that are built ahead."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile
from threading import Event, main_thread

import numpy as np
import pandas as pd

from hardtack.day.columns import Quantity
from hardtack.day.lint import notes_by_cell, notes_on
from hardtack.day.program import program_of, structure
from hardtack.display.bands import STOP_BELOW
from hardtack.engine.cohort import Job
from hardtack.errors import ScenarioError
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.run.expect import verdicts
from hardtack.questions.run.result import RunData, Trouble
from hardtack.questions.run.summary import summaries
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.runs import filling, legs_table, start_days
from hardtack.questions.shared.simulator import Simulator
from hardtack.results import tables
from hardtack.results.about import About
from hardtack.results.estimate import ByParty
from hardtack.results.pooling import pooled

_SPREAD = np.array([5, 50, 95])
_PAUSE = 0.4
"""Seconds without a move, after which programs are built for the moves that may come next."""
_MANY_MOVES = 1_000
_NO_ROWS = pd.DataFrame(columns=["party"])


@dataclass(frozen=True)
class Snapshot:
    """What is shown of one variant."""

    scenario: Scenario
    result: RunData
    """Only its summary and runs have rows."""
    bands: dict[Quantity, dict[str, np.ndarray]]
    """By party, rows of the day, the 5th, 50th and 95th percentiles, and the share still going."""

    @cached_property
    def troubles(self) -> dict[str, list[Trouble]]:
        return {party: self.result.troubles(party) for party in self.result.parties}

    def same_as(self, other: "Snapshot") -> bool:
        """Whether every run went alike in both, and all that is shown of them is the same."""
        return (
            self.result.summary.equals(other.result.summary)
            and self.result.runs.equals(other.result.runs)
            and self.result.answer == other.result.answer
            and self.bands.keys() == other.bands.keys()
            and all(
                np.array_equal(rows, other.bands[quantity].get(party, ()))
                for quantity, parties in self.bands.items()
                for party, rows in parties.items()
            )
        )


class VariantBatch:
    """Variants with one structure, as the cells of one program. Any can be played at once."""

    def __init__(self, cells: Sequence[Scenario], runs: int, seed: int) -> None:
        # Each is copied, because its own program must keep the tallies that `run` expects.
        self._cells, self._runs = [cell.variant({}) for cell in cells], runs
        self._simulator = Simulator(self._cells, seed, bands=True, workers=1, progress=False)
        (self._batch,) = self._simulator.batches
        program = self._batch.program
        for cell in self._cells:
            cell.compiled = program
        self._series = program.tally_everything()
        self._about: About | None = None
        self._notes: list[list[str]] | None = None

    def warm_up(self, cell: int) -> None:
        """Does all that only the first play needs, including any compiling."""
        self._batch.simulation.choose(self._runs * _MANY_MOVES)
        self.play(cell, self._cells[cell])

    def play(self, cell: int, scenario: Scenario) -> Snapshot:
        """`scenario` has the same settings as the cell."""
        simulator, program = self._simulator, self._batch.program
        parties = [party.name for party in scenario.trip.party]
        table = tables.RunTable(parties)
        found: ByParty = {}
        histograms = self._batch.simulation.take_histograms([])
        self._batch.spare_histograms = [histograms]
        for piece in simulator.pieces([Job(cell, 0, self._runs)], keep_runs=True):
            filling(table, parties)(piece, self._runs)
            found = {p: dict(pooled(found.get(p, {}), own)) for p, own in piece.tallies.items()}
        runs, starts = table.by_party(), start_days(scenario)
        result = RunData(
            **summaries(scenario, self._about_for(cell, scenario), found, runs),
            runs=table.frame(program.columns),
            days=_NO_ROWS,
            members=_NO_ROWS,
            by_day=_NO_ROWS,
            legs=legs_table(self._cells[cell]),  # `scenario` would be compiled again
            run_count=self._runs,
            start_days=starts,
            expectations=verdicts(self._cells[cell], found, runs),
        )
        going = {p: np.bincount(runs[p]["days"])[:0:-1].cumsum()[::-1] / self._runs for p in runs}
        bands: dict[Quantity, dict[str, np.ndarray]] = {}
        for series, (party, quantity) in enumerate(self._series):
            shares = going[party][going[party] >= STOP_BELOW]
            days = range(1, len(shares) + 1)
            spread = np.array([histograms.percentiles(series, day, _SPREAD) for day in days])
            dates = np.array(days) + starts.get(party, 1) - 1
            bands.setdefault(quantity, {})[party] = np.vstack([dates, spread.T, shares])
        return Snapshot(scenario, result, bands)

    def _about_for(self, cell: int, scenario: Scenario) -> About:
        simulator = self._simulator
        if self._about is None:
            programs, read = simulator.programs, simulator.parameters_read
            self._about = describe(scenario, programs, simulator.seed, "", {}, read=read)
            if len(self._cells) == 1:
                self._notes = [self._about.notes]
            else:
                self._notes = notes_by_cell(self._batch.program, self._about.notes)
        notes = self._notes[cell] if self._notes else notes_on(program_of(scenario))
        return replace(self._about, notes=notes)


@dataclass(frozen=True)
class _Slide:
    """A batch for the stops of one slider."""

    others: TomlTable
    """The changes to other settings that it was built with."""
    asked: list[TomlValue]
    stops: list[TomlValue]
    """Those of the stops asked for that it has cells for."""
    batch: VariantBatch


class Player:
    """Plays a scenario with any changes. Between moves, a thread builds a batch for each slider."""

    def __init__(self, scenario: Scenario, runs: int, seed: int) -> None:
        self._scenario, self._batch_of = scenario, partial(VariantBatch, runs=runs, seed=seed)
        self._slides: dict[str, _Slide] = {}
        self._thread, self._outdated = ThreadPoolExecutor(1), Event()

    def play(self, changes: TomlTable, moved: str = "", value: TomlValue | None = None) -> Snapshot:
        """`changes` give the setting `moved` this value, if only by leaving it alone."""
        self._outdated.set()
        scenario, slide = self._scenario.variant(changes), self._slides.get(moved)
        if slide and slide.others == _without(changes, moved) and value in slide.stops:
            return slide.batch.play(slide.stops.index(value), scenario)
        return self._batch_of([scenario]).play(0, scenario)

    def prepare(self, changes: TomlTable, sliders: Mapping[str, list[TomlValue]]) -> Future[None]:
        """Starts on the batches for some sliders' stops, and gives up at the next move."""
        self._outdated.set()
        self._outdated = Event()
        self._slides = {path: s for path, s in self._slides.items() if path in sliders}
        return self._thread.submit(self._prepare, changes, sliders, self._outdated)

    def _prepare(
        self, changes: TomlTable, sliders: Mapping[str, list[TomlValue]], outdated: Event
    ) -> None:
        outdated.wait(_PAUSE)

        def is_wanted(_: object = None) -> bool:
            return not outdated.is_set() and main_thread().is_alive()

        # This thread would slow a move, so it checks between steps whether one has come.
        for path, stops in takewhile(is_wanted, sliders.items()):
            others, slide = _without(changes, path), self._slides.get(path)
            if slide and (slide.others, slide.asked) == (others, stops):
                continue
            with suppress(ScenarioError):  # the move that meets a mistake will tell of it
                alike = _alike(self._scenario.variant(changes), path, stops)
                cells = dict(takewhile(is_wanted, alike))
                if not (cells and is_wanted()):
                    continue
                batch = self._batch_of([*cells.values()])
                if is_wanted():
                    batch.warm_up(len(cells) // 2)
                    self._slides[path] = _Slide(others, stops, list(cells), batch)


def _without(changes: TomlTable, path: str) -> TomlTable:
    return {key: value for key, value in changes.items() if key != path}


def _alike(
    scenario: Scenario, path: str, stops: list[TomlValue]
) -> Iterator[tuple[TomlValue, Scenario]]:
    """The stops that can share a program with a scenario, each with its variant."""
    shape = structure(scenario)
    for stop in stops:
        with suppress(ScenarioError):
            if structure(cell := scenario.variant({path: stop})) == shape:
                yield stop, cell
