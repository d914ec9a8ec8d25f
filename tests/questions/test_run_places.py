"""Who gets where and when, what depots hold, and what stops the rest, worked by hand."""

import re

import pandas as pd
import pytest

import hardtack
from helpers import assert_share, leg, run, trip

ADA = [{"name": "Ada"}]
DIES = "for member in everyone:\n    alive = false"


def way(one, other, distance=24, **more):
    return {"between": [one, other], "terrain": "grassland", "distance": distance, **more}


@pytest.fixture(scope="module")
def depot():
    """Porters leave 10 rations a day out. Two days later, Hikers draw 4 on their way to Peak."""
    porters = {"name": "Porters", "journey": [{"to": "Depot", "leave": {"rations": 10}}, "start"]}
    hikers = {"name": "Hikers", "start_day": 3}
    hikers["journey"] = [{"to": "Depot", "take": {"rations": 4}}, "Peak", "start"]
    parties = [{"rations": 20, "members": ADA} | party for party in (porters, hikers)]
    route = [leg(distance=24, name="Depot"), leg(distance=48, name="Peak")]
    return run({"start": "2027-02-26", "route": route, "party": parties}, 3)


def test_the_table_has_each_partys_dates_and_rations(depot, tmp_path):
    rows = depot.places.query("reached > 0").fillna(-1).to_numpy().tolist()
    assert rows == [
        ["Porters", "Depot", 1, 1, "2027-02-26", 10, -1, -1, 6],
        ["Hikers", "Depot", 1, 3, "2027-02-28", -1, 4, -1, 6],
        ["Hikers", "Peak", 1, 5, "2027-03-02", -1, -1, -1, -1],
    ]
    saved = hardtack.read(depot.save(tmp_path / "out"))
    pd.testing.assert_frame_equal(saved.places, depot.places)
    assert saved.answer == depot.answer
    assert depot.view_tables()[1].rows[0] == (
        "Porters",
        "Depot",
        "100%",
        "26 February",
        "10.0",
        "",
        "6.0",
    )


def test_the_answer_says_what_each_depot_held(depot):
    porters, hikers = (paragraph.partition(". ")[0] for paragraph in depot.answer)
    assert porters == (
        "Porters get back in every run, typically on 27 February, after leaving 10 rations at Depot"
    )
    assert hikers == (
        "Hikers set out on 28 February, reach Peak and get back in every run, typically on "
        "5 March, after taking 4 rations at Depot, with 6 to spare there"
    )


def test_more_reach_the_goal_than_come_home():
    party = {"from": "Inn", "journey": ["Cave", "Inn"], "rations": 9, "members": ADA}
    events = {"ogre": {"when": "day in [2, 4]", "chance": 0.5, "effect": DIES}}
    ways = [way("Inn", "Ford"), way("Ford", "Cave")]
    result = run({"ways": ways, "places": {"Ford": {}}, "party": party, "events": events}, 2000)
    reached = result.places.set_index("place")["reached"]
    assert reached["Ford"] == 1 and reached["Cave"] == result.runs["reached_cave"].mean()
    assert_share(result.runs["reached_cave"], 1 / 2)
    assert_share(result.runs["outcome"] == "arrived", 1 / 4)
    home = result.metrics()["estimate"]["arrived"]
    assert result.answer[0].startswith(
        f"Party reaches Cave in {reached['Cave']:.0%} of runs and arrives at Inn in {home:.0%},"
    )
    assert [trouble.verb for trouble in result.troubles("Party")] == ["lose someone", "perish"]


def test_the_event_that_turns_a_party_back_is_named():
    events = {"pass_closes": {"when": "day == 3", "effect": "turn_back = true"}}
    route = [leg(distance=24), leg("hills", 90, name="The pass")]
    road = trip(route=route, events=events, party={"rations": 9}, max_days=9)
    said = "It turns back because of “pass closes” in every run, on the leg “The pass”."
    assert said in run(road).answer[0]
    assert "on the leg “The pass”, because of “pass closes”," in hardtack.replay(road, 0).answer[0]


def test_a_party_with_no_way_on_is_said_to_be_blocked_and_where():
    scenario = {
        "max_days": 9,
        "ways": [way("Home", "Fork", 48), way("Fork", "Town", tags=["pass"])],
        "march": {"snow": "0 if 'pass' in tags and day >= 2 else 1"},
        "party": {"from": "Home", "journey": ["Fork", "Town"], "rations": 20, "members": ADA},
    }
    said = "It finds the way blocked in every run and runs out of its 9 days in every run, at Fork."
    assert said in run(scenario).answer[0]
    assert run(scenario).view_tables()[1].rows == [("Fork", "100%", "day 2"), ("Town", "0%", "")]
    assert (
        hardtack.replay(scenario, 0).answer[1]
        == "It finds the way blocked, starting on day 3, at Fork."
    )


def test_a_party_that_goes_in_circles_is_said_to_and_where():
    scenario = {
        "max_days": 30,
        "ways": [way("Home", "Mill", 48), way("Mill", "Town")],
        "places": {"Mill": {"on_arrival": "head_for = 'Home'"}},
        "party": {"from": "Home", "journey": ["Town"], "rations": 40, "members": ADA},
    }
    assert re.search(
        "It goes in circles in every run.* (at|between) (Home|Mill)", run(scenario).answer[0]
    )
    assert hardtack.replay(scenario, 0).answer[1].startswith("It goes in circles, starting on day")


def test_on_a_map_the_hex_in_which_a_party_is_blocked_is_named():
    scenario = {
        "max_days": 5,
        "map": {"hex": 12, "hexes": "0101 grass\n0102 meadow\n0103 mountain"},
        "march": {"snow": "0 if terrain == 'mountains' and day < 9 else 1"},
        "party": {"from": "0101", "journey": ["0103"], "rations": 9, "members": ADA},
    }
    said = "It finds the way blocked in every run and runs out of its 5 days in every run, at 0102."
    assert said in run(scenario).answer[0]


def test_what_the_partys_own_orders_use_up_is_no_trouble():
    party, orders = {"rations": 40, "animals": 2}, [{"do": "butcher", "when": "day == 2"}]
    road = trip(route=[leg(distance=96)], party=party, orders=orders, max_days=9)
    planned = run(road)
    assert planned.runs["animals_lost"][0] == 1 and planned.troubles("Party") == []
    lame = run(road | {"events": {"lame": {"when": "day == 3", "effect": "animals -= 1"}}})
    assert "It loses animals in every run, starting on day 3" in lame.answer[0]


@pytest.mark.parametrize("name", ["gave_up", "turned_back", "at", "bound_for", "first"])
def test_a_record_changes_no_word_of_the_answer_whatever_its_name(name):
    route = [leg(distance=24, name="Near"), leg(distance=216, name="Far")]
    party = {"rations": 3, "turn_back": "day >= 3 and 1d2 == 1"}
    plain = trip(route=route, party=party, max_days=9)
    recorded = plain | {"record": {name: {"ever": "day == 2"}}}
    assert run(recorded, 9).answer == run(plain, 9).answer
    assert hardtack.replay(recorded, 0).answer == hardtack.replay(plain, 0).answer


def test_food_that_rots_in_a_store_is_counted_and_missed():
    journey = [{"to": "Depot", "leave": {"rations": 7}}, {"to": "start", "stay": 3}]
    journey += [{"to": "Depot", "take": {"rations": 7}}]
    scenario = trip(
        route=[leg(distance=24, name="Depot")],
        values={"shelf_life": {"meat": 3}},
        party={"food_lb": {"meat": 65}, "journey": journey},
        max_days=20,
    )
    depot = run(scenario).places.set_index("place").loc["Depot"]
    assert depot[["left", "taken", "spoiled", "remaining"]].tolist() == [7, 0, 7, 0]
    assert "reaches Depot; finds no rations at Depot" in hardtack.replay(scenario, 0).diary


def test_a_party_that_is_sent_home_by_night_gets_back_and_turns_where_it_sleeps():
    panic = {"every_hours": 16, "during": "night", "when": "day == 2", "effect": "turn_back = true"}
    scenario = {
        "ways": [way("Town", "Ford"), way("Ford", "Mine", 96)],
        "events": {"panic": panic},
        "party": {"from": "Town", "journey": ["Mine", "Town"], "members": [{"name": "Ada"}]},
    }
    answer = " ".join(run(scenario, overrides={"party.rations": 9}).answer)
    assert (
        "never completes the journey" in answer and "every run, crossing the grassland." in answer
    )
    assert "on day 2, crossing the grassland, because" in hardtack.replay(scenario, 0).answer[0]
