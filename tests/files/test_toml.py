"""Only the dots of a key count towards its depth."""

import pytest

import hardtack
from hardtack.errors import Place
from hardtack.files.toml import parse_toml

HEXES = [f"01.{row} woods" for row in range(600)]


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
def test_dots_in_a_long_line_of_text_or_a_comment_are_not_nesting(quotes):
    line = " / ".join(HEXES)
    tables = parse_toml(f"hexes = {quotes}{line}{quotes}  # {line}", Place("trip.toml"))
    assert tables == {"hexes": line}


@pytest.mark.parametrize("part", ["a", '","', "'='"])
def test_a_very_long_dotted_key_is_refused_before_it_is_parsed(part, monkeypatch):
    monkeypatch.delattr("tomllib.loads")
    key = ".".join([part] * 600)
    with pytest.raises(hardtack.ScenarioError, match="nested more than"):
        parse_toml(f'x = {{ y = """it\'s\n"""", {key} = 1 }}', Place("trip.toml"))
