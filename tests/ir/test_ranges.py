"""Range analysis, against ranges worked by hand and against what runs really store."""

from math import inf

import pytest

import generated
import hardtack
import naive
from hardtack.day.program import Program
from hardtack.engine.simulation import Itinerary
from hardtack.ir.builder import Builder
from hardtack.ir.ranges import Range, Ranges
from hardtack.ir.values import ZERO, Kind, Slot, load, maximum, minimum, op
from helpers import SEEDS


def over_ten_days(builder, slot):
    return Ranges([tuple(builder.block)], [10]).of_slot(slot)


def test_a_sum_is_bounded_by_how_often_it_is_added_to():
    builder, food = Builder(), Slot("food")
    with builder.loop("attempt", 3):
        builder.increase(food, 1.5)
    builder.increase(food, -4)
    assert over_ten_days(builder, food) == Range(-40, 45, 1)


def test_a_loop_over_members_adds_to_each_once():
    builder, fatigue, worst = Builder(), Slot("fatigue", length=6), Slot("worst")
    with builder.loop("member", 6) as member:
        builder.increase(fatigue, 1, member)
        builder.store(worst, maximum(load(worst), load(fatigue, member)))
    assert over_ten_days(builder, worst) == Range(0, 10, 0)


def test_a_local_sum_starts_afresh_each_day():
    builder, alive = Builder(), Slot("alive")
    total = builder.variable("total", ZERO)
    with builder.loop("member", 6):
        builder.increase(total, 1)
    builder.store(alive, load(total))
    assert over_ten_days(builder, alive) == Range(0, 6, 0)


@pytest.mark.parametrize("grow", [lambda x: x * 2 + 1, lambda x: x + x + 1, lambda x: -x * 3 + 1])
def test_a_number_that_feeds_on_itself_has_no_bound(grow):
    builder, debt = Builder(), Slot("debt")
    builder.store(debt, grow(load(debt)))
    assert over_ten_days(builder, debt).high >= 1e150


def test_two_numbers_that_feed_each_other_have_no_bound():
    builder, one, other = Builder(), Slot("one"), Slot("other")
    builder.store(one, load(other) + 1)
    builder.store(other, load(one) + 1)
    assert over_ten_days(builder, one).high >= 1e150


def test_halving_has_no_last_place_unless_it_is_rounded():
    builder, halved, rounded = Builder(), Slot("halved"), Slot("rounded")
    builder.store(halved, load(halved) * 0.5 + 1)
    builder.store(rounded, op("floor", maximum(minimum(load(halved), 9), 0)))
    assert over_ten_days(builder, halved).places == inf
    assert over_ten_days(builder, rounded) == Range(0, 9, 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_of_generated_rules_store_only_what_the_ranges_allow(seed, tmp_path):
    program = Program([hardtack.load(generated.write(seed, tmp_path)[0])])
    plan, stored = program.plan(), set()
    steps = [*Itinerary(program, plan).steps, len(plan.blocks) - 1]
    ranges = Ranges(plan.blocks, [steps.count(block) for block in range(len(plan.blocks))])

    class Watched(naive.Run):
        def set(self, slot, value, *position):
            if slot.kind is Kind.NUMBER and ranges.of_slot(slot).places < inf:
                stored.add((slot, value))
            super().set(slot, value, *position)

    for number in range(5):
        try:
            Watched(program, plan, 0, number, seed)
        except naive.RunError:
            continue
    assert stored
    for slot, value in stored:
        low, high, places = ranges.of_slot(slot)
        assert low <= value <= high and (value * 2**places).is_integer(), slot.name
