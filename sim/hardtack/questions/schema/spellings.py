"""Widening a JSON Schema to the other spellings of keys, words and numbers that files may use.

The usual spellings stay in `properties` and `enum`, which is where editors find completions. The
rest are matched by patterns, which JSON Schema cannot make blind to case by a flag.
"""

import re

from pydantic.json_schema import JsonSchemaValue

_UNSEEN = "\u200b\u2060\ufeff\u00ad"
_BLANK = f"[\\s\u00a0{_UNSEEN}]*"
_FIGURES = r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_SUBSCHEMAS = ("items", "additionalProperties", "if", "then", "not")
_TABLES = ("properties", "definitions", "dependencies")


def in_any_spelling(schema: JsonSchemaValue, at: str = "#") -> JsonSchemaValue:
    """A wider copy of a schema, which is at the JSON pointer `at`."""
    if not isinstance(schema, dict):  # true and false are schemas too
        return schema
    wide = dict(schema)
    for key in schema.keys() & _SUBSCHEMAS:
        wide[key] = in_any_spelling(schema[key], f"{at}/{key}")
    for key in schema.keys() & _TABLES:
        wide[key] = {k: in_any_spelling(v, f"{at}/{key}/{k}") for k, v in schema[key].items()}
    for key in ("anyOf", "allOf"):
        if key in schema and {"type": "string"} not in schema[key]:
            wide[key] = [in_any_spelling(v, f"{at}/{key}/{n}") for n, v in enumerate(schema[key])]
    if "properties" in schema:
        wide["patternProperties"] = {
            f"^(?!{key}$){_key(key)}$": {"$ref": f"{at}/properties/{key}"}
            for key in schema["properties"]
        }
    if required := wide.pop("required", None):
        wide["allOf"] = [*wide.get("allOf", []), *map(_having, required)]
    if words := wide.pop("enum", None):
        wide["anyOf"] = [{"enum": words}, {"type": "string", "pattern": _words(*words)}]
    return wide | _in_quotes(schema)


def _having(key: str) -> JsonSchemaValue:
    respelled = {"not": {"propertyNames": {"not": {"pattern": f"^{_key(key)}$"}}}}
    return {"if": respelled, "else": {"required": [key]}}


def _in_quotes(schema: JsonSchemaValue) -> JsonSchemaValue:
    """What lets a number or a truth be written as text."""
    types = [kind] if isinstance(kind := schema.get("type", []), str) else kind
    if "string" in types or not {"number", "integer", "boolean"} & {*types}:
        return {}
    sign = "[+]?" if schema.get("minimum", -1) >= 0 else "[+−–‐‑-]?"
    figures = r"\d+(\.0*)?([eE]\+?\d+)?" if "integer" in types else _FIGURES
    number = f"^{_BLANK}{sign}{figures}{_BLANK}$"
    pattern = _words("true", "false") if types == ["boolean"] else number
    return {"type": [*types, "string"], "pattern": pattern}


def _key(name: str, between: str = "") -> str:
    def either(letter: str) -> str:
        if letter in "_-":
            return "[\\s\u00a0_-]+"
        return f"[{letter}{letter.upper()}]" if letter.isalpha() else re.escape(letter)

    return between.join(map(either, name))


def _words(*words: str) -> str:
    return f"^{_BLANK}({'|'.join(_key(word, f'[{_UNSEEN}]*') for word in words)}){_BLANK}$"
