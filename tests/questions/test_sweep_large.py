"""A sweep holds a few cells at a time, and no result shows it."""

import gc
import weakref

import numpy as np
import pytest

import hardtack
from hardtack.engine import simulation, tasks
from hardtack.questions.shared import simulator
from hardtack.questions.sweep import command
from hardtack.results.estimate import Estimate
from hardtack.results.pooling import WideTable
from helpers import LONG_ROAD

QUIET = {"workers": 1, "progress": False}


@pytest.fixture
def trip():
    return hardtack.load(LONG_ROAD, {"max_days": 3})


def test_parts_make_the_same_result_as_the_whole(trip, monkeypatch):
    vary = {"values.use_weather": [False, True], "party.rations": [0, 30]}
    whole = hardtack.sweep(trip, vary, 20, **QUIET)
    monkeypatch.setattr(command, "_AT_ONCE", 2)
    parts = hardtack.sweep(trip, vary, 20, **QUIET)
    assert parts.table[whole.table.columns].equals(whole.table)
    paths = [{row["path"] for row in each.about.assumptions} for each in (whole, parts)]
    assert paths[0] == paths[1] and any("weather" in path for path in paths[0])


def test_earlier_cells_are_let_go(trip, monkeypatch):
    batches, held = weakref.WeakSet(), []

    def noting(task):
        batches.add(task.batch)
        gc.collect()
        held.append(len(batches))
        return tasks.carry_out(task)

    monkeypatch.setattr(command, "_AT_ONCE", 2)
    monkeypatch.setattr(simulator, "carry_out", noting)
    hardtack.sweep(trip, {"party.rations": range(8)}, 2, **QUIET)
    assert len(held) == 4 and max(held) <= 2


def test_a_bad_last_value_is_found_before_any_run(trip, monkeypatch):
    monkeypatch.setattr(simulator, "carry_out", lambda task: pytest.fail("it began"))
    with pytest.raises(hardtack.ScenarioError, match=r"party\.rations"):
        hardtack.sweep(trip, {"party.rations": range(50_000, -2, -1)}, 2, **QUIET)


def test_a_resumed_sweep_names_what_its_earlier_cells_read(trip, here, monkeypatch, no_report):
    # Only the first cell, which has no food, reads what starving costs.
    vary, begun = {"party.rations": [0, 300, 400]}, []

    def stopping(task):
        if task.jobs[0].size == 20:
            begun.append(task)
            if len(begun) == 2:
                raise KeyboardInterrupt
        return tasks.carry_out(task)

    monkeypatch.setattr(simulation, "MOST_RUNS", 20)
    monkeypatch.setattr(command, "_AT_ONCE", 2)
    straight = hardtack.sweep(trip, vary, 20, **QUIET)
    monkeypatch.setattr(simulator, "carry_out", stopping)
    with pytest.raises(KeyboardInterrupt):
        hardtack.sweep(trip, vary, 20, out=here / "out", **QUIET)
    resumed = hardtack.sweep(trip, vary, 20, out=here / "out", **QUIET)
    assert len(begun) == 4 and resumed.table.equals(straight.table)
    assert resumed.about.assumptions == straight.about.assumptions
    fed = hardtack.sweep(trip, {"party.rations": [300, 400]}, 20, **QUIET)
    assert len(fed.about.assumptions) < len(straight.about.assumptions)


def test_a_record_called_first_is_no_share_in_a_race(trip):
    party = trip.tables["party"][0]
    race = {"party": [party, {**party, "name": "Rivals"}], "expect": ["first <= 5"]}
    with pytest.raises(hardtack.ScenarioError, match="is a share"):
        hardtack.load(trip, race)
    hardtack.load(trip, {**race, "record.first": "2"})


def test_a_metric_that_only_some_parts_have_is_nothing_in_the_others(trip, monkeypatch):
    orders = [[{"do": "rest", "hours": 1}], [{"do": "hunt"}], [{"do": "rest", "hours": 2}]]
    monkeypatch.setattr(command, "_AT_ONCE", 1)
    table = hardtack.sweep(trip, {"party.orders": orders}, 20, **QUIET).table
    assert table["hours_hunt"].tolist() == [0, 3, 0]
    assert table["hours_rest"].tolist() == [3, 0, 6]


def test_a_table_grows_past_the_rows_that_it_expected():
    table = WideTable(1)
    for days in (1.0, 2.0, 3.0):
        table.add([({"n": days}, "Party", {"days": Estimate.of(np.array([days] * 2))})])
    assert table.frame()[["n", "days"]].to_numpy().tolist() == [[1, 1], [2, 2], [3, 3]]
