"""What a study calls safe, met or best, a plain `run` on other dice confirms, whatever the names.

The trips are generated, and many are deadly. `HARDTACK_SEEDS=0:200` tries more of them.
"""

import math
import random
from functools import cache

import pytest

import hardtack
from hardtack.questions.optimize import race
from helpers import SEEDS, SIGMAS, leg, run, trip
from openings import assert_plain
from questions import QUIET

RUNS = 1_000
PACES = [12, 18, 24, 30, 36]
KILL_ALL = "for member in everyone:\n    alive = false"
KILL_ONE = "for member in everyone:\n    if appetite < 1:\n        alive = false"


@pytest.fixture(autouse=True)
def small_generations(monkeypatch):
    monkeypatch.setattr(race, "_NEW_PLAYS", 20)
    monkeypatch.setattr(race, "_GENERATIONS", 2)


def generated(seed, record="reserve", stock="oil"):
    """A few days' road, on which haste, poaching and perhaps thirst or hunger kill."""
    rng = random.Random(seed)
    terrain = rng.choice(["grassland", "woods", "scrub"])
    party = {"rations": rng.randint(6, 24), stock: rng.randint(3, 9)}
    party |= rng.choice([{}, {}, {"gallons": rng.randint(8, 20)}])
    party |= rng.choice([{}, {}, {"turn_back": "food_days < 1 and day < 6"}])
    usual, hurried = rng.choice([0, 0, 0.02]), rng.choice([0.02, 0.08, 0.08, 0.3])
    haste = f"{usual} + ({hurried} if pace * haste > 26 else 0)"
    poach = f"rations += 4\nif happens({rng.choice([0.02, 0.2])}):\n    alive = false"
    return trip(
        rng.choice(["osr", "dnd5e-2024", "bx"]),
        route=[leg(terrain, rng.randint(30, 60), name=name) for name in ("Inn", "Ford", "Keep")],
        members=[{"name": "Ada"}, {"name": "Bram", "appetite": 0.9}],
        party=party,
        season="fall",
        max_days=rng.choice([9, 14, 30]),
        values={"haste": {terrain: 1, "otherwise": 1}},
        march={"hurry": "haste"},
        stocks={stock: {"need": 0.5}},
        events={"fall": {"chance": haste, "effect": rng.choice([KILL_ALL, KILL_ONE])}},
        activities={"poach": {"attempt": poach}},
        record={record: {"last": "rations"}},
    )


def wanted(seed, record="reserve", stock="oil"):
    wants = ["starved <= 0.2", "days <= 7", f"{record} >= 3", f"{record} <= 9"]
    return [*wants, f"short_of_{stock} <= 0.3"][seed % 5]


def played(tables, overrides):
    """A row for each run, on dice that no study has seen."""
    runs = run(tables, RUNS, overrides, seed=987, log_runs=0).runs
    return runs.assign(
        starved=runs["starving_days"] > 0, short_of_oil=runs["days_short_of_oil"] > 0
    )


def ends(runs):
    """The shares that lose someone, turn back and run out of days."""
    outcome = runs["outcome"]
    return [
        (each).mean()
        for each in (runs["deaths"] > 0, outcome == "turned_back", outcome == "timed_out")
    ]


def slack(share):
    """For the dice of a study and those of the check together."""
    return SIGMAS * math.sqrt(2 * share * (1 - share) / RUNS)


def assert_safe(runs, safest_deaths, most_turning_back=0.5, is_endless=False):
    deaths, back, late = ends(runs)
    assert deaths <= min(safest_deaths + 0.05, 0.5) + slack(deaths)
    assert back <= most_turning_back + slack(back)
    assert is_endless or late <= 0.05 + slack(late)


def assert_met(runs, want):
    """Both over all the runs, and over those that do not end early."""
    metric, sign, bound = want.split()
    for rows in (runs, runs[runs["outcome"].isin(["arrived", "timed_out"])]):
        values = rows[metric].astype(float)
        error = SIGMAS * values.std() * math.sqrt(2 / len(values))
        assert (values.mean() - float(bound)) * (1 if sign == "<=" else -1) <= error + 1e-9


def fewest_deaths(choices):
    """Among the choices that clearly are not ruled out for other endings."""
    shares = [ends(runs) for runs in choices]
    sound = (
        d for d, back, late in shares if back + slack(back) < 0.5 and late + slack(late) < 0.05
    )
    return min(sound, default=1)


def never_arrives(choices):
    return not any((runs["outcome"] == "arrived").any() for runs in choices)


@cache
def solved(seed, **names):
    tables, vary = generated(seed, **names), {"party.pace": PACES}
    return hardtack.solve(tables, vary, wanted(seed, **names), RUNS, **QUIET)


@cache
def reached(seed, **names):
    return hardtack.reach(generated(seed, **names), wanted(seed, **names), RUNS, **QUIET)


@cache
def optimized(seed, **names):
    tables, want = generated(seed, **names), wanted(seed, **names)
    return hardtack.optimize(tables, "days", want, RUNS, activities="poach", **QUIET)


SOME = SEEDS if len(SEEDS) > 10 else (2, 6, 9)
"""These three have answers, and choices that would do if they did not kill."""


@pytest.mark.parametrize("seed", SOME)
def test_every_value_that_solve_says_works_does(seed):
    result, tables = solved(seed), generated(seed)
    assert_plain(" ".join(result.answer))
    if result.ok:
        runs = {pace: played(tables, {"party.pace": pace}) for pace in PACES}
        for pace in result.working:
            assert_safe(runs[pace], fewest_deaths(runs.values()), 0.5, never_arrives(runs.values()))
            assert_met(runs[pace], wanted(seed))


@pytest.mark.parametrize("seed", SOME)
def test_every_place_that_reach_calls_safe_is(seed):
    result = reached(seed)
    assert_plain(" ".join(result.answer))
    for place in result.table.query("meets")["place"]:
        runs = played(generated(seed), {"party.journey": [place]})
        assert_safe(runs, 0, most_turning_back=0.05)
        assert_met(runs, wanted(seed))


@pytest.mark.parametrize("seed", SOME)
def test_the_play_that_optimize_calls_best_is_safe(seed):
    result, tables = optimized(seed), generated(seed)
    assert_plain(" ".join(result.answer))
    if result.ok:
        idle = [played(tables, {"party.eat": eat}) for eat in (1, 0.5)]
        runs = played(tables, result.overrides)
        assert_safe(runs, fewest_deaths(idle), 0.5, never_arrives([runs, *idle]))
        assert_met(runs, wanted(seed))


@pytest.mark.parametrize("seed", SOME)
def test_an_entry_that_calibrate_calls_met_is(seed):
    tables, factors = generated(seed), [0.75, 1, 1.5, 2]
    key = f"values.haste.{tables['route'][0]['terrain']}"
    runs = {factor: played(tables, {key: factor}) for factor in factors}
    days = runs[factors[seed % 4]]["days"].mean()
    want = {f"days.{tables['route'][0]['terrain']}": days}
    result = hardtack.calibrate(tables, {"values.haste": factors}, "terrain", want, RUNS, **QUIET)
    assert_plain(" ".join(result.answer))
    if result.ok:
        own = runs[result.table["value"][0]]
        assert_safe(own, fewest_deaths(runs.values()), 0.5, never_arrives(runs.values()))
        assert_met(own, f"days <= {days * 1.05}")


def test_the_usual_trips_put_the_rule_to_work():
    results = [solved(seed) for seed in SOME]
    assert any(each.ok for each in results) and any(each.barred for each in results)
    assert any(optimized(seed).ok for seed in SOME)
    assert {bool(met) for seed in SOME for met in reached(seed).table["meets"]} == {True, False}


def verdicts(seed, **names):
    tables, want = generated(seed, **names), wanted(seed, **names)
    record, faster = names.get("record", "reserve"), {"party.pace": 36}
    expect = [f"{record} >= 3", f"{record} <= 9", want]
    compared = hardtack.compare(tables, variants=faster, runs=100, **QUIET)
    ranked = hardtack.sensitivity(tables, record, 100, only="party.pace", **QUIET)
    swept = hardtack.sweep(tables, {"party.pace": PACES}, 100, **QUIET)
    for result in (compared, ranked, swept):
        assert_plain(" ".join(result.answer))
        assert result.view_tables()
    return [
        [row["verdict"] for row in run({**tables, "expect": expect}, 100, log_runs=0).expectations],
        (solved(seed, **names).ranges, solved(seed, **names).barred),
        reached(seed, **names).farthest,
        (optimized(seed, **names).ok, optimized(seed, **names).gist),
        compared.table.query("metric == @record")["verdict"].tolist(),
        ranked.table["swing"].tolist(),
        swept.sound.tolist(),
    ]


@pytest.mark.parametrize("seed", SEEDS if len(SEEDS) > 10 else [2])
def test_no_verdict_changes_when_a_record_or_stock_is_renamed(seed):
    record = ["stores_left", "deaths_by_worry", "turned_back", "food_bill", "first"][seed // 5 % 5]
    assert verdicts(seed) == verdicts(seed, record=record, stock="event_lamps")


WORM = trip(
    route=[leg(distance=240)],
    events={"worm": {"chance": 0.03, "effect": "for member in everyone: alive = false"}},
    party={"rations": 20},
    max_days=30,
)
"""About 26% die, whatever they pack. Ten rations last the way."""


@pytest.mark.parametrize("seed", range(8))
def test_no_dice_rule_out_a_choice_that_is_as_safe_as_any(seed):
    options = {"runs": 100, "seed": seed, **QUIET}
    solved = hardtack.solve(WORM, {"party.rations": "5:20"}, "hungry <= 0.05", **options)
    assert solved.ranges == [[10, 20]] and solved.confirmed == "holds"
    assert hardtack.optimize(WORM, activities="rest", overtime=False, **options).ok
    speeds, want = {"values.speed": [0.5, 1]}, {"days": {"grassland": 10}}
    assert hardtack.calibrate(WORM, speeds, want=want, **options).table["met"].all()


def test_a_harmless_wait_is_safer_than_starving():
    fort = leg(distance=48, resupply={"rations": "20 if season == 'winter' else 0"})
    scenario = trip(
        route=[fort, leg(distance=120, tags=["pass"])],
        march={"snow": "0 if 'pass' in tags and season == 'winter' else 1"},
        party={"rations": 4},
        start="2027-06-01",
        max_days=30,
    )
    result = hardtack.sweep(scenario, {"start": ["2027-06-01", "2028-02-26"]}, runs=20, **QUIET)
    assert result.answer[0] == "It is safest with starting date 26 February: no runs starve."


def test_a_grid_of_switches_has_every_cell():
    vary = {"values.use_weather": [False, True], "values.getting_lost": [False, True]}
    grid = hardtack.sweep(WORM, vary, runs=20, **QUIET).view_tables()[0]
    assert grid.columns[1:] == [row[0] for row in grid.rows] == ["off", "on"]
