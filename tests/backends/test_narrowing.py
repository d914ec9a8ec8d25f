"""Numbers kept in 16 bits give the interpreter's results, up to the limit and past it."""

import numpy as np
import pytest

import hardtack
from hardtack.backends.native.kernel import processor
from hardtack.backends.native.narrowing import Narrowing
from hardtack.day.program import Program
from hardtack.engine.cohort import Job
from hardtack.engine.simulation import Simulation
from hardtack.ir.builder import Builder
from hardtack.ir.values import Slot, const, load, maximum, truth_slot
from helpers import LONG_ROAD
from naive import Run

QUARTERS = [n / 4 for n in range(-50, 51)]


@pytest.mark.parametrize("bound", [2, 2 - 1e-9, 2 + 1e-9, 1 / 3, 0.1, -0.7, 0, 1e9, -np.inf])
def test_a_restated_comparison_holds_where_the_first_did(bound):
    builder, food, mouths, answer = Builder(), Slot("food"), Slot("mouths"), truth_slot("answer")
    for extreme in (QUARTERS[0], QUARTERS[-1]):
        builder.store(food, extreme)
    builder.store(mouths, 7)
    amounts = load(food), load(food) / maximum(load(mouths), 1e-9)
    pairs = [(amount, const(bound)) for amount in amounts] + [(load(food), load(mouths) + bound)]
    tests = [test for a, b in pairs for test in (a < b, a <= b, a > b, a >= b)]
    builder.store(food, 0.25)
    for test in tests:
        builder.store(answer, test)
    narrowing = Narrowing([tuple(builder.block)], [1])
    restated = [store.args[0] for store in narrowing.blocks[0][-len(tests) :]]
    assert all(narrowing.is_narrow(side) for test in restated[:8] for side in test.args)
    run = object.__new__(Run)
    for held in QUARTERS:
        for count in range(8):
            run.state = {(food,): held, (mouths,): float(count)}
            assert [*map(run.value, restated)] == [*map(run.value, tests)], (held, count)


@pytest.mark.skipif(not processor(), reason="needs llvmlite")
@pytest.mark.parametrize(
    ("changes", "is_narrow"),
    [
        ({"party.rations": 2.5}, True),
        ({"party.rations": 2.1}, False),
        ({"party.rations": 8_190}, False),
        ({"values.hunt_yield": "1d6 * 4000"}, False),
    ],
)
def test_food_is_narrow_only_while_it_must_fit(changes, is_narrow):
    program = Program([hardtack.load(LONG_ROAD, changes)])
    simulation, jobs = Simulation(program, lanes=32), [Job(0, 0, 200)]
    kernel, food = simulation.choose(1), program.parties[0].supplies.food.amount
    assert kernel.layout.narrowing.holds_narrow(food) == is_narrow
    native, interpreted = simulation.play(jobs, 1, kernel), simulation.play(jobs, 1)
    assert native.values.tobytes() == interpreted.values.tobytes()
