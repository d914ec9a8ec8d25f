"""Range analysis: how large each number can grow in a run, and how many binary places it can have.

A slot is bounded by all that is ever stored in it, in any order. One that is added to is bounded by
how often that can happen, which the caps of loops and the number of days decide.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf, isfinite
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from hardtack.ir.statements import Block, Call, Each, Let, Loop, Routine, Store, reads_of
from hardtack.ir.values import (
    OPERATORS,
    Const,
    Expr,
    Kind,
    Load,
    Lookup,
    Op,
    Select,
    Slot,
    load,
)

_MOST_PLACES = 8
_MOST_WIDENINGS = 6
"""A slot whose range is still growing after this many tries is given up on."""


class Range(NamedTuple):
    low: float
    high: float
    places: float
    """It is a whole multiple of 2 ** -places. That says nothing if `places` is infinite."""


def hull(*ranges: Range) -> Range:
    lows, highs, places = zip(*ranges, strict=True)
    return Range(min(lows), max(highs), max(places))


def places_of(numbers: ndarray) -> float:
    if np.isfinite(numbers).all():
        for places in range(_MOST_PLACES):
            if not (numbers * 2.0**places % 1).any():
                return places
    return inf


class Change(NamedTuple):
    """A value as it compares with an old one: it is within `anew`, or the old plus `step`."""

    anew: Range | None
    step: Range | None


class Ranges:
    def __init__(self, blocks: Sequence[Block], plays: Sequence[int]) -> None:
        """`plays` is the most times that a run plays each block."""
        self._stores: Counter[Store] = Counter()
        """The most times that each store changes one element of its slot, while that lasts."""
        self._firsts: dict[Slot, list[Expr]] = {}
        """What each local slot is declared with."""
        self._routines: dict[Routine, Counter[Store]] = {}
        self._slots: dict[Slot, Range] = {}
        self._known: dict[Expr, Range] = {}
        for block, times in zip(blocks, plays, strict=True):
            self._stores.update({store: n * times for store, n in self._count(block).items()})
        self._solve()

    def _count(self, block: Block) -> Counter[Store]:
        """How often one play of a block makes each store to a slot that outlasts it."""
        counts: Counter[Store] = Counter()
        declared = set[Slot]()
        for statement in block:
            if isinstance(statement, Let | Each):
                self._firsts.setdefault(statement.slot, []).append(statement.args[0])
                declared.add(statement.slot)
            if isinstance(statement, Store) and statement.slot.kind is Kind.NUMBER:
                counts[statement] += 1
            elif isinstance(statement, Call):
                if statement.routine not in self._routines:
                    self._routines[statement.routine] = self._count(statement.routine.body)
                counts.update(self._routines[statement.routine])
            elif isinstance(statement, Loop):
                for store, times in self._count(statement.blocks[0]).items():
                    element_a_turn = store.args[1:] == (load(statement.slot),)
                    counts[store] += times if element_a_turn else times * statement.cap
            else:
                for inner in statement.blocks:
                    counts.update(self._count(inner))
        for store in [store for store in counts if store.slot in declared]:
            self._stores[store] += counts.pop(store)
        return counts

    def _solve(self) -> None:
        """Widens the slots' ranges, from nothing, until every store stays within them."""
        stores: dict[Slot, dict[Store, int]] = {
            slot: {} for slot in self._firsts if slot.kind is Kind.NUMBER
        }
        for store, times in self._stores.items():
            stores.setdefault(store.slot, {})[store] = times
        sources = {
            slot: reads_of([*self._firsts.get(slot, ()), *(store.args[0] for store in own)])
            for slot, own in stores.items()
        }
        widenings: Counter[Slot] = Counter()
        waiting = list(stores)
        while waiting:
            widened = {}
            for slot in waiting:
                found = hull(self.of_slot(slot), self._bound(slot, stores[slot]))
                if found != self.of_slot(slot):
                    widenings[slot] += 1
                    given_up = widenings[slot] > _MOST_WIDENINGS or found.places > _MOST_PLACES
                    widened[slot] = _declared(slot) if given_up else found
            self._slots |= widened
            self._known = {e: r for e, r in self._known.items() if e.reads.isdisjoint(widened)}
            waiting = [
                slot
                for slot in stores
                if not sources[slot].isdisjoint(widened) and self.of_slot(slot).places < inf
            ]

    def _bound(self, slot: Slot, stores: Mapping[Store, int]) -> Range:
        """What a slot can hold, if the others stay within their present ranges."""
        starts = [Range(0, 0, 0), *map(self.of, self._firsts.get(slot, ()))]
        fall, rise, places = 0.0, 0.0, 0.0
        for store, times in stores.items():
            value, *position = store.args
            anew, step = self._change(value, load(slot, *position))
            if anew:
                starts.append(anew)
            if step and times:
                fall, rise = fall + min(step.low, 0) * times, rise + max(step.high, 0) * times
                places = max(places, step.places)
        start, limit = hull(*starts), _declared(slot)
        low, high = max(start.low + fall, limit.low), min(start.high + rise, limit.high)
        return Range(low, high, max(start.places, places))

    def _change(self, value: Expr, old: Expr) -> Change:
        if value is old:
            return Change(None, Range(0, 0, 0))
        name = value.name if isinstance(value, Op) else ""
        if value.reads >= old.reads and (isinstance(value, Select) or name in ("min", "max")):
            sides = [self._change(side, old) for side in value.args[-2:]]
            return Change(*(_hull_of_any(part) for part in zip(*sides, strict=True)))
        if value.reads >= old.reads and name in ("add", "sub"):
            base, amount = value.args
            if name == "add" and not base.reads >= old.reads:
                base, amount = amount, base
            parts = self._change(base, old)
            return Change(*(part and _result(name, part, self.of(amount)) for part in parts))
        return Change(self.of(value), None)

    def of_slot(self, slot: Slot) -> Range:
        return self._slots.get(slot, Range(0, 0, 0))

    def of(self, expr: Expr) -> Range:
        if expr not in self._known:
            self._known[expr] = self._worked_out(expr)
        return self._known[expr]

    def _worked_out(self, expr: Expr) -> Range:
        if expr.kind is not Kind.NUMBER:
            return Range(expr.low, expr.high, 0)
        match expr:
            case Const(value=value) if isfinite(value):
                return Range(value, value, value.as_integer_ratio()[1].bit_length() - 1)
            case Lookup(table=table):
                return Range(expr.low, expr.high, places_of(table))
            case Load(slot=slot):
                return self.of_slot(slot)
            case Select(args=(_, then, otherwise)):
                return hull(self.of(then), self.of(otherwise))
            case Op(name=name):
                return _result(name, *map(self.of, expr.args))
        return Range(-inf, inf, inf)


def _declared(slot: Slot) -> Range:
    return Range(min(slot.low, 0), max(slot.high, 0), inf)


def _hull_of_any(ranges: Sequence[Range | None]) -> Range | None:
    return hull(*filter(None, ranges)) if any(ranges) else None


def _result(name: str, *args: Range) -> Range:
    low, high = OPERATORS[name].bounds(*((arg.low, arg.high) for arg in args))
    places = [arg.places for arg in args]
    if name in ("floor", "rint"):
        return Range(low, high, 0)
    if name in ("div", "pow"):
        return Range(low, high, inf)
    return Range(low, high, sum(places) if name == "mul" else max(places))
