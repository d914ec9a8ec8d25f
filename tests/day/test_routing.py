"""Routes, `days_home` and the march go by one speed; against answers worked by hand."""

import numpy as np
import pytest

import hardtack
from hardtack.day import router
from hardtack.day.program import Program, legs_of
from helpers import assert_native_agrees
from journeys import daily, ending, grass, line, one, played, trip, way

SWAMP_OR_ROUND = [way("A", "B", 12, "swamp"), way("A", "B", 48)]
A_TO_B = {"from_": "A", "journey": "B"}


def test_the_2024_rules_plan_by_the_pace_that_a_terrain_allows():
    ground = {"ways": [way("A", "B", 90, "mountains"), way("A", "B", 120)], "rules": "dnd5e-2024"}
    assert ending(one(ground, pace=30, **A_TO_B)) == ("arrived", 4, 120)
    scenario = hardtack.load(trip(ground, pace=30, **A_TO_B))
    assert [leg.terrain for leg in legs_of(scenario, scenario.trip.party[0])] == ["grassland"]
    mountains = ground | {"ways": ground["ways"][:1], "record": {"home": "days_home"}}
    assert daily(mountains, "home", pace=26, **A_TO_B) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("rules", "party"),
    [
        ({"march": {"mules": "0 if terrain == 'swamp' and animals > 0 else 1"}}, {"animals": 1}),
        (
            {"march": {"cart": "0.1 if terrain == 'swamp' and 'cart' in gear else 1"}},
            {"gear": "cart"},
        ),
        ({"march": {"sink": "10 / load if terrain == 'swamp' else 1"}}, {}),
        ({"member": {"speed": "0.4 if terrain == 'swamp' and st < 20 else 1"}}, {}),
        ({"march": {"mud": "1d4 / 8 if terrain == 'swamp' else 1"}}, {}),
        ({"march": {"fog": "0 if terrain == 'swamp' and happens(0.9) else 1"}}, {}),
    ],
)
def test_the_way_is_chosen_by_the_factors_that_the_march_will_meet(rules, party):
    ground = {"ways": SWAMP_OR_ROUND}
    assert ending(one(ground, **A_TO_B, **party)) == ("arrived", 1, 12)
    assert ending(one(ground | rules, **A_TO_B, **party)) == ("arrived", 2, 48)


def test_the_luck_of_the_day_is_no_part_of_a_plan():
    ground = line(480, values={"use_weather": True, "getting_lost": True}, max_days=9)
    ground |= {"markers": {"fog": {"start": 1, "fleeting": True}}, "dawn": {"fog": "fog = 1d2 / 2"}}
    days = played(ground | {"march": {"fog": "fog"}, "record": {"home": "days_home"}}, 9).days
    assert days["marched"].nunique() > 3
    np.testing.assert_allclose(days["home"], days["distance"] / 24)


PASS = [way("Home", "Fork", 96), way("Fork", "Town", 12, "mountains", tags=["pass"])]
LOW_ROAD = [way("Fork", "Low", 24), way("Low", "Town", 24)]
TO_TOWN = {"from_": "Home", "journey": "Town"}


def snow(when):
    return {"start": "2027-10-01", "march": {"snow": f"0 if 'pass' in tags and {when} else 1"}}


@pytest.mark.parametrize("day", ["03", "05"])
def test_a_party_takes_the_low_road_when_the_pass_has_shut(day):
    """On the 5th it wakes at the fork, with the pass underfoot."""
    row = one({"ways": PASS + LOW_ROAD} | snow(f"date >= '2027-10-{day}'"), **TO_TOWN)
    assert ending(row) == ("arrived", 6, 144) and "days_blocked" not in row


def test_a_party_turns_round_when_an_event_shuts_the_way_ahead():
    ground = {"ways": [*PASS, way("Home", "Town", 192)], **snow("slide")}
    ground["markers"] = {"slide": False}
    ground["events"] = {"slide": {"every_distance": 36, "effect": "slide = true"}}
    assert ending(one(ground, **TO_TOWN)) == ("arrived", 11, 36 + 36 + 192)


def test_with_no_other_way_a_party_goes_to_the_pass_and_waits():
    ground = {"ways": PASS, "record": {"waiting": "blocked", "to_go": "days_to_go"}}
    ground |= snow("day < 8")
    log = daily(ground, "marched", "waiting", "days_blocked", "to_go", **TO_TOWN)
    assert log[3:] == [[24, 0, 0, 1], *[[0, 1, 1, 1]] * 3, [12, 0, 0, 0]]


def test_on_a_map_it_waits_in_the_last_open_hex():
    ground = {"map": {"hex": 12, "hexes": "0101 grass\n0102 meadow\n0103 mountain"}}
    ground["march"] = {"snow": "0 if terrain == 'mountains' and day < 4 else 1"}
    log = played(ground, from_="0101", journey="0103").days
    assert log["terrain"].tolist() == ["grassland", *["meadow"] * 3]
    assert log["days_blocked"].tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize("shut", ["hex == '0102'", "at == 'Fort'", "from_terrain == 'field'"])
def test_planning_sees_hexes_places_and_the_ground_behind(shut):
    ground = grass(3, '0102 field "Fort"', march={"gate": f"0 if {shut} and day < 99 else 1"})
    ground["map"]["hexes"] = ground["map"]["hexes"].replace("0102 grass\n", "")
    assert ending(one(ground, from_="0101", journey="0103")) == ("arrived", 1, 18)


def test_a_climb_may_cost_more_than_a_descent():
    climb = {"climb": "1/2 if terrain == 'hills' and from_terrain != 'hills' else 1"}
    ground = {"map": {"hex": 16, "hexes": "0101 grass\n0102 hill\n0103 hill"}, "march": climb}
    ground["record"] = {"home": "days_home"}
    log = daily(ground, "marched", "home", from_="0101", journey="0103")
    assert log == [[8, 1], [8, pytest.approx(2 / 3)], [16, pytest.approx(1 + 2 / 3)]]


@pytest.mark.parametrize(
    ("rules", "party"),
    [
        ({"values": {"load_speed": {"bands": [[0, 1], [0.1, 0.5]]}}}, {"carry_lb": 300}),
        ({"member": {"speed": 0.5}}, {}),
        ({"march": {"team": "animals / 6 if terrain == 'woods' else 1"}}, {"animals": 2}),
        ({"rules": "dnd5e-2024"}, {"pace": 30}),
        ({"day": {"hours": 12, "march_hours": 6, "pace_hours": 8}}, {}),
    ],
)
def test_days_home_is_what_a_retreat_then_takes(rules, party):
    ways = [way("A", "B", 10, "woods"), way("B", "C", 200, "mountains")]
    ground = {"ways": ways, "record": {"home": "days_home"}, **rules}
    log = played(ground, from_="A", journey="C", turn_back="day == 6", **party).days
    day = log["hours_marched"][0]
    assert log["home"][4] == pytest.approx(log["hours_marched"][5:].sum() / day)


def test_a_factor_may_ask_how_far_there_is_to_go():
    ground = line(60, march={"spurt": "1.5 if distance_left < 40 else 1"})
    assert daily(ground | {"record": {"x": "days_to_go"}}, "marched", "x") == [[24, 1.5], [36, 0]]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_equal_ways_the_choice_does_not_go_by_their_order(order):
    ways = [way("A", "N", 12), way("N", "B", 24), way("A", "M", 12, "field"), way("M", "B", 24)]
    assert played({"ways": ways[::order]}, **A_TO_B).days["terrain"][0] == "field"


BOUNCE = {"A": {"on_arrival": "head_for = 'start'"}}
SEESAW = {"markers": {"left": False}, "enter": {"flip": "left = 'left' in tags"}}
SEESAW["march"] = {"gate": "0 if ('left' in tags) == left else 1"}


TIDAL = [way("A", "B", 90), way("B", "C", 1, tags="ebb"), way("A", "D", 90)]
TIDAL += [way("D", "C", 1, tags="flood")]
TIDE = {"tide": "0 if ('ebb' if day % 2 else 'flood') in tags else 1"}


@pytest.mark.parametrize(
    ("ground", "party"),
    [
        (line(12, 24, places=BOUNCE), {}),
        ({"ways": [way("A", "B", 9, tags="left"), way("A", "B", 9)], **SEESAW}, A_TO_B),
        ({"ways": TIDAL, "march": TIDE}, {"from_": "A", "journey": "C"}),
    ],
)
def test_a_party_that_is_sent_round_in_circles_is_said_to_be(ground, party):
    row = one(ground | {"max_days": 20}, **party)
    assert (row["outcome"], row["circling"]) == ("timed_out", True)


def test_a_long_way_round_is_no_circle():
    ground = {"ways": [*PASS, way("Home", "Town", 999)], "max_days": 20, **snow("day > 4")}
    row = one(ground, **TO_TOWN)
    assert row["outcome"] == "timed_out" and "circling" not in row


def test_a_detour_to_a_dead_end_leaves_the_party_blocked_there():
    ground = {"ways": [way("A", "B", 48), way("A", "Pit", 12, one_way=True)], "max_days": 4}
    log = played(ground | {"dawn": {"lure": "if day == 1: head_for = 'Pit'"}}, **A_TO_B).days
    assert log[["at", "days_blocked"]].to_numpy().tolist() == [["Pit", 1]] * 4


@pytest.mark.parametrize("whole", [0, 10**6])
def test_native_code_chooses_again_as_the_interpreter_does(whole, monkeypatch):
    monkeypatch.setattr(router, "_MOST_MADE_WHOLE", whole)
    hills = "\n".join(f"{c:02}{r:02} hill" for c in range(1, 6) for r in (3, 4))
    ground = grass(6, markers={"snow": 0}, dawn={"fall": "snow = max(snow + 1d4 - 2, 0)"})
    ground["map"]["hexes"] = (
        "\n".join(row for row in ground["map"]["hexes"].splitlines() if row[:4] not in hills)
        + f"\n{hills}"
    )
    ground |= {"values": {"getting_lost": True}, "record": {"home": "days_home"}}
    base = hardtack.load(trip(ground, pace=6, from_="0101", journey=["0106", "0101"]))
    base = base.variant(
        {"march.snow": "1 / (1 + snow) if terrain == 'hills' else 1"} if whole else {}
    )
    cells = [base.variant({"values.speed.hills": speed}) for speed in (0.3, 1)]
    kernel = assert_native_agrees(cells, runs=40)
    assert any(hasattr(site, "row") for site in kernel.layout.words)


def test_cells_that_go_the_same_ways_share_their_tables():
    base = hardtack.load(trip(grass(9), from_="0101", journey="0909"))
    cells = [base.variant({"party.pace": p, "party.rations": r}) for p in (9, 20) for r in (1, 2)]
    tables = Program(cells).parties[0].routing_tables
    assert len(set(tables)) == 2 and len({id(table.steps(0)) for table in tables}) == 1


def test_headway_does_not_carry_a_party_over_ground_that_is_shut():
    rules = {"march": {"snow": "0 if day < 3 else 1"}, "dawn": {"wind": "headway += 5"}}
    assert daily(line(40, **rules), "marched") == [0, 0, 29, 11]


def test_a_rolled_length_goes_by_neither_the_order_of_ways_nor_their_terrain():
    def lengths(*ways):
        return played({"ways": list(ways)}, 20, **A_TO_B).runs["distance"].tolist()

    near, far = way("A", "B", "1d20"), way("A", "B", "1d20 + 50", water="river")
    assert lengths(near, far) == lengths(far, near)
    assert lengths(near) == lengths(near | {"terrain": "woods"})


@pytest.mark.parametrize("elsewhere", [[], [way("Y", "Z", 5)]])
def test_the_least_shut_distance_is_chosen_even_if_all_ways_are_shut(elsewhere):
    ways = [way("A", "B", 18, tags=["pass"]), way("A", "B", 12, "swamp", tags=["pass"])]
    ground = {"ways": ways + elsewhere, "march": {"snow": "0 if 'pass' in tags and day < 2 else 1"}}
    assert daily(ground, "terrain", from_="A", journey=["B"]) == ["swamp", "grassland"]


def test_the_march_goes_by_a_marker_that_starts_after_another_has_asked_for_days_to_go():
    scenario = {
        "route": [{"terrain": "grassland", "distance": 96}],
        "markers": {"reckoned": "days_to_go", "sleds": 1},
        "march": {"sledging": "2 if sleds else 1"},
        "record": {"first_reckoning": {"last": "reckoned"}},
        "party": {"members": [{"name": "Ada"}], "rations": "days_to_go"},
    }
    (row,) = hardtack.run(scenario, runs=1, progress=False).runs.itertuples()
    assert (row.first_reckoning, row.days, row.eaten, row.rations_left) == (4, 2, 2, 0)


@pytest.mark.parametrize("own", [{"values": {"time": 2}}, {"markers": {"time": 2}}])
@pytest.mark.parametrize("keys", [{}, {"way_cost": "time"}])
def test_the_quickest_way_is_taken_whatever_a_file_calls_time(own, keys):
    ways = [way("A", "B", 48, "mountains"), way("A", "C", 36), way("C", "B", 36)]
    ground = {"ways": ways, "record": {"clock": "time"}, **own}
    assert ending(one(ground, from_="A", journey=["B"], **keys)) == ("arrived", 3, 72)


@pytest.mark.parametrize("overloaded", [0, 0.25])
def test_days_home_goes_by_the_load_that_can_be_carried(overloaded):
    """With full packs, the 48 miles are 4 days at half speed. Any more ore is left behind."""
    ground = {
        "ways": [way("Town", "Mine", 48)],
        "values": {"load_speed": {"bands": [[0, 1], [0.5, 0.5], [1.01, overloaded]]}},
        "stocks": {"ore": {"lb": 1}},
        "places": {"Mine": {"each_day": "ore += 150"}},
        "record": {"home": "days_home"},
    }
    journey = [{"to": "Mine", "stay": 3}, "Town"]
    days = daily(ground, "home", from_="Town", journey=journey, rations=12, ore=0, carry_lb=200)
    assert days[1:] == [2, 4, 4, 4, 3, 2, 1, 0]
