"""What the rest of hardtack needs to know of a key, declared on its schema field.

    stay: Annotated[NotNegative, PerCell(is_given), Phrase("days to stay at {}")] = None

A key with no facts is safe: its text is read for the names that it mentions, sweep cells that
differ in it are compiled apart, and answers call it by its key.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict

F = TypeVar("F")


@dataclass(frozen=True)
class Label:
    """Its text, and any within it, names or describes something. No rule reads it as a formula."""

    when_varied: bool = True
    """Whether that also holds for text given under `[sweep]` or `[under]`."""
    identifies: bool = False
    """Whether key paths or results go by it, so that the explorer does not offer to change it."""


class Holds(Enum):
    """What its text, or each entry of its list or table, is."""

    SCRIPT = "a script"
    CONDITION = "a condition"
    COUNT = "a count, such as of days, and no factor"
    MEMBERS = "the name of a member or group"
    STOCKS = "an amount of the stock that its key names"


@dataclass(frozen=True)
class Phrase:
    """What answers call it. `{0}` is the stop or order, and `{1}` any key within it."""

    text: str


@dataclass(frozen=True)
class PerCell:
    """The compiler reads it from each sweep cell, so cells that differ in it share a program."""

    same: Callable[[Any], object] | None = None
    """What they must still have in common, given its value."""
    unless: Callable[[Any], object] | None = None
    """Whether the whole value must be the same after all, given the model that holds it."""


@dataclass(frozen=True)
class RefersTo:
    """Its text is a name that is declared under one of these sections, and no formula."""

    sections: tuple[str, ...]


@dataclass(frozen=True)
class UnusedAt:
    """At this value the scenario makes no use of it, so studies do not try others."""

    value: object


@dataclass(frozen=True)
class OfferedIfUnset:
    """The explorer has an empty box for it if the scenario leaves it out."""


FACTS = (Label, Holds, Phrase, PerCell, RefersTo, UnusedAt, OfferedIfUnset)


def is_given(value: object) -> bool:
    return value is not None


class Model(BaseModel):
    """A table with known keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @cached_property
    def structure(self) -> str:
        """Equal for models that sweep cells can have and still share a program."""
        found: list[object] = []
        for key, fact in _structural_keys(type(self)):
            value = getattr(self, key)
            if fact.unless and fact.unless(self):
                found.append(id(value) if callable(value) else repr(value))
            elif fact.same:
                found.append(fact.same(value))
        return f"[{'|'.join(map(str, found))}]"


@cache
def _structural_keys(model: type[Model]) -> list[tuple[str, PerCell]]:
    facts = {
        key: fact_in(annotation, PerCell) or PerCell(_structure if model_in(annotation) else repr)
        for key, annotation in annotations(model).items()
    }
    return [(key, fact) for key, fact in facts.items() if fact.same or fact.unless]


def _structure(models: Model | list[Model] | dict[str, Model] | None) -> str:
    if isinstance(models, list):
        return "".join([model.structure for model in models])
    if isinstance(models, dict):
        return "".join([f"{name!r}{model.structure}" for name, model in models.items()])
    return models.structure if models else ""


def unwrapped(annotation: object) -> tuple[object, list[object]]:
    """A type without any `| None` or `Annotated`, and the metadata that it had."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner, metadata = unwrapped(parts[0])
        return inner, [*metadata, *parts[1:]]
    if origin in (Union, UnionType) and parts[1:] == (NoneType,):
        return unwrapped(parts[0])
    return annotation, []


@cache
def annotations(model: type[BaseModel]) -> dict[str, object]:
    """The type of each of a model's keys, with its metadata."""
    return {key: field.rebuild_annotation() for key, field in model.model_fields.items()}


def fact_in(annotation: object, kind: type[F]) -> F | None:
    return next((each for each in unwrapped(annotation)[1] if isinstance(each, kind)), None)


def model_in(annotation: object) -> type[BaseModel] | None:
    """The model that a type is, or is a list or table of."""
    kind = unwrapped(annotation)[0]
    if get_origin(kind) in (list, dict):
        return model_in(get_args(kind)[-1])
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def lists_of_tables(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    """The keys that hold a list of models, each with that model."""
    return {
        key: item
        for key, annotation in annotations(model).items()
        if get_origin(unwrapped(annotation)[0]) is list and (item := model_in(annotation))
    }


def first_required(model: type[BaseModel]) -> str:
    return next(key for key, field in model.model_fields.items() if field.is_required())


def facts_by_key(model: type[BaseModel], kind: type[F]) -> dict[str, F]:
    """The keys that have a kind of fact, in a model and the models within it."""
    found: dict[str, F] = {}
    for key, annotation in annotations(model).items():
        if fact := fact_in(annotation, kind):
            found[key] = fact
        elif inner := model_in(annotation):
            found |= facts_by_key(inner, kind)
    return found


def phrase(model: type[BaseModel], key: str) -> str | None:
    found = fact_in(annotations(model).get(key), Phrase)
    return found.text if found else None


@cache
def keys_holding(model: type[BaseModel], what: Holds) -> tuple[str, ...]:
    def holds(annotation: object) -> bool:
        kind = unwrapped(annotation)[0]
        if get_origin(kind) in (list, dict) and holds(get_args(kind)[-1]):
            return True
        return fact_in(annotation, Holds) is what

    return tuple(key for key, annotation in annotations(model).items() if holds(annotation))


def _each(value: object) -> Iterable[Any]:
    """The entries of a list or table, or else the value itself if there is one."""
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list):
        return value
    return () if value is None else (value,)


@cache
def _keys_of_models(model: type[BaseModel]) -> tuple[str, ...]:
    return tuple(key for key, annotation in annotations(model).items() if model_in(annotation))


def scripts_in(model: BaseModel, without: Iterable[str] = ()) -> Iterator[str]:
    """Every script in a model and the models within it, apart from those under some keys."""
    of_scripts, of_models = keys_holding(type(model), Holds.SCRIPT), _keys_of_models(type(model))
    for key in annotations(type(model)):
        if key in without:
            continue
        if key in of_scripts:
            yield from _each(getattr(model, key))
        elif key in of_models:
            for inner in _each(getattr(model, key)):
                yield from scripts_in(inner)
