"""What one entry of a table gives: by the odds, by the long march, or by the trip itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from itertools import product
from math import nan

import numpy as np
from numpy import ndarray

from hardtack.day.program import Program, legs_of, structure
from hardtack.files.probe import Probe
from hardtack.files.scenario import Scenario
from hardtack.questions.calibrate.table import TableKey
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.living import ODDS_SEED, Land, Spot, gathers, share
from hardtack.questions.shared.survey import FIGURES, GroundsMet, ProbeGround, Survey, Work
from hardtack.questions.shared.trials import RunBudget, Trials
from hardtack.results.estimate import ByParty, Estimates

PACES = ("pace_share", "sustainable_distance")
ODDS = (*PACES, *FIGURES)
_ROUGH_RUNS = 200

Case = tuple[Scenario, TableKey]


class Care(Enum):
    """How well a figure is measured."""

    ROUGH = "only to point to the right values"
    CAREFUL = "well enough to choose by"
    FRESH = "again, on dice that chose nothing"


@dataclass(frozen=True)
class Target:
    """A figure of one party's that is wanted."""

    metric: str
    party: int
    activity: str = ""


@dataclass(frozen=True)
class Measurement:
    figure: float
    exact: bool = True
    low: float = nan
    high: float = nan
    found: Estimates = field(default_factory=dict)
    """All the party's estimates, if the figure comes from playing the trip."""
    barred: bool = False
    """Whether too many of those runs end badly."""


class Measurer:
    """Measures the targets of one calibration."""

    def __init__(self, scenario: Scenario, budget: RunBudget, lasting: Sequence[str]) -> None:
        """`lasting` is as for `Trials`."""
        self._scenario, self._budget = scenario, budget
        self._trials = Trials(_set_down, budget, lasting)
        self._fresh = self._trials.afresh()
        self._places, self._grounds = cache(self._places_of), cache(partial(GroundsMet, scenario))
        self._work: dict[int, dict[tuple[Scenario, ProbeGround, str], tuple[Work, ...]]]
        self._work = defaultdict(dict)
        self.parameters_read: set[str] = set()
        self.programs: list[Program] = []
        """Those of the fresh figures."""
        self.failures: dict[str, None] = {}
        """Why the rules could not be played for some entries."""

    def __call__(self, target: Target, cases: Sequence[Case], care: Care) -> list[Measurement]:
        if not cases:
            return []
        if target.metric in FIGURES:
            return self._yields(target, cases, care)
        return (self._paces if target.metric in PACES else self._simulated)(target, cases, care)

    @property
    def played(self) -> list[tuple[Scenario, ByParty]]:
        """The variants whose trips it has played, and how they went."""
        return [(trip, found) for (trip, _), found in self._trials.found.items()]

    def _simulated(self, target: Target, cases: Sequence[Case], care: Care) -> list[Measurement]:
        """The search reads the figure from the estimates, as that depends on what is wanted."""
        trials = self._fresh if care is Care.FRESH else self._trials
        trials.extend(cases, _ROUGH_RUNS if care is Care.ROUGH else self._budget.runs)
        self.parameters_read |= trials.parameters_read
        party = self._scenario.trip.party[target.party].name
        return [Measurement(nan, found=trials.found[case][party]) for case in cases]

    def _paces(self, target: Target, cases: Sequence[Case], care: Care) -> list[Measurement]:
        """Fresh figures are on the dice of `odds`, so that it will give the very same."""
        spots = [
            Spot(trip, *place)
            for trip, entry in cases
            for place in self._places(entry, target.party)
        ]
        if not gathers(self._scenario, target.party):
            spots = self._at_work(spots, target.party)
        if care is Care.FRESH:
            land = Land(spots, target.party)
        else:
            seed = max(self._budget.fresh.seed, ODDS_SEED + 1)
            land = Land(spots, target.party, seed, like=self._scenario)
        if care is Care.ROUGH:
            pairs = land.by_the_odds()
        else:
            paces = land.own if land.gathers else land.everyone()
            pairs = list(zip(paces, land.full, strict=True))
        if care is Care.FRESH:
            self.parameters_read |= land.parameters_read
            self.programs += land.programs
            self.failures |= land.failures
        figures = np.array([share(*pair) for pair in pairs])
        if target.metric != "pace_share":
            figures = np.where(figures > 0, [pace.distance for pace, _ in pairs], figures)
        exact = [pace.exact and full.exact for pace, full in pairs]
        return self._averaged(target, cases, figures, exact)

    def _at_work(self, spots: Sequence[Spot], party: int) -> list[Spot]:
        """The same spots, each with the work that everyone does there."""
        work = self._work[party]
        unknown = (spot for spot in spots if spot[:3] not in work)
        for alike in grouped(unknown, lambda spot: structure(spot.scenario)).values():
            trips = list(dict.fromkeys(spot.scenario for spot in alike))
            grounds = list(dict.fromkeys(spot.ground for spot in alike))
            seasons = list(dict.fromkeys(spot.season for spot in alike))
            survey = Survey(trips[0], party, list(product(grounds, seasons)), others=trips[1:])
            work |= zip(product(trips, grounds, seasons), survey.best_work(), strict=True)
        return [spot._replace(work=work[spot[:3]]) for spot in spots]

    def _yields(self, target: Target, cases: Sequence[Case], care: Care) -> list[Measurement]:
        failures = self.failures if care is Care.FRESH else {}
        found: dict[tuple[Scenario, tuple[ProbeGround, str]], float] = {}
        for trips in grouped(dict.fromkeys(trip for trip, _ in cases), structure).values():
            survey = Survey(trips[0], target.party, others=trips[1:])
            best = _best_workers(survey, target.activity, failures)[FIGURES.index(target.metric)]
            keys = ((trip, place) for trip in trips for place in dict.fromkeys(survey.places))
            found |= dict(zip(keys, best, strict=True))
            self.parameters_read |= survey.morning.parameters_read
            if care is Care.FRESH:
                self.programs.append(survey.morning.program)
        figures = [
            found[trip, p] for trip, entry in cases for p in self._places(entry, target.party)
        ]
        return self._averaged(target, cases, np.array(figures), [True] * len(figures))

    def _averaged(
        self, target: Target, cases: Sequence[Case], figures: ndarray, exact: list[bool]
    ) -> list[Measurement]:
        """From figures for each place of each case."""
        found, start = [], 0
        for _, entry in cases:
            weights = self._places(entry, target.party).values()
            own, start = slice(start, start + len(weights)), start + len(weights)
            found.append(Measurement(round(float(figures[own] @ [*weights]), 12), all(exact[own])))
        return found

    def _places_of(self, entry: TableKey, party: int) -> dict[tuple[ProbeGround, str], float]:
        """The grounds and seasons that an entry stands for on this trip, with their shares."""
        scenario, at, grounds = self._scenario, dict(entry), self._grounds(party).usual
        found: dict[tuple[ProbeGround, str], float] = defaultdict(float)
        for leg in legs_of(scenario, scenario.trip.party[party]):
            for season in [at["season"]] if "season" in at else scenario.seasons_met:
                found[grounds[at.get("terrain", leg.terrain)], season] += leg.length
        return {place: weight / sum(found.values()) for place, weight in found.items()}


def sources(scenario: Scenario, party: int) -> list[str]:
    """The activities that can give a party food."""
    return [order.do for order in Survey(scenario, party).gathering]


def moved(low: Scenario, high: Scenario, party: int) -> list[str]:
    """The activities that can give a party food, and whose odds differ in two variants."""
    first, last = Survey(low, party), Survey(high, party)

    def differs(do: str) -> bool:
        before, after = _best_workers(first, do, {}), _best_workers(last, do, {})
        return not np.allclose(before, after, equal_nan=True)

    return [order.do for order in first.gathering if differs(order.do)]


def _best_workers(survey: Survey, activity: str, failures: dict[str, None]) -> ndarray:
    """Each of `FIGURES` in each place, for the member who brings in most there."""
    order = next(order for order in survey.gathering if order.do == activity)
    figures = survey.figures(order, failures)
    best = np.nan_to_num(figures[:, FIGURES.index("mean")], nan=-1).argmax(axis=0)
    return np.take_along_axis(figures, best[None, None], axis=0)[0]


def _set_down(case: Case) -> Scenario:
    """The trip with all its ground of an entry's terrain, and every day in its season."""
    scenario, ground = case[0], dict(case[1])
    season = ground.pop("season", None)
    return scenario.probed(Probe(ground, season))
