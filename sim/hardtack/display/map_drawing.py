"""What is drawn alike on a hex map and on ways: results, places and the legend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.patheffects import withStroke
from matplotlib.typing import MarkerType
from numpy.typing import ArrayLike

from hardtack.display import map_layout, style, tips
from hardtack.display.map_symbols import Look

_NO_RESULT = "#DDDDDD"
_RAMP = ListedColormap(colormaps["YlOrBr"](np.linspace(0.02, 0.64, 256))).with_extremes(
    bad=_NO_RESULT
)
"""It only darkens, so it reads in grey, and stays light enough to show symbols."""
_ROAD, _TRAVEL, _SYMBOL = "#4A3420", "#A50F15", "#3C3C3C"
_ROUTES = (
    (_TRAVEL, ()),
    ("#3B1F8F", (2, 0.7)),
    ("#E66100", (0.8, 0.6)),
    ("#006D5B", (3, 0.6, 0.8, 0.6)),
)
_MARKS = (("v", style.ORANGE), ("X", style.INK), ("D", style.SKY), ("P", style.PINK))
_HALO = withStroke(linewidth=2.2, foreground="white")
_NAME_SIZE = 7.5
_MOST_NAMES = 80
SMALLEST = 6
"""Hexes of fewer points than this have no room for symbols or outlines."""


@dataclass(frozen=True)
class Layer:
    """A number for each node or step, and its name in the legend."""

    name: str
    values: ArrayLike
    percent: bool = False


def frame_of(xy: np.ndarray, hexes: bool, focus: Sequence[int] = ()) -> np.ndarray:
    """The lower left and upper right corners of a drawing."""
    if hexes and len(focus):
        return (frame_of(xy[list(focus)], True) + np.array([[-4], [4]])).clip(*frame_of(xy, True))
    above = 3.0 if np.ptp(xy[:, 1]) < 3 else 2.0  # a flat drawing needs more room for names
    margin = 0.65 if hexes else np.array([1.5, above])
    return np.array([xy.min(axis=0) - margin, xy.max(axis=0) + margin])


class Drawing:
    def __init__(
        self, ax: Axes, nodes: pd.DataFrame, steps: pd.DataFrame, focus: Sequence[int]
    ) -> None:
        self.ax, self.nodes, self.steps = ax, nodes, steps
        self.names = nodes["place"].to_numpy(object, na_value="")
        self.layout, hexes = nodes["layout"].iloc[0], "x" in nodes
        self.xy = map_layout.positions(nodes, steps)
        self.tracks = map_layout.tracks(self.xy, steps, straight=hexes)
        self.frame = frame_of(self.xy, hexes, focus)
        self.seen = ((self.xy > self.frame[0]) & (self.xy < self.frame[1])).all(axis=1)
        room = np.array(ax.bbox.size) * 72 / ax.figure.dpi
        self.points = float((room / np.ptp(self.frame, axis=0)).min())
        """How many points wide a hex is."""
        self.pen = float(np.clip(self.points / 16, 0.35, 1.3))
        """What the widths of lines are multiplied by."""
        reverse = steps["reverse"].to_numpy(int)
        self.once = (reverse < 0) | (reverse > np.arange(len(steps)))
        """One step of each pair that cover the same ground."""
        self.legend: list[style.LegendEntry] = []
        self.busy = [np.empty((0, 2))]
        """Points that names should keep off."""
        ax.set(xlim=self.frame[:, 0], ylim=self.frame[:, 1], xticks=[], yticks=[])
        ax.set_aspect("equal", anchor="NW")
        ax.grid(False)
        ax.spines[:].set_visible(False)

    def ground(self, shades: np.ndarray | None, unit: str) -> str:
        """Draws terrain, water and roads, and returns the words for the scale."""
        raise NotImplementedError

    def border(self, inside: np.ndarray, crossings: Mapping[int, float]) -> np.ndarray:
        """The lines that part a set of nodes from the rest."""
        raise NotImplementedError

    def lines(
        self,
        lines: np.ndarray,
        colour: str,
        width: float | np.ndarray,
        name: str = "",
        dashes: tuple[float, ...] = (),
        cased: bool = False,
        zorder: float = 3,
    ) -> None:
        if not len(lines):
            return
        if cased:
            self.lines(lines, "white", width + 1.2, zorder=zorder)
        pattern: object = (0, dashes) if dashes else "-"
        drawn = LineCollection(list(lines), colors=colour, linewidths=width * self.pen)
        drawn.set(zorder=zorder, linestyle=pattern, capstyle="butt" if dashes else "round")
        self.ax.add_collection(drawn, autolim=False)
        if name:
            key = Line2D([], [], color=colour, lw=min(float(np.max(width)), 3), ls=pattern)
            self.legend.append((key, name))

    def roads(self, lines: np.ndarray) -> None:
        self.lines(lines, _ROAD, 1.3, "road", (2.2, 1.2))

    def terrain(self, name: str, look: Look, centres: np.ndarray, coloured: bool) -> None:
        """Draws a terrain's symbol at some points, and adds it to the legend."""
        fill = look.colour if coloured else "white"
        key = [legend_key("s", 11, mfc=fill, mec="#AAAAAA", mew=0.4)]
        if look.strokes and self.points >= SMALLEST:
            symbols = PathPatch(look.symbols(centres), fill=False, ec=_SYMBOL, zorder=2, alpha=0.75)
            symbols.set(linewidth=0.55 * self.pen, capstyle="round", joinstyle="round", snap=False)
            self.ax.add_artist(symbols)
            marker = look.symbols(np.zeros((1, 2)))
            size = 30 * abs(np.asarray(marker.vertices)).max()
            key.append(legend_key(marker, size, mfc="none", mec=_SYMBOL, mew=0.6))
        if coloured or len(key) > 1:
            self.legend.append((tuple(key), style.words(name)))

    def shades(self, shade: Layer) -> np.ndarray:
        """Draws the colour bar, and returns each node's colour."""
        values = np.asarray(shade.values, float)
        known = values[np.isfinite(values)]
        low, high = known.min(initial=0), known.max(initial=0)
        colours = ScalarMappable(Normalize(low, high if high > low else low + 1), _RAMP)
        bar = self.ax.figure.colorbar(colours, cax=self.ax.inset_axes((1.02, 0.1, 0.025, 0.8)))
        bar.set_label(style.shortened(shade.name, 50), size=style.FONT - 1, color=style.GREY)
        bar.ax.tick_params(labelsize=style.FONT - 1.5, length=2, pad=1)
        if shade.percent:
            style.percentages(bar.ax.yaxis)
        if np.any(~np.isfinite(values) & self.nodes["passable"].to_numpy() & self.seen):
            self.legend.append((legend_key("s", 11, color=_NO_RESULT), "no result"))
        return colours.to_rgba(np.ma.masked_invalid(values))

    def tell(self, xy: np.ndarray, values: np.ndarray, layer: Layer, size: float = 0.43) -> None:
        """Gives a layer's figures to a reader who points near some spots."""

        def told() -> Iterator[tips.Tip]:
            nodes = self.nodes.reindex(columns=["hex", "terrain"]).astype(object).fillna("")
            facts = zip(self.names, nodes["hex"], map(style.words, nodes["terrain"]), strict=True)
            names = dict(zip(map(tuple, self.xy), facts, strict=True))
            for (x, y), value in zip(xy, values, strict=True):
                if np.isfinite(value):
                    where = ", ".join(dict.fromkeys(filter(None, names.get((x, y), ()))))
                    amount = "" if _is_truth(layer) else f": {_amount(value, layer)}"
                    said = f"{where}\n{layer.name}{amount}"
                    yield tips.around(x, size), tips.around(y, size), said.strip()

        tips.add(self.ax, told())

    def _both_ways(self, layer: Layer) -> np.ndarray:
        """A layer's figure for each part of each step. One of each pair takes those of both."""
        values = np.nan_to_num(np.asarray(layer.values, float)).reshape(len(self.steps), -1)
        reverse = self.steps["reverse"].to_numpy(int)
        both = values + np.where(reverse[:, None] < 0, 0, values[reverse, ::-1])
        return both * self.once[:, None]

    def _pieces(self, both: np.ndarray) -> np.ndarray:
        """A line along each part of a step that has a figure."""
        step, part = np.nonzero(both)
        return between(self.tracks[step], (part[:, None] + np.linspace(0, 1, 3)) / both.shape[1])

    def traffic(self, layer: Layer) -> None:
        both = self._both_ways(layer)
        if both.any():
            pieces, amounts = self._pieces(both), both[both != 0]
            share = amounts / both.max()
            name = f"{layer.name} (widest {_amount(both.max(), layer)})"
            self.lines(pieces, _TRAVEL, 0.25 + 4.25 * share, name)
            self.tell(pieces[:, 1], amounts, layer, 0.25)
            self.busy.append(pieces[share > 0.2].mean(axis=1))

    def routes(self, layers: Sequence[Layer]) -> None:
        """Routes that share a step run side by side along it."""
        every = [self._both_ways(layer) for layer in layers]
        used = np.array([both.any(axis=1) for both in every])
        lanes = used.cumsum(axis=0) - (used.sum(axis=0) + 1) / 2
        for layer, both, lane, (colour, dashes) in zip(layers, every, lanes, _ROUTES, strict=False):
            if both.any():
                pieces, amounts = self._pieces(both), both[both != 0]
                aside = map_layout.normals(pieces[:, -1] - pieces[:, 0])
                apart = lane[np.nonzero(both)[0]] * 3.4 * self.pen / self.points
                pieces = pieces + (apart[:, None] * aside)[:, None]
                widths = 0.4 + 2.2 * amounts.clip(max=1)
                self.lines(pieces, colour, widths, layer.name, dashes, cased=True)
                self.tell(pieces[:, 1], amounts, layer, 0.25)
                self.busy.append(pieces[amounts > 0.2].mean(axis=1))

    def path(self, steps: np.ndarray, spans: Sequence[tuple[float, float]]) -> None:
        """Steps are drawn a little to one side, so the way back shows beside the way out."""
        start, stop = np.transpose(spans)
        track = between(self.tracks[steps], np.linspace(start, stop, self.tracks.shape[1]).T)
        along = track[:, -1] - track[:, 0]
        track = track - 0.13 * map_layout.normals(along)[:, None]
        self.lines(track.reshape(1, -1, 2), _TRAVEL, 1.6, "path", cased=True)
        every = slice(None, None, 1 if track.shape[1] > 2 else max(2, round(30 / self.points)))
        middle = (track.shape[1] - 1) // 3
        points = track[every, middle : middle + 2].mean(axis=1)
        aside = map_layout.normals(along[every]) * 3 * self.pen / self.points
        back = 1.4 * aside[:, ::-1] * (-1, 1)
        arrows = np.stack([points + back + aside, points, points + back - aside], 1)
        self.lines(arrows, _TRAVEL, 1.3)
        self.busy.append(track.mean(axis=1))

    def marks(self, layers: Sequence[Layer]) -> None:
        used = [at for at, layer in enumerate(layers) if np.nansum(np.asarray(layer.values)) > 0]
        for at, layer in enumerate(layers):
            values = np.nan_to_num(np.asarray(layer.values, float))
            if (shown := values > 0).any():
                marker, colour = _MARKS[at % len(_MARKS)]
                if _is_truth(layer):
                    colour = style.INK  # which shows on any shade
                joints = (len(values) - len(self.xy)) // max(len(self.steps), 1)
                inner = between(self.tracks, np.linspace(0, 1, joints + 2)[None, 1:-1])
                xy = np.vstack([self.xy, inner.reshape(-1, 2)])[shown]
                self.tell(xy.copy(), values[shown], layer)
                aside = (0.4, 0) if "x" in self.nodes else (0.3, 0.7)
                xy += np.multiply(aside, used.index(at) - (len(used) - 1) / 2)
                sizes = values[shown] / values.max() * (0.15 if _is_truth(layer) else 1)
                area = (12 + 90 * sizes) * max(self.pen, 0.7) ** 2
                self.ax.scatter(
                    xy[:, 0], xy[:, 1], area, colour, marker=marker, ec="white", lw=0.5, zorder=5
                )
                most = f" (largest {_amount(values.max(), layer)})" if np.ptp(values[shown]) else ""
                self.legend.append((legend_key(marker, 7, color=colour, mew=0), layer.name + most))
                self.busy.append(xy)

    def start(self, node: int) -> None:
        star = Line2D(*self.xy[node, :, None], ls="", marker="*", ms=11, zorder=5.5)
        star.set(mfc="white", mec=style.INK, mew=1)
        self.legend.append((self.ax.add_line(star), "start"))

    def places(self) -> None:
        """A dot and a name for each place, as far as names fit. Water has a name and no dot."""
        names = self.names
        named = np.flatnonzero((names != "") & self.seen)
        land = self.nodes["passable"].to_numpy()
        if "x" in self.nodes:
            x, y = self.xy[named[land[named]]].T
            self.ax.scatter(x, y, 30 * self.pen**2, "white", ec=style.INK, lw=1.1, zorder=4)
        named = named[:: ceil(len(named) / _MOST_NAMES) or 1]
        texts = style.apart([str(name) for name in names[named]], 26)
        font = FontProperties(size=_NAME_SIZE, weight="bold")
        widths = [style.width(text, _NAME_SIZE, "bold") for text in texts]
        sizes = [((width + 4) / self.points, 10 / self.points) for width in widths]
        gap = (5.0 if "x" in self.nodes else 9.0) * max(self.pen, 0.7) / self.points
        spots = map_layout.place_labels(
            self.xy[named], sizes, gap, self.frame, np.vstack(self.busy)
        )
        for node, text, size, spot in zip(named, texts, sizes, spots, strict=True):
            if spot is None:
                continue
            nearest = self.xy[node].clip(spot - np.divide(size, 2), spot + np.divide(size, 2))
            if np.linalg.norm(nearest - self.xy[node]) > gap * 1.5:
                self.lines(np.array([[self.xy[node], nearest]]), style.INK, 0.5)
            label = self.ax.text(spot[0], spot[1], text, font=font, color=style.INK, zorder=6)
            label.set(ha="center", va="center", style="normal" if land[node] else "italic")
            label.set(parse_math=False, path_effects=[_HALO])


def legend_key(marker: MarkerType, size: float, **properties: str | float) -> Line2D:
    """A marker for the legend."""
    key = Line2D([], [], ls="", marker=marker, ms=size)
    key.set(**properties)
    return key


def _is_truth(layer: Layer) -> bool:
    return np.asarray(layer.values).dtype == bool


def _amount(value: float, layer: Layer) -> str:
    return f"{value * 100:.3g}%" if layer.percent else f"{float(f'{value:.3g}'):,.10g}"


def between(tracks: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The points at some shares of the way along each track."""
    at = shares * (tracks.shape[1] - 1)
    row, before = np.arange(len(tracks))[:, None], at.astype(int).clip(0, tracks.shape[1] - 2)
    start = tracks[row, before]
    return start + (at - before)[..., None] * (tracks[row, before + 1] - start)
