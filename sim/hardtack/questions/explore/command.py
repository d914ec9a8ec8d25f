"""`explore`: a scenario's settings on sliders, in Jupyter."""

import warnings
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hardtack import limits
from hardtack.errors import ScenarioWarning, brief
from hardtack.files.toml import TomlValue
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.simulator import RUNS, whole_option

if TYPE_CHECKING:
    from hardtack.questions.explore.explorer import Explorer


def explore(
    scenario: Given,
    settings: Iterable[str] | Mapping[str, object] = (),
    runs: int = RUNS,
    seed: int = 0,
) -> "Explorer":
    """Sliders and menus for a scenario's settings, and a chart that is redrawn as they move.

    `settings` lists the key paths to start with, or gives each its values as `sweep` takes them.
    The widget's `.save(path)` writes the scenario with the chosen settings.
    """
    if find_spec("ipywidgets") is None:
        remedy = "explore needs ipywidgets. Install it, or hardtack's `notebook` extra."
        raise brief(ModuleNotFoundError(remedy, name="ipywidgets"))
    from hardtack.questions.explore.explorer import Explorer

    # The widget shows the warnings itself.
    with warnings.catch_warnings(action="ignore", category=ScenarioWarning):
        scenario = load(scenario)
    choices: dict[str, list[TomlValue] | None] = {}
    if isinstance(settings, Mapping):
        for path, values in settings.items():  # one at a time, since they make no grid
            choices.update(scenario.axes({path: values}))
    else:
        is_one = isinstance(settings, str) or not isinstance(settings, Iterable)
        choices = dict.fromkeys([str(settings)] if is_one else map(str, settings))
    return Explorer(scenario, choices, whole_option("runs", runs, 1, limits.RUNS), seed)
