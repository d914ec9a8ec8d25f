"""Seasons of expeditions, markets and parties that wait, against answers worked by hand."""

import pandas as pd
import pytest

import hardtack
from helpers import refusal, run
from journeys import daily, ending, line, one, played, trip, walker, way

DELVE = [{"to": "Cave", "stay": 1}, {"to": "Village", "stay": 2}]


def valley(miles=24, **rules):
    places = {"Cave": {"each_day": "loot += 100"}, "Village": {"sell": {"loot": 1}}}
    ways = [way("Village", "Cave", miles)]
    return {"ways": ways, "places": places, "stocks": {"loot": {}}, **rules}


def delvers(**keys):
    return {"from_": "Village", "journey": DELVE, "loot": 0, "coins": 0, **keys}


def test_a_season_is_the_journey_made_again_and_again():
    row = one(valley(), **delvers(expeditions=3))
    assert ending(row) == ("arrived", 15, 144)
    assert row[["coins_left", "takings", "loot_sold", "expeditions"]].tolist() == [300] * 3 + [3]


def test_a_retreat_ends_only_that_expedition():
    row = one(valley(48), **delvers(expeditions=2, turn_back="day == 2"))
    assert (*ending(row), row["retreats"], row["coins_left"]) == ("arrived", 11, 144, 1, 100)
    assert "gave_up" not in row


def test_a_party_that_is_always_sent_home_runs_out_of_expeditions():
    ground = valley(48, enter={"fright": "turn_back = true"})
    row = one(ground, **delvers(expeditions=5, journey=["Cave", "Village"]))
    assert (row["outcome"], row["retreats"], row["distance"]) == ("turned_back", 5, 0)


def test_a_retreat_from_a_journey_that_ends_elsewhere_sets_out_again_from_home():
    log = daily(line(48), "expedition", "marched", expeditions=2, turn_back="day == 2")
    assert log == [[1, 24], [2, 24], [2, 24], [2, 24]]


@pytest.mark.parametrize(
    ("goal", "made", "retired"), [(200, 2, True), (300, 3, True), (999, 3, False)]
)
def test_a_party_retires_when_it_is_rich(goal, made, retired):
    row = one(valley(), **delvers(expeditions=3, retire=f"coins >= {goal}"))
    assert (*ending(row)[:2], row["expeditions"], row["retired"]) == (
        "arrived",
        5 * made,
        made,
        retired,
    )


def test_a_stop_can_ask_which_expedition_it_is():
    ground = valley()
    ground["ways"] = [*ground["ways"], way("Village", "Tomb", 48)]
    forks = [{"to": "Cave", "when": "expedition < 3"}, {"to": "Tomb", "when": "expedition >= 3"}]
    row = one(ground, **delvers(expeditions=3, journey=[*forks, "Village"]))
    assert ending(row) == ("arrived", 2 + 2 + 4, 192)


def test_expeditions_that_are_skipped_on_one_day_roll_apart():
    stops = [{"to": "Cave", "when": "1d2 == 1"}, "Village"]
    runs = played(valley(), 200, **delvers(expeditions=4, journey=stops)).runs
    assert (runs["distance"] / 48).mean() == pytest.approx(2, abs=0.3)


PORTERS = [{"name": "Ada"}, {"name": "Porter", "count": 2, "hp": 3}]
TRAP = "for member in everyone:\n    if full.hp == 3:\n        alive = false"


def test_the_dead_are_replaced_before_the_party_shops_and_still_count():
    ground = valley()
    ground["places"]["Cave"]["on_arrival"] = TRAP
    ground["places"]["Village"]["resupply"] = {"rations": "max(9 * need - rations, 0)"}
    stops = [DELVE[0], DELVE[1] | {"replace": "Porter"}]
    result = played(ground, **delvers(expeditions=2, journey=stops, members=PORTERS, rations=2))
    assert result.days["alive"].tolist() == [1, 1, 3, 3, 3] * 2
    assert result.days["rations"].tolist()[:5] == [1, 0, 24, 21, 18]
    assert result.runs[["deaths", "deaths_by_cave"]].to_numpy().tolist() == [[4, 4]]
    assert result.summary.set_index("metric").loc["deaths", "high"] >= 4


def test_a_fresh_member_has_none_of_the_harm_of_the_one_before():
    ground = valley(
        rules="bx", events={"x": {"when": "day == 1", "effect": "for member in everyone: hp -= 3"}}
    )
    stops = [DELVE[0], DELVE[1] | {"replace": "Porter"}]
    members = played(ground, **delvers(expeditions=1, journey=stops, members=PORTERS)).members
    assert members.query("member == 'Porter 1'")["hp"].tolist() == [0, 0, 3, 3, 3]


def test_lodging_is_paid_for_each_day_of_a_stay_and_loot_is_sold_before_buying():
    inn = {"sell": {"loot": 2}, "each_day": "pay(coins, 3)"}
    inn |= {"resupply": {"rations": 4}, "prices": {"rations": 5}}
    ground = line(24, stocks={"loot": {}}, places={"A": inn})
    log = daily(ground, "coins", loot=50, coins=0, journey=[{"to": "A", "stay": 2}])
    assert log == [100 - 20, 80 - 3 - 5, 72 - 3]


@pytest.mark.parametrize(
    ("stop", "days"),
    [
        ({"until": "day >= 4"}, 4),
        ({"until": "day >= 9", "stay": 2}, 4),
        ({"until": "day >= 3", "stay": 9}, 3),
        ({"until": True}, 2),
    ],
)
def test_a_stay_ends_at_the_dawn_on_which_its_until_holds(stop, days):
    assert one(line(24, 24), journey=[{"to": "A", **stop}, "B"])["days"] == days


@pytest.mark.parametrize("order", [1, -1])
def test_one_party_waits_for_another_whichever_is_listed_first(order):
    wait = {"to": "Camp", "until": "parties.Scouts.at == 'Camp'"}
    parties = [walker(name="Keepers", from_="Home", journey=[wait, "Home"])]
    parties += [walker(name="Scouts", pace=6, from_="Home", journey="Camp")]
    runs = run({"ways": [way("Home", "Camp", 24)], "party": parties[::order]}).runs
    assert dict(zip(runs["party"], runs["days"], strict=True)) == {"Keepers": 5, "Scouts": 4}
    assert "first" not in runs


def test_a_party_is_seen_as_it_was_last_night_even_before_it_sets_out():
    seen = {"food": "parties.late_ones.rations", "heads": "parties['Late ones'].alive"}
    seen["home"] = "parties.late_ones.at == 'start'"
    parties = [walker(name="Late ones", start_day=2, rations=9), walker(name="Slow", pace=12)]
    days = run(line(48, party=parties, record=seen)).days.query("party == 'Slow'")
    assert days[[*seen]].to_numpy().tolist() == [[9, 1, 1], [9, 1, 1], [8, 1, 0], [7, 1, 0]]


@pytest.mark.parametrize(
    ("party", "message"),
    [
        ({"journey": [{"to": "Cave", "until": "parties.Scuots.alive"}]}, "no party called scuots"),
        ({"journey": [{"to": "Cave", "until": "parties.Party.fatigue"}]}, "at, alive and stocks"),
        ({"journey": [{"to": "Cave", "until": "parties.Party"}]}, "parties.party.at"),
        ({"journey": [{"to": "Cave", "until": "parties.Party.at == 'Cvae'"}]}, 'mean "cave"'),
        ({"journey": [{"to": "Cave", "replace": "Adda"}]}, 'no such member. Did you mean "Ada"'),
        ({"retire": "coins > 9"}, "expeditions = 10"),
        ({"expeditions": 101}, "100"),
    ],
)
def test_one_clear_message(party, message):
    assert message in refusal(trip(valley(), **delvers(**party)))


def test_a_campaign_is_the_same_stops_written_out():
    ground = valley(30, values={"shelf_life": {"processed": 9}})
    ground["places"]["Village"] |= {"resupply": {"rations": 7}, "prices": {"rations": 2}}
    party = delvers(rations=4, members=[{"name": "Ada", "wage": 1}])
    season = played(ground, **party, expeditions=4).days
    written = played(ground, **party | {"journey": DELVE * 4}).days
    same = written.columns.drop("stop")
    pd.testing.assert_frame_equal(season[same], written[same])


def test_the_number_of_expeditions_can_be_swept():
    table = hardtack.sweep(
        trip(valley(), **delvers(expeditions=1)), {"party.expeditions": [1, 4]}, runs=2
    ).table
    assert table[["days", "takings"]].to_numpy().tolist() == [[5, 100], [20, 400]]


def test_the_table_of_expeditions():
    ground = valley(48)
    ground["places"]["Village"]["each_day"] = "pay(coins, 5)"
    ground["places"]["Cave"]["on_arrival"] = TRAP
    party = delvers(expeditions=4, turn_back="day == 2", retire="coins > 150", members=PORTERS)
    table = played(ground, **party).expeditions.drop(columns="party")
    assert table.to_dict("list") == {
        "expedition": [1, 2, 3],
        "began": [1, 1, 1],
        "reached_cave": [0, 1, 1],
        "reached_village": [1, 1, 1],
        "retreated": [1, 0, 0],
        "lost_someone": [0, 1, 0],
        "days": [4, 7, 7],
        "takings": [0, 100, 100],
        "cost": [10, 10, 10],
    }


def test_the_answer_tells_of_the_season():
    ground = valley(48)
    ground["places"]["Cave"]["on_arrival"] = TRAP
    party = delvers(expeditions=4, turn_back="day == 2", retire="coins > 150", members=PORTERS)
    assert played(ground, **party).answer == [
        "Party retires in every run, typically after 3 expeditions, on day 18, with 200 coins. "
        "It loses someone at Cave in every run, with 2 deaths a season on average. "
        "It retreats from 33% of expeditions."
    ]
    story = hardtack.replay(trip(ground, **party), 0)
    assert story.answer[0] == (
        "In run 0, Party retires on day 18, after 3 expeditions and 1 retreat, with 200 coins."
    )
    assert "sells 100 loot" in story.diary


def test_a_pack_says_what_is_sold_and_what_hiring_costs():
    ground = valley(values={"hiring_fee": 7}, day={"sell": "min(offered, 30 * unit_price)"})
    ground["places"]["Cave"]["on_arrival"] = TRAP
    stops = [DELVE[0], {"to": "Village", "replace": "Porter"}]
    row = one(ground, **delvers(journey=stops, members=PORTERS))
    assert row[["loot_left", "cost", "coins_left"]].tolist() == [70, 14, 30 - 14]


def test_a_way_that_is_entered_again_is_drawn_as_far_as_each_try_got():
    party = delvers(expeditions=2, turn_back="day == 4 or day == 10")
    assert played(valley(96), **party).trail["covered"].tolist() == [0.75, 0.25]


def test_a_sweep_has_the_same_columns_however_many_cells_share_a_program():
    season = trip(valley(), **delvers(expeditions=2))
    one_cell, two = (hardtack.sweep(season, {"party.pace": p}, runs=2) for p in ([24], [24, 12]))
    assert list(one_cell.table) == list(two.table)


def test_the_explorer_tells_of_the_season_as_run_does():
    season = hardtack.load(trip(valley(), **delvers(expeditions=2)))
    assert hardtack.explore(season, runs=5).result.answer == hardtack.run(season, 5).answer


@pytest.mark.parametrize("order", [1, -1])
def test_a_party_that_waits_for_supplies_takes_them_before_it_goes(order):
    wait = {"to": "Camp", "until": "parties.Mules.at == 'Camp'", "take": {"rations": 10}}
    mules = {"to": "Camp", "leave": {"rations": 10}}
    parties = [walker(name="Envoy", from_="Home", journey=[wait, "Home"])]
    parties += [walker(name="Mules", pace=12, from_="Home", journey=[mules])]
    runs = run({"ways": [way("Home", "Camp", 24)], "party": parties[::order]}).runs
    assert runs.set_index("party").loc["Envoy", ["days", "rations_left"]].tolist() == [3, 57]


def test_the_last_meal_in_town_belongs_to_the_expedition_that_ends_there():
    """Each has three meals in the Village at 2 coins, and pays 10 to enter the way each time."""
    ground = valley(enter={"toll": "pay(coins, 10)"})
    ground["places"] = {"Village": {"resupply": {"rations": 1}, "prices": {"rations": 2}}}
    stops = ["Cave", DELVE[1]]
    result = played(ground, **delvers(expeditions=3, journey=stops, rations=0, coins=500))
    assert result.expeditions["cost"].tolist() == [2 * 10 + 3 * 2] * 3


def test_an_expedition_that_ends_at_dawn_has_no_share_in_that_day():
    journey = [{"to": "Cave", "stay": 0}, {"to": "Village", "until": "day % 5 == 1"}]
    table = played(valley(), **delvers(journey=journey, expeditions=3)).expeditions
    assert table["days"].tolist() == [5, 5, 6]


def test_two_stops_at_one_place_both_have_their_numbers():
    journey = [{"to": "Village", "when": "expedition == 2"}, *DELVE]
    table = played(valley(), **delvers(journey=journey, expeditions=2)).expeditions
    assert table[["reached_village_1", "reached_village_3"]].to_numpy().tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [("true", "turned_back"), ("at == 'Cave'", "turned_back"), ("loot > 0", "arrived")],
)
def test_a_season_of_retreats_arrives_only_if_it_gets_somewhere(rule, outcome):
    journey = [{"to": "Cave", "stay": 3}, "Village"]
    row = one(valley(), **delvers(journey=journey, expeditions=2, turn_back=rule))
    assert row[["outcome", "retreats"]].tolist() == [outcome, 2]
