"""Expressions. Each is pure and total: it changes nothing, and never fails.

So a back end may work one out early, twice, or in runs that do not need it. Anything that can go
wrong is a statement (`Emit`). Equal expressions are one object, so `is` compares them.
"""

import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from hashlib import sha256
from math import inf, isnan
from typing import TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy import ndarray

from hardtack.language.dice import DRAW_RANGE, Faces

HUGE = 1e150
"""No slot holds more than this, so a product of two cannot overflow."""


class Kind(Enum):
    NUMBER = np.float64
    TRUTH = np.bool_
    INDEX = np.intp
    """A whole number from 0 to 2**31: a count, or the position of a word, leg or member."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and every constant calls it


@dataclass(eq=False)
class Slot:
    """A variable of one run. It starts at 0. Its name is only for people to read."""

    name: str
    kind: Kind = Kind.NUMBER
    low: float = -HUGE
    high: float = HUGE
    length: int = 0
    """If not 0, it is an array, such as a track with an element for each member."""
    uniform: bool = False
    """Whether runs that are played side by side, in one sweep cell, all hold the same value."""
    local: bool = False
    """Whether it lasts only to the end of the block that declares it."""
    steady: bool = False
    """Whether it stays the same from the first line of any script to the last."""
    calm: bool = False
    """Whether it changes so seldom that it pays to skip work while it does not."""
    derived: bool = False
    """Whether it only keeps the result of a routine."""
    rolled: bool = False
    """Whether it holds something that dice decided."""


def index_slot(name: str, size: int, length: int = 0, **traits: bool) -> Slot:
    return Slot(name, Kind.INDEX, 0, size - 1, length, **traits)


def truth_slot(name: str, length: int = 0, **traits: bool) -> Slot:
    return Slot(name, Kind.TRUTH, 0, 1, length, **traits)


RUN = index_slot("run", 2**31, steady=True)
"""The run's number, which the back end fills in."""
RUN_KEY = index_slot("run key", 2**31, steady=True)
"""The run's number, scrambled. Only `UniformDraw` reads it."""


@dataclass(eq=False)
class ArgumentSlot(Slot):
    """A whole number that the back end fills in from the run's job, and that changes no dice."""

    position: int = 0


@cache
def argument_slot(position: int) -> Slot:
    name = f"argument {position}"
    return ArgumentSlot(
        name, Kind.INDEX, 0, 2**31 - 1, uniform=True, steady=True, position=position
    )


Operand: TypeAlias = "Expr | float"
_NO_SLOTS = frozenset[Slot]()


class Expr:
    """An expression. `low` and `high` bound its value. Signs build plain operations."""

    kind: Kind
    low: float
    high: float

    def __init__(self, *args: "Expr") -> None:
        self.args = args
        reads, rolls, uniform, depth = _NO_SLOTS, False, True, 0
        for arg in args:
            reads = reads | arg.reads if reads else arg.reads
            rolls, uniform = rolls or arg.rolls, uniform and arg.uniform
            depth = max(depth, arg.depth)
        self.reads: frozenset[Slot] = reads
        self.rolls: bool = rolls
        self.uniform: bool = uniform
        self.depth: int = depth + 1

    @property
    def shape(self) -> Hashable:
        """What it is, apart from its arguments."""
        return type(self).__name__

    def remade(self, args: Sequence["Expr"]) -> "Expr":
        """The same operation on other arguments."""
        return self

    def like(self, other: Operand) -> "Expr":
        return other if isinstance(other, Expr) else const(other, self.kind)

    def __add__(self, other: Operand) -> "Expr":
        return op("add", self, self.like(other))

    def __sub__(self, other: Operand) -> "Expr":
        return op("sub", self, self.like(other))

    def __mul__(self, other: Operand) -> "Expr":
        return op("mul", self, self.like(other))

    def __truediv__(self, other: Operand) -> "Expr":
        return op("div", self, self.like(other))

    def __neg__(self) -> "Expr":
        return op("sub", self.like(0), self)

    def __lt__(self, other: Operand) -> "Expr":
        return op("lt", self, self.like(other))

    def __le__(self, other: Operand) -> "Expr":
        return op("le", self, self.like(other))

    def __gt__(self, other: Operand) -> "Expr":
        return op("lt", self.like(other), self)

    def __ge__(self, other: Operand) -> "Expr":
        return op("le", self.like(other), self)

    def __and__(self, other: "Expr") -> "Expr":
        return select(self, other, FALSE)

    def __or__(self, other: "Expr") -> "Expr":
        return select(self, TRUE, other)

    def __invert__(self) -> "Expr":
        return op("not", self)

    def equals(self, other: Operand) -> "Expr":
        return op("eq", self, self.like(other))


class Const(Expr):
    def __init__(self, value: float, kind: Kind) -> None:
        super().__init__()
        self.value = self.low = self.high = value
        self.kind = kind


class Load(Expr):
    """A slot's value. An array's position is its one argument, which must be uniform."""

    def __init__(self, slot: Slot, *position: Expr) -> None:
        super().__init__(*position)
        self.slot, self.kind, self.low, self.high = slot, slot.kind, slot.low, slot.high
        self.reads |= {slot}
        self.uniform = slot.uniform

    @property
    def shape(self) -> Hashable:
        return self.slot

    def remade(self, args: Sequence[Expr]) -> Expr:
        return load(self.slot, *args)


Span: TypeAlias = tuple[float, float]
_EVERYTHING = (-inf, inf)


def _corners(function: Callable[[float, float], float]) -> Callable[[Span, Span], Span]:
    def bounds(left: Span, right: Span) -> Span:
        corners = [function(x, y) for x in left for y in right]
        return _EVERYTHING if any(map(isnan, corners)) else (min(corners), max(corners))

    return bounds


def _quotient(left: Span, right: Span) -> Span:
    return _EVERYTHING if right[0] <= 0 <= right[1] else _corners(operator.truediv)(left, right)


def _whole(span: Span) -> Span:
    return float(np.floor(span[0])), float(np.ceil(span[1]))


@dataclass(frozen=True)
class Operator:
    function: Callable[..., ndarray]
    """What it means, on NumPy scalars and arrays."""
    bounds: Callable[..., Span] = lambda *_: (0, 1)
    kind: Kind | None = None
    """The kind of its result, if not that of its first argument."""


OPERATORS = {
    "add": Operator(operator.add, _corners(operator.add)),
    "sub": Operator(operator.sub, _corners(operator.sub)),
    "mul": Operator(operator.mul, _corners(operator.mul)),
    "div": Operator(operator.truediv, _quotient),
    # np.power would use a vector library, whose last bit differs from one processor to another.
    "pow": Operator(np.float_power, lambda x, _: (0, inf) if x[0] >= 0 else _EVERYTHING),
    "min": Operator(np.minimum, _corners(min)),
    "max": Operator(np.maximum, _corners(max)),
    "abs": Operator(abs, lambda x: (max(x[0], -x[1], 0), max(-x[0], x[1]))),
    "floor": Operator(np.floor, _whole),
    "rint": Operator(np.rint, _whole),
    "lt": Operator(operator.lt, kind=Kind.TRUTH),
    "le": Operator(operator.le, kind=Kind.TRUTH),
    "eq": Operator(operator.eq, kind=Kind.TRUTH),
    "not": Operator(operator.invert),
    "bits": Operator(operator.and_, lambda _, mask: (0, mask[1])),
    "number": Operator(lambda x: x.astype(np.float64), lambda x: x, Kind.NUMBER),
    "index": Operator(lambda x: x.astype(np.intp), lambda x: x, Kind.INDEX),
}


class Op(Expr):
    """One of OPERATORS, on arguments of one kind."""

    def __init__(self, name: str, *args: Expr) -> None:
        super().__init__(*args)
        assert args[0].kind is args[-1].kind, (name, args)
        self.name, self.kind = name, OPERATORS[name].kind or args[0].kind
        self.low, self.high = OPERATORS[name].bounds(*((arg.low, arg.high) for arg in args))

    @property
    def shape(self) -> Hashable:
        return self.name, self.args[0].kind

    def remade(self, args: Sequence[Expr]) -> Expr:
        return op(self.name, *args)


class Select(Expr):
    """The second argument where the first holds, and the third elsewhere."""

    def __init__(self, test: Expr, then: Expr, otherwise: Expr) -> None:
        super().__init__(test, then, otherwise)
        assert test.kind is Kind.TRUTH and then.kind is otherwise.kind
        self.kind = then.kind
        self.low, self.high = min(then.low, otherwise.low), max(then.high, otherwise.high)

    def remade(self, args: Sequence[Expr]) -> Expr:
        return select(*args)


class Lookup(Expr):
    """An entry of a table, with an argument for each dimension. Positions are clamped."""

    def __init__(self, table: ndarray, *positions: Expr) -> None:
        super().__init__(*positions)
        self.table, self.kind = table, Kind(table.dtype.type)
        self.low, self.high = float(table.min()), float(table.max())
        if isnan(self.low):  # a check stands guard over any such entry
            self.low, self.high = _EVERYTHING

    @property
    def shape(self) -> Hashable:
        return digest(self.table)

    def remade(self, args: Sequence[Expr]) -> Expr:
        return lookup(self.table, *args)


@dataclass(frozen=True, eq=False)
class LazyTable:
    """A table that is too large to make whole. Python makes each row when a run first needs it."""

    row: Callable[..., ndarray]
    """Gives a row, from a position on each dimension but the last. It must not fail."""
    shape: tuple[int, ...]
    kind: Kind
    low: float
    high: float

    def entry(self, *positions: int) -> float:
        *keys, last = (min(at, size - 1) for at, size in zip(positions, self.shape, strict=True))
        return self.row(*keys).item(last)

    def whole(self) -> ndarray:
        rows = [self.row(*keys) for keys in np.ndindex(self.shape[:-1])]
        return np.array(rows, self.kind.value).reshape(self.shape)


class LazyLookup(Expr):
    """As `Lookup`, in a `LazyTable`."""

    def __init__(self, table: LazyTable, *positions: Expr) -> None:
        super().__init__(*positions)
        self.table, self.kind, self.low, self.high = table, table.kind, table.low, table.high
        self.uniform = False

    @property
    def shape(self) -> Hashable:
        return self.table

    def remade(self, args: Sequence[Expr]) -> Expr:
        return lazy_lookup(self.table, *args)


class Search(Expr):
    """How many of some rising edges are at or below its argument."""

    def __init__(self, edges: tuple[float, ...], value: Expr) -> None:
        super().__init__(value)
        self.edges, self.kind, self.low, self.high = edges, Kind.INDEX, 0, len(edges)

    @property
    def shape(self) -> Hashable:
        return Search, self.edges

    def remade(self, args: Sequence[Expr]) -> Expr:
        return search(self.edges, *args)


@dataclass(frozen=True)
class DrawSite:
    """One place in the rules that makes a draw."""

    party: str
    members: tuple[str, ...]
    address: str
    faces: Faces | None = None
    """What it can show, if that is the same every time."""
    where: str = ""
    """Starts the message if it is asked for dice that cannot be rolled."""


class UniformDraw(Expr):
    """A run's draw at a site, for a day, member and attempt, all three uniform.

    The member after the last means the party. Only a `Draw` may read it.
    """

    def __init__(self, site: DrawSite, day: Expr, member: Expr, attempt: Expr) -> None:
        super().__init__(day, member, attempt)
        assert self.uniform
        self.site, self.kind, self.low, self.high = site, Kind.INDEX, 0, DRAW_RANGE - 1
        self.reads |= {RUN_KEY}
        self.rolls, self.uniform = True, False

    @property
    def shape(self) -> Hashable:
        return self.site

    def remade(self, args: Sequence[Expr]) -> Expr:
        return uniform_draw(self.site, *args)


class Draw(Expr):
    """A reading of a uniform draw, which is its first argument."""

    def __init__(self, drawn: UniformDraw, *more: Expr) -> None:
        super().__init__(drawn, *more)
        self.uniform_draw = drawn

    def remade(self, args: Sequence[Expr]) -> Expr:
        return draw(type(self), *args)


class Face(Draw):
    """The position of the face that the site's dice show."""

    def __init__(self, drawn: UniformDraw) -> None:
        super().__init__(drawn)
        assert drawn.site.faces
        self.faces = drawn.site.faces
        self.kind, self.low, self.high = Kind.INDEX, 0, len(self.faces.results) - 1


class Under(Draw):
    """Whether the draw is below a number."""

    kind, low, high = Kind.TRUTH, 0, 1


class Rolled(Draw):
    """The result of the dice that a uniform number stands for (`language.dice.decoded`)."""

    kind, low, high = Kind.NUMBER, 0, 1e6


E = TypeVar("E", bound=Expr)
_MADE: WeakValueDictionary[Hashable, Expr] = WeakValueDictionary()


def _made(key: Hashable, make: Callable[..., E], *given: object) -> E:
    if (found := _MADE.get(key)) is None:
        found = _MADE[key] = make(*given)
    return found  # type: ignore[return-value]


def const(value: float, kind: Kind | None = None) -> Expr:
    kind = kind or (Kind.TRUTH if isinstance(value, bool | np.bool_) else Kind.NUMBER)
    return _made((kind, float(value)), Const, float(value) + 0.0, kind)


TRUE, FALSE, ZERO, ONE = const(True), const(False), const(0), const(1)


def index(value: int) -> Expr:
    return const(value, Kind.INDEX)


def load(slot: Slot, *position: Expr) -> Load:
    assert len(position) == bool(slot.length) and all(each.uniform for each in position)
    return _made((slot, *position), Load, slot, *position)


def op(name: str, *args: Expr) -> Op:
    return _made((name, *args), Op, name, *args)


def select(test: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(test, Const) or then is otherwise:
        return then if test is TRUE else otherwise
    if then is TRUE and otherwise is FALSE:
        return test
    return _made((Select, test, then, otherwise), Select, test, then, otherwise)


_TABLES: WeakValueDictionary[Hashable, ndarray] = WeakValueDictionary()


def lookup(table: ndarray, *positions: Expr) -> Expr:
    """A table's entry. A dimension that makes no difference is left out."""
    pinned = [
        min(int(at.low), length - 1) if isinstance(at, Const) else slice(None)
        for at, length in zip(positions, table.shape, strict=True)
    ]
    kept, table = squeezed([at for at in positions if not isinstance(at, Const)], table[*pinned])
    if not kept:
        return const(table.item(), Kind(table.dtype.type))
    table = np.ascontiguousarray(table)
    key = digest(table)
    return _made((key, *kept), Lookup, _TABLES.setdefault(key, table), *kept)


def lazy_lookup(table: LazyTable, *positions: Expr) -> Expr:
    return _made((table, *positions), LazyLookup, table, *positions)


def digest(table: ndarray) -> Hashable:
    """The same for equal tables, and small however large they are."""
    return table.dtype, table.shape, sha256(table.data).digest()


def interned(table: ndarray) -> ndarray:
    """The one copy of a table that all programs share. Those of a large map are megabytes each."""
    return _TABLES.setdefault(digest(table), table)


def squeezed(axes: Sequence[Expr], cells: ndarray) -> tuple[tuple[Expr, ...], ndarray]:
    """A table and its axes, without those that make no difference."""
    kept = list(axes)
    for position in reversed(range(len(axes))):
        first = cells[(*[slice(None)] * position, slice(1))]
        if cells.shape[position] == 1 or (cells == first).all():
            cells = first.squeeze(position)
            del kept[position]
    return tuple(kept), cells


def search(edges: tuple[float, ...], value: Expr) -> Expr:
    return _made((Search, edges, value), Search, edges, value) if edges else index(0)


def uniform_draw(site: DrawSite, *counters: Expr) -> UniformDraw:
    return _made((site, *counters), UniformDraw, site, *counters)


def draw(reading: type[Draw], *args: Expr) -> Expr:
    return _made((reading, *args), reading, *args)


def minimum(left: Expr, right: Operand) -> Expr:
    return op("min", left, left.like(right))


def maximum(left: Expr, right: Operand) -> Expr:
    return op("max", left, left.like(right))


def number(value: Expr) -> Expr:
    """A truth or index as a number."""
    return value if value.kind is Kind.NUMBER else op("number", value)


def folded(join: Callable[[Expr, Expr], Expr], parts: Sequence[Expr], empty: Expr) -> Expr:
    """Many expressions joined by halves, so that a long list never nests deeply."""
    if len(parts) <= 1:
        return parts[0] if parts else empty
    half = (len(parts) + 1) // 2
    return join(folded(join, parts[:half], empty), folded(join, parts[half:], empty))


def total(parts: Sequence[Expr]) -> Expr:
    return folded(operator.add, parts, ZERO)


def chosen(position: Expr, choices: Sequence[Expr]) -> Expr:
    """The choice at a position. Those that differ only in their numbers share their other parts."""
    first = choices[0]
    if all(choice is first for choice in choices):
        return first
    if all(isinstance(choice, Const) for choice in choices):
        return lookup(np.array([choice.low for choice in choices], first.kind.value), position)
    shapes = [choice.shape for choice in choices]
    different = list(dict.fromkeys(shapes))
    if len(different) == 1 and not (isinstance(first, Load | Draw)):
        columns = zip(*(choice.args for choice in choices), strict=True)
        return first.remade([chosen(position, column) for column in columns])
    if len(different) == 1:
        shapes = list(choices)
        different = list(dict.fromkeys(shapes))
    early = set(different[: len(different) // 2])
    sides = np.array([shape in early for shape in shapes])

    def side(taken: ndarray) -> Expr:
        filler = choices[int(taken.argmax())]
        return chosen(position, [c if t else filler for c, t in zip(choices, taken, strict=True)])

    return select(lookup(sides, position), side(sides), side(~sides))
