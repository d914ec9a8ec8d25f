"""Reading TOML files, with messages for the ways that they get mistyped."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from datetime import date, time
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from hardtack import limits
from hardtack.errors import Place

if TYPE_CHECKING:
    TomlValue: TypeAlias = (
        str
        | float
        | date
        | time
        | Callable[..., object]
        | Sequence["TomlValue"]
        | Mapping[str, "TomlValue"]
    )
    """What a file can hold, or a function that a user's Python gives in its place."""
else:
    TomlValue = Any  # so that pydantic passes such a value through, and does not copy it
TomlTable: TypeAlias = dict[str, TomlValue]
Document: TypeAlias = dict[str, Any]
"""A whole file's tables, for code that counts on the shape that the schema has checked."""
Keys: TypeAlias = tuple[str | int, ...]
"""A series of table keys and list positions, which count from 0."""

_MOST_DOTS = 500
_STRINGS_AND_COMMENTS = re.compile(
    r"""  \"\"\" (?: [^"\\] | \\[\s\S] | "(?!"") )*+ "{0,5}
        | ''' (?: [^'] | '(?!'') )*+ '{0,5}
        | " (?: [^"\\\n] | \\. )*+ "?
        | ' [^'\n]*+ '?
        | \# .*
    """,
    re.VERBOSE,
)
_CAUSES = {
    r"^\s*(```|~~~)": "It is a Markdown fence, pasted in with the text. Delete the line.",
    r"[“”‘’„]": 'It has curly quotes. Type straight ones (") instead.',
    r"[\u00a0\u202f\u200b]": "It has a no-break or invisible space. Type an ordinary one instead.",
    r"=\s*\d+[/.]\d+[/.]\d+": "That date is ambiguous. Write year-month-day, as in 2027-03-02.",
    r"^(start|deadline)\s*=\s*\d+\w* +[^\W\d]": "Put such a date in straight quotes.",
    r"=\s*-?\d+,\d+\s*(#|$)": "A comma in a number is ambiguous. Write 1.5 or 1500.",
    r'=\s*"[^"]*\\[^"]*"': "A backslash is special in double quotes. Use / or single quotes.",
    r"^[\w.-]+\s*:": "Write key = value, with an equals sign.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in small letters.",
    r"=\s*([^\W\d]|\d+\s*[dD/*][\d% ])[^\"']*$": "Put words and formulas in straight quotes.",
}


def is_number(value: object) -> TypeGuard[float]:
    """True and false are none, though Python counts them as whole numbers."""
    return type(value) in (int, float)


def located(path: str | Path) -> str | Path:
    """A path to read. Jupyter starts a notebook in its own folder, so in one called `notebooks`
    a path that leads nowhere may start from the folder above, as `scenarios/trip.toml` does."""
    above = Path("..", path)
    if not os.path.exists(path) and os.path.exists(above) and Path.cwd().name == "notebooks":
        return above
    return path


def read_toml(path: Path, shown: str) -> Document:
    """The tables in a file, which messages will call `shown`."""
    return parse_toml(read_text(path, Place(shown)), Place(shown))


def read_text(path: Path, place: Place) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise place.error(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    except FileNotFoundError:
        raise place.error("there is no such file. Check its name and folder.") from None
    except (OSError, ValueError) as error:
        raise place.error(f"cannot be read: {getattr(error, 'strerror', error)}.") from None
    if len(text) > limits.FILE_BYTES:
        raise place.error(f"is too large. The limit is {limits.FILE_BYTES:,} characters.")
    return text


def parse_toml(text: str, place: Place) -> Document:
    """The tables in some TOML text."""
    # The time and memory that tomllib takes grow with the square of a dotted key's length.
    pieces = re.split(r"[,=\n]", _STRINGS_AND_COMMENTS.sub("", text))
    if any(piece.count(".") > _MOST_DOTS for piece in pieces):
        raise place.error(f"has tables or lists nested more than {limits.NESTING} deep.")
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise place.error(_explain(error, text)) from None
    except (RecursionError, ValueError):
        raise place.error("has a value too long or too deeply nested to read.") from None
    if not tables:
        raise place.error("is empty. `hardtack new FILE` writes one to start from.")
    _refuse_deep_nesting(tables, place)
    return tables


def _refuse_deep_nesting(value: object, place: Place, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise place.error(f"has tables or lists nested more than {limits.NESTING} deep.")
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            _refuse_deep_nesting(item, place, depth + 1)


def _explain(error: tomllib.TOMLDecodeError, text: str) -> str:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", str(error))
    number = int(found[1]) if found else len(text.rstrip("\n").split("\n"))
    line = lines[number - 1].strip(" \t")[:200]
    code = re.sub(r"""\s#[^"']*$""", "", line)
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, code))
    cause = next(causes, f"{error}.")
    if re.match("Cannot (overwrite|declare)|Duplicate", str(error)):
        cause = "That key or table is given twice. Keep one of them."
        if listed := re.fullmatch(r"\[+\s*((?:.*\.)?(?:route|party|members|orders))\s*]+\s*", code):
            cause = (
                f"That table is given twice. For several, head every one [[{listed[1]}]], "
                "in double brackets. Otherwise keep one."
            )
    return f"line {number} is not valid TOML: {line}\n{cause}"
