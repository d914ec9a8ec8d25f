"""What a search is asked to achieve, and how far some runs are from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import inf

from hardtack.files.scenario import Scenario
from hardtack.results import endings
from hardtack.results.conditions import BROKEN, CLOSE, HOLDS, Condition
from hardtack.results.endings import Rule
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.labels import measure_of
from hardtack.results.metrics import DEATH

USUAL_WANT = "starved <= 0.05"
_ENDING_WEIGHT, _DEATH_WEIGHT = 10, 20
"""Ending badly is a worse miss than any other, and dying is the worst."""


@lru_cache(maxsize=4096)
def _half_width(estimate: Estimate) -> float:
    """Intervals are slow to work out, and many variants have the very same rate."""
    return estimate.half_width


def _weight(metric: str) -> int:
    if not (counted := measure_of(metric).endings):
        return 1
    return _DEATH_WEIGHT if counted == (DEATH,) else _ENDING_WEIGHT


@dataclass(frozen=True)
class Wants:
    """Conditions that must all hold, each for every party that it is about, within the rule."""

    conditions: Sequence[Condition]
    goals: Sequence[Condition] = ()
    """What a search pushes as far as it can, each with an infinite bound."""
    rules: Mapping[str, Rule] = field(default_factory=dict)
    """Each party's limits on bad endings."""

    def among(self, tried: Sequence[ByParty], scenario: Scenario) -> "Wants":
        """With the limits that follow from the choices that were tried on a trip."""
        rules = {}
        for party in dict.fromkeys(party for each in tried for party in each):
            choices = endings.choices(each[party] for each in tried if party in each)
            if own := self.of(party):
                rules[party] = Rule.among(choices, own, endings.is_endless(choices, scenario))
            else:
                rules[party] = Rule.for_bystander(choices)
        return replace(self, rules=rules)

    def benchmarks(self, tried: Sequence[ByParty]) -> list[int]:
        """The positions of the choices that those limits rest on."""
        return [
            position
            for party, rule in self.rules.items()
            if all(party in each for each in tried)
            for position in rule.benchmarks(endings.choices(each[party] for each in tried))
        ]

    @property
    def rests_on_dice(self) -> bool:
        """Whether some limit follows from how often the safest choice happened to end badly."""
        return any(rule.safest for rule in self.rules.values())

    def on_other_dice(self, benchmarks: Sequence[ByParty]) -> "Wants":
        """Given how the choices that the limits rest on fare there."""
        rules = dict(self.rules)
        for party, rule in self.rules.items():
            if own := [each[party] for each in benchmarks if party in each]:
                rules[party] = rule.on_other_dice(endings.choices(own))
        return replace(self, rules=rules)

    def of(self, party: str) -> list[Condition]:
        """The conditions and goals that are about a party."""
        return [c for c in (*self.conditions, *self.goals) if c.metric.party in (None, party)]

    @property
    def read_twice(self) -> list[str]:
        """The metrics that must also be measured over only the runs that last."""
        return endings.to_read_twice([*self.conditions, *self.goals])

    @property
    def endless(self) -> list[str]:
        """The parties whose trip ends at `max_days`."""
        return [party for party, rule in self.rules.items() if rule.endless]

    @property
    def limits(self) -> dict[str, dict[str, float]]:
        """For each party, the share of runs that may meet each bad ending."""
        return {party: dict(rule.limits) for party, rule in self.rules.items()}

    @property
    def texts(self) -> list[str]:
        """The conditions, with every digit that was given."""
        return [f"{each.metric} {each.sign} {each.bound:.12g}" for each in self.conditions]

    def each(self, found: ByParty) -> Iterator[tuple[Condition, str, Estimate]]:
        for condition in self.conditions:
            for party, own in found.items():
                if condition.metric.party in (None, party):
                    yield condition, party, endings.stricter(condition, own)

    def _limits(self, found: ByParty) -> Iterator[tuple[Condition, str, Estimate]]:
        for party, rule in self.rules.items():
            if party in found:
                yield from ((limit, party, share) for limit, share in rule.checks(found[party]))

    def barred(self, found: ByParty) -> bool:
        """Whether too many runs end badly."""
        return not all(limit.holds_at(share.mean) for limit, _, share in self._limits(found))

    def met(self, found: ByParty) -> bool:
        """Whether the estimates themselves meet every condition."""
        return not self.barred(found) and all(c.holds_at(e.mean) for c, _, e in self.each(found))

    def sure(self, found: ByParty) -> bool:
        """Whether each condition is met by its whole interval, or else by every single run."""
        checks = (*self.each(found), *self._limits(found))
        return self.met(found) and all(not e.squares or c.verdict(e) == HOLDS for c, _, e in checks)

    def verdict(self, found: ByParty) -> str:
        """What the intervals say: the worst of the verdicts on the conditions and the limits."""
        checks = (*self.each(found), *self._limits(found))
        verdicts = {condition.verdict(estimate) for condition, _, estimate in checks}
        return next((each for each in (BROKEN, CLOSE) if each in verdicts), HOLDS)

    def miss(self, found: ByParty, benefit: float = 0) -> float:
        """How far the estimates are from meeting the conditions; 0 if they do.

        `benefit` is how many half-widths of its interval each is first moved toward its bound.
        """
        total = 0.0
        # A limit follows from a choice on the same dice, so most of the luck is in both.
        checks = [(c, e, benefit) for c, _, e in self.each(found)]
        checks += [(c, e, min(max(benefit, -1), 1)) for c, _, e in self._limits(found)]
        for condition, estimate, moved in checks:
            if not estimate.count:
                return inf
            gap = estimate.mean - condition.bound
            gap = -gap * condition.way if condition.way else abs(gap)
            if moved and estimate.count > 1 and not estimate.exact:
                gap -= moved * _half_width(estimate)
            elif not condition.holds_at(estimate.mean):
                gap = max(gap, 1e-9)
            if (gap := round(gap, 9)) > 0:
                total += _weight(condition.metric.name) * gap / max(abs(condition.bound), 1)
        return total
