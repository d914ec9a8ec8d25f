"""Checks of a scenario's `[values]`: each must have the pack's form, and be of use to some rule."""

from collections.abc import Collection, Mapping, Sequence
from math import inf
from typing import NamedTuple

from hardtack.errors import ScenarioError, everyday, near, show, suggest
from hardtack.files.check_cache import CheckCache, SetAside
from hardtack.files.checker import Checker, Mentions, ReviewContext
from hardtack.files.draft import Draft
from hardtack.files.hints import belongs
from hardtack.files.land import stretches_of
from hardtack.files.pack import built_in, built_in_names
from hardtack.files.scenario_schema import Trip
from hardtack.files.terrains import TERRAINS
from hardtack.files.toml import Keys, TomlTable, TomlValue
from hardtack.language.mentions import leading_from, mentions, table_keys
from hardtack.language.rows import is_rows, label_of, span
from hardtack.language.syntax import bare_word
from hardtack.language.terrains import akin_to, everyday_names
from hardtack.language.words import word
from hardtack.map.graph import Graph

GEAR_LB = "gear_lb"
"""The table of what each item of gear weighs, which the load reads without any formula."""


def form(value: object) -> str:
    if isinstance(value, dict):
        return "bands" if is_rows(value) else "a table"
    return "a list" if isinstance(value, list) else "a single number, formula or word"


class _TableWords(NamedTuple):
    """A named value without its numbers. Only a table has any words."""

    top_keys: set[str]
    keys: set[str]
    """At every depth."""
    entries: set[str]


class _Vocabulary(NamedTuple):
    """The words that the rest of the scenario has, against which a table's keys are checked."""

    on_trip: set[str]
    """Its terrains, kinds of food and gear."""
    tables: dict[str, _TableWords]
    """Of each value that the scenario gives as a table, with the pack's entries."""


def _words_of(_: Keys, value: TomlValue) -> _TableWords:
    if not isinstance(value, dict) or is_rows(value):
        return _TableWords(set(), set(), set())
    entries = list(table_keys(value))
    given = {word(entry) for _, entry in entries if isinstance(entry, str)}
    return _TableWords(set(value), {path[-1] for path, _ in entries}, given)


def review_values(
    scenario: Draft,
    context: ReviewContext,
    cache: CheckCache,
    mentioned: Mentions,
    hex_map: Graph | None,
) -> None:
    own, vocabulary = scenario.trip.values, None
    if tables := [name for name, value in own.items() if isinstance(value, dict)]:
        words = {name: cache.run(_words_of, (name,), scenario.values[name]) for name in tables}
        vocabulary = cache.interned(
            "vocabulary", _Vocabulary(_words_on(scenario.trip, hex_map), words)
        )
    checks = _ValueChecks(scenario, context, cache)
    cache.run(checks.values, ("values",), own, scenario.values, mentioned, vocabulary)


def _words_on(trip: Trip, hex_map: Graph | None) -> set[str]:
    words = set[str]()
    for party in trip.party:
        words.update(each.terrain for each in stretches_of(trip, party))
        words.update(party.food_lb, party.gear)
    if hex_map:
        words.update([ground.terrain for ground in hex_map.grounds])
    return words


class _ValueChecks(Checker):
    """Refuses a value that would be ignored, or notes one that is meant for another pack."""

    def values(
        self,
        _: Keys,
        own: TomlTable,
        in_force: TomlTable,
        mentioned: Mentions,
        vocabulary: _Vocabulary | None,
    ) -> None:
        for name, value in own.items():
            needed = vocabulary if isinstance(value, dict) else None
            self.run(self._value, (name,), value, mentioned, needed)
        for name in self.pack.by_share:
            is_read = mentioned.own[name] or self.base.own_mentions[name]
            if not is_read:
                self.run(self._by_share, (name,), in_force[name])

    def _by_share(self, keys: Keys, table: TomlValue) -> None:
        """Refuses rows in pounds or percentages, of which a share could only reach the first."""
        name = str(keys[0])
        if not (isinstance(table, dict) and is_rows(table)):
            return
        labels = [row[0] for row in table["bands"]] if "bands" in table else map(label_of, table)
        ends = [end for each in filter(None, map(span, labels)) for end in each if abs(end) < inf]
        if any(end > 2 for end in ends) and not any(0 < end < 1 for end in ends):
            pounds = f' For pounds, add load = "{name}[ceil(load)]" under [march].'
            raise self.value_place(name).error(
                f"has rows up to {max(ends):g}, but goes by a share from 0 to 1. Half is 0.5, "
                f"as in {name}.bands = [[0, 1], [0.5, 0.75]].{pounds if 'load' in name else ''}"
            )

    def _value(
        self, keys: Keys, value: TomlValue, mentioned: Mentions, vocabulary: _Vocabulary | None
    ) -> None:
        name, pack, has_code = str(keys[0]), self.pack, self.context.has_code
        if name in pack.named:
            self._override((name,), value, pack.named[name], mentioned, vocabulary)
            used = has_code or name in pack.in_use or name == pack.key_of(GEAR_LB)
            if not (used or name in leading_from(mentioned.own, self.base.named)):
                self.note(f'No rule in {pack.name} uses the value "{name}", so it has no effect.')
        elif not has_code:
            by_itself = 0 if isinstance(value, float) else mentions(value)[name]
            if mentioned.times(name) <= by_itself:
                self._unused(name, value, mentioned)

    def _unused(self, name: str, value: TomlValue, mentioned: Mentions) -> None:
        if not any(name in pack.rules.values for pack in self.other_packs):
            owners = [game for game in built_in_names() if name in built_in(game).rules.values]
            if owners:
                hint = f"It belongs to {owners[0]}: put it in [under.{owners[0]}]."
            else:
                undefined = mentioned.own.keys() - self.value_names
                hint = belongs(name, self.rules) or near(name, [*self.pack.named, *undefined])
            hint = hint or "Use it in a formula, or remove it."
            raise self._wrong((name,), value, f"No formula uses that name. {hint}")
        self.note(f'{self.base.name} has no value "{name}", so it is ignored.')
        self.cache.add(SetAside(("values", name), ignored=False, borrowed=True))

    def _override(
        self,
        keys: tuple[str, ...],
        value: TomlValue,
        old: TomlValue,
        mentioned: Mentions,
        vocabulary: _Vocabulary | None,
    ) -> None:
        """A new value must have the old one's form, and a new key must mean something."""
        table = value if isinstance(value, dict) and not is_rows(value) else None
        if table and not isinstance(old, dict | list):
            # It is looked up by itself, by season or terrain, wherever its value is needed.
            for known in (self.pack.season_words, self._terrain_words):
                if any(key in known for key in table):
                    for key, entry in table.items():
                        if key not in (*known, "otherwise"):
                            raise self._wrong((*keys, key), entry, suggest(key, known))
                        self._override((*keys, key), entry, old, mentioned, vocabulary)
                    return
        if form(value) != form(old):
            raise self._wrong(keys, value, f"The pack has {form(old)} here. Give the same.")
        if isinstance(old, float) and (isinstance(value, bool) or self._is_word(keys, value)):
            remedy = 'It must be a number or a formula, such as 12, "1d6" or "1 * day".'
            raise self._wrong(keys, value, remedy)
        if isinstance(value, list) and isinstance(old, list) and value != old:
            words = self._fixed_words(old)
            for item in value:
                if words and item not in words:
                    raise self._wrong(keys, item, suggest(item, words))
        if table and isinstance(old, dict) and vocabulary:
            for key, entry in table.items():
                if key in old:
                    self._override((*keys, key), entry, old[key], mentioned, vocabulary)
            if new := {k: v for k, v in table.items() if k not in old and k != "otherwise"}:
                old_keys = [key for key in old if key != "otherwise"]
                self._additions(keys, new, old_keys, mentioned, vocabulary)

    def _is_word(self, keys: tuple[str, ...], value: TomlValue) -> bool:
        """In a table, a lone name is a word unless it is a named value."""
        name = bare_word(value) if isinstance(value, str) and len(keys) > 1 else None
        return name is not None and name not in self.value_names

    def _wrong(self, keys: tuple[str, ...], value: TomlValue, remedy: str) -> ScenarioError:
        return self.place("values", *keys).wrong(value, remedy)

    def _additions(
        self,
        keys: tuple[str, ...],
        new: TomlTable,
        old: list[str],
        mentioned: Mentions,
        vocabulary: _Vocabulary,
    ) -> None:
        are_terrains = keys == (TERRAINS,)
        tables = {name: _words_of((), value) for name, value in self.pack.named.items()}
        tables |= vocabulary.tables
        fixed = None if are_terrains else self._fixed_words(old)
        wanted = set(fixed or self._likely_keys(keys[0], old, tables, mentioned, vocabulary))
        unknown = [key for key in new if key not in wanted]
        for key in unknown:
            hint = everyday(key, old)
            if not are_terrains or (near(key, old) and not (hint or akin_to(key))):
                hint = hint or near(key, old) or near(key, wanted) or suggest(key, old or wanted)
                raise self._wrong((*keys, key), new[key], f"Nothing looks up that key. {hint}")
        if are_terrains:
            for key in new:
                self._note_lookalike(key, old, tables)
        if unknown:
            self.note(f"No leg has the new terrain {', '.join(map(show, unknown[:8]))}.")

    def _note_lookalike(self, new: str, old: list[str], tables: Mapping[str, _TableWords]) -> None:
        """Notes a new terrain whose name is an everyday one for a terrain that the pack has."""
        ours = akin_to(new)
        lacking = [n for n, t in tables.items() if ours in t.top_keys and new not in t.top_keys]
        if ours in old and lacking:
            self.note(
                f'speed.{new} makes "{new}" a terrain of its own, which does not take the '
                f"figures of {ours} in {', '.join(lacking)}. If they are one, set speed.{ours}."
            )

    @property
    def _terrain_words(self) -> list[str]:
        return [*self.context.terrains, *everyday_names(self.context.terrains)]

    def _fixed_words(self, words: Sequence[object]) -> Collection[str] | None:
        """All the terrains, seasons or waters, if these are some of them."""
        sets = (self._terrain_words, self.pack.season_words, self.rules.waters)
        return next((each for each in sets if words and all(w in each for w in words)), None)

    def _likely_keys(
        self,
        table: str,
        old_keys: list[str],
        tables: Mapping[str, _TableWords],
        mentioned: Mentions,
        vocabulary: _Vocabulary,
    ) -> set[str]:
        """The words that could be a key of a table, because something else has them."""
        others = [words for name, words in tables.items() if name != table]
        groups = [group for other in others for group in (other.keys, other.entries)]
        akin = [group for group in groups if old_keys and group >= set(old_keys)]
        if akin and table != TERRAINS:
            return set[str]().union(*akin, mentioned.own)
        own = _words_of((), self.pack.named[table]).keys
        words = (*self.pack.season_words, *self.rules.waters)
        return vocabulary.on_trip.union(own, mentioned.all, words, *(each.keys for each in others))
