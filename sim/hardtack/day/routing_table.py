"""The best way to each of a party's goals from everywhere, at one set of speeds.

Each array is made when it is first asked for, and shared by all parties, cells and programs that
would make the same. The least recently used are dropped, so that a large map takes bounded memory.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache, cached
from numpy import ndarray

from hardtack.files.land import as_leg
from hardtack.files.land_schema import Leg
from hardtack.map import paths
from hardtack.map.graph import NONE, Graph

FAR = 1e12
"""Stands for the days, distance or cost of a way that does not exist."""
_MOST_BYTES, _BYTES_AN_ENTRY = 60_000_000, 4_000
_TOKENS = WeakKeyDictionary[Graph, object]()
"""Stand for graphs in the keys of the cache, which would otherwise keep them alive."""


@cached(
    LRUCache(_MOST_BYTES, lambda array: array.nbytes + _BYTES_AN_ENTRY),
    key=lambda key, _: key,
    lock=Lock(),
)
def _shared(key: Hashable, make: Callable[[], ndarray]) -> ndarray:
    return make()


class PathMeasure(NamedTuple):
    """Something to sum along a way."""

    what: Literal["cost", "distance", "days"]
    """Days are at a pace of 1, and at the steady speeds."""
    shifting_kind: int | None = None
    """If given, only the steps of this kind count."""
    leg: int | None = None
    """If given, only the steps of this leg count."""


COST, DISTANCE = PathMeasure("cost"), PathMeasure("distance")


@dataclass(frozen=True, eq=False)
class StepFacts:
    """What all of a party's tables know of each step."""

    kind: ndarray
    shifting_kind: ndarray
    leg: ndarray
    digest: Hashable


@dataclass(frozen=True, eq=False)
class RoutingTable:
    graph: Graph
    goals: tuple[int, ...]
    """The node of each goal: the stops, then home, then any others."""
    home: int
    """The position of home among the goals."""
    facts: StepFacts
    cost_by_kind: ndarray
    steady_speed_by_kind: ndarray
    days_by_kind: ndarray
    """For a unit of distance, at the party's pace and the speeds that it went by."""
    shut_by_kind: ndarray

    @property
    def cost(self) -> ndarray:
        return self.cost_by_kind[self.facts.kind]

    @property
    def time(self) -> ndarray:
        """The days that each step takes."""
        return self.graph.distance * self.days_by_kind[self.facts.kind]

    @cached_property
    def _key(self) -> Hashable:
        """Costs that differ only in scale, as they do with the pace, give the same ways."""
        scale = self.cost_by_kind[np.isfinite(self.cost_by_kind)].max(initial=0) or 1
        digits, powers = np.frexp(self.cost_by_kind / scale)
        token = _TOKENS.setdefault(self.graph, object())
        return token, self.facts.digest, digits.round(12).tobytes(), powers.tobytes()

    def steps(self, goal: int) -> ndarray:
        """The next step from each node: NONE at the goal, and where it cannot be reached."""
        node = self.goals[goal]
        return _shared((self._key, node), lambda: paths.next_steps(self.graph, node, self.cost))

    def leads(self, node: int, goal: int) -> bool:
        return node == self.goals[goal] or self.steps(goal)[node] != NONE

    def totals(self, measure: PathMeasure, goal: int) -> ndarray:
        """From each node to a goal."""

        def make() -> ndarray:
            weights = self._weights(measure)
            sums = paths.totals(self.graph, self.goals[goal], self.steps(goal), weights)
            return np.minimum(sums[0], FAR)

        by_kind = self.steady_speed_by_kind if measure.what == "days" else self.cost_by_kind
        numbers = None if measure.what == "distance" else by_kind.tobytes()
        return _shared((self._key, self.goals[goal], measure, numbers), make)

    def _weights(self, measure: PathMeasure) -> ndarray:
        weights = self.cost if measure.what == "cost" else self.graph.distance
        if measure.what == "days":
            with np.errstate(divide="ignore"):
                weights = weights / self.steady_speed_by_kind[self.facts.kind]
        if measure.shifting_kind is not None:
            weights = np.where(self.facts.shifting_kind == measure.shifting_kind, weights, 0)
        if measure.leg is not None:
            weights = np.where(self.facts.leg == measure.leg, weights, 0)
        return weights

    def after(self, measure: PathMeasure) -> ndarray:
        """From each stop through all the later ones that can be reached."""
        rest = np.zeros(self.home + 1)
        for stop in reversed(range(self.home)):
            node = self.goals[stop]
            goal = next((n for n in range(stop + 1, self.home) if self.leads(node, n)), None)
            if goal is not None:
                rest[stop] = self.totals(measure, goal)[node] + rest[goal]
        return rest

    def open_sides(self) -> ndarray:
        """For each hex, a bit for each side that a party can cross and come back by."""

        def make() -> ndarray:
            assert self.graph.grid
            reverse, exits = self.graph.reverse, self.graph.grid.exits
            moves = np.isfinite(self.time) & ~self.shut_by_kind[self.facts.kind]
            is_open = moves & (reverse != NONE) & np.isfinite(self.cost)[reverse]
            return ((exits != NONE) & is_open[exits]) @ (1 << np.arange(6))

        stopped = np.isinf(self.days_by_kind) | self.shut_by_kind
        return _shared((self._key, stopped.tobytes()), make)

    # The journey as it is planned, if the party makes every stop that it can.

    def befores(self) -> list[int]:
        """The node from which each stop is made; its own, if an earlier fork cuts it off."""
        at, befores = self.goals[self.home], []
        for stop, node in enumerate(self.goals[: self.home]):
            leads = self.leads(at, stop)
            befores.append(at if leads else node)
            at = node if leads else at
        return befores

    def hops(self, measure: PathMeasure) -> list[float]:
        """To each stop from the one before."""
        return [self.totals(measure, stop).item(node) for stop, node in enumerate(self.befores())]

    def path(self) -> list[int]:
        hops = enumerate(self.befores())
        return [step for n, node in hops for step in paths.follow(self.graph, self.steps(n), node)]

    def legs(self) -> list[Leg]:
        """That path as a line, with a leg for each stretch of like ground between places."""
        graph, legs, last = self.graph, list[Leg](), None
        for step in self.path():
            ground, distance = graph.grounds[graph.ground[step]], float(graph.distance[step])
            if ground == last and not legs[-1].name:
                distance += legs.pop().length
            legs.append(as_leg(ground, distance, graph.places[graph.head[step]]))
            last = ground
        here = graph.grounds[graph.standing[self.goals[self.home]]]
        return legs or [as_leg(here, 0.001)]
