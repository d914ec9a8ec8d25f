"""`sensitivity`: which settings are moved, by how much, and how they rank."""

import pytest

import hardtack
from hardtack.questions.shared.parameters import Parameters
from helpers import LONG_ROAD, SCENARIOS, THAW_CROSSING, leg, trip
from questions import QUIET, dry_road, one_hunt, ten_days, two_parties


def sensitivity(scenario, metric=None, runs=3_000, **options):
    return hardtack.sensitivity(scenario, metric, runs, **QUIET, **options)


@pytest.fixture(scope="module")
def long_road():
    return sensitivity(LONG_ROAD, runs=300)


def test_effects_are_those_of_the_odds():
    """A step of the target is 2 faces of the d20, a step of skill 1, and 1d6 - 1 may give none."""
    table = sensitivity(one_hunt(16), runs=20_000).table.set_index("setting")
    known = {
        "values.hunt_target.grassland": (-0.1, 0.1),
        "party.members.Ada.skills.hunt": (0.05, -0.05),
        "values.hunt_yield": (0.25 / 6, 0),
    }
    assert [path for path in table.index if path in known] == list(known)
    for path, effects in known.items():
        assert table.loc[path, ["down", "up"]].tolist() == pytest.approx(effects, abs=0.009)


def test_only_settings_that_may_matter_get_all_the_runs():
    tables = one_hunt(
        record={"score": "big + small * 1d6 / 10000"}, values={"big": 50, "small": 50}
    )
    result = sensitivity(tables, "score", only=["values.big", "values.small"])
    assert result.table["runs"].tolist() == [3_000, 2_000]


def test_a_row_is_what_compare_says_of_that_step(long_road):
    row = long_road.table.set_index("setting").loc["values.hunt_target.mountains"]
    edit = {"values.hunt_target.mountains": 19}
    paired = hardtack.compare(LONG_ROAD, variants=edit, runs=300, **QUIET).table.set_index("metric")
    expected = paired.loc["starved", ["difference", "low", "high"]].tolist()
    assert row[["up", "up_low", "up_high"]].tolist() == pytest.approx(expected)


def test_ranks_only_what_the_scenario_uses(long_road):
    table = long_road.table
    assert table["swing"].is_monotonic_decreasing
    assert table["rank"].tolist() == list(range(1, len(table) + 1))
    moved = {*table["setting"], *long_road.unmoved}
    assert {"party.rations", "values.reserve", "route.3.distance"} <= set(table["setting"])
    assert not {"values.hunt_target.desert", "values.forage_yield", "values.lost_speed"} & moved
    assert "party.members.Ada.skills.forage" in long_road.unmoved


def test_names_the_values_that_it_rests_on(long_road):
    played = hardtack.run(LONG_ROAD, 300, log_runs=0, **QUIET)
    assert long_road.about.assumptions == played.about.assumptions != []


def test_marks_rulings_and_made_up_numbers(long_road):
    origins = long_road.table.set_index("setting")["origin"]
    paths = ["hunt_yield", "trap_hours", "hunt_target.scrub", "reserve"]
    assert [origins[f"values.{p}"] for p in paths] == ["printed", "ruling", "ours", "yours"]
    assert long_road.answer[2] == "Settle hunt target (mountains) first, as it is made up."


@pytest.mark.parametrize(
    ("path", "ends"),
    [
        ("party.rations", (22, 26)),
        ("values.speed.woods", (0.6, 0.733333)),
        ("values.speed.grassland", (0.9, 1.1)),
        ("values.hunt_yield", ("1d6 - 1", "1d6 + 1")),
        ("party.members.Dov.skills.hunt", (-1, 1)),
        ("party.members.Dov.appetite", (0.9, 1.1)),
        ("party.orders.fish.search_turns", (1, 3)),
        ("party.orders.fish.hours", (0, 2)),
    ],
)
def test_steps(path, ends):
    assert Parameters(hardtack.load(LONG_ROAD)).ends(path, 0.1) == ends


def test_a_step_that_the_scenario_refuses_is_not_taken():
    parameters = Parameters(hardtack.load(THAW_CROSSING, {"party.members.Guide.st": 4}))
    ends = [parameters.ends(f"party.{p}", 0.1) for p in ("eat", "rations", "members.Guide.st")]
    assert ends == [(0.9, None), (None, 1), (None, 5)]


def test_a_step_that_the_rules_refuse_spoils_no_other():
    result = sensitivity(one_hunt(values={"hunt_yield": "1d6 - 1"}), "gathered", 500)
    assert result.refused == ['values.hunt_yield = "1d6 - 1 - 1"']
    row = result.table.set_index("setting").loc["values.hunt_yield"]
    assert row["down_to"] == "" and row["up"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("bonus", [1, {"grassland": 1, "otherwise": -1}])
def test_a_number_of_dice_takes_whole_steps(bonus):
    dice = "bonus" if bonus == 1 else "bonus[terrain]"
    tables = one_hunt(values={"bonus": bonus}, record={"score": f"roll(2 + {dice}, 6)"})
    result = sensitivity(tables, "score", 500, only="values.bonus")
    row = result.table.iloc[0]
    assert (row["down_to"], row["up_to"], result.refused) == ("0", "2", [])
    assert [row["down"], row["up"]] == pytest.approx([-3.5, 3.5], abs=0.4)


def test_a_rule_that_is_off_is_not_ranked():
    def bands(**values):
        tables = ten_days(10, party={"carry_lb": 99}, values=values)
        return [path for path in Parameters(hardtack.load(tables)).in_use() if "load_speed" in path]

    assert bands() == []
    assert "values.load_speed.bands.1.2" in bands(load_speed={"bands": [[0, 1]]})


def test_ranks_by_thirst():
    result = sensitivity(dry_road(10), "short_of_gallons", 50, only="party.gallons")
    assert result.table[["down", "up"]].to_numpy().tolist() == [[1, 0]]


def test_ranks_by_days_when_nobody_starves():
    result = sensitivity(ten_days(50), runs=4, step=0.25, only=["party.pace", "route"])
    assert result.metric == "days"
    found = result.table[["setting", "down", "up"]].to_numpy().tolist()
    assert found == [["party.pace", 4, -2], ["route.1.distance", -2, 3]]


@pytest.mark.parametrize(
    ("retire", "metric"), [("coins > 75", "retired"), ("false", "takings"), ("coins > 0", "days")]
)
def test_a_campaign_is_ranked_by_how_it_pays(retire, metric):
    """Two expeditions bring 20 to 120 coins."""
    route = [leg(distance=24, on_arrival="coins += 10 * 1d6")]
    party = {"rations": 50, "coins": 0, "journey": ["end", "start"], "expeditions": 2}
    scenario = trip(route=route, party=party | {"retire": retire}, max_days=10)
    assert sensitivity(scenario, runs=50, only="party.pace").metric == metric


def test_says_so_when_nothing_matters():
    result = sensitivity(trip(route=[leg(distance=1)], party={"rations": 9}), "perished", 10)
    assert result.table.empty and "no setting clearly changes" in result.answer[0]


def test_each_party_has_its_own_ranking():
    options = {"runs": 500, "only": "party.Porters"}
    assert set(sensitivity(two_parties(), **options).table["party"]) == {"Porters"}
    result = sensitivity(two_parties(), "Scouts.starved", 500, only="values.hunt_target")
    assert result.table["party"].tolist() == list(result.baseline) == ["Scouts"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"metric": "dayz"}, '"days"'), ({"step": 10}, "share"), ({"only": "values.x"}, "no number")],
)
def test_bad_input(options, message):
    with pytest.raises(hardtack.ScenarioError, match=message):
        sensitivity(one_hunt(), **options)


def test_second_hand_figures_are_marked():
    result = hardtack.sensitivity(SCENARIOS / "winter-road.toml", runs=200, only="values.forage_lb")
    assert result.answer[2] == "Settle forage lb first, as it is second-hand."
    key = [text.get_text() for text in result.plot().axes[0].get_legend().get_texts()]
    assert "‡ second-hand" in key


def test_what_animals_carry_matters_only_if_there_are_any():
    def is_named(**party):
        tables = trip(party={"rations": 9, "carry_lb": 100, **party})
        result = sensitivity(tables, "distance", 4, only="party.pace")
        return "animal_carry_lb" in result.about.resting_on("ours")

    assert is_named(animals=1) and not is_named()


def test_a_stay_of_one_day_moves_by_whole_days():
    scenario = hardtack.load(trip(party={"journey": [{"to": "end", "stay": 1}]}))
    assert Parameters(scenario).ends("party.journey.1.stay", 0.1) == (0, 2)
