"""Reading hex maps: each format, what its words mean, and files that are not maps."""

import gzip

import pytest

import hardtack
from hardtack import limits
from hardtack.errors import Place, ScenarioError
from hardtack.map.files import map_bytes, read_map
from hardtack.map.graph import Ground
from hardtack.map.hexmap import hex_map
from hardtack.map.text_mapper import read_text_mapper

MAP = Place("trip.toml", "map")
CLEAN = '0101 grass "Home"\n0102 forest\n0201 hill\n0202 lake\n'


def test_naming_a_map_reads_it_afresh_and_a_loaded_scenario_never_changes(tmp_path):
    file = tmp_path / "realm.txt"
    file.write_text("0101 grass\n0102 grass")
    party = {"from": "0101", "journey": ["0102"], "members": [{"name": "A"}], "rations": 9}
    trip = hardtack.load({"map": {"file": str(file), "hex": 48}, "party": party})
    file.write_text("0101 swamp\n0102 swamp")
    swept = hardtack.sweep(trip, {"map.file": [str(file)]}, runs=1)
    assert list(swept.table["days"]) == [4]
    old = hardtack.run(trip, runs=1)
    assert list(old.runs["days"]) == [2]
    assert not any("swamp" in text for text in old.about.files.values())


def build(text, **keys):
    return hex_map(read_text_mapper(text, MAP / "hexes"), 6, MAP, **keys)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_map(name, map_bytes(name, tmp_path, MAP / "file"))

    return read


def grounds(graph):
    return {
        name: graph.grounds[g] for name, g in zip(graph.grid.names, graph.standing, strict=True)
    }


def wxx(orientation="COLUMNS", extra="", wide=2, version="1.0"):
    text = f"""<?xml version='{version}' encoding='utf-16'?>
<map hexOrientation="{orientation}">
<terrainmap>Classic/Flat Grazing Land\t0\tBlank\t7\tHills Forest Mixed\t2\tWater Sea\t3</terrainmap>
<tiles viewLevel="WORLD" tilesWide="{wide}" tilesHigh="3">
<tilerow>\n0\t1\tZ\n2\t1\tZ\n7\t1\tZ\n</tilerow><tilerow>\n0\t1\tZ\n0\t1\tZ\n3\t1\tZ\n</tilerow>
</tiles>{extra}</map>"""
    return gzip.compress(text.encode("utf-16"))


@pytest.mark.parametrize(
    ("words", "terrain", "own"),
    [
        ("light-green fir-forest", "woods", {}),
        ("white mountains cliff1", "mountains", {}),
        ("forest-hill", "hills", {}),
        ("dark-green trees town", "woods", {}),
        ("light-soil town", "urban", {}),
        ("swamp2", "swamp", {}),
        ("Lush-Forest", "lush_forest", {}),
        ("water", "lake", {}),
        ("", "blank", {}),
        ("mountain volcano", "impassable", {"volcano": "Impassable"}),
        ("fir-forest", "tundra", {"Fir Forest": "tundra"}),
        ("forest-hill", "hills", {"forest": "lush_forest"}),
        ("dark-green", "meadow", {"green": "meadow"}),
        ("dark-green forest", "woods", {"green": "meadow"}),
        ("salt flat", "desert", {"salt flat": "desert"}),
        ("glacier", "glacier", {}),
        ("snow", "glacier", {"snow": "glacier"}),
    ],
)
def test_what_words_mean(words, terrain, own):
    graph = build(f"0101 {words}", terrain=own, terrains=["woods", "glacier"])
    assert graph.grounds[0].terrain == terrain


def test_unknown_words_are_all_listed_at_once():
    with pytest.raises(
        ScenarioError, match=r"no terrain: zorp \(0101\), dark-grey blip \(0103\)\."
    ):
        build("0101 zorp\n0102 zorp\n0103 dark-grey blip\n0104 grass zorp")


def test_roads_rivers_and_shores():
    text = "".join(f"0{c}0{r} grass\n" for c in range(1, 5) for r in range(1, 4))
    text += "0403 ocean\n0101 village haunted\n0101-0303 trail\n0202-0302 border\n0400-0402 river"
    graph = build(text, roads=["102 - 103"], streams=["0103-0104"])
    roads = {
        f"{graph.name(a)}-{graph.name(b)}"
        for a, b, g in zip(graph.tail, graph.head, graph.ground, strict=True)
        if graph.grounds[g].road and a < b
    }
    assert roads == {"0101-0201", "0201-0302", "0302-0303", "0102-0103"}
    found = grounds(graph)
    wet = {name: ground.water for name, ground in found.items() if ground.water != "none"}
    assert wet == {"0401": "river", "0402": "river", "0303": "sea", "0103": "stream"}
    assert found["0101"] == Ground("grassland", "none", True, ("haunted", "village"))


def test_a_step_is_in_the_terrain_that_it_enters():
    graph = build("0101 grass\n0102 mountain")
    assert [graph.grounds[g].terrain for g in graph.ground] == ["mountains", "grassland"]
    assert graph.head.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff" + CLEAN.replace("\n", " \t\r\n")),
        ("a.txt", CLEAN.replace('"Home"', "“Home” 30 # ours").replace(" ", "\u00a0")),
        ("a.txt", CLEAN.replace('"Home"', 'id="7" name="Home"').replace("0201 hill", "02.01 Hill")),
        ("a.txt", CLEAN.replace("0102", "  102") + '010101 swamp "Cellar"\n'),
        (
            "a.txt",
            f'Title\n{CLEAN}include https://example.invalid/a\ngrass attributes fill="red"\n<svg/>',
        ),
        ("a.md", f"# Notes\n1999 was wet.\n```text-mapper\n{CLEAN}```\n0303 swamp"),
        ("a.csv", "hex,terrain,place\n101,grass,Home\n102,forest,\n201,hill\n202,lake,\n"),
        (
            "a.CSV",
            'Map;;\r\n\r\nName;Terrain ;HEX\r\nHome;Grass;1,01\r\n;forest;"0102"\r\n'
            ";;\r\n;hill;2.01\r\n;lake;202",
        ),
    ],
)
def test_files_as_people_save_them(read, name, text):
    assert read(name, text).text() == CLEAN


def test_a_notes_options_give_the_layout(read):
    sketch = read("a.md", f"```text-mapper\noption horizontal\noption swap-even-odd\n{CLEAN}```")
    assert (sketch.layout.pointy, sketch.layout.odd) == (True, True)


@pytest.mark.parametrize(("orientation", "x", "y"), [("COLUMNS", 375, 600), ("ROWS", 600, 375)])
def test_worldographer(read, orientation, x, y):
    spot = '<location viewLevel="WORLD" x="{}" y="{}"/>'.format
    extra = (
        f"<features><feature>{spot(x, y)}<label>{spot(0, 0)}Keep</label></feature></features>"
        f'<labels><label>{spot(230, 240)}The "Inn"</label>'
        f"<label>{spot(9e3, 0)}Title</label></labels>"
    )
    graph = hex_map(read("a.wxx", wxx(orientation, extra, version="1.1")), 6, MAP)
    terrains = [ground.terrain for ground in grounds(graph).values()]
    assert terrains == ["grassland", "hills", "blank", "grassland", "grassland", "sea"]
    assert graph.places == ["The 'Inn'", "", "", "", "Keep", ""]
    assert graph.grid.layout.pointy == (orientation == "ROWS")


def test_any_map_reads_back_from_its_text(read):
    for sketch in [
        read("a.wxx", wxx("ROWS")),
        read(
            "a.csv", 'hex,terrain,water,name\n101,"Lush Forest, ruin",lake,"A ""#1"" hut"\n102,,,\n'
        ),
        read("a.txt", "-0102 grass\n01-01 hill\n120.05 forest\n-0102-0101-01-01 road\n"),
    ]:
        again = read_text_mapper(sketch.text(), sketch.where)
        assert again == sketch
    assert sketch.lines == [("road", ((-1, 2), (1, 1), (1, -1)))]


def test_places():
    text = CLEAN + '0301 grass "Ruin"\n0302 grass "Ruin"\n0303 grass "Crow’s Nest"'
    graph = build(text, places={"Base": 101, "Camp": "01.02"})
    found = [graph.find(name, MAP) for name in ("home", "BASE", "camp", "crow's nest")]
    assert [graph.grid.names[node] for node in found] == ["0101", "0101", "0102", "0303"]
    for typed, message in [
        ("Cammp", 'Did you mean "Camp"'),
        ("Xyzzy", "Give a hex"),
        ("0909", "not on the map. The map lies between 0101 and 0303"),
        ("0202", "is a lake"),
        ("ruin", '2 places have that name.*"0301", "0302"'),
    ]:
        with pytest.raises(ScenarioError, match=message):
            graph.find(typed, MAP)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"terrain": {"fir": "wods"}}, 'map.terrain.fir is "wods". Did you mean "woods"'),
        ({"layout": "square"}, "map.layout is"),
        ({"roads": ["0101"]}, "map.roads.1 .* two or more"),
        ({"rivers": ["0101-0909"]}, "map.rivers.1 .* 0909 is not on the map"),
        ({"roads": ["Home-0102"]}, "column and then the row"),
        ({"places": {"Inn": "0909"}}, "places.Inn.at .* not on the map"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(ScenarioError, match=message):
        build(CLEAN, **keys)


BAD_FILES = [
    ("a.txt", "", "has no hexes"),
    ("a.txt", CLEAN + "01O3 grass", 'line 5 is "01O3 grass"'),
    ("a.txt", "0101 grass 0102 hill", "its own line"),
    ("a.txt", '0101 grass "Home', "quote at each end"),
    ("a.txt", CLEAN + "0101-0102", "Say what the line is"),
    ("a.txt", b"0101 grass\n0102 for\xeat", "line 2 is not UTF-8"),
    ("a.md", "```text-mapper\n```\n" * 2, "Keep one map"),
    ("a.xlsx", b"PK", "Save the sheet as CSV"),
    ("a.csv", CLEAN, "one column called hex"),
    ("a.csv", "hex,terrain\n1.1,grass", 'line 2 has the hex "1.1"'),
    ("a.csv", "hex,terrain\n101,grass\n0101,hill", "line 3 gives hex 0101 again"),
    ("a.csv", 'hex,terrain\n101,"grass\n102,hill', "quote out of place"),
    ("a.wxx", CLEAN, "not a Worldographer map"),
    ("a.wxx", wxx()[:-30], "damaged"),
    ("a.wxx", wxx(wide=3), "damaged"),
    ("a.wxx", wxx(wide=10**6), "more than 100,000 hexes"),
    ("a.wxx", wxx("SQUARE"), "not a map of hexes"),
    (
        "a.wxx",
        gzip.compress('<!DOCTYPE map [<!ENTITY a "b">]><map/>'.encode("utf-16")),
        "not a World",
    ),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), BAD_FILES, ids=[each[2] for each in BAD_FILES]
)
def test_bad_files(read, name, content, message):
    with pytest.raises(ScenarioError, match=message):
        read(name, content)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAP_BYTES", 5_000)
    monkeypatch.setattr(limits, "MAP_LINE_STEPS", 50)
    with pytest.raises(ScenarioError, match="too large once unpacked"):
        read("a.wxx", wxx(extra=" " * 5_000))
    with pytest.raises(ScenarioError, match="too large"):
        read("a.txt", CLEAN + "#" * 5_000)
    with pytest.raises(ScenarioError, match="roads or rivers of more than 50"):
        build(CLEAN + "0101-0199 road")
    monkeypatch.setattr(limits, "HEXES", 3)
    with pytest.raises(ScenarioError, match="more than 3 hexes"):
        build(CLEAN)


def test_only_local_files_are_opened(tmp_path, monkeypatch):
    for name in ("missing.txt", ".", "a\0b"):
        with pytest.raises(ScenarioError, match="no such file"):
            read_map(name, map_bytes(name, tmp_path, MAP))
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.is_file", lambda path: pytest.fail("It looked for the file."))
        for name in (
            "https://example.invalid/a.txt",
            r"\\host.invalid\a\b.txt",
            "//host.invalid/a",
        ):
            with pytest.raises(ScenarioError, match="not read over a network"):
                read_map(name, map_bytes(name, tmp_path, MAP))
