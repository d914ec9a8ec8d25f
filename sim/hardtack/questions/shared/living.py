"""Living off the land: the pace that a party keeps up on one ground, in one season, for good.

One day's exact odds give a figure, and a long simulated march that plays the same way judges it.
Where the two differ, as they do with rest days, spoilage or a small reserve, the march's is given.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import inf, isnan, nan
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
from numpy import ndarray

from hardtack import limits
from hardtack.day.program import Program, program_of
from hardtack.engine.exact import ExactDay
from hardtack.engine.probed import Figures, Probed
from hardtack.errors import ScenarioError, TooManyWaysError
from hardtack.files.scenario import Scenario
from hardtack.limits import EPS
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.survey import ProbeGround, Work, options_of

T = TypeVar("T")

ODDS_SEED = 0
RUNS, SETTLING, DAYS = 128, 60, 140
"""The long march: how many are made, the days that each is left to settle, and those that count."""
RESERVE = 20
"""The days of food that it starts with, and that everyone keeps."""
_LEAN = (4.0, 2.0, 1.0)
"""Reserves that are tried in turn, for as long as food goes to waste."""
_TAPER = 0.75
"""Each further kind of work stops at this share of the reserve before it."""
_FOR_NOTHING = 3
"""Work that takes no time goes on until the party has this many times its reserve."""
_LEAST_STORE = 2.0
"""The fewest days of food that it starts with under its own orders, unless food spoils."""
LEAST_FED = 0.95
"""The share of its meals that a party must get, to be living off the land."""
_SLACK = 0.01
"""Differences below this share are too small to overturn an exact figure."""

_SPLITS = attrgetter("ground.terrain"), attrgetter("season"), attrgetter("scenario")
"""The ways in which spots are divided in turn, to find those in which the rules fail."""
_IDLE, _OWN, _OWN_LOW = "idle", "own", "own on a low store"
Regimen = str | float
"""One of those, or everyone at work with so many days of food in reserve."""
Day = tuple[int, ...]
"""The positions of the orders that are carried out on one kind of day."""


class Spot(NamedTuple):
    """A ground and a season, under one variant of a scenario."""

    scenario: Scenario
    ground: ProbeGround
    season: str
    work: tuple[Work, ...] = ()
    """What everyone does there when all are at work, in turn."""


@dataclass(frozen=True)
class Pace:
    distance: float = nan
    """A day. NaN if the party cannot feed itself."""
    exact: bool = True
    fed: float = nan
    """The share of their meals that the living got on the long march."""
    by: str = ""
    """The activities that feed it."""
    reserve: float = nan
    """With everyone at work, the days of food at which they stop."""

    def beats(self, other: "Pace") -> bool:
        return self.distance >= 0 and not self.distance <= other.distance


def gathers(scenario: Scenario, party: int) -> bool:
    """Whether a party has orders that give food."""
    sources = program_of(scenario).parties[party].supplies.food.gained
    return any(order.do in sources for order in scenario.trip.party[party].orders)


class Land:
    """One party's ways of crossing some spots. All of them are cells of one program.

    In it the party has an order for everyone to do each kind of work, and then its own orders.
    """

    def __init__(
        self, spots: Sequence[Spot], party: int, seed: int = ODDS_SEED, like: Scenario | None = None
    ) -> None:
        """The party's need, load and orders are read from `like`, or else the first spot."""
        self.spots, self.party, self._seed = spots, party, seed
        self.failures: dict[str, None] = {}
        """Why the rules could not be played in some spots."""
        self._all, scenario = list(range(len(spots))), like or spots[0].scenario
        self._like = scenario
        compiled = program_of(scenario).parties[party]
        self._daily_need, held = compiled.food_at_the_outset()
        reserve = float(RESERVE)
        # With a limit on its load, it keeps no more than it sets out with.
        if compiled.march.is_limited_by_load:
            reserve = min(max(held / max(self._daily_need, EPS), _LEAST_STORE), reserve)
        self._reserves = [reserve, *(lean for lean in _LEAN if lean < reserve)]
        self._spoils = bool(scenario.values.get(scenario.rules.stocks[scenario.food].keeps or ""))
        self._work = list(dict.fromkeys(each.do for spot in spots for each in spot.work))
        own = list(enumerate(scenario.trip.party[party].orders, len(self._work)))
        self._own = tuple(n for n, _ in own)
        self._others = tuple(n for n, o in own if o.do not in compiled.supplies.food.gained)
        waiting = {len(self._work) + o.position for o in compiled.orders if o.waits_for_need}
        self._waiting = [n for n in self._own if n in waiting and n not in self._others]
        self.gathers = gathers(scenario, party)
        self._plays: list[Regimen] = [_IDLE, *(self._reserves if self._work else ())]
        if self.gathers:
            self._plays += [_OWN, _OWN_LOW]
        self._alone, self._morning = cache(self._alone_with), cache(self._morning_of)
        self._used: list[ExactDay | Land] = []

    @property
    def programs(self) -> list[Program]:
        return self._cells.programs

    @property
    def parameters_read(self) -> set[str]:
        return self._cells.parameters_read.union(*(each.parameters_read for each in self._used))

    # The paces.

    @cached_property
    def full(self) -> list[Pace]:
        """In each spot, with its food given to it and no gathering."""
        fed, days = self._fed, self._idle_days(list(self._fed))
        return [
            _refereed(days.get(n, nan), fed[n], fed[n]) if n in fed else Pace() for n in self._all
        ]

    @cached_property
    def own(self) -> list[Pace]:
        """Under the party's own orders."""
        playable = list(self._fed) if self.gathers else []
        days, marched = self._days(playable, self._own_days), self._march(playable, _OWN)
        # A store may be falling only to the level at which the party's orders keep it.
        marched |= self._march([n for n in marched if _draining(marched[n])], _OWN_LOW)
        return [self._judged(n, days.get(n), marched.get(n)) for n in self._all]

    def everyone(self) -> list[Pace]:
        """With everyone at each spot's work, or by the party's own orders if those do better."""
        both = zip(self.own, self._at_work(), strict=True)
        return [own if own.beats(pace) else pace for own, pace in both]

    def _at_work(self) -> list[Pace]:
        working = [n for n in self._fed if self.spots[n].work]
        days, found = self._days(working, self._working_days), [Pace()] * len(self.spots)
        hopeful = trying = [n for n in working if n not in days or _feeds(days[n])]
        for reserve in self._reserves:
            marches, trying = self._march(trying, reserve), []
            for n, marched in marches.items():
                pace = replace(self._judged(n, days.get(n), marched), reserve=reserve)
                if pace.beats(replace(found[n], distance=found[n].distance * (1 + _SLACK))):
                    found[n] = pace
                if not pace.exact and marched["wasted"].sum() > _SLACK * marched["eaten"].sum():
                    trying.append(n)
        # The best work may be too rare to rely on, or soon used up.
        failed = {n: _without_the_best(self.spots[n]) for n in hopeful if isnan(found[n].distance)}
        if left := {n: spot for n, spot in failed.items() if spot}:
            without = Land(list(left.values()), self.party, self._seed, self._like)
            self._used.append(without)
            for n, pace in zip(left, without._at_work(), strict=True):
                found[n] = pace
        return found

    def by_the_odds(self) -> list[tuple[Pace, Pace]]:
        """`own`, or else `everyone`, and `full`, by one day's odds and with no march to judge them.

        Both are NaN where the odds cannot be worked out. The land is of no other use afterwards.
        """
        self._plays = [_IDLE]
        days = self._days(self._all, self._own_days if self.gathers else self._working_days)
        idle, found = self._idle_days(list(days)), [(Pace(), Pace())] * len(self.spots)
        for n in idle:
            found[n] = Pace(round(_break_even(*days[n]), 12)), Pace(round(idle[n], 12))
        return found

    def _judged(self, n: int, days: ndarray | None, marched: Figures | None) -> Pace:
        if marched is None or isnan(self.full[n].distance):
            return Pace()
        need = marched["need"].mean()
        fed = min(marched["eaten"].mean() / need, 1) if need > EPS else 1
        figure = nan if days is None else _break_even(*days)
        short = days is not None and isnan(figure)
        starved = marched["day of starving"]
        sustained = fed * np.where(starved > 0, starved / (SETTLING + DAYS), 1).mean()
        if _draining(marched) or sustained < (1 - _SLACK if short else LEAST_FED):
            by_the_odds = nan
            if short and days is not None:
                by_the_odds = 1 + days[0, -1] / max(self._daily_need, EPS)
            return Pace(exact=short, fed=_share_from_the_land(marched, by_the_odds))
        activities = self.spots[n].scenario.rules.activities
        amounts = {do: marched[f"from {do}"].sum() for do in activities if f"from {do}" in marched}
        by = [do for do in amounts if amounts[do] > _SLACK * sum(amounts.values())]
        by.sort(key=lambda do: -amounts[do])
        return replace(_refereed(figure, marched, self._fed[n]), fed=fed, by=", ".join(by))

    # The long march.

    @cached_property
    def _fed(self) -> dict[int, Figures]:
        return self._march(self._all, _IDLE)

    def _march(self, spots: list[int], play: Regimen) -> dict[int, Figures]:
        def work(part: list[int]) -> dict[int, Figures]:
            played = self._cells.play([(n, play) for n in part])
            return {n: figures for (n, _), figures in played.items()}

        return self._where_possible(spots, work)

    @cached_property
    def _cells(self) -> Probed[tuple[int, Regimen]]:
        cells = {(n, play): self._cell(n, play) for play in self._plays for n in self._all}
        return Probed(cells, RUNS, self._seed, len(self._plays))

    def _cell(self, n: int, play: Regimen) -> Scenario:
        """The party alone on an endless leg, and given whatever it needs but food."""
        trip, ground, season, work = self.spots[n]
        is_own, store = play in (_OWN, _OWN_LOW), self._reserves[0]
        orders = dict.fromkeys(self._own if is_own else self._others, inf)
        if isinstance(play, float):
            stops = {self._work.index(do): days for do, days in _stops(work, play).items()}
            orders, store = stops | orders, min([play, *stops.values()])
        elif play == _OWN_LOW:
            store = _LEAST_STORE
        # Where fresh food spoils, lasting food from home could flatter the pace for years.
        if self._spoils and play != _IDLE:
            store = 0
        stocks = frozenset(trip.rules.stocks)
        supplied = stocks if play == _IDLE else stocks - {trip.food}
        probe = replace(
            ground.probe(season), lap=DAYS, supplied=supplied, orders=orders, settling=SETTLING
        )
        return self._alone(trip, store, is_own).probed(probe)

    def _alone_with(self, scenario: Scenario, days_of_food: float, eats_as_told: bool) -> Scenario:
        party, given = scenario.trip.party[self.party], scenario.tables["party"][self.party]
        all_day = {"who": "all", "until": False}
        orders = [{"do": do, **all_day, **options_of(party, do)} for do in self._work]
        keys = {"orders": [*orders, *given.get("orders", ())], "food_lb": {}, "start_day": 1}
        if not eats_as_told:
            keys["eat"] = 1
        own = {scenario.pack.party_key(key): value for key, value in keys.items()}
        own[scenario.food_key] = days_of_food * self._daily_need
        changes = {"party": [given | own], "max_days": SETTLING + DAYS}
        if scenario.trip.deadline:
            changes["deadline"] = limits.DAYS
        return scenario.variant(changes)

    def _where_possible(
        self, spots: list[int], work: Callable[[list[int]], Mapping[int, T]]
    ) -> dict[int, T]:
        """Some work's result in each spot where the rules do not fail."""
        try:
            return dict(work(spots)) if spots else {}
        except ScenarioError as error:
            for key in _SPLITS:
                parts = grouped(spots, [key(spot) for spot in self.spots].__getitem__).values()
                if len(parts) > 1:
                    found = map(partial(self._where_possible, work=work), parts)
                    return {n: result for each in found for n, result in each.items()}
            self.failures[str(error)] = None
            return {}

    # One day's odds.

    def _own_days(self, n: int) -> Iterator[Day]:
        """The orders that wait for a want of food join in turn."""
        for count in range(len(self._waiting) + 1):
            yield tuple(order for order in self._own if order not in self._waiting[count:])

    def _working_days(self, n: int) -> Iterator[Day]:
        work = [self._work.index(each.do) for each in self.spots[n].work]
        for count in range(len(work) + 1):
            yield (*work[:count], *self._others)

    def _idle_days(self, spots: list[int]) -> dict[int, float]:
        days = self._days(spots, lambda n: iter([self._others]))
        return {n: distance[0] for n, (_, distance) in days.items()}

    def _morning_of(self, program: Program) -> ExactDay:
        self._used.append(morning := ExactDay.of_cells(program))
        return morning

    def _days(self, spots: list[int], kinds: Callable[[int], Iterator[Day]]) -> dict[int, ndarray]:
        """The food to spare and the distance on some kinds of day, up to one that feeds all."""

        def work(part: list[int]) -> dict[int, ndarray]:
            found: dict[int, list[tuple[float, float]]] = {n: [] for n in part}
            to_come = {n: kinds(n) for n in part}
            while today := {n: day for n in to_come if (day := next(to_come[n], None)) is not None}:
                for day, alike in grouped(today, today.__getitem__).items():
                    outcomes = self._day(alike, day)
                    for n in alike:
                        if n in outcomes:
                            found[n].append(outcomes[n])
                        else:
                            del found[n]
                        if n not in outcomes or outcomes[n][0] >= -EPS:
                            del to_come[n]
            return {n: np.transpose(days) for n, days in found.items()}

        return {} if self.spots[0].scenario.code else self._where_possible(spots, work)

    def _day(self, spots: list[int], orders: Day) -> dict[int, tuple[float, float]]:
        """Spots are left out if the day can go in too many ways."""
        found: dict[int, tuple[float, float]] = {}
        for simulation, lanes in self._cells.by_program([(n, _IDLE) for n in spots]).items():
            morning = self._morning(simulation.program).among(list(lanes.values()))
            with suppress(TooManyWaysError):
                spare, distance = morning.day(orders)
                found |= {n: (spare[k], distance[k]) for k, (n, _) in enumerate(lanes)}
        return found


def share(pace: Pace, full: Pace) -> float:
    """`pace_share`: 0 where the party cannot feed itself, and NaN where the rules fail."""
    if isnan(full.distance):
        return nan
    return round(pace.distance / full.distance, 12) if pace.distance > 0 < full.distance else 0.0


def _stops(work: Sequence[Work], reserve: float) -> dict[str, float]:
    """The days of food at which each kind of work stops, so that the better is done first."""
    timed = [each.do for each in work if each.takes_time]
    free = {each.do: reserve * _FOR_NOTHING for each in work if not each.takes_time}
    return free | {do: max(reserve * _TAPER**n, 1) for n, do in enumerate(timed)}


def _without_the_best(spot: Spot) -> Spot | None:
    """None if there is no other work that takes time."""
    timed = [each for each in spot.work if each.takes_time]
    if len(timed) < 2:
        return None
    return spot._replace(work=tuple(each for each in spot.work if each != timed[0]))


def _feeds(days: ndarray) -> bool:
    return bool(days[0].max() >= -EPS)


def _break_even(spare: ndarray, distance: ndarray) -> float:
    """The distance of the mix of two kinds of day that leaves no food over and none lacking."""
    if not (enough := spare >= -EPS).any():
        return nan
    at = int(enough.argmax())
    pair = slice(max(at - 1, 0), at + 1)
    return float(np.interp(0, spare[pair], distance[pair]))


def _drawn(marched: Figures) -> ndarray:
    """How far the store fell."""
    return marched["eaten"] + marched["wasted"] - marched["gathered"]


def _share_from_the_land(marched: Figures, figure: float) -> float:
    """The share of its need that it ate and did not draw from its store, or a figure near that."""
    drawn = _drawn(marched)
    ate = marched["eaten"] - drawn if drawn.mean() > 0 else marched["eaten"]
    excess = ate - figure * marched["need"]
    if abs(excess.mean()) <= _noise(excess):
        return float(figure)
    return float(min(ate.mean() / max(marched["need"].mean(), EPS), 1))


def _draining(marched: Figures) -> bool:
    drawn = _drawn(marched)
    return bool(drawn.mean() > _SLACK * marched["need"].mean() + _noise(drawn))


def _noise(runs: ndarray) -> float:
    """Four standard errors of a mean."""
    return float(4 * runs.std() / len(runs) ** 0.5)


def _refereed(figure: float, marched: Figures, fed: Figures) -> Pace:
    """An exact figure if the long march bears it out, and otherwise the march's own."""
    if (lasted := marched["days counted"].mean()) < _SLACK * DAYS:
        return Pace()
    found = float(marched["marched"].mean() / lasted)
    allowed = _SLACK * fed["marched"].mean() + _noise(marched["marched"])
    if abs(found - figure) <= allowed / lasted:
        return Pace(round(float(figure), 12))
    return Pace(round(found, 2), exact=False)
