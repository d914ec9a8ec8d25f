"""`odds`: exactly what each activity gives, and whether the party can live off the land."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from hardtack.day.program import legs_of, program_of
from hardtack.files.pack import built_in_names
from hardtack.files.scenario import Scenario
from hardtack.language.mentions import mentions, table_keys
from hardtack.language.words import word
from hardtack.questions.odds.result import EVERYONE, OWN
from hardtack.questions.odds.view import OddsResult
from hardtack.questions.shared.about import assumptions, describe
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.living import Land, Spot, share
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.survey import (
    FIGURES,
    GroundsMet,
    Survey,
    days_met,
    yields,
)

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


def odds_result(scenario: Given, everywhere: bool = True) -> OddsResult:
    """Unless for `everywhere`, it has only the terrains and seasons that the trip can meet."""
    scenario = load(scenario)
    seasons = _seasons(scenario)
    rows: list[dict[str, object]] = []
    living: list[dict[str, object]] = []
    programs, read, failures = [], set[str](), dict[str, None]()
    for party in range(len(scenario.trip.party)):
        met = GroundsMet(scenario, party)
        on_route = {leg.terrain for leg in met.legs}
        terrains = _known(scenario, list(met.usual), on_route)
        if everywhere:
            survey = Survey(scenario, party, met.places(terrains, scenario.rules.seasons))
        else:
            terrains = [terrain for terrain in terrains if terrain in on_route]
            survey = Survey(scenario, party, met.places(terrains, seasons))
        rows += yields(survey, failures)
        places = zip(survey.places, survey.best_work(), strict=True)
        land = Land([Spot(scenario, *place, work) for place, work in places], party)
        living += _living(scenario, land, on_route)
        programs += [survey.morning.program, *land.programs]
        read |= survey.morning.parameters_read | land.parameters_read
        failures |= land.failures
    paces, keys = pd.DataFrame(living), ["party", "terrain", "season"]
    table = pd.DataFrame(rows, columns=_COLUMNS).merge(
        paces[[*keys, "sustainable_distance", "pace_share"]], on=keys, how="left"
    )
    notes = [f"Some odds are left blank. {failure}" for failure in failures]
    about = describe(
        scenario, [program_of(scenario)], 0, command_line("odds"), notes=notes, read=()
    )
    about.assumptions = assumptions(scenario, programs, read)
    sources = ["" if row else " ".join(about.footer) for row in range(len(table))]
    table = table.assign(sources=sources)
    orders = {party.name: [order.do for order in party.orders] for party in scenario.trip.party}
    members = (member for party in scenario.trip.party for member in party.members)
    away = [member.name for member in members if member.joins_later and member.count]
    return OddsResult(
        about=about, odds=table, living=paces, seasons=seasons, orders=orders, away=away
    )


def _seasons(scenario: Scenario) -> list[str]:
    if scenario.start is None:
        return scenario.seasons_met
    met = scenario.pack.seasons.of(scenario.start + np.arange(days_met(scenario)))
    return [season for n, season in enumerate(scenario.rules.seasons) if n in met]


def _known(scenario: Scenario, terrains: list[str], on_route: set[str]) -> list[str]:
    """Every terrain of a built-in game. A designer's own has those that their files name."""
    layers = scenario.pack.layers
    if any(layer.built_in_name in built_in_names() for layer in layers):
        return terrains
    own = {str(n): layer.tables for n, layer in enumerate(layers) if not layer.built_in}
    own["scenario"] = scenario.tables
    named = {word(path[-1]) for path, _ in table_keys(own)} | mentions(own).keys()
    named |= {leg.terrain for each in scenario.trip.party for leg in legs_of(scenario, each)}
    return [terrain for terrain in terrains if terrain in named | on_route]


def _living(scenario: Scenario, land: Land, on_route: set[str]) -> Iterator[dict[str, object]]:
    party, everyone = scenario.trip.party[land.party], land.everyone()
    own = land.own if land.gathers else everyone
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
