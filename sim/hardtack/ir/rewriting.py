"""Passes that rewrite expressions. None changes a result, even in its last bit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from hardtack.ir.grids import Grid, fixed, grid
from hardtack.ir.statements import Block, Call, Emit, If, Routine, Statement, parts
from hardtack.ir.values import (
    FALSE,
    Const,
    Expr,
    Face,
    Kind,
    Lookup,
    Op,
    Search,
    Select,
    Under,
    const,
    draw,
    lookup,
    select,
)
from hardtack.language.dice import DRAW_RANGE

_CHANGES_NOTHING = {"add": 0, "sub": 0, "mul": 1, "div": 1}
_LOOK_UP = 4
"""A look-up takes about as long as this many other operations."""
_MOST_CHOICES = 3
"""Each choice between dice that a test is split at may double its length."""

Rule = Callable[[Expr, Callable[[Expr], Expr]], Expr]
"""Rewrites an expression, given the function that rewrites any part of it."""


def rewritten(blocks: Sequence[Block], rule: Rule) -> list[Block]:
    """Some blocks with a rule applied throughout, less any statement that then does nothing."""

    @cache
    def expression(expr: Expr) -> Expr:
        return expr if isinstance(expr, Const) else rule(expr, expression)

    @cache
    def routine(old: Routine) -> Routine:
        return replace(old, body=block(old.body))

    def block(old: Block) -> Block:
        return tuple(new for statement in old for new in each(statement))

    def each(statement: Statement) -> Iterator[Statement]:
        args = [expression(arg) for arg in statement.args]
        if isinstance(statement, Call):
            yield Call(routine=routine(statement.routine))
        elif isinstance(statement, If) and isinstance(args[0], Const):
            yield from block(statement.blocks[args[0] is FALSE])
        elif not (isinstance(statement, Emit) and args[0] is FALSE):
            yield statement.remade(args, map(block, statement.blocks))

    return [block(each) for each in blocks]


def from_parts(expr: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    args = tuple(map(rewrite, expr.args))
    return expr if args == expr.args else expr.remade(args)


def fold(expr: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    """Works out constants, and drops operations that change nothing."""
    if (value := fixed(expr)) is not None and value == value:
        return const(value, expr.kind)
    expr = from_parts(expr, rewrite)
    if isinstance(expr, Op):
        left, right = expr.args[0], expr.args[-1]
        if expr.name in _CHANGES_NOTHING and fixed(right) == _CHANGES_NOTHING[expr.name]:
            return left
        if expr.name in ("add", "mul") and fixed(left) == _CHANGES_NOTHING[expr.name]:
            return right
        if expr.name in ("min", "max") and (left.high <= right.low or right.high <= left.low):
            return left if (left.high <= right.low) == (expr.name == "min") else right
        if expr.name == "not" and isinstance(left, Op) and left.name == "not":
            return left.args[0]
        if expr.name in ("lt", "le") and (left.high < right.low or right.high < left.low):
            return const(left.high < right.low)
    return expr


def tabulate(expr: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    """Turns a formula of things with few values into one look-up.

    A test of one roll becomes a comparison of the draw itself, so that the dice are never read.
    """
    found = grid(expr)
    if found and found.axes in ((), (expr,)):
        return from_parts(expr, rewrite)
    dice = [axis for axis in found.axes if axis.rolls] if found else []
    if expr.kind is Kind.TRUTH and expr.rolls:
        if found and len(dice) == 1 and isinstance(dice[0], Face):
            if (test := _threshold(found, dice[0], rewrite)) is not None:
                return test
        elif isinstance(expr, Op) and (apart := _one_roll_at_a_time(expr)):
            return select(*map(rewrite, apart))
    if found and len(dice) <= 1 and _cost(expr, found) > _LOOK_UP * (1 + len(dice)):
        return lookup(found.cells, *map(rewrite, found.axes))
    return from_parts(expr, rewrite)


def _cost(expr: Expr, found: Grid) -> int:
    """About how many operations it takes to work out from its axes."""
    inner = (part for part in parts([expr], lambda part: part not in found.axes) if part.args)
    slow = (Lookup, Search)
    return sum(
        _LOOK_UP + 1 if isinstance(part, slow) or getattr(part, "name", "") in ("div", "pow") else 1
        for part in inner
        if part not in found.axes
    )


def _threshold(found: Grid, face: Face, rewrite: Callable[[Expr], Expr]) -> Expr | None:
    others = [axis for axis in found.axes if axis is not face]
    passes = found.along([*others, face])
    for low_passes in (True, False):
        holds = passes == low_passes
        if (holds[..., :-1] >= holds[..., 1:]).all():
            cuts = np.array([0, *face.faces.cuts, DRAW_RANGE], float)[holds.sum(axis=-1)]
            under = draw(
                Under, rewrite(face.uniform_draw), lookup(np.asarray(cuts), *map(rewrite, others))
            )
            return under if low_passes else ~under
    return None


def _one_roll_at_a_time(expr: Expr) -> tuple[Expr, Expr, Expr] | None:
    """`(a if test else b) >= target` as a test, and the comparison for each side."""
    inner = parts([expr], lambda part: part.rolls)
    choices = [p for p in inner if isinstance(p, Select) and p.rolls and not p.args[0].rolls]
    if not 0 < len(choices) <= _MOST_CHOICES:
        return None
    test, then, otherwise = choices[0].args
    return test, swapped(expr, choices[0], then), swapped(expr, choices[0], otherwise)


def swapped(expr: Expr, old: Expr, new: Expr) -> Expr:
    """An expression with one of its parts replaced throughout."""

    @cache
    def swap(part: Expr) -> Expr:
        return new if part is old else from_parts(part, swap) if part.reads >= old.reads else part

    return swap(expr)
