"""A party's ground in each sweep cell, and the places on it: all that is known before any run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy import ndarray

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.terms import Scope, SourceValue, distinct
from hardtack.day.context import PartyContext, as_number
from hardtack.errors import Place, ScenarioError, near
from hardtack.files.land import as_leg, graph_of, line_of, sites_of, stretches_of
from hardtack.files.land_schema import SHORTEST, Stretch, Way
from hardtack.files.probe import TURNING_POINT
from hardtack.files.scenario import Scenario
from hardtack.files.toml import Keys
from hardtack.ir.grids import grid
from hardtack.ir.values import Expr, Slot, interned, maximum
from hardtack.map.graph import Graph, Ground, place_key

_OUT_OF_REACH = 1e9
"""How far off the end of an endless march is."""


class Geography:
    """A line, a network and a map are all one graph here.

    Rules see the ground along one short axis, the `legs`: a line's legs, a network's ways, or a
    map's sorts of hex. Likewise they see only those nodes that are `places`.
    """

    def __init__(self, context: PartyContext) -> None:
        self.context, self.is_endless = context, context.scenario.probe.endless
        point = context.scenario.probe.turning_point
        self._split_leg = point.leg if point and point.party == context.index else None
        cells, same_as = distinct(context.batch.cells, self._identity)
        made = [self._ground_in(cell) for cell in cells]
        self.graph = made[0][0]
        self.by_cell = [made[position][1] for position in same_as]
        self.legs = self.by_cell[0]
        self.leg_of_step = self.graph.ground if self.graph.grid else self.graph.way
        self.rolled: dict[int, Slot] = {}
        """The length in this run of each leg or way that has a formula for it."""
        self.lengths = self._lengths()
        """By cell and leg. A length that is rolled has its average."""
        self.share_of_leg = np.ones((1, 1))
        """By cell and step, how much of its leg a step is. Only a turning point cuts one."""
        if self._split_leg is not None:
            self.share_of_leg = np.array([*map(self._shares_in, range(len(self.by_cell)))])
        self.graphs = self._measured([made[position][0] for position in same_as])
        self.graph = self.graphs[0]
        self.sites = self._find_sites()
        """The keys of what is at each node: a leg's end, then any of `[places]`."""
        named = [node for node, name in enumerate(self.graph.places) if name]
        self.places = [] if self.is_endless else sorted({*named, *self.sites})
        """The nodes that have a name or a site. Place 0 is nowhere, and place 1 the first."""
        self.place_of_node = np.zeros(self.graph.size, np.intp)
        self.place_of_node[self.places] = np.arange(len(self.places)) + 1
        self.place_of_node = interned(self.place_of_node)

    def _identity(self, cell: Scenario) -> tuple[int, int]:
        ground = stretches_of(cell.trip, self.context.party_in(cell)) or cell.trip.map
        return id(ground), id(cell.probe)

    def _ground_in(self, cell: Scenario) -> tuple[Graph, Sequence[Stretch]]:
        party, probe = self.context.party_in(cell), cell.probe
        if probe.endless:
            leg = as_leg(Ground(""), _OUT_OF_REACH).model_copy(update=probe.ground)
            return line_of([leg]), [leg]
        graph, legs = graph_of(cell, party), stretches_of(cell.trip, party)
        if graph.grid:
            if not len(graph.head):
                problem = f"has no two open hexes side by side.{graph.hint_on_blanks}"
                raise cell.place("map").error(problem)
            legs = [as_leg(ground, float(graph.distance[0])) for ground in graph.open_grounds]
        if (split := self._split_leg) is not None:
            written = cell.trip.route_of(party)
            first_part = written[split].model_copy(update={"name": TURNING_POINT})
            graph = line_of([*written[:split], first_part, *written[split:]])
            graph = replace(graph, way=graph.way - (graph.way > split))
        if probe.ground:
            legs = [leg.model_copy(update=probe.ground) for leg in legs]
        return graph, legs

    # Lengths.

    def _lengths(self) -> ndarray:
        context, lengths = self.context, np.empty((len(self.by_cell), len(self.legs)))
        for leg, written in enumerate(zip(*self.by_cell, strict=True)):
            if any(isinstance(each.distance, str) for each in written):
                self.rolled[leg] = Slot("length", low=SHORTEST)
            else:
                lengths[:, leg] = [each.length for each in written]
        for leg, scope in self._length_scopes.items():
            with context.builder.capture(), context.compiler.explaining(scope):
                mean = grid(context.roller.average(partial(self._length, leg), scope))
            if not mean or not {*mean.axes} <= {context.batch.cell} or mean.cells.min() < SHORTEST:
                remedy = "It must be above 0, and can use only dice and named values."
                raise scope.place.wrong(scope.text, remedy)
            lengths[:, leg] = mean.cells
        return lengths

    @cached_property
    def _length_scopes(self) -> dict[int, Scope]:
        """A length's dice go by what its way joins, and not by its place in the file."""
        own = ("party", self.context.index) if self.context.party.route else ()
        section, scopes = "route" if self.graph.kind == "line" else "ways", {}
        earlier = Counter[str]()

        def ground(position: int) -> str:
            """Tells apart ways that join the same places."""
            leg = self.legs[position]
            return repr((leg.terrain, leg.water, leg.road, leg.tags)) if section == "ways" else ""

        for position in sorted(self.rolled, key=ground):
            leg, ends = self.legs[position], ""
            if isinstance(leg, Way):
                ends = repr((sorted(map(place_key, leg.between)), leg.name))
            place = self.context.scenario.place(*own, section, position, "distance")
            scopes[position] = Scope(place, leg.distance, f"route/{ends}{earlier[ends]}/distance")
            earlier[ends] += 1
        return scopes

    def _length(self, leg: int, scope: Scope) -> Expr:
        entries = [SourceValue(legs[leg].distance, scope.place) for legs in self.by_cell]
        return self.context.formula(entries, scope, as_number)

    def roll_lengths(self) -> None:
        for leg, scope in self._length_scopes.items():
            length = storable(self.context.builder, self._length(leg, scope), scope.where)
            self.context.builder.store(self.rolled[leg], maximum(length, SHORTEST))

    def _shares_in(self, cell: int) -> ndarray:
        point = self.context.batch.cells[cell].probe.turning_point
        assert point
        forward = np.ones(len(self.legs) + 1)
        forward[point.leg] = point.distance / self.lengths[cell, point.leg]
        forward[point.leg + 1] = 1 - forward[point.leg]
        return np.tile(forward, 2)

    def _measured(self, graphs: list[Graph]) -> list[Graph]:
        """Each cell's graph, with the lengths that only compiling could give."""
        if not self.rolled and self._split_leg is None:
            return graphs
        distances = self.lengths[:, self.leg_of_step] * self.share_of_leg
        return [replace(g, distance=d) for g, d in zip(graphs, distances, strict=True)]

    @cached_property
    def leg_behind(self) -> ndarray:
        """For each step, the ground that it leaves. A way of a network has only its own."""
        graph = self.graph
        if graph.grid:
            return interned(graph.standing[graph.tail])
        if graph.kind == "network":
            return graph.way
        before = np.where(graph.head > graph.tail, graph.tail - 1, graph.tail)
        return graph.way[before.clip(0, graph.size - 2)]

    # Places.

    @cached_property
    def other_graphs(self) -> list[Graph]:
        """The other parties' grounds, whose places may be named in the rules that all share."""
        scenario, own = self.context.scenario, self.context.party
        others = [party for party in scenario.trip.party if party is not own]
        return [graph_of(scenario, party) for party in others if party.route or own.route]

    def find(self, name: str, where: Place) -> int | None:
        """The node of a place or hex, or None if it is only on another party's ground."""
        try:
            return self.graph.find(name, where)
        except ScenarioError:
            for graph in self.other_graphs:
                with suppress(ScenarioError):
                    graph.find(name, where)
                    return None
            raise

    def end_of_leg(self, leg: int) -> int:
        """Its node. A turning point is a node too, and so moves all the later ones on."""
        is_past_the_split = self._split_leg is not None and leg >= self._split_leg
        return leg + 2 if is_past_the_split else leg + 1

    def _find_sites(self) -> dict[int, list[Keys]]:
        sites: dict[int, list[Keys]] = {}
        if self.is_endless:
            return sites
        for keys, node in self._site_nodes():
            sites.setdefault(node, []).append(keys)
        return sites

    def _site_nodes(self) -> Iterator[tuple[Keys, int]]:
        trip = self.context.scenario.trip
        for keys, site in sites_of(trip, self.context.index):
            if keys[0] == "places":
                if (node := self._node_of_place(str(keys[1]))) is not None:
                    yield keys, node
            elif site.has_something:
                yield keys, self.end_of_leg(int(keys[-1]))

    def _node_of_place(self, name: str) -> int | None:
        where = self.context.scenario.place("places", name)
        try:
            return self.find(name, where)
        except ScenarioError:
            if not self.graph.grid or self.context.scenario.trip.places[name].at:
                raise
        hint = near(name, [place for place in self.graph.places if place])
        remedy = f'Give its hex, as in at = "0507". {hint}'.strip()
        raise where.error(f"is not one open place on the map. {remedy}")

    def tags_at(self, node: int) -> list[str]:
        places = self.context.scenario.trip.places
        named = (str(keys[1]) for keys in self.sites.get(node, ()) if keys[0] == "places")
        return [tag for name in named for tag in places[name].tags]
