"""No hour is lost or made: delays, long work and timed events, against hours counted by hand."""

import pytest

import hardtack
from helpers import refusal
from journeys import daily, ending, line, one, played, trip, way

FAR = 9_999


def once(effect, **keys):
    return {"events": {"mishap": {"when": "day == 1", "effect": effect, **keys}}}


@pytest.mark.parametrize(
    ("rules", "marched"),
    [
        (once("hours_left -= 3 * day_hours"), [0, 0, 0, 24, 24]),
        (once("hours_left = hours_left - 12"), [0, 12, 24, 12]),
        (once("hours_left = 0"), [0, 24, 24]),
        (once("hours_left -= 20\nhours_left = 0"), [0, 0, 12, 24, 12]),
        (once("hours_left -= 10\nhours_left += 4"), [6, 24, 18]),
        (once("hours_left -= 4", every_hours=8), [24, 12, 12]),
        ({"dusk": {"late": "if day == 1: hours_left -= 18"}}, [24, 0, 0, 18, 6]),
        ({"night": {"early": "if day == 1: hours_left += 2"}}, [24, 24]),
        ({"enter": {"ford": "hours_left -= 12"}}, [0, 12, 24, 12]),
        (once("hours_left -= 18") | {"day": {"hours": 12, "march_hours": 8}}, [0, 18, 24, 6]),
    ],
)
def test_a_delay_runs_across_days(rules, marched):
    assert daily(line(48, **rules), "marched") == marched


def test_a_day_that_is_lost_has_its_meal_but_no_orders():
    scrounge = {"attempt_hours": 0, "attempt": "rations += 1"}
    ground = line(24, activities={"scrounge": scrounge}, **once("hours_left -= 20"))
    orders = [{"do": "scrounge"}, {"do": "forced_march", "hours": 1}]
    ground["activities"]["forced_march"] = {"timing": "overtime"}
    log = daily(ground, "hours_lost", "gathered", "eaten", "marched", orders=orders)
    assert log == [[8, 0, 1, 0], [8, 0, 1, 0], [4, 1, 1, 15], [0, 1, 1, 9]]


def test_hours_that_an_order_takes_beyond_today_are_not_marched():
    work = {"attempt_hours": 8, "attempt": "rations += 1", "last": "hours_left -= 48"}
    ground = line(FAR, activities={"work": work}, max_days=8)
    assert daily(ground, "marched", orders=[{"do": "work", "when": "day == 1"}]) == [0] * 7 + [24]


def test_headway_does_not_carry_a_party_past_an_event():
    marker = {"every_distance": 10, "effect": "rations += distance"}
    events = {"wind": {"effect": "headway += 12"}, "milestone": marker}
    assert daily(line(FAR, events=events, max_days=1), "marched", "gathered") == [[36, 60]]


def test_hours_that_are_gained_after_the_march_go_to_tomorrow():
    nap = {"every_hours": 8, "during": ["work"], "when": "day == 1", "effect": "hours_left += 2"}
    ground = line(FAR, events={"nap": nap}, max_days=2)
    log = daily(ground, "hours_lost", "marched", journey=[{"to": "start", "stay": 0}, "A"])
    assert log == [[0, 0], [-2, 30]]


def overtime(attempt="", **keys):
    activities = {"push": {"timing": "overtime", "attempt": attempt}}
    return line(25, FAR, activities=activities, max_days=1, **keys)


def test_the_limit_on_overtime_is_for_all_orders_together():
    orders = [{"do": "push", "hours": 3}, {"do": "push", "name": "again", "hours": 3}]
    assert daily(overtime(day={"overtime": 4}), "hours_marched", orders=orders) == [12]


@pytest.mark.parametrize("last", ["B", {"to": "B", "stay": 1}])
def test_an_hour_of_overtime_is_marched_before_it_sends_the_party_elsewhere(last):
    ground = overtime("head_for = 'start'", record={"home": "distance_home"})
    assert daily(ground, "home", orders=[{"do": "push"}], journey=[last]) == [27]


WORK_THEN_PUSH = [{"do": "rest", "hours": 8, "when": "day > 1"}, {"do": "push", "hours": 2}]


@pytest.mark.parametrize(
    ("shut", "log"),
    [("day == 1", [[0, 6], [2, 6], [2, 6]]), ("day > 1", [[2, 30], [0, 0], [0, 0]])],
)
@pytest.mark.parametrize("on_a_map", [False, True])
def test_overtime_goes_by_whether_the_way_is_open_now(on_a_map, shut, log):
    hexes = "\n".join(f"01{row:02} {'grass' if row < 3 else 'scrub'}" for row in range(1, 10))
    places = {"A": {"at": "0101"}, "B": {"at": "0109"}}
    ground = {"map": {"hex": 6, "hexes": hexes}, "places": places}
    if not on_a_map:
        ground = {"ways": [way("A", "C", 6), way("C", "B", FAR, "scrub")]}
    ground |= {"march": {"snow": f"0 if terrain == 'scrub' and {shut} else 1"}, "max_days": 3}
    ground["activities"] = {"push": {"timing": "overtime"}}
    party = {"from_": "A", "journey": ["B"], "orders": WORK_THEN_PUSH}
    assert daily(ground, "hours_push", "marched", **party) == log


def test_overtime_ends_when_its_own_script_leaves_the_party_unable_to_move():
    ground = overtime("stuck = 1", markers={"stuck": 0}, march={"mire": "1 - stuck"})
    assert daily(ground, "hours_push", "marched", orders=[{"do": "push", "hours": 3}]) == [[1, 27]]


def test_overtime_whose_script_comes_first_is_marched_at_the_speed_that_it_leaves():
    tiring = "hours_left -= 0.5\ntired = 1"
    ground = overtime(tiring, markers={"tired": 0}, march={"weary": "1 - tired / 2"})
    assert daily(ground, "marched", orders=[{"do": "push"}]) == [24 + 0.5 * 1.5]


RAFT = {"raft": {"attempt_hours": 20, "attempt": "rations += 5 * hours / 20"}}


def test_an_attempt_may_be_longer_than_a_day_and_pays_off_at_its_end():
    orders = [{"do": "rest", "hours": 1}, {"do": "raft", "when": "day == 1"}]
    orders += [{"do": "rest", "hours": 2}]
    log = daily(line(30, activities=RAFT), "hours_raft", "hours_rest", "gathered", orders=orders)
    # The orders go on from where they had got to, so the first is not repeated on day 3.
    assert log == [[7, 1, 0], [8, 0, 0], [5, 2, 5], [0, 3, 0], [0, 3, 0]]


def test_a_long_attempt_keeps_the_length_that_was_rolled_and_the_orders_limit():
    raft = {"raft": {"attempt_hours": "8 * 1d4 + 4", "attempt": "rations += hours"}}
    orders = [{"do": "raft", "when": "day == 1"}]
    runs = played(line(12, activities=raft), 60, orders=orders).runs
    assert set(runs["hours_raft"]) == {12, 20, 28, 36}
    assert (runs["gathered"] == runs["hours_raft"]).all()
    assert (runs["days"] == (runs["hours_raft"] + 4) / 8).all()
    with pytest.warns(hardtack.ScenarioWarning, match="it takes 20 hours, and the order allows 8"):
        assert one(line(24, activities=RAFT), orders=[{"do": "raft", "hours": 8}])["days"] == 1


def test_exact_odds_count_the_whole_of_a_long_attempt():
    odds = hardtack.odds(trip(line(24, activities=RAFT, rules="dnd35"))).query("activity == 'raft'")
    assert set(zip(odds["hours"], odds["mean"], strict=True)) == {(20, 5)}


@pytest.mark.parametrize("name", ["attempt_number", "hours_forced_march", "hours_marched - 8"])
def test_an_attempt_can_ask_which_it_is(name):
    extra = {"forced_march": {"timing": "overtime", "attempt": f"seen += {name}"}}
    ground = line(FAR, activities=extra, markers={"seen": {"start": 0, "result": True}}, max_days=2)
    assert one(ground, orders=[{"do": "forced_march", "hours": 3}])["seen"] == 2 * (1 + 2 + 3)


def test_the_attempt_that_makes_camp_is_not_marched():
    extra = {"timing": "overtime", "attempt_hours": 4, "attempt": "make_camp = true"}
    ground = line(FAR, activities={"forced_march": extra}, max_days=1)
    assert one(ground, orders=[{"do": "forced_march"}])["distance"] == 24


def ticking(every, **keys):
    return {"events": {"tick": {"every_hours": every, "effect": "pass", **keys}}}


@pytest.mark.parametrize(
    ("during", "ticks"),
    [
        ("march", [2, 0, 1]),
        ("work", [1, 4, 1]),
        ("night", [8, 8, 0]),
        (["march", "work"], [4, 4, 3]),
        (["march", "work", "night"], [12, 12, 3]),
    ],
)
def test_events_tick_on_the_march_at_work_and_at_night(during, ticks):
    """Each day has 3 hours of rest. The second is spent at A, and the trip ends 3 hours later."""
    party = {"orders": [{"do": "rest", "hours": 3}], "journey": [{"to": "A", "stay": 1}, "B"]}
    assert daily(line(15, 9, **ticking(2, during=during)), "event_tick", **party) == ticks


def test_a_gap_longer_than_a_day_counts_on_and_overtime_shortens_the_night():
    assert daily(line(120, **ticking(20)), "event_tick") == [0, 0, 1, 0, 1]
    ground = line(FAR, max_days=5, **ticking(5, during=["march", "work", "night"]))
    ground["activities"] = {"forced_march": {"timing": "overtime"}}
    assert one(ground, orders=[{"do": "forced_march", "hours": 3}])["event_tick"] == 5 * 24 / 5


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"events": {"x": {"during": "night", "effect": "pass"}}}, "Give it every_hours"),
        (ticking(1, during="camp"), "march"),
        (ticking(1, during="night") | {"day": {"hour": "watch"}}, "night_hours = 2"),
    ],
)
def test_one_clear_message(rules, message):
    assert message in refusal(trip(line(24, **rules)))


def test_a_gap_that_shrinks_brings_no_backlog():
    ground = line(
        50, 2, events={"x": {"every_distance": "1 if leg == 2 else 100", "effect": "pass"}}
    )
    assert one(ground)["event_x"] == 3


@pytest.mark.parametrize(
    ("rules", "ticks", "extra_hours"),
    [
        ({"member": {"speed": 0}}, 0, 0),
        ({"march": {"snow": 0}}, 0, 0),
        ({"values": {"getting_lost": True, "lost_chance": {"grassland": 1}}}, 10, 2),
        ({"march": {"ground": 0}, "dawn": {"progress": "headway += 1"}}, 10, 2),
    ],
)
def test_a_party_that_cannot_move_does_not_march(rules, ticks, extra_hours):
    ground = line(FAR, max_days=1, **ticking(1), **rules)
    ground["activities"] = {"forced_march": {"timing": "overtime"}}
    row = one(ground, orders=[{"do": "forced_march", "hours": 2}])
    assert (row["event_tick"], row["hours_forced_march"]) == (ticks, extra_hours)


@pytest.mark.parametrize("rules", ["osr", "bx", "dnd35", "dnd5e-2014", "dnd5e-2024"])
def test_nobody_gets_lost_in_camp(rules):
    ground = {
        "ways": [way("A", "B", 24, "swamp")],
        "values": {"getting_lost": True},
        "rules": rules,
    }
    ground |= {"record": {"astray": "lost"}, "max_days": 5}
    runs = played(ground, 50, from_="A", journey=[{"to": "A", "stay": 9}, "B"]).runs
    assert runs["astray"].sum() == runs.get("hours_lost", runs["astray"]).sum() == 0


def test_a_setback_on_the_last_step_is_made_up_before_arriving():
    ground = line(24, events={"twist": {"every_hours": 8, "effect": "headway -= 6"}})
    assert daily(ground, "hours_marched", "distance") == [[8, 24], [2, 24]]


def test_under_bx_a_day_in_camp_is_no_day_of_travel():
    stops = [{"to": "A", "stay": 5}, "B"]
    assert one(line(24, 24, rules="bx"), journey=stops)["days"] == 7
    assert one(line(120, 120, rules="bx"), journey=[{"to": "A", "stay": 1}, "B"])["days"] == 11
    ground = line(12, 48, rules="bx", values={"forage_in_6": 6, "forage_yield": 1})
    assert daily(ground, "gathered", journey=stops, orders=[{"do": "forage"}]) == [
        1,
        *[0] * 5,
        1,
        0,
    ]


@pytest.mark.parametrize("rules", ["dnd5e-2014", "dnd5e-2024", "dnd35"])
def test_books_that_give_miles_an_hour_go_less_far_in_a_short_day(rules):
    ground = line(120, rules=rules, values={"day_hours": 6}, record={"left": "days_to_go"})
    ground["values"]["speed"] = {"grassland": 1}
    assert ending(one(ground)) == ("arrived", 7, 120)
    assert daily(ground, "left")[0] == pytest.approx(102 / 18)


@pytest.mark.parametrize(("where", "blocked"), [("", 0), (" and terrain == 'grassland'", 1)])
def test_a_weekly_day_of_rest_is_no_blocked_way_but_a_ferry_that_rests_is(where, blocked):
    rest = {"rest": f"0 if weekday == 'Sunday'{where} else 1"}
    ground = line(48, 24, start="2027-01-02", march=rest)
    ground["route"][1]["terrain"] = "meadow"
    row = one(ground)
    assert (row["days"], row.get("days_blocked", 0)) == (4, blocked)
