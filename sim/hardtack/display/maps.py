"""Draws a hex map, network or line from the two tables of `Graph.tables`, with results on top."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hardtack.display import map_layout, style
from hardtack.display.map_drawing import Layer, frame_of
from hardtack.display.map_hexes import HexDrawing
from hardtack.display.map_ways import WayDrawing


def height(
    nodes: pd.DataFrame, steps: pd.DataFrame, width: float = 4.9, focus: Sequence[int] = ()
) -> float:
    """The height in inches that suits a drawing of some width."""
    wide, high = np.ptp(frame_of(map_layout.positions(nodes, steps), "x" in nodes, focus), axis=0)
    return float(np.clip(width * high / wide, 1.2, 6.5))


def draw_map(
    ax: Axes,
    nodes: pd.DataFrame,
    steps: pd.DataFrame,
    title: str,
    unit: str = "miles",
    *,
    shade: Layer | None = None,
    edge: Layer | None = None,
    traffic: Layer | None = None,
    routes: Sequence[Layer] = (),
    marks: Sequence[Layer] = (),
    path: Sequence[int] = (),
    spans: Sequence[tuple[float, float]] = (),
    crossings: Mapping[int, float] | None = None,
    home: int | None = None,
    focus: Sequence[int] = (),
) -> None:
    """Draws the ground, with any of these on it.

    shade: a number for each node, or NaN, shown by colour in place of the terrain's.
    edge: whether each node is inside a set, round which a line is drawn.
    crossings: how far along some ways that line crosses them, as a share.
    traffic: a number for each step, or for each of its equal parts, shown by width. A step and its
        reverse are added together.
    routes: up to four layers like `traffic`, of shares, each in its own colour and dash.
    marks: numbers for each node, and optionally then for each joint between those parts. Each is
        shown by the area of its own marker. Truths get a small marker where they hold.
    path: the steps that one party took, and in `spans` the shares of each at which it began and
        stopped.
    home: the node where the party starts.
    focus: on a hex map, nodes to show with their surroundings, in place of the whole.
    """
    drawing = (HexDrawing if "x" in nodes else WayDrawing)(ax, nodes, steps, focus)
    scale = drawing.ground(drawing.shades(shade) if shade else None, unit)
    if shade:
        values = np.array(shade.values, float)
        if home is not None:
            values[home] = np.nan  # no trip leads there
        drawing.tell(drawing.xy, values, shade)
    if edge:
        border = drawing.border(np.asarray(edge.values, bool), crossings or {})
        drawing.lines(border, style.INK, 2.2, edge.name, cased=True)
    if traffic and len(steps):
        drawing.traffic(traffic)
    if routes and len(steps):
        drawing.routes(routes)
    if len(path):
        drawing.path(np.asarray(path), spans or [(0, 1)] * len(path))
    drawing.marks(marks)
    if home is not None:
        drawing.start(home)
    drawing.places()
    style.label(ax, title, scale, legend=drawing.legend)
