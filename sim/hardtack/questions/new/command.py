"""`new`: a scenario or pack file to start from."""

import json
import os
import tomllib
from pathlib import Path

from hardtack.errors import Place, suggest
from hardtack.files.pack import FOLDER as PACKS
from hardtack.files.pack import PARTS, built_in_names
from hardtack.language.words import word
from hardtack.questions.schema.command import schema
from hardtack.results import disk

SCHEMA_FILE = "hardtack.schema.json"
_PACKAGE = Path(__file__).parents[2]


def new(
    path: str | Path | None = None,
    pack: bool = False,
    example: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes a commented scenario, or with `pack` a rule pack, and returns its path.

    `example` names a shipped scenario or built-in pack to copy instead. The file links the JSON
    Schema that is written beside it, so that TOML editors complete keys and flag mistakes.
    """
    if example is None:
        source = _PACKAGE / "starters" / ("pack.toml" if pack else "scenario.toml")
        usual = "my-rules" if pack else "trip"
    else:
        source = _original(example, pack)
        usual = f"my-{source.stem}" if pack else source.stem
    file = _free(Path(usual if path is None else path), overwrite)
    text = f"#:schema ./{SCHEMA_FILE}\n{source.read_text('utf-8')}"
    files = {file.name: text.encode()}
    if name := tomllib.loads(text).get("map", {}).get("file"):
        drawn, copy = source.with_name(name).read_bytes(), file.with_name(name)
        if not (copy.is_file() and copy.read_bytes() == drawn):
            _refuse_to_replace(copy, overwrite)
            files = {name: drawn, **files}
    link = file.with_name(SCHEMA_FILE)
    if not os.path.lexists(link) or (overwrite and link.is_file()):
        files = {SCHEMA_FILE: _schema_text(), **files}
    disk.write_files(file.parent, files.items())
    return file


def write_schema(path: Path, overwrite: bool = False) -> Path:
    """Writes the JSON Schema to a file, or under its usual name to a folder."""
    file = path / SCHEMA_FILE if path.is_dir() else path
    # A file of the usual name is one that we wrote, so it may be replaced without --overwrite.
    _refuse_to_replace(file, overwrite or file.name == SCHEMA_FILE)
    disk.write_files(file.parent, [(file.name, _schema_text())])
    return file


def _schema_text() -> bytes:
    return (json.dumps(schema(), indent=1) + "\n").encode()


def examples() -> dict[str, Path]:
    """The shipped scenarios by name. A wheel holds them, and a checkout has them at its top."""
    folder = _PACKAGE / "examples"
    folder = folder if folder.is_dir() else _PACKAGE.parents[1] / "scenarios"
    return {file.stem: file for file in sorted(folder.glob("*.toml"))}


def _original(example: str, pack: bool) -> Path:
    packs = (*built_in_names(), *PARTS)
    known = {name: PACKS / f"{name}.toml" for name in packs} if pack else examples()
    for name, file in known.items():
        if word(name) == word(example.removesuffix(".toml")):
            return file
    remedy = f"There is no such {'built-in pack' if pack else 'example'}. {suggest(example, known)}"
    if not pack and example in built_in_names():
        remedy = "That is a pack. Add --pack to copy it (in Python, pack=True)."
    raise Place("options", "--from").wrong(example, remedy)


def _free(path: Path, overwrite: bool) -> Path:
    """The TOML file that a path means, if it can be written without harm."""
    file = path if path.suffix.lower() == ".toml" else Path(f"{path}.toml")
    if os.path.isdir(path) or os.path.isdir(file):
        raise Place(str(path)).error("is a folder. Give a file's name, such as trip.toml.")
    _refuse_to_replace(file, overwrite)
    return file


def _refuse_to_replace(file: Path, overwrite: bool) -> None:
    disk.refuse_unusable(file.parent, file.name)
    if os.path.lexists(file) and not overwrite:
        raise Place(str(file)).error(
            "is already there. Choose another name, or allow it to be replaced with --overwrite "
            "(in Python, overwrite=True)."
        )
