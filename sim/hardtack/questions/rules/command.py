"""`rules`: the built-in packs, or what one pack holds and where each number comes from."""

import os.path
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import overload

import pandas as pd

from hardtack.errors import Place, ScenarioError
from hardtack.files.food import FOOD
from hardtack.files.labels import without_labels
from hardtack.files.pack import (
    COMMON,
    FOLDER,
    Pack,
    PackLayer,
    built_in,
    built_in_name,
    built_in_names,
    find_pack,
    leaves,
)
from hardtack.files.pack_schema import ORIGINS, Rules
from hardtack.files.toml import TomlTable, TomlValue, read_toml
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.words import word
from hardtack.questions.rules.hunger import bite
from hardtack.questions.rules.result import BITES
from hardtack.questions.rules.trial import try_out
from hardtack.questions.rules.view import Rulebook


@overload
def rules() -> pd.DataFrame: ...
@overload
def rules(pack: str | Path) -> Rulebook: ...
def rules(pack: str | Path | None = None) -> pd.DataFrame | Rulebook:
    """A table of the built-in packs, or one pack by its name or its file's path.

    Raises ScenarioError if the pack has a mistake.
    """
    if pack is None:
        packs = map(built_in, built_in_names())
        rows = [(each.name, each.title, ", ".join(each.rules.activities)) for each in packs]
        return pd.DataFrame(rows, columns=["pack", "title", "activities"])
    if not built_in_name(str(pack)) and os.path.isfile(pack):
        _refuse_scenario(Path(pack))
    found = find_pack(str(pack), Path(), Place("options", "pack"))
    trip, needs = try_out(found)
    hunger = pd.DataFrame(columns=["diet", *BITES])
    if all(need.kind != "value" for need in needs):
        with suppress(ScenarioError):  # the pack needs more of a scenario than a bare traveller
            hunger = bite(trip)
    return Rulebook(
        name=found.name,
        title=found.title,
        credits=found.credits,
        values=pd.DataFrame(_values(found), columns=["path", "value", "origin", "note"]),
        activities=pd.DataFrame(
            _activities(found.rules), columns=["activity", "about", "needs", "options"]
        ),
        keys=pd.DataFrame(_keys(found.rules), columns=["key", "of", "default"]),
        hunger=hunger,
        needs=pd.DataFrame(needs, columns=["kind", "name"]),
    )


def _refuse_scenario(file: Path) -> None:
    tables = read_toml(file, str(file))
    if "party" in tables:
        pack = tables.get("rules", "osr")
        raise Place(str(file)).error(f"is a scenario, not a pack. Ask for its pack, {pack}.")


def _values(pack: Pack) -> Iterator[tuple[str, object, str, str]]:
    """Each value, those of the topmost file first, without any that the pack has no use for."""
    notes = {path: note for layer in pack.layers for path, note in _comments(layer)}
    files = [layer.file for layer in reversed(pack.layers)]
    unused = built_in(COMMON).rules.values.keys() - _reached(pack)
    for name in sorted(pack.rules.values, key=lambda n: files.index(pack.place("values", n).file)):
        if name in unused:
            continue
        for path, value in leaves({name: pack.rules.values[name]}):
            yield path, value, pack.origin(f"values.{path}"), notes.get(path, "")


def _reached(pack: Pack) -> set[str]:
    """The names that the pack's rules use, directly or by way of other named formulas."""
    named = {**pack.rules.formulas, **pack.rules.values}
    used = {key: part for key, part in pack.tables.items() if key not in ("values", "formulas")}
    return set(leading_from(mentions(without_labels(used)), named))


def _comments(layer: PackLayer) -> Iterator[tuple[str, str]]:
    """The comment that ends each value's line, by the value's path."""
    file = FOLDER / f"{layer.built_in_name}.toml" if layer.built_in else layer.file
    header = ""
    for line in Path(file).read_text("utf-8-sig").splitlines():
        if line.lstrip().startswith("["):
            header = line if _split("", line) else header
        elif "values" in f"{header}{line}".lower() and (found := _split(header, line)):
            for path, _ in leaves(found[0]):
                section, *keys = map(word, path.split("."))
                if section == "values" and keys:
                    yield ".".join(keys[1:] if keys[0] in ORIGINS else keys), found[1]


def _split(header: str, line: str) -> tuple[TomlTable, str] | None:
    """What a line of TOML says and its comment, or None if it is part of a longer value."""
    code, comment = "", f"{line}#"
    for _ in range(min(comment.count("#"), 9)):
        part, _, comment = comment.partition("#")
        code += part
        try:
            return tomllib.loads(f"{header}\n{code}"), comment[:-1].strip()
        except tomllib.TOMLDecodeError:
            code += "#"
    return None


def _activities(rules: Rules) -> Iterator[tuple[str, str, str, str]]:
    for name, activity in rules.activities.items():
        yield name, activity.about, ", ".join(activity.needs), ", ".join(activity.options)


def _keys(rules: Rules) -> Iterator[tuple[str, str, TomlValue | None]]:
    """What a scenario may give beyond the usual keys. A default of None means off."""
    yield from ((f"skills.{name}", "member", score) for name, score in rules.skills.items())
    yield from ((name, "member", stat.default) for name, stat in rules.stats.items())
    yield from ((name, "party", None) for name in rules.stocks if name != FOOD)
    yield from ((name, "party", setting.default) for name, setting in rules.settings.items())
    yield from ((name, "party", None) for name, m in rules.markers.items() if m.start is None)
