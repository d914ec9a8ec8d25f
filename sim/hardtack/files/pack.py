"""Rule packs: finding them, and laying one on top of another."""

import os.path
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property, partial, reduce
from pathlib import Path

from hardtack import limits
from hardtack.errors import Place, ScenarioError, suggest
from hardtack.files import calendars, fields, migration
from hardtack.files.labels import without_labels
from hardtack.files.pack_schema import ORIGINS, Heading, Rules
from hardtack.files.precedence import (
    PARTY_KEYS,
    Declaration,
    declarations,
    displaced,
    kept_as_stocks,
    making_way,
    overrides,
    taken_keys,
    with_stocks,
)
from hardtack.files.sharing import revised, shared
from hardtack.files.terrains import Spelling
from hardtack.files.toml import Document, Keys, TomlTable, TomlValue, parse_toml, read_text
from hardtack.files.unused_names import refuse_unused_names
from hardtack.files.validation import unknown_key, validated
from hardtack.files.weights import completed
from hardtack.language.dates import Calendar
from hardtack.language.mentions import leading_from, mentions, texts_in
from hardtack.language.rows import has_rows
from hardtack.language.words import QUALIFIER, qualified, word

FOLDER = Path(__file__).parents[1] / "packs"
BUILT_IN = "pack "
"""Starts what messages call the file of a built-in pack."""
COMMON = "common"
PARTS = (COMMON, "long-term-fatigue", "dnd5e-travel")
"""Built-in packs that others build on, and that are not games by themselves."""

_MEANT = {"hours": "The time that an activity takes is its attempt_hours."}
_SIGNS = ("extends", *Rules.model_fields)
"""Keys that show a file to be meant as a pack."""


@dataclass(frozen=True)
class PackLayer:
    """One file's share of the rules."""

    file: str
    tables: TomlTable
    built_in: bool = False
    credit: str = ""
    path: Path | None = field(default=None, compare=False)
    """Where the user's own pack file is, whatever the current folder."""
    text: str = field(default="", compare=False, repr=False)
    """What that file held when it was read."""

    @property
    def built_in_name(self) -> str:
        """Empty for a user's own file."""
        return self.file.removeprefix(BUILT_IN) if self.built_in else ""


@dataclass(frozen=True)
class Pack:
    """A set of rules, with the file and origin of each part."""

    name: str
    title: str = ""
    layers: tuple[PackLayer, ...] = ()
    tables: Document = field(default_factory=dict)
    """The layers merged, as written."""
    files: dict[str, str] = field(default_factory=dict)
    """The last file to write at or under each key path."""
    origins: dict[str, str] = field(default_factory=dict)
    """The origin of each value, by the key path of its number."""
    moved: frozenset[Declaration] = frozenset()
    """The built-in declarations that are kept as `common_NAME`, as the user's have their keys."""
    season_words: tuple[str, ...] = ()
    """Its seasons, and those that they replaced, which rules beneath may still speak of."""
    outdated_seasons: bool = False
    """Whether its months have been replaced since its seasons were given."""

    @cached_property
    def rules(self) -> Rules:
        def place(keys: Keys) -> Place:
            return self.place(*(key + 1 if isinstance(key, int) else key for key in keys))

        return validated(Rules, self.tables, place, lambda key: _MEANT.get(key, ""))

    @cached_property
    def calendar(self) -> Calendar:
        return calendars.built(self.rules.calendar, partial(self.place, "calendar"))

    @cached_property
    def seasons(self) -> calendars.Seasons:
        """When its seasons begin. Any from an earlier calendar must name this one's months."""
        given, place = self.rules.seasons, partial(self.place, "seasons")
        if self.outdated_seasons:
            with suppress(ScenarioError):
                if all(isinstance(first, str) for first in given.values()):
                    return calendars.Seasons(given, self.calendar, place)
            raise self.place("calendar").error(
                "has its own months, so a trip with a `start` needs the day on which each season "
                f'begins. Add [seasons], with lines such as winter = "{self.calendar.months[0]}".'
            )
        return calendars.Seasons(given, self.calendar, place)

    @cached_property
    def outline(self) -> str:
        """What the user's files say, apart from events' chances, in which cells may differ."""
        layers = [(layer.file, _without_chances(layer.tables)) for layer in self.layers]
        return repr([(f, tables) for f, tables in layers if tables and not f.startswith(BUILT_IN)])

    @cached_property
    def mentioned(self) -> Counter[str]:
        """How often its formulas and scripts mention each name."""
        return mentions(without_labels(self.tables))

    @cached_property
    def own_mentions(self) -> Counter[str]:
        """How often the user's own files among its layers mention each name."""
        return mentions([without_labels(tables) for tables in self._written(built_in=False)])

    def _written(self, built_in: bool) -> list[Mapping[str, TomlValue]]:
        return [layer.tables for layer in self.layers if layer.built_in == built_in]

    @cached_property
    def inherited(self) -> dict[Declaration, TomlValue]:
        """What its built-in layers declare."""
        return declarations(self._written(built_in=True))

    @cached_property
    def own(self) -> frozenset[Declaration]:
        """What the user's own files among its layers declare, besides overrides."""
        return self.own_among(declarations(self._written(built_in=False)))

    def own_among(self, given: Iterable[Declaration]) -> frozenset[Declaration]:
        return frozenset(each for each in given if not overrides(each, self.inherited, self.moved))

    @cached_property
    def by_share(self) -> list[str]:
        """The built-in tables of bands that its rules look a share from 0 to 1 up in."""
        tables = {name: value for (_, name), value in self.inherited.items() if type(value) is dict}
        banded = {name: table["bands"] for name, table in tables.items() if "bands" in table}
        return [
            self.key_of(name)
            for name, bands in banded.items()
            if all(not isinstance(start, str) and 0 <= start <= 1 for start, _ in bands)
        ]

    def key_of(self, name: str) -> str:
        """The key under which a built-in pack's name is kept."""
        return qualified(name) if self.moved and any(name == n for _, n in self.moved) else name

    def party_key(self, name: str) -> str:
        """How `[party]` gives a built-in key, which the user's own rules may have taken."""
        taken = any(Declaration(section, name) in self.own for section in PARTY_KEYS)
        return qualified(name) if taken else name

    @cached_property
    def _built_in_texts(self) -> set[tuple[str, str]]:
        """Each text of its built-in layers, with the name that it stands under in its section."""
        parts = (part for layer in self.layers if layer.built_in for _, part in _by_origin(layer))
        tables = (fields.table_at(part, section) for part in parts for section in part)
        return {(name, text) for each in tables for name in each for text in texts_in(each[name])}

    def is_built_in(self, place: Place, text: object, in_table: bool = False) -> bool:
        """Whether a built-in pack wrote some text. An entry's place is that of its whole table."""
        if not (isinstance(text, str) and (in_table or place.file.startswith(BUILT_IN))):
            return False
        name = place.key.partition(".")[2].partition(".")[0].removeprefix(QUALIFIER)
        return (name, text) in self._built_in_texts

    @cached_property
    def named(self) -> TomlTable:
        """Its named formulas and values."""
        return {**self.rules.formulas, **self.rules.values}

    @cached_property
    def in_use(self) -> set[str]:
        """The names that its rules lead to, by way of any named formulas."""
        rules = {
            key: part for key, part in self.tables.items() if key not in ("values", "formulas")
        }
        return leading_from(mentions(without_labels(rules)), self.named)

    @cached_property
    def needs_read(self) -> dict[str, set[str]]:
        """The names that each stock's need depends on, if a scenario changes none of them."""
        stocks = self.rules.stocks.items()
        return {name: leading_from(mentions(stock.need), self.named) for name, stock in stocks}

    @cached_property
    def gear(self) -> list[str]:
        """The gear that its rules ask about."""
        texts = "\n".join(str(text) for _, text in leaves(self.tables))
        return sorted(set(re.findall(r"'(\w+)' (?:not )?in gear", texts)))

    @cached_property
    def own_keys(self) -> dict[type[fields.Model], set[str]]:
        """The built-in keys of a party or a member that it has taken for things of its own."""
        return taken_keys(self.own)

    @cached_property
    def choices(self) -> list[str]:
        """The names of the values that orders' options choose from."""
        activities = self.rules.activities.values()
        among = (option.among for activity in activities for option in activity.options.values())
        return [name for name in among if isinstance(name, str)]

    @property
    def credits(self) -> list[str]:
        return [layer.credit for layer in reversed(self.layers) if layer.credit]

    @property
    def is_current(self) -> bool:
        """Whether its files still hold what they held when they were read."""
        try:
            own = ((layer.path, layer) for layer in self.layers)
            return all(read_text(path, Place(at.file)) == at.text for path, at in own if path)
        except ScenarioError:
            return False

    def is_called(self, name: str) -> bool:
        """Whether a name, or the path of a file, means this pack."""
        return word(self.name) in (word(name), word(Path(name).stem))

    def place(self, *keys: object) -> Place:
        """Where the rules at a key path were written."""
        path = ".".join(map(str, keys))
        return Place(_nearest(self.files, path) or self.layers[-1].file, path)

    def origin(self, path: str) -> str:
        """Where the number at a key path comes from: one of ORIGINS."""
        return _nearest(self.origins, path) or "yours"

    def with_layer(self, layer: PackLayer) -> "Pack":
        """This pack with another layer on top. Tables merge, apart from seasons and a calendar."""
        tables, files, origins = self.tables, dict(self.files), dict(self.origins)
        seasons, parts = self.season_words, list(_by_origin(layer))
        outdated = self.outdated_seasons
        spelling = Spelling([tables, *(written for _, written in parts)])
        for origin, written in parts:
            part = (
                making_way(written, self.moved)
                if layer.built_in
                else migration.rehomed(spelling.respelled(written), tables)
            )
            part = completed(part, tables)
            tables = merged(tables, part)
            if fields.within(part, ("calendar", "months")):
                tables["calendar"], outdated = part["calendar"], True
            if isinstance(own_seasons := part.get("seasons"), dict):
                tables["seasons"], outdated = own_seasons, False
                seasons = tuple(dict.fromkeys([*own_seasons, *seasons]))
            for path, _ in leaves(part):
                origins[path] = origin
                while path:
                    files[path] = layer.file
                    path = path.rpartition(".")[0]
        layers = (*self.layers, layer)
        return replace(
            self,
            layers=layers,
            tables=tables,
            files=files,
            origins=origins,
            season_words=seasons,
            outdated_seasons=outdated,
        )

    def giving_way_to(self, tables: TomlTable) -> "Pack":
        """This pack, with the keys free that some tables or its own files need for their names."""
        files, layers = [tables, *self._written(built_in=False)], self.layers
        inherited = self.inherited
        if amounts := kept_as_stocks(inherited, files):
            layers = tuple(
                replace(layer, tables=with_stocks(layer.tables, amounts))
                if layer.built_in
                else layer
                for layer in layers
            )
            inherited = declarations(layer.tables for layer in layers if layer.built_in)
        moved = displaced(inherited, files)
        if moved <= self.moved and not amounts:
            return self
        empty = Pack(self.name, self.title, moved=self.moved | moved)
        return reduce(Pack.with_layer, layers, empty)

    def sharing(self, other: "Pack") -> "Pack":
        """This pack, made of another's tables and checked rules wherever they are alike."""
        pack = replace(self, tables=shared(self.tables, other.tables))
        with suppress(ValueError, KeyError):  # `rules` then validates it all, and says why
            pack.__dict__["rules"] = revised(other.rules, other.tables, pack.tables)
        return pack


def _nearest(table: dict[str, str], path: str) -> str | None:
    while path and path not in table:
        path = path.rpartition(".")[0]
    return table.get(path)


def _without_chances(tables: Document) -> TomlTable:
    """An impossible chance stays, so that it is refused as soon as its own cell is compiled."""
    events = {name: dict(event) for name, event in tables.get("events", {}).items()}
    for event in events.values():
        if isinstance(chance := event.get("chance", 1), str) or 0 <= chance <= 1:
            event.pop("chance", None)
    rest = {key: section for key, section in tables.items() if key != "events"}
    return rest | {f"events.{name}": event for name, event in events.items() if event}


def _by_origin(layer: PackLayer) -> Iterator[tuple[str, TomlTable]]:
    """A layer's tables, with the values under `[values.printed]` and the like set apart."""
    tables = fields.spelled(layer.tables, Place(layer.file))
    values = tables.get("values")
    if isinstance(values, dict):
        for origin in ORIGINS:
            if isinstance(values.get(origin), dict):
                yield origin, {"values": values.pop(origin)}
    yield "yours", tables


def merged(under: TomlTable, over: TomlTable) -> TomlTable:
    result = dict(under)
    for key, value in over.items():
        old = result.get(key)
        if isinstance(value, dict) and isinstance(old, dict) and _can_merge(old, value):
            result[key] = merged(old, value)
        else:
            result[key] = value
    return result


def _can_merge(under: TomlTable, over: TomlTable) -> bool:
    """Bands, or rows that are cut differently, make another table."""
    if ("bands" in over) != ("bands" in under):
        return False
    return over.keys() <= under.keys() or not has_rows(over | under)


def leaves(table: TomlTable, path: str = "") -> Iterator[tuple[str, TomlValue]]:
    """Each key path in a table that leads to something other than a table with entries."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{path}{key}.")
        else:
            yield f"{path}{key}", value


@cache
def built_in_names() -> tuple[str, ...]:
    """The games that ship with hardtack."""
    return tuple(sorted(path.stem for path in FOLDER.glob("*.toml") if path.stem not in PARTS))


def built_in_name(typed: str) -> str | None:
    return next((name for name in (*built_in_names(), *PARTS) if word(name) == word(typed)), None)


def pack_path(typed: str, folder: Path, asked_at: Place) -> Path:
    """The path that a file names. Merely looking at a network share would log in to it."""
    path = typed.strip().replace("\\", "/")
    if path.startswith(("//", "/??/")):
        raise asked_at.wrong(
            typed, "A pack cannot be named by a network path. Copy it beside the scenario."
        )
    return folder / path


@cache
def built_in(name: str) -> Pack:
    return _read(FOLDER / f"{name}.toml", BUILT_IN + name, ())


def find_pack(typed: str, folder: Path, asked_at: Place, chain: tuple[Path, ...] = ()) -> Pack:
    """A built-in pack by name, or a pack file by its path. `chain` is the files that extend it."""
    if name := built_in_name(typed):
        return built_in(name)
    path = pack_path(typed, folder, asked_at)
    if not os.path.isfile(path):
        beside = os.path.isfile(f"{path}.toml")
        hint = f'Did you mean "{typed}.toml"?' if beside else suggest(typed, built_in_names())
        raise asked_at.wrong(typed, f"There is no such built-in pack, and no file {path}. {hint}")
    if path.resolve() in chain:
        cycle = " -> ".join(each.name for each in (*chain, path))
        raise asked_at.wrong(typed, f"The packs extend each other: {cycle}. Break the cycle.")
    if len(chain) > limits.EXTENDS:
        raise asked_at.wrong(typed, f"Packs may build on each other {limits.EXTENDS} deep at most.")
    return _read(path, str(path), chain)


def _tables(text: str, place: Place) -> TomlTable:
    """A pack's tables. A scenario can name any file, so errors quote none that is not a pack."""
    foreign = place.error(f"is not a rule pack, which is TOML with some of: {', '.join(_SIGNS)}.")
    try:
        tables = fields.spelled(parse_toml(text, place), place)
    except ScenarioError:
        sign = rf"^[ \t\[]*({'|'.join(_SIGNS)})[ \t]*[]=.]"
        if text.strip() and not re.search(sign, text, re.IGNORECASE | re.MULTILINE):
            raise foreign from None
        raise
    if tables.keys() - Heading.model_fields.keys() and not any(
        get_close_matches(key[:100], _SIGNS, cutoff=0.85) for key in tables
    ):
        raise foreign
    return tables


def _read(path: Path, shown: str, chain: tuple[Path, ...]) -> Pack:
    place = Place(shown)
    text = read_text(path, place)
    tables = _tables(text, place)
    given = {key: tables.pop(key) for key in Heading.model_fields if key in tables}
    heading = validated(Heading, given, lambda keys: place / keys[0])
    if len(heading.extends) > limits.EXTENDS:
        raise (place / "extends").error(f"lists more than {limits.EXTENDS} packs.")
    for key, value in tables.items():
        if key not in Rules.model_fields:
            known = [*Rules.model_fields, *Heading.model_fields]
            raise unknown_key(place / key, value, known)
    ships = path.parent == FOLDER
    own = PackLayer(shown, tables, ships, heading.credit, None if ships else path.resolve(), text)
    bases = [] if own.built_in and path.stem == COMMON else [COMMON, *heading.extends]
    pack = Pack(path.stem, heading.title or path.stem)
    for base in dict.fromkeys(bases):
        found = find_pack(base, path.parent, place / "extends", (*chain, path.resolve()))
        for layer in found.layers:
            pack = pack if layer in pack.layers else pack.with_layer(layer)
    pack = pack if ships else pack.giving_way_to(tables)
    whole = pack.with_layer(own)
    if not own.built_in:
        refuse_unused_names(pack, whole, whole.mentioned, last=False)
    return whole
