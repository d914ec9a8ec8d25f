"""Graphs, hex geometry and cheapest paths, checked by hand and against a search of every path."""

import itertools
import random
import subprocess
import sys

import numpy as np
import pytest

from hardtack.errors import Place
from hardtack.map.files import read_map
from hardtack.map.graph import NONE, Ground, Link, Segment, line, network
from hardtack.map.hexes import LAYOUTS, hex_name, parse_hex
from hardtack.map.hexmap import hex_map
from hardtack.map.paths import routes, toward, why_cut_off
from hardtack.map.text_mapper import read_text_mapper
from helpers import SCENARIOS

HERE = Place("trip.toml", "to")
GRASS, PEAKS = Ground("grassland"), Ground("mountains")
SLOWNESS = {"grassland": 1, "field": 1, "scrub": 1, "mountains": 2, "swamp": 2}


def grid(columns, rows, words=lambda: "grass", **keys):
    hexes = itertools.product(range(1, columns + 1), range(1, rows + 1))
    text = "\n".join(f"{hex_name(at)} {words()}" for at in hexes)
    return hex_map(read_text_mapper(text, HERE), 6, HERE, **keys)


def days(graph):
    slowness = np.array([SLOWNESS.get(ground.terrain, 1.5) for ground in graph.open_grounds])
    return graph.distance / 24 * slowness[graph.ground]


def every_path(graph, source, target, seen=()):
    if source == target:
        yield []
        return
    for step in np.flatnonzero(graph.tail == source):
        if graph.head[step] not in seen:
            for rest in every_path(graph, graph.head[step], target, (*seen, source)):
                yield [step, *rest]


def tangle(seed):
    """A network with parallel ways, one-way ways, ways of no length and many ties."""
    rng = random.Random(seed)
    ways = [
        Link(
            rng.sample("ABCDEF", 2),
            rng.choice([GRASS, PEAKS]),
            rng.choice([0, 6, 6, 12]),
            rng.random() < 0.3,
        )
        for _ in range(rng.randint(1, 10))
    ]
    return network(ways, HERE)


def wilds(seed):
    rng = random.Random(seed)
    words = ["grass", "grass", "mountain", "forest", "lake"]
    return grid(3, 3, lambda: rng.choice(words), layout=rng.choice(list(LAYOUTS)))


@pytest.mark.parametrize("small", [0, 100], ids=["dijkstra", "bellman-ford"])
@pytest.mark.parametrize("make", [tangle, wilds])
def test_paths_equal_a_search_of_every_path(make, small, monkeypatch):
    monkeypatch.setattr("hardtack.map.paths._SMALL", small)
    for seed in range(40):
        graph = make(seed)
        cost, time = days(graph), np.arange(len(graph.tail)) + 1.0
        cost[seed::17] = np.inf
        target = seed % graph.size
        found = toward(graph, target, cost, time)
        for source in range(graph.size):
            ranked = sorted(
                (cost[p].sum(), graph.distance[p].sum(), len(p), p)
                for p in every_path(graph, source, target)
                if np.isfinite(cost[p].sum())
            )
            if not ranked:
                assert (found.step[source], found.distance[source]) == (NONE, np.inf)
                continue
            least, distance, _, path = ranked[0]
            assert found.path(source) == path
            assert (found.cost[source], found.distance[source]) == (least, distance)
            assert found.time[source] == time[path].sum()
        assert graph.passable[graph.head].all()


def test_a_networks_routes_are_the_cheapest_there_are():
    for seed in range(40):
        graph = tangle(seed)
        cost, target = days(graph), graph.size - 1
        paths = {tuple(p): cost[p].sum() for p in every_path(graph, 0, target)}
        found = routes(graph, 0, target, cost, 5)
        assert [route.cost for route in found] == sorted(paths.values())[:5]
        assert len({route.steps for route in found} & set(paths)) == len(found)


@pytest.mark.parametrize(
    ("start", "end", "distance"),
    [
        ("0101", "0201", 6),
        ("0101", "0202", 12),
        ("0101", "0303", 18),
        (101, "05.01", 24),
        ("0201", "0102", 6),
    ],
)
def test_known_hex_distances(start, end, distance):
    graph = grid(5, 5)
    found = toward(graph, graph.find(end, HERE), days(graph))
    assert found.distance[graph.find(start, HERE)] == distance


@pytest.mark.parametrize(
    ("layout", "beside"),
    [
        ("flat", "0102 0103 0201 0203 0302 0303"),
        ("flat-odd", "0101 0102 0201 0203 0301 0302"),
        ("pointy", "0102 0201 0203 0301 0302 0303"),
        ("Pointy odd", "0101 0102 0103 0201 0203 0302"),
    ],
)
def test_the_four_layouts(layout, beside):
    graph = grid(9, 9, layout=layout)
    exits = graph.grid.exits[graph.find("0202", HERE)]
    assert sorted(graph.name(node) for node in graph.head[exits]) == beside.split()
    centres = graph.grid.centres
    assert np.linalg.norm(centres[graph.head] - centres[graph.tail], axis=1) == pytest.approx(1)
    assert (graph.head[graph.reverse] == graph.tail).all()
    away = toward(graph, graph.find("0505", HERE), graph.distance).distance
    assert [np.sum((away > 0) & (away <= 6 * steps)) for steps in (2, 4)] == [18, 60]


def test_hex_names():
    assert {parse_hex(n) for n in (101, "101", "0101", "01.01", "1.01", " 101.0", "０１０１")} == {
        (1, 1)
    }
    assert [parse_hex(n) for n in ("1.1", "10101", "A1", "")] == [None] * 4
    for at in [(5, 7), (0, 0), (120, 3), (-1, 4), (3, -12)]:
        assert parse_hex(hex_name(at)) == at


def test_the_quick_way_is_not_the_short_one():
    graph = network([Link("AB", PEAKS, 36), Link("AC", GRASS, 30), Link("CB", GRASS, 30)], HERE)
    assert toward(graph, 1, days(graph)).distance[0] == 60
    assert toward(graph, 1, graph.distance).distance[0] == 36
    assert [(r.distance, r.via) for r in routes(graph, 0, 1, days(graph))] == [(60, (2,)), (36, ())]


def test_a_line_is_the_same_ground_as_a_network():
    legs = [
        Segment(GRASS, 0.1),
        Segment(PEAKS, 0.7, "Pass"),
        Segment(GRASS, 0),
        Segment(PEAKS, 3.3, "Fort"),
    ]
    ways = [
        Link(ends, *leg[:2]) for ends, leg in zip(itertools.pairwise("ABCDE"), legs, strict=True)
    ]
    straight, joined = line(legs), network(ways, HERE)
    assert [straight.find(name, HERE) for name in ("start", "pass", "fort", "End")] == [0, 2, 4, 4]
    assert straight.standing.tolist() == joined.standing.tolist() == [0, 0, 1, 0, 1]
    cost = days(straight)
    cost[5] = np.inf
    for target, name in itertools.product(range(5), ["step", "cost", "distance"]):
        one, other = (getattr(toward(each, target, cost), name) for each in (straight, joined))
        assert one.tolist() == other.tolist()


def test_a_line_needs_neither_scipy_nor_pandas():
    code = (
        "import sys; from hardtack.map.graph import *; from hardtack.map.paths import *;"
        "g = line([Segment(Ground('woods'), 5)]); assert routes(g, 0, 1, g.distance)[0].cost == 5;"
        "assert not {'scipy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_stop_that_cannot_be_reached_says_why():
    ways = network([Link("AB", GRASS, 1, one_way=True), Link("CD", GRASS, 1)], HERE)
    words = iter(["grass", "lake", "grass"])
    islands = grid(1, 3, lambda: next(words))
    for graph, source, target, factor, why in [
        (ways, 1, 0, 1, "The ways between them are one_way"),
        (ways, 0, 2, 1, "Add a way"),
        (ways, 0, 1, np.inf, "ground that this party cannot"),
        (islands, 0, 2, 1, "Water, blank hexes"),
    ]:
        assert np.isinf(toward(graph, target, graph.distance * factor).cost[source])
        assert why in why_cut_off(graph, source, target)
        assert routes(graph, source, target, graph.distance * factor) == []


def test_the_marches_have_a_short_mountain_route_and_a_long_river_one():
    graph = hex_map(read_map("marches.txt", (SCENARIOS / "marches.txt").read_bytes()), 6, HERE)
    home, village, dungeon = (
        graph.find(n, HERE) for n in ("Harrowby", "Reedham", "The Undercroft")
    )
    cost = days(graph)
    found = routes(graph, home, dungeon, cost)
    short = list(found[0].steps)
    long = toward(graph, village, cost).path(home) + toward(graph, dungeon, cost).path(village)
    assert graph.size == 400
    assert graph.find("Crow Pass", HERE) in graph.head[short]
    assert len(long) >= 2 * len(short)
    assert np.mean([graph.grounds[g].water != "none" for g in graph.ground[long]]) > 0.8
    assert any(route.distance >= 120 for route in found)
    for route in found[1:]:
        (via,) = route.via
        walked = toward(graph, via, cost).path(home) + toward(graph, dungeon, cost).path(via)
        assert tuple(walked) == route.steps
        assert via not in graph.head[short]
