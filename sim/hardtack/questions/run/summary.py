"""The tables of means that `run` and the explorer both give."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict

import pandas as pd

from hardtack.day.columns import BY_EXPEDITION
from hardtack.files.scenario import Scenario
from hardtack.questions.run.expeditions import expeditions_table
from hardtack.questions.run.places import places_table
from hardtack.questions.shared.runs import start_days, waiting_stops
from hardtack.results.about import About
from hardtack.results.estimate import ByParty
from hardtack.results.metrics import Columns
from hardtack.results.tables import summary_table


class Summaries(TypedDict):
    """Some fields of `RunData`."""

    about: About
    summary: pd.DataFrame
    places: pd.DataFrame
    expeditions: pd.DataFrame
    waits: dict[str, list[int]]
    homes: dict[str, str]


def summaries(
    scenario: Scenario, about: About, found: ByParty, runs: Mapping[str, Columns]
) -> Summaries:
    """The figures of single expeditions are in their own table alone."""
    expeditions = expeditions_table(scenario, about.columns, found)
    about = replace(about, columns=[c for c in about.columns if c.measures != BY_EXPEDITION])
    summary = summary_table(found, runs)
    summary = summary[summary["metric"].isin([column.name for column in about.columns])]
    return Summaries(
        about=about,
        summary=summary.reset_index(drop=True),
        places=places_table(about, found, summary, start_days(scenario)),
        expeditions=expeditions,
        waits=waiting_stops(scenario),
        homes=_homes(scenario),
    )


def _homes(scenario: Scenario) -> dict[str, str]:
    ends = ((party, party.journey[-1].to) for party in scenario.trip.party if party.journey)
    return {party.name: end for party, end in ends if end == (party.origin or "start")}
