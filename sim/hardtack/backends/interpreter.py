"""The array interpreter: each node becomes a function of a frame, with NumPy doing the work."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from threading import RLock
from typing import TypeAlias

import numpy as np
from numpy import ndarray

from hardtack.backends.frames import DiceNeeded, Frame, FrameContext, Values, scalar
from hardtack.collector import collector_paused
from hardtack.errors import ScenarioError
from hardtack.ir import rng
from hardtack.ir.statements import (
    Block,
    Call,
    CallPython,
    Each,
    Emit,
    Fault,
    If,
    Let,
    Loop,
    ParameterRead,
    Routine,
    Statement,
    Store,
    parts,
    walk,
)
from hardtack.ir.values import (
    OPERATORS,
    RUN_KEY,
    Const,
    Draw,
    Expr,
    Face,
    LazyLookup,
    LazyTable,
    Load,
    Lookup,
    Op,
    Rolled,
    Search,
    Select,
    Slot,
    UniformDraw,
    load,
)
from hardtack.language.dice import Faces, decoded, faces_of

Reader: TypeAlias = Callable[[Frame], Values]
Action: TypeAlias = Callable[[Frame], None]


class Interpreter:
    """Plays blocks on frames. It holds no state of any run, so threads can share one."""

    def __init__(self, settled: Sequence[Slot] = ()) -> None:
        """`settled` are slots to clear whenever a user's Python changes anything."""
        self.settled = settled
        self.readers: dict[Slot, list[Expr]] = defaultdict(list)
        self._uses: Counter[Expr] = Counter()
        self._exprs: dict[Expr, Reader] = {}
        self._blocks: dict[int, tuple[Block, Action]] = {}
        self._routines: dict[Routine, Action] = {}
        self._lock = RLock()

    def action(self, block: Block) -> Action:
        if id(block) not in self._blocks:
            with self._lock, collector_paused():
                args = [arg for statement in walk(block) for arg in statement.args]
                self._uses.update([*args, *(arg for expr in parts(args) for arg in expr.args)])
                self._blocks[id(block)] = block, self._block(block)
        return self._blocks[id(block)][1]

    def reader(self, expr: Expr) -> Reader:
        if expr not in self._exprs:
            with self._lock:
                read = self._reader(expr)
                shared = self._uses[expr] != 1 and not isinstance(expr, Const | Load)
                self._exprs[expr] = self._remembered(expr, read) if shared else read
        return self._exprs[expr]

    def _remembered(self, expr: Expr, read: Reader) -> Reader:
        for slot in expr.reads:
            self.readers[slot].append(expr)

        def remembered(frame: Frame) -> Values:
            values = frame.known.get(expr)
            if values is None:
                values = frame.known[expr] = read(frame)
            return values

        return remembered

    def _reader(self, expr: Expr) -> Reader:
        if isinstance(expr, Draw):
            return self._draw(expr)
        args = [self.reader(arg) for arg in expr.args]
        match expr:
            case Const():
                value = scalar(expr.value, expr.kind)
                return lambda frame: value
            case Load(slot=slot):
                return _load(slot, *args)
            case Op(name=name):
                function, left, right = OPERATORS[name].function, args[0], args[-1]
                if len(args) == 1:
                    return lambda frame: function(left(frame))
                return lambda frame: function(left(frame), right(frame))
            case Select():
                return self._select(expr, *args)
            case Lookup(table=table):
                return _lookup(table, args)
            case LazyLookup(table=lazy):
                return _lazy_lookup(lazy, args)
            case Search(edges=edges):
                rising = np.array(edges)
                return lambda frame: rising.searchsorted(args[0](frame), side="right")
        assert isinstance(expr, UniformDraw)
        keys, (day, member, attempt) = self.reader(load(RUN_KEY)), args

        def drawn(frame: Frame) -> Values:
            if frame.context.seed is None:
                raise DiceNeeded
            address = rng.address_of(expr.site, frame.context.seed, int(member(frame)))
            return rng.draw(keys(frame), address, int(day(frame)), int(attempt(frame)))

        return drawn

    def _draw(self, expr: Draw) -> Reader:
        drawn, other = self.reader(expr.uniform_draw), self.reader(expr.args[-1])
        if isinstance(expr, Face):
            return lambda frame: expr.faces.shown_by(drawn(frame))
        if not isinstance(expr, Rolled):
            return lambda frame: drawn(frame) < other(frame)

        def rolled(frame: Frame) -> Values:
            faces = varying_faces(expr, other(frame))
            return faces.results[faces.shown_by(drawn(frame))]

        return rolled

    def _select(self, expr: Select, test: Reader, then: Reader, otherwise: Reader) -> Reader:
        def select(frame: Frame) -> Values:
            holds = test(frame)
            if type(holds) is not ndarray:
                return then(frame) if holds else otherwise(frame)
            count = np.count_nonzero(holds)
            if count == frame.size or not count:
                return then(frame) if count else otherwise(frame)
            return np.where(holds, then(frame), otherwise(frame))

        return select

    def _block(self, block: Block) -> Action:
        actions = [self._statement(statement) for statement in block]
        if len(actions) == 1:
            return actions[0]

        def in_turn(frame: Frame) -> None:
            for action in actions:
                action(frame)

        return in_turn

    def _statement(self, statement: Statement) -> Action:
        args = [self.reader(arg) for arg in statement.args]
        bodies = [self._block(block) if block else None for block in statement.blocks]
        match statement:
            case Let(slot=slot):
                return lambda frame: frame.declare(slot, slot, args[0](frame))
            case Store(slot=slot) if slot.length:
                value, position = args
                return lambda frame: frame.store((slot, int(position(frame))), slot, value(frame))
            case Store(slot=slot):
                value = args[0]
                return lambda frame: frame.store(slot, slot, value(frame))
            case If():
                return _branch(args[0], *bodies)
            case Loop(slot=slot, cap=cap):
                return _loop(slot, cap, args[0], bodies[0] or _nothing)
            case Each(slot=slot):
                return _each(slot, args[0], bodies[0] or _nothing)
            case Call(routine=routine):
                if routine not in self._routines:
                    self._routines[routine] = self._block(routine.body)
                return self._routines[routine]
            case CallPython(slot=slot, function=ask):
                return lambda frame: frame.declare(slot, slot, ask(FrameRuns(self, frame)))
        assert isinstance(statement, Emit)
        return _emit(statement, args[0], args[1:])


class FrameRuns:
    """Some runs, as a user's Python works on them."""

    def __init__(self, interpreter: Interpreter, frame: Frame | None) -> None:
        self._interpreter, self._frame = interpreter, frame
        self.size = frame.size if frame else 0

    def play(self, block: Block, where: ndarray) -> None:
        if self._frame and (part := self._frame.where(where)):
            with np.errstate(all="ignore"):
                self._interpreter.action(block)(part)
            for slot in self._interpreter.settled:
                part.store(slot, slot, scalar(0, slot.kind))
            part.close(self._frame)

    def value(self, block: Block, expr: Expr) -> ndarray:
        if not self._frame:
            return np.empty(0, expr.kind.value)
        with np.errstate(all="ignore"):
            self._interpreter.action(block)(self._frame)
            return np.full(self.size, self._interpreter.reader(expr)(self._frame))


def varying_faces(expr: Rolled, code: Values) -> Faces:
    try:
        return faces_of(decoded(int(code)))
    except ValueError as error:
        raise ScenarioError(f"{expr.uniform_draw.site.where} {error}.") from None


def _load(slot: Slot, position: Reader | None = None) -> Reader:
    zero = scalar(0, slot.kind)

    def read(frame: Frame) -> Values:
        key: Hashable = (slot, int(position(frame))) if position else slot
        values = frame.values.get(key)
        return frame.fetch(key, zero) if values is None else values

    return read


def _lookup(table: ndarray, positions: Sequence[Reader]) -> Reader:
    cells = table.ravel()
    strides = [stride // table.itemsize for stride in table.strides]
    steps = list(zip(positions, strides, table.shape, strict=True))

    def read(frame: Frame) -> Values:
        start, offsets = 0, None
        for position, stride, length in steps:
            at = position(frame)
            if type(at) is not ndarray:
                start += min(int(at), length - 1) * stride
            else:
                at = at if stride == 1 else at * stride
                offsets = at if offsets is None else offsets + at
        return cells[start] if offsets is None else cells[start:].take(offsets, mode="clip")

    return read


def _lazy_lookup(table: LazyTable, positions: Sequence[Reader]) -> Reader:
    def read(frame: Frame) -> Values:
        given = [position(frame) for position in positions]
        if not any(type(each) is ndarray for each in given):
            return scalar(table.entry(*map(int, given)), table.kind)
        *keys, last = np.broadcast_arrays(*given)
        rows = np.ravel_multi_index(keys, table.shape[:-1], mode="clip")
        order, found = rows.argsort(), np.empty(len(rows), table.kind.value)
        for runs in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            row = table.row(*map(int, np.unravel_index(rows[runs[0]], table.shape[:-1])))
            found[runs] = row.take(last[runs], mode="clip")
        return found

    return read


def evaluated(
    block: Block, exprs: Sequence[Expr], given: Mapping[Slot, ndarray], seed: int = 0
) -> list[ndarray]:
    """Some expressions after a block, for each row of values that some slots start with."""
    interpreter, size = Interpreter(), len(next(iter(given.values())))
    frame = Frame(FrameContext(seed, lambda *readers: None, interpreter.readers), size)
    frame.values[RUN_KEY] = rng.run_keys(np.zeros(size))
    frame.values.update(given.items())
    runs = FrameRuns(interpreter, frame)
    runs.play(block, np.ones(size, bool))
    return [runs.value((), expr) for expr in exprs]


def _nothing(frame: Frame) -> None:
    pass


def _branch(test: Reader, then: Action | None, otherwise: Action | None) -> Action:
    def branch(frame: Frame) -> None:
        holds = test(frame)
        if then and (part := frame.where(holds)):
            then(part)
            part.close(frame)
        if otherwise and (part := frame.where(~holds)):
            otherwise(part)
            part.close(frame)

    return branch


def _loop(counter: Slot, cap: int, going: Reader, body: Action) -> Action:
    def loop(frame: Frame) -> None:
        frames = [frame]
        for turn in range(cap):
            if not (part := frames[-1].where(going(frames[-1]))):
                break
            if part is not frames[-1]:
                frames.append(part)
            part.declare(counter, counter, scalar(turn))
            body(part)
            if len(frames) > 8:  # a long chain of frames would be slow to search
                inner = frames.pop()
                rows = inner._rows_in(frame)
                _close([*frames, inner])
                frames = [frame, Frame(frame.context, len(rows), frame)]
                frames[1].rows[frame] = rows
        _close(frames)

    return loop


def _close(frames: list[Frame]) -> None:
    while len(frames) > 1:
        frames.pop().close(frames[-1])


def _each(slot: Slot, value: Reader, body: Action) -> Action:
    def each(frame: Frame) -> None:
        values = value(frame)
        for shared in different(values):
            part = frame.where(values == shared)
            assert part
            part.declare(slot, slot, shared)
            body(part)
            part.close(frame)

    return each


def different(values: Values) -> Sequence[Values]:
    if type(values) is not ndarray:
        return [values]
    return [values[0]] if values.min() == values.max() else list(np.unique(values))


def _emit(statement: Emit, test: Reader, readers: Sequence[Reader]) -> Action:
    sink = statement.sink

    def note_read(frame: Frame) -> None:
        assert isinstance(sink, ParameterRead)
        if not sink.paths <= frame.context.parameters_read and test(frame).any():
            frame.context.parameters_read.update(sink.paths)

    def emit(frame: Frame) -> None:
        if part := frame.where(test(frame)):
            values = [read(part) for read in readers]
            if isinstance(sink, Fault):
                raise ScenarioError(sink.message(*(each.flat[0] for each in values)))
            frame.context.listener(part, sink, values)

    return note_read if isinstance(sink, ParameterRead) else emit
