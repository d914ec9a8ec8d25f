"""Reads Worldographer's `.wxx`: XML, in UTF-16, packed with gzip."""

import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hardtack import limits
from hardtack.errors import Place, ScenarioError, show
from hardtack.map.hexes import Hex, HexLayout, hex_name
from hardtack.map.sketch import Sketch, line_kind, some
from hardtack.map.strokes import HEX, Canvas, Curve, Point
from hardtack.map.terrain import BUILDINGS, map_word

_ICE = ("ice", "icy")
"""The words of an icy hex. The first makes open land tundra, and the second is a tag."""
_NOT_A_MAP = "is not a Worldographer map, or is damaged. Save the map again from Worldographer."


def read_worldographer(packed: bytes, where: Place) -> Sketch:
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            data = file.read(limits.MAP_BYTES + 1)
        if len(data) > limits.MAP_BYTES or data.count(b"<") > limits.MAP_XML_TAGS:
            raise where.error(
                f"is too large once unpacked. The limits are {limits.HEXES:,} hexes, "
                f"{limits.MAP_BYTES:,} bytes and {limits.MAP_XML_TAGS:,} XML tags."
            )
        # Python reads XML 1.0, and newer maps declare 1.1.
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", data.decode("utf-16"))
        if not text.lstrip().startswith("<map"):  # so there is no DTD, and no entity to expand
            raise where.error(_NOT_A_MAP)
        return _MapReader(ElementTree.fromstring(text), where).read()
    except ScenarioError:
        raise
    except (OSError, EOFError, zlib.error, ElementTree.ParseError, ValueError, LookupError):
        raise where.error(_NOT_A_MAP) from None


class _MapReader:
    """Columns and rows count from 0 until the end, when they become those that the file prints."""

    def __init__(self, root: Element, where: Place) -> None:
        orientation = root.attrib["hexOrientation"]
        if orientation not in ("COLUMNS", "ROWS"):
            raise where.error(
                "is not a map of hexes. Its grid must be in columns or rows of hexes."
            )
        self.root, self.tiles = root, root.findall("tiles")[0]
        self.sketch = Sketch(where, HexLayout(pointy=orientation == "ROWS", odd=True))
        wide, high = int(self.tiles.attrib["tilesWide"]), int(self.tiles.attrib["tilesHigh"])
        self.sketch.check_size(wide * high)
        self.canvas = Canvas(self.sketch.layout, wide, high, where)
        layers = root.findall("maplayer")
        self.layers = [each.get("name") for each in layers]
        """From the top down."""
        self.hidden = {each.get("name") for each in layers if each.get("isVisible") == "false"}
        self.left_out: dict[str, Counter[str]] = {}
        """For each reason to leave something out, how many there were of each sort."""

    def read(self) -> Sketch:
        self._tiles()
        self._other_layers()
        self._places()
        self._lines()
        for reason, counts in self.left_out.items():
            sorts = [name if n == 1 else f"{name} ({n:,})" for name, n in counts.most_common()]
            self.sketch.notes.append(reason.format(some(sorts)))
        numbering = next((each.attrib for each in self.root.iterfind("gridandnumbering")), {})
        first = int(numbering.get("numberFirstCol", 1)), int(numbering.get("numberFirstRow", 1))
        if max(map(abs, first)) > 9_000:
            raise ValueError("The first hex's number is too large.")
        self.sketch.two_numberings = _two_numberings(first, numbering.get("numberOrder", "COL_ROW"))
        return self.sketch.numbered_from(first)

    def _leave_out(self, reason: str, sort: str) -> None:
        self.left_out.setdefault(reason, Counter())[sort] += 1

    def _is_shown(self, layer: str | None, level: str | None, sort: str) -> bool:
        """Whether something is on a visible layer at the map's own level. If not, it is noted."""
        if layer in self.hidden:
            self._leave_out("what is on hidden layers is left out: {}.", sort)
        elif level not in (None, self.tiles.get("viewLevel")):
            self._leave_out("what was placed at other view levels is left out: {}.", sort)
        else:
            return True
        return False

    def _tiles(self) -> None:
        pairs = self.root.findtext("terrainmap", "").strip().split("\t")
        names = dict(zip(map(int, pairs[1::2]), pairs[::2], strict=True))
        words = {(n, icy): _words(name, icy) for n, name in names.items() for icy in (False, True)}
        columns = [(each.text or "").strip().splitlines() for each in self.tiles.findall("tilerow")]
        if len(columns) != self.canvas.wide or {len(c) for c in columns} != {self.canvas.high}:
            raise self.sketch.where.error(_NOT_A_MAP)
        for column, rows in enumerate(columns):
            for row, tile in enumerate(rows):
                fields = tile.split(None, 3)
                self.sketch.words[column, row] = words[int(fields[0]), fields[2:3] == ["1"]]

    def _other_layers(self) -> None:
        """A hex has the terrain that shows: the topmost, where a blank tile hides nothing."""
        depths = {name: depth for depth, name in enumerate(self.layers)}
        showing: dict[Hex, float] = {}
        for layer in self.root.iterfind("extraTerrain/mapLayer"):
            depth = depths.get(layer.get("name"), -1)
            tiles = layer.findall("terrainAndLocation")
            corners = [tile.attrib["location"].split(",") for tile in tiles]
            centres = [(float(left) + HEX / 2, float(top) + HEX / 2) for left, top in corners]
            for tile, at in zip(tiles, self.canvas.hexes(centres), strict=True):
                name = tile.attrib["name"]
                words = _words(name, tile.get("icy") == "true")
                if at not in self.sketch.words or words == ("blank",):
                    continue
                if self._is_shown(layer.get("name"), None, show(name)):
                    below = self.sketch.words[at][0]
                    own = "Terrain Water" if below.startswith("water") else "Terrain Land"
                    lowest = len(depths) if below == "blank" else depths.get(own, len(depths))
                    if depth <= showing.get(at, lowest):
                        showing[at], self.sketch.words[at] = depth, words

    def _places(self) -> None:
        """A feature's label belongs to the feature's hex, wherever the words are printed."""
        found: list[tuple[str, tuple[str, ...]]] = []
        spots: list[Point] = []
        for thing in (*self.root.iterfind("features/feature"), *self.root.iterfind("labels/label")):
            label = thing if thing.tag == "label" else thing.find("label")
            name = "" if label is None else "".join(label.itertext()).strip()
            tags = tuple(w for w in map_word(thing.get("type", "")).split("_") if w in BUILDINGS)
            if (spot := thing.find("location")) is None or not (name or tags):
                continue
            # A referee hides the layer of secret places, and they are still there to be found.
            if self._is_shown(None, spot.get("viewLevel"), show(name or tags[0])):
                found.append((name, tags))
                spots.append((float(spot.attrib["x"]), float(spot.attrib["y"])))
        for (name, tags), at in zip(found, self.canvas.hexes(spots), strict=True):
            if at in self.sketch.words:
                self.sketch.name(at, name)
                self.sketch.add(at, tags)

    def _lines(self) -> None:
        strokes: dict[str, list[list[Curve]]] = {}
        for shape in self.root.iterfind("shapes/shape"):
            tags, layer = shape.get("tags", "").strip(), shape.get("mapLayer")
            kind = line_kind(map_word(tags)) or line_kind(map_word(layer or ""))
            sort = show(tags) if tags else "untagged"
            if not kind or shape.get("type") != "Path":
                self._leave_out(
                    "only lines tagged road, trail, river or stream are read, "
                    "so these shapes are left out: {}.",
                    f"{sort} {shape.get('type', 'shape').lower()}",
                )
            elif self._is_shown(layer, shape.get("currentShapeViewLevel"), kind):
                for stroke in _strokes(shape):
                    strokes.setdefault(kind, []).append(stroke)
        for kind, drawn in strokes.items():
            lines = [line for line in self.canvas.trace(drawn, self.sketch.labels) if len(line) > 1]
            self.sketch.lines += [(kind, tuple(line)) for line in lines]
            if kind != "road":
                banks = self.canvas.banks(drawn).difference(*lines)
                for at in banks & self.sketch.words.keys():
                    self.sketch.add(at, (f"by_{kind}",))


def _words(terrain: str, icy: bool) -> tuple[str, ...]:
    name = map_word(terrain) or "blank"
    return (name, *_ICE) if icy else (name,)


def _strokes(shape: Element) -> Iterator[list[Curve]]:
    """A path's unbroken runs. A point of type `m` starts one, and one of type `c` ends a curve."""
    stroke: list[Curve] = []
    last: Point | None = None
    for point in shape.iterfind("p"):
        given = point.attrib
        here = float(given["x"]), float(given["y"])
        if last is None or given.get("type") == "m":
            if stroke:
                yield stroke
            stroke = []
        elif given.get("type") == "c":
            first = float(given["cx1"]), float(given["cy1"])
            stroke.append((last, first, (float(given["cx2"]), float(given["cy2"])), here))
        else:
            stroke.append((last, last, here, here))
        last = here
    if stroke:
        yield stroke


def _two_numberings(first: Hex, order: str) -> str:
    """Scenarios for hardtack 0.2 count from 0101, whatever the file prints."""
    printed = hex_name(first)
    if order != "COL_ROW":
        return (
            "prints each hex's row before its column, and a scenario gives the column first. Check "
            f'that yours does, and then write top_left = "{printed}" under [map] to count as the '
            'file does, or top_left = "0101" if the scenario was written for hardtack 0.2.'
        )
    if first != (1, 1):
        return (
            f"prints its top left hex as {printed}, which hardtack 0.2 called 0101. Under [map], "
            f'write top_left = "{printed}" to go by the printed numbers, or top_left = "0101" if '
            "the scenario was written for 0.2."
        )
    return ""
