"""The day's meal: how much of each need is met, and who has gone short."""

from collections.abc import Callable
from functools import partial

from hardtack.compiler.arithmetic import compare, in_range
from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import EPS, MisuseError, Scope, Term
from hardtack.day.stats import member_in
from hardtack.day.supplies import DRIFT, Supplies
from hardtack.files.food import FOOD
from hardtack.files.precedence import changed_in
from hardtack.ir.values import (
    ONE,
    ZERO,
    Expr,
    Slot,
    load,
    maximum,
    minimum,
    number,
    select,
    truth_slot,
)
from hardtack.language.syntax import Node


class Meals:
    def __init__(self, supplies: Supplies) -> None:
        self.supplies, self.roster = supplies, supplies.roster
        self.context = context = supplies.context
        self.builder, self._food, rules = context.builder, context.scenario.food, context.rules
        self.shares = {
            name: Slot(rules.stocks[name].share or f"{name}_share", low=0, high=1, calm=True)
            for name in supplies.consumed
        }
        """The share of each stock's need that the latest meal met."""
        self.fed = self.shares[FOOD]
        """That of `rations`, which stands for the food whichever stock that is."""
        self.short_days = {name: Slot(f"days short of {name}", low=0) for name in self.shares}
        self.starving_days = Slot("starving days", low=0)
        self.at_dawn = truth_slot("in the party at dawn", self.roster.size, calm=True)
        self._last_meal = Slot("share of the last meal", low=0, high=1, calm=True)
        self._meal_is_over, self._ate = truth_slot("the meal is over"), truth_slot("ate today")
        self._own_fed: Slot | None = None
        """How well each member has eaten, if the rules say that for themselves."""
        if (fed := rules.stocks[FOOD].share) and (
            rules.member.fed is not None or fed in changed_in(context.pack.tables)
        ):
            self._own_fed = Slot(fed, low=0, high=1, length=self.roster.size)
        self._declare_names()

    def _declare_names(self) -> None:
        context = self.context
        context.symbols.provide(self.supplies.change_instead, food_days=self._food_days)
        for name, rule in context.rules.stocks.items():
            if rule.share:
                change = self._set_fed if name == FOOD and self._own_fed else None
                symbol = Symbol(partial(self._share, name), change, home="a stock's share")
                symbol.remedy = f"The meal sets it. Change the stock, as in {name} -= 2."
                place = context.pack.place("stocks", name, "share")
                context.symbols.declare(rule.share, place, symbol)

    @property
    def are_eaten_apart(self) -> bool:
        return self._own_fed is not None

    def start(self) -> None:
        """The party sets out well fed."""
        for slot in (*self.shares.values(), self._last_meal):
            self.builder.store(slot, ONE)
        if self._own_fed:
            with self.roster.everyone(dead_too=True) as member:
                self.builder.store(self._own_fed, ONE, member)

    def share(self, name: str, member: Expr | None) -> Expr:
        """A member who needs none of a stock has had their fill of it."""
        if name not in self.supplies.stocks:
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

    def _food_days(self) -> Expr:
        """Where meals are days apart, the last one lasts until the next."""
        days = self.supplies.food.held / maximum(self.supplies.daily_need(self._food), EPS)
        meals = self.supplies.meal_days.get(self._food)
        if not meals or meals.apart == 1:
            return days
        return days + meals.days_before_the_next(load(self._meal_is_over)) * load(self._last_meal)

    def count_heads(self) -> None:
        """Notes who is in the party at dawn, and so is paid for the day and shares its meal."""
        if self._food in self.supplies.meal_days:
            self.builder.store(self._meal_is_over, False)
        with self.roster.everyone(dead_too=True) as member:
            self.builder.store(self.at_dawn, self.roster.lives(member), member)

    def need_tonight(self, name: str) -> Expr:
        """With the share of any who have left the party since dawn."""
        builder, roster = self.builder, self.roster
        if not (roster.moves or self.context.scenario.code):
            return self.supplies.need(name)

        def has_left(member: Expr) -> Expr:
            return load(self.at_dawn, member) & load(roster.away, member)

        def seat(at_table: bool) -> None:
            with roster.everyone(dead_too=True) as member, builder.when(has_left(member)):
                builder.store(roster.living, at_table, member)

        need = builder.variable("need", self.supplies.need(name))
        leavers = roster.across("leavers", "total", lambda m: number(has_left(m)), dead_too=True)
        with builder.when(leavers > 0):
            seat(True)
            builder.store(need, self.supplies.need(name))
            seat(False)
        return load(need)

    def eat(self, policy: Callable[[], Expr]) -> None:
        """The meal. `policy` builds the share of it that the party chooses to eat."""
        for name in self.shares:
            if name == self._food:
                self._note_fed(self._serve(name, policy), load(self.shares[name]))
            elif name != FOOD:
                self._serve(name)
        if self._own_fed:
            self._feed_each(self._own_fed)

    def _serve(self, name: str, policy: Callable[[], Expr] | None = None) -> Expr:
        """Uses up one stock's part of the meal. Returns the need."""
        context, builder, stock = self.context, self.builder, self.supplies.stocks[name]
        place = context.pack.place("stocks", name)
        need = in_range(builder, self.need_tonight(name), f"{place / 'need'} is negative")
        need = builder.let("need", need)
        use, place = context.number("stocks", name, "use"), place / "use"
        if policy:
            use, place = use * policy(), context.place("eat")
        use = in_range(builder, use, f"{place} must be from 0 to 1, but is not", 1)
        wanted = builder.let("wanted", need * use)
        slack = load(stock.totals["used"]) * DRIFT
        scraps = select(stock.held > slack, stock.held, ZERO)
        served = select(stock.held + slack >= wanted, wanted, scraps)
        builder.store(self.shares[name], select(need > 0, served / need, ONE))
        used, share = stock.remove(wanted, "used"), load(self.shares[name])
        context.narrate("meal", None, {"stock": name}, amount=used, need=need, share=share)
        if name != FOOD:
            self._count_shortage(name)
        return need

    def _note_fed(self, need: Expr, share: Expr) -> None:
        """A meal that comes only on some days feeds or starves the party until the next."""
        if self._food in self.supplies.meal_days:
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
        member = member_in(scope, line.value)
        now = self.context.scripts.changed(line, Term(load(self._own_fed, member)), amount, scope)
        self._feed(self._own_fed, member, now.number)

    def end_the_night(self) -> None:
        """Where members eat apart, the party has eaten as well as the worst fed of them."""
        if fed := self._own_fed:
            with self.builder.when(load(self._ate)):
                worst = self.roster.across("worst fed", "lowest", partial(load, fed), dead_too=True)
                self.builder.store(self.fed, worst)
                self._count_shortage(FOOD)
                self.builder.store(self._ate, False)
