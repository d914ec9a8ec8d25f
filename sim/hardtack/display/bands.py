"""Charts of all runs by day: percentile bands, and outcomes over time."""

from collections.abc import Iterable, Mapping
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.day.columns import LOAD
from hardtack.display import style, tips
from hardtack.results.phrases import amount, percent
from hardtack.results.tables import PERCENTILES

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

FADE_BELOW = 0.9
"""A band fades once it rests on less than this share of the runs."""
FADED = 0.55
"""What its opacity is then multiplied by."""
STOP_BELOW = 0.01
"""It stops at this share, where a few stragglers would draw the eye and set the scale."""
_OUTCOMES = {
    "perished": ("perished", style.RED),
    "timed_out": ("out of days", style.ORANGE),
    "turned_back": ("turned back", style.PINK),
    "on_the_road": ("on the road", style.PALE),
    "arrived": ("arrived", style.BLUE),
}


def bands(
    ax: "Axes", series: Mapping[str, pd.DataFrame], quantity: str, unit: str, whose: str = ""
) -> None:
    """A quantity's median and spread by day, for each named part of a `by_day` table.

    A column called `limit` is drawn too, as the most that can be carried.
    """
    legend: list[style.LegendEntry] = []
    limits = []
    for position, (name, days) in enumerate(series.items()):
        colour = style.colour(position)
        line = _median(ax, days, quantity, colour, style.dashes(position))
        outer = _band(ax, days, quantity, (5, 95), colour, 0.18)
        if len(series) == 1:
            inner = _band(ax, days, quantity, (25, 75), colour, 0.35)
            legend = [(line, "median"), (inner, "half of runs"), (outer, "nine in ten")]
        else:
            legend.append((line, name))
        if "limit" in days:
            limits += ax.plot(days["day"], days["limit"], color=colour, lw=1.2, ls=":")
        tips.days(ax, days, partial(_figures, quantity, (f"{name}: " if len(series) > 1 else "")))
    legend += [(line, "most it can carry") for line in limits[:1]]
    thing = style.words(quantity)
    title, y = {
        "rations": ("Rations left each night", "rations"),
        "fatigue": ("Fatigue of the worst-off member", "fatigue"),
        "distance": ("Distance covered by each night", unit),
        "alive": ("The living each night, in the logged runs", "people"),
        LOAD: ("Load each night, in the logged runs", "pounds"),
    }.get(quantity, (f"{style.sentence(thing)} left, in the logged runs", thing))
    low, high = ax.dataLim.intervaly
    ax.set_ylim(min(low, 0) - 0.02 * max(high, 1), max(high, 1) * 1.04)
    style.whole_numbers(ax.yaxis)
    _count_runs(ax, list(series.values()))
    if len(series) > 1:
        _name_counts(ax, series)
    style.label(ax, whose + title, "day, and under it the runs still going", y, legend)


def _figures(quantity: str, whose: str, day: Mapping[str, float]) -> str:
    low, median, high = (amount(day[f"{quantity}_p{p}"]) for p in (5, 50, 95))
    said = f"median {median}; nine in ten {low} to {high} ({day['runs']:,} runs)"
    return f"day {day['day']}\n{whose}{said}"


def _shares(names: Mapping[str, str], day: Mapping[str, float]) -> str:
    return "\n".join([f"day {day['day']}", *(f"{names[n]}: {percent(day[n])}" for n in names)])


def _parts(days: pd.DataFrame) -> list[tuple[slice, float]]:
    """The days that rest on nearly all runs and the days after them, each with its opacity."""
    solid, drawn = _days_with(days, FADE_BELOW), _days_with(days, STOP_BELOW)
    parts = [(slice(solid), 1.0)]
    if solid < drawn:
        parts.append((slice(solid - 1, drawn), FADED))
    return parts


def _days_with(days: pd.DataFrame, share: float) -> int:
    runs = days["runs"].to_numpy()
    return int((runs >= share * runs[0]).sum())


def _last_day(series: Iterable[pd.DataFrame]) -> int:
    return max(int(days["day"].iloc[_days_with(days, STOP_BELOW) - 1]) for days in series)


def _median(ax: "Axes", days: pd.DataFrame, quantity: str, colour: str, dashes: str) -> "Artist":
    x, y = days["day"].to_numpy(), days[f"{quantity}_p50"].to_numpy()
    plot = partial(ax.plot, color=colour, ls=dashes, marker="o" if len(x) < 4 else "", lw=2)
    lines = [plot(x[part], y[part], alpha=alpha) for part, alpha in _parts(days)]
    return lines[0][0]


def _band(
    ax: "Axes", days: pd.DataFrame, quantity: str, ends: tuple[int, int], colour: str, alpha: float
) -> "Artist":
    x, (low, high) = days["day"].to_numpy(), (days[f"{quantity}_p{p}"].to_numpy() for p in ends)
    edge = 12 if len(x) == 1 else 0  # a band of one day has no width but its edge
    fills = [
        ax.fill_between(x[part], low[part], high[part], color=colour, alpha=alpha * fade, lw=edge)
        for part, fade in _parts(days)
    ]
    return fills[0]


def _count_runs(ax: "Axes", series: list[pd.DataFrame]) -> None:
    """Writes under each day's tick how many runs the bands rest on there."""
    last = _last_day(series)
    room = max(style.letters(ax) // max(len(f"{series[0]['runs'].iloc[0]:,}") + 2, 7), 2)
    steps = (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000, 2000, ceil(last / room))
    step = next(each for each in steps if each * room >= last)
    ticks = ([1] if step > 2 else []) + list(range(step, last + 1, step))
    counts = [dict(zip(days["day"], days["runs"], strict=True)) for days in series]
    labels = ["\n".join([str(day), *(f"{own.get(day, 0):,}" for own in counts)]) for day in ticks]
    ax.set_xticks(ticks, labels)
    ax.tick_params(axis="x", labelsize=style.FONT - 1)
    ax.set_xlim(0.5, last + 0.5)


def _name_counts(ax: "Axes", series: Mapping[str, pd.DataFrame]) -> None:
    """Says beside each row of counts whose it is."""
    digits = max(len(f"{days['runs'].iloc[0]:,}") for days in series.values())
    tick = ax.xaxis.majorTicks[0]
    # Matplotlib's stubs say that `get_pad` gives None.
    pad: float = tick.get_pad()  # type: ignore[func-returns-value, assignment]
    ax.annotate(
        "\n".join(["day", *style.apart(list(series), 14)]),
        (0, 0),
        (-4 - 2.5 * digits, -pad - tick.get_tick_padding()),
        xycoords="axes fraction",
        textcoords="offset points",
        ha="right",
        va="top",
        size=style.FONT - 1,
        color=style.GREY,
        gid=style.MARGINAL,
    )


def from_log(days: pd.DataFrame, column: str) -> pd.DataFrame:
    """What `by_day` would hold for another column of one party's `days` table."""
    values = days.groupby("day")[column]
    spread = {f"{column}_p{p}": values.quantile(p / 100, "lower") for p in PERCENTILES}
    return pd.DataFrame({"runs": values.size(), **spread}).reset_index()


def outcomes_by_day(ax: "Axes", days: pd.DataFrame, whose: str, last: int) -> None:
    """The share of all runs that have arrived, perished or run out of days, up to a last day."""
    shown = [
        name for name in _OUTCOMES if (name in days and days[name].any()) or name == "on_the_road"
    ]
    layers = ax.stackplot(
        np.append(days["day"], last + 1) - 0.5,
        [np.append(days[name], days[name].iloc[-1]) for name in shown],
        colors=[_OUTCOMES[name][1] for name in shown],
        step="post",
        lw=0,
    )
    ax.set(xlim=(0.5, last + 0.5), ylim=(0, 1))
    style.percentages(ax.yaxis)
    style.whole_numbers(ax.xaxis)
    legend = [(layer, _OUTCOMES[name][0]) for layer, name in zip(layers, shown, strict=True)]
    tips.days(ax, days, partial(_shares, {name: _OUTCOMES[name][0] for name in shown}))
    total = f"share of all {days['runs'].iloc[0]:,} runs"
    style.label(ax, f"{whose}How the runs stand each night", "day", total, legend)


def race(ax: "Axes", series: Mapping[str, pd.DataFrame], won: Mapping[str, float]) -> None:
    """The share of runs in which each party has arrived by each night, and how often it wins."""
    last = _last_day(series.values())
    legend: list[style.LegendEntry] = []
    short = style.apart(list(series), 18)
    for position, (name, days) in enumerate(series.items()):
        x = np.append(days["day"], max(last, days["day"].iloc[-1]) + 1)
        y = np.append(days["arrived"], days["arrived"].iloc[-1])
        colour = style.colour(position)
        (line,) = ax.step(x, y, where="post", color=colour, ls=style.dashes(position), lw=2)
        ax.plot(x[0], 0, "o", color=colour)
        tips.days(ax, days, partial(_shares, {"arrived": f"{name} has arrived"}))
        legend.append((line, f"{short[position]}: first in {percent(won[name])}"))
    ax.set(xlim=(0.5, last + 1), ylim=(-0.04, 1.04))
    style.percentages(ax.yaxis)
    style.whole_numbers(ax.xaxis)
    style.label(ax, "Who has arrived by each night", "day", "share of runs", legend)
