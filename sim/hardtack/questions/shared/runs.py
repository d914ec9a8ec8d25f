"""A scenario's runs, kept as a table with a row for each run and party."""

from collections.abc import Callable
from itertools import accumulate
from typing import Unpack

import pandas as pd

from hardtack.day.program import legs_of
from hardtack.files.scenario import Scenario
from hardtack.questions.shared.simulator import (
    MAX_RUNS,
    ExecutionOptions,
    PartialResult,
    Precision,
    Simulator,
)
from hardtack.results.tables import RunTable


def filling(table: RunTable, parties: list[str]) -> Callable[[PartialResult, int], None]:
    """What `Simulator.measure` calls with each piece, to put its runs in a table."""

    def fill(piece: PartialResult, total: int) -> None:
        if total > table.size:
            table.make_room(total)
        for position, party in enumerate(parties):
            table.fill(position, piece.job.start, piece.runs[party])

    return fill


def runs_of(
    scenario: Scenario, runs: int | None, seed: int, **how: Unpack[ExecutionOptions]
) -> pd.DataFrame:
    """The `runs` table that `run` gives, without the rest of its result."""
    simulator = Simulator([scenario], seed, **how)
    parties = [party.name for party in scenario.trip.party]
    wanted, table = Precision(runs, None, MAX_RUNS, simulator.vocabulary), RunTable(parties)
    simulator.measure(wanted, each=filling(table, parties), keep_runs=True)
    return table.frame(simulator.programs[0].columns)


def start_days(scenario: Scenario) -> dict[str, int]:
    """When each party sets out. A party on its own counts its own days, and needs no calendar."""
    parties = scenario.trip.party
    return {party.name: party.start_day for party in parties} if len(parties) > 1 else {}


def waiting_stops(scenario: Scenario) -> dict[str, list[int]]:
    """For each party that has any, the numbers of its stops that have an `until`."""
    found = {
        party.name: [n for n, stop in enumerate(party.journey or [], 1) if stop.until is not None]
        for party in scenario.trip.party
    }
    return {party: stops for party, stops in found.items() if stops}


def legs_table(scenario: Scenario) -> pd.DataFrame:
    """A row for each leg that each party plans to take, with where it starts and ends."""
    rows = []
    for party in scenario.trip.party:
        route = legs_of(scenario, party)
        ends = accumulate(leg.length for leg in route)
        for number, (leg, end) in enumerate(zip(route, ends, strict=True), 1):
            name, start = leg.name or leg.terrain, end - leg.length
            rows.append((party.name, number, name, leg.terrain, leg.water, start, end))
    return pd.DataFrame(rows, columns=["party", "leg", "name", "terrain", "water", "start", "end"])
