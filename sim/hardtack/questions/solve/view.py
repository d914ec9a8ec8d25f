"""A solution with its neighbours, and the curve that it was read from."""

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from hardtack.display import curves, style
from hardtack.display.page import Chart, Table, chosen, setting
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.questions.solve.result import SolveData
from hardtack.results.endings import notable
from hardtack.results.phrases import estimate_in, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _metrics(result: SolveData) -> list[str]:
    return list(dict.fromkeys(want["metric"] for want in result.wants))


def _wanted(result: SolveData, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["party"].isin([want["party"] for want in result.wants])]


def _figures(rows: pd.DataFrame, metric: str) -> list[str]:
    return [estimate_in(row, metric) for row in rows.to_dict("records")]


def tables(result: SolveData) -> list[Table]:
    table, fresh = _wanted(result, result.table), _wanted(result, result.fresh)
    keys, metrics = [result.key, *["party"] * (table["party"].nunique() > 1)], _metrics(result)

    cuts = [cut for cut in notable(fresh, bool(result.endless)) if cut not in metrics]
    working = result.working

    def mark(value: Any, meets: bool) -> str:
        if value in result.barred:
            return "cut short"
        return "yes" if value in working else "not surely" if meets else "no"

    def columns(rows: pd.DataFrame) -> list[list[str]]:
        labels = [list(map(setting, rows[key])) for key in keys]
        marks = [mark(*each) for each in zip(rows[result.key], rows["meets"], strict=True)]
        shares = ([percent(share) for share in rows[cut]] for cut in cuts)
        return [*labels, *(_figures(rows, metric) for metric in metrics), *shares, marks]

    near = columns(table[table[result.key].isin(fresh[result.key])])
    near += [_figures(fresh, metric) for metric in metrics]
    every = [*columns(table), [f"{runs:,}" for runs in table["runs"]]]
    short, full = (list(zip(*each, strict=True)) for each in (near, every))
    heads = [*keys, *metrics, *cuts, "hits" if result.exact else "works"]
    again = [f"{metric} on fresh dice" for metric in metrics]
    title = f"The {'closest value' if result.value is None else 'answer'} and its neighbours"
    note = f"With 95% intervals. The fresh dice are those of seed {result.fresh_seed}."
    return [
        Table(title, [*heads, *again], short, keys=len(keys), note=note),
        Table("Every value tried", [*heads, "runs"], full, keys=len(keys), detail=True),
    ]


def charts(result: SolveData, metric: str | None = None) -> list[Chart]:
    caption = "The band is the 95% interval. It is wider where few runs were enough to tell."
    caption = f"{result.caution} {caption}".strip()
    height = 2.3 if result.numeric else curves.rows_height(len(result.table))
    return [
        Chart(name, caption, [partial(_curve, result=result, metric=name)], height=height)
        for name in chosen("metric", metric, _metrics(result))
    ]


def _curve(ax: "Axes", result: SolveData, metric: str) -> None:
    wants = [want for want in result.wants if want["metric"] == metric]
    table = result.table[result.table["party"].isin([want["party"] for want in wants])]
    cut = table[table[result.key].isin(result.barred)]
    key, unit = result.setting_label(result.key), result.about.unit
    legend = curves.marked_curves(ax, table, result.key, metric, unit, cut, result.scenario)
    level = ax.axhline if result.numeric else ax.axvline
    for text, bound in {want["text"]: want["bound"] for want in wants}.items():
        legend.append((level(bound, color=style.INK, lw=1, ls="--"), text))
        if result.numeric:
            low, high = ax.get_ylim()
            room = (high - low) * 0.04
            ax.set_ylim(min(low, bound - room), max(high, bound + room))
    if result.numeric:
        stretches = [each for each in result.ranges if each[0] < each[1]]
        shades = [ax.axvspan(*each, color=style.GREEN, alpha=0.13, lw=0) for each in stretches]
        legend += [(shade, "works") for shade in shades[:1]]
    title = f"No value of {key} gives {result.wish}"
    if result.value is not None:
        at = result.lead if result.numeric else result.values.index(result.lead)
        mark = (ax.axvline if result.numeric else ax.axhline)(at, color=style.RED, lw=1.2, zorder=1)
        legend.append((mark, "the nearer" if result.bracket else "answer"))
        title = f"For {result.wish}, {key} = {setting(result.lead)}"
        title += ", until max_days" * bool(result.endless)
    if result.bracket:
        title = "{} between {} and {}".format(result.jump, *map(setting, result.bracket))
    style.label(ax, title, ax.get_xlabel(), ax.get_ylabel(), legend)


class SolveResult(SolveData, WithDiaries):
    view_tables = tables
    view_charts = charts
