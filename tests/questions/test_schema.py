"""`schema`: what an editor accepts and refuses."""

import json
import tomllib

import jsonschema
import pytest

import hardtack
from hardtack.files.pack import FOLDER
from helpers import SCENARIOS, cli, leg, trip

EXAMPLES = sorted(SCENARIOS.glob("*.toml"))


def toml(path):
    return tomllib.loads(path.read_text("utf-8"))


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(cli("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


class TestSchema:
    def test_everything_shipped_meets_it(self, validator):
        starters = (FOLDER.parent / "starters").glob("*.toml")
        for file in [*EXAMPLES, *FOLDER.glob("*.toml"), *starters]:
            assert [error.message for error in validator.iter_errors(toml(file))] == [], file

    @pytest.mark.parametrize(
        "mistaken",
        [
            trip(seson="fall"),
            trip(season="monsoon"),
            trip(season="Wintre"),
            trip(max_days=0),
            trip(max_days="2.5"),
            trip(**{"Max Dyas": 3}),
            trip(**{"Max Days": "soon"}),
            trip(route=[leg(water="Larger Lake")]),
            trip(route=[leg(distance=[12])]),
            trip(route=[leg(distance="1,5")]),
            trip(route=[leg(distance="-3")]),
            trip(route=[leg(road="maybe")]),
            trip("OSR", party={"Ratoins": 3}),
            trip(extends="osr"),
            trip(route=[leg(distnce=3)]),
            trip(route=[{"terrain": "woods"}]),
            trip(route=[leg(distance=-3)]),
            trip(party={"ratoins": 3}),
            trip(members=[{"name": "Ada", "wil": 3}]),
            trip(members=[{"name": "Ada", "skills": {"hnut": 3}}]),
            trip(orders=[{"do": "hunt", "huors": 3}]),
            {"route": [leg()]},
            {"activities": {"dig": {"atempt": ""}}},
            {"stats": {"luck": {"defualt": 3}}},
        ],
    )
    def test_it_flags_mistakes(self, validator, mistaken):
        assert not validator.is_valid(mistaken)

    @pytest.mark.parametrize(
        "typed",
        [
            trip(season="Winter"),
            trip("DnD5e 2024", season=" AUTUMN\u00a0"),
            trip(season="win\u00adter", max_days="12"),
            trip(route=[leg("Lush Forest", "12", water="Large Lake", road="True")]),
            trip(route=[leg(distance="1.5", water="large-lake")], max_days=12.0),
            trip(members=[{"Name": "Ada", "count": "2", "HP": "9", "Skills": {"Hunt": "−2"}}]),
            trip(party={"Start Day": "3", "carry-lb": 90, "food_lb": {"Meat": "26"}}),
            trip(orders=[{"Do": "Fish", "Search Turns": "3", "who": "All"}]),
            trip(
                tracks={"wet": False},
                activities={"Dig": {"Timing": "Morning", "attempt": "wet = 1"}},
            ),
            {
                "Max Days": 3,
                "Route": {"Terrain": "woods", "DISTANCE": 9},
                "Party": {"Members": {"name": "Ada"}},
            },
        ],
    )
    def test_it_takes_the_spellings_that_load_takes(self, validator, typed):
        hardtack.load(typed)
        assert [error.message for error in validator.iter_errors(typed)] == []

    def test_a_designers_own_keys_are_not_flagged(self, validator):
        members = [{"name": "Ada", "luck": 3}]
        assert validator.is_valid(trip("own.toml", members=members))
        assert validator.is_valid(trip(members=members, stats={"luck": 1}, season="autumn"))

    def test_it_offers_the_packs_keys_and_words(self):
        models = hardtack.schema()["definitions"]
        assert {"st", "con_mod"} <= models["Member"]["properties"].keys()
        assert "osr" in models["Order"]["properties"]["search_turns"]["description"]
        assert "large_lake" in models["Leg"]["properties"]["water"]["anyOf"][0]["enum"]
        assert "lush_forest" in models["Leg"]["properties"]["terrain"]["anyOf"][0]["enum"]
