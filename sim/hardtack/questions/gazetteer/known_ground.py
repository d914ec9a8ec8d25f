"""The ground as the players know it, with no sign of any hidden place."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hardtack.errors import Place
from hardtack.map import graph
from hardtack.map.graph import Ground

Tables = tuple[pd.DataFrame, pd.DataFrame]
"""Nodes and steps, as `Graph.tables` gives them."""


class _Way(NamedTuple):
    tail: int
    head: int
    ground: Ground
    distance: float
    one_way: bool

    def turned(self) -> "_Way":
        return self if self.one_way else self._replace(tail=self.head, head=self.tail)


def known_ground(nodes: pd.DataFrame, steps: pd.DataFrame) -> Tables | None:
    """From a gazetteer's tables. None if no way is left."""
    if not nodes["hidden"].any():
        return nodes, steps
    nodes = nodes.assign(place=nodes["place"].mask(nodes["hidden"], ""))
    return _known_hexes(nodes, steps) if "hex" in nodes else _known_ways(nodes, steps)


def _known_hexes(nodes: pd.DataFrame, steps: pd.DataFrame) -> Tables:
    """A hidden hex that is unlike all round it, such as an oasis, is drawn as most of them are."""
    xy, hidden = nodes[["x", "y"]].to_numpy(), nodes["hidden"].to_numpy()
    for node in np.flatnonzero(hidden):
        is_beside = np.linalg.norm(xy - xy[node], axis=1) < 1.1
        beside = nodes[is_beside & ~hidden & nodes["passable"]]
        for column in ("terrain", "water"):
            if len(beside) and nodes.at[node, column] not in beside[column].tolist():
                nodes.at[node, column] = beside[column].mode().iloc[0]
    # An edge is marked where a step has tags that the hex it enters has not.
    touches = hidden[steps["tail"]] | hidden[steps["head"]]
    return nodes, steps.assign(tags=steps["tags"].mask(touches, ""))


def _known_ways(nodes: pd.DataFrame, steps: pd.DataFrame) -> Tables | None:
    """A way to a hidden place stays only if known trips take it, and then runs straight through."""
    hidden, is_line = nodes["hidden"].to_numpy(), nodes["layout"].iloc[0] == "line"
    kept = steps.drop_duplicates("way")
    if is_line:
        known = np.flatnonzero(nodes["place"] != "")
        kept = kept.iloc[known[0] : known[-1]] if len(known) else kept.iloc[:0]
    else:
        touches = hidden[kept["tail"]] | hidden[kept["head"]]
        kept = kept[~touches | kept["way"].isin(steps["way"][steps["known"]])]
    ways = [
        _Way(s.tail, s.head, Ground(s.terrain, s.water, s.road), s.distance, s.reverse < 0)
        for s in kept.itertuples()
    ]
    for node in np.flatnonzero(hidden).tolist():
        _join_at(node, ways)
    if not ways:
        return None
    if is_line:
        made = graph.line([graph.Segment(way.ground, way.distance) for way in ways])
        order = [ways[0].tail, *(way.head for way in ways)]
    else:
        numbered = [
            graph.Link((str(way.tail), str(way.head)), way.ground, way.distance, way.one_way)
            for way in ways
        ]
        made = graph.network(numbered, Place("ways"))
        order = [*map(int, made.places)]
    new_nodes, new_steps = made.tables()
    return new_nodes.assign(place=nodes["place"].iloc[order].tolist()), new_steps


def _join_at(node: int, ways: list[_Way]) -> None:
    """Makes one way of two that meet at a node, if no other does and the ground is the same."""
    at = [n for n, way in enumerate(ways) if node in (way.tail, way.head)]
    if len(at) != 2:
        return
    for first, second in (at, at[::-1]):
        into = ways[first] if ways[first].head == node else ways[first].turned()
        out = ways[second] if ways[second].tail == node else ways[second].turned()
        is_alike = (into.ground, into.one_way) == (out.ground, out.one_way)
        if is_alike and into.head == out.tail and into.tail != out.head:
            ways[at[0]] = into._replace(head=out.head, distance=into.distance + out.distance)
            del ways[at[1]]
            return
