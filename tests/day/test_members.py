"""Members who come and go or eat apart, their starting values, and records of them."""

import math

import pytest

import hardtack
from hardtack.backends.native.kernel import processor
from helpers import assert_native_agrees, assert_share, column, leg, refusal, run, trip

PORTERS = [
    {"name": "Ada"},
    {"name": "Porter", "count": 2, "wage": 1},
    {"name": "Old Guide", "joins_later": True, "wage": 5},
]

FORT = leg(distance=48, on_arrival="members -= 'Porter'\nmembers += 'Old Guide'")


def one(scenario, *names):
    return pytest.approx(run(scenario).runs.iloc[0][list(names)].tolist(), nan_ok=True)


class TestMembers:
    def test_they_eat_and_are_paid_only_while_in_the_party(self):
        party = {"rations": 20, "coins": 30}
        record = {"guided": "'Old Guide' in members"}
        route = [FORT, leg(distance=48)]
        result = run(trip(members=PORTERS, route=route, party=party, record=record, max_days=9))
        # The porters are paid for day 2, on which they leave, and so have their meal.
        assert column(result.days, "eaten") == [3, 4, 2, 2]
        assert column(result.days, "coins") == [28, 26, 21, 16]
        assert result.runs[["deaths", "cost", "guided"]].to_numpy().tolist() == [[0, 14, 3]]

    def test_one_who_deserts_is_no_death_and_the_dead_do_not_rejoin(self):
        night = {"go": "if wage == 1:\n    in_party = false\nif wage == 5:\n    alive = false"}
        dawn = {"call": "members += 'Old Guide'"}
        party = {"rations": 20}
        result = run(trip(members=PORTERS, night=night, dawn=dawn, party=party, max_days=2))
        assert column(result.days, "eaten") == [4, 1]
        assert column(result.runs, "deaths") == [1]

    def test_a_count_may_be_swept_from_none(self):
        orders = [{"do": "forage", "who": ["Porter"], "hours": 1}]
        scenario = trip(members=PORTERS, orders=orders, party={"rations": 9})
        vary = {"party.members.Porter.count": [0, 2]}
        table = hardtack.sweep(scenario, vary=vary, runs=2, progress=False).table
        assert table[["eaten", "hours_forage"]].to_numpy().tolist() == [[1, 0], [3, 1]]

    def test_mistakes(self):
        assert "nobody to set out" in refusal(trip(members=[{"name": "A", "count": 0}]))
        assert "joins_later" in refusal(trip(dawn={"x": "members += 'Bob'"}))


class TestEatingApart:
    def test_a_resource_die_drives_hunger(self):
        # The die is gone after a night with chance 1/3, and then the next meal is missed.
        scenario = trip(
            stocks={"rations": {"need": 0}},
            tracks={"food_die": 6},
            member={"fed": "food_die > 0"},
            night={"use": "if food_die > 0 and roll(1, food_die) <= 2:\n    food_die = 0"},
            max_days=3,
        )
        runs = run(scenario, 2000, log_runs=0).runs
        assert_share(runs["starving_days"] > 0, 1 - (2 / 3) ** 2)
        assert_share(runs["starving_days"] == 2, 1 / 3)

    def test_a_script_sets_it_and_the_worst_fed_counts(self):
        members = [{"name": "Ada"}, {"name": "Bo", "fussy": True}]
        night = {"pick": "if fussy and day > 1:\n    fed = 0.5 if day == 2 else 0"}
        scenario = trip(
            members=members, stats={"fussy": False}, night=night, party={"rations": 9}, max_days=3
        )
        result = run(scenario)
        assert column(result.days, "fed") == [1, 0.5, 0]
        assert column(result.members, "fed") == [1, 1, 1, 0.5, 1, 0]
        assert result.runs[["half_days", "starving_days"]].to_numpy().tolist() == [[1, 1]]

    def test_setting_it_before_the_meal_is_refused(self):
        assert "[night]" in refusal(trip(dawn={"x": "for member in everyone:\n    fed = 0"}))


def test_each_kind_of_record():
    hill = "-(day - 2) ** 2 - 1"  # -2, -1, -2, -5
    record = {how: {how: hill} for how in ("sum", "last", "highest", "lowest")}
    record |= {"late": {"first_day": "day >= 3"}, "never": {"first_day": "day > 9"}}
    record |= {"once": {"ever": "day == 2"}}
    scenario = trip(record=record, max_days=4)
    assert one(scenario, *record) == [-10, -5, -1, -5, 3, math.nan, True]
    assert column(run(scenario).days, "highest") == [-2, -1, -2, -5]
    assert "Give one of sum" in refusal(trip(record={"x": {"most": "day"}}))


def test_starting_values():
    scenario = trip(
        members=[{"name": "Ada", "grit": 9, "traits": ["Hardy"]}, {"name": "Bo", "count": 2}],
        stats={"traits": []},
        tracks={"grit": "2 * appetite", "luck": "1d1000"},
        markers={"morale": {"start": 8, "max": 10}},
        dawn={"cheer": "morale += 5"},
        party={"rations": "10 * need", "animals": 1, "gallons": "2 * water_need"},
        record={
            "first_food": "full.rations",
            "first_water": "full.gallons",
            "all_grit": "total(grit)",
            "same": "total(luck == full.luck)",
            "hardy": "total('hardy' in traits)",
            "mood": "morale",
        },
    )
    assert one(scenario, *scenario["record"]) == [40, 14, 13, 3, 1, 10]


def test_a_list_cannot_be_a_track():
    stats, record = {"kit": {"default": [], "track": True}}, {"x": "total('rope' in kit)"}
    assert "cannot be a track" in refusal(trip(stats=stats, record=record))


def test_native_code_plays_all_of_it_as_the_interpreter_does():
    fort = FORT | {"resupply": {"animals": "1d3", "rations": 30}, "prices": {"rations": "1d3"}}
    scenario = trip(
        start="2027-02-25",
        deadline="2027-03-06",
        max_days=20,
        route=[fort, leg(distance=150)],
        members=PORTERS,
        orders=[{"do": "butcher", "when": "rations < need"}],
        stocks={"gold": {"lb": 5, "bundle": 4}},
        tracks={"nerve": "1d6"},
        member={"fed": "fed * (1d6 > 1)"},
        night={"go": "if wage > 0 and 1d20 < nerve:\n    in_party = false"},
        party={"rations": "1d4 * need", "coins": 30, "animals": 0, "gold": "3d6", "carry_lb": 90},
        record={"spring": {"first_day": "month == 3 and fed < 1"}, "low": {"lowest": "coins"}},
    )
    loaded = hardtack.load(scenario)
    if not processor():
        pytest.skip("there is no native code here")
    assert_native_agrees([loaded, loaded.variant({"start": "2027-02-28"})], runs=40)
