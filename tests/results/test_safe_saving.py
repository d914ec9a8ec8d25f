"""Nothing is lost or mixed: not by commands that run at once, failures, or Windows and macOS."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
import tomli_w

import hardtack
from hardtack.display.report import report_files
from hardtack.results import claim, disk
from helpers import cli, run, trip

COMMANDS = {
    "run": ["--runs", 5],
    "sweep": ["--vary", "party.rations=1,2", "--runs", 5],
    "odds": [],
    "replay": ["--run", 0],
    "compare": ["--variant", "party.rations=1", "--runs", 5],
    "solve": ["--vary", "party.rations=0:2", "--want", "starved <= 0.5", "--runs", 50],
}


@pytest.fixture(autouse=True)
def quick(here, monkeypatch, no_report):
    monkeypatch.setattr(disk, "_PAUSES", (0, 0, 0))
    (here / "trip.toml").write_text("# my notes\n" + tomli_w.dumps(trip()))


def contents(folder):
    folder = Path(folder)
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def refuse_renames(monkeypatch, refused):
    """Stands in for Windows, which renames no file that another program has open."""

    def replace(source, target, real=os.replace):
        if refused(Path(source)):
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_claims_made_at_once_never_share_a_folder():
    together = Barrier(8)

    def claiming(_):
        together.wait()
        with claim.first_free(Path("results/trip")) as folder:
            together.wait()
            return folder

    with ThreadPoolExecutor(8) as pool:
        for _ in range(20):
            assert len(set(pool.map(claiming, range(8)))) == 8


HOLDER = """
import pathlib, sys
from hardtack.results import claim
with claim.claimed(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.mark.parametrize(("name", "usual"), [("run", "trip"), ("sweep", "trip-sweep")])
def test_another_commands_folder_is_left_alone_until_it_is_killed(name, usual):
    command, folder = [name, "trip.toml", *COMMANDS[name]], f"results/{usual}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, folder], **pipes) as holder:
        holder.stdout.readline()
        refused = cli(*command, "--out", folder, "--overwrite")
        assert (refused.returncode, refused.stdout) == (2, "")
        assert "in use by another command" in refused.stderr
        assert Path(json.loads(cli(*command, "--json").stdout)["folder"]) == Path(f"{folder}-2")
        holder.kill()
    assert cli(*command, "--out", folder).returncode == 0


@pytest.mark.parametrize("lasting", [False, True], ids=["undone", "killed"])
def test_after_a_failure_at_any_step_a_folder_is_old_or_refused(lasting, monkeypatch):
    old, new = run(trip(), 3), hardtack.sweep(trip(), {"party.rations": [1, 2]}, runs=1)
    before, after = contents(old.save("old")), contents(new.save("new"))
    for step in itertools.count():
        shutil.copytree("old", out := f"out-{step}")
        steps = itertools.count()

        def replace(source, target, real=os.replace, steps=steps, step=step):
            if (now := next(steps)) == step or (lasting and now > step):
                raise OSError(errno.EIO, "Input/output error")
            real(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", replace)
            try:
                new.save(out, overwrite=True)
                break
            except OSError:
                pass
        if lasting and step:
            with pytest.raises(hardtack.ScenarioError, match="cut short"):
                hardtack.read(out)
        else:
            assert contents(out) == before
        assert contents(new.save(out, overwrite=True)) == after
    assert step > 10
    assert contents(out) == after


def test_a_rename_that_is_briefly_refused_is_tried_again(monkeypatch):
    refusals = itertools.cycle([True, True, False])
    refuse_renames(monkeypatch, lambda path: next(refusals))
    assert cli("run", "trip.toml", "--runs", 5).returncode == 0
    assert len(hardtack.read("results/trip").runs) == 5


def test_a_csv_open_in_excel_costs_neither_the_old_result_nor_the_new(monkeypatch):
    before = contents(run(trip()).save("out"))
    refuse_renames(monkeypatch, lambda path: path == Path("out/days.csv"))
    done = cli("run", "trip.toml", "--runs", 5, "--out", "out", "--overwrite")
    assert (done.returncode, contents("out")) == (2, before)
    assert "days.csv" in done.stderr
    kept = hardtack.read("results/out")
    assert len(kept.runs) == 5
    assert kept.answer[0] in done.stdout
    assert f"Saved in {kept.folder}." in done.stdout


@pytest.mark.parametrize("name", ["run", "sweep"])
def test_the_answer_is_printed_even_if_it_can_be_saved_nowhere(name, monkeypatch):
    with monkeypatch.context() as patch:
        refuse_renames(patch, lambda path: path.suffix == ".csv")
        done = cli(name, "trip.toml", *COMMANDS[name], "--out", "out")
    assert done.returncode == 2
    assert "Saved in" not in done.stdout
    assert cli(name, "trip.toml", *COMMANDS[name], "--out", "out").returncode == 0
    assert hardtack.read("out").answer[0] in done.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_replaces_its_own_scenario(name):
    os.rename("trip.toml", "scenario.toml")
    before = contents(".")
    done = cli(name, "scenario.toml", *COMMANDS[name], "--out", ".", "--overwrite")
    assert (done.returncode, done.stdout, contents(".")) == (2, "", before)
    assert "holds scenario.toml" in done.stderr


def test_nor_does_python_whichever_scenario_it_is(here, monkeypatch):
    os.mkdir("game")
    mine = Path(shutil.copy("trip.toml", here / "game/scenario.toml"))
    compared = hardtack.compare("trip.toml", "game/scenario.toml", runs=5)
    monkeypatch.chdir("game")
    with pytest.raises(hardtack.ScenarioError, match="holds scenario.toml"):
        compared.save(".", overwrite=True)
    assert mine.read_text("utf-8").startswith("# my notes")


def test_an_earlier_results_pack_that_is_now_an_input_is_not_replaced_or_deleted(here):
    (here / "mine.toml").write_text('extends = "osr"')
    hardtack.compare("trip.toml", variants=[{"rules": "mine.toml"}], runs=5).save("out")
    pack = here / "out/variants/1/packs/1/mine.toml"
    command = ["run", "trip.toml", "--runs", 5, "--out", "out", "--overwrite", "--set"]
    done = cli(*command, f"rules={pack}")
    assert (done.returncode, pack.exists()) == (0, True)
    assert "copies of your packs: mine.toml." in done.stdout

    pack = here / "out/packs/1/mine.toml"
    pack.write_text('extends = "osr"  # edited')
    assert cli(*command, f"rules={pack}").returncode == 2
    assert pack.read_text("utf-8").endswith("# edited")


def test_a_result_can_be_repeated_in_place(monkeypatch):
    monkeypatch.chdir(run("trip.toml").save("out"))
    assert cli("run", "scenario.toml", "--runs", 7, "--out", ".", "--overwrite").returncode == 0
    assert len(hardtack.read(".").runs) == 7


def test_the_users_own_subfolders_survive(here):
    for name in ("unfinished/draft.txt", "days.csv/notes.txt"):
        (here / "out" / name).parent.mkdir(parents=True)
        (here / "out" / name).write_text("mine")
    hardtack.sweep(trip(), {"party.rations": [1, 2]}, 1, out="out", overwrite=True)
    with pytest.raises(OSError, match="a folder is in the way"):
        run(trip()).save("out", overwrite=True)
    assert len(list(here.glob("out/*/*.txt"))) == 2


def test_a_folder_that_finder_or_explorer_has_looked_at_is_still_empty(here):
    os.mkdir("out")
    for name in (".DS_Store", "desktop.ini"):
        (here / "out" / name).touch()
    assert cli("run", "trip.toml", "--runs", 1, "--out", "out").returncode == 0


def test_a_file_whose_name_changes_only_in_capitals_is_not_deleted_as_outdated(here, monkeypatch):
    def replace(source, target, real=os.replace):
        real(*(Path(path).with_name(Path(path).name.lower()) for path in (source, target)))

    disk.write_files(here / "out", [("food.png", b"old")])
    with monkeypatch.context() as patch:  # a disk on which capitals make no difference
        patch.setattr(os, "replace", replace)
        patch.setattr(os.path, "lexists", lambda p: p.with_name(p.name.lower()).exists())
        disk.write_files(here / "out", [("food.png", b"new")], ["Food.png"])
    assert contents("out") == {Path("food.png"): b"new"}


def test_charts_of_records_get_names_that_any_disk_allows():
    names = ["aux", "a/b", "a:b"]
    scenario = trip(record=dict.fromkeys(names, "rations"))
    swept = hardtack.sweep(scenario, {"party.rations": [3, 4]}, 2, metrics=names)
    assert set(dict(report_files(swept))) == {"aux_.png", "a_b.png", "a_b_.png", "report.html"}


@pytest.mark.parametrize("name", ["nul", "aux", "Con.toml", "a/COM1/b", "what?", "trip./x"])
def test_windows_refuses_its_reserved_names_before_any_work(name, monkeypatch):
    monkeypatch.setattr(disk, "WINDOWS", True)
    for command in (["run", "trip.toml", "--out", name], ["new", name]):
        done = cli(*command)
        assert (done.returncode, done.stdout, os.listdir()) == (2, "", ["trip.toml"])
        assert "Windows does not allow" in done.stderr
    assert (
        cli("run", "trip.toml", "--runs", 1, "--out", f"../{Path.cwd().name}/console").returncode
        == 0
    )


@pytest.mark.parametrize("name", ["dot.", "space "])
def test_windows_does_not_save_under_a_name_that_it_would_trim(name, monkeypatch):
    monkeypatch.setattr(disk, "WINDOWS", True)
    done = cli("run", "trip.toml", "--out", name)
    assert (done.returncode, os.listdir()) == (2, ["trip.toml"])
    assert f'Windows does not allow the name "{name}"' in done.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="needs drive letters")
@pytest.mark.parametrize("command", [["run", "trip.toml", "--out"], ["new"], ["schema", "--out"]])
def test_a_missing_drive_is_refused_before_any_work(command):
    drive = next(f"{letter}:" for letter in "QRSTUV" if not os.path.exists(f"{letter}:"))
    done = cli(*command, rf"{drive}\x")
    assert (done.returncode, done.stdout, os.listdir()) == (2, "", ["trip.toml"])
    assert f"is on {drive}, which is not there" in done.stderr
