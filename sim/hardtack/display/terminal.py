"""Results as text for the terminal."""

import re
from collections.abc import Iterator
from typing import Any

import rich.table
from rich.cells import cell_len
from rich.console import Console

from hardtack.display.page import Code, Presented, Table, blocks, remedy, subtitle

_MOST_ROWS = 60
_GAP = 2
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Screen:
    """Standard output, on which text is only ever text."""

    def __init__(self, width: int | None = None) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False, width=width)

    def _printable(self, text: str) -> str:
        encoding = self.console.encoding
        return _CONTROLS.sub("?", text).encode(encoding, "backslashreplace").decode(encoding)

    def say(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        """Prints a paragraph. It stays on one line in a pipe, where tools read it."""
        whole = not (wrap and self.console.is_terminal)
        self.console.print(self._printable(text), style=style, soft_wrap=whole)

    def block(self, block: Table | Code) -> None:
        self.say()
        if block.title:
            self.say(block.title, "bold")
        if isinstance(block, Code):
            self.say(block.text.rstrip("\n"), wrap=False)
            return
        rows = [[self._printable(cell) for cell in row] for row in [block.columns, *block.rows]]
        for position, columns in enumerate(self._splits(rows, block.keys)):
            if position:
                self.say()
            table = rich.table.Table(box=None, padding=(0, 0, 0, _GAP), header_style="dim")
            for column in columns:
                side: Any = "right" if block.is_numeric(column) else "left"
                table.add_column(rows[0][column], justify=side, overflow="fold")
            for row in rows[1:]:
                table.add_row(*(row[column] for column in columns))
            self.console.print(table)
        if block.note:
            self.say(block.note, "dim")

    def _splits(self, rows: list[list[str]], keys: int) -> Iterator[list[int]]:
        """The columns in groups that fit the screen, each led by the key columns."""
        widths = [_GAP + max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        if sum(widths) > self.console.width:  # the keys can wrap onto more lines
            most = max(self.console.width // 3, 18)
            widths[:keys] = [min(width, most) for width in widths[:keys]]
        group = list(range(keys))
        for column in range(keys, len(widths)):
            too_wide = sum(widths[each] for each in [*group, column]) > self.console.width
            if too_wide and len(group) > keys:
                yield group
                group = group[:keys]
            group = [*group, column]
        yield group


def show(result: Presented, width: int | None = None) -> None:
    """Prints a result's answer and short tables."""
    screen = Screen(width)
    screen.say(f"{result.about.name} ({subtitle(result)})", "bold")
    screen.say()
    for line in result.answer:
        screen.say(line)
    for block in blocks(result, _MOST_ROWS):
        screen.block(block)
    screen.say()
    for line in result.about.caveats:
        screen.say(line, "yellow")
    for line in filter(None, [remedy(result.about), *result.about.credits]):
        screen.say(line, "dim")
