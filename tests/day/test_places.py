"""What is underfoot at a place, what happens there, and stores; against answers worked by hand."""

import pandas as pd
import pytest

import hardtack
from helpers import refusal, run
from journeys import daily, ending, grass, line, one, played, trip, walker, way

SWAMP_THEN_ROAD = [way("A", "B", 12, "swamp"), way("B", "C", 24, road=True)]


def test_a_stay_of_0_at_nightfall_changes_nothing():
    ground = {"ways": SWAMP_THEN_ROAD, "values": {"getting_lost": True}}
    stays, passes = (
        played(ground, 200, from_="A", journey=[stop, "C"]).runs
        for stop in ({"to": "B", "stay": 0}, "B")
    )
    assert passes["days"].nunique() > 2
    pd.testing.assert_frame_equal(stays, passes)


@pytest.mark.parametrize(
    ("rules", "party"),
    [({}, {"turn_back": "at == 'B'"}), ({"dusk": {"fright": "turn_back = at == 'B'"}}, {})],
)
def test_a_party_that_turns_back_at_a_junction_wakes_on_the_way_home(rules, party):
    ground = {"ways": SWAMP_THEN_ROAD, "values": {"getting_lost": True}}
    hunt = {"from_": "A", "orders": [{"do": "hunt", "hours": 4}]}
    planned = played(ground, 200, journey=["B", "A"], **hunt).runs
    retreat = played(ground | rules, 200, journey=["C"], **hunt, **party).runs
    assert retreat[["days", "gathered"]].equals(planned[["days", "gathered"]])


@pytest.mark.parametrize("order", [1, -1])
def test_a_stay_is_on_the_way_that_led_there_or_at_the_start_on_the_way_out(order):
    ways = [way("A", "B", 24, "meadow"), way("B", "C", 24, "field"), way("C", "D", 24)][::order]
    stops = [{"to": "B", "stay": 1}, {"to": "C", "stay": 1}, "D"]
    log = played({"ways": ways}, from_="B", journey=stops).days
    assert log["terrain"].tolist() == [*["field"] * 4, "grassland"]


@pytest.mark.parametrize(
    ("ground", "party"),
    [
        (line(12, 12), {}),
        ({"ways": [way("A", "B", 12), way("B", "C", 12)]}, {"from_": "A", "journey": "C"}),
        (grass(3), {"from_": "0101", "journey": "0103"}),
    ],
)
def test_every_step_is_entered(ground, party):
    rules = {"markers": {"steps": {"start": 0, "result": True}}, "enter": {"count": "steps += 1"}}
    assert one(ground | rules, **party)["steps"] == 2


def test_the_textbook_jeep_crossing():
    ways = [way("Base", "One", 12), way("One", "Two", 20), way("Two", "Far", 60)]
    ground = {"ways": ways, "stocks": {"rations": {"lb": 1}}}
    ground["places"] = {"Base": {"resupply": {"rations": 60}}}

    def stop(to, verb, rations):
        return {"to": to, verb: {"rations": rations}}

    top_up = stop("One", "take", 12)
    stops = [stop("One", "leave", 36), "Base", top_up, stop("Two", "leave", 20), top_up, "Base"]
    stops += [top_up, stop("Two", "take", 20), "Far"]
    row = one(ground, pace=1, rations=60, carry_lb=60, from_="Base", journey=stops)
    assert row[["days", "half_days", "starving_days", "wasted"]].tolist() == [180, 0, 0, 0]


@pytest.mark.parametrize(("first", "eaten", "cost"), [(48, 8, 4), (36, 8, 4), (0.001, 6, 2)])
def test_whoever_is_paid_for_a_day_is_fed(first, eaten, cost):
    members = [{"name": "Ada"}, {"name": "Porter", "count": 2, "wage": 1}]
    stops = [{"to": "A", "dismiss": "Porter"}, "B"]
    row = one(line(first, 96 - first), members=members, coins=9, journey=stops)
    assert (row["eaten"], row["cost"]) == (eaten, cost)


MARKET = {"resupply": {"rations": "max(10 - rations, 0)"}, "prices": {"rations": 2}}


def test_a_party_sells_before_it_buys_and_buys_its_meals_during_a_stay():
    ground = line(24, 24, places={"A": MARKET | {"on_arrival": "coins += 100"}})
    row = one(ground, rations=1, coins=0, journey=[{"to": "A", "stay": 15}, "B"])
    # Nine on arriving, and a meal on each of the 15 days after that.
    assert row[["half_days", "starving_days", "cost", "rations_left"]].tolist() == [0, 0, 48, 8]


def test_meals_are_bought_in_the_starting_town_and_by_a_party_with_no_room_for_them():
    ground = line(24, places={"start": MARKET}, stocks={"loot": {"lb": 1}})
    party = {"rations": 0, "coins": 7, "loot": 10, "carry_lb": 10}
    log = daily(ground, "fed", "coins", journey=[{"to": "start", "stay": 3}], **party)
    assert log == [[1, 5], [1, 3], [1, 1], [0.5, 0]]


def test_an_offer_stands_through_a_stay_but_is_made_only_once():
    well = line(24, 24, places={"A": {"resupply": {"gallons": 5}}})
    log = daily(well, "watered", gallons=2, journey=[{"to": "A", "stay": 7}])
    assert log == [1] * 7 + [0]


def test_food_ages_in_a_cache_as_in_any_store():
    hut = {"cache": "hut", "resupply": {"rations": "-8 if day < 2 else 99"}}
    ground = line(24, 48, caches={"hut": {"rations": 3}}, places={"A": hut})

    def found(days):
        keeps = {"values": {"shelf_life": {"meat": days}}}
        party = {"rations": 0, "food_lb": {"meat": 6.5 * 20}, "journey": ["B", "start"]}
        return one(ground | keeps, **party)["food_resupply"]

    assert (found(5), found(4)) == (3 + 8, 3)


def test_a_stop_leaves_food_in_the_places_cache():
    ground = line(24, 24, caches={"hut": {}}, places={"A": {"cache": "hut", "resupply": {}}})
    parties = [walker(name="First", journey=[{"to": "A", "leave": {"rations": 7}}])]
    parties += [walker(name="Second", journey=[{"to": "A", "take": {"rations": 9}}])]
    assert run(ground | {"party": parties}).runs["stored"].tolist() == [7, -7]


@pytest.mark.parametrize(("name", "taken"), [(None, 0), ("Depot", -10)])
def test_parties_on_different_routes_share_only_places_with_one_name(name, taken):
    def party(who, distance, verb):
        leg = {"terrain": "grassland", "distance": distance} | ({"name": name} if name else {})
        return walker(name=who, route=[leg], journey=[{"to": "end", verb: {"rations": 10}}])

    runs = run({"party": [party("X", 8, "leave"), party("Y", 48, "take")]}).runs
    assert runs["stored"].tolist() == [10, taken]


def test_dice_do_not_go_by_how_the_ground_is_written():
    rules = {"places": {"B": {"on_arrival": "rations -= 2d6", "resupply": {"rations": "1d8"}}}}
    rules["enter"] = {"toll": "rations -= 1d4"}
    ways = [way("A", "B", "2d6 * 5"), way("B", "C", "2d6 * 5"), way("X", "Y", "1d4")]
    hexes = '0101 grass "A"\n0201 grass "B"\n0301 grass "C"'
    for grounds in (
        [{"ways": ways}, {"ways": ways[::-1]}],
        [{"map": {"hex": 6, "hexes": text}} for text in (hexes, f"{hexes}\n0109 grass")],
    ):
        first, second = (played(g | rules, 30, from_="A", journey="C").runs for g in grounds)
        assert first["wasted"].nunique() > 5
        pd.testing.assert_frame_equal(first, second)


def test_a_party_that_nobody_joins_has_everyone_in_it():
    guided = walker(name="Guided", journey=[{"to": "end", "join": "Guide"}])
    guided["members"] = [{"name": "Ada"}, {"name": "Guide", "joins_later": True}]
    members = run(line(48, party=[guided, walker(name="Plain")])).members
    assert members.query("party == 'Plain'")["in_party"].tolist() == [True, True]


def test_there_is_no_distance_left_after_arriving():
    ground = line(24, places={"A": {"on_arrival": "headway -= 4"}}, record={"x": "distance_left"})
    assert one(ground)["x"] == 0


def test_scripts_use_pay_and_lose_and_results_tell_them_apart():
    script = "use(fuel, 6)\npay(fuel, 2)\nlose(fuel, 1)\nfuel -= 3\npay(coins, 5)\nlose(coins, 9)"
    ground = line(48, stocks={"fuel": {}}, dawn={"spend": script})
    row = one(ground, fuel=19, coins=100)
    ledger = ["fuel_used", "fuel_paid", "fuel_wasted", "fuel_left", "cost", "coins_left"]
    assert row[ledger].tolist() == [12, 3, 4, 0, 10, 72]
    assert "Name a stock first" in refusal(trip(line(24, dawn={"toll": "pay(5, coins)"})))


def test_what_is_needed_only_on_some_days_is_no_cargo_on_the_others():
    stocks = {"sacks": {"lb": 1, "need": "alive if day % 7 == 0 else 0"}, "goods": {"lb": 1}}
    row = one(line(24, stocks=stocks), rations=0, sacks=5, goods=5, carry_lb=6)
    assert (row["sacks_left"], row["goods_left"]) == (5, 1)


def test_coins_that_have_a_weight_still_pay_wages_and_prices():
    ground = line(240, stocks={"coins": {"lb": 0.005}}, record={"lb": {"last": "load"}})
    ground["places"] = {"A": MARKET}
    members = [{"name": "Ada"}, {"name": "Porter", "count": 2, "wage": 2}]
    row = one(ground, members=members, rations=30, coins=1000)
    assert row[["cost", "coins_left", "lb"]].tolist() == pytest.approx([54, 946, 7 * 4.5 + 4.73])


def test_a_run_says_which_stops_it_reached():
    scenario = trip(line(24, 96), journey=["B", "A"], turn_back="day == 3 and 1d2 == 1")
    runs = hardtack.run(scenario, runs=40).runs
    assert runs["reached_a"].all() and (runs["reached_b"] == ~runs["gave_up"]).all()
    assert {ending(row) for _, row in runs.iterrows()} == {
        ("arrived", 9, 216),
        ("turned_back", 4, 96),
    }


def test_a_way_is_not_entered_again_for_a_new_goal_that_lies_along_it():
    ground = line(12, 12, enter={"toll": "rations -= 1"}, dawn={"call": "head_for = 'A'"})
    assert daily(ground, "wasted") == [2]


def test_a_party_that_an_order_turns_back_is_on_the_way_home_for_the_next():
    activities = {
        "scout": {"attempt": "turn_back = at == 'B'"},
        "wade": {"attempt": "rations += terrain == 'swamp'"},
    }
    ground = {"ways": SWAMP_THEN_ROAD, "activities": activities}
    orders = [{"do": do, "when": "day == 2"} for do in activities]
    assert daily(ground, "gathered", from_="A", journey=["C"], orders=orders) == [0, 1, 0]


def test_a_retreat_in_a_campaign_does_the_take_of_its_last_stop_once():
    stops = [
        {"to": "start", "leave": {"rations": 20}},
        "A",
        {"to": "start", "take": {"rations": 5}},
    ]
    row = one(line(48), journey=stops, expeditions=1, turn_back="day == 2")
    assert (row["retreats"], row["stored"]) == (1, 15)


def test_a_retreat_takes_from_the_store_that_it_stands_at_whichever_way_it_was_facing():
    """It ends day 1 at A, bound for C, which lies beyond its home."""
    ground = {"ways": [way("H", "A", 24), way("H", "C", 24)], "caches": {"hut": {"rations": 9}}}
    ground["places"] = {"A": {"cache": "hut", "resupply": {"rations": 0}}}
    stops = ["A", "C", {"to": "A", "take": {"rations": 4}}]
    row = one(ground, from_="H", journey=stops, turn_back="day == 2")
    assert (row["outcome"], row["stored"]) == ("turned_back", -4)


def test_a_stay_before_setting_out_is_not_on_the_way_to_a_stop_that_was_skipped():
    stops = [{"to": "A", "when": "day > 1"}, {"to": "B", "stay": 0}, "C"]
    assert daily({"ways": SWAMP_THEN_ROAD}, "terrain", from_="B", journey=stops)[0] == "grassland"


def test_rounding_error_does_not_take_a_party_away_from_a_place_at_nightfall():
    ground = line(24 - 1e-12, 24, max_days=1)
    assert daily(ground, "at", journey=["A", "B"]) == ["A"]


def test_the_way_out_is_underfoot_before_the_party_sets_out():
    ground = {"ways": [way("A", "B", 9, "swamp"), way("A", "C", 9)]}
    ground["day"] = {"set_out": "if terrain == 'grassland': rations += 5"}
    stops = [{"to": "A", "leave": {"rations": "3 if terrain == 'grassland' else 0"}}, "C"]
    assert daily(ground, "gathered", "stored", from_="A", journey=stops) == [[5, 3]]


@pytest.mark.parametrize(
    ("ending", "taken"), [("turn_back = true", 4), ("end_trip = 'turned_back'", 0)]
)
def test_a_retreat_takes_from_a_store_but_a_trip_that_ends_there_does_not(ending, taken):
    ground = line(12, 12, caches={"hut": {"rations": 9}})
    ground["route"][0] |= {"cache": "hut", "resupply": {"rations": 0}, "on_arrival": ending}
    assert one(ground, journey=["B", {"to": "A", "take": {"rations": 4}}])["stored"] == -taken
