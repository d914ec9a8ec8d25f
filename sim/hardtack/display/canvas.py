"""Drawing charts on figures, without pyplot and without Matplotlib's slow automatic layout."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import BinaryIO

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox
from PIL import Image

from hardtack.display import style
from hardtack.display.page import Chart, Panel

DPI = 144
SCREEN_DPI = 100
"""How many pixels of a page an inch of chart takes up."""
_WIDTHS = (5.6, 9.4, 11.2)
"""A figure's width in inches for one, two, and three or more columns of panels."""
_SMALL_PRINT = 6.0
"""The size of a footer's letters, in points."""
_WIDER_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Hiragino Sans",
    "PingFang SC",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
    *("Noto Sans Devanagari", "Kohinoor Devanagari", "Nirmala UI"),
    *("Noto Sans Thai", "Thonburi", "Leelawadee UI"),
    "Arial Unicode MS",
)


@contextmanager
def quiet_about_glyphs() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


class Sheet(Figure):
    """A Figure that shows itself in Jupyter whether or not pyplot is in use."""

    foot = 0.0
    """The height of its footer, in inches."""
    cells: Sequence[tuple[float, float, float, float]] = ()
    """The left, top, width and height of each panel with its labels, in inches from the top."""

    def draw(self, renderer: RendererBase) -> None:
        with quiet_about_glyphs():
            super().draw(renderer)

    def get_tightbbox(
        self,
        renderer: RendererBase | None = None,
        *,
        bbox_extra_artists: Iterable[Artist] | None = None,
    ) -> Bbox:
        with quiet_about_glyphs():
            return super().get_tightbbox(renderer, bbox_extra_artists=bbox_extra_artists)

    def pixels(self) -> np.ndarray:
        canvas = self.canvas if isinstance(self.canvas, FigureCanvasAgg) else FigureCanvasAgg(self)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    def png_writer(self, footer: str = "") -> Callable[[BinaryIO], None]:
        """What writes the figure as it is now, with any footer added below it."""
        parts = [self.pixels(), *([_strip(footer, self.get_figwidth())] if footer else [])]
        image = Image.fromarray(np.vstack(parts))
        return lambda file: image.convert("RGB").save(file, "png", compress_level=2)

    def png(self) -> bytes:
        self.png_writer()(sink := io.BytesIO())
        return sink.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png(), {"width": round(self.get_figwidth() * SCREEN_DPI)}


def figure(chart: Chart) -> Sheet:
    """A chart on a figure of its own."""
    columns = min(chart.columns, len(chart.panels))
    width = _WIDTHS[min(columns, len(_WIDTHS)) - 1]
    sheet = Sheet((width, chart.height), DPI, facecolor="white")
    sheet.set_layout_engine("none")  # whatever the user's own settings ask for
    FigureCanvasAgg(sheet)
    share = (width / columns - 0.9) / width
    # This size is a guess for wrapping text. `arrange` places the panels once they are drawn.
    axes = [sheet.add_axes((0, 0, share, 1)) for _ in chart.panels]
    for ax, panel in zip(axes, chart.panels, strict=True):
        draw(panel, ax)
    if chart.footer:
        _small_print(sheet, chart.footer)
    # Panels grow until the names of their rows fit.
    ticks = [ax.yaxis.get_major_locator() for ax in axes]
    rows = max(len(each()) if isinstance(each, FixedLocator) else 0 for each in ticks)
    arrange(sheet, axes, columns, max(chart.height, rows * style.LINE / 72))
    return sheet


@lru_cache(maxsize=8)
def _strip(footer: str, width: float) -> np.ndarray:
    """A footer by itself. It takes as long to draw as a chart, so a result's charts share one."""
    sheet = Sheet((width, 1), DPI, facecolor="white")
    sheet.set_layout_engine("none")
    _small_print(sheet, footer)
    sheet.set_figheight(sheet.foot)
    return sheet.pixels()


def _small_print(sheet: Sheet, footer: str) -> None:
    lines = textwrap.wrap(footer, int((sheet.get_figwidth() - 0.2) * 72 / (_SMALL_PRINT * 0.56)))
    sheet.foot = 0.1 + len(lines) * _SMALL_PRINT * 1.25 / 72
    text = sheet.text(0.1, sheet.foot - 0.02, "\n".join(lines), transform=sheet.dpi_scale_trans)
    text.set(va="top", size=_SMALL_PRINT, color=style.GREY, linespacing=1.2)
    _literal(text)


def draw(panel: Panel, ax: Axes) -> None:
    """Draws a panel in the house style, with `$` in its text meaning only a dollar."""
    theirs = {text: text.get_text() for text in [*ax.texts, ax.title]}
    style.dress(ax)
    panel(ax)
    for text in ax.findobj(Text):
        if theirs.get(text) != text.get_text():
            _literal(text)


def _literal(text: Text) -> None:
    text.set_parse_math(False)
    if not text.get_text().isascii():
        text.set_fontfamily([*text.get_fontfamily(), *_fallback_fonts()])


@cache
def _fallback_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _WIDER_FONTS if name in installed]


def arrange(sheet: Sheet, axes: Sequence[Axes], columns: int, height: float) -> None:
    """Sets panels in a grid with room for their labels, and fits the figure's height to them."""
    with quiet_about_glyphs():
        margins = np.array([_margins(ax) for ax in axes]) / 72
    sides = [margins[column::columns, :2].max(axis=0) for column in range(columns)]
    rows = [margins[at : at + columns, 2:].max(axis=0) for at in range(0, len(axes), columns)]
    width, total = sheet.get_figwidth(), float(np.sum(rows)) + height * len(rows) + sheet.foot
    sheet.set_figheight(total)
    cell, top, cells = width / columns, total, []
    for row, (above, below) in enumerate(rows):
        bottom = top - above - height
        for column, ax in enumerate(axes[row * columns : (row + 1) * columns]):
            left, right = sides[column]
            x, inner = column * cell + left, max(cell - left - right, cell / 4)
            ax.set_position((x / width, bottom / total, inner / width, height / total))
            cells.append((column * cell, total - top, cell, above + height + below))
            # Left to itself, Matplotlib would measure every tick again to place these.
            own_left, _, _, own_below = margins[row * columns + column]
            down = own_below - (5 + _height(ax.get_xlabel())) / 72
            out = own_left - (7 + _height(ax.get_ylabel())) / 72
            ax.xaxis.set_label_coords(0.5, -down / height)
            ax.yaxis.set_label_coords(-out / inner, 0.5)
            # Titles and legends were fitted to the usual margin, so wide row names go under them.
            shift = min(0.7 - left, 0) / inner
            ax.title.set_x(shift)
            if legend := ax.get_legend():
                legend.set_bbox_to_anchor((shift, 1))
        top = bottom - below
    sheet.cells = cells


def _margins(ax: Axes) -> tuple[float, float, float, float]:
    """The room that a panel needs to its left and right, above and below, in points."""
    left = 14 + _widest(ax.yaxis) + _height(ax.get_ylabel())
    for text in [text for text in ax.texts if text.get_gid() == style.MARGINAL]:
        left = max(left, 8 + (ax.bbox.x0 - text.get_window_extent().x0) * 72 / ax.figure.dpi)
    right = 66 if ax.child_axes else 16  # a colour bar is a child
    pad = ax.titleOffsetTrans.get_matrix()[1, 2] * 72 / ax.figure.dpi  # type: ignore[attr-defined]
    above = 4 + pad + _height(ax.get_title())
    ticks = max(map(_height, _tick_labels(ax.xaxis)), default=0)
    upright = ticks and ax.xaxis.majorTicks[0].label1.get_rotation()
    below = _widest(ax.xaxis) if upright else ticks * 0.9
    return left, right, above, 14 + below + _height(ax.get_xlabel())


def _height(text: str) -> float:
    return style.LINE * len(text.splitlines())


def _tick_labels(axis: Axis) -> list[str]:
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def _widest(axis: Axis) -> float:
    renderer = axis.figure.canvas.get_renderer()  # type: ignore[attr-defined]
    font = axis.majorTicks[0].label1.get_fontproperties()
    lines = {line for label in _tick_labels(axis) for line in label.splitlines()}
    longest = sorted(lines, key=lambda line: (len(line.encode()), line))[-3:]
    widths = (renderer.get_text_width_height_descent(line, font, False)[0] for line in longest)
    return max(widths, default=0) * 72 / axis.figure.dpi
