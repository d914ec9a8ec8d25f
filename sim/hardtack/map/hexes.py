"""Hex names, and where hexes lie in each of the four layouts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import TypeAlias

import numpy as np

from hardtack.errors import Place, suggest
from hardtack.language.words import plain_signs, word

Hex: TypeAlias = tuple[int, int]
"""A column and a row. Rows count down the page."""

NAME_HELP = "Write the column and then the row, with two digits each: 0507 or 05.07."
_RUN_TOGETHER = re.compile(r"(\d{1,4})(?:[.,]0)?", re.ASCII)
_APART = re.compile(r"(-?\d{1,4})[.,](-?\d{2,4})|(-?\d\d)(-?\d\d)", re.ASCII)
# From a hex in a lower column and in a higher one, clockwise from the north-west.
_FROM_LOWER = ((-1, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 1))
_FROM_HIGHER = ((-1, -1), (0, -1), (1, -1), (1, 0), (0, 1), (-1, 0))
_CLOCKWISE = ((0, 1, 2, 3, 4, 5), (0, 5, 4, 3, 2, 1))
"""The sides of a flat hex and of a pointy one, which is its mirror image."""


def hex_name(at: Hex) -> str:
    """`0507`, or `105.07` where two digits each are too few."""
    column, row = at
    if 0 <= column < 100 and 0 <= row < 100:
        return f"{column:02}{row:02}"
    return ".".join(f"{number:03}" if number < 0 else f"{number:02}" for number in at)


def parse_hex(typed: object) -> Hex | None:
    """The hex that `101`, `0101` or `01.01` names.

    `1.1` names none, because a spreadsheet saves `01.10` that way and a person means `01.01`.
    """
    text = str(typed).strip()
    text = text if text.isascii() else plain_signs(text).strip()
    if found := _RUN_TOGETHER.fullmatch(text):
        return divmod(int(found[1]), 100)
    if found := _APART.fullmatch(text):
        return int(found[1] or found[3]), int(found[2] or found[4])
    return None


@dataclass(frozen=True)
class HexLayout:
    """How hexes are set out. A pointy layout is a flat one with columns and rows exchanged.

    A hex's six sides are numbered round it, so that side `k + 3` is opposite side `k`.
    """

    pointy: bool = False
    odd: bool = False
    """Whether the odd columns sit lower (or the odd rows further right), not the even ones."""

    @cached_property
    def _moves(self) -> tuple[tuple[Hex, ...], ...]:
        """The change of column and row across each side, from even hexes and from odd ones."""
        tables = (_FROM_HIGHER, _FROM_LOWER) if self.odd else (_FROM_LOWER, _FROM_HIGHER)
        return tuple(tuple((b, a) if self.pointy else (a, b) for a, b in t) for t in tables)

    def neighbours(self, hexes: np.ndarray) -> np.ndarray:
        """The column and row across each side of each hex, with shape (hexes, 6, 2)."""
        return hexes[:, None] + np.array(self._moves)[hexes[:, int(self.pointy)] % 2]

    def centres(self, hexes: np.ndarray) -> np.ndarray:
        """How far east and north each hex is, where neighbours are 1 apart."""
        across, along = hexes.T[::-1] if self.pointy else hexes.T
        a, b = across * sqrt(3) / 2, np.where(across % 2 == self.odd, along + 0.5, along)
        return np.column_stack((b, -a) if self.pointy else (a, -b))

    def sides(self) -> np.ndarray:
        """How far east and north the neighbour across each side is."""
        origin = np.zeros((1, 2), int)
        return self.centres(self.neighbours(origin)[0]) - self.centres(origin)

    def moved(self, across: int, down: int) -> "HexLayout":
        """The layout of the same hexes, once something is added to each column and row."""
        shift = down if self.pointy else across
        return HexLayout(self.pointy, odd=not self.odd if shift % 2 else self.odd)

    @cached_property
    def _sides(self) -> tuple[dict[Hex, int], ...]:
        return tuple({move: side for side, move in enumerate(moves)} for moves in self._moves)

    def side(self, one: Hex, other: Hex) -> int | None:
        """The side of one hex that another lies across, if they touch."""
        return self._sides[one[self.pointy] % 2].get((other[0] - one[0], other[1] - one[1]))

    def walk(self, points: Sequence[Hex]) -> Iterator[tuple[int, int, int]]:
        """The column, row and side by which a line leaves each hex.

        Gaps are filled as Text Mapper draws them: by the neighbour whose column and row are
        nearest to the next point's, and of equals the first clockwise from the north-west.
        """
        column, row = points[0]
        for goal in points[1:]:
            while (column, row) != goal:
                moves = self._moves[(row if self.pointy else column) % 2]
                if (side := self.side((column, row), goal)) is None:
                    across, down = goal[0] - column, goal[1] - row
                    gaps = [(across - a) ** 2 + (down - b) ** 2 for a, b in moves]
                    side = min(_CLOCKWISE[self.pointy], key=gaps.__getitem__)
                yield column, row, side
                column, row = column + moves[side][0], row + moves[side][1]


LAYOUTS = {
    "flat": HexLayout(),
    "flat_odd": HexLayout(odd=True),
    "pointy": HexLayout(pointy=True),
    "pointy_odd": HexLayout(pointy=True, odd=True),
}


def layout_named(name: str, where: Place) -> HexLayout:
    if (layout := LAYOUTS.get(word(name).removesuffix("_even"))) is None:
        raise where.wrong(name, suggest(name, LAYOUTS, in_full=True))
    return layout
