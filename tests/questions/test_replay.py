"""A diary is the very run that is in the tables."""

import json
import re

import pandas as pd
import pytest

import hardtack
from hardtack.files.pack import built_in_names
from hardtack.questions.odds.command import odds_result
from helpers import LONG_ROAD, SCENARIOS, cli, leg, run, trip
from journeys import walker, way


def assert_adds_up(scenario, runs, sampled):
    scenario = hardtack.load(scenario)
    result = run(scenario, runs, seed=5)
    for number in sampled:
        diary = hardtack.replay(scenario, number, seed=5)
        for table in ("runs", "days", "members"):
            logged = getattr(result, table).query("run == @number").reset_index(drop=True)
            pd.testing.assert_frame_equal(getattr(diary, table), logged, check_categorical=False)
        for row in diary.runs.itertuples():
            events = diary.events[diary.events["party"] == row.party]
            food = events[events["stock"] == "rations"].groupby("event")["amount"].sum()
            told = [food.get(event, 0) for event in ("gain", "meal", "waste")]
            assert told == pytest.approx([row.gathered, row.eaten, row.wasted])
            assert (events["text"] == "DIES").sum() == row.deaths


@pytest.mark.parametrize("rules", built_in_names())
def test_diaries_add_up_under_every_pack(rules):
    orders = [
        {"do": "trap"},
        {"do": "forage", "who": "all"},
        {"do": "fish", "when": "day % 3 == 0"},
        {"do": "hunt", "when": "day % 2 == 0"},
        {"do": "hunt", "when": "1d6 == 6"},
    ]
    scenario = trip(
        rules,
        route=[leg("woods", 40, water="river"), leg("desert")],
        members=[{"name": "Ada", "appetite": 3}, {"name": "Bram", "appetite": 3}],
        orders=orders,
        party={"gear": ["trap", "fishing_gear"]},
        max_days=45,
    )
    assert_adds_up(scenario, 60, [0, 59])


@pytest.mark.parametrize("path", sorted(SCENARIOS.glob("*.toml")), ids=lambda path: path.stem)
def test_diaries_add_up_in_every_shipped_scenario(path):
    assert_adds_up(path, 30, [17])


def test_the_rolls_told_are_the_rolls_that_decided_the_catch():
    events = hardtack.replay(LONG_ROAD, 17).events
    hunts = events[events["step"].isin(["hunt", "trap"]) & (events["attempt"] > 0)]
    for _, attempt in hunts.groupby(["day", "step", "attempt"]):
        aim, test, *catch = attempt.itertuples()
        assert test.roll == aim.roll + 2  # Ada's skill
        assert test.success == (test.roll >= test.target) == bool(catch)
        assert not catch or (catch[0].dice, catch[0].roll) == ("1d6", catch[1].amount)
    assert len(hunts) > 50


def test_a_day_as_the_referee_reads_it():
    values = {"hunt_target": {"grassland": 1}, "hunt_yield": "2d1"}
    scenario = trip(
        members=[{"name": "Ada", "appetite": 5}], orders=[{"do": "hunt"}], values=values
    )
    diary = hardtack.replay(scenario, 0)
    roll = diary.events["roll"].dropna().iloc[0]
    assert diary.diary.split("\n") == [
        "Day 1: grassland, summer",
        f"  Hunt: Ada: 1d20 rolls {roll:g}; total {roll:g} is at least 1; 2d1 rolls 2; "
        "gets 2 rations (meat).",
        "  March: 21 miles, making 21.",
        "  Meal: 2 rations of the 5 needed.",
        "  Night: Ada: fatigue 0 to 1.",
        "  Left: 0 rations.",
    ]


def told(attempt, rules="osr", **more):
    """The diary's line for one attempt, and its rolls."""
    scenario = trip(
        rules, activities={"work": {"attempt": attempt}}, orders=[{"do": "work"}], **more
    )
    story = hardtack.replay(scenario, 0)
    rolls = story.events.query("event == 'roll'")["roll"].astype(int).tolist()
    return story.diary.split("\n")[1].removeprefix("  Work: Ada: "), rolls


def test_successes_are_told_as_successes():
    line, (hits,) = told("hits = roll(40, 6, at_least=4)\nif hits == 0:\n    rations += 1")
    assert line == f"40d6 (counting 4+) rolls {hits} successes."


def test_a_pool_is_told_die_by_die():
    line, (total,) = told("rations += total(pool(4d6))")
    faces = line.removeprefix("4d6 rolls ").split(";")[0].split(", ")
    assert (len(faces), sum(map(int, faces))) == (4, total)
    assert f"gets {total} rations" in line


def test_a_check_tells_the_total_that_was_tested():
    check = {"dice": "1d6", "extra": "3d6", "success": "roll + extra >= score"}
    line, (one, three) = told("rations -= skill(4)", checks={"skill": check})
    assert (
        line
        == f"1d6 rolls {one}; 3d6 rolls {three}; total {one + three}, needing 4 or more: success."
    )


def test_a_check_credits_no_die_with_a_total_that_only_equals_it():
    check = {"takes": [], "dice": {"a": "1d4 + 5", "b": "1d1"}, "hits": "(a >= 6) + (b >= 6)"}
    line, (a, _) = told("rations -= skill()", checks={"skill": check | {"success": "hits > 0"}})
    assert line == f"1d4 rolls {a}; 1d1 rolls 1; total 1, needing more than 0: success."


def test_only_a_check_is_a_success_or_a_failure():
    line, (roll,) = told("if 1d2 <= 2:\n    fatigue += 1")
    assert line == f"1d2 rolls {roll}, which is at most 2; fatigue 0 to 1."
    line, (roll,) = told("if 11 * 1d2 >= 50:\n    pass")
    assert line == f"1d2 rolls {roll}; total {11 * roll} is below 50."


def test_dusk_comes_after_the_march_and_headings_are_of_the_morning():
    scenario = trip(
        markers={"camp": "good", "mood": "calm"},
        dawn={"wake": "mood = 'grim'"},
        dusk={"pitch": "camp = 'poor'"},
        party={"rations": 9},
        max_days=2,
    )
    assert hardtack.replay(scenario, 0).diary.split("\n")[:7] == [
        "Day 1: grassland, summer, good, grim",
        "  Wake: mood calm to grim.",
        "  March: 24 miles, making 24.",
        "  Pitch: camp good to poor.",
        "  Meal: 1 ration.",
        "  Left: 8 rations.",
        "Day 2: grassland, summer, poor, grim",
    ]


def test_what_is_used_or_paid_is_not_told_as_lost():
    script = "use(rations, 3)\npay(rations, 2)\nlose(rations, 1)"
    story = hardtack.replay(trip(dawn={"toll": script}, party={"rations": 9}), 0)
    assert "uses 3 rations (toll); pays 2 rations (toll); loses 1 ration (toll)." in story.diary
    assert story.events.query("event == 'waste'")["amount"].sum() == story.runs["wasted"][0]


def test_time_is_told_in_the_games_own_unit():
    events = {"flood": {"when": "day == 1", "effect": "hours_left -= 9"}}
    scenario = trip(day={"hour": "watch"}, events=events, orders=[{"do": "hunt"}], max_days=2)
    result, odds = run(scenario, 20), odds_result(scenario)
    assert "Flood: watches left 8 to 0; watches owed 0 to 1." in hardtack.replay(scenario, 0).diary
    assert odds.answer[-1].startswith("A watch's work") and "hunt (1 watch)" in odds.markdown
    assert "watches" in result.view_tables()[1].columns
    assert result.label("hours_hunt") == "watches on hunt"
    assert result.plot("hours").axes[0].get_ylabel() == "mean watches a day"


def test_a_day_without_a_march_says_what_took_it():
    scenario = trip(
        events={"flood": {"when": "day == 1", "effect": "hours_left -= 16"}},
        activities={"raft": {"attempt_hours": 20, "attempt": "rations += 1"}},
        orders=[{"do": "raft", "hours": 20, "when": "day == 3"}],
        max_days=5,
    )
    first, *marches = re.findall(r"March.*|No march\.", hardtack.replay(scenario, 0).diary)
    assert first == "No march."  # the flood itself is told that day
    remarks = [line.partition("; ")[2] for line in marches]
    assert remarks == ["8 hours lost.", "8 hours on raft.", "8 hours on raft.", ""]


def test_a_game_without_rations_has_no_meals():
    story = hardtack.replay(trip(stocks={"rations": {"need": 0}}), 0)
    assert story.diary.split("\n") == ["Day 1: grassland, summer", "  March: 24 miles, making 24."]


def test_a_gurps_catch_is_told_with_its_margin_and_pounds():
    members = [{"name": "Ada", "skills": {"fishing": 20}}]
    scenario = trip("gurps", route=[leg(water="river")], members=members, orders=[{"do": "fish"}])
    story = hardtack.replay(scenario, 0)
    roll = int(story.events["roll"].dropna().iloc[0])
    margin = 18 - roll
    assert (
        f"3d6 rolls {roll} against 18: success by {margin}; gets {2 * margin} lb, " in story.diary
    )


def test_worst_and_median():
    runs = run(LONG_ROAD, 500, log_runs=0).runs
    worst, median = (
        json.loads(cli("replay", LONG_ROAD, "--run", which, "--runs", 500, "--json").stdout)
        for which in ("worst", "median")
    )
    assert worst["runs"][0]["starving_days"] == runs["starving_days"].max()
    assert median["runs"][0]["days"] == runs["days"].median()
    assert median["runs"][0]["starving_days"] == runs["starving_days"].median()
    assert runs["days"][worst["run"]] == worst["runs"][0]["days"]


@pytest.mark.parametrize("given", ["best", "-1", "1.5"])
def test_a_run_that_cannot_be_meant_is_refused(given):
    done = cli("replay", LONG_ROAD, "--run", given)
    assert (done.returncode, done.stdout) == (2, "")
    assert f'run is "{given}"' in done.stderr


def test_the_rolls_of_an_orders_condition_come_under_that_order():
    orders = [{"do": "rest", "hours": 1}, {"do": "forage", "when": "1d8 > 7 or true"}]
    events = hardtack.replay(trip(orders=orders), 0).events
    assert events.loc[events["dice"] == "1d8", "step"].tolist() == ["forage"]


def test_of_runs_that_arrive_the_worst_is_not_the_shortest():
    route = [leg(distance="1d4 * 24")]
    scenario = trip(route=route, party={"rations": 9}, max_days=9)
    days = [hardtack.replay(scenario, which, 200).runs["days"][0] for which in ("worst", "0%")]
    assert days == [4, 1]


DEATH = "if day == 2:\n    for member in someone: alive = false"


@pytest.mark.parametrize(
    ("rules", "where"),
    [
        ({"dawn": {"curse": DEATH}}, ", at Ford."),
        ({"events": {"fall": {"every_distance": 10, "effect": DEATH}}}, "."),
        ({"dusk": {"brawl": DEATH}}, ", at Town."),
    ],
)
def test_a_death_is_placed_by_the_time_of_day(rules, where):
    ground = {"ways": [way("Camp", "Ford", 24), way("Ford", "Town", 24)], **rules}
    members = [{"name": "Walker", "count": 5}]
    scenario = {**ground, "party": walker(from_="Camp", journey=["Town"], members=members)}
    assert hardtack.replay(scenario, 0).answer[1] == f"Death first strikes on day 2{where}"


def test_a_meal_that_is_bought_is_told_under_its_place():
    inn = leg(distance=24, name="Inn", resupply={"rations": 0}, prices={"rations": 3})
    party = {"rations": 1, "coins": 9, "journey": [{"to": "Inn", "stay": 1}]}
    diary = hardtack.replay(trip(route=[inn], party=party, max_days=9), 0).diary
    assert "  Inn: gets 1 ration (processed); coins 9 to 6." in diary.splitlines()


def test_the_hex_that_is_left_does_not_stop_the_march():
    ground = {
        "map": {"hex": 24, "hexes": '0101 mountains "Tomb"\n0102 grass "Town"'},
        "march": {"snow": "0 if terrain == 'mountains' else 1"},
    }
    diary = hardtack.replay({**ground, "party": walker(from_="Tomb", journey=["Town"])}, 0).diary
    assert "  March: 24 miles, making 24; reaches Town." in diary.splitlines()


def test_a_study_tells_a_scenario_that_lacks_a_trouble_of_its_variants(tmp_path):
    snow = {"snow": "0 if season == 'winter' else 1"}
    scenario = trip(route=[leg(distance=24)], march=snow, season="summer", max_days=5)
    hardtack.sweep(scenario, {"season": ["winter", "summer"]}, runs=4).save(tmp_path / "out")
    assert "arrives on day 1" in (tmp_path / "out" / "report.html").read_text("utf-8")
