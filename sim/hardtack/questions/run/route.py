"""The chart of where along the route each trouble strikes."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import logs, style, tips
from hardtack.questions.run.party import PartyResult
from hardtack.results.phrases import amount, percent
from hardtack.results.troubles import RETREAT_LEG, Strike, camps, is_campaign

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TALLEST = 0.62
"""How much of its row a trouble's highest bar fills. Its name has the rest."""
_LEAST_LETTERS = 5
"""A leg with less room has its name only if all of it fits."""
_GAP = 4
"""Between the names of two legs, in points."""


def height(count: int) -> float:
    """The height in inches of a panel with this many troubles."""
    return 0.3 + 0.5 * max(count, 2)


def troubles(ax: "Axes", party: PartyResult, found: Mapping[str, Sequence[Strike]]) -> None:
    """A row for each trouble, with the share of the nights on each stretch that it strikes."""
    result, own = party.result, found[party.name]
    days, unit = party.rows(result.days), result.about.unit
    title = f"{party.whose}Where on the route trouble strikes"
    if days.empty:
        return style.nothing(ax, title, logs.NO_LOGS)
    if not own:
        return style.nothing(ax, title, f"None in {logs.logged_runs(days)}.")
    along, legs = camps(days, party.rows(result.legs))
    edges = _stretches(legs, max(days["marched"].quantile(0.9), legs["end"].max() / 40))
    stretch = np.searchsorted(edges[1:-1], along - 1e-9)
    nights = np.bincount(stretch, minlength=len(edges) - 1)
    struck = [np.bincount(stretch[each.nights], minlength=len(nights)) for each in own]
    names = style.apart([each.name for each in own], 34)
    for row, (each, counts) in enumerate(zip(own, struck, strict=True)):
        shares, floor = counts / np.maximum(nights, 1), row + 1
        colour = style.RED if each.grave else style.ORANGE
        tops = floor - _TALLEST * shares / shares.max()
        ax.stairs(tops, edges, baseline=floor, fill=True, color=colour, lw=0)
        said = f"{names[row]}: up to {percent(shares.max())} of nights"
        ax.text(0.008 * edges[-1], floor - _TALLEST - 0.06, said, size=style.FONT, color=style.INK)
    ax.hlines(np.arange(1, len(own)), 0, edges[-1], color=style.GREY, lw=0.5)
    ax.set(xlim=(0, edges[-1]), ylim=(len(own), -0.45), yticks=[])
    _name_legs(ax, legs)
    turn = legs["start"].iloc[-1] if legs["name"].iloc[-1] == RETREAT_LEG else edges[-1]
    if turn < edges[-1]:
        _count_afresh(ax, turn)
    legend: list[style.LegendEntry] = []
    if (furthest := edges[stretch.max() + 1]) < edges[-1]:
        shade = ax.axvspan(furthest, edges[-1], color=style.PALE, lw=0, zorder=0)
        legend.append((shade, "never reached"))

    def told(at: int) -> str:
        leg = legs["name"].iloc[np.searchsorted(legs["end"].to_numpy()[:-1], edges[at], "right")]
        start, end = edges[at : at + 2] - (turn if edges[at] >= turn else 0)
        lines = [f"{leg}, {amount(start)} to {amount(end)} {unit}: {nights[at]:,} nights"]
        if nights[at]:
            for each, counts in zip(own, struck, strict=True):
                lines.append(f"{each.name}: {percent(counts[at] / nights[at])}")
        return "\n".join(lines)

    tips.add(ax, ((span, None, told(at)) for at, span in enumerate(pairwise(edges))))
    origin = "into an expedition" if is_campaign(days) else "from the start"
    if turn < edges[-1]:
        origin += " or retreat" if is_campaign(days) else " or the turn"
    x = f"{unit} {origin} (from {logs.logged_runs(days)})"
    return style.label(ax, title, x, legend=legend)


def _count_afresh(ax: "Axes", turn: float) -> None:
    """Numbers the axis from 0 again where retreats begin."""
    ticks, end = ax.get_xticks(), ax.get_xlim()[1]
    out, back = ticks[ticks < turn - 0.05 * end], ticks[ticks <= end - turn]
    ax.set_xticks([*out, *(turn + back)], [*map(amount, out), *map(amount, back)])


def _stretches(legs: pd.DataFrame, least: float) -> np.ndarray:
    """Edges that cut each leg into equal stretches, where it is long enough."""
    cuts = [
        np.linspace(start, end, max(int((end - start) / least), 1) + 1)[1:]
        for start, end in zip(legs["start"], legs["end"], strict=True)
    ]
    return np.concatenate([[0], *cuts])


def _name_legs(ax: "Axes", legs: pd.DataFrame) -> None:
    across, total = ax.get_xaxis_transform(), legs["end"].max()
    if len(legs) <= 50:
        ax.vlines(legs["start"][1:], 0, 1, transform=across, color=style.GREY, lw=0.6, ls=":")
    names, size = list(map(style.words, legs["name"])), style.FONT - 1.5
    cut_to = cache(partial(style.apart, names))
    points = ax.bbox.width * 72 / ax.figure.dpi / total
    for leg, (start, end) in enumerate(zip(legs["start"], legs["end"], strict=True)):
        room = (end - start) * points - _GAP
        lengths = range(int(room / size * 2), _LEAST_LETTERS - 1, -1)
        tried = chain([names[leg]], (cut_to(most)[leg] for most in lengths))
        if text := next((each for each in tried if style.width(each, size) <= room), ""):
            name = ax.text((start + end) / 2, 0.985, text, transform=across, size=size)
            name.set(color=style.GREY, ha="center", va="top")
