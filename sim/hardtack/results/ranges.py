"""What each metric can be, and how far a rare run might stray. Intervals rest on both."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from hardtack.day.columns import Column
from hardtack.day.program import program_of
from hardtack.files.land import has_formula
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Party
from hardtack.results.metrics import Extent, measure


class Limits(NamedTuple):
    """What a scenario says about the reach of one party's metrics."""

    days: float = inf
    start_day: int = 1
    distance: float = inf
    members: float = inf
    lives: float = inf
    """Its members, and all who can replace them."""
    columns: Sequence[Column] = ()
    recurring: Sequence[str] = ()
    """The events that can come more than once a day."""

    @classmethod
    def of(
        cls, scenario: Scenario, columns: Mapping[str, Sequence[Column]] | None = None
    ) -> dict[str, "Limits"]:
        """Each party's limits, by its name. The columns are by default the scenario's own."""
        columns = columns or program_of(scenario).columns
        trip = scenario.trip
        return {
            party.name: cls(
                trip.max_days,
                party.start_day,
                _furthest(scenario, party),
                len(party.people),
                len(party.people) * (1 + _replacements(party)),
                columns[party.name],
                [name for name, event in scenario.rules.events.items() if event.is_timed],
            )
            for party in trip.party
        }


def _replacements(party: Party) -> int:
    """How many times the dead can be replaced."""
    return sum(bool(stop.replace) for stop in party.journey or ()) * (party.expeditions or 1)


def _furthest(scenario: Scenario, party: Party) -> float:
    """Only a party that keeps to its line is sure to go no further than the line is long."""
    legs, mentions = scenario.trip.route_of(party), scenario.review.times_mentioned
    steered = party.has_plan or mentions("head_for") or mentions("turn_back")
    if steered or not legs or has_formula(scenario.trip, party):
        return inf
    return round(sum(leg.length for leg in legs), 12)


def ranges(limits: Sequence[Limits], highest: ndarray) -> ndarray:
    """Each column's `least`, `most` and `scale`, in some cells that have the same columns.

    `highest` is the most that was seen, with a row for each cell and a column for each column.
    """
    columns = limits[0].columns
    days, start_day, distance, members, lives = np.array([each[:5] for each in limits], float).T
    seen = {(c.measures, c.of): highest[:, n] for n, c in enumerate(columns) if c.in_runs}
    extent = Extent(days, start_day, distance, members, lives, frozenset(limits[0].recurring), seen)
    found = np.empty((3, *highest.shape))
    for n, column in enumerate(columns):
        own = (-inf, inf, 1) if column.form == "rate" else measure(column).bounds(extent, column.of)
        found[0, :, n], found[1, :, n], found[2, :, n] = own
    found[2] = np.maximum(found[2], 1)
    return found
