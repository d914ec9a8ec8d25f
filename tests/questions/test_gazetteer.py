"""`gazetteer`, against answers worked by hand and against `run`; and what players may see."""

import json
import shlex

import pandas as pd
import pytest

import hardtack
from hardtack import limits
from hardtack.errors import ScenarioError
from helpers import SCENARIOS, cli, run
from journeys import grass, line, trip, way
from openings import assert_plain

PAIR = [{"name": "Walker", "count": 2}]
FIGURES = ["distance", "days", "days_90", "rations"]


def gazetteer(scenario, want=None, runs=4, **options):
    result = hardtack.gazetteer(scenario, want, runs, workers=1, progress=False, **options)
    assert_plain(" ".join(result.answer))
    return result


def rows(result, *columns):
    table = result.table.set_index(["from", "to"])[list(columns or FIGURES)]
    return {"".join(pair): list(row) for pair, row in table.iterrows()}


def test_two_walkers_and_48_miles_take_2_days_and_4_rations():
    result = gazetteer(trip(line(48), members=PAIR))
    assert rows(result) == {"startA": [48, 2, 2, 4], "Astart": [48, 2, 2, 4]}
    assert "| start |  | 4 |" in result.markdown


def test_a_network_needs_no_home_and_lists_even_the_trips_with_no_way():
    ways = [way("A", "B", 24), way("B", "C", 32, "woods"), way("C", "D", 24, one_way=True)]
    result = gazetteer(trip({"ways": ways}))
    found = rows(result, "via", *FIGURES)
    assert len(found) == 12
    assert found["AD"] == ["B, C", 80, 4, 4, 4]
    assert pd.isna(found["DA"][1:]).all()
    assert result.answer[1] == "There is no way for 3 trips."


def test_days_are_those_of_half_the_trips_and_of_nine_in_ten():
    """One day's march, with each dawn lost 3 times in 10: 70% take 1 day, 91% 2 and 97.3% 3."""
    lost = {"fog": {"chance": 0.3, "effect": "hours_left = 0"}}
    found = rows(gazetteer(trip(line(24, events=lost)), runs=20_000))
    assert found["startA"] == [24, 1, 2, 3]


def test_each_season_has_its_own_way_in_the_games_own_calendar_and_unit():
    ways = [way("A", "B", 24, tags=["pass"]), way("A", "C", 24), way("C", "B", 48)]
    world = {
        "ways": ways,
        "unit": "leagues",
        "start": "3 Thaw 576",
        "calendar": {"months": {"Thaw": 30, "Frost": 30}},
        "seasons": {"green": "Thaw", "white": "Frost"},
        "march": {"snow": "0 if season == 'white' and 'pass' in tags else 1"},
    }
    table = gazetteer(trip(world), seasons="all").table.query("`from` == 'A' and to == 'B'")
    found = table[["season", "via", "distance", "days", "rations"]].to_numpy().tolist()
    assert found == [["green", "", 24, 1, 1], ["white", "C", 72, 3, 3]]
    text = gazetteer(trip(world)).markdown
    assert "## Setting out on 3 Thaw" in text and "| leagues, from / to |" in text


def test_plain_runs_on_fresh_dice_bear_the_rows_out():
    scenario = hardtack.load(SCENARIOS / "hexcrawl.toml", {"party.turn_back": False})
    table = gazetteer(scenario, runs=1_000, places=["Harrowby", "Crow Pass", "Reedham"]).table
    for row in table.to_dict("records")[::2]:
        plan = {"party.from": row["from"], "party.journey": [row["to"]]}
        less = plan | {"party.rations": max(row["rations"] - 8, 0)}
        runs, lean = (
            run(scenario, 3_000, each, seed=5, log_runs=0).runs
            for each in (plan | {"party.rations": row["rations"]}, less)
        )
        assert (runs["half_days"] + runs["starving_days"] > 0).mean() <= 0.05
        assert (lean["half_days"] + lean["starving_days"] > 0).mean() > 0.05
        for share, days in ((0.5, row["days"]), (0.9, row["days_90"])):
            assert (
                (runs["days"] < days).mean() - 0.03 < share < (runs["days"] <= days).mean() + 0.03
            )


def test_no_rations_are_given_where_none_are_enough():
    """The walker can carry two rations."""
    result = gazetteer(trip(line(48, 48), carry_lb=9))
    assert rows(result, "rations")["startA"] == [2]
    assert pd.isna(rows(result, "rations")["startB"][0])
    assert result.answer[1].startswith("No amount of food is enough for 2 trips: from the start")


@pytest.mark.parametrize(("chance", "rations"), [(0.33, 2), (0.7, None)])
def test_deaths_are_told_of_and_rule_a_trip_out_if_over_half(chance, rations):
    night = {"wolves": f"if day == 1 and happens({chance}): alive = false"}
    result = gazetteer(trip(line(48, night=night)), runs=1_000)
    (found,) = rows(result, "rations")["startA"]
    assert found == rations or (rations is None and pd.isna(found))
    assert "lose someone" in result.answer[1]
    assert f"lose someone about {'1 time in 3' if rations else '7 times in 10'}" in result.markdown
    assert "lose someone" not in result.players.markdown()


def test_a_season_of_expeditions_is_set_aside():
    plan = {"journey": [{"to": "A", "until": "day > 9"}, "start"], "expeditions": 3}
    scenario = trip(line(48), **plan, retire="expedition > 1", food_lb={"meat": 60})
    assert rows(gazetteer(scenario))["startA"] == [48, 2, 2, 2]


def test_it_packs_whatever_the_games_food_is():
    stocks = {"rations": {"need": 0}, "grub": {"need": "3 * alive", "lb": 1}}
    result = gazetteer(trip(line(48, stocks=stocks), rations=0, grub="2d6"))
    assert rows(result)["startA"] == [48, 2, 2, 6]
    assert "| grub, from / to |" in result.markdown


def secret(ground, **lair):
    places = {"Xanadu": {"hidden": True, "resupply": {"rations": 9}, **lair}}
    named = {"name": "Raid on Xanadu", "places": places}
    return trip(ground | named, name="Xanadu raiders")


LABELS = '0101 grass "Ay"\n0109 grass "Bee"\n0105 scrub'
SECRETS = {
    "map": secret(grass(9, LABELS), at="0105"),
    "network": secret(
        {"ways": [way("Ay", "Xanadu", 24), way("Xanadu", "Bee", 24), way("Ay", "Bee", 99)]}
    ),
    "line": secret(
        {"route": [{"terrain": "grassland", "distance": 24, "name": n} for n in ("Xanadu", "Bee")]}
    ),
}


@pytest.mark.parametrize("ground", SECRETS)
def test_the_players_copy_has_no_trace_of_a_hidden_place(ground, tmp_path):
    result = gazetteer(SECRETS[ground])
    assert (
        result.table.query("not hidden")[["via", "rations"]].to_numpy().tolist()
        == [["Xanadu", 2]] * 2
    )
    folder = result.save(tmp_path)
    for name in ("gazetteer.html", "gazetteer.md"):
        assert "Xanadu" in (folder / "referee" / name).read_text("utf-8")
        text = (folder / "players" / name).read_text("utf-8").lower()
        assert "bee" in text and "xanadu" not in text and "scrub" not in text
    nodes, steps = result.players.ground
    if ground != "map":
        assert len(nodes) == 2 and 48 in steps["distance"].tolist()
    saved = hardtack.read(folder)
    assert (saved.answer, saved.markdown) == (result.answer, result.markdown)
    assert saved.players.markdown() == result.players.markdown()


def test_a_way_that_leads_only_to_a_hidden_place_is_hidden_too():
    ways = [way("Ay", "Bee", 24), way("Bee", "Xanadu", 7), way("Xanadu", "Ay", 70)]
    nodes, steps = gazetteer(secret({"ways": ways})).players.ground
    assert (list(nodes["place"]), set(steps["distance"])) == (["Ay", "Bee"], {24})


def test_a_town_stays_on_the_players_copy_when_what_is_under_it_is_hidden():
    assert gazetteer(secret(grass(9, LABELS), at="0109")).players.places == ["Ay", "Bee"]


def test_names_stay_text():
    result = hardtack.gazetteer(trip({"ways": [way("<b>A|", "*B*", 24)]}), runs=1)
    assert r"| \<b\>A\| |" in result.markdown
    assert "&lt;b&gt;A|" in result.players.page("")


def test_the_command_prints_either_copy_and_its_saved_command_repeats_it(
    here, monkeypatch, no_report
):
    file = here / "trip.toml"
    file.write_text(
        'route = [{ terrain = "field", distance = 48, name = "Xanadu" },'
        '{ terrain = "field", distance = 24 }]\n'
        '[places.Xanadu]\nhidden = true\n[party]\nmembers = [{ name = "Ada" }]\n'
    )
    done = cli("gazetteer", file, "--players", "--season", "winter,fall", "--runs", 2)
    assert "## In winter" in done.stdout and "Xanadu" not in done.stdout
    saved = hardtack.read(folder := here / "results/trip-gazetteer")
    monkeypatch.chdir(folder)
    again = json.loads(cli(*shlex.split(saved.about.command)[1:], "--json").stdout)
    assert again["table"] == saved.to_json()["table"]


MANY = [way("Hub", f"P{n}", 1) for n in range(limits.GAZETTEER_PLACES)]


@pytest.mark.parametrize(
    ("ground", "options", "said"),
    [
        ({"ways": MANY}, {}, "51 places to list, and the limit is 50"),
        (grass(3), {}, "a gazetteer needs two"),
        (line(9), {"seasons": "wintr"}, 'Did you mean "winter"'),
        (line(9), {"places": ["start", "Z"]}, "no such place"),
        (line(9), {"want": "hungry = 0.05"}, "Give a limit"),
    ],
)
def test_what_cannot_be_charted_is_refused(ground, options, said):
    with pytest.raises(ScenarioError, match=said):
        gazetteer(trip(ground), **options)


def test_ranges_of_days_are_explained_only_if_there_are_any():
    steady = gazetteer(trip(line(48)))
    assert "are a range" not in steady.markdown + steady.view_tables()[0].note
    dicey = gazetteer(trip(line(48, march={"mud": "0 if happens(0.4) else 1"})), runs=100)
    assert "are a range" in dicey.markdown
    assert "are a range" in dicey.view_tables()[0].note


def test_a_season_holds_all_trip_though_the_scenario_has_dates():
    """In winter there is no way back to A, so the party goes on."""
    ground = {
        "ways": [way("A", "B", 72, tags=["down"], one_way=True), way("B", "A", 72, one_way=True)],
        "march": {"snow": "0 if season == 'winter' and 'down' not in tags else 1"},
    }
    party = {"from_": "A", "journey": ["B"], "turn_back": "at == 'B'"}
    dated = gazetteer(trip(ground | {"start": "2027-01-01"}, **party), seasons="winter")
    plain = gazetteer(trip(ground | {"season": "winter"}, **party))
    assert rows(dated)["AB"] == [72, 3, 3, 3]
    pd.testing.assert_frame_equal(dated.table, plain.table)
