"""The tables and charts of `odds`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import curves, style
from hardtack.display.base import Shown
from hardtack.display.page import Chart, Table, chosen
from hardtack.questions.odds.result import LOST, YIELDS, OddsData, pace_figure
from hardtack.results.phrases import retimed

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tables(result: OddsData) -> list[Table]:
    """The trip's own terrains and seasons for the screen, and all of them for the report."""
    when = f" in {result.seasons[0]}" if len(result.seasons) == 1 else ""
    rest = f"This is the route{when}; --full has every terrain and season."
    return [
        *(replace(table, brief=True) for table in _both(result.on_this_trip(), rest)),
        replace(_whole(LOST, result.distance_lost(), result.whose), detail=True),
        *(replace(table, detail=True) for table in _both(result)),
    ]


def _both(result: OddsData, note: str = "") -> list[Table]:
    return [
        _whole(YIELDS.format(result.about.food), result.yields_by_terrain(), result.assumed),
        _whole(result.pace_title, result.pace_by_terrain(), f"{result.method} {note}".strip()),
    ]


def _whole(title: str, frame: pd.DataFrame, note: str) -> Table:
    keys = len(frame.columns.intersection(["party", "terrain", "season"]))
    rows = frame.fillna("").astype(str).to_numpy().tolist()
    return Table(title, list(frame.columns), rows, keys=keys, note=note, whole=True)


def charts(result: OddsData, party: str | None = None, season: str | None = None) -> list[Chart]:
    """By default, for each party in each season that the trip can meet."""
    living = result.living
    parties = chosen("party", party, list(living["party"].unique()))
    seasons = (
        chosen("season", season, list(living["season"].unique())) if season else result.seasons
    )
    several = living["party"].nunique() > 1
    shown = {"party": parties, "season": seasons}
    living, odds = (t[t[list(shown)].isin(shown).all(axis=1)] for t in (living, result.odds))
    odds = odds[np.isfinite(odds["per_hour"].to_numpy(float))]
    farthest, most = living["full_distance"].max() or 1, odds["per_hour"].max()
    pace, yields, hour = [], [], result.about.hour
    title = result.about.food.capitalize() + retimed(" an hour for the best worker", hour)
    for name in parties:
        for when in seasons:
            where = f" in {when}" + (f" ({name})" if several else "")
            rows, timed = (t[(t["party"] == name) & (t["season"] == when)] for t in (living, odds))
            unit = result.about.unit
            pace.append(partial(_pace, rows=rows, unit=unit, where=where, farthest=farthest))
            yields.append(
                partial(_yields, timed=timed, where=where, most=most, title=title, hour=hour)
            )
    height = curves.rows_height(living["terrain"].nunique())
    feeding = "How far the party can go in a day while it gathers all that it eats: by its own "
    feeding += "orders, or with everyone at work if it has none that give food."
    hourly = retimed("What an hour's work gives on average.", hour)
    hourly += " Work that takes no time is left out."
    if len(yields) > 1:
        hourly += " The panels share one scale of colour."
    return [
        Chart("pace", feeding, pace, columns=2, height=height),
        Chart("yields", hourly, yields, columns=2, height=height),
    ]


def _pace(ax: "Axes", rows: pd.DataFrame, unit: str, where: str, farthest: float) -> None:
    y, kept_up = range(len(rows)), rows["sustainable_distance"].to_numpy(float)
    full = ax.barh(y, rows["full_distance"].to_numpy(), 0.7, color=style.PALE)
    living = ax.barh(y, np.nan_to_num(kept_up), 0.7, color=style.BLUE)
    for row, distance in enumerate(kept_up):
        text = f" {pace_figure(distance)}"
        ax.text(
            np.nan_to_num(distance), row, text, va="center", size=style.FONT - 1, color=style.INK
        )
    style.rows(ax, list(map(style.words, rows["terrain"])), 18)
    ax.set_xlim(0, 1.1 * farthest)
    legend = [(living, "living off the land"), (full, "on full stores")]
    style.label(ax, f"Distance a day{where}", f"{unit} a day", legend=legend)


def _yields(
    ax: "Axes", timed: pd.DataFrame, where: str, most: float, title: str, hour: str
) -> None:
    title += where
    if timed.empty:
        return style.nothing(ax, title, "No activity turns time into food.")
    keys = ["activity", "terrain"]
    labels = {"activity": "activity", "terrain": "terrain", "per_hour": retimed("per hour", hour)}
    best = timed.groupby(keys, sort=False, as_index=False)["per_hour"].max()
    curves.heatmap(ax, best, keys, "per_hour", (0, most), title, labels)
    ax.set_ylabel("")
    return None


class OddsResult(OddsData, Shown):
    view_tables = tables
    view_charts = charts
