"""Built-in names that give way to a file which uses the same name for something of its own.

The built-in rules then go on under another name, so neither disturbs the other.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from hardtack.files.labels import without_labels
from hardtack.files.pack_schema import ORIGINS
from hardtack.language.words import word

YIELDING: dict[str, tuple[str, type] | None] = {
    **dict.fromkeys(("unit", "date", "year", "month", "day_of_month", "day_of_year", "days_left")),
    **dict.fromkeys(("members", "in_party", "coins", "cost", "payroll", "outfit", "butcher")),
    **dict.fromkeys(("animal_wage", "animal_meat_lb", "butcher_hours"), ("values", object)),
    "wages_due": None,
    "half_rations": ("values", object),
    "gear_lb": ("values", dict),
    "wage": ("stats", object),
    "keep": ("settings", list),
}
"""Each name, with the section and type in which a file only changes the built-in one, if any."""

_SECTIONS = (
    *("values", "formulas", "stats", "tracks", "markers"),
    *("settings", "stocks", "activities", "record"),
)
_ASSIGNED = re.compile(r"(?:^|[:;])\s*(\w+)\s*([-+]?=)(?!=)", re.MULTILINE)


def moved(name: str) -> str:
    """What a built-in name is called once it has given way."""
    return f"common_{name}"


def changed_in(tables: Mapping[str, Any], signs: Collection[str] = ("=", "+=", "-=")) -> set[str]:
    """The names that a file's scripts set or change."""
    lines = (line for text in without_labels(tables) for line in _ASSIGNED.findall(text))
    return {word(name) for name, sign in lines if sign in signs}


def taken_by(tables: Mapping[str, Any]) -> set[str]:
    """The yielding names that a file uses for things of its own."""
    parties = tables["party"] if isinstance(tables.get("party"), list) else []
    given = {key for party in parties for key, _ in _entries(party)}
    # A script that sets one of these means the built-in one.
    taken = changed_in(tables, ["="]) - {"in_party", *given - {"members"}}
    for section, name, value in _declared(tables):
        home = YIELDING.get(name)
        if not (home and home[0] == section and isinstance(value, home[1])):
            taken.add(name)
    return taken & YIELDING.keys()


def _entries(table: object) -> list[tuple[str, Any]]:
    return [(word(key), entry) for key, entry in table.items()] if isinstance(table, dict) else []


def _declared(tables: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for section, table in _entries(tables):
        for name, value in _entries(table) if section in _SECTIONS else ():
            grouped = section == "values" and name in ORIGINS
            yield from ((section, *each) for each in (_entries(value) if grouped else ()))
            yield section, name, value


def renamed(value: Any, names: Collection[str]) -> Any:
    """A built-in pack's tables, with some names moved out of the way."""
    if isinstance(value, dict) and names:
        return {moved(k) if k in names else k: renamed(v, names) for k, v in value.items()}
    if isinstance(value, str) and names:
        return re.sub(rf"\b({'|'.join(names)})\b", lambda found: moved(found[0]), value)
    return value
