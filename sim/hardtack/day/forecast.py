"""The speeds that a party foresees on each step of its ground, from the march's own factors.

It takes all things to stay as they are now, except that a day is whole, dice are average, any
excess load is left behind, and fleeting markers such as the weather are as they started. A factor
that is 0 for now shuts a step, but adds no days, since nobody knows how long that will last.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
from numpy import ndarray

from hardtack.backends.interpreter import evaluated
from hardtack.compiler.terms import MisuseError
from hardtack.day.position import Position
from hardtack.day.speed import LOST, Speed
from hardtack.errors import ScenarioError
from hardtack.ir import grids
from hardtack.ir.statements import Call, parts
from hardtack.ir.substitution import Computation
from hardtack.ir.values import (
    FALSE,
    ONE,
    RUN_KEY,
    Expr,
    Face,
    Slot,
    Under,
    chosen,
    index,
    interned,
    load,
    lookup,
    op,
    select,
)
from hardtack.language.dice import DRAW_RANGE


class StepKinds:
    """The steps of a graph, grouped so that no factor can tell two of one kind apart."""

    def __init__(self, position: Position, features: Sequence[ndarray]) -> None:
        """Each feature is a number for each step, under way and then setting out from its tail."""
        steps = len(position.graph.head)
        kinds = np.zeros(2 * steps, np.intp)
        for feature in features:
            _, kinds = np.unique(kinds * (feature.max() + 1) + feature, return_inverse=True)
        kinds = interned(kinds)
        self.under_way, self.setting_out = kinds[:steps], kinds[steps:]
        self.count = int(kinds.max()) + 1
        self.samples = np.zeros(self.count, np.intp)
        """One of each kind, as a position in a feature."""
        self.samples[kinds] = np.arange(len(kinds))
        self.all = kinds


def ground_of_steps(position: Position) -> dict[Slot, ndarray]:
    """What a formula sees of each step, under way and then setting out from its tail."""
    seen = {slot: np.tile(values, 2) for slot, values in position.ground_of_steps().items()}
    tails = position.graph.tail
    seen[position.place][len(tails) :] = position.geography.place_of_node[tails]
    return {slot: interned(values) for slot, values in seen.items()}


def features_of(rules: Sequence[Computation], seen: Mapping[Slot, ndarray]) -> list[ndarray]:
    """All that some rules can tell of each step."""
    roots = [root for rule in rules for root in rule.roots]
    read = frozenset[Slot]().union(*(rule.inputs for rule in rules))
    return [_alike(slot, roots)[values] for slot, values in seen.items() if slot in read]


def _alike(slot: Slot, roots: Sequence[Expr]) -> ndarray:
    """For each value of a slot, a number that it shares with those that no expression can tell."""
    axis = load(slot)

    def table(expr: Expr) -> grids.Grid | None:
        found = grids.grid(expr)
        apart = found and all(each is axis or slot not in each.reads for each in found.axes)
        return found if apart else None

    columns = [np.zeros((grids.size(axis), 1))]
    for expr in parts(roots, lambda expr: slot in expr.reads and not table(expr)):
        if slot in expr.reads and (found := table(expr)) and axis in found.axes:
            others = [each for each in found.axes if each is not axis]
            columns.append(found.along([axis, *others]).reshape(grids.size(axis), -1))
    rows = np.ascontiguousarray(np.hstack(columns))
    return np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)[1]


class Forecast:
    """A `steady` factor is the same all trip, and a `shifting` one tells grounds apart by the
    party's state or the date. The rest slow the party alike on all ground.
    """

    def __init__(self, speed: Speed) -> None:
        self._speed, self.position = speed, speed.position
        self.context, self.builder = speed.context, speed.builder
        self.steady: list[Computation] = []
        self.shifting: list[Computation] = []
        self._overall: list[Computation] = []
        for name in speed.factors:
            if name != LOST:
                self._add(self._with_average_dice(name), partial(speed.goes_by_the_ground, name))
        self._add(speed.computed(speed.hours.share_of_pace), self._reads_the_ground)
        self.seen = ground_of_steps(self.position)
        self.kinds = StepKinds(self.position, features_of(self.shifting, self.seen))
        self.speeds = Slot("speed foreseen", length=self.kinds.count, derived=True)
        """The product of the shifting factors on each of those kinds. Below 0, it is shut."""

    def _reads_the_ground(self, factor: Computation) -> bool:
        return not factor.inputs.isdisjoint(self.position.ground_slots)

    def _add(self, factor: Computation, goes_by_the_ground: Callable[[Computation], bool]) -> None:
        factor = self._lightened(factor).substituted(self._as_foreseen, silent=True)
        if factor.inputs <= self.position.ground_slots | {self.context.batch.slot}:
            self.steady.append(factor)
        else:
            (self.shifting if goes_by_the_ground(factor) else self._overall).append(factor)

    @cached_property
    def _weight(self) -> Expr:
        return self._speed.computed(self._speed.supplies.weight, possible=False).value

    def _lightened(self, factor: Computation) -> Computation:
        """A party never marches with more than it can carry."""
        speed, weight = self._speed, self._weight
        if not weight.reads or weight not in factor.exprs:
            return factor
        carried = speed.computed(speed.supplies.weight_on_the_march)
        factor = factor.substituted({weight: carried.value})
        return Computation(carried.block + factor.block, factor.value)

    @cached_property
    def _as_foreseen(self) -> dict[Expr, Expr]:
        speed, position = self._speed, self.position
        given: dict[Expr, Expr] = {load(slot): first for slot, first in speed.fleeting.items()}
        given[load(position.distance_at_dawn)] = load(position.distance)
        return given | speed.hours.as_at_dawn()

    def _with_average_dice(self, name: str) -> Computation:
        """A roll that cannot be averaged, such as `happens()`, goes the likelier way."""
        factor = self._speed.factors[name]
        if RUN_KEY not in factor.inputs:
            return factor
        with suppress(MisuseError, ScenarioError):
            factor = self._speed.averaged(name)
        typical: dict[Expr, Expr] = {}
        for expr in factor.exprs:
            if isinstance(expr, Under):
                typical[expr] = expr.args[1] > DRAW_RANGE / 2
            elif isinstance(expr, Face):
                typical[expr] = index(int(expr.faces.shown_by(np.array(DRAW_RANGE // 2))))
        return factor.substituted(typical)

    def steady_speeds(self, kinds: StepKinds) -> ndarray:
        """The product of the steady factors, by cell and kind of step."""
        cells = len(self.context.batch.cells)
        given = {slot: np.tile(values[kinds.samples], cells) for slot, values in self.seen.items()}
        given[self.context.batch.slot] = np.arange(cells).repeat(kinds.count)
        block = tuple(statement for factor in self.steady for statement in factor.block)
        values = evaluated(block, [factor.value for factor in self.steady], given)
        with np.errstate(all="ignore"):
            speeds = np.prod(values, axis=0).reshape(cells, -1)
        return np.where(speeds > 0, speeds, 0)

    def _product(self, factors: Sequence[Computation]) -> tuple[Expr, Expr]:
        """Of those factors that are not 0; and whether any is."""
        product, shut = ONE, FALSE
        for factor in factors:
            self.builder.add(factor.block)
            is_open = factor.value > 0
            product = self.builder.let("speed", product * select(is_open, factor.value, ONE))
            shut = self.builder.let("shut", shut | ~is_open)
        return product, shut

    def look_ahead(self) -> Expr:
        """Brings `speeds` up to date. Returns whether any has changed."""
        builder, changed = self.builder, self.builder.variable("changed", FALSE, 0, 1)
        with builder.loop("kind of step", self.kinds.count) as kind:
            there: dict[Expr, Expr] = {
                load(slot): lookup(values[self.kinds.samples].astype(np.intp), kind)
                for slot, values in self.seen.items()
            }
            speed, shut = self._product([factor.substituted(there) for factor in self.shifting])
            speed = builder.let("speed", select(shut, -speed, speed))
            builder.store(changed, load(changed) | ~speed.equals(load(self.speeds, kind)))
            builder.store(self.speeds, speed, kind)
        return load(changed)

    def speed_on(self, kind: Expr) -> Expr:
        """Of the shifting factors."""
        return op("abs", self._signed(kind)) if self.shifting else ONE

    def is_shut(self, step: Expr) -> Expr:
        return self._signed(lookup(self.kinds.setting_out, step)) < 0 if self.shifting else FALSE

    def _signed(self, kind: Expr) -> Expr:
        return chosen(kind, [load(self.speeds, index(n)) for n in range(self.kinds.count)])

    @cached_property
    def _overall_routine(self) -> tuple[Call, Slot]:
        slot = Slot("speed on all ground", low=0, derived=True)

        def work_out() -> None:
            self.builder.store(slot, self._product(self._overall)[0])

        return self.builder.routine("overall speed", work_out, settles=True), slot

    def overall(self) -> Expr:
        """The product of the factors that are alike on all ground."""
        if not self._overall:
            return ONE
        call, slot = self._overall_routine
        self.builder.add([call])
        return load(slot)
