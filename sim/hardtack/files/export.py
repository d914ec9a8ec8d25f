"""A scenario as plain tables again: every setting in force, and files that stand alone."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from typing import Any

import tomli_w

from hardtack.files import paths
from hardtack.files.labels import without_labels
from hardtack.files.maps import sketch_of
from hardtack.files.pack import BUILT_IN, Pack
from hardtack.files.scenario import Scenario
from hardtack.files.toml import Document, Keys, TomlTable, TomlValue
from hardtack.language.mentions import mentions
from hardtack.language.words import word

Axes = dict[str, list[TomlValue]]
"""The values of each key path of a sweep."""

SCENARIO_FILE = "scenario.toml"


class Copy(str):
    """The text of a file to be saved, which knows the user's files that it was made from."""

    originals: tuple[Path, ...] = ()


def settings(scenario: Scenario) -> TomlTable:
    """Every setting by key path, with those left at their default."""
    return {path: value for path, value in every_key(scenario).items() if value is not None}


def every_key(scenario: Scenario) -> TomlTable:
    """As `settings`, with None for each key that is left out and has no default."""
    rules, extras = scenario.rules, scenario.review.extras
    tables = scenario.trip.model_dump(
        exclude={"under", "sweep", "calibrate", "expect", "values", "record"}
    )
    tables["season"] = None if scenario.trip.start else scenario.seasons_met[0]

    def filled(
        table: dict[str, TomlValue | None], keys: Keys, defaults: Mapping[str, TomlValue | None]
    ) -> None:
        for key in [key for key in table if (*keys, key) in scenario.review.ignored]:
            del table[key]
        table.update({name: extras.get((*keys, name), value) for name, value in defaults.items()})

    for p, party in enumerate(tables["party"]):
        if "way_cost" not in scenario.trip.party[p].model_fields_set and not party["journey"]:
            del party["way_cost"]
        optional = {name: setting.default for name, setting in rules.settings.items()}
        given = {str(keys[2]): None for keys in extras if len(keys) == 3 and keys[1] == p}
        filled(party, ("party", p), {**optional, **given})
        for m, member in enumerate(party["members"]):
            keys = ("party", p, "members", m)
            filled(member, keys, {name: stat.default for name, stat in rules.stats.items()})
            member["skills"] = {k: member["skills"].get(k, v) for k, v in rules.skills.items()}
        for o, order in enumerate(party["orders"]):
            activity = rules.activities.get(order["do"])
            options = activity.options if activity else {}
            filled(order, ("party", p, "orders", o), {k: v.default for k, v in options.items()})
            order["name"] = order["name"] or order["do"]
    values = {k: v for k, v in scenario.values.items() if k not in rules.formulas}
    events = {name: {"chance": event.chance} for name, event in rules.events.items()}
    return dict(paths.flattened({**tables, "values": values, "events": events}))


def to_toml(tables: Document) -> str:
    """Tables as TOML. A Python function is written as its name, which no formula can mean."""
    return tomli_w.dumps(_writable_table(tables), multiline_strings=True)


def _writable_table(table: TomlTable) -> TomlTable:
    match table.get("party"):
        case [dict() as only]:
            table = table | {"party": only}
    return {key: _writable(entry) for key, entry in table.items()}


def _writable(value: TomlValue) -> TomlValue:
    if isinstance(value, dict):
        return _writable_table(value)
    if isinstance(value, list):
        return [_writable(item) for item in value]
    if callable(value):
        return f"<Python function {getattr(value, '__name__', type(value).__name__)}>"
    return value


def standalone(
    scenario: Scenario, sweep: Axes | None = None, **sections: TomlValue
) -> dict[str, str]:
    """The text of `scenario.toml`, and of any pack files it needs, by path.

    Together they give the same results after the original files are gone. `sections` replace
    the scenario's own of those names.
    """
    files: dict[str, str] = {}
    sweep = dict(sweep or {})
    if "rules" in sweep:
        packs = [scenario.source.pack(rules) for rules in sweep["rules"]]
        tables = paths.copied(scenario.source.tables)
        overrides = {
            path: value
            for path, value in paths.spelled_out(scenario.overrides)
            if path != "rules" and not paths.begins(path, "under")
        }
        tables["under"] = {p.name: paths.then(scenario.paths_under(p), overrides) for p in packs}
        home = scenario.source.pack(tables.get("rules", "osr"))
        tables["rules"] = _pack_files(home, files, "home")
        sweep["rules"] = [_pack_files(pack, files, str(n)) for n, pack in enumerate(packs, 1)]
    else:
        tables = _resolved(scenario, sweep)
        tables["rules"] = _pack_files(scenario.base, files, "1")
    tables.pop("sweep", None)
    maps = _map_files(scenario, tables, sweep, files)
    text = Copy(to_toml({**tables, **sections, **({"sweep": sweep} if sweep else {})}))
    source = scenario.source
    read = (layer.path for pack in (scenario.base, *source.packs.values()) for layer in pack.layers)
    text.originals = tuple(filter(None, (source.path, *read, *maps)))
    return {SCENARIO_FILE: text, **files}


def _map_files(
    scenario: Scenario, tables: Document, sweep: Axes, files: dict[str, str]
) -> list[Path]:
    """Adds each map file as Text Mapper text, and names the copies. Returns the originals."""
    originals: list[Path] = []

    def copied(holder: Scenario) -> str:
        assert holder.trip.map
        name, text = str(holder.trip.map.file), sketch_of(holder).text()
        # With its digest in its name, an edited map makes a different scenario.toml.
        digest = sha256(text.encode()).hexdigest()[:8]
        stem = PureWindowsPath(name).stem.removesuffix(f"-{digest}")
        files[copy := f"maps/{stem}-{digest}.txt"] = text
        originals.append((scenario.source.folder / name).resolve())
        return copy

    if scenario.trip.map and scenario.trip.map.file:
        tables["map"] = {**tables.get("map", {}), "file": copied(scenario)}
    for path, names in sweep.items():
        if paths.begins(path, "map.file"):
            sweep[path] = [copied(scenario.variant({"map.file": name})) for name in names]
    return originals


def _resolved(scenario: Scenario, sweep: Axes) -> Document:
    """The tables in force, less what only the scenario's other packs know."""
    tables = paths.copied(scenario.tables)
    tables.pop("under", None)
    # The deepest and last go first, so that the positions of the others still hold.
    borrowed = sorted(set(scenario.review.borrowed), key=lambda keys: (len(keys), keys))
    for keys in reversed(borrowed):
        node: Any = tables
        for key in keys[:-1]:
            node = node[key]
        del node[keys[-1]]
    values, kept = tables.get("values", {}), {word(paths.split(path)[-1]) for path in sweep}
    while unused := [
        name
        for name in values
        if name not in {*scenario.pack_values, *scenario.base.mentioned, *kept}
        and not mentions(without_labels({**tables, "sweep": sweep}))[name]
        and not scenario.code
    ]:
        del values[unused[0]]
    return tables


def _pack_files(pack: Pack, files: dict[str, str], folder: str) -> str:
    """Adds the files of a pack that is not built in. Returns what `rules` should say."""
    if pack.layers[-1].built_in:
        return pack.name
    below: list[str] = []
    for position, layer in enumerate(pack.layers):
        name = layer.file.removeprefix(BUILT_IN) if layer.built_in else Path(layer.file).name
        if not layer.built_in:
            if layer is not pack.layers[-1]:
                name = f"{position}-{name}"
                if name.casefold() == Path(pack.layers[-1].file).name.casefold():
                    name = f"0{name}"
            heading = {"title": pack.title, "credit": layer.credit, "extends": list(below)}
            files[f"packs/{folder}/{name}"] = to_toml({**heading, **layer.tables})
        below.append(name)
    return f"packs/{folder}/{below[-1]}"
