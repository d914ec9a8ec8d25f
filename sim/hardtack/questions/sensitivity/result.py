"""The result of `sensitivity`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from hardtack.questions.shared.judged import ENDLESS, Judged
from hardtack.results import endings
from hardtack.results.labels import is_share, measure_of
from hardtack.results.phrases import about_percent, change_with_interval, listing
from hardtack.results.wording import Fact, fact, opening, rough, value_text


class Effect(NamedTuple):
    """A row of the table: what a step of one setting, down and up, does to one party's metric."""

    party: str
    rank: int
    setting: str
    origin: str
    value: str
    down_to: str
    down: float
    down_low: float
    down_high: float
    up_to: str
    up: float
    up_low: float
    up_high: float
    swing: float
    runs: int

    @property
    def steps(self) -> dict[str, tuple[float, float, float]]:
        """The change and its interval by the new value, which is empty for a step not taken."""
        return {
            self.down_to: (self.down, self.down_low, self.down_high),
            self.up_to: (self.up, self.up_low, self.up_high),
        }


def effects(table: pd.DataFrame) -> list[Effect]:
    return [Effect(*row) for row in table[list(Effect._fields)].itertuples(index=False)]


MARKS = {"ours": "made up", "ruling": "a ruling", "second_hand": "second-hand"}
"""The origins that were not read in a rulebook."""


@dataclass(kw_only=True, repr=False, eq=False)
class SensitivityData(Judged):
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
    """The steps with which many more runs end badly, worst first, each with how many."""
    readings: dict[str, list[str]] = field(default_factory=dict)
    """The settings that were given their other readings in place of steps, each with those."""
    endings: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each party, the share of runs with each ending as the scenario is written."""
    endless: list[str] = field(default_factory=list)
    """The parties that never arrive, so that their figures stop at `max_days`."""

    @property
    def clear(self) -> pd.DataFrame:
        """The rows whose effect can be told from zero."""
        lows, highs = self.table[["down_low", "up_low"]], self.table[["down_high", "up_high"]]
        return self.table[(lows > 0).any(axis=1) | (highs < 0).any(axis=1)]

    @property
    def answer(self) -> list[str]:
        rows = self.clear.sort_values("swing", ascending=False, kind="stable")
        worse = -measure_of(self.metric).good
        parties = rows["party"].unique() if len(rows) else self.baseline
        party = max(parties, key=lambda each: self.baseline[each][0] * worse)
        own = effects(rows[rows["party"] == party])
        facts = [fact(self.metric, self.baseline[party][0])]
        if set(endings.JUDGED_BY) <= set(ends := self.endings.get(party, {})):
            facts += endings.toll(ends, party in self.endless)
        now = f"as written, {self.say(ends, facts, party if len(self.baseline) > 1 else '')}"
        remark = next(iter(self.harsh), ENDLESS if party in self.endless else "")
        if not own:
            return opening(f"{now}, and no setting clearly changes that", remark)
        names = [self.phrase(row.setting) for row in own[:3]]
        that = "; the first" if facts[1:] and facts[1] != facts[0] else ", and that"
        most = [f"{now}{that} depends most on {listing(names[:n])}" for n in (3, 2, 1)]
        doubtful = next((row for row in own if row.origin in MARKS), None)
        if doubtful is not None and not remark:
            name, origin = self.phrase(doubtful.setting), MARKS[doubtful.origin]
            return opening(most, self._effect(own[0]), f"settle {name} first, as it is {origin}")
        return opening(most, self._effect(own[0]), remark)

    def _effect(self, row: Effect) -> str:
        """Such as "with pace at 22 rather than 24, 6 more runs in 100 starve; at 26, 4 fewer"."""
        clear = {to: size for to, (size, low, high) in row.steps.items() if to and low * high > 0}
        said: list[str] = []
        for to, size in sorted(clear.items(), key=lambda step: -abs(step[1])):
            way = "more" if size > 0 else "fewer"
            if is_share(self.metric):
                many = f"{about_percent(abs(size)).removesuffix('%')} {way}"
                whole = f"{many} runs in 100 {self.heading(self.metric)}"
            else:
                many = f"{rough(self.metric, abs(size))} {way}"
                whole = self.say({}, [Fact(self.metric, many)])
            at = f"at {value_text(to)}"
            first = f"with {self.phrase(row.setting)} {at} rather than {value_text(row.value)}"
            said.append(f"{at}, {many}" if said else f"{first}, {whole}")
        return "; ".join(said)

    def changes(self, row: Effect) -> dict[str, str]:
        """A row's changes with their intervals, by the value that its setting was moved to."""
        found = {}
        for to, (size, low, high) in row.steps.items():
            ends = (size, size) if not size or row.setting in self.steady else (low, high)
            found[to] = change_with_interval(self.metric, size, *ends)
        return {to: said for to, said in found.items() if to}
