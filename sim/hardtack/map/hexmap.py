"""Turns a sketch, with what a scenario adds to it, into a graph."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from hardtack import limits
from hardtack.errors import Place, show, suggest
from hardtack.language.words import label, word
from hardtack.map.cover import Cover
from hardtack.map.edges import HexEdge, with_edges
from hardtack.map.graph import CLOSED, NONE, Graph, Ground, place_key
from hardtack.map.grid import HexGrid, how_to_open, nodes_at
from hardtack.map.hexes import NAME_HELP, hex_name, layout_named, parse_hex
from hardtack.map.lines import crossed, typed_line
from hardtack.map.sketch import HIGHWAY, Sketch
from hardtack.map.terrain import Lexicon, map_word


def hex_map(
    sketch: Sketch,
    size: float,
    where: Place,
    *,
    terrain: Mapping[str, str] | None = None,
    terrains: Collection[str] = (),
    waters: Collection[str] = (),
    layout: str | None = None,
    top_left: str | None = None,
    roads: Sequence[str] = (),
    rivers: Sequence[str] = (),
    streams: Sequence[str] = (),
    edges: Sequence[HexEdge] = (),
    places: Mapping[str, str | int] | None = None,
) -> Graph:
    """The graph of a map whose hexes are `size` apart. `where` is the key of the map's table.

    `terrains` and `waters` are those that the rules know, `places` gives hexes by name, and the
    other options are the table's keys.
    """
    if not 0 < size <= limits.NUMBER:
        raise (where / "hex").wrong(size, "It is the distance between hexes, and must be above 0.")
    if top_left:
        if (corner := parse_hex(top_left)) is None:
            raise (where / "top_left").wrong(top_left, NAME_HELP)
        sketch = sketch.numbered_from(corner)
    lexicon = Lexicon(terrain or {}, terrains, waters, where / "terrain")
    best = lexicon.waters
    if unknown := [name for name in sketch.waters if name not in map(map_word, best)]:
        at, name = hex_name(sketch.waters[unknown[0]]), unknown[0]
        raise sketch.where.error(f"hex {at} has the water {show(name)}. {suggest(name, best)}")
    notes = list(sketch.notes)
    if lexicon.blank != "blank":
        sketch = sketch.filled()
    elif sketch.hides_gaps:
        notes += _gaps(sketch)

    shape = layout_named(layout, where / "layout") if layout else sketch.layout
    order = sorted(sketch.words)
    hexes = np.array(order)
    beside = nodes_at(hexes, shape.neighbours(hexes))
    cover = Cover(sketch, order, beside, lexicon, where)

    lines = list(sketch.lines)
    for name, added in (("road", roads), ("river", rivers), ("stream", streams)):
        for number, text in enumerate(added, 1):
            lines.append((name, typed_line(text, hexes, shape, where / f"{name}s" / number)))
    highway, road, river, stream = (
        crossed([points for each, points in lines if each == name], hexes, shape, where)
        for name in (HIGHWAY, "road", "river", "stream")
    )

    def across(hexes: np.ndarray) -> np.ndarray:
        """Whether each side lies between two of some hexes."""
        return hexes[:, None] & (beside != NONE) & hexes[beside]

    road |= highway | across(cover.on_road)
    closed = frozenset(CLOSED.keys() - terrains)
    deck, is_open = cover.decks(road, closed), ~cover.among(closed)
    bridged = deck != cover.kind
    passable = is_open | bridged
    tail, side = np.nonzero(across(is_open) | (road & across(passable)))
    head, by_road = beside[tail, side], road[tail, side]
    exits = np.full(beside.shape, NONE)
    exits[tail, side] = np.arange(len(tail))

    water = np.where(passable, cover.water(river, stream), best.index("none"))
    grounds, numbers = _grounds(
        cover,
        closed,
        kind=np.concatenate([deck, np.where(by_road, deck[head], cover.kind[head])]),
        water=np.concatenate([water, water[head]]),
        road=np.concatenate([road.any(axis=1) & passable, by_road]),
        highway=np.concatenate([highway.any(axis=1) & passable, highway[tail, side]]),
    )
    kinds = list(cover.kinds)
    grid = HexGrid(
        shape,
        hexes,
        beside,
        exits,
        rivers=river | stream,
        barred=np.zeros(beside.shape, bool),
        bridged={n: kinds[cover.kind[n]].terrain for n in np.flatnonzero(bridged).tolist()},
        notes=tuple(f"{sketch.where} {note}" for note in (*notes, *cover.notes)),
        doubtful={tag: f"{sketch.where} {note}" for tag, note in cover.doubtful.items()},
    )
    names, aliases = _places(sketch, grid, places or {}, Place(where.file, "places"))
    graph = Graph(
        "map",
        grounds,
        names,
        standing=numbers[: len(order)],
        tail=tail,
        head=head,
        distance=np.full(len(tail), float(size)),
        ground=numbers[len(order) :],
        reverse=exits[head, (side + 3) % 6],
        way=np.full(len(tail), NONE),
        aliases=aliases,
        grid=grid,
        closed=closed,
    )
    return with_edges(graph, edges, where / "edges") if edges else graph


def _gaps(sketch: Sketch) -> list[str]:
    """A note of the hexes within the map's extent that have no terrain, if there are any."""
    columns, rows = sketch.extent()
    every = len(columns) * len(rows)
    gaps = every - sum(words[:1] not in ((), ("blank",)) for words in sketch.words.values())
    if not gaps:
        return []
    return [
        f"no terrain is given for {gaps:,} of the {every:,} hexes from "
        f"{hex_name((columns[0], rows[0]))} to {hex_name((columns[-1], rows[-1]))}, so nobody can "
        f"enter them. {how_to_open('blank')}"
    ]


def _grounds(
    cover: Cover,
    closed: frozenset[str],
    kind: np.ndarray,
    water: np.ndarray,
    road: np.ndarray,
    highway: np.ndarray,
) -> tuple[tuple[Ground, ...], np.ndarray]:
    """The distinct grounds among some, with the closed ones last, and each one's position."""
    kinds, counts = list(cover.kinds), (len(cover.kinds), len(cover.waters), 2, 2)
    codes = np.ravel_multi_index((kind, water, road, highway), counts)
    used = np.flatnonzero(np.bincount(codes))
    parts = zip(used, *np.unravel_index(used, counts), strict=True)
    numbered: dict[Ground, int] = {}
    position = np.zeros(used[-1] + 1, int)
    closed_last = sorted(parts, key=lambda p: (kinds[p[1]].terrain in closed, kinds[p[1]]))
    for code, k, w, r, is_highway in closed_last:
        ground = kinds[k]._replace(water=cover.waters[w], road=bool(r))
        if is_highway:
            ground = ground._replace(tags=tuple(sorted({*ground.tags, HIGHWAY})))
        position[code] = numbered.setdefault(ground, len(numbered))
    return tuple(numbered), position[codes]


def _places(
    sketch: Sketch, grid: HexGrid, added: Mapping[str, str | int], where: Place
) -> tuple[list[str], dict[str, int]]:
    """Each hex's name, and the further names of hexes. A scenario's names win over labels."""
    labelled = nodes_at(grid.hexes, np.array(list(sketch.labels), int).reshape(-1, 2)).tolist()
    uses = Counter(place_key(name) for each in sketch.labels.values() for name in each)
    names = [""] * len(grid.hexes)
    further: dict[str, int] = {}
    for node, (first, *others) in zip(labelled, sketch.labels.values(), strict=True):
        names[node] = first
        further |= {name: node for name in others if uses[place_key(name)] == 1}
    own: dict[str, int] = {}
    for name, typed in added.items():
        if (found := grid.find(typed, where / name / "at")) is None:
            raise (where / name / "at").wrong(typed, f"{NAME_HELP} Put it in quotes.")
        own[label(name)] = found
    further |= {names[node]: node for node in own.values() if names[node]}
    for name, node in reversed(own.items()):
        names[node] = name
    taken = set(map(word, own))
    return names, {name: node for name, node in further.items() if word(name) not in taken} | own
