"""The tables and chart of `calibrate`."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from hardtack.display import curves, style, tips
from hardtack.display.base import Shown
from hardtack.display.page import Chart, Code, Table, chosen, setting
from hardtack.questions.calibrate.result import (
    BARRED,
    CalibrateData,
    chosen_values,
    entry_name,
    figure_of,
    rows_of,
    setting_columns,
)
from hardtack.results import formats
from hardtack.results.phrases import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tables(result: CalibrateData) -> list[Table | Code]:
    table = result.table.sort_values("met", kind="stable")
    keys = [*result.by, *(name for name in ("party", "metric") if table[name].nunique() > 1)]
    settings: dict[str, str] = {}
    for n, (name, each) in enumerate(zip(result.names, result.varied, strict=True)):
        (value, was), lead = setting_columns(n), f"{name} " if result.others else ""
        settings |= {was: f"{lead}was", value: lead + ("moved by" if each["moved"] else "now")}
    rows = [
        [
            *(result.heading(row[k]) if k == "metric" else style.words(row[k]) for k in keys),
            *(_setting(row[key]) for key in settings),
            *(figure_of(result.about.marked(row["metric"]), row[k]) for k in ("wanted", "got")),
            "yes" if row["met"] else "NO",
        ]
        for row in rows_of(table)
    ]
    title = f"Wanted and got: {', '.join(map(result.heading, table['metric'].unique()))}"
    columns = [*keys, *settings.values(), "wanted", "got", "met"]
    note = "By exact odds." if table["exact"].all() else "Measured again on fresh dice."
    if len(result.starving):
        columns.append("starve")
        for row, share in zip(rows, table["starved"], strict=True):
            row.append("-" if pd.isna(share) else percent(share))
        note += " Those who starve are on your own trip, with all of it in that entry."
    if table["why"].isin(BARRED).any():
        note += " To accept such endings, want as many as you expect, as in lost_someone=50%."
    misses = [
        [entry_name(row), row["party"], result.heading(row["metric"]), row["why"]]
        for row in rows_of(table[~table["met"]])
    ]
    return [
        Table(title, columns, rows, keys=len(keys), note=note),
        Table("What cannot be met", ["entry", "party", "want", "why"], misses, detail=True),
        Code("To paste into the scenario or pack", result.toml),
        *(
            Code(f"For the book: {name}", formats.markdown(result.for_the_book(n)), detail=True)
            for n, name in enumerate(result.names)
        ),
    ]


def _setting(value: object) -> str:
    return "-" if value is None or value != value else setting(value)


def charts(result: CalibrateData, party: str | None = None) -> list[Chart]:
    table = result.table
    table = table[table["party"].isin(chosen("party", party, list(table["party"].unique())))]
    groups = table.groupby(["metric", "party"], sort=False)
    several = result.table["party"].nunique() > 1
    panels = []
    for (metric, who), rows in groups:
        figures = table.loc[table["metric"] == metric, ["wanted", "got"]].stack()
        title = result.heading(metric) + (f" ({who})" if several else "")
        span = figures.min(), figures.max()
        panels.append(partial(_panel, rows=rows, by=result.by, title=title, span=span))
    caption = "What each entry gives against what was wanted. The value chosen is in brackets."
    height = curves.rows_height(int(groups.size().max()))
    return [Chart("calibration", caption, panels, columns=2, height=height)]


def _panel(
    ax: "Axes", rows: pd.DataFrame, by: list[str], title: str, span: tuple[float, float]
) -> None:
    rows = rows.reset_index(drop=True)
    ax.hlines(rows.index, rows["wanted"], rows["got"], color=style.GREY, linewidth=1)
    (wanted,) = ax.plot(rows["wanted"], rows.index, "|", color=style.INK, markersize=11, mew=2)
    ax.update_datalim([(end, 0) for end in span])  # so that the parties' panels share a scale
    legend = [(wanted, "wanted")]
    looks = (True, "o", style.BLUE, "got"), (False, "X", style.RED, "missed")
    for met, mark, colour, name in looks:
        if len(own := rows[rows["met"] == met]):
            legend.append((ax.plot(own["got"], own.index, mark, color=colour)[0], name))
    names = [
        f"{', '.join(style.words(row[each]) for each in by)} "
        f"({', '.join(map(_setting, chosen_values(row)))})"
        for row in rows_of(rows)
    ]
    style.rows(ax, names)
    figures = zip(names, rows["metric"], rows["wanted"], rows["got"], strict=True)
    tips.rows(
        ax, (f"{n}\nwanted {figure_of(m, a)}, got {figure_of(m, b)}" for n, m, a, b in figures)
    )
    style.label(ax, f"Wanted and got: {title}", legend=legend)


class CalibrateResult(CalibrateData, Shown):
    view_tables = tables
    view_charts = charts
