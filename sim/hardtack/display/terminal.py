"""Results as text for the terminal."""

import io
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import rich.table
from rich.cells import cell_len
from rich.console import Console, JustifyMethod

from hardtack.display.page import Code, Presented, Table, blocks, subtitle
from hardtack.results.phrases import listing

MOST_LINES = 60
"""What a command prints by default, at a width of 80, with its warnings and its folder's name."""
_USUAL_WIDTH = 80
_FEWEST_ROWS = 3
_GAP = 2
_READABLE = 18
"""The width below which a column of text wraps only if nothing else will do."""
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Screen:
    """Standard output, on which text is only ever text."""

    def __init__(self, width: int | None = None, draft: io.StringIO | None = None) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False, width=width, file=draft)
        self._wraps = self.console.is_terminal or draft is not None

    def _printable(self, text: str) -> str:
        encoding = self.console.encoding
        return _CONTROLS.sub("?", text).encode(encoding, "backslashreplace").decode(encoding)

    def say(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        """Prints a paragraph. It stays on one line in a pipe, where tools read it."""
        self.console.print(self._printable(text), style=style, soft_wrap=not (wrap and self._wraps))

    def block(self, block: Table | Code) -> None:
        self.say()
        if block.title:
            self.say(block.title, "bold")
        if isinstance(block, Code):
            self.say(block.text.rstrip("\n"), wrap=False)
            return
        rows = [[self._printable(cell) for cell in row] for row in [block.columns, *block.rows]]
        numeric = [block.is_numeric(column) for column in range(len(block.columns))]
        columns = [_Column(cells, numeric[n]) for n, cells in enumerate(zip(*rows, strict=True))]
        for position, group in enumerate(_groups(columns, block.keys, self.console.width)):
            if position:
                self.say()
            table = rich.table.Table(box=None, padding=(0, 0, 0, _GAP), header_style="dim")
            for column, width in zip(group, _widths(group, self.console.width), strict=True):
                justify: JustifyMethod = "right" if column.numeric else "left"
                table.add_column(column.cells[0], justify=justify, width=width, overflow="fold")
            for row in zip(*(column.cells[1:] for column in group), strict=True):
                table.add_row(*row)
            self.console.print(table)
        if block.note:
            self.say(block.note, "dim")


class _Column:
    """A heading and its cells, with the widths that they can be given."""

    def __init__(self, cells: Sequence[str], numeric: bool) -> None:
        self.cells, self.numeric = cells, numeric
        self.widest = max(map(cell_len, cells))
        self.narrowest = max((cell_len(word) for cell in cells for word in cell.split()), default=0)
        """That of its longest word."""
        body = max(map(cell_len, cells[1:]), default=0)
        self.readable = max(self.narrowest, body if numeric else min(body, _READABLE))


def _groups(columns: list[_Column], keys: int, width: int) -> Iterator[list[_Column]]:
    """The columns in groups that fit the screen, each led by the key columns."""
    group = columns[:keys]
    for column in columns[keys:]:
        if len(group) > keys and sum(_GAP + each.readable for each in [*group, column]) > width:
            yield group
            group = columns[:keys]
        group = [*group, column]
    yield group


def _widths(columns: list[_Column], width: int) -> list[int]:
    """Narrows the widest columns until all fit. A word is split only if the screen is too small."""
    widths, room = [min(each.widest, width) for each in columns], width - _GAP * len(columns)
    for floors in (
        [c.readable for c in columns],
        [c.narrowest for c in columns],
        [1] * len(widths),
    ):
        while sum(widths) > room and (loose := [n for n, w in enumerate(widths) if w > floors[n]]):
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def cut(block: Table | Code, most_rows: int) -> Table | Code:
    """A table's first rows, with a note if any are left out."""
    if isinstance(block, Code):
        return block
    return replace(block, whole=False).cut(most_rows, "--full shows them all.")


def fit(
    write: Callable[[Screen, int], None],
    width: int | None = None,
    full: bool = False,
    warnings: Sequence[str] = (),
    most_lines: int = MOST_LINES,
) -> None:
    """Has `write` print with the most rows to a table that keep it within `most_lines`.

    `warnings` go to standard error, and take room on the same screen.
    """
    screen = Screen(width)

    def lines(most_rows: int) -> int:
        trial = Screen(max(screen.console.width, _USUAL_WIDTH), draft := io.StringIO())
        for warning in warnings:
            trial.say(f"Warning: {warning}")
        write(trial, most_rows)
        return draft.getvalue().count("\n")

    most_rows = sys.maxsize if full else MOST_LINES
    if not full and lines(most_rows) > most_lines:
        choices = range(_FEWEST_ROWS, MOST_LINES)
        most_rows = choices[max(bisect_right(choices, most_lines, key=lines) - 1, 0)]
    write(screen, most_rows)


def show(
    result: Presented, width: int | None = None, full: bool = False, saving: bool = False
) -> None:
    """Prints a result's answer and short tables, or with `full`, all the tables of its report.

    With `saving`, it has a report to come, and room is left for `saved_in`.
    """
    parts = blocks(result, sys.maxsize, detail=full)
    write = partial(_write, result, result.answer, parts, saving)
    folder_lines = 0
    if saving:
        folder_lines = 2 if result.about.own_packs else 1
    fit(write, width, full, result.about.notes, MOST_LINES - folder_lines)


def _write(
    result: Presented,
    answer: list[str],
    parts: list[Table | Code],
    saving: bool,
    screen: Screen,
    most_rows: int,
) -> None:
    screen.say(f"{result.about.name} ({subtitle(result)})", "bold")
    in_paragraphs = any(". " in line for line in answer)
    for position, line in enumerate(answer):
        if in_paragraphs or not position:
            screen.say()
        screen.say(line)
    for block in parts:
        screen.block(cut(block, most_rows))
    screen.say()
    if basis := _basis(result, saving or bool(result.folder)):
        screen.say(basis, "dim")
    if result.folder:
        screen.say(saved_in(result), wrap=False)


def _basis(result: Presented, has_report: bool) -> str:
    """What a result rests on, in one line."""
    report = "the report" if has_report else "a report (--out)"
    if doubts := result.about.doubts:
        return f"Rests on {listing(doubts)}, named in {report}."
    return f"Its rules' sources are credited in {report}." if result.about.credits else ""


def saved_in(result: Presented) -> str:
    assert result.folder is not None
    said = f"Saved in {result.folder}. Open {result.folder / 'report.html'} for the charts."
    if packs := result.about.own_packs:
        said += f"\nThe folder and its report hold copies of your packs: {', '.join(packs)}."
    return said
