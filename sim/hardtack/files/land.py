"""The ground that a scenario gives each party, as a graph, and the sites on it."""

from collections.abc import Iterator, Sequence

from hardtack.files.draft import Draft
from hardtack.files.land_schema import Leg, Site, Stretch
from hardtack.files.maps import map_of
from hardtack.files.scenario_schema import Party, Trip
from hardtack.files.toml import Keys
from hardtack.language.mentions import mentions
from hardtack.language.words import word
from hardtack.map import graph
from hardtack.map.graph import Graph, Ground


def check_ground(scenario: Draft) -> Graph | None:
    """Refuses two sorts of ground at once, and a map that cannot be read. Returns any map."""
    trip = scenario.trip
    given = [key for key in ("route", "ways", "map") if getattr(trip, key)]
    if len(given) > 1:
        raise scenario.place(given[0]).error(f"and {given[1]} are both given. Keep one of them.")
    if trip.map:
        return map_of(scenario)
    for name, place in trip.places.items():
        if place.at:
            remedy = "Only a [map] has hexes. Name a leg or a way's end after the place instead."
            raise scenario.place("places", name, "at").wrong(place.at, remedy)
    return None


def stretches_of(trip: Trip, party: Party) -> Sequence[Stretch]:
    """A party's legs, or the ways. A map has none."""
    return party.route or trip.route or trip.ways or []


def graph_of(scenario: Draft, party: Party) -> Graph:
    trip = scenario.trip
    if legs := trip.route_of(party):
        return line_of(legs)
    if not trip.ways:
        return map_of(scenario)
    ways = [graph.Link(way.between, _ground(way), _length(way), way.one_way) for way in trip.ways]
    return graph.network(ways, scenario.place("ways"))


def line_of(legs: Sequence[Leg]) -> Graph:
    return graph.line([graph.Segment(_ground(leg), _length(leg), leg.name or "") for leg in legs])


def _length(stretch: Stretch) -> float:
    """A formula counts as 1 until the compiler has worked it out."""
    return 1.0 if isinstance(stretch.distance, str) else stretch.distance


def has_formula(trip: Trip, party: Party) -> bool:
    """Whether the length of some leg or way is a formula."""
    return any(isinstance(each.distance, str) for each in stretches_of(trip, party))


def _ground(stretch: Stretch) -> Ground:
    return Ground(stretch.terrain, stretch.water, stretch.road, tuple(stretch.tags))


def as_leg(ground: Ground, distance: float, name: str | None = None) -> Leg:
    """A leg that gives only the keys which are not at their defaults."""
    keys = ground._asdict() | {"tags": list(ground.tags)}
    given = {key: value for key, value in keys.items() if value and value != "none"}
    if name:
        given["name"] = name
    return Leg.model_construct(None, **given, distance=distance)


def sites_of(trip: Trip, position: int) -> Iterator[tuple[Keys, Site]]:
    """The ends of a party's legs and then the named places, each with its keys."""
    party = trip.party[position]
    own = ("party", position) if party.route else ()
    yield from (((*own, "route", at), leg) for at, leg in enumerate(trip.route_of(party)))
    yield from ((("places", name), place) for name, place in trip.places.items())


def is_race(scenario: Draft) -> bool:
    """Parties are rivals, unless one waits for another, or lays a store that it leaves to one."""
    journeys = [party.journey or [] for party in scenario.trip.party]
    if any(mentions(stop.until)["parties"] for stops in journeys for stop in stops):
        return False
    return all(
        {word(s.to) for s in stops if s.leave} <= {word(s.to) for s in stops if s.take}
        for stops in journeys
    )
