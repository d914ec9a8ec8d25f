"""Which numbers native code can keep in 16 bits, as a count of quarters, with no change of result.

A vector holds four times as many of those as of floats. Most tracks, counts and rations qualify.
"""

from collections.abc import Callable, Sequence
from math import ceil, floor

import numpy as np
from numpy import ndarray

from hardtack.ir.grids import jointly
from hardtack.ir.ranges import Range, Ranges
from hardtack.ir.rewriting import from_parts, rewritten, swapped
from hardtack.ir.statements import Block, parts
from hardtack.ir.values import (
    ZERO,
    Expr,
    Kind,
    Load,
    Op,
    Slot,
    lookup,
    maximum,
    minimum,
    number,
    op,
)

PLACES = 2
SCALE = 1 << PLACES
_LARGEST = 8000.0
"""This leaves room in 16 bits for a threshold that no narrow number reaches."""
_BEYOND = _LARGEST + 1
_ROUNDING = 1e-11
"""More than a float's rounding can move a sum that is near a narrow number."""
_MOST_DIVISORS = 256


def _fits(found: Range, largest: float = _LARGEST) -> bool:
    return found.places <= PLACES and -largest <= found.low and found.high <= largest


class Narrowing:
    """`blocks` are those given, with comparisons restated between narrow numbers where possible."""

    def __init__(self, blocks: Sequence[Block], plays: Sequence[int]) -> None:
        self._ranges = Ranges(blocks, plays)
        self._narrow: dict[Expr, bool] = {}
        self.blocks = rewritten(blocks, self._restated)

    def holds_narrow(self, slot: Slot) -> bool:
        return slot.kind is Kind.NUMBER and _fits(self._ranges.of_slot(slot))

    def is_narrow(self, expr: Expr) -> bool:
        """Whether it is a number that can be worked out in quarters throughout."""
        if expr not in self._narrow:
            self._narrow[expr] = expr.kind is Kind.NUMBER and self._stays_narrow(expr)
        return self._narrow[expr]

    def _stays_narrow(self, expr: Expr) -> bool:
        if isinstance(expr, Load):
            return self.holds_narrow(expr.slot)
        numbers = (arg for arg in expr.args if arg.kind is Kind.NUMBER)
        return (
            not (isinstance(expr, Op) and expr.name == "rint")
            and _fits(self._ranges.of(expr), _BEYOND)
            and all(map(self.is_narrow, numbers))
        )

    def _is_within_reach(self, expr: Expr) -> bool:
        return self.is_narrow(expr) and _fits(self._ranges.of(expr))

    def _restated(self, expr: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
        expr = from_parts(expr, rewrite)
        if not isinstance(expr, Op) or expr.name not in ("lt", "le") or expr.uniform:
            return expr
        left, right = expr.args
        # `a < x` and `x <= a` both ask how `a` stands to the first quarter at or above `x`.
        if sides := self._against_threshold(left, right, upward=expr.name == "lt"):
            return op(expr.name, *sides)
        if sides := self._against_threshold(right, left, upward=expr.name == "le"):
            return op(expr.name, *reversed(sides))
        return expr

    def _against_threshold(
        self, value: Expr, bound: Expr, upward: bool
    ) -> tuple[Expr, Expr] | None:
        """Two narrow numbers that compare as a value does with a bound, if there are such."""
        if self._is_within_reach(value):
            threshold = self._rounded(bound, upward)
            return None if threshold is None else (value, threshold)
        if isinstance(value, Op) and value.name == "div" and self._is_within_reach(value.args[0]):
            threshold = self._least_dividend(self._on_a_grid(value.args[1]), bound, upward)
            return None if threshold is None else (value.args[0], threshold)
        return None

    def _rounded(self, bound: Expr, upward: bool) -> Expr | None:
        """A bound rounded up or down to a quarter, if that is narrow."""
        if self.is_narrow(bound):
            return bound
        if joint := jointly(bound):
            axes, (cells,) = joint
            return _table((np.ceil if upward else np.floor)(cells * SCALE) / SCALE, axes)
        base, offset = ZERO, bound
        if isinstance(bound, Op) and bound.name in ("add", "sub") and self.is_narrow(bound.args[0]):
            base, offset = bound.args[0], bound.args[1] if bound.name == "add" else -bound.args[1]
        low, high, _ = self._ranges.of(offset)
        if not -_LARGEST < low <= high < _LARGEST:
            return None
        if upward:
            first, last = ceil((low - _ROUNDING) * SCALE), ceil(high * SCALE)
        else:
            first, last = floor(low * SCALE), floor((high + _ROUNDING) * SCALE)
        if first != last:
            return None
        return base + first / SCALE if first else base

    def _on_a_grid(self, expr: Expr) -> Expr:
        """The same, with a narrow slot that has few values read as an index."""
        for part in parts([expr]):
            if isinstance(part, Load) and self.is_narrow(part):
                low, high, places = self._ranges.of(part)
                if low >= 0 and high < _MOST_DIVISORS and not places:
                    position = op("index", minimum(maximum(part, 0), high))
                    return swapped(expr, part, number(position))
        return expr

    def _least_dividend(self, divisor: Expr, bound: Expr, upward: bool) -> Expr | None:
        """The first quarter whose quotient reaches a bound, or the last that does not pass it."""
        if not (joint := jointly(divisor, bound)):
            return None
        axes, (divisors, bounds) = joint
        if not (np.isfinite(divisors).all() and (divisors > 0).all()):
            return None
        # The product is within a quarter of it, and division settles which way.
        with np.errstate(all="ignore"):
            near = np.rint(divisors * bounds * SCALE) / SCALE
            if upward:
                return _table(near + (near / divisors < bounds) / SCALE, axes)
            return _table(near - (near / divisors > bounds) / SCALE, axes)


def _table(thresholds: ndarray, axes: Sequence[Expr]) -> Expr | None:
    if np.isnan(thresholds).any():
        return None
    return lookup(np.asarray(np.clip(thresholds, -_BEYOND, _BEYOND)), *axes)
