"""What the results that pass judgement on some choices have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from hardtack.day.columns import Column
from hardtack.files.toml import TomlValue
from hardtack.results import endings
from hardtack.results.conditions import Condition, Metric
from hardtack.results.endings import Choices, Means, Rule
from hardtack.results.labels import Declared, is_share, metric_named
from hardtack.results.metrics import BAD_ENDINGS, DEATH, TIME_OUT
from hardtack.results.phrases import figure, percent, with_interval
from hardtack.results.result import Result
from hardtack.results.settings import setting_name
from hardtack.results.wording import Fact, fact, set_to

ENDLESS = "no run reaches the end, so the figures stop at the last day allowed"
_LATE = Declared(Column(TIME_OUT, "outcome", "deadline", "rate"))


class SavedWant(TypedDict):
    """A `Condition` among a result's facts."""

    metric: str
    sign: str
    bound: float
    party: NotRequired[str | None]
    text: NotRequired[str]
    """As it is typed. A result of version 0.1.0 may have its sign only here."""


def saved(want: Condition) -> SavedWant:
    """Without its party."""
    return SavedWant(metric=want.metric.name, sign=want.sign, bound=want.bound)


@dataclass(kw_only=True, repr=False, eq=False)
class Judged(Result):
    """A result with rows of figures for some choices, and the words for them."""

    steady: list[str] = field(default_factory=list)
    """The metrics, or settings' effects, that never varied between the runs of a choice."""
    limits: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each party, the share of runs that was allowed to meet each bad ending."""

    def condition(self, want: SavedWant) -> Condition:
        """A want as it was saved."""
        sign = want.get("sign") or want["text"].split()[-2]
        return Condition(Metric(want["metric"], want.get("party")), sign, want["bound"])

    def phrase(self, key: str) -> str:
        """A key path as it is said in a sentence."""
        return setting_name(key, self.scenario).prose

    def set_to(self, key: str, chosen: Sequence[TomlValue], among: Sequence[TomlValue]) -> str:
        """A key path at some of its values, to follow "with"."""
        return set_to(setting_name(key, self.scenario), chosen, among, self.about.calendar)

    def headings(self, metrics: Iterable[str]) -> list[str]:
        return [self.about.glossary.heading(self._named(m)) for m in self.about.all_marked(metrics)]

    def _named(self, metric: str) -> str:
        """Where there is a deadline, to run out of days is to miss it."""
        return _LATE if metric == TIME_OUT and self.about.deadline is not None else metric

    def say(self, row: Means, facts: Sequence[Fact], party: str = "") -> str:
        """Some facts about a row. If one is that people die, it comes last, with the cause."""
        blocked = metric_named(self.about.columns, "blocked")
        ends_badly = any(each.metric in BAD_ENDINGS and not each.instead_of for each in facts)
        if ends_badly and row.get(blocked, 0) >= endings.NOTABLE:
            facts = [fact(blocked, row[blocked]), *facts]
        facts = [each._replace(metric=self._named(each.metric)) for each in dict.fromkeys(facts)]
        deaths = [each for each in facts if each.metric == DEATH and not each.instead_of]
        said = self.about.voice(party)(*(f for f in facts if f not in deaths), *deaths)
        return said + endings.deadliest(row, self.about) if deaths else said

    def faults(self, row: Means, party: str, wants: Iterable[Condition]) -> list[Fact]:
        """What rules a row out."""
        own = [want for want in wants if want.metric.party in (None, party)]
        return Rule(self.limits.get(party, {})).faults(row, own)

    def length(self, row: Means) -> Fact:
        """How long the trip takes, or if nobody arrives, how far it gets."""
        if not row["arrived"]:
            return fact("distance", row["distance"])
        metric = "days" if row["arrived"] > 1 - endings.NOTABLE else "days_to_arrive"
        return fact(metric, row[metric])

    def ending_cells(self, rows: Choices, shown: Iterable[str]) -> list[list[str]]:
        """A column of text for each of some bad endings."""
        met = endings.shares(rows)
        return [[percent(share) for share in met[ending]] for ending in shown]

    def cell(self, row: Means, metric: str, interval: bool = False, column: str = "") -> str:
        """A figure for a table. One that never varied has no interval to show."""
        value = row.get(column := column or metric, 0.0)
        never = value == 0 or (value == 1 and is_share(metric)) or column in self.steady
        if never or not interval:
            return figure(metric, value)
        return with_interval(metric, value, row[f"{column}_low"], row[f"{column}_high"])
