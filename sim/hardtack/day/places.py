"""What happens at a place, in one order, whether the party passes, camps or stays.

1. If the place is a stop, fresh members replace the dead.
2. `on_arrival` runs, the party sells, and it takes what is on offer.
3. If the place is a stop, members leave and join, and the party does its `leave` and `take`.
4. On each later day of a stay, `each_day` runs, and the party sells again.
5. At each meal there, it takes more of those offers as it needs to and as room comes free.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hardtack import limits
from hardtack.compiler.terms import EPS, Scope, Source
from hardtack.day.harm import Harm
from hardtack.day.journey import Journey
from hardtack.day.meals import Meals
from hardtack.day.stocks import CarriedStock
from hardtack.day.trade import RESUPPLY, Offer, Trade
from hardtack.day.world import World
from hardtack.files.food import FOOD
from hardtack.files.land import sites_of
from hardtack.files.toml import Keys
from hardtack.ir.values import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    lookup,
    maximum,
    number,
    select,
    truth_slot,
)
from hardtack.language.words import word
from hardtack.map.graph import place_key

_MOST_FOLLOWED = 60
"""How many named places that are no party's stop have results of their own, over all parties."""


@dataclass
class Visits:
    """What a party did at a named place."""

    name: str
    is_stop: bool
    first_day: Expr
    """0 until it gets there."""
    rations: dict[str, Slot] = field(default_factory=dict)
    """Those "left" and "taken", if it can leave or take any there."""
    store: CarriedStock | None = None


class Places:
    def __init__(self, world: World, journey: Journey, meals: Meals, harm: Harm) -> None:
        self.world, self.journey, self.meals, self.harm = world, journey, meals, harm
        self.supplies = supplies = meals.supplies
        self.context, self.builder, self.roster = meals.context, meals.builder, meals.roster
        self.goals, self.position = journey.goals, journey.position
        self.geography, self.graph = self.position.geography, self.position.graph
        self._layers = max(map(len, self.geography.sites.values()), default=0)
        self.trade = Trade(supplies, harm, self._layers)
        self._by_cell = [
            dict(sites_of(c.trip, self.context.index)) for c in self.context.batch.cells
        ]
        self.sites = {k: self._by_cell[0][k] for own in self.geography.sites.values() for k in own}
        """The ends of legs and the named places at which there is something, by their keys."""
        self.stores_used: dict[str, dict[CarriedStock, str]] = {"leave": {}, "take": {}}
        """The stores that it may fill, and those that its stops draw on, each in words."""
        self.stored: set[str] = set()
        """The stocks that it may leave in a store, or draw from one at a stop."""
        self._offers: dict[int, dict[object, Offer]] = {}
        """By node."""
        self._sites_today = index_slot("sites today", limits.STEPS_A_MARCH)
        self._came_today = truth_slot("came today")
        stops = enumerate(self.goals.stops if journey.may_turn_back else ())
        self._drawn = {n: Slot(f"drew at stop {n + 1}") for n, stop in stops if stop.take}
        """The last expedition on which it did each stop's `take`."""
        followed = self._followed()
        self._first_days = Slot("first day there", low=0, length=len(followed) or 1)
        self.visits = {
            node: Visits(self.graph.places[node], is_stop, load(self._first_days, index(n)))
            for n, (node, is_stop) in enumerate(followed.items())
        }
        """By node, with the stops first."""

    def _followed(self) -> dict[int, bool]:
        """The nodes with a name of their own, and whether each is a stop in every cell."""
        names, nodes = self.graph.places, self.goals.nodes
        stops = nodes[0, : self.goals.home][(nodes == nodes[0]).all(axis=0)[: self.goals.home]]
        others = [*self.geography.sites, *self.geography.places]
        named: dict[str, int] = {}
        for node in [*stops.tolist(), *others]:
            if names[node] and not self._is_an_end(node):
                named.setdefault(place_key(names[node]), node)
        most = len({*stops}) + _MOST_FOLLOWED // len(self.context.scenario.trip.party)
        return {node: node in stops for node in [*named.values()][:most]}

    @property
    def supplying(self) -> list[int]:
        """The nodes at which something is on offer."""
        offered, sites = self.context.scenario.trip.offered, self.geography.sites
        return [node for node in sites if any(offered(self.sites[keys]) for keys in sites[node])]

    def _is_an_end(self, node: int) -> bool:
        """Whether it is the `start` or `end` of a line, and has no other name."""
        return self.graph.kind == "line" and self.graph.places[node] in self.graph.aliases

    def _at_each(self, nodes: dict[int, Callable[[], None]]) -> None:
        places = {int(self.geography.place_of_node[node]): build for node, build in nodes.items()}
        self.builder.switch(load(self.position.place), places)

    def new_day(self) -> None:
        self.builder.store(self._sites_today, 0)
        self.builder.store(self._came_today, False)

    # Getting there.

    def arrive(self) -> None:
        builder, sites = self.builder, self.geography.sites
        builder.store(self._came_today, TRUE)
        self.trade.close_offers()
        self._note_the_day()
        refits = [n for n, stop in enumerate(self.goals.stops) if stop.replace]
        with builder.when(self.journey.is_there & self.roster.anyone_alive() if refits else FALSE):
            builder.switch(self.journey.stop_due, {n: partial(self._replace, n) for n in refits})
        # Dice go by how many sites the day has had, so that they never depend on the other places.
        for layer in range(self._layers):
            there = {node: keys[layer] for node, keys in sites.items() if layer < len(keys)}
            with (
                builder.when(self._is_at(there)),
                builder.counting("site", load(self._sites_today)) as nth,
            ):
                self._at_each({n: partial(self._visit, n, keys, nth) for n, keys in there.items()})

    def _is_at(self, nodes: Collection[int]) -> Expr:
        among = np.isin([-1, *self.geography.places], list(nodes))
        return lookup(among, load(self.position.place))

    def _note_the_day(self) -> None:
        builder, positions = self.builder, np.zeros(len(self.geography.places) + 1, np.intp)
        if not self.visits:
            return
        positions[self.geography.place_of_node[list(self.visits)]] = range(len(self.visits))
        which = lookup(positions, load(self.position.place))
        with builder.when(self._is_at(self.visits)), builder.each("place", which) as nth:
            first = load(self._first_days, nth)
            today = number(load(self.context.day))
            builder.store(self._first_days, select(first > 0, first, today), nth)

    def _visit(self, node: int, keys: Keys, attempt: Expr) -> None:
        site, place = self.sites[keys], self.context.scenario.place(*keys)
        scope = Scope(place, address="place", attempt=attempt)
        self._run(keys, "on_arrival", scope)
        offered = self.context.scenario.trip.offered(site)
        names = [name for name in offered if self.trade.deals_in(name)]
        with self.builder.when(self.roster.anyone_alive() if site.on_arrival else TRUE):
            self._sell(keys, scope)
            for name in names:
                self._resupply(node, keys, name, scope.but(address=f"place/{name}"))
        if site.on_arrival or site.sell or names:
            self.builder.count(self._sites_today)

    def _run(self, keys: Keys, key: str, scope: Scope) -> None:
        if text := getattr(self.sites[keys], key):
            cause = str(keys[1]) if keys[0] == "places" else f"leg_{int(keys[-1]) + 1}"
            source = Source(RESUPPLY, cause, "route")
            self.harm.script(scope.but(place=scope.place / key, text=text, source=source))

    def _sell(self, keys: Keys, scope: Scope) -> None:
        for name in self.sites[keys].sell:
            self.trade.sell([each[keys] for each in self._by_cell], name, scope)

    @property
    def has_daily_scripts(self) -> bool:
        return any(site.each_day for site in self.sites.values())

    def each_day(self) -> None:
        def spend_the_day(node: int) -> None:
            for layer, keys in enumerate(self.geography.sites[node]):
                scope = Scope(self.context.scenario.place(*keys), address=f"each_day/{layer}")
                if self.sites[keys].each_day or self.sites[keys].sell:
                    self.context.narrate("script", None, {"name": self.graph.name(node)})
                    self._run(keys, "each_day", scope)
                    self._sell(keys, scope)

        with self.builder.when(self.roster.anyone_alive()):
            self._at_each({node: partial(spend_the_day, node) for node in self.geography.sites})

    def _resupply(self, node: int, keys: Keys, name: str, scope: Scope) -> None:
        sites = [each[keys] for each in self._by_cell]
        store = self.world.store(sites[0].cache, name) if sites[0].cache else None
        offered = self.trade.offered(sites, name, scope)
        if store and offered.low < 0 and name in self.world.deposited:
            with self.builder.when(offered < 0):
                self._leave(node, name, -offered, store, str(sites[0].cache))
        layer = self.geography.sites[node].index(keys)
        tally = partial(self._tally, node, name, "taken", store)
        offer = self.trade.resupply(sites, name, scope, store, layer, tally)
        self._offers.setdefault(node, {})[keys, name] = offer
        offer.open(offered)

    def _tally(
        self, node: int, name: str, what: str, store: CarriedStock | None, amount: Expr
    ) -> None:
        if name == FOOD and (visits := self.visits.get(node)):
            visits.store = visits.store or store
            slot = visits.rations.setdefault(what, Slot(f"rations {what} at {visits.name}", low=0))
            self.builder.increase(slot, amount)

    # The business of a stop. `goals.formula` gives any of its keys as each sweep cell has it.

    def _replace(self, stop: int) -> None:
        for name in self.goals.stops[stop].replace:
            before = self.builder.let("alive", self.roster.alive())
            self.roster.replace(name, then=self.harm.note_health)
            self.trade.hire(self.roster.alive() - before)

    def do_business(self, stop: int) -> None:
        written = self.goals.stops[stop]
        self._replace(stop)  # for a party that was here already
        for name in written.dismiss:
            self.roster.dismiss(name)
        for name in written.join:
            self.roster.join(name)
        for node, name, store, amount in self._dealings(stop, "leave"):
            self._leave(node, name, amount, store, self.graph.name(node))
        self._take(stop)

    def _dealings(self, stop: int, verb: str) -> Iterator[tuple[int, str, CarriedStock, Expr]]:
        node = int(self.goals.nodes[0, stop])
        for name in getattr(self.goals.stops[stop], verb):
            if name not in self.supplies.stocks:
                raise self.context.place("journey", stop, verb, name).error(
                    f"needs a party that can carry {name}. Add {name} = 0 under [party]."
                )
            store = self.world.store(self._store_at(node), name)
            self.stores_used[verb][store] = f"{name} at {self.graph.name(node)}"
            self.stored.add(name)
            amount = maximum(self.goals.formula(stop, verb, name).number, 0)
            yield node, name, store, self.builder.let("asked", amount)

    def _store_at(self, node: int) -> str:
        """What all parties know a node's store by: its cache, if it has one."""
        graph, name = self.graph, self.graph.name(node)
        caches = (self.sites[keys].cache for keys in self.geography.sites.get(node, ()))
        if cache := next(filter(None, caches), None):
            return cache
        if self._is_an_end(node) and self.context.party.route:
            return f"at the {name} of route {self.context.index}"
        if graph.grid and graph.places.count(graph.places[node]) > 1:
            name = graph.grid.names[node]  # several hexes may have one label
        return f"at {word(name)}"

    def _leave(self, node: int, name: str, wanted: Expr, store: CarriedStock, where: str) -> None:
        self.stored.add(name)
        self.stores_used["leave"].setdefault(store, f"{name} at {where}")
        amount = self.supplies.stocks[name].leave(wanted, store)
        self.context.narrate("store", None, {"stock": name, "cache": where}, amount=amount)
        self._tally(node, name, "left", store, amount)
        self.trade.close_offers(name)

    def _take(self, stop: int) -> None:
        for node, name, store, amount in self._dealings(stop, "take"):
            offers = self._offers.setdefault(node, {})
            if name not in offers:
                tally = partial(self._tally, node, name, "taken", store)
                offers[name] = self.trade.withdrawal(name, store, self.graph.name(node), tally)
            if self.context.roller.has_diary:
                with self.builder.when((amount > EPS) & (store.held <= EPS)):
                    self.journey.narrate(f"finds no {name.replace('_', ' ')} at {{}}", index(node))
            offers[name].open(amount)
        if stop in self._drawn:
            self.builder.store(self._drawn[stop], self._expedition)

    @property
    def _expedition(self) -> Expr:
        return self.journey.campaign.number if self.journey.campaign else ONE

    @property
    def can_be_salvaged(self) -> bool:
        return bool(self._drawn)

    def salvage(self) -> None:
        """A retreat draws on the stores that it passes, as the party meant to later."""
        journey, node = self.journey, load(self.position.node)
        retreats = journey.turned & ~load(journey.arrived)
        for stop, drawn in self._drawn.items():
            passes = node.equals(self.goals.node(index(stop))) & (load(journey.stop) <= stop)
            if journey.campaign and stop == self.goals.home - 1:
                passes &= ~self.goals.ends_at_home  # that stop is still made
            with self.builder.when(retreats & passes & (load(drawn) < self._expedition)):
                self._take(stop)

    # Meals.

    def _standing_offers(self, node: int) -> list[Offer]:
        """Those of what is eaten or drunk, in the order in which they were first made."""
        offers = [offer for offer in self._offers[node].values() if offer.name in self.meals.shares]
        return sorted(offers, key=lambda offer: offer.is_withdrawal)

    def take_the_rest(self, stop: int) -> None:
        """A party that has waited takes what others have left for it since its last meal."""
        if not self.goals.stops[stop].take:
            return
        for offer in self._standing_offers(int(self.goals.nodes[0, stop])):
            if offer.is_withdrawal:
                offer.take_more(ZERO, room=None)

    def feed_from_offers(self, eat: Callable[[], None]) -> None:
        """Builds the meal. What a party eats at a place need not have fitted in its packs."""
        builder, shares = self.builder, self.meals.shares
        offers = {node: own for node in self._offers if (own := self._standing_offers(node))}
        names = {offer.name for own in offers.values() for offer in own}
        held = {name: self.supplies.stocks[name].held for name in shares if name in names}
        before = {name: builder.let("before", amount) for name, amount in held.items()}

        def take_to_eat(node: int, own: list[Offer]) -> None:
            self.context.narrate("script", None, {"name": self.graph.name(node)})
            for offer in own:
                short = maximum(self.meals.need_tonight(offer.name) - held[offer.name], 0)
                offer.take_more(self._sold_again(short), room=short)

        def refill_packs(own: list[Offer]) -> None:
            for offer in own:
                eaten = maximum(before[offer.name] - held[offer.name], 0)
                offer.take_more(self._sold_again(eaten), room=None)

        self._at_each({node: partial(take_to_eat, node, own) for node, own in offers.items()})
        eat()
        with builder.when(~load(self.journey.arrived)):
            self._at_each({node: partial(refill_packs, own) for node, own in offers.items()})

    def _sold_again(self, wanted: Expr) -> Expr:
        """A market has more for each day after the one on which the party came."""
        return select(load(self._came_today), ZERO, wanted)
