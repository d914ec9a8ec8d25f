"""The charts and tables of a campaign, in which the same ground and the same names come again."""

import pytest

import hardtack
from hardtack.questions.run.view import tables
from hardtack.results.troubles import camps
from journeys import played, trip, way

PORTER = [{"name": "Ada"}, {"name": "Porter", "hp": 3}]
TRAP = "for member in everyone:\n    if full.hp == 3:\n        alive = false"
SEASON = {"from_": "Old Town", "expeditions": 2}


@pytest.mark.parametrize(("miles", "days"), [(24, [1, 4]), (12, [1, 3])])
def test_a_replaced_members_every_death_has_its_cross(miles, days):
    """At 12 miles the Porter dies at noon, and is replaced before the night is logged."""
    ground = {"ways": [way("Old Town", "Cave", miles)], "places": {"Cave": {"on_arrival": TRAP}}}
    stops = ["Cave", {"to": "Old Town", "stay": 1, "replace": "Porter"}]
    result = played(ground, journey=stops, members=PORTER, **SEASON)
    (crosses,) = (n for n in result.plot("timeline").axes[0].lines if n.get_marker() == "X")
    assert crosses.get_xdata().tolist() == days
    (death,) = result.strikes(result.parties[0])
    assert result.days["day"][death.nights].tolist() == days


def test_each_expedition_and_each_retreat_is_measured_from_its_own_start():
    """The first two turn back at 48 miles and sleep two nights at home. The third makes all 144."""
    stops = ["Cave", {"to": "Old Town", "stay": 1}]
    result = played(
        {"ways": [way("Old Town", "Cave", 72)]},
        journey=stops,
        turn_back="distance_home == 48 and expedition < 3",
        **SEASON | {"expeditions": 3},
    )
    along, legs = camps(result.days, result.legs)
    assert legs["name"].tolist() == ["Cave", "Old Town", "after turning back"]
    retreat = [24, 48, 144 + 24, 144 + 48, 144 + 48]
    assert along.tolist() == [*retreat, *retreat, 24, 48, 72, 96, 120, 144, 144]


def test_the_table_of_expeditions_spells_places_as_they_are_written():
    stops = [{"to": "St Ann's", "when": "expedition == 1"}, "Old Town"]
    result = played({"ways": [way("Old Town", "St Ann's", 24)]}, journey=stops, **SEASON)
    (table,) = (each for each in tables(result) if each.title == "Expeditions")
    assert "reached St Ann's" in table.columns


def test_a_sweeps_marks_stay_with_its_settings():
    scenario = trip({"route": [{"terrain": "grassland", "distance": 48}]}, turn_back=False)
    result = hardtack.sweep(scenario, {"party.turn_back": ["false", "day == 2"]}, 4, progress=False)
    table = result.view_tables()[0]
    assert [row[table.keys - 1] for row in table.rows] == ["", "!"]
