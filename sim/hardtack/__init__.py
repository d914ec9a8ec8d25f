"""A day-by-day expedition simulator for game designers.

Every command of the `hardtack` program is a function here. Each is imported when first used, so
that starting the program stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hardtack.errors import ScenarioError, ScenarioWarning, be_brief_in_jupyter, brief, near
from hardtack.version import __version__

if TYPE_CHECKING:  # so that editors and type checkers know them
    from hardtack.day.party import Phase
    from hardtack.files.scenario import Scenario
    from hardtack.questions.calibrate.command import calibrate
    from hardtack.questions.check.command import check
    from hardtack.questions.compare.command import compare
    from hardtack.questions.explore.command import explore
    from hardtack.questions.gazetteer.command import gazetteer
    from hardtack.questions.new.command import new
    from hardtack.questions.odds.command import odds
    from hardtack.questions.optimize.command import optimize
    from hardtack.questions.reach.command import reach
    from hardtack.questions.read import read
    from hardtack.questions.replay.command import replay
    from hardtack.questions.rules.command import rules
    from hardtack.questions.run.command import run
    from hardtack.questions.schema.command import schema
    from hardtack.questions.sensitivity.command import sensitivity
    from hardtack.questions.shared.load import load
    from hardtack.questions.solve.command import solve
    from hardtack.questions.sweep.command import sweep

__all__ = [
    "Phase",
    "Scenario",
    "ScenarioError",
    "ScenarioWarning",
    "__version__",
    "calibrate",
    "check",
    "compare",
    "explore",
    "gazetteer",
    "load",
    "new",
    "odds",
    "optimize",
    "reach",
    "read",
    "replay",
    "rules",
    "run",
    "schema",
    "sensitivity",
    "solve",
    "sweep",
]

_HOMES = {
    "Phase": "day.party",
    "Scenario": "files.scenario",
    "load": "questions.shared.load",
    "read": "questions.read",
}
"""The modules of those that are not the `command.py` of a question."""

be_brief_in_jupyter()


def __getattr__(name: str) -> object:
    if name not in __all__:
        problem = f"module 'hardtack' has no attribute {name!r}"
        raise brief(AttributeError(problem), f"{problem}. {near(name, __all__)}")
    home = _HOMES.get(name, f"questions.{name}.command")
    return getattr(import_module(f"hardtack.{home}"), name)


def __dir__() -> list[str]:
    return __all__
