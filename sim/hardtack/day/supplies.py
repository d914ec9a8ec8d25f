"""A party's stocks together: their names, what is needed of each, and what they weigh."""

from collections.abc import Collection
from functools import partial
from math import inf

import numpy as np

from hardtack.compiler.arithmetic import calculate, in_range
from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import MisuseError, Scope, SourceValue, Term, constant
from hardtack.day.context import as_number, as_truth
from hardtack.day.hours import Hours
from hardtack.day.markers import Gear
from hardtack.day.meal_days import MealDays
from hardtack.day.roster import Roster
from hardtack.day.stats import member_in
from hardtack.day.stocks import FOOD_KINDS, LEDGER, CarriedStock, usual_weights
from hardtack.day.world import World
from hardtack.errors import suggest
from hardtack.files.food import FOOD, goes_by_the_day
from hardtack.ir.grids import fixed
from hardtack.ir.substitution import Computation
from hardtack.ir.values import (
    ZERO,
    Expr,
    Slot,
    argument_slot,
    chosen,
    const,
    load,
    lookup,
    maximum,
    minimum,
    number,
    select,
    total,
)
from hardtack.language.syntax import Node

FOOD_LEDGER = dict(zip(LEDGER, ("gathered", "eaten", "wasted"), strict=True))
"""What formulas and tables call the entries of the food's ledger."""

DRIFT = 2e-12
"""The rounding error that a sum of a figure a day can gather in the longest trip, as a share."""


class Supplies:
    def __init__(self, roster: Roster, gear: Gear, world: World, hours: Hours) -> None:
        self.roster, self.gear, self.hours = roster, gear, hours
        self.context = context = roster.context
        self.builder, self._food, rules = context.builder, context.scenario.food, context.rules
        self.meal_days = {
            name: MealDays(roster, partial(self._need_on_the_march, name), world.context.day)
            for name in rules.stocks
            if goes_by_the_day(context.scenario, name)
        }
        """For each stock whose need depends on which day it is."""
        self.stocks = {
            name: CarriedStock(context, name, [context.party, *world.depositors(name)])
            for name in rules.stocks
            if name in (FOOD, self._food) or name in context.given
        }
        self.consumed = [
            name
            for name in self.stocks
            if name in (FOOD, self._food) or rules.stocks[name].need or rules.stocks[name].share
        ]
        """The stocks that are part of the meal. The rest are cargo."""
        self._by_formula = {
            name: Slot(f"{name} at the start", low=0, calm=True)
            for name in self.stocks
            if any(isinstance(each.value, str) for each in self._given(name))
        }
        """The starting amounts that formulas give."""
        self._declare_names()

    def _declare_names(self) -> None:
        context, symbols, food = self.context, self.context.symbols, self.food
        symbols.provide(need=partial(self.need, food.name), capacity=self.capacity)
        symbols.provide(self.change_instead, load=self.weight)
        for entry, name in FOOD_LEDGER.items():
            symbols.provide(self.change_instead, **{name: partial(load, food.today[entry])})
        symbols.names |= {"lb": Symbol(change=self.change), "full": Symbol()}
        symbols.prefixes |= {"carried": self._carried, "room": self._room, "full": self._full}
        for name in context.rules.stocks:
            symbol = Symbol(partial(self._amount, name), self.change, home="used in [stocks]")
            symbols.declare(name, context.pack.place("stocks", name), symbol)

    @property
    def change_instead(self) -> str:
        """The remedy for a script that changes a figure which follows from the stocks."""
        return f"Change a stock, as in {self._food} -= 2 or {self._food} -= 2 * need."

    @property
    def food(self) -> CarriedStock:
        """The stock that people eat."""
        return self.stocks[self._food]

    def _note_read(self, table: object, kinds: Collection[str]) -> None:
        """Notes that results rest on some entries of a table of weights or shelf lives."""
        scenario = self.context.scenario
        if isinstance(table, str):
            place, entries = scenario.value_place(table), scenario.values[table]
            places = (
                [place / k for k in kinds if k in entries] if isinstance(entries, dict) else [place]
            )
            self.context.compiler.note_read(SourceValue(None, at) for at in places)

    def lb(self, name: str, kind: str) -> Expr:
        self._note_read(self.context.rules.stocks[name].lb, [kind])
        return self.stocks[name].lb[kind]

    def _lb_found(self, kind: str, scope: Scope) -> Expr:
        """How many of a script's pounds make a ration. A bundle's weight may stand for a slot,
        so a built-in game keeps its own figure."""
        if scope.built_in and self._food == FOOD and self.context.rules.stocks[FOOD].bundle:
            self._note_read(FOOD_KINDS, [kind])
            return usual_weights(self.context).get(kind) or self.lb(FOOD, kind)
        return self.lb(self._food, kind)

    def pack_amounts(self) -> None:
        """Gives the party the starting amounts that are plain numbers."""
        context = self.context
        for name, stock in self.stocks.items():
            if name not in self._by_formula:
                stock.store(self.first(name), context.rules.stocks[name].kind)
        for kind, lb in context.party.food_lb.items():
            if kind not in self.food.lb:
                hint = suggest(kind, self.food.lb)
                raise context.place("food_lb", kind).wrong(lb, f"There is no such food. {hint}")
            pounds = [context.party_in(cell).food_lb[kind] for cell in context.batch.cells]
            given = lookup(np.array(pounds, float), context.batch.cell)
            self.food.store(given / self.lb(self._food, kind), kind)

    def pack_formulas(self) -> None:
        """Gives it the rest, whose formulas may read those amounts and its markers."""
        context = self.context
        for name, slot in self._by_formula.items():
            problem = f"{context.place(name)} gives no usable amount"
            self.builder.store(slot, in_range(self.builder, self._worked_out(name), problem))
            self.stocks[name].store(load(slot), context.rules.stocks[name].kind)

    def _given(self, name: str) -> list[SourceValue]:
        """The starting amount, as each cell writes it."""
        context, place = self.context, self.context.place(name)
        if name == FOOD:
            return context.written(FOOD)
        return [
            SourceValue(cell.review.extras.get(("party", context.index, name), 0.0), place)
            for cell in context.batch.cells
        ]

    def _worked_out(self, name: str) -> Expr:
        scope = Scope(self.context.place(name), address=name, narrated=False)
        return self.context.formula(self._given(name), scope, as_number)

    def first(self, name: str) -> Expr:
        """The starting amount of a stock."""
        context = self.context
        if name == self._food and context.scenario.probe.packs_by_argument == context.index:
            return number(load(argument_slot(0)))
        if name in self._by_formula:
            return load(self._by_formula[name])
        amounts = np.array([each.value for each in self._given(name)], float)
        return lookup(amounts, self.context.batch.cell)

    def _amount(self, name: str, scope: Scope) -> Term:
        return Term(self.stocks[name].held if name in self.stocks else ZERO)

    def need(self, name: str) -> Expr:
        """At today's meal. Nobody needs rations where another stock is the food."""
        if name == FOOD and self._food != FOOD:
            return ZERO
        return self.context.named("stocks", name, "need")

    def daily_need(self, name: str) -> Expr:
        """That of a day's march. A need that falls only on some days is spread over all."""
        if name in self.meal_days:
            return self.meal_days[name].daily_need()
        need = self._need_on_the_march(name)
        self.builder.add(need.block)
        return need.value

    def _need_on_the_march(self, name: str) -> Computation:
        """As it would be after a whole day's march at the party's pace."""
        with self.builder.capture() as block:
            value = self.need(name)
        need, marched = Computation(tuple(block), value), self.roster.position.marched
        if need.inputs.isdisjoint({self.hours.marched, self.roster.position.distance_at_dawn}):
            return need
        with self.builder.capture() as before:
            hours = self.hours.of_march()
        pace = self.context.by_party(lambda party: party.pace)
        need = need.substituted({marched: pace, load(self.hours.marched): hours})
        return Computation((*before, *need.block), need.value)

    def food_for(self, days: Expr) -> Expr:
        """Enough for the next meal, and for the rest of some days."""
        apart = self.meal_days[self._food].apart if self._food in self.meal_days else 1
        return self.daily_need(self._food) * (days + (apart - 1))

    def capacity(self) -> Expr:
        return self.context.named("day", "capacity")

    def limited_capacity(self) -> Expr | None:
        """The capacity, or None, with nothing built, if it has no limit."""
        with self.builder.capture() as block:
            capacity = self.capacity()
        if fixed(capacity) == inf:
            return None
        self.builder.add(block)
        return capacity

    def is_handy(self, name: str) -> Expr:
        return self.context.named("stocks", name, "handy", need=as_truth)

    def weight(self) -> Expr:
        for name, stock in self.stocks.items():
            self._note_read(self.context.rules.stocks[name].lb, stock.kinds)
        return total([*(stock.weight for stock in self.stocks.values()), *self.gear.weights()])

    def weight_on_the_march(self) -> Expr:
        """What the party would carry once it had left any excess behind."""
        return minimum(self.weight(), maximum(self.capacity(), total([*self.gear.weights()])))

    def room(self, name: str) -> Expr:
        """How much more of a stock the party could hold and carry."""
        rule, room = self.context.rules.stocks[name], const(inf)
        if rule.holds is not None:
            room = self.context.named("stocks", name, "holds") - self.stocks[name].held
        if (spare := self.spare_lb(name)) is not None:
            lb = self.lb(name, rule.kind)
            room = room if lb is ZERO else minimum(room, spare / lb)
        return maximum(room, 0)

    def spare_lb(self, name: str) -> Expr | None:
        """The weight of a stock that the party could add, if there is any limit."""
        if fixed(capacity := self.capacity()) == inf:
            return None
        spare = capacity - self.weight()
        for other in (stock for stock in self.stocks.values() if stock.name != name):
            spare += select(self.is_handy(other.name), other.weight, ZERO)
        return self.stocks[name].can_add(spare)

    def _carried(self, kind: str, scope: Scope) -> Term:
        if kind not in self.food.lb | self.stocks[FOOD].lb:
            raise MisuseError(
                f"There is no kind of food called {kind}. {suggest(kind, self.food.lb)}"
            )
        return Term(self.food.carried(kind))

    def _room(self, name: str, scope: Scope) -> Term:
        if name not in (stocks := self.context.rules.stocks):
            raise MisuseError(f"There is no stock called {name}. {suggest(name, stocks)}")
        return Term(self.room(name) if name in self.stocks else ZERO)

    def _full(self, name: str, scope: Scope) -> Term:
        rules, roster = self.context.rules, self.roster
        if self.context.compiler.resolver.meaning(name, scope.built_in).section == "stocks":
            return Term(self.first(name) if name in self.stocks else ZERO)
        if name not in (known := [*roster.tracks, *rules.stats]):
            raise MisuseError(f"There is no full.{name}. {suggest(name, known)}")
        return Term(roster.stats.stat(name, member_in(scope, f"full.{name}")))

    def change(self, line: Node, given: Term, scope: Scope, entry: str = "wasted") -> None:
        name, amount = self._food if line.value == "lb" else line.value, given.number
        if line.kind == "=":
            raise MisuseError(f"Add to it with `{line.value} += ...`, or take from it with `-=`.")
        if name not in self.stocks:
            return
        stock, rule, source = self.stocks[name], self.context.rules.stocks[name], scope.source
        is_food = name in (FOOD, self._food)
        kinds = source.food if is_food and source.food else constant(rule.kind)
        converts = source.converts if is_food else ()
        for kind in (*kinds.words, *converts):
            if kind not in stock.lb:
                hint = f"{suggest(kind, stock.lb)} A new kind needs a value {rule.lb}.{kind}."
                raise MisuseError(f"Its food, {kind}, has no weight. {hint}")
        if line.value == "lb":
            lb = chosen(kinds.expr, [self._lb_found(kind, scope) for kind in kinds.words])
            amount = calculate(self.builder, "/", amount, lb, where=scope.where)
        amount = in_range(self.builder, amount, f"{scope.where} It gives a negative amount")
        if line.kind == "-=":
            stock.spend(amount, entry, source.name, scope.member)
            return
        amount = self.builder.let("amount", amount)
        which = self.builder.let("kind", kinds.expr)
        for position, kind in enumerate(kinds.words):
            self._note_read(rule.keeps, [kind])
            with self.builder.when(which.equals(position)):
                if converts:
                    stock.convert(amount, converts, kind, scope.member)
                else:
                    stock.gain(amount, kind, source.name, scope.member)

    def put_away(self) -> None:
        """At the end of the night, throws out what has spoiled and what there is no room for."""
        for name, stock in self.stocks.items():
            stock.spoil()
            if self.context.rules.stocks[name].holds is not None:
                holds = self.context.named("stocks", name, "holds")
                stock.spend(maximum(stock.held - holds, 0), "wasted", "no room")
