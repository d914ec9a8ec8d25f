"""`replay`: the count of dice, and choosing a run by its percentile."""

import pytest

import hardtack
from helpers import leg, run, trip


def test_chances_the_weather_and_the_worlds_dice_are_counted_once():
    scenario = trip(
        members=[{"name": "A", "count": 3}],
        party={"rations": 99},
        max_days=2,
        values={"use_weather": True},
        world={"omens": "if 3d6 > 17:\n    weather = 'storm'"},
        events={
            "bear": {"chance": "1/6 if day == 1 else 0", "effect": "rations -= 1"},
            "watch": {"effect": "for member in someone:\n    rations -= 1"},
        },
    )
    dice = hardtack.replay(scenario, 0).dice
    assert (list(dice["rolls"]), list(dice["dice"])) == ([4, 3], [6, 5])


def test_a_percentile_ranks_runs_from_best_to_worst_and_dice_are_counted():
    delay = {"delay": "hours_left -= 2d4 - 2"}
    scenario = trip(route=[leg(distance=150)], party={"rations": 99}, dawn=delay, max_days=99)
    days = sorted(run(scenario, 101, log_runs=0).runs["days"])
    for rank, at in (("p0", 0), ("90%", 90), ("100th", 100)):
        told = hardtack.replay(scenario, rank, runs=101)
        assert told.runs["days"][0] == days[at]
    assert set(zip(told.dice["rolls"], told.dice["dice"], strict=True)) == {(1, 2)}
    assert told.workload[0].startswith("The table rolls 2 dice a day")
    with pytest.raises(hardtack.ScenarioError, match="from 0 to 100"):
        hardtack.replay(scenario, "p101")
