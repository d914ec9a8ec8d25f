"""Lines, networks and hex maps as steps between nodes, and the cheapest way over them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from plain.stocks import TINY

ROUNDING = 0.012
"""Parties compare ways by speeds that are rounded to within about 1%."""


class UndecidedError(Exception):
    """The manual allows more than one thing to happen next."""


@dataclass(frozen=True, eq=False)
class Step:
    start: str
    end: str
    distance: float
    terrain: str
    water: str = "none"
    road: bool = False
    tags: tuple = ()
    from_terrain: str = ""
    way: object = None
    """What both directions have in common."""
    one_way: bool = False


class Ground:
    def __init__(self, tables, party):
        self.places = dict(tables.get("places", {}))
        self.steps, self.hexes, self.nodes = [], {}, {}
        if route := party.get("route", tables.get("route")):
            self._line(route)
        elif "ways" in tables:
            for number, way in enumerate(tables["ways"]):
                self._way(*way["between"], way, number)
        else:
            self._map(tables["map"])
        self.names = {node: name for name, node in self.nodes.items()}
        self.paths = cache(self._paths)

    def _line(self, route):
        ends = [leg.get("name", f"#{number}") for number, leg in enumerate(route)]
        for number, (start, end) in enumerate(pairwise(["start", *ends])):
            self._way(start, end, route[number], number)
            self.places[end] = route[number]

    def _way(self, start, end, way, number):
        keys = {key: way[key] for key in ("water", "road", "one_way") if key in way}
        terrain, tags = way["terrain"], tuple(way.get("tags", ()))
        step = Step(start, end, way["distance"], terrain, tags=tags, way=number, **keys)
        self.steps.append(replace(step, from_terrain=terrain))
        if not step.one_way:
            self.steps.append(replace(step, start=end, end=start, from_terrain=terrain))
        self.nodes |= {name: name for name in (start, end) if not name.startswith("#")}

    def _map(self, table):
        self.nodes = {name: place["at"] for name, place in self.places.items()}
        self.places = {place["at"]: place for place in self.places.values()}
        for line in table["hexes"].splitlines():
            at, terrain, *words = line.split()
            water = "stream" if "stream" in words else "none"
            tags = [word for word in words if word != "stream"]
            self.hexes[at] = Step(at, at, table["hex"], terrain, water, tags=tuple(tags))
        roads = {frozenset(p) for road in table.get("roads", ()) for p in pairwise(road.split("-"))}
        edges = {frozenset(edge["between"]): edge for edge in table.get("edges", ())}
        for start, here in self.hexes.items():
            for end in filter(self.hexes.__contains__, neighbours(start)):
                pair, there = frozenset((start, end)), self.hexes[end]
                edge = edges.get(pair, {})
                one_way = edge.get("one_way", False)
                if edge.get("closed") or (one_way and edge["between"][0] != start):
                    continue
                tags = (*there.tags, *edge.get("tags", ()))
                keys = {"road": pair in roads, "from_terrain": here.terrain, "one_way": one_way}
                self.steps.append(replace(there, start=start, tags=tags, way=pair, **keys))
        for at, here in self.hexes.items():
            on_a_road = any(at in pair for pair in roads)
            self.hexes[at] = replace(here, road=on_a_road, from_terrain=here.terrain)

    def node(self, name):
        return self.nodes.get(name, name)

    def _paths(self, start, goal, passed=frozenset()):
        """All that visit no node twice."""
        if start == goal:
            return [[]]
        onward = [step for step in self.steps if step.start == start and step.end not in passed]
        return [[s, *rest] for s in onward for rest in self._paths(s.end, goal, passed | {start})]

    def turn(self, step):
        """The place of a step among those from its node, when all else is equal."""
        if self.hexes:
            return clockwise(step.start).index(step.end)
        return step.end, step.terrain


def clockwise(at):
    """A hex's neighbours from the north-west. Hexes have flat tops, and even columns sit lower."""
    column, row = int(at[:2]), int(at[2:])
    upper = row - column % 2
    around = [(column - 1, upper), (column, row - 1), (column + 1, upper)]
    around += [(column + 1, upper + 1), (column, row + 1), (column - 1, upper + 1)]
    return [f"{c:02}{r:02}" for c, r in around]


def neighbours(at):
    """North and south, and then those beside it, level with it first."""
    return sorted(clockwise(at), key=lambda o: (o[:2] != at[:2], o[:2], o[2:] != at[2:], o))


@dataclass(frozen=True)
class Price:
    """What a whole step is foreseen to take."""

    cost: float
    days: float
    shut: bool
    rounded: float
    """The part of its speed that a party rounds. Steps that share it are rounded alike."""


class Planner:
    """Tries every way, at one set of prices. A way is steps, each with the share of it to walk."""

    def __init__(self, ground, prices):
        self.ground, self.prices = ground, prices

    def ways(self, start, goal):
        paths = self.ground.paths(start, goal)
        return [[(step, 1) for step in path] for path in paths if self.prices.keys() >= {*path}]

    def cost(self, way):
        """The distance that is shut for now, and then the `way_cost`."""
        shut = sum(step.distance * share for step, share in way if self.prices[step].shut)
        cost = sum(self.prices[step].cost * share for step, share in way)
        return round(shut, 9), round(cost, 9)

    def rank(self, way):
        distance = round(sum(step.distance for step, _ in way), 9)
        return self.cost(way), distance, len(way), [self.ground.turn(step) for step, _ in way]

    def days(self, way):
        return sum(self.prices[step].days * share for step, share in way)

    def is_in_doubt(self, best, other):
        """Whether rounded speeds might rank two ways otherwise."""
        if self.cost(best)[0] != self.cost(other)[0]:
            return False
        dearer = Counter()
        for sign, way in ((1, other), (-1, best)):
            for step, share in way:
                dearer[self.prices[step].rounded] += sign * share * self.prices[step].cost
        return sum(dearer.values()) < ROUNDING * sum(map(abs, dearer.values())) - TINY

    def best(self, ways, rank, all_the_way):
        """None if there is none. Unless `all_the_way`, only its first step is sure to be right."""
        best, *others = sorted(ways, key=rank) or [None]
        for other in others:
            matters = other[0] != best[0] or (all_the_way and self.days(other) != self.days(best))
            if matters and (self.is_in_doubt(best, other) or self.rank(best) == self.rank(other)):
                raise UndecidedError
        return best
