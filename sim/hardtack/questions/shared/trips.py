"""Where a party could go, and each single trip there as a scenario."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from hardtack.day.party import CompiledParty
from hardtack.day.program import Program, program_of
from hardtack.errors import Place
from hardtack.files import paths
from hardtack.files.draft import Draft, ScenarioSource
from hardtack.files.land import graph_of
from hardtack.files.probe import TURNING_POINT, Probe, TurningPoint
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.map.graph import Graph
from hardtack.map.paths import least_costs, toward
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.load import Given, Vocabulary, load
from hardtack.results.conditions import Condition
from hardtack.results.labels import column_of

_OF_A_SEASON = ("expeditions", "retire")
_NODES_HELD = 2_000_000


def loaded(
    scenario: Given, overrides: Mapping[str, object] | None = None, homeless: bool = False
) -> Scenario:
    """As `load`, but a party that has a `from` needs no `journey`. If `homeless`, nor a `from`."""
    if isinstance(scenario, Scenario):
        return load(scenario, overrides)
    draft = Draft(ScenarioSource.of(scenario), overrides)
    stays: TomlTable = {}
    trip = draft.trip
    for n, party in enumerate(trip.party):
        if party.journey or trip.route_of(party):
            continue
        path, home = paths.path_of(draft.tables, ["party", n]), party.origin
        if homeless and home is None and (trip.ways or trip.map):
            graph = graph_of(draft, party)
            node = int(graph.passable.argmax())
            home = graph.grid.names[node] if graph.grid else graph.name(node)
            stays[f"{path}.from"] = home
        stays[f"{path}.journey"] = [{"to": home or "start"}]
    return load(scenario, {**(overrides or {}), **stays})


def notes_as_written(scenario: Scenario) -> list[str]:
    """The warnings about a scenario. That a plain trip never delves or stays is no flaw in it."""
    return describe(scenario, [program_of(scenario)], 0, "", {}, read=()).notes


class Trips:
    """One party's single trips, in place of its journey or season. Any others go as written."""

    def __init__(
        self,
        scenario: Scenario,
        party: int,
        back: bool = False,
        stay: int | None = None,
        without: Collection[str] = (),
    ) -> None:
        """`without` has further keys of the party's to set aside."""
        self.written, self.index, self.back, self.stay = scenario, party, back, stay
        self.party: str = scenario.trip.party[party].name
        self._path = paths.path_of(scenario.tables, ["party", party])
        own = scenario.trip.party[party]
        graph = graph_of(scenario, own)
        self.home = graph.find(own.origin or "start", scenario.place("party", party, "from"))
        self._names = graph.grid.names if graph.grid else [*map(graph.name, range(graph.size))]
        parties = list(scenario.tables["party"])
        if unwanted := parties[party].keys() & {*_OF_A_SEASON, *without}:
            parties[party] = {k: v for k, v in parties[party].items() if k not in unwanted}
            scenario = scenario.variant({"party": parties})
        if graph.kind == "line":
            # A stop goes by name, so each leg's end needs one of its own.
            given = (scenario.tables["party"][party] if own.route else scenario.tables)["route"]
            self._names = [
                name if self._names.count(name) == 1 else f"{name} (leg {node})"
                for node, name in enumerate(self._names)
            ]
            named = zip(given, self._names[1:], strict=True)
            legs = [leg if name == "end" else leg | {"name": name} for leg, name in named]
            scenario = scenario.variant({f"{self._path}.route" if own.route else "route": legs})
        self._scenario = scenario
        self._at_home: dict[str | None, Program] = {}

    def at_home(self, season: str | None = None) -> CompiledParty:
        """The party, compiled for a trip that goes nowhere. With a `season`, all days are of it."""
        return self._program(season).parties[self.index]

    def _program(self, season: str | None) -> Program:
        if season not in self._at_home:
            self._at_home[season] = program_of(self.to(self.home).probed(Probe(season=season)))
        return self._at_home[season]

    def conditions(self, asked: Sequence[str]) -> list[Condition]:
        """Some wants, which must all be about this party and about any one trip."""
        vocabulary = Vocabulary([self._program(None)])
        place = Place(vocabulary.file, "want")
        conditions = [vocabulary.condition(text).about(self.party) for text in asked]
        for text, condition in zip(asked, conditions, strict=True):
            if condition.metric.party != self.party:
                remedy = f"It must be about {self.party}, or choose another with --party."
                raise place.wrong(text, remedy)
            if column_of(condition.metric.name).measures == "reached":
                raise place.wrong(text, "Each trip has its own end. Use arrived.")
        return conditions

    @cached_property
    def graph(self) -> Graph:
        return self.at_home().routing_tables[0].graph

    @property
    def at_once(self) -> int:
        """How many to compile together. Each needs the way to its end from every node."""
        return int(np.clip(_NODES_HELD // self.graph.size, 16, 512))

    def _journey(self, name: str, origin: int) -> dict[str, object]:
        there = {"to": name} | ({} if self.stay is None else {"stay": self.stay})
        stops = [there, {"to": self._names[origin]}] if self.back else [there]
        return {f"{self._path}.from": self._names[origin], f"{self._path}.journey": stops}

    def to(self, node: int, origin: int | None = None) -> Scenario:
        """The trip to a node, from another or else from home."""
        origin = self.home if origin is None else origin
        return self._scenario.variant(self._journey(self._names[node], origin))

    def destinations(self, origin: int | None = None, season: str | None = None) -> list[int]:
        """The nodes that it has a way to, and back from if it must return, nearest first."""
        origin = self.home if origin is None else origin
        table = self.at_home(season).routing_tables[0]
        graph, cost, time = table.graph, table.cost, table.time
        out = least_costs(graph, origin, np.where(np.isfinite(cost), time, np.inf), away=True)
        if self.back:
            out += toward(graph, origin, cost, time).time
        order = np.argsort(out, kind="stable")
        return [node for node in order[np.isfinite(out[order])].tolist() if node != origin]

    def partway(self, leg: int, distance: float) -> Scenario:
        """The trip to a point on a line, this far from the end of its leg that is nearer home.

        Other parties keep the leg in one piece.
        """
        length = float(self.graph.distance[leg])
        point = TurningPoint(self.index, leg, distance if leg >= self.home else length - distance)
        return self._to_the_turning_point.probed(Probe(turning_point=point))

    @cached_property
    def _to_the_turning_point(self) -> Scenario:
        return self._scenario.variant(self._journey(TURNING_POINT, self.home))
