"""Names that a file adds to the rules below it, and that nothing would ever use."""

from collections import Counter
from collections.abc import Iterator
from typing import Protocol

from hardtack.errors import Place, near, nearly
from hardtack.files.fields import table_at, within
from hardtack.files.pack_schema import ORIGINS, Rules
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.mentions import table_keys
from hardtack.language.words import QUALIFIER

_NAMED = (
    *("values", "formulas", "stats", "skills", "tracks"),
    *("markers", "settings", "checks", "scripts"),
)
_WITH_FREE_KEYS = ("values", "formulas", "checks")


class Layered(Protocol):
    """What this module needs of a pack."""

    @property
    def tables(self) -> TomlTable: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def named(self) -> TomlTable: ...
    def place(self, *keys: object) -> Place: ...


def refuse_unused_names(base: Layered, pack: Layered, mentioned: Counter[str], last: bool) -> None:
    """Refuses what `pack` adds to `base` in vain.

    Unless it is the `last` layer, an unused name may be for scenarios to use, and is refused only
    if it is nearly an old one.
    """
    for name in pack.rules.formulas:
        if name in pack.rules.values and name not in base.rules.formulas:
            remedy = "Change it there instead."
            raise pack.place("formulas", name).error(f"is also under [values]. {remedy}")
    for name, value in pack.rules.values.items():
        if isinstance(value, dict) and not mentioned[name] and nearly(name, ORIGINS):
            raise pack.place("values", name).wrong(
                value, f"No formula uses it. {near(name, ORIGINS)}"
            )
    for name, activity in pack.rules.activities.items():
        idle = not (activity.first or activity.attempt or activity.last)
        if idle and name not in base.rules.activities and nearly(name, base.rules.activities):
            hint = near(name, base.rules.activities)
            raise pack.place("activities", name).error(f"is new, and has no `attempt`. {hint}")
    keys = Counter(path[-1] for path, _ in table_keys(pack.rules.values) if len(path) > 1)
    for path, value, siblings in _additions(base, pack):
        if mentioned[path[-1]] or keys[path[-1]] > 1:
            continue
        if nearly(path[-1], siblings) or (last and len(path) == 2):
            hint = near(path[-1], siblings) or "Use it in a formula, or remove it."
            raise pack.place(*path).wrong(value, f"No formula uses that name. {hint}")


def _additions(
    base: Layered, pack: Layered
) -> Iterator[tuple[tuple[str, ...], TomlValue, list[str]]]:
    """The path and value of each new name, with the old names beside it."""
    for section in _NAMED:
        old = base.named if section in ("values", "formulas") else table_at(base.tables, section)
        for path, value in table_keys(table_at(pack.tables, section)):
            siblings = (len(path) == 1 or section in _WITH_FREE_KEYS) and within(old, path[:-1])
            moved = path[0].startswith(QUALIFIER) and path[0].removeprefix(QUALIFIER) in old
            if isinstance(siblings, dict) and path[-1] not in siblings and not moved:
                yield (section, *path), value, list(siblings)
