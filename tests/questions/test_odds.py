"""Exact odds beyond single rolls, living off the land, and the tables for a rulebook."""

import io
import json
from fractions import Fraction
from pathlib import Path

import icepool
import numpy as np
import pandas as pd
import pytest

import hardtack
from exact_yields import yields
from hardtack import limits
from hardtack.questions.odds import command
from helpers import LONG_ROAD, assert_mean, assert_share, cli, leg, run, trip
from openings import assert_plain


def row(table, activity, terrain="grassland", season="summer", member="Ada"):
    wanted = (activity, terrain, season, member)
    return table.set_index(["activity", "terrain", "season", "member"]).loc[wanted]


def test_an_hour_of_fishing_matches_a_separate_calculation():
    def catch(search):
        target = (
            20 if search + 2 <= 8 else 19 if search + 2 <= 14 else 17 if search + 2 <= 19 else 15
        )
        return 4 @ icepool.d20.map(lambda roll: icepool.d4 if roll >= target else 0)

    exact = icepool.d20.map(catch)
    found = row(yields(trip()), "fish")
    assert found["mean"] == pytest.approx(float(exact.mean()))
    assert found["p_nothing"] == pytest.approx(
        float(Fraction(exact.quantity(0), exact.denominator()))
    )
    assert found["hours"] == pytest.approx(1)
    assert found["lacks"] == "water and fishing gear"


def test_attempts_that_change_the_next_attempt_are_followed_exactly():
    """Each catch makes the next harder, and two catches end the order."""
    scenario = trip(
        orders=[{"do": "dig"}],
        markers={"dug": 0},
        activities={
            "dig": {
                "default_hours": 3,
                "until": "dug >= 2",
                "attempt": "if 1d6 > 3 + dug:\n    dug += 1\n    rations += 1",
            }
        },
    )
    found = row(yields(scenario), "dig")
    two = 1 / 2 * (1 - (2 / 3) ** 2) + 1 / 4 * 1 / 3
    assert found["p_nothing"] == pytest.approx(1 / 8)
    assert found["mean"] == pytest.approx(7 / 8 + two)
    assert found["hours"] == pytest.approx(3 - 1 / 2 * 1 / 3)
    gathered = run(scenario, 20_000, log_runs=0).runs["gathered"]
    assert_mean(gathered, found["mean"])
    assert_share(gathered == 0, found["p_nothing"])


def test_the_pace_off_the_land_uses_the_cheapest_food_first():
    """Alone in woods: the trap gives 2.02 rations for its hour, and the hunt 1.225 an hour."""
    members = [{"name": "Ada", "appetite": 3}]
    table = hardtack.odds(trip(members=members, party={"gear": ["trap"]}))
    hours = 1 + (3 - 2.02125) / 1.225
    assert row(table, "hunt", "woods")["sustainable_distance"] == pytest.approx(2 * (8 - hours))
    # In the desert the best is 0.35 an hour, and eight hours of it feed 2.8.
    assert np.isnan(row(table, "hunt", "desert")["sustainable_distance"])


def test_everyone_works_when_living_off_the_land():
    members = [{"name": "Ada", "skills": {"hunt": 4}}, {"name": "Porter", "count": 2}]
    hourly = 3.5 * (11 + 7 + 7) / 20
    pace = row(hardtack.odds(trip(members=members)), "hunt")["sustainable_distance"]
    assert pace == pytest.approx(3 * (8 - 3 / hourly))


def test_a_party_that_lives_off_the_land_keeps_the_stated_pace():
    orders = [{"do": "hunt", "who": "all", "until": "rations >= 100"}]
    members = [{"name": "Ada"}, {"name": "Bram"}]
    scenario = trip(members=members, orders=orders, party={"rations": 100}, max_days=300)
    stated = row(hardtack.odds(scenario), "hunt")["sustainable_distance"]
    assert run(scenario, 300, log_runs=0).runs["distance"].mean() / 300 == pytest.approx(
        stated, rel=0.005
    )


def test_a_terrain_that_a_table_lacks_is_left_blank():
    values = {"speed": {"jungle": 0.25}, "hunt_target": {"jungle": 11}}
    table = hardtack.odds(trip(route=[leg("jungle")], values=values))
    assert row(table, "hunt", "jungle")["mean"] == pytest.approx(1.75)
    assert np.isnan(row(table, "forage", "jungle")["mean"])
    assert row(table, "forage", "woods")["mean"] == pytest.approx(0.55)


def test_exports(tmp_path, monkeypatch):
    worked_out = command.odds_result(LONG_ROAD)
    monkeypatch.setattr(command, "odds_result", lambda trip, everywhere: worked_out)
    markdown = cli("odds", LONG_ROAD, "--markdown").stdout
    assert "| hills | 1.40 (40.0%) | 1.40 (40.0%) | 0.40 (40.0%) |" in markdown
    table = pd.read_csv(io.StringIO(cli("odds", LONG_ROAD, "--csv").stdout))
    assert row(table, "trap", "woods", member="Dov")["mean"] == 2.02125
    document = json.loads(cli("odds", LONG_ROAD, "--json", "--out", tmp_path / "odds").stdout)
    assert len(document["odds"]) == len(table)
    assert (tmp_path / "odds" / "odds.md").read_text("utf-8") == markdown
    assert hardtack.read(tmp_path / "odds").odds["mean"].tolist() == table["mean"].tolist()


@pytest.mark.parametrize("frost", ["chill", "0 / (season != 'winter')"])
def test_only_a_season_in_which_a_dawn_rule_fails_is_left_blank(frost):
    scenario = trip(
        season="summer",
        orders=[{"do": "glean"}],
        values={"chill": {"spring": 1, "summer": 0, "fall": 1}} if frost == "chill" else {},
        dawn={"frost": f"hours_left -= {frost}"},
        activities={"glean": {"attempt": "rations += 2", "needs": {"a bag": "'bag' not in gear"}}},
    )
    table = hardtack.odds(scenario).query("activity == 'glean' and terrain == 'grassland'")
    by_season = table.set_index("season")[["mean", "sustainable_distance"]]
    assert by_season.loc["winter"].isna().all()
    assert list(by_season.loc["summer"]) == [2, 21]


def test_work_with_too_many_ways_to_count_is_simulated_and_is_no_flaw(monkeypatch, here):
    monkeypatch.setattr(limits, "OUTCOMES", 50)
    glean = {"attempt": "rations += 3 + 1d100 / 100 + 1d100 / 1000"}
    scenario = trip("bare.toml", activities={"glean": glean})
    Path("bare.toml").write_text('title = "Bare"')
    # An hour feeds one for 3.55 days, and costs 3 of the day's 24 miles.
    table = hardtack.odds(scenario).query("terrain == 'grassland' and season == 'summer'")
    assert table["mean"].isna().all()
    assert list(table["sustainable_distance"]) == pytest.approx([24 - 3 / 3.5555], abs=0.1)
    findings = hardtack.check(scenario)
    assert not findings.flaws
    assert "too many for exact odds" in findings.warnings[0]


def test_the_answer_keeps_to_the_trips_own_ground_seasons_and_gear():
    route = [leg("woods", 60, water="river"), leg("desert", 60)]
    members = [{"name": "Ada", "appetite": 0.5}]
    result = command.odds_result(
        trip(route=route, members=members, start="2027-02-20", max_days=30)
    )
    assert result.seasons == ["winter", "spring"]
    assert_plain(" ".join(result.answer))
    assert result.answer[-1] == "An hour's work gives most with “hunt”, at 0.35 to 1.2 rations."
    yields = result.view_tables()[0]
    assert list(yields.columns) == ["terrain", "hunt (1 h)", "forage (1 h)"]
    assert {"trap", "fish"} < set(result.odds["activity"])


def test_a_game_of_your_own_has_only_the_terrains_that_it_names(here):
    (here / "own.toml").write_text(
        "values.finds = { woods = 3, otherwise = 2 }\n"
        'activities.pick = { attempt_hours = 1, attempt = "rations += finds[terrain]" }'
    )
    table = hardtack.odds(trip(str(here / "own.toml"), route=[leg("hills")]))
    assert set(table["terrain"]) == {"woods", "hills"}


def test_the_route_alone_has_the_figures_that_it_has_among_all_terrains():
    scenario = trip(
        orders=[{"do": "hunt", "hours": 3}], values={"hunt_target": {"grassland": 12}}, max_days=20
    )
    own, whole = (command.odds_result(scenario, everywhere) for everywhere in (False, True))
    assert len(own.living) == 1 < len(whole.living)
    for table in ("living", "odds"):
        alone, among = (getattr(each.on_this_trip(), table) for each in (own, whole))
        alone, among = (t.drop(columns="sources", errors="ignore") for t in (alone, among))
        pd.testing.assert_frame_equal(alone.reset_index(drop=True), among.reset_index(drop=True))
