"""Reads a hex key: a CSV file that has one row or more for each hex."""

import csv
import io
import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from hardtack.errors import Place, show
from hardtack.language.words import whole
from hardtack.map.hexes import NAME_HELP, Hex, hex_name, parse_hex
from hardtack.map.sketch import HIGHWAY, Sketch, line_kind, some
from hardtack.map.terrain import map_word

_NUMBER = "key|no|num|number|id|ref|code|index|coords?|coordinates?|location"
_HEADINGS = {
    "hex": ("hex", f"hex(es|agon)?(_?({_NUMBER}))?", "coords?|coordinates?"),
    "column": ("(hex_)?(x|col|column)(_index)?",),
    "row": ("(hex_)?(y|row)(_index)?",),
    "terrain": ("terrain", "((hex|main|primary|base)_)?terrain(s|_?type)?", "biome"),
    "water": ("water",),
}
"""What the heading of each column may be. Of several that fit, the earliest pattern wins."""
_NAMES = ("place", "name", "label")
_MAYBE_NAMES = re.compile(r"(hex|place|settlement|feature|location|landmark|site|town)(s|_name)?")
_NAME_WORDS = 8
"""More words than this, under a heading such as Feature, are a description and not a name."""
_MATTERS = re.compile(r"terrain|biome|water|river|road|trail|^tags$")
_LINE = re.compile("(road|highway|trail|river|stream|creek)s?")
_YES = ("yes", "y", "x", "true")
_NO = ("", "no", "n", "none", "false", "0", "n_a")
_TITLE_ROWS = 50


class _Columns(NamedTuple):
    """The positions of the columns that are read."""

    hex: tuple[int, ...]
    """That of the hex, or those of its column and row."""
    terrain: int
    water: int | None
    names: list[int]
    maybe_names: list[int]
    lines: dict[int, str]
    """Each that says whether a hex has a road or river, with its word."""

    @property
    def every(self) -> set[int | None]:
        return {*self.hex, self.terrain, self.water, *self.names, *self.maybe_names, *self.lines}


class _BadRow(Exception):
    """What is wrong with a row, to follow its line number."""


def read_spreadsheet(text: str, where: Place) -> Sketch:
    lines = io.StringIO(text, newline=None)
    above, separator, heads, columns = _header(lines, where)
    key = _Key(Sketch(where, hides_gaps=True), heads, columns)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            key.add([cell.strip() for cell in row], above + rows.line_num)
    except csv.Error:
        problem = "has a quote out of place, or a cell that is too long."
        raise where.error(f"line {above + rows.line_num} {problem}") from None
    except _BadRow as problem:
        raise where.error(f"line {above + rows.line_num} {problem}") from None
    return key.finished()


def _header(lines: io.StringIO, where: Place) -> tuple[int, str, list[str], _Columns]:
    """Reads down to the row of headings. Gives its last line, its separator and its cells."""
    for separator in ",;\t|":
        lines.seek(0)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for heads in islice(rows, _TITLE_ROWS):
                if columns := _columns([map_word(cell[:100]) for cell in heads], where):
                    return rows.line_num, separator, heads, columns
    raise where.error("needs a row of headings, with one column called hex and one called terrain.")


def _columns(heads: list[str], where: Place) -> _Columns | None:
    """Where each thing is, if these are the headings."""
    found: dict[str, list[int]] = {}
    for role, patterns in _HEADINGS.items():
        fits = ([at for at, head in enumerate(heads) if re.fullmatch(p, head)] for p in patterns)
        found[role] = next(filter(None, fits), [])
    naming = ("hex",) if found["hex"] else ("column", "row")
    if not all(found[role] for role in (*naming, "terrain")):
        return None
    for role in (*naming, "terrain", "water"):
        if len(found[role]) > 1:
            raise where.error(f"has two columns called {role}. Keep one.")
    others = {at: head for at, head in enumerate(heads) if at not in found["hex"]}
    return _Columns(
        tuple(found[role][0] for role in naming),
        found["terrain"][0],
        next(iter(found["water"]), None),
        [at for name in _NAMES for at, head in others.items() if head == name],
        [at for at, head in others.items() if head != "place" and _MAYBE_NAMES.fullmatch(head)],
        {at: h.removesuffix("s") for at, h in others.items() if _LINE.fullmatch(h)},
    )


class _Key:
    """The rows so far."""

    def __init__(self, sketch: Sketch, heads: list[str], columns: _Columns) -> None:
        self.sketch, self.heads, self.columns = sketch, heads, columns
        self.terrains: dict[Hex, tuple[str, ...]] = {}
        """The words of the first terrain cell that each hex has."""
        self.mixed: set[Hex] = set()
        self.hexless: list[int] = []

    def add(self, cells: list[str], line: int) -> None:
        if any(cells[len(self.heads) :]):
            raise _BadRow("has more cells than there are headings. Put quotes round commas.")
        cells += [""] * (len(self.heads) - len(cells))
        columns, sketch = self.columns, self.sketch
        words = _words(cells[columns.terrain])
        names = [cells[at] for at in columns.names if cells[at]]
        names += [
            cells[at] for at in columns.maybe_names if 0 < len(cells[at].split()) <= _NAME_WORDS
        ]
        typed = [cells[at].strip("'=\"") for at in columns.hex]
        if (at := _hex(typed)) is None:
            # Empty rows, notes, totals and repeated headings are not hexes.
            if map_word(typed[0]) == map_word(self.heads[columns.hex[0]]):
                return
            if typed[0][:1].isdigit() or (words and any(typed) and not words[0].isdigit()):
                if len(typed) > 1:
                    raise _BadRow(f"has the column and row {show(typed)}. Give two whole numbers.")
                remedy = f"{NAME_HELP} Format the column as text."
                raise _BadRow(f"has the hex {show(typed[0])}. {remedy}")
            if (words or names) and not any(typed):
                self.hexless.append(line)
            return
        if words and set(self.terrains.setdefault(at, words)) != set(words):
            self.mixed.add(at)
        if columns.water is not None and (water := map_word(cells[columns.water])) not in _NO:
            sketch.waters.setdefault(water, at)
            words += (f"by_{water}",)
        for column, name in columns.lines.items():
            if map_word(cells[column]) not in _NO or cells[column] in ("✓", "✔"):
                words += (
                    name if line_kind(name) in (HIGHWAY, "road") else f"by_{line_kind(name)}",
                )
        sketch.add(at, tuple(dict.fromkeys(words)))
        for name in names:
            if map_word(name) not in (*_NO, *_YES):
                sketch.name(at, name)

    def finished(self) -> Sketch:
        sketch, read = self.sketch, self.columns.every
        if not sketch.words:
            raise sketch.where.error("has no hexes below its headings.")
        for at in sketch.words.keys() - self.terrains.keys():
            if sketch.words[at]:
                sketch.words[at] = ("blank", *sketch.words[at])
        if self.mixed:
            sketch.notes.append(
                f"the rows for hex {some([hex_name(at) for at in sorted(self.mixed)])} give "
                "different terrains. A hex has the words of all its rows."
            )
        if self.hexless:
            sketch.notes.append(f"rows with no hex are left out: line {some(self.hexless)}.")
        heads = [head for at, head in enumerate(self.heads) if at not in read]
        if unread := [show(head) for head in heads if _MATTERS.search(map_word(head))]:
            sketch.notes.append(
                f"these columns are not read: {some(unread)}. Words that matter to travel go "
                "under terrain, after commas."
            )
        return sketch


def _hex(cells: list[str]) -> Hex | None:
    """The hex in one cell, or that whose column and row are in two."""
    if len(cells) == 1:
        return parse_hex(cells[0])
    try:
        column, row = (whole(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        return None
    return parse_hex(hex_name((column, row)))


@lru_cache(maxsize=4096)
def _words(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(map_word, re.split("[,;+]", cell)))))
