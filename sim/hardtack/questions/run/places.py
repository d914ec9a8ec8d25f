"""The table `places`: who gets to each named place, when, and what they leave or take there."""

from collections.abc import Mapping
from math import nan

import pandas as pd

from hardtack.results.about import About
from hardtack.results.estimate import ByParty
from hardtack.results.labels import metrics_of

RATIONS = ("left", "taken", "spoiled", "remaining")
PLACE_COLUMNS = ["party", "place", "reached", "day", "date", *RATIONS]


def places_table(
    about: About, found: ByParty, summary: pd.DataFrame, starts: Mapping[str, int]
) -> pd.DataFrame:
    """A row for each party and named place, in the order in which it typically gets to them."""
    medians, rows = summary.set_index(["party", "metric"])["p50"], []
    days = metrics_of(about.columns, "day reached")
    amounts = [metrics_of(about.columns, f"{what} at") for what in RATIONS]
    for party, own in found.items():
        visits = []
        for place in (place for place, metric in days.items() if metric in own):
            day = medians[party, days[place]] + starts.get(party, 1) - 1
            date = about.date(day, as_in_files=True) if about.start and day == day else ""
            reached = own[days[place]].count / own["days"].count
            means = [own[m[place]].mean if m.get(place) in own else nan for m in amounts]
            visits.append((party, place, reached, day, date, *means))
        rows += sorted(visits, key=lambda visit: (not visit[2], visit[3]))
    return pd.DataFrame(rows, columns=PLACE_COLUMNS)
