"""A variant is the scenario that the same overrides make from nothing, and shares all it can."""

import pickle
import random
from itertools import product

import pytest

import hardtack
from hardtack.files import export, grid, paths
from hardtack.files.draft import ScenarioSource
from hardtack.files.pack import built_in, built_in_names, leaves, merged
from hardtack.files.pack_schema import Rules
from hardtack.files.scenario import Scenario
from hardtack.files.sharing import revised
from helpers import LONG_ROAD, SCENARIOS, THAW_CROSSING, leg

ODD = [0, -0.0, 1, 1.0, True, -3, 2.5, 5000, "7", "1d6", "spare", "woods", "x <", [], ["a"], {}]
CHANGES = {
    "rules": ["osr", "gurps", "bx", "nonesuch"],
    "season": ["winter", "Autumn"],
    "start": ["2027-03-02"],
    "under.osr.party.rations": [3],
    "under": [{"gurps": {"max_days": 9}}],
    "values": [{"spare": 1}, {"day_hours": 6, "reserve": 3}],
    "values.spare": [2, "spare + 1", {"woods": 1}],
    "values.speed.glacier": [0.2],
    "values.speed.woods": [0.1, "spare"],
    "values.lost_chance.glacier": [0.2],
    "values.shelf_life.honey": [9],
    "values.load_speed.bands.1.2": [0.5],
    "values.lb_per_ration.honey": [2],
    "route": [[leg("glacier")], [leg(), leg("woods", cache="hut")]],
    "route.1.terrain": ["glacier", "swamp"],
    "route.1.cache": ["hut"],
    "route.1.resupply": [{"rations": "spare"}, {"ale": 1}],
    "caches.hut": [{"rations": 5}, {"ale": 1}],
    "record.left": ["spare", "rations"],
    "party.1.name": ["Other"],
    "party.1.eat": ["spare", 0.5, len],
    "party.1.gear": [["trap", "trap"], ["spare"], []],
    "party.1.food_lb.honey": [4],
    "party.1.gallons": [10],
    "party.1.retire": [True],
    "party.1.expeditions": [2],
    "party.1.pace": [12, 20.5],
    "party.1.route": [[leg("glacier")], [leg()]],
    "party.1.members": [[{"name": "Zed", "st": 9, "appetite": 2}], [{"name": "Zed"}] * 2],
    "party.1.members.1": [{"appetite": 2, "name": "Ada", "thirst": 2}, {"name": "Ada"}],
    "party.1.members.1.name": ["Zed", "Bram"],
    "party.1.members.1.count": [2, 1000],
    "party.1.members.1.appetite": [2],
    "party.1.members.1.skills.stealth": [3, {"glacier": 1}],
    "party.1.orders": [
        [],
        [{"do": "rest", "who": ["Zed"]}],
        [{"do": "hunt", "hours": 2, "until": "food_days > spare"}, {"do": "make_trap"}],
        [{"do": "fish", "search_turns": 2}],
    ],
    "party.1.orders.1.who": [["Ada"], "all"],
    "party.1.orders.1.when": ["spare > 1", True],
    "march.mud": [0.5, "spare"],
    "events.storm": [{"chance": 0.1, "effect": "rations -= 1"}],
    "events.storm.chance": [0.2],
    "checks.roll_under.dice": ["2d6 + 3"],
    "checks.roll_under.margin": ["score - roll"],
    "formulas.spare": ["1 + 1"],
    "stats.appetite.min": [1.5],
    "activities.rest.options.way": [{"default": "sea", "among": "fresh_water"}],
    "party.1.orders.1": [{"do": "rest", "way": "lake"}],
    "values.fresh_water": [["river"]],
    "partty.pace": [1],
}


_TEXTS = {}


def text_of(rules):
    """The repr of some rules. Most scenarios have the very same object, and it is long."""
    if id(rules) not in _TEXTS:
        _TEXTS[id(rules)] = rules, repr(rules)
    return _TEXTS[id(rules)][1]


def outcome(make, *arguments):
    """The scenario, and all that can be seen of it, with types and order. Or the refusal."""
    try:
        made = make(*arguments)
    except hardtack.ScenarioError as error:
        return None, str(error)
    review = made.review
    found = (review.notes, review.extras, review.ignored, review.borrowed, review.terrains)
    people = [party.people for party in made.trip.party]
    own = (made.overrides, made.tables, made.trip, people, made.values, made.code)
    given = sorted(made.trip.model_fields_set)
    rules = text_of(made.rules)
    return made, (
        repr(own),
        rules,
        repr(found),
        given,
        dict(review.mentioned),
        made.place("max_days"),
    )


def from_nothing(file, overrides):
    return Scenario(ScenarioSource.of(file), overrides)


@pytest.mark.parametrize("file", sorted(SCENARIOS.glob("*.toml")), ids=lambda file: file.stem)
def test_a_variant_equals_the_scenario_made_from_nothing(file, steps=120):
    pick, base = random.Random(file.stem), hardtack.load(file)
    settings, before = list(export.settings(base).items()), repr(base.source.tables)
    assert repr(base.rules) == repr(Rules.model_validate(base.pack.tables))
    parent, accepted = base, 0
    for _ in range(steps):
        changes = {}
        for _ in range(pick.choice([1, 1, 1, 2, 3])):
            if pick.random() < 0.7:
                path = pick.choice(list(CHANGES))
                changes[path] = pick.choice(CHANGES[path] if pick.random() < 0.9 else ODD)
            else:
                path, value = pick.choice(settings)
                changes[path] = pick.choice([value, 2, pick.choice(ODD)])
        variant, seen = outcome(parent.variant, changes)
        everything = paths.then(parent.overrides, changes)
        assert seen == outcome(from_nothing, file, everything)[1], (parent.overrides, changes)
        if variant:
            if variant.pack is not parent.pack:
                assert text_of(variant.rules) == repr(Rules.model_validate(variant.pack.tables))
            parent, accepted = variant if pick.random() < 0.9 else base, accepted + 1
    assert steps / 4 < accepted < steps * 0.9
    assert repr(base.source.tables) == before
    while _TEXTS:
        rules, text = _TEXTS.popitem()[1]
        assert repr(rules) == text


GLACIER = {"values.speed.glacier": 0.2, "party.members.Ada.skills.hunt": {"glacier": 1}}
WAY = {"default": "sea", "among": "fresh_water"}


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ({"party.orders.hunt.who": ["Ada"]}, {"party.members.Ada.name": "Al"}, "no such member"),
        ({"values.share": 1, "party.eat": "share"}, {"party.eat": 1}, "No formula uses"),
        ({"values.share": 1, "party.eat": len}, {"party.eat": 1}, "No formula uses"),
        ({"formulas.share": 1, "party.eat": "share"}, {"party.eat": 1}, "No formula uses"),
        (GLACIER, {"values.speed.glacier": 0.3, "values": {"speed": {}}}, "no such terrain"),
        (
            {"party.food_lb": {"honey": 1}, "values.shelf_life.honey": 9},
            {"party.food_lb": {}},
            "Nothing looks up",
        ),
        (
            {"activities.rest.options.way": WAY, "party.orders": [{"do": "rest", "way": "lake"}]},
            {"values.fresh_water": ["river"]},
            'way is "lake"',
        ),
        (
            {"activities.rest.options.way": WAY, "party.orders": [{"do": "rest", "way": "lake"}]},
            {"values.fresh_water": 1},
            "fresh_water is 1. .* must be a list",
        ),
    ],
)
def test_a_change_is_refused_for_what_it_breaks_elsewhere(first, second, said):
    base = hardtack.load(LONG_ROAD, {"record.kept": "reserve"}).variant(first)
    with pytest.raises(hardtack.ScenarioError, match=said):
        base.variant(second)


@pytest.mark.parametrize("earlier", [{}, {"party.members.Ada.st": 9}, {"march.mud": "0.5 * 1"}])
def test_what_a_change_does_not_touch_is_the_same_object(earlier):
    base = hardtack.load(LONG_ROAD, {"values.speed.woods": 0.5, **earlier})
    variant = base.variant({"party.members.Ada.st": 11, "values.reserve": 3, "route.2.distance": 9})
    old, new = base.trip.party[0], variant.trip.party[0]
    assert [name for name in base.values if variant.values[name] is not base.values[name]] == [
        "reserve"
    ]
    assert [a is b for a, b in zip(old.members, new.members, strict=True)] == [
        False,
        True,
        True,
        True,
    ]
    assert [a is b for a, b in zip(base.trip.route, variant.trip.route, strict=True)] == [
        True,
        False,
        True,
        True,
    ]
    assert new.orders is old.orders and new.gear is old.gear and variant.pack is base.pack
    assert new.members[0].skills is old.members[0].skills
    assert new.people[0][1].st == 11 and old.people[0][1] is old.members[0]
    assert base.variant({"party.rations": 24}).trip is base.trip


def test_a_changed_rule_leaves_the_other_rules_the_same_objects():
    base = hardtack.load(THAW_CROSSING, {"march.mud": 0.5})
    variant = base.variant({"march.mud": 0.25})
    assert variant.rules.march["mud"] == 0.25 and base.rules.march["mud"] == 0.5
    assert variant.rules.activities is base.rules.activities
    assert variant.values is base.values and variant.trip.party is base.trip.party


@pytest.mark.parametrize("game", built_in_names())
def test_rules_with_any_one_part_changed_equal_those_validated_whole(game):
    base = built_in(game)
    for path, value in leaves(base.tables):
        if not path.startswith("values.") and isinstance(value, str):
            change = value + " "
            for key in reversed(path.split(".")):
                change = {key: change}
            tables = merged(base.tables, change)
            assert revised(base.rules, base.tables, tables) == Rules.model_validate(tables), path


def test_a_variant_holds_on_to_no_other_scenario():
    first = last = hardtack.load(LONG_ROAD).variant({"party.rations": 1})
    for rations in range(2, 100):
        last = last.variant({"party.rations": rations})
    assert len(pickle.dumps(last)) < 1.05 * len(pickle.dumps(first))
    assert pickle.loads(pickle.dumps(last)).variant({"max_days": 3}).trip.party[0].rations == 99


def test_a_sweeps_cells_can_be_had_by_index():
    axes = {"a": [1, 2], "b": ["x"], "c": [7, 8, 9]}
    cells, every = (
        grid.Cells(axes),
        [dict(zip(axes, row, strict=True)) for row in product(*axes.values())],
    )
    assert list(cells) == [cells[n] for n in range(len(cells))] == every
    assert cells[-2] == every[-2] and cells[1::2] == every[1::2]
    with pytest.raises(IndexError):
        cells[6]
    assert grid.Cells(dict.fromkeys("abc", range(1000)))[123_456_789] == {
        "a": 123,
        "b": 456,
        "c": 789,
    }


def test_cells_that_share_a_review_are_the_variants_that_they_would_be_alone():
    scenario = hardtack.load(LONG_ROAD)
    cells = grid.Cells({"party.rations": [1, 2.5], "values.hunt_target.woods": [3, "2 + 2"]})
    made = list(scenario.variants(cells))
    assert made[0].review is made[2].review
    for cell, variant in zip(cells, made, strict=True):
        alone = scenario.variant(cell)
        assert (variant.trip, variant.values) == (alone.trip, alone.values)
    with pytest.raises(hardtack.ScenarioError, match="party.rations"):
        list(scenario.variants([{"party.rations": -1, "values.reserve": 2}]))
