"""Forced marches, rest, and orders that go side by side."""

import pytest

from helpers import assert_mean, run, trip

PLENTY = {"rations": 1000}

PAIR = [{"name": "Ada"}, {"name": "Bram"}]


class TestForcedMarchAndRest:
    def test_extra_hours_add_distance_and_each_risks_fatigue(self):
        orders = [{"do": "forced_march", "hours": 3}]
        result = run(trip(orders=orders, party=PLENTY, values={"fatigue_recovery": 0}), 5_000)
        assert set(result.runs.distance) == {33} and set(result.runs.hours_worked) == {0}
        assert_mean(result.runs.peak_fatigue, 1.5)

    def test_it_comes_last_wherever_it_is_listed(self):
        orders = [{"do": "forced_march", "hours": 2}, {"do": "rest", "hours": 9}]
        row = run(trip(orders=orders, party=PLENTY)).runs.iloc[0]
        assert (row.hours_rest, row.distance) == (8, 6)

    def test_a_rest_day_each_week(self):
        orders = [{"do": "rest", "when": "day % 7 == 0"}]
        days = run(trip(max_days=8, orders=orders, party=PLENTY)).days
        assert list(days.marched) == [24] * 6 + [0, 24]


class TestSideBySide:
    def day(self, *orders, members=PAIR, runs=1):
        values = {"hunt_target": {"grassland": 1}, "forage_target": {"grassland": 1}}
        scenario = trip(members=members, orders=orders, values={**values, "hunt_yield": 2})
        return run(scenario, runs).runs.iloc[0]

    @pytest.mark.parametrize(("hunt", "forage"), [(3, 2), (2, 3)])
    def test_the_party_waits_for_the_longer(self, hunt, forage):
        beside = {"do": "forage", "hours": forage, "alongside": True}
        row = self.day({"do": "hunt", "hours": hunt}, beside)
        assert (row.food_hunt, row.food_forage) == (2 * hunt, forage)
        assert (row.hours_worked, row.distance) == (3, 15)

    def test_nobody_does_two_things_at_once(self):
        beside = {"do": "forage", "hours": 2, "alongside": True}
        assert self.day({"do": "hunt"}, beside, members=PAIR[:1]).food_forage == 0
        assert self.day({"do": "hunt"}, {**beside, "who": "all"}).food_forage == 2

    def test_the_next_order_waits_for_both_and_may_use_anyone(self):
        beside = {"do": "forage", "hours": 6, "alongside": True}
        row = self.day({"do": "hunt"}, beside, {"do": "hunt", "hours": 5, "who": "all"})
        assert (row.food_hunt, row.hours_worked) == (2 + 2 * 2 * 2, 8)


def test_a_forced_march_costs_nothing_once_arrived_and_does_not_slow_the_day_before_it():
    orders, values = [{"do": "forced_march", "hours": 4}], {"fatigue_recovery": 0}
    frail = trip(members=[{"name": "Ada", "st": 4}], orders=orders, party=PLENTY, values=values)
    # 24 miles, then 3 an hour until the first failed roll and 1.5 after it.
    assert set(run(frail, 200).runs.distance) == {31.5, 33, 34.5, 36}
    assert set(run(frail, 200, {"route.1.distance": 25}).runs.hours_forced_march) == {1}
    home = run(frail, 200, {"route.1.distance": 24}).runs
    assert set(home.peak_fatigue) == set(home.hours_forced_march) == {0}


@pytest.mark.parametrize("idle", [{"do": "rest", "when": "day > 999"}, {"do": "trap"}])
def test_an_order_that_never_fires_does_not_come_between_two_side_by_side(idle):
    hunt, forage = {"do": "hunt", "hours": 2}, {"do": "forage", "hours": 2, "alongside": True}
    plain, parted = (
        run(trip(members=[{"name": "Hand", "count": 2}], orders=orders), 50).runs
        for orders in ([hunt, forage], [hunt, idle, forage])
    )
    assert set(plain.distance) == {18}
    assert parted[plain.columns].equals(plain)


def test_a_worker_who_is_always_taken_gets_a_warning():
    orders = [{"do": "hunt"}, {"do": "forage", "who": ["Hand 1"], "alongside": True}]
    (note,) = run(trip(members=[{"name": "Hand", "count": 2}], orders=orders)).about.notes
    assert "forage cannot go alongside hunt" in note
