"""Key paths that move a whole table, or several settings, at once.

`a,b` sets both. `a+` adds to every number at or under `a`, and `a*` multiplies them.
"""

import re
from collections.abc import Mapping

from hardtack.files import paths
from hardtack.files.draft import Draft
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.words import number

_NEXT_PATH = re.compile(r"\s*,\s*(?=(?:values|party|route|events|caches)\.)", re.IGNORECASE)


def is_joint(path: object) -> bool:
    return isinstance(path, str) and bool(path.endswith(("+", "*")) or _NEXT_PATH.search(path))


def sign_of(key: str) -> str:
    return key[-1] if key.endswith(("+", "*")) else ""


def paths_of(key: str) -> list[str]:
    return _NEXT_PATH.split(key.removesuffix(sign_of(key)).strip())


def spread(draft: Draft, overrides: Mapping[str, object]) -> dict[str, object]:
    """Some overrides as plain key paths."""
    found: dict[str, object] = {}
    for key, value in overrides.items():
        sign = sign_of(key)
        for path in paths_of(key):
            found |= _moved(draft, path, sign, value) if sign else {path: value}
    return found


def _moved(draft: Draft, path: str, sign: str, given: object) -> TomlTable:
    by = draft.place_of(path + sign).checked(number, given)
    tables = {"values": draft.values} if paths.begins(path, "values") else draft.trip.model_dump()
    moved: TomlTable = {}
    for each, old in paths.flattened(tables):
        is_edge = ".bands." in each and each.endswith(".1")
        if paths.begins(each, path) and not is_edge and (new := shifted(old, sign, by)) is not None:
            moved[each] = new
    if not moved:
        raise draft.place_of(path).error(f"holds no number for {sign} to move.")
    return moved


def shifted(old: TomlValue, sign: str, by: float) -> float | str | None:
    """A number or dice after a move; None for anything else, such as a word."""
    if isinstance(old, int | float) and not isinstance(old, bool):
        return float(f"{old + by if sign == '+' else old * by:.12g}")
    if isinstance(old, str) and re.match(r"[\s(]*d?\d", old):
        return f"({old}) {sign} {by:.12g}"
    return None
