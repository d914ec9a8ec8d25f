"""The named places of a party's ground, and which of them the players know of."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hardtack import limits
from hardtack.day.geography import Geography
from hardtack.files.land import graph_of, sites_of
from hardtack.files.paths import path_of
from hardtack.files.scenario import Scenario
from hardtack.map.graph import Graph, place_key
from hardtack.results.phrases import counted


class NamedNode(NamedTuple):
    node: int
    place: str
    hidden: bool


def named_places(scenario: Scenario, party: int) -> list[NamedNode]:
    """Every node with a name. A hex that has a hidden name and a known one goes by the known."""
    graph = graph_of(scenario, scenario.trip.party[party])
    secret = {place_key(name) for name, place in scenario.trip.places.items() if place.hidden}
    names = {node: [name] for node, name in enumerate(graph.places) if name}
    for name, node in graph.aliases.items():
        names.setdefault(node, []).append(name)
    by_number = set[int]()
    if graph.grid:
        by_number = {
            n for key in secret if (n := graph.grid.find(key, scenario.place())) is not None
        }
        names = {node: [graph.name(node)] for node in by_number} | names
    found = []
    for node, own in sorted(names.items()):
        known = [name for name in own if place_key(name) not in secret]
        # Two names on a hex are two things, but a line's `end` is its last place over again.
        is_hidden = (node in by_number or not known) if graph.grid else known != own
        found.append(NamedNode(node, own[0] if is_hidden else known[0], is_hidden))
    return _told_apart(found, graph)


def _told_apart(places: list[NamedNode], graph: Graph) -> list[NamedNode]:
    """A name gains its hex or leg if it is shared, though a hidden place never shows by that."""
    every = Counter(each.place for each in places)
    known = Counter(each.place for each in places if not each.hidden)

    def apart(each: NamedNode) -> NamedNode:
        where = graph.grid.names[each.node] if graph.grid else f"leg {each.node}"
        is_shared = (every if each.hidden else known)[each.place] > 1
        return each._replace(place=f"{each.place} ({where})") if is_shared else each

    return [*map(apart, places)]


def listed(
    scenario: Scenario, party: int, named: Sequence[NamedNode], asked: Sequence[str]
) -> list[NamedNode]:
    """The places to play between: those asked for, in that order, or else all that can be entered.

    They are in order along a line, and otherwise by name.
    """
    graph, where = graph_of(scenario, scenario.trip.party[party]), scenario.place_of("place")
    by_node = {each.node: each for each in named}
    found = [each for each in named if graph.passable[each.node]]
    if asked:
        by_name = {place_key(each.place): each.node for each in found}
        nodes = (
            by_name[k] if (k := place_key(n)) in by_name else graph.find(n, where) for n in asked
        )
        found = [by_node.get(n, NamedNode(n, graph.name(n), False)) for n in dict.fromkeys(nodes)]
    elif graph.kind != "line":
        found.sort(key=_in_natural_order)
    if len(found) < 2:
        remedy = 'Name more, as in Ford.at = "0507" under [places].'
        raise scenario.place_of("places").error(
            f"gives {counted(len(found), 'places')} to list, and a gazetteer needs two. "
            + ("Give --place again." if asked else remedy)
        )
    if len(found) > limits.GAZETTEER_PLACES:
        raise scenario.place_of("places").error(
            f"gives {len(found):,} places to list, and the limit is {limits.GAZETTEER_PLACES}. "
            "Choose some with --place."
        )
    return found


def _in_natural_order(each: NamedNode) -> str:
    """So that Fort 9 comes before Fort 10."""
    return re.sub(r"\d+", lambda found: found[0].zfill(20), each.place.casefold())


def without_hidden_supplies(geography: Geography) -> dict[str, object]:
    """The key paths by which hidden places offer nothing, as no traveller can count on them."""
    scenario = geography.context.scenario
    sites = dict(sites_of(scenario.trip, geography.context.index))
    secret = {name for name, place in scenario.trip.places.items() if place.hidden}
    hidden = {each.node for each in named_places(scenario, geography.context.index) if each.hidden}
    return {
        path_of(scenario.tables, [*keys, "resupply", stock]): 0
        for node, own in geography.sites.items()
        for keys in own
        if node in hidden or (keys[0] == "places" and keys[1] in secret)
        for stock in scenario.trip.offered(sites[keys])
    }
