"""Key paths, such as `party.members.Ada.skills.hunt`: reading, writing and naming them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

from hardtack import limits
from hardtack.errors import Place, near, suggest
from hardtack.files import fields
from hardtack.files.facts import first_required, lists_of_tables
from hardtack.files.fields import key_words, split
from hardtack.files.pack import merged
from hardtack.files.scenario_schema import Party, Trip
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.words import label, word

V = TypeVar("V", bound=TomlValue)

LISTS = lists_of_tables(Trip) | lists_of_tables(Party)
"""Keys that hold a list of tables, with their models. A single table stands for a list of one."""

_HOLDING_PATHS = ("under", "sweep", "calibrate", "expect")
"""The sections whose keys are key paths or metrics, and so stay as they were typed."""

_RIVALS = {"season": "start", "start": "season"}


@lru_cache(maxsize=4096)
def tidy(path: str) -> str:
    """A path as typed, or in its one spelling if it is a single key such as `rules`."""
    return word(parts[0]) if len(parts := split(path)) == 1 else path


def begins(path: str, start: str) -> bool:
    """Whether a path is another, or leads inside it."""
    first = key_words(start)
    return key_words(path)[: len(first)] == first


def then(first: Mapping[str, TomlValue], second: Mapping[str, TomlValue]) -> TomlTable:
    """Two sets of key paths as one that sets the second after the first."""
    if not first:
        return dict(second)
    replaced = {*second, *(_RIVALS.get(path) for path in second)}
    return {**{path: value for path, value in first.items() if path not in replaced}, **second}


def tidied(tables: TomlTable, place: Place) -> TomlTable:
    """A copy of a scenario's tables, with keys in their one spelling and LISTS as lists."""
    return _with_lists(fields.spelled(tables, place, "|".join([fields.PHRASES, *_HOLDING_PATHS])))


def copied(value: V) -> V:
    """A copy of some tables and lists, which shares everything else."""
    if isinstance(value, dict):
        return cast(V, {key: copied(entry) for key, entry in value.items()})
    return cast(V, [copied(item) for item in value]) if isinstance(value, list) else value


def _with_lists(table: TomlTable) -> TomlTable:
    result = dict(table)
    for key in LISTS:
        items = [table[key]] if isinstance(table.get(key), dict) else table.get(key)
        if key == "journey" and isinstance(stops := fields.listed(items), list):
            items = [{"to": stop} if isinstance(stop, str) else stop for stop in stops]
        if isinstance(items, list):
            result[key] = [_with_lists(item) if isinstance(item, dict) else item for item in items]
    return result


def _title(item: object) -> str:
    title = item.get("name", item.get("do", "")) if isinstance(item, dict) else ""
    return title if isinstance(title, str) else ""


def item_keys(key: object, items: Sequence[TomlValue]) -> list[str]:
    """What each item of a list is called in a path: its name if that is clear, or its position."""
    if key == "party" and len(items) == 1:
        return [""]
    titles = [label(_title(item)) if key != "route" else "" for item in items]
    spellings = Counter(map(word, titles))

    def is_clear(title: str) -> bool:
        return bool(title) and not title.isdigit() and spellings[word(title)] == 1

    return [title if is_clear(title) else str(n) for n, title in enumerate(titles, 1)]


def path_of(tables: TomlValue | None, keys: Sequence[object]) -> str:
    """The key path for a series of table keys and list positions."""
    parts: list[str] = []
    for key in keys:
        if isinstance(tables, list) and isinstance(key, int):
            parts.append(item_keys(parts[-1], tables)[key])
            tables = tables[key]
        else:
            parts.append(str(key + 1 if isinstance(key, int) else key))
            tables = tables.get(str(key)) if isinstance(tables, dict) else None
    return ".".join(part for part in parts if part)


def flattened(tables: TomlValue, path: str = "") -> Iterator[tuple[str, TomlValue]]:
    """Every setting in some tables, by key path."""
    key = path.rpartition(".")[2]
    has_items = key in LISTS or key == "bands" or ".bands." in path
    if isinstance(tables, dict):
        entries = list(tables.items())
    elif isinstance(tables, list) and tables and has_items:
        entries = list(zip(item_keys(key, tables), tables, strict=True))
    else:
        yield path, tables
        return
    for name, entry in entries:
        yield from flattened(entry, ".".join(part for part in (path, name) if part))


@lru_cache(maxsize=256)
def _fits(titles: tuple[str, ...], parts: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """The position of each item that a path may start with, and how many keys that takes up."""
    # A name may have dots in it, and so take up several parts.
    fits = {
        (position, len(name))
        for position, title in enumerate(titles)
        for name in (key_words(label(title)), (str(position + 1),))
        if name and parts[: len(name)] == name
    }
    return tuple(sorted(fits))


def _step(
    node: TomlTable | list[TomlValue], key: str | int, parts: tuple[str, ...], place: Place
) -> tuple[str | int, tuple[str, ...]]:
    """The key or position in `node` that the path goes to next, and the rest of the path."""
    if isinstance(node, dict):
        if parts[0] in node:
            return parts[0], parts[1:]
        return next((k for k in node if word(k) == parts[0]), parts[0]), parts[1:]
    fits = _fits(tuple(map(_title, node)), parts)
    if len(fits) == 1:
        position, length = fits[0]
        return position, parts[length:]
    if not fits and key == "party" and len(node) == 1:
        return 0, parts
    names = [name or "1" for name in item_keys(key, node)]
    typed = split(place.key)[-len(parts)]
    if fits or (key == "party" and not near(typed, names)):
        choices = [names[position] for position, _ in fits] or names
        raise place.error(f"fits more than one item of {key}. Say which: {', '.join(choices)}.")
    raise place.error(f'names "{typed}", which is not in {key}. {suggest(typed, names)}')


def locate(tables: TomlTable, place: Place, copying: bool = False) -> tuple[Any, Any]:
    """The table or list that holds a path's setting, and its key or position there.

    Tables on the way are made if they are missing. With `copying`, each is replaced by a copy, so
    that a change to the result shows only in `tables`.
    """
    parts = key_words(place.key)
    if not 0 < len(parts) <= limits.NESTING:
        raise place.error("is not a key path. Write one such as party.rations.")
    node: Any = tables
    above: str | int = ""
    while True:
        key, parts = _step(node, above, parts, place)
        if not parts:
            return node, key
        if isinstance(node, dict) and key not in node:
            if key in ("orders", "members", "journey") or (key == "route" and node is not tables):
                raise place.error(f"names something in {key}, but the party has none.")
            node[key] = {}
        if not isinstance(node[key], (dict, list)):
            raise place.error(f"goes inside {key}, which is a single value. Set {key} itself.")
        if copying:
            node[key] = node[key].copy()
        node, above = node[key], key


def spelled_out(settings: TomlTable, prefix: str = "") -> Iterator[tuple[str, TomlValue]]:
    """Key paths and values, with tables taken key by key. Lists and bands stay whole."""
    for key, value in settings.items():
        if not isinstance(value, dict) or _is_whole(prefix + key, value):
            yield prefix + key, value
        else:
            yield from spelled_out(value, f"{prefix}{key}.")


def _is_whole(path: str, table: TomlTable) -> bool:
    *_, above, last = "", "", *key_words(path)
    # A required key tells one whole item from a table of paths into the list.
    is_item = last in LISTS and isinstance(table.get(first_required(LISTS[last])), str)
    is_months = (above, last) == ("calendar", "months")
    return not table or "bands" in table or above == "skills" or is_item or is_months


def _assign(tables: TomlTable, place: Place, value: TomlValue, defaults: TomlTable) -> None:
    """Sets the setting at a path.

    `defaults` are the pack's values, so that a path can reach inside its lists and bands.
    """
    parts = key_words(place.key) or ("",)
    if parts[0] == "values":
        _copy_lists(tables, parts[1:], defaults)
    node, key = locate(tables, place, copying=True)
    if parts[:-1] == ("calendar", "months") and key not in node:
        raise place.error(f"is no month of the scenario's own [calendar]. {suggest(key, node)}")
    value = copied(value) if parts[0] in _HOLDING_PATHS else fields.spelled(value, place)
    if parts[0] in LISTS and key in LISTS:
        value = _with_lists({key: value})[key]
    elif parts[0] in LISTS and isinstance(value, dict):
        value = _with_lists(value)
    if parts[-2:-1] == ("skills",) and isinstance(node, dict):
        value = merged(node, {key: value})[key]
    node[key] = value


def applied(tables: TomlTable, settings: TomlTable, file: str, defaults: TomlTable) -> TomlTable:
    """Tables with some key paths set. They share all else with the given ones, which stay as is.

    A `season` among the paths replaces a `start`, and the other way round.
    """
    tables = dict(tables)
    for path in settings:
        tables.pop(_RIVALS.get(tidy(path), ""), None)
    for path, value in spelled_out(settings):
        _assign(tables, Place(file, path), value, defaults)
    return tables


def _copy_lists(tables: TomlTable, parts: tuple[str, ...], defaults: TomlValue) -> None:
    """Copies a list of the pack's values into the tables, if a path leads inside one."""
    for depth in range(1, len(parts)):
        if isinstance(items := fields.within(defaults, parts[:depth]), list):
            place = Place("", ".".join(["values", *parts[:depth]]))
            node, key = locate(tables, place, copying=True)
            if isinstance(node, dict):
                node.setdefault(key, copied(items))
