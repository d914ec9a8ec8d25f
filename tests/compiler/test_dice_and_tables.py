"""Dice notation, pools, tables, loops and calls, against counting every way that dice can fall."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import hardtack
from hardtack.day.program import Program
from hardtack.engine.exact import ExactDay
from hardtack.language.dice import faces_of
from hardtack.language.syntax import parse_formula
from hardtack.questions.shared.parameters import Parameters
from helpers import assert_distribution, assert_mean, assert_native_agrees, cli, refusal, run, trip


def mean(count, sides, of):
    """The mean of a function of some dice."""
    ways = list(product(range(1, sides + 1), repeat=count))
    return sum(map(of, ways)) / len(ways)


def chances(count, sides, of):
    ways = Counter(map(of, product(range(1, sides + 1), repeat=count)))
    return {result: float(Fraction(n, sides**count)) for result, n in ways.items()}


NOTATION = {
    "4d6dl1": (4, 6, lambda d: sum(d) - min(d)),
    "4d6d1": (4, 6, lambda d: sum(d) - min(d)),
    "4d6k3": (4, 6, lambda d: sum(d) - min(d)),
    "3d6dh": (3, 6, lambda d: sum(d) - max(d)),
    "3d": (3, 6, sum),
    "4dF": (4, 3, lambda d: sum(d) - 8),
    "2d6ro<2": (4, 6, lambda d: sum(a if a > 2 else b for a, b in (d[:2], d[2:]))),
    "2d6rr<3": (2, 4, lambda d: sum(d) + 4),
    "1d6xo": (2, 6, lambda d: d[0] + d[1] * (d[0] == 6)),
    "2d6min3": (2, 6, lambda d: sum(max(n, 3) for n in d)),
    "4d6cs>=5": (4, 6, lambda d: sum(n >= 5 for n in d)),
    "3d10>8f1": (3, 10, lambda d: sum(n >= 8 for n in d) - d.count(1)),
    "3d10cs>=8df=1": (3, 10, lambda d: sum(n >= 8 for n in d) - d.count(1)),
    "4d6kl2cs>=4": (4, 6, lambda d: sum(n >= 4 for n in sorted(d)[:2])),
    "/r 2d4": (2, 4, sum),
}


def distribution(text):
    faces = faces_of(parse_formula(text).value)
    return dict(zip(faces.results.tolist(), np.diff(faces.below), strict=True))


@pytest.mark.parametrize("text", NOTATION)
def test_dice_notation(text):
    assert distribution(text) == pytest.approx(chances(*NOTATION[text]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2d6!", 7 * 6 / 5), ("1d6x", 4.2), ("1d6!>5", 3.5 * 6 / 4), ("3d10x=10cs>=8", 0.9 / 0.9)],
)
def test_exploding_dice_have_the_mean_of_their_series(text, expected):
    assert sum(n * p for n, p in distribution(text).items()) == pytest.approx(expected)


RULES = {
    "values": {
        "finds": {"bands": [["01-50", 0], ["51–75", 1], ["76-00", 2]]},
        "keyed": {"1-3": 1, "4 to 5": "1-3", "6": "finds[d%]"},
        "open_ended": {"bands": [["9+", 5], ["4 or less", 0], ["5-8", 1]]},
        "sparse": {"2": 4, "4-5": "—", "otherwise": 2},
        "listed": [0, "1d4 + 1", 7],
        "happenings": {"1-2": "nothing", "3": "rations += 2", "4": "gift(3)", "5-6": "more[1d2]"},
        "more": ["rations += 10", "gift(1d2)"],
        "bonuses": {"1-2": "bonus += 1", "3+": "nothing"},
        "sky": {"bands": [[1, "Bright, cold"], [2, "Wind & snow"], [3, "Rain (light)"]]},
        "worth": {"Bright, cold": 3, "Wind & snow": 6, "Rain (light)": 12},
        "by_digits": {"11-26": 1, "31-35": 0, "36-65": 2, "66": 9},
        "below_zero": {"-3 to -2": 6, "-1, 0": 3, "over 0": 0},
        "pairs": [["1 or 2", 3], ["3+", "—"]],
        "grid": [[1, 2], [3, "1d3"]],
        "step_down": {"8": 6, "6": 4, "4": 0},
        "by_ground": {"plains": {"1-2": 3, "3-6": 0}, "otherwise": {"1-6": 0}},
        "outings": {"1": {"summer": "gift(2)", "otherwise": "nothing"}, "2-4": "No encounter."},
        "handful": "3d4",
        "varying": {"grassland": {"summer": 4, "otherwise": 1}, "otherwise": 0},
    },
    "scripts": {"gift": {"takes": ["size"], "script": "rations += size * size"}},
    "checks": {
        "move": {
            "dice": {"action": "1d6 + score", "challenge": "pool(2d10)"},
            "hits": "count(challenge < action)",
            "success": "hits > 0",
        }
    },
}
PUSHED = """
dice = pool(2 + day, 6)
if count(dice == 6) == 0:
    dice = reroll(dice > 1)
rations += count(dice == 6) + 10 * count(dice == 1)
"""


def pushed(d):
    dice = d[:3] if 6 in d[:3] else [a if a == 1 else b for a, b in zip(d[:3], d[3:], strict=True)]
    return dice.count(6) + 10 * dice.count(1)


SCRIPTS = {
    "rations += 1-4": 2.5,
    "rations += (1d6 == 1-2) + (1d10 in [1, 4-6]) + 3-1": 1 / 3 + 0.4 + 2,
    "rations += 1d6x10 + 3d+2 + 1d4 x 2": 35 + 12.5 + 5,
    "rations += finds[d%] + open_ended[2d6]": 0.75 + (5 * 10 + 20) / 36,
    "rations += keyed[1d6]": (3 + 2 * 2 + 0.75) / 6,
    "rations += listed[1d3] + [1, 1d3, 9][1d3]": 3.5 + 4,
    "rations += worth[sky[1d3]] + varying": 7 + 4,
    "happenings[1d6]": (2 + 9 + 10 + 2.5) / 6,
    "bonus = 0\nrepeat 3:\n  bonuses[1d4]\nrations += bonus": 1.5,
    "n = 0\nrepeat 2 times:\n  repeat 2 times:\n    n += 1d2 == 1\nrations += n == 4": 1 / 16,
    "repeat 1d4 - 1 times:\n  rations += turn": (0 + 1 + 3 + 6) / 4,
    "repeat 3 times until hit:\n  hit = 1d2 == 1\n  rations += 1": 1.75,
    "repeat 3 while 1d2 == 1: rations += 1": 0.875,
    "n = 0\nfor member in everyone:\n  for member in everyone:\n    n += 1d2 - 1\n"
    "rations += n == 4": 1 / 16,
    "rations += count(5d6>=5)": 5 / 3,
    "rations += count(4d6 > 1d6) == 4": mean(5, 6, lambda d: min(d[:4]) > d[4]),
    "d = pool(4d4)\nrations += total(keep_highest(d, 2)) * lowest(d) + matches(d)": mean(
        4, 4, lambda d: sum(sorted(d)[2:]) * min(d) + max(map(d.count, d))
    ),
    "d = pool(3d4)\nrations += count(d == highest(d)) * count(keep(d in 2-3))": mean(
        3, 4, lambda d: d.count(max(d)) * (d.count(2) + d.count(3))
    ),
    "rations += chance(matches(pool(3d6)) > 1)": 1 - 120 / 216,
    "d = pool(3d6)\nrepeat 2:\n  d = reroll(d < 6)\nrations += count(d == 6)": 3 * 91 / 216,
    "rations += (day + 1)d4 + [[1d6]] + sparse[1d6]": 5 + 3.5 + (4 + 3 * 2) / 6,
    "rations += by_digits[d66]": (12 + 2 * 18 + 9) / 36,
    "rations += below_zero[1d6 - 4] + pairs[1d6] + grid[1d2][1d2]": 3 + 1 + 2,
    "rations += 1d(step_down[8]) + (day + 1)d(day + 3)kh1": 3.5 + mean(2, 4, max),
    "rations += {1d4, 1d6}kh1 + {1d4, 1d6}kl1 + 2d4s + 1d4[cold]": 6 + 5 + 2.5,
    "rations += (1d4 + 1)x10 + 2x1d4 + (1dF + 1)": 35 + 5 + 1,
    "rations += ((day)d2)d((day + 1)d1)": 1.5 * 1.5,
    "rations += by_ground[1d6]": 1,
    "outings[1d4]\ngift(size=3)": 1 + 9,
    "rations += count((day + 2)d6 >= 5) + count(handful == 4)": 1 + 0.75,
    "d = pool(2, [4, 5, 8][1d3])\nd = reroll(d == 1)\nrations += highest(d)": sum(
        mean(4, sides, lambda d: max(d[0] if d[0] > 1 else d[2], d[1] if d[1] > 1 else d[3])) / 3
        for sides in (4, 5, 8)
    ),
    PUSHED: mean(6, 6, pushed),
    "m = move(2)\nrations += m.hits + 10 * (matches(m.challenge) == 2)": 2 * 0.45 + 1,
}


@pytest.fixture(scope="module")
def all_scripts():
    activities = {
        f"do_{n}": {"attempt_hours": 0, "attempt": script} for n, script in enumerate(SCRIPTS)
    }
    orders, members = [{"do": do} for do in activities], [{"name": "Ada"}, {"name": "Bram"}]
    return hardtack.load(
        trip(activities=activities, orders=orders, members=members, start="2027-07-01", **RULES)
    )


def test_exact_odds_of_every_new_part(all_scripts):
    morning = ExactDay.of_cells(Program([all_scripts]))
    found = [morning.outcome(order, None).food[0] for order in morning.party.orders]
    assert dict(zip(SCRIPTS, found, strict=True)) == pytest.approx(SCRIPTS)


def test_runs_and_diaries_of_every_new_part(all_scripts):
    runs = run(all_scripts, 4_000, log_runs=0).runs
    for n, expected in enumerate(SCRIPTS.values()):
        assert_mean(runs[f"food_do_{n}"], expected)
    assert hardtack.replay(all_scripts, 7).runs["gathered"][0] == runs["gathered"][7]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("rations += 5d6>=5", "count(5d6 >= 5)"),
        ("hits = 3d6>4\nrations += hits", "count(3d6 >= 4)"),
        ("rations += 4d10 >= 8", "(4d10) >= 8"),
        ("rations += 2-12", "2d6, or 1d11 + 1"),
        ("rations += 1d6 + 1-2", "2 + (1-4)"),
        ("repeat until 1d6 == 6: pass", "how often at most"),
        ("rations += 1-4*10", "(1-4) * 10"),
        ("rations += 1d6 == 1 or 2", "x in [1, 2]"),
        ("rations =- 2", "Write -="),
        ("rations += d% < 50% + 5", "0.25 for 25%"),
        ("rations += 2d6r<2", "2d6rr<=2. Foundry rerolls once: write 2d6ro=1"),
        ("rations += 1d10x10", "1d10 * 10. Foundry"),
        ("rations += 5d6cs>4", "5d6cs>=5"),
        ("rations += pool(3d6) >= 5", "count(dice >= 5)"),
        ("rations += short[1d8]", "no row for 7 or more"),
        ("short[1d6]", "must be a script"),
        ("short", "as in short[1d6]"),
        ("rations += short[d66]", "10 * 1d6 + 1d6"),
        ("rations += 1/2d6", "ceil(1d6 / 2)"),
        ("rations += ½d6", "ceil(1d6 / 2)"),
        ("rations += highest(3d6)", "highest(pool(3d6))"),
        ("rations += count(2d6 + 1d8 >= 5)", "each size of die by itself"),
        ("rations += (day)d6 >= 5", "count((day)d6 >= 5)"),
        ("agian()", 'Did you mean "again"?'),
        ("again()", "depends on itself"),
        ("repeat 50:\n  repeat 50:\n    rations += 1d2", "more than 2,048 times"),
    ],
)
def test_what_could_mean_two_things_or_nothing_is_refused(script, said):
    values = {"short": {"1-3": 1, "4-6": 2}} if "short" in script else {}
    scripts = {"again": "again()"} if "()" in script else {}
    assert said in refusal(trip(dawn={"chore": script}, values=values, scripts=scripts))


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["1-3", "5-6"], "No row has 4"),
        (["1-4", "4+"], "overlap"),
        (["1-2", "lots"], "as 4,"),
        (["11-16", "22-66"], "No row has 21"),
        (["01", "02", "04", "05", "06"], "no row for 3."),
    ],
)
def test_rows_are_checked(rows, said):
    values = {"finds": {"bands": [[row, 1] for row in rows]}}
    assert said in refusal(trip(values=values, record={"x": "finds[1d6]"}))


@pytest.mark.parametrize(
    ("given", "heat"),
    [
        ({"fair": 3, "rain": 2, "storm": 1}, 0),
        ({"fair": 70, "rain": 30}, 0),
        ({"fog": 20, "otherwise": 0}, 0),
        ({"fog": 20}, 20),
        ({"fair": 50, "rain": 25}, 20),
        ({"rain": 5, "storm": 1}, 20),
    ],
)
def test_a_whole_table_of_weights_replaces_the_packs(given, heat, tmp_path):
    record, entries = {"foggy": "weather == 'fog' or 'fog' in tags"}, given.items()
    pack = tmp_path / "mine.toml"
    pack.write_text("".join(f"values.weather_odds.summer.{k} = {v}\n" for k, v in entries))
    plain = trip(values={"use_weather": True}, record=record)
    for scenario in (
        hardtack.load(plain | {"values": {"weather_odds": {"summer": given}}}),
        hardtack.load(plain).variant({"values.weather_odds.summer": given}),
        hardtack.load(plain | {"rules": str(pack)}),
    ):
        assert scenario.values["weather_odds"]["summer"]["heat"] == heat


def test_a_row_is_a_setting_like_any_other(tmp_path):
    pack = tmp_path / "mine.toml"
    pack.write_text(
        'values.finds = { "1-3" = 1, "4-5" = 2, "6" = 4 }\n'
        'events.find.effect = "rations += finds[2] + 10 * finds[5] + 100 * finds[6]"'
    )
    scenario = hardtack.load(trip(str(pack)))
    changes = [{"values.finds.4-5": 3}, {"values.finds.6": 5}, {"values.finds*": 2}]
    changes.append({"values.finds": {"1-5": 7, "6+": 0}})
    found = [run(scenario.variant(each)).runs["gathered"][0] for each in changes]
    assert found == [431, 521, 842, 77]
    assert "values.finds.4_5" in Parameters(scenario).in_use()
    assert "1-3: 1, 4-5: 2, 6: 4" in " ".join(cli("rules", pack, "--full").stdout.split())


def test_an_entry_can_go_by_season():
    values = {"hunt_target": {"grassland": {"winter": 18, "otherwise": 13}}}
    scenario = trip(values=values, record={"aim": "hunt_target[terrain]"})
    aims = [run(scenario | {"season": season}).runs["aim"][0] for season in ("winter", "fall")]
    assert aims == [18, 13]


def test_hints_name_what_was_meant():
    usage = trip(tracks={"food": "d8"}, night={"eat": "food -= 1d(food) <= 2"})
    assert "Write food = 8." in refusal(usage)
    for key, by, said in [("sumer", "season", "summer"), ("wods", "terrain", "woods")]:
        typo = trip(values={"luck": {key: 1, "otherwise": 0}}, record={"x": f"luck[{by}]"})
        assert f'Did you mean "{said}"?' in refusal(typo)
    assert 'Did you mean "bleed"?' in refusal(trip("dnd35", scripts={"blead": "hp -= 1"}))
    foggy = trip(values={"use_weather": True}, record={"foggy": "weather == 'fog'"})
    assert "Choose from: fair, heat, rain, snow, storm." in refusal(foggy)
    skies = trip(world={"weather": "weather = 'rain' if terrain == 'woods' else 'fair'"})
    assert "cannot see a party's terrain" in refusal(skies)
    seek = {"options": {"seek": {"default": "food", "among": ["food", "water"]}}}
    scenario = trip(activities={"forage": seek}, orders=[{"do": "forage", "seek": "gold"}])
    assert "Choose from: food, water." in refusal(scenario)


def test_members_have_words_lists_truths_and_rolled_stats():
    stats = {"role": "none", "traits": ["plain"], "tough": False, "stamina": "2 * might"}
    stats |= {"might": {"default": "1d4", "min": 2}}
    members = [
        {"name": "Ada", "role": "Look-out", "traits": ["Hardy", "sly"], "tough": True},
        {"name": "Bram", "might": 5, "hp": "stamina + 1"},
    ]
    score = "(role == 'look_out') + 2 * ('hardy' in traits) + 4 * tough"
    scenario = trip(
        stats=stats,
        members=members,
        activities={"watch": {"attempt": f"rations += {score}"}},
        orders=[{"do": "watch"}],
        record={"score": f"total({score})", "least": "lowest(stamina)", "most": "highest(hp)"},
    )
    runs = run(scenario, 2_000, log_runs=0).runs
    assert (set(runs["score"]), set(runs["gathered"]), set(runs["most"])) == ({7}, {7}, {11})
    assert_distribution(runs["least"], {4: 0.5, 6: 0.25, 8: 0.25})
    assert hardtack.replay(scenario, 3).runs["gathered"][0] == 7
    morning = ExactDay.of_cells(Program([hardtack.load(scenario)]))
    assert [morning.outcome(morning.party.orders[0], n).food[0] for n in (0, 1)] == [7, 0]
    circular = {"stats.might.default": "stamina / 2"}
    assert "depends on itself" in refusal(scenario, circular)
    with pytest.warns(hardtack.ScenarioWarning, match='Did you mean "hardy"'):
        hardtack.load(scenario, {"party.members.Ada.traits": ["hardey"]})


def test_a_pool_meets_the_same_luck_in_a_sweep_of_its_dice():
    effect = "rations += count(handful >= 4) + 10 * lowest(pool(3, size))"
    scenario = trip(values={"handful": "3d6", "size": 6}, events={"find": {"effect": effect}})
    grid = {"values.handful": ["3d6", "2d10"], "values.size": [4, 7]}
    table = hardtack.sweep(scenario, grid, runs=200, progress=False).table
    cells = [dict(zip(grid, cell, strict=True)) for cell in product(*grid.values())]
    alone = [run(scenario, 200, cell).runs["gathered"].mean() for cell in cells]
    assert list(table["gathered"]) == pytest.approx(alone)


def test_a_row_changes_what_first_named():
    work = {"first": "n = 0", "attempt": "tally[1d2]", "last": "rations += n"}
    values, orders = {"tally": {"1-2": "n += 1"}}, [{"do": "work", "hours": 3}]
    assert (
        run(trip(activities={"work": work}, orders=orders, values=values)).runs["gathered"][0] == 3
    )


def test_whoever_a_members_own_script_harms_dies_at_once():
    blast = {"attempt": "for member in everyone:\n  hp -= 99"}
    members = [{"name": "Ada"}, {"name": "Bram"}]
    scenario = trip("bx", activities={"blast": blast}, orders=[{"do": "blast"}], members=members)
    result = run(scenario).runs
    assert (result["deaths"][0], result["distance"][0]) == (2, 0)


def test_native_code_plays_every_new_part_as_the_interpreter_does(all_scripts):
    assert_native_agrees([all_scripts], runs=64)


def attempting(script, **top):
    members = top.pop("members", [{"name": "Ada"}, {"name": "Bram"}])
    activities, orders = {"work": {"attempt": script}}, [{"do": "work"}]
    return trip(activities=activities, orders=orders, members=members, **top)


@pytest.mark.parametrize(
    ("script", "value", "remedy"),
    [
        ("if 1/6: rations += v", 1, "happens(1/6)"),
        ("if v[terrain]: rations += 1", {"woods": "1/6", "otherwise": "2/6"}, "happens(1/6)"),
        ("if chance(1d6 == 1): rations += v", 1, "happens(1/6)"),
        ("if 1d6 <= v: rations += 1", "2/6", "1d6 <= 2"),
        ("if 1d6 <= v: rations += 1", "1-2", "as [1, 2]"),
        ("rations += v[terrain]", {"Forest, hills": 2, "otherwise": 0}, "forest and hills"),
        ("rations += v[season]", {"spring or summer": 2, "otherwise": 0}, "spring and summer"),
        ("rations += v / alive", 6, "party.alive"),
        ("rations += (alive)d6 + v", 0, "party.alive"),
        ("if alive >= 2: rations += v", 1, "party.alive"),
        ("rations += average(st) + v", 0, "total(st) / party.alive"),
        ("dice = 3d6\nrations += highest(dice) + v", 0, "pool(3d6)"),
    ],
)
def test_what_would_be_read_as_something_else_is_refused(script, value, remedy):
    assert remedy in refusal(attempting(script, values={"v": value}))


def test_a_named_list_may_hold_ranges():
    script = "repeat 9 times:\n  if turn in v: rations += turn"
    scenario = attempting(script, values={"v": ["1-3", 6]})
    assert run(scenario).runs["gathered"][0] == 1 + 2 + 3 + 6


@pytest.mark.parametrize(
    ("rows", "total"),
    [(["8+"], 8 + 9), (["2 or less", "4 to 5"], 1 + 2 + 4 + 5), ({"1-2": 0, "3": 0}, 1 + 2 + 3)],
)
def test_in_reads_rows_as_a_table_does(rows, total):
    script = "repeat 9 times:\n  if turn in v: rations += turn"
    assert run(attempting(script, values={"v": rows})).runs["gathered"][0] == total


@pytest.mark.parametrize("name", ["members", "half_rations"])
def test_a_script_may_name_its_result_like_a_newer_built_in(name):
    scenario = attempting(f"{name} = 3\nrations += {name}")
    assert run(scenario).runs["gathered"][0] == 3


def test_rolled_stats_that_no_order_reads_leave_the_odds_exact():
    scenario = attempting(
        "rations += 1d4 + luck",
        stats={"grit": "3d6", "wits": "3d6", "luck": "1d2"},
        members=[{"name": "Walker", "count": 6}],
        record={"talent": "highest(grit + wits)"},
    )
    morning = ExactDay.of_cells(Program([hardtack.load(scenario)]))
    assert morning.outcome(morning.party.orders[0], None).food[0] == pytest.approx(4)
    assert hardtack.check(scenario).warnings == []
