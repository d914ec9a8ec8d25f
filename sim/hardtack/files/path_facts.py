"""Finding the facts that the schema declares of a key path."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar, get_args, get_origin

from pydantic import BaseModel

from hardtack.files.facts import annotations, fact_in, model_in, unwrapped
from hardtack.files.fields import ShortFor
from hardtack.files.pack_schema import Rules
from hardtack.files.scenario_schema import Trip

F = TypeVar("F")


@lru_cache(maxsize=4096)
def facts_at(keys: tuple[str, ...], kind: type[F]) -> list[F]:
    """The facts of one kind on the field that some keys lead to, or on a field that holds it."""
    return [*_within(Trip, keys, kind), *_within(Rules, keys, kind)]


def _within(annotation: object, keys: tuple[str, ...], kind: type[F]) -> Iterator[F]:
    """A path need not say which item of a list it means."""
    inner = unwrapped(annotation)[0]
    if fact := fact_in(annotation, kind):
        yield fact
    elif get_origin(inner) is list:
        item = get_args(inner)[0]
        yield from _within(item, keys, kind)
        if keys and (model := model_in(item)) and keys[0] not in annotations(model):
            yield from _within(item, keys[1:], kind)
    elif get_origin(inner) is dict and keys:
        yield from _within(get_args(inner)[1], keys[1:], kind)
    elif isinstance(inner, type) and issubclass(inner, BaseModel):
        if keys:
            yield from _within(annotations(inner).get(keys[0]), keys[1:], kind)
        elif short := fact_in(annotation, ShortFor):
            yield from _within(inner, (short.key,), kind)
