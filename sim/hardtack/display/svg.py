"""A drawn chart as SVG to go inside a page, so that the browser sets its text."""

import io
import json
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_rgba
from matplotlib.text import Text

from hardtack.display import style, tips
from hardtack.display.canvas import SCREEN_DPI, Sheet, quiet_about_glyphs

_THEMED = {
    style.INK.lower(): "var(--ink)",
    style.GREY.lower(): "var(--grey)",
    style.PALE.lower(): "var(--pale)",
    style.BLUE.lower(): "var(--blue)",
    "#ffffff": "var(--paper)",
}
"""The colours that the page chooses, since they differ in dark mode."""
_COLOUR = re.compile("|".join(_THEMED))
_OPACITY = re.compile(r"(?<=opacity: )0?\.\d+")
_SIZE = re.compile(r"font(?:-size)?:[^;]*?([\d.]+)px")
_LEAST_PRINTED = 7.2
"""The smallest type on paper, in points. Browsers round it down a little."""
_FAMILY = re.compile(r"font-family: [^;]*;? ?")
_OUTLINED = "outlined"
_MOST_POINTS = 3_000
"""A shape with more, such as a band over years of days, is far smaller as pixels."""
_FAINT = "#8080803A"
"""Pixels cannot follow the theme. This looks as PALE does, on a light page and on a dark one."""
_FINEST = 3
"""The least distance between two tips, in points."""


def panels(sheet: Sheet, name: str) -> list[str]:
    """Each panel as an `<svg>` of its own, so that a narrow page can stack them.

    Every text and attribute in them is escaped. `name` must differ between the charts of a page.
    The sheet is of no further use.
    """
    for position, ax in enumerate(sheet.axes):
        ax.set_gid(f"panel-{position}")
        for shape in ax.collections:
            if max(map(len, shape.get_paths()), default=0) > _MOST_POINTS:
                shape.set_rasterized(True)
                if np.array_equal(shape.get_facecolor(), [to_rgba(style.PALE)]):
                    shape.set_facecolor(_FAINT)
    for position, text in enumerate(filter(Text.get_path_effects, sheet.findobj(Text))):
        # Matplotlib would draw outlined letters as shapes, so the page outlines them.
        text.set(path_effects=[], gid=f"{_OUTLINED}-{position}")
    sink = io.StringIO()
    with mpl.rc_context(), quiet_about_glyphs():
        mpl.rc("svg", fonttype="none", hashsalt=name, image_inline=True)
        mpl.rcParams["font.sans-serif"] = ["DejaVu Sans"]
        FigureCanvasSVG(sheet).print_svg(sink, metadata={"Date": None})
    whole = ElementTree.fromstring(sink.getvalue())
    groups = {each.get("id"): each for each in whole.iterfind(".//{*}g")}
    clips = Element("defs")
    clips.extend(whole.findall(".//{*}clipPath"))
    found: list[str] = []
    for ax, (x, y, width, height) in zip(sheet.axes, sheet.cells, strict=True):
        svg = Element("svg")
        svg.set("viewBox", " ".join(f"{72 * each:.1f}" for each in (x, y, width, height)))
        svg.set("width", str(round(width * SCREEN_DPI)))
        svg.set("role", "img")
        if ax.get_aspect() != "auto":
            svg.set("class", "map")
        svg.set("aria-label", " ".join(ax.get_title().split()))
        svg.set("data-tips", json.dumps(list(_tips(sheet, ax)), ensure_ascii=False))
        svg.extend([*([] if found else [clips]), groups[ax.get_gid()]])
        for element in svg.iter():
            _for_a_page(element)
        svg.set("style", f"--printed-width: {72 * width * _LEAST_PRINTED / _least_type(svg):.0f}pt")
        found.append(ElementTree.tostring(svg, "unicode"))
    return found


def _for_a_page(element: Element) -> None:
    """Leaves namespaces, fonts and the theme's colours to the page."""
    element.tag, element.tail = element.tag.rpartition("}")[2], None
    element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    if element.tag == "g":
        element.text = None
        if element.attrib.pop("id", "").startswith(_OUTLINED):
            element.set("class", _OUTLINED)
    if look := element.get("style"):
        look = _COLOUR.sub(lambda found: _THEMED[found[0]], _FAMILY.sub("", look))
        element.set("style", _OPACITY.sub(r"calc(\g<0> + (1 - \g<0>) * var(--lift))", look))


def _least_type(svg: Element) -> float:
    """The size of a panel's smallest text, in points."""
    looks = " ".join(text.get("style", "") for text in svg.iter("text"))
    return min(map(float, _SIZE.findall(looks)), default=style.FONT)


def _tips(sheet: Sheet, ax: Axes) -> Iterator[tuple[float, float, float, float, str]]:
    """The left, top, right and bottom of each tip in points, and its text."""
    left, bottom, right, top = ax.get_position().extents
    width, height = sheet.get_size_inches() * 72
    across = ax.get_xlim(), (left * width, right * width)
    up = ax.get_ylim(), ((1 - bottom) * height, (1 - top) * height)
    joined: dict[tuple[float, ...], list[str]] = {}
    for group in filter(None, map(list, tips.of(ax))):
        x, y = _placed([tip[0] for tip in group], *across), _placed([tip[1] for tip in group], *up)
        boxes = np.column_stack([x[:, 0], y[:, 0], x[:, 1], y[:, 1]]).round(1).tolist()
        spots = {tuple(side // _FINEST for side in box): n for n, box in enumerate(boxes)}
        for n in spots.values():
            joined.setdefault(tuple(boxes[n]), []).extend(group[n][2].split("\n"))
    for (x0, y0, x1, y1), lines in joined.items():
        if x0 < x1 and y0 < y1:
            yield x0, y0, x1, y1, "\n".join(dict.fromkeys(lines))


def _placed(
    spans: list[tips.AxisRange], limits: tuple[float, float], ends: tuple[float, float]
) -> np.ndarray:
    """Spans along an axis as points on the page, cut to the panel."""
    shares = (np.array([each or limits for each in spans]) - limits[0]) / (limits[1] - limits[0])
    return np.sort(ends[0] + shares.clip(0, 1) * (ends[1] - ends[0]))
