"""The kinds of value that files hold, each with the remedy for a value not of its kind."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Annotated, TypeVar, overload

from pydantic import BeforeValidator, GetCoreSchemaHandler, WithJsonSchema
from pydantic_core import CoreSchema, core_schema

from hardtack import limits
from hardtack.errors import Place, show, suggest
from hardtack.files.facts import Holds, Model
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language import rows
from hardtack.language.dates import iso_date
from hardtack.language.syntax import bare_word, is_script, parse_formula, parse_script
from hardtack.language.words import label, number, spelled_number, whole, word

T = TypeVar("T")
FormulaValue = float | bool | str
"""A number, a truth, or the text of a formula that can be read."""
PolicyValue = FormulaValue | Callable[..., object]

PHRASES = r"activities\.[^.]+\.needs|calendar\.months"
"""The tables whose keys are phrases for people to read."""
_DASHES = ("-", "–", "—")
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class ShortFor:
    """Annotates a model, so that `x = 1` stands for `x = { key = 1 }`."""

    key: str

    def __get_pydantic_core_schema__(self, model: type, schema: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._in_full, schema(model))

    def _in_full(self, value: object) -> object:
        return value if isinstance(value, dict | Model) else {self.key: value}


@dataclass(frozen=True)
class CheckedBy:
    """Annotates a value that one function validates, and that pydantic leaves alone."""

    check: Callable[[object], object]

    def __get_pydantic_core_schema__(self, _: type, __: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.check)


class InnerError(ValueError):
    """A mistake some way inside the value being checked."""

    def __init__(self, keys: tuple[str | int, ...], value: object, remedy: str) -> None:
        super().__init__(remedy)
        self.keys, self.value = keys, value


def inside(key: str | int, check: Callable[[object], T], value: object) -> T:
    """Checks one entry of a table or list, so that a mistake names the entry."""
    try:
        return check(value)
    except InnerError as error:
        raise InnerError((key, *error.keys), error.value, str(error)) from None
    except ValueError as error:
        raise InnerError((key,), value, str(error)) from None


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("It must be text, in quotes.")
    return value


def name(value: object) -> str:
    return _name(text(value))


@lru_cache(maxsize=4096)
def _name(typed: str) -> str:
    named = label(typed)
    if not 0 < len(named) <= limits.NAME_LENGTH or _UNPRINTABLE.search(named):
        raise ValueError(f"A name needs 1 to {limits.NAME_LENGTH} printable characters.")
    return named


def key(value: object) -> str:
    return word(name(value))


def split(path: str) -> list[str]:
    """The keys of a key path, as typed."""
    return [label(part.strip("\"'")) for part in re.findall(r'"[^"]*"|[^.]+', path)]


@lru_cache(maxsize=4096)
def key_words(path: str) -> tuple[str, ...]:
    """The keys of a key path, each in its one spelling."""
    return tuple(map(word, split(path)))


def within(table: TomlValue | None, keys: Iterable[str]) -> TomlValue | None:
    """What some keys lead to in nested tables, or None."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def table_at(table: TomlValue | None, *keys: str) -> TomlTable:
    """The table that some keys lead to, or else an empty one."""
    found = within(table, keys)
    return found if isinstance(found, dict) else {}


def keyed(value: object) -> TomlTable:
    """A table with its keys in their one spelling."""
    if not isinstance(value, dict):
        raise ValueError("It must be a table, as in { name = value }.")
    return _respelled(value.items())


def _respelled(entries: Iterable[tuple[object, TomlValue]]) -> TomlTable:
    """`[Party]` and `[party]` are one table, but no setting may be given twice."""
    table: TomlTable = {}
    for typed, entry in entries:
        if (name := key(typed)) in table:
            earlier = table[name]
            if not (isinstance(entry, dict) and isinstance(earlier, dict)):
                raise ValueError(f"{show(typed)} is given twice, in different spellings. Keep one.")
            entry = _respelled([*earlier.items(), *entry.items()])
        table[name] = entry
    return table


@overload
def spelled(value: TomlTable, place: Place, kept: str = ...) -> TomlTable: ...
@overload
def spelled(value: TomlValue, place: Place, kept: str = ...) -> TomlValue: ...
def spelled(value: TomlValue, place: Place, kept: str = PHRASES) -> TomlValue:
    """A copy of some tables and lists, with every key in its one spelling.

    Tables whose paths match `kept` stay as typed.
    """
    if isinstance(value, list):
        return [spelled(item, place / position, kept) for position, item in enumerate(value, 1)]
    if not isinstance(value, dict) or re.fullmatch(kept, place.key):
        return value
    try:
        table = keyed(value)
    except ValueError as error:
        raise place.error(f"has a bad key. {error}") from None
    return {
        name: spelled(entry, place / name, kept) if isinstance(entry, (dict, list)) else entry
        for name, entry in table.items()
    }


def flag(value: object) -> bool:
    if isinstance(value, str) and word(value) in ("true", "false"):
        return word(value) == "true"
    if not isinstance(value, bool):
        raise ValueError("It must be true or false.")
    return value


def calendar_date(value: object) -> date | str:
    """One of TOML's dates, or else text that only the calendar can read."""
    if found := iso_date(value):
        return found
    if not (isinstance(value, str) and label(value)):
        raise ValueError('Write year-month-day, as in 2027-03-02, or "2 March 2027" in quotes.')
    return label(value)


def formula(value: object) -> FormulaValue:
    if isinstance(value, bool):
        return value
    if isinstance(value, dict | list):
        raise ValueError("It must be a number, or a formula in quotes.")
    return _formula_text(value) if isinstance(value, str) else number(value)


@lru_cache(maxsize=4096)
def _formula_text(value: str) -> float | str:
    if spelled_number(value) is not None:
        return number(value)
    tree = parse_formula(value)
    return tree.value if tree.kind == "number" else value


def formula_or_table(value: object) -> FormulaValue | dict[str, FormulaValue]:
    """One formula, or several by name."""
    if isinstance(value, dict) and value:
        return {name: inside(name, formula, entry) for name, entry in keyed(value).items()}
    return formula(value)


def word_or_list(value: object) -> str | list[str]:
    return [key(item) for item in value] if isinstance(value, list) else key(value)


def formula_or_function(value: object) -> PolicyValue:
    return value if callable(value) else formula(value)


def script(value: object) -> str:
    parse_script(text(value))
    return text(value)


def any_value(value: object) -> TomlValue:
    """A number, formula, word, script, list, table or table of bands."""
    if isinstance(value, dict):
        table = keyed(value)
        if "bands" in table:
            if len(table) > 1:
                raise ValueError("A table of bands holds nothing but `bands`.")
            return {"bands": inside("bands", _bands, table["bands"])}
        return {name: inside(name, _entry, entry) for name, entry in table.items()}
    if isinstance(value, list | tuple):
        if all(map(_is_pair, value)):
            labels = {label: 0 for label, _ in value if isinstance(label, str)}
            if labels and rows.has_rows(keyed(labels)):
                return {"bands": _bands(value)}
        return [inside(position, _item, item) for position, item in enumerate(value)]
    return value if isinstance(value, str) and bare_word(value) else formula(value)


def _entry(value: object) -> TomlValue:
    """What a table holds, which may also be a script, or a dash for nothing."""
    if value in _DASHES:
        return 0.0
    is_text = isinstance(value, str) and not bare_word(value)
    return script(value) if is_text and is_script(str(value)) else any_value(value)


def _item(value: object) -> TomlValue:
    if isinstance(value, list) or value in _DASHES:
        return _entry(value)
    if not isinstance(value, str) or spelled_number(value) is not None:
        return number(value)
    # A word is kept in its one spelling. What a die may look up is kept as typed.
    return value if re.search(r"^\d|[=+*\[]|\w\(", value.strip()) else key(value)


def _start(value: object) -> str | float:
    """A row's label. A number in quotes stays a label only if it has a 0 in front, as 00 does."""
    if isinstance(value, str) and (re.match(r"0\d", value) or spelled_number(value) is None):
        return name(value)
    return number(value)


def _is_pair(row: object) -> bool:
    return isinstance(row, list) and len(row) == 2


def _bands(given: object) -> list[list[TomlValue]]:
    if not (isinstance(given, list) and given and all(_is_pair(row) for row in given)):
        raise ValueError("Bands are pairs, row then result: [['1-8', 'poor'], ['9+', 'fair']].")
    bands = [
        [inside(position, _start, start), inside(position, _entry, result)]
        for position, (start, result) in enumerate(given)
    ]
    rows.starts([start for start, _ in bands])
    return bands


def one_of(words: Iterable[str]) -> Callable[[object], str]:
    def check(value: object) -> str:
        if key(value) not in words:
            raise ValueError(suggest(key(value), words))
        return key(value)

    return check


def listed(value: object) -> object:
    """One thing stands for a list of one."""
    return [value] if isinstance(value, str | dict) else value


def json_types(*types: str) -> WithJsonSchema:
    return WithJsonSchema({"type": list(types)})


Number = Annotated[float, BeforeValidator(number)]
Whole = Annotated[int, BeforeValidator(whole)]
Flag = Annotated[bool, BeforeValidator(flag)]
Name = Annotated[str, BeforeValidator(name)]
Word = Annotated[str, BeforeValidator(key)]
Words = Annotated[list[Word], BeforeValidator(listed)]
WrittenDate = Annotated[
    date | str,
    CheckedBy(calendar_date),
    WithJsonSchema({"examples": ["2027-03-02", "29 Thaw 576"]}),
]
Script = Annotated[str, BeforeValidator(script), Holds.SCRIPT]
Formula = Annotated[FormulaValue, CheckedBy(formula), json_types("number", "boolean", "string")]
Formulas = Annotated[
    FormulaValue | dict[str, FormulaValue],
    CheckedBy(formula_or_table),
    json_types("number", "boolean", "string", "object"),
]
Choices = Annotated[str | list[str], CheckedBy(word_or_list), json_types("string", "array")]
Policy = Annotated[
    PolicyValue, CheckedBy(formula_or_function), json_types("number", "boolean", "string")
]
Value = Annotated[
    TomlValue, CheckedBy(any_value), json_types("number", "boolean", "string", "array", "object")
]
KEYED = BeforeValidator(keyed)
Table = Annotated[dict[str, T], KEYED]
