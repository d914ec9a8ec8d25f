"""`rules`: what it shows of a pack, and how fast hunger bites."""

import json
from functools import cache

import pytest

import hardtack
from hardtack.files.pack import built_in_names
from helpers import SCENARIOS, cli

EXAMPLES = sorted(SCENARIOS.glob("*.toml"))

rulebook = cache(hardtack.rules)


class TestRules:
    def test_the_list(self):
        packs = json.loads(cli("rules", "--json").stdout)["packs"]
        names = ["bx", "dnd35", "dnd5e-2014", "dnd5e-2024", "gurps", "osr"]
        assert [pack["pack"] for pack in packs] == list(hardtack.rules().pack) == names
        assert all(name in cli("rules").stdout for name in names)

    @pytest.mark.parametrize(
        ("pack", "path", "value", "origin"),
        [
            ("osr", "hunt_yield", "1d6", "printed"),
            ("osr", "turn_minutes", 10, "ruling"),
            ("osr", "hunt_target.woods", 14, "ours"),
            ("osr", "speed.woods", "2/3", "ours"),
            ("bx", "speed.woods", "2/3", "printed"),
            ("gurps", "lb_per_ration.meat", 6.5, "printed"),
            ("gurps", "lb_per_ration.grain", 6.5, "ruling"),
            ("gurps", "exact_catch", 1, "ruling"),
            ("dnd5e-2014", "forage_lb", "1d6", "second_hand"),
            ("dnd5e-2024", "forage_lb", "1d6", "second_hand"),
        ],
    )
    def test_origins(self, pack, path, value, origin):
        row = rulebook(pack).values.set_index("path").loc[path]
        assert (row.value, row.origin) == (value, origin)

    @pytest.mark.parametrize("pack", built_in_names())
    def test_every_built_in_pack_has_credit_and_an_origin_for_each_value(self, pack, monkeypatch):
        monkeypatch.setattr("hardtack.questions.rules.command.rules", rulebook)
        book = json.loads(cli("rules", pack, "--json").stdout)
        assert book["credits"] and {"rest", "forage", "forced_march"} <= {
            row["activity"] for row in book["activities"]
        }
        origins = {row["origin"] for row in book["values"]}
        assert origins - {"second_hand"} == {"printed", "ruling", "ours"}

    def test_the_screen_shows_origins_second_hand_marks_skills_and_credit(self):
        said = " ".join(cli("rules", "dnd5e-2014", "--full").stdout.split())
        for text in ("forage_lb second_hand 1d6", "skills.survival 0", "SRD 5.1"):
            assert text in said
        assert "lost_chance" not in said, "this pack rolls Survival instead"

    def test_a_pack_file_with_its_comments_kept_as_text(self, here):
        (here / "own.toml").write_text(
            'title = "<b>[red]Mine"\nextends = "osr"\n[values]\n"Turn Minutes" = 5 # a # <i>\n'
        )
        book = hardtack.rules(here / "own.toml")
        assert list(book.values.iloc[0]) == ["turn_minutes", 5, "yours", "a # <i>"]
        assert "&lt;b&gt;[red]Mine" in book._repr_html_() and "<i>" not in book._repr_html_()
        assert "<b>[red]Mine" in cli("rules", "own.toml").stdout

    def test_a_mistake_in_an_activity_that_no_order_uses_yet(self, here):
        (here / "own.toml").write_text(
            'values.dig_yield = 1\n[activities.dig]\nattempt = "rations += dig_yeild"\n'
        )
        refused = cli("rules", "own.toml")
        assert refused.returncode == 2
        assert refused.stderr.startswith("own.toml: activities.dig.attempt is")

    def test_what_is_no_pack(self):
        assert 'Did you mean "gurps"?' in cli("rules", "gurp").stderr
        assert "is a scenario, not a pack" in cli("rules", EXAMPLES[0]).stderr


def test_hunger_under_bx_bites_as_its_points_of_weakness_say():
    """A night costs 0.5, 1 or 5 points. 7 halve the speed, 21 kill, and one comes back a day."""
    hunger = hardtack.rules("bx").hunger.set_index("diet")
    assert hunger.loc["full rations"].isna().all()
    assert list(hunger.loc["half rations"]) == [1, 14, 42, 5]
    assert list(hunger.loc["no food"]) == [1, 7, 21, 7]
    assert list(hunger.loc["no water"]) == [1, 2, 5, 10]


def bites(tmp_path, rules):
    (tmp_path / "own.toml").write_text(f'title = "Own"\n[tracks]\nweak = 0\n{rules}')
    return hardtack.rules(tmp_path / "own.toml").hunger.set_index("diet")


def test_a_late_and_deadly_hunger_has_its_median_day_and_its_recovery(tmp_path):
    """From day 15, a tenth die each night: 0.9 ** 7 < 1/2. Recovery is 5 points a day."""
    hunger = bites(
        tmp_path,
        """[member]
fatigue = "weak >= 15"
[night]
hunger = "weak = weak + 1 if fed < 1 else max(weak - 5, 0)"
death = "alive = weak < 15 or 1d10 > 1"
""",
    )
    assert list(hunger.loc["no food"].fillna(0)) == [15, 0, 21, 1]


def test_a_pack_with_its_own_fed_is_put_on_each_diet(tmp_path):
    rules = '[stocks.rations]\nneed = 0\n[member]\nfatigue = "weak"\nfed = "day < 9"\n[night]\n'
    hunger = bites(tmp_path, rules + 'hunger = "weak += fed < 0.5"')
    assert list(hunger["first_penalty"].fillna(0)) == [0, 0, 1, 0]
    assert bites(tmp_path, rules + 'hunger = "weak += day > 9"').empty


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("if at in ['Wick', 'Stilt Hut']: rations += 1", "the places “Wick” and “Stilt Hut”"),
        ("head_for = 'Wick'", "the place “Wick”"),
        ("members += 'Guide'", "the member “Guide”"),
        ("rations += parties.Scouts.gallons", "the party “Scouts”"),
        ("rations += larder + bounty[terrain]", "the values “larder” and “bounty”"),
        (
            "if terrain == 'lava' and month == 3: rations += 1",
            "the terrain “lava” and a start date",
        ),
    ],
)
def test_a_pack_may_name_what_only_a_scenario_has(here, line, needs):
    (here / "own.toml").write_text(f'[dusk]\nx = "{line}"')
    assert hardtack.rules("own.toml").answer[0] == f"A scenario must give it {needs}."


def test_such_a_pack_is_still_checked_and_tried_for_hunger(here):
    pack = "extends = \"bx\"\n[dusk]\nx = \"if at == 'Wick' and 'Guide' in members: {} += 1\""
    (here / "own.toml").write_text(pack.format("rations"))
    assert hardtack.rules("own.toml").hunger.equals(rulebook("bx").hunger)
    assert "is a pack of rules, not a scenario" in cli("check", "own.toml").stderr
    (here / "own.toml").write_text(pack.format("rations += ratoins; rations"))
    assert 'Did you mean "rations"?' in cli("rules", "own.toml").stderr
