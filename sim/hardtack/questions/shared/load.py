"""Loading a scenario, and finding its mistakes before anything runs."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from hardtack.day.lint import notes_on
from hardtack.day.program import Program, program_of
from hardtack.errors import Place, ScenarioWarning, suggest
from hardtack.files.draft import ScenarioSource
from hardtack.files.joint_paths import is_joint
from hardtack.files.scenario import Scenario
from hardtack.language.words import word
from hardtack.results.conditions import Condition, Metric
from hardtack.results.labels import Declared

Given: TypeAlias = Scenario | str | Path | Mapping[str, object]
"""A scenario, the path of its file, or a dict of its tables."""


class LoadedScenario(Scenario):
    """The scenario that users hold, which shows itself in Jupyter."""

    def _repr_html_(self) -> str:
        from hardtack.display import notebook

        return notebook.scenario_html(self)


def load(
    scenario: Given,
    overrides: Mapping[str, object] | None = None,
    processes: Iterable[Callable[..., object]] = (),
) -> Scenario:
    """A checked scenario, from a TOML file or a dict. Raises ScenarioError on bad input.

    `overrides` sets key paths on top of it. `processes` are SimPy processes of your own.
    """
    if isinstance(scenario, Scenario):
        loaded = scenario.variant(overrides) if overrides else scenario
    else:
        loaded = _with_joint_paths(LoadedScenario, ScenarioSource.of(scenario), overrides)
    if processes := tuple(processes):
        loaded = loaded.with_processes(*processes)
    if loaded is not scenario:
        expectations(loaded)
        _check_unused_parts(loaded)
        for note in notes_on(program_of(loaded)):
            warnings.warn(note, ScenarioWarning, stacklevel=2)
    return loaded


def _check_unused_parts(scenario: Scenario) -> None:
    """Mistakes under other packs and in `[sweep]` are mistakes too."""
    for rules in scenario.other_packs():
        if scenario.source.pack(rules).name != scenario.base.name:
            program_of(Scenario(scenario.source, {"rules": rules}))
    if axes := scenario.axes():
        first = {path: values[0] for path, values in axes.items()}
        _with_joint_paths(Scenario, scenario.source, first)


def _with_joint_paths(
    kind: type[Scenario], source: ScenarioSource, overrides: Mapping[str, object] | None
) -> Scenario:
    """Paths that move several settings come last, as they start from what the others set."""
    if not (isinstance(overrides, Mapping) and (joint := [*filter(is_joint, overrides)])):
        return kind(source, overrides)
    plain = {path: value for path, value in overrides.items() if path not in joint}
    return kind(source, plain).variant({path: overrides[path] for path in joint})


class Vocabulary:
    """The metrics and parties of some scenarios, for reading what a user asks about them."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self.file = programs[0].scenario.file
        self.parties = list(dict.fromkeys(name for each in programs for name in each.columns))
        declared = [c for each in programs for own in each.columns.values() for c in own]
        declared = [column for column in dict.fromkeys(declared) if column.form != "outcome"]
        self._known: list[str] = list(dict.fromkeys(map(Declared, declared)))
        self.metrics: list[str] = [*dict.fromkeys(Declared(c) for c in declared if not c.optional)]
        """Without causes of death that are reported only if someone dies of them."""

    def party(self, typed: str | None) -> str:
        """The party that a user names, or else the first."""
        named = {word(each): each for each in self.parties}
        if typed is not None and word(typed) not in named:
            raise Place(self.file, "party").wrong(typed, suggest(typed, self.parties))
        return named[word(typed)] if typed else self.parties[0]

    def metric(self, text: str, key: str = "metric") -> Metric:
        return Metric.parse(text, self._known, self.parties, Place(self.file, key))

    def condition(self, text: str, key: str = "want") -> Condition:
        return Condition.parse(text, self._known, self.parties, Place(self.file, key))


def expectations(scenario: Scenario) -> list[Condition]:
    vocabulary = Vocabulary([program_of(scenario)])
    return [
        vocabulary.condition(text, f"expect.{n}") for n, text in enumerate(scenario.trip.expect, 1)
    ]
