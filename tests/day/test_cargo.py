"""What a party carries, leaves behind and stores."""

import pytest

from helpers import column, leg, run, trip


def one(scenario, *names):
    return pytest.approx(run(scenario).runs.iloc[0][list(names)].tolist(), nan_ok=True)


class TestLoad:
    GOLD = {"gold": {"lb": 2}}

    @pytest.mark.parametrize(("keep", "left"), [([], [9, 5, 30]), (["Gold"], [2.3333333, 20, 30])])
    def test_cargo_goes_first_unless_it_is_kept(self, keep, left):
        # 45 lb of food, 40 of gold and a tent of 15, against a limit of 70.
        party = {"rations": 10, "gold": 20, "carry_lb": 70, "gear": ["tent"], "keep": keep}
        values = {"gear_lb": {"tent": 15}}
        scenario = trip(stocks=self.GOLD, party=party, values=values)
        assert one(scenario, "rations_left", "gold_left", "lb_left_behind") == left
        result = run(scenario)
        assert not [name for name in result.runs if "short_of_gold" in name]
        assert not [note for note in result.about.notes if "gear" in note]

    def test_gear_weighs_only_while_it_is_held(self):
        scenario = trip(
            party={"gear": ["trap"]},
            values={"gear_lb": {"trap": 8, "canoe": 60}},
            dusk={"swap": "if day == 2:\n    gear -= 'trap'\n    gear += 'canoe'"},
            record={"burden": "load"},
            max_days=2,
        )
        assert column(run(scenario).days, "burden") == [8, 60]

    def test_a_part_of_a_bundle_takes_a_whole_slot(self):
        # 7 rations and 6 torches need 3 + 2 slots of the 4, so a bundle of torches goes.
        stocks = {"rations": {"lb": 1, "bundle": 3}, "torches": {"lb": 1, "bundle": 5}}
        party = {"rations": 7, "torches": 6, "carry_lb": 4}
        record = {"slots": "load", "space": "room.rations"}
        days = run(trip(stocks=stocks, party=party, record=record, max_days=2)).days
        assert days[["torches", "slots", "space"]].to_numpy().tolist() == [[5, 3, 3], [5, 3, 4]]

    def test_one_weight_serves_all_food(self):
        party = {"rations": 3, "food_lb": {"meat": 4}}
        scenario = trip(stocks={"rations": {"lb": 2}}, party=party, record={"burden": "load"})
        assert one(scenario, "burden") == [8]


def test_food_keeps_its_kind_and_age_in_a_store():
    # On day 1, A leaves its 2 processed rations and 5 of its 10 of meat, which keeps to day 4.
    # On day 3, B takes the meat and 1 processed, eats meat twice, and throws out the other 3.
    scenario = trip(max_days=3, values={"shelf_life": {"meat": 4}})
    scenario["route"] = [leg(distance=24, name="Hut"), leg()]
    walker = {"members": [{"name": "Ada"}]}
    leaving, taking = (
        {"to": "Hut", verb: {"rations": n}} for verb, n in (("leave", 7), ("take", 6))
    )
    scenario["party"] = [
        walker | {"name": "A", "rations": 2, "food_lb": {"meat": 65}, "journey": [leaving, "end"]},
        walker | {"name": "B", "start_day": 3, "journey": [taking, "end"]},
    ]
    ledger = run(scenario).runs[["stored", "eaten", "wasted", "rations_left"]]
    assert ledger.to_numpy().tolist() == [[7, 3, 0, 2], [-6, 3, 3, 0]]


@pytest.mark.parametrize(
    "need",
    ["marched / 12", "hours_marched / 4", "2 if marched > 0 else 0", "2 * (terrain == 'hills')"],
)
def test_what_will_be_needed_outlasts_plain_cargo(need):
    """18 lb of food, 40 of fuel and 40 of ore, against a limit of 70."""
    scenario = trip(
        route=[leg(distance=30), leg("hills")],
        stocks={"fuel": {"lb": 5, "need": need}, "ore": {"lb": 1}},
        party={"rations": 4, "fuel": 8, "ore": 40, "carry_lb": 70},
    )
    assert one(scenario, "ore_left", "fuel_wasted") == [12, 0]


def test_food_that_goes_by_the_mile_lasts_so_many_days_of_marching():
    """At dawn on day 4 it has 3 days of fuel, and is 3 days out."""
    scenario = trip(
        stocks={"fuel": {"food": True, "need": "marched / 12"}},
        party={"fuel": 12, "turn_back": "food_days <= days_home"},
        max_days=20,
    )
    assert one(scenario, "days", "distance", "starving_days") == [6, 144, 0]


def test_food_by_the_pound_is_as_many_rations_when_load_goes_by_slots():
    def gathered(**stocks):
        scenario = trip("gurps", route=[leg("woods")], orders=[{"do": "forage"}], stocks=stocks)
        return run(scenario, 50).runs["gathered"].tolist()

    plain = gathered()
    assert gathered(rations={"lb": 1, "bundle": 3}) == plain and any(plain)


def test_new_animals_do_not_take_over_the_hunger_of_the_dead():
    """The mule dies on its fourth day unfed. So does the first of three bought on day 5."""
    route = [leg(distance=120, resupply={"animals": 3}), leg()]
    party = {"rations": 20, "animals": 1, "fodder": 0}
    days = run(trip(route=route, party=party, max_days=8)).days
    assert column(days, "animals") == [1, 1, 1, 0, 3, 3, 3, 2]
