"""The one look of every chart. It is set on each Axes, so nothing global changes."""

import re
import textwrap
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, dropwhile
from math import ceil
from os.path import commonprefix
from typing import TYPE_CHECKING, TypeAlias

from rich.cells import cell_len

from hardtack.results.labels import is_share
from hardtack.results.labels import words as words

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

LegendEntry: TypeAlias = tuple["Artist | tuple[Artist, ...]", str]
"""What is drawn as a key, and its name."""

# Masataka Okabe and Kei Ito's palette, which holds up under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, PALE = "#222222", "#666666", "#E2E2E2"
ON_DARK, ON_LIGHT = "#FEFEFE", "#010101"
"""For text on a colour. Unlike white and INK, they stay as they are on a dark page."""
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, INK)
RAMP = "cividis"

FONT = 9.5
LINE = FONT * 1.45
"""The height of a line of text, in points."""
MARGINAL = "marginal"
"""The `gid` of text to the left of a panel, which the layout makes room for."""
_TWO_PARTS = 14
"""A name that is cut to fewer letters is easier to know by one part than by two."""


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def dashes(position: int) -> str:
    """The line style that tells series apart once the colours repeat."""
    return ("-", "--", ":", "-.")[position // len(COLOURS) % 4]


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, most: int = 28) -> str:
    """Text cut to the width of this many Latin letters, in the middle if that leaves enough."""
    if cell_len(text) <= most:
        return text
    if most < _TWO_PARTS:
        return f"{_head(text, most - 1).rstrip()}…"
    head = _head(text, most // 3)
    tail = _head(text[::-1], most - cell_len(head) - 1)[::-1]
    return f"{head}…{_unmarked(tail)}"


def _head(text: str, most: int) -> str:
    """As much of a text as fits. Japanese and Chinese letters are as wide as two Latin ones."""
    return text[: bisect_right(list(accumulate(map(cell_len, text))), most)]


def _unmarked(text: str) -> str:
    """Text without the marks at its start, which belong to a letter that was cut off."""
    return "".join(dropwhile(lambda each: unicodedata.category(each)[0] == "M", text))


def apart(names: Sequence[str], most: int = 28) -> list[str]:
    """Names shortened so that no two different ones read alike. They keep where they differ."""
    short = {name: shortened(name, most) for name in names}
    for clash in [text for text, count in Counter(short.values()).items() if count > 1]:
        alike = [name for name in short if short[name] == clash]
        same = commonprefix(alike)  # noqa: RUF071  (these are not paths)
        short |= {name: _from_difference(name, same, most) for name in alike}
    counts = Counter(short.values())
    for number, (name, text) in enumerate(short.items(), 1):
        if counts[text] > 1:
            short[name] = f"{shortened(text, max(most - len(f' ({number})'), 2))} ({number})"
    return [short[name] for name in names]


def _from_difference(name: str, same: str, most: int) -> str:
    """A name's start, and then the word in which it parts from others that begin with `same`."""
    lead = _head(name, most // 3 if most >= _TWO_PARTS else 0)
    run_up = _head(same.rpartition(" ")[2][::-1], (most - 4) // 3)
    start = len(same) - len(run_up)
    text = f"{lead}…{_unmarked(name[start:])}" if start > len(lead) else name
    return text if cell_len(text) <= most else f"{_head(text, most - 1).rstrip()}…"


def _cells(letter: str) -> int:
    """How many Latin letters one is as wide as. A browser may lack its font, and draw a square."""
    return 2 if letter.isalpha() and ord(letter) >= 0x500 else cell_len(letter)


def _filled(text: str, most: int) -> str:
    """Text on up to three lines of this many Latin letters. If need be, its middle is cut."""
    # textwrap counts characters, so a wide one is given a second to count.
    padded = "".join(each.ljust(_cells(each), "\0") for each in shortened(text, most * 5 // 2))
    return textwrap.fill(padded, most, max_lines=3, placeholder="…").replace("\0", "")


def letters(ax: "Axes", size: float = FONT) -> int:
    """About how many letters fit across an Axes."""
    return max(int(ax.bbox.width / ax.figure.dpi * 72 / (size * 0.56)), 16)


def width(text: str, size: float, weight: str = "normal") -> float:
    """A text's width in points. Letters that the usual font may lack are taken to be square."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    usual = "".join(letter for letter in text if ord(letter) < 0x500 or letter == "…")
    font = FontProperties(size=size, weight=weight)
    measured = text_to_path.get_text_width_height_descent(usual, font, False)[0]
    return measured + (len(text) - len(usual)) * size


def dress(ax: "Axes") -> None:
    """Gives an Axes the house style. Every panel's Axes comes dressed."""
    from matplotlib.ticker import MaxNLocator

    ax.set_facecolor("white")
    ax.set_axisbelow(True)
    for side in ("top", "right", "left"):
        ax.spines[side].set_visible(False)
    ax.spines["bottom"].set_color(GREY)
    ax.tick_params(labelsize=FONT, color=GREY, labelcolor=INK, length=3, left=False)
    ax.tick_params(axis="y", gridOn=True, grid_color=PALE, grid_linewidth=0.8, pad=1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: f"{round(value, 10) + 0.0:,.10g}")


def whole_numbers(axis: "Axis") -> None:
    from matplotlib.ticker import MaxNLocator

    if isinstance(locator := axis.get_major_locator(), MaxNLocator):
        locator.set_params(integer=True, min_n_ticks=1)


def percentages(axis: "Axis") -> None:
    axis.set_major_formatter(lambda share, _: f"{round(share * 100, 8) + 0.0:g}%")


def metric_axis(axis: "Axis", metric: str) -> None:
    """Shows an axis in percent if its metric is a rate."""
    if is_share(metric):
        percentages(axis)


def rows(ax: "Axes", names: Sequence[str], most: int = 28) -> None:
    """Names the rows at y = 0, 1, 2... from the top down, as for horizontal bars."""
    ax.set_yticks(range(len(names)), apart(names, most))
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", gridOn=False)
    ax.tick_params(axis="x", gridOn=True, grid_color=PALE, grid_linewidth=0.8)


def label(
    ax: "Axes", title: str, x: str = "", y: str = "", legend: Sequence[LegendEntry] = ()
) -> None:
    """Finishes a panel. The legend goes under the title."""
    lines = 0
    if legend:
        names = apart([name for _, name in legend], max(letters(ax) - 4, 36))
        columns = next(
            (n for n in range(len(names), 1, -1) if _legend_letters(names, n) <= letters(ax)), 1
        )
        lines = ceil(len(names) / columns)
        # Names are set afterwards, because Matplotlib drops any that start with an underscore.
        key = ax.legend(
            [artist for artist, _ in legend],
            ["name"] * len(names),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=columns,
            frameon=False,
            fontsize=FONT - 0.5,
            labelcolor=INK,
            borderpad=0,
            borderaxespad=0.4,
            handlelength=1.3,
            handletextpad=0.4,
            columnspacing=1.0,
            labelspacing=0.35,
        )
        for text, name in zip(key.get_texts(), names, strict=True):
            text.set_text(name)
    heading = _filled(title, letters(ax, FONT + 2))
    ax.set_title(
        heading, x=0, y=1, ha="left", pad=8 + lines * LINE, size=FONT + 1, color=INK, weight="bold"
    )
    ax.set_xlabel(_filled(x, letters(ax)), size=FONT, color=GREY)
    upright = max(int(ax.bbox.height / ax.figure.dpi * 15), 16)
    ax.set_ylabel(_wrapped(y, upright), size=FONT, color=GREY)


def _wrapped(text: str, most: int) -> str:
    """Text on up to three lines. A long key path breaks after a dot or underscore."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        pieces = re.split(r"(?<=[._])", word) if cell_len(word.rstrip()) > most else [word]
        for piece in pieces:
            if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > most:
                lines.append("")
            lines[-1] += piece
    if len(lines) > 3:
        lines[:-2] = [f"{lines[0].rstrip()}…"]
    return "\n".join(shortened(line.rstrip(), most + 1) for line in lines)


def _legend_letters(names: list[str], columns: int) -> int:
    """The width of a legend, which Matplotlib fills column by column."""
    size, longer = divmod(len(names), columns)
    starts = [column * size + min(column, longer) for column in range(columns + 1)]
    return sum(max(map(cell_len, names[starts[c] : starts[c + 1]])) + 3 for c in range(columns))


def nothing(ax: "Axes", title: str, message: str) -> None:
    """A panel that says why there is nothing to draw."""
    ax.set_xticks([])
    ax.set_yticks([])
    text = textwrap.fill(message, letters(ax))
    ax.text(0.5, 0.5, text, ha="center", va="center", size=FONT, color=GREY, transform=ax.transAxes)
    label(ax, title)
