"""Rules that run during the march, against hours and miles worked out by hand."""

import pytest

import hardtack
from hardtack.day.program import Program
from hardtack.engine.exact import ExactDay
from helpers import assert_mean, leg, run, trip


def renewals(length, sides):
    """How many gaps of one die fit in a length, on average."""
    fit = [0.0]
    for room in range(1, length + 1):
        fit.append(sum(1 + fit[room - gap] for gap in range(1, min(sides, room) + 1)) / sides)
    return fit[-1]


@pytest.mark.parametrize(
    ("every", "expected"),
    [
        ({"every_distance": "1d12"}, renewals(48, 12)),
        ({"every_hours": "1d4"}, 2 * renewals(8, 4)),
    ],
)
def test_a_gap_of_dice_is_rolled_once_for_each_time_that_an_event_comes_up(every, expected):
    scenario = trip(max_days=2, events={"meeting": {"effect": "pass", **every}})
    assert_mean(run(scenario, 2_000, log_runs=0).runs["event_meeting"], expected)


@pytest.mark.parametrize(
    ("hours", "effect", "marched"),
    [
        (12, "hours_left -= 2", 8),
        (12, "hours_left -= 5", 7),
        (12, "hours_left = 0", 4),
        (12, "hours_left += 3", 8),
        (7, "hours_left += 3", 8),
        (9, "hours_left -= 3\nhours_left += 1", 7),
    ],
)
def test_a_delay_comes_out_of_the_hours_that_could_not_be_marched(hours, effect, marched):
    scenario = trip(
        day={"hours": 12, "march_hours": 8},
        dawn={"late": f"hours_left = {hours}"},
        events={"bog": {"every_distance": 12, "when": "distance < 13", "effect": effect}},
    )
    result = run(scenario)
    assert result.runs["distance"][0] == pytest.approx(3 * marched)
    assert result.days["hours_marched"][0] == pytest.approx(marched)
    assert hardtack.replay(scenario, 0).runs["distance"][0] == pytest.approx(3 * marched)


def test_a_diary_gives_each_event_of_the_march_a_line():
    scenario = trip(
        unit="hexes",
        party={"pace": 1, "torches": 2},
        stocks={"torches": {}},
        values={"hazard": {"1+": "torches -= 1  # A gust."}},
        events={"hazard_die": {"every_hours": 4, "effect": "hazard[1d1]"}},
        dusk={"camp": "rations += count(pool(0, 3 + day) > 1) + 1d1"},
    )
    watch = "    Hazard die: 1d1 rolls 1 on hazard; A gust; loses 1 torch (hazard die)."
    assert hardtack.replay(scenario, 0).diary.splitlines()[1:5] == [
        "  March: 1 hex, making 1.",
        watch,
        watch,
        "  Camp: 0d4 rolls nothing; 1d1 rolls 1; gets 1 ration (processed).",
    ]


def test_a_capacity_of_the_rules_own_slows_the_march_too():
    stocks, day = {"rations": {"lb": 1, "bundle": 3}}, {"capacity": "total(st)"}
    values = {"load_speed": {"bands": [[0, 1], [0.8, 0.5]]}}
    scenario = trip(stocks=stocks, day=day, values=values)
    marched = [run(scenario, 1, {"party.rations": n}).runs["distance"][0] for n in (21, 22)]
    assert marched == [24, 12]


def test_exact_odds_keep_to_the_cap():
    scenario = trip(day={"hours": 12, "march_hours": 8}, orders=[{"do": "forage", "hours": 6}])
    morning = ExactDay.of_cells(Program([hardtack.load(scenario)]))
    assert morning.day((0,))[1][0] == pytest.approx(18)


@pytest.mark.parametrize("attempts", [1, 40])
def test_one_days_odds_leave_the_catch_out_of_the_load(attempts):
    pick = {"attempt_hours": 4 / attempts, "attempt": "rations += 100 + 1d20"}
    scenario = trip(
        orders=[{"do": "pick", "hours": 4}],
        party={"carry_lb": 100_000},
        activities={"pick": pick},
        march={"laden": "1/2 if load > 10 else 1"},
    )
    morning = ExactDay.of_cells(Program([hardtack.load(scenario)]))
    spare, distance = morning.day((0,))
    assert (spare[0], distance[0]) == pytest.approx((110.5 * attempts - 1, 12))


def marches(scenario):
    return [
        line.strip() for line in hardtack.replay(scenario, 0).diary.split("\n") if "arch" in line
    ]


def test_a_diary_names_the_factors_that_slow_or_stop_a_march():
    march = {"mud": "0.75 if day > 1 else 1", "sabbath": "0 if weekday == 'Sunday' else 1"}
    route = [leg(distance=30), leg(distance=3), leg(tags="steep")]
    march["slope"] = "0.5 if 'steep' in tags else 1"
    scenario = trip(max_days=3, start="2027-07-02", route=route, march=march)  # a Friday
    # On day 2, 9 miles at 18 a day take half of it, and the other half at 9 a day gives 4.5.
    assert marches(scenario) == [
        "March: 24 miles, making 24.",
        "March: 13.5 miles, making 37.5; slowed 25% by mud; reaches the end of leg 1; "
        "reaches the end of leg 2; slowed 50% by slope.",
        "No march: stopped by sabbath.",
    ]


def test_a_diary_names_the_factor_that_shuts_the_next_hex():
    scenario = trip(
        party={"from": "0101", "journey": ["0102"]},
        map={"hex": 6, "hexes": "0101 grassland\n0102 grassland pass"},
        march={"snow": "0 if 'pass' in tags and day < 5 else 1"},
    )
    del scenario["route"]
    assert marches(scenario) == ["March: 0 miles, making 0; stopped by snow; finds no way on."]
