"""What the schema declares of its keys, and what follows from that."""

import pytest

import hardtack
from hardtack.files.facts import Holds, keys_holding, scripts_in
from hardtack.files.fields import Formula, Script
from hardtack.files.labels import is_label
from hardtack.files.land_schema import Stop
from hardtack.questions.shared.parameters import Parameters
from helpers import leg, run, trip


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("party.members.Ada.name", True),
        ("party.Hares.journey", True),
        ("party.journey.2.to", True),
        ("party.journey.stay", False),
        ("party.orders.hunt.until", False),
        ("route.1.terrain", True),
        ("sweep.route.1.terrain", False),
        ("under.mine.toml.party.name", True),
        ("activities.hunt.about", True),
        ("values.name", False),
    ],
)
def test_labels_are_found_by_any_form_of_key_path(path, expected):
    assert is_label(path) is expected


def test_a_new_key_needs_no_facts_to_be_safe():
    class Shrine(Stop):
        toll: Formula = 0.0
        prayer: Script = ""

    def structure(**keys):
        return Shrine(to="Hut", **keys).structure

    assert structure(toll=1) != structure(toll=2)
    assert structure(stay=1) == structure(stay=2) != structure()
    assert list(scripts_in(Shrine(to="Hut", prayer="coins -= 1"))) == ["coins -= 1"]
    assert keys_holding(Shrine, Holds.STOCKS) == ("leave", "take")


def test_a_value_has_none_of_the_facts_of_a_key_with_its_name():
    scenario = trip(
        values={"count": 1, "until": 3},
        march={"mine": "count * until / 3"},
        party={"orders": [{"do": "hunt", "when": 1}]},
    )
    used = Parameters(hardtack.load(scenario)).in_use()
    assert {"values.count", "values.until"} <= set(used)
    assert not [path for path in used if path.endswith((".when", ".start_day"))]


def test_a_sale_can_change_the_gear():
    scenario = trip(
        route=[leg(distance=24, sell={"rations": 1}), leg(distance=24)],
        party={"coins": 0, "rations": 50},
        day={"earn": "gear += 'medal'"},
        record={"honoured": {"ever": "'medal' in gear"}},
    )
    assert run(scenario).runs["honoured"].all()
