"""Telling labels, such as a member's name, from the text that rules read."""

from collections.abc import Iterator
from functools import lru_cache

from hardtack.files.facts import Label
from hardtack.files.fields import key_words
from hardtack.files.path_facts import facts_at


def without_labels(tables: object) -> list[str]:
    """The formulas, scripts and words in a pack's or a scenario's tables, or in key paths."""
    return list(_texts(tables, ""))


def _texts(value: object, path: str) -> Iterator[str]:
    if isinstance(value, str) and not is_label(path):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, path)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from _texts(entry, f"{path}.{key}")


@lru_cache(maxsize=4096)
def is_label(path: str) -> bool:
    """Whether the schema says that the text at a key path is a `Label`."""
    keys = whole = key_words(path)
    if keys[:1] == ("under",):
        keys = keys[3:] if keys[2:3] == ("toml",) else keys[2:]
    if keys[:1] == ("sweep",):
        keys = keys[1:]
    return any(label.when_varied or keys == whole for label in facts_at(keys, Label))
