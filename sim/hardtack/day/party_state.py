"""What one party has: its parts, the names that they give to rules, and how it sets out."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial

import numpy as np

from hardtack.backends.interpreter import evaluated
from hardtack.compiler.scripts import Vocabularies
from hardtack.compiler.symbols import CellBatch
from hardtack.day.calendar import last_day
from hardtack.day.context import PartyContext
from hardtack.day.distances import Distances
from hardtack.day.goals import Goals
from hardtack.day.harm import Harm
from hardtack.day.hours import Hours, activities_of
from hardtack.day.journey import Journey
from hardtack.day.markers import Gear, Markers, Settings
from hardtack.day.meals import Meals
from hardtack.day.position import Position
from hardtack.day.python import Policies
from hardtack.day.records import Record
from hardtack.day.roster import Roster
from hardtack.day.routing_table import RoutingTable
from hardtack.day.sightings import ALIVE, AT
from hardtack.day.spending import Money
from hardtack.day.steering import DIVERSIONS, VERBS, Steering, detours_found
from hardtack.day.supplies import Supplies
from hardtack.day.world import World
from hardtack.files.blame import blaming
from hardtack.files.facts import scripts_in
from hardtack.files.land import sites_of
from hardtack.ir.statements import Block, branch
from hardtack.ir.values import (
    TRUE,
    Expr,
    Slot,
    index,
    load,
    lookup,
    number,
    select,
    truth_slot,
)
from hardtack.language.words import QUALIFIER
from hardtack.map.graph import place_key


class PartyState:
    """`start` is played once, just before the party's first dawn."""

    def __init__(
        self, world: World, batch: CellBatch, words: Vocabularies, has_diary: bool, index: int
    ):
        self.world = world
        self.context = context = PartyContext(batch, words, has_diary, index)
        self.builder = context.builder
        self.name, self.members = context.party.name, context.roller.members
        self.going = truth_slot("on the road")
        self.days, self.days_blocked = Slot("days", low=0), Slot("days blocked", low=0)
        self.records = {name: Record(context, name) for name in context.scenario.trip.record}
        self.max_days = last_day(context)
        changed = self._names_changed()

        # Each part declares its own names in the symbol table.
        world.calendar.declare(context)
        world.sightings.declare(context)
        self.position, self.hours = Position(context), Hours(context, "hours_left" in changed)
        self.roster = Roster(context, self.position)
        self.markers = Markers(context, self.world.markers)
        self.settings = Settings(context, self.markers)
        self.supplies = Supplies(
            self.roster, Gear(context, self._scripts()), self.world, self.hours
        )
        self.meals = Meals(self.supplies)
        for name in context.scenario.values.keys() & context.symbols.names.keys():
            context.symbols.refuse_taken(name, context.scenario.value_place(name))
        goals = Goals(self.position.geography, detours_found(context)[1:])
        steered_by = changed & {*VERBS}
        if context.scenario.probe.endless:
            steered_by -= {*DIVERSIONS}
        self.journey = Journey(self.supplies, self.markers, goals, steered_by)
        self.harm = Harm(self.roster)
        self.money = Money(self.supplies, self.markers)
        self.policies = Policies(self.harm, self.markers)
        Distances(self.journey).declare_names()
        Steering(self.journey).declare_names()
        self.money.declare_names()

        self.start = self.builder.captured(self._set_out)

    def _names_changed(self) -> set[str]:
        """Those that some script may change. The day has no machinery for the others."""
        if self.context.scenario.code:
            return {"hours_left", *VERBS}
        trees = map(self.context.scripts.with_called, self._scripts())
        names = (name for tree in trees for name in tree.mentions("=", "+=", "-="))
        return {name.removeprefix(QUALIFIER) for name in names}

    def _scripts(self) -> Iterator[str]:
        """The scripts that the party's day runs, without those that they call."""
        rules = self.context.rules
        yield from scripts_in(rules, without=("world", "scripts", "activities"))
        for do in activities_of(self.context):
            yield from scripts_in(rules.activities[do])
        yield from scripts_in(self.context.party, without=("route",))
        for _, site in sites_of(self.context.scenario.trip, self.context.index):
            yield from scripts_in(site)

    @property
    def extent(self) -> Hashable:
        """Changes whenever compiling a user's Python gives the results another column."""
        stocks = self.supplies.stocks.values()
        return (
            self.hours.can_be_lost,
            len(self.markers.moving),
            len(self.markers.spent),
            *((len(stock.gained), len(stock.totals)) for stock in stocks),
            *self.harm.known,
            *self.journey.gave_up_by,
            self.journey.is_steered,
            self.roster.moves,
        )

    def on_the_road(self, *blocks: Block) -> Block:
        return (branch(load(self.going), [each for block in blocks for each in block]),)

    def at_the_outset(self, *builds: Callable[[], Expr]) -> list[np.ndarray]:
        """Some values in each cell, as the party sets out on the first run."""
        world, cells = self.world, np.arange(len(self.context.batch.cells))
        calendar = world.context.builder.captured(
            partial(world.turn_to, self.context.party.start_day)
        )
        with self.builder.capture() as block:
            self.builder.store(self.context.day, 1)
            self.hours.fill()
            exprs = [build() for build in builds]
        played = (*world.start, *calendar, *self.start, *block)
        with blaming(self.context.batch.cells):
            return evaluated(played, exprs, {self.context.batch.slot: cells})

    def food_at_the_outset(self) -> tuple[float, float]:
        """A day's need of food, and how much it sets out with, in the first cell."""
        food = self.supplies.food
        need, held = self.at_the_outset(
            partial(self.supplies.daily_need, food.name), lambda: food.held
        )
        return float(need[0]), float(held[0])

    @cached_property
    def routing_tables(self) -> list[RoutingTable]:
        """In each cell, the ways that it means to take as it sets out."""
        router = self.journey.router
        if not router.chooses_again:
            return router.usual_tables
        return [router.tables[number] for number in self.at_the_outset(router.table)[0]]

    def routing_tables_within(self, days: int) -> list[RoutingTable]:
        """In the first cell, the ways that a fresh party would take on each of its first days."""
        builder, world, router = self.builder, self.world, self.journey.router
        if not router.chooses_again:
            return router.usual_tables[:1] * days
        numbers = Slot("routing table by day", length=days)

        def try_each_day() -> Expr:
            with builder.loop("day", days) as turn:
                today = partial(world.turn_to, turn + self.context.party.start_day)
                builder.add(world.context.builder.captured(today))
                builder.store(self.context.day, turn + 1)
                builder.store(numbers, number(router.table()), turn)
            return load(numbers, index(0))

        later = (partial(load, numbers, index(nth)) for nth in range(1, days))
        found = self.at_the_outset(try_each_day, *later)
        return [router.tables[int(each[0])] for each in found]

    def be_seen(self) -> None:
        """Tells the world how it stands. Until it sets out, it is at home with its supplies."""
        sightings, graph, goals = self.world.sightings, self.position.graph, self.journey.goals
        slots, has_set_out = sightings.look_at(self.context.index), load(self.days) > 0
        words = {name: n for n, name in enumerate(sightings.places[self.context.index])}
        word_of_node = np.array([words.get(place_key(name), 0) for name in graph.places])
        node = select(has_set_out, load(self.position.node), goals.node(index(goals.home)))
        is_there = load(self.position.at_node) | ~has_set_out
        self.builder.store(slots[AT], select(is_there, lookup(word_of_node, node), index(0)))
        self.builder.store(
            slots[ALIVE], select(has_set_out, self.roster.alive(), self.roster.at_first)
        )
        for name in slots.keys() & self.supplies.stocks.keys():
            held = select(has_set_out, self.supplies.stocks[name].held, self.supplies.first(name))
            self.builder.store(slots[name], held)

    def _set_out(self) -> None:
        self.builder.store(self.going, TRUE)
        self.position.start(self.journey.goals.node(index(self.journey.goals.home)))
        self.roster.start()
        self.supplies.pack_amounts()
        self.meals.start()
        self.markers.start()
        self.supplies.pack_formulas()
        self.harm.start()
        self.money.start()
        self.journey.router.note_parameters_read()
        if campaign := self.journey.campaign:
            campaign.totals = self._running_totals()
            campaign.mark()

    def _running_totals(self) -> dict[str, Callable[[], Expr]]:
        totals = {"days": lambda: load(self.days), "deaths": self.roster.deaths}
        if self.money.is_on:
            totals |= {"takings": self.money.takings, "cost": self.money.cost}
        return totals
