"""Simple runs that a search is measured against: as written, and with food never short."""

from typing import NamedTuple

from hardtack.files.scenario import Scenario
from hardtack.questions.optimize.plays import Family
from hardtack.questions.optimize.result import NEAR, TOLLS, HalfRations
from hardtack.questions.shared.trials import RunBudget, Trials, days_needed
from hardtack.results import endings
from hardtack.results.estimate import ByParty

_PILOT_RUNS = 200
_HALF_RATION_RUNS = 2_000
_MASKED = 0.5
"""Half rations cannot show their price if this share of well-fed runs goes wrong anyway."""


class Pilot(NamedTuple):
    scenario: Scenario
    found: ByParty


class Baselines:
    def __init__(self, family: Family, budget: RunBudget) -> None:
        self._family, self._party = family, family.party.name
        self._fed = Trials[tuple[float, int]](lambda key: family.never_short(*key), budget)
        """By the share of a meal that is eaten, and the route."""
        routes = family.route_positions
        trials = Trials[Scenario](lambda each: each, budget)
        trials.extend([family.scenario], _PILOT_RUNS)
        self.written = Pilot(family.scenario, trials.found[family.scenario])
        self._by_route: list[Pilot] = []
        """With nothing to stop for. They are needed only if some runs as written do not arrive."""
        if self._arrived(self.written) < 1:
            self._fed.prepare((eat, route) for eat in (1, 0.5) for route in routes)
            self._fed.extend(keys := [(1, route) for route in routes], _PILOT_RUNS)
            self._by_route = [Pilot(self._fed.scenario_for(k), self._fed.found[k]) for k in keys]

    def _arrived(self, pilot: Pilot) -> float:
        return pilot.found[self._party]["arrived"].mean

    @property
    def days_needed(self) -> int | None:
        """A `max_days` with room to arrive on the best route. One that is shut would take any."""
        pilots = [self.written, *self._by_route[:1]]
        if self._by_route and (best := max(self._by_route, key=self._arrived)) is not pilots[1]:
            pilots = [best]
        return days_needed(self._family.scenario, pilots)

    @property
    def is_endless(self) -> bool:
        """Whether no way of playing reaches the end."""
        tried = endings.choices(each.found[self._party] for each in (self.written, *self._by_route))
        return endings.is_endless(tried, self._family.scenario)

    def half_rations(self, route: int, endless: bool) -> HalfRations:
        """What the rules charge for half rations every day, apart from any want of food."""
        self._fed.extend(keys := [(0.5, route), (1, route)], _HALF_RATION_RUNS)
        half, full = ({m: self._fed.found[key][self._party][m].mean for m in TOLLS} for key in keys)
        slower = half["days"] > full["days"] * (1 + NEAR)
        slower |= endless and half["distance"] * (1 + NEAR) < full["distance"]
        harm = max(half["lost_someone"] - full["lost_someone"], full["arrived"] - half["arrived"])
        masked = max(full["lost_someone"], 0 if endless else 1 - full["arrived"]) >= _MASKED
        free = False if harm > 0.01 else None if masked else not slower
        return {"half": half, "full": full, "nearly_free": free}
