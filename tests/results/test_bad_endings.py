"""No command gives a setting credit for runs that die early or run out of days."""

import re

import pytest

import hardtack
from hardtack.display.page import blocks
from hardtack.questions.optimize import race
from helpers import LONG_ROAD, leg, trip
from questions import QUIET, ten_days

KILL = "for member in everyone:\n    alive = false"


@pytest.fixture(autouse=True)
def small_generations(monkeypatch):
    monkeypatch.setattr(race, "_NEW_PLAYS", 20)
    monkeypatch.setattr(race, "_GENERATIONS", 2)


def cliff(rations=99, risk=0, **more):
    """240 miles. On day 2 all die with chance `risk`, and surely at a pace over 30."""
    fall = {"when": "day == 2", "chance": "1 if pace > 30 else risk", "effect": KILL}
    return ten_days(rations, values={"risk": risk}, events={"fall": fall}, **more)


def endless(**more):
    return trip(max_days=12, **more)


def solve(scenario, vary, want, runs=400):
    return hardtack.solve(scenario, vary, want, runs, **QUIET)


def optimize(scenario, **options):
    return hardtack.optimize(scenario, **{"runs": 200, **QUIET, **options})


def test_solve_gives_a_long_road_the_days_that_it_needs():
    tables = trip(route=[leg(distance=24 * 400)])
    del tables["max_days"]
    result = solve(tables, {"party.rations": [365, 399, 400, 450]}, "starved <= 0.05", 2)
    assert (result.value, result.max_days, result.endless) == (400, 800, [])
    assert "to 400 or more and the days allowed to 800," in result.answer[0]


def test_solve_passes_no_value_for_running_out_of_days():
    """At pace 6 the 8 days allowed end before the food does. Only pace 30 arrives."""
    result = solve(ten_days(8, max_days=8), {"party.pace": "6:30:6"}, "starved <= 0.05", 4)
    assert (result.value, result.barred) == (30, [6, 12, 18, 24])
    assert result.answer[1] == "At 24, all runs run out of days."


def test_solve_passes_no_value_for_killing_the_party():
    result = solve(cliff(), {"party.pace": "20:40"}, "days <= 7", 4)
    assert (result.ok, result.value, result.nearest) == (False, None, 30)
    assert result.answer == [
        "With pace at 31 or more, the trip takes at most 7 days, "
        "but all runs lose someone (to fall).",
        "Of the safer values, the closest is 30, where the trip takes 8 days.",
    ]
    assert result.view_tables()[0].note.endswith('add a want such as "lost_someone <= 100%".')
    assert solve(cliff(), {"party.pace": "20:40"}, "days = 2", 4).value is None


def test_solve_judges_a_deadly_trip_by_the_runs_that_last():
    """Four runs in ten end on day 2, so at pace 24 the mean is under 7 days, for a 10-day road."""
    result = solve(cliff(risk=0.4), {"party.pace": "20:30"}, "days <= 8")
    assert result.value == 30 and result.table["days"].max() < 8.5
    assert result.answer[1] == "At 29, the trip takes 9 days."
    assert re.fullmatch(r"Even at 30, [34]\d% of runs lose someone \(to fall\)\.", result.answer[2])
    assert solve(cliff(0, 0.4), {"party.rations": "0:20"}, "starved <= 0.7").value == 10


@pytest.mark.parametrize(
    ("want", "value"),
    [
        ("perished >= 0.5", 31),
        (["perished >= 0.5", "days <= 3"], 31),
        ("timed_out >= 0.5", 5),
        ("arrived <= 0.5", 5),
    ],
)
def test_solve_answers_a_question_about_how_runs_end(want, value):
    assert solve(cliff(), {"party.pace": "1:40"}, want, 20).value == value


def test_solve_answers_for_an_endless_trip_and_says_so():
    result = solve(endless(), {"party.rations": "0:20"}, "starved <= 0.05", 4)
    assert (result.value, result.endless) == (12, ["Party"])
    assert result.answer[2].startswith("No run reaches the end")


def test_a_trip_that_kills_everyone_is_not_endless():
    result = solve(cliff(0, 1), {"party.rations": "0:20"}, "starved <= 0.05", 4)
    assert result.value is None and "but all runs lose someone" in result.answer[0]


def test_optimize_gives_no_credit_for_deaths_that_the_wants_allow():
    """The leap kills on day 1 in a third of runs, and is of no other use."""
    leap = {"attempt_hours": 0, "attempt": "rations += 0\nif day == 1 and 1d3 == 1: alive = false"}
    tables = ten_days(10, activities={"leap": leap})
    result = optimize(tables, activities="leap", want="arrived >= 0.3")
    assert result.winner()[["days", "arrived"]].tolist() == [10, 1]
    result = optimize(tables, activities="leap", goal="max perished")
    assert result.ok and result.winner()["perished"] == pytest.approx(1 / 3, abs=0.15)


def test_optimize_plays_an_endless_trip():
    result = optimize(endless(party={"rations": 6}), goal="distance", activities="forage")
    assert result.ok and result.winner()[["distance", "starved"]].tolist() == [288, 0]
    assert result.answer[2].startswith("No run reaches the end")
    assert result.half_rations["nearly_free"]


def test_compare_tells_dying_from_being_quick():
    variants = {"reckless": {"party.pace": 31}, "brisk": {"party.pace": 30}}
    result = hardtack.compare(cliff(9), variants=variants, runs=50, **QUIET)
    table = result.table.set_index(["variant", "metric"])
    for metric, fall in (("days", 8), ("starved", 1)):
        row = table.loc["reckless", metric]
        assert (row["verdict"], row["from_cut_short"]) == ("cut short", -fall)
        assert table.loc[("brisk", metric), ["verdict", "from_cut_short"]].tolist() == ["lower", 0]
    reckless, brisk = result.answer[:2]
    assert (
        reckless.startswith("With reckless, the trip is much deadlier: ") and "day" not in reckless
    )
    assert brisk.startswith("With brisk, the trip is much safer and 2 days shorter")


def test_compare_does_not_blame_an_edit_for_keeping_the_party_alive():
    result = hardtack.compare(cliff(9, 1), variants={"values.risk": 0}, runs=50, **QUIET)
    assert result.table.set_index("metric").loc["starved", "verdict"] == "cut short"


def test_compare_shows_no_ledgers_or_duplicates_unasked():
    def shown(**options):
        edit = {"party.rations": 60}
        result = hardtack.compare(LONG_ROAD, variants=edit, runs=50, **QUIET, **options)
        assert {"cost_trap", "days_to_arrive"} <= set(result.table["metric"])
        return {row[0] for table in blocks(result, 99) for row in table.rows}

    usual = shown()
    assert "days on the road" in usual and not {"miles given up to trap", "days to arrive"} & usual
    assert "miles given up to trap" in shown(metrics=["cost_trap"])


def test_sensitivity_does_not_rank_a_step_by_how_soon_it_kills():
    tables = cliff(party={"pace": 30})
    result = hardtack.sensitivity(tables, "days", 200, only="party.pace", **QUIET)
    assert result.table[["down", "up"]].to_numpy().tolist() == [[1, 0]]
    assert result.harsh == ["with pace at 33, all runs lose someone instead of none"]
    assert result.answer[2].startswith("With pace at 33")
    result = hardtack.sensitivity(cliff(risk=0.3), "days", 400, only="values.risk", **QUIET)
    assert result.table.empty and (result.cutting, result.unmoved) == (["values.risk"], [])


def test_sensitivity_chooses_a_metric_that_suits_how_runs_end():
    def chosen(tables):
        return hardtack.sensitivity(tables, runs=200, only="party.pace", **QUIET).metric

    assert chosen(cliff(risk=0.3)) == "arrived"
    assert chosen(endless(party={"rations": 99})) == "distance"


def test_sensitivity_ranks_how_long_a_doomed_party_lasts():
    doom = {"doom": {"when": "day == last", "chance": 1, "effect": KILL}}
    tables = ten_days(99, values={"last": 5}, events=doom)
    result = hardtack.sensitivity(tables, "days", 4, only="values.last", **QUIET)
    assert result.table[["down", "up"]].to_numpy().tolist() == [[-1, 1]]


def test_sweep_calls_no_cell_best_for_being_cut_short():
    result = hardtack.sweep(cliff(7), {"party.pace": [20, 24, 30, 36]}, 4, **QUIET)
    assert result.answer == [
        "It is safest with pace at 30 or less: all runs arrive and all starve.",
        "There, those that arrive take 8 to 12 days.",
        "With pace at 36, no runs arrive and all lose someone (to fall); at 20, all runs starve.",
    ]
    assert result.plot("days").axes
    (ax,) = result.plot("starved").axes
    assert ax.get_title() == "Runs that starve, by pace"
    (crosses,) = (line for line in ax.lines if line.get_marker() == "x")
    assert crosses.get_xydata().tolist() == [[36, 0]]


def fever(**more):
    """Ten days, and on the second the weaker of two dies, with chance `risk` plus `haste`."""
    effect = "for member in everyone:\n    if st < 10:\n        alive = false"
    chance = "risk + (haste if pace > 24 else 0)"
    tables = ten_days(
        99, events={"fever": {"when": "day == 2", "chance": chance, "effect": effect}}
    )
    tables["party"]["members"] = [{"name": "Ada", "st": 12}, {"name": "Bram", "st": 8}]
    return {**tables, "values": {"risk": 0, "haste": 0, **more}}


@pytest.mark.parametrize(
    ("risk", "haste", "also", "value"),
    [
        (0, 0.02, [], 30),
        (0, 0.1, [], None),
        (0.3, 0.02, [], 30),
        (0.3, 0.1, [], None),
        (0.6, 0, [], None),
        (0, 0.1, ["arrived >= 0.99"], None),
        (0, 0.1, ["perished <= 0.01"], None),
        (0, 0.1, ["lost_someone <= 0.2"], 30),
        (0.6, 0, ["deaths <= 1"], 30),
    ],
)
def test_a_life_may_be_lost_in_5_points_more_runs_than_at_the_safest(risk, haste, also, value):
    vary, want = {"party.pace": [24, 30]}, ["days <= 8", *also]
    assert solve(fever(risk=risk, haste=haste), vary, want, 4_000).value == value


def test_no_value_works_by_killing_a_party_that_no_want_is_about():
    tables = fever(haste=1)
    strong = {**tables["party"], "name": "Strong", "members": [{"name": "Ada", "st": 12}]}
    tables["party"] = [strong, {**tables["party"], "name": "Weak"}]
    result = solve(tables, {"party.Strong.pace,party.Weak.pace": [24, 30]}, "Strong.days <= 8", 4)
    assert (result.value, result.barred) == (None, [30])


@pytest.mark.parametrize("name", ["reserve", "reserve_left"])
def test_a_record_gets_no_credit_for_runs_that_die_whatever_its_name(name):
    """Those that arrive have 20 rations left, and those that die on day 2 have 28 or more."""
    tables = cliff(30, 0.4, record={name: {"last": "rations"}}, expect=[f"{name} >= 22"])
    assert hardtack.run(tables, 200, **QUIET).expectations[0]["verdict"] == "broken"
    assert solve(tables, {"party.rations": "20:40"}, f"{name} >= 22").value == 32


def test_a_missed_deadline_is_not_the_end_of_an_endless_trip():
    result = solve(ten_days(deadline=5), {"party.rations": "0:20"}, "starved <= 0.05", 4)
    assert not result.ok and result.answer[0].endswith("but all runs miss the deadline.")


def test_optimize_takes_no_trip_for_endless_that_another_route_finishes():
    ways = [
        {"between": ["Home", "Town"], "terrain": "grassland", "distance": 240, "tags": ["scenic"]},
        {"between": ["Home", "Town"], "terrain": "grassland", "distance": 48},
    ]
    party = {"rations": 9, "from": "Home", "journey": ["Town"]}
    party["way_cost"] = "1 if 'scenic' in tags else 2"
    tables = trip(ways=ways, party=party, max_days=5)
    del tables["route"]
    result = optimize(tables, activities="forage", runs=20)
    assert result.ok and not result.endless and result.winner()["days"] == 2


def test_optimize_recommends_no_play_that_costs_a_life_unless_that_is_allowed():
    """One raid feeds both walkers to the end, and kills the raider one time in five."""
    raid = "rations += 40\nif 1d5 == 1:\n    alive = false"
    activities = {
        "raid": {"attempt": raid, "attempt_hours": 0},
        "glean": {"attempt": "rations += 1"},
    }
    tables = ten_days(activities=activities, members=[{"name": "Walker", "count": 2}])
    for also, chosen in (([], "glean"), (["lost_someone <= 0.3"], "raid")):
        result = optimize(tables, activities=list(activities), want=["starved <= 0.05", *also])
        assert [order["do"] for order in result.overrides["party.orders"]] == [chosen]


def test_solve_says_first_that_only_bad_endings_bar_the_values():
    vary, want = {"party.pace": [20, 24, 30, 40]}, "days <= 8"
    assert solve(fever(risk=1), vary, want, 4).answer[0] == (
        "With pace at 30 or more, the trip takes at most 8 days, "
        "but all runs lose someone (to fever)."
    )
    assert solve(fever(risk=1), vary, [want, "lost_someone <= 100%"], 4).value == 30


def test_sweep_tells_of_a_trouble_that_is_the_same_in_every_cell():
    result = hardtack.sweep(ten_days(0), {"party.pace": [24, 30]}, 4, **QUIET)
    assert result.answer[0] == "In every cell, all runs starve."


def test_sweep_tells_once_of_a_bad_ending_that_no_setting_changes():
    result = hardtack.sweep(fever(risk=1), {"party.rations": [4, 50, 99]}, 4, **QUIET)
    assert result.answer == [
        "In every cell, all runs lose someone (to fever).",
        "With starting rations at 50 or more, no runs starve.",
        "With starting rations at 4, all runs starve.",
    ]


def test_compare_says_that_the_baseline_ends_as_badly():
    result = hardtack.compare(fever(risk=1), variants={"party.pace": 30}, runs=4, **QUIET)
    assert result.answer[1] == "There, as before, all runs lose someone (to fever)."


def test_compare_says_that_an_event_is_turned_off():
    edit = {"events.fever.when": False}
    result = hardtack.compare(fever(risk=1), variants=edit, runs=4, **QUIET)
    assert result.answer[0].startswith("With fever turned off, ")


def test_compare_says_that_a_richer_party_retires_sooner():
    stops = [{"to": "Reef", "stay": 1}, {"to": "Port", "stay": 1}]
    party = {"coins": 0, "pearls": 0, "rations": 99, "from": "Port", "journey": stops}
    tables = trip(
        ways=[{"between": ["Port", "Reef"], "terrain": "grassland", "distance": 48}],
        stocks={"pearls": {"lb": 0}},
        places={"Reef": {"each_day": "pearls += 10"}, "Port": {"sell": {"pearls": 5}}},
        party={**party, "expeditions": 5, "retire": "coins >= 200"},
        max_days=99,
    )
    del tables["route"]
    result = hardtack.compare(tables, variants={"places.Port.sell.pearls": 12}, runs=4, **QUIET)
    assert re.search(r"the party retires \d+ days sooner", result.answer[0])
    assert "coins left" in {row[0] for table in blocks(result, 99) for row in table.rows}
