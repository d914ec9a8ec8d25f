"""Native code is only a speed-up: it changes no result, and never ends the process."""

import subprocess
import sys
from collections import Counter

import pytest

import hardtack
from hardtack.backends.native import kernel
from hardtack.day.program import Program
from hardtack.engine import simulation
from hardtack.engine.simulation import Simulation
from helpers import LONG_ROAD, assert_native_agrees, run, trip

pytest.importorskip("llvmlite")


@pytest.mark.parametrize(
    "step",
    [
        "llvmlite.binding.initialize_native_target",
        "llvmlite.binding.parse_assembly",
        "llvmlite.binding.create_mcjit_compiler",
        "hardtack.backends.native.driver.source",
    ],
)
def test_after_any_failure_to_compile_the_interpreter_plays(step, monkeypatch):
    expected, tries = run(trip(orders=[{"do": "hunt"}]), 300).runs, []

    def failing(*args):
        tries.append(step)
        raise RuntimeError("LLVM IR parsing error")

    monkeypatch.setattr(step, failing)
    monkeypatch.setattr(kernel, "_COMPILED", {})
    monkeypatch.setattr(simulation, "processor", kernel.processor.__wrapped__)
    monkeypatch.setattr(simulation, "_INTERPRETED", Counter())
    monkeypatch.setattr(simulation, "_WORTH_COMPILING", 1)
    monkeypatch.setattr(simulation, "MOST_RUNS", 64)
    assert run(trip(orders=[{"do": "hunt"}]), 300, log_runs=1).runs.equals(expected)
    assert len(tries) == 1


def test_a_forced_back_end_hides_no_failure(monkeypatch):
    monkeypatch.setattr("hardtack.backends.native.driver.source", lambda *args: "not LLVM")
    with pytest.raises(RuntimeError, match="parsing error"):
        Simulation(Program([hardtack.load(trip())]), lanes=8).choose(1)


def test_powers_have_the_interpreters_bits():
    """Windows has two C libraries, whose powers differ about once in 1,600."""
    scenario = hardtack.load(trip(record={"power": "(1d1000 / 97) ** (1d1000 / 331)"}))
    assert_native_agrees([scenario], runs=30_000, lanes=8, seed=0)


# Presses Ctrl-C once a worker has begun to compile, and keeps that worker inside LLVM for a while.
INTERRUPTING = """
import signal, sys, threading, time
from hardtack.backends.native import kernel

def compiling(*args, compile=kernel.MachineCode):
    assert threading.current_thread() is not threading.main_thread()
    signal.raise_signal(signal.SIGINT)
    until = time.monotonic() + {seconds}
    while True:
        code = compile(*args)
        if time.monotonic() > until:
            print("compiled", flush=True)
            return code

signal.signal(signal.SIGINT, signal.default_int_handler)
kernel.MachineCode = compiling
"""


def interrupted(script, seconds, *arguments):
    command = [sys.executable, "-c", INTERRUPTING.format(seconds=seconds) + script, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    return done.returncode, done.stdout, done.stderr


def test_ctrl_c_ends_a_command_at_once_while_a_worker_compiles(here):
    arguments = "run", LONG_ROAD, "--runs", "200000", "--workers", "2", "--out", "out"
    status, printed, errors = interrupted(
        "from hardtack.cli.app import main; main()", 600, *arguments
    )
    assert (status, printed, [*here.iterdir()]) == (130, "", [])
    assert "Traceback" not in errors and "LLVM" not in errors


def test_after_ctrl_c_a_script_does_not_exit_under_a_worker_that_compiles():
    script = """if True:
        import hardtack
        try:
            hardtack.run(sys.argv[1], 200_000, workers=2, progress=False)
        except KeyboardInterrupt:
            sys.exit(7)
    """
    assert interrupted(script, 1, LONG_ROAD) == (7, "compiled\n", "")
