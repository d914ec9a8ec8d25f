"""Writing statements in order, with `with` blocks that read like the code that they build."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from hardtack.ir.grids import fixed, size
from hardtack.ir.statements import (
    Block,
    Call,
    Each,
    Emit,
    Fault,
    Let,
    Loop,
    ParameterRead,
    Routine,
    Sink,
    Statement,
    Store,
    branch,
    reads_of,
    writes_of,
)
from hardtack.ir.values import (
    FALSE,
    HUGE,
    TRUE,
    Const,
    Expr,
    Kind,
    Operand,
    Slot,
    const,
    index,
    index_slot,
    load,
    lookup,
    minimum,
    select,
)

_DEEPEST = 24


class Builder:
    """Appends statements to the block being built."""

    def __init__(self) -> None:
        self.block: list[Statement] = []
        self.live = True
        """False inside a branch that no run can take, which is built only to check it."""

    def add(self, statements: Iterable[Statement]) -> None:
        self.block.extend(statements)

    @contextmanager
    def capture(self, possible: bool = True) -> Iterator[list[Statement]]:
        """Collects statements in a list of their own."""
        outer = self.block, self.live
        self.block, self.live = [], self.live and possible
        try:
            yield self.block
        finally:
            self.block, self.live = outer

    def captured(self, build: Callable[[], object]) -> Block:
        with self.capture() as block:
            build()
        return tuple(block)

    def routine(self, name: str, build: Callable[[], object], settles: bool = False) -> Call:
        was, self.live = self.live, True
        try:
            return Call(routine=Routine(name, self.captured(build), settles))
        finally:
            self.live = was

    def let(self, name: str, value: Expr) -> Expr:
        """The value as it is now, whatever later statements change."""
        if value.depth < _DEEPEST and all(slot.steady for slot in value.reads):
            return value
        slot = local(name, value.kind, [value])
        slot.steady = True
        self.block.append(Let((value,), slot=slot))
        return load(slot)

    def variable(self, name: str, first: Expr, low: float = -HUGE, high: float = HUGE) -> Slot:
        """A local slot that later statements may change."""
        slot = Slot(name, first.kind, low, high, local=True)
        self.block.append(Let((first,), slot=slot))
        return slot

    def store(self, slot: Slot, value: Operand, *position: Expr) -> None:
        value = value if isinstance(value, Expr) else const(value, slot.kind)
        assert value.kind is slot.kind and len(position) == bool(slot.length), slot
        assert value.uniform or not slot.uniform
        self.block.append(Store((value, *position), slot=slot))

    def increase(self, slot: Slot, amount: Operand, *position: Expr) -> None:
        self.store(slot, load(slot, *position) + amount, *position)

    def emit(self, sink: Sink, *values: Expr, when: Expr = TRUE) -> None:
        if fixed(when) is not False:
            self.block.append(Emit((when, *values), sink=sink))

    def refuse(self, when: Expr, message: str) -> None:
        """Ends the simulation with an error if any run meets a condition."""
        self.emit(Fault(lambda: message), when=when)

    def branch(
        self, test: Expr, then: Sequence[Statement], otherwise: Sequence[Statement] = ()
    ) -> None:
        if (taken := fixed(test)) is not None:
            self.add(then if taken else otherwise)
        elif all(isinstance(statement, Emit) for statement in (*then, *otherwise)):
            for holds, side in ((test, then), (~test, otherwise)):
                for emit in side:
                    assert isinstance(emit, Emit)
                    # A value that only some faces of a roll lead to counts as read.
                    sure = isinstance(emit.sink, ParameterRead) and holds.rolls
                    self.emit(
                        emit.sink, *emit.args[1:], when=(TRUE if sure else holds) & emit.args[0]
                    )
        else:
            self.block.append(branch(test, then, otherwise))

    @contextmanager
    def when(self, test: Expr) -> Iterator[None]:
        """What is built here counts as live whatever the test, so columns do not come and go."""
        with self.capture() as block:
            yield
        self.branch(test, block)

    def carried_out(self, value: Expr, block: list[Statement]) -> Expr:
        """A value of a block that is yet to be added, in a form that can be read after it."""
        if not any(slot.local for slot in value.reads & writes_of(block)):
            return value
        slot = local("result", value.kind, [value])
        self.block.append(Let((const(max(min(0, value.high), value.low), value.kind),), slot=slot))
        block.append(Store((value,), slot=slot))
        return load(slot)

    def either(self, test: Expr, then: Callable[[], Expr], otherwise: Callable[[], Expr]) -> Expr:
        """One of two values. The statements that build each run only where it is taken."""
        taken, values, blocks = fixed(test), [], []
        for build, untaken in ((then, False), (otherwise, True)):
            with self.capture(taken is not untaken) as block:
                value = build()
            values.append(value if taken is not None else self.carried_out(value, block))
            blocks.append(block)
        self.branch(test, *blocks)
        return select(test if taken is None else const(taken), *values)

    def all_of(self, tests: Sequence[Callable[[], Expr]]) -> Expr:
        """`and`: each test is made only in the runs where those before it hold."""
        if len(tests) <= 1:
            return tests[0]() if tests else TRUE
        early, late = tests[: (len(tests) + 1) // 2], tests[(len(tests) + 1) // 2 :]
        return self.either(self.all_of(early), lambda: self.all_of(late), lambda: FALSE)

    def any_of(self, tests: Sequence[Callable[[], Expr]]) -> Expr:
        """`or`: each test is made only in the runs where those before it fail."""
        if len(tests) <= 1:
            return tests[0]() if tests else FALSE
        early, late = tests[: (len(tests) + 1) // 2], tests[(len(tests) + 1) // 2 :]
        return self.either(self.any_of(early), lambda: TRUE, lambda: self.any_of(late))

    @contextmanager
    def loop(self, name: str, cap: int, going: Expr = TRUE) -> Iterator[Expr]:
        """Gives the count of turns so far."""
        counter = index_slot(name, cap, uniform=True, local=True, steady=True)
        with self.capture() as block:
            yield load(counter) if cap > 1 else index(0)
        if cap == 1:
            self.branch(going, block)
        elif block:
            self.block.append(Loop((going,), (tuple(block),), slot=counter, cap=cap))

    @contextmanager
    def each(self, name: str, value: Expr, high: float | None = None) -> Iterator[Expr]:
        """Gives the value as a uniform one, which can be an array's position or address dice."""
        if (known := fixed(value)) is not None or (value.uniform and not value.reads):
            yield value if known is None else const(known, value.kind)
            return
        slot = local(name, value.kind, [value])
        slot.uniform = slot.steady = True
        slot.high = slot.high if high is None else high
        with self.capture() as block:
            yield load(slot)
        if block:
            self.block.append(Each((value,), (tuple(block),), slot=slot))

    @contextmanager
    def counting(self, name: str, count: Expr) -> Iterator[Expr]:
        """As `each`, for a count that addresses dice. Runs take turns only if something rolls."""
        with self.capture() as block, self.each(name, count) as uniform:
            yield uniform
        each = block[0] if len(block) == 1 else None
        if isinstance(each, Each) and each.slot in uniform.reads - reads_of(each.blocks[0]):
            self.add(each.blocks[0])
        else:
            self.add(block)

    def count(self, slot: Slot) -> None:
        """Adds 1 to an index, as far as it goes."""
        self.store(slot, minimum(load(slot) + 1, slot.high))

    def switch(self, position: Expr, cases: Mapping[int, Callable[[], object]]) -> None:
        """Builds what belongs to each value of an index. Cases that come out alike share code."""
        alike: dict[Block, list[int]] = {}
        for value, build in cases.items():
            alike.setdefault(self.captured(build), []).append(value)
        for block, values in alike.items():
            if block:
                self.branch(lookup(np.isin(range(size(position)), values), position), block)


def local(name: str, kind: Kind, values: Sequence[Expr]) -> Slot:
    """A local slot that can hold any of some values."""
    low, high = min(value.low for value in values), max(value.high for value in values)
    rolled = any(is_rolled(value) for value in values if not isinstance(value, Const))
    return Slot(name, kind, low, high, local=True, rolled=rolled)


def is_rolled(value: Expr) -> bool:
    """Whether dice decide a value, directly or by way of a named result."""
    return value.rolls or any(slot.rolled for slot in value.reads)
