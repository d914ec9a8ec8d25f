"""The places that a party may make for, in each sweep cell."""

from collections.abc import Sequence
from functools import partial
from math import inf

import numpy as np

from hardtack import limits
from hardtack.compiler.terms import Scope, SourceValue, Term, distinct
from hardtack.day.campaign import Campaign
from hardtack.day.context import as_number
from hardtack.day.geography import Geography
from hardtack.files.land_schema import Stop
from hardtack.files.scenario_schema import Party
from hardtack.ir.values import ZERO, Expr, index, load, lookup

_TO_THE_END = [Stop(to="end")]


class Goals:
    """They are numbered: the stops, then home, then any places that scripts head for."""

    def __init__(self, geography: Geography, detours: Sequence[str]) -> None:
        self.geography, self.context, self.detours = geography, geography.context, detours
        parties = [self.context.party_in(cell) for cell in self.context.batch.cells]
        self.by_cell = [*map(self._stops, parties)]
        self.stops = self.by_cell[0]
        """As the first cell has them. For a key in which cells may differ, see `formula`."""
        self.home = len(self.stops)
        plans, same_as = distinct(parties, lambda party: (id(party.journey), party.origin))
        self.nodes = np.array([*map(self._nodes, plans)], np.intp)[same_as]
        """The node of each goal, by cell."""
        self._refuse_too_many()
        is_campaign = self.context.party.expeditions is not None and not geography.is_endless
        self.campaign = Campaign(self.context, self.home) if is_campaign else None

    def _stops(self, party: Party) -> list[Stop]:
        if self.geography.is_endless:
            return _TO_THE_END
        if party.journey is None and self.geography.graph.kind != "line":
            raise self.context.place("journey").error(
                'is missing. List the stops, as in journey = [{ to = "Ford" }].'
            )
        return party.journey or _TO_THE_END

    def _nodes(self, party: Party) -> list[int]:
        graph, place = self.geography.graph, self.context.place
        origin = None if self.geography.is_endless else party.origin
        if origin is None and graph.kind != "line":
            raise place("from").error("is missing. Name the place where the party starts.")
        home = graph.find(origin or "start", place("from"))
        stops = enumerate(self._stops(party))
        own = [graph.find(stop.to, place("journey", n, "to")) for n, stop in stops]
        return [*own, home, *(graph.find(name, place()) for name in self.detours)]

    def _refuse_too_many(self) -> None:
        """The way to each goal is found from every node."""
        parties, graph = self.context.scenario.trip.party, self.geography.graph
        count = sum(len(each.journey) + 1 + len(self.detours) for each in parties if each.journey)
        if graph.grid and count * graph.size > limits.GOAL_HEXES:
            raise self.context.place("journey").error(
                f"has too many stops for a map of {graph.size:,} hexes. With each party's home, "
                f"and any places that scripts head for, there are {count:,} goals, and the limit "
                f"is {limits.GOAL_HEXES // graph.size}. Cut the map down to the part that is "
                "travelled."
            )

    @property
    def has_stays(self) -> bool:
        return any(stop.stays for stop in self.stops)

    def node(self, goal: Expr) -> Expr:
        return lookup(self.nodes, self.context.batch.cell, goal)

    @property
    def ends_at_home(self) -> Expr:
        return self.node(index(self.home - 1)).equals(self.node(index(self.home)))

    def formula(self, stop: int, *keys: str) -> Term:
        """A key of a stop, as each cell gives it."""
        place = self.context.place("journey", stop, *keys)
        given = [getattr(stops[stop], keys[0]) for stops in self.by_cell]
        entries = [SourceValue(each[keys[1]] if keys[1:] else each, place) for each in given]
        scope = Scope(place, address="/".join(["journey", str(stop), *keys]))
        builder = self.context.builder
        build = partial(self.context.formula, entries, need=as_number)
        if not (self.campaign and any(isinstance(entry.value, str) for entry in entries)):
            return Term(build(scope))
        value = builder.variable("value", ZERO, -inf, inf)  # several may come up on one day
        with builder.counting("expedition", load(self.campaign.expedition)) as attempt:
            builder.store(value, build(scope.but(attempt=attempt)))
        return Term(load(value))
