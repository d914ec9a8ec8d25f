"""Every copy of a result says which doubtful values it rests on, and whose rules they are."""

import html
import io
import json
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import hardtack
from hardtack.display import terminal
from hardtack.display.report import report_files
from helpers import LONG_ROAD, cli, leg, run, trip

QUICK = {"workers": 1, "progress": False}
CREDIT = "From <b>The Clam Book</b>, $5 | $6."
PACK = f"""
credit = "{CREDIT}"
[values.printed]
dig_hours = 1
[values.second_hand]
dig_yield = "1d4"
[values.ruling]
dig_target = 12
wet_sand_helps = true
[values.ours]
dig_bonus = 1
tide_speed = {{ grassland = 1, woods = 0.5 }}
[march]
tide = "tide_speed[terrain]"
[activities.dig]
needs.water = "water != 'none'"
attempt_hours = "dig_hours"
attempt = "rations += dig_yield if 1d20 + dig_bonus + wet_sand_helps >= dig_target else 0"
"""
TRIP = """
rules = "clams.toml"
max_days = 3
route = { terrain = "grassland", distance = 60, water = "sea" }
party = { members = { name = "Ada" }, orders = { do = "dig" } }
"""
FOOTER = [
    "Rests on made-up numbers: dig_bonus.",
    "Rests on rulings: dig_target and wet_sand_helps.",
    "Rests on second-hand figures: dig_yield.",
    CREDIT,
]


@pytest.fixture
def clams(here):
    (here / "clams.toml").write_text(PACK)
    (here / "trip.toml").write_text(TRIP)
    return hardtack.load("trip.toml", {"values.day_hours": 8})


def text_of(page):
    return html.unescape(re.sub("<.*?>", "", page))


def test_each_form_of_a_run_has_the_footer(clams, capsys):
    result = run(clams, 200)
    assert result.about.footer == FOOTER
    terminal.show(result)
    counts = "1 made-up number, 2 rulings and 1 second-hand figure"
    assert capsys.readouterr().out.splitlines()[-1].startswith(f"Rests on {counts}, named")
    (small_print,) = result.plot().texts
    forms = {
        "repr": repr(result),
        "notebook": text_of(result._repr_html_()),
        "report": text_of(dict(report_files(result))["report.html"].decode()),
        "chart": small_print.get_text().replace("-\n", "-").replace("\n", " "),
    }
    for form, text in forms.items():
        lines = [line.replace("_", " ") for line in FOOTER] if form == "report" else FOOTER
        assert all(line in text for line in lines), form
    assert not small_print.get_parse_math()
    document = result.to_json()
    origins = {row["path"]: row["origin"] for row in document["assumptions"]}
    assert origins["values.dig_yield"] == "second_hand" and document["credits"] == [CREDIT]


def test_a_saved_chart_has_the_footer_below_it(clams):
    result = hardtack.sweep(clams, {"party.rations": [0, 3]}, 5, metrics=["starved"], **QUICK)
    dict(report_files(result))["starved.png"](file := io.BytesIO())
    saved = np.asarray(Image.open(file))
    with matplotlib.rc_context({"text.hinting": "no_hinting"}):
        drawn = result.plot().pixels()[..., :3]
    assert abs(len(saved) - len(drawn)) <= 1
    assert (saved[-30:] < 200).any() and (saved[-30:] == drawn[-30:]).all()


def test_odds_name_the_values_of_every_terrain_and_activity_in_each_export(clams):
    markdown = cli("odds", "trip.toml", "--markdown").stdout
    table = pd.read_csv(io.StringIO(cli("odds", "trip.toml", "--csv").stdout))
    assert table["sources"].count() == 1
    for text in (markdown, table["sources"][0], hardtack.odds("trip.toml")["sources"][0]):
        assert "made-up numbers: day_hours, dig_bonus, speed and tide_speed." in text
        assert FOOTER[1] in text and FOOTER[2] in text and "The Clam Book" in text
    assert "(dig: water)" in markdown and "<b>" not in markdown
    rows = json.loads(cli("odds", LONG_ROAD, "--json").stdout)["assumptions"]
    paths = {row["path"] for row in rows}
    assert "values.forage_target.desert" in paths  # nobody forages there, but the table has it
    assert not {"values.make_trap_target", "values.animal_thirst"} & paths


def test_a_factor_of_the_march_is_named_only_where_it_is_not_one(clams):
    woods = run(clams.variant({"route.1.terrain": "woods"}), 50)
    assert woods.about.resting_on("ours") == ["dig_bonus", "speed", "tide_speed"]
    laden = run(clams.variant({"party.carry_lb": 100}), 50)
    assert "load_speed" not in laden.about.resting_on("ours")


def test_a_value_counts_only_if_some_cell_leaves_it_to_the_pack(clams):
    swept = hardtack.sweep(clams, {"values.dig_bonus": [0, 2]}, 50, **QUICK)
    assert swept.about.resting_on("ours") == []
    own = clams.variant({"values.dig_bonus": 3})
    assert run(own, 50).about.resting_on("ours") == []
    assert hardtack.compare(own, clams, runs=50, **QUICK).about.resting_on("ours") == ["dig_bonus"]


def test_several_packs_are_told_apart():
    scenario = trip(route=[leg("woods")], orders=[{"do": "hunt"}], party={"rations": 9})
    about = hardtack.sweep(scenario, {"rules": ["osr", "gurps"]}, 50, **QUICK).about
    assert "made-up numbers: in osr, hunt_target and speed; in gurps, " in about.caveats[0]


def test_the_report_says_at_its_top_which_own_packs_it_holds(clams):
    def top(scenario):
        page = dict(report_files(hardtack.replay(scenario, 1)))["report.html"].decode()
        return text_of(page.partition("</header>")[0])

    assert "your own pack file clams.toml" in top(clams)
    assert "own pack" not in top(trip())
