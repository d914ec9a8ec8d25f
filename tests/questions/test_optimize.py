"""`optimize`: that it finds the best play, and that what it prints is that play."""

import random
from itertools import product
from math import inf

import pytest
import tomli_w

import hardtack
from hardtack.questions.optimize import race, telling
from hardtack.questions.optimize.gauges import gauges_for
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.optimize.stand_in import PlayTrials, StandIn
from hardtack.questions.shared.trials import RunBudget
from helpers import LONG_ROAD, SCENARIOS, THAW_CROSSING, leg, run, trip
from journeys import way
from openings import assert_plain
from questions import QUIET, dry_road, ten_days


@pytest.fixture(autouse=True)
def small_generations(monkeypatch):
    monkeypatch.setattr(race, "_NEW_PLAYS", 40)
    monkeypatch.setattr(race, "_GENERATIONS", 3)


def optimize(scenario, **options):
    return hardtack.optimize(scenario, **{"runs": 400, **QUIET, **options})


def short_road(**more):
    """Two walkers, four days of road and one of food."""
    party = {"rations": 2, **more.pop("party", {})}
    members = [{"name": "Walker", "count": 2}]
    return trip(route=[leg(distance=90)], members=members, party=party, max_days=20, **more)


def verdicts(result):
    return result.activities.set_index("activity")["verdict"].to_dict()


def test_food_that_a_called_script_or_a_table_gives_is_searched():
    scenario = short_road(
        values={"finds": {"1-3": "nothing", "4-6": "share(2)"}},
        scripts={"share": {"takes": ["size"], "script": "rations += size"}},
        activities={"glean": {"attempt": "finds[1d6]"}},
    )
    assert "glean" in Family(hardtack.load(scenario), 0, ()).sources


def assert_pastes(result, text, here):
    """The printed TOML, added to the file, gives what the table says."""
    (here / "pasted.toml").write_text(f"{text}\n{result.toml}")
    best = result.winner()
    found = run(here / "pasted.toml", best["runs"], seed=result.fresh_seed, log_runs=0)
    found = found.metrics(result.party)["estimate"].dropna()
    found = found[~found.index.str.startswith("day_reached_")]  # only `run` has these
    assert found.to_dict() == pytest.approx(best[found.index].to_dict())


def as_searched(family, plays, runs):
    budget = RunBudget(runs, 0, QUIET)
    trials = PlayTrials(StandIn(family, [20], budget), 20, budget)
    trials.extend(plays)
    return trials.found


def test_finds_what_trying_every_play_finds():
    tables = short_road(values={"hunt_target": {"grassland": 12}})
    result = optimize(tables, activities=["hunt"], want="hungry <= 0.1")
    family = Family(hardtack.load(tables), 0, ["hunt"])
    hours, days, _, crews = (dial.ladder for dial in family.parts[0].dials)
    plays = [Play((each, None)) for each in product(hours, days, (0.5, 1, inf), crews)]
    found = [each["Party"] for each in as_searched(family, plays, 400).values()]
    fewest = min(each["days"].mean for each in found if each["hungry"].interval[1] <= 0.1)
    assert result.ok and result.winner()["days"] == pytest.approx(fewest, abs=0.1)
    assert result.plays["runs"].median() < 400


def test_the_searched_form_of_a_play_is_the_printed_one():
    party = {"gear": ["trap"], "journey": [{"to": "end", "stay": 2}, {"to": "start", "stay": 1}]}
    party |= {
        "rations": 8,
        "gallons": 9,
        "drink": 0.75,
        "turn_back": "scared or day > 12 and happens(0.999999)",
    }
    hazards = {"use_weather": True, "getting_lost": True}
    tables = short_road(
        party=party,
        values={"scared": "fatigue > nerve + play_0_0", "nerve": 3, "play_0_0": 1} | hazards,
        activities={"climb": {"attempt": "hp -= 1d2"}, "swim": {"attempt": "hp -= 1d2 - 1"}},
        orders=[{"do": "climb", "when": "day < 3 or day > 4"}, {"do": "swim", "hours": 3}],
    )
    scenario = hardtack.load(tables)
    asked = ["rest", "hunt", "trap", "forced_march", "climb", "swim"]
    gauges = gauges_for(scenario, 0, RunBudget(50, 0, QUIET))
    family = Family(scenario, 0, asked, True, True, gauges)
    pick = random.Random(0).choice

    def setting(part):
        rungs = ([*dial.ladder, *dial.ladder[:1] * 3, *dial.ladder[-1:] * 3] for dial in part.dials)
        return pick([None, part.settled(tuple(map(pick, rungs))), part.settled(pick(part.starts))])

    plays = [Play(tuple(map(setting, family.parts))) for _ in range(12)]
    searched = as_searched(family, plays, 50)
    for play in plays:
        printed = run(tables, 50, family.overrides(play), log_runs=0).runs
        for metric in ("days", "distance", "rations_left", "peak_fatigue", "half_days"):
            assert searched[play]["Party"][metric].mean == pytest.approx(printed[metric].mean())


def test_names_dominant_useless_and_impossible_activities(here):
    values = {"hunt_target": {"grassland": 3}, "forage_target": {"grassland": 20}, "reserve": 2}
    orders = [{"do": "forage", "until": "food_days >= reserve"}, {"do": "butcher"}]
    tables = short_road(values=values, orders=orders)
    result = optimize(tables, overtime=False)
    found = verdicts(result)
    assert (found["hunt"], found["forage"]) == ("crowds out the rest", "never worth doing")
    assert found["fish"] == found["trap"] == found["make_trap"] == "can never run"
    assert "butcher" not in found and result.overrides["party.orders"][-1] == orders[1]
    assert "forced_march" not in found and found["rest"] == "never worth doing"
    assert "nothing else pays like hunt" in " ".join(result.answer)
    assert_pastes(result, tomli_w.dumps(tables), here)


def test_a_play_is_told_with_the_orders_that_stay():
    orders = [{"do": "trap"}, {"do": "forage", "alongside": True}, {"do": "hunt"}]
    tables = short_road(party={"gear": ["trap"]}, orders=orders)
    family = Family(hardtack.load(tables), 0, ["hunt"])
    assert (
        telling.in_full(family, family.plain)
        == "do not hunt; trap and forage as written; full rations"
    )
    assert family.overrides(family.plain)["party.orders"] == orders[:2]
    family = Family(hardtack.load(tables), 0, [])
    assert telling.in_full(family, family.plain) == "gather nothing; full rations"


@pytest.mark.parametrize("day", [8, 10, 7])
def test_hours_are_halves_that_hold_whole_attempts(day):
    values = {"day_hours": day, "hunt_hours": "4/3", "turn_minutes": 7}
    tables = short_road(values=values, party={"gear": ["fishing_gear"]})
    tables["route"][0]["water"] = "river"
    hours = {
        p.do: p.dials[0].ladder
        for p in Family(hardtack.load(tables), 0, ["hunt", "fish"]).parts
        if p.do
    }
    assert {"hunt", "fish"} <= set(hours) and hours["hunt"][:2] == (1.5, 3)
    assert all(each % 0.5 == 0 < each <= day for own in hours.values() for each in own)


def test_finds_that_half_rations_are_nearly_free_under_gurps(here):
    """With the food halved, the settlers do best to eat half and never stop."""
    text = THAW_CROSSING.read_text().replace("processed = 250", "processed = 120")
    text = text.replace("max_days = 90", "max_days = 25")
    (here / "lean.toml").write_text(text)
    result = optimize(here / "lean.toml", overtime=False)
    best = result.winner()
    assert result.ok and best["half_days"] >= best["days"] - 1 and best["peak_fatigue"] == 1
    assert best["starved"] == 0 and result.winner("best on full rations")["verdict"] == "broken"
    assert "half rations cost almost nothing" in result.answer[2].lower()
    assert_pastes(result, text, here)


def test_half_rations_have_a_price_if_the_rules_charge_one():
    tables = ten_days(10, march={"hunger": "fed"})
    result = optimize(tables, activities="forage", runs=20, want="starved <= 0.3")
    assert result.overrides == {"party.eat": 1, "party.orders": []}
    assert result.half_rations["half"]["days"] == 19 and not result.half_rations["nearly_free"]


def test_works_with_a_designers_own_activities_and_finds_those_that_go_together():
    activities = {
        "weave": {"until": "'basket' in gear", "attempt": "gear += 'basket'"},
        "glean": {"needs": {"a basket": "'basket' in gear"}, "attempt": "rations += 2"},
    }
    result = optimize(ten_days(activities=activities), activities=["weave", "glean"], runs=100)
    assert [order["do"] for order in result.overrides["party.orders"]] == ["weave", "glean"]
    assert result.ok and result.winner()["days"] == 11


def test_dying_early_is_not_fast():
    """The leap kills, which would end the trip on day 1 with nobody starved."""
    leap = {"leap": {"attempt": "rations += 9\nalive = false"}}
    result = optimize(ten_days(10, activities=leap), activities="leap", runs=100)
    assert result.winner()["days"] == 10 and verdicts(result)["leap"] == "never worth doing"


def test_says_so_when_no_play_will_do():
    result = optimize(short_road(values={"forage_yield": 0}), activities="forage", runs=50)
    assert not result.ok and result.answer[0].startswith("No play gives")


def test_gives_no_verdicts_when_thirst_kills_everyone():
    result = optimize(dry_road(values={"forage_gallons": -9}), runs=50)
    said = " ".join(result.answer)
    assert result.half_rations["nearly_free"] is None and "half rations" not in said
    assert "all runs lose someone (to thirst)" in said
    assert verdicts(result)["forage"] == "no verdict" and not result.trades


def test_states_the_trade_between_wants_that_cannot_both_be_met():
    """Gleaning feeds the walker, but leaves too few hours to arrive in time."""
    activities = {"glean": {"attempt": "rations += 1"}, "idle": {"attempt": "rations += 0"}}
    tables = ten_days(3, activities=activities, max_days=10)
    result = optimize(tables, activities=list(activities), runs=100)
    trade = result.winner(result.trades["starved <= 0.05"])
    assert not result.ok and result.winner()[["starved", "arrived"]].tolist() == [1, 1]
    assert trade[["starved", "arrived"]].tolist() == [0, 0]
    assert result.answer[2] == "In another play no runs starve, but all runs run out of days."
    found = verdicts(result)
    assert (found["glean"], found["idle"]) == ("helps one want at a cost", "no verdict")


def test_the_only_source_of_food_crowds_out_nothing():
    tables = short_road(values={"hunt_target": {"grassland": 3}})
    result = optimize(tables, activities=["hunt", "preserve"], runs=100)
    assert verdicts(result)["hunt"] == "worth doing"


def test_a_play_with_several_roles_shows_every_mark():
    result = optimize(ten_days(10), activities="forage", runs=100)
    marks = [line for line in result.plot().axes[0].lines if line.get_marker() in tuple("sDx*")]
    assert len(marks) == 4 and len({tuple(line.get_xydata()[0]) for line in marks}) == 1
    assert [line.get_markerfacecolor() for line in marks[:-1]] == ["none"] * 3


def test_fewer_runs_try_fewer_plays():
    few, many = (optimize(short_road(), runs=runs, activities="hunt") for runs in (250, 1_000))
    assert len(few.plays) < len(many.plays) * 0.75
    assert few.plays["runs"].min() < many.plays["runs"].min()


@pytest.mark.parametrize(
    ("scenario", "changes", "overtime", "days"),
    [
        # The first two are exact optima, from dynamic programming over position and rations.
        (LONG_ROAD, {"party.gear": ["trap"], "party.orders": []}, False, 20.00),
        (LONG_ROAD, {"party.rations": 8}, False, 20.19),
        (LONG_ROAD, {}, True, 14.04),
        (SCENARIOS / "bison-country.toml", {}, False, 20.88),
    ],
)
def test_comes_within_a_hundredth_of_the_known_answers(
    scenario, changes, overtime, days, monkeypatch
):
    monkeypatch.undo()
    result = optimize(hardtack.load(scenario, changes), overtime=overtime, runs=1_000)
    assert result.ok and result.winner()["days"] <= days * 1.01
    assert ("forced_march" in result.toml) == overtime


def barrow(**keys):
    """Each day of a stay gives 10 loot and costs 3 of 10 hit points, so the fourth kills."""
    delve = "loot += 10\nfor member in everyone:\n    hp -= 3\n    alive = hp > 0 or 1d2 == 1"
    inn = {"sell": {"loot": 1}, "on_arrival": "for member in everyone:\n    hp = 10"}
    party = {"from": "Inn", "journey": [{"to": "Cave", "stay": 4}, "Inn"], "expeditions": 2}
    party |= {"rations": 99, "loot": 0, "coins": 0, "members": [{"name": "Delver", "count": 8}]}
    return {
        "ways": [way("Inn", "Cave", 24)],
        "places": {"Inn": inn},
        "values": {"healing": 0, **({"nerve": 8} if keys else {})},
        "stocks": {"loot": {}},
        "activities": {
            "delve": {"needs": {"a stay": "staying"}, "rolled_by": "best", "last": delve}
        },
        "party": party | {"orders": [{"do": "delve"}], **keys},
    }


@pytest.mark.parametrize("rule", [{"turn_back": "hp <= nerve"}, {}])
def test_a_season_is_played_for_loot_and_says_when_to_turn_back(rule, here):
    result = optimize(barrow(**rule), activities="forage", runs=100)
    assert (result.goal, result.against) == ("takings", "deaths")
    assert result.winner()[["takings", "deaths"]].tolist() == [60, 0]
    assert result.trade_off["takings"].iloc[-1] > 70 and result.trade_off["deaths"].iloc[-1] > 4
    assert "turn back" in result.answer[0]
    assert_plain(" ".join(result.answer))
    assert_pastes(result, tomli_w.dumps(barrow(**rule)), here)


def test_when_to_turn_back_may_depend_on_how_the_season_stands(here, monkeypatch):
    """The second expedition's wounds are 6, so any one nerve gives 30 loot or costs lives."""
    monkeypatch.setattr(race, "_NEW_PLAYS", 200)
    tables = barrow(turn_back="hp <= nerve")
    delve = tables["activities"]["delve"]
    delve["last"] = delve["last"].replace("hp -= 3", "hp -= 3 * expedition")
    result = optimize(tables, activities="forage", runs=100)
    assert result.winner()[["takings", "deaths"]].tolist() == [40, 0]
    assert " when " in result.winner()["play"]
    assert_pastes(result, tomli_w.dumps(tables), here)


def test_harmful_work_is_left_off_while_the_party_mends():
    """A day off gives back 5 of the 6 hit points that a day's delving takes."""
    tables = barrow(expeditions=1, turn_back="hp <= nerve")
    tables["activities"]["delve"]["last"] = "loot += 10\nfor member in everyone:\n    hp -= 6"
    tables["night"] = {"mend": "alive = hp > 0\nif hours_worked == 0:\n    hp = min(hp + 5, 10)"}
    result = optimize(tables, runs=20, overtime=False)
    assert result.winner()[["takings", "deaths"]].tolist() == [20, 0]
    assert result.answer[0].startswith("The best play is to skip delve")


def test_overtime_waits_for_good_weather():
    """It kills in a storm, and otherwise trebles a day's march. Four fair days are enough."""
    values = {"use_weather": True, "weather_odds": {"summer": {"fair": 50, "storm": 50}}}
    march = {"forced_march": {"attempt": "alive = weather != 'storm'"}}
    result = optimize(ten_days(99, values=values, activities=march), activities="forced_march")
    assert "not when the weather is storm" in result.winner()["play"]
    assert result.ok and result.winner()["days"] < 8


def test_water_is_rationed_too():
    """Five gallons last the ten days only at half a gallon a day, which does no harm here."""
    harm = {"thirst_fatigue": {"bands": [[0, 9], [0.5, 0]]}}
    tables = ten_days(10, values=harm)
    tables["party"]["gallons"] = 5
    result = optimize(tables, activities="rest", runs=20)
    assert result.overrides["party.drink"] == 0.5 and result.winner()["days"] == 10


def risky(chance, **keys):
    """Each of two expeditions earns 40 coins, and may cost a life on the way in."""
    tables = barrow(**keys)
    tables["activities"]["delve"]["last"] = "loot += 10"
    trap = f"if happens({chance}):\n    for member in someone: alive = false"
    tables["places"]["Cave"] = {"on_arrival": trap}
    return tables


def test_a_season_is_not_made_safe_by_staying_at_home():
    result = optimize(risky(0.2), activities="forage", runs=400)
    assert result.ok and result.winner()["takings"] == 80
    careful = optimize(risky(0.2), goal="deaths", activities="forage", runs=400)
    assert careful.winner()["reached_cave"] == 1


def test_a_season_that_is_always_deadly_has_no_good_play():
    result = optimize(risky(1), activities="forage", runs=100)
    assert not result.ok and result.winner()["reached_cave"] == 1


def test_a_play_that_never_turns_back_is_told_as_such(monkeypatch):
    monkeypatch.setattr(race, "_NEW_PLAYS", 200)
    result = optimize(risky(0.2), want="lost_someone <= 0.25", activities="forage", runs=400)
    boldest = result.trade_off.iloc[-1]
    assert boldest["takings"] == 80 and boldest["change"] == "never turn back"


@pytest.mark.parametrize("never", [False, "false"])
def test_a_party_may_say_that_it_never_turns_back(never):
    scenario = hardtack.load(ten_days(10), {"party.turn_back": never})
    assert optimize(scenario, activities="rest", runs=20).winner()["days"] == 10


def test_a_season_is_not_made_quick_by_retreating_at_once():
    tables = barrow(turn_back="hp <= nerve", retire="coins >= 60")
    result = optimize(tables, goal="days", activities="forage", runs=100)
    assert result.winner()[["retired", "deaths"]].tolist() == [1, 0]


def test_a_goal_that_is_a_rate_has_a_chart_of_skill_and_tells_only_what_changes():
    result = optimize(barrow(turn_back="hp <= nerve", retire="coins >= 60"), activities="forage")
    assert result.answer[0].startswith("The best play is to turn back with nerve at")
    assert "rations" not in result.answer[0]
    worse = [bar.get_width() for bar in result.plot("skill").axes[0].containers[0]]
    assert worse[1:] == [1, 0]  # as written never retires, and the best always does


def test_a_trip_is_not_made_quick_by_giving_up_the_slow_runs():
    """One run in thirty is held up, and any nerve under 20 has that one turn back."""
    delay = {"when": "day == 1", "chance": "1/30", "effect": "hours_left -= 160"}
    tables = ten_days(99, events={"flood": delay}, max_days=60)
    tables["party"]["turn_back"] = "day > 12"
    result = optimize(tables, activities="forage")
    assert result.winner("as written")["arrived"] < result.winner()["arrived"] == 1


def test_skill_and_luck_against_odds_worked_by_hand():
    """Everyone finds 1d6, and the best play 2 more: it wins 26 pairs in 36, and loses 6."""
    tables = trip(
        route=[leg(distance=1)],
        party={"rations": 1},
        events={"find": {"effect": "rations += 1d6"}},
        activities={"glean": {"attempt": "rations += 1.5", "once_a_day": True}},
    )
    result = optimize(tables, goal="rations_left", activities="glean", runs=4_000)
    skill = result.skill.set_index("role")
    assert skill.loc["careless"].tolist() == pytest.approx([6, 1, 26 / 36, 6 / 36], abs=0.025)
    assert skill.loc["best", ["lucky", "unlucky"]].tolist() == [8, 3]
    assert "Skill counts for more than luck" in result.answer[2]


def test_other_goals():
    result = optimize(short_road(), goal="max rations_left", want="days <= 6", activities="hunt")
    best = result.winner()
    assert result.ok and best["days"] <= 6.1 and best["rations_left"] > 15


def test_searches_one_of_several_parties_and_pastes_beside_an_under_section(here):
    tables = short_road()
    tables["party"] = [{**tables["party"], "name": name} for name in ("Scouts", "Old Guard")]
    tables["under"] = {"osr": {"party": {"Old Guard": {"orders": [{"do": "forage"}]}}}}
    result = optimize(tables, party="old guard", activities=["hunt", "forage"], runs=200)
    assert result.ok and set(result.table["party"]) == {"Old Guard"}
    assert_pastes(result, tomli_w.dumps(tables), here)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "min dayz"}, '"days"'),
        ({"want": "starved = 0.1"}, "Give a limit"),
        ({"activities": ["hnut"]}, '"hunt"'),
        ({"party": "Nobody"}, "Party"),
        ({"against": "deths"}, '"deaths"'),
        ({"against": "days"}, "differ from the goal"),
        ({"activities": ["forced march"], "overtime": False}, "ruled out"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(hardtack.ScenarioError, match=message):
        optimize(short_road(), **options)
