"""What must hold of any journey, on generated ones that use many features at once.

`HARDTACK_SEEDS=100:400 pytest tests/day/test_laws.py` tries other seeds, and more of them.
"""

import re
import tomllib
from copy import deepcopy
from datetime import date
from functools import cache
from itertools import combinations, permutations
from math import isclose
from textwrap import indent

import numpy as np
import pandas as pd
import pytest

import hardtack
from generated_journeys import LOOT_PRICE, ROLLED, WINDFALL, journey
from hardtack.backends.native.kernel import processor
from hardtack.day.program import Program, structure
from hardtack.engine.cohort import Job
from hardtack.engine.simulation import Simulation
from helpers import ROOT, SEEDS, run
from plain.ground import Ground
from plain.world import World

RUNS = 8
NUMBERING = ["leg", "node", "next_node", "along", "stop"]
NOT_MODELLED = {
    *NUMBERING,
    *("run", "party", "season", "bound_for", "circling", "fatigue", "weather", "mud", "resting"),
    *("lb_left_behind", "animals_lost", "animals_spent"),
}
FAR = 1e9
AFTER_A_STAY = "staying and not steering"
AFTER_THE_MARCH = "hours_marched > 0 and hours_left == 0"
"""Two ways to tell that a stop comes up at nightfall."""
COMMON_RULES = tomllib.loads((ROOT / "sim/hardtack/packs/common.toml").read_text("utf-8"))
RARE_CASES = (333, 486, 1161, 4018)
"""A way worsens overnight; a full party takes from a cache; the first way changes in a stay; new
gear both overloads a party and opens a better way."""
A_STAY_CUT_SHORT_AT_DUSK = 831


def seeds(for_each):
    """So many for each of `SEEDS`."""
    return range(int(SEEDS.start * for_each), int(SEEDS.stop * for_each))


def assert_same_day(row, other):
    def agree(one, another):
        if isinstance(one, str) or isinstance(another, str):
            return one == another
        return abs(min(one, FAR) - min(another, FAR)) < 1e-6

    differences = {
        name: (row[name], other[name]) for name in row if not agree(row[name], other[name])
    }
    assert not differences, f"on day {row['day']}: {differences}"


def assert_alike(log, other, ignoring=()):
    """A column that only one log has must be all 0."""
    columns = [name for name in dict.fromkeys([*log, *other]) if name not in ignoring]
    both = (each.reindex(columns=columns).to_dict("records") for each in (log, other))
    for rows in zip(*both, strict=False):
        assert_same_day(*({n: 0 if pd.isna(v) else v for n, v in row.items()} for row in rows))
    assert len(log) == len(other)


# The plain model.

modelled = cache(lambda seed: World(journey(seed)))


@pytest.mark.parametrize("seed", sorted({*seeds(3.6), *RARE_CASES}))
def test_a_plain_model_agrees_on_a_trip_without_dice(seed):
    world = modelled(seed)
    result = run(world.tables)
    for party, outcome in zip(world.parties, result.runs["outcome"], strict=True):
        log = result.days[result.days["party"] == party.keys["name"]]
        names = [n for n in log if n not in NOT_MODELLED and not n.startswith(("cost_", "food_"))]
        for row, plain in zip(log[names].to_dict("records"), party.log, strict=False):
            assert_same_day(row | {"at": row["at"] or "none"}, plain)
        if world.decided:
            assert (outcome, len(log)) == (party.outcome, len(party.log))


def test_the_usual_journeys_come_to_use_every_feature():
    worlds = [*map(modelled, range(36))]
    assert sum(world.decided for world in worlds) > 33
    grounds = {(w.tables["rules"], *w.tables.keys() & {"route", "ways", "map"}) for w in worlds}
    assert len(grounds) == 6 * 3
    assert any(len(world.parties) > 1 for world in worlds)
    parties = [party for world in worlds for party in world.parties]
    assert {party.outcome for party in parties} >= {"arrived", "turned_back", "timed_out"}
    assert any(party.expedition > 1 for party in parties)
    logged = {name for party in parties for row in party.log for name in row if row[name]}
    assert logged >= {
        *("stored", "gallons_gained", "fodder_used", "loot_sold", "coins"),
        *("hours_lost", "hours_build", "hours_push_on", "days_blocked", "gave_up"),
    }
    assert set().union(*(world.met for world in worlds)) >= {
        *("stay", "until", "leave", "take", "join", "dismiss", "cache", "prices", "each_day"),
        *("head_for", "turn_back", "make_camp", "headway", "gear", "mud", "animals", "members"),
        *("a skipped stop", "another way", "a lost day", "a replacement"),
        *("too much to carry", "spoilage"),
        *(f"an event by {what}" for what in ("march", "work", "night", "distance")),
    }


# Ledgers.


@cache
def with_dice(seed):
    tables = journey(seed, dice=True)
    tables["record"] |= {"spent": "cost" if "coins" in tables["party"][0] else "0"}
    tables["record"] |= {"held_up": "at != 'none' or blocked or condition == 0"}
    for place in tables.get("route") or tables["places"].values():
        if "name" in place or "route" not in tables:
            place["on_arrival"] = place.get("on_arrival", "") + "\nrations += 1d6"
    for party in tables["party"]:
        stops = [{"to": party["from"], verb: {"rations": "1d6"}} for verb in ("leave", "take")]
        party["journey"] = stops + party["journey"]
        add_echoes(party, AFTER_A_STAY, lambda stop: "stay" in stop)
    tables = marking_steering(tables)
    if "steering" in str(tables):
        tables["markers"]["steering"] = False
        tables["events"]["never"]["when"] += " or steering"
    return tables, run(tables, RUNS).days


def add_echoes(party, when, follows):
    """Follows stops with another at the same place, which is made only at nightfall."""
    journey = []
    for stop in party["journey"]:
        echo = {"to": stop["to"], "when": f"at == '{stop['to']}' and {when}"}
        journey += [stop, echo] if follows(stop) else [stop]
    if "expeditions" in party and follows(party["journey"][-1]):
        journey.insert(0, journey.pop())  # since a retreat makes the last stop at any hour
    party["journey"] = journey


def marking_steering(part):
    """A copy in which `steering` is true of a stop that comes up as `head_for` ends a stay."""
    if isinstance(part, dict):
        return {key: marking_steering(each) for key, each in part.items()}
    if isinstance(part, list):
        return [*map(marking_steering, part)]
    if isinstance(part, str):
        return re.sub(r"head_for = '\w+'", r"steering = true; \g<0>; steering = false", part)
    return part


def total(log, *names):
    return log.reindex(columns=names).fillna(0).sum(axis=1)


def assert_balances(log, name, first, gained, *gone):
    before = log.groupby("run")[name].shift(fill_value=first)
    np.testing.assert_allclose(before + gained - total(log, *gone), log[name], atol=1e-7)


@pytest.mark.parametrize("seed", sorted({*seeds(0.6), A_STAY_CUT_SHORT_AT_DUSK}))
def test_each_stock_coin_and_hour_is_accounted_for_daily(seed):
    tables, days = with_dice(seed)
    for party in tables["party"]:
        log = days[days["party"] == party["name"]]
        spent = "eaten", "wasted", "stored", "rations_paid"
        assert_balances(log, "rations", party["rations"], log["gathered"], *spent)
        for name in party.keys() & {"gallons", "fodder", "loot"}:
            spent = [f"{name}_{how}" for how in ("used", "wasted", "stored", "paid", "sold")]
            assert_balances(log, name, party[name], total(log, f"{name}_gained"), *spent)
            assert (log[name] >= 0).all()
        assert_balances(log, "distance", 0, log["marched"])
        if "coins" in party:
            earned = WINDFALL * log["event_windfall"] + LOOT_PRICE * total(log, "loot_sold")
            kept_or_spent = log.assign(coins=log["coins"] + log["spent"])
            assert_balances(kept_or_spent, "coins", party["coins"], earned)
        assert_hours_add_up(tables, log)


def assert_hours_add_up(tables, log):
    """Hours are idle only for a party that has stopped, or may march no more."""
    overtime = total(log, "hours_push_on", "hours_forced_march")
    used = total(log, "hours_worked", "hours_lost", "hours_marched")
    idle = tables["values"].get("day_hours", 8) + overtime - used
    assert (idle > -1e-7).all()
    if "make_camp" not in str(tables) and "day" not in tables:
        held_up = log["held_up"] + log.groupby("run")["held_up"].shift(fill_value=0)
        goes_on = (held_up == 0) & log.duplicated("run", keep="last")
        np.testing.assert_allclose(idle[goes_on], 0, atol=1e-7)


# What changes nothing. Each alters a journey, where it can.


def stay_0_at_nightfall(tables):
    for stop in (stop for party in tables["party"] for stop in party["journey"]):
        if stop.get("when", "").endswith((AFTER_A_STAY, AFTER_THE_MARCH)):
            stop["stay"] = 0


def reorder_the_ways(tables):
    for way in tables.get("ways", ()):
        way["between"] = way["between"][:: 1 if way.get("one_way") else -1]
    tables.get("ways", []).reverse()
    if "places" in tables:
        tables["places"] = dict(reversed(tables["places"].items()))
    if table := tables.get("map"):
        table["hexes"] = "\n".join(reversed(table["hexes"].splitlines()))
        table["edges"].reverse()


def split_the_legs(tables):
    """`[enter]` and `[leave]` run for each leg, so they are told to pass over the new places.

    Dice in them go by the number of the day's step, so a split would give them other luck.
    """
    legs = tables.get("route", tables.get("ways"))
    if not legs or re.search(r"\dd\d", str(tables.get("enter"))):
        return
    whole = ways_that_cannot_be_split(tables) if "ways" in tables else ()
    numbers = [n for n in reversed(range(len(legs))) if n not in whole]
    for n in numbers:
        leg, midway = legs[n], f"Midway{n}"
        first = {k: leg[k] for k in ("terrain", "water", "road", "tags", "one_way") if k in leg}
        if leg["distance"] == ROLLED:
            first["distance"], leg["distance"] = 4.63, "2d6 + 3.37"
        else:
            first["distance"] = leg["distance"] * 0.371
            leg["distance"] -= first["distance"]
        if "between" in leg:
            start, end = leg["between"]
            first["between"], leg["between"] = [start, midway], [midway, end]
        else:
            first["name"] = midway
        legs.insert(n, first)
    is_new = " or ".join(f"at == 'Midway{n}'" for n in numbers) or "false"
    for section in ("enter", "leave"):
        scripts = COMMON_RULES[section] | tables.get(section, {})
        tables[section] = {
            n: f"if not ({is_new}):\n{indent(s, '    ')}" for n, s in scripts.items()
        }


def ways_that_cannot_be_split(tables):
    """A way's dice go by the places that it joins, and a tie between ways by their steps."""
    ways = tables["ways"]
    whole = {n for n, way in enumerate(ways) if way["distance"] == ROLLED}
    averaged = [way | {"distance": 15} if n in whole else way for n, way in enumerate(ways)]
    ground = Ground({"ways": averaged}, {})
    for ends in permutations(ground.nodes, 2):
        for one, other in combinations(ground.paths(*ends), 2):
            if isclose(sum(s.distance for s in one), sum(s.distance for s in other)):
                whole |= {step.way for step in one} ^ {step.way for step in other}
    return whole


def add_ground_out_of_reach(tables):
    if "map" in tables:
        tables["map"]["hexes"] += "\n0108 grassland"
    if "ways" in tables:
        tables["ways"].insert(0, {"between": ["Aa", "Ab"], "terrain": "hills", "distance": 5})


def add_an_unrelated_party(tables):
    route = [{"terrain": "woods", "distance": 40}]
    others = {"name": "Others", "route": route, "rations": 9, "members": [{"name": "Ada"}]}
    tables["party"].insert(0, others)


def rename_a_record(tables):
    tables["record"] = {n.replace("home_in", "a_way_off"): f for n, f in tables["record"].items()}


CHANGES = [
    stay_0_at_nightfall,
    reorder_the_ways,
    split_the_legs,
    add_ground_out_of_reach,
    add_an_unrelated_party,
    rename_a_record,
]


def assert_nothing_changes(seed, changes):
    tables, days = with_dice(seed)
    tables = deepcopy(tables)
    for change in changes:
        change(tables)
    after = run(tables, RUNS).days.rename(columns={"a_way_off": "home_in"})
    after = after[after["party"] != "Others"]
    after = after.assign(at=after["at"].astype(str).replace(r"Midway\d+", "", regex=True))
    assert_alike(days, after, ignoring=[*NUMBERING, "circling", "held_up"])


@pytest.mark.parametrize("seed", seeds(0.6))
def test_what_should_change_nothing_does_not(seed):
    try:
        assert_nothing_changes(seed, CHANGES)
    except AssertionError:
        for change in CHANGES:  # to show which it is
            assert_nothing_changes(seed, [change])
        raise


@pytest.mark.parametrize("seed", seeds(0.2))
def test_a_stay_of_0_changes_nothing_for_a_party_that_arrives_at_nightfall(seed):
    """It is not yet nightfall if overtime, headway or `work` events are still to come."""
    tables = journey(seed, dice=True, without=["overtime", "headway"])
    for event in tables["events"].values():
        if "during" in event:
            event["during"] = [part for part in event["during"] if part != "work"] or ["night"]
    for place in tables.get("route") or tables["places"].values():
        if "name" in place or "route" not in tables:
            place["on_arrival"] = place.get("on_arrival", "") + "\nif day % 3 > 0: hours_left = 0"
    activities = hardtack.load(tables).rules.activities
    for party in tables["party"]:
        party["pace"] *= 3  # so that it gets to most of its stops
        party["turn_back"] = f"day > 6 and ({party.get('turn_back', 'false')})"
        party["orders"] = [o for o in party["orders"] if activities[o["do"]].timing != "overtime"]
        add_echoes(party, AFTER_THE_MARCH, lambda stop: not stop.keys() & {"stay", "until"})
    days = run(tables, RUNS).days
    stay_0_at_nightfall(tables := deepcopy(tables))
    assert_alike(days, run(tables, RUNS).days)


# Other ways to the same answer.


def at_steady_speeds(seed):
    """Its animals, gear, markers, load and season all tell on the speed, but none changes."""
    tables = journey(seed, without=["water", "markets", "caches", "waiting", "campaigns"])
    tables |= {"start": date(2028, 1, 1), "max_days": 50, "dusk": {}, "markers": {"mud": seed % 2}}
    tables["events"] = {"never": tables["events"]["never"]}
    tables["stocks"] = tables.get("stocks", {}) | {"rations": {"need": 0}, "fodder": {"need": 0}}
    tables["march"] = {n: f.replace("2 <= day", "99 <= day") for n, f in tables["march"].items()}
    tables.pop("leave", None)
    for place in tables.get("route") or tables["places"].values():
        for key in ("on_arrival", "each_day", "sell"):
            place.pop(key, None)
    party = tables["party"][0] | {"orders": [], "carry_lb": 500, "rations": 60, "keep": []}
    party["journey"] = [stop["to"] for stop in party["journey"] if stop["to"] != party["from"]]
    return tables | {"party": party | {"turn_back": f"day >= {2 + seed // 2 % 2}", "pace": 9}}


@pytest.mark.parametrize("seed", seeds(0.6))
def test_days_home_is_what_a_retreat_then_takes(seed):
    tables = at_steady_speeds(seed)
    result = run(tables)
    log, day = result.days, tables["values"].get("day_hours", 8)
    hours = min(day, tables.get("day", {}).get("march_hours", day))
    if result.runs["outcome"][0] != "turned_back":
        pytest.skip("It did not turn back, or found no way home.")
    still_to_march = log["hours_marched"].sum() - log["hours_marched"].cumsum()
    from_the_eve = log["gave_up"].shift(-1, fill_value=True)
    assert list(log["home_in"][from_the_eve]) == pytest.approx(
        [*still_to_march[from_the_eve] / hours]
    )


@pytest.mark.parametrize("seed", seeds(0.3))
def test_a_campaign_without_dice_equals_its_stops_written_out(seed):
    campaign = journey(seed, without=["turn_back", "end_trip", "campaigns", "head_for"])
    for stop in (stop for party in campaign["party"] for stop in party["journey"]):
        if "expedition" in stop.get("when", ""):
            del stop["when"]
    for party in campaign["party"]:
        party["pace"] *= 4  # so that it gets round more than once
        party["journey"].append({"to": party["from"]})
    written_out = deepcopy(campaign)
    for party, twin in zip(campaign["party"], written_out["party"], strict=True):
        party["expeditions"], twin["journey"] = 3, party["journey"] * 3
    assert_alike(
        run(campaign).days, run(written_out).days, ignoring=["expedition", "stop", "leg", "done_in"]
    )


@pytest.mark.parametrize("seed", seeds(0.1))
def test_a_cell_in_native_code_equals_the_same_trip_interpreted_alone(seed):
    base = hardtack.load(journey(seed, dice=True))
    changes = [{}, {"party.Reds.pace": 11, "party.Reds.rations": 7}, {"start": date(2027, 12, 20)}]
    cells = [*map(base.variant, changes)]
    cells = [cell for cell in cells if structure(cell) == structure(base)]
    together = Simulation(Program(cells), lanes=processor().lanes if processor() else 0)
    jobs = [Job(number, 0, 40) for number in range(len(cells))]
    swept = together.play(jobs, seed, together.choose(40 * len(jobs)))
    assert len(cells) > 1
    for cell, values in zip(cells, np.split(swept.values, len(cells), axis=1), strict=True):
        alone = Simulation(Program([cell]), lanes=0).play([Job(0, 0, 40)], seed)
        rows = {(p, c.name): row for (p, c), row in zip(alone.columns, alone.values, strict=True)}
        for (party, column), row in zip(swept.columns, values, strict=True):
            expected = rows.get((party, column.name), np.zeros(40))
            assert [*map(float.hex, row)] == [*map(float.hex, expected)], column.name
