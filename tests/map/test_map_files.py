"""Reading hex maps: each format, what its words mean, and files that are not maps."""

import pytest

import hardtack
from hardtack import limits
from hardtack.errors import Place, ScenarioError
from hardtack.map.files import map_bytes, read_map
from hardtack.map.graph import Ground
from hardtack.map.hexmap import hex_map
from hardtack.map.text_mapper import read_text_mapper
from helpers import run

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


def roads(graph):
    steps = zip(graph.tail, graph.head, graph.ground, strict=True)
    names = graph.grid.names
    return {f"{names[a]}-{names[b]}" for a, b, g in steps if graph.grounds[g].road and a < b}


def notes(hexes, **more):
    party = {"from": "0101", "journey": ["0102"], "members": [{"name": "A"}]}
    table = {"hexes": hexes, "hex": 6, "terrain": {"green": "meadow"}}
    return hardtack.load({"map": table, "party": party, **more}).review.notes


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
        ("river", "grassland", {"river": "grassland"}),
        ("River/Swamp", "swamp", {"river": "grassland"}),
        ("hills highway", "hills", {"highway": "grassland"}),
        ("", "desert", {"blank": "desert"}),
        ("light-grey", "desert", {"blank": "desert"}),
        ("blank ice", "tundra", {"blank": "desert"}),
        ("sand crags", "hills", {}),
        ("jungle volcano", "lush_forest", {}),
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
    assert roads(graph) == {"0101-0201", "0201-0302", "0302-0303", "0102-0103"}
    found = grounds(graph)
    wet = {name: ground.water for name, ground in found.items() if ground.water != "none"}
    assert wet == {"0401": "river", "0402": "river", "0303": "sea", "0103": "stream"}
    assert found["0101"] == Ground("grassland", "none", True, ("haunted", "village"))


def test_water_is_sea_where_it_joins_the_ocean():
    text = "0101 ocean\n0102 water\n0103 water\n0104 grass\n0105 grass\n0106 water\n0107 grass"
    found = [(ground.terrain, ground.water) for ground in grounds(build(text)).values()]
    assert [terrain for terrain, _ in found[:3]] == ["sea"] * 3
    assert [found[3][1], found[4][1], found[5][0]] == ["sea", "lake", "lake"]
    assert grounds(build(text, terrain={"water": "lake"}))["0104"].water == "lake"
    assert grounds(build(text.replace("0102 water", "0102 lake")))["0104"].water == "lake"


@pytest.mark.parametrize(
    ("options", "line", "through"),
    [
        # Of two neighbours that are equally near the goal, the first clockwise from the north-west.
        ("", "0101-0202", {"0101-0201", "0201-0202"}),
        ("option horizontal", "0101-0202", {"0101-0201", "0201-0202"}),
        ("option horizontal", "0202-0101", {"0201-0202", "0101-0201"}),
        ("option horizontal", "0301-0202", {"0202-0301"}),
        ("option horizontal", "0102-0301", {"0102-0201", "0201-0301"}),
        ("option horizontal\noption swap-even-odd", "0102-0203", {"0102-0202", "0202-0203"}),
    ],
)
def test_gaps_in_lines_are_filled_as_they_are_drawn(options, line, through):
    text = "".join(f"0{c}0{r} grass\n" for c in range(1, 4) for r in range(1, 4))
    assert roads(build(f"{options}\n{text}{line} road")) == through


def test_hexes_that_say_they_have_a_road_are_joined_by_one(read):
    rows = [
        '101,"Hills, Highway",',
        "102,Hills/Road,",
        "103,Hills,yes",
        "104,Hills,no",
        "201,Hills",
    ]
    graph = hex_map(read("a.csv", "\n".join(["Hex,Terrain,Road", *rows])), 6, MAP)
    assert roads(graph) == {"0101-0102", "0102-0103"}
    assert grounds(graph)["0101"].tags == ("highway",)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("0103 green hlil", '"hlil" in hex 0103 names no terrain, so the hex is meadow. Did you'),
        ("0103 grass mountian", 'Did you mean "mountain"?'),
        ("0103 sand chasm", '"chasm" in hex 0103 names no terrain, so the hex is desert. If it'),
        ("0101-0102 raod", 'line 3 is not a road or river, so is left out. Did you mean "road"?'),
        ("0101-0102 cliff", "left out. Barriers go under [[map.edges]]."),
        ("include north.txt", 'what it includes is not read: "north.txt"'),
        ("010101 swamp", "only the first of its 2 levels"),
        ("0201 water\n0202 water\n0203 water", "joins no ocean, so it is a fresh lake"),
        ("0103 mountains pass", None),
        ("0103 grass mill ruin\n0101-0102 border\ninclude gnomeyland.txt", None),
    ],
)
def test_what_is_left_out_of_a_text_map_is_named(line, note):
    found = notes(f"0101 grass\n0102 grass\n{line}")
    assert [note in each for each in found] == ([True] if note else [])


def test_a_word_that_a_rule_reads_is_not_doubted():
    events = {"fall": {"chance": "0.1 if 'chasm' in tags else 0", "effect": "rations -= 1"}}
    assert notes("0101 grass\n0102 sand chasm", events=events) == []


def test_a_hex_key_with_gaps_says_so_and_can_be_filled(tmp_path):
    (tmp_path / "key.csv").write_text("Hex,Terrain,Water\n0101,grass\n0102,,river\n0104,grass\n")
    party = {"from": "0101", "journey": ["0104"], "members": [{"name": "A"}], "rations": 9}
    tables = {"map": {"file": str(tmp_path / "key.csv"), "hex": 24}, "party": party}
    (note,) = hex_map(read_map("key.csv", (tmp_path / "key.csv").read_bytes()), 6, MAP).grid.notes
    assert "no terrain is given for 2 of the 4 hexes from 0101 to 0104" in note
    result = run(tables, overrides={"map.terrain.blank": "swamp"})
    assert list(result.runs["days"]) == [2 + 2 + 1]
    assert list(result.nodes["water"]) == ["none", "river", "none", "none"]


def test_the_rows_of_one_hex_are_joined(read):
    rows = [
        "Hex #,Terrain,Feature,Secondary terrain",
        "0101,swamp,Mire Hold",
        "0101,,Old Well",
        "0101,Swamp,MIRE HOLD",
        "0102,forest,A long account of what is to be found here by those who look",
        "0102,hills,",
        ",,Lost Tower",
    ]
    graph = hex_map(read("a.csv", "\n".join(rows)), 6, MAP)
    assert [ground.terrain for ground in grounds(graph).values()] == ["swamp", "hills"]
    assert (graph.places, graph.find("old well", MAP)) == (["Mire Hold", ""], 0)
    mixed, hexless, unread = graph.grid.notes
    assert "hex 0102 give different terrains" in mixed
    assert hexless.endswith("no hex are left out: line 7.")
    assert 'not read: "Secondary terrain"' in unread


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
        *(
            ("a.csv", f"{heads}\n101,grass,Home\n101,,\n102,forest,-\n201,hill\n202,lake\nTotal,4")
            for heads in (
                "Hex Key,Terrain,Settlement",
                '"A title\non two lines"\nHEX #,Terrain type,Feature',
                "hex_key,Biome,Location",
                '"Hex\nno.",terrain,Place name',
            )
        ),
        ("a.csv", "x,y,terrain,name\n1,1,grass,Home\n01,02,forest\n2.0,1,hill\n2,2,lake"),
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


def test_any_map_reads_back_from_its_text(read):
    for sketch in [
        read("a.csv", "hex,terrain,name,settlement\n101,hill,Tor,Upton\n101,,,Downton\n"),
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
        ({"top_left": "A1"}, "map.top_left is .* column and then the row"),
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
    ("a.csv", 'hex,terrain\n101,"grass\n102,hill', "quote out of place"),
    ("a.csv", "x,y,terrain\n1.5,2,grass", "line 2 has the column and row .* whole numbers"),
    ("a.csv", "Hex,Terrain,terrain\n101,grass,hill", "two columns called terrain"),
    ("a.md", "| Hex | Terrain |\n|---|:--|\n| 0101 | grass |", "Markdown table.*save it as CSV"),
    ("a.md", "Hex | Terrain\n--- | ---\n0101 | 0102", "Markdown table"),
    ("a.map", '{\n  "layers": [\n    0,\n 1]}', "is JSON or XML. A map is Text Mapper.*Hex Kit"),
    ("a.hexfriend", "{}", "A map is Text Mapper.*HexFriend.*List the hexes in a spreadsheet"),
    ("a.tmx", "<map/>", "Tiled"),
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
