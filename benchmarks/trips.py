"""The trips that the benchmark times, most of them long-road.toml with something changed."""

import random
import tomllib
import warnings
from pathlib import Path

import hardtack

# Under other packs, long-road.toml has skills and gear that go unused.
warnings.simplefilter("ignore", hardtack.ScenarioWarning)

SCENARIOS = Path(__file__).parents[1] / "scenarios"
LONG_ROAD = SCENARIOS / "long-road.toml"
TERRAINS = ("grassland", "woods", "hills", "scrub", "swamp", "meadow", "mountains", "field")


def long_road(**changes):
    """long-road.toml, with `party__rations=3` standing for the key path party.rations."""
    return hardtack.load(LONG_ROAD, {k.replace("__", "."): v for k, v in changes.items()})


def route(legs, distance):
    return [
        {"terrain": TERRAINS[n % len(TERRAINS)], "distance": distance, "water": water}
        for n in range(legs)
        for water in ["river" if n % 3 == 0 else "none"]
    ]


def far(legs=40, distance=100, max_days=365):
    return long_road(route=route(legs, distance), max_days=max_days)


def crowd(members):
    """A party that all hunt, so that it fares about the same at any size."""
    return long_road(
        party__members=[{"name": "Porter", "count": members}],
        party__rations=6 * members,
        party__orders=[{"do": "hunt", "who": "all", "hours": 3, "until": "food_days >= 2"}],
    )


def rivals(parties):
    """Copies of the long road's party."""
    party = tomllib.loads(LONG_ROAD.read_text("utf-8"))["party"]
    return long_road(party=[party | {"name": f"P{n}"} for n in range(parties)])


def hexes(size, getting_lost=False):
    """The long road's party on a square map of mixed ground, from its middle to three corners."""
    chance = random.Random(0)
    rows = [
        f"{column:02}.{row:02} {chance.choice(TERRAINS)}"
        for column in range(1, size + 1)
        for row in range(1, size + 1)
    ]
    tables, middle = tomllib.loads(LONG_ROAD.read_text("utf-8")), f"{size // 2}.{size // 2}"
    del tables["route"]
    tables["party"] |= {"from": middle, "journey": ["0101", f"{size}.01", f"{size}.{size}", middle]}
    tables["values"]["getting_lost"] = getting_lost
    return hardtack.load(tables | {"map": {"hex": 6, "hexes": "\n".join(rows)}})


def untuned(pack):
    """The long road under one of the packs in benchmarks/packs, which nothing was tuned on."""
    orders = [{"do": "scrounge", "hours": 4, "until": "food_days >= reserve"}]
    members = [{"name": "Walker", "count": 5}]
    path = Path(__file__).parent / "packs" / f"{pack}.toml"
    return long_road(rules=str(path), party__orders=orders, party__members=members)


def to_calibrate(want):
    """The long road for three parties, with 48 hunting targets to find for a `want`."""
    tables = tomllib.loads(LONG_ROAD.read_text("utf-8"))
    company = tables["party"]
    all_day = {"do": "hunt", "who": "all", "until": "food_days >= 3 * reserve"}
    tables["party"] = [
        company | {"orders": [{"do": "trap"}, all_day]},
        {
            "name": "Scouts",
            "rations": 12,
            "members": [{"name": "Scout", "count": 2, "skills": {"hunt": 1}}],
            "orders": [all_day],
        },
        {
            "name": "Caravan",
            "rations": 48,
            "members": [{"name": "Guide", "skills": {"hunt": 3}}, {"name": "Drover", "count": 7}],
            "orders": [all_day],
        },
    ]
    asked = {"vary": {"values.hunt_target": "2:20"}, "by": ["terrain", "season"], "want": want}
    return hardtack.load(tables | {"calibrate": asked})


def _graded(richest, poorest):
    """A different figure for each terrain and season, evenly spaced."""
    terrains = "lush_forest woods grassland meadow hills field swamp scrub mountains tundra"
    terrains += " urban desert"
    return {
        terrain: {
            season: round(richest + (poorest - richest) * (4 * row + column) / 47, 3)
            for column, season in enumerate(("summer", "fall", "spring", "winter"))
        }
        for row, terrain in enumerate(terrains.split())
    }


def calibrate_by_odds():
    return to_calibrate({"pace_share": _graded(0.9, 0.6)})


def calibrate_by_simulation():
    return to_calibrate({"hours_worked": _graded(20, 60)})
