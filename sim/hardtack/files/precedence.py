"""Built-in names that give way to a file which uses the same name for something of its own.

The built-in rules then go on under another name, so neither disturbs the other.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from hardtack.files.fields import Model, within
from hardtack.files.labels import without_labels
from hardtack.files.pack_schema import ORIGINS
from hardtack.files.scenario_schema import Member, Party, Trip
from hardtack.language.mentions import mentions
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

_OF_GAMES = {
    "values": """exhausted_speed rally_chance first_aid_dc disabled_speed sleep_hours
        speed_on_a_highway navigation_dc_with_map poor_visibility_dc poor_visibility
        extra_hour_speed long_rest_hours unit_miles miles_per_unit hp_halved_at navigation_by_pace
        slow_pace_at needs_skis""",
    "formulas": """knows_the_way travelling wounded_speed lasting_damage hourly_healing paved_speed
        unmapped_dc terrain_dc wayfinding_dc tended first_aid rallies chosen_pace pace_name
        finds_food finds_the_way time_to_rest rested_exhaustion hp_maximum lacks_skis
        off_road_pace""",
    "tracks": "fatigue_stage stable_at_hp out_cold hunger_levels thirst_levels",
    "markers": "in_extra_hours",
}
"""The games' names, by section, that give way to a file which declares them in another section."""
_HOMES = {name: home for home, names in _OF_GAMES.items() for name in names.split()}

_KEYS = {
    **dict.fromkeys(
        ("from", "journey", "way_cost", "turn_back"), ("stocks", "settings", "markers")
    ),
    "joins_later": ("stats", "tracks"),
}
"""The keys of a party or a member that give way, each with the sections that can take it."""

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
    given = {key for party in _tables_at(tables, "party") for key, _ in _entries(party)}
    # A script that sets one of these means the built-in one.
    taken = changed_in(tables, ["="]) - {"in_party", *given - {"members"}}
    taken &= YIELDING.keys()
    for section, name, value in _declared(tables):
        home = YIELDING.get(name)
        if name in YIELDING and not (home and home[0] == section and isinstance(value, home[1])):
            taken.add(name)
        elsewhere = name in _HOMES and section not in (_HOMES[name], "activities", "record")
        # A value that the file never reads can only be meant to replace the game's formula.
        if elsewhere and (section != "values" or mentions(without_labels(tables))[name]):
            taken.add(name)
    return taken


def keys_taken_by(rules: Mapping[str, Any]) -> set[str]:
    """The keys of a party or a member that some rules declare as things of their own."""
    homes = ((section, key) for key, sections in _KEYS.items() for section in sections)
    return {key for section, key in homes if within(rules, (section, key)) is not None}


def with_own_keys(tables: dict[str, Any], keys: set[str], validate: Callable[[Any], Trip]) -> Trip:
    """A trip in which some keys of parties and members are further keys, and not built-in ones.

    It takes them out of `tables`, which must be a copy.
    """

    def take(table: dict[str, Any], model: type[Model]) -> dict[str, Any]:
        return {key: table.pop(key) for key in model.model_fields if key in keys and key in table}

    parties = _tables_at(tables, "party")
    given = [take(party, Party) for party in parties]
    given += [take(each, Member) for party in parties for each in _tables_at(party, "members")]
    trip = validate(tables)
    models: list[Any] = [*trip.party, *(member for party in trip.party for member in party.members)]
    for model, own in zip(models, given, strict=True):
        match own.get("journey"):
            case [{"to": text}]:  # as the file was read, a word or formula was taken for a stop
                own["journey"] = text
        model.model_extra.update(own)
    return trip


def _tables_at(table: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    items = table.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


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
    if isinstance(value, list) and names:
        return [renamed(item, names) for item in value]
    if isinstance(value, str) and names:
        return re.sub(rf"\b({'|'.join(names)})\b", lambda found: moved(found[0]), value)
    return value
