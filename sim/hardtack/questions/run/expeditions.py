"""The table `expeditions`: how each expedition of a season goes, in the runs that begin it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from hardtack.day.columns import BY_EXPEDITION, Column, stop_heading
from hardtack.files.scenario import Scenario
from hardtack.map.graph import place_key
from hardtack.results.estimate import Estimates
from hardtack.results.labels import metrics_of

KEYS, REACHED = ["party", "expedition", "began"], "reached_"
SHARES, AMOUNTS = ["retreated", "lost_someone"], ["days", "takings", "cost"]


def expeditions_table(
    scenario: Scenario, columns: Sequence[Column], found: Mapping[str, Estimates]
) -> pd.DataFrame:
    """A row for each party and expedition that any run began."""
    metrics, rows = metrics_of(columns, BY_EXPEDITION), []
    stops: dict[str, None] = {}
    for party in scenario.trip.party:
        own = found[party.name]
        by_number: dict[int, dict[str, str]] = defaultdict(dict)
        for of, metric in metrics.items():
            nth, _, what = of.partition(" ")
            if metric in own and own[metric].count:
                by_number[int(nth)][what] = metric
        headings = _stop_headings([stop.to for stop in party.journey or ()])
        stops |= dict.fromkeys(headings.values())
        for number, figures in by_number.items():
            began = own[figures["days"]].count / own["days"].count
            means = {headings.get(what, what): own[metric].mean for what, metric in figures.items()}
            rows.append({"party": party.name, "expedition": number, "began": began, **means})
    table = pd.DataFrame(rows, columns=[*KEYS, *(stops if rows else ()), *SHARES, *AMOUNTS])
    return table.fillna(dict.fromkeys([*SHARES, *AMOUNTS], 0.0))


def _stop_headings(places: Sequence[str]) -> dict[str, str]:
    """Stops at the same place are told apart by their numbers in the journey."""
    keys = [place_key(place) for place in places]
    return {
        stop_heading(n): REACHED + (f"{key}_{n + 1}" if keys.count(key) > 1 else key)
        for n, key in enumerate(keys)
    }
