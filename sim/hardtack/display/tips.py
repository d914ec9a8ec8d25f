"""The figures that a report shows when a reader points at part of a chart.

A panel gives them as generators, which run only if the chart goes in a report.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DAYS = 400

AxisRange: TypeAlias = tuple[float, float] | None
"""From one value to another along an axis, or None for all of it."""
Tip: TypeAlias = tuple[AxisRange, AxisRange, str]


def add(ax: "Axes", tips: Iterable[Tip]) -> None:
    """Each tip's span across, its span up, and its text. Tips for the same place are joined."""
    vars(ax).setdefault("hardtack_tips", []).append(tips)


def across(ax: "Axes", x: Iterable[float], texts: Iterable[str]) -> None:
    """A tip for the upright strip around each of some rising values."""
    at = np.asarray(x, float)
    edges = [-np.inf, *(at[1:] + at[:-1]) / 2, np.inf]
    add(ax, ((span, None, text) for span, text in zip(pairwise(edges), texts, strict=False)))


def days(
    ax: "Axes",
    table: pd.DataFrame,
    text: Callable[[Mapping[str, float]], str],
    row: int | None = None,
) -> None:
    """A tip for each day of a table, or for as many evenly spaced days as can be pointed at.

    `text` is given a day's numbers by column. With `row`, the tips keep to that row of the panel.
    """
    step, up = len(table) // _MOST_DAYS + 1, None if row is None else around(row)

    def told() -> Iterator[Tip]:
        numbers = table.iloc[step // 2 :: step].select_dtypes(["number", "bool"])
        for day in numbers.to_dict("records"):
            yield around(day["day"], step / 2), up, text(day)

    add(ax, told())


def rows(ax: "Axes", texts: Iterable[str]) -> None:
    """A tip for each of the rows at y = 0, 1, 2..."""
    add(ax, ((None, around(row), text) for row, text in enumerate(texts)))


def around(middle: float, reach: float = 0.5) -> tuple[float, float]:
    return middle - reach, middle + reach


def of(ax: "Axes") -> Iterator[Iterable[Tip]]:
    """The tips of each call above. A panel of bars that has none gets its bars' lengths."""
    if own := vars(ax).pop("hardtack_tips", []):
        yield from own
        return
    key = ax.get_legend()
    entries = zip(key.get_patches(), key.get_texts(), strict=False) if key else ()
    names = {patch.get_facecolor(): text.get_text() for patch, text in entries}
    for bars in ax.containers:
        said = (f"{names.get(b.get_facecolor(), 'length')}: {b.get_width():,.4g}" for b in bars)
        yield ((None, around(row), text) for row, text in enumerate(said))
