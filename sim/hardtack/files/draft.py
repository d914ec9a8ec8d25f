"""A file's tables with `[under]` and any overrides applied, and validated, but not yet reviewed."""

import os.path
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from hardtack.errors import Place, ScenarioError, near, suggest
from hardtack.files import grid, paths
from hardtack.files.hints import belongs
from hardtack.files.labels import without_labels
from hardtack.files.pack import Pack, PackLayer, built_in_name, find_pack, merged, pack_path
from hardtack.files.pack_schema import Heading, Rules
from hardtack.files.precedence import NAMES, Declaration, with_own_keys
from hardtack.files.scenario_schema import Party, Trip
from hardtack.files.sharing import revised, shared
from hardtack.files.terrains import Spelling
from hardtack.files.toml import Document, TomlTable, TomlValue, located, read_toml
from hardtack.files.validation import unknown_key, validated
from hardtack.files.weights import completed
from hardtack.language.dates import Calendar
from hardtack.language.mentions import mentions, with_called
from hardtack.language.syntax import Node
from hardtack.language.words import qualified, word
from hardtack.map.graph import Graph
from hardtack.map.sketch import Sketch

RULE_SECTIONS = tuple(key for key in Rules.model_fields if key != "values")
_RULE_SECTIONS = frozenset(RULE_SECTIONS)


@dataclass(frozen=True)
class ScenarioSource:
    """A scenario as it was given, with the pack files that it has needed so far."""

    tables: Document
    file: str
    folder: Path
    processes: tuple[Callable[..., object], ...] = ()
    packs: dict[str, Pack] = field(default_factory=dict, compare=False)
    path: Path | None = None
    """Where its file is, if it has one, whatever the current folder."""
    sketches: dict[Hashable, Sketch] = field(default_factory=dict, compare=False)
    graphs: dict[Hashable, Graph] = field(default_factory=dict, compare=False)
    """The maps that it has needed so far, as read and as graphs. `files.maps` fills both."""
    _with_sections: dict[str, tuple[Pack, Pack]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, given: str | Path | Mapping[str, object]) -> "ScenarioSource":
        if not isinstance(given, Mapping | str | Path):
            raise Place("scenario").wrong(given, "Give a file's path, or a dict of its tables.")
        file = "scenario" if isinstance(given, Mapping) else str(located(given))
        tables = given if isinstance(given, Mapping) else read_toml(Path(file), file)
        tables = paths.tidied(grid.plain(tables, Place(file)), Place(file))
        if _is_a_pack(tables):
            raise Place(file).error(
                "is a pack of rules, not a scenario: it has no party or route. Check it with "
                "`hardtack rules`, or play it by naming it as a scenario's `rules`."
            )
        path = None if isinstance(given, Mapping) else Path(file).resolve()
        return cls({"name": Path(file).stem, **tables}, file, Path(file).parent, path=path)

    @cached_property
    def mentioned(self) -> Counter[str]:
        """How often its tables mention each name."""
        return mentions(without_labels(self.tables))

    def pack(self, rules: object) -> Pack:
        """The pack that `rules` names, as it is on disk now."""
        place = Place(self.file, "rules")
        if not isinstance(rules, str):
            raise place.wrong(rules, "It must be a pack's name or a file's path, in quotes.")
        if rules not in self.packs or not self.packs[rules].is_current:
            self.packs[rules] = find_pack(rules, self.folder, place).giving_way_to(self.tables)
        return self.packs[rules]

    def rules_for(self, name: str) -> str | None:
        """The built-in pack or pack file that the name of an `[under]` section means, if any."""
        path = pack_path(name, self.folder, Place(self.file, "under"))
        files = (name + end for end in ("", ".toml") if os.path.isfile(f"{path}{end}"))
        return built_in_name(name) or next(files, None)

    def with_sections(self, pack: Pack, sections: TomlTable, like: Pack) -> Pack:
        """A pack with the scenario's own rule sections on top, sharing what it can with `like`."""
        if not sections:
            return pack
        key = repr(([layer.file for layer in pack.layers], sections))
        if key not in self._with_sections or self._with_sections[key][0] is not pack:
            layered = pack.giving_way_to(sections).with_layer(PackLayer(self.file, sections))
            self._with_sections[key] = pack, layered.sharing(like)
        return self._with_sections[key][1]


def _is_a_pack(tables: Document) -> bool:
    """Whether it has something of a pack's, and nothing that only a scenario has."""
    of_packs = {*Heading.model_fields, *_RULE_SECTIONS}
    of_scenarios = Trip.model_fields.keys() - {"values"}
    return not of_packs.isdisjoint(tables) and of_scenarios.isdisjoint(tables)


class Draft:
    """A scenario's tables, models and values, with the place where each was written."""

    tables: Document
    """The file's tables with `[under]` and the overrides applied."""
    trip: Trip
    pack: Pack
    """The pack that it names, with the scenario's own rule sections on top."""
    rules: Rules
    values: TomlTable
    """Every named value and formula."""
    calendar: Calendar
    start: int | None
    """The date of day 1, as a day of its calendar."""
    deadline: int | None
    """The last day on which a party may arrive, counting from day 1."""
    _under: TomlTable
    """The key paths that `[under]` sets for its pack."""
    _spelling: Spelling
    _sections: TomlTable
    """Those of its tables that are rules, as a pack has them."""
    _trip_tables: TomlTable
    """The rest, from which `trip` is made."""

    def __init__(
        self,
        source: ScenarioSource,
        overrides: Mapping[str, object] | None = None,
        base: Pack | None = None,
    ) -> None:
        self.source = source
        self.overrides = _key_paths(overrides or {}, Place(source.file))
        """The key paths set on top of the file."""
        rules = self.overrides.get("rules", source.tables.get("rules", "osr"))
        self.base = base or source.pack(rules)
        """The pack that it names."""
        self.map_files: dict[str, bytes] = {}
        """What its map's file held when it was read. `files.maps` fills it."""
        self._settle(self._applied(), None)

    def variant(self, overrides: Mapping[str, object]) -> Self:
        """This scenario with more key paths set. Setting `rules` or `map.file` reads it afresh.

        Whatever the change does not touch is the same object in both.
        """
        more = _key_paths(overrides, Place(self.file))
        new = object.__new__(type(self))
        new.source, new.overrides = self.source, paths.then(self.overrides, more)
        new.base = self.source.pack(more["rules"]) if "rules" in more else self.base
        new._spelling, new._under, tables = self._spelling, self._under, None
        if new.base is self.base and len(new.overrides) == len(self.overrides) + len(more):
            with suppress(ScenarioError):
                tables = self._with(self.tables, more, self.file)
        if not tables or tables.get("under") is not self.tables.get("under"):
            # The new paths undo or come before old ones, or have a mistake: start from the file.
            tables = new._applied()
        remapped = self.trip.map and any(
            paths.begins("map.file", path) for path, _ in paths.spelled_out(more)
        )
        new.map_files = {} if remapped else self.map_files
        new._settle(shared(tables, self.tables), None if remapped else self)
        return new

    def _applied(self) -> TomlTable:
        self._under = self.paths_under(self.base)
        speeds = {path: v for path, v in self._under.items() if paths.begins(path, "values.speed")}
        under = paths.applied({}, speeds, self._under_file, {})
        self._spelling = Spelling([self.base.tables, self.source.tables, under])
        tables = completed(self._spelling.respelled(self.source.tables), self.base.tables)
        tables = self._with(tables, self._under, self._under_file)
        return self._with(tables, self.overrides, self.file)

    def _with(self, tables: TomlTable, settings: TomlTable, file: str) -> TomlTable:
        settings = completed(self._spelling.respelled(settings), self.base.tables)
        return paths.applied(tables, settings, file, self.base.rules.values)

    def _settle(self, tables: TomlTable, like: Self | None) -> None:
        """Validates the tables, apart from what they share with those of `like`."""
        self.tables, self._trip_tables, self._sections = tables, tables, {}
        if not _RULE_SECTIONS.isdisjoint(tables):
            self._trip_tables = {
                key: value for key, value in tables.items() if key not in _RULE_SECTIONS
            }
            self._trip_tables = shared(self._trip_tables, like and like._trip_tables)
            self._sections = {key: tables[key] for key in RULE_SECTIONS if key in tables}
        akin = like if like and like.base is self.base else None
        if akin and shared(self._sections, akin._sections) is akin._sections:
            self.pack, self._sections = akin.pack, akin._sections
        else:
            similar = akin.pack if akin else self.base
            self.pack = self.source.with_sections(self.base, self._sections, similar)
        self.trip = self._trip(like)
        self.rules = self.pack.rules
        self.values = self._values(akin)
        self._read_dates(like)

    def _read_dates(self, like: Self | None) -> None:
        trip, self.calendar = self.trip, self.pack.calendar
        is_alike = like and like.trip.start is trip.start and like.trip.deadline is trip.deadline
        if like and is_alike and like.pack is self.pack:
            self.start, self.deadline = like.start, like.deadline
            return
        self.start = self._day("start") if trip.start else None
        if trip.deadline is None or isinstance(trip.deadline, int):
            self.deadline = trip.deadline
        else:
            last = self._day("deadline")
            if self.start is None:
                raise self.place("deadline").error(
                    "is a date, so the trip needs a `start` date too."
                )
            self.deadline = last - self.start + 1
        if trip.start or not self.pack.outdated_seasons:
            _ = self.pack.seasons  # any mistake in them is refused now

    def _day(self, key: str) -> int:
        given = getattr(self.trip, key)
        try:
            return self.calendar.day(given)
        except ValueError as remedy:
            raise self.place(key).wrong(given, str(remedy)) from None

    def last_day(self, party: Party) -> int:
        """The party's own day on which it times out."""
        if self.deadline is None:
            return self.trip.max_days
        return min(self.trip.max_days, self.deadline - party.start_day + 1)

    def _trip(self, like: Self | None) -> Trip:
        if like and not (self.pack.own_keys or like.pack.own_keys):
            with suppress(ValueError, KeyError):  # validating it all then says what is wrong
                return revised(like.trip, like._trip_tables, self._trip_tables)
        own, home = self._trip_tables, partial(belongs, rules=self.base.rules)
        for key, value in own.items():
            if key not in Trip.model_fields:
                known = [*Trip.model_fields, *RULE_SECTIONS]
                hint = home(key) or near(key, known) or suggest(key, Trip.model_fields)
                raise unknown_key(self.place(key), value, known, hint)
        validate = partial(validated, Trip, path=lambda keys: self.place(*keys), home=home)
        if self.pack.own_keys:
            return with_own_keys(paths.copied(own), self.pack.own_keys, validate)
        return validate(own)

    def _values(self, like: Self | None) -> TomlTable:
        own = self.trip.values
        if like is None or like.pack is not self.pack:
            return shared(merged(self.pack_values, own), like and like.values)
        if own is like.trip.values:
            return like.values
        values = merged(self.pack_values, own)
        for name in own:
            values[name] = shared(values[name], like.values.get(name))
        return values

    @property
    def name(self) -> str:
        return self.trip.name

    @property
    def file(self) -> str:
        return self.source.file

    @cached_property
    def own(self) -> frozenset[Declaration]:
        """What the user's files declare. In their text, these hide any built-in names."""
        values = (
            Declaration("values", name) for name in self.trip.values.keys() - self.pack_values
        )
        return self.pack.own.union(values)

    @property
    def pack_values(self) -> TomlTable:
        return self.pack.named

    @property
    def functions(self) -> list[Callable[..., object]]:
        """The Python functions and processes that take part."""
        parties = self.trip.party
        policies = [each for party in parties for order in party.orders for each in order.functions]
        policies += [party.eat for party in parties if callable(party.eat)]
        return [*policies, *self.source.processes]

    @property
    def code(self) -> list[str]:
        """The names of those functions. It is empty if no Python takes part."""
        return [getattr(each, "__name__", type(each).__name__) for each in self.functions]

    def with_called(self, script: str) -> Node:
        """A script, with all the named scripts and rows of tables that it may lead to."""
        scripts = {name: each.script for name, each in self.rules.scripts.items()}
        return with_called(script, self.values | scripts)

    def place(self, *keys: object) -> Place:
        """The place of a series of table keys and list positions."""
        return self.place_of(paths.path_of(self.tables, keys))

    def place_of(self, path: str) -> Place:
        """The place of a key path, which is under a pack if that is where it was last set."""

        def is_set_by(settings: TomlTable) -> bool:
            return any(paths.begins(path, start) for start in settings)

        is_under = is_set_by(self._under) and not is_set_by(self.overrides)
        return Place(self._under_file if is_under else self.file, path)

    @property
    def _under_file(self) -> str:
        return f"{self.file} [under.{self.base.name}]"

    def value_place(self, name: str, *keys: str) -> Place:
        """Where a named value, or an entry of one, was written."""
        if _within(self.trip.values, name, *keys) is not None:
            return self.place_of(".".join(["values", name, *keys]))
        return self.pack.place("values" if name in self.rules.values else "formulas", name, *keys)

    def built_in_name(self, name: str) -> str:
        """How a formula in the scenario says a built-in name, which the user may have taken."""
        return qualified(name) if any(Declaration(at, name) in self.own for at in NAMES) else name

    def built_in_value(self, name: str) -> TomlValue | None:
        """A built-in pack's value with any changes, whatever else the user has called so."""
        return self.values.get(self.pack.key_of(name))

    def origin(self, path: str) -> str:
        """Where the setting at a key path comes from: printed, ruling, ours or yours."""
        own = _within({"values": self.trip.values}, *path.split("."))
        return self.pack.origin(path) if own is None else "yours"

    def under(self, pack: Pack) -> TomlTable:
        """A pack's `[under]` section, as the file has it."""
        sections = self.source.tables.get("under", {})
        if not (isinstance(sections, dict) and all(isinstance(s, dict) for s in sections.values())):
            raise Place(self.file, "under").wrong(sections, "Write it as [under.PACK] tables.")
        names = [name for name in sections if pack.is_called(name)]
        if len(names) > 1:
            raise Place(self.file, "under").error(f"has both {' and '.join(names)}. Keep one.")
        return sections[names[0]] if names else {}

    def paths_under(self, pack: Pack) -> TomlTable:
        """The key paths and values that apply only under a pack."""
        under = completed(self.under(pack), pack.tables)
        found = {paths.tidy(path): value for path, value in paths.spelled_out(under)}
        for path, value in paths.spelled_out(self.overrides):
            keys = paths.split(path)
            if len(keys) > 2 and word(keys[0]) == "under" and pack.is_called(keys[1]):
                found = paths.then(found, {paths.tidy(".".join(keys[2:])): value})
        for path in found:
            if path == "rules" or paths.begins(path, "under"):
                raise Place(self.file, f"under.{pack.name}.{path}").error("cannot be set there.")
        return found


def _key_paths(given: object, place: Place) -> TomlTable:
    if not isinstance(given, Mapping):
        raise (place / "overrides").wrong(given, 'Give a dict, such as {"party.rations": 12}.')
    return {paths.tidy(path): value for path, value in grid.plain(given, place).items()}


def _within(table: TomlValue | None, *keys: str) -> TomlValue | None:
    """As `fields.within`, but a list or a single value stands for all that a path goes on to."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else table
    return table
