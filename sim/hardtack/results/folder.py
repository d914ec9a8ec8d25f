"""The results folder: saving any result, and reading it back."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import pandas as pd

from hardtack.errors import Place, ScenarioError
from hardtack.files.export import Copy
from hardtack.results import claim, disk, formats, unfinished
from hardtack.results.about import About
from hardtack.results.result import Result

R = TypeVar("R", bound=Result)

FORMAT = 1
MANIFEST = "result.json"
_ONLY_IF_ANY = ("places", "expeditions")
"""Tables that many trips have no rows for. A spreadsheet of none would only puzzle."""
_TOO_LONG_FOR_CSV = ("runs", "steps")


class _Manifest(TypedDict):
    """What `result.json` holds."""

    format: int
    kind: str
    about: dict[str, Any]
    facts: dict[str, Any]
    """These two are the fields of an `About` and of a result, as `json` reads them."""
    tables: list[str]
    files: list[str]


def _parquet_path(table: str) -> str:
    return "runs.parquet" if table == "runs" else f"data/{table}.parquet"


def save(result: Result, folder: Path, overwrite: bool, report: disk.Files) -> Path:
    """Writes a result, with the charts and pages of a report."""
    texts = {**result.about.files, **result.documents}
    with reserved(folder, overwrite, texts) as inputs:
        stages = list(folder.glob(f"{disk.STAGING}*"))
        outdated = [name for name in _earlier_files(folder) if not _is_among(folder / name, inputs)]
        others = chain(((name, text.encode()) for name, text in texts.items()), report)
        files = (file for file in _files(result, others) if not _is_among(folder / file[0], inputs))
        disk.write_files(folder, files, outdated)
        unfinished.discard(folder)
        for stage in stages:
            shutil.rmtree(stage, ignore_errors=True)
    return folder


@contextmanager
def reserved(folder: Path, overwrite: bool, texts: Mapping[str, str]) -> Iterator[set[Path]]:
    """Claims a folder to save some texts in, or refuses it. Gives the files they were made from."""
    with claim.claimed(folder):
        inputs = spare_inputs(folder, texts)
        claim.refuse_to_destroy(folder, overwrite)
        yield inputs


def spare_inputs(folder: Path, texts: Mapping[str, str]) -> set[Path]:
    """The files that some texts were made from. Refuses a folder where saving would change one."""
    inputs = {path for text in texts.values() if isinstance(text, Copy) for path in text.originals}
    for name, text in texts.items():
        if _is_among(folder / name, inputs) and (folder / name).read_bytes() != text.encode():
            raise Place(str(folder)).error(
                f"holds {name}, which these results are made from and saving would replace. "
                "Choose another folder."
            )
    return inputs


def _is_among(path: Path, files: set[Path]) -> bool:
    """Whether it is one of the files, however its path is spelt, capitalised or linked."""
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


def _files(result: Result, others: disk.Files) -> disk.Files:
    """The result's tables, which are written while the other files are made; last, the manifest."""
    names = []
    for name, content in chain(_table_files(result), others):
        names.append(name)
        yield name, content
    manifest: _Manifest = {
        "format": FORMAT,
        "kind": result.kind,
        "about": asdict(result.about),
        "facts": result.facts,
        "tables": list(result.tables),
        "files": names,
    }
    yield MANIFEST, json.dumps(manifest, indent=1, default=str).encode()


def _table_files(result: Result) -> disk.Files:
    for name, shared in result.tables.items():
        table = shared.copy(deep=False)  # pandas may rearrange a frame that is only being read
        yield _parquet_path(name), partial(formats.parquet, table)
        if name not in _TOO_LONG_FOR_CSV and (len(table) or name not in _ONLY_IF_ANY):
            yield f"{name}.csv", partial(formats.csv, table)


def _earlier_files(folder: Path) -> list[str]:
    """The files that an earlier result put in a folder, even if its saving was cut short."""
    names: list[str] = []
    for home in (folder, *folder.glob(f"{disk.STAGING}*/*")):
        with suppress(ScenarioError, KeyError, TypeError, ValueError):
            names += [
                name
                for name in _manifest(home)["files"]
                if not (os.path.isabs(name) or ".." in Path(name).parts)
                and (folder / name).is_file()
                and (folder / name).resolve().is_relative_to(folder.resolve())
                # A stage's files that have not left it are not the ones in the folder.
                and (home == folder or not (home / name).exists())
            ]
    return names


def _manifest(folder: Path) -> _Manifest:
    place = Place(str(folder))
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        problem = f"is not a results folder: it has no readable {MANIFEST}."
        if any(folder.glob(f"{disk.STAGING}*/*/{MANIFEST}")):
            problem = "is being saved, or its saving was cut short. Wait, or save it again with "
            problem += "--overwrite."
        elif (folder / unfinished.HEADER).exists():
            problem = "holds an unfinished sweep. Run its command again to finish it."
        raise place.error(problem) from None
    if newer:
        raise place.error(
            f"is in format {manifest['format']}, which needs a newer hardtack. Upgrade."
        )
    return manifest


def read(folder: Path, kinds: Mapping[str, type[R]]) -> R:
    """The result that was saved in a folder, as whichever of the kinds it names."""
    manifest = _manifest(folder)
    stamp = repr(manifest)
    try:
        tables = {
            name: pd.read_parquet(folder / _parquet_path(name)) for name in manifest["tables"]
        }
        result = kinds[manifest["kind"]](
            about=About(**manifest["about"]), folder=folder, **manifest["facts"], **tables
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Place(str(folder)).error(f"is damaged or incomplete ({error}).") from None
    if repr(_manifest(folder)) != stamp:
        raise Place(str(folder)).error("was replaced while it was being read. Read it again.")
    return result
