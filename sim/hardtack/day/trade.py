"""Buying, selling and hiring at a place. The pack says how much, and does the paying."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

from hardtack.compiler.arithmetic import OPERATIONS, in_range
from hardtack.compiler.terms import EPS, Named, Scope, Source, SourceValue, Term
from hardtack.day.context import as_number
from hardtack.day.harm import Harm
from hardtack.day.stocks import SOLD, CarriedStock
from hardtack.day.supplies import Supplies
from hardtack.files.land_schema import Site
from hardtack.ir.statements import Call
from hardtack.ir.values import (
    TRUE,
    ZERO,
    Expr,
    Slot,
    const,
    load,
    maximum,
    minimum,
    select,
    truth_slot,
)
from hardtack.language.syntax import Node

RESUPPLY = "resupply"
_PAYING = Source(RESUPPLY, "pay", "route")
_SELLING = Source("sales", "sales", "route")
_HIRING = Source("hiring", "hiring", "route")
_STORE = -1
"""Stands for a stop's `take`, among the layers of sites that make offers."""
OnTaken = Callable[[Expr], None]


@dataclass
class Offer:
    """Something that a party may take at a place. The offer stands for as long as it is there."""

    trade: "Trade"
    name: str
    left: Slot
    is_sold: bool
    take: Call
    """Takes what is `left`, as far as the trade's `room` allows."""
    is_withdrawal: bool = False
    """Whether it is a stop's `take`."""

    def open(self, amount: Expr) -> None:
        self.trade.builder.store(self.left, maximum(amount, 0))
        self._take(None)

    def take_more(self, if_sold: Expr, room: Expr | None) -> None:
        """Where it is sold, at least so much is on offer. With `room`, no more is wanted."""
        builder = self.trade.builder
        if self.is_sold:
            builder.store(self.left, maximum(load(self.left), if_sold))
        with builder.when(load(self.left) > EPS):
            self._take(room, only_if_room=True)

    def _take(self, room: Expr | None, only_if_room: bool = False) -> None:
        trade, builder = self.trade, self.trade.builder
        builder.store(trade.room, trade.room_for(self.name) if room is None else room)
        builder.store(trade.is_carried, room is None)
        builder.branch(load(trade.room) > EPS if only_if_room else TRUE, [self.take])


class Trade:
    def __init__(self, supplies: Supplies, harm: Harm, layers: int) -> None:
        """A node may have so many `layers` of sites, each with its own offers."""
        self.supplies, self.harm = supplies, harm
        self.context, self.builder = supplies.context, supplies.builder
        self.room, self.is_carried = Slot("room", low=0, high=inf), truth_slot("to be carried")
        """How much the party could take now, and whether that is to carry away or to eat."""
        self._left = {
            (name, source): Slot(f"{name} on offer", low=0, high=inf)
            for name in (*supplies.stocks, *sorted(self.context.given))
            for source in (*range(layers), _STORE)
        }

    def deals_in(self, name: str) -> bool:
        """Whether the party has any use for something on offer."""
        return name in self.supplies.stocks or name in self.context.given

    def close_offers(self, only: str | None = None) -> None:
        """Of one stock, or of all. Only those of meals outlast the moment."""
        for (name, _), slot in self._left.items():
            if name in self.supplies.consumed and only in (None, name):
                self.builder.store(slot, ZERO)

    def room_for(self, name: str) -> Expr:
        if name in self.supplies.stocks:
            return self.supplies.room(name)
        if self.context.rules.markers[name].max is None:
            return const(inf)
        read = self.context.symbols.declared["markers", name].read
        held = read(self.context.scope("markers", name, "max")).number if read else ZERO
        return maximum(self.context.named("markers", name, "max") - held, 0)

    def offered(self, sites: Sequence[Site], name: str, scope: Scope) -> Expr:
        """How much a site offers, as each cell writes it. Below 0, the party leaves that much."""
        if not sites[0].resupply:
            return const(inf)
        place = scope.place / "resupply" / name
        entries = [SourceValue(site.resupply[name], place) for site in sites]
        offered = self.context.formula(entries, scope, as_number)
        if not sites[0].cache:
            if offered.high < 0:
                remedy = "It must be at least 0. To leave something here, give this place a cache."
                raise place.wrong(sites[0].resupply[name], remedy)
            offered = in_range(self.builder, offered, f"{place} gives no usable amount", inf)
        return self.builder.let("offered", offered)

    def resupply(
        self,
        sites: Sequence[Site],
        name: str,
        scope: Scope,
        store: CarriedStock | None,
        layer: int,
        tally: OnTaken,
    ) -> Offer:
        """What a site offers, from its cache if it has one. It counts as gained."""
        context, builder, left = self.context, self.builder, self._left[name, layer]
        place = scope.place / "prices" / name
        prices = [SourceValue(site.prices.get(name, 0.0), place) for site in sites]

        def take() -> None:
            asked = context.formula(
                prices, Scope(place, address=f"{scope.address}/price"), as_number
            )
            price = builder.let("price", in_range(builder, asked, f"{place} gives no usable price"))
            wanted = self._wanted(name, left, price)
            if store:
                amount = self._draw(name, wanted, store, RESUPPLY)
            else:
                problem = f"{scope.place / 'resupply' / name} gives no usable amount"
                amount = builder.let("amount", in_range(builder, wanted, problem))
                self._gain(name, amount)
            self._note_taken(left, wanted, amount)
            tally(amount)
            self._settle("pay", amount, price, _PAYING)

        return Offer(self, name, left, name in sites[0].prices, builder.routine("resupply", take))

    def sell(self, sites: Sequence[Site], name: str, scope: Scope) -> None:
        """The pack says how much of a stock the party sells, and what it gets."""
        builder, place = self.builder, scope.place / "sell" / name
        if not (stock := self.supplies.stocks.get(name)):
            return
        scope = scope.but(source=_SELLING)
        with builder.when(stock.held > 0):
            prices = [SourceValue(site.sell[name], place) for site in sites]
            own = scope.but(address=f"{scope.address}/sell/{name}")
            price = self.context.formula(prices, own, as_number)
            price = builder.let("price", in_range(builder, price, f"{place} gives no usable price"))
            seen = {"offered": Term(stock.held), "unit_price": Term(price)}
            wanted = self.context.number("day", "sell", names=seen, reports_tests=False)
            amount = builder.let("amount", minimum(maximum(wanted, 0), stock.held))
            stock.spend(amount, SOLD, "market")
            self._settle("earn", amount, price, _SELLING)

    def hire(self, heads: Expr) -> None:
        """Pays for members who replace the dead."""
        amount = self.builder.let("amount", heads)
        with self.builder.when(amount > 0):
            seen: dict[str, Named] = {"amount": Term(amount)}
            self.harm.script(self.context.scope("day", "hire", names=seen, source=_HIRING))

    def withdrawal(self, name: str, store: CarriedStock, where: str, tally: OnTaken) -> Offer:
        """What a stop takes from the place's store. It counts against what was stored."""
        left = self._left[name, _STORE]

        def take() -> None:
            amount = self._draw(name, wanted := self._wanted(name, left, ZERO), store)
            self.context.narrate("take", None, {"stock": name, "cache": where}, amount=amount)
            self._note_taken(left, wanted, amount)
            tally(amount)

        return Offer(
            self, name, left, False, self.builder.routine("take", take), is_withdrawal=True
        )

    def _note_taken(self, left: Slot, wanted: Expr, amount: Expr) -> None:
        """The rest stays on offer if only the party's room, or the store, held it back."""
        held_back = (wanted >= load(self.room) - EPS) | (amount < wanted - EPS)
        self.builder.store(left, select(held_back, load(left) - amount, ZERO))

    def _wanted(self, name: str, offered: Slot, price: Expr) -> Expr:
        """How much the party would take. Of a marker, it takes whole ones."""
        seen = {"offered": load(offered), "room": load(self.room), "unit_price": price}
        names = {key: Term(value) for key, value in seen.items()}
        wanted = self.context.number("day", "resupply", names=names, reports_tests=False)
        whole = name not in self.supplies.stocks
        return self.builder.let("wanted", OPERATIONS["floor"](wanted) if whole else wanted)

    def _draw(
        self, name: str, wanted: Expr, store: CarriedStock, source: str | None = None
    ) -> Expr:
        if (spare := self.supplies.spare_lb(name)) is not None:
            spare = select(load(self.is_carried), spare, const(inf))
        return self.supplies.stocks[name].take(maximum(wanted, 0), store, spare, source)

    def _gain(self, name: str, amount: Expr) -> None:
        context = self.context
        if name in self.supplies.stocks:
            self.supplies.stocks[name].gain(amount, context.rules.stocks[name].kind, RESUPPLY)
        elif change := context.symbols.declared["markers", name].change:
            change(
                Node("+=", value=name), Term(amount), context.scope("day", "pay", source=_PAYING)
            )

    def _settle(self, script: str, amount: Expr, price: Expr, source: Source) -> None:
        seen: dict[str, Named] = {"amount": Term(amount), "unit_price": Term(price)}
        self.harm.script(self.context.scope("day", script, names=seen, source=source))
