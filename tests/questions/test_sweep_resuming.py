"""A sweep that is stopped keeps its finished cells, and the same command finishes it."""

import errno
import importlib
import os
import shutil
import signal
import subprocess
import sys

import pytest

import hardtack
from hardtack.engine import simulation, tasks
from hardtack.questions.shared import simulator
from hardtack.results import disk
from helpers import LONG_ROAD, cli, trip

RUNS = 16
VARY = {"party.rations": [0, 2, 4, 6, 8]}
FILES = {
    "mine.toml": 'extends = "osr"\nvalues.hunt_yield = "1d8"',
    "trip.toml": LONG_ROAD.read_text("utf-8")
    .replace('"osr"', '"mine.toml"')
    .replace("s = 60", "s = 4"),
}
COMMAND = ["sweep", "trip.toml", "--vary", "party.rations=0:8:2", "--runs", RUNS, "--workers", 1]

# The program, with a cohort for each cell, which waits to be stopped during the third.
STALLING = f"""
import signal, time
from hardtack.cli.app import main
from hardtack.engine import simulation, tasks
from hardtack.questions.shared import simulator

def stalling(task, carry_out=simulator.carry_out):
    if task.jobs[0][:3] == (2, 0, {RUNS}):
        print("stalled", flush=True)
        time.sleep(300)
    return carry_out(task)

signal.signal(signal.SIGINT, signal.default_int_handler)
simulation.MOST_RUNS, simulator.carry_out = {RUNS}, stalling
main()
"""


@pytest.fixture(autouse=True)
def simulated(here, monkeypatch, no_report):
    """The cells that have been simulated in full, each in a cohort of its own."""
    for name, text in FILES.items():
        (here / name).write_text(text)
    cells = []

    def counting(task):
        cells.extend(job.cell for job in task.jobs if job.stop - job.start == RUNS)
        return tasks.carry_out(task)

    monkeypatch.setattr(simulation, "MOST_RUNS", RUNS)
    monkeypatch.setattr(simulator, "carry_out", counting)
    return cells


def assert_resumes(simulated, folder, *options):
    with pytest.raises(hardtack.ScenarioError, match="unfinished sweep"):
        hardtack.read(folder)
    simulated.clear()
    assert cli(*COMMAND, *options).returncode == 0
    assert simulated == [2, 3, 4]
    unbroken = hardtack.sweep("trip.toml", VARY, runs=RUNS, workers=1)
    assert hardtack.read(folder).table.equals(unbroken.table)
    assert not [name for name in os.listdir(folder) if name.startswith((".", "unfinished"))]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_after_a_signal(simulated, stop, status):
    command = [sys.executable, "-c", STALLING, *map(str, COMMAND), "--out", "out"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as child:
        assert child.stdout.readline() == "stalled\n"
        child.send_signal(getattr(signal, stop))
        assert "Traceback" not in child.communicate()[1]
    assert child.returncode == status
    assert_resumes(simulated, "out", "--out", "out")


def fill_the_disk(simulated, *options):
    def filling(descriptor):
        if len(simulated) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk.os, "fsync", filling)
        stopped = cli(*COMMAND, *options)
    assert stopped.returncode == 2
    assert "No space left on device" in stopped.stderr


@pytest.mark.parametrize("out", ["out", None])
def test_after_a_full_disk(simulated, out):
    options = ["--out", out] if out else []
    fill_the_disk(simulated, *options)
    assert_resumes(simulated, out or "results/trip-sweep", *options)


def test_cells_in_a_damaged_file_are_run_again(simulated, here):
    fill_the_disk(simulated, "--out", "out")
    (here / "out/unfinished/cells-1.json").write_text('{"1": {"Comp')
    simulated.clear()
    assert cli(*COMMAND, "--out", "out").returncode == 0
    assert simulated == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("what", "options"),
    [
        ("scenario", ["--set", "party.pace=20"]),
        ("scenario", ["--vary", "season=fall,winter"]),
        ("seed", ["--seed", 1]),
        ("number of runs", ["--runs", RUNS + 1]),
        ("pack", []),
        ("version", []),
    ],
)
def test_cells_of_another_sweep_are_never_mixed_in(simulated, here, monkeypatch, what, options):
    fill_the_disk(simulated, "--out", "out")
    kept = {path: path.read_bytes() for path in here.glob("out/*/*")}
    if what == "pack":
        (here / "mine.toml").write_text(FILES["mine.toml"].replace("1d8", "1d4"))
    if what == "version":
        monkeypatch.setattr("hardtack.questions.sweep.command.__version__", "0.0.0")
    refused = cli(*COMMAND, *options, "--out", "out")
    assert refused.returncode == 2
    assert f"unfinished sweep with another {what}." in refused.stderr
    assert {path: path.read_bytes() for path in here.glob("out/*/*")} == kept


def test_overwrite_starts_another_sweep_afresh(simulated):
    fill_the_disk(simulated, "--out", "out")
    simulated.clear()
    assert cli(*COMMAND, "--seed", 1, "--out", "out", "--overwrite").returncode == 0
    assert simulated == [0, 1, 2, 3, 4]


def test_cells_of_another_sweep_are_not_taken_even_under_this_ones_header(simulated, here):
    fill_the_disk(simulated, "--out", "out")
    simulated.clear()
    fill_the_disk(simulated, "--out", "other", "--seed", 1)
    os.replace("other/unfinished/cells-0.json", "out/unfinished/cells-0.json")
    simulated.clear()
    assert cli(*COMMAND, "--out", "out").returncode == 0
    assert simulated == [0, 2, 3, 4]


def test_a_sweep_finds_its_own_cells_after_an_earlier_folder_is_deleted(simulated, here):
    fill_the_disk(simulated, "--seed", 1)
    simulated.clear()
    fill_the_disk(simulated)
    shutil.rmtree("results/trip-sweep")
    assert_resumes(simulated, "results/trip-sweep-2")


def test_a_mistake_in_resuming_loses_no_cells(simulated, monkeypatch):
    fill_the_disk(simulated, "--out", "out")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "distributed", None)
        assert "needs Dask" in cli(*COMMAND, "--out", "out", "--scheduler", "none").stderr
    assert_resumes(simulated, "out", "--out", "out")


POLICY = """
import functools, logging, threading
import numpy as np
import camp
from camp import Plan

HOURS = 2
GROUNDS = {"woods", "hills", "swamp", "scrub"}
TABLE = np.array([0.0, 1.0])
UNUSED = 7
LOCK = threading.Lock()

@functools.cache
def helper(n):
    return 0 if n == 0 else helper(n - 1)

def hours(party, bonus=0):
    import late
    with LOCK:  # a comment
        ground = sum(1 for _ in GROUNDS if TABLE[1])
        return HOURS + helper(2) + camp.EXTRA + Plan().hours() + bonus + ground + late.MORE
"""
MODULES = {
    "policy": POLICY,
    "late": "MORE = 0",
    "camp": "EXTRA = 0\nIDLE = 5\nclass Plan:\n LOW = 1\n def hours(self): return self.LOW - 1",
}
EDITS = {
    "HOURS = 2": "HOURS = 4",
    '"scrub"': '"field"',
    "1.0]": "2.0]",
    "return 0 if": "return 1 if",
    "bonus=0": "bonus=1",
    "EXTRA = 0": "EXTRA = 1",
    "LOW = 1": "LOW = 2",
    "LOW - 1": "LOW + 1",
    "MORE = 0": "MORE = 1",
}
HARMLESS = {"UNUSED = 7": "UNUSED = 8", "IDLE = 5": "IDLE = 6", "  # a comment": "\n"}
STOPPED = f"""
import hardtack, policy
from hardtack.engine import simulation, tasks
from hardtack.questions.shared import simulator

def stopping(task, carry_out=simulator.carry_out):
    if task.jobs[0][:3] == (2, 0, {RUNS}):
        raise SystemExit(7)
    return carry_out(task)

simulation.MOST_RUNS, simulator.carry_out = {RUNS}, stopping
trip = hardtack.load("trip.toml", {{"party.orders.hunt.hours": policy.hours}})
hardtack.sweep(trip, {VARY}, {RUNS}, out="out")
"""


def test_resuming_notices_each_edit_to_the_users_python_and_no_other(simulated, here, monkeypatch):
    def write(old="", new=""):
        for name, text in MODULES.items():
            (here / f"{name}.py").write_text(text.replace(old, new))
            monkeypatch.delitem(sys.modules, name, raising=False)

    def resume():
        hours = importlib.import_module("policy").hours
        scenario = hardtack.load("trip.toml", {"party.orders.hunt.hours": hours})
        hardtack.sweep(scenario, VARY, RUNS, out="out")

    write()
    assert subprocess.run([sys.executable, "-B", "-c", STOPPED]).returncode == 7
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for edit in EDITS.items():
        write(*edit)
        with pytest.raises(hardtack.ScenarioError, match="with another Python function."):
            resume()
    shutil.copytree("out", "stopped")
    for edit in HARMLESS.items():
        write(*edit)
        shutil.copytree("stopped", "out", dirs_exist_ok=True)
        simulated.clear()
        resume()
        assert simulated == [2, 3, 4]


@pytest.mark.parametrize(
    "vary",
    [
        {"route.1.terrain": ["woods", "hills", "wods"]},
        {"party.rations": [1, 0, -1]},
        {"party.orders.hunt.until": ["rations > 1", "ratoins > 1"]},
        {"party.orders.hunt.until": ["rations > 1", "1 / rations > 1"]},
    ],
    ids=str,
)
def test_a_bad_cell_is_found_before_any_work_starts(simulated, vary):
    with pytest.raises(hardtack.ScenarioError, match=next(iter(vary))):
        hardtack.sweep(trip(orders=[{"do": "hunt"}]), vary, runs=RUNS, out="out", workers=1)
    assert simulated == []
    assert not os.path.exists("out")
