"""The naive evaluator, the interpreter and native code agree to the bit on generated rules.

`HARDTACK_SEEDS=100:400 pytest tests/backends/test_back_ends.py` tries other seeds, and more.
"""

import math
import re
import subprocess
import sys
import weakref
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

import generated
import hardtack
import naive
from hardtack.backends.native import memo
from hardtack.backends.native.kernel import Kernel, Processor, processor
from hardtack.backends.tallies import PARTIAL_SUMS, DailyHistograms
from hardtack.collector import collector_paused
from hardtack.day.program import PASSES, Program, structure
from hardtack.engine.cohort import Job
from hardtack.engine.simulation import Itinerary, Simulation
from hardtack.ir import statements, values
from hardtack.ir.printer import printed
from helpers import LONG_ROAD, SEEDS, leg, run, trip

FEWER_PASSES = [some for size in (3, 0, 1, 2) for some in combinations(PASSES, size)]
MACHINES = [
    (32, None),
    (64, None),
    (8, None),
    (16, Processor("haswell", "+avx2")),
    (8, Processor("x86-64-v2", "+sse4.2")),
]
"""Lanes, and a processor if not this one."""


def program_for(seed, folder):
    path, overrides = generated.write(seed, folder)
    base = hardtack.load(path)
    cells = [base.variant(each) for each in overrides]
    return Program([cell for cell in cells if structure(cell) == structure(cells[0])])


def kernel_for(simulation, passes, lanes, cpu):
    program, host = simulation.program, processor()
    cpu = cpu if cpu and cpu.features in host.features else host
    plan = program.plan(True, passes=passes)
    steps = Itinerary(program, plan).steps
    return Kernel(plan.blocks, steps, program.batch.slot, program.world.travelling, cpu, lanes)


def binned(figures, bins):
    """The finest scale at which some figures fit, and the count in each bin."""
    scale = 2.0**20
    while max(abs(math.floor((each + 1e-9) * scale)) for each in figures) > bins:
        scale /= 2
    return scale, Counter(math.floor((each + 1e-9) * scale) + bins for each in figures)


def assert_same(simulation, kernel, jobs, seed, runs):
    histograms = simulation.take_histograms([])
    played = simulation.play(jobs, seed, kernel, histograms)
    for (party, column), found in zip(played.columns, played.values.tolist(), strict=True):
        expected = [each.outputs.get((party, column.name), 0.0) for each in runs]
        assert list(map(float.hex, found)) == list(map(float.hex, expected)), column.name
    assert played.parameters_read == set().union(*(each.read for each in runs))
    bands = defaultdict(list)
    for each in runs:
        for key, figure in each.bands.items():
            bands[key].append(figure)
    assert histograms.counts[:, :, :-PARTIAL_SUMS].sum() == sum(map(len, bands.values()))
    for key, figures in bands.items():
        counts = histograms.counts[key][:-PARTIAL_SUMS]
        filled = {at: counts[at] for at in counts.nonzero()[0]}
        assert (histograms.scales[key], filled) == binned(figures, histograms.bins), key
        assert played.band_sums[key] == pytest.approx(math.fsum(figures), rel=1e-12, abs=1e-12)
    return played.moments.tobytes(), played.band_sums.tobytes()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_back_end_agrees_with_the_naive_evaluator(seed, tmp_path):
    program = program_for(seed, tmp_path)
    plan = program.plan(True, passes=())
    jobs = [
        Job(cell, 3 * cell, 3 * cell + (5 if cell else 19)) for cell in range(len(program.cells))
    ]
    runs, errors = [], {}
    for job in jobs:
        for number in range(job.start, job.stop):
            try:
                runs.append(naive.Run(program, plan, job.cell, number, seed))
            except naive.RunError as error:
                errors[Job(job.cell, number, number + 1)] = str(error)

    fewer, sums = FEWER_PASSES[seed % len(FEWER_PASSES)], set()
    for passes in (PASSES, fewer):
        simulation = Simulation(program, True, passes)
        kernels = [None]
        if processor() and passes is (fewer if seed % 2 else PASSES):
            kernels.append(kernel_for(simulation, passes, *MACHINES[seed // 2 % len(MACHINES)]))
            kernels[-1].compiled(in_haste=seed % 3 == 0)
        for kernel in kernels:
            if not errors:
                sums.add(assert_same(simulation, kernel, jobs, seed, runs))
                continue
            failing, message = next(iter(errors.items()))
            assert re.search(r"(pack|trip)\.toml.*\w+\.\w+", message)
            for some, messages in ((jobs, errors.values()), ([failing], [message])):
                with pytest.raises(hardtack.ScenarioError) as caught:
                    assert_same(simulation, kernel, some, seed, [])
                assert str(caught.value) in messages
    assert len({moments for moments, _ in sums}) <= 1
    assert len(sums) <= 1 or len(jobs) > 1  # only `run` tallies bands, and it has one cell


def test_generated_rules_run_and_cover_the_form_and_the_printer(tmp_path):
    nodes, operators, ran, seeds = set(), set(), 0, range(10)
    for seed in seeds:
        program = program_for(seed, tmp_path / str(seed))
        plan = program.plan(True, passes=["skip"])
        for block in plan.blocks:
            walked = list(statements.walk(block))
            exprs = statements.parts(arg for each in walked for arg in each.args)
            nodes |= {type(each) for each in (*walked, *exprs)}
            operators |= {each.name for each in exprs if isinstance(each, values.Op)}
            assert len(printed(block).splitlines()) >= len(walked)
        try:
            ran += bool(naive.Run(program, plan, 0, 0, seed).outputs)
        except naive.RunError:
            continue
    assert ran >= 0.9 * len(seeds)
    assert nodes == (leaves(values.Expr) | leaves(statements.Statement)) - {statements.CallPython}
    assert operators == set(values.OPERATORS) - {"index"}  # which only native code makes


def leaves(kind):
    return set().union(*map(leaves, kind.__subclasses__())) or {kind}


def test_the_printer_shows_a_question_to_python():
    ask = statements.CallPython(slot=values.Slot("hours"), function=len)
    assert printed((ask,)) == "let hours = Python's answer"


def test_results_are_the_same_without_llvmlite(tmp_path):
    """The job is large enough to be compiled where that is possible."""
    script = (
        "import sys; sys.modules['llvmlite'] = None; import hardtack, numpy\n"
        "runs = hardtack.run(sys.argv[1], runs=60_000, workers=1, log_runs=0).runs\n"
        "numpy.save(sys.argv[2], runs.select_dtypes('number').to_numpy(float))"
    )
    subprocess.run([sys.executable, "-c", script, LONG_ROAD, tmp_path / "runs.npy"], check=True)
    runs = run(LONG_ROAD, 60_000, log_runs=0).runs.select_dtypes("number").to_numpy(float)
    np.testing.assert_array_equal(np.load(tmp_path / "runs.npy"), runs)


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
@pytest.mark.parametrize("lanes", [8, 64])
def test_sums_taken_a_stretch_at_a_time_are_the_interpreters(lanes):
    simulation = Simulation(Program([hardtack.load(LONG_ROAD)]), lanes=lanes)
    jobs = [Job(0, 0, 1_301), Job(0, 7, 519), Job(0, 600, 601)]
    played = simulation.play(jobs, 3)
    expected = played.firsts.tobytes(), played.moments.tobytes()
    for keep in (True, False):
        played = simulation.play(jobs, 3, simulation.choose(1), keep=keep)
        assert (played.firsts.tobytes(), played.moments.tobytes()) == expected


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
def test_dice_that_the_memo_has_no_room_for_are_the_same(monkeypatch):
    monkeypatch.setattr(memo, "_FIRST_BITS", 3)
    monkeypatch.setattr(memo, "_MOST_BITS", 5)
    simulation, seed = Simulation(Program([hardtack.load(LONG_ROAD)]), lanes=32), 8_675_309
    played = simulation.play([Job(0, 0, 100)], seed)
    expected = played.values.tobytes()
    played = simulation.play([Job(0, 0, 100)], seed, simulation.choose(1))
    assert played.values.tobytes() == expected


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
def test_native_code_lets_go_of_its_tallies_without_the_collector():
    simulation = Simulation(Program([hardtack.load(LONG_ROAD)]), True, lanes=32)
    histograms = simulation.take_histograms([])
    held = weakref.ref(histograms)
    with collector_paused():
        simulation.play([Job(0, 0, 100)], 0, simulation.choose(1), histograms)
        del histograms
        assert held() is None


def test_longer_trips_get_fewer_workers():
    trips = {}, {"max_days": 10_000, "route.1.distance": 200_000}
    programs = (Program([hardtack.load(LONG_ROAD, each)]) for each in trips)
    usual, long = (Simulation(each, True, lanes=0).most_workers(1) for each in programs)
    histograms = DailyHistograms(3, 10_000).counts.nbytes
    assert usual > 1 and 1 <= long <= 200_000_000 / histograms


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
def test_runs_that_last_far_longer_than_was_likely_get_compiled(monkeypatch):
    monkeypatch.setattr("hardtack.engine.simulation._INTERPRETED", Counter())
    monkeypatch.setattr("hardtack.engine.simulation.any_compiled", lambda: False)
    # The pace promises one day, and the rules make it eighty.
    crawl = trip(route=[leg(distance=24)], party={"rations": 500}, max_days=100)
    crawl["march"] = {"mud": "1/80"}
    simulation = Simulation(Program([hardtack.load(crawl)]))
    assert simulation.choose(30_000) is None
    simulation.play([Job(0, 0, 1)], 0)
    assert simulation.choose(30_000)


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
def test_only_a_long_job_gets_the_kernel_that_is_slower_to_compile():
    simulation, cpu = Simulation(Program([hardtack.load(LONG_ROAD)])), processor()
    assert simulation.choose(10**6).layout.lanes == cpu.lanes
    assert simulation.choose(10**7).layout.lanes == cpu.lanes_for_long_jobs


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
def test_hasty_code_is_compiled_again_once_it_has_been_played_for_long(monkeypatch):
    monkeypatch.setattr("hardtack.backends.native.kernel._COMPILED", {})
    simulation = Simulation(Program([hardtack.load(trip())]), lanes=8)
    kernel = simulation.choose(100)
    hasty = kernel.compiled(in_haste=True)
    hasty.seconds_to_compile = math.inf
    simulation.play([Job(0, 0, 100)], 0, kernel)
    assert hasty.in_haste and simulation.choose(100).compiled(in_haste=True) is hasty
    hasty.seconds_to_compile = 1e-12
    assert not simulation.choose(100).compiled(in_haste=True).in_haste
