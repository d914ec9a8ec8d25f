"""The cheapest way to a node from everywhere, and the few best routes between two nodes.

A cost is an array with a number for each step: zero or more, or infinity where the step is shut.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from hardtack.map.graph import NONE, Graph

_TIE = 1e-9
"""Costs that differ by less than this share are equal, so rounding never picks the way."""
_SMALL = 500
"""With no more nodes, hundreds of searches take NumPy less time than SciPy takes to import."""
_DETOUR = 2.5
"""On a map, a route is not offered if it costs more than this many times the best."""
_APART = 0.2
"""On a map, a route must get this far from each better one, as a share of the crow's flight."""


@dataclass(frozen=True, eq=False)
class Toward:
    """The way to `target` from every node. Totals are infinite where there is none."""

    graph: Graph
    target: int
    step: np.ndarray
    """The next step from each node: NONE at the target, and where it cannot be reached."""
    cost: np.ndarray
    time: np.ndarray
    distance: np.ndarray

    def path(self, source: int) -> list[int]:
        """The steps from a node. There are none if it is the target or cannot reach it."""
        return follow(self.graph, self.step, source)


@dataclass(frozen=True)
class CandidatePath:
    steps: tuple[int, ...]
    via: tuple[int, ...]
    """Nodes to stop at on the way, so that a party which takes the cheapest paths follows it.

    Of two ways between the same places, only `steps` says which is meant.
    """
    cost: float
    distance: float


def toward(graph: Graph, target: int, cost: np.ndarray, time: np.ndarray | None = None) -> Toward:
    """The cheapest paths to a node. `time` is for each step, and is the cost if not given."""
    cost = np.asarray(cost, float)
    step = next_steps(graph, target, cost)
    figures = cost, cost if time is None else time, graph.distance
    return Toward(graph, target, step, *totals(graph, target, step, *figures))


def next_steps(graph: Graph, target: int, cost: np.ndarray) -> np.ndarray:
    """The first step of a cheapest path from each node, or NONE.

    Of equally cheap paths it takes the shortest, then that of fewest steps, then the step that
    comes first in the graph's `preference`.
    """
    if not (cost >= 0).all():
        raise ValueError("The cost of a step must be zero or more.")
    if graph.kind == "line":  # there is no choice, so SciPy need not be loaded
        nodes = np.arange(graph.size)
        step = np.where(nodes < target, nodes, graph.size - 2 + nodes)
        step[target] = NONE
        if np.isinf(cost).any():
            step[np.isinf(totals(graph, target, step, cost)[0])] = NONE
        return step
    cheapest = _on_cheapest_paths(graph, target, cost, _TIE)
    # The small addition counts steps, and keeps ways of no length from making a loop.
    length = graph.distance + 1e-6 * (graph.distance.max(initial=0) or 1)
    best = _on_cheapest_paths(graph, target, np.where(cheapest, length, np.inf), 1e-13)
    steps = graph.preference[best[graph.preference]]
    tails, first = np.unique(graph.tail[steps], return_index=True)
    step = np.full(graph.size, NONE)
    step[tails] = steps[first]
    step[target] = NONE
    return step


def follow(graph: Graph, next_step: np.ndarray, source: int) -> list[int]:
    """The steps that some `next_steps` lead along from a node."""
    steps = []
    while (step := int(next_step[source])) != NONE:
        steps.append(step)
        source = graph.head[step]
    return steps


def why_cut_off(graph: Graph, source: int, target: int) -> str:
    """A sentence on why a party has no way from one node to another."""
    if np.isfinite(toward(graph, target, graph.distance).cost[source]):
        return "Every route there crosses ground that this party cannot."
    if graph.grid:
        barriers = "Water, blank hexes, impassable ground or closed or one-way edges"
        return f"{barriers} lie between them.{graph.hint_on_blanks}"
    if np.isfinite(toward(graph, source, graph.distance).cost[target]):
        return "The ways between them are one_way, in the other direction."
    return "Add a way that leads there, or check the spelling of the places."


def totals(graph: Graph, target: int, step: np.ndarray, *figures: np.ndarray) -> np.ndarray:
    """Sums figures along the way from each node. Each round doubles how far ahead they reach."""
    moving = np.flatnonzero(step != NONE)
    sums = np.full((len(figures), graph.size), np.inf)
    sums[:, target] = 0
    for total, each in zip(sums, figures, strict=True):
        total[moving] = each[step[moving]]
    ahead = np.full(graph.size, target)
    ahead[moving] = graph.head[step[moving]]
    while (ahead != target).any():
        sums, ahead = sums + sums[:, ahead], ahead[ahead]
    return sums


def least_costs(graph: Graph, node: int, cost: np.ndarray, away: bool = False) -> np.ndarray:
    """The cost of the cheapest path from everywhere to a node, or `away` from it to everywhere."""
    if graph.size <= _SMALL:
        return _relaxed(graph, node, cost, away)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    order, starts, tails, rows = _backwards(graph)
    # A matrix holds one number for each pair of nodes: that of the cheapest way between them.
    least = np.minimum.reduceat(cost[order], starts)
    matrix = csr_array((least, tails, rows), shape=(graph.size, graph.size))
    return dijkstra(matrix.T if away else matrix, indices=node)


def _relaxed(graph: Graph, node: int, cost: np.ndarray, away: bool) -> np.ndarray:
    """The same costs, to the bit, by Bellman and Ford's method."""
    known, sought = (graph.tail, graph.head) if away else (graph.head, graph.tail)
    least = np.full(graph.size, np.inf)
    least[node] = 0
    while (better := (through := cost + least[known]) < least[sought]).any():
        np.minimum.at(least, sought[better], through[better])
    return least


def _on_cheapest_paths(graph: Graph, target: int, cost: np.ndarray, tie: float) -> np.ndarray:
    """Whether each step begins a cheapest path to the target."""
    to_go = least_costs(graph, target, cost)
    through = cost + to_go[graph.head]
    return np.isfinite(through) & (through <= to_go[graph.tail] * (1 + tie))


@lru_cache(maxsize=2)
def _backwards(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The steps sorted by head and tail, where each pair starts, and the pairs in CSR form."""
    pairs = graph.head.astype(np.int64) * graph.size + graph.tail
    order = np.argsort(pairs)
    distinct, starts = np.unique(pairs[order], return_index=True)
    heads, tails = np.divmod(distinct, graph.size)
    rows = np.searchsorted(heads, np.arange(graph.size + 1))
    return order, starts, tails.astype(np.int32), rows.astype(np.int32)


def routes(
    graph: Graph, source: int, target: int, cost: np.ndarray, most: int = 3
) -> list[CandidatePath]:
    """Up to `most` routes that visit no node twice, cheapest first.

    On a network they are exactly the cheapest. On a map, where those would differ by a hex or two,
    the best is joined by routes that go well clear of each other for little more cost.
    """
    best = toward(graph, target, cost)
    if np.isinf(best.cost[source]):
        return []
    search = _well_apart if graph.grid else _in_order
    found = search(best, source, np.asarray(cost, float))
    chosen = [
        CandidatePath(
            tuple(steps), via, float(cost[steps].sum()), float(graph.distance[steps].sum())
        )
        for steps, via in islice(found, most)
    ]
    return sorted(chosen, key=lambda route: round(route.cost, 9))


def _in_order(
    best: Toward, source: int, cost: np.ndarray
) -> Iterator[tuple[list[int], tuple[int, ...]]]:
    """Yen's method: each new route follows an earlier one for a while and then leaves it."""
    graph = best.graph
    taken: list[list[int]] = []
    waiting = {tuple(best.path(source))}
    while waiting:
        steps = list(min(waiting, key=lambda path: (cost[list(path)].sum(), len(path), path)))
        waiting.remove(tuple(steps))
        taken.append(steps)
        if graph.kind == "line":  # there is no other
            yield steps, ()
            return
        yield steps, tuple(graph.head[steps[:-1]].tolist())
        for at, step in enumerate(steps):
            left = np.where(np.isin(graph.head, graph.tail[steps[: at + 1]]), np.inf, cost)
            left[[path[at] for path in taken if path[:at] == steps[:at]]] = np.inf
            if rest := toward(graph, best.target, left).path(graph.tail[step]):
                waiting.add((*steps[:at], *rest))


def _well_apart(
    best: Toward, source: int, cost: np.ndarray
) -> Iterator[tuple[list[int], tuple[int, ...]]]:
    """The best route, and then the best through hexes far from all routes so far."""
    from scipy.spatial import KDTree

    graph, steps = best.graph, best.path(source)
    yield steps, ()
    if graph.grid is None or not steps:
        return
    centres = graph.grid.centres
    clear = max(1.5, _APART * float(np.linalg.norm(centres[source] - centres[best.target])))
    backwards = replace(graph, tail=graph.head, head=graph.tail)
    out = toward(backwards, source, cost)  # so its `step` is the one that comes into each hex
    through = out.cost + best.cost
    nodes = np.flatnonzero((through <= _DETOUR * best.cost[source]) & (out.step != NONE))
    # A route must pass through its hex on the way to the target, not turn aside to touch it.
    into = out.step[nodes]
    nodes = nodes[cost[into] + best.cost[nodes] <= best.cost[graph.tail[into]] * (1 + _TIE)]
    apart = np.full(len(nodes), np.inf)
    while True:
        apart = np.minimum(apart, KDTree(centres[graph.head[steps]]).query(centres[nodes])[0])
        nodes, apart = nodes[apart >= clear], apart[apart >= clear]
        if not len(nodes):
            return
        # Twice the cost is worth it for a route four times as far from the others.
        via = int(nodes[(through[nodes] / np.sqrt(apart)).round(9).argmin()])
        steps = toward(graph, via, cost).path(source) + best.path(via)
        if len({source, *graph.head[steps].tolist()}) > len(steps):
            yield steps, (via,)
        else:
            steps = [out.step[via]]  # only rules out the hexes round this one
