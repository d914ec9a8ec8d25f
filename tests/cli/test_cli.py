"""The command line: what goes to which stream, and the exit status."""

import io
import json
import os
import subprocess
import sys
import threading

import pytest
import tomli_w

import hardtack
from hardtack.engine import progress
from helpers import LONG_ROAD, cli, program, run, trip

QUICK = ["--runs", 20, "--workers", 1]


pytestmark = pytest.mark.usefixtures("here", "no_report")


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["odds"],
        ["replay", "--run", 3],
        ["run", *QUICK],
        ["sweep", "--vary", "party.pace=0,90", *QUICK],
    ],
    ids=lambda command: command[0],
)
def test_json_is_one_document_and_warnings_go_elsewhere(command):
    changes = ["--set", "party.gear=['trap']", "--set", "max_days=5"]
    done = cli(command[0], LONG_ROAD, *command[1:], *changes, "--json")
    assert done.returncode == 0, done.stderr
    assert "fish can never run" in json.dumps(strict_json(done.stdout))
    assert done.stderr.count("fish can never run") == (command != ["check"])


@pytest.mark.parametrize("command", [["run"], ["sweep", "--vary", "party.rations=0,9"]])
def test_the_answer_is_printed_before_the_charts_are_drawn(command, monkeypatch):
    monkeypatch.setattr("hardtack.display.report.report_files", lambda _: print("drawing") or {})
    *_, basis, drawing, saved = cli(*command, LONG_ROAD, "--runs", "20").stdout.splitlines()
    assert basis.endswith("named in the report.")
    assert drawing == "drawing"
    assert saved.startswith("Saved in results")


def test_the_command_gives_what_the_function_gives():
    changes = ["--set", "party.rations=12", "--set", "values.hunt_yield=1d4 + 1"]
    said = strict_json(cli("run", LONG_ROAD, *QUICK, "--seed", 5, *changes, "--json").stdout)
    result = run(LONG_ROAD, 20, {"party.rations": 12, "values.hunt_yield": "1d4 + 1"}, seed=5)
    assert [row["estimate"] for row in said["summary"]] == result.summary["estimate"].tolist()
    assert hardtack.read(said["folder"]).runs.equals(result.runs)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run --set route.2.terrain=wods", 'route.2.terrain is "wods". Did you mean "woods"?'),
        ("run --set values.hunt_yield=1d6-3 --out out", "negative"),
        ("run --set values.day_hours=0 --json", "divides by zero"),
        ("run --set party.rations", "KEY=VALUE"),
        ("run --set party.rations=1 --set party.rations=2", "twice"),
        ("run --set party.rations=1,5", "ambiguous"),
        ("run --set party.rations=nan", "ordinary number"),
        ("run --set start=02/03/2027", "ambiguous"),
        ("run --runs 0", "runs is 0"),
        ("run --runs 1000000000000", "100,000,000"),
        ("run --seed -1", "seed is -1"),
        ("run --workers 0", "workers is 0"),
        ("run --precision starvd=0.1", 'Did you mean "starved"?'),
        ("sweep", "--vary"),
        ("sweep --vary party.ratoins=0:4", 'Did you mean "rations"?'),
        ("sweep --vary season=winter,sumer --out out", 'Did you mean "summer"?'),
        ("sweep --vary party.rations=4:0", "cannot get from 4 to 0"),
        ("sweep --vary party.rations=0:1e9", "limit"),
        (
            "sweep --vary party.rations=1:1000 --vary party.pace=1:1000 --vary max_days=1:1000",
            "limit",
        ),
        ("sweep --vary party.rations=1,2 --vary Party.Rations=3,4", "twice"),
        ("sweep --vary values.hunt_yield=1,1d6-3", "negative"),
        ("check --set party.members.Ada.skils.hunt=1", 'Did you mean "skills"?'),
    ],
)
def test_a_mistake_gets_one_message_status_2_and_no_folder(arguments, said):
    command, *options = arguments.split()
    done = cli(command, LONG_ROAD, *options)
    assert (done.returncode, done.stdout, os.listdir()) == (2, "", [])
    assert done.stderr.count(said) == 1
    assert len(done.stderr.splitlines()) <= 2


def test_the_real_program_prints_no_traceback(here):
    (here / "trip.toml").write_text(LONG_ROAD.read_text("utf-8").replace('"woods"', '"wods"'))
    done = program("run", "trip.toml")
    assert (done.returncode, done.stdout, os.listdir()) == (2, "", ["trip.toml"])
    (line,) = done.stderr.splitlines()
    assert line.startswith('trip.toml: route.2.terrain is "wods". Did you mean "woods"? Choose')


@pytest.mark.parametrize(
    "locale",
    [
        {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
        {"PYTHONIOENCODING": "cp1252"},  # what Windows gives a pipe or a file
    ],
    ids=["ascii", "cp1252"],
)
def test_a_pipe_gets_every_letter_as_utf_8(here, locale):
    party = {"name": "Łódź 旅団", "rations": 1}
    text = tomli_w.dumps(trip("dnd35", members=[{"name": "Zoë"}], party=party, max_days=9))
    (here / "trip.toml").write_text(text, "utf-8")
    how = {"env": {**os.environ, **locale}}
    done = program("replay", "trip.toml", "--run", 0, "--out", "out", **how)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Łódź 旅団" in done.stdout
    assert "Zoë" in (here / "out/report.html").read_text("utf-8")
    table = program("odds", "trip.toml", "--csv", **how).stdout
    assert table.startswith("\ufeff")  # the mark by which Excel knows UTF-8
    assert '"Łódź 旅団"' in table


@pytest.mark.parametrize(("expect", "status"), [("days > 0", 0), ("days > 99", 1)])
def test_a_closed_pipe_changes_no_status_and_loses_no_result(expect, status):
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "hardtack", "run", LONG_ROAD, "--runs", "50", "--out", "out"]
    command += ["--set", f"expect=['{expect}']", "--set", "max_days=2"]
    done = subprocess.run(command, stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (status, b"")
    assert len(hardtack.read("out").runs) == 50


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_gets_one_message_and_status_2():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "hardtack", "check", LONG_ROAD]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "Stopped: No space left on device.\n")


def test_arguments_are_taken_as_typed(here, monkeypatch):
    """On Windows, where the shell expands no wildcards, Typer would do so."""
    monkeypatch.setenv("OS", "expanded")
    (here / "trip 2.toml").write_text("mine")
    assert program("new", "trip [2].toml", "--overwrite").returncode == 0
    assert (here / "trip 2.toml").read_text("utf-8") == "mine"
    done = program("check", "trip [2].toml", "--set", "party.name=$OS %OS% ~")
    assert done.returncode == 0 and "$OS %OS% ~" in done.stdout


@pytest.mark.skipif(sys.platform != "win32", reason="other systems' shells expand it")
def test_a_path_may_start_in_the_home_folder(here, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(here / "home"))
    assert cli("new", r"~\trip.toml").returncode == cli("check", "~/trip.toml").returncode == 0
    assert os.listdir() == ["home"]


def test_schema_writes_its_own_file_and_no_other(here):
    for _ in range(2):
        assert cli("schema", "--out", "hardtack.schema.json").returncode == 0
    assert json.loads((here / "hardtack.schema.json").read_text("utf-8")) == hardtack.schema()
    (here / "trip.toml").write_text("mine")
    assert cli("schema", "--out", "trip.toml").returncode == 2
    assert (here / "trip.toml").read_text("utf-8") == "mine"


def test_help_and_check_import_neither_pandas_nor_matplotlib():
    script = f"""if True:
        import contextlib, sys
        from hardtack.cli.app import app
        for arguments in (["--help"], ["check", {LONG_ROAD.name!r}]):
            with contextlib.suppress(SystemExit):
                app(arguments)
        print({{"pandas", "matplotlib"}} & set(sys.modules))
    """
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=LONG_ROAD.parent)
    assert printed.splitlines()[-1] == b"set()"


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.seen = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        self.seen.set()
        return super().write(text)


def test_a_terminal_shows_that_work_goes_on_and_is_left_clean(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(progress, "_PATIENCE", 0.2)
    progress.waiting.start()
    assert screen.seen.wait(30)
    with progress.progress_bar(10, "Counting", True):  # it is late enough to show at once
        assert "Counting" in screen.getvalue()
    progress.waiting.stop()
    first, *_, last = filter(None, screen.getvalue().split("\r"))
    assert first.startswith("Working: ") and last.isspace()


def test_a_bar_shows_though_its_work_has_yet_to_move_it(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(progress, "waiting", progress._Wait())
    monkeypatch.setattr(progress, "_PATIENCE", 0.3)
    with progress.progress_bar(10, "Compiling", True):
        assert screen.seen.wait(30)
    assert "Compiling" in screen.getvalue()
