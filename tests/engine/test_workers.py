"""Results are identical on one thread, on several, and on a Dask cluster."""

import importlib
import os
import signal
import sys
import threading

import pandas as pd
import pytest

import hardtack
from hardtack.engine import simulation, tasks
from hardtack.questions.shared import simulator
from helpers import LONG_ROAD, SCENARIOS, cli

VARY = {"party.rations": [0, 9], "party.members.Dov.count": [1, 2]}


@pytest.fixture(autouse=True)
def small_cohorts(monkeypatch):
    """Makes many tasks out of little work."""
    monkeypatch.setattr(simulation, "MOST_RUNS", 128)


@pytest.fixture(scope="module")
def short_road():
    return hardtack.load(LONG_ROAD, {"max_days": 8, "party.rations": 6})


def studies(scenario, **how):
    """The tables of several kinds of study."""
    how["progress"] = False
    results = [
        hardtack.run(scenario, runs=500, log_runs=150, **how),
        hardtack.sweep(scenario, VARY, runs=100, precision={"gathered": 0.9}, **how),
        hardtack.compare(scenario, scenario.variant({"party.rations": 7}), runs=300, **how),
    ]
    return [table for result in results for table in result.tables.values()]


def assert_identical(tables, expected):
    for table, wanted in zip(tables, expected, strict=True):
        pd.testing.assert_frame_equal(table, wanted, check_exact=True)


def test_one_worker_or_two(short_road):
    assert_identical(studies(short_road, workers=2), studies(short_road, workers=1))


def test_tasks_of_several_cohorts_give_what_single_cohorts_give(short_road, monkeypatch):
    def swept(fewest_tasks):
        monkeypatch.setattr("hardtack.questions.shared.simulator._FEWEST_TASKS", fewest_tasks)
        return hardtack.sweep(short_road, VARY, runs=200, progress=False).table

    assert_identical([swept(1)], [swept(1_000)])


def test_an_error_in_a_worker_arrives_as_it_was_raised(short_road):
    broken = short_road.variant({"party.orders.hunt.when": "1 / (day - 2) > 0"})
    with pytest.raises(hardtack.ScenarioError, match="party.orders.hunt.when .* divides by zero"):
        hardtack.run(broken, runs=500, workers=2)


@pytest.mark.parametrize("file", sorted(SCENARIOS.glob("*.toml")), ids=lambda file: file.stem)
def test_threads_that_keep_interrupting_each_other_share_no_state(file):
    how, usual = {"runs": 512, "log_runs": 300, "progress": False}, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        shared = hardtack.run(hardtack.load(file, {"max_days": 7}), workers=4, **how)
    finally:
        sys.setswitchinterval(usual)
    alone = hardtack.run(hardtack.load(file, {"max_days": 7}), workers=1, **how)
    assert_identical(shared.tables.values(), alone.tables.values())


def test_workers_are_threads_but_the_users_python_stays_on_its_own(short_road, monkeypatch):
    threads = set()

    def noting(task):
        threads.add(threading.current_thread())
        return tasks.carry_out(task)

    def process(env, world):
        yield world.next("dawn")

    monkeypatch.setattr(simulator, "carry_out", noting)
    with_function = short_road.variant({"party.orders.hunt.when": lambda party: True})
    for scenario in (with_function, short_road.with_processes(process)):
        hardtack.run(scenario, runs=500, workers=3)
    assert threads == {threading.current_thread()}
    hardtack.run(short_road, runs=500, workers=3)
    assert len(threads) > 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_waits_for_no_task_and_the_tasks_then_stop(short_road, monkeypatch):
    both, interrupted, threads, finished = threading.Barrier(2), threading.Event(), [], []

    def held(task):
        threads.append(threading.current_thread())
        if both.wait(60) == 0:
            os.kill(os.getpid(), signal.SIGINT)
        interrupted.wait(60)
        finished.append(tasks.carry_out(task))

    monkeypatch.setattr(simulator, "carry_out", held)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            hardtack.run(short_road, runs=5_000, workers=2)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert [thread.is_alive() for thread in threads] == [True, True]
    interrupted.set()
    for thread in threads:
        thread.join()
    assert finished == []


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as own:
        yield own


def test_a_dask_cluster(short_road, client):
    assert_identical(studies(short_road, client=client), studies(short_road, workers=1))


POLICY = """
from functools import cache
import camp_settings

HOURS = 1

@cache
def extra():
    return camp_settings.EXTRA

def hours(party):
    return HOURS + extra()
"""


def test_a_cluster_gets_the_users_modules_as_they_are_now(short_road, client, here, monkeypatch):
    (here / "camp_policy.py").write_text(POLICY)
    (here / "camp_settings.py").write_text("EXTRA = 0")
    monkeypatch.syspath_prepend(here)
    policy = importlib.import_module("camp_policy")
    scenario = short_road.variant({"party.orders.hunt.hours": policy.hours})
    for hours, extra in [(1, 0), (3, 0), (3, 1)]:
        policy.HOURS, policy.camp_settings.EXTRA = hours, extra
        policy.extra.cache_clear()
        there = hardtack.run(scenario, runs=300, client=client)
        written = hardtack.run(short_road.variant({"party.orders.hunt.hours": hours + extra}), 300)
        assert there.runs.equals(written.runs)


def test_the_scheduler_option(client, here, no_report):
    before = client.run(lambda dask_worker: dask_worker.state.executed_count)
    arguments = ["run", LONG_ROAD, "--runs", 300, "--set", "max_days=3"]
    for out, how in {"a": ["--scheduler", client.scheduler.address], "b": ["--workers", 1]}.items():
        assert cli(*arguments, *how, "--out", out).returncode == 0
    assert_identical(hardtack.read("a").tables.values(), hardtack.read("b").tables.values())
    assert client.run(lambda dask_worker: dask_worker.state.executed_count) != before


def test_a_dask_worker_that_dies_midway_changes_nothing(short_road, client, tmp_path):
    grave, parent = tmp_path / "grave", os.getpid()

    def fatal_once(party):
        if os.getpid() != parent and 300 in party.run and not grave.exists():
            grave.write_text(str(os.getpid()))
            os._exit(9)
        return True

    scenario = short_road.variant({"party.orders.hunt.when": fatal_once})
    workers = client.run(os.getpid).values()
    survived = hardtack.run(scenario, runs=900, client=client, progress=False)
    assert int(grave.read_text()) in workers
    alone = hardtack.run(scenario, runs=900, workers=1, progress=False)
    assert_identical(survived.tables.values(), alone.tables.values())
