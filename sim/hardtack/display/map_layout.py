"""Where the nodes, steps and names of a map go on the page."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import pandas as pd

WIDTH = 20.0
"""The width of a line or network, in the units in which hexes are 1 apart."""
_MOST_RELAXED = 300
"""A network with more places than this keeps its first, rough layout."""
_MOST_UNTANGLED = 30
"""A network with no more places than this is laid out again, stretched, to undo crossings."""


def positions(nodes: pd.DataFrame, steps: pd.DataFrame) -> np.ndarray:
    """Each node's x and y."""
    if "x" in nodes:
        return nodes[["x", "y"]].to_numpy(float)
    if nodes["layout"].iloc[0] == "line":
        along = np.cumsum([0, *steps["distance"].iloc[: len(nodes) - 1]])
        return np.column_stack([along * WIDTH / (along[-1] or 1), np.zeros(len(nodes))])
    return _spread(len(nodes), steps)


def _spread(count: int, steps: pd.DataFrame) -> np.ndarray:
    """Places set as far apart as the ways between them suggest, by stress majorization."""
    from scipy.sparse.csgraph import shortest_path

    # Short ways are drawn longer than to scale, to leave room for names.
    length = np.sqrt(steps["distance"].to_numpy() / (steps["distance"].max() or 1)).clip(0.4)
    direct = np.zeros((count, count))
    direct[steps["tail"], steps["head"]] = length
    apart = shortest_path(direct, directed=False)
    apart[np.isinf(apart)] = apart[np.isfinite(apart)].max() + 0.5
    squares = apart**2 - (apart**2).mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    xy = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    if count <= _MOST_RELAXED:
        dice = np.random.default_rng(0)
        xy = _relaxed(xy + dice.normal(0, 0.02, xy.shape), apart, 2)  # parts places that coincide

        if count <= _MOST_UNTANGLED:
            xy = _untangled(xy, apart, np.argwhere(np.triu(direct + direct.T)), dice)
        xy = xy @ np.linalg.svd(xy, full_matrices=False)[2].T
    xy *= np.where(xy[0] > 0, -1, 1) * (1, -1)  # the first place is at the upper left
    return xy * WIDTH / np.ptp(xy, axis=0).max()


def _untangled(
    xy: np.ndarray, apart: np.ndarray, ends: np.ndarray, dice: np.random.Generator
) -> np.ndarray:
    """The layout with the fewest tangles, of this one and some that are shaken and stretched."""
    for power in islice(cycle((2, 3, 4)), 30):
        if not (tangles := _tangles(xy, ends)):
            break
        start = xy + dice.normal(0, 0.5, xy.shape)
        stretch = dice.uniform(0.6, 1.2, len(xy))
        other = _relaxed(start, apart * np.outer(stretch, stretch), power)
        if _tangles(other, ends) < tangles:
            xy = other
    return xy


def _relaxed(xy: np.ndarray, apart: np.ndarray, power: int) -> np.ndarray:
    """A higher power gives more weight to the distances between near places."""
    weight = np.divide(1, apart**power, out=np.zeros_like(apart), where=apart > 0)
    solver = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight)
    for _ in range(150):
        pull = weight * apart / np.linalg.norm(xy[:, None] - xy, axis=2).clip(1e-9)
        xy = solver @ (pull.sum(axis=1)[:, None] * xy - pull @ xy)
    return xy


def _tangles(xy: np.ndarray, ends: np.ndarray) -> int:
    """How many pairs of ways cross, and twice how often a way runs over another's place."""
    start, along = xy[ends[:, 0]], xy[ends[:, 1]] - xy[ends[:, 0]]
    offsets = xy - start[:, None]
    aside = (offsets * normals(along)[:, None]).sum(axis=2).round(9)
    parts = aside[:, ends[:, 0]] * aside[:, ends[:, 1]] < 0
    share = (offsets * along[:, None]).sum(axis=2) / (along**2).sum(axis=1, keepdims=True)
    over = (abs(share - 0.5) < 0.49) & (abs(aside) < 0.05 * np.ptp(xy, axis=0).max())
    return int((parts & parts.T).sum() // 2 + 2 * over.sum())


def tracks(xy: np.ndarray, steps: pd.DataFrame, straight: bool) -> np.ndarray:
    """The points along each step. Several ways between the same places bow apart."""
    tail, head = steps["tail"].to_numpy(int), steps["head"].to_numpy(int)
    if straight:
        return np.stack([xy[tail], xy[head]], axis=1)
    pairs = steps["way"].groupby([np.minimum(tail, head), np.maximum(tail, head)])
    bow = (pairs.rank(method="dense") - (pairs.transform("nunique") + 1) / 2).to_numpy()
    along = xy[head] - xy[tail]
    aside = normals(along) * (bow * np.sign(head - tail) * 2.2)[:, None]
    t = np.linspace(0, 1, 17)[:, None]
    return xy[tail, None] + t * along[:, None] + 4 * t * (1 - t) * aside[:, None]


def normals(vectors: np.ndarray) -> np.ndarray:
    """Vectors of length 1, at right angles to these."""
    return vectors[..., ::-1] * (-1, 1) / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def place_labels(
    anchors: np.ndarray,
    sizes: Sequence[tuple[float, float]],
    gap: float,
    frame: np.ndarray,
    avoid: np.ndarray,
) -> list[np.ndarray | None]:
    """The centre of each label, or None where there is no room. Earlier labels choose first.

    No label leaves the frame (its two corners), or covers another label or an anchor. Each is as
    near to its anchor as it can be, and covers as few of the points in `avoid` as it can.
    """
    ways = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    rings = np.repeat(np.arange(4), len(ways))
    ways = np.tile(ways, (4, 1))
    centres, halves = anchors.copy(), np.full(anchors.shape, gap * 0.6)
    chosen: list[np.ndarray | None] = []
    for anchor, size in zip(anchors, sizes, strict=True):
        half = np.array(size) / 2
        reach = gap / np.linalg.norm(ways, axis=1) + rings * size[1] * 1.05
        spots = anchor + ways * (half + reach[:, None])
        spots[:, 0] = spots[:, 0].clip(frame[0, 0] + half[0], frame[1, 0] - half[0])
        free = ((spots - half >= frame[0] - 1e-9) & (spots + half <= frame[1] + 1e-9)).all(axis=1)
        free &= ~(abs(spots[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
        covered = (abs(spots[:, None] - avoid) < half + gap * 0.5).all(axis=2).sum(axis=1)
        # A label set further out gets a line to its anchor, which should not cross another label.
        leads = anchor + (spots - anchor)[:, None, None] * np.linspace(0.2, 0.8, 4)[:, None, None]
        labels = slice(len(anchors), None)
        crosses = (abs(leads - centres[labels]) < halves[labels]).all(axis=3).any(axis=(1, 2))
        best = np.where(free, rings * 4 + covered.clip(max=9) + crosses * 20, np.inf).argmin()
        chosen.append(spots[best] if free[best] else None)
        if free[best]:
            centres, halves = np.vstack([centres, spots[best]]), np.vstack([halves, half])
    return chosen
