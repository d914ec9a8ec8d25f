"""A scenario's hex map: its file, as read, and its graph."""

from string import capwords

from hardtack.files.draft import Draft
from hardtack.files.fields import table_at
from hardtack.files.terrains import TERRAINS
from hardtack.language.words import word
from hardtack.map.edges import HexEdge
from hardtack.map.files import map_bytes, read_map
from hardtack.map.graph import Graph
from hardtack.map.hexmap import hex_map
from hardtack.map.sketch import Sketch
from hardtack.map.text_mapper import read_text_mapper


def _content(scenario: Draft) -> tuple[str | None, str | bytes]:
    """The map's file and its bytes, or its hexes. Variants share one reading of a file."""
    table, read = scenario.trip.map, scenario.map_files
    assert table
    if (table.file is None) == (table.hexes is None):
        raise scenario.place("map").error("needs either file or hexes, and not both.")
    if table.file is None:
        return None, table.hexes or ""
    if table.file not in read:
        where = scenario.place("map", "file")
        read[table.file] = map_bytes(table.file, scenario.source.folder, where)
    return table.file, read[table.file]


def sketch_of(scenario: Draft) -> Sketch:
    """What the scenario's map says."""
    sketches = scenario.source.sketches
    name, content = key = _content(scenario)
    if key not in sketches:
        if isinstance(content, str):
            sketches[key] = read_text_mapper(content, scenario.place("map", "hexes"))
        else:
            sketches[key] = read_map(str(name), content)
    return sketches[key]


def map_of(scenario: Draft, any_scale: bool = False) -> Graph:
    """The map's graph. Variants with the same map get the same object.

    With `any_scale`, so do those that differ in the size of a hex.
    """
    trip, table, graphs = scenario.trip, scenario.trip.map, scenario.source.graphs
    assert table
    placed = {name: place.at for name, place in trip.places.items() if place.at}
    terrains = tuple(table_at(scenario.built_in_value(TERRAINS)))
    waters = tuple(scenario.rules.waters)
    unscaled = (_content(scenario), table.signature, terrains, waters, *placed.items())
    if (key := (table.hex, unscaled)) not in graphs:
        sketch = sketch_of(scenario)
        # Keys are kept in lower case, so a place's capitals come from wherever else it is named.
        typed = [name for names in sketch.labels.values() for name in names]
        typed += [stop.to for party in trip.party for stop in party.journey or ()]
        spelled = {word(name): name for name in typed}
        places = {spelled.get(n, capwords(n.replace("_", " "))): at for n, at in placed.items()}
        graphs[key] = hex_map(
            sketch,
            table.hex,
            scenario.place("map"),
            terrains=terrains,
            waters=waters,
            places=places,
            edges=[HexEdge(**edge.model_dump()) for edge in table.edges],
            **table.model_dump(exclude={"file", "hexes", "hex", "edges"}),
        )
    return graphs.setdefault(unscaled, graphs[key]) if any_scale else graphs[key]
