"""The plays that trade a goal best against another metric, such as loot against deaths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TypeVar

from hardtack.questions.optimize.goal import Goal
from hardtack.questions.shared.simulator import ByParty
from hardtack.questions.shared.wants import Wants
from hardtack.results.labels import measure_of
from hardtack.results.metrics import TIME_OUT

K = TypeVar("K")

_STEPS = 6
"""The most plays that are picked along a frontier."""
_DETOUR = 0.08
"""How much of the frontier's length is worth going, for a play with one change fewer to tell of."""


@dataclass(frozen=True)
class TradeOff:
    goal: Goal
    against: Goal

    def _open_to(self, wants: Wants) -> Wants:
        """The wants, less those on what is being traded."""
        traded = self.against.metric.name, self.goal.metric.name
        wants = replace(
            wants, conditions=[c for c in wants.conditions if c.metric.name not in traded]
        )
        if not any(measure_of(metric).endings for metric in traded):
            return wants
        party = str(self.goal.metric.party)
        rule = wants.rules[party]
        rule = replace(rule, limits={TIME_OUT: rule.limits[TIME_OUT]})
        conditions = [c for c in wants.conditions if not measure_of(c.metric.name).endings]
        return replace(wants, conditions=conditions, rules={**wants.rules, party: rule})

    def unbeaten(self, found: Mapping[K, ByParty], plays: Sequence[K]) -> list[K]:
        """Those that no other beats on both metrics, from the best on the other one."""
        costs = {p: (self.against.cost(found[p]), self.goal.cost(found[p])) for p in plays}
        front: list[K] = []
        for play in sorted(plays, key=costs.__getitem__):
            if not front or costs[play][1] < costs[front[-1]][1]:
                front.append(play)
        return front

    def among(
        self,
        found: Mapping[K, ByParty],
        wants: Wants,
        best: ByParty,
        fuss: Callable[[K], tuple[int, ...]],
    ) -> list[K]:
        """A few plays along the frontier, each the simplest of those that do about as well.

        None misses the other wants by more than the best play, gives up more often to gain,
        or has only runs that end early.
        """
        wants, goal, against = self._open_to(wants), self.goal, self.against
        miss, quitting = wants.miss(best), goal.quitting(best)
        plays = [
            play
            for play, own in found.items()
            if goal.quitting(own) <= quitting and wants.miss(own) <= miss
        ]
        plays = [play for play in plays if goal.cost(found[play]) < inf]
        if not (front := self.unbeaten(found, plays)):
            return []
        # The distance along it, with each metric's whole range counting as 1.
        along = dict.fromkeys(front, 0.0)
        for each in (goal, against):
            first, last = each.cost(found[front[0]]), each.cost(found[front[-1]])
            for play in front if first != last else ():
                along[play] += (each.cost(found[play]) - first) / (last - first) / 2
        simplest = {}
        for play in front:
            mark = found[play]
            level = (p for p in plays if all(g.is_level(found[p], mark) for g in (goal, against)))
            simplest[play] = min(level, key=fuss)

        def nearest(share: float) -> K:
            return min(front, key=lambda p: abs(along[p] - share) + _DETOUR * fuss(simplest[p])[0])

        picked = [front[0], *(nearest(step / (_STEPS - 1)) for step in range(1, _STEPS))]
        return list(dict.fromkeys(simplest[play] for play in picked))
