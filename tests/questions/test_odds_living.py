"""Whatever pace `odds` says that a party keeps up, a long run that plays that way keeps up."""

import random

import numpy as np
import pytest

import hardtack
from hardtack.questions.odds.command import odds_result
from helpers import SEEDS, leg, run, trip
from journeys import way

HALVES = {"summer": "June", "winter": "December"}


@pytest.fixture
def bare(tmp_path):
    """Scenarios under a pack that has no rules of its own."""
    (tmp_path / "bare.toml").write_text('title = "Bare"')
    return lambda **tables: trip(str(tmp_path / "bare.toml"), **tables)


def here(result, terrain="grassland"):
    return result.living.set_index(["terrain", "season"]).loc[terrain, "summer"]


def test_the_partys_own_orders_come_first():
    """The hunter alone brings in 0.7 an hour, and all four 1.75, of the 4 that they eat."""
    members = [{"name": "Hunter", "skills": {"hunt": 2}}, {"name": "PC", "count": 3}]
    orders = [{"do": "hunt", "who": ["Hunter"], "until": "food_days >= 10"}]
    result = odds_result(trip(route=[leg("desert")], members=members, orders=orders))
    row = here(result, "desert")
    assert row["sustainable_distance"] == pytest.approx(2 * (8 - 4 / 0.7))
    assert row["pace_share"] == pytest.approx(1 - 4 / 0.7 / 8)
    assert row["everyone_distance"] == pytest.approx(2 * (8 - 4 / 1.75))
    assert result.answer[0].startswith("By its own orders, Party can live off the land")
    assert "| terrain | winter | spring | summer | fall |" in result.markdown
    assert "| desert | 11.4 of 16 | 11.4 of 16 | 11.4 of 16 | 11.4 of 16 |" in result.markdown


def test_bx_neither_forages_on_a_day_of_hunting_nor_skips_its_days_of_rest():
    """Six days' travel forage 3.5 rations. With its day of rest and h of hunting, 7 + h are eaten.

    Hunting gives 14/6 a day, so h = 3.5 / (14/6 - 1), and 144 miles take 7 + h days.
    """
    row = here(odds_result(trip("bx")))
    assert row["full_distance"] == pytest.approx(24 * 6 / 7, abs=0.01)
    assert row["sustainable_distance"] == pytest.approx(144 / (7 + 3.5 / (14 / 6 - 1)), abs=0.4)
    assert not row["exact"]


def test_food_that_runs_out_feeds_nobody_for_long(bare):
    raid = {"needs": {"a barn": "barns > 0"}, "attempt": "barns -= 1\nrations += 15"}
    orders = [{"do": "raid", "when": "rations < 1"}]
    result = odds_result(bare(orders=orders, markers={"barns": 1}, activities={"raid": raid}))
    assert result.living[["sustainable_distance", "everyone_distance"]].isna().all(axis=None)
    assert (result.living["pace_share"] == 0).all()


def test_a_road_counts_and_a_plain_order_has_its_whole_crew(bare):
    supply = {"who": "all", "rolled_by": "best", "attempt_hours": 0}
    supply["attempt"] = "rations += roll(1, 2 * workers + 2)"
    route, members = [leg("swamp", road=True)], [{"name": "A", "count": 3}]
    scenario = bare(route=route, members=members, activities={"supply": supply})
    row = hardtack.odds(scenario | {"values": {"getting_lost": True}}).query("terrain == 'swamp'")
    assert set(row["mean"]) == {4.5}
    assert set(row["sustainable_distance"]) == {24}


def test_rules_that_give_no_food_are_said_to(bare):
    result = odds_result(bare(stocks={"rations": {"need": 0}}))
    assert result.answer == ["No activity gives Party food."]
    assert "Mean rations" not in result.markdown


def generated(seed):
    """A pack and a party, with some of the things that make one day unlike the next."""
    dice = random.Random(seed)

    def activity():
        test = dice.choice(["1d6 + skills.lore >= 4", "2d6 + knack >= 7", "happens(0.4)", "true"])
        gain = dice.choice(["1d4", "2d4", "1d12", "2", "roll(4, 6, at_least=4)"])
        kind = dice.choice([{}, {}, {"once_a_day": True}, {"who": "all", "rolled_by": "best"}])
        attempt = f"if {test}:\n    rations += {gain}\n"
        attempt += "elif knack + skills.lore > 1:\n    hours_left -= 0.5"
        hours = dice.choice([0.5, 1, 2, 4])
        return {"attempt_hours": hours, "food": "meat", "attempt": attempt, **kind}

    def order(do):
        reserve = dice.choice([3, 8, 15])
        waits = [{}, {"until": f"food_days >= {reserve}"}, {"when": f"food_days < {reserve}"}]
        hours = dice.choice([{}, {}, {"hours": 4}])
        return {"do": do, **dice.choice([{}, {"who": "all"}]), **hours, **dice.choice(waits)}

    twists = [
        {"dawn": {"luck": "knack = 1 if day <= 5 else 0"}},
        {"dawn": {"luck": "knack = 1d3 - 2"}},
        {"dawn": {"rest": f"if day % {dice.randint(3, 9)} == 0:\n    hours_left = 0"}},
        {"values": {"shelf_life": {"meat": dice.randint(2, 6)}}},
        {"values": {"use_weather": True}},
        {"values": {"getting_lost": True}},
        {"events": {"thief": {"chance": 0.1, "effect": "rations -= 1d6"}}},
        {"march": {"tired": "0.5 if day % 2 else 1"}},
    ]
    tables = {
        "skills": {"lore": 0},
        "markers": {"knack": 0},
        "tracks": {"hunger": 0},
        "member": {"speed": "0.5 if hunger > 1 else 1"},
        "night": {"hunger": "hunger = min(hunger + 1, 4) if fed < 1 else max(hunger - 1, 0)"},
        "activities": {"snare": activity(), "dig": activity()},
    }
    for twist in dice.sample(twists, dice.randint(0, 2)):
        tables |= twist
    members = [{"name": "Scout", "skills": {"lore": 1}}, {"name": "B", "count": dice.randint(1, 3)}]
    # Where food spoils, rations from home can flatter the pace for years.
    each = 0 if "shelf_life" in tables.get("values", {}) else 20
    party = {"rations": each * (1 + members[1]["count"])}
    return tables | {"members": members, "party": party, "orders": [order("snare"), order("dig")]}


@pytest.mark.parametrize("seed", SEEDS if len(SEEDS) > 10 else [0, 30, 70, 73, 78])
def test_a_long_run_keeps_up_the_stated_pace_under_generated_rules(bare, seed):
    days, tables = 800, generated(seed)
    tables |= {"route": [leg("woods", 99_999)], "max_days": days, "seasons": HALVES}
    tables["record"] = {"settled": f"marched / {days - 200} if day > 200 else 0"}
    row = here(odds_result(bare(**tables)), "woods")

    def played(orders, stated):
        runs = run(bare(**tables | {"orders": orders}), 32, log_runs=0).runs
        fed = runs["eaten"].mean() / days / (1 + tables["members"][1]["count"])
        if np.isnan(stated):
            assert fed < 0.995
        else:
            assert runs["settled"].mean() == pytest.approx(stated, abs=0.4)
            assert fed > 0.94

    played(tables["orders"], row["sustainable_distance"])
    share = np.nan_to_num(row["sustainable_distance"] / row["full_distance"])
    assert row["pace_share"] == pytest.approx(share)
    if row["everyone_by"] in tables["activities"]:
        until = f"food_days >= {row['everyone_reserve']}"
        played([{"do": row["everyone_by"], "who": "all", "until": until}], row["everyone_distance"])


def test_everyone_keeps_a_small_reserve_of_food_that_spoils(bare):
    """An hour gives a day's food, which keeps for 4 days. A store of 20 days is never reached."""
    pick = {"food": "plants", "attempt": "rations += 1"}
    scenario = bare(activities={"pick": pick}, values={"shelf_life": {"plants": 4}})
    result = odds_result(scenario | {"seasons": HALVES})
    assert here(result)["everyone_distance"] == 21
    assert "pick, keeping 4 days' food" in result.markdown


def test_a_second_activity_that_nobody_needs_leaves_the_reserve_as_stated(bare):
    """An hour of the eight picks a day's food. It keeps for 2 days, so a larger store is waste."""
    pick = {"food": "plants", "attempt": "rations += 1"}
    tables = {"values": {"shelf_life": {"plants": 2}}, "seasons": HALVES}
    tables["activities"] = {"pick": pick, "dig": pick | {"attempt_hours": 4}}
    result = odds_result(bare(**tables))
    assert here(result)["everyone_distance"] == 21
    assert "pick, keeping 2 days' food" in result.markdown


def test_rules_that_read_the_date_have_a_pace_for_each_season(bare):
    """Mud halves the pace in April, which is 30 of spring's 92 days."""
    scenario = bare(start="2027-03-01", march={"mud": "0.5 if month == 4 else 1"})
    full = odds_result(scenario).living.query("terrain == 'grassland'").set_index("season")
    assert full["full_distance"]["summer"] == 24
    assert full["full_distance"]["spring"] == pytest.approx(24 - 12 * 30 / 92, abs=0.2)


def test_a_target_that_moves_as_the_trip_goes_on_is_no_flaw(bare):
    def flaws(target):
        reach = {"attempt": f"if 1d6 >= {target}:\n    rations += 1"}
        tables = {"markers": {"progress": 0}, "dusk": {"onward": "progress += 1"}}
        return hardtack.check(bare(activities={"reach": reach}, **tables)).flaws

    assert not flaws("7 - progress")
    assert "can reach the target of 7" in flaws("7")[0]


def test_a_journey_across_a_map_has_its_paces(bare):
    scenario = bare(
        party={"from": "0101", "journey": ["Tower"]},
        map={"hex": 6, "hexes": "0101 grassland\n0102 grassland"},
        places={"Tower": {"at": "0102"}},
        activities={"pick": {"attempt_hours": 2, "attempt": "rations += 2"}},
        events={"toll": {"when": "at == 'Tower' or hex == '0102'", "effect": "head_for = '0101'"}},
    )
    del scenario["route"]
    assert here(odds_result(scenario))["sustainable_distance"] == 21


HUNGER = {"tracks": {"strain": 0}, "seasons": HALVES}
HUNGER["night"] = {"hunger": "strain += fed < 1\nif strain > 5 + 1d4:\n    alive = false"}


def test_the_dead_are_not_unfed(bare):
    """An hour's 1d4 - 1 feeds 1.5 of the 4, who then starve within a few weeks."""
    tables = {"activities": {"pick": {"attempt": "rations += 1d4 - 1"}}, **HUNGER}
    members = [{"name": "A", "count": 4}]
    row = here(odds_result(bare(members=members, orders=[{"do": "pick"}], **tables)))
    assert np.isnan(row["sustainable_distance"])
    assert row["fed"] == 0.375


def test_everyone_never_does_worse_than_the_partys_own_orders(bare):
    """One of the two must keep watch, so a crew of both finds nothing."""
    pick = {"attempt": "rations += 1 if workers == 1 else 0"}
    members = [{"name": "A", "count": 2, "appetite": 0.5}]
    scenario = bare(members=members, activities={"pick": pick}, orders=[{"do": "pick"}], **HUNGER)
    row = here(odds_result(scenario))
    assert (row["sustainable_distance"], row["everyone_distance"]) == (21, 21)


def test_work_that_pays_too_rarely_is_left_for_the_next_best(bare):
    jackpot = {"attempt": "rations += 5000 * happens(0.001)", "food": "meat"}
    tables = {"activities": {"whale": jackpot, "pick": {"attempt": "rations += 1"}}, **HUNGER}
    row = here(odds_result(bare(values={"shelf_life": {"meat": 2}}, **tables)))
    assert (row["everyone_distance"], row["everyone_by"]) == (21, "pick")


def test_a_files_own_names_never_meet_those_of_the_long_march(bare):
    tables = {"activities": {"pick": {"attempt": "rations += 1"}}, "seasons": HALVES}
    tables["markers"] = dict.fromkeys(["marched", "need", "steady_pace"], 0)
    tables["dusk"] = {"steady_supply": "marched += 1\nneed += steady_pace"}
    assert here(odds_result(bare(**tables)))["everyone_distance"] == 21


def test_work_is_ranked_by_what_the_whole_party_gets_an_hour(bare):
    """Four haul a net in 1 hour for 4 rations. Each could pick 0.9 an hour, or haul it in 4."""
    net = {"attempt_hours": "4 / workers", "rolled_by": "best", "attempt": "rations += 4"}
    activities = {"net": net, "pick": {"attempt": "rations += 0.9"}}
    members = [{"name": "A", "count": 4}]
    row = here(odds_result(bare(members=members, activities=activities, seasons=HALVES)))
    assert (row["everyone_distance"], row["everyone_by"]) == (21, "net")


@pytest.mark.parametrize("shuts", ["season == 'winter'", "date == '3 December'"])
def test_the_route_has_the_ground_that_a_later_date_sends_the_party_by(bare, shuts):
    """An hour's netting feeds Ada wherever there is water, so she makes 21 miles of her 24."""
    ways = [way("A", "B", 24, "field", water="river"), way("A", "B", 48, "meadow")]
    scenario = bare(
        orders=[{"do": "net", "hours": 1}],
        party={"from": "A", "journey": ["B"]},
        ways=ways,
        start="2000-11-25",
        max_days=20,
        seasons=HALVES,
        values={"speed": {"field": 1, "meadow": 1}},
        march={"flood": f"0 if terrain == 'field' and {shuts} else 1"},
        activities={"net": {"needs": {"water": "water != 'none'"}, "attempt": "rations += 1"}},
    )
    del scenario["route"]
    result = odds_result(scenario, everywhere=False)
    assert "21 miles a day in field, but not in meadow" in result.answer[0]
    if "winter" in shuts:
        assert result.answer[0].endswith("and cannot cross field in winter.")
        assert "| field | 3 of 24 | shut |" in result.markdown


def test_each_season_has_the_ground_of_the_way_that_is_then_taken():
    """Most of the autumn way is the pass, which the party goes round in winter."""
    ways = [way("Town", "Foot", 24), way("Foot", "City", 96, tags=["pass"])]
    ways += [way("Foot", "Coast", 60), way("Coast", "City", 60)]
    scenario = {
        "start": "2027-11-29",
        "ways": ways,
        "march": {"snow": "(0 if season == 'winter' else 0.9) if 'pass' in tags else 1"},
        "party": {"from": "Town", "journey": ["City"], "members": [{"name": "Ada"}]},
    }
    living = odds_result(scenario, everywhere=False).living
    paces = dict(zip(living["season"], living["full_distance"], strict=True))
    assert paces == pytest.approx({"fall": 21.6, "winter": 24})


def test_the_answer_names_those_who_have_yet_to_join():
    members = [{"name": "Ada"}, {"name": "Guide", "joins_later": True}]
    scenario = trip(members=members, dusk={"hire": "members += 'Guide'"})
    answer = odds_result(scenario, everywhere=False).answer
    assert answer[1] == "That leaves out those who join later: Guide."


def test_work_that_is_out_of_season_is_not_called_free():
    ice = {"icefish": {"needs": {"ice": "season == 'winter'"}, "attempt": "rations += 1"}}
    result = odds_result(trip(activities=ice, orders=[{"do": "icefish"}]), everywhere=False)
    assert "icefish" in result.on_this_trip().yields_by_terrain().columns


def test_the_best_work_is_not_one_that_the_party_cannot_do():
    net = {"net": {"needs": {"water": "water != 'none'"}, "attempt": "rations += 9"}}
    answer = odds_result(trip(activities=net, orders=[{"do": "net"}]), everywhere=False).answer
    assert "most with “hunt”" in answer[-1]
