"""What a search is asked to achieve, and how far some runs are from it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf

from hardtack.questions.shared.simulator import ByParty
from hardtack.results.conditions import Condition, Metric
from hardtack.results.endings import CUTS, EARLY, FEW, LASTING, MOST_LOST, flattered
from hardtack.results.estimate import Estimate

HOLDS, CLOSE, BROKEN = "holds", "too close to call", "broken"
USUAL_WANT = "starved <= 0.05"
_ARRIVAL_WEIGHT = 10
"""Failing to arrive is a worse miss than any other."""

Aim = tuple[Metric, int]
"""A metric, and the way in which it is wanted: -1 lower, 1 higher, 0 at a figure."""


def aim_of(condition: Condition) -> Aim:
    return condition.metric, {"<": -1, ">": 1, "=": 0}[condition.sign[0]]


def about(party: str, condition: Condition) -> Condition:
    """A condition as one party's, unless it names another."""
    return replace(condition, metric=Metric(condition.metric.name, condition.metric.party or party))


def at_risk(aim: Aim) -> bool:
    """Whether runs that are cut short could help an aim along."""
    metric, way = aim
    return flattered(metric.name) != 0 and way in (0, flattered(metric.name))


def unasked(aims: Sequence[Aim], party: str, endless: bool) -> list[str]:
    """The ways of being cut short on which some aims leave a party's limit unsaid."""
    own = [(metric.name, way) for metric, way in aims if metric.party in (None, party)]
    asked = {name for name, _ in own} | ({"timed_out"} if endless else set())
    if "lost_someone" in asked or any(name.startswith("deaths") and way > 0 for name, way in own):
        asked.add("perished")
    return [] if "arrived" in asked else [outcome for outcome in CUTS if outcome not in asked]


def guards(aims: Sequence[Aim], party: str, endless: bool) -> list[Condition]:
    """Limits on a party's runs that are cut short, if those could help some aim along."""
    if not any(at_risk(aim) and aim[0].party in (None, party) for aim in aims):
        return []
    return [
        Condition(Metric(cut, party), "<=", MOST_LOST if cut == "perished" else FEW)
        for cut in unasked(aims, party, endless)
    ]


def at_most(
    share: float, cuts: Sequence[str], party: str, known: Collection[str]
) -> list[Condition]:
    """A limit on each of some endings that is a `known` metric. On all, it is one on arriving."""
    if len(cuts) == len(CUTS):
        return [Condition(Metric("arrived", party), ">=", round(1 - share, 9))]
    return [Condition(Metric(cut, party), "<=", share) for cut in cuts if cut in known]


def to_even(aims: Sequence[Aim]) -> list[str]:
    """The metrics to judge without the runs that end early too: none, if those are wished for."""
    if any((m.name in EARLY and way >= 0) or (m.name == "arrived" and way <= 0) for m, way in aims):
        return []
    return [aim[0].name for aim in aims if at_risk(aim) and aim[0].name not in CUTS]


def judged(aim: Aim, found: ByParty) -> dict[str, Estimate]:
    """Each party's estimate over all runs, or over those that last if that is less flattering."""
    name, each = aim[0].name, aim[0].among(found)
    for party, whole in each.items() if at_risk(aim) else ():
        lasting = found[party].get(LASTING + name, whole)
        if lasting.count and (whole.mean - lasting.mean) * flattered(name) > 0:
            each[party] = lasting
    return each


@lru_cache(maxsize=4096)
def _doubt(estimate: Estimate) -> float:
    """Intervals are slow to work out, and many variants have the very same rate."""
    return estimate.doubt


class Wants:
    """Conditions that must all hold, each for every party that it is about.

    `guards` are limits on runs that are cut short. Only their estimates need meet them.
    """

    def __init__(self, conditions: Sequence[Condition], guards: Collection[Condition] = ()) -> None:
        self.conditions, self.guards = conditions, guards
        self.aims = [aim_of(condition) for condition in conditions]

    @property
    def texts(self) -> list[str]:
        """The conditions, with every digit that was given."""
        return [f"{each.metric} {each.sign} {each.bound:.12g}" for each in self.conditions]

    def each(self, found: ByParty) -> Iterator[tuple[Condition, str, Estimate]]:
        for condition, aim in zip(self.conditions, self.aims, strict=True):
            for party, estimate in judged(aim, found).items():
                yield condition, party, estimate

    def barred(self, found: ByParty) -> bool:
        """Whether too many runs are cut short for the figures to count."""
        shares = ((g, e.mean) for g in self.guards for e in g.metric.among(found).values())
        return not all(guard.holds_at(share) for guard, share in shares)

    def met(self, found: ByParty) -> bool:
        """Whether the estimates themselves meet every condition."""
        return not self.barred(found) and all(c.holds_at(e.mean) for c, _, e in self.each(found))

    def sure(self, found: ByParty) -> bool:
        """Whether each condition is met by its whole interval, or else by every single run."""
        return self.met(found) and all(
            not e.squares or c.verdict(e) == HOLDS for c, _, e in self.each(found)
        )

    def verdict(self, found: ByParty) -> str:
        """What the intervals say: the worst of the conditions' verdicts."""
        if self.barred(found):
            return BROKEN
        verdicts = {condition.verdict(e) for condition, _, e in self.each(found)}
        return next((each for each in (BROKEN, CLOSE) if each in verdicts), HOLDS)

    def miss(self, found: ByParty, benefit: float = 0) -> float:
        """How far the estimates are from meeting the conditions; 0 if they do.

        `benefit` is how many half-widths of its interval each is first moved toward its bound.
        """
        total = 0.0
        guarded = [(g, "", e) for g in self.guards for e in g.metric.among(found).values()]
        for condition, _, estimate in [*self.each(found), *guarded]:
            if not estimate.count:
                return inf
            gap = estimate.mean - condition.bound
            gap = {"<": gap, ">": -gap, "=": abs(gap)}[condition.sign[0]]
            if benefit and estimate.count > 1:
                gap -= benefit * _doubt(estimate)
            elif not condition.holds_at(estimate.mean):
                gap = max(gap, 1e-9)
            weight = _ARRIVAL_WEIGHT if condition.metric.name in ("arrived", *CUTS) else 1
            total += weight * max(round(gap, 9), 0) / max(abs(condition.bound), 1)
        return total
