"""`compare`, and the intervals of paired differences."""

import numpy as np
import pytest
from scipy.stats import binom

import hardtack
from hardtack.engine import simulation
from hardtack.questions.shared import pairing
from hardtack.questions.shared.trials import RunBudget
from hardtack.results.paired import SAME, UNCLEAR, Paired
from helpers import LONG_ROAD, leg, run, trip
from questions import QUIET, assert_covers, one_hunt, ten_days, two_parties


def compare(*scenarios, **options):
    return hardtack.compare(*scenarios, **{"runs": 1_000, **QUIET, **options})


def rows(result):
    return result.table.set_index("metric")


def covers(paired, truth):
    low, high = paired.interval
    return low <= truth <= high


def test_before_and_after_are_what_run_gives():
    table = rows(compare(LONG_ROAD, variants=[{"party.rations": 30}], runs=500, seed=3))
    for column, overrides in (("before", {}), ("after", {"party.rations": 30})):
        alone = run(LONG_ROAD, 500, overrides, seed=3, log_runs=0).metrics()["estimate"]
        assert table[column].to_dict() == pytest.approx(alone.to_dict())
    assert table["difference"].tolist() == pytest.approx(
        (table["after"] - table["before"]).tolist()
    )


@pytest.mark.parametrize("edit", [{"party.rations": 25}, {"values.hunt_target.woods": 13}])
def test_pairing_at_least_halves_the_interval(edit):
    days = rows(compare(LONG_ROAD, variants=[edit], runs=10_000)).loc["days"]
    both = [run(LONG_ROAD, 10_000, each, log_runs=0).metrics().loc["days"] for each in ({}, edit)]
    unpaired = np.hypot(*(each["high"] - each["low"] for each in both))
    assert days["high"] - days["low"] <= unpaired / 2


def test_intervals_from_the_engine_cover_known_differences():
    """Each of 600 stretches of 300 runs is a comparison of its own."""
    before, after = (run(one_hunt(target), 180_000, log_runs=0).runs for target in (11, 9))
    for column, truth, as_rate in (("starving_days", -0.1, True), ("gathered", 0.35, False)):
        stretches = (each[column].to_numpy().reshape(600, -1) for each in (before, after))
        pairs = zip(*(each > 0 if as_rate else each for each in stretches), strict=True)
        assert_covers([covers(Paired.of(*pair), truth) for pair in pairs])


@pytest.mark.parametrize(("up", "down"), [(0.001, 0), (0.003, 0), (0.004, 0.002), (0.01, 0)])
def test_a_rate_is_covered_when_few_runs_differ(up, down):
    rng, covered = np.random.default_rng(0), []
    for luck in rng.random((1_500, 1_000)):
        before = (luck < down) | (luck > 0.5)
        after = ((luck >= down) & (luck < down + up)) | (luck > 0.5)
        covered.append(covers(Paired.of(before, after), up - down))
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("size", [True, 40.0])
def test_an_edit_that_helps_only_a_few_runs_is_covered(size):
    """The chance of covering is summed exactly, over how many of 1,000 runs differ."""
    after = [(np.arange(1_000) < differing) * size for differing in range(90)]
    found = [Paired.of(after[0], each) for each in after]
    for chance in np.arange(0.004, 0.04, 0.0005):
        covered = [covers(each, chance * size) for each in found]
        assert 0.93 <= binom.pmf(range(90), 1_000, chance) @ covered <= 0.995


def test_a_mean_over_the_runs_that_arrive_is_covered():
    """The edit saves a day, and lets the slow runs arrive too, which adds half a day."""
    rng, covered = np.random.default_rng(1), []
    for luck in rng.random((1_500, 400)):
        days = 20 + 4 * luck
        before = np.where(luck < 0.75, days, np.nan)
        halves = (Paired.of(before[part], days[part] - 1) for part in (slice(150), slice(150, 400)))
        covered.append(covers(sum(halves, Paired()), -0.5))
    assert_covers(covered)


def test_a_rate_that_never_differs_still_has_an_interval():
    result = compare(one_hunt(), one_hunt())
    starved = rows(result).loc["starved"]
    assert (starved["verdict"], starved["difference"]) == (SAME, 0)
    assert -0.004 < starved["low"] < -0.002 and 0.002 < starved["high"] < 0.004
    assert "nothing changes in any run" in result.answer[0]


@pytest.mark.parametrize(("differing", "verdict"), [(1, UNCLEAR), (5, UNCLEAR), (6, "higher")])
def test_a_handful_of_runs_is_judged_as_by_a_sign_test(differing, verdict):
    assert Paired.of(np.zeros(5_000, bool), np.arange(5_000) < differing).verdict == verdict


def test_says_plainly_when_a_difference_cannot_be_told_from_zero():
    """With the roll turned upside down, every run changes and the odds do not."""
    turned = {"activities.hunt.attempt": "hit = 1d20 <= 10\nrations += hunt_yield if hit else 0"}
    result = compare(one_hunt(), variants={"turned": turned}, runs=40_000)
    assert rows(result).loc["starved", "changed"] > 0.9
    assert result.answer[0] == "With turned, 40,000 runs show no clear change in anything."


def test_says_what_rose_and_what_fell():
    lean, fat = (
        ten_days(rations, night={"death": "", "healing": ""}) for rations in (10, 12)
    )  # no dice
    result = compare(lean, fat, labels=["lean", "fat"], runs=5)
    assert result.answer == ["With fat, the party has 2 rations left instead of 0."]
    assert result.changes == {"fat": "rations at the start = 12 (was 10)"}


def test_every_way_of_calling_agrees():
    edit = {"values.hunt_target.grassland": 9}
    results = [
        compare(one_hunt(), one_hunt(9)),
        compare([one_hunt(), hardtack.load(one_hunt(), edit)]),
        compare(one_hunt(), variants=edit),
        compare(one_hunt(), variants=[edit]),
        compare(one_hunt(), variants={"easy": edit}),
    ]
    assert len({rows(each).loc["starved", "difference"] for each in results}) == 1
    names = [each.table["variant"][0] for each in results[1:]]
    assert names == ["values.hunt_target.grassland=9"] * 3 + ["easy"]


def test_a_source_of_food_that_one_lacks_is_zero_and_a_record_is_left_out():
    foraging = trip(orders=[{"do": "forage"}], record={"tired": "fatigue"})
    table = rows(compare(one_hunt(), foraging))
    assert table.loc["food_hunt", "after"] == table.loc["food_forage", "before"] == 0
    assert table.loc["food_forage", "verdict"] == "higher"
    assert "tired" not in table.index


def test_days_to_arrive_is_not_measured_if_one_never_arrives():
    table = rows(compare(ten_days(10), ten_days(10, max_days=5), runs=5))
    assert table.loc["days_to_arrive", "verdict"] == "not measured"
    assert table.loc["arrived", "difference"] == table.loc["arrived", "low"] == -1


def test_parties_pair_by_name_in_any_order():
    turned = two_parties()
    turned["party"].reverse()
    result = compare(two_parties(), turned)
    assert not result.table["changed"].any() and not result.about.notes


def test_parties_pair_by_position_if_names_differ():
    result = compare(two_parties(), two_parties(second="Mules"))
    starved = result.table.query("metric == 'starved'").set_index("party")
    assert starved.loc["Scouts", "changed"] == 0 < starved.loc["Mules", "changed"]
    assert starved.loc["Mules", "before"] == pytest.approx(0.3, abs=0.06)
    assert "Mules" in result.about.notes[0] and "dice" in result.about.notes[0]


def test_pairing_is_the_same_however_the_runs_are_cut_up(monkeypatch):
    def paired():
        cells = [one_hunt(9), trip(route=[leg(), leg()]), one_hunt(15)]
        effort = RunBudget(900, 0, QUIET)
        pairings = pairing.Pairings(
            hardtack.load(one_hunt()), lambda n: hardtack.load(cells[n]), effort
        )
        for totals in ({0: 1, 1: 100, 2: 650}, {0: 700, 1: 300, 2: 900}):
            pairings.extend(totals, ["gathered"])
        found = pairings.found
        return [x for each in found.values() for p in each.values() for x in (p.runs, *p.interval)]

    whole = paired()
    monkeypatch.setattr(pairing, "_WINDOW", 256)
    monkeypatch.setattr(simulation, "MOST_RUNS", 100)
    assert paired() == pytest.approx(whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs two scenarios"),
        ({"variants": ["party.rations=3"]}, "table of key paths"),
        ({"variants": [{"party.ration": 3}]}, 'Did you mean "rations"'),
        ({"variants": [{}], "metrics": ["straved"]}, 'Did you mean "starved"'),
        ({"variants": [{}], "labels": "abc"}, None),
    ],
)
def test_bad_input(options, message):
    options = {**options, "labels": list(options.get("labels", ""))}
    with pytest.raises(hardtack.ScenarioError, match=message or "given 3 times"):
        compare(one_hunt(), **options)


def test_tells_of_thirst_and_lost_animals_unasked():
    """The baseline counts no water at all, and its shortage is still a rate."""
    edits = {"dry": {"party.gallons": 9}, "unfed": {"party.fodder": 0}}
    result = compare(ten_days(99, party={"animals": 1}), variants=edits, runs=50)
    assert "all run short of water instead of none" in result.answer[0]
    assert "0 animals left instead of 1" in " ".join(result.answer)
    thirst = result.table[result.table["metric"] == "short_of_gallons"].iloc[0]
    assert thirst["low"] < thirst["high"] == 1


def test_both_routes_are_drawn_on_one_map(here):
    ways = [("A", "B", 24), ("A", "C", 24), ("C", "B", 24)]
    ways = [{"between": [a, b], "terrain": "grassland", "distance": d} for a, b, d in ways]
    tables = trip(ways=ways, party={"from": "A", "journey": ["B"], "rations": 9}, max_days=9)
    del tables["route"]
    result = compare(tables, variants={"detour": {"party.journey": ["C", "B"]}}, runs=3)
    for each in (result, hardtack.read(result.save("out"))):
        lengths = each.traffic.join(each.steps["distance"], on="step").groupby("variant")
        assert lengths["distance"].sum().to_dict() == {"baseline": 24, "detour": 48}
        (ax,) = each.plot("routes").axes
        assert {"baseline", "detour"} <= {text.get_text() for text in ax.get_legend().texts}


def test_a_change_that_comes_from_runs_cut_short_is_put_down_to_its_own_variant():
    """Ada is paid 1 coin a day for 10 days, unless she turns for home at the second dawn."""
    party = {"rations": 20, "coins": 50}
    scenario = trip(route=[leg(distance=240)], max_days=20, party=party)
    scenario["party"]["members"] = [{"name": "Ada", "wage": 1}]
    variants = {"fright": {"party.turn_back": "day == 2"}, "a rise": {"party.members.Ada.wage": 2}}
    answer = compare(scenario, variants=variants, runs=20).answer
    assert (
        answer[-1] == "With fright, the change in cost comes mostly from runs that do not arrive."
    )


def test_lists_of_orders_are_named_by_what_they_order():
    orders = [{"do": "hunt", "hours": 2}, {"do": "forage"}]
    result = compare(ten_days(), variants=[{"party.orders": orders}], runs=20)
    assert result.answer[0].startswith("With orders hunt (hours 2) and forage, ")
    assert set(result.table["variant"]) == {
        'party.orders=[{do = "hunt", hours = 2}, {do = "forage"}]'
    }


def test_starving_on_the_way_home_counts_where_both_turn_back():
    def turning_on(day):
        return trip(party={"rations": 4, "turn_back": f"day == {day}"}, max_days=20)

    found = rows(compare(turning_on(3), turning_on(4), runs=50))
    assert found["verdict"][["starved", "days"]].tolist() == ["higher", "cut short"]


def test_running_out_of_days_before_turning_back_is_no_safer():
    before = trip(party={"rations": 9, "turn_back": "day == 3"}, max_days=9, deadline=9)
    result = compare(before, before | {"deadline": 2}, runs=50)
    assert "turn back" in result.answer[0] and "safer" not in " ".join(result.answer)


def test_giving_up_comes_before_the_lives_that_it_saves():
    fall = {
        "fall": {
            "chance": 0.2,
            "when": "day == 3",
            "effect": "for member in someone: alive = false",
        }
    }
    before = trip(
        route=[leg(distance=96)],
        members=[{"name": "Walker", "count": 2}],
        party={"rations": 9},
        events=fall,
        max_days=9,
    )
    result = compare(before, hardtack.load(before, {"party.turn_back": "day == 2"}), runs=200)
    assert "no runs arrive instead of all" in result.answer[0].split(" and ")[0]
