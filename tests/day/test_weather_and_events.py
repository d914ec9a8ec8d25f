"""Weather, getting lost and events."""

import numpy as np
import pytest

import hardtack
from hardtack.files.pack import built_in_names
from helpers import assert_mean, assert_share, leg, refusal, run, trip

PLENTY = {"rations": 1000}

PAIR = [{"name": "Ada"}, {"name": "Bram"}]


class TestWeather:
    def test_it_follows_the_seasons_odds_and_slows_the_march(self):
        days = run(trip(season="winter", values={"use_weather": True}), 10_000).days
        for weather, chance, miles in (("fair", 0.45, 24), ("snow", 0.3, 12), ("storm", 0.1, 6)):
            assert_share(days.weather == weather, chance)
            assert set(days.marched[days.weather == weather]) == {miles}

    def test_it_changes_with_the_calendar(self):
        scenario = trip(start="2027-02-28", max_days=2, values={"use_weather": True})
        days = run(scenario, 200).days
        assert set(days.day[days.weather == "snow"]) == {1}

    def test_heat_doubles_thirst(self):
        days = run(trip(party={"gallons": 9}, values={"use_weather": True}), 200).days
        assert (days.gallons_used == np.where(days.weather == "heat", 2, 1)).all()
        assert days.gallons_used.max() == 2

    def test_orders_can_wait_out_a_storm(self):
        orders = [{"do": "rest", "when": "weather == 'storm'"}]
        days = run(trip(orders=orders, values={"use_weather": True}), 500).days
        assert ((days.marched == 0) == (days.weather == "storm")).all() and days.marched.min() == 0

    def test_a_kind_of_ones_own(self):
        values = {"weather_odds": {"summer": {"fog": 100}}, "weather_speed": {"fog": 0.1}}
        days = run(trip(values={"use_weather": True, **values}), 4_000).days
        assert_share(days.weather == "fog", 0.5)
        assert np.allclose(days.marched[days.weather == "fog"], 2.4)

    def test_a_misspelt_kind(self):
        orders = [{"do": "rest", "when": "weather == 'strom'"}]
        assert "storm" in refusal(trip(orders=orders, values={"use_weather": True}))


def test_a_lost_party_makes_no_headway_unless_it_is_on_a_road():
    scenario = trip(route=[leg("swamp")], values={"getting_lost": True})
    days = run(scenario, 5_000).days
    assert_share(days.lost, 0.25)
    assert (days.marched == np.where(days.lost, 0, 12)).all()
    assert (run(scenario, 100, {"route.1.road": True}).runs.distance == 24).all()


class TestEvents:
    def befalling(self, effect, runs=1, rules="osr", **event):
        scenario = trip(rules, members=PAIR, party={"rations": 9})
        return run({**scenario, "events": {"mishap": {"effect": effect, **event}}}, runs)

    def test_chance_and_condition(self):
        assert_share(self.befalling("pass", 5_000, chance=0.3).runs.event_mishap, 0.3)
        assert self.befalling("pass", when="terrain == 'swamp'").runs.event_mishap[0] == 0

    @pytest.mark.parametrize(("hours", "lost", "miles"), [(3, 3, 15), (20, 8, 0)])
    def test_time(self, hours, lost, miles):
        row = self.befalling(f"hours_left -= {hours}").runs.iloc[0]
        assert (row.hours_lost, row.hours_worked, row.distance) == (lost, 0, miles)

    def test_food_lost_is_wasted_and_never_more_than_there_is(self):
        row = self.befalling("rations -= 20").runs.iloc[0]
        assert (row.wasted, row.eaten, row.rations_left) == (9, 0, 0)

    def test_food_found_is_put_down_to_the_event(self):
        assert_mean(self.befalling("rations += 1d4", 2_000).runs.food_mishap, 2.5)

    def test_the_health_of_one_member_at_random(self):
        members = self.befalling("for member in someone:\n  hp -= 3", 2_000).members
        hurt = members[members.hp < 10]
        assert sorted(hurt.run) == list(range(2_000))
        assert_share(hurt.member == "Ada", 0.5)

    @pytest.mark.parametrize("rules", built_in_names())
    def test_fatigue_under_any_pack(self, rules):
        effect = "rations -= 9\nfor member in everyone:\n  fatigue += 40"
        assert self.befalling(effect, rules=rules).runs.peak_fatigue[0] >= 6


def party(name, **more):
    return {"name": name, "members": [{"name": "Hand", "count": 2}], **more}


def parties(*each, **top):
    return {**trip(**top), "party": list(each)}


@pytest.mark.parametrize("rules", built_in_names())
def test_the_ledgers_balance_with_everything_on(rules):
    supplies = {"rations": 30, "food_lb": {"meat": 13}, "gallons": 12, "max_gallons": 25}
    orders = [
        {"do": "forage", "who": ["Hand 1"], "when": "food_days < 4"},
        {"do": "hunt", "who": ["Hand 2"], "alongside": True, "when": "day % 3 == 0"},
        {"do": "preserve", "when": "day % 2 == 0"},
        {"do": "forced_march", "when": "weather == 'fair' and fatigue == 0"},
    ]
    each = {**supplies, "carry_lb": 150, "animals": 1, "fodder": 5, "orders": orders}
    scenario = parties(
        party("First", **each),
        party("Second", start_day=2, **each),
        rules=rules,
        max_days=25,
        route=[
            leg("woods", 30, water="stream", resupply={"rations": "2d6"}),
            leg("hills", 40, cache="hut"),
            leg("desert", 60),
        ],
        caches={"hut": {"rations": 15, "gallons": 20, "fodder": 4}},
        values={"use_weather": True, "getting_lost": True, "shelf_life": {"meat": 2, "plants": 3}},
        events={"thieves": {"chance": 0.2, "effect": "rations -= 1d4\ngallons -= 1d4"}},
    )
    result = run(loaded := hardtack.load(scenario), 150)
    runs, days = result.runs, result.days
    start = 30 + 13 / loaded.values["lb_per_ration"]["meat"]
    assert np.allclose(start + runs.gathered, runs.eaten + runs.wasted + runs.rations_left)
    for stock, first in (("gallons", 12), ("fodder", 5)):
        out = sum(runs[f"{stock}_{part}"] for part in ("used", "wasted", "left"))
        assert np.allclose(first + runs[f"{stock}_gained"], out)
    change = (days.gathered - days.eaten - days.wasted).groupby(
        [days.run, days.party], observed=True
    )
    assert np.allclose(start + change.cumsum(), days.rations)
    assert min(days.rations.min(), days.gallons.min()) >= 0 and days.gallons.max() <= 25
    assert runs.wasted.any() and runs.gallons_wasted.any() and runs.gallons_gained.any()


@pytest.mark.parametrize("rules", ["osr", "dnd5e-2014", "dnd5e-2024", "dnd35", "bx"])
def test_those_killed_at_dawn_neither_work_nor_march_nor_eat(rules):
    events = {"rockfall": {"effect": "for member in everyone: hp -= 999"}}
    row = run(trip(rules, orders=[{"do": "rest"}], party=PLENTY, events=events)).runs.iloc[0]
    assert (row.outcome, row.hours_worked, row.distance, row.eaten) == ("perished", 0, 0, 0)
