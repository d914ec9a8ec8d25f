"""Settings that call a terrain by an everyday name, as the rules call it."""

from collections.abc import Iterable, Mapping
from typing import Any

from hardtack.files.fields import key_words, within
from hardtack.language.terrains import everyday_names
from hardtack.language.words import word

TERRAINS = "speed"
"""The table whose keys are the terrains."""
_WITH_LEGS = ("route", "ways", "party", "map")


class Spelling:
    """Respells legs, skills, and changes to tables by terrain. Other tables are read either way."""

    def __init__(self, files: Iterable[Mapping[str, Any]]) -> None:
        """`files` are the tables of a pack and of all that goes on top of it."""
        values = [each["values"] for each in files if isinstance(each.get("values"), dict)]
        speeds = [each[TERRAINS] for each in values if isinstance(each.get(TERRAINS), dict)]
        self._values, self._terrains = values, {word(name) for each in speeds for name in each}
        self._names = everyday_names(self._terrains)

    def __call__(self, given: Any, path: tuple[str, ...] = ()) -> Any:
        """Some tables or key paths. If nothing needs respelling, the result is `given`."""
        if isinstance(given, str) and path[0] in _WITH_LEGS and "terrain" in path[-2:]:
            return self._names.get(word(given), given)
        if isinstance(given, list):
            items = [self(item, path) for item in given]
            return given if all(a is b for a, b in zip(items, given, strict=True)) else items
        if not isinstance(given, dict):
            return given
        table, changed = {}, False
        for typed, entry in given.items():
            key, inner, parts = typed, path, key_words(str(typed))
            for part in parts:
                inner = (*inner, self._key(part, inner))
            if (own := inner[len(path) :]) != parts:
                key = ".".join(own)
                key = typed if key in given or key in table else key  # refused later, as doubled
            table[key] = self(entry, inner) if inner else entry
            changed |= key is not typed or table[key] is not entry
        return table if changed else given

    def _key(self, key: str, path: tuple[str, ...]) -> str:
        meant = self._names.get(key, key)
        if meant not in self._terrains:
            return key
        if path[:1] == ("party",) and path[-2:-1] == ("skills",):
            return meant
        for values in self._values if path[:1] == ("values",) and path[1:] else ():
            if isinstance(table := within(values, path[1:]), dict) and table:
                meanings = {self._names.get(each, each): each for each in table}
                if key not in table and meanings.keys() - {"otherwise"} <= self._terrains:
                    return meanings.get(meant, meant)
                break
        return key
