"""Bar charts of a run: how the runs end, where the food came from, and where the hours went."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import logs, style, tips
from hardtack.questions.run.party import PartyResult
from hardtack.results.metrics import measure
from hardtack.results.phrases import amount, fixed, percent, retimed, with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def rates(ax: "Axes", party: PartyResult) -> None:
    rows, troubles = party.rates, party.result.troubles(party.name)
    colours = {t.verb: style.ORANGE for t in troubles if measure(t.column).is_mild}
    colours |= {
        party.result.about.glossary.verb(column): style.GREY for column in party.columns("record")
    }
    own = [style.BLUE, *(colours.get(name, style.RED) for name in rows.index[1:])]
    _bars(ax, rows, list(map(percent, rows["estimate"])), own)
    style.rows(ax, list(rows.index))
    tips.rows(ax, (f"{name}: {with_interval('arrived', *row)}" for name, *row in rows.itertuples()))
    ax.set(xlim=(0, 1.17), xticks=[0, 0.25, 0.5, 0.75, 1])
    style.percentages(ax.xaxis)
    x = f"share of {party.result.run_count:,} runs, with 95% interval"
    style.label(ax, f"{party.whose}How many arrive, and what goes wrong", x)


def food(ax: "Axes", party: PartyResult) -> None:
    names = {of: metric for of, metric in party.figures("food").items() if party.mean[metric]}
    start = pd.DataFrame(dict.fromkeys(["estimate", "p5", "p95"], party.provided))
    rows = pd.concat([start, party.metrics.loc[list(names.values()), start.columns]])
    texts = [fixed(rations, 1) for rations in rows["estimate"]]
    own = [party.colours.get(name, style.GREY) for name in names]
    _bars(ax, rows, texts, [style.GREY] * len(start) + own)
    sources = [*start.index, *map(style.words, names)]
    style.rows(ax, sources, 18)
    eaten = party.result.about.food
    said = (
        f"{name}: {amount(mean)} {eaten}\nnine runs in ten: {amount(low)} to {amount(high)}"
        for name, (mean, low, high) in zip(sources, rows.to_numpy(), strict=True)
    )
    tips.rows(ax, said)
    x = f"{eaten} in a run: mean, and 5th to 95th percentile"
    style.label(ax, f"{party.whose}Where the food came from", x)


def hours(ax: "Axes", party: PartyResult) -> None:
    """The mean hours given to each activity on each day. Overtime is part of the march."""
    days = party.dated(party.result.days)
    unit = retimed("hours", party.result.about.hour)
    title = f"{party.whose}How the day's {unit} were spent"
    if days.empty:
        return style.nothing(ax, title, logs.NO_LOGS)
    first = int(days["day"].min())
    day = days["day"].to_numpy() - first
    going = np.bincount(day)
    spent = {name: days[f"hours_{name}"].to_numpy() for name in party.colours}
    for name in party.overtime:
        spent[name] = np.minimum(spent.pop(name), spent["marched"])
        spent["marched"] = spent["marched"] - spent[name]
    colours = party.colours
    for column in party.columns("hours lost"):
        spent["lost"], colours["lost"] = days[column.name].to_numpy(), style.GREY
    means = {name: np.bincount(day, each) / going for name, each in spent.items()}
    shown = [name for name in means if means[name].any()]
    if not shown:
        return style.nothing(ax, title, "The party only marches.")
    # The last few stragglers would otherwise take up much of the chart.
    last = int((going >= 0.05 * going[0]).sum())
    layers = ax.stackplot(
        np.arange(last + 1) + first - 0.5,
        [np.append(means[name][:last], 0) for name in shown],
        colors=[colours[name] for name in shown],
        step="post",
        lw=0,
    )
    ax.set_xlim(0.5, first + last - 0.5)
    style.whole_numbers(ax.xaxis)
    names = ["marching" if name == "marched" else style.words(name) for name in shown]

    def told(day: Mapping[str, float]) -> str:
        number = int(day["day"])
        lines = (
            f"{name}: {amount(means[key][number - first])} {unit}"
            for key, name in zip(shown, names, strict=True)
        )
        return "\n".join([f"day {number}", *lines])

    tips.days(ax, pd.DataFrame({"day": range(first, first + last)}), told)
    x = f"day ({logs.logged_runs(days)}; {going[last - 1]:,} left on day {first + last - 1})"
    return style.label(ax, title, x, f"mean {unit} a day", list(zip(layers, names, strict=True)))


def _bars(ax: "Axes", rows: pd.DataFrame, texts: list[str], colours: list[str]) -> None:
    """A bar for each row's first column, whiskers from its second to its third, and its text."""
    y, (lengths, low, high) = range(len(rows)), rows.to_numpy().T
    ax.barh(y, lengths, min(0.16 * len(rows), 0.62), color=colours)
    ax.hlines(y, low, high, color=style.INK, lw=1.2)
    reach = rows.to_numpy().max(axis=1)
    longest = reach.max() or 1.0
    for row, (x, text) in enumerate(zip(reach, texts, strict=True)):
        ax.text(x + 0.02 * longest, row, text, va="center", size=style.FONT, color=style.INK)
    ax.set_xlim(min(low.min(), 0), longest * 1.17)
