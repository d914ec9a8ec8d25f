"""The typical and the bad run that a report tells."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import pandas as pd

from hardtack.display.base import Shown
from hardtack.display.page import MOST_PARTIES, Diary
from hardtack.engine.narration import Narrator
from hardtack.errors import ScenarioError
from hardtack.files.export import SCENARIO_FILE
from hardtack.files.scenario import Scenario
from hardtack.questions.replay.command import replay, telling
from hardtack.questions.replay.result import ReplayData, chosen_run
from hardtack.questions.shared.about import declared_columns, in_terms_of
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.runs import runs_of
from hardtack.results.result import Result

_SAMPLE = 500
"""How many runs to choose among, for a result that keeps none of its own."""
_MOST_LINES = 4_000
_MOST_NOTED = 40_000
"""A report follows a run until it has this many happenings and rows of logs: a second or two."""

_told: WeakKeyDictionary[Result, dict[int, tuple[ReplayData, bool]]] = WeakKeyDictionary()
_narrators: WeakKeyDictionary[Result, Narrator] = WeakKeyDictionary()


def _replayed(
    result: Result, scenario: Scenario, runs: pd.DataFrame, number: int
) -> tuple[ReplayData, bool]:
    """One of some runs of a result's scenario, and whether it was short enough to follow to its
    end. The timeline and the diary share one telling of it."""
    told = _told.setdefault(result, {})
    if number not in told:
        if result not in _narrators:
            _narrators[result] = Narrator(scenario)
        run = _narrators[result].follow(number, result.about.seed, _MOST_NOTED)
        program = _narrators[result].program
        fields = telling(program, run.logbook, run.happenings)
        rows = runs[runs["run"] == number]
        # A study's other variants may have had other columns.
        about = in_terms_of(scenario, replace(result.about, columns=declared_columns([program])))
        told[number] = ReplayData(about=about, run=number, runs=rows, **fields), run.is_whole
    return told[number]


def can_tell(result: Result, runs: pd.DataFrame, number: int) -> bool:
    """Whether a run can be played again to its end, quickly enough for a report."""
    if result.scenario is None or len(result.scenario.trip.party) > MOST_PARTIES:
        return False
    return _replayed(result, result.scenario, runs, number)[1]


def in_full(result: Result, runs: pd.DataFrame, number: int) -> ReplayData:
    assert result.scenario is not None
    told, whole = _replayed(result, result.scenario, runs, number)
    return told if whole else replay(result.scenario, number, seed=result.about.seed)


class WithDiaries(Shown):
    """A result whose report tells the median and the worst run of its scenario, if it has one."""

    def diary_subject(self) -> tuple[Scenario, str, str]:
        """The scenario whose runs are told, its file in the results folder, and a remark on it."""
        assert self.scenario is not None
        remark = "This is the scenario as written, with nothing varied."
        return self.scenario, SCENARIO_FILE, "" if "runs" in self.tables else remark

    def view_diaries(self) -> list[Diary]:
        if self.scenario is None:
            return []
        scenario, file, remark = self.diary_subject()
        if len(scenario.trip.party) > MOST_PARTIES:
            crowd = f"With more than {MOST_PARTIES} parties, use `hardtack replay` for a diary."
            return [Diary("No diaries", crowd, [])]
        if (runs := self.tables.get("runs")) is None:
            try:
                runs = runs_of(scenario, _SAMPLE, self.about.seed, workers=1, progress=False)
            except ScenarioError as error:
                # A study of other settings can succeed where the scenario's own do not run.
                failure = f"With its own settings, the scenario fails: {error}"
                return [Diary("No diaries", failure, [])]
        found = []
        for title, which in (("A typical run", "median"), ("A bad run", "worst")):
            told, whole = _replayed(self, scenario, runs, chosen_run(runs, which))
            summary = f"The {which} of {runs['run'].nunique():,}. {' '.join(told.answer)} {remark}"
            found.append(Diary(title, summary.strip(), _abridged(told, whole, file)))
        return found


def _abridged(told: ReplayData, whole: bool, file: str) -> list[tuple[int, str]]:
    lines, half = list(told.lines()), _MOST_LINES // 2
    command = command_line("replay", file, run=told.run, seed=told.about.seed, full=True)
    remedy = f"For the whole diary, run `{command}` in the results folder."
    if not whole:
        notice = 0, f"(This long run is abridged to its start. {remedy})"
        return [notice, *lines[:half], notice]
    if len(lines) <= _MOST_LINES:
        return lines
    gap = f"({len(lines) - _MOST_LINES:,} lines left out. {remedy})"
    return [*lines[:half], (0, gap), *lines[-half:]]
