"""`odds`: exactly what each activity gives, and whether the party can live off the land."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from hardtack.day.program import legs_of
from hardtack.files.scenario import Scenario
from hardtack.questions.odds.result import EVERYONE, OWN
from hardtack.questions.odds.view import OddsResult
from hardtack.questions.shared.about import assumptions, describe
from hardtack.questions.shared.command import command_line
from hardtack.questions.shared.living import Land, Spot, share
from hardtack.questions.shared.load import Given, load, program_of
from hardtack.questions.shared.survey import FIGURES, Survey, yields

_COLUMNS = ["party", "activity", "terrain", "season", "member", *FIGURES, "lacks"]


def odds(scenario: Given, out: str | Path | None = None, overwrite: bool = False) -> pd.DataFrame:
    """The exact yield of each activity, by terrain, season and member.

    `sustainable_distance` is how far a day the party keeps up there while it feeds itself by its
    own orders, or NaN if it cannot. `pace_share` is that as a share of its pace with no gathering.
    With `out`, the tables are also saved as CSV and Markdown.
    """
    result = odds_result(scenario)
    if out is not None:
        result.save(out, overwrite)
    return result.odds


def odds_result(scenario: Given) -> OddsResult:
    trip = load(scenario)
    rows: list[dict[str, Any]] = []
    living: list[dict[str, Any]] = []
    programs, read, failures = [], set[str](), dict[str, None]()
    for party in range(len(trip.trip.party)):
        survey = Survey(trip, party)
        rows += yields(survey, failures)
        land = Land([Spot(trip, *place) for place in survey.places], party)
        living += _living(trip, land, [order.do for order in survey.gathering])
        programs += [survey.morning.program, *land.programs]
        read |= survey.morning.relied_on | land.relied_on
        failures |= land.failures
    paces, keys = pd.DataFrame(living), ["party", "terrain", "season"]
    table = pd.DataFrame(rows, columns=_COLUMNS).merge(
        paces[[*keys, "sustainable_distance", "pace_share"]], on=keys, how="left"
    )
    notes = [f"Some odds are left blank. {failure}" for failure in failures]
    about = describe(trip, [program_of(trip)], 0, command_line("odds"), notes=notes, read=())
    about.assumptions = assumptions(trip, programs, read)
    sources = ["" if row else " ".join(about.footer) for row in range(len(table))]
    table = table.assign(sources=sources)
    return OddsResult(about=about, odds=table, living=paces, seasons=trip.seasons_met)


def _living(trip: Scenario, land: Land, activities: list[str]) -> Iterator[dict[str, Any]]:
    party, everyone = trip.trip.party[land.party], land.everyone(activities)
    on_route = {leg.terrain for leg in legs_of(trip, party)}
    own = land.own() if land.gathers else everyone
    for spot, full, pace, best in zip(land.spots, land.full, own, everyone, strict=True):
        yield {
            "party": party.name,
            "terrain": spot.ground.terrain,
            "water": spot.ground.water,
            "road": spot.ground.road,
            "season": spot.season,
            "full_distance": full.distance,
            "sustainable_distance": pace.distance,
            "pace_share": share(pace, full),
            "whose": OWN if land.gathers else EVERYONE,
            "by": pace.by,
            "fed": round(pace.fed, 3),
            "exact": pace.exact,
            "everyone_distance": best.distance,
            "everyone_by": best.by,
            "everyone_reserve": best.reserve,
            "everyone_exact": best.exact,
            "full_exact": full.exact,
            "on_route": spot.ground.terrain in on_route,
        }
