"""Answers use a game's own words for its time, places, parties and supplies."""

import pytest

import hardtack
from hardtack.results.phrases import Subject
from hardtack.results.settings import setting_name
from journeys import line, trip, way


def said(result):
    return " ".join(result.answer)


def reef(**keys):
    """Ada drowns at the Reef in every run, and Bram walks on."""
    ground = {
        "ways": [way("Port", "Black Reef", 24), way("Black Reef", "Isle", 24)],
        "places": {"Black Reef": {"on_arrival": "drown()"}},
        "stats": {"swims": True},
        "scripts": {"drown": "for member in everyone:\n    if not swims: alive = false"},
        **keys,
    }
    members = [{"name": "Ada", "swims": False}, {"name": "Bram"}]
    return trip(ground, from_="Port", journey=["Isle"], members=members)


def test_a_place_that_kills_is_named_as_a_place(tmp_path):
    result = hardtack.run(reef(), runs=2)
    assert "It loses someone at Black Reef in every run." in said(result)
    assert hardtack.read(result.save(tmp_path / "saved")).label("deaths_by_black_reef") == (
        "deaths at Black Reef"
    )
    replay = hardtack.replay(reef(), 0)
    assert "1 death at Black Reef" in said(replay) and "DIES at Black Reef" in replay.diary
    sweep = hardtack.sweep(reef(), {"party.pace": [24, 48]}, runs=2)
    assert "lose someone (at Black Reef)" in said(sweep)


def test_places_and_other_causes_each_have_their_preposition():
    glossary = hardtack.run(reef(), runs=1).about.glossary
    causes = ["hunger", "thirst", "black_reef", "wolves"]
    assert glossary.causes(causes, "to") == "to hunger, thirst, at Black Reef or to wolves"


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        *((name, "arrives") for name in ("James", "Captain Jones", "Band of Hares", "Polar")),
        *((name, "arrive") for name in ("Hares", "Sons of Thunder", "Ada and Bram", "Merry Men")),
    ],
)
def test_a_partys_name_takes_the_right_verb(name, verb):
    assert Subject(name).does("arrive") == verb


def test_studies_count_time_in_the_games_own_unit():
    rules = {"day": {"hour": "watch"}, "activities": {"after_hours": {"attempt": "lost = false"}}}
    scenario = trip(line(48, **rules), orders=[{"do": "after_hours", "hours": 1}])
    key = "party.orders.after_hours.hours"
    solved = hardtack.solve(scenario, {key: [1, 2, 4]}, "hours_worked <= 3", runs=2)
    assert said(solved).startswith(
        "Set watches a day to after hours to 1, and the party works at most 3 watches."
    )
    assert solved.label("hours_after_hours") == "watches on after hours"
    assert solved.headings(["hours_worked"]) == ["watches worked"]


def test_bought_food_is_not_called_gathered():
    scenario = trip(line(24, 24, places={"A": {"resupply": {"rations": 5}}}))
    key = "places.A.resupply.rations"
    compared = hardtack.compare(scenario, variants={key: 9}, metrics=["gathered"], runs=2)
    assert "the party gains 9 rations instead of 5" in said(compared)


def test_a_pack_labels_its_own_keys_of_a_party():
    rules = {
        "stocks": {"oil": {"need": "lamps", "label": "flasks of oil"}},
        "settings": {"lamps": {"default": 1, "label": "lamps lit"}},
    }
    scenario = hardtack.load(trip(line(24, **rules), oil=3))
    oil, lamps = (setting_name(f"party.{key}", scenario) for key in ("oil", "lamps"))
    assert (oil.label, oil.prose) == ("flasks of oil at the start", "starting flasks of oil")
    assert lamps.prose == "lamps lit"


def test_a_replay_says_that_a_party_is_still_waiting():
    scenario = trip(line(24, 24, max_days=5), journey=[{"to": "A", "until": "day > 99"}, "B"])
    assert "runs out of days on day 5, still waiting at A" in said(hardtack.replay(scenario, 0))


def test_a_sweep_tells_once_of_a_trouble_that_every_cell_has():
    scenario = trip(line(120), rations=1)
    sweep = hardtack.sweep(scenario, {"party.pace": [24, 25]}, runs=2)
    assert said(sweep).count("starve") == 1
