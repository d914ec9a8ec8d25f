"""What the interpreter writes down as runs go by: day logs, and for a diary, every happening."""

from dataclasses import dataclass, field
from typing import TypedDict, cast

import numpy as np
from numpy import ndarray

from hardtack.ir.statements import Entry
from hardtack.language.dice import decoded

_ARRAY = 14
"""An array takes as much memory as this many figures, however few it holds."""
_SLACK = 1.5
"""Logs may pass their room by this factor before any are freed, to spare doing that every day."""


@dataclass
class Rows:
    """What one statement of the form has logged: a list of pieces for each of its columns."""

    entry: Entry
    sizes: list[int] = field(default_factory=list)
    pieces: list[list[ndarray]] = field(default_factory=list)

    def column(self, name: str) -> ndarray:
        position = self.entry.names.index(name)
        pieces = [values[position] for values in self.pieces]
        if not any(piece.ndim for piece in pieces):
            return np.repeat(pieces, self.sizes)
        sized = zip(pieces, self.sizes, strict=True)
        return np.concatenate([p if p.ndim else np.full(size, p) for p, size in sized])


class Logbook:
    """The day logs of the runs below a number, which falls if they come to too many figures.

    Its rows may still hold some later runs, which are no part of the logs.
    """

    def __init__(self, runs: int, room: float) -> None:
        self.runs, self.room, self._asked = runs, room, runs
        self.rows: dict[Entry, Rows] = {}
        self._figures = self._arrays = 0

    def add(self, entry: Entry, size: int, values: list[ndarray]) -> None:
        rows = self.rows.setdefault(entry, Rows(entry))
        rows.sizes.append(size)
        rows.pieces.append(values)
        self._figures += size * len(values)
        self._arrays += len(values)

    def absorb(self, later: "Logbook") -> None:
        """Adds the logs of later runs."""
        if self.runs == self._asked:  # otherwise it is full already
            for rows in later.rows.values():
                for size, values in zip(rows.sizes, rows.pieces, strict=True):
                    self.add(rows.entry, size, values)
        self.runs = min(self.runs, later.runs)
        self.fit()
        self.trim()

    def fit(self) -> None:
        """Gives up the last runs' logs until the rest fit."""
        if self._figures <= self.room:
            return
        figures = np.zeros(self.runs, int)
        for entry, rows in self.rows.items():
            counts = np.bincount(rows.column("run"), minlength=self.runs)
            figures += counts[: self.runs] * len(entry.names)
        self.runs = int(np.searchsorted(figures.cumsum(), self.room, side="right"))

    def trim(self) -> None:
        """Frees the logs of runs that do not fit, once it holds much more than it has room for."""
        if self._figures + _ARRAY * self._arrays <= self.room * _SLACK:
            return
        self.fit()
        self._figures = self._arrays = 0
        for entry in list(self.rows):
            rows = self.rows.pop(entry)
            kept = rows.column("run") < self.runs
            self.add(entry, int(kept.sum()), [rows.column(name)[kept] for name in entry.names])


@dataclass
class Happening:
    party: str
    day: int
    member: str
    """Empty if it happened to the party."""
    kind: str
    details: "Details"

    @classmethod
    def of(cls, entry: Entry, values: list[ndarray]) -> "Happening":
        told: dict[str, object] = dict(entry.facts)
        for name, value in zip(entry.names, values, strict=True):
            told[name] = entry.words[name][value.item()] if name in entry.words else value.item()
        if isinstance(code := told.get("dice"), float):
            told["dice"] = str(decoded(int(code)))
        if told["kind"] == "pool":
            counts = dict(zip(entry.names, values, strict=True))
            sides = range(int(counts["sides"].item()), 0, -1)
            told["faces"] = [n for n in sides for _ in range(int(counts[f"face {n}"].item()))]
        day, member, kind = (str(told.pop(key)) for key in ("day", "member", "kind"))
        return cls(entry.party, int(day), member, kind, cast(Details, told))


class Details(TypedDict, total=False):
    """What the compiled rules tell of a happening. Each kind has a few of these."""

    name: str
    text: str
    # An order, and its attempts.
    order: str
    number: float
    # A chance, a roll or a pool.
    chance: float
    dice: str
    shows: float
    counts: bool
    """Whether what it shows is a count of successes."""
    sides: float
    faces: list[int]
    verb: str
    # A test.
    success: bool
    total: float | str
    sign: str
    target: float | str
    margin: float
    of_check: bool
    bare: bool
    """Whether its total is just the roll before it."""
    # A result, or a change.
    value: float | str
    before: float | str
    # A factor of the march.
    factor: float
    stops: bool
    # Gear and members.
    item: str
    gained: bool
    joined: bool
    replaced: bool
    # A stock.
    stock: str
    amount: float
    kind_of: str
    lb: float
    cache: str
    entry: str
    why: str
    need: float
    share: float
