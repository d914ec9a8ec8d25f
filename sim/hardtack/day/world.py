"""What all parties share: the calendar, markers such as the weather, and stores."""

from collections.abc import Sequence

import numpy as np

from hardtack.compiler.scripts import Vocabularies
from hardtack.compiler.symbols import CellBatch
from hardtack.day.calendar import CalendarNames
from hardtack.day.context import CompileContext
from hardtack.day.markers import Markers
from hardtack.day.sightings import Sightings
from hardtack.day.stocks import CarriedStock
from hardtack.files.land import sites_of
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Party
from hardtack.ir.statements import Block
from hardtack.ir.values import Expr, index_slot, load, lookup


class World:
    """`start` runs once, and `daily` before each dawn."""

    def __init__(self, batch: CellBatch, words: Vocabularies, has_diary: bool = False) -> None:
        self.context = context = CompileContext(batch, words, has_diary)
        trip, builder = batch.scenario.trip, context.builder
        self.travelling = index_slot("parties travelling", len(trip.party) + 1)
        """How many parties have yet to finish. A run is over when none has."""
        self.calendar = CalendarNames(context)
        self.season = self.calendar.season
        self.markers = Markers(context)
        self.sightings = Sightings(context)
        self.sightings.declare(context)
        self.deposited = _deposited(batch.cells)
        """The stocks that some party may put into a store."""
        self.stores: dict[tuple[str, str], CarriedStock] = {}
        """By cache or place, and stock."""
        self.stocked: set[CarriedStock] = set()
        """The stores that start with something."""
        self.daily: Block = ()
        self.start = builder.captured(self._start)
        self.daily += builder.captured(self._daily)

    def depositors(self, stock: str) -> list[Party]:
        """The parties whose kinds of a stock may be found in a store."""
        return self.context.scenario.trip.party if stock in self.deposited else []

    def store(self, place: str, stock: str) -> CarriedStock:
        """A place's store, in which food ages each night. A cache is one that starts stocked."""
        if (place, stock) not in self.stores:
            builder = self.context.builder
            store = CarriedStock(self.context, stock, self.depositors(stock))
            self.stores[place, stock] = store
            with builder.capture() as ageing, builder.when(load(self.context.day) > 0):
                store.spoil()
            self.daily = (*ageing, *self.daily)
        return self.stores[place, stock]

    def _start(self) -> None:
        context, cells = self.context, self.context.batch.cells
        context.builder.store(self.travelling, len(context.scenario.trip.party))
        self.turn_to(1)
        self.markers.start()
        for cache, contents in context.scenario.trip.caches.items():
            for stock in contents:
                amounts = np.array([cell.trip.caches[cache][stock] for cell in cells], float)
                amount = lookup(amounts, context.batch.cell)
                self.stocked.add(store := self.store(cache, stock))
                store.store(amount, context.rules.stocks[stock].kind)
        context.builder.store(context.day, 0)

    def turn_to(self, day: int | Expr) -> None:
        self.context.builder.store(self.context.day, day)
        self.calendar.update_season()

    def _daily(self) -> None:
        context = self.context
        context.builder.increase(context.day, 1)
        self.calendar.update_season()
        with context.builder.when(load(self.travelling) > 0):
            for scope in context.section("world"):
                context.scripts.script(scope)


def _deposited(cells: Sequence[Scenario]) -> set[str]:
    parties = cells[0].trip.party
    names = {name for party in parties for stop in party.journey or () for name in stop.leave}
    if not cells[0].trip.caches:
        return names
    for cell in cells:
        sites = (site for n in range(len(parties)) for _, site in sites_of(cell.trip, n))
        offers = (offer for site in sites if site.cache for offer in site.resupply.items())
        names |= {name for name, amount in offers if isinstance(amount, str) or amount < 0}
    return names
