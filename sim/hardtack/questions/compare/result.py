"""The result of `compare`."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from hardtack.questions.shared.judged import ENDLESS, Judged
from hardtack.results import endings
from hardtack.results.labels import (
    column_of,
    duration,
    is_share,
    measure_of,
    metric_named,
    prominent,
)
from hardtack.results.metrics import DEATH, Prominence
from hardtack.results.paired import HIGHER, LOWER
from hardtack.results.phrases import Subject, counted, listing
from hardtack.results.wording import Fact, change, opening

CUT_SHORT = "cut short"
"""The verdict on a clear difference that comes mostly from runs that die or time out."""
UNEARNED = "comes mostly from runs that do not arrive"
_MUCH, _SLIGHTLY = 0.2, 0.03
"""The changes in a rate that make a trip much safer, and only a little."""


class Difference(NamedTuple):
    """A row of a comparison's table."""

    variant: str
    party: str
    metric: str
    before: float
    after: float
    difference: float
    low: float
    high: float
    verdict: str
    steady: bool = False
    """Whether it is the same in every run. Version 0.1.0 did not save that."""


class _Gist(NamedTuple):
    """What a variant does to a trip, in a word or two."""

    risk: str
    """Such as "much safer"."""
    is_safer: bool
    days: int
    """How many more it takes."""

    @property
    def time(self) -> str:
        return counted(abs(self.days), "days")

    def __str__(self) -> str:
        """Such as "much safer, but 5 days longer"."""
        if not self.days:
            return self.risk
        speed = f"{self.time} {'longer' if self.days > 0 else 'shorter'}"
        joint = ", but " if self.is_safer == (self.days > 0) else " and "
        return self.risk + joint + speed if self.risk else speed


class _Finding(NamedTuple):
    """What one variant does to one party."""

    variant: str
    party: str
    rows: pd.DataFrame
    """Its rows of the table, by metric."""
    moved: list[str]
    """The headline metrics that clearly changed, the most telling first."""
    size: float


@dataclass(kw_only=True, repr=False, eq=False)
class CompareData(Judged):
    """Each metric's difference from the baseline, for each variant."""

    kind = "compare"
    long_tables = ("nodes", "steps", "traffic")

    table: pd.DataFrame
    """A row for each variant, party and metric. `changed` is the share of runs that differ."""
    baseline: str
    """The name of the scenario that the others are set against."""
    metrics: list[str]
    """The metrics that were asked about, if any."""
    changes: dict[str, str] = field(default_factory=dict)
    """What each variant changes, in words."""
    called: dict[str, str] = field(default_factory=dict)
    """What each scenario and variant is called in the answer."""
    endless: list[str] = field(default_factory=list)
    """The parties that arrive in none of them, so that their figures stop at `max_days`."""
    nodes: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    """On a map or network, each different `ground`, as `Graph.tables` gives it."""
    traffic: pd.DataFrame | None = None
    """For each `variant` and `step` of its `ground`, the `share` of a few runs that took it."""

    def name(self, variant: str) -> str:
        return self.called.get(variant, variant)

    def rows(self, part: pd.DataFrame) -> list[Difference]:
        """Some rows of `table`, with the names of metrics marked."""
        records = part.filter(Difference._fields).to_dict("records")
        return [Difference(**row | {"metric": self.about.marked(row["metric"])}) for row in records]

    @property
    def headlines(self) -> list[str]:
        """The metrics that the answer and the chart are about."""
        return self.metrics or self.usual(Prominence.ANSWER, ["hungry", "rations_left"])

    def usual(self, level: Prominence, more: list[str]) -> list[str]:
        """The metrics that are shown unasked, with stand-ins for any that would tell too little."""
        table, found = self.table, []
        arrived = table.loc[table["metric"] == "arrived", ["before", "after"]].to_numpy()
        clear = set(table["metric"][table["verdict"].isin((HIGHER, LOWER))])
        for metric in [*prominent(self.about.columns, level), *more]:
            found.append(metric)
            if endings.is_duration(metric) and arrived.min() <= 1 - endings.NOTABLE:
                found[-1] = "days_to_arrive" if arrived.any() else "distance"
            elif metric not in clear and (days := duration(metric, self.about.columns)):
                found.append(days)  # as many runs go short either way, but for how long?
            if metric == "takings" and metric in clear:
                found.append(self.about.marked("coins_left"))  # less earned may be more kept
        return [m for m in dict.fromkeys(found) if m in set(table["metric"])]

    @property
    def answer(self) -> list[str]:
        groups = self.table.groupby(["variant", "party"], sort=False)
        findings = [self._finding(str(v), str(p), rows) for (v, p), rows in groups]
        largest = sorted((f for f in findings if f.moved), key=lambda each: -each.size)[:3]
        told = [each for each in findings if any(each is other for other in largest)]
        if not told:
            return opening(self._nothing(), self._remark(findings, []))
        sentences = [
            self._sentences(each, n > 0 and each.variant == told[n - 1].variant)
            for n, each in enumerate(told)
        ]
        if told[1:]:
            sentences = [forms[-2:] for forms in sentences]
        more = [m for m in told[0].moved[3:] if not endings.is_duration(m) and not told[1:]]
        also = f"also, {self._said(told[0], more[:2], self._whose(told[0]))}" if more else ""
        return opening(*sentences, self._remark(findings, told), [also, ""])

    def _finding(self, variant: str, party: str, table: pd.DataFrame) -> _Finding:
        rows = table.set_index("metric")

        def size(metric: str) -> float:
            """Rates come before amounts, and deaths before all."""
            row = rows.loc[metric]
            if is_share(metric):
                minor = measure_of(metric).prominence < Prominence.ANSWER
                weight = 100 if metric == DEATH and abs(row["difference"]) >= 0.01 else 1
                return 1 + abs(row["difference"]) * (0.2 if minor else weight)
            return abs(row["difference"]) / (abs(row["before"]) + abs(row["after"]))

        clear = rows.index[rows["verdict"].isin((HIGHER, LOWER))]
        moved = sorted((m for m in self.headlines if m in clear), key=size, reverse=True)
        if not self.metrics:
            if "arrived" in moved:
                moved = [m for m in moved if column_of(m).measures != "outcome" or m == "arrived"]
            if not moved:  # the edit changed only what is seldom shown
                others = prominent(self.about.columns, Prominence.REPORT)
                moved = sorted((m for m in others if m in clear), key=size, reverse=True)[:2]
        if risen := endings.rises(rows["before"], rows["after"], endless=True):
            is_deadlier = DEATH in clear and any(each.metric == DEATH for each in risen)
            moved.insert(0, DEATH if is_deadlier else "arrived")
        moved = list(dict.fromkeys(moved))
        return _Finding(variant, party, rows, moved, max(map(size, moved), default=0))

    def _sentences(self, found: _Finding, is_again: bool) -> list[str]:
        """One sentence, with ever fewer figures. `is_again` if the last was on the same variant."""
        gist, party = self._gist(found), self._whose(found)
        facts = [m for m in found.moved[:3] if not (endings.is_duration(m) and gist.days)]
        start = "" if is_again else f"with {self.name(found.variant)}, "
        if retiring := self._retiring(found, gist):
            start += f"{retiring}: "
        elif str(gist):
            joint = ":" if not facts or is_share(facts[0]) else ", and"
            start += f"the trip is {gist}{f' for {party}' if party else ''}{joint} "
        facts, party = facts or found.moved[:1], "" if str(gist) else party
        return [start + self._said(found, facts[:n], party) for n in range(len(facts), 0, -1)]

    def _retiring(self, found: _Finding, gist: _Gist) -> str:
        """Such as "the party retires 17 days sooner", if it retires either way and is as safe."""
        retired = metric_named(self.about.columns, "retired")
        if gist.risk or not gist.days or retired not in found.rows.index:
            return ""
        if found.rows.loc[retired, ["before", "after"]].min() < 1 - endings.MARGIN:
            return ""
        party, when = self._whose(found), "later" if gist.days > 0 else "sooner"
        return f"{party or 'the party'} {Subject(party).does('retire')} {gist.time} {when}"

    def _said(self, found: _Finding, metrics: list[str], party: str) -> str:
        rows = found.rows
        facts = [change(m, rows["before"][m], rows["after"][m]) for m in metrics]
        return self.say(rows["after"], facts, party)

    def _whose(self, found: _Finding) -> str:
        return found.party if self.table["party"].nunique() > 1 else ""

    def _gist(self, found: _Finding) -> _Gist:
        """Nothing is called safer that costs lives, or has more runs end badly in another way."""
        rows, risk, size = found.rows, "", 0.0
        rates = [m for m in found.moved if is_share(m) and measure_of(m).is_about_safety]
        gains = {m: rows["difference"][m] * measure_of(m).good for m in rates}
        deaths = rows.loc[DEATH]
        if deaths["verdict"] == HIGHER:
            risk, size = "deadlier", deaths["difference"]
        elif gains and min(gains.values()) * max(gains.values()) > 0:
            size = max(map(abs, gains.values()))
            risk = "safer" if max(gains.values()) > 0 else "riskier"
        is_endless = found.party in self.endless
        if risk == "safer" and endings.rises(rows["before"], rows["after"], is_endless):
            risk = ""
        is_safer = risk == "safer"
        if risk and size >= _MUCH:
            risk = f"much {risk}"
        elif risk and size < _SLIGHTLY:
            risk = f"a little {risk}"
        days = next((rows["difference"][m] for m in found.moved if endings.is_duration(m)), 0)
        return _Gist(risk, is_safer, round(days) if abs(days) >= 1 else 0)

    def _nothing(self) -> str:
        variants = listing([self.name(each) for each in self.table["variant"].unique()], "or")
        if not self.table["changed"].any():
            return f"with {variants}, nothing changes in any run"
        subject = listing([self.label(metric) for metric in self.metrics], "or")
        runs = int(self.table["runs"].max())
        return f"with {variants}, {runs:,} runs show no clear change in {subject or 'anything'}"

    def _remark(self, findings: list[_Finding], told: list[_Finding]) -> str:
        """The bad endings that have not been told of, or a change that is only due to them."""
        for each in [*told, *findings]:
            said = each.moved[:3] if any(each is other for other in told) else []
            toll: list[Fact] = endings.toll(each.rows["after"], each.party in self.endless)
            toll = [
                f
                for f in toll
                if f.metric not in said and (f.metric == DEATH or "arrived" not in said)
            ]
            if toll:
                is_known = {other.variant for other in told} == {each.variant}
                where = "there" if is_known else f"with {self.name(each.variant)}"
                old, new = (endings.shares(each.rows[side]) for side in ("before", "after"))
                gap = max(abs(float(new[f.metric] - old[f.metric])) for f in toll)
                had = endings.notable(each.rows["before"])
                if gap <= endings.MARGIN and all(f.metric in had for f in toll):
                    where += f", {'much ' if gap else ''}as before"
                return f"{where}, {self.say(each.rows['after'], toll, self._whose(each))}"
        for each in [*told, *findings]:
            cut = each.rows.index[each.rows["verdict"] == CUT_SHORT]
            main = self.metrics or self.usual(Prominence.ANSWER, [])
            if unearned := [self.label(metric) for metric in main if metric in cut]:
                whose = f" for {self._whose(each)}" if self._whose(each) else ""
                remark = f"the change in {listing(unearned[:2])}{whose} {UNEARNED}"
                if self.table["variant"].nunique() == 1:
                    return remark
                return f"with {self.name(each.variant)}, {remark}"
        return ENDLESS if self.endless else ""
