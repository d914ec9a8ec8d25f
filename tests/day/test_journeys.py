"""Stops, forks, stores, retreats and straying, against answers worked by hand."""

import json
import re

import jsonschema
import numpy as np
import pandas as pd
import pytest

import hardtack
from hardtack.day.program import Program, legs_of, structure
from hardtack.errors import ScenarioError, ScenarioWarning
from hardtack.files.export import SCENARIO_FILE, standalone, to_toml
from hardtack.files.pack import built_in_names
from hardtack.questions.new import command as new
from hardtack.questions.run.party import PartyResult
from hardtack.questions.shared.living import Land, Spot
from hardtack.questions.shared.parameters import Parameters
from hardtack.questions.shared.survey import ProbeGround
from hardtack.results.troubles import camps
from helpers import assert_native_agrees, refusal
from journeys import FORK, ending, grass, line, one, trip, walker, way

THERE_AND_BACK = [{"to": "end", "stay": 3}, "start"]


@pytest.mark.parametrize(
    ("ground", "party", "right"),
    [
        (line(48), {"journey": THERE_AND_BACK}, ("arrived", 7, 96)),
        (line(36), {"journey": [{"to": "end", "stay": 0}, "start"]}, ("arrived", 4, 72)),
        (line(36), {"journey": ["end", "start"]}, ("arrived", 3, 72)),
        (line(24), {"journey": [{"to": "end", "stay": "1 + 1"}, "end"]}, ("arrived", 3, 24)),
        (line(240), {"turn_back": "day >= 3"}, ("turned_back", 4, 96)),
        (line(24, 24, 96), {"turn_back": "day >= 3"}, ("turned_back", 4, 96)),
        (line(240), {"turn_back": True}, ("turned_back", 1, 0)),
        # At dawn on day 4 it has 2 rations, and is 3 days from home.
        (line(240), {"turn_back": "food_days < days_home", "rations": 5}, ("turned_back", 6, 144)),
        (line(48), {"journey": THERE_AND_BACK, "turn_back": "day >= 6"}, ("arrived", 7, 96)),
        (line(48), {"journey": THERE_AND_BACK, "turn_back": "day >= 4"}, ("turned_back", 5, 96)),
        (FORK, {"from": "A", "journey": "B"}, ("arrived", 3, 60)),
        (FORK, {"from": "A", "journey": "B", "way_cost": "distance"}, ("arrived", 3, 36)),
        (FORK, {"from": "A", "journey": [{"to": "B", "when": "rations > 60"}, "C"]},
         ("arrived", 2, 30)),
        # From 24 along the mountains, going on round by C would take 3.5 days.
        (FORK, {"from": "A", "journey": "B", "way_cost": "distance", "turn_back": "day == 2"},
         ("turned_back", 2, 24)),
        ({"ways": [way("A", "B", 48, one_way=True)]},
         {"from": "A", "journey": "B", "turn_back": "day == 2"}, ("arrived", 2, 48)),
        ({"ways": [way("A", "B", 48, one_way=True), way("B", "C", 96), way("B", "A", 72)]},
         {"from": "A", "journey": "C", "turn_back": "day == 2"}, ("turned_back", 5, 120)),
    ],
)  # fmt: skip
def test_known_answers(ground, party, right):
    assert ending(one(ground, **party)) == right


def test_hexes_are_as_far_apart_as_on_paper_and_cells_share_a_program():
    pairs = [("0101", to) for to in ("0201", "0202", "0303", "0501")] + [("0201", "0102")]
    base = hardtack.load(trip(grass(5), from_="0101", journey="0201"))
    cells = [base.variant({"party.from": a, "party.journey": [{"to": b}]}) for a, b in pairs]
    assert len({structure(cell) for cell in cells}) == 1
    assert [hardtack.run(c, runs=1).runs["distance"][0] for c in cells] == [6, 12, 18, 24, 6]
    swept = hardtack.sweep(base, {"party.journey.1.to": ["0202", "0501", 303]}, runs=2).table
    assert swept["distance"].tolist() == [12, 24, 18]


@pytest.mark.parametrize("shut", ["season == 'winter'", "date >= '2027-12-01' and month != 3"])
def test_the_way_is_chosen_by_the_date_of_setting_out(shut):
    rules = {"march": {"snow": f"0 if terrain == 'mountains' and {shut} else 1"}}
    ways = [way("A", "B", 24, "mountains"), way("A", "B", 72)]
    scenario = trip(rules | {"ways": ways, "start": "2027-06-01"}, from_="A", journey="B")
    table = hardtack.sweep(scenario, {"start": ["2027-11-20", "2028-02-27"]}, runs=1).table
    assert table[["days", "distance"]].to_numpy().tolist() == [[2, 24], [3, 72]]
    # With no other way, it waits out the last three days of February.
    alone = scenario | {"ways": ways[:1], "start": "2028-02-27"}
    assert ending(hardtack.run(alone, runs=1).runs.iloc[0]) == ("arrived", 5, 24)


def test_a_store_is_neither_wasted_nor_gathered():
    stops = [{"to": "A", "leave": {"rations": 10}}, "B", {"to": "A", "take": {"rations": 10}}]
    row = one(line(24, 24), rations=20, journey=[*stops, "start"])
    assert row[["days", "rations_left", "wasted", "gathered"]].tolist() == [4, 16, 0, 0]


def test_parties_share_a_store_where_food_goes_on_ageing():
    def taken(start_day):
        lays = [{"to": "A", "leave": {"rations": 4}}]
        parties = [
            walker(name="Support", rations=0, food_lb={"meat": 65}, journey=lays),
            walker(name="Main", start_day=start_day, journey=[{"to": "A", "take": {"rations": 9}}]),
        ]
        tables = line(24, values={"shelf_life": {"meat": 3}}, party=parties)
        return -hardtack.run(tables, runs=1).runs["stored"][1]

    assert [taken(3), taken(4)] == [4, 0]


def test_two_hexes_with_one_label_have_a_store_each():
    stops = [{"to": "0102", "leave": {"rations": 5}}, {"to": "0104", "take": {"rations": 5}}]
    ground = grass(4, '0102 "Hut"\n0104 "Hut"')
    with pytest.warns(ScenarioWarning, match="finds no rations at Hut to take"):
        assert one(ground, from_="0101", journey=stops)["stored"] == 5


def test_a_label_with_a_curly_apostrophe_is_matched_by_a_plain_one():
    ground = grass(2, '0102 "Crow’s Nest"', record={"x": 'at == "Crow\'s Nest"'})
    assert one(ground, from_="0101", journey="Crow's Nest")["x"] == 1


@pytest.mark.parametrize(
    "ground",
    [
        {"ways": [way("A", "B", 48, "swamp2")]},
        {
            "map": {
                "hex": 48,
                "hexes": '0101 grass "A"\n0102 lake "B"',
                "terrain": {"lake": "swamp2"},
            }
        },
    ],
)
def test_a_new_terrain_of_a_way_or_hex_is_no_typo(ground):
    scenario = trip(ground | {"values": {"speed": {"swamp2": 2}}}, from_="A", journey="B")
    result = hardtack.run(scenario, runs=1)
    assert (result.runs["days"][0], result.about.notes) == (1, [])


def test_a_party_that_lays_a_store_for_another_is_not_racing_it():
    lays = [{"to": "A", "leave": {"rations": 10}}, "start"]
    takes = ["B", {"to": "A", "take": {"rations": 10}}, "start"]
    parties = [walker(name="Support", journey=lays), walker(name="Main", journey=takes)]
    result = hardtack.run(line(24, 24, party=parties), runs=1)
    assert "first" not in result.runs and "winner" not in str(result)
    provided = [PartyResult(result, name).provided for name in result.parties]
    assert provided == [{"carried": 50}, {"carried": 50, "stores": 10}]
    parties = [
        walker(name="Light", journey=["A", "start"]),
        walker(name="Own", journey=lays + takes),
    ]
    assert hardtack.run(line(24, 24, party=parties), runs=1).runs["first"].tolist() == [True, False]


ABOUT_PLACES = {
    "events": {
        "toll": {"when": "at == 'C' or hex == '0101'", "effect": "pass"},
        "fright": {"when": "day == 2", "effect": "head_for = 'A'"},
    }
}


def test_shared_rules_may_name_a_place_that_is_only_on_another_partys_ground():
    scout = walker(name="Scout", route=[{"terrain": "grassland", "distance": 72}])
    parties = [walker(name="Main", from_="A", journey="B"), scout]
    runs = hardtack.run(FORK | ABOUT_PLACES | {"party": parties}, runs=1).runs
    assert runs["distance"].tolist() == [24 + 24 + 60, 72]
    with pytest.raises(ScenarioError, match="no place called d"):
        hardtack.run(FORK | {"record": {"x": "at == 'D'"}, "party": parties}, runs=1)


def test_living_off_the_land_is_measured_far_from_any_place():
    def paces(ground, when, **plan):
        orders = [{"do": "hunt", "hours": 4, "when": when}]
        spot = Spot(
            hardtack.load(trip(ground, orders=orders, **plan)), ProbeGround("woods"), "summer"
        )
        return Land([spot], 0).own[0].distance

    rules = {"dawn": {"quit": "turn_back = day == 5"}} | ABOUT_PLACES
    journey = paces(FORK | rules, "food_days < days_home + 4", from_="A", journey="B")
    assert journey == paces(line(24), "food_days < 4") > 0


def test_troubles_are_placed_by_where_the_party_really_was():
    stops = [{"to": "B", "when": False}, "C", {"to": "A", "stay": 1}]
    result = hardtack.run(trip(FORK, from_="A", journey=stops, rations=2), runs=1)
    assert re.search(r"starves in every run, starting on day \d+, at A\.", str(result))
    assert camps(result.days, result.legs)[1]["name"].tolist() == ["the journey"]
    result = hardtack.run(trip(FORK, from_="A", journey="B", rations=0), runs=1)
    assert "starting on day 1, crossing the grassland on the way to B." in str(result)
    assert camps(result.days, result.legs)[1]["name"].tolist() == ["C", "B"]
    result = hardtack.run(trip(line(120, 120), turn_back="day == 5", rations=4), runs=1)
    assert "starting on day 5, crossing the grassland on the way back" in str(result)


def test_solve_does_not_buy_safety_with_retreats():
    # One run in five loses 2 rations on the first morning. With under 5 in all, it gives up.
    ground = line(
        72, events={"rats": {"when": "day == 1", "chance": 0.2, "effect": "rations -= 2"}}
    )
    scenario = trip(ground, turn_back="food_days < days_to_go")
    assert hardtack.solve(scenario, {"party.rations": "0:9"}, "hungry <= 0", runs=200).value == 5


def test_a_sweep_tells_of_retreats_and_cost():
    scenario = trip(line(72), coins=99, outfit="2 * rations", turn_back="food_days < days_to_go")
    result = hardtack.sweep(scenario, {"party.rations": [1, 4]}, runs=2)
    assert {"turned_back", "cost"} <= {*result.metrics}
    assert result.table[["cost", "coins_left"]].to_numpy().tolist() == [[2, 97], [8, 91]]


def test_a_map_may_have_a_packs_own_waters(tmp_path):
    def wet(rows):
        (tmp_path / "a.csv").write_text(f"hex,terrain,water\n101,grass\n{rows}\n104,grass")
        ground = {"map": {"hex": 24, "file": str(tmp_path / "a.csv")}, "waters": {"oasis": "palms"}}
        return one(ground | {"record": {"x": "water == 'oasis'"}}, from_="0101", journey="0104")[
            "x"
        ]

    assert wet("102,grass,Oasis\n103,grass oasis") == 2
    with pytest.raises(ScenarioError, match='hex 0102 has the water "oasys". Did you mean "oasis"'):
        wet("102,grass,oasys\n103,grass")


def test_a_retreat_picks_up_the_store_that_it_passes():
    stops = [{"to": "A", "leave": {"rations": 9}}, "B", {"to": "A", "take": {"rations": 9}}]
    row = one(line(24, 240), rations=20, journey=stops, turn_back="day == 3")
    assert (row["outcome"], row["gave_up"], row["rations_left"]) == ("turned_back", True, 16)


@pytest.mark.parametrize(
    ("first", "ground", "stored"),
    [
        ({}, {}, 3),
        ({"stay": 3}, {}, 3),
        ({"stay": 3, "take": {"rations": 1}}, {}, 2),
        ({}, {"dusk": {"fright": "turn_back = true"}}, 3),
    ],
)
def test_a_retreat_that_begins_at_a_store_does_each_take_once(first, ground, stored):
    stops = [{"to": "A", "leave": {"rations": 9}} | first, "B", {"to": "A", "take": {"rations": 6}}]
    row = one(line(24, 240, **ground), journey=stops, turn_back="day == 2")
    assert (*ending(row), row["stored"]) == ("turned_back", 2, 48, stored)


@pytest.mark.parametrize("keeps", [4, 5])
def test_a_store_used_on_the_last_night_of_a_stay_keeps_the_age_of_food(keeps):
    def taken(leaving, start_day, *taking):
        hunter = walker(name="Hunter", rations=2, food_lb={"meat": 65}, journey=leaving)
        other = walker(name="Other", start_day=start_day, journey=list(taking))
        tables = line(24, values={"shelf_life": {"meat": keeps}}, party=[hunter, other])
        return -hardtack.run(tables, runs=1).runs["stored"].iloc[1]

    leave, take = {"to": "A", "leave": {"rations": 9}}, {"to": "A", "take": {"rations": 9}}
    at_night = [{"to": "A", "stay": 0}, leave]
    assert [taken(at_night, day, take) for day in (keeps, keeps + 1)] == [9, 2]
    stays = [{"to": "A", "stay": days} for days in (keeps - 1, keeps)]
    assert [taken([leave], 1, stay, take) for stay in stays] == [9, 2]


@pytest.mark.parametrize("keeps", [{}, {"meat": 4}])
def test_a_party_takes_no_more_heavy_food_than_it_can_carry(keeps):
    laying = [{"to": "A", "leave": {"rations": 30}}]
    hunter = walker(name="Hunter", rations=0, food_lb={"meat": 260}, journey=laying)
    taking = [{"to": "A", "take": {"rations": 20}}, "B"]
    other = walker(name="Other", rations=0, carry_lb=52, journey=taking)
    tables = line(24, 24, values={"shelf_life": keeps}, party=[hunter, other])
    row = hardtack.run(tables, runs=1).runs.iloc[1]
    # It arrives at nightfall, so it also takes the ration that it eats there.
    assert (row["stored"], row["wasted"]) == pytest.approx((-52 / 6.5 - 1, 0))


def test_a_party_that_turns_back_at_home_at_dusk_needs_no_further_day():
    ground = line(24, 24, dusk={"fright": "turn_back = day == 2"})
    assert ending(one(ground, journey=["A", "start", "B"])) == ("turned_back", 2, 48)


def test_a_detour_ends_a_stay_only_if_there_is_a_way_and_may_end_the_journey():
    sent = {"dawn": {"sent": "if day == 3:\n  head_for = 'A'"}, "record": {"left": "distance_left"}}
    days = hardtack.run(trip(line(12, 36, **sent), journey=[{"to": "B", "stay": 5}]), runs=1).days
    assert days[["distance", "left"]].to_numpy().tolist() == [[24, 24], [48, 0], [72, 12], [84, 0]]
    ground = {"ways": [way("A", "B", 24, one_way=True), way("B", "C", 24)], **sent}
    assert ending(one(ground, from_="A", journey=[{"to": "B", "stay": 3}, "C"]))[1] == 5


def test_a_party_on_a_detour_with_only_home_left_does_not_turn_back():
    ground = line(24, 48, dawn={"sent": "if day == 2:\n  head_for = 'B'"})
    assert ending(one(ground, journey=["A", "start"], turn_back="day == 3")) == ("arrived", 6, 144)


def test_a_party_turned_back_at_the_end_of_a_step_has_reached_that_hex():
    ground = {"map": {"hex": 12, "hexes": "0101 mountain\n0102 grass\n0103 grass"}}
    ground["places"] = {"Inn": {"at": "0102", "resupply": {"rations": 5}}}
    ground["events"] = {"fright": {"every_distance": 12, "effect": "turn_back = true"}}
    row = one(ground, from_="0101", journey="0103")  # 4 hours out, and 8 back into the mountains
    assert (*ending(row), row["gathered"]) == ("turned_back", 2, 24, 5)


def test_headway_is_not_saved_up_through_a_halt():
    rolled = {"march": {"ground": 0}, "dawn": {"progress": "headway += 2"}}
    assert ending(one(line(2, 6, **rolled), journey=[{"to": "A", "stay": 2}, "B"]))[1] == 6
    rolled["events"] = {"storm": {"when": "day == 2", "effect": "make_camp = true"}}
    assert ending(one(line(2, 6, **rolled)))[1] == 5


def test_formulas_see_where_the_party_is():
    names = ["days_home", "distance_home", "days_to_go", "distance_left"]
    record = {f"r{n}": name for n, name in enumerate([*names, "at == 'C'", "'inn' in tags"])}
    ground = {"ways": [way("A", "C", 24, "mountains"), way("C", "B", 36)], "record": record}
    ground["places"] = {"C": {"tags": "inn"}}
    days = hardtack.run(trip(ground, from_="A", journey=["B", "C"]), runs=1).days
    assert days[list(record)].to_numpy()[:4].tolist() == [
        [1, 12, 4, 84, 0, 0],
        [2, 24, 3, 72, 1, 1],
        [3, 48, 2, 48, 0, 0],
        [3, 48, 1, 24, 0, 0],
    ]


def test_a_party_camps_in_the_hex_that_it_has_reached():
    ground = {"map": {"hex": 24, "hexes": "0101 grass\n0102 meadow\n0103 field"}}
    ground["record"] = {"here": "hex == '0102' and terrain == 'meadow'"}
    assert one(ground, from_="0101", journey="0103")["here"] == 1


@pytest.mark.parametrize(
    ("section", "script", "right"),
    [
        ("dawn", "turn_back = day == 2", ("turned_back", 2, 48)),
        ("dawn", "if day == 3:\n  head_for = 'A'", ("arrived", 6, 144)),
        ("enter", "make_camp = true", ("arrived", 6, 96)),
        ("dusk", "if day == 2:\n  end_trip = 'arrived'", ("arrived", 2, 48)),
        ("dusk", "if day == 2:\n  end_trip = 'turned_back'", ("turned_back", 2, 48)),
        ("dawn", "headway += 8", ("arrived", 3, 96)),
        ("dawn", "if day == 1:\n  headway -= 48", ("arrived", 6, 96)),
        # These are the script's own names.
        ("dawn", "stray = 4\nat = stray\nhours_left -= at", ("arrived", 8, 96)),
    ],
)
def test_scripts_steer(section, script, right):
    lengths = (12, 84) if "make_camp" in script else (24, 72)
    assert ending(one(line(*lengths, **{section: {"own": script}}))) == right


def test_a_script_cannot_turn_back_a_party_that_is_on_its_last_leg_home():
    ground = line(48, dawn={"fright": "turn_back = day == 4"})
    assert ending(one(ground, journey=["end", "start"])) == ("arrived", 4, 96)
    assert ending(one(ground, journey=["end", "start", "end"])) == ("turned_back", 4, 96)


def test_a_journey_in_progress_ends_by_a_roll():
    ground = line(1000, dusk={"end": "if 1d4 == 4:\n  end_trip = 'arrived'"})
    days = hardtack.run(trip(ground, pace=1, rations=500), runs=2000).runs["days"]
    assert days.mean() == pytest.approx(4, abs=0.3)


def test_events_come_up_by_hours_and_by_distance():
    events = {
        "watch": {"every_hours": 3, "effect": "pass"},
        "league": {"every_distance": 10, "effect": "pass"},
        "coin": {"every_hours": 1, "chance": 0.5, "effect": "pass"},
    }
    runs = hardtack.run(trip(line(25, 35, events=events)), runs=500).runs
    # Two days of 8 hours and one of 4.
    assert set(runs["event_watch"]) == {2 + 2 + 1}
    assert set(runs["event_league"]) == {6}
    assert runs["event_coin"].mean() == pytest.approx(10, abs=0.4)
    assert runs["event_coin"].var() == pytest.approx(5, abs=1)


def test_an_event_of_the_march_takes_hours_from_it():
    ground = line(63, events={"bog": {"every_hours": 4, "effect": "hours_left -= 1"}})
    result = hardtack.run(trip(ground), runs=1)
    assert result.days["marched"].tolist() == [21, 21, 21]
    assert result.days["hours_marched"].tolist() == [7, 7, 7]


@pytest.mark.parametrize(("rest", "days", "cost"), [(4, 3, 0), (6, 4, 24)])
def test_work_beyond_the_cap_on_marching_is_free(rest, days, cost):
    ground = line(72, day={"hours": 12, "march_hours": 8})
    row = one(ground, orders=[{"do": "rest", "hours": rest}])
    assert (row["days"], row["cost_rest"]) == (days, cost)


def test_a_lost_party_steps_into_each_wrong_hex_alike():
    ground = grass(5, values={"getting_lost": True, "lost_chance": {"grassland": 1}}, max_days=1)
    scenario = trip(ground, from_="0303", journey="0301", pace=6)
    days = hardtack.run(scenario, runs=1000).days
    names = Program([hardtack.load(scenario)]).parties[0].position.graph.grid.names
    shares = days["node"].map(names.__getitem__).value_counts(normalize=True)
    assert set(shares.index) == {"0202", "0203", "0304", "0402", "0403"}
    assert shares.to_numpy() == pytest.approx(0.2, abs=0.04)


def random_map(seed):
    rng = np.random.default_rng(seed)
    words = rng.choice(["grass", "grass", "forest", "mountain", "lake", "lava"], (7, 7))
    words[0], words[:, -1] = "grass", "forest"
    rows = [f"{c + 1:02}{r + 1:02} {word}" for (c, r), word in np.ndenumerate(words)]
    stops = [{"to": "0107", "leave": {"rations": "1d6"}}, {"to": "0707", "stay": "1d3"}]
    stops += [{"to": "0107", "take": {"rations": 4}}, "0101"]
    party = walker(from_="0101", journey=stops, rations=14, turn_back="food_days < days_home")
    party["orders"] = [{"do": "forage", "when": "food_days < 8"}]
    return {
        "map": {"hex": 6, "hexes": "\n".join(rows)},
        "values": {"getting_lost": True},
        "events": {"ford": {"every_distance": 9, "chance": 0.2, "effect": "headway += 1d4 - 3"}},
        "record": {"wet": " or ".join(f"hex == '{r[:4]}'" for r in rows if r[5] == "l")},
        "party": [party | {"name": "One"}, party | {"name": "Two", "start_day": 2}],
    }


@pytest.mark.parametrize("seed", range(2))
def test_on_generated_maps_food_balances_and_nobody_enters_closed_ground(seed):
    runs = (result := hardtack.run(random_map(seed), runs=40)).runs
    spent = runs[["eaten", "wasted", "stored", "rations_left"]].sum(axis=1)
    np.testing.assert_allclose(spent, 14 + runs["gathered"])
    assert runs.groupby("run")["stored"].sum().min() >= -1e-9
    assert not runs["wet"].any()
    assert result.nodes["passable"][result.steps["head"][result.trail["step"]]].all()
    assert runs["distance"].nunique() > 3


def test_a_cell_of_a_sweep_strays_as_it_does_alone():
    base = hardtack.load(random_map(3) | {"record": {}})
    vary = {
        "party.One.way_cost": ["time", "unlimited if terrain == 'mountains' else time"],
        "values.speed.mountains": [0.5, 0],
    }
    table = hardtack.sweep(base, vary, runs=30).table.query("party == 'One'")
    for row in table.to_dict("records"):
        cell = base.variant({key: row[key] for key in vary})
        runs = hardtack.run(cell, runs=30, log_runs=0).runs
        assert row["distance"] == pytest.approx(runs.query("party == 'One'")["distance"].mean())
    assert table["distance"].nunique() > 2


def test_native_code_plays_a_map_as_the_interpreter_does():
    assert_native_agrees([hardtack.load(random_map(7))], runs=48)


@pytest.mark.parametrize("seed", range(3))
def test_a_line_gives_the_same_runs_as_a_network_and_as_a_plan(seed):
    rng = np.random.default_rng(seed)
    terrains = rng.choice(["woods", "hills", "desert", "grassland", "swamp"], 3).tolist()
    waters = rng.permutation(["none", "none", "river"]).tolist()
    legs = zip(terrains, rng.integers(1, 50, 3).tolist(), waters, strict=True)
    inn = {"resupply": {"rations": "1d4"}, "on_arrival": "rations -= 1d2"}
    route = [{"terrain": t, "distance": d, "water": w} for t, d, w in legs]
    ways = [leg | {"between": ["ABCD"[n], "ABCD"[n + 1]]} for n, leg in enumerate(route)]
    route[1] |= inn
    rules = {"values": {"getting_lost": True}, "enter": {"toll": "hours_left -= 1d2"}}
    party = {"rations": 3, "gallons": 2, "orders": [{"do": "hunt", "when": "food_days < 2"}]}
    plain, *others = (
        hardtack.run(trip(rules | ground, **party, **plan), runs=60).runs
        for ground, plan in (
            ({"route": route}, {}),
            ({"route": route}, {"journey": "end"}),
            ({"ways": ways, "places": {"C": inn}}, {"from": "A", "journey": "D"}),
        )
    )
    for runs in others:
        pd.testing.assert_frame_equal(
            runs.drop(columns="reached_d", errors="ignore"), plain, check_exact=True
        )


def test_the_planned_legs_follow_the_best_way():
    scenario = hardtack.load(trip(FORK, from_="A", journey=["B", "C"]))
    legs = legs_of(scenario, scenario.trip.party[0])
    assert [(leg.name, leg.distance) for leg in legs] == [("C", 30), ("B", 30), ("C", 30)]


ISLANDS = {"map": {"hex": 6, "hexes": "0101 grass\n0102 grass\n0103 lake\n0104 grass"}}


@pytest.mark.parametrize(
    ("ground", "party", "message"),
    [
        (FORK, {"from": "A", "journey": "Dungeon"}, "journey.1.to.*no such place"),
        (FORK, {"journey": "B"}, "party.from is missing"),
        (FORK, {"from": "A"}, "party.journey is missing"),
        (FORK | line(5), {}, "route and ways are both given"),
        (
            FORK | {"places": {"Inn": {}}},
            {"from": "A", "journey": "B"},
            "places.inn.*no such place",
        ),
        (FORK, {"from": "A", "journey": "B", "way_cost": "rations"}, "before the trip"),
        (ISLANDS, {"from": "0101", "journey": "0104"}, "cannot be reached from"),
        (ISLANDS, {"from": "0101", "journey": "0103"}, "a lake, so nobody"),
        ({"map": {"hex": 6, "file": "none.txt"}}, {}, "no such file"),
        ({"map": {"hex": 6, "file": "realm.png"}}, {}, "picture"),
        (line(5), {"journey": [{"to": "end", "leave": {"ration": 1}}]}, "no such stock"),
        (ISLANDS | {"places": {"Mill": {}}}, {"from": "0101", "journey": "0102"}, "Give its hex"),
        (line(5, dawn={"x": "head_for = 'Z'"}), {}, "no such place"),
        (line(5, events={"x": {"every_hours": 0, "effect": "pass"}}), {}, "above 0"),
    ],
)
def test_one_clear_message(ground, party, message):
    with pytest.raises(ScenarioError, match=message):
        one(ground, **party)


def test_a_length_may_be_a_formula_and_is_the_same_on_the_way_back():
    ground = line("2 * stage", "1d4 * 12", values={"stage": 12})
    runs = hardtack.run(trip(ground, journey=["end", "start"]), runs=100).runs
    assert set(runs["distance"]) == {2 * (24 + 12 * face) for face in (1, 2, 3, 4)}
    swept = hardtack.sweep(
        trip(line("stage", values={"stage": 1})), {"values.stage": [24, 72]}, runs=2
    )
    assert swept.table["days"].tolist() == [1, 3]


def test_distances_home_and_to_go_are_those_that_were_rolled():
    names = {"home": "distance_home", "days_back": "days_home", "left": "distance_left"}
    tables = trip(line("1d2 * 30", "1d3 * 20", record=names), journey=["end", "A"])
    result = hardtack.run(tables, runs=40)
    days = result.days.merge(result.runs[["run", "distance"]], on="run", suffixes=("", "_in_all"))
    assert days["distance_in_all"].nunique() == 6
    np.testing.assert_allclose(days["left"], days["distance_in_all"] - days["distance"], atol=1e-9)
    out = days[days["stop"] == 1]
    np.testing.assert_allclose(out[["home", "days_back"]], out[["distance"]].to_numpy() / [1, 24])


@pytest.mark.parametrize(
    "rations", ["days_to_go", "distance_left / 24", "4 * (at == 'C' and terrain == 'field')"]
)
def test_what_a_party_starts_with_may_depend_on_its_journey(rations):
    ground = {"ways": [way("A", "B", 24), way("B", "C", "2 * 12", "field")]}
    row = one(ground, from_="C", journey=["A", "C"], rations=rations)
    assert (row["days"], row["eaten"], row["rations_left"]) == (4, 4, 0)


def test_sensitivity_takes_no_hex_for_a_number():
    tables = trip(grass(2, places={"Inn": {"at": "0201"}}), from_="0101", journey="0202")
    used = Parameters(hardtack.load(tables)).in_use()
    assert "map.hex" in used
    assert not [path for path in used if path.endswith((".from", ".to", ".at"))]


def test_places_that_share_a_hex_are_all_visited_and_roll_apart():
    places = {name: {"at": "0102", "resupply": {"rations": "1d2"}} for name in ("A", "B", "C")}
    tables = trip(grass(3, places=places), from_="0101", journey="0103")
    assert set(hardtack.run(tables, runs=80).runs["gathered"]) == {3, 4, 5, 6}


def test_way_cost_sees_the_tags_of_the_place_that_a_step_leads_to():
    shy = "time * (9 if 'haunted' in tags else 1)"
    ground = grass(3, places={"Barrow": {"at": "0102", "tags": "haunted"}})
    assert one(ground, from_="0101", journey="0103", way_cost=shy)["distance"] == 18
    ground = {"ways": [way("A", "H", 6), way("H", "B", 6), way("A", "B", 48)]}
    ground["places"] = {"H": {"tags": "haunted"}}
    assert one(ground, from_="A", journey="B", way_cost=shy)["distance"] == 48


def test_a_negative_resupply_fills_a_cache():
    route = [{"terrain": "grassland", "distance": 24, "resupply": {"rations": -8}}]
    with pytest.raises(ScenarioError, match="give this place a cache"):
        one({"route": route})
    assert one({"route": [route[0] | {"cache": "hut"}], "caches": {"hut": {}}})["stored"] == 8


def test_a_results_folder_holds_its_map(tmp_path):
    realm, out = tmp_path / "realm.csv", tmp_path / "out"
    realm.write_text("hex,terrain\n101,grass\n102,mountain\n103,grass\n")
    scenario = trip({"map": {"hex": 12, "file": str(realm)}}, from_="0101", journey="0103")
    hardtack.sweep(scenario, {"party.pace": [12, 24]}, runs=2, out=out)
    realm.unlink()
    assert ending(hardtack.run(out / "scenario.toml", runs=1).runs.iloc[0]) == ("arrived", 2, 24)


def test_an_edited_map_makes_another_scenario_file(tmp_path):
    def saved(terrain):
        (tmp_path / "realm.txt").write_text(f"0101 grass\n0102 {terrain}\n")
        ground = {"map": {"hex": 6, "file": str(tmp_path / "realm.txt")}}
        return standalone(hardtack.load(trip(ground, from_="0101", journey="0102")))[SCENARIO_FILE]

    assert saved("hill") == saved("hill") != saved("swamp")


def test_progress_needs_no_speed():
    ground = line(10, march={"ground": 0}, dawn={"progress": "headway += 3"})
    assert ending(one(ground)) == ("arrived", 4, 10)


@pytest.mark.parametrize("rules", built_in_names())
def test_every_game_goes_there_and_back_on_a_map(rules):
    scenario = trip(grass(3, rules=rules), from_="0101", journey=["0303", "0101"])
    assert ending(hardtack.replay(scenario).runs.iloc[0])[::2] == ("arrived", 36)


def test_members_join_and_leave_at_stops():
    members = [
        {"name": "Ada"},
        {"name": "Porter", "count": 2},
        {"name": "Guide", "joins_later": True},
    ]
    stops = [{"to": "A", "dismiss": "Porter", "join": "Guide"}, "B"]
    row = one(line(36, 36), members=members, journey=stops)
    assert (row["eaten"], row["deaths"]) == (3 + 4 + 2, 0)


BRANCHES = [("A", "N", 24), ("N", "Z", 24), ("A", "S", 48), ("S", "Z", 48)]


@pytest.mark.parametrize(("rations", "days"), [(50, 2), (9, 4)])
def test_a_fork_that_another_has_cut_off_is_skipped(rations, days):
    ground = {"ways": [way(*each, one_way=True) for each in BRANCHES]}
    ground["dawn"] = {"reckon": "if day == 1: cost += days_to_go"}
    stops = [{"to": "N", "when": "rations > 9"}, {"to": "S", "when": "rations < 60"}, "Z"]
    party = {"from_": "A", "rations": rations, "coins": 0}
    row = one(ground, journey=stops, **party)
    assert (*ending(row), row["cost"]) == ("arrived", days, 24 * days, days)
    assert sum(leg.distance for leg in legs_of_first(trip(ground, journey=stops, **party))) == 48
    for wrong in ([stops[0], "S"], ["N", stops[1]]):
        with pytest.raises(ScenarioError, match='cannot be reached from "N"'):
            one(ground, journey=wrong, **party)


def legs_of_first(tables):
    scenario = hardtack.load(tables)
    return legs_of(scenario, scenario.trip.party[0])


def test_the_outfit_includes_what_is_left_at_home():
    stops = [{"to": "start", "leave": {"rations": 20}}, "end"]
    assert one(line(24), coins=0, outfit="rations", journey=stops)["cost"] == 50


@pytest.mark.parametrize(
    ("factor", "days"),
    [
        ("0.25 if at == 'A' else 1", 2),
        ("0.25 if muddy else 1", 2),
        ("0 if at == 'A' and day < 3 else 1", 4),
        ("0 if muddy and day < 3 else 1", 4),
    ],
)
def test_a_place_holds_a_party_but_does_not_slow_it_beyond(factor, days):
    formulas = {"muddy": "'mud' in tags"} if "muddy" in factor else {}
    ground = line(12, 36, march={"town": factor}, formulas=formulas)
    assert one(ground | {"places": {"A": {"tags": ["mud"]}}})["days"] == days


def test_a_diary_tells_of_a_retreat():
    told = str(hardtack.replay(trip(line(24, 96), turn_back="day == 3")))
    assert "turns back on day 3, on the leg “B”, and gets home on day 4" in told
    assert "Day 2: grassland, summer, A\n" in told and "Journey: turns back for start." in told


def test_new_copies_an_examples_map_and_the_schema_takes_a_journey(tmp_path, monkeypatch):
    tables = trip({"map": {"hex": 6, "file": "realm.txt"}}, from_="0101")
    tables["party"]["journey"] = [{"to": "0102", "stay": 1}, "0101"]
    (tmp_path / "realm.txt").write_text("0101 grass\n0102 grass\n")
    (tmp_path / "crawl.toml").write_text(to_toml(tables))
    monkeypatch.setattr(new, "examples", lambda: {"crawl": tmp_path / "crawl.toml"})
    (own := tmp_path / "own").mkdir()
    copy = new.new(own / "mine", example="crawl")
    assert ending(hardtack.run(copy, runs=1).runs.iloc[0]) == ("arrived", 3, 12)
    jsonschema.validate(tables, json.loads((own / new.SCHEMA_FILE).read_text()))


def test_too_many_goals_for_a_map_are_refused_at_once(monkeypatch):
    # Each of the two parties has four stops and a home, on 49 hexes.
    monkeypatch.setattr("hardtack.limits.GOAL_HEXES", 10 * 49)
    hardtack.load(random_map(0))
    monkeypatch.setattr("hardtack.limits.GOAL_HEXES", 10 * 49 - 1)
    assert "there are 10 goals, and the limit is 9" in refusal(random_map(0))
