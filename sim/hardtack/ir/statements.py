"""Statements: what a run does, in order. Every loop has a cap, so every run ends."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, TypeAlias

from numpy import ndarray

from hardtack.ir.values import TRUE, Expr, Slot

Block: TypeAlias = tuple["Statement", ...]


@dataclass(frozen=True)
class Statement:
    """Every statement has some expressions and some blocks, so passes can treat them alike."""

    args: tuple[Expr, ...] = ()
    blocks: tuple[Block, ...] = ()

    @property
    def target(self) -> Slot | None:
        """The slot that the statement itself sets."""
        return None

    @property
    def inner(self) -> Block:
        return sum(self.blocks, ())

    @cached_property
    def reads(self) -> frozenset[Slot]:
        return reads_of([*self.args, *self.inner])

    @cached_property
    def writes(self) -> frozenset[Slot]:
        return frozenset(filter(None, [self.target])).union(*(s.writes for s in self.inner))

    @cached_property
    def rolls(self) -> bool:
        return any(arg.rolls for arg in self.args) or any(s.rolls for s in self.inner)

    @cached_property
    def kinds(self) -> frozenset[type["Statement"]]:
        """Its own class, and those of the statements within it."""
        return frozenset([type(self)]).union(*(s.kinds for s in self.inner))

    def remade(self, args: Iterable[Expr], blocks: Iterable[Block]) -> "Statement":
        args, blocks = tuple(args), tuple(blocks)
        same = args == self.args and not blocks and not self.blocks
        return self if same else replace(self, args=args, blocks=blocks)


@dataclass(frozen=True, kw_only=True)
class Assignment(Statement):
    slot: Slot

    @property
    def target(self) -> Slot:
        return self.slot


class Let(Assignment):
    """Declares a local slot, with its first value as the argument."""


class Store(Assignment):
    """Sets a slot to the first argument. For an array, the second is the position."""


class If(Statement):
    """Runs the first block where the argument holds, and the second elsewhere."""


@dataclass(frozen=True, kw_only=True)
class Loop(Assignment):
    """Runs its block with the slot counting from 0, for as long as its argument holds."""

    cap: int


class Each(Assignment):
    """Runs its block with the slot holding the argument's value.

    The slot is uniform: runs that differ in that value take turns.
    """


@dataclass(frozen=True)
class Fault:
    """An error that ends the simulation. The message is made from the values emitted."""

    message: Callable[..., str]


@dataclass(frozen=True)
class ParameterRead:
    """The run has read the settings at these key paths."""

    paths: frozenset[str]


@dataclass(frozen=True)
class Output:
    """A column of the run's results."""

    party: str
    name: str


@dataclass(frozen=True)
class Band:
    """One of the figures whose spread is tallied each day. It is given the day and the figure."""

    series: int


@dataclass(frozen=True, eq=False)
class Entry:
    """A row for a log or a diary, which only the interpreter keeps."""

    log: str
    party: str
    names: tuple[str, ...]
    """What each of the values emitted is."""
    words: Mapping[str, Sequence[object]] = field(default_factory=dict)
    """For values that are positions, what they stand for."""
    facts: Mapping[str, object] = field(default_factory=dict)
    """Further details, the same every time."""
    totals: tuple[str, ...] = ()
    """The values that are running totals, of which a log shows each day's part."""


Sink: TypeAlias = Fault | ParameterRead | Output | Band | Entry


@dataclass(frozen=True, kw_only=True)
class Emit(Statement):
    """Where the first argument holds, reports the others to something outside the run."""

    sink: Sink


class Runs(Protocol):
    """The runs that have reached a `CallPython`."""

    size: int

    def play(self, block: Block, where: ndarray) -> None:
        """Runs a block in some of the runs."""

    def value(self, block: Block, expr: Expr) -> ndarray:
        """An expression's value in each run, after a block."""


@dataclass(frozen=True, kw_only=True)
class CallPython(Assignment):
    """Declares a local slot, with a value from a user's Python, which may change anything."""

    function: Callable[[Runs], ndarray]


@dataclass(frozen=True, eq=False)
class Routine:
    """A block that several places may call. It reads no local slot but its own."""

    name: str
    body: Block
    settles: bool = False
    """Whether it is worth skipping in runs where it could change nothing."""


@dataclass(frozen=True, kw_only=True)
class Call(Statement):
    routine: Routine

    @property
    def inner(self) -> Block:
        return self.routine.body


def walk(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement in a block at any depth, and those of each routine that it calls, once."""
    seen: set[Routine] = set()
    waiting = list(block)[::-1]
    while waiting:
        yield (statement := waiting.pop())
        if isinstance(statement, Call):
            if statement.routine in seen:
                continue
            seen.add(statement.routine)
        waiting += statement.inner[::-1]


def parts(exprs: Iterable[Expr], inside: Callable[[Expr], bool] = lambda _: True) -> list[Expr]:
    """Some expressions and, once each, the parts of those that pass a test."""
    found = dict.fromkeys(exprs)
    waiting = list(found)
    while waiting:
        expr = waiting.pop()
        fresh = [arg for arg in expr.args if arg not in found] if expr.args and inside(expr) else []
        found.update(dict.fromkeys(fresh))
        waiting += fresh
    return list(found)


def writes_of(block: Iterable[Statement]) -> frozenset[Slot]:
    return frozenset().union(*(statement.writes for statement in block))


def reads_of(code: Iterable[Statement | Expr]) -> frozenset[Slot]:
    return frozenset().union(*(each.reads for each in code))


def branch(test: Expr, then: Iterable[Statement], otherwise: Iterable[Statement] = ()) -> If:
    return If((test,), (tuple(then), tuple(otherwise)))


def is_parameter_read(statement: Statement) -> bool:
    return isinstance(statement, Emit) and isinstance(statement.sink, ParameterRead)


def unguarded(statement: Statement) -> Statement:
    """An `Emit` of nothing but its sink, in every run."""
    return statement.remade([TRUE], ())
