"""A party's stocks together: their names, the meal, and how much can be carried."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from math import inf

import numpy as np

from hardtack.compiler.arithmetic import calculate, compare, in_range
from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import EPS, MisuseError, Scope, SourceValue, Term, constant
from hardtack.day.context import as_number, as_truth
from hardtack.day.markers import Gear
from hardtack.day.meal_days import MealDays
from hardtack.day.roster import Roster
from hardtack.day.stocks import LEDGER, CarriedStock
from hardtack.errors import suggest
from hardtack.files.food import goes_by_the_day
from hardtack.files.precedence import changed_in
from hardtack.files.review import FOOD
from hardtack.files.scenario_schema import Party
from hardtack.ir.grids import fixed
from hardtack.ir.values import (
    ONE,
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
    truth_slot,
)
from hardtack.language.syntax import Node

FOOD_LEDGER = dict(zip(LEDGER, ("gathered", "eaten", "wasted"), strict=True))
"""What formulas and tables call the entries of the food's ledger."""

DRIFT = 2e-12
"""The rounding error that a sum of a figure a day can gather in the longest trip, as a share."""


class Supplies:
    def __init__(self, roster: Roster, gear: Gear, worlds_day: Slot) -> None:
        self.gear = gear
        self.roster, self.context, self.builder = roster, roster.context, roster.builder
        symbols = self.context.symbols
        self._food = food = self.context.scenario.food
        self._meal_days = {
            name: MealDays(roster, name, worlds_day)
            for name in self.context.rules.stocks
            if goes_by_the_day(self.context.scenario, name)
        }
        self._last_meal = Slot("share of the last meal", low=0, high=1, calm=True)
        self._meal_is_over = truth_slot("the meal is over")
        symbols.provide(need=lambda: self.need(food), load=self.weight, capacity=self.capacity)
        symbols.provide(food_days=self._food_days)
        for entry, name in FOOD_LEDGER.items():
            symbols.provide(**{name: lambda entry=entry: load(self.food.today[entry])})
        symbols.names |= {"lb": Symbol(change=self.change), "full": Symbol()}
        symbols.prefixes |= {"carried": self._carried, "room": self._room, "full": self._full}
        self.stocks: dict[str, CarriedStock] = {}
        self.shares: dict[str, Slot] = {}
        """The share of each stock's need that the latest meal met. Cargo has none.

        That of `rations` is `fed`, whichever stock is the food.
        """
        self.short_days: dict[str, Slot] = {}
        self.starving_days = Slot("starving days", low=0)
        self.left_behind = Slot("weight left behind", low=0)
        """What was too heavy to carry, and could not be had again on the spot."""
        self._by_formula: dict[str, Slot] = {}
        """The starting amounts that formulas give."""
        self._own_fed: Slot | None = None
        """How well each member has eaten, if the rules say that for themselves."""
        self._ate = truth_slot("ate today")
        self.at_dawn = truth_slot("in the party at dawn", roster.size, calm=True)

    def declare_stocks(self, depositors: Callable[[str], Sequence[Party]]) -> None:
        """`depositors` gives the parties whose kinds of a stock this one may find in a store."""
        context = self.context
        for name in context.rules.stocks:
            symbol = Symbol(partial(self._amount, name), self.change, home="used in [stocks]")
            context.symbols.declare(name, context.pack.place("stocks", name), symbol)
        for name, rule in context.rules.stocks.items():
            if rule.share:
                symbol = Symbol(partial(self._share, name), home="a stock's share")
                if name == FOOD and (
                    context.rules.member.fed is not None
                    or rule.share in changed_in(context.pack.tables)
                ):
                    self._own_fed = Slot(rule.share, low=0, high=1, length=self.roster.size)
                    symbol.change = self._set_fed
                context.symbols.declare(
                    rule.share, context.pack.place("stocks", name, "share"), symbol
                )
            is_had = name in (FOOD, self._food) or name in context.given
            if is_had:
                self.stocks[name] = CarriedStock(context, name, [context.party, *depositors(name)])
                if any(isinstance(each.value, str) for each in self._given(name)):
                    self._by_formula[name] = Slot(f"{name} at the start", low=0, calm=True)
            if name in (FOOD, self._food) or (is_had and (rule.need or rule.share)):
                self.shares[name] = Slot(rule.share or f"{name}_share", low=0, high=1, calm=True)
                self.short_days[name] = Slot(f"days short of {name}", low=0)

    @property
    def eats_apart(self) -> bool:
        return self._own_fed is not None

    @property
    def food(self) -> CarriedStock:
        """The stock that people eat."""
        return self.stocks[self._food]

    @property
    def fed(self) -> Slot:
        return self.shares[FOOD]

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

    def start(self, between: Callable[[], None]) -> None:
        """Plain amounts come first, then what `between` builds, then formulas of both."""
        context = self.context
        for name, stock in self.stocks.items():
            if name not in self._by_formula:
                stock.store(self.first(name), context.rules.stocks[name].kind)
        for slot in (*self.shares.values(), self._last_meal):
            self.builder.store(slot, ONE)
        if self._own_fed:
            with self.roster.everyone(dead_too=True) as member:
                self.builder.store(self._own_fed, ONE, member)
        for kind, lb in context.party.food_lb.items():
            if kind not in self.food.lb:
                hint = suggest(kind, self.food.lb)
                raise context.place("food_lb", kind).wrong(lb, f"There is no such food. {hint}")
            given = context.by_party(lambda party: party.food_lb[kind])  # noqa: B023
            self.food.store(given / self.lb(self._food, kind), kind)
        between()
        for name, slot in self._by_formula.items():
            problem = f"{context.place(name)} gives no usable amount"
            self.builder.store(slot, in_range(self.builder, self._worked_out(name), problem))
            self.stocks[name].store(load(slot), context.rules.stocks[name].kind)

    def _given(self, name: str) -> list[SourceValue]:
        """The starting amount, as each cell writes it."""
        context, place = self.context, self.context.place(name)
        if name == FOOD:
            return [
                SourceValue(context.party_in(cell).rations, place) for cell in context.batch.cells
            ]
        return [
            SourceValue(cell.review.extras.get(("party", context.index, name), 0.0), place)
            for cell in context.batch.cells
        ]

    def _worked_out(self, name: str) -> Expr:
        scope = Scope(self.context.place(name), address=name, narrated=False)
        return self.context.formula(self._given(name), scope, as_number)

    def first(self, name: str) -> Expr:
        """The starting amount of a stock."""
        if (
            name == self._food
            and self.context.scenario.probe.packs_by_argument == self.context.index
        ):
            return number(load(argument_slot(0)))
        if name in self._by_formula:
            return load(self._by_formula[name])
        amounts = np.array([each.value for each in self._given(name)], float)
        return lookup(amounts, self.context.batch.cell)

    def _amount(self, name: str, scope: Scope) -> Term:
        return Term(self.stocks[name].held if name in self.stocks else ZERO)

    def share(self, name: str, member: Expr | None) -> Expr:
        """A member who needs none of a stock has had their fill of it."""
        if name not in self.stocks:
            return ONE
        if member is None:
            return load(self.shares[name])
        if name == FOOD and self._own_fed:
            return load(self._own_fed, member)
        return self._served(name, member)

    def _served(self, name: str, member: Expr) -> Expr:
        stock = self._food if name == FOOD else name
        own = self.context.named("stocks", stock, "member_need", member=member)
        return select(own > 0, load(self.shares[name]), ONE)

    def _share(self, name: str, scope: Scope) -> Term:
        return Term(self.share(name, scope.member))

    def need(self, name: str) -> Expr:
        """At today's meal. Nobody needs rations where another stock is the food."""
        return ZERO if name == FOOD != self._food else self.context.named("stocks", name, "need")

    def daily_need(self, name: str) -> Expr:
        """A need that falls only on some days is spread over all."""
        return self._meal_days[name].daily_need() if name in self._meal_days else self.need(name)

    def _food_days(self) -> Expr:
        """Where meals are days apart, the last one lasts until the next."""
        days = self.food.held / maximum(self.daily_need(self._food), EPS)
        meals = self._meal_days.get(self._food)
        if not meals or meals.apart == 1:
            return days
        return days + meals.days_before_the_next(load(self._meal_is_over)) * load(self._last_meal)

    def food_for(self, days: Expr) -> Expr:
        """Enough for the next meal, and for the rest of some days."""
        apart = self._meal_days[self._food].apart if self._food in self._meal_days else 1
        return self.daily_need(self._food) * (days + (apart - 1))

    def capacity(self) -> Expr:
        return self.context.named("day", "capacity")

    def _handy(self, name: str) -> Expr:
        return self.context.named("stocks", name, "handy", need=as_truth)

    def weight(self) -> Expr:
        for name, stock in self.stocks.items():
            self._note_read(self.context.rules.stocks[name].lb, stock.kinds)
        return total([*(stock.weight for stock in self.stocks.values()), *self.gear.weights()])

    def room(self, name: str) -> Expr:
        """How much more of a stock the party could hold and carry."""
        rule, room = self.context.rules.stocks[name], const(inf)
        if rule.holds is not None:
            room = self.context.named("stocks", name, "holds") - self.stocks[name].held
        if (spare := self.spare_lb(name)) is not None and (
            lb := self.lb(name, rule.kind)
        ) is not ZERO:
            room = minimum(room, spare / lb)
        return maximum(room, 0)

    def spare_lb(self, name: str) -> Expr | None:
        """The weight of a stock that the party could add, if there is any limit."""
        if fixed(capacity := self.capacity()) == inf:
            return None
        spare = capacity - self.weight()
        for other in (stock for stock in self.stocks.values() if stock.name != name):
            spare += select(self._handy(other.name), other.weight, ZERO)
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
        return Term(roster.stat(name, roster.one(f"full.{name}", scope)))

    def change(self, line: Node, given: Term, scope: Scope, entry: str = "wasted") -> None:
        name, amount = self._food if line.value == "lb" else line.value, given.number
        if line.kind == "=":
            raise MisuseError(f"Add to it with `{line.value} += ...`, or take from it with `-=`.")
        if name not in self.stocks:
            return
        stock, rule, source = self.stocks[name], self.context.rules.stocks[name], scope.source
        is_food = name in (FOOD, self._food)
        kinds = (is_food and source.food) or constant(rule.kind)
        converts = source.converts if is_food else ()
        for kind in (*kinds.words, *converts):
            if kind not in stock.lb:
                hint = f"{suggest(kind, stock.lb)} A new kind needs a value {rule.lb}.{kind}."
                raise MisuseError(f"Its food, {kind}, has no weight. {hint}")
        if line.value == "lb":
            lb = chosen(kinds.expr, [self.lb(name, kind) for kind in kinds.words])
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

    def count_heads(self) -> None:
        """Notes who is in the party at dawn, and so is paid for the day and shares its meal."""
        if self._food in self._meal_days:
            self.builder.store(self._meal_is_over, False)
        with self.roster.everyone(dead_too=True) as member:
            self.builder.store(self.at_dawn, self.roster.lives(member), member)

    def need_tonight(self, name: str) -> Expr:
        """With the share of any who have left the party since dawn."""
        builder, roster = self.builder, self.roster
        if not (roster.moves or self.context.scenario.code):
            return self.need(name)

        def has_left(member: Expr) -> Expr:
            return load(self.at_dawn, member) & load(roster.away, member)

        def seat(at_table: bool) -> None:
            with roster.everyone(dead_too=True) as member, builder.when(has_left(member)):
                builder.store(roster.living, at_table, member)

        need = builder.variable("need", self.need(name))
        leavers = roster.across("leavers", "total", lambda m: number(has_left(m)), dead_too=True)
        with builder.when(leavers > 0):
            seat(True)
            builder.store(need, self.need(name))
            seat(False)
        return load(need)

    def eat(self, policy: Callable[[], Expr]) -> None:
        """The meal. `policy` builds the share of it that the party chooses to eat."""
        context, builder = self.context, self.builder
        for name in self.shares:
            if name == FOOD != self._food:
                continue
            stock, place = self.stocks[name], context.pack.place("stocks", name)
            need = builder.let(
                "need", in_range(builder, self.need_tonight(name), f"{place / 'need'} is negative")
            )
            use, place = context.number("stocks", name, "use"), place / "use"
            if name == self._food:
                use, place = use * policy(), context.place("eat")
            wanted = builder.let(
                "wanted",
                need * in_range(builder, use, f"{place} must be from 0 to 1, but is not", 1),
            )
            slack = load(stock.totals["used"]) * DRIFT
            served = select(
                stock.held + slack >= wanted, wanted, select(stock.held > slack, stock.held, ZERO)
            )
            builder.store(self.shares[name], select(need > 0, served / need, ONE))
            used, share = stock.remove(wanted, "used"), load(self.shares[name])
            context.narrate("meal", None, {"stock": name}, amount=used, need=need, share=share)
            if name != FOOD:
                self._count_shortage(name)
            if name == self._food:
                self._note_fed(need, share)
        if self._own_fed:
            self._feed_each(self._own_fed)

    def _note_fed(self, need: Expr, share: Expr) -> None:
        """A meal that comes only on some days feeds or starves the party until the next."""
        if self._food in self._meal_days:
            self.builder.store(self._last_meal, select(need > 0, share, load(self._last_meal)))
            self.builder.store(self.fed, load(self._last_meal))
            self.builder.store(self._meal_is_over, True)
        elif self._food != FOOD:
            self.builder.store(self.fed, share)
        if not self._own_fed:
            self._count_shortage(FOOD)

    def feed_all(self, share: Expr) -> None:
        """Overrules the pack's own way of saying who has eaten, if it has one."""
        if self._own_fed and self.context.rules.member.fed is not None:
            with self.roster.everyone() as member:
                self.builder.store(self._own_fed, share, member)

    def _count_shortage(self, name: str) -> None:
        with self.builder.when(compare(load(self.shares[name]), "<", 1)):
            self.builder.increase(self.short_days[name], 1)
            if name == FOOD:
                self.builder.increase(
                    self.starving_days, number(self.context.truth("day", "starving"))
                )

    def _feed_each(self, fed: Slot) -> None:
        context, builder = self.context, self.builder
        builder.store(self._ate, True)
        with self.roster.everyone(dead_too=True) as member:
            builder.store(
                fed, select(self.roster.lives(member), self._served(FOOD, member), ONE), member
            )
        if context.rules.member.fed is not None:
            with self.roster.everyone() as member:
                self._feed(fed, member, context.number("member", "fed", member=member))

    def _feed(self, fed: Slot, member: Expr, share: Expr) -> None:
        share = self.builder.let("share", minimum(maximum(share, 0), 1))
        self.context.narrate(
            "change", member, {"name": fed.name}, before=load(fed, member), value=share
        )
        self.builder.store(fed, share, member)

    def _set_fed(self, line: Node, amount: Term, scope: Scope) -> None:
        assert self._own_fed
        if scope.source.section not in ("night", "bedtime"):
            raise MisuseError(
                f"The meal sets {line.value} afresh. Change it under [night], or give [member] fed."
            )
        member = self.roster.one(line.value, scope)
        now = self.context.scripts.changed(line, Term(load(self._own_fed, member)), amount, scope)
        self._feed(self._own_fed, member, now.number)

    def put_away(self) -> None:
        """At the end of the night, throws out what has spoiled and what there is no room for.

        Where members eat apart, the party has eaten as well as the worst fed of them.
        """
        if fed := self._own_fed:
            with self.builder.when(load(self._ate)):
                worst = self.roster.across("worst fed", "lowest", partial(load, fed), dead_too=True)
                self.builder.store(self.fed, worst)
                self._count_shortage(FOOD)
                self.builder.store(self._ate, False)
        for name, stock in self.stocks.items():
            stock.spoil()
            if self.context.rules.stocks[name].holds is not None:
                holds = self.context.named("stocks", name, "holds")
                stock.spend(maximum(stock.held - holds, 0), "wasted", "no room")

    def lighten(self) -> None:
        """Leaves behind whatever is over the capacity."""
        builder, stocks = self.builder, list(self.stocks.values())
        with builder.capture() as asking:
            capacity = self.capacity()
        if fixed(capacity) == inf:
            return
        builder.add(asking)
        with builder.when(compare(self.weight(), ">", capacity)):
            self._shed_first(self._handy)
            before = builder.let("before", self.weight())
            self._shed_first(self._cargo)
            self._shed_evenly(stocks, builder.let("capacity", self.capacity()))
            builder.increase(self.left_behind, maximum(before - self.weight(), 0))

    def _shed_first(self, goes_first: Callable[[str], Expr]) -> None:
        for stock in self.stocks.values():
            with self.builder.when(goes_first(stock.name)):
                stock.shed(maximum(self.weight() - self.capacity(), 0))

    def _cargo(self, name: str) -> Expr:
        """A stock that is needed only on some days is judged as on one of those."""
        context, need = self.context, self.need(name)
        if name in self._meal_days:
            need = select(need > 0, need, ONE)
        names = {"need": Term(need), "this_stock": constant(name)}
        return context.truth("day", "cargo", names=names, narrated=False)

    def _shed_evenly(self, stocks: list[CarriedStock], capacity: Expr) -> None:
        """Cuts the load to a capacity, so that what is kept lasts as many days as it can."""
        let, limit = self.builder.let, capacity
        for weight in self.gear.weights():
            capacity = let("capacity", maximum(capacity - weight, 0))
        bundled = any(self.context.rules.stocks[stock.name].bundle for stock in stocks)
        kept = weights = [let("weight", stock.weight) for stock in stocks]
        if len(stocks) > 1:
            daily = [
                let(
                    "daily",
                    weight / maximum(stock.held, EPS) * maximum(self.daily_need(stock.name), 0),
                )
                for stock, weight in zip(stocks, weights, strict=True)
            ]
            whole, both = [each <= 0 for each in daily], list(zip(weights, daily, strict=True))
            for (
                _
            ) in stocks:  # each round, those that run out within the days reached are kept whole
                spare = capacity - total(
                    [select(k, w, ZERO) for k, (w, _) in zip(whole, both, strict=True)]
                )
                eaten = total([select(k, ZERO, d) for k, (_, d) in zip(whole, both, strict=True)])
                days = let("days", maximum(spare, 0) / maximum(eaten, EPS))
                whole = [k | (w <= days * d) for k, (w, d) in zip(whole, both, strict=True)]
            kept = [select(k, w, days * d) for k, (w, d) in zip(whole, both, strict=True)]
        excess = maximum(total(kept) - capacity, 0)
        for stock, weight, share in zip(stocks, weights, kept, strict=True):
            more = let("more", minimum(share, excess))
            cut = weight - share + more
            # Whole bundles that have gone already may have made room for the rest.
            stock.shed(maximum(minimum(cut, self.weight() - limit) if bundled else cut, 0))
            excess = excess - more
