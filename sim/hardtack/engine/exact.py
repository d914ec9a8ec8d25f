"""The exact outcome of orders on a first day, for many cells at once."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Self, cast

import numpy as np
from numpy import ndarray

from hardtack.backends.exact import CHANCE, LANE, DrawBoundary, Enumeration
from hardtack.compiler.terms import EPS, Scope
from hardtack.day.orders import CompiledOrder, in_timing_order
from hardtack.day.program import Program
from hardtack.errors import ScenarioError, TooManyWaysError
from hardtack.files.blame import blaming
from hardtack.ir.pruning import pruned
from hardtack.ir.rewriting import fold, rewritten, tabulate
from hardtack.ir.statements import Block, Entry, Store, reads_of, writes_of
from hardtack.ir.values import DrawSite, Expr, Slot, index, load, number, total

_ANSWER = Slot("answer")


@dataclass
class OrderTrial:
    """A roll against a target, in each row that made it."""

    scope: Scope
    lanes: ndarray
    passed: ndarray
    targets: ndarray | None = None


@dataclass
class OrderOdds:
    """Expected values, each with an element for each leg and season."""

    food: ndarray
    nothing: ndarray
    hours: ndarray
    trials: list[OrderTrial]
    by_face: dict[DrawSite, ndarray]
    """For an order of one attempt, the food in each lane for each face of a roll, or NaN."""


class ExactDay:
    """A fresh party after dawn on day 1, in several lanes at once. The program has one party."""

    @classmethod
    def of_cells(cls, program: Program) -> Self:
        """A lane for each cell."""
        return cls(program, {program.batch.slot: np.arange(len(program.cells))})

    def __init__(self, program: Program, given: dict[Slot, ndarray]) -> None:
        self.program, (self.party,) = program, program.parties
        party, world, lanes = self.party, program.world, len(next(iter(given.values())))
        self._asleep = Enumeration(lanes, given, program.scenario.pack.place("dawn"))
        whole_day = party.builder.captured(party.hours.fill)
        dawn = (*world.start, *world.daily, *party.start, *party.waking, *party.dawn, *whole_day)
        self._dawn = cache(lambda wanted: _tuned([dawn], wanted)[0])
        self._given, self._set_by_dawn = given, frozenset(writes_of(dawn))
        self._awake: dict[frozenset[Slot] | None, Enumeration | ScenarioError] = {}
        self._probe = replace(program.scenario.probe, marches=False, orders=None)
        self._days, self._in_need = cache(self._day_of), cache(self._in_need_of)
        self._orders: dict[Hashable, Block] = {}

    def among(self, lanes: Sequence[int]) -> Self:
        """Some of its lanes. What has been compiled is shared."""
        twin = copy(self)
        given = {slot: each[list(lanes)] for slot, each in self._given.items()}
        twin._asleep = Enumeration(len(lanes), given, self._asleep.place, like=self._asleep)
        twin._awake = {}
        twin._asleep.frame.context.parameters_read = self.parameters_read
        return twin

    @property
    def parameters_read(self) -> set[str]:
        return self._asleep.frame.context.parameters_read

    def woken(self, *blocks: Block, kept: Collection[Slot] = ()) -> Enumeration:
        """The ways that dawn can go, as far as some blocks that are to follow can tell them apart.

        Rolled stats multiply the ways member by member, so those that nothing reads are left out.
        """
        read = frozenset(kept).union(*map(reads_of, blocks))
        wanted = read & self._set_by_dawn if any(s.rolls for s in self.party.start) else None
        if wanted not in self._awake:
            ways = self._asleep.copy(self._asleep.place)
            try:
                self._play(ways, self._dawn(wanted))
            except ScenarioError as error:
                self._awake[wanted] = error
            else:
                unread = () if wanted is None else self._set_by_dawn - wanted
                for key in list(ways.frame.values):
                    if (key[0] if isinstance(key, tuple) else key) in unread:
                        del ways.frame.values[key]
                ways.frame = ways.merged(ways.frame)
                self._awake[wanted] = ways
        if isinstance(found := self._awake[wanted], ScenarioError):
            raise found
        return found.copy(found.place)

    def _at_dawn(self, answer: Block) -> ndarray:
        return self._mean(self.woken(answer), answer)

    def _play(self, ways: Enumeration, block: Block, averaged: Collection[Slot] = ()) -> None:
        try:
            ways.play(block, averaged)
        except TooManyWaysError:
            raise  # no rule has failed, so no file is to blame
        except ScenarioError:
            with blaming(self.program.cells):
                raise

    def _answer(self, build: Callable[[], Expr]) -> Block:
        builder = self.party.builder
        block = builder.captured(lambda: builder.store(_ANSWER, number(build())))
        return _tuned([block], [_ANSWER])[0]

    def _mean(self, ways: Enumeration, answer: Block) -> ndarray:
        ways = ways.copy(ways.place)
        self._play(ways, answer)
        return ways.mean(ways.value(_ANSWER))

    @cached_property
    def _need(self) -> Block:
        supplies = self.party.supplies
        return self._answer(partial(supplies.daily_need, supplies.food.name))

    @cached_property
    def _reach(self) -> Block:
        march, hours = self.party.march, self.party.hours

        def reach() -> Expr:
            march.set_out()
            return load(march.hourly) * (load(hours.left) + hours.overtime())

        return self._answer(reach)

    def meets(self, order: CompiledOrder, need: str) -> ndarray:
        """Whether one of an activity's needs can be met in each lane."""

        def met() -> Expr:
            order.work_out_names()
            return order.meets(need)

        if (order, need) not in self._orders:
            self._orders[order, need] = self._answer(met)
        return self._at_dawn(self._orders[order, need]) > 0

    def day(self, positions: tuple[int, ...]) -> tuple[ndarray, ndarray]:
        """The mean food to spare, and distance, of a day on which some orders are given in turn.

        Those that wait for a want of food go ahead. Each size of catch would be a load of its own,
        so the march is taken with the morning's load.
        """
        need, food, reach, *blocks = self._days(positions)
        gained = list(self.party.supplies.food.gained.values())
        ways = self.woken(need, *blocks, reach, kept=gained)
        needed = self._mean(ways, need)
        for block in blocks:
            self._play(ways, block, gained)
            ways.frame = ways.merged(ways.frame)
        return self._mean(ways, food) - needed, self._mean(ways, reach)

    def _in_need_of(self, order: CompiledOrder) -> Block:
        probe = replace(self._probe, in_need=True)
        return self.party.builder.captured(partial(order.carry_out, probe))

    def _day_of(self, positions: tuple[int, ...]) -> list[Block]:
        food, known = self.party.supplies.food, {o.position: o for o in self.party.orders}
        orders = in_timing_order(known[position] for position in positions if position in known)
        blocks = [*map(self._in_need, orders)]
        read = reads_of(self._reach) - food.weight.reads - {food.amount}
        found = self._answer(partial(total, [*map(load, food.gained.values())]))
        return [self._need, found, self._reach, *_tuned(blocks, {*food.gained.values(), *read})]

    def outcome(
        self,
        order: CompiledOrder,
        member: int | None,
        equipped: bool = False,
        attempts: int | None = None,
    ) -> OrderOdds:
        """What comes of an order if one member rolls, or for None, its own workers."""
        party, one = self.party, member is not None
        gained = party.supplies.food.gained.get(order.do, Slot("nothing"))
        spent = party.hours.today[order.do]
        if (key := (order, one, attempts, equipped)) not in self._orders:
            probe = replace(self._probe, one_worker=one, equipped=equipped, attempts=attempts)
            block = party.builder.captured(partial(order.carry_out, probe))
            (self._orders[key],) = _tuned([block], {gained, spent})
        ways = self.woken(self._orders[key], kept=[gained, spent])
        ways.place = party.context.pack.place("activities", order.do)
        chosen = Store((index(member or 0),), slot=party.schedule.worker)
        self._play(ways, (chosen, *self._orders[key]), [gained])
        trials = [
            OrderTrial(cast(Scope, sink.facts["scope"]), *values)
            for sink, values in ways.emitted
            if isinstance(sink, Entry)
        ]
        food = ways.value(gained)
        by_face = dict(_by_face(ways, food)) if attempts == 1 else {}
        nothing, hours = ways.mean(food <= EPS), ways.mean(ways.value(spent))
        return OrderOdds(ways.mean(food), nothing, hours, trials, by_face)


def _tuned(blocks: Sequence[Block], kept: Collection[Slot] | None = None) -> list[Block]:
    return rewritten(rewritten(pruned(blocks, kept), fold), tabulate)


def _by_face(ways: Enumeration, food: ndarray) -> Iterator[tuple[DrawSite, ndarray]]:
    """For each roll of dice, the mean food in each lane for each face."""
    edges = [key for key in ways.frame.values if isinstance(key, DrawBoundary) and not key.upper]
    for edge in edges:
        if not (faces := edge.site.faces) or not faces.dice:
            continue
        low, high = ways.value(edge), ways.value(DrawBoundary(edge.site, edge.counters, True), 1)
        middles = (faces.below[:-1] + faces.below[1:]) / 2
        weights, sums = np.zeros((2, ways.lanes, len(middles)))
        spans, which = np.unique(np.stack([low, high]), axis=1, return_inverse=True)
        for position, (start, stop) in enumerate(spans.T):
            rows, shown = which.ravel() == position, (middles >= start) & (middles <= stop)
            chance = ways.value(CHANCE)[rows] / (stop - start) * (stop - start < 1)
            for table, each in ((weights, chance), (sums, chance * food[rows])):
                table += np.outer(np.bincount(ways.value(LANE)[rows], each, ways.lanes), shown)
        means = np.divide(sums, weights, out=np.full(sums.shape, np.nan), where=weights > 0)
        yield edge.site, means
