"""One stock: how much of it a party or a place's store has, in which lots, and its ledger.

The ledger always balances: start + gained = used + paid + sold + wasted + stored + left. `stored`
is what a party has put into stores, less what its stops have drawn from them.
"""

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from math import inf
from typing import TypeGuard

import numpy as np
from numpy import ndarray

from hardtack.compiler.arithmetic import OPERATIONS
from hardtack.compiler.terms import EPS, Named, Scope, SourceValue, Term
from hardtack.day.context import CompileContext, as_term
from hardtack.errors import Place, suggest
from hardtack.files.food import FOOD
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Party
from hardtack.ir.values import (
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    lookup,
    maximum,
    minimum,
    op,
    total,
)
from hardtack.language.mentions import leading_from
from hardtack.language.syntax import bare_word

LEDGER = ("gained", "used", "wasted")
PAID, SOLD = "paid", "sold"
"""Entries that a ledger has only if a script pays with the stock, or a place buys it."""
FOOD_KINDS = "lb_per_ration"
"""The table whose keys are the kinds of food, where `rations` names no other."""
_LIGHTEST, _SHORTEST = 1e-6, 1


class CarriedStock:
    """Its amount is also kept by kind, and for a kind that spoils, in a ring with a lot a day."""

    def __init__(self, context: CompileContext, name: str, parties: Iterable[Party]) -> None:
        """It has room for every kind that some parties can come by."""
        self.context, self.builder, self.name = context, context.builder, name
        lb, keeps = _weights_and_lives(context, name)
        kinds = _kinds(context.scenario, name, parties, lb)
        rule = context.rules.stocks[name]
        cell = context.batch.cell
        self._bundle_lb = lookup(lb[rule.kind], cell) if rule.bundle and lb[rule.kind][0] else None
        self.lb = {kind: lookup(each / (rule.bundle or 1), cell) for kind, each in lb.items()}
        self.kinds, self.amount = kinds, Slot(name, low=0)
        self.gained: dict[str, Slot] = {}
        """By the activity, script or event that can add to it."""
        self.totals = {entry: Slot(f"{name} {entry}", low=0) for entry in LEDGER[1:]}
        self.totals["stored"] = Slot(f"{name} stored")
        self.today = {entry: Slot(f"{name} {entry} today", low=0) for entry in LEDGER}
        longest = max(cell.trip.max_days for cell in context.batch.cells)
        longest += max(each.start_day for each in context.scenario.trip.party) - 1
        lives = {kind: days[0] for kind, days in keeps.items()}
        spoils = [kind for kind in keeps if kind in kinds and lives[kind] <= longest]
        self._keeps = {kind: lookup(keeps[kind].astype(np.intp), cell) for kind in spoils}
        spoiling = sorted(spoils, key=lambda kind: (-lb[kind][0], kind))
        lasting = sorted({*kinds} - {*spoiling}, key=lambda k: (lives.get(k, inf), -lb[k][0], k))
        self._held = {kind: Slot(f"{kind} {name}") for kind in (*spoiling, *lasting)}
        """In the order that they go, among lots that spoil on the same day."""
        self._in_lots = len(self._held) > 1 or bool(self._keeps)
        self._rings = {
            kind: Slot(f"{kind} lots", low=0, length=1 << max(int(days.high) - 1, 3).bit_length())
            for kind, days in self._keeps.items()
        }
        self._nights = index_slot("nights", 1 << 20, uniform=True)

    @property
    def held(self) -> Expr:
        return load(self.amount)

    @property
    def can_spoil(self) -> bool:
        return bool(self._rings)

    def carried(self, kind: str) -> Expr:
        if kind not in self._held:
            return ZERO
        return load(self._held[kind]) if self._in_lots else self.held

    @property
    def weight(self) -> Expr:
        """A part of a bundle counts as a whole one."""
        return self._in_bundles(self._bare_weight, "ceil")

    @property
    def _bare_weight(self) -> Expr:
        return total([self.carried(kind) * self.lb[kind] for kind in self._held])

    def _in_bundles(self, lb: Expr, rounding: str) -> Expr:
        return (
            OPERATIONS[rounding](lb / self._bundle_lb) * self._bundle_lb if self._bundle_lb else lb
        )

    def can_add(self, spare: Expr) -> Expr:
        """The weight that it may gain, given the party's spare capacity."""
        if not self._bundle_lb:
            return spare
        return self._in_bundles(spare + self.weight, "floor") - self._bare_weight

    def _lot(self, kind: str, days_left: Expr) -> Expr:
        night = load(self._nights) + days_left
        return op("bits", night, index(self._rings[kind].length - 1))

    def _enter(self, entry: str, amount: Expr) -> None:
        if entry in (PAID, SOLD) and self.builder.live:
            self.totals.setdefault(entry, Slot(f"{self.name} {entry}", low=0))
        for ledger in (self.totals, self.today):
            if entry in ledger:
                self.builder.increase(ledger[entry], amount)

    def _narrate(self, kind: str, member: Expr | None, amount: Expr, **facts: str) -> None:
        self.context.narrate(kind, member, {"stock": self.name, **facts}, amount=amount)

    def store(self, amount: Expr, kind: str) -> None:
        """Adds an amount, without entering it in the ledger."""
        amount = self.builder.let("amount", amount)
        self.builder.increase(self.amount, amount)
        self._store_lot(amount, kind)

    def _store_lot(self, amount: Expr, kind: str, days_left: Expr | None = None) -> None:
        if self._in_lots and kind in self._held:
            self.builder.increase(self._held[kind], amount)
        if kind in self._rings:
            if days_left is None:
                with self.builder.each("days left", self._keeps[kind] - 1) as days:
                    self.builder.increase(self._rings[kind], amount, self._lot(kind, days))
            else:
                self.builder.increase(self._rings[kind], amount, self._lot(kind, days_left))

    def leave(self, wanted: Expr, store: "CarriedStock") -> Expr:
        """Puts up to an amount into a store, what keeps longest first. Returns how much."""
        amount = self._deduct(wanted, "stored")
        self._hand_over(amount, store._within_reach_of(self), freshest=True)
        return amount

    def take(
        self, wanted: Expr, store: "CarriedStock", most_lb: Expr | None, source: str | None
    ) -> Expr:
        """Draws up to an amount and a weight, soonest to spoil first. Returns how much.

        With a `source` it is a gain. Without, it counts against what was stored.
        """
        store = store._within_reach_of(self)
        if most_lb is not None and len({self.lb[kind] for kind in store._held}) > 1:
            wanted = minimum(wanted, store._draw(maximum(most_lb, 0), lb=True, counting=True))
        amount = store._deduct(wanted, "used")
        store._hand_over(amount, self)
        if source:
            self._enter_gain(amount, self.context.rules.stocks[self.name].kind, source)
        else:
            self._enter("stored", -amount)
        return amount

    def _within_reach_of(self, own: "CarriedStock") -> "CarriedStock":
        """The same store, with changes to it built into a party's code."""
        twin = copy(self)
        twin.context, twin.builder = own.context, own.builder
        return twin

    def _hand_over(self, amount: Expr, other: "CarriedStock", freshest: bool = False) -> None:
        assert self.kinds <= other.kinds
        self.builder.increase(other.amount, amount)
        self._draw(amount, into=other, freshest=freshest)

    def gain(self, amount: Expr, kind: str, source: str, member: Expr | None = None) -> None:
        amount = self.builder.let("amount", amount)
        self.store(amount, kind)
        self._enter_gain(amount, kind, source, member)

    def _enter_gain(self, amount: Expr, kind: str, source: str, member: Expr | None = None) -> None:
        if self.builder.live:
            self.builder.increase(self.gained.setdefault(source, Slot(source, low=0)), amount)
        self._enter("gained", amount)
        self._narrate("gain", member, amount, kind_of=kind, source=source)

    def remove(self, wanted: Expr, entry: str) -> Expr:
        """Takes up to an amount, under an entry of the ledger. Returns how much there was."""
        amount = self._deduct(wanted, entry)
        self._draw(amount)
        return amount

    def spend(self, wanted: Expr, entry: str, why: str, member: Expr | None = None) -> None:
        self._narrate("waste", member, self.remove(wanted, entry), why=why, entry=entry)

    def _deduct(self, wanted: Expr, entry: str) -> Expr:
        amount = self.builder.let("amount", minimum(wanted, self.held))
        self.builder.store(self.amount, self.held - amount)
        self._enter(entry, amount)
        return amount

    def _draw(
        self,
        wanted: Expr,
        kinds: Collection[str] | None = None,
        lb: bool = False,
        into: "CarriedStock | None" = None,
        freshest: bool = False,
        counting: bool = False,
    ) -> Expr:
        """Takes an amount or weight out of the lots, soonest to spoil first, then heaviest.

        `freshest` reverses that order. What goes `into` another stock keeps its kind and age.
        With `counting`, it only says how much that would be.
        """
        builder = self.builder
        chosen = [kind for kind in self._held if kinds is None or kind in kinds]
        chosen = [kind for kind in chosen if self.lb[kind] is not ZERO or not lb]
        if not self._in_lots:
            if into:
                into._store_lot(wanted, chosen[0])
            return wanted / (self.lb[chosen[0]] if lb else 1) if chosen else ZERO
        left, taken = builder.variable("left", wanted, 0), builder.variable("taken", ZERO, 0)

        def take(kind: str, days_left: Expr | None = None) -> None:
            lot, position = self._held[kind], []
            if days_left is not None:
                lot, position = self._rings[kind], [self._lot(kind, days_left)]
            weight = self.lb[kind] if lb else 1.0
            part = builder.let("part", minimum(load(lot, *position), load(left) / weight))
            if not counting:
                builder.store(lot, load(lot, *position) - part, *position)
                if position:
                    builder.store(self._held[kind], load(self._held[kind]) - part)
            builder.store(left, maximum(load(left) - part * weight, 0) if lb else load(left) - part)
            builder.increase(taken, part)
            if into:
                into._store_lot(part, kind, days_left)

        spoiling = [kind for kind in chosen if kind in self._rings]
        lasting = chosen[len(spoiling) :]
        if freshest:
            for kind in reversed(lasting):
                take(kind)
        if spoiling:
            longest = max(int(self._keeps[kind].high) for kind in spoiling)
            with builder.loop("days left", longest, load(left) > 0) as turn:
                days = index(longest - 1) - turn if freshest else turn
                for kind in spoiling:
                    with builder.when(days < self._keeps[kind]):
                        take(kind, days)
        if not freshest:
            for kind in lasting:
                take(kind)
        return load(taken)

    def convert(self, wanted: Expr, kinds: Collection[str], kind: str, member: Expr | None) -> None:
        """Turns up to an amount of some kinds into another kind."""
        amount = self.builder.let("amount", minimum(self._draw(wanted, kinds), self.held))
        self._store_lot(amount, kind)
        self._narrate("convert", member, amount, kind_of=kind)

    def shed(self, lb: Expr) -> None:
        """Leaves behind up to a weight, and any more that it takes to be rid of whole bundles."""
        if self._bundle_lb:
            lb = maximum(-self.can_add(-lb), 0)
        amount = self._deduct(self._draw(lb, lb=True), "wasted")
        self._narrate("waste", None, amount, why="more than it can carry")

    def spoil(self) -> None:
        """Throws out the lots whose last day this is."""
        for kind in [kind for kind in self._held if kind in self._rings]:
            ring, today = self._rings[kind], self._lot(kind, index(0))
            lot = self.builder.let("lot", load(ring, today))
            self.builder.store(ring, ZERO, today)
            self.builder.store(self._held[kind], load(self._held[kind]) - lot)
            self._narrate("waste", None, self._deduct(lot, "wasted"), why="spoiled")
        self.builder.increase(self._nights, 1)


def lots_outline(scenario: Scenario) -> object:
    """What sweep cells must have in common to keep the same lots, and use them in one order."""
    outline, formulas = list[object](), list[str]()

    def plain(name: object, least: float) -> Mapping[str, float]:
        table = _entries(scenario.values.get(name)) if isinstance(name, str) else {}
        numbers = {key: entry for key, entry in table.items() if _is_plain(entry, least)}
        if len(numbers) == len(table):
            return numbers
        formulas.append(str(name))
        return {}

    for name, stock in scenario.rules.stocks.items():
        lb, lives = plain(stock.lb, _LIGHTEST), plain(stock.keeps, _SHORTEST)
        lasting = {kind: days for kind, days in lives.items() if days > scenario.trip.max_days}
        kinds = _kinds(scenario, name, scenario.trip.party, lb) if lb else set()
        order = [kind for *_, kind in sorted((k in lives, -lb[k], k) for k in kinds)]
        outline.append(([*lb], [*lives], lasting, order, len({lb[k] for k in kinds}) > 1))
    named = sorted(leading_from(formulas, scenario.values)) if formulas else []
    return outline, [scenario.values.get(name) for name in named]


def _entries(written: object) -> Mapping[str, object]:
    return written if isinstance(written, dict) else {"": written}


def _is_plain(entry: object, least: float) -> TypeGuard[float]:
    return isinstance(entry, int | float) and not isinstance(entry, bool) and least <= entry < inf


def _weights_and_lives(
    context: CompileContext, name: str
) -> tuple[dict[str, ndarray], dict[str, ndarray]]:
    """By cell, the weight of a unit of each kind, and the days that some keep, with the first."""
    rule, place = context.rules.stocks[name], context.pack.place("stocks", name)
    if isinstance(rule.lb, str):
        weights = _numbers(context, rule.lb, place / "lb", _LIGHTEST)
    else:
        weights = {"": np.full(len(context.batch.cells), rule.lb, float)}
    lb = {kind or rule.kind: each for kind, each in weights.items()}
    keeps = _numbers(context, rule.keeps, place / "keeps", _SHORTEST) if rule.keeps else {}
    if name in (FOOD, context.scenario.food) and "" in weights:
        # One weight serves every kind of food that the rules know.
        known = _numbers(context, FOOD_KINDS, place / "lb", _LIGHTEST)
        lb = dict.fromkeys([rule.kind, *filter(None, known)], lb[rule.kind])
    for kind in (*keeps, rule.kind):
        if kind not in lb:
            at = context.scenario.value_place(str(rule.keeps)) if kind in keeps else place / "kind"
            raise at.error(f'has the kind "{kind}", which has no weight. {suggest(kind, lb)}')
    return lb, {kind: np.floor(each + EPS) for kind, each in keeps.items()}


def usual_weights(context: CompileContext) -> dict[str, Expr]:
    """Of a ration of each kind of food, whatever weight the stock has been given."""
    weights = _numbers(context, FOOD_KINDS, context.pack.place("stocks", FOOD), _LIGHTEST)
    return {kind: lookup(each, context.batch.cell) for kind, each in weights.items()}


def _numbers(context: CompileContext, name: str, place: Place, least: float) -> dict[str, ndarray]:
    """A named number, or table of numbers, that must be the same in every run of a cell."""
    scenario = context.scenario
    if name not in scenario.values:
        raise place.wrong(name, f"There is no such value. {suggest(name, scenario.values)}")
    written, place = scenario.values[name], scenario.value_place(name)
    numbers = {}
    for key, entry in _entries(written).items():
        at = place / key if key else place
        amount = _constant(context, SourceValue(entry, at))
        if not isinstance(amount, float) or not least <= amount < inf:
            raise at.wrong(entry, f"It must be a plain number of at least {least:g}.")
        own = (_entries(cell.values[name]).get(key) for cell in context.batch.cells)
        numbers[key] = np.array([n if _is_plain(n, least) else amount for n in own], float)
    return numbers


def _constant(context: CompileContext, entry: SourceValue) -> object:
    """A formula's value, or None if that can change, as any stock or party's marker can."""
    if not isinstance(entry.value, str):
        return entry.value
    rules = context.rules
    changing = [*rules.stocks, *(stock.share for stock in rules.stocks.values() if stock.share)]
    changing += [name for name, marker in rules.markers.items() if not marker.shared]
    names: dict[str, Named] = {name: Term(load(Slot(name))) for name in changing}
    scope = Scope(entry.place, names=names, results=dict.fromkeys(names, ()))
    with context.builder.capture(possible=False):
        return context.formula([entry], scope, as_term).fixed


def _kinds(
    scenario: Scenario, name: str, parties: Iterable[Party], lb: Collection[str]
) -> set[str]:
    """The kinds of a stock that some parties start with or can gather."""
    kinds, activities = {scenario.rules.stocks[name].kind}, scenario.rules.activities
    if name not in (FOOD, scenario.food):
        return kinds.intersection(lb)
    for party in parties:
        kinds.update(party.food_lb)
        for order in party.orders:
            if order.do in activities and (food := activities[order.do].food):
                plain = bare_word(food) if isinstance(food, str) else None
                if plain and plain in lb and plain not in scenario.values:
                    kinds.add(plain)
                else:  # a formula may give any kind
                    kinds.update(lb)
    return kinds.intersection(lb)
