"""What results look like in the terminal, in report.html and in Jupyter."""

import html
import io
import json
import re
import shlex
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import tomli_w

import hardtack
from hardtack.display import bands, terminal
from hardtack.display.page import Chart, Table
from hardtack.display.report import ChartImage, report_files
from hardtack.questions.odds.command import odds_result
from hardtack.questions.replay import diaries
from hardtack.questions.replay.result import chosen_run
from hardtack.results.phrases import percent
from helpers import LONG_ROAD, SCENARIOS, cli, leg, run, trip

AWKWARD = "_[bold]<b>Åsa</b> $x^$ :smile: 旅"
QUICK = {"workers": 1, "progress": False}


@pytest.fixture(scope="module")
def road():
    return run(LONG_ROAD, 300, log_runs=40)


@pytest.fixture(scope="module")
def files(road):
    return dict(report_files(road))


@pytest.fixture(scope="module")
def awkward():
    route = [leg(distance=60, name=AWKWARD)]
    party = {"name": AWKWARD, "rations": 1}
    members = [{"name": AWKWARD}]
    return run(
        trip(name=AWKWARD, unit=AWKWARD, max_days=5, route=route, party=party, members=members), 5
    )


def printed(result, capsys, width=100):
    terminal.show(result, width)
    return capsys.readouterr().out


def cells(text, first):
    """The cells of the first table row that starts with some text."""
    line = next(line for line in text.splitlines() if line.startswith(f"  {first}"))
    return re.split(r"\s{2,}", line.strip())


def test_run_prints_outcomes_days_and_food(road, capsys):
    text, rows = printed(road, capsys), road.metrics()
    starved, days = rows.loc["starved"], rows.loc["days"]
    interval = f"{percent(starved['low'])} to {percent(starved['high'])}"
    assert cells(text, "starve")[:3] == ["starve", percent(starved["estimate"]), interval]
    assert cells(text, "days on")[3] == f"usually {days['p5']:g} to {days['p95']:g}"
    food, hours, cost = (road.runs[f"{part}_hunt"].mean() for part in ("food", "hours", "cost"))
    share = food / (24 + road.runs["gathered"].mean())
    assert cells(text, "hunt")[1:] == [f"{food:.1f}", f"{share:.0%}", f"{hours:.1f}", f"{cost:.1f}"]
    assert cells(text, "carried")[1] == "24.0"


def test_run_prints_each_party_and_other_stocks(capsys):
    race = run(SCENARIOS / "race-to-the-pass.toml", 20)
    text = printed(race, capsys)
    for party in race.parties:
        assert cells(text, party)[2] == percent(race.metrics(party)["estimate"]["hungry"])
    assert cells(printed(run(SCENARIOS / "desert-crossing.toml", 50), capsys), "gallons left")


def test_a_record_is_not_mistaken_for_a_source_of_food(capsys):
    result = run(trip(record={"food_low": "7"}, party={"rations": 5}, orders=[{"do": "hunt"}]), 9)
    own, food = printed(result, capsys).split("Where the food came from")
    assert cells(own, "food low")[1] == "7"
    assert not re.search(r"\blow\b|_low", food)


def test_a_narrow_terminal_loses_no_figure(road, capsys):
    wide, narrow = printed(road, capsys), printed(road, capsys, 40)
    rows = [line for line in narrow.splitlines() if line.startswith("  ")]
    assert max(map(len, rows)) <= 40
    assert set(wide.split()) == set(narrow.split())


def test_names_stay_text_in_the_terminal(awkward, capsys):
    assert f"{AWKWARD} arrives" in printed(awkward, capsys)


def test_output_survives_an_ascii_terminal(awkward, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.show(awkward)
    stream.flush()
    assert rb"<b>\xc5sa</b>" in stream.buffer.getvalue()


def test_a_long_sweep_is_cut_to_a_screenful_and_says_so(capsys):
    result = hardtack.sweep(trip(), {"party.rations": "1:70:1"}, 2, **QUICK)
    text = printed(result, capsys)
    kept = int(re.search(r"The first (\d+) of 70 rows", text)[1])
    assert 55 <= len(text.splitlines()) <= 60
    assert re.search(rf"^ +{kept} ", text, re.M) and not re.search(rf"^ +{kept + 1} ", text, re.M)
    terminal.show(result, 100, full=True)
    assert re.search(r"^ +70 ", capsys.readouterr().out, re.M)


@pytest.mark.parametrize("width", [50, 64, 80])
def test_tables_never_split_words(width, capsys):
    columns = ["values.hunt_target.lush_forest", "runs that lose someone", "what it is", "days"]
    rows = [["Anne-Marie's long way round", "12.5% (11.0% to 14.1%)", "Sets snares. " * 9, "3"]]
    terminal.Screen(width).block(Table("", columns[::-1], [rows[0][::-1]], keys=1))
    terminal.Screen(width).block(Table("", columns, rows))
    text = capsys.readouterr().out
    assert set(text.split()) == set(" ".join([*columns, *rows[0]]).split())
    assert max(map(len, text.splitlines())) <= width


@pytest.fixture(scope="module")
def odds(tmp_path_factory):
    """What `odds` prints for a route in one season, and the folder that it saves."""
    folder = tmp_path_factory.mktemp("odds")
    route = [leg("woods", 20, water="river"), leg("mountains", 20), leg("meadow")]
    (folder / "trip.toml").write_text(tomli_w.dumps(trip("gurps", season="fall", route=route)))
    return cli("odds", folder / "trip.toml", "--out", folder / "out").stdout, folder / "out"


def test_odds_prints_the_route_and_saves_every_terrain(odds):
    text, folder = odds
    terrains = set(hardtack.read(folder).odds["terrain"])
    shown = {terrain for terrain in terrains if text.count(f"  {terrain} ") >= 2}
    assert shown == {"meadow", "mountains", "woods"} and "desert" in terrains
    assert "desert" not in text
    report = (folder / "report.html").read_text("utf-8")
    assert all(f">{terrain}</td>" in report for terrain in terrains)


def test_replay_prints_a_short_diary_whole_and_a_long_one_in_brief(capsys):
    short = hardtack.replay(trip(max_days=3), 0)
    assert short.diary in printed(short, capsys, 40)
    events = {"flood": {"when": "day == 77", "effect": "rations -= 5"}}
    long = hardtack.replay(trip(max_days=90, party={"rations": 99}, events=events), 0)
    text = printed(long, capsys)
    assert cells(text, "day 77") == ["day 77", "1,848", "17", "flood; loses 5 rations"]
    assert re.findall(r"^  day (\d+)", text, re.M) == ["1", "77", "90"]
    terminal.show(long, full=True)
    assert long.diary in capsys.readouterr().out


def test_the_report_has_its_parts_in_order(road, files):
    page = files["report.html"].decode()
    sections = re.findall(r'<section id="(\w+)"', page)
    assert sections == ["answer", "charts", "tables", "diaries", "assumptions", "reproduce"]
    text = html.unescape(page)
    for part in (*road.answer, *road.about.credits, road.about.command, "made up by us"):
        assert part in text


def test_the_report_holds_the_saved_charts_and_links_to_nothing(files):
    page = files["report.html"].decode()
    assert page.count("<svg ") == len([name for name in files if name.endswith(".png")]) == 9
    assert ">Rations left each night</text>" in page
    assert all(to.startswith(("data:", "#")) for to in re.findall(r'(?:src|href)="(.*?)"', page))


def test_the_report_tells_the_median_and_the_worst_of_all_runs(road, files):
    text = html.unescape(files["report.html"].decode())
    for which in ("median", "worst"):
        told = hardtack.replay(LONG_ROAD, chosen_run(road.runs, which))
        assert f"The {which} of 300. {told.answer[0]}" in text
        assert all(line in text for _, line in told.lines())


def test_a_very_long_diary_keeps_its_start_and_end(road, monkeypatch):
    monkeypatch.setattr(diaries, "_MOST_LINES", 10)
    whole = list(hardtack.replay(LONG_ROAD, chosen_run(road.runs, "worst")).lines())
    lines = road.view_diaries()[1].lines
    assert (lines[:5], lines[6:]) == (whole[:5], whole[-5:])
    assert f"{len(whole) - 10} lines left out" in lines[5][1]


def test_a_run_too_long_to_replay_is_told_from_its_start(here, monkeypatch):
    monkeypatch.setattr(diaries, "_MOST_NOTED", 60)
    result = run(LONG_ROAD, 40, seed=3, log_runs=2)
    bad, number = result.view_diaries()[1], chosen_run(result.runs, "worst")
    notice, *start, last = bad.lines
    assert notice == last and "abridged" in notice[1]
    for name, text in result.about.files.items():
        (here / name).write_text(text)
    whole = json.loads(cli(*shlex.split(notice[1].split("`")[1])[1:], "--json").stdout)
    assert whole["run"] == number > 1 and whole["answer"][0] in bad.summary
    assert 3 < len(start) < len(whole["diary"]) / 2 and start[-1][1].startswith("Left:")
    assert ["  " * depth + line for depth, line in start] == whole["diary"][: len(start)]
    assert result.plot("timeline").axes[0].get_title().endswith("the worst of 2")
    last_day = result.runs["days"][number]
    assert result.plot("timeline", run=number).axes[0].get_xlim()[1] == last_day + 0.5


def test_a_chart_of_ten_thousand_days_is_small_and_has_tips():
    days = pd.DataFrame({"day": range(1, 10_001), "runs": 100})
    noise = np.random.default_rng(0).random(len(days))
    days = days.assign(**{f"rations_p{p}": p + noise for p in (5, 25, 50, 75, 95)})
    panel = partial(bands.bands, series={"Party": days}, quantity="rations", unit="miles")
    (drawn,) = ChartImage.of(Chart("rations", "", [panel])).panels
    tips = json.loads(html.unescape(re.search('data-tips="(.*?)"', drawn)[1]))
    assert len(drawn) < 400_000 and len(tips) > 100


def test_the_report_alone_is_enough_to_repeat_the_result(here, monkeypatch):
    result = run(trip(orders=[{"do": "hunt"}], max_days=3), 30, seed=5, log_runs=0)
    page = dict(report_files(result))["report.html"].decode().partition('id="reproduce"')[2]
    command, scenario = map(html.unescape, re.findall("<pre>(.*?)</pre>", page, re.S)[:2])
    (here / "scenario.toml").write_text(scenario)
    monkeypatch.setattr("hardtack.display.report.report_files", lambda result: {})  # for speed
    assert cli(*shlex.split(command)[1:], "--out", "again", "--workers", 1).returncode == 0
    assert hardtack.read("again").runs.equals(result.runs)


def test_a_sweep_has_a_report_even_if_its_scenario_fails_as_written():
    failing = trip(party={"eat": "min(day / (day - first), 1)"}, values={"first": 1})
    result = hardtack.sweep(failing, {"values.first": [-1, 0]}, 2, **QUICK)
    assert (
        "With its own settings, the scenario fails"
        in dict(report_files(result))["report.html"].decode()
    )


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_html(awkward):
    report = dict(report_files(awkward))["report.html"].decode()
    for page in (report, awkward._repr_html_(), awkward.scenario._repr_html_()):
        assert "<b>" not in page
        assert AWKWARD in html.unescape(page)


def test_jupyter_shows_the_answer_and_warnings():
    result = run(trip(orders=[{"do": "trap"}]))
    text = html.unescape(result._repr_html_())
    assert result.about.notes
    assert all(line in text for line in [*result.answer, *result.about.notes])


def test_jupyter_shows_a_scenario_as_it_is_in_force():
    def when_peckish(view):
        return view.rations < 3

    changes = {"party.rations": 77, "party.orders.hunt.when": when_peckish}
    text = html.unescape(hardtack.load(LONG_ROAD, changes)._repr_html_())
    for part in ("77 rations", "360 miles", "water = river", "skills.hunt = 2", "when_peckish()"):
        assert part in text


def test_thirst_and_lost_animals_are_shown(capsys):
    party = {"rations": 100, "gallons": 8, "animals": 1}
    no_dice = trip("dnd5e-2024", party=party, max_days=30, night={"hunger": ""})
    text = printed(run(no_dice, 5), capsys)
    assert cells(text, "run short of water")[1] == "100%"
    assert "It perishes of thirst in every run." in text
    assert cells(text, "animals left")[1] == "0"


def test_a_sweep_names_every_tied_cell_and_any_idle_key():
    week = trip(route=[leg(distance=48)], max_days=7)
    vary = {"party.rations": "0:6", "season": "winter,summer"}
    assert hardtack.sweep(week, vary, 2, metrics=["starved"], **QUICK).answer == [
        "It is safest with starting rations at 2 or more: no runs starve.",
        "With starting rations at 0, all runs starve.",
        "Changing season makes no difference.",
    ]
    vary = {"party.rations": [1, 2], "party.pace": [24, 48]}
    assert hardtack.sweep(week, vary, 2, metrics=["starved"], **QUICK).answer == [
        "It is safest with pace at 48: no runs starve.",
        "With starting rations at 1 and pace at 24, all runs starve.",
    ]


def test_a_sweep_picks_thirst_and_animals_when_they_move():
    dry = trip(party={"rations": 99, "animals": 1, "gallons": 1}, max_days=6)
    some, all_short = (
        hardtack.sweep(dry, {"party.gallons": values}, 2, **QUICK).metrics
        for values in ([1, 99], [1, 11])
    )
    assert {"short_of_gallons", "animals_left"} <= set(some)
    assert "days_short_of_gallons" in all_short and "short_of_gallons" not in all_short


def test_odds_keep_to_the_trips_season_only_on_the_screen(odds):
    text, folder = odds
    assert "This is the route in fall" in text and "winter" not in text
    assert "winter" in hardtack.read(folder).markdown
    assert b">winter<" in (folder / "report.html").read_bytes()


def test_odds_round_half_up():
    result = odds_result(trip(members=[{"name": "Ada", "skills": {"hunt": 2}}]))
    assert 1.575 in set(result.odds["mean"])
    assert "1.58 (" in result.markdown and "1.57 (" not in result.markdown
