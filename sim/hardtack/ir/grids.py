"""What is known of an expression before any run: its value for every combination of its axes.

Much of a rule depends on things with few possible values, such as the leg, the member, the sweep
cell and the face of a die. Each of those is an axis.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy import ndarray

from hardtack.ir.values import OPERATORS, Const, Expr, Kind, Lookup, Op, Search, Select, squeezed

_MOST_CELLS = 1 << 19
_LONGEST_AXIS = 1 << 17
_POSITIONS = np.arange(_LONGEST_AXIS)
"""The grids of all axes are views of this, as a large map has many long ones."""
_POSITIONS.flags.writeable = False
_MOST_FACES = 1 << 10
"""Of several rolls together. No pass makes a table of those, so a large grid is wasted."""


@dataclass(frozen=True)
class Grid:
    axes: tuple[Expr, ...]
    cells: ndarray

    def along(self, axes: Sequence[Expr]) -> ndarray:
        """The cells, shaped to broadcast along some axes that include their own."""
        own = dict(zip(self.axes, range(len(self.axes)), strict=True))
        order = [own[axis] for axis in axes if axis in own]
        return self.cells.transpose(order).reshape([size(a) if a in own else 1 for a in axes])


def size(axis: Expr) -> int:
    return int(axis.high) + 1


def grid(expr: Expr) -> Grid | None:
    """None if the expression reads a number or truth that only a run can give."""
    known = vars(expr)
    if "grid" not in known:
        found = _worked_out(expr)
        if not found and expr.kind is Kind.INDEX and 0 <= expr.low <= expr.high < _LONGEST_AXIS:
            found = Grid((expr,), _POSITIONS[: size(expr)]) if expr.high else Grid((), np.array(0))
        known["grid"] = found
    return known["grid"]


def fixed(expr: Expr) -> float | None:
    """The expression's value, as Python's own float, int or bool, if every run has the same."""
    found = grid(expr)
    return found.cells.item() if found and not found.axes else None


def jointly(*exprs: Expr) -> tuple[tuple[Expr, ...], list[ndarray]] | None:
    """The axes of some expressions together, and the cells of each along them."""
    grids = []
    for expr in exprs:
        if not (found := grid(expr)):
            return None
        grids.append(found)
    axes = tuple(dict.fromkeys(axis for each in grids for axis in each.axes))
    dice = [size(axis) for axis in axes if axis.rolls]
    if prod(map(size, axes)) > _MOST_CELLS or (dice[1:] and prod(dice) > _MOST_FACES):
        return None
    return axes, [each.cells if each.axes in (axes, ()) else each.along(axes) for each in grids]


def _worked_out(expr: Expr) -> Grid | None:
    if isinstance(expr, Const):
        return Grid((), np.array(expr.value, expr.kind.value))
    if isinstance(expr, Select):
        test, then, otherwise = expr.args
        if (taken := fixed(test)) is not None:
            return grid(then if taken else otherwise)
        if (either := fixed(then)) is not None and either == fixed(otherwise):
            return grid(then)
    if not isinstance(expr, Op | Select | Lookup | Search) or not (joint := jointly(*expr.args)):
        return None
    axes, given = joint
    if isinstance(expr, Op):
        with np.errstate(all="ignore"):
            cells = OPERATORS[expr.name].function(*given)
    elif isinstance(expr, Lookup):
        spans = zip(given, expr.table.shape, strict=True)
        cells = expr.table[tuple(np.minimum(at, length - 1) for at, length in spans)]
    elif isinstance(expr, Search):
        cells = np.searchsorted(expr.edges, given[0], side="right")
    else:
        cells = np.where(given[0], given[1], given[2])
    return Grid(*squeezed(axes, np.asarray(cells)))
