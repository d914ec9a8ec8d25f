"""Money, load, desertion and turning back in a run's answer and on its route, worked by hand."""

import pytest

import hardtack
from hardtack.display.page import charts_of
from hardtack.questions.replay.result import chosen_run
from helpers import leg, run, trip


def nights(result):
    """The days of run 0 on which each trouble strikes."""
    first = (result.days["run"] == 0).to_numpy()
    days = result.days["day"]
    return {each.name: list(days[each.nights & first]) for each in result.strikes("Party")}


def test_spending_is_no_trouble_but_debt_is():
    members = [{"name": "Ada"}, {"name": "Porter", "wage": 2}]
    road = trip(
        route=[leg(distance=96)], members=members, party={"rations": 9, "coins": 8}, max_days=9
    )
    paid, owing = run(road, 2), run(hardtack.load(road, {"party.coins": 5}), 2)
    assert paid.answer == [
        "Party arrives in every run, typically on day 4 and at a cost of 8 coins. "
        "It never goes hungry, and nobody dies."
    ]
    assert "It ends in debt in every run, starting on day 3. Nobody dies." in owing.answer[0]
    assert nights(owing) == {"debt": [3, 4]}
    assert charts_of(owing)[2].name == "stock_coins"


def test_a_load_that_is_too_heavy_leads_and_a_record_is_no_trouble():
    party, record = {"rations": 20, "carry_lb": 45}, {"merry": {"ever": "day == 1"}}
    result = run(trip(route=[leg(distance=48)], party=party, record=record, max_days=9), 2)
    assert "It leaves things behind in every run, starting on day 1. Nobody" in result.answer[0]
    assert nights(result) == {"overloading": [1]}
    assert charts_of(result)[2].name == "load"
    assert ["count as merry", "100%"] in [row[:2] for row in result.view_tables()[0].rows]


def test_one_who_leaves_is_not_shown_as_a_death():
    members = [{"name": "Ada"}, {"name": "Bram", "wage": 1}, {"name": "Cora", "wage": 2}]
    night = {
        "go": "if wage == 1:\n    in_party = false\nif wage == 2 and day == 3:\n    alive = false"
    }
    road = trip(
        route=[leg(distance=96)], members=members, night=night, party={"rations": 20}, max_days=9
    )
    assert nights(run(road, 2)) == {"death": [3]}


def test_trouble_is_placed_before_and_after_turning_back():
    route = [leg(distance=24, name="Near"), leg(distance=216, name="Far")]
    road = trip(route=route, party={"rations": 3, "turn_back": "day >= 3"}, max_days=9)
    result = run(road, 2)
    assert nights(result) == {"turning back": [2], "hunger": [4], "starvation": [4]}
    assert result.answer == [
        "Party never arrives, and typically covers 96 miles in 4 days. "
        "It turns back in every run, on the leg “Far”. It starves in every run, starting on day 4, "
        "crossing the grassland on the way back, but nobody dies."
    ]
    assert hardtack.replay(road, 0).answer[0] == (
        "In run 0, Party turns back on day 3, on the leg “Far”, and gets home on day 4."
    )


def test_a_party_that_gives_up_and_dies_at_home_is_placed_there():
    scenario = {
        "ways": [{"between": ["Village", "Cave"], "terrain": "grassland", "distance": 24}],
        "night": {"plague": "if day == 5:\n    alive = false"},
        "party": {"from": "Village", "rations": 9, "members": [{"name": "Ada"}]},
    }
    scenario["party"]["journey"] = ["Cave", {"to": "Village", "stay": 2}, "Cave", "Village"]
    scenario["party"]["turn_back"] = "day == 5"
    assert "It perishes of plague in every run, at Village." in run(scenario).answer[0]
    assert "perishes on day 5, at Village" in hardtack.replay(scenario, 0).answer[0]


def test_a_trip_that_a_script_ends_does_not_get_home():
    events = {"snow": {"when": "day == 3", "effect": "make_camp = true\nend_trip = 'turned_back'"}}
    route = [leg(distance=24), leg("hills", 90, name="The pass")]
    road = trip(route=route, events=events, party={"rations": 9}, max_days=9, start="2027-09-29")
    ending = hardtack.replay(road, 0).answer[0]
    assert "turns back on 1 October, on the leg “The pass”" in ending
    assert ending.endswith("and the trip ends there.")


@pytest.mark.parametrize(
    ("rations", "place"),
    [(0, "day 1, crossing the woods on the way to 0108"), (2, "day 3, at 0108")],
)
def test_trouble_on_a_map_is_placed_on_the_way_to_the_goal_or_at_it(rations, place):
    ground = ["forest"] * 4 + ["grass"] * 4
    hexes = "\n".join(f"010{n} {terrain}" for n, terrain in enumerate(ground, 1))
    party = {"rations": rations, "members": [{"name": "Ada"}], "from": "0101", "journey": ["0108"]}
    assert (
        f"starting on {place}."
        in run({"map": {"hex": 6, "hexes": hexes}, "party": party}).answer[0]
    )


def test_a_trouble_is_placed_where_it_begins_and_not_where_it_drags_on():
    route = [leg(distance=48, name="Near"), leg(distance=240, name="Far")]
    (said,) = run(trip(route=route, party={"rations": 1}, max_days=40)).answer
    assert "starves in every run, starting on day 2, on the leg “Near”" in said


def test_dates_and_a_missed_deadline():
    road = trip(route=[leg(distance=96)], party={"rations": 9}, start="2027-12-30", max_days=9)
    assert run(road).answer[0].startswith("Party arrives in every run, typically on 2 January.")
    late = road | {"deadline": "2028-01-01"}
    assert "It misses the deadline of 1 January in every run." in run(late).answer[0]
    story = hardtack.replay(late, 0)
    assert "Party misses the deadline on 1 January" in story.answer[0]
    assert story.diary.startswith("Day 1, 30 December: ")
    assert "It runs out of its 2 days in every run." in run(late | {"max_days": 2}).answer[0]


def test_a_figure_that_never_varies_has_no_interval():
    road = trip(route=[leg(distance=48)], party={"rations": 9}, record={"luck": "1d6"}, max_days=9)
    shown, *_, everything = run(road, 20).view_tables()
    intervals = {row[0]: row[2] for row in shown.rows}
    assert [name for name, interval in intervals.items() if interval] == ["luck"]
    assert {row[0]: row[1] for row in everything.rows}["rations_left"] == "7"


def test_the_worst_run_is_one_that_loses_an_animal():
    events = {"lame": {"chance": 0.1, "effect": "animals -= 1"}}
    runs = run(trip(events=events, party={"rations": 9, "animals": 1}), 40).runs
    assert runs["animals_left"][0] == 1
    assert runs["animals_left"][chosen_run(runs, "worst")] == 0


def test_an_animal_that_is_replaced_was_still_lost():
    events = {"lame": {"when": "day in [1, 2]", "chance": 1, "effect": "animals -= 1"}}
    route = [leg(distance=72, resupply={"animals": 2}), leg(distance=24)]
    road = trip(route=route, events=events, party={"rations": 20, "animals": 3}, max_days=9)
    result = run(road, 2)
    assert result.runs[["animals_left", "animals_lost"]].to_numpy().tolist() == [[3, 2]] * 2
    assert "It loses animals in every run, starting on day 1" in result.answer[0]
    assert nights(result) == {"loss of animals": [1, 2]}
    assert hardtack.replay(road, 0).answer[-1] == "The toll is 2 animals lost."
    own = run(hardtack.load(road, {"record.animals_lost": 1}), 2)
    assert list(own.runs["animals_lost"]) == [4, 4]


def test_one_who_has_left_is_not_shown_as_starving():
    members, night = [{"name": "Ada"}, {"name": "Bram", "wage": 1}], "in_party = wage == 0"
    road = trip(members=members, night={"go": night}, party={"rations": 20}, max_days=4)
    key = run(road, 1).plot("timeline").axes[0].get_legend().get_texts()
    assert {text.get_text() for text in key} == {"fatigue (none)", "not with the party"}


def test_a_comparison_tells_for_how_long_when_every_run_goes_short():
    road = trip(route=[leg(distance=96)], party={"rations": 9, "gallons": 1}, max_days=9)
    result = hardtack.compare(road, variants=[{"party.gallons": 2}], runs=2)
    assert "the party has 2 days short of water instead of 3" in result.answer[0]
    named = hardtack.compare(road, variants={"v1.2=wet": {"party.gallons": 2}}, runs=2)
    assert "v1.2=wet" in named.answer[0]


def test_a_crowd_gets_no_diaries():
    parties = [{"name": name, "members": [{"name": "Ada"}]} for name in "ABCDEFG"]
    (diary,) = run({**trip(), "party": parties}, 1).view_diaries()
    assert not diary.lines and "hardtack replay" in diary.summary


@pytest.mark.parametrize(
    ("timing", "where"),
    [
        ({}, ", on leg 1 (swamp)."),
        ({"every_hours": 8}, "."),
        ({"every_hours": 16, "during": "night"}, ", on leg 2 (desert)."),
    ],
)
def test_a_death_is_placed_by_the_time_of_day_at_which_its_cause_strikes(timing, where):
    """Day 2 begins in the swamp, and ends in the desert."""
    effect = "for member in someone: alive = false"
    scenario = trip(
        route=[leg("swamp", 15), leg("desert", 40)],
        members=[{"name": "Walker", "count": 2}],
        party={"rations": 20},
        events={"crocodile": {"when": "day == 2", "effect": effect, **timing}},
        max_days=9,
    )
    assert f"loses someone to crocodile in every run{where}" in " ".join(run(scenario).answer)


def test_what_turns_a_party_back_on_the_march_is_named():
    route = [leg(distance=30, name="Lair"), leg("swamp", 48)]
    wisp = {"every_distance": 33, "when": "day == 2", "effect": "turn_back = true"}
    scenario = trip(route=route, party={"rations": 9}, max_days=9)
    told = hardtack.replay(scenario | {"events": {"wisp": wisp}}, 0)
    assert "because of “wisp”" in told.answer[0] and "reaches the end" not in told.diary
    result = run(scenario | {"places": {"Lair": {"on_arrival": "turn_back = true"}}})
    assert "turns back because of what happens at Lair in every run." in " ".join(result.answer)
