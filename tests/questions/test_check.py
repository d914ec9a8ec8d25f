"""`check`: flaws in the rules, and orders that can never run."""

import json

import pytest

import hardtack
from helpers import THAW_CROSSING, cli, leg, trip


def test_an_exact_catch_of_nothing_is_worse_than_a_miss():
    done = cli("check", THAW_CROSSING, "--set", "values.exact_catch=0", "--json")
    (flaw,) = json.loads(done.stdout)["flaws"]
    assert done.returncode == 0
    assert "In fish, a better roll can give less" in flaw
    assert "12 on 3d6 gives 0 rations on average, and 13 gives" in flaw


def test_a_better_fishing_spot_that_gives_less():
    (flaw,) = hardtack.check(trip(values={"spot_target": {"teeming": 20}})).flaws
    assert "In fish, a better roll can give less" in flaw


@pytest.mark.parametrize(("target", "verb"), [(23, "reach"), (22, None), (2, None), (1, "miss")])
def test_targets_that_nobody_can_reach_or_miss(target, verb):
    members = [{"name": "Ada", "skills": {"forage": 2}}, {"name": "Bram"}]
    scenario = trip(members=members, values={"forage_target": {"grassland": target, "woods": 30}})
    flaws = [flaw.partition(":")[0] for flaw in hardtack.check(scenario).flaws]
    expected = f"In forage, nobody in Party can {verb} the target of {target} in grassland"
    assert flaws == ([expected] if verb else [])


@pytest.mark.parametrize(
    ("rules", "order", "reason"),
    [
        ("osr", {"do": "trap"}, "it needs a trap"),
        ("osr", {"do": "fish"}, "it needs water"),
        ("osr", {"do": "make_trap"}, "none of its workers qualifies"),
        ("osr", {"do": "hunt", "when": "terrain == 'swamp'"}, "its `when` is never true"),
        ("osr", {"do": "hunt", "hours": 0.5}, "it takes 1 hour, and the order allows 0.5 hours"),
        ("gurps", {"do": "hunt", "hours": 3}, "it takes 4 hours, and the order allows 3 hours"),
    ],
)
def test_orders_that_can_never_run(rules, order, reason):
    (warning,) = hardtack.check(trip(rules, orders=[order])).warnings
    assert warning == f"party.orders.{order['do']} can never run under {rules}: {reason}."


def test_orders_that_can_run_later_or_are_switched_off_get_no_warning():
    scenario = trip(
        route=[leg(distance=50), leg("woods", water="lake")],
        members=[{"name": "Ada", "background": "ranger"}],
        orders=[{"do": "trap"}, {"do": "make_trap"}, {"do": "fish"}, {"do": "hunt", "hours": 0}],
        party={"gear": ["fishing_gear"]},
    )
    assert hardtack.check(scenario).warnings == []


def test_a_negative_yield_is_an_error_if_the_trip_would_meet_it_and_otherwise_a_flaw():
    values = {"hunt_yield": "1d6 - 2"}
    with pytest.raises(hardtack.ScenarioError, match="negative"):
        hardtack.check(trip(orders=[{"do": "hunt"}], values=values))
    assert any("negative" in flaw for flaw in hardtack.check(trip(values=values)).flaws)


def test_a_new_terrain_needs_no_entries_for_what_nobody_does():
    findings = hardtack.check(trip(route=[leg("ice")], values={"speed": {"ice": 1}}))
    assert (findings.flaws, findings.warnings) == ([], [])
    values = {"speed": {"ice": 1}, "hunt_yield": "1d4"}
    assert hardtack.check(trip(route=[leg("ice")], values=values)).flaws == []


def test_a_built_in_activity_is_read_only_if_it_is_ordered_or_changed():
    hopeless = trip(route=[leg("desert")], members=[{"name": "Ada", "skills": {"hunt": -2}}])
    assert hardtack.check(hopeless).flaws == []
    ordered = hardtack.check(hardtack.load(hopeless, {"party.orders": [{"do": "hunt"}]}))
    assert ordered.answer[:2] == [
        "scenario is valid, but has 1 flaw.",
        "In hunt, nobody in Party can reach the target of 19 in desert.",
    ]
    assert len(hardtack.check(hardtack.load(hopeless, {"values.hunt_yield": 2})).flaws) == 2


@pytest.mark.parametrize(
    ("attempt", "flawed"),
    [
        ("rations += finds[1d3]", False),
        ("rations += finds[1d3 + progress]", True),
        ("if 2d10kh1 < progress:\n  rations += 1", False),
        ("aim(progress)", False),
        ("aim(0)", True),
    ],
)
def test_neither_a_tables_order_nor_a_moving_target_is_a_flaw(attempt, flawed, tmp_path):
    pack = tmp_path / "pack.toml"
    pack.write_text(
        'values.finds = [1, 3, 0]\nmarkers.progress = 0\ndusk.onward = "progress += 1"\n'
        'scripts.aim = { takes = ["mark"], script = "if 1d10 < mark: rations += 1" }'
    )
    scenario = trip(str(pack), activities={"reach": {"attempt": attempt}})
    assert bool(hardtack.check(scenario).flaws) == flawed


def test_rules_that_count_no_rations_are_told_to_say_who_is_fed():
    scenario = trip(stocks={"rations": {"need": 0}})
    assert "hungry and starved are always 0" in hardtack.check(scenario).warnings[0]
    assert hardtack.check(scenario | {"member": {"fed": "day < 3"}}).warnings == []


def test_python_is_warned_on_loading():
    with pytest.warns(hardtack.ScenarioWarning, match="trap can never run"):
        hardtack.load(trip(orders=[{"do": "trap"}]))


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"party.max_gallons": 5}, "party.max_gallons has no effect"),
        ({"route.1.resupply.gallons": 5}, "Party takes no gallons at route.1"),
        (
            {"events.leeches": {"when": "terrain == 'swamp'", "effect": "rations -= 1"}},
            "events.leeches can never happen",
        ),
    ],
)
def test_settings_that_do_nothing(changes, warning):
    findings = hardtack.check(hardtack.load(trip(), changes))
    assert [each[: len(warning)] for each in findings.warnings] == [warning]
    assert "No flaws" not in str(findings)


def test_an_impossible_chance_is_a_mistake():
    with pytest.raises(hardtack.ScenarioError, match="events.rain.chance is 10.* 0.25 for 25%"):
        hardtack.check(trip(events={"rain": {"chance": 10, "effect": "rations -= 1"}}))


def test_a_stock_that_nobody_carries_and_a_season_that_never_comes_are_named():
    own = {"stocks": {"pearls": {}}, "seasons": {"winter": "December", "dry": "May"}}
    scenario = trip(**own, season="dry", dawn={"dive": "if season == 'fall': pearls += 1"})
    warnings = " ".join(hardtack.check(scenario).warnings)
    assert "Give pearls = 0 under [party]" in warnings and "It is never fall" in warnings


@pytest.mark.parametrize("name", ["days_to_go", "days_home", "hours_dig", "attempt_number", "need"])
def test_a_target_that_moves_during_the_trip_is_not_called_out_of_reach(name):
    def flaws(target):
        dig = {"attempt_hours": 1, "attempt": f"if 1d20 >= {target}:\n    rations += 1"}
        return hardtack.check(trip(orders=[{"do": "dig"}], activities={"dig": dig})).flaws

    assert flaws(f"21 + {name}") == []
    assert "nobody in Party can reach" in flaws("21 + st + skills.hunt + (terrain == 'woods')")[0]
