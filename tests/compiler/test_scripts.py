"""Scripts, against Python running the same lines for one run at a time."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hardtack
from helpers import assert_distribution, column, refusal, run, trip

RUNS = 30
NAMES = ["x", "y", "kept", "spare"]
"""Two results that a script names, and two markers."""

ATOMS = st.sampled_from([*NAMES, *NAMES, "cast", "day", "1", "2", "-1"])
FORMULAS = st.one_of(
    ATOMS,
    st.builds("{} {} {}".format, ATOMS, st.sampled_from(["+", "-", ">", "==", "<="]), ATOMS),
    st.builds("{} if {} > {} else {}".format, ATOMS, ATOMS, ATOMS, ATOMS),
)
LINES = st.builds(
    "{} {} {}".format, st.sampled_from(NAMES), st.sampled_from(["=", "+=", "-="]), FORMULAS
)


def branching(lines):
    blocks = st.lists(lines, min_size=1, max_size=3).map(
        lambda block: textwrap.indent("\n".join(block), "    ")
    )
    return st.one_of(
        st.builds("if {}:\n{}".format, FORMULAS, blocks),
        st.builds("if {}:\n{}\nelse:\n{}".format, FORMULAS, blocks, blocks),
        st.builds("if {}:\n{}\nelif {}:\n{}".format, FORMULAS, blocks, FORMULAS, blocks),
    )


@settings(max_examples=settings.default.max_examples // 3)
@given(st.lists(st.recursive(LINES, branching, max_leaves=6), min_size=3, max_size=6))
def test_generated_scripts_do_what_python_does(lines):
    script = "\n".join(["x = cast", "y = kept", *lines, "first = x", "second = y"])
    markers = dict.fromkeys(["cast", "kept", "spare", "first", "second"], 0)
    scenario = trip(
        markers=markers,
        dawn={"casting": "cast = 1d4 - 2", "script": script},
        record={f"my_{name}": name for name in markers},
        max_days=3,
    )
    code = compile(script, "script", "exec")
    for row in run(scenario, RUNS).days.to_dict("records"):
        if row["day"] == 1:
            names = dict(markers)
        names |= {"cast": row["my_cast"], "day": row["day"]}
        exec(code, {}, names)
        assert [row[f"my_{name}"] for name in markers] == [names[name] for name in markers]


def gathered(script, runs=1, **more):
    return run(trip(dawn={"script": script}, **more), runs, log_runs=0).runs["gathered"]


def test_a_named_roll_is_rolled_once():
    chances = dict.fromkeys([2, 4, 6, 8], 1 / 4)
    assert_distribution(gathered("roll = 1d4\nrations += roll + roll", 10_000), chances)


def test_a_named_check_is_rolled_once():
    script = "check = roll_under(10)\nrations += check.success == (check.roll <= 10)"
    assert set(gathered(script, 200)) == {1}


def test_two_lines_that_read_alike_roll_apart():
    chances = {2: 0.25, 3: 0.5, 4: 0.25}
    assert_distribution(gathered("rations += 1d2\nrations += 1d2", 10_000), chances)


def test_a_named_result_keeps_the_value_it_had():
    script = "before = rations\nrations += 5\nrations += before"
    assert gathered(script, party={"rations": 2}).tolist() == [7]


def test_words_can_be_named_in_branches():
    script = """
        if 1d2 == 1:
            game = 'hare'
        else:
            game = 'Red Deer'
        rations += meat[game]
    """
    found = gathered(script, 10_000, values={"meat": {"hare": 1, "red_deer": 9}})
    assert_distribution(found, {1: 0.5, 9: 0.5})


def test_pick_follows_the_weights():
    values = {"odds": {"hare": 3, "deer": 1, "yeti": 0}, "meat": {"hare": 1, "deer": 9}}
    found = gathered("rations += meat[pick(odds)]", 10_000, values=values)
    assert_distribution(found, {1: 0.75, 9: 0.25})


@pytest.mark.parametrize(
    ("who", "chances"),
    [
        ("everyone", {4 + 5 + 7: 1}),
        ("best(st)", {7: 1}),
        ("someone", {4: 1 / 3, 5: 1 / 3, 7: 1 / 3}),
    ],
)
def test_for_chooses_among_the_living(who, chances):
    members = [{"name": f"Of {st}", "st": st} for st in (4, 5, 9, 7)]
    script = f"for member in everyone:\n\talive = st != 9\nfor member in {who}:\n\trations += st"
    assert_distribution(gathered(script, 6_000, members=members), chances)


def test_total_highest_and_lowest_are_over_the_living():
    members = [{"name": f"Of {st}", "st": st} for st in (4, 5, 9, 7)]
    record = {f"st_{how}": f"{how}(st)" for how in ("total", "highest", "lowest")}
    night = {"doom": "if st == 9 or (st == 4 and day == 2):\n    alive = false"}
    days = run(trip(members=members, record=record, night=night, max_days=2)).days
    assert [column(days, name) for name in record] == [[16, 12], [7, 7], [4, 5]]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("if 1d2 == 1:\n    x = 1\nrations += x", "x has no value here"),
        ("rations += x\nx = 1", "There is nothing called x"),
        ("ratoins = 3", 'Did you mean "rations"?'),
        ("day = 3", "cannot change day"),
        ("day_hours += 1", "scripts cannot change. For a number or word that scripts change"),
        ("days_left -= 1", "cannot change days_left. To cost the party time, write hours_left"),
        ("food_days -= 1", "cannot change food_days. Change a stock, as in rations -= 2"),
        ("at = 'end'", "write head_for = 'Ford'"),
        ("party_size += 1", "members += 'Guide'"),
        ("rations -= 12 gp/month", 'Leave out "gp"'),
        ("rations -= 1d4 days + 1", 'Leave out "days"'),
        ("fatigue += 1", "for member in everyone"),
        ("while true:\n    pass", "Line 1 is not allowed"),
        ("import os", "Line 1 is not allowed"),
        ("rations += 1\n  rations += 2", "Line 2 cannot be read"),
        ("for x in range(9):\n    pass", "Line 1 is not allowed"),
    ],
)
def test_mistakes_in_scripts(script, said):
    message = refusal(trip(dawn={"chore": script}))
    assert message.startswith("scenario: dawn.chore is ")
    assert said in message


@pytest.mark.parametrize(
    ("mistaken", "said", "mended"),
    [
        ("Escort.at == 'Ford'", "parties.escort.at", "parties.escort.at == 'Ford'"),
        ("party.Escort.alive", "parties.escort.at", "parties.escort.alive"),
        ("Ada in members", "'ada' in members", "'ada' in members"),
        ("at == Ford", "at == 'ford'", "at == 'ford'"),
        ("rope in gear", "'rope' in gear", "'rope' in gear"),
        ("haunted in tags", "'haunted' in tags", "'haunted' in tags"),
        ("highest(survival)", "skills.survival", "highest(skills.survival)"),
        ("hunt > 2", "hours_hunt", "hours_hunt > 2"),
    ],
)
def test_the_name_of_something_else_is_met_with_how_to_write_that(mistaken, said, mended):
    def scenario(condition):
        route = [{"terrain": "woods", "distance": 9, "name": "Ford", "tags": ["haunted"]}]
        party = {"name": "Escort", "gear": ["rope"]}
        return trip("gurps", route=route, party=party, dawn={"x": f"if {condition}: rations += 1"})

    assert said in refusal(scenario(mistaken))
    hardtack.load(scenario(mended))
