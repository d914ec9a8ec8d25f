"""Where a party is, and what is underfoot there.

On a map it is the hex that the party stands in, or is entering. On a line or network it is the way
that the party has taken or is about to take; during a stay, the way that it came by.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy import ndarray

from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import EPS, SourceValue, Term, TermOption, constant, distinct, listed
from hardtack.day.context import PartyContext
from hardtack.day.geography import Geography
from hardtack.errors import Place
from hardtack.files.land_schema import Stretch
from hardtack.ir.values import (
    FALSE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    lookup,
    select,
    total,
    truth_slot,
)
from hardtack.language.terrains import everyday_names
from hardtack.map.graph import NONE, place_key

MOVE_INSTEAD = "Change hours_left or headway, or add a factor under [march]."
_STEER_INSTEAD = "To send the party somewhere, write head_for = 'Ford'."
NOWHERE = "none"


class Position:
    """The party is `standing` at `node`, or is on a `step` from there to the node `ahead`."""

    def __init__(self, context: PartyContext) -> None:
        self.context, self.builder = context, context.builder
        self.geography = geography = Geography(context)
        self.graph = graph = geography.graph
        self.distance = Slot("distance", low=0)
        self.distance_at_dawn = Slot("distance at dawn", low=0)
        self.node, self.ahead = index_slot("node", graph.size), index_slot("ahead", graph.size)
        self.standing = truth_slot("standing")
        self.at_node = truth_slot("at a node")
        """A party that has entered a step, but not yet moved along it, is still where it was."""
        self.step, self.step_end = index_slot("step", len(graph.head)), Slot("step end", low=0)
        self.entered = index_slot("step entered", len(graph.head))
        """The step whose ground it is on. Turning round does not change that."""
        legs = len(geography.legs)
        self.leg = index_slot("leg", legs, calm=True)
        self.leg_behind = index_slot("leg behind", legs, calm=True)
        self.place = index_slot("place", len(geography.places) + 1)
        self._aliases = everyday_names(context.scenario.review.terrains)
        self.terrain = self.terrain_of(load(self.leg))
        self._declare_names()

    @property
    def ground_slots(self) -> frozenset[Slot]:
        """All that a formula can know of where the party is."""
        return frozenset([self.leg, self.leg_behind, self.ahead, self.place])

    @property
    def marched(self) -> Expr:
        """Today's distance so far."""
        return load(self.distance) - load(self.distance_at_dawn)

    def _declare_names(self) -> None:
        context, legs = self.context, self.geography.by_cell
        terrains, waters = context.scenario.review.terrains, list(context.rules.waters)
        context.symbols.names |= {
            "terrain": Symbol(lambda _: self.terrain, words=lambda: terrains),
            "from_terrain": Symbol(
                lambda _: self.terrain_of(load(self.leg_behind)), words=lambda: terrains
            ),
            "water": Symbol(
                lambda _: self._of_leg(lambda leg: leg.water, load(self.leg)), words=lambda: waters
            ),
            "tags": Symbol(lambda _: self._tags()),
            "at": Symbol(lambda _: self._at(), words=self._place_words, remedy=_STEER_INSTEAD),
            "hex": Symbol(lambda _: self._hex(), words=self._hex_words, remedy=_STEER_INSTEAD),
        }
        roads = np.array([[leg.road for leg in own] for own in legs])
        context.symbols.provide(road=lambda: lookup(roads, context.batch.cell, load(self.leg)))
        context.symbols.provide(
            MOVE_INSTEAD,
            pace=lambda: context.by_party(lambda party: party.pace),
            distance=lambda: load(self.distance),
            marched=lambda: self.marched,
        )

    def _of_leg(self, setting: Callable[[Stretch], TermOption], leg: Expr) -> Term:
        by_cell = self.geography.by_cell
        legs, which = distinct(chain(*by_cell), id)  # cells share most legs
        options, positions = distinct(map(setting, legs))
        table = np.take(positions, which).reshape(len(by_cell), -1)
        return Term(lookup(table, self.context.batch.cell, leg), options)

    def terrain_of(self, leg: Expr) -> Term:
        return replace(self._of_leg(lambda each: each.terrain, leg), aliases=self._aliases)

    def _tags(self) -> Term:
        """The ground's tags, and those of any place that the party is at."""
        geography, where = self.geography, Place(self.context.scenario.file, "tags")
        extras, of_place = distinct([[], *map(geography.tags_at, geography.places)])
        grounds = self._of_leg(lambda leg: SourceValue(leg.tags, where), load(self.leg))
        lists = (
            SourceValue([*ground.items, *extra], where)
            for ground in grounds.options or ()
            if isinstance(ground, SourceValue)
            for extra in extras
        )
        options, positions = distinct(lists)
        table = np.array(positions, np.intp).reshape(-1, len(extras))
        extra = lookup(np.array(of_place, np.intp), load(self.place))
        return Term(lookup(table, grounds.expr, extra), options)

    def place_names(self, spelled: Callable[[str], str] = str) -> Term:
        """The name of the place that the party is at, or ""."""
        names = ["", *(self.graph.places[node] for node in self.geography.places)]
        return listed(map(spelled, names), load(self.place))

    def _at(self) -> Term:
        return self.place_names(lambda name: place_key(name) or NOWHERE)

    def _hex(self) -> Term:
        grid = self.graph.grid
        return Term(load(self.ahead), grid.names) if grid else constant(NOWHERE)

    def _place_words(self) -> Sequence[str]:
        if self.geography.is_endless:
            return ()
        names = chain(self.graph.places, *(graph.places for graph in self.geography.other_graphs))
        return list(dict.fromkeys([NOWHERE, *map(place_key, filter(None, names))]))

    def _hex_words(self) -> Sequence[str]:
        if self.geography.is_endless:
            return ()
        grids = dict.fromkeys(graph.grid for graph in (self.graph, *self.geography.other_graphs))
        return [name for grid in grids if grid for name in grid.names]

    def ground_of_steps(self) -> dict[Slot, ndarray]:
        """What `ground_slots` hold on each step, once the party is under way."""
        return {
            self.leg: self.geography.leg_of_step,
            self.leg_behind: self.geography.leg_behind,
            self.ahead: self.graph.head,
            self.place: np.zeros(len(self.graph.head), np.intp),
        }

    # How far along its step the party is.

    @property
    def step_length(self) -> Expr:
        geography, cell, leg = self.geography, self.context.batch.cell, load(self.leg)
        rolled = [select(leg.equals(n), load(slot), ZERO) for n, slot in geography.rolled.items()]
        is_rolled = lookup(np.isin(range(len(geography.legs)), [*geography.rolled]), leg)
        length = select(is_rolled, total(rolled), lookup(geography.lengths, cell, leg))
        return length * lookup(geography.share_of_leg, cell, load(self.step))

    @property
    def left_of_step(self) -> Expr:
        return load(self.step_end) - load(self.distance)

    @property
    def can_turn_round(self) -> Expr:
        return lookup(self.graph.reverse != NONE, load(self.step))

    # Changing it.

    def start(self, home: Expr) -> None:
        self.geography.roll_lengths()
        self.builder.store(self.ahead, home)
        self.arrive()
        if not self.graph.grid:
            order = self.graph.preference[::-1]
            first_way = np.zeros(self.graph.size, np.intp)
            first_way[self.graph.head[order]] = order
            first_way[self.graph.tail[order]] = order
            self.face(lookup(first_way, home))

    def arrive(self) -> None:
        """Reaches the node ahead."""
        builder = self.builder
        builder.store(self.node, load(self.ahead))
        builder.store(self.at_node, TRUE)
        builder.store(self.place, lookup(self.geography.place_of_node, load(self.node)))
        builder.store(self.standing, TRUE)
        self._look_at_the_hex()

    def stand(self) -> None:
        """Gives up a step along which it has not moved."""
        self.builder.store(self.ahead, load(self.node))
        self.builder.store(self.standing, TRUE)
        self.builder.store(self.step_end, load(self.distance))
        self._look_at_the_hex()

    def _look_at_the_hex(self) -> None:
        if self.graph.grid:
            legs = np.minimum(self.graph.standing, len(self.geography.legs) - 1)
            self.builder.store(self.leg, lookup(legs, load(self.node)))
            self.builder.store(self.leg_behind, load(self.leg))

    def face(self, step: Expr) -> None:
        """Has the ground of a step underfoot."""
        self.builder.store(self.leg, lookup(self.geography.leg_of_step, step))
        self.builder.store(self.leg_behind, lookup(self.geography.leg_behind, step))

    def enter(self, step: Expr) -> None:
        builder = self.builder
        builder.store(self.step, step)
        step = load(self.step)
        builder.store(self.entered, step)
        builder.store(self.ahead, lookup(self.graph.head, step))
        self.face(step)
        builder.store(self.step_end, load(self.distance) + self.step_length)
        builder.store(self.standing, FALSE)

    def move_to(self, distance: Expr) -> None:
        """Marches on along its step."""
        builder = self.builder
        stays = builder.let("stays", distance <= load(self.distance) + EPS)
        builder.store(self.at_node, load(self.at_node) & stays)
        builder.store(self.place, select(stays, load(self.place), index(0)))
        builder.store(self.distance, distance)

    def turn_round(self) -> None:
        """In the middle of a step, makes for its other end."""
        builder = self.builder
        behind = builder.let("behind", self.step_length - self.left_of_step)
        tail = builder.let("tail", load(self.node))
        builder.store(self.step_end, load(self.distance) + behind)
        builder.store(self.node, load(self.ahead))
        builder.store(self.ahead, tail)
        builder.store(self.step, lookup(np.maximum(self.graph.reverse, 0), load(self.step)))
