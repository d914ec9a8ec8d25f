"""Results carry their declared columns, and metrics and key paths have a designer's words."""

import json
import pickle
import shutil

import pytest

import hardtack
from hardtack.results.labels import is_share
from hardtack.results.settings import setting_label, setting_labels
from helpers import ROOT

DESERT = ROOT / "scenarios/desert-crossing.toml"


@pytest.fixture(scope="module")
def desert():
    return hardtack.load(DESERT, {"record.food_fights": 1, "record.first": 2})


def test_columns_are_saved_and_read_and_outrank_what_a_name_looks_like(desert, here, no_report):
    made = hardtack.run(desert, 8)
    for result in (made, hardtack.read(made.save("out")), pickle.loads(pickle.dumps(made))):
        water = result.about.declared["short_of_gallons"].column
        assert (water.measures, water.of, water.log) == ("short", "gallons", "watered")
        assert result.label("short_of_gallons") == "runs that run short of water"
        assert result.label("food_hunt") == "rations from hunt"
        assert result.label("food_fights") == "food fights"
        assert not is_share(result.about.marked("first"))
    assert json.loads((here / "out/result.json").read_bytes())["about"]["columns"]
    # 64 rations of 4.5 lb are on the way down, and four people and three mules carry 900 lb.
    first = made.days.iloc[0]
    assert first["capacity_lb"] == 240 + 3 * 220
    assert first["load_lb"] == pytest.approx(
        first["rations"] * 4.5 + first["gallons"] * 8.3, abs=20
    )


def test_an_old_folder_gets_the_columns_that_its_scenario_declares_today(here):
    shutil.unpack_archive(ROOT / "tests/data/saved-by-0.1.0.zip", here)
    today = hardtack.run("run/scenario.toml", 8).about.declared
    old = hardtack.read("run")
    assert set(old.summary["metric"]) <= set(old.about.declared)
    for each in old.about.columns:
        now = today[each.name].column
        assert (each.measures, each.of, each.log) == (now.measures, now.of, now.log)


def test_key_paths_in_words(desert):
    said = {
        "party.rations": "rations at the start",
        "party.Rivals.pace": "Rivals: pace",
        "party.members.Guide.skills.hunt": "Guide's hunt skill",
        "party.members.Trader.count": "how many of Trader",
        "party.orders.hunt.hours": "hours a day to hunt",
        "route.2.distance": "length of The dunes",
        "route.1.resupply.gallons": "gallons on offer after To the first well",
        "values.load_speed.bands.2.2": "load speed from 0.9 up",
        "values.load_speed.bands.2.1": "load speed: where band 2 starts",
        "values.lost_chance.desert": "lost chance: desert",
        "events.sandstorm.chance": "chance of sandstorm",
        "caches.bitter_well.gallons": "gallons in bitter well",
        "season": "season",
    }
    assert {path: setting_label(path, desert) for path in said} == said
    assert setting_label("route.2.distance") == "length of leg 2"
    alike = ["party.pace", "values.pace"]
    assert list(setting_labels(alike).values()) == alike


def test_a_journeys_key_paths_in_words():
    crawl = hardtack.load(ROOT / "scenarios/hexcrawl.toml")
    said = {
        "party.journey.1.stay": "days to stay at The Undercroft",
        "party.journey.2.leave.lamp_oil": "lamp oil to leave at Harrowby",
        "places.Last Hearth.prices.rations": "price of rations at Last Hearth",
        "ways.3.distance": "length of way 3",
    }
    assert {path: setting_label(path, crawl) for path in said} == said
