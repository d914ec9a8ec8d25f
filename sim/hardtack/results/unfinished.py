"""A sweep's finished cells, kept on disk as it goes so that it can be taken up again."""

import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from hardtack.errors import Place
from hardtack.results import claim, disk
from hardtack.results.estimate import ByParty, Estimates, Tally

ByCell = dict[int, ByParty]
"""Each party's estimates, by the number of their cell."""
_SUBFOLDER = "unfinished"
HEADER = f"{_SUBFOLDER}/sweep.json"
_CELLS = f"{_SUBFOLDER}/cells-*.json"


class Unfinished:
    """The cells in a claimed folder. `identity` holds everything that they depend on, by name."""

    def __init__(self, folder: Path, identity: Mapping[str, str]) -> None:
        self.folder, self.identity = folder, dict(identity)
        self._earlier: dict[int, Path] = {}
        """The files of earlier sittings, by their first cell."""

    @property
    def differences(self) -> list[str] | None:
        """How the sweep in the folder differs from this one, or None if there is none."""
        try:
            theirs = json.loads((self.folder / HEADER).read_bytes())
            return [name for name, value in self.identity.items() if theirs.get(name) != value]
        except (OSError, ValueError, AttributeError):
            return None

    def take_up(self, overwrite: bool) -> bool:
        """Whether any cells are already done. Refuses a folder that holds anything else."""
        differences = self.differences
        if differences and not overwrite:
            raise Place(str(self.folder)).error(
                f"holds an unfinished sweep with another {' and '.join(differences)}. Run its own "
                "command to finish it, choose another folder, or start afresh with --overwrite."
            )
        # If this same sweep was begun here, its first sitting already checked the other files.
        claim.refuse_to_destroy(self.folder, overwrite or differences == [])
        if differences:
            discard(self.folder)
        files = {path.stem.partition("-")[2]: path for path in self.folder.glob(_CELLS)}
        self._earlier = {int(first): path for first, path in files.items() if first.isdecimal()}
        return bool(self._earlier)

    def done(self, among: range) -> tuple[ByCell, set[str]]:
        """Those of some cells that were done earlier, and the named values that they read."""
        cells: ByCell = {}
        read: set[str] = set()
        for first in filter(self._earlier.__contains__, among):
            # The cells of a damaged file are run again.
            with suppress(ValueError, TypeError, KeyError, AttributeError):
                kept = json.loads(self._earlier[first].read_bytes())
                if kept["sweep"] == self.identity:
                    read |= set(kept["read"])
                    cells |= {
                        int(cell): {party: _unpacked(*own) for party, own in parties.items()}
                        for cell, parties in kept["cells"].items()
                    }
        return cells, read

    def keep(self, cells: ByCell, read: Collection[str]) -> None:
        if self.differences != []:
            disk.write_files(self.folder, [(HEADER, json.dumps(self.identity).encode())])
        packed = {n: {p: _packed(own) for p, own in cell.items()} for n, cell in cells.items()}
        text = json.dumps({"sweep": self.identity, "read": sorted(read), "cells": packed})
        disk.write_files(self.folder, [(_CELLS.replace("*", str(min(cells))), text.encode())])


def _packed(found: Estimates) -> list[object]:
    tally = Tally.of(found)
    figures = tally.figures[list(tally.rows.values())].astype("<f8")
    return [list(tally), b64encode(figures.tobytes()).decode()]


def _unpacked(metrics: list[str], text: str) -> Estimates:
    figures = np.frombuffer(b64decode(text), "<f8").reshape(len(metrics), -1)
    return Tally({metric: row for row, metric in enumerate(metrics)}, figures)


def discard(folder: Path) -> None:
    """Removes a sweep's cells, if there are any, but no other file that was put beside them."""
    with suppress(OSError):
        (folder / HEADER).unlink()
        for path in list(folder.glob(_CELLS)):
            path.unlink()
        (folder / _SUBFOLDER).rmdir()
