"""`read`: a saved result of any question."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from hardtack.errors import ScenarioError
from hardtack.files.draft import ScenarioSource
from hardtack.files.export import SCENARIO_FILE
from hardtack.files.toml import located
from hardtack.questions.calibrate.view import CalibrateResult
from hardtack.questions.compare.view import CompareResult
from hardtack.questions.gazetteer.view import GazetteerResult
from hardtack.questions.odds.view import OddsResult
from hardtack.questions.optimize.view import OptimizeResult
from hardtack.questions.reach.view import ReachResult
from hardtack.questions.replay.view import ReplayResult
from hardtack.questions.run.view import RunResult
from hardtack.questions.sensitivity.view import SensitivityResult
from hardtack.questions.shared.load import LoadedScenario
from hardtack.questions.solve.view import SolveResult
from hardtack.questions.sweep.view import SweepResult
from hardtack.results import folder as folders
from hardtack.version import __version__

KINDS = (
    CalibrateResult,
    CompareResult,
    GazetteerResult,
    OddsResult,
    OptimizeResult,
    ReachResult,
    ReplayResult,
    RunResult,
    SensitivityResult,
    SolveResult,
    SweepResult,
)


def read(folder: str | Path) -> Any:
    """The result that was saved in a folder, which is of one of the KINDS."""
    folder = Path(located(folder))
    result = folders.read(folder, {each.kind: each for each in KINDS})
    # Diaries are told by running again, which only the same version is sure to do alike.
    if result.about.version == __version__ and not result.about.code:
        with suppress(ScenarioError, OSError):
            texts = result.about.files.items()
            if texts and all((folder / name).read_bytes() == text.encode() for name, text in texts):
                result.scenario = LoadedScenario(ScenarioSource.of(folder / SCENARIO_FILE))
    return result
