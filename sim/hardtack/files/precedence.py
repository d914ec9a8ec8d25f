"""The scoping rule: a name that the user's files declare is their own.

In their text it hides any built-in name of that spelling. The built-in packs and the engine go on
seeing the built-in one, which the user can reach as `common_NAME`. Giving a built-in pack's name
again in the same section declares nothing: it overrides.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from hardtack.files import migration
from hardtack.files.facts import RefersTo, facts_by_key
from hardtack.files.fields import Model, table_at
from hardtack.files.labels import without_labels
from hardtack.files.pack_schema import MEMBER_KEYS, NAMED, ORIGINS, PARTY_KEYS, Rules
from hardtack.files.scenario_schema import Member, Party, Trip
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.mentions import mentions
from hardtack.language.words import QUALIFIER, qualified, word

SHARES = "shares"
"""Stands for a section, for the name that a stock's `share` declares."""
NAMES = (*NAMED, *PARTY_KEYS, *MEMBER_KEYS, SHARES)
"""The sections whose names formulas read."""
_SHARING_KEYS = (NAMED, PARTY_KEYS, MEMBER_KEYS, ("activities",))
"""Sections whose names are keys of one table, which has room for each spelling once."""
_ASSIGNED = re.compile(r"(?:^|[:;])\s*(\w+)\s*[-+]?=(?!=)", re.MULTILINE)


class Declaration(NamedTuple):
    section: str
    name: str


def declarations(files: Iterable[Mapping[str, TomlValue]]) -> dict[Declaration, TomlValue]:
    """What some packs' or scenarios' tables give under each section, by section and name."""
    return dict(pair for tables in files for pair in _declarations(tables))


def _declarations(tables: Mapping[str, TomlValue]) -> Iterator[tuple[Declaration, TomlValue]]:
    for section, table in _entries(tables):
        if section not in (*NAMES, "checks", "scripts", "activities"):
            continue
        for name, value in _entries(table):
            if section == "values" and name in ORIGINS and isinstance(value, dict):
                yield from ((Declaration(section, key), entry) for key, entry in _entries(value))
            else:
                yield Declaration(section, name), value
            if section == "stocks" and isinstance(share := dict(_entries(value)).get("share"), str):
                yield Declaration(SHARES, word(share)), name


def displaced(
    built_in: Collection[Declaration], files: list[Mapping[str, TomlValue]]
) -> set[Declaration]:
    """The built-in declarations whose keys the user's files need for things of their own."""
    given = declarations(files)
    found = migration.displaced(given.items(), files, changed_in)
    for section, name in given.keys() - {*built_in}:
        rivals = next((group for group in _SHARING_KEYS if section in group), ())
        rival = {Declaration(other, name) for other in rivals}.intersection(built_in)
        if not rival or migration.overrides(section, name) or _is_field(name, rivals):
            continue
        # A value or formula that its files never read can only be meant to replace the other.
        if section not in NAMED or any(mentions(without_labels(each))[name] for each in files):
            found |= rival
    return {Declaration(*each) for each in found if each in built_in}


def kept_as_stocks(
    built_in: Mapping[Declaration, TomlValue], files: list[Mapping[str, TomlValue]]
) -> set[str]:
    """The built-in markers that say nothing of themselves, and that a file describes as stocks.

    One like `coins` is only an amount that a party gives, so its rules go on with the stock.
    """
    stocks = {name for tables in files for name, _ in _entries(tables.get("stocks"))}
    return {name for name in stocks if built_in.get(Declaration("markers", name)) == {}}


def with_stocks(tables: Mapping[str, TomlValue], names: Collection[str]) -> TomlTable:
    """A built-in pack's tables, with any markers of some names as stocks."""
    markers = dict(table_at(tables, "markers"))
    stocks = {name: markers.pop(name) for name in names if name in markers}
    return {**tables, "markers": markers, "stocks": table_at(tables, "stocks") | stocks}


def overrides(
    given: Declaration, built_in: Collection[Declaration], moved: Collection[Declaration]
) -> bool:
    """Whether what a user's file gives changes a built-in thing, and so declares nothing."""
    section, name = given
    either = section in NAMED or migration.overrides(section, name)
    group = next((group for group in _SHARING_KEYS if section in group and either), (section,))
    plain = name.removeprefix(QUALIFIER)
    rivals = [each for home in group if (each := Declaration(home, plain)) in built_in]
    return any((each in moved) == (name != plain) for each in rivals)


def _is_field(name: str, sections: Collection[str]) -> bool:
    """Whether a built-in stock is also a key of every party, and so makes way as those do."""
    return sections == PARTY_KEYS and name in Party.model_fields


def making_way(tables: TomlTable, moved: Collection[Declaration]) -> TomlTable:
    """A built-in pack's tables, with some declarations under their qualified names.

    Formulas and scripts stay as they are. The keys that hold only a name follow it.
    """
    if not moved:
        return tables
    references = facts_by_key(Rules, RefersTo)

    def key_of(name: str, sections: Collection[str]) -> str:
        is_moved = any(Declaration(section, name) in moved for section in sections)
        return qualified(name) if is_moved else name

    def follow(text: TomlValue, sections: Collection[str]) -> TomlValue:
        if isinstance(text, list):
            return [follow(item, sections) for item in text]
        return key_of(text, sections) if isinstance(text, str) else text

    def within(table: TomlTable) -> TomlTable:
        result: TomlTable = {}
        for key, entry in table.items():
            if isinstance(entry, dict):
                result[key] = within(entry)
            elif key in references:
                result[key] = follow(entry, references[key].sections)
            else:
                result[key] = entry
        return result

    result: TomlTable = {}
    for section in tables:
        table = table_at(tables, section)
        homes = NAMED if section == "readings" else (section,)
        entries = table if section in (*NAMED, "readings") else within(table)
        result[section] = {key_of(name, homes): entry for name, entry in entries.items()}
    return result


def changed_in(tables: Mapping[str, TomlValue]) -> set[str]:
    """The names that a file's scripts set or change."""
    return {word(name) for text in without_labels(tables) for name in _ASSIGNED.findall(text)}


def taken_keys(own: Collection[Declaration]) -> dict[type[Model], set[str]]:
    """The built-in keys of a party and of a member that are now the keys of the user's things."""
    homes: dict[type[Model], tuple[str, ...]] = {Party: PARTY_KEYS, Member: MEMBER_KEYS}
    found = {
        model: {name for section, name in own if section in sections and name in model.model_fields}
        for model, sections in homes.items()
    }
    return {model: keys for model, keys in found.items() if keys}


def with_own_keys(
    tables: TomlTable, taken: Mapping[type[Model], set[str]], validate: Callable[[TomlValue], Trip]
) -> Trip:
    """A trip in which some keys of parties and members are further keys, and not built-in ones.

    It changes `tables`, which must be a copy.
    """

    def take(table: TomlTable, model: type[Model]) -> TomlTable:
        keys, own = taken.get(model, set()), TomlTable()
        for key in sorted(keys & table.keys()):
            match key, table[key]:
                case "journey", [{"to": text}]:  # a word or formula was read as one stop
                    own[key] = text
                case ("name", _) | (_, [dict(), *_]):
                    continue  # key paths go by these, and no stock, marker or stat can be one
                case _:
                    own[key] = table[key]
            del table[key]
        for key in keys:
            if qualified(key) in table:
                table[key] = table.pop(qualified(key))
        return own

    parties = _tables_at(tables, "party")
    given = [take(party, Party) for party in parties]
    given += [take(each, Member) for party in parties for each in _tables_at(party, "members")]
    trip = validate(tables)
    models: list[Model] = [
        *trip.party,
        *(member for party in trip.party for member in party.members),
    ]
    for model, own in zip(models, given, strict=True):
        assert model.model_extra is not None
        model.model_extra.update(own)
    return trip


def _tables_at(table: Mapping[str, TomlValue], key: str) -> list[TomlTable]:
    items = table.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _entries(table: object) -> list[tuple[str, TomlValue]]:
    return [(word(key), entry) for key, entry in table.items()] if isinstance(table, dict) else []
