"""Small scenarios, tolerances and ways to call the program, for all the tests."""

import contextlib
import io
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hardtack
from hardtack.day.program import Program
from hardtack.engine.cohort import Job
from hardtack.engine.simulation import Simulation

ROOT = Path(__file__).parents[2]
SCENARIOS = ROOT / "scenarios"
LONG_ROAD = SCENARIOS / "long-road.toml"
THAW_CROSSING = SCENARIOS / "thaw-crossing.toml"

SEEDS = range(*map(int, os.environ.get("HARDTACK_SEEDS", "0:10").split(":")))
"""Those of generated packs."""

SIGMAS = 4.5
"""A right answer falls outside this many standard errors once in 150,000 comparisons."""


def leg(terrain="grassland", distance=100_000, **more):
    return {"terrain": terrain, "distance": distance, **more}


def trip(rules="osr", *, route=None, members=None, orders=(), party=None, **top):
    """A scenario's tables: by default one member, no food, one day on endless grassland."""
    return {
        "rules": rules,
        "max_days": 1,
        "route": route or [leg()],
        "party": {"members": members or [{"name": "Ada"}], "orders": list(orders), **(party or {})},
        **top,
    }


def run(scenario, runs=1, overrides=None, **options):
    """`hardtack.run` in this process, with every run logged unless `log_runs` is given."""
    options = {"log_runs": runs, "workers": 1, "progress": False, **options}
    return hardtack.run(hardtack.load(scenario, overrides), runs=runs, **options)


def refusal(scenario, overrides=None, runs=0):
    """The message with which a scenario is refused, on loading or else in some runs."""
    with pytest.raises(hardtack.ScenarioError) as caught:
        loaded = hardtack.load(scenario, overrides)
        if runs:
            run(loaded, runs)
    return str(caught.value)


def assert_mean(values, expected):
    """The mean of a sample is within sampling error of the expected one."""
    values = np.asarray(values, float)
    error = values.std(ddof=1) / math.sqrt(len(values))
    assert values.mean() == pytest.approx(expected, abs=SIGMAS * error + 1e-9)


def assert_share(happened, chance):
    """The share of true values is within sampling error of a chance."""
    happened = np.asarray(happened, bool)
    error = math.sqrt(chance * (1 - chance) / len(happened))
    slack = 1 / len(happened) if error else 0  # counts are whole, which matters for rare events
    assert happened.mean() == pytest.approx(float(chance), abs=SIGMAS * error + slack + 1e-12)


def assert_native_agrees(cells, runs, lanes=16, seed=1):
    """Native code gives the interpreter's bits for some runs of each cell. Returns the kernel."""
    simulation = Simulation(Program(cells), lanes=lanes)
    jobs, kernel = [Job(cell, 0, runs) for cell in range(len(cells))], simulation.choose(runs)
    assert kernel
    native, interpreted = simulation.play(jobs, seed, kernel), simulation.play(jobs, seed)
    np.testing.assert_array_equal(native.values.view(np.int64), interpreted.values.view(np.int64))
    return kernel


def cli(*arguments):
    """Runs the command line in this process. Gives `returncode`, `stdout` and `stderr`."""
    from hardtack.cli.app import execute

    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = execute([*map(str, arguments)])
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def program(*arguments, **options):
    """Runs the command line in a process of its own, which takes a second or two."""
    command = [sys.executable, "-m", "hardtack", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def assert_distribution(values, chances):
    """A sample holds only the values in `{value: chance}`, each about as often as it should."""
    values = np.asarray(values, float)
    accounted = np.zeros(len(values), bool)
    for value, chance in chances.items():
        matches = np.isclose(values, float(value), rtol=1e-9, atol=1e-9)
        assert_share(matches, float(chance))
        accounted |= matches
    assert accounted.all(), f"unexpected values: {np.unique(values[~accounted])}"


def column(table, name):
    """A column as a list that compares equal despite rounding error."""
    return pytest.approx(table[name].tolist(), abs=1e-9)
