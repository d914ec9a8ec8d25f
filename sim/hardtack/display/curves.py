"""Charts of a table with a row for each combination of settings: curves and heatmaps."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import setting
from hardtack.results.labels import is_share
from hardtack.results.phrases import amount, fixed, percent, rounded, with_interval
from hardtack.results.result import Result

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_ROWS = 30
_MOST_WORDS = 200
"""An axis names each of its words up to this many, which no picture could hold more of."""


def _curve(
    ax: "Axes", rows: pd.DataFrame, key: str, metric: str, colour: str, dashes: str
) -> "Artist":
    """A metric against a setting's numbers, with its interval as a band. Returns the line."""
    order = np.argsort(rows[key].to_numpy(), kind="stable")
    x = rows[key].to_numpy()[order]
    y, low, high = (rows[metric + end].to_numpy(float)[order] for end in ("", "_low", "_high"))
    ax.fill_between(x, low, high, color=colour, alpha=0.22, lw=0)
    if len(x) <= 40:
        ax.vlines(x, low, high, color=colour, lw=1)
    return ax.plot(x, y, color=colour, lw=2, marker="o" if len(x) <= 40 else "", ms=4, ls=dashes)[0]


def marked_curves(
    ax: "Axes",
    result: Result,
    table: pd.DataFrame,
    key: str,
    metric: str,
    cut: pd.DataFrame,
) -> list[style.LegendEntry]:
    """A metric against one setting, for each party, with a cross on the rows in `cut`.

    Words get a row each, not a curve. Returns the legend, for the caller to add to and show.
    """
    series = dict(iter(table.groupby("party", sort=False)))
    values = next(iter(series.values()))[key]
    numeric = values.dtype.kind in "iuf"
    legend: list[style.LegendEntry] = []
    said, what = result.setting_label(key), result.label(metric)
    for position, (name, rows) in enumerate(series.items()):
        colour = style.colour(position)
        whose = name if len(series) > 1 else what
        if numeric:
            line = _curve(ax, rows, key, metric, colour, style.dashes(position))
            rising = rows.sort_values(key)
            tips.across(ax, rising[key], _figures(rising, {key: said}, metric, whose))
        else:
            tips.rows(ax, _figures(rows, {key: said}, metric, whose))
            y = np.arange(len(rows)) + 0.6 * ((position + 0.5) / len(series) - 0.5)
            ax.hlines(y, rows[f"{metric}_low"], rows[f"{metric}_high"], color=colour, lw=2)
            (line,) = ax.plot(rows[metric].to_numpy(), y, "o", color=colour, clip_on=False)
        if len(series) > 1:
            legend.append((line, name))
    measure = "share of runs" if is_share(metric) else f"{what}: mean"
    measure += ", 95% interval"
    title = f"{style.sentence(what)}, by {said}"
    style.metric_axis(ax.yaxis if numeric else ax.xaxis, metric)
    if is_share(metric):
        top = max(np.max([rows[f"{metric}_high"].max() for rows in series.values()]), 0.01)
        (ax.set_ylim if numeric else ax.set_xlim)(-0.03 * top, 1.04 * top)
    if not numeric:
        style.rows(ax, list(map(setting, values)))
        ax.set_yticks(*_ticks(list(values), _MOST_WORDS))
    elif (values % 1 == 0).all():
        style.whole_numbers(ax.xaxis)
    across, up = (said, measure) if numeric else (measure, "")
    style.label(ax, title, across, up)
    if len(cut):
        x, y = cut[key], cut[metric]
        points = (x, y) if numeric else (y, x.map(values.tolist().index))
        (crosses,) = ax.plot(*points, "x", color=style.INK, ms=8, zorder=4, clip_on=False)
        legend.append((crosses, "too many runs end badly"))
    return legend


def _figures(rows: pd.DataFrame, keys: Mapping[str, str], metric: str, what: str) -> Iterator[str]:
    """Each row's settings and its figure."""
    ends = [metric + end if metric + end in rows else metric for end in ("", "_low", "_high")]
    columns = (rows[name].tolist() for name in [*keys, *ends])
    for *values, mean, low, high in zip(*columns, strict=True):
        lines = [f"{said}: {setting(v)}" for said, v in zip(keys.values(), values, strict=True)]
        yield "\n".join([*lines, f"{what}: {with_interval(metric, mean, low, high)}"])


def rows_height(count: int) -> float:
    """The height in inches of a panel with this many named rows."""
    return 0.2 + 0.26 * min(max(count, 3), _MOST_ROWS)


def heatmap(
    ax: "Axes",
    rows: pd.DataFrame,
    keys: Sequence[str],
    metric: str,
    span: tuple[float, float],
    title: str,
    labels: Mapping[str, str],
    edges: Sequence[str] = (),
) -> None:
    """A metric over two settings. `span` is the range of the colours, which panels share.

    `labels` has the words for the settings and the metric.
    `edges` names columns of truths. A line parts the cells where each holds from the others.
    """
    (x, columns), (y, lines) = (
        pd.factorize(rows[key], sort=rows[key].dtype.kind in "iuf") for key in keys
    )
    cells = np.full((len(lines), len(columns)), np.nan)
    cells[y, x] = rows[metric]
    low, high = span if span[0] < span[1] else (span[0], span[0] + 1)
    image = ax.imshow(
        cells, style.RAMP, vmin=low, vmax=high, aspect="auto", origin="lower", interpolation="none"
    )
    ax.grid(False)
    words_across, words_down = (rows[key].dtype.kind not in "iuf" for key in keys)
    if words_down:
        ax.invert_yaxis()  # words read from the top down
    # A reader can fill in the numbers between two labels, but not the words.
    lengths = [len(setting(value)) for value in columns]
    pitch = max(((a + b) / 2 for a, b in pairwise(lengths)), default=0) + 1
    fit = int((style.letters(ax) - 10) / pitch)
    ax.set_xticks(*_ticks(list(columns), _MOST_WORDS if words_across else fit))
    ax.set_yticks(*_ticks(list(lines), _MOST_WORDS if words_down else 12))
    if words_across and len(columns) > fit:
        size = min(style.FONT, style.FONT * style.letters(ax) / (3 * len(columns)))
        ax.tick_params(axis="x", labelrotation=90, labelsize=size)
    if (words_down or len(lines) <= 12) and len(columns) * 4.2 <= style.letters(ax):
        for (row, column), value in np.ndenumerate(cells):
            ink = style.ON_DARK if (value - low) / (high - low) < 0.475 else style.ON_LIGHT
            text = ax.text(column, row, _brief(metric, value), color=ink, size=style.FONT - 1.5)
            text.set(ha="center", va="center")
    else:
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.035, 1)))
        bar.ax.tick_params(labelsize=style.FONT - 1, labelcolor=style.INK, color=style.GREY)
        bar.outline.set_visible(False)
        style.metric_axis(bar.ax.yaxis, metric)
    legend = []
    for position, condition in enumerate(edges):
        holds = np.zeros(cells.shape, bool)
        holds[y, x] = rows[condition]
        name = condition
        if holds.all() or not holds.any():
            name += ": in every cell" if holds.all() else ": in no cell"
        legend.append((_outline(ax, holds, position), name))
    said = {key: labels[key] for key in keys}
    figures = zip(x, y, _figures(rows, said, metric, labels[metric]), strict=True)
    tips.add(ax, ((tips.around(across), tips.around(up), text) for across, up, text in figures))
    style.label(ax, title, said[keys[0]], said[keys[1]], legend)


def _outline(ax: "Axes", holds: np.ndarray, position: int) -> "Artist":
    """A line round the cells that hold, just inside them. Returns the line."""
    padded, inset = np.pad(holds, 1), 0.05 + 0.05 * position
    x: list[float] = []
    y: list[float] = []
    for row, column in np.argwhere(holds):
        for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            if padded[row + 1 + down, column + 1 + right]:
                continue
            for way in (-1, 1):
                # A side stops short at a corner, and runs on to meet the next where it turns in.
                a, b = way * abs(right), way * abs(down)
                beside = padded[row + 1 + a, column + 1 + b]
                turns = beside and padded[row + 1 + a + down, column + 1 + b + right]
                reach = 0.5
                if turns:
                    reach += inset
                elif not beside:
                    reach -= inset
                x.append(column + right * (0.5 - inset) + b * reach)
                y.append(row + down * (0.5 - inset) + a * reach)
            x.append(np.nan)
            y.append(np.nan)
    colour = (style.RED, style.SKY, style.PINK, style.GREEN)[position % 4]
    return ax.plot(x, y, color=colour, lw=2.2, scalex=False, scaley=False)[0]


def _ticks(values: Sequence[object], most: int) -> tuple[range, list[str]]:
    places = range(0, len(values), ceil(len(values) / max(most, 1)))
    return places, style.apart([setting(values[at]) for at in places])


def _brief(metric: str, value: float) -> str:
    """A figure short enough for a cell, which still tells rarely from never."""
    if value != value:
        return "n/a"
    if not is_share(metric):
        if 0 < value < 0.005:
            return "<0.01"
        if abs(value) >= 100:
            return amount(rounded(value))
        return amount(rounded(value, 1 if abs(value) >= 10 else 2))
    if value in (0, 1):
        return percent(value)
    if value < 0.01:
        return "<1%"
    return ">99%" if value > 0.99 else f"{fixed(100 * value)}%"
