"""The values that a sweep takes each key path through."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from datetime import date
from itertools import islice
from pathlib import PurePath
from typing import overload

from hardtack import limits
from hardtack.errors import Place
from hardtack.files.fields import key_words, spelled
from hardtack.files.paths import tidy
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.files.validation import unknown_key
from hardtack.language.dates import GREGORIAN, Calendar
from hardtack.language.words import number, plain_signs, spelled_number, word

_RANGE = ("from", "to", "step")
_NOT_A_RANGE = re.compile(r"(-?\d*\.?\d+)\s*(?:-|\.{2,3}|to)\s*(-?\d*\.?\d+)(:[\d.]+)?")


@overload
def plain(value: Mapping[str, object], place: Place, depth: int = 0) -> TomlTable: ...
@overload
def plain(value: object, place: Place, depth: int = 0) -> TomlValue: ...
def plain(value: object, place: Place, depth: int = 0) -> TomlValue:
    """A copy of a Python value, in the types that TOML has. Functions pass as they are."""
    if depth > limits.NESTING:
        raise place.error(f"has tables or lists nested more than {limits.NESTING} deep.")
    if isinstance(value, int) and abs(value) > 1e300:
        raise place.wrong(value, f"The limit is {limits.NUMBER:,.0f}.")
    if isinstance(value, Mapping):
        if odd := [key for key in value if not isinstance(key, str)]:
            raise place.error(f"has the key {odd[0]!r}. Keys must be text.")
        may_skip = depth < limits.NESTING  # naming each entry's place would take most of the time
        return {
            key: entry if may_skip and _is_plain(entry) else plain(entry, place / key, depth + 1)
            for key, entry in value.items()
        }
    if isinstance(value, list | tuple):
        return [plain(item, place / at, depth + 1) for at, item in enumerate(value, 1)]
    if hasattr(value, "tolist"):
        return plain(value.tolist(), place, depth + 1)
    if isinstance(value, str | int | float | date) or callable(value):
        return value
    if isinstance(value, PurePath):
        return str(value)
    raise place.wrong(value, "Give a number, text, a date, a list or a table.")


def _is_plain(value: object) -> bool:
    return type(value) in (str, float, bool) or (type(value) is int and abs(value) <= 1e300)


def typed(text: str) -> TomlValue:
    """A value as typed on a command line: TOML if it is TOML, and otherwise text."""
    try:
        tables = tomllib.loads(f"value = {text}")
    except (ValueError, RecursionError):
        return text.strip()
    return tables["value"] if len(tables) == 1 else text.strip()


def axes(
    vary: Mapping[str, object], file: str, under: str = "", calendar: Calendar = GREGORIAN
) -> dict[str, list[TomlValue]]:
    """Each key path's list of values, from lists, ranges and text such as "0:40:4" or "a,b"."""
    if not isinstance(vary, Mapping):
        raise Place(file, under or "vary").wrong(vary, "Give a table of key paths and values.")
    found: dict[str, list[TomlValue]] = {}
    for path, values in _axes(vary, Place(file, under), "", calendar):
        if any(word(path) == word(other) for other in found):
            raise (Place(file, under) / path).error("is varied twice. Keep one.")
        found[path] = values
    if (cells := math.prod(map(len, found.values()))) > limits.CELLS:
        count = f"{cells:,} cells" if cells <= 10**18 else f"{10**18:,} cells or more"
        raise Place(file, "sweep").error(
            f"has {count}, and the limit is {limits.CELLS:,}. Use fewer keys or larger steps."
        )
    return found


class Cells(Sequence[TomlTable]):
    """Every combination of values, with the last key changing fastest, made when asked for."""

    def __init__(self, grid: Mapping[str, list[TomlValue]]) -> None:
        self.grid = grid

    def __len__(self) -> int:
        return math.prod(map(len, self.grid.values()))

    @overload
    def __getitem__(self, index: int) -> TomlTable: ...
    @overload
    def __getitem__(self, index: slice) -> list[TomlTable]: ...
    def __getitem__(self, index: int | slice) -> TomlTable | list[TomlTable]:
        stride = len(self)
        if isinstance(index, slice):
            return [self[each] for each in range(stride)[index]]
        index, cell = range(stride)[index], {}
        for path, values in self.grid.items():
            stride //= len(values)
            cell[path] = values[index // stride % len(values)]
        return cell


def _axes(
    vary: Mapping[str, object], top: Place, prefix: str, calendar: Calendar
) -> Iterator[tuple[str, list[TomlValue]]]:
    for key, given in vary.items():
        path = tidy(f"{prefix}{key}")
        if isinstance(given, Mapping) and given and not _is_range(given):
            yield from _axes(given, top, f"{path}.", calendar)
        else:
            yield path, _values(given, top / path, calendar if is_dated(path) else None)


def _is_range(table: Mapping[str, object]) -> bool:
    return any(word(str(key)) in ("from", "to") for key in table)


def is_dated(path: str) -> bool:
    """Whether the setting at a key path may be a date."""
    keys = key_words(path)
    return (keys[2:] if keys[:1] == ("under",) else keys) in (("start",), ("deadline",))


def _values(given: object, place: Place, calendar: Calendar | None) -> list[TomlValue]:
    """`calendar` is that of a setting that may be a date."""
    if isinstance(given, str):
        given = _from_text(given, place, bool(calendar))
    if isinstance(given, Mapping):
        bounds = spelled(plain(given, place), place)
        if calendar and "from" in bounds and not _is_number(str(bounds["from"])):
            return _dates(bounds, place, calendar)
        return [*_range(bounds, place)]
    if not isinstance(given, Iterable):
        raise place.wrong(given, "Give a list of values, or a range with from, to and step.")
    values = [plain(value, place) for value in islice(given, limits.CELLS + 1)]
    if not values:
        raise place.error("has no values. Give at least one.")
    if len(values) > limits.CELLS:
        count = f"{len(given):,}" if isinstance(given, Sized) else "too many"
        raise place.error(f"has {count} values. The limit is {limits.CELLS:,} cells.")
    distinct = {repr(float(v) if type(v) is int and abs(v) < 1e15 else v) for v in values}
    if len(distinct) < len(values):
        raise place.wrong(values, "It lists a value twice. Remove one.")
    return values


def _from_text(text: str, place: Place, is_date: bool) -> TomlValue:
    if meant := _NOT_A_RANGE.fullmatch(plain_signs(text[:100]).strip()):
        mended = f"{meant[1]}:{meant[2]}{meant[3] or ''}"
        raise place.wrong(text, f"Write a range with a colon: {mended}.")
    bounds = text.split(":")
    if len(bounds) > 1 and "," not in text and (is_date or _is_number(bounds[0])):
        if len(bounds) > len(_RANGE):
            raise place.wrong(text, "Write a range as from:to or from:to:step.")
        return dict(zip(_RANGE, bounds, strict=False))
    if isinstance(values := typed(f"[{text}]"), list):
        return values
    return _split_at_commas(text)


def _split_at_commas(text: str) -> list[TomlValue]:
    """The values in some text, such as formulas. A comma inside brackets parts none."""
    values, depth, start = list[TomlValue](), 0, 0
    for position, sign in enumerate(text + ","):
        if sign in "([{":
            depth += 1
        elif sign in ")]}":
            depth -= 1
        elif sign == "," and (depth == 0 or position == len(text)):
            values.append(typed(text[start:position]))
            start = position + 1
    return values


def _is_number(text: str) -> bool:
    return spelled_number(text) is not None


def _dates(given: TomlTable, place: Place, calendar: Calendar) -> list[TomlValue]:
    """A range of dates, whose step is in days."""
    ends = {k: (place / k).checked(calendar.day, given[k]) for k in ("from", "to") if k in given}
    first = ends["from"]
    if ends.get("to", first) < first:
        raise place.error("ends before it begins. Give the earlier date first.")
    days = _range(given | {key: end - first for key, end in ends.items()}, place)
    if not all(isinstance(day, int) for day in days):
        raise (place / "step").wrong(given["step"], "It must be a whole number of days.")
    return [*calendar.written([first + int(day) for day in days])]


def _range(given: TomlTable, place: Place) -> list[float]:
    bounds = {"step": 1.0}
    for key, value in given.items():
        if key not in _RANGE:
            raise unknown_key(place / key, value, _RANGE)
        bounds[key] = (place / key).checked(number, value)
    if len(bounds) < len(_RANGE):
        raise place.error("needs both `from` and `to`.")
    first, last, step = (bounds[key] for key in _RANGE)
    if step == 0 or (last - first) * step < 0:
        raise place.error(f"cannot get from {first:g} to {last:g} in steps of {step:g}.")
    if (steps := (last - first) / step + 1e-9) >= limits.CELLS:
        raise place.error(f"has more than {limits.CELLS:,} values, the limit. Use a larger step.")
    values = [float(f"{round(first + step * at, 12):.15g}") for at in range(int(steps) + 1)]
    if abs(values[-1] - last) > 1e-9 * abs(step):
        values.append(last)
    return [int(v) for v in values] if all(v.is_integer() for v in values) else values
