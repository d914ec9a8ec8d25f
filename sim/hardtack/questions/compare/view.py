"""A comparison's differences, as tables and as dots with intervals."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart, Table, chosen
from hardtack.questions.compare.result import CUT_SHORT, UNEARNED, CompareData, Difference
from hardtack.questions.compare.routes import route_charts
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.results.labels import is_share, measure_of
from hardtack.results.metrics import Prominence
from hardtack.results.paired import HIGHER, LIKE_ZERO, LOWER, SAME, UNCLEAR
from hardtack.results.phrases import change_with_interval, figure, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKS = {UNCLEAR: " ?", CUT_SHORT: " !"}


def tables(result: CompareData) -> list[Table]:
    groups = result.table.groupby(["variant", "party"], sort=False)
    return [_side_by_side(result), *(_in_full(result, rows) for _, rows in groups)]


def _side_by_side(result: CompareData) -> Table:
    """The main figures that some variant changes, for all the scenarios."""
    table = result.table
    changed = set(table["metric"][table["verdict"] != SAME])
    usual = [metric for metric in result.usual(Prominence.TABLE, []) if metric in changed]
    metrics = [*dict.fromkeys([*result.metrics, *usual])]
    metrics = metrics or result.about.all_marked(
        [m for m in table["metric"].unique() if m in changed]
    )
    names = [result.name(each) for each in (result.baseline, *table["variant"].unique())]
    found: dict[tuple[str, str], list[str]] = {}
    verdicts = set[str]()
    for party, rows in table[table["metric"].isin(metrics)].groupby("party", sort=False):
        by_metric = dict(iter(rows.groupby("metric")))
        for metric in (m for m in metrics if m in by_metric):
            own = {row.variant: row for row in result.rows(by_metric[metric])}
            if metric in result.metrics or any(row.verdict != SAME for row in own.values()):
                cells = [_after(metric, own.get(each)) for each in table["variant"].unique()]
                before = figure(metric, by_metric[metric]["before"].iloc[0])
                found[str(party), result.label(metric)] = [before, *cells]
                verdicts.update(row.verdict for row in own.values())
    keys = ["party", "figure"] if table["party"].nunique() > 1 else ["figure"]
    lines = [[*key[-len(keys) :], *cells] for key, cells in found.items()]

    notes = [f"{table['runs'].max():,} runs each, on the same dice."]
    if UNCLEAR in verdicts:
        notes.append(f"? The change {LIKE_ZERO}.")
    if CUT_SHORT in verdicts:
        notes.append(f"! The change {UNEARNED}.")
    return Table("What changes", [*keys, *names], lines, keys=len(keys), note=" ".join(notes))


def _after(metric: str, row: Difference | None) -> str:
    return "-" if row is None else figure(metric, row.after) + _MARKS.get(row.verdict, "")


def _change(row: Difference) -> str:
    """With no interval, if it was the same in every run."""
    ends = (row.difference, row.difference) if row.steady else (row.low, row.high)
    return change_with_interval(row.metric, row.difference, *ends)


def _in_full(result: CompareData, table: pd.DataFrame) -> Table:
    """Every metric of one variant and party."""
    rows = [r for r in result.rows(table) if measure_of(r.metric).prominence >= Prominence.REPORT]
    variant, party = rows[0].variant, rows[0].party
    lines = [
        (
            result.label(r.metric),
            figure(r.metric, r.before),
            figure(r.metric, r.after),
            _change(r),
            r.verdict,
        )
        for r in rows
        if r.verdict != SAME
    ]
    verdicts, notes = {row.verdict for row in rows}, []
    if said := result.changes.get(variant):
        notes.append(f"What differs: {said}.")
    if UNCLEAR in verdicts:
        notes.append(f"Unclear: it {LIKE_ZERO}.")
    if CUT_SHORT in verdicts:
        notes.append(f"Cut short: it {UNEARNED}.")
    if same := [result.label(row.metric) for row in rows if row.verdict == SAME]:
        notes.append(f"No run differs in {listing(same, 'or')}.")
    title = f"From {result.name(result.baseline)} to {result.name(variant)}"
    if result.table["party"].nunique() > 1:
        title += f", for {party}"
    columns = ["figure", "before", "after", "difference (95% interval)", "verdict"]
    return Table(title, columns, lines, note=" ".join(notes), whole=True, detail=True)


def charts(result: CompareData, metric: str | None = None, party: str | None = None) -> list[Chart]:
    table = result.table
    table = table[table["party"].isin(chosen("party", party, list(table["party"].unique())))]
    moved = set(table["metric"][table["verdict"] != SAME])
    metrics = result.metrics or [m for m in result.headlines if m in moved] or ["days"]
    metrics = chosen("metric", metric, list(table["metric"].unique())) if metric else metrics
    metrics = result.about.all_marked(metrics)
    several = result.table["party"].nunique() > 1
    names = table["variant"].map(result.name)
    table = table.assign(name=names + (": " + table["party"] if several else ""))
    # Rates share a scale, so they can share a panel.
    groups = [[m for m in metrics if is_share(m)], *([m] for m in metrics if not is_share(m))]
    parts = [table[table["metric"].isin(group)] for group in groups]
    parts = [part for part in parts if len(part)]
    if table["name"].nunique() > 1:
        parts = [rows for part in parts for _, rows in part.groupby("metric", sort=False)]
    panels = [partial(_differences, rows=rows, result=result) for rows in parts]
    caption = (
        f"Each dot is a difference from {result.name(result.baseline)} on the same dice, and its "
        f"line the 95% interval. A hollow dot {LIKE_ZERO}."
    )
    if any(CUT_SHORT in set(part["verdict"]) for part in parts):
        caption += f" A cross {UNEARNED}."
    height = 0.25 + 0.27 * max(map(len, parts), default=1)
    return [Chart("differences", caption, panels, height=height), *route_charts(result)]


def _differences(ax: "Axes", rows: pd.DataFrame, result: CompareData) -> None:
    metrics = result.about.all_marked(list(rows["metric"].unique()))
    scale = 100 if is_share(metrics[0]) else 1
    for y, row in enumerate(rows.itertuples()):
        clear = row.verdict in (HIGHER, LOWER)
        colour = style.BLUE if clear else style.GREY
        ax.hlines(y, row.low * scale, row.high * scale, color=colour, lw=2)
        mark, face = "x" if row.verdict == CUT_SHORT else "o", colour if clear else "white"
        ax.plot(row.difference * scale, y, mark, color=colour, mfc=face, ms=6, zorder=3)
    ax.axvline(0, color=style.INK, lw=1)
    what = result.label(metrics[0])
    shares = [result.heading(metric) for metric in rows["metric"]]
    style.rows(ax, shares if len(metrics) > 1 else list(rows["name"]), 34)
    tips.rows(
        ax,
        (
            f"{name}\n{result.label(row.metric)}: {figure(row.metric, row.before)} to "
            f"{figure(row.metric, row.after)}\n{_change(row)}"
            for name, row in zip(rows["name"], result.rows(rows), strict=True)
        ),
    )
    title = f"Change in {what}"
    if len(metrics) > 1:
        title = f"Change in the share of runs: {rows['name'].iloc[0]}"
    unit = "percentage points" if scale > 1 else what
    style.label(ax, title, f"{unit}, against {result.name(result.baseline)}")


class CompareResult(CompareData, WithDiaries):
    view_tables = tables
    view_charts = charts
