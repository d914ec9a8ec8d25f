"""Where a party is: the ground underfoot, and how far it has come."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import Named, Option, Term, Written, distinct, listed
from hardtack.day.rulebook import PartyRulebook
from hardtack.errors import Place
from hardtack.files.land import stretches_of
from hardtack.files.land_schema import Stretch
from hardtack.files.scenario import Scenario
from hardtack.ir.values import FALSE, Expr, Slot, index_slot, load, lookup, number, truth_slot
from hardtack.language.terrains import everyday_names

MOVE_INSTEAD = "Change hours_left or headway, or add a factor under [march]."


def _held(cell: Scenario, legs: Sequence[Stretch]) -> Sequence[Stretch]:
    return [leg.model_copy(update=cell.held_ground) for leg in legs] if cell.held_ground else legs


class Route:
    """A march from one end of a line to the other. `Journey` adds all other ways to travel.

    Rules see the ground along one short axis, `leg`: the legs, the ways, or a map's sorts of hex.
    """

    def __init__(self, book: PartyRulebook) -> None:
        self.book, cell = book, book.batch.cell
        self.by_cell = [*map(_held, book.batch.cells, self._stretches())]
        self.legs = self.by_cell[0]
        self.leg_slot = index_slot("leg", len(self.legs), steady=True, calm=True)
        self.leg = load(self.leg_slot)
        self.arrived = truth_slot("arrived")
        """Whether the trip has come to its end, which for a party that gave up is its home."""
        self.gave_up: Slot | None = None
        """Whether it has turned back, if it ever can."""
        self.distance = Slot("distance", low=0)
        self.distance_at_dawn = Slot("distance at dawn", low=0)
        self.lengths = self._lengths()
        aliases = everyday_names(book.scenario.review.terrains)
        self.terrain = replace(self.of_leg(lambda leg: leg.terrain), aliases=aliases)
        book.symbols.names |= {
            "terrain": Symbol(lambda _: self.terrain, words=lambda: book.scenario.review.terrains),
            "water": Symbol(
                lambda _: self.of_leg(lambda leg: leg.water), words=lambda: list(book.rules.waters)
            ),
            "tags": Symbol(lambda _: self._tags(Place(book.scenario.file, "tags"))),
        }
        roads = np.array([[leg.road for leg in legs] for legs in self.by_cell])
        book.symbols.provide(road=lambda: lookup(roads, cell, self.leg), leg=self.leg_number)
        book.symbols.provide(
            MOVE_INSTEAD,
            pace=lambda: book.by_party(lambda party: party.pace),
            distance=lambda: load(self.distance),
            distance_left=lambda: self.left(load(self.distance)),
            marched=lambda: load(self.distance) - load(self.distance_at_dawn),
        )

    def start(self) -> None:
        """Puts the party where it sets out, before any formula says what it starts with."""

    def _stretches(self) -> list[Sequence[Stretch]]:
        return [stretches_of(c.trip, self.book.party_in(c)) for c in self.book.batch.cells]

    def _lengths(self) -> np.ndarray:
        return np.array([[leg.distance for leg in legs] for legs in self.by_cell])

    @property
    def place_tags(self) -> tuple[list[list[str]], np.ndarray]:
        """The sets of tags that places have, the first empty; and which of them each node has."""
        return [[]], np.zeros(len(self.legs) + 1, np.intp)

    def tags_with(self, extra: Expr, place: Place) -> Term:
        """The ground's tags, and one of those sets."""
        lists = (
            Written([*leg.tags, *tags], place)
            for legs in self.by_cell
            for leg in legs
            for tags in self.place_tags[0]
        )
        return listed(lists, self.book.batch.cell, self.leg, extra)

    def _tags(self, place: Place) -> Term:
        return self.of_leg(lambda leg: Written(leg.tags, place))

    def of_leg(self, setting: Callable[[Stretch], Option], leg: Expr | None = None) -> Term:
        legs, which = distinct(chain(*self.by_cell), id)  # cells share most legs
        options, positions = distinct(map(setting, legs))
        table = np.take(positions, which).reshape(len(self.by_cell), -1)
        return Term(lookup(table, self.book.batch.cell, leg or self.leg), options)

    def leg_number(self) -> Expr:
        return number(self.leg) + 1

    @property
    def length(self) -> Expr:
        """How far the party means to go."""
        return lookup(self.lengths.cumsum(axis=1)[:, -1], self.book.batch.cell)

    @property
    def leg_end(self) -> Expr:
        """What `distance` will be at the next place."""
        return lookup(self.lengths.cumsum(axis=1), self.book.batch.cell, self.leg)

    @property
    def halted(self) -> Expr:
        """Whether the party will march no further today."""
        return load(self.arrived)

    @property
    def turned(self) -> Expr:
        return load(self.gave_up) if self.gave_up else FALSE

    def left(self, distance: Expr) -> Expr:
        """How far there is to go, once the party has come some distance."""
        return self.length - distance

    def progress(self, distance: Expr) -> dict[str, Named]:
        """The names that tell how far the party has come, for some distance."""
        return {
            "distance": Term(distance),
            "distance_left": Term(self.left(distance)),
            "marched": Term(distance - load(self.distance_at_dawn)),
        }

    def whereabouts(self) -> dict[str, Term | Expr]:
        """Further columns of the day log."""
        return {}
