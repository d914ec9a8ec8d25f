"""`new`: the files that it writes to start from."""

import json
import re
import tomllib
from functools import cache

import pytest

import hardtack
from helpers import SCENARIOS, cli, leg, run, trip

rulebook = cache(hardtack.rules)


def toml(path):
    return tomllib.loads(path.read_text("utf-8"))


class TestNew:
    def test_the_scenario_runs_and_has_no_flaw(self, here):
        assert cli("new", "trips/north").returncode == 0
        findings = hardtack.check("trips/north.toml")
        assert findings.warnings == findings.flaws == []
        result = run("trips/north.toml", 50)
        assert result.about.name == "north" and (result.runs.outcome == "arrived").all()

    def test_every_commented_setting_works(self, here):
        text = hardtack.new().read_text("utf-8")
        text, count = re.subn(r"(?m)^# ([\w.]+ = )", r"\1", text)
        (here / "trip.toml").write_text(text)
        result = run("trip.toml", 100)
        assert count >= 8 and result.about.notes == []
        assert result.metrics()["estimate"]["arrived"] > 0.9

    def test_the_pack_works(self, here):
        file = hardtack.new(pack=True)
        scenario = trip(str(file), route=[leg("urban")], orders=[{"do": "scavenge"}])
        table = hardtack.odds(scenario).query("activity == 'scavenge' and terrain == 'urban'")
        assert table["mean"].iloc[0] == pytest.approx(13 / 20 * 2.5)

    def test_it_links_the_schema_that_it_writes(self, here):
        file = hardtack.new("deep/trip.toml")
        link = file.read_text("utf-8").splitlines()[0].removeprefix("#:schema ")
        assert json.loads((file.parent / link).read_text("utf-8")) == hardtack.schema()

    def test_it_copies_examples_and_packs(self, here):
        assert toml(hardtack.new(example="Long Road")) == toml(SCENARIOS / "long-road.toml")
        assert cli("new", "--pack", "--from", "bx").returncode == 0
        assert hardtack.rules("my-bx.toml").values.equals(rulebook("bx").values)

    def test_it_replaces_nothing_unless_told_to(self, here):
        for name in ("trip.toml", "hardtack.schema.json"):
            (here / name).write_text("mine")
        refused = cli("new", "trip.toml")
        assert refused.returncode == 2 and "--overwrite" in refused.stderr
        assert json.loads(cli("new", "other.toml", "--json").stdout)["file"] == "other.toml"
        assert (here / "trip.toml").read_text("utf-8") == "mine"
        assert (here / "hardtack.schema.json").read_text("utf-8") == "mine"
        assert cli("new", "trip.toml", "--overwrite").returncode == 0
        assert "[party]" in (here / "trip.toml").read_text("utf-8")

    @pytest.mark.parametrize(
        ("arguments", "said"),
        [
            (["--from", "long-raod"], 'Did you mean "long-road"?'),
            (["--from", "osr"], "Add --pack"),
            (["."], "is a folder"),
            (["notes/trip.toml"], "notes is a file"),
        ],
    )
    def test_mistakes_write_nothing(self, here, arguments, said):
        (here / "notes").write_text("")
        refused = cli("new", *arguments)
        assert refused.returncode == 2 and said in refused.stderr
        assert [path.name for path in here.iterdir()] == ["notes"]
