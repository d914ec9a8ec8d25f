"""Wages, prices and what a trip costs."""

import pytest

import hardtack
from helpers import column, leg, run, trip

PORTERS = [
    {"name": "Ada"},
    {"name": "Porter", "count": 2, "wage": 1},
    {"name": "Old Guide", "joins_later": True, "wage": 5},
]


def one(scenario, *names):
    return pytest.approx(run(scenario).runs.iloc[0][list(names)].tolist(), nan_ok=True)


def test_a_wage_that_is_a_formula_costs_what_was_paid():
    party, values = {"coins": 100, "animals": 1}, {"animal_wage": "coins / 10"}
    assert one(trip(party=party, values=values, max_days=1), "cost", "coins_left") == [10, 90]


class TestMoney:
    def test_a_party_buys_what_it_can_afford_in_the_order_listed(self):
        # 50 coins buy 2 of the 3 mules, and the other 10 buy 5 of the 30 rations.
        offers, prices = {"animals": 3, "rations": 30}, {"animals": 20, "rations": 2}
        route = [leg(distance=24, resupply=offers, prices=prices), leg()]
        party = {"coins": 50, "animals": 0}
        scenario = trip(route=route, party=party, values={"animal_wage": 0.5}, max_days=2)
        names = ("animals_left", "food_resupply", "cost", "coins_left")
        assert one(scenario, *names) == [2, 5, 51, -1]

    def test_a_debt_lies_within_its_interval(self):
        scenario = trip(party={"coins": 0}, dawn={"toll": "coins -= 1d6"})
        row = hardtack.sweep(scenario, vary={"max_days": [1]}, runs=400, progress=False).table
        assert row["coins_left_low"][0] < -3.5 < row["coins_left_high"][0] < -3

    def test_wages_without_coins_draw_a_note(self):
        assert "pays no wages" in run(trip(members=PORTERS)).about.notes[0]

    def test_prices_without_coins_draw_a_note(self):
        fort = leg(distance=24) | {"resupply": {"rations": 5}, "prices": {"rations": 1}}
        assert "pays no prices" in run(trip(route=[fort, leg()])).about.notes[0]

    def test_without_coins_nothing_is_charged(self):
        runs = run(
            trip(route=[leg(distance=9, resupply={"rations": 4}, prices={"rations": 2})])
        ).runs
        assert column(runs, "food_resupply") == [4]
        assert "cost" not in runs

    def test_animals_are_butchered_one_at_a_time(self):
        orders = [{"do": "butcher", "hours": 8, "who": "all"}]
        scenario = trip(orders=orders, party={"animals": 2}, values={"animal_meat_lb": 65})
        assert one(scenario, "food_butcher", "hours_butcher", "animals_left") == [20, 4, 0]

    def test_a_scenario_that_keeps_its_own_accounts_is_left_alone(self):
        scenario = trip(
            markers={"coins": {"start": 0}},
            values={"wage": 3, "gear_lb": 2, "keep": 1},
            dawn={"pay": "coins -= wage * gear_lb * keep"},
            record={"cost": "wage"},
            party={"coins": 10},
        )
        assert one(scenario, "coins_left", "cost") == [4, 3]
