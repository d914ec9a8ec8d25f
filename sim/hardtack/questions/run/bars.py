"""Bar charts of a run's summary: how the runs end, and where the food came from."""

from typing import TYPE_CHECKING

import pandas as pd

from hardtack.display import style, tips
from hardtack.questions.run.party import PartyView
from hardtack.results.labels import verb
from hardtack.results.phrases import amount, fixed, percent, with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MILD = ("short", "left behind", "left")


def rates(ax: "Axes", party: PartyView) -> None:
    rows, troubles = party.rates, party.result.troubles(party.name)
    colours = {t.verb: style.ORANGE for t in troubles if t.column.measures in _MILD}
    colours |= {verb(column): style.GREY for column in party.columns("record")}
    own = [style.BLUE, *(colours.get(name, style.RED) for name in rows.index[1:])]
    _bars(ax, rows, list(map(percent, rows["estimate"])), own)
    style.rows(ax, list(rows.index))
    tips.rows(ax, (f"{name}: {with_interval('arrived', *row)}" for name, *row in rows.itertuples()))
    ax.set(xlim=(0, 1.17), xticks=[0, 0.25, 0.5, 0.75, 1])
    style.percentages(ax.xaxis)
    x = f"share of {party.result.run_count:,} runs, with 95% interval"
    style.label(ax, f"{party.whose}How many arrive, and what goes wrong", x)


def food(ax: "Axes", party: PartyView) -> None:
    names = {of: metric for of, metric in party.figures("food").items() if party.mean[metric]}
    start = pd.DataFrame(dict.fromkeys(["estimate", "p5", "p95"], party.provided))
    rows = pd.concat([start, party.metrics.loc[list(names.values()), start.columns]])
    colours = {name: style.colour(position) for position, name in enumerate(party.activities)}
    texts = [fixed(rations, 1) for rations in rows["estimate"]]
    own = [colours.get(name, style.GREY) for name in names]
    _bars(ax, rows, texts, [style.GREY] * len(start) + own)
    sources = [*start.index, *map(style.words, names)]
    style.rows(ax, sources, 18)
    said = "{}: {} rations\nnine runs in ten: {} to {}"
    figures = zip(sources, rows.to_numpy(), strict=True)
    tips.rows(ax, (said.format(name, *map(amount, row)) for name, row in figures))
    x = "rations in a run: mean, and 5th to 95th percentile"
    style.label(ax, f"{party.whose}Where the food came from", x)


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
