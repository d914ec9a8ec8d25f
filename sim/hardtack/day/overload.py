"""What a party leaves behind when it has more than it can carry."""

from collections.abc import Callable, Iterable
from functools import partial

from hardtack.compiler.arithmetic import compare
from hardtack.compiler.terms import EPS, Term, constant
from hardtack.day.stocks import CarriedStock
from hardtack.day.supplies import Supplies
from hardtack.files.food import comes_and_goes
from hardtack.ir.values import (
    ONE,
    ZERO,
    Expr,
    Slot,
    maximum,
    minimum,
    select,
    total,
)


class Overload:
    def __init__(self, supplies: Supplies) -> None:
        self.supplies, self.context, self.builder = supplies, supplies.context, supplies.builder
        self.left_behind = Slot("weight left behind", low=0)
        """What was too heavy to carry, and could not be had again on the spot."""

    def shed(self) -> None:
        """What is handy goes first, then cargo, and then some of all that is needed."""
        builder, supplies = self.builder, self.supplies
        if (capacity := supplies.limited_capacity()) is None:
            return
        with builder.when(compare(supplies.weight(), ">", capacity)):
            self._shed_first(supplies.is_handy, supplies.stocks)
            before = builder.let("before", supplies.weight())
            last = partial(comes_and_goes, self.context.scenario)
            self._shed_first(self._cargo, sorted(supplies.stocks, key=last))
            self._shed_evenly(builder.let("capacity", supplies.capacity()))
            builder.increase(self.left_behind, maximum(before - supplies.weight(), 0))

    def _shed_first(self, goes_first: Callable[[str], Expr], names: Iterable[str]) -> None:
        supplies = self.supplies
        for name in names:
            with self.builder.when(goes_first(name)):
                supplies.stocks[name].shed(maximum(supplies.weight() - supplies.capacity(), 0))

    def _cargo(self, name: str) -> Expr:
        """A stock that is needed only on some days is judged as on one of those."""
        context, supplies = self.context, self.supplies
        if name in supplies.meal_days:
            need = select((today := supplies.need(name)) > 0, today, ONE)
        else:
            need = supplies.daily_need(name)
        names = {"need": Term(need), "this_stock": constant(name)}
        return context.truth("day", "cargo", names=names, narrated=False)

    def _shed_evenly(self, capacity: Expr) -> None:
        """Cuts the load to a capacity, so that what is kept lasts as many days as it can."""
        let, supplies, stocks = self.builder.let, self.supplies, [*self.supplies.stocks.values()]
        room = capacity
        for weight in supplies.gear.weights():
            room = let("capacity", maximum(room - weight, 0))
        weights = [let("weight", stock.weight) for stock in stocks]
        kept = self._shares_of(room, stocks, weights) if len(stocks) > 1 else weights
        excess = maximum(total(kept) - room, 0)
        bundled = any(self.context.rules.stocks[stock.name].bundle for stock in stocks)
        for stock, weight, share in zip(stocks, weights, kept, strict=True):
            more = let("more", minimum(share, excess))
            cut = weight - share + more
            if bundled:  # whole bundles that have gone already may have made room for the rest
                cut = minimum(cut, supplies.weight() - capacity)
            stock.shed(maximum(cut, 0))
            excess = excess - more

    def _shares_of(self, room: Expr, stocks: list[CarriedStock], weights: list[Expr]) -> list[Expr]:
        """The weight of each stock to keep, so that all that are cut last equally long."""
        let, a_day = self.builder.let, list[Expr]()
        for stock, weight in zip(stocks, weights, strict=True):
            need = maximum(self.supplies.daily_need(stock.name), 0)
            a_day.append(let("daily", weight / maximum(stock.held, EPS) * need))
        each = range(len(stocks))
        uncut = [a_day[n] <= 0 for n in each]
        # In each round, any that would run out within the days reached are left uncut.
        for _ in stocks:
            spare = room - total([select(uncut[n], weights[n], ZERO) for n in each])
            eaten = total([select(uncut[n], ZERO, a_day[n]) for n in each])
            days = let("days", maximum(spare, 0) / maximum(eaten, EPS))
            uncut = [uncut[n] | (weights[n] <= days * a_day[n]) for n in each]
        return [select(uncut[n], weights[n], days * a_day[n]) for n in each]
