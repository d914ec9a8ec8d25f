"""Folders saved by each release of hardtack open whole in every later version.

Each `data/saved-by-RELEASE.zip` holds a folder of each kind, and the files that they came from.
Commit 62ec84e saved those of 0.1.0, with a stopped sweep, and commit 0daf7f5 those of 0.2.0. Only
the charts and reports, which are never read back, were taken out. Never make them again with a
later version.
"""

import json
import shutil
from dataclasses import asdict

import pandas as pd
import pytest

import hardtack
from hardtack.display.terminal import show
from helpers import ROOT, cli

KINDS = ["run", "sweep", "odds", "replay", "compare", "solve", "sensitivity", "optimize"]
ON_GRAPHS = ["run-map", "run-network", "replay-map", "compare-map", "optimize-map", "reach"]
FOLDERS = {"0.1.0": KINDS, "0.2.0": [*KINDS, "calibrate", *ON_GRAPHS]}


def unpack(release):
    shutil.unpack_archive(ROOT / f"tests/data/saved-by-{release}.zip")


def assert_holds(now, saved):
    """All that was saved is there unchanged. A later version may add keys."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert_holds(now[key], value)
    elif isinstance(saved, list):
        for item, value in zip(now, saved, strict=True):
            assert_holds(item, value)
    else:
        assert now == saved or (now != now and saved != saved)


@pytest.mark.parametrize(
    ("release", "folder"), [(release, name) for release in FOLDERS for name in FOLDERS[release]]
)
def test_every_table_and_fact_is_read_and_can_be_shown_and_saved_again(
    release, folder, here, capsys
):
    unpack(release)
    manifest = json.loads((here / folder / "result.json").read_bytes())
    assert (manifest["format"], manifest["kind"]) == (1, folder.partition("-")[0])
    old = hardtack.read(folder)
    again = hardtack.read(old.save("again"))
    for result in (old, again):
        assert_holds(result.facts, manifest["facts"])
        assert_holds(asdict(result.about), manifest["about"])
        for name in manifest["tables"]:
            path = "runs.parquet" if name == "runs" else f"data/{name}.parquet"
            saved = pd.read_parquet(here / folder / path)
            pd.testing.assert_frame_equal(result.tables[name][list(saved)], saved, check_exact=True)
    assert old.answer and old.answer == again.answer == old.to_json()["answer"]
    show(old)
    assert old.answer[0] in capsys.readouterr().out
    assert old.plot().axes
    assert "To the ford" in old._repr_html_()
    assert "To the ford" in (here / "again/report.html").read_text("utf-8")
    charts = [name for name in manifest["files"] if name.endswith(".png")]
    assert len(list(here.glob("again/*.png"))) >= len(charts) > 0


def test_a_stopped_sweep_is_known_for_one_and_its_cells_are_never_mixed_in(here, no_report):
    unpack("0.1.0")
    with pytest.raises(hardtack.ScenarioError, match="unfinished sweep"):
        hardtack.read("stopped-sweep")
    cells = {path: path.read_bytes() for path in here.glob("stopped-sweep/*/*")}
    command = ["sweep", "ford.toml", "--vary", "party.rations=0:6:2", "--runs", 16]
    refused = cli(*command, "--out", "stopped-sweep")
    assert refused.returncode == 2
    assert "version" in refused.stderr
    assert {path: path.read_bytes() for path in here.glob("stopped-sweep/*/*")} == cells

    assert cli(*command, "--out", "stopped-sweep", "--overwrite").returncode == 0
    unbroken = hardtack.sweep("ford.toml", {"party.rations": "0:6:2"}, 16)
    assert hardtack.read("stopped-sweep").table.equals(unbroken.table)
