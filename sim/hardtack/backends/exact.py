"""Exact odds: the interpreter, with rows that split at each roll instead of drawing one."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy import ndarray

from hardtack import limits
from hardtack.backends.frames import Frame, FrameContext, Values, scalar
from hardtack.backends.interpreter import Interpreter, Reader, different, varying_faces
from hardtack.errors import Place, TooManyWaysError
from hardtack.ir.statements import Block, Call, Each, If, Let, Loop, Sink, Statement, walk
from hardtack.ir.values import Draw, DrawSite, Expr, Face, Kind, Rolled, Select, Slot, UniformDraw
from hardtack.language.dice import DRAW_RANGE

CHANCE, LANE = "chance", "lane"
_SLIVER = 1e-15


@dataclass(frozen=True)
class DrawBoundary:
    """Names one end of the span of luck, from 0 to 1, that a row stands for in one draw."""

    site: DrawSite
    counters: tuple[int, ...]
    upper: bool


@dataclass
class _UndecidedError(Exception):
    """Some rows have reached a roll whose result their spans of luck do not yet settle."""

    ends: tuple[DrawBoundary, DrawBoundary]
    rows: ndarray
    cuts: ndarray
    """For each row, where to cut its span."""


class _Splitter(Interpreter):
    def __init__(self) -> None:
        super().__init__()
        self.addressed_by: dict[DrawSite, frozenset[Slot]] = {}
        self.step = cache(lambda statement: self.action((statement,)))
        self.rolls_in_a_loop = cache(
            lambda statement: any(isinstance(s, Loop) and s.rolls for s in walk([statement]))
        )

    def _span(
        self, drawn: UniformDraw
    ) -> Callable[[Frame], tuple[tuple[DrawBoundary, DrawBoundary], Values, Values]]:
        counters = [self.reader(arg) for arg in drawn.args]
        self.addressed_by[drawn.site] = drawn.reads

        def span(frame: Frame) -> tuple[tuple[DrawBoundary, DrawBoundary], Values, Values]:
            at = tuple(int(read(frame)) for read in counters)
            ends = DrawBoundary(drawn.site, at, False), DrawBoundary(drawn.site, at, True)
            low, high = (column(frame, end, end.upper) for end in ends)
            return ends, low, high

        return span

    def _draw(self, expr: Draw) -> Reader:
        span, faces = self._span(expr.uniform_draw), expr.uniform_draw.site.faces
        other = None if isinstance(expr, Face) else self.reader(expr.args[1])

        def read(frame: Frame) -> Values:
            ends, low, high = span(frame)
            own = varying_faces(expr, other(frame)) if other and isinstance(expr, Rolled) else faces
            if other and not isinstance(expr, Rolled):
                threshold = np.full(frame.size, other(frame))
                cuts = threshold / DRAW_RANGE
                if own:
                    cuts = own.below[np.array([0, *own.cuts, DRAW_RANGE]).searchsorted(threshold)]
                cuts = cuts[:, None]
            else:
                assert own
                cuts = np.broadcast_to(own.below[1:-1], (frame.size, len(own.below) - 2))
            inside = (cuts > low[:, None] + _SLIVER) & (cuts < high[:, None] - _SLIVER)
            if (undecided := inside.any(axis=1)).any():
                raise _UndecidedError(ends, column(frame, "row")[undecided], cuts[undecided])
            passed = (cuts <= ((low + high) / 2)[:, None]).sum(axis=1)
            if own and isinstance(expr, Rolled):
                return own.results[passed]
            return passed if isinstance(expr, Face) else passed == 0

        return read

    def _select(self, expr: Select, test: Reader, then: Reader, otherwise: Reader) -> Reader:
        """Each side is worked out only where it is taken, so that no other roll splits a row."""
        if not (expr.args[1].rolls or expr.args[2].rolls):
            return super()._select(expr, test, then, otherwise)

        def select(frame: Frame) -> Values:
            holds, merged = test(frame), np.zeros(frame.size, expr.kind.value)
            for side, taken in ((then, holds), (otherwise, ~holds)):
                if part := frame.where(taken):
                    merged[np.broadcast_to(taken, frame.size)] = side(part)
            return merged

        return select


def column(frame: Frame, key: Hashable, default: float = 0) -> ndarray:
    """What a frame holds under a key, with an element for each row."""
    values = frame.values.get(key)
    if values is None:
        values = frame.fetch(key, scalar(default, Kind.NUMBER))
    return np.broadcast_to(values, frame.size)


class Enumeration:
    """Each row is one way that things can have gone in its lane, and has a chance."""

    def __init__(
        self,
        lanes: int,
        given: dict[Slot, ndarray],
        place: Place,
        like: "Enumeration | None" = None,
    ) -> None:
        """One that is `like` another shares the statements that it has made ready to play."""
        self.lanes, self.place = lanes, place
        self._splitter: _Splitter = like._splitter if like else _Splitter()
        self.emitted: list[tuple[Sink, list[ndarray]]] = []
        """What blocks have emitted: each row's lane, and then the values."""
        self.frame = Frame(FrameContext(0, self._receive, self._splitter.readers), lanes)
        self.frame.values |= {CHANCE: np.ones(lanes), LANE: np.arange(lanes)}
        self.frame.values.update(given.items())
        self._averaged: Collection[Slot] = ()

    def copy(self, place: Place) -> "Enumeration":
        twin = Enumeration(self.lanes, {}, place, self)
        twin.frame.context.parameters_read = self.frame.context.parameters_read
        twin.frame.size, twin.frame.values = self.frame.size, dict(self.frame.values)
        return twin

    def _receive(self, frame: Frame, sink: Sink, values: list[Values]) -> None:
        lanes = column(frame, LANE)
        self.emitted.append(
            (sink, [lanes, *(np.broadcast_to(each, frame.size) for each in values)])
        )

    def play(self, block: Block, averaged: Collection[Slot] = ()) -> None:
        """Runs a block in every way that its dice can fall.

        Rows that differ only in how far above 0 the `averaged` slots are get joined.
        """
        self._averaged = averaged
        with np.errstate(all="ignore"):
            self.frame = self._block(block, self.frame)

    def value(self, key: Hashable, default: float = 0) -> ndarray:
        return column(self.frame, key, default)

    def mean(self, values: Values) -> ndarray:
        """The expected value in each lane."""
        return np.bincount(self.value(LANE), self.value(CHANCE) * values, self.lanes)

    def _block(self, block: Block, frame: Frame) -> Frame:
        for statement in block:
            if self._splitter.rolls_in_a_loop(statement):
                frame = self._apart(statement, frame)
            else:
                frame = self._step(statement, frame)
        return frame

    def _apart(self, statement: Statement, frame: Frame) -> Frame:
        """Takes a statement in parts, so that rows can be joined after each turn of a loop."""
        if isinstance(statement, Call):
            return self._block(statement.routine.body, frame)
        if isinstance(statement, Loop):
            return self._loop(statement, frame)
        results = []
        for value, part in self._parted(statement.args[0], frame):
            if isinstance(statement, Each):
                part.declare(statement.slot, statement.slot, value)
            is_else = isinstance(statement, If) and not value
            results.append(self._block(statement.blocks[1 if is_else else 0], part))
        return _joined(results)

    def _loop(self, loop: Loop, frame: Frame) -> Frame:
        done: list[Frame] = []
        own = {each.target for each in walk([loop]) if isinstance(each, Let | Each | Loop)}
        for turn in range(loop.cap):
            parts = {bool(goes_on): part for goes_on, part in self._parted(loop.args[0], frame)}
            if False in parts:
                done.append(parts[False])
            if True not in parts:
                return _joined(done)
            parts[True].declare(loop.slot, loop.slot, scalar(turn))
            frame = self.merged(self._block(loop.blocks[0], parts[True]), own)
        return _joined([*done, frame])

    def _parted(self, expr: Expr, frame: Frame) -> Iterator[tuple[Values, Frame]]:
        slot = Slot("part", expr.kind, local=True)
        frame = self._step(Let((expr,), slot=slot), frame)
        values = np.broadcast_to(frame.values.pop(slot), frame.size)
        for shared in different(np.array(values)):
            yield shared, frame.keep((values == shared).nonzero()[0], locals_too=True)

    def _step(self, statement: Statement, frame: Frame) -> Frame:
        action = self._splitter.step(statement)
        while True:
            trial, emitted = Frame(frame.context, frame.size), len(self.emitted)
            trial.values = {**frame.values, "row": np.arange(frame.size)}
            try:
                action(trial)
            except _UndecidedError as undecided:
                del self.emitted[emitted:]
                frame = self._split(frame, undecided)
            else:
                del trial.values["row"]
                return trial

    def _split(self, frame: Frame, undecided: _UndecidedError) -> Frame:
        rows, ends = undecided.rows, undecided.ends
        if frame.size + undecided.cuts.size > limits.OUTCOMES:
            ways = f"more than {limits.OUTCOMES:,} ways"
            raise TooManyWaysError(f"{self.place} can fall in {ways}, too many for exact odds.")
        low, high = (column(frame, end, end.upper) for end in ends)
        edges = np.column_stack(
            [low[rows], undecided.cuts.clip(low[rows, None], high[rows, None]), high[rows]]
        )
        row, piece = (np.diff(edges) > _SLIVER).nonzero()
        others = np.delete(np.arange(frame.size), rows)
        split = frame.keep(np.concatenate([others, rows[row]]), locals_too=True)
        starts, stops = edges[row, piece], edges[row, piece + 1]
        share = (stops - starts) / (high - low)[rows[row]]
        split.values[CHANCE] = split.values[CHANCE] * np.concatenate([np.ones(len(others)), share])
        split.values[ends[0]] = np.concatenate([low[others], starts])
        split.values[ends[1]] = np.concatenate([high[others], stops])
        return split

    def merged(self, frame: Frame, finished: Collection[Slot | None] | None = None) -> Frame:
        """Forgets some local slots, or all, with the draws they address, and joins like rows."""

        def lasts(key: Hashable) -> bool:
            if isinstance(key, DrawBoundary):
                by = self._splitter.addressed_by.get(key.site, ())
                return finished is not None and not any(slot in finished for slot in by)
            is_local = isinstance(key, Slot) and key.local
            return not is_local or (finished is not None and key not in finished)

        frame.values = {key: values for key, values in frame.values.items() if lasts(key)}
        arrays = {key: each for key, each in frame.values.items() if type(each) is ndarray}
        keys = [
            each > 1e-9 if key in self._averaged else each
            for key, each in arrays.items()
            if key != CHANCE
        ]
        keys = [key for key in keys if (key != key[0]).any()] or keys[:1]
        order = np.lexsort(keys)
        differs = np.logical_or.reduce([key[order][1:] != key[order][:-1] for key in keys])
        starts = np.flatnonzero(np.concatenate([[True], differs]))
        chance, joined = arrays[CHANCE][order], frame.keep(order[starts], locals_too=True)
        joined.values[CHANCE] = total = np.add.reduceat(chance, starts)
        for key in arrays.keys() & set(self._averaged):
            joined.values[key] = np.add.reduceat(arrays[key][order] * chance, starts) / total
        return joined


def _joined(frames: Sequence[Frame]) -> Frame:
    """The rows of several frames as one."""
    whole = Frame(frames[0].context, sum(frame.size for frame in frames))
    for key in dict.fromkeys(key for frame in frames for key in frame.values):
        sample = next(frame.values[key] for frame in frames if key in frame.values)
        default = sample.dtype.type(isinstance(key, DrawBoundary) and key.upper)
        each = [frame.values.get(key, default) for frame in frames]
        slot = key[0] if isinstance(key, tuple) else key
        scalars = all(type(values) is not ndarray for values in each)
        if scalars and (getattr(slot, "uniform", False) or len(set(each)) == 1):
            whole.values[key] = sample
        else:
            whole.values[key] = np.concatenate(
                [np.broadcast_to(v, f.size) for v, f in zip(each, frames, strict=True)]
            )
    return whole
