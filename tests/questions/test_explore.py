"""`explore`, driven through its widgets."""

import html
import os
import random
import re
import tomllib
from datetime import date, timedelta

import numpy as np
import pytest

import hardtack
from hardtack.errors import Place
from hardtack.files import paths
from hardtack.language.words import word
from hardtack.questions.explore import controls
from hardtack.questions.explore.panels import panels
from hardtack.questions.explore.variants import Player, VariantBatch
from helpers import LONG_ROAD, SCENARIOS, leg, run, trip

RUNS = 60


@pytest.fixture(scope="module")
def shared():
    return hardtack.explore(LONG_ROAD, runs=RUNS)


@pytest.fixture
def explorer(shared):
    shared.reset()
    return shared


def on_screen(explorer):
    return html.unescape(re.sub(r"<[^>]*>", "", explorer.text.value))


def type_in(explorer, path, text):
    explorer.controls[path].box.value = text


def slid_to(explorer, path):
    control = explorer.controls[path]
    return control.stops[control.slider.value]


def test_a_slider_gives_what_run_gives_and_keeps_the_start_in_view(explorer):
    before, rations = explorer.text.value, explorer.controls["party.rations"]
    rations.slider.value = rations.stops.index(50)
    start, now = run(LONG_ROAD, RUNS), run(LONG_ROAD, RUNS, {"party.rations": 50}, log_runs=0)
    assert " ".join(now.answer) in on_screen(explorer) and rations.box.value == "50"
    was, hungry = (each.metrics()["estimate"]["hungry"] for each in (start, now))
    assert f"was {was:.1%} {hungry:.1%}go hungry" in on_screen(explorer)
    assert explorer.result.runs.equals(now.runs)
    rations.slider.value = rations.stops.index(24)
    assert explorer.changes == {} and explorer.text.value == before


def test_any_value_that_the_rules_allow_can_be_typed():
    paths = ["party.drink", "party.gallons", "party.eat"]
    explorer = hardtack.explore(trip(party={"gallons": 20}), paths, runs=1)
    for path, text in zip(paths, ["0.9", "110", "2/3"], strict=True):
        type_in(explorer, path, text)
    assert explorer.changes == dict(zip(paths, [0.9, 110, "2/3"], strict=True))
    assert [slid_to(explorer, path) for path in paths] == pytest.approx([0.9, 110, 2 / 3])
    assert explorer.controls["party.eat"].stops[-1] == 1


@pytest.mark.parametrize("text", ["<b>food_dayz", "-1", ""])
def test_a_mistake_is_explained_and_changes_nothing(explorer, text):
    type_in(explorer, "party.pace", text)
    assert "Not changed" in explorer.text.value and "<b>" not in explorer.text.value
    assert explorer.changes == {} and explorer.controls["party.pace"].box.value == "24"


def test_after_an_interrupt_the_controls_agree_with_the_figures(explorer, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(VariantBatch, "play", interrupted)
    explorer.controls["party.rations"].slider.value = 70
    assert "Interrupted" in explorer.text.value
    assert explorer.changes == {} and slid_to(explorer, "party.rations") == 24


def test_set_gives_a_png_that_prints_no_bytes(explorer):
    picture = explorer.set("party.rations", np.float64(500.5))
    assert picture.startswith(b"\x89PNG") and len(repr(picture)) < 40
    assert run(tomllib.loads(explorer.toml), RUNS).runs.equals(explorer.result.runs)


def test_a_setting_is_found_by_its_words_and_can_be_removed(explorer):
    (woods,) = (name for name in explorer.search.options if re.search("hunt target.*woods", name))
    assert not [name for name in explorer.search.options if re.search("_", name)]
    explorer.search.value = woods
    assert next(iter(explorer.controls)) == "values.hunt_target.woods"
    type_in(explorer, "values.hunt_target.woods", "3")
    assert explorer.changes and woods not in explorer.search.options
    explorer.controls["values.hunt_target.woods"].remover.click()
    assert explorer.changes == {} and woods in explorer.search.options


def test_one_packs_setting_waits_while_another_pack_is_tried():
    tables = trip(party={"rations": 3}, orders=[{"do": "trap"}], under={"bx": {"party.rations": 7}})
    target = "values.hunt_target.grassland"
    explorer = hardtack.explore(tables, ["rules", "party.rations", target], runs=2)
    type_in(explorer, target, "5")
    assert re.search(r"Changing hunt target: grassland from \d+ to 5 has no", on_screen(explorer))
    explorer.controls["rules"].box.value = "bx"
    assert explorer.changes == {"rules": "bx"} and slid_to(explorer, "party.rations") == 7
    assert "Set aside under bx: hunt target" in on_screen(explorer)
    assert 'bx has no activity "trap", so the order is skipped.' in on_screen(explorer)
    assert explorer.controls[target].box.disabled
    explorer.controls["rules"].box.value = "osr"
    assert explorer.changes == {target: 5}


def test_a_move_that_changes_no_figure_says_so():
    explorer = hardtack.explore(trip(party={"rations": 3}), ["route.1.distance"], runs=1)
    type_in(explorer, "route.1.distance", "5000")
    assert "has no effect" in on_screen(explorer)
    type_in(explorer, "route.1.distance", "5")
    assert "has no effect" not in on_screen(explorer)


def test_a_drag_that_ends_on_a_plateau_is_judged_from_where_it_began():
    """Ten days' walk, so the trip is the same with any limit of ten days or more."""
    tables = trip(max_days=6, route=[leg(distance=240)], party={"rations": 20})
    explorer = hardtack.explore(tables, ["max_days", "party.rations"], runs=1)
    type_in(explorer, "party.rations", "30")
    for days in (9, 10, 11, 12):
        slider = explorer.controls["max_days"]
        slider.slider.value = slider.stops.index(days)
        assert "no effect" not in on_screen(explorer)
    type_in(explorer, "party.rations", "40")
    type_in(explorer, "max_days", "13")
    assert "no effect" not in on_screen(explorer)


def test_a_setting_that_only_the_choice_of_route_reads_is_among_the_first():
    explorer = hardtack.explore(SCENARIOS / "hexcrawl.toml", runs=RUNS)
    explorer.controls["values.by_river"].box.value = True
    assert explorer.changes and "no effect" not in on_screen(explorer)


def test_lists_scripts_stops_and_fractions_can_be_typed():
    tables = trip(
        party={"rations": 9, "gear": ["trap"]},
        events={"rats": {"chance": 1, "effect": "rations -= 1\nrations -= 1"}},
    )
    typed = {"party.gear": "[]", "events.rats.effect": "rations -= 3\n", "party.pace": "41/2"}
    explorer = hardtack.explore(tables, list(typed), runs=1)
    assert explorer.controls["party.gear"].box.value == '["trap"]'
    for path, text in typed.items():
        type_in(explorer, path, text)
    assert list(explorer.changes) == list(typed) and slid_to(explorer, "party.pace") == 20.5
    assert explorer.result.days[["distance", "rations"]].iloc[0].tolist() == [20.5, 5]
    assert run(tomllib.loads(explorer.toml), 1).runs.equals(explorer.result.runs)


def test_a_setting_that_the_scenario_leaves_out_can_be_given_and_taken_away():
    tables = trip(party={"rations": 9}, orders=[{"do": "hunt"}])
    explorer = hardtack.explore(tables, ["party.orders.hunt.hours"], runs=1)
    type_in(explorer, "party.orders.hunt.hours", "0")
    assert explorer.result.runs["hours_hunt"].item() == 0 and "no effect" not in on_screen(explorer)
    type_in(explorer, "party.orders.hunt.hours", "")
    assert explorer.changes == {} and explorer.result.runs["hours_hunt"].item() > 0


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value * 2 + 1, value / 2, value + 0.1]
    if isinstance(value, date):
        return [value + timedelta(60)]
    return [[], value[:1]] if isinstance(value, list | tuple) else ["0", "1", "woods", "winter"]


@pytest.mark.parametrize("file", sorted(SCENARIOS.glob("*.toml")), ids=lambda file: file.stem)
def test_every_value_is_offered_and_no_effect_is_denied(file):
    """Two values are moved in each scenario. HARDTACK_MOVES=1000 moves them all."""
    scenario, explorer = hardtack.load(file), hardtack.explore(file, ["max_days"], runs=4)
    tables = tomllib.loads(file.read_text("utf-8"))
    written = {k: v for k, v in tables.items() if k not in ("sweep", "calibrate", "under")}
    values = dict(paths.flattened(paths.tidied(written, Place(file.name))))
    values |= dict(paths.flattened({"values": scenario.pack_values}))
    moves = ["max_days", *(explorer._offered[label] for label in explorer.search.options)]
    offered = set(map(word, moves))
    missed = [path for path in values if word(path) not in offered]
    assert not [path for path in missed if not re.search(r"(^|\.)(name|do|unit)$", path)]

    start, settings = run(scenario, 4, log_runs=0), controls.movable(scenario)
    random.Random(0).shuffle(moves)
    for path in moves[: int(os.environ.get("HARDTACK_MOVES", 2))]:
        for value in other_values(settings[path]):
            explorer.reset()
            explorer.controls.clear()
            explorer.add(path)
            explorer._moved(path, value)
            if explorer.changes:
                now = run(scenario, 4, {path: value}, log_runs=0)
                assert explorer._state.snapshot.result.runs.equals(now.runs), path
                denied = "no effect on these runs" in on_screen(explorer)
                assert now.runs.equals(start.runs) or not denied, path
                break


def test_settings_can_be_chosen_with_their_values():
    explorer = hardtack.explore(trip(), {"party.pace": "10:30:10"}, runs=2)
    assert explorer.controls["party.pace"].stops == [10, 20, 24, 30]
    with pytest.raises(hardtack.ScenarioError, match='Did you mean "party.rations"'):
        hardtack.explore(trip(), ["party.ration"], runs=2)


def test_whatever_a_trip_has_gets_a_control_and_a_panel():
    """A day takes a ration (4.5 lb) and 2 candles (1 lb each). The mule strays on day 2."""
    tables = trip(
        max_days=3,
        party={"rations": 10, "candles": 5, "carry_lb": 500, "mules": 1},
        stocks={"candles": {"need": 2, "lb": 1}},
        markers={"mules": {"min": 0}},
        events={"strays": {"when": "day == 2", "chance": 1, "effect": "mules -= 1"}},
    )
    explorer = hardtack.explore(tables, runs=3)
    assert {"party.candles", "party.carry_lb", "party.mules"} <= set(explorer.controls)
    sight = Player(hardtack.load(tables), 3, 0).play({})
    found = panels(sight, sight)
    medians = {title: lines[0].rows[2].tolist() for title, lines in found.bands.items()}
    assert next(iter(medians)) == "Candles left" and medians["Candles left"] == [3, 1, 0]
    assert medians["Mules"] == [1, 0, 0] and medians["Load (lb)"] == [43.5, 37, 31.5]
    assert found.shares["run short of candles"][0].now == 1


def test_parties_are_shown_together_on_their_calendar():
    tables = trip(max_days=9, route=[leg(distance=48)])
    tables["party"] = [
        {**tables["party"], "name": "Early", "rations": 5},
        {**tables["party"], "name": "Late", "rations": 9, "start_day": 4},
    ]
    sight = Player(hardtack.load(tables), 1, 0).play({})
    found = panels(sight, sight)
    assert list(found.parties) == ["Early", "Late"]
    assert [bar.now for bar in found.shares["arrive first"]] == [1, 0]
    food = [line.rows[[0, 2]].tolist() for line in found.bands["Food left (rations)"]]
    assert food == [[[1, 2], [4, 3]], [[4, 5], [8, 7]]]


@pytest.mark.parametrize("name", ["desert-crossing", "race-to-the-pass", "hexcrawl", "wagon-trail"])
def test_it_tells_of_every_trouble_that_run_does(name):
    explorer = hardtack.explore(SCENARIOS / f"{name}.toml", runs=RUNS)
    result, shown = explorer.result, on_screen(explorer)
    for paragraph in hardtack.run(SCENARIOS / f"{name}.toml", RUNS, log_runs=0).answer:
        assert paragraph in shown
    verbs = {each.verb for party in result.parties for each in result.troubles(party)}
    assert verbs and all(verb in shown.partition("Runs that...")[2] for verb in verbs)


def test_a_starting_date_slides_by_weeks_and_can_be_typed():
    explorer = hardtack.explore(trip(start=date(2027, 5, 1)), runs=1)
    explorer.controls["start"].slider.value += 1
    assert explorer.changes == {"start": date(2027, 5, 8)}
    type_in(explorer, "start", "2027-12-25")
    assert slid_to(explorer, "start") == tomllib.loads(explorer.toml)["start"] == date(2027, 12, 25)


def test_a_batch_that_was_built_ahead_gives_the_same_as_run(monkeypatch):
    desert = hardtack.load(SCENARIOS / "desert-crossing.toml")
    player, runs = Player(desert, 4_000, 0), 4_000
    player.prepare({"party.animals": 4}, {"party.rations": [-1, 10, 64, 900]}).result()
    monkeypatch.setattr(VariantBatch, "__init__", None)
    monkeypatch.setattr("hardtack.questions.explore.variants.program_of", None)
    for rations in (900, 10):
        changes = {"party.animals": 4, "party.rations": rations}
        sight = player.play(changes, "party.rations", rations)
        whole = run(desert, runs, changes, log_runs=0)
        assert sight.result.summary.equals(whole.summary) and sight.result.answer == whole.answer
        assert sight.result.about.notes == whole.about.notes
        assert bool(whole.about.notes) == (rations == 900)
        medians = sight.bands["stock", "rations"]["Caravan"][2]
        assert np.array_equal(medians, whole.by_day["rations_p50"][: len(medians)])


def test_every_setting_of_a_harsh_scenario_gets_a_control_at_its_value():
    desert = hardtack.load(SCENARIOS / "desert-crossing.toml")
    settings = controls.movable(desert)
    assert {"party.gallons", "events.sandstorm.chance", "values.use_weather"} <= set(settings)
    for path, value in settings.items():
        control = controls.Control(path, None, pytest.fail, pytest.fail)
        control.show(desert, path, value)
        if type(value) in (int, float):
            assert control.stops[control.slider.value] == value and len(control.stops) > 5, path
