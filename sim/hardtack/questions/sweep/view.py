"""A sweep's table, and its curves or heatmaps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import curves, style
from hardtack.display.page import Chart, Dials, Table, chosen, setting
from hardtack.errors import Place, ScenarioError
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.questions.shared.trials import as_list
from hardtack.questions.sweep.result import SweepData
from hardtack.results import endings
from hardtack.results.conditions import Condition
from hardtack.results.labels import is_share
from hardtack.results.phrases import figure
from hardtack.results.settings import setting_labels
from hardtack.results.wording import value_texts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS = 12
_MOST_ACROSS = 12
"""A sweep of two settings is shown as a grid, if one has no more values than this."""
_RULED_OUT = "! Too many runs end badly."


def _tabled(result: SweepData) -> list[str]:
    """The metrics that are shown, and any endings that they would leave untold."""
    bad = endings.notable(result.table, bool(result.endless))
    return list(dict.fromkeys([*result.shown, *(e for e in bad if e in result.table)]))


def _intervals(result: SweepData, metric: str) -> list[str]:
    names = [metric, f"{metric}_low", f"{metric}_high"]
    ends = list(map(tuple, result.table[names].to_numpy().tolist()))
    said = {e: result.cell(dict(zip(names, e, strict=True)), metric, True) for e in set(ends)}
    return [said[each] for each in ends]


def tables(result: SweepData) -> list[Table]:
    table, metrics = result.table, _tabled(result)
    keys = [*result.keys, "party"] if table["party"].nunique() > 1 else result.keys
    labels = [
        table[key].map(value_texts(table[key].unique(), result.about.calendar)) for key in keys
    ]
    heads = [*setting_labels(keys, result.scenario).values(), *result.headings(metrics)]
    note = f"{_rests_on(table)} a cell."
    full = [*labels, *(_intervals(result, metric) for metric in metrics)]
    counts = {"runs": [f"{n:,}" for n in table["runs"]]} if table["runs"].nunique() > 1 else {}
    lines = list(zip(*full, *counts.values(), strict=True))
    title = "Every cell, with 95% intervals"
    every = Table(title, [*heads, *counts], lines, keys=len(keys), note=note, detail=True)
    if not result.sound.all():
        note += f" {_RULED_OUT}"
    if len(result.keys) == 2 and table[result.keys].nunique().min() <= _MOST_ACROSS:
        return [_grid(result, note), every]
    short = [*labels, *([figure(metric, value) for value in table[metric]] for metric in metrics)]
    leading = len(keys)
    if not result.sound.all():  # as a key, it is repeated if the table has to be split
        heads.insert(leading, "")
        short.insert(leading, ["" if sound else "!" for sound in result.passes()])
        leading += 1
    lines = list(zip(*short, strict=True))
    return [Table("Every cell", heads, lines, keys=leading, note=note, brief=True), every]


def _grid(result: SweepData, note: str) -> Table:
    """The main metric, with one setting down and the other across."""
    metric, rows = result.lead, result.telling_rows(result.lead)
    down, across = sorted(result.keys, key=lambda key: -rows[key].nunique())
    marks = result.sound[rows.index].map({True: "", False: " !"})
    cells = rows.assign(text=rows[metric].map(partial(figure, metric)) + marks)
    grid = cells.pivot(index=down, columns=across, values="text")
    grid = grid.reindex(index=rows[down].unique(), columns=rows[across].unique()).fillna("-")
    labels = setting_labels(result.keys, result.scenario)
    title = style.sentence(result.label(metric))
    if result.table["party"].nunique() > 1:
        whose = "the worst-off party" if metric in result.troubles else rows["party"].iloc[0]
        title += f" for {whose}"
    title += f", with {labels[across]} across"
    sides, tops = (value_texts(own, result.about.calendar) for own in (grid.index, grid.columns))
    lines = [[side, *row] for side, row in zip(sides.values(), grid.to_numpy(), strict=True)]
    return Table(title, [labels[down], *tops.values()], lines, note=note, brief=True)


def dials(result: SweepData) -> Dials:
    table, metrics = result.table, _tabled(result)
    labels = setting_labels(result.keys, result.scenario)
    axes = [
        pd.factorize(table[k], sort=table[k].dtype.kind in "iuf") for k in [*result.keys, "party"]
    ]
    places = zip(*(map(str, codes.tolist()) for codes, _ in axes), strict=True)
    figures = zip(*(_intervals(result, metric) for metric in metrics), strict=True)
    return Dials(
        sliders=[
            {"label": label, "path": path, "values": list(map(setting, values))}
            for (path, label), (_, values) in zip(labels.items(), axes, strict=False)
        ],
        parties=list(axes[-1][1]),
        metrics=list(map(result.label, metrics)),
        cells={",".join(place): list(each) for place, each in zip(places, figures, strict=True)},
    )


def charts(
    result: SweepData,
    metric: str | None = None,
    party: str | None = None,
    edge: str | Sequence[str] | None = None,
) -> list[Chart]:
    """`edge` gives conditions to mark, by default those of the scenario's `[expect]`."""
    table = result.table
    parties = chosen("party", party, list(dict.fromkeys(table["party"])))
    known = result.about.all_marked([name for name in table if f"{name}_low" in table])
    # A rate that hardly moves makes a dull main chart.
    usual = sorted(result.shown, key=lambda m: is_share(m) and np.ptp(table[m]) < 0.1)
    metrics = chosen("metric", metric, known) if metric else usual
    table = table[table["party"].isin(parties)]
    conditions = _conditions(result, known, edge)
    make = _curves if len(result.keys) == 1 else _heatmaps
    made = [make(result, table, name, conditions) for name in metrics]
    # A chart keeps the name of the metric that it stands in for.
    names = {} if metric or "days_to_arrive" in result.metrics else {"days_to_arrive": "days"}
    return [replace(chart, name=names.get(chart.name, chart.name)) for chart in made]


def _conditions(
    result: SweepData, known: list[str], edge: str | Sequence[str] | None
) -> list[Condition]:
    parties, place = list(result.table["party"].unique()), Place("plot", "edge")
    if edge is not None:
        return [Condition.parse(text, known, parties, place) for text in as_list(edge)]
    if result.scenario is None:
        return []
    found = []
    for text in result.scenario.trip.expect:
        # It may be about a cause of death that no cell met, and so has no column.
        with suppress(ScenarioError):
            found.append(Condition.parse(text, known, parties, place))
    return found


def _holds(result: SweepData, condition: Condition, wants: list[Condition]) -> pd.Series:
    """Which rows of the table meet a condition, within the rule for bad endings."""
    met = result.table[condition.metric.name].map(condition.holds_at)
    return met & result.passes(wants)


def _rests_on(table: pd.DataFrame) -> str:
    least, most = table["runs"].min(), table["runs"].max()
    return f"{least:,} runs" if least == most else f"{least:,} to {most:,} runs"


def _curves(
    result: SweepData, table: pd.DataFrame, metric: str, conditions: list[Condition]
) -> Chart:
    (key,) = result.keys
    cut = table[~result.passes()[table.index]]
    panel = partial(
        _panel,
        result=result,
        table=table,
        metric=metric,
        cut=cut,
        bounds=[c for c in conditions if c.metric.name == metric],
    )
    height = 2.3 if table[key].dtype.kind in "iuf" else curves.rows_height(len(table))
    caption = f"Each point rests on {_rests_on(table)}."
    return Chart(metric, caption, [panel], height=height)


def _panel(
    ax: "Axes",
    result: SweepData,
    table: pd.DataFrame,
    metric: str,
    cut: pd.DataFrame,
    bounds: list[Condition],
) -> None:
    (key,) = result.keys
    crossed = cut if endings.can_be_flattered(metric) else cut[:0]
    legend = curves.marked_curves(ax, result, table, key, metric, crossed)
    level = ax.axhline if table[key].dtype.kind in "iuf" else ax.axvline
    for each in bounds:
        legend.append(
            (level(each.bound, color=style.INK, lw=1, ls="--"), result.about.voice().wish(each))
        )
    if legend:
        style.label(ax, ax.get_title(), ax.get_xlabel(), ax.get_ylabel(), legend)


def _heatmaps(
    result: SweepData, table: pd.DataFrame, metric: str, conditions: list[Condition]
) -> Chart:
    """A heatmap over the first two keys, repeated for each party and value of any others."""
    # Numbers go across where they can, since words need the room of a row.
    keys = sorted(result.keys[:2], key=lambda key: table[key].dtype.kind not in "iuf")
    others = [*result.keys[2:], *(["party"] if table["party"].nunique() > 1 else [])]
    what = style.sentence(result.label(metric))
    said = setting_labels([*keys, *others], result.scenario)
    for each in conditions:
        met = _holds(result, each, conditions)
        table = table.assign(**{result.about.voice().wish(each): met})
    groups = table.groupby(others, sort=False) if others else [((), table)]
    span, panels = (table[metric].min(), table[metric].max()), []
    for values, rows in islice(groups, _MOST_PANELS):
        where = ", ".join(f"{said[k]} = {setting(v)}" for k, v in zip(others, values, strict=True))
        title = f"{what}: {where}" if where else f"{what}, by {said[keys[0]]} and {said[keys[1]]}"
        own = (c for c in conditions if c.metric.party in (None, rows["party"].iloc[0]))
        edges = [result.about.voice().wish(c) for c in own]
        panels.append(
            partial(
                curves.heatmap,
                rows=rows,
                keys=keys,
                metric=metric,
                span=span,
                title=title,
                labels={**said, metric: result.label(metric)},
                edges=edges,
            )
        )
    caption = f"Each cell rests on {_rests_on(table)}."
    if conditions:
        caption += " A line runs round the cells where the condition in the key holds."
    if others:
        caption += " The panels share one scale of colour."
    if len(groups) > len(panels):
        caption += f" These are the first {len(panels)} of {len(groups):,}; the table has the rest."
    height = min(curves.rows_height(table[keys[1]].nunique()) + 0.3, 2.8)
    return Chart(metric, caption, panels, columns=2, height=height)


class SweepResult(SweepData, WithDiaries):
    view_tables = tables
    view_charts = charts
    view_dials = dials
