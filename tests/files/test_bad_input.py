"""A mistake gets one message with the file, the key, the value and the remedy."""

import re
import shutil
from math import inf, nan

import pytest

import hardtack
from hardtack import limits
from hardtack.errors import show
from helpers import LONG_ROAD, ROOT, THAW_CROSSING, leg, refusal, run, trip

WHEN = "party.orders.fish.when"
NEVER_PYTHON = "Formulas have numbers, dice, names"

MISTAKES = [
    ("route.2.terrain", "wods", 'Did you mean "woods"?'),
    ("route.2.terrain", "wods", 'Did you mean "woods"? Choose from: desert, field'),
    ("route.2.resupply.food", 9, "write rations = 9"),
    ("party.water", 24, "write gallons = 24"),
    ("party.water", "river", "belongs to a leg"),
    ("party.eat", "half", "in figures: 0.5"),
    ("party.eat", "none", "in figures: 0"),
    ("party.orders.hunt.who", "everyone", 'who = "all"'),
    ("events.thief.chance", "1 in 6", 'fraction: "1/6"'),
    ("events.thief.chance", "2-in-6", 'fraction: "2/6"'),
    ("values.hunt_yield", "half", "in figures: 0.5"),
    ("values.hunt_yield", "d66", "10 * 1d6 + 1d6. For any number from 1 to 66, write roll(1, 66)"),
    (WHEN, "1D88 > 40", "10 * 1d8 + 1d8"),
    (WHEN, "d666 > 40", "100 * 1d6 + 10 * 1d6 + 1d6"),
    (WHEN, "water == none", "Put words in quotes"),
    ("route.2.water", "pond", "Choose from: lake"),
    ("route.2.distance", -5, "at least"),
    ("route.2.distance", True, "must be a number"),
    ("route.2.distance", "nan", "must be a number"),
    ("route.2.distance", "80 miles", "must be a number"),
    ("route.2.distance", inf, "ordinary number"),
    ("route.2.length", 80, "no such key"),
    ("route.2.hours", 3, "belongs to an order"),
    ("season", "sumer", 'Did you mean "summer"?'),
    ("start", 0, "year-month-day"),
    ("rules", "gurp", 'Did you mean "gurps"?'),
    ("max_days", 2.5, "whole number"),
    ("max_days", 0, "at least 1"),
    ("max_days", 10**9, "at most 10,000"),
    ("maxdays", 9, 'Did you mean "max_days"?'),
    ("party.rations", nan, "ordinary number"),
    ("party.rations", -1, "at least 0"),
    ("party.animals", "spot_target", "table"),
    ("party.eat", 50, "from 0 to 1"),
    ("party.food_lb.meet", 5, 'Did you mean "meat"?'),
    ("party.members.Ada.st", 3, "at least 4"),
    ("party.members.Ada.hp", 0, "at least 1"),
    ("party.members.Ada.count", 10**9, "at most 1,000"),
    ("party.members.Ada.hunt", 2, "party.members.NAME.skills.hunt"),
    ("party.members.Ada.apetite", 2, 'Did you mean "appetite"?'),
    ("party.members.Ada.skills.hunting", 2, 'Did you mean "hunt"?'),
    ("party.members.Dov.skills.hunt.wods", 2, 'Did you mean "woods"?'),
    ("party.orders.hunt.who", "Adda", 'Did you mean "Ada"?'),
    ("party.orders.hunt.hours", -1, "at least 0"),
    ("party.orders.hunt.untill", 1, 'Did you mean "until"?'),
    ("party.orders.hunt.max_days", 9, "top of the file, before any [table]"),
    ("party.orders.hunt.search_turns", 1, "no such key"),
    ("party.orders.fish.search_turns", 0, "at least 1"),
    ("party.orders.fish.search_turns", 1.5, "whole number"),
    ("values.hunt_yeild", 3, 'Did you mean "hunt_yield"?'),
    ("values.spare", 3, "No formula uses that name"),
    ("values.exact_catch", 0, "[under.gurps]"),
    ("values.hunt_target", 12, "The pack has a table here"),
    ("values.hunt_target.woods", True, "must be a number"),
    ("values.hunt_target.desert", "hard", "must be a number"),
    ("values.hunt_yield", "lots", "needs a number"),
    ("values.hunt_target.woods", nan, "ordinary number"),
    ("values.hunt_target.river", 9, "Nothing looks up that key"),
    ("values.shelf_life.meat", "day + rations", "plain number"),
    ("values.shelf_life.meat", "3 + rations", "plain number"),
    ("values.lb_per_ration.meat", "1 if animals else 3", "plain number"),
    ("values.speed.wods", 1, 'Did you mean "woods"?'),
    ("values.spot_target.superb", 9, "Nothing looks up that key"),
    ("values.reserve", "nan", "needs a number"),
    ("values.reserve", "reserve + 1", "depends on itself"),
    ("skills.hunting", 3, "No formula uses that name"),
    ("checks.roll_under.sucess", "roll < 9", 'Did you mean "success"?'),
    (WHEN, "food_day < 2", 'Did you mean "food_days"?'),
    (WHEN, "season == 'sumer'", 'Did you mean "summer"?'),
    (WHEN, "terrain == woods", "Put words in quotes"),
    (WHEN, "terrain is 'woods'", "write =="),
    (WHEN, "food_days = 2", "write =="),
    (WHEN, "day > 1 && day < 9", "as words"),
    (WHEN, "(food_days < 2", "brackets"),
    (WHEN, "terrain", "needs a condition"),
    (WHEN, "exhausted", "Each member has their own"),
    (WHEN, "hunt_target.wods > 1", 'Did you mean "woods"?'),
    (WHEN, "", "It is empty"),
    (WHEN, "1e999 > 1", "ordinary number"),
    (WHEN, "__import__('os').system('true')", NEVER_PYTHON),
    (WHEN, "().__class__", NEVER_PYTHON),
    (WHEN, "(lambda: 1)()", NEVER_PYTHON),
    (WHEN, "[x for x in gear]", NEVER_PYTHON),
    (WHEN, "f'{day}'", NEVER_PYTHON),
    (WHEN, "'a'.upper()", NEVER_PYTHON),
    (WHEN, "day.real", "needs a table"),
    (WHEN, "open('x')", "no function or check called open"),
    (WHEN, "1000000d1000000 > 1", "Roll 0 to 100 dice"),
    (WHEN, "100d100 > 1", "limit on dice times sides"),
    (WHEN, "1d6r1 > 1", "Foundry rerolls once"),
    (WHEN, "(alive)d6 > 1", "count((alive)d6 >= 5)"),
    (WHEN, "trap_advantage[1d4]", "no row for 4"),
    (WHEN, "1d0 > 1", "1 to 1,000 sides"),
    (WHEN, "roll(0, 6, explode=1e9)", "explode 20 times"),
    (WHEN, "9**9**9 > 1", "power is too large"),
    (WHEN, "day ** 9 ** 9 > 0", "power is too large"),
    (WHEN, "-" * 500 + "1", "nested"),
    (WHEN, "(" * 900 + "1" + ")" * 900, "nested"),
    (WHEN, "1 + " * 9_000 + "1", "too long"),
]


@pytest.fixture(scope="module")
def long_road():
    return hardtack.load(LONG_ROAD)


@pytest.mark.parametrize(("key", "value", "remedy"), MISTAKES, ids=lambda each: str(each)[:32])
def test_mistakes_are_found_on_loading(long_road, key, value, remedy):
    message = refusal(long_road, {key: value})
    assert message.startswith(f"{LONG_ROAD}: {key} is {show(value)}.")
    assert remedy in message


@pytest.mark.parametrize("party", [4, True, "Ada"])
def test_a_party_that_is_no_table_is_refused(party):
    assert f"party is {show(party)}. It must be a list." in refusal(trip() | {"party": party})


def test_a_members_names_are_offered_only_where_they_can_stand(long_road):
    assert "halved" not in refusal(long_road, {"party.eat": "halve"})
    assert 'Did you mean "halved"?' in refusal(long_road, {WHEN: "total(halve) > 0"})


@pytest.mark.parametrize(
    ("key", "value", "remedy"),
    [
        (WHEN, "1 / 0 > 0", "divides by zero"),
        (WHEN, "2 ** day ** 9 > 0", "power is too large"),
        ("party.orders.hunt.when", "1 / (day - 2) > 0", "divides by zero"),
        ("values.hunt_yield", "1d6 - 3", "max(0, ...)"),
        ("values.hunt_yield", "6 / (1d6 - 1)", "divides by zero"),
        ("values.hunt_yield", "roll(day * 99, 6)", "it comes to 198d6"),
        ("values.speed.grassland", -1, "negative speed"),
        ("values.trap_hours", -1, "is negative"),
        ("values.day_hours", 0, "divides by zero"),
    ],
)
def test_mistakes_that_only_a_run_may_meet(long_road, key, value, remedy):
    message = refusal(long_road, {key: value}, runs=50)
    assert message.startswith(f"{LONG_ROAD}: {key} is {show(value)}.")
    assert remedy in message


TWINS = [{"name": "Porter", "count": 2}, {"name": "porter 2"}]
DOUBLING = {f"v{n}": f"v{n + 1} + v{n + 1}" for n in range(60)} | {"v60": "1d6"}
CHAIN = {f"v{n}": f"v{n + 1}" for n in range(3_000)} | {"v3000": 1}


@pytest.mark.parametrize(
    ("scenario", "said"),
    [
        ({"party": trip()["party"]}, "route is missing"),
        ({"route": [leg()]}, "party is missing"),
        (trip(route=[{"terrain": "woods"}]), "route.1.distance is missing"),
        (trip(orders=[{"hours": 1}]), "party.orders.1.do is missing"),
        (trip(orders=[{"do": "hunr"}]), 'Did you mean "hunt"?'),
        (trip(members=TWINS), 'party.members has two called "porter 2"'),
        (trip(orders=[{"do": "rest", "name": "Nap"}] * 2), 'party.orders has two called "Nap"'),
        (trip() | {"party": [trip()["party"]] * 2}, 'party has two called "Party"'),
        (trip(season="fall", start="2027-01-01"), "season and start are both given"),
        (trip(record={"days": "1"}), "record.days is already a column"),
        (trip(values={"trap_advantage": ["wods"]}), 'Did you mean "woods"?'),
        (trip("gurps", values={"forage_lb": {"swamp": {"fall": 9}}}), "Nothing looks up that key"),
        (trip(formulas={"hunt_yield": 3}), "formulas.hunt_yield is also under [values]"),
        (trip(activities={"hunnt": {"attempt_hours": 2}}), 'Did you mean "hunt"?'),
        (trip(under={"osr": {"rules": "gurps"}}), "under.osr.rules cannot be set there"),
        (trip(under={"osr": {}, "OSR": {}}), "under has both osr and OSR"),
        (trip(sweep={"party.ratoins": [1, 2]}), 'Did you mean "rations"?'),
        (trip(values={"a": "b", "b": "a + 1"}, record={"x": "a"}), "values.b -> values.a"),
        (trip(values=DOUBLING, record={"x": "v0"}), "Simplify it"),
        (trip(values=CHAIN, record={"x": "v0"}), "Simplify it"),
        (trip(route=[leg()] * (limits.LEGS + 1)), "limit is 2,000"),
        (trip(orders=[{"do": "rest"}] * (limits.ORDERS + 1)), "limit is 200"),
        (trip(members=[{"name": n, "count": 600} for n in "AB"]), "more than 1,000"),
        (trip(sweep=dict.fromkeys(["party.pace", "party.rations", "max_days"], "1:1000")), "cells"),
        (trip(march={f"f{n}": 1 for n in range(200)}), "limit is 100"),
        (trip(name="\x1b[2J"), 'name is "\\x1b[2J"'),
        (None, "Give a file's path"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_mistakes_in_the_whole(scenario, said):
    assert said in refusal(scenario)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("#" * (limits.FILE_BYTES + 1), "too large"),
        ("x = " + "[" * 100_000, "too deeply nested"),
        ("x" + ".x" * 400_000 + " = 1", "nested more than 20 deep"),
        ("x = " + "9" * 900_000, "too long"),
        (f'max_days = "{"9" * 900_000}x"', "must be a number"),
    ],
    ids=["size", "lists", "keys", "digits", "text"],
)
def test_huge_files_are_refused_at_once(text, said, tmp_path):
    (tmp_path / "trip.toml").write_text(text)
    assert said in refusal(tmp_path / "trip.toml")


def test_look_ups_by_many_large_dice_take_little_memory():
    bands = 1
    for _ in range(4):
        bands = {"bands": [[1, bands], [501, bands]]}
    scenario = trip(values={"t": bands}, record={"x": "t[d1000][d1000][d1000][d1000]"})
    assert run(scenario, 9).runs["x"].tolist() == [1] * 9


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a": 'extends = "b.toml"', "b": 'extends = "a.toml"'}, "a.toml -> b.toml -> a.toml"),
        ({"a": 'extends = "a.toml"'}, "a.toml -> a.toml"),
        ({"a": 'extends = "b"', "b": 'extends = "osr"'}, 'Did you mean "b.toml"?'),
        ({"a": 'extends = "ors"'}, 'a.toml: extends is "ors". There is no such built-in pack'),
        ({"a": 'extend = "osr"'}, 'a.toml: extend is "osr". There is no such key. Did you mean'),
        ({"a": 'extends = "osr"\nvalues.hunt_yeild = 2'}, "a.toml: values.hunt_yeild is 2."),
        ({"a": 'extends = "osr"\nvalues.hunt_target.wods = 2'}, 'Did you mean "woods"?'),
        ({"a": "activities.dig.atempt = ''"}, 'a.toml: activities.dig.atempt is "". There is no'),
        ({"a": "night.x = 'rations += q'"}, 'a.toml: night.x is "rations += q". There is nothing'),
        ({"a": "checks.c = { dice = 'c(1)', success = 1 }\nmember.hp = 'c(1)'"}, "on itself"),
        ({"a": "member.speed = 'condition'"}, "a.toml: member.speed depends on itself"),
        ({"a": "values.printd.x = 1"}, 'Did you mean "printed"?'),
        ({"a": "activities.dig.needs = 'water'"}, "needs.water = "),
        ({"a": "activities.dig.hours = 2"}, "attempt_hours"),
        ({"a": ""}, "a.toml: is empty"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_mistakes_in_packs(files, said, here):
    for name, text in files.items():
        (here / f"{name}.toml").write_text(text)
    assert said in refusal(trip("a.toml"))


def test_a_pack_may_hold_values_for_scenarios_to_use(here):
    (here / "a.toml").write_text('extends = "osr"\nvalues.boat_speed = 2')
    assert run(trip("a.toml", record={"x": "boat_speed"})).runs["x"][0] == 2


def test_a_pack_is_found_from_the_scenarios_folder(here):
    (here / "game" / "packs").mkdir(parents=True)
    (here / "game" / "packs" / "mine.toml").write_text('extends = "base.toml"')
    (here / "game" / "packs" / "base.toml").write_text('extends = "osr"\nvalues.hunt_yield = 9')
    shutil.copy(LONG_ROAD, here / "game")
    loaded = hardtack.load("game/long-road.toml", {"Rules": "packs/mine.toml"})
    assert loaded.values["hunt_yield"] == 9


@pytest.mark.parametrize(
    "changes",
    [
        {"values.quarry_odds.forest.caribou": 5},
        {"values.forage_row.swamp": "bog", "values.forage_lb.bog.otherwise": 1},
        {"values.animal_lb.elk": 700, "values.animal_class.elk": "deer"},
        {"values.weather_speed.heat": 0.5, "values.weather_odds.fall.heat": 1},
        {"values.lb_per_ration.honey": 2, "party.food_lb.honey": 4, "values.shelf_life.honey": 99},
        {"values.fresh_for": 2, "values.shelf_life.meat": "fresh_for + 1"},
        {"formulas.lean": "food_days < 2", "party.orders.hunt.when": "lean"},
        {"party.members.Guide.skills.survival": {"woods": 13}},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_additions_that_make_sense_are_accepted(changes):
    assert hardtack.load(THAW_CROSSING, changes).review.notes == []


@pytest.mark.parametrize(
    ("scenario", "note"),
    [
        (trip(party={"gear": ["trapp"]}), 'uses the gear "trapp". Did you mean "trap"?'),
        (trip(members=[{"name": "Al", "skills": {"stealth": 9}}]), 'osr has no skill "stealth"'),
        (trip(values={"speed": {"glacier": 0.2}}), 'No leg has the new terrain "glacier"'),
        (trip("dnd5e-2014", values={"lost_chance": {"woods": 1}}), 'uses the value "lost_chance"'),
    ],
)
def test_what_is_set_aside_gets_a_warning(scenario, note):
    assert note in "\n".join(hardtack.load(scenario).review.notes)


def test_the_manual_states_every_limit():
    page = (ROOT / "docs/reference/limits.md").read_text("utf-8").partition("## Limits")[2]
    stated = [int(n.replace(",", "")) for n in re.findall(r"\| ([\d,]+) \|", page)]
    assert stated == [n for name, n in vars(limits).items() if name.isupper() and name != "EPS"]
