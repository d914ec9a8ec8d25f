"""A results folder is written whole, destroys nothing, and holds enough to repeat the work."""

import errno
import json
import os
import shlex
import shutil

import pandas as pd
import pytest

import hardtack
from hardtack.results import disk
from helpers import LONG_ROAD, ROOT, cli, run, trip

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture(scope="module")
def result():
    return run(LONG_ROAD, 40, log_runs=3)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_same_tables(left, right):
    assert left.tables.keys() == right.tables.keys()
    for name, table in left.tables.items():
        pd.testing.assert_frame_equal(table, right.tables[name], check_exact=True)


def test_a_run_reads_back_as_it_was_saved(result, here):
    back = hardtack.read(result.save("out"))
    assert_same_tables(result, back)
    assert (back.about, back.answer) == (result.about, result.answer)
    assert pd.read_parquet("out/runs.parquet").equals(result.runs)
    assert pd.read_csv("out/days.csv")["rations"].tolist() == result.days["rations"].tolist()
    assert pd.read_csv("out/summary.csv")["metric"].tolist() == result.summary["metric"].tolist()
    manifest = json.loads((here / "out/result.json").read_text("utf-8"))
    assert (manifest["format"], manifest["about"]["version"]) == (1, hardtack.__version__)


def test_a_sweep_reads_back_as_it_was_saved(here):
    vary = {"party.rations": [0, 2.5], "values.hunt_yield": ["1d6", 2], "season": ["fall"]}
    swept = hardtack.sweep(trip(orders=[{"do": "hunt"}]), vary, runs=9, workers=1)
    assert_same_tables(swept, hardtack.read(swept.save("out")))


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda out: (out / "result.json").unlink(), "is not a results folder"),
        (lambda out: (out / "result.json").write_text("[1"), "is not a results folder"),
        (lambda out: (out / "result.json").write_text('{"format": 99}'), "newer hardtack"),
        (lambda out: (out / "runs.parquet").write_text("PAR1"), "damaged or incomplete"),
        (shutil.rmtree, "is not a results folder"),
    ],
)
def test_a_damaged_folder_is_refused(result, here, harm, said):
    harm(result.save("out"))
    with pytest.raises(hardtack.ScenarioError, match=f"^out: .*{said}"):
        hardtack.read("out")


@pytest.mark.parametrize("command", [["run"], ["sweep", "--vary", "party.rations=1,2"]], ids=str)
def test_out_destroys_nothing_without_overwrite(command, here):
    arguments = [command[0], LONG_ROAD, *command[1:], "--runs", 5, "--out", "out"]
    (here / "out").mkdir()
    assert cli(*arguments).returncode == 0
    (here / "out/notes.txt").write_text("mine")
    before = contents(here)

    refused = cli(*arguments, "--seed", 1)
    assert (refused.returncode, refused.stdout, contents(here)) == (2, "", before)
    assert "--overwrite" in refused.stderr

    assert cli(*arguments, "--seed", 1, "--overwrite").returncode == 0
    assert hardtack.read("out").about.seed == 1
    assert (here / "out/notes.txt").read_text("utf-8") == "mine"


def test_overwriting_leaves_nothing_of_the_earlier_result(result, here):
    swept = hardtack.sweep(trip(), {"party.rations": [1, 2]}, runs=1, workers=1)
    result.save("out")
    assert contents(swept.save("out", overwrite=True)) == contents(swept.save("fresh"))


def test_out_cannot_be_a_file_or_inside_one(result, here):
    (here / "notes").write_text("mine")
    for out in ("notes", "notes/deeper"):
        with pytest.raises(hardtack.ScenarioError, match="is a file"):
            result.save(out, overwrite=True)
    assert contents(here) == {"notes": b"mine"}


def test_the_scenarios_own_folder_is_not_written_over(here):
    shutil.copy(LONG_ROAD, "scenario.toml")
    cli("run", "scenario.toml", "--runs", 5, "--set", "party.rations=1", "--out", ".")
    assert contents(here) == {"scenario.toml": LONG_ROAD.read_bytes()}


def test_without_out_each_result_gets_a_new_folder_and_names_it(here):
    said = [cli("run", LONG_ROAD, "--runs", 5).stdout for _ in range(2)]
    assert sorted(os.listdir("results")) == ["long-road", "long-road-2"]
    assert os.path.join("results", "long-road-2") in said[1]


@pytest.mark.parametrize("earlier", [False, True])
def test_a_full_disk_leaves_the_folder_as_it_was(result, here, monkeypatch, earlier):
    if earlier:
        run(trip()).save("out")
    before, written = (contents(here), os.listdir()), []

    def filling(descriptor):
        written.append(descriptor)
        if len(written) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(disk.os, "fsync", filling)
    with pytest.raises(OSError, match="No space"):
        result.save("out", overwrite=True)
    assert (contents(here), os.listdir()) == before


SOURCES = {
    "packs/base.toml": """
        extends = "osr"
        values.ours.hunt_yield = "2d4"
        activities.beg = { food = "grain", attempt = "rations += alms" }
        values.alms = 1
    """,
    "packs/lean/base.toml": 'extends = "../base.toml"\nvalues.hunt_target.woods = 17',
    "packs/house.toml": 'extends = ["lean/base.toml"]\nvalues.alms = "1d3"',
    "trip.toml": """
        rules = "packs/house.toml"
        start = 2027-02-27
        max_days = 5
        values.reserve = 2
        route = [{ terrain = "woods", distance = 70 }]
        record.lean = "food_days < 1"
        dawn.mice = "rations -= 1d2 - 1"
        [party]
        members = [{ name = "Zoë", skills = { hunt = 1, stealth = 12 } }]
        orders = [{ do = "hunt", hours = 4, until = "food_days > reserve" }, { do = "beg" }]
        [under.house]
        party.rations = 3
        party.pace = 18
        [under.gurps]
        party.orders = [{ do = "trap" }, { do = "rest", hours = 1 }, { do = "forage" }]
    """,
}


@pytest.mark.parametrize(
    "command",
    [
        "run --log-runs 4",
        "run --set party.rations=1 --set season=winter --set values.alms=2",
        "run --set rules=gurps",
        "run --set rules=osr",
        "run --set party.orders.hunt.until=false",
        "run --precision days=0.5",
        "sweep --vary values.reserve=0:2 --vary season=fall,winter --set party.pace=9",
        "sweep --vary party.orders.3.hours=1,2 --set rules=gurps",
        "sweep --vary values.alms=0,1d6",
        "sweep --vary rules=gurps,packs/house.toml,packs/base.toml,osr --set party.rations=1",
        "sweep --vary rules=osr,gurps --set season=fall --set under.gurps.party.pace=5",
    ],
)
def test_the_folder_repeats_the_work_after_the_files_are_gone(command, here, monkeypatch):
    for name, text in SOURCES.items():
        (here / "game" / name).parent.mkdir(parents=True, exist_ok=True)
        (here / "game" / name).write_text(text, "utf-8")
    verb, *options = command.split()
    done = cli(verb, "game/trip.toml", *options, "--runs", 30, "--seed", 7, "--out", "first")
    assert done.returncode == 0, done.stderr
    shutil.rmtree("game")
    first = hardtack.read(shutil.move("first", here / "moved"))
    monkeypatch.chdir("moved")
    done = cli(*shlex.split(first.about.command)[1:], "--out", "../again")
    assert done.returncode == 0, done.stderr
    again = hardtack.read("../again")
    if "rules=" in command and verb == "sweep":  # the copies of pack files have other paths
        first.table, again.table = (r.table.filter(regex="^(?!rules$)") for r in (first, again))
    assert_same_tables(first, again)
    assert (again.about.name, again.about.packs) == ("trip", first.about.packs)


def test_no_text_in_a_csv_can_be_taken_for_a_formula(here):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", 'Ann "the Axe", of Ærø']
    members = [{"name": name} for name in names]
    scenario = trip(members=members, party={"name": "=cmd"}, record={"=debt": "-2"})
    run(scenario).save("out")
    people, days = (pd.read_csv(f"out/{n}.csv", encoding="utf-8-sig") for n in ("members", "days"))
    assert people["member"].tolist() == [*(f"'{name}" for name in names[:-1]), names[-1]]
    assert (days["party"][0], days["'=debt"][0]) == ("'=cmd", -2)
    assert hardtack.read("out").members["member"].tolist() == names


def test_a_csv_gives_a_spreadsheet_numbers_and_no_dates(here):
    values = ["1/2", "2/3", -1, "1d6", "1-2", "-1d4 + 5", "3/0 if false else 1"]
    scenario = trip(party={"name": "Mar 1"}, values={"x": 0}, record={"seen": "x"})
    hardtack.sweep(scenario, {"values.x": values}, runs=1).save("out")
    table = pd.read_csv("out/table.csv")
    written = ["0.5", "0.666666666666667", "-1", "1d6", "'1-2", "'-1d4 + 5", values[-1]]
    assert table["values.x"].tolist() == written
    assert set(table["party"]) == {"'Mar 1"}
    assert hardtack.read("out").table["values.x"].tolist() == [str(each) for each in values]


def test_long_names_get_fewer_day_logs_so_that_the_files_stay_small(here, monkeypatch):
    monkeypatch.setattr("hardtack.questions.run.output_budget.for_logs", lambda *_: 100_000)
    short, long = (trip(members=[{"name": name}], max_days=4) for name in ("Ada", "旅" * 200))
    assert hardtack.run(short, 100).days["run"].nunique() == 100
    result = hardtack.run(long, 100)
    kept = result.days["run"].nunique()
    assert result.members["run"].tolist() == [n for n in range(kept) for _ in range(4)]
    assert f"Only {kept} runs have day logs" in result.about.notes[0]
    saved = contents(result.save("out"))
    assert 80_000 < len(saved["days.csv"]) + len(saved["members.csv"]) <= 100_000
    assert run(long, 100).days["run"].nunique() == 100  # as many as are asked for


def test_the_shipped_example_is_in_the_first_format_and_opens_whole():
    folder = ROOT / "results" / "example"
    assert json.loads((folder / "result.json").read_text("utf-8"))["format"] == 1
    result = hardtack.read(folder)
    assert len(result.runs) == 10_000
    assert result.days["run"].nunique() == result.members["run"].nunique() == 300
    assert result.metrics().loc["days", "estimate"] == pytest.approx(result.runs["days"].mean())
