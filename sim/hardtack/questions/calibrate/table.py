"""Tables by terrain and season: the one that is wanted, and the one that is filled in."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import inf

from hardtack.errors import Place, suggest
from hardtack.files import joint_paths, paths
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue, is_number
from hardtack.language.terrains import everyday_names
from hardtack.language.words import number, word
from hardtack.questions.shared.parameters import tidy

TableKey = tuple[tuple[str, str], ...]
"""One place in a table, such as `(("terrain", "woods"), ("season", "fall"))`."""

_REST = "otherwise"


def _figure(given: TomlValue) -> float:
    """A number, or a percentage as a share."""
    if isinstance(given, str) and given.strip().endswith("%"):
        return number(given.strip()[:-1]) / 100
    return number(given)


def _tidied(value: TomlValue) -> TomlValue:
    if isinstance(value, dict):
        return {key: _tidied(entry) for key, entry in value.items()}
    return tidy(value) if isinstance(value, float) else value


class TableLayout:
    """The entries of a scenario's named value, by terrain, season or both."""

    def __init__(self, scenario: Scenario, key: str, by: Sequence[str]) -> None:
        self.words = {
            "terrain": list(scenario.review.terrains),
            "season": list(scenario.rules.seasons),
        }
        for each in by:
            if word(str(each)) not in self.words:
                raise scenario.place_of("by").wrong(each, 'Give "terrain", "season" or both.')
        self.by = [each for each in self.words if each in map(word, by)]
        self.entries = self._entries(self.by)
        self._sign, (path, *others) = joint_paths.sign_of(key), joint_paths.paths_of(key)
        section, *names = map(word, paths.split(path))
        self._place = scenario.place_of(key)
        if section != "values" or len(names) != 1 or others:
            raise self._place.error(
                "is not a whole named value, such as values.hunt_target. For others, use solve."
            )
        if names[0] not in scenario.values:
            raise self._place.error(f"is no value. {suggest(names[0], scenario.values)}")
        self._everyday = everyday_names(scenario.review.terrains)
        self.name, self.key = names[0], f"values.{names[0]}"
        old = scenario.values[self.name]
        self._old = self._respelled(old) if isinstance(old, Mapping) else old

    def _entries(self, by: Sequence[str]) -> list[TableKey]:
        return list(product(*([(each, name) for name in self.words[each]] for each in by)))

    def _respelled(self, table: Mapping[str, TomlValue]) -> Mapping[str, TomlValue]:
        """A table by terrain or season, with the rules' own names for terrains."""
        new = {
            self._everyday.get(word(key), key): (
                self._respelled(entry) if isinstance(entry, Mapping) else entry
            )
            for key, entry in table.items()
        }
        return new if len(new) == len(table) else table

    def _keyed_by(self, table: Mapping[str, object], among: Sequence[str]) -> str | None:
        keys = {*map(word, table)} - {_REST}
        return next((each for each in among if keys <= {*self.words[each]}), None)

    def wanted(self, given: TomlValue, place: Place, fixed: TableKey = ()) -> dict[TableKey, float]:
        """The figure for each entry that has one, from one figure or a table of them."""
        if not isinstance(given, Mapping):
            figure = place.checked(_figure, given)
            return {entry: figure for entry in self.entries if {*fixed} <= {*entry}}
        given = self._respelled(given)
        free = [each for each in self.by if each not in dict(fixed)]
        if not (by := self._keyed_by(given, free)):
            known = [name for each in free for name in self.words[each]]
            odd = next((key for key in given if word(key) not in (*known, _REST)), None)
            if odd is None:
                raise place.error("mixes terrains and seasons. Nest one table in the other.")
            missing = next((each for each, own in self.words.items() if word(odd) in own), None)
            hint = f'Give each {missing} once, and put "{missing}" in `by`.'
            raise (place / odd).error(f"is no entry. {hint if missing else suggest(odd, known)}")
        found: dict[TableKey, float] = {}
        keys = {word(key): key for key in given}
        for name in self.words[by]:
            if key := keys.get(name) or keys.get(_REST):
                found |= self.wanted(given[key], place / key, (*fixed, (by, name)))
        return found

    def filled(self, chosen: Mapping[TableKey, TomlValue]) -> TomlValue:
        """The named value with some entries changed. The entry `()` stands for all of them."""
        if not chosen:
            return _tidied(self._old)
        return self._fill(self._old, list(chosen.items()), list(self.words))

    def replacing(self, chosen: Mapping[TableKey, TomlValue]) -> TomlTable:
        """The key paths that put `filled` in place of the scenario's own value, as pasting does."""
        return {self.key: {}, **dict(paths.spelled_out({self.key: self.filled(chosen)}))}

    def _fill(
        self, old: TomlValue | None, chosen: list[tuple[TableKey, TomlValue]], free: list[str]
    ) -> TomlValue:
        """Part of the value, in which the ways of dividing it that are `free` are yet to come."""
        table: Mapping[str, TomlValue]
        if isinstance(old, dict):
            by, table = self._keyed_by(old, free), old
            if not by:
                raise self._place.error("is not a table by terrain or season. Use solve on it.")
        else:
            by = next((by for by in free if by in dict(chosen[0][0])), None)
            table = {} if old is None else {_REST: old}
            if not by:
                return self._set(old, chosen[0][1])
        rest, new = [each for each in free if each != by], {}
        for name in self.words[by]:
            own = [(entry, got) for entry, got in chosen if dict(entry).get(by, name) == name]
            if own:
                new[name] = self._fill(table.get(name, table.get(_REST)), own, rest)
            elif name in table:
                new[name] = _tidied(table[name])
        if _REST in table and len(new) < len(self.words[by]):
            new[_REST] = _tidied(table[_REST])
        if not isinstance(old, dict) and len(set(map(repr, new.values()))) == 1:
            return next(iter(new.values()))
        return new

    def _set(self, old: TomlValue | None, value: TomlValue) -> TomlValue:
        """An entry's new content: the value, or with a sign, the old content moved by it."""
        if not self._sign:
            return value
        by = self._place.checked(number, value)
        new = None if old is None else joint_paths.shifted(old, self._sign, by)
        if new is None:
            raise self._place.error(f"has an entry with no number for {self._sign} to move.")
        return _tidied(new)

    def _held(self, value: TomlValue | None, at: dict[str, str]) -> list[TomlValue | None]:
        """What a value has for some terrain or season, or both."""
        if not (isinstance(value, dict) and (by := self._keyed_by(value, list(self.words)))):
            return [tidy(value) if isinstance(value, float) else value]
        inner = (
            value.get(name, value.get(_REST)) for name in self.words[by] if at.get(by, name) == name
        )
        return [each for part in inner for each in self._held(part, at)]

    def now(self, entry: TableKey, value: TomlValue | None = None) -> TomlValue | None:
        """What an entry holds, if that is one thing."""
        first, *others = self._held(self._old if value is None else value, dict(entry))
        return first if all(each == first for each in others) else None

    def unchanged(self, entry: TableKey) -> TomlValue | None:
        """The value that leaves an entry as it is, if there is one."""
        return {"+": 0, "*": 1}[self._sign] if self._sign else self.now(entry)

    def change(self, entry: TableKey, value: TomlValue) -> float:
        """How far a value would move an entry."""
        olds = [self.unchanged(entry)] if self._sign else self._held(self._old, dict(entry))
        numbers = [old for old in olds if is_number(old)]
        if is_number(value) and len(numbers) == len(olds):
            return abs(value - sum(numbers) / len(numbers))
        return 0 if value in olds else inf

    def cells(self, value: TomlValue) -> list[dict[str, str]]:
        """A new value in rows of text: by `by`, or by both if it differs within those entries."""
        several = any(len({*map(repr, self._held(value, dict(e)))}) > 1 for e in self.entries)
        entries = self._entries(list(self.words)) if several else self.entries
        held = ((entry, self.now(entry, value)) for entry in entries)
        return [{**dict(entry), "value": str(got)} for entry, got in held if got is not None]
