"""Diaries of a search's answer being played."""

from hardtack.files import export
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.replay.diaries import WithDiaries

_FOLDER = "answer/"


class WithAnswerPlayed(WithDiaries):
    """A result with `overrides`. Its folder holds the scenario with those set, ready to run."""

    overrides: TomlTable

    @property
    def _played(self) -> Scenario | None:
        return self.scenario.variant(self.overrides) if self.scenario and self.overrides else None

    @property
    def documents(self) -> dict[str, str]:
        files = export.standalone(played) if (played := self._played) else {}
        return {_FOLDER + path: text for path, text in files.items()}

    def diary_subject(self) -> tuple[Scenario, str, str]:
        if not (played := self._played):
            return super().diary_subject()
        remark = f"This is the {'answer' if self.ok else 'closest that was found'}, being played."
        return played, _FOLDER + export.SCENARIO_FILE, remark
