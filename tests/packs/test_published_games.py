"""The four published games, against answers worked from their rules."""

from collections import Counter
from functools import cache
from math import comb

import numpy as np
import pytest

import hardtack
from exact_yields import yields
from hardtack.files.pack import built_in, built_in_names
from helpers import ROOT, assert_distribution, assert_mean, assert_share, leg, run, trip

FIFTH = ["dnd5e-2014", "dnd5e-2024"]
TERRAINS = list(built_in("common").rules.values["speed"])
FORAGE, HUNT = {"do": "forage"}, {"do": "hunt"}
PLENTY = {"rations": 1000}
MANY = 20_000
LOST = {"getting_lost": True}


def ada(**more):
    return [{"name": "Ada", **more}]


def tiring(levels):
    """Rules that start the trip with some levels of exhaustion."""
    return {"tracks": {"exhaustion": levels}}


def at_dawn(script, day=1):
    """An event that does something to every member."""
    effect = f"for member in everyone:\n {script}"
    return {"events": {"mishap": {"when": f"day == {day}", "effect": effect}}}


def always(weather):
    return {"values": {"use_weather": True}, "world": {"weather": f"weather = '{weather}'"}}


def pushing(hours):
    return [{"do": "forced_march", "hours": hours}]


def d20(dc, pace="normal"):
    """The chance of making a DC: with the better of two dice if slow, and the worse if fast."""
    once = min(max(21 - dc, 0), 20) / 20
    return {"slow": 1 - (1 - once) ** 2, "normal": once, "fast": once**2}[pace]


def hp_by_day(scenario):
    return list(run(scenario).members.hp)


def by_day(scenario, column="fatigue"):
    return list(run(scenario).days[column])


def days_march(scenario, terrains):
    """The first day's distance in each terrain. A sweep compiles the rules once for them all."""
    swept = hardtack.sweep(scenario, {"route.1.terrain": terrains}, runs=1, progress=False)
    return dict(zip(terrains, swept.table.distance, strict=True))


@cache
def on_a_road(pack, *tags):
    return days_march(trip(pack, route=[leg(road=True, tags=list(tags))]), TERRAINS)


def on_day(result, day, column="fatigue"):
    return result.days.loc[result.days.day == day, column]


def odds(scenario, activity):
    table = yields(scenario)
    return table[(table.activity == activity) & (table.season == "summer")].set_index("terrain")


@pytest.mark.parametrize("pack", built_in_names())
def test_every_pack_crosses_every_terrain_with_every_hazard(pack):
    route = [leg(terrain, 6, road=road) for road in (False, True) for terrain in TERRAINS]
    scenario = trip(
        pack,
        route=route,
        max_days=200,
        party={"rations": 500, "gallons": 500, "animals": 0},
        orders=[{**FORAGE, "when": "day % 3 == 0"}, {"do": "forced_march", "when": "day == 2"}],
        values={"getting_lost": True, "use_weather": True},
        events={"fall": {"chance": 0.1, "effect": "for member in someone:\n hp -= 1"}},
    )
    result = run(scenario, 30)
    assert set(result.runs.outcome) == {"arrived"}
    assert result.about.notes == []


@pytest.mark.parametrize("pack", built_in_names())
def test_a_supplied_party_meets_no_hazard_that_it_did_not_ask_for(pack):
    runs = run(trip(pack, route=[leg("swamp", 40)], max_days=9, party=PLENTY), 50).runs
    assert runs.days.nunique() == 1
    assert (runs.outcome == "arrived").all() and (runs.peak_fatigue == 0).all()


@pytest.mark.parametrize("pack", built_in_names())
def test_thirst_tells_under_every_pack_but_only_with_a_water_supply(pack):
    assert by_day(trip(pack, max_days=3, party=PLENTY))[-1] == 0
    assert by_day(trip(pack, max_days=3, party={**PLENTY, "gallons": 0}))[-1] > 0


@pytest.mark.parametrize(("pack", "bought_lb"), [(FIFTH[0], 2), (FIFTH[1], 2), ("dnd35", 1)])
def test_a_pound_is_a_days_food_but_bought_rations_may_weigh_more(pack, bought_lb):
    scenario = trip(pack, party={"food_lb": {"meat": 3, "processed": 2 * bought_lb}})
    assert by_day(scenario, "rations") == [3 + 2 - 1]


@pytest.mark.parametrize(
    ("pack", "attribution"),
    [
        (
            "dnd5e-2014",
            "This work includes material taken from the System Reference Document 5.1 (“SRD 5.1”) "
            "by Wizards of the Coast LLC and available at "
            "https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed "
            "under the Creative Commons Attribution 4.0 International License available at "
            "https://creativecommons.org/licenses/by/4.0/legalcode.",
        ),
        (
            "dnd5e-2024",
            "This work includes material from the System Reference Document 5.2.1 (“SRD 5.2.1”) "
            "by Wizards of the Coast LLC, available at https://www.dndbeyond.com/srd. The SRD "
            "5.2.1 is licensed under the Creative Commons Attribution 4.0 International License, "
            "available at https://creativecommons.org/licenses/by/4.0/legalcode.",
        ),
    ],
    ids=FIFTH,
)
def test_the_prescribed_attribution_is_given_word_for_word(pack, attribution):
    assert attribution in built_in(pack).credits[0]
    assert attribution in " ".join((ROOT / "docs/reference/games.md").read_text("utf-8").split())


class Test2014:
    pack = "dnd5e-2014"

    def test_unfed_the_first_level_comes_on_day_4_and_death_on_day_9(self):
        result = run(trip(self.pack, max_days=20))
        assert list(result.days.fatigue) == [0, 0, 0, 1, 2, 3, 4, 5, 6]
        assert result.runs.outcome[0] == "perished"
        assert list(result.days.marched) == [24] * 5 + [12] * 3 + [0]

    @pytest.mark.parametrize(("con", "day"), [(2, 6), (-1, 3), (-4, 2)])
    def test_constitution_changes_the_grace_but_not_below_a_day(self, con, day):
        scenario = trip(self.pack, max_days=7, members=ada(con_mod=con))
        assert by_day(scenario).index(1) + 1 == day

    def test_half_rations_count_half_a_day(self):
        scenario = trip(self.pack, max_days=8, party={**PLENTY, "eat": 0.5})
        assert by_day(scenario) == [0] * 6 + [1, 2]

    def test_a_full_day_zeroes_the_count_and_removes_a_level(self):
        scenario = trip(self.pack, max_days=10, party={**PLENTY, "eat": "1 if day == 6 else 0"})
        assert by_day(scenario) == [0, 0, 0, 1, 2, 1, 1, 1, 1, 2]

    def test_the_mean_yields(self):
        scenario = trip(self.pack, route=[leg("woods"), leg("hills"), leg("desert")])
        means = odds(scenario, "forage")["mean"]
        assert list(means[["woods", "hills", "desert"]]) == pytest.approx([1.925, 1.05, 0.175])

    def test_each_forager_finds_food_and_water_at_no_cost_in_distance(self):
        members = [{"name": "Scout", "count": 2, "wis_mod": 2, "skills": {"survival": 4}}]
        orders = [{**FORAGE, "who": "all"}, FORAGE]
        scenario = trip(self.pack, members=members, orders=orders, party={"gallons": 0})
        runs = run(scenario, MANY, log_runs=0).runs
        assert_mean(runs.gathered, 2 * 0.5 * 5.5)
        assert_mean(runs.gallons_gained, 2 * 0.5 * 5.5)
        assert (runs.gathered != runs.gallons_gained).any()
        assert (runs.distance == 24).all()

    def test_exhaustion_gives_disadvantage_on_foraging(self):
        scenario = trip(self.pack, route=[leg("woods")], orders=[FORAGE], **tiring(1))
        assert_share(run(scenario, MANY, log_runs=0).runs.gathered > 0, 0.55**2)

    def test_nobody_forages_at_a_fast_pace(self):
        result = run(trip(self.pack, orders=[FORAGE], party={"pace": 30}), 50)
        assert (result.runs.gathered == 0).all() and (result.runs.distance == 30).all()
        assert "needs a slow or normal pace" in result.about.notes[0]

    def test_difficult_terrain_halves_the_pace_off_the_road(self):
        for road, miles in ((False, 9), (True, 18)):
            scenario = trip(self.pack, route=[leg("swamp", road=road)], party={"pace": 18})
            assert by_day(scenario, "marched") == [miles]

    def test_under_half_water_costs_a_level_and_then_two(self):
        assert by_day(trip(self.pack, max_days=9, party={**PLENTY, "gallons": 0})) == [1, 3, 5, 6]

    def test_half_water_needs_a_save(self):
        scenario = trip(self.pack, members=ada(con_mod=1), party={**PLENTY, "gallons": 0.5})
        assert_share(run(scenario, MANY, log_runs=0).runs.peak_fatigue == 1, 13 / 20)

    def test_hot_weather_doubles_the_water(self):
        scenario = trip(self.pack, party={**PLENTY, "gallons": 5}, **always("heat"))
        assert by_day(scenario, "gallons") == [3]

    @pytest.mark.parametrize(("eat", "levels"), [(0.25, [1, 0]), (0, [2, 2])])
    def test_a_rest_removes_a_level_given_any_food(self, eat, levels):
        assert (
            by_day(trip(self.pack, max_days=2, party={**PLENTY, "eat": eat}, **tiring(2))) == levels
        )

    def test_levels_from_hunger_need_full_water_too(self):
        party = {**PLENTY, "gallons": 99, "eat": "day > 5", "drink": "0.5 if day == 6 else 1"}
        scenario = trip(self.pack, max_days=7, members=ada(save_proficiency=20), party=party)
        assert by_day(scenario)[4:] == [2, 2, 1]

    def test_a_rest_restores_hit_points_without_food(self):
        assert hp_by_day(trip(self.pack, **at_dawn("hp -= 7"))) == [10]

    def test_the_fourth_level_halves_the_hit_point_maximum(self):
        party = {**PLENTY, "eat": "day > 7"}
        scenario = trip(self.pack, max_days=8, members=ada(hp=11), party=party)
        assert hp_by_day(scenario)[5:] == [11, 5, 11]

    @pytest.mark.parametrize(("levels", "deaths"), [(3, 0), (4, 1)])
    def test_it_does_so_at_once(self, levels, deaths):
        events = at_dawn(f"exhaustion = {levels}")["events"]
        events["blow"] = {"effect": "for member in everyone: hp -= 5"}
        assert run(trip(self.pack, party=PLENTY, events=events)).runs.deaths[0] == deaths

    def test_the_third_level_gives_disadvantage_on_saves(self):
        scenario = trip(self.pack, orders=pushing(1), **tiring(3))
        assert_share(on_day(run(scenario, 5_000), 1) == 3, 0.5**2)

    @pytest.mark.parametrize(("pace", "needed"), [(18, 5), (24, 10), (30, 15)])
    def test_pace_moves_the_navigation_check_by_five(self, pace, needed):
        scenario = trip(self.pack, route=[leg("hills")], party={"pace": pace}, values=LOST)
        assert_share(run(scenario, 5_000, log_runs=0).runs.hours_lost == 0, d20(needed))


class Test2024:
    pack = "dnd5e-2024"

    def test_unfed_the_first_level_comes_on_day_5_and_death_on_day_10(self):
        result = run(trip(self.pack, max_days=20))
        assert list(result.days.fatigue) == [0, 0, 0, 0, 1, 2, 3, 4, 5, 6]
        assert result.runs.outcome[0] == "perished"
        assert list(result.days.marched) == [24] * 7 + [18] * 3

    def test_exactly_half_needs_no_save(self):
        scenario = trip(self.pack, max_days=40, party={**PLENTY, "eat": 0.5})
        assert (run(scenario, 100).runs.peak_fatigue == 0).all()

    def test_under_half_needs_a_save_that_exhaustion_makes_harder(self):
        result = run(trip(self.pack, max_days=2, party={**PLENTY, "eat": 0.4}), MANY)
        assert_share(on_day(result, 1) == 1, 0.45)
        assert_share(on_day(result, 2) == 2, 0.45 * 0.55)

    def test_levels_stay_until_a_full_days_food(self):
        party = {**PLENTY, "eat": "0 if day <= 6 else 0.5 if day <= 8 else 1"}
        assert by_day(trip(self.pack, max_days=10, party=party))[5:] == [2, 2, 2, 1, 0]

    def test_a_long_rest_on_half_rations_removes_other_levels(self):
        scenario = trip(self.pack, max_days=2, party={**PLENTY, "eat": 0.5}, **tiring(2))
        assert by_day(scenario) == [1, 0]

    @pytest.mark.parametrize(("drink", "levels"), [(0.4, [1, 2]), (0.5, [0, 0])])
    def test_only_under_half_water_costs_a_level(self, drink, levels):
        party = {**PLENTY, "gallons": 9, "drink": drink}
        assert by_day(trip(self.pack, max_days=2, party=party)) == levels

    @pytest.mark.parametrize(
        ("terrain", "top_pace", "forage_dc", "navigation_dc"),
        [
            ("tundra", "fast", 20, 10),
            ("coastal", "normal", 10, 5),
            ("desert", "normal", 20, 10),
            ("woods", "normal", 10, 15),
            ("grassland", "fast", 15, 5),
            ("hills", "normal", 15, 10),
            ("mountains", "slow", 20, 15),
            ("swamp", "slow", 10, 15),
            ("underdark", "normal", 20, 10),
            ("urban", "normal", 20, 15),
        ],
    )
    def test_the_terrain_table(self, terrain, top_pace, forage_dc, navigation_dc):
        party = {"pace": 30, "gear": ["skis"]}
        scenario = trip(self.pack, route=[leg(terrain)], orders=[FORAGE], party=party, values=LOST)
        runs = run(scenario, MANY, log_runs=0).runs
        assert runs.distance.max() == pytest.approx(
            {"slow": 18, "normal": 24, "fast": 30}[top_pace]
        )
        assert_share(runs.gathered > 0, d20(forage_dc, top_pace))
        assert_share(runs.hours_lost == 0, d20(navigation_dc, top_pace))

    @pytest.mark.parametrize(("pace", "chance"), [(18, 0.51), (24, 0.3), (30, 0.09)])
    def test_a_slow_pace_gives_advantage_on_survival_and_a_fast_one_disadvantage(
        self, pace, chance
    ):
        means = odds(trip(self.pack, party={"pace": pace}), "forage")["mean"]
        assert means["grassland"] == pytest.approx(chance * 3.5)

    @pytest.mark.parametrize(("road", "miles"), [(False, 24), (True, 30)])
    def test_without_skis_the_arctic_allows_a_normal_pace(self, road, miles):
        scenario = trip(self.pack, route=[leg("tundra", road=road)], party={"pace": 30})
        assert by_day(scenario, "marched") == [miles]

    @pytest.mark.parametrize(("levels", "miles"), list(enumerate([30, 30, 30, 18, 18, 18])))
    def test_one_member_at_half_speed_puts_everyone_on_the_slow_pace(self, levels, miles):
        events = {"wear": {"effect": f"for member in someone: exhaustion = {levels}"}}
        scenario = trip(self.pack, members=ada(count=2), party={"pace": 30}, events=events)
        assert by_day(scenario, "marched") == [miles]

    @pytest.mark.parametrize(
        ("pace", "unit", "values", "mountain", "grassland"),
        [
            (4, "hexes", {}, 3, 4),
            (4, "miles", {}, 4, 4),
            (0, "miles", {}, 0, 0),
            (0, "hexes", {}, 0, 0),
            (40, "miles", {}, 18, 30),
            (30, "km", {}, 30, 30),
            (50, "Kilometres", {}, 30, 50),
            (5, "hexes", {"miles_per_unit": 6}, 3, 5),
            (50, "miles", {"pace_miles": {"slow": 30, "normal": 40, "fast": 50}}, 30, 50),
        ],
    )
    def test_the_top_pace_holds_in_other_units(self, pace, unit, values, mountain, grassland):
        for terrain, distance in (("mountains", mountain), ("grassland", grassland)):
            scenario = trip(self.pack, route=[leg(terrain)], party={"pace": pace}, values=values)
            assert by_day(scenario | {"unit": unit}, "marched") == pytest.approx([distance])

    def test_a_road_raises_the_top_pace_one_step(self):
        scenario = trip(self.pack, route=[leg("mountains", road=True)], party={"pace": 30})
        assert by_day(scenario, "marched") == [24]


@pytest.mark.parametrize("pack", FIFTH)
class TestBothFifthEditions:
    def test_a_forced_march_is_a_harder_save_each_hour(self, pack):
        orders = [{"do": "forced_march", "hours": 2}]
        scenario = trip(pack, orders=orders, party=PLENTY, values={"rest_removes": 0})
        runs = run(scenario, MANY, log_runs=0).runs
        assert_share(runs.peak_fatigue == 0, 0.5 * 0.45)
        assert set(runs.distance.round(9)) == {30}

    @pytest.mark.parametrize(
        ("pace", "miles"), [(18, 18 + 2 * 2), (24, 24 + 2 * 3), (30, 30 + 2 * 4)]
    )
    def test_extra_hours_go_at_the_hourly_pace(self, pack, pace, miles):
        orders = [{**pushing(2)[0], "when": "day == 1"}]
        party, members = {**PLENTY, "pace": pace}, ada(con_mod=25)
        scenario = trip(pack, max_days=2, members=members, orders=orders, party=party)
        assert by_day(scenario, "marched") == pytest.approx([miles, pace])

    def test_a_level_slows_the_hours_after_it(self, pack):
        scenario = trip(pack, members=ada(con_mod=-20), orders=pushing(4), party=PLENTY)
        hours = [3, 3, 1.5, 1.5] if pack == "dnd5e-2014" else [3, 3, 3, 2]
        assert by_day(scenario, "marched") == pytest.approx([24 + sum(hours)])

    @pytest.mark.parametrize(("hours", "left"), [(4, 0), (5, 1)])
    def test_a_long_rest_needs_eight_hours(self, pack, hours, left):
        scenario = trip(pack, members=ada(con_mod=25), orders=pushing(hours), party=PLENTY)
        assert by_day({**scenario, "values": {"day_hours": 12}, **tiring(1)}) == [left]

    def test_a_rest_does_not_bring_back_levels_that_a_spell_removed(self, pack):
        party = {**PLENTY, "gallons": 99, "drink": "0 if day == 1 else 0.5"}
        scenario = trip(pack, max_days=2, members=ada(con_mod=25), party=party)
        assert by_day({**scenario, **at_dawn("exhaustion = 0", day=2)}) == [1, 0]

    def test_the_best_navigator_leads_and_being_lost_costs_1d6_hours(self, pack):
        members = [*ada(), {"name": "Guide", "skills": {"survival": 4}}]
        scenario = trip(pack, route=[leg("hills")], members=members, values={"getting_lost": True})
        runs = run(scenario, MANY, log_runs=0).runs
        assert_mean(runs.hours_lost, 0.25 * 3.5)
        assert np.allclose(runs.distance, 3 * (8 - runs.hours_lost))
        assert (run(scenario, 50, {"route.1.road": True}).runs.hours_lost == 0).all()


class Test35:
    pack = "dnd35"

    @pytest.mark.parametrize(("bonus", "mouths"), [(0, 1.8), (4, 3.2), (8, 5.0)])
    def test_mean_mouths_fed(self, bonus, mouths):
        scenario = trip(self.pack, members=ada(skills={"survival": bonus}))
        assert odds(scenario, "forage")["mean"]["grassland"] == pytest.approx(mouths)

    def test_survival_halves_the_speed_and_waters_as_many_as_it_feeds(self):
        runs = run(trip(self.pack, orders=[FORAGE], party={"gallons": 0}), 100).runs
        assert (runs.distance == 9).all()
        assert runs.gathered.max() == 6 and (runs.gallons_gained == runs.gathered).all()

    def test_checks_start_on_day_4_and_get_harder(self):
        result = run(trip(self.pack, max_days=5, members=ada(hp=50)), MANY)
        assert (on_day(result, 3) == 0).all()
        assert_mean(on_day(result, 4), 0.45 * 3.5)
        assert_mean(on_day(result, 5), (0.45 + 0.5) * 3.5)

    def test_hunger_alone_never_kills(self):
        result = run(trip(self.pack, max_days=60), 200)
        assert (result.runs.deaths == 0).all()
        assert (on_day(result, 60) > 10).all() and (on_day(result, 60, "marched") == 0).all()

    def test_the_damage_heals_only_once_fed(self):
        party = {**PLENTY, "eat": "0 if day <= 4 else 0.9 if day == 5 else 1"}
        values = {"endurance_dc": 99, "endurance_damage": 5}
        assert by_day(trip(self.pack, max_days=7, party=party, values=values))[3:] == [5, 10, 0, 0]

    def test_thirst_checks_start_after_a_day_and_the_constitution_score_in_hours(self):
        party, values = {**PLENTY, "gallons": 0}, {"endurance_dc": 99, "thirst_die": 1}
        members = ada(hp=50, con_mod=2)
        scenario = trip(self.pack, max_days=3, members=members, party=party, values=values)
        assert by_day(scenario) == [0, 10, 34]

    def test_a_forced_march_gets_two_harder_each_hour(self):
        orders, values = [{"do": "forced_march", "hours": 2}], {"nonlethal_healing": 0}
        runs = run(trip(self.pack, orders=orders, values=values), MANY, log_runs=0).runs
        assert_mean(runs.peak_fatigue, (0.55 + 0.65) * 3.5)
        assert (runs.distance == 22.5).all()

    def test_thirst_is_checked_every_hour(self):
        # Day 2 has 48 - 24 - 10 = 14 checks, needing 10 to 23. With +3 it has 8, needing 7 to 14.
        for con, needed in ((0, range(10, 24)), (3, range(7, 15))):
            failures = {0: 1.0}
            for dc in needed:
                after = Counter()
                for count, chance in failures.items():
                    after[count] += chance * d20(dc)
                    after[count + 1] += chance * (1 - d20(dc))
                failures = after
            scenario = trip(self.pack, max_days=2, members=ada(hp=99, con_mod=con))
            settings = {"party.rations": 9, "party.gallons": 0, "values.thirst_die": 1}
            assert_distribution(on_day(run(scenario, 5_000, settings), 2), failures)

    def test_a_dry_day_counts_though_it_is_spent_unconscious(self):
        values, party = {"endurance_dc": 99, "thirst_die": 1}, {**PLENTY, "gallons": 0}
        scenario = trip(self.pack, max_days=2, members=ada(hp=20), party=party, values=values)
        assert by_day({**scenario, **at_dawn("nonlethal = 24")}) == [0, 14]

    def test_two_dry_days_fell_nearly_everyone(self):
        result = run(trip(self.pack, max_days=2, party={**PLENTY, "gallons": 0}), 2_000)
        assert (on_day(result, 2) == 11).mean() > 0.99

    def test_survival_finds_a_hot_days_water(self):
        scenario = trip(self.pack, orders=[FORAGE], party={"gallons": 0}, **always("heat"))
        runs = run(scenario, 50).runs
        assert runs.gathered.any() and (runs.gallons_gained == 2 * runs.gathered).all()

    def test_a_second_failure_on_a_forced_march_exhausts_until_the_night(self):
        members = ada(hp=99, con_mod=-20, level=2)
        values = {"forced_march_damage": 5}
        scenario = trip(self.pack, max_days=2, members=members, orders=pushing(3), values=values)
        assert by_day(scenario, "marched") == [0.75 * (24 + 3 + 3 + 1.5)] * 2

    def test_the_starving_are_fatigued_so_one_failure_exhausts_them(self):
        orders = [{**pushing(2)[0], "when": "day == 5"}]
        scenario = trip(self.pack, max_days=5, members=ada(hp=99, con_mod=-20), orders=orders)
        assert by_day(scenario, "marched")[3:] == [18, 0.75 * (24 + 3 + 1.5)]

    @pytest.mark.parametrize(("level", "left"), [(1, [36, 12, 0]), (2, [12, 0, 0])])
    def test_nonlethal_damage_heals_one_an_hour_for_each_level(self, level, left):
        scenario = trip(self.pack, max_days=3, members=ada(hp=99, level=level), party=PLENTY)
        assert by_day({**scenario, **at_dawn("nonlethal += 60")}) == left

    def test_it_heals_on_a_forced_march_too(self):
        # 4, then 3 + 4, then 6 + 4: ten points stagger, where twelve would end the march.
        members, values = ada(con_mod=-20), {"forced_march_damage": 4}
        scenario = trip(self.pack, members=members, orders=pushing(9), values=values)
        assert by_day(scenario, "hours_forced_march") == [4]

    def test_a_night_heals_one_for_each_level_and_a_day_in_bed_two(self):
        orders = [{"do": "rest", "when": "day == 2"}]
        scenario = trip(self.pack, max_days=3, members=ada(hp=20, level=3), orders=orders)
        assert hp_by_day({**scenario, **at_dawn("hp -= 15")}) == [8, 14, 17]

    def test_at_no_hit_points_one_is_disabled(self):
        result = run(trip(self.pack, orders=[FORAGE], **at_dawn("hp = 0")), 20)
        assert (result.runs.distance == 9).all() and (result.runs.gathered == 0).all()

    @pytest.mark.parametrize(("hp", "heal"), [(-1, 0), (-6, 0), (-8, 6)])
    def test_the_dying_lose_a_point_a_round_until_luck_or_first_aid_stops_it(self, hp, heal):
        members = [*ada(level=2), {"name": "Friend", "skills": {"heal": heal}}]
        scenario = trip(self.pack, members=members, **at_dawn(f"if level == 2: hp = {hp}"))
        runs = run(scenario, MANY, log_runs=0).runs
        assert_share(runs.deaths == 1, (0.9 * (1 - d20(15 - heal))) ** (10 + hp))
        assert (runs.distance[runs.deaths == 0] == 0).all()

    def test_the_untended_must_rally_three_times(self):
        # From -1, three successes at 10% must come before nine failures: so within eleven rolls.
        lives = sum(comb(11, k) * 0.1**k * 0.9 ** (11 - k) for k in range(3, 12))
        runs = run(trip(self.pack, **at_dawn("hp = -1")), MANY, log_runs=0).runs
        assert_share(runs.deaths == 0, lives)

    def test_the_stable_bleed_no_more_and_wake_disabled(self):
        members = [*ada(level=2), {"name": "Healer", "skills": {"heal": 14}}]
        scenario = trip(self.pack, max_days=4, members=members, party=PLENTY)
        result = run({**scenario, **at_dawn("if level == 2: hp = -5")}, 2_000)
        wounded = result.members[result.members.member == "Ada"]
        assert set(zip(wounded.day, wounded.hp, strict=True)) == {(1, -3), (2, -1), (3, 1), (4, 3)}
        assert_distribution(on_day(result, 2, "marched"), {0: 0.9**24, 9: 1 - 0.9**24})
        assert (on_day(result, 4, "marched") == 18).all()

    @pytest.mark.parametrize(
        ("ground", "gear", "weather", "dc"),
        [
            (leg("hills"), [], "fair", 10),
            (leg("hills"), ["map"], "fair", 6),
            (leg("mountains"), [], "fair", 12),
            (leg("mountains"), ["map"], "fair", 8),
            (leg("woods"), ["map"], "snow", 15),
            (leg("grassland"), [], "fair", 0),
            (leg("grassland"), [], "snow", 12),
            (leg("woods", water="stream"), [], "snow", 0),
            (leg("woods", road=True), [], "fair", 0),
        ],
    )
    def test_getting_lost(self, ground, gear, weather, dc):
        scenario = trip(self.pack, route=[ground], party={"gear": gear}, **always(weather))
        runs = run(scenario, 5_000, {"values.getting_lost": True}, log_runs=0).runs
        assert_share(runs.distance > 0, d20(dc))

    def test_the_unconscious_do_not_lead_the_way(self):
        members = [*ada(level=2, skills={"survival": 20}), {"name": "Friend"}]
        scenario = trip(self.pack, route=[leg("hills")], max_days=2, members=members, values=LOST)
        result = run({**scenario, **at_dawn("if level == 2: nonlethal = 99")}, 2_000)
        assert not on_day(result, 1, "lost").any()
        assert_share(on_day(result, 2, "lost"), 1 - d20(10))

    @pytest.mark.parametrize(
        ("terrain", "highway", "road"),
        [
            ("desert", 24, 12),
            ("woods", 24, 24),
            ("hills", 24, 18),
            ("lush_forest", 24, 18),
            ("scrub", 24, 24),
            ("mountains", 18, 18),
            ("grassland", 24, 24),
            ("swamp", 24, 18),
            ("tundra", 24, 18),
        ],
    )
    def test_speeds_on_highways_and_roads(self, terrain, highway, road):
        assert on_a_road(self.pack, "highway")[terrain] == highway
        assert on_a_road(self.pack)[terrain] == road

    @pytest.mark.parametrize(
        ("terrains", "miles"),
        [
            (["grassland", "scrub", "tundra"], 18),
            (["desert", "woods", "hills", "mountains", "swamp"], 12),
            (["lush_forest"], 6),
        ],
    )
    def test_trackless_speeds(self, terrains, miles):
        assert days_march(trip(self.pack), terrains) == dict.fromkeys(terrains, miles)


class TestBX:
    pack = "bx"

    def test_foraging_gives_the_party_seven_twelfths_of_a_ration_for_free(self):
        members, orders = [{"name": "Hand", "count": 4}], [{**FORAGE, "who": "all"}]
        scenario = trip(self.pack, members=members, orders=orders)
        assert np.allclose(odds(scenario, "forage")["mean"], 7 / 12)
        runs = run(scenario, MANY, log_runs=0).runs
        assert_mean(runs.gathered, 7 / 12)
        assert (runs.distance == 24).all()

    @pytest.mark.parametrize("step", [1, -1])
    def test_nobody_forages_on_a_day_of_hunting_or_rest(self, step):
        orders = [FORAGE, {**HUNT, "when": "day == 2"}, {"do": "rest", "when": "day == 3"}][::step]
        values = {"forage_in_6": 6, "forage_yield": 1}
        scenario = trip(self.pack, max_days=11, party=PLENTY, orders=orders, values=values)
        assert by_day(scenario, "food_forage") == [1, 0, 0, *[1] * 6, 0, 1]

    def test_the_lost_still_forage(self):
        values = {"forage_in_6": 6, "lost_chance": {"swamp": 1}, **LOST}
        row = run(trip(self.pack, route=[leg("swamp")], orders=[FORAGE], values=values)).runs.iloc[
            0
        ]
        assert row.distance == 0 and row.gathered > 0

    @pytest.mark.parametrize(("tags", "background"), [(["trail"], "cook"), ([], "guide")])
    def test_a_trail_or_a_guide_prevents_getting_lost(self, tags, background):
        route, members = [leg("swamp", tags=tags)], ada(background=background)
        runs = run(trip(self.pack, route=route, members=members, values=LOST), 50).runs
        assert (runs.distance == 12).all()

    def test_only_a_whole_days_rest_heals_1d3(self):
        orders = [{"do": "rest", "when": "day == 2"}]
        scenario = trip(self.pack, max_days=2, party=PLENTY, orders=orders, **at_dawn("hp = 1"))
        hp = run(scenario, 3_000).members.groupby("day").hp
        assert_distribution(hp.get_group(1), {1: 1})
        assert_distribution(hp.get_group(2), {2: 1 / 3, 3: 1 / 3, 4: 1 / 3})

    def test_a_hunt_takes_the_whole_day(self):
        runs = run(trip(self.pack, orders=[HUNT]), MANY, log_runs=0).runs
        assert_share(runs.gathered > 0, 1 / 6)
        assert (runs.distance == 0).all()

    @pytest.mark.parametrize(
        ("terrain", "road", "miles", "lost_in_6"),
        [
            ("grassland", False, 24, 1),
            ("tundra", False, 16, 2),
            ("hills", False, 16, 2),
            ("woods", False, 16, 2),
            ("mountains", False, 12, 2),
            ("desert", False, 16, 3),
            ("lush_forest", False, 12, 3),
            ("swamp", False, 12, 3),
            ("grassland", True, 36, 0),
        ],
    )
    def test_speed_and_getting_lost(self, terrain, road, miles, lost_in_6):
        scenario = trip(self.pack, route=[leg(terrain, road=road)], values={"getting_lost": True})
        distance = run(scenario, 5_000, log_runs=0).runs.distance
        assert distance.max() == pytest.approx(miles)
        assert_share(distance == 0, lost_in_6 / 6)

    def test_a_rest_day_follows_six_of_travel(self):
        assert by_day(trip(self.pack, max_days=14, party=PLENTY), "marched") == ([24] * 6 + [0]) * 2

    @pytest.mark.parametrize(("do", "next_rest"), [("rest", 10), ("hunt", 8)])
    def test_a_days_rest_starts_the_count_again_and_a_hunt_does_not(self, do, next_rest):
        orders = [{"do": do, "when": "day == 3"}]
        marched = by_day(trip(self.pack, max_days=10, party=PLENTY, orders=orders), "marched")
        assert [day for day, miles in enumerate(marched, 1) if not miles] == [3, next_rest]

    def test_a_forced_march_adds_half_and_costs_the_next_day(self):
        scenario = trip(self.pack, max_days=4, party=PLENTY, orders=[{"do": "forced_march"}])
        assert by_day(scenario, "marched") == [36, 0, 36, 0]

    def test_our_hunger_and_thirst_kill_in_three_weeks_and_in_five_days(self):
        assert run(trip(self.pack, max_days=30)).runs.days[0] == 21
        assert run(trip(self.pack, max_days=30, party={**PLENTY, "gallons": 0})).runs.days[0] == 5


@pytest.mark.parametrize(
    ("pack", "day", "order", "marched"),
    [
        ("bx", {"hours": 6}, "forced_march", 36),
        ("bx", {"hours": 12, "march_hours": 8}, "forced_march", 36),
        ("bx", {"hours": 6}, "hunt", 0),
        ("bx", {"hours": 12, "march_hours": 8}, "hunt", 0),
        ("dnd35", {"hours": 6}, "forage", 9),
        ("dnd35", {"hours": 12, "march_hours": 8}, "forage", 12),
    ],
)
def test_a_whole_or_half_day_goes_by_the_scenarios_own_day(pack, day, order, marched):
    party = {"rations": 9, "orders": [{"do": order, "when": "day == 1"}]}
    scenario = trip(pack, route=[leg(road=pack == "dnd35")], party=party, day=day, max_days=2)
    days = run(scenario).days
    assert days["marched"][0] == marched and days[f"hours_{order}"][1] == 0


def test_nobody_marches_at_the_end_of_a_day_in_bed():
    orders = [{"do": "rest"}, {"do": "forced_march", "hours": 4}]
    assert run(trip("dnd35", orders=orders)).runs["distance"][0] == 0


def test_a_highway_may_be_drawn_as_a_line():
    def days(kind):
        hexes = "\n".join([*(f"010{n} desert" for n in range(1, 6)), f"0101-0105 {kind}"])
        party = {"from": "0101", "journey": ["0105"], "members": [{"name": "Ada"}]}
        scenario = {"rules": "dnd35", "map": {"hex": 12, "hexes": hexes}, "party": party}
        return run(scenario).runs["days"][0]

    assert (days("highway"), days("road")) == (2, 4)
