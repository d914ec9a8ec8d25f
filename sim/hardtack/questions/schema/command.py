"""`schema`: one JSON Schema for scenario and pack files, for TOML editors."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from hardtack.files.fields import Model, listed, table_at
from hardtack.files.pack import COMMON, built_in, built_in_names
from hardtack.files.pack_schema import ORIGINS, Heading, Rules
from hardtack.files.paths import LISTS
from hardtack.files.scenario_schema import Trip
from hardtack.files.terrains import TERRAINS
from hardtack.questions.schema.spellings import in_any_spelling

if TYPE_CHECKING:
    from pydantic.json_schema import CoreSchemaOrField

_SHORT: JsonSchemaValue = {"type": ["number", "boolean", "string", "array"]}
_DECLARING = ("stats", "skills", "stocks", "settings", "markers", "activities")
"""The sections in which a scenario can add keys to parties, members and orders."""


class _ForToml(GenerateJsonSchema):
    """TOML has no null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        # Only plain defaults are shown. Older pydantic cannot encode a model that is not yet built.
        if isinstance(schema.get("default"), str | int | float):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def generate_inner(self, schema: "CoreSchemaOrField") -> JsonSchemaValue:
        # pydantic leaves bounds under its own names where a validator of ours comes first.
        bounds = {"ge": "minimum", "le": "maximum"}
        return {bounds.get(key, key): v for key, v in super().generate_inner(schema).items()}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        # With `use_attribute_docstrings`, pydantic would read them at the start of every command.
        found, model = super().model_schema(schema), schema["cls"]
        for parent in reversed(model.__mro__[: model.__mro__.index(Model)]):
            for name, text in field_docstrings(parent):
                found["properties"][model.model_fields[name].alias or name]["description"] = text
        return found

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        return _one_or_many(found) if schema["function"]["function"] is listed else found


def field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    """The fields that a class declares, each with the text below it."""
    for declared in _statements(model.__module__):
        if isinstance(declared, ast.ClassDef) and declared.name == model.__name__:
            for pair in pairwise(declared.body):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        yield name, inspect.cleandoc(text)


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(sys.modules[module])).body


def schema() -> JsonSchemaValue:
    """The JSON Schema that both scenarios and packs meet.

    It knows the keys that the built-in packs add to parties, members and orders, and refuses any
    other unless the scenario has rules of its own.
    """
    _, generated = models_json_schema(
        [(model, "validation") for model in (Trip, Rules, Heading)],
        ref_template="#/definitions/{model}",
        schema_generator=_ForToml,
    )
    models: JsonSchemaValue = generated["$defs"]
    _allow_short_forms(models)
    _add_built_in_names(models)
    trip, rules, heading = (models.pop(name)["properties"] for name in ("Trip", "Rules", "Heading"))
    own_rules = {"anyOf": [{"required": [section]} for section in _DECLARING]}
    common = built_in(COMMON).rules
    leg = {"properties": {"water": {"enum": list(common.waters)}}}
    usual = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A hardtack scenario or rule pack",
        "type": "object",
        "properties": {**heading, **rules, **trip},
        "additionalProperties": False,
        "dependencies": {
            key: {"required": ["party"]} for key in trip if key not in (*rules, "party")
        },
        "allOf": [
            {"if": {"required": ["party"]}, "then": {"properties": dict.fromkeys(heading, False)}},
            {
                "if": {"properties": {"rules": {"enum": list(built_in_names())}}, "not": own_rules},
                "then": {"properties": {"party": _known_keys_only(models)}},
            },
            _known_words_only("seasons", season={"enum": [*common.seasons, "autumn"]}),
            _known_words_only("waters", route={**leg, "items": leg}),
        ],
        "definitions": models,
    }
    return in_any_spelling(usual)


def _one_or_many(many: JsonSchemaValue) -> JsonSchemaValue:
    about = {"description": many.pop("description")} if "description" in many else {}
    return {**about, "anyOf": [many, many["items"]]}


def _allow_short_forms(models: JsonSchemaValue) -> None:
    """What the loader accepts and the models alone would not."""
    for name in ("Trip", "Party"):
        keys = models[name]["properties"]
        keys |= {key: _one_or_many(keys[key]) for key in LISTS if key in keys}
    # A file may change part of something that the pack beneath it has in full.
    for name in ("Stat", "Check", "DayRules", "Option", "Event"):
        models[name].pop("required", None)
    for name in ("Stat", "Marker", "Setting", "Option", "Stop", "Procedure"):
        models[name] = {"anyOf": [models[name], _SHORT]}
    models["Rules"]["properties"]["tracks"]["additionalProperties"]["type"] = ["number", "boolean"]
    models["Leap"].pop("required")
    trip = models["Trip"]["properties"]
    trip["expect"] |= {"type": ["array", "string", "object"]}


def _add_built_in_names(models: JsonSchemaValue) -> None:
    """Lets editors offer the packs' stats, skills, options, values and words."""

    def having(names: Callable[[Rules], Iterable[str]], kind: JsonSchemaValue) -> JsonSchemaValue:
        games: dict[str, list[str]] = {}
        for game in built_in_names():
            for name in names(built_in(game).rules):
                games.setdefault(name, []).append(game)
        return {name: {**kind, "description": f"In {', '.join(g)}."} for name, g in games.items()}

    def offer(key: JsonSchemaValue, words: Iterable[str]) -> None:
        key["anyOf"] = [{"enum": list(words)}, {"type": key.pop("type")}]

    trip, party, member, order, leg = (
        models[name]["properties"] for name in ("Trip", "Party", "Member", "Order", "Leg")
    )
    party |= having(lambda r: [*r.stocks, *r.settings, *r.markers], {}) | party
    member |= having(lambda r: r.stats, {"type": ["number", "string"]})
    member["skills"]["properties"] = having(lambda r: r.skills, {"type": ["number", "object"]})
    order |= having(lambda r: [name for a in r.activities.values() for name in a.options], {})
    trip["values"]["properties"] = having(lambda r: r.values, {}) | {
        origin: {"type": "object", "description": f"In a pack, values by origin: {meaning}."}
        for origin, meaning in ORIGINS.items()
    }
    offer(trip["rules"], built_in_names())
    offer(trip["season"], having(lambda r: r.seasons, {}))
    offer(leg["water"], having(lambda r: r.waters, {}))
    offer(order["do"], having(lambda r: r.activities, {}))
    offer(leg["terrain"], having(lambda r: table_at(r.values, TERRAINS), {}))


def _known_words_only(section: str, **keys: JsonSchemaValue) -> JsonSchemaValue:
    """The further test under a built-in pack, unless the scenario has this section of its own."""
    built = {"properties": {"rules": {"enum": list(built_in_names())}}}
    return {"if": {**built, "not": {"required": [section]}}, "then": {"properties": keys}}


def _known_keys_only(models: JsonSchemaValue) -> JsonSchemaValue:
    """The further test for a party under a built-in pack, where no other key can be right."""

    def only(model: JsonSchemaValue, **inner: JsonSchemaValue) -> JsonSchemaValue:
        # Unlike with propertyNames, editors then point at the very key that is wrong.
        keys = {key: inner.get(key, {}) for key in model["properties"]}
        one = {"properties": keys, "additionalProperties": False}
        return {**one, "items": one}

    member = only(models["Member"], skills=only(models["Member"]["properties"]["skills"]))
    return only(models["Party"], members=member, orders=only(models["Order"]))
