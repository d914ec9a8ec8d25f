"""Places and the steps between them, and the two ways of writing them that are not maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from hardtack.errors import Absent, AbsentError, Place, near, show, suggest
from hardtack.language.words import label, word
from hardtack.map.grid import NONE, HexGrid, how_to_open

if TYPE_CHECKING:
    import pandas as pd

CLOSED = {"lake": "a lake", "large_lake": "a lake", "sea": "sea", "impassable": "impassable",
          "blank": "blank"}  # fmt: skip
"""The terrains of hexes that a map may close, and how a message puts each."""


class Ground(NamedTuple):
    """All that rules can know of the land underfoot."""

    terrain: str
    water: str = "none"
    road: bool = False
    tags: tuple[str, ...] = ()


class Segment(NamedTuple):
    ground: Ground
    distance: float
    name: str = ""


class Link(NamedTuple):
    between: Sequence[str]
    ground: Ground
    distance: float
    one_way: bool = False


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes, and directed steps between them. Both are known by their positions in the arrays.

    On a line or network, step `i` is leg or way `i` as written, and the steps back follow those.
    On a map every hex is a node, and one that cannot be entered has no steps.
    """

    kind: Literal["line", "network", "map"]
    grounds: tuple[Ground, ...]
    """The distinct grounds. Those that can be entered come first: see `open_grounds`."""

    places: Sequence[str]
    """Each node's name, or ""."""
    standing: np.ndarray
    """Each node's position in `grounds`, for a party that stands there."""

    tail: np.ndarray
    head: np.ndarray
    distance: np.ndarray
    ground: np.ndarray
    reverse: np.ndarray
    """The step that goes back over the same ground, or NONE."""
    way: np.ndarray
    """The leg or way that a step came from, or NONE on a map."""

    aliases: Mapping[str, int] = field(default_factory=dict)
    """Further names of nodes. They win over any place of the same name."""
    grid: HexGrid | None = None
    closed: frozenset[str] = frozenset()
    """The terrains that cannot be entered."""

    @property
    def size(self) -> int:
        return len(self.places)

    @cached_property
    def open_grounds(self) -> tuple[Ground, ...]:
        """The start of `grounds`: all that a party can be on, and that rules need figures for."""
        return tuple(g for g in self.grounds if g.terrain not in self.closed)

    @cached_property
    def preference(self) -> np.ndarray:
        """The steps in the order that settles ties. The order of a file's ways plays no part."""
        if self.kind != "network":
            return np.arange(len(self.head))

        def described(step: int) -> tuple[str, Ground, float]:
            ground = self.grounds[self.ground[step]]
            return place_key(self.places[self.head[step]]), ground, self.distance[step]

        return np.array(sorted(range(len(self.head)), key=described))

    @property
    def hint_on_blanks(self) -> str:
        """For the end of a message that a party is cut off. Hex keys often have gaps."""
        has_blanks = any(ground.terrain == "blank" for ground in self.grounds)
        return f" {how_to_open('blank')}" if has_blanks else ""

    @property
    def passable(self) -> np.ndarray:
        return self.standing < len(self.open_grounds)

    def name(self, node: int) -> str:
        """What to call a node: its place, or else its hex, or else the leg that ends there."""
        return self.places[node] or (self.grid.names[node] if self.grid else f"end of leg {node}")

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        named: dict[str, list[int]] = {}
        for node, name in enumerate(self.places):
            if name:
                named.setdefault(place_key(name), []).append(node)
        return named | {place_key(name): [node] for name, node in self.aliases.items()}

    def find(self, typed: str | int, where: Place) -> int:
        """The node of a place or hex that a party can stand in. `where` is the key naming it."""
        nodes = self._named.get(place_key(str(typed)), [])
        if not nodes and self.grid and (node := self.grid.find(typed, where)) is not None:
            nodes = [node]
        if not nodes:
            known = [*filter(None, self.places), *self.aliases]
            remedy = suggest(typed, known)
            if self.grid and not near(typed, known):
                remedy = f'Give a hex, such as "{self.grid.names[0]}". {remedy if known else ""}'
            error = where.wrong(typed, f"There is no such place. {remedy}".strip())
            raise AbsentError(str(error), Absent("place", str(typed)))
        if len(nodes) > 1:
            remedy = "Give each its own name."
            if self.grid:
                remedy = f"Give one of their hexes: {show([self.grid.names[n] for n in nodes])}."
            raise where.wrong(typed, f"{len(nodes)} places have that name. {remedy}")
        if self.standing[nodes[0]] >= len(self.open_grounds):
            terrain = self.grounds[self.standing[nodes[0]]].terrain
            problem = f"That hex is {CLOSED[terrain]}, so nobody can enter it."
            raise where.wrong(typed, f"{problem} {how_to_open(terrain)}")
        return nodes[0]

    def tables(self) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        """A table of nodes and a table of steps, which are all that a drawing needs."""
        import pandas as pd

        grounds = pd.DataFrame([g._asdict() | {"tags": " ".join(g.tags)} for g in self.grounds])
        nodes = grounds.iloc[self.standing].reset_index(drop=True)
        nodes.insert(0, "place", list(self.places))
        nodes["passable"], nodes["layout"] = self.passable, self.kind
        if grid := self.grid:
            nodes.insert(1, "hex", grid.names)
            nodes = nodes.assign(**grid.columns())
        ends = {key: getattr(self, key) for key in ("tail", "head", "distance", "reverse", "way")}
        return nodes, pd.DataFrame(ends).join(grounds.iloc[self.ground].reset_index(drop=True))


def place_key(name: str) -> str:
    """A place's name as it is matched. Word processors curl apostrophes."""
    return word(name.replace("’", "'"))


def line(legs: Sequence[Segment]) -> Graph:
    """Legs end to end. Node 0 is `start`, and leg `i` ends at node `i + 1`, the last at `end`."""
    places = ["start", *(label(leg.name) for leg in legs)]
    places[-1] = places[-1] or "end"
    ends = [(at, at + 1) for at in range(len(legs))]
    aliases = {"start": 0, "end": len(legs)}
    return _joined("line", places, ends, legs, [True] * len(legs), aliases)


def network(ways: Sequence[Link], where: Place) -> Graph:
    """Ways between places, which are numbered as they first appear. `where` is the list's key."""
    nodes: dict[str, int] = {}
    places: list[str] = []
    ends = []
    for number, way in enumerate(ways, 1):
        keys = [place_key(name) for name in way.between]
        if len(keys) != 2 or keys[0] == keys[1] or not all(keys):
            raise (where / number / "between").wrong(way.between, "Name two different places.")
        for key, name in zip(keys, way.between, strict=True):
            if nodes.setdefault(key, len(nodes)) == len(places):
                places.append(label(name))
        ends.append((nodes[keys[0]], nodes[keys[1]]))
    if not ends:
        raise where.error("is empty. Give at least one way.")
    return _joined("network", places, ends, ways, [not way.one_way for way in ways], {})


def _joined(
    kind: Literal["line", "network"],
    places: list[str],
    ends: list[tuple[int, int]],
    ways: Sequence[Segment] | Sequence[Link],
    both_ways: list[bool],
    aliases: dict[str, int],
) -> Graph:
    """A graph whose nodes each have the ground of the first way that touches them."""
    grounds: dict[Ground, int] = {}
    ground = [grounds.setdefault(way.ground, len(grounds)) for way in ways]
    standing = np.zeros(len(places), int)
    for (a, b), position in zip(ends[::-1], ground[::-1], strict=True):
        standing[a] = standing[b] = position
    back = np.flatnonzero(both_ways)
    way = np.concatenate([np.arange(len(ways)), back])
    reverse = np.concatenate([np.full(len(ways), NONE), back])
    reverse[back] = len(ways) + np.arange(len(back))
    first, second = np.array(ends).T
    return Graph(
        kind,
        tuple(grounds),
        places,
        standing,
        tail=np.concatenate([first, second[back]]),
        head=np.concatenate([second, first[back]]),
        distance=np.array([each.distance for each in ways], float)[way],
        ground=np.array(ground)[way],
        reverse=reverse,
        way=way,
        aliases=aliases,
    )
