"""Settings and fixtures for all the tests."""

import compileall
import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("helpers")
os.environ.setdefault("MPLBACKEND", "Agg")

# The same examples every time. `--hypothesis-profile=hard` searches afresh, and for much longer.
_PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=100, **_PATIENT)
settings.register_profile("hard", max_examples=3_000, **_PATIENT)
settings.load_profile("seeded")


def pytest_configure(config):
    # Many tests start a new Python, and each would compile the source if bytecode is switched off.
    compileall.compile_dir(Path(__file__).parents[1] / "sim", quiet=1)
    config.addinivalue_line("filterwarnings", "ignore::hardtack.errors.ScenarioWarning")


def pytest_collection_finish():
    """The collector would spend a third of the time searching libraries and live programs."""
    gc.freeze()
    gc.set_threshold(2_000_000, 50, 50)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, made the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def garbage_collected():
    """Once a test is over its programs are garbage, and one pass frees them."""
    yield
    gc.collect(0)


@pytest.fixture(scope="module", autouse=True)
def frozen_survivors():
    """Sweeps run the collector, which would search all that earlier files have left in caches."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture
def no_report(monkeypatch):
    """Results are saved without their charts and report.html, which take most of the time."""
    monkeypatch.setattr("hardtack.display.report.report_files", lambda result: {})
