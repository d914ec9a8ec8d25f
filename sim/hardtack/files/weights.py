"""Tables of weights that a file gives whole, and that so replace the pack's and do not join it."""

import re
from collections.abc import Mapping
from math import isclose
from typing import Any

from hardtack.files.fields import key_words, within
from hardtack.files.labels import without_labels


def completed(given: dict[str, Any], rules: dict[str, Any], path: tuple[str, ...] = ()) -> Any:
    """Some tables or key paths, with a weight of 0 for what a whole table of weights leaves out.

    `rules` are the tables of the pack beneath. If nothing is left out, the result is `given`.
    """
    changed: dict[str, Any] = {}
    for key, value in given.items():
        if not isinstance(value, dict) or (keys := (*path, *key_words(key)))[:1] != ("values",):
            continue
        if isinstance(old := within(rules, keys), dict):
            new = completed(value, rules, keys)
            own = {".".join(key_words(name)): weight for name, weight in value.items()}
            if keys[1:] and _is_whole(own, old) and _is_picked(keys[1], rules):
                new = value | {name: 0 for name in old if name not in own}
            changed |= {} if new is value else {key: new}
    return given | changed if changed else given


def _is_picked(name: str, rules: dict[str, Any]) -> bool:
    pick = re.compile(rf"\bpick *\( *{re.escape(name)}\b", re.IGNORECASE)
    return any(map(pick.search, without_labels(rules)))


def _is_whole(own: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """Whether weights say `otherwise = 0`, add up to a whole, or are on a scale of their own."""
    if own.get("otherwise") == 0:
        return True
    weights = [*own.values(), *old.values()]
    if len(own) < 2 or not old or any(type(weight) not in (int, float) for weight in weights):
        return False
    total, replaced = sum(own.values()), sum(old.get(name, 0) for name in own)
    if isclose(total, replaced):
        return False
    rescaled = max(old, key=old.__getitem__) in own and total <= replaced / 3
    return rescaled or isclose(total, sum(old.values()))
