"""The few best distinct routes for a party's journey, each as stops and a `way_cost`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from hardtack.day.program import program_of
from hardtack.day.routing_table import COST
from hardtack.files.fields import FormulaValue
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.map.graph import Graph
from hardtack.map.paths import routes, toward
from hardtack.results.phrases import amount, listing

_MOST_ROUTES = 6
_MOST_HOPS = 4
"""Of a journey with more stops than this, only the ways to the costliest are searched."""
_MOST_NAMED = 3
_SAME = 0.6
"""On a map, a route that shares more than this of its hexes with another is no rival to it."""

Vias = tuple[tuple[int, ...], ...]
"""For each of the journey's stops, the nodes to pass on the way to it."""
Steps = tuple[tuple[int, ...], ...]
"""For each stop, the steps that a party takes to it."""


class RouteChoice(NamedTuple):
    name: str
    """Such as "by Crow Pass (72 miles)"."""
    keys: TomlTable
    """The party's `journey` and `way_cost`, where they are not as written."""
    padded: TomlTable
    """Both keys, with stops that are skipped added so that all routes share a program."""
    way: str
    """Its name without its length, which is only that of the plan."""


def routes_for(scenario: Scenario, index: int) -> list[RouteChoice]:
    """The route as written and then its rivals, or nothing if it has none."""
    party, compiled = scenario.trip.party[index], program_of(scenario).parties[index]
    if compiled.position.graph.kind == "line":
        return []
    table, stops = compiled.routing_tables[0], party.journey or []
    graph, cost = table.graph, table.cost
    hops = list(zip(table.befores(), table.goals, strict=False))
    costs = {party.way_cost: cost, "distance": np.where(np.isinf(cost), np.inf, graph.distance)}
    costs.setdefault("time", table.time)
    # At a fork, nobody knows beforehand where the party will come from or go to.
    sure = [
        n for n in range(len(stops)) if all(s.when is True for s in stops[max(n - 1, 0) : n + 1])
    ]
    sure = sorted(sure, key=lambda n: -table.totals(COST, n)[hops[n][0]])[:_MOST_HOPS]
    stores = compiled.places.supplying
    others = {n: _detours(graph, *hops[n], cost, stores) for n in sure}

    found: dict[Steps, tuple[FormulaValue, Vias]] = {}
    for vias in _choices(len(hops), others):
        for way_cost, own in costs.items():
            path = _path(graph, own, hops, vias)
            # On a map, another cost counts only if it leads well away with no stops added.
            restricted = graph.grid and way_cost != party.way_cost
            if not (restricted and (any(vias) or _is_like(graph, path, found))):
                found.setdefault(path, (way_cost, vias))
    chosen = list(found.items())[:_MOST_ROUTES]
    if len(chosen) < 2:
        return []

    written = scenario.tables["party"][index]["journey"]
    given = [stop if isinstance(stop, dict) else {"to": stop} for stop in written]
    room = np.max([[*map(len, vias)] for _, (_, vias) in chosen], axis=0)
    common = [set.intersection(*(_nodes(graph, p[n]) for p, _ in chosen)) for n in range(len(hops))]
    goals = [graph.name(goal) for _, goal in hops]
    made: list[RouteChoice] = []
    for path, (way_cost, vias) in chosen:
        journey, padded = [], []
        for stop, via, most in zip(given, vias, room, strict=True):
            more = [*({"to": _spelled(graph, node)} for node in via), stop]
            journey += more
            padded += [*more[:-1], *[{"to": stop["to"], "when": False}] * (most - len(via)), stop]
        keys: TomlTable = {"journey": journey} if any(vias) else {}
        keys |= {} if way_cost == party.way_cost else {"way_cost": way_cost}
        ways = [_name(graph, *each) for each in zip(path, common, vias, strict=True)]
        name = way = " and then ".join(_in_words(ways, goals)) or (
            "straight there" if made else "as planned"
        )
        name += (
            f" ({amount(sum(graph.distance[list(p)].sum() for p in path))} {scenario.trip.unit})"
        )
        name += f", route {len(made) + 1}" if any(name == each.name for each in made) else ""
        made.append(RouteChoice(name, keys, {"journey": padded, "way_cost": way_cost}, way))
    return made


def _detours(
    graph: Graph, source: int, target: int, cost: np.ndarray, stores: Sequence[int]
) -> list[tuple[int, ...]]:
    """The vias of the next best ways, and of the cheapest through further supplies."""
    best, *rest = routes(graph, source, target, cost)
    vias = [each.via for each in rest]
    passed = {source, *graph.head[list(best.steps)].tolist()}
    onward = toward(graph, target, cost).cost
    through = {
        n: toward(graph, n, cost).cost[source] + onward[n] for n in stores if n not in passed
    }
    if through and np.isfinite(min(through.values())):
        vias.append((min(through, key=through.__getitem__),))
    return vias


def _choices(hops: int, others: dict[int, list[tuple[int, ...]]]) -> Iterator[Vias]:
    """No detour; then each rank of detour on all hops at once; then each detour alone."""
    ranks = range(max(map(len, others.values()), default=0))
    together = [{n: vias[r] for n, vias in others.items() if r < len(vias)} for r in ranks]
    alone = [{n: via} for own in together for n, via in own.items()]
    for changed in ({}, *together, *alone):
        yield tuple(changed.get(n, ()) for n in range(hops))


def _path(graph: Graph, cost: np.ndarray, hops: Sequence[tuple[int, int]], vias: Vias) -> Steps:
    stages = (pairwise([a, *via, b]) for (a, b), via in zip(hops, vias, strict=True))
    return tuple(tuple(s for a, b in own for s in toward(graph, b, cost).path(a)) for own in stages)


def _nodes(graph: Graph, steps: Iterable[int]) -> set[int]:
    return set(graph.head[list(steps)].tolist())


def _is_like(graph: Graph, path: Steps, others: Iterable[Steps]) -> bool:
    own = _nodes(graph, chain(*path))
    return any(len(own & _nodes(graph, chain(*other))) > _SAME * len(own) for other in others)


def _spelled(graph: Graph, node: int) -> str:
    """On a map, two places may have one name."""
    is_clear = graph.grid is None or list(graph.places).count(graph.name(node)) == 1
    return graph.name(node) if is_clear or not graph.grid else graph.grid.names[node]


def _name(graph: Graph, steps: Sequence[int], common: set[int], via: Sequence[int]) -> list[str]:
    """The places that set one hop of a route apart, or else the hexes that it is sent through."""
    nodes = [n for n in graph.head[list(steps)].tolist() if n not in common or n in via]
    places = [graph.places[n] for n in nodes if graph.places[n]]
    return places or [graph.name(n) for n in via]


def _in_words(ways: Sequence[list[str]], goals: Sequence[str]) -> list[str]:
    """Hops, less any that only goes back by the same places, or that nothing sets apart."""
    if not all(ways):
        named = ((own, goal) for own, goal in zip(ways, goals, strict=True) if own)
        return [f"by {listing(own[:_MOST_NAMED])} to {goal}" for own, goal in named]
    new = [own for n, own in enumerate(ways) if set(own) not in map(set, ways[:n])]
    return [f"by {listing(own[:_MOST_NAMED])}" for own in new]
