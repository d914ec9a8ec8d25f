"""The result of `optimize`."""

from dataclasses import dataclass, field
from typing import TypedDict

import pandas as pd

from hardtack.files.toml import TomlTable
from hardtack.questions.shared.judged import ENDLESS, Judged, SavedWant
from hardtack.results import endings
from hardtack.results.conditions import BROKEN, HOLDS, Condition
from hardtack.results.labels import is_share, words
from hardtack.results.metrics import DEATH
from hardtack.results.phrases import amount
from hardtack.results.wording import Fact, change, fact, opening, some

BEST, WRITTEN, CARELESS = "best", "as written", "careless"
FULL, HALF = "best on full rations", "best on half rations"

DOMINANT, USEFUL, REPLACEABLE = "crowds out the rest", "worth doing", "easily done without"
SECOND, USELESS = "a second choice", "never worth doing"
TRADE, UNJUDGED = "helps one want at a cost", "no verdict"
IMPOSSIBLE = "can never run"
TOLLS = ("days", "peak_fatigue", "lost_someone", "arrived", "distance")
"""The metrics in which half rations may take their toll."""
_SELDOM = 0.1
"""If careless play loses in no more trips than this, skill is not what counts."""
NEAR = 0.03
"""How much worse than the best, as a share of the goal, a play can be and still come near."""


class HalfRations(TypedDict):
    """The means of some metrics on half and on full rations, with food never short."""

    half: dict[str, float]
    full: dict[str, float]
    nearly_free: bool | None


def without(activity: str) -> str:
    """The role of the best play that leaves an activity out."""
    return f"best without {activity}"


def going(route: str) -> str:
    """The role of the best play on a route."""
    return f"best {route}"


def nearest_to(want: str) -> str:
    """The role of the play that does best on one want, when none meets them all."""
    return f"best for {want}"


@dataclass(kw_only=True, repr=False, eq=False)
class OptimizeData(Judged):
    """The best play that was found, its rivals, and a verdict on each activity."""

    kind = "optimize"
    long_tables = ("plays",)

    table: pd.DataFrame
    """A row for each winner, by `role`, with every metric as measured on fresh dice."""
    activities: pd.DataFrame
    """A row for each activity searched: its `verdict`, and `hours` and `food` in the best play."""
    plays: pd.DataFrame
    """A row for each play that was tried, on the dice of the search. Clear losers have few runs."""
    party: str
    goal: str
    """The metric to make small, or with `most` large."""
    most: bool
    wants: list[SavedWant]
    """Each condition's `text`, `party`, `metric`, `sign` and `bound`."""
    solved: bool
    """Whether the best play meets the wants. If not, it is the one that comes closest."""
    half_rations: HalfRations
    """Some metrics on `half` and `full` rations with food never short, and `nearly_free`.

    That is None if the trip goes so wrong on full rations that no price could show.
    """
    toml: str
    """The best play, to paste at the end of the scenario."""
    overrides: TomlTable
    """The same as key paths, for `hardtack.load`."""
    fresh_seed: int
    endless: bool = False
    """Whether the party cannot arrive even with nothing to stop for, so runs end at `max_days`."""
    max_days: int | None = None
    """The limit that runs were given, if the default was too short for the route."""
    routes: list[str] = field(default_factory=list)
    """On a map or network, the routes that were searched. The first is the scenario's own."""
    gist: str = ""
    """The best play in a few words."""
    short_gist: str = ""
    """In fewer still."""
    overtime: list[str] = field(default_factory=list)
    """The activities that are further marching."""
    skill: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row each for careless, written and best play, by `role`.

    It has the goal in a `lucky` and an `unlucky` run (one in ten each), and how often a run of it
    `loses` to a run of the best play that has other dice, or `wins`.
    """
    against: str | None = None
    """The metric that the goal was traded against, if any."""
    trade_off: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each of some plays that no other beats on both, with every metric on fresh dice.

    It has each one's `change` from the `best` play (for that, when it stops), and its `toml`.
    """

    @property
    def ok(self) -> bool:
        return self.solved

    @property
    def watched(self) -> list[str]:
        """The goal's metric and any that it is traded against, then those of this party's wants."""
        own = (want["metric"] for want in self.wants if want["party"] == self.party)
        return list(dict.fromkeys([self.goal, *filter(None, [self.against]), *own]))

    @property
    def conditions(self) -> list[Condition]:
        return [self.condition(want) for want in self.wants]

    def winner(self, role: str = BEST) -> pd.Series:
        return self.table.set_index("role").loc[role]

    @property
    def trades(self) -> dict[str, str]:
        """By want, the role of each play that does clearly better on it than the closest play."""
        roles = {want["text"]: nearest_to(want["text"]) for want in self.wants}
        return {text: role for text, role in roles.items() if role in set(self.table["role"])}

    def role_in_words(self, role: str) -> str:
        for want in self.wants:
            if role == nearest_to(want["text"]):
                return f"best for {self.label(want['metric'])}"
        return words(role)

    @property
    def spreads(self) -> dict[str, str]:
        """By role, the goal from a lucky run to an unlucky one. A rate has no such spread."""
        if self.skill.empty or is_share(self.goal):
            return {}
        rows = self.skill.dropna().itertuples()
        return {row.role: f"{amount(row.lucky)} to {amount(row.unlucky)}" for row in rows}

    def with_verdict(self, verdict: str) -> list[str]:
        """The activities that got a verdict, such as "never worth doing"."""
        return list(self.activities["activity"][self.activities["verdict"] == verdict])

    @property
    def answer(self) -> list[str]:
        best, own = self.winner(), self.winner(WRITTEN)
        play, whose = (
            self.gist or best["play"],
            f" for {self.party}" if len(self.limits) > 1 else "",
        )
        if self._is_best_as_written:
            keep = f"keep the scenario's own orders{whose}, as no play that was tried does as well"
            return opening(keep, f"with the best of those, {self._against(best, own)}")
        if not self.solved:
            first = f"no play{whose} gives all that you want"
            faults = self.faults(best, self.party, self.conditions) or self._facts(best, best)
            closest = f"the closest is to {play}, but {self.say(best, faults)}"
            return opening(first, closest, [self._trade(), ""])
        days = f", with {self.max_days:,} days allowed" if self.max_days else ""
        result = f"then {self._against(best, own)}"
        if self.faults(best, self.party, self.conditions):
            result += ", which is too close to call"
        lessons = [ENDLESS if self.endless else "", self._bolder(), self._luck(), *self._lessons()]
        lessons = [each for each in lessons if each]
        shorter = ["; ".join(lessons[:n]) for n in range(len(lessons), 0, -1)]
        plays = [
            f"the best play{whose} is to {each}{days}" for each in (play, self.short_gist) if each
        ]
        return opening(plays, result, shorter)

    def _luck(self) -> str:
        if self.skill.empty:
            return ""
        careless = self.skill.set_index("role").loc[CARELESS]
        if careless["loses"] > max(3 * careless["wins"], _SELDOM):
            return "skill counts for more than luck"
        is_lucky = self.skill["wins"].max() > 0
        return "luck counts for more than skill" if is_lucky else "skill makes little difference"

    def _bolder(self) -> str:
        """What the most of the goal would cost in the metric that it is traded against."""
        if not self.against or self.trade_off.empty or (row := self.trade_off.iloc[-1])["best"]:
            return ""
        best, low, high = self.winner(), f"{self.against}_low", f"{self.against}_high"
        if row[low] <= best[high] and best[low] <= row[high]:
            return ""  # it has no clear price
        gain, price = (self.say(row, [fact(m, row[m])]) for m in (self.goal, self.against))
        return f"at the most daring, {gain} but {price}"

    @property
    def _is_best_as_written(self) -> bool:
        """Whether orders from outside the family meet the wants, and clearly beat the best play."""
        own, best = self.winner(WRITTEN), self.winner()
        high, low = (own, best) if self.most else (best, own)
        better = high[f"{self.goal}_low"] > low[f"{self.goal}_high"]
        return bool(own["verdict"] == HOLDS and (better or best["verdict"] == BROKEN))

    def _facts(self, row: pd.Series, other: pd.Series) -> list[Fact]:
        """The goal, the first want and the bad endings of one play, against those of another."""
        new, old = endings.shares(row), endings.shares(other)
        bad = {*endings.notable(row, self.endless), *endings.notable(other, self.endless)}
        if self.against == "deaths":
            bad.discard(DEATH)
        facts = [change(e, float(old[e]), float(new[e])) for e in new if e in bad]
        for metric in reversed([m for m in self.watched[:2] if m not in bad]):
            if endings.is_duration(metric) and min(row["arrived"], other["arrived"]) < 0.5:
                facts.insert(0, self.length(row))  # a trip that is not finished is not a quick one
            elif metric == self.goal or row.get(metric, 0) or other.get(metric, 0):
                metric = self.length(row).metric if endings.is_duration(metric) else metric
                facts.insert(0, change(metric, other.get(metric, 0), row.get(metric, 0)))
        # Half rations every day are told as part of the play.
        if self.is_hungrier(row, other) and row["half_days"] < row["days"] - 1:
            facts.append(fact("hungry", row["hungry"]))
        return facts

    def is_hungrier(self, row: pd.Series, other: pd.Series) -> bool:
        """Whether one play goes hungry in many more runs, which no figure that is watched shows."""
        is_unwatched = "hungry" not in self.watched[:2]
        return is_unwatched and bool(row["hungry"] > other["hungry"] + endings.MARGIN)

    def _against(self, row: pd.Series, other: pd.Series) -> str:
        facts = self._facts(row, other)
        same = "" if any(each.instead_of for each in facts) else ", much as it is now"
        return self.say(row, facts) + same

    def _trade(self) -> str:
        """What it costs to do better on a want that the closest play misses."""
        for want in self.wants:
            if role := self.trades.get(want["text"]):
                row, metric = self.winner(role), want["metric"]
                others = [c for c in self.conditions if c.metric.name != metric]
                price = self.faults(row, self.party, others)
                gain = self.say(row, [fact(metric, row[metric])])
                return f"in another play {gain}" + (
                    f", but {self.say(row, price)}" if price else ""
                )
        return ""

    def _lessons(self) -> list[str]:
        """What the search shows to be broken in the rules, the worst first."""
        lessons = [f"nothing else pays like {words(do)}" for do in self.with_verdict(DOMINANT)]
        if self.half_rations["nearly_free"]:
            lessons.append("half rations cost almost nothing")
        if useless := [words(do) for do in self.with_verdict(USELESS)]:
            lessons.append(f"it never pays to {some(useless, joint='or')}")
        return lessons
