"""Setting a party down on every kind of ground, to work out exactly what each activity gives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from math import ceil
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy import ndarray

from hardtack.day.orders import CompiledOrder
from hardtack.day.program import Program, legs_of, program_of
from hardtack.engine.exact import ExactDay, OrderOdds
from hardtack.errors import ScenarioError, TooManyWaysError
from hardtack.files.probe import Probe
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Leg, Party
from hardtack.limits import EPS
from hardtack.questions.shared.groups import grouped

T = TypeVar("T")
FIGURES = ("hours", "mean", "p_nothing", "per_hour")


class ProbeGround(NamedTuple):
    """What a leg is like underfoot."""

    terrain: str
    water: str = "none"
    road: bool = False
    tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, leg: Leg) -> Self:
        return cls(leg.terrain, leg.water, leg.road, tuple(leg.tags))

    def probe(self, season: str | None = None) -> Probe:
        """A march over it that has no end."""
        return Probe(_keys_of(self), season, endless=True)


@cache
def _keys_of(ground: ProbeGround) -> dict[str, object]:
    """Cells whose probes have the same object share their routing tables."""
    return ground._asdict() | {"tags": list(ground.tags)}


GroundInSeason = tuple[ProbeGround, str]


class Work(NamedTuple):
    """An activity that gives food on some ground."""

    do: str
    takes_time: bool


def days_met(scenario: Scenario) -> int:
    """Those up to `max_days` or, if that is not given, up to twice the days of the march."""
    trip = scenario.trip
    days = trip.max_days + max(party.start_day for party in trip.party) - 1
    if "max_days" in trip.model_fields_set:
        return days
    marches = (
        party.start_day + sum(leg.length for leg in legs_of(scenario, party)) / party.pace
        for party in trip.party
        if party.pace
    )
    return min(days, ceil(2 * max(marches, default=days)))


def legs_by_season(scenario: Scenario, party: int) -> dict[str, list[Leg]]:
    """In each season that the trip can meet, the legs of the ways that a fresh party would take."""
    own = scenario.trip.party[party]
    days = min(days_met(scenario), scenario.trip.max_days, scenario.calendar.longest_year)
    tables = program_of(scenario).parties[party].routing_tables_within(max(days, 1))
    seasons = scenario.seasons_met[:1] * len(tables)
    if scenario.start is not None:
        dates = scenario.start + own.start_day - 1 + np.arange(len(tables))
        seasons = [[*scenario.rules.seasons][n] for n in scenario.pack.seasons.of(dates)]
    legs = {table: table.legs() for table in dict.fromkeys(tables) if table is not tables[0]}
    legs[tables[0]] = legs_of(scenario, own)
    found: dict[str, list[Leg]] = defaultdict(list)
    for season, table in dict.fromkeys(zip(seasons, tables, strict=True)):
        found[season] += legs[table]
    return dict(found)


def grounds_by_terrain(legs: Iterable[Leg]) -> dict[str, ProbeGround]:
    """Each terrain of some legs, as most of the way through it is."""
    lengths: dict[ProbeGround, float] = defaultdict(float)
    for leg in legs:
        lengths[ProbeGround.of(leg)] += leg.length
    longest_last = sorted(lengths, key=lambda ground: (lengths[ground], ground.water != "none"))
    return {ground.terrain: ground for ground in longest_last}


class GroundsMet:
    """The ground that stands for each terrain, on one party's trip."""

    def __init__(self, scenario: Scenario, party: int) -> None:
        by_season = legs_by_season(scenario, party)
        self.legs = [leg for legs in by_season.values() for leg in legs]
        self._in_season = {season: grounds_by_terrain(legs) for season, legs in by_season.items()}
        self.usual = {terrain: ProbeGround(terrain) for terrain in scenario.review.terrains}
        """Every terrain, as the party first meets it; off its ways, bare and dry."""
        for grounds in reversed(self._in_season.values()):
            self.usual |= grounds

    def places(self, terrains: Iterable[str], seasons: Iterable[str]) -> list[GroundInSeason]:
        """Each terrain in each season, as the way that the party would then take has it."""
        return [
            (self._in_season.get(season, {}).get(terrain, self.usual[terrain]), season)
            for terrain, season in product(terrains, seasons)
        ]


def options_of(party: Party, activity: str) -> dict[str, object]:
    """An activity's own options, as the party's first order for it has them."""
    own = (order for order in party.orders if order.do == activity)
    return next((dict(order.model_extra or {}) for order in own), {})


class Survey:
    """One party, with a plain order for each of the pack's activities, in some places.

    By default those are every terrain in every season. They come again for each of `others`,
    which are variants with the same structure.
    """

    def __init__(
        self,
        scenario: Scenario,
        party: int,
        places: Sequence[GroundInSeason] = (),
        others: Sequence[Scenario] = (),
        tells_tests: bool = False,
    ) -> None:
        self.party, self.food = scenario.trip.party[party], scenario.food
        if not places:
            usual = GroundsMet(scenario, party).usual
            places = list(product(usual.values(), scenario.rules.seasons))
        self.places = list(places) * (1 + len(others))
        orders = [
            self._order(scenario, name)
            for name, a in scenario.rules.activities.items()
            if a.gathers
        ]
        alone = {"party": [{**scenario.tables["party"][party], "orders": orders}]}
        probes = [
            replace(ground.probe(season), tells_tests=tells_tests) for ground, season in places
        ]
        variants = [each.variant(alone) for each in (scenario, *others)]
        cells = [variant.probed(probe) for variant, probe in product(variants, probes)]
        self.morning = ExactDay.of_cells(Program(cells))
        self._alone = cache(lambda place: self.morning.among([place]))
        self.lacks = cache(self._lacks)
        self.orders = self.morning.party.orders
        sources = self.morning.party.supplies.food.gained
        self.gathering = [order for order in self.orders if order.do in sources]
        """The orders that can give food."""

    def _order(self, scenario: Scenario, activity: str) -> dict[str, object]:
        """With the options of the party's own first order for the activity, if it has one."""
        options = options_of(self.party, activity)
        # Options such as a longer search may not fit in the default hours.
        if options and scenario.rules.activities[activity].default_hours:
            hours = next(order.hours for order in self.party.orders if order.do == activity)
            if isinstance(hours, float):
                options["hours"] = hours
        return {"do": activity, **options}

    def kinds_of_member(self) -> list[list[int]]:
        """The members' positions, with those who differ only in name together."""
        sheets = [repr(m.model_dump(exclude={"name", "count"})) for _, m in self.party.people]
        return list(grouped(range(len(sheets)), sheets.__getitem__).values())

    def outcomes(
        self, order: CompiledOrder, member: int | None, attempts: int | None = None
    ) -> Iterator[tuple[range, OrderOdds | ScenarioError]]:
        """What comes of an order if a member rolls, or its own workers, given any gear or water."""
        return self._where_possible(lambda morning: morning.outcome(order, member, True, attempts))

    def _lacks(self, order: CompiledOrder, need: str) -> ndarray:
        """In each place, whether one of an activity's needs is known not to be met."""
        found = np.zeros(len(self.places), bool)
        for places, met in self._where_possible(lambda morning: morning.meets(order, need)):
            if not isinstance(met, ScenarioError):
                found[places.start : places.stop] = ~met
        return found

    def _where_possible(
        self, work: Callable[[ExactDay], T]
    ) -> Iterator[tuple[range, T | ScenarioError]]:
        """Some work's result in all places; or, if the rules fail somewhere, in each by itself."""
        try:
            yield range(len(self.places)), work(self.morning)
        except TooManyWaysError as error:
            yield range(len(self.places)), error
        except ScenarioError:
            for place in range(len(self.places)):
                try:
                    yield range(place, place + 1), work(self._alone(place))
                except ScenarioError as error:
                    yield range(place, place + 1), error

    def figures(self, order: CompiledOrder, failures: dict[str, None]) -> ndarray:
        """By member, `FIGURES` and place, given any gear or water. Notes why any is left blank."""
        found = np.full((len(self.party.people), len(FIGURES), len(self.places)), np.nan)
        for alike in self.kinds_of_member():
            for places, got in self.outcomes(order, alike[0]):
                if not isinstance(got, OrderOdds):
                    failures[str(got)] = None
                    continue
                hours, mean, nothing = np.round([got.hours, got.food, got.nothing], 12) + 0.0
                hourly = np.divide(mean, hours, out=np.where(mean, np.nan, 0.0), where=hours != 0)
                found[alike, :, places.start : places.stop] = hours, mean, nothing, hourly
        return found

    def best_work(self) -> list[tuple[Work, ...]]:
        """In each place, the activities that give food there, by how much everyone gets an hour.

        One that lacks gear or water is left out, unless the party has an order for it anyway.
        """
        found: list[dict[Work, float]] = [{} for _ in self.places]
        for order in self.gathering:
            can = np.ones(len(self.places), bool)
            if all(own.do != order.do for own in self.party.orders):
                for need in order.equipment:
                    can &= ~self.lacks(order, need)
            if not can.any():
                continue
            everyone = CompiledOrder(order.schedule, order.position, "all")
            for places, got in self.outcomes(everyone, None):
                for n, place in enumerate(places):
                    if can[place] and isinstance(got, TooManyWaysError):
                        found[place][Work(order.do, True)] = 0
                    elif can[place] and isinstance(got, OrderOdds) and got.food[n] > EPS:
                        work = Work(order.do, bool(got.hours[n] > EPS))
                        found[place][work] = got.food[n] / max(got.hours[n], EPS)
        return [tuple(sorted(own, key=own.__getitem__, reverse=True)) for own in found]


def yields(survey: Survey, failures: dict[str, None]) -> Iterator[dict[str, object]]:
    """A row for each activity that gives food, place and member. Notes why any is left blank."""
    for order in survey.gathering:
        lacks = {need: survey.lacks(order, need) for need in order.equipment}
        figures = survey.figures(order, failures)
        for place, (ground, season) in enumerate(survey.places):
            for member, (name, _) in enumerate(survey.party.people):
                yield {
                    "party": survey.party.name,
                    "activity": order.do,
                    "terrain": ground.terrain,
                    "season": season,
                    "member": name,
                    **dict(zip(FIGURES, figures[member, :, place], strict=True)),
                    "lacks": " and ".join(need for need in lacks if lacks[need][place]),
                }
