"""A comparison's differences, as tables and as dots with intervals."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart, Table, chosen
from hardtack.questions.compare.result import CUT_SHORT, CompareData
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.results.labels import is_share
from hardtack.results.paired import HIGHER, LIKE_ZERO, LOWER, SAME, UNCLEAR
from hardtack.results.phrases import change_with_interval, figure, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNEARNED = "comes mostly from runs that do not arrive"


def tables(result: CompareData) -> list[Table]:
    found = []
    for (variant, party), rows in result.table.groupby(["variant", "party"], sort=False):
        whose = f", for {party}" * (result.table["party"].nunique() > 1)
        title = f"From {result.baseline} to {variant}{whose}"
        main = rows["metric"].isin(result.shown)
        # With no main metric to show for an edit, the others are all that it changed.
        hidden = (rows["verdict"][main] != SAME).any()
        rest = rows[~main & (rows["metric"] != "days_to_arrive")]
        found += [
            _table(result, title, rows[main], False),
            _table(result, f"{title}: other metrics", rest, hidden),
        ]
    return found


def _table(result: CompareData, title: str, rows: pd.DataFrame, detail: bool) -> Table:
    same = rows[rows["verdict"] == SAME]
    lines = [
        (
            row.metric,
            figure(row.metric, row.before),
            figure(row.metric, row.after),
            change_with_interval(row.metric, row.difference, row.low, row.high),
            row.verdict,
        )
        for row in result.rows(rows.drop(same.index))
    ]
    note = f"Unclear: it {LIKE_ZERO}. " * (UNCLEAR in set(rows["verdict"]))
    note += f"Cut short: it {_UNEARNED}. " * (CUT_SHORT in set(rows["verdict"]))
    note += f"No run differs in {listing(list(same['metric']), 'or')}." * (len(same) > 0)
    columns = ["metric", "before", "after", "difference (95% interval)", "verdict"]
    return Table(title, columns, lines, note=note.strip(), whole=True, detail=bool(detail))


def charts(result: CompareData, metric: str | None = None, party: str | None = None) -> list[Chart]:
    table = result.table
    table = table[table["party"].isin(chosen("party", party, list(table["party"].unique())))]
    moved = set(table["metric"][table["verdict"] != SAME])
    metrics = result.metrics or [m for m in result.headlines if m in moved] or ["days"]
    metrics = chosen("metric", metric, list(table["metric"].unique())) if metric else metrics
    metrics = result.about.marked(metrics)
    several = result.table["party"].nunique() > 1
    # A variant with no name of its own is called by its key paths.
    names = table["variant"].map(
        lambda name: result.changes.get(name, name) if "=" in name else name
    )
    table = table.assign(name=names + (": " + table["party"] if several else ""))
    # Rates share a scale, so they can share a panel.
    groups = [[m for m in metrics if is_share(m)], *([m] for m in metrics if not is_share(m))]
    parts = [table[table["metric"].isin(group)] for group in groups]
    parts = [part for part in parts if len(part)]
    if table["name"].nunique() > 1:
        parts = [rows for part in parts for _, rows in part.groupby("metric", sort=False)]
    panels = [partial(_differences, rows=rows, result=result) for rows in parts]
    caption = (
        f"Each dot is a difference from {result.baseline} on the same dice, and its line the 95% "
        f"interval. A hollow dot {LIKE_ZERO}."
    )
    caption += f" A cross {_UNEARNED}." * any(CUT_SHORT in set(p["verdict"]) for p in parts)
    height = 0.25 + 0.27 * max(map(len, parts), default=1)
    return [Chart("differences", caption, panels, height=height)]


def _differences(ax: "Axes", rows: pd.DataFrame, result: CompareData) -> None:
    metrics = result.about.marked(list(rows["metric"].unique()))
    scale = 100 if is_share(metrics[0]) else 1
    for y, row in enumerate(rows.itertuples()):
        clear = row.verdict in (HIGHER, LOWER)
        colour = style.BLUE if clear else style.GREY
        ax.hlines(y, row.low * scale, row.high * scale, color=colour, lw=2)
        mark, face = "x" if row.verdict == CUT_SHORT else "o", colour if clear else "white"
        ax.plot(row.difference * scale, y, mark, color=colour, mfc=face, ms=6, zorder=3)
    ax.axvline(0, color=style.INK, lw=1)
    what = style.metric_label(metrics[0], result.about.unit)
    shares = [result.label(metric).removeprefix("runs that ") for metric in rows["metric"]]
    style.rows(ax, shares if len(metrics) > 1 else list(rows["name"]), 34)
    tips.rows(
        ax,
        (
            f"{row.name}\n{result.label(row.metric)}: {figure(row.metric, row.before)} to "
            f"{figure(row.metric, row.after)}\n"
            + change_with_interval(row.metric, row.difference, row.low, row.high)
            for row in result.rows(rows)
        ),
    )
    title = f"Change in {what}"
    if len(metrics) > 1:
        title = f"Change in the share of runs: {rows['name'].iloc[0]}"
    unit = "percentage points" if scale > 1 else what
    style.label(ax, title, f"{unit}, against {result.baseline}")


class CompareResult(CompareData, WithDiaries):
    view_tables = tables
    view_charts = charts
