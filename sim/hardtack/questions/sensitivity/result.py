"""The result of `sensitivity`."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from hardtack.results.about import DOUBTFUL
from hardtack.results.endings import caution, endless
from hardtack.results.phrases import change_with_interval, listing, with_interval
from hardtack.results.result import Result

COLUMNS = (
    *("party", "rank", "setting", "origin", "value"),
    *("down_to", "down", "down_low", "down_high"),
    *("up_to", "up", "up_low", "up_high"),
    *("swing", "runs"),
)
MARKS = {"ours": "made up", "ruling": "a ruling", "second_hand": "second-hand"}
"""The origins that were not read in a rulebook."""
_TOLD = 3


@dataclass(kw_only=True, repr=False, eq=False)
class SensitivityData(Result):
    """How far a metric moves when each setting takes a step down and a step up."""

    kind = "sensitivity"

    table: pd.DataFrame
    """A row for each party and setting, by rank. `down` and `up` are changes in the metric."""
    metric: str
    baseline: dict[str, list[float]]
    """For each party, the metric as the scenario is written, and the ends of its interval."""
    step: float
    unmoved: list[str]
    """The settings that changed the metric in no run. They are left out of the table."""
    refused: list[str]
    """The steps that the rules refused, such as a chance above 1."""
    cutting: list[str] = field(default_factory=list)
    """The settings that changed the metric only by cutting runs short. They are not ranked."""
    harsh: list[str] = field(default_factory=list)
    """The steps that cut many more runs short, worst first, each with how many."""
    readings: dict[str, list[str]] = field(default_factory=dict)
    """The settings that were given their other readings in place of steps, each with those."""
    endings: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each party, the share of runs with each outcome as the scenario is written."""

    @property
    def clear(self) -> pd.DataFrame:
        """The rows whose effect can be told from zero."""
        lows, highs = self.table[["down_low", "up_low"]], self.table[["down_high", "up_high"]]
        return self.table[(lows > 0).any(axis=1) | (highs < 0).any(axis=1)]

    @property
    def answer(self) -> list[str]:
        lines = [line for party in self.baseline for line in self._answer_for(party)]
        if self.harsh:
            lines[0] = (
                "Some steps cut more runs short, and the ranking gives no credit for that: "
                f"{_some(self.harsh)}. {lines[0]}"
            )
        if self.cutting:
            lines.append(
                f"Not ranked, as {self.metric} moves only in runs that are cut short: "
                f"{_some(self.cutting)}."
            )
        if count := len(self.unmoved):
            lines.append(f"{count} setting{'s' * (count > 1)} changed {self.metric} in no run.")
        if self.refused:
            lines.append(f"The rules do not allow {listing(self.refused, 'or')}.")
        return lines

    def _answer_for(self, party: str) -> list[str]:
        subject = f"{party}.{self.metric}" if len(self.baseline) > 1 else self.metric
        now = f"As written, {subject} is {with_interval(self.metric, *self.baseline[party])}."
        if ends := self.endings.get(party):
            where = "With no change" + f", for {party}" * (len(self.baseline) > 1)
            now = f"{caution(where, ends, [self.metric], endless([ends]))} {now}".strip()
        rows = list(self.clear[self.clear["party"] == party].itertuples())
        if not rows:
            return [f"{now} No setting has an effect on it that can be told from zero."]
        lines = [f"{now} It depends most on {listing([row.setting for row in rows[:_TOLD]])}."]
        lines += [self._effect(row) for row in rows[:_TOLD]]
        for origin, kind in DOUBTFUL.items():
            if row := next((row for row in rows if row.origin == origin), None):
                lines.append(f"Of the {kind}, {row.setting} matters most, in place {row.rank}.")
        return lines

    def changes(self, row: Any) -> dict[str, str]:
        """A row's changes with their intervals, by the value that its setting was moved to."""
        return {to: change_with_interval(self.metric, *e) for to, e in steps(row).items() if to}

    def _effect(self, row: Any) -> str:
        said = [f"at {to}, {change}" for to, change in self.changes(row).items()]
        mark = f", {MARKS[row.origin]}" if row.origin in MARKS else ""
        mark += ", tried at its other readings" * (row.setting in self.readings)
        return f"{row.setting} (now {row.value}{mark}): {'; '.join(said)}."


def steps(row: Any) -> dict[str, tuple[float, float, float]]:
    """The change and its interval, down and then up. A step that was not taken has no value."""
    return {
        row.down_to: (row.down, row.down_low, row.down_high),
        row.up_to: (row.up, row.up_low, row.up_high),
    }


def _some(items: list[str]) -> str:
    """The first few, and how many more there are."""
    rest = len(items) - _TOLD
    return listing(items if rest <= 1 else [*items[:_TOLD], f"{rest} more"])
