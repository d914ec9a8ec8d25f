"""The interpreter's state: some runs, with an array for each slot, or a scalar if all agree."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy import ndarray

from hardtack.ir.statements import Sink
from hardtack.ir.values import Expr, Kind, Slot

Values: TypeAlias = ndarray
"""An array with an element for each run of a frame, or a NumPy scalar, which acts the same."""


def scalar(value: float, kind: Kind = Kind.INDEX) -> Values:
    """One value for all the runs of a frame."""
    return cast(Values, kind.value(value))


Listener: TypeAlias = Callable[["Frame", Sink, list[Values]], None]


class DiceNeeded(Exception):
    """A run that was given no seed came to a roll."""


class FrameContext:
    """What all the frames of one cohort share."""

    def __init__(
        self, seed: int | None, listener: Listener, readers: Mapping[Slot, Sequence[Expr]]
    ) -> None:
        self.seed, self.listener = seed, listener
        self.readers = readers
        """For each slot, the expressions that frames remember and that read it."""
        self.parameters_read: set[str] = set()


class Frame:
    """Some runs. A branch gets a narrower frame, which gathers only the slots that it uses.

    Arrays are never changed in place, so slots and frames can share them freely.
    """

    __slots__ = ("changed", "context", "known", "parent", "rows", "size", "values")

    def __init__(self, context: FrameContext, size: int, parent: "Frame | None" = None) -> None:
        self.context, self.size, self.parent = context, size, parent
        self.values: dict[Hashable, Values] = {}
        """By slot, or for an array's element, by slot and position."""
        self.known: dict[Expr, Values] = {}
        self.rows: dict[Frame, ndarray] = {}
        """Its runs' positions in the frames around it."""
        self.changed: dict[Hashable, Slot] = {}

    def where(self, test: Values) -> "Frame | None":
        """The part where a test holds, or None if it holds nowhere. Close it when done."""
        if type(test) is not ndarray:
            return self if test else None
        count = np.count_nonzero(test)
        if count == self.size or not count:
            return self if count else None
        part = Frame(self.context, int(count), self)
        part.rows[self] = test.nonzero()[0]
        return part

    def _rows_in(self, outer: "Frame") -> ndarray:
        rows = self.rows.get(outer)
        if rows is None:
            assert self.parent
            rows = self.parent._rows_in(outer).take(self.rows[self.parent], mode="wrap")
            self.rows[outer] = rows
        return rows

    def _from(self, outer: "Frame", values: Values) -> Values:
        return values.take(self._rows_in(outer), mode="wrap") if type(values) is ndarray else values

    def fetch(self, key: Hashable, zero: Values) -> Values:
        """A slot that this frame has not used yet."""
        outer = self.parent
        while outer and key not in outer.values:
            outer = outer.parent
        values = self.values[key] = self._from(outer, outer.values[key]) if outer else zero
        return values

    def declare(self, key: Hashable, slot: Slot, values: Values) -> None:
        self.values[key] = values
        self._forget(slot)

    def store(self, key: Hashable, slot: Slot, values: Values) -> None:
        self.values[key], self.changed[key] = values, slot
        self._forget(slot)

    def _forget(self, slot: Slot) -> None:
        if self.known:
            for expr in self.context.readers.get(slot, ()):
                self.known.pop(expr, None)

    def close(self, outer: "Frame") -> None:
        """Hands each change out to the nearest frame that holds the slot."""
        if self is outer:
            return
        for key, slot in self.changed.items():
            holder = outer
            while key not in holder.values and holder.parent:
                holder._forget(slot)
                holder = holder.parent
            values, old = self.values[key], holder.values.get(key)
            if old is None and slot.local:
                continue
            old = scalar(0, slot.kind) if old is None else old
            if not (slot.uniform or (type(old) is type(values) is not ndarray and old == values)):
                merged = old.copy() if type(old) is ndarray else np.full(holder.size, old)
                merged[self._rows_in(holder)] = values
                values = merged
            holder.store(key, slot, values)

    def keep(self, rows: ndarray, locals_too: bool = False) -> "Frame":
        """A new outermost frame, with some rows of this one."""
        kept = Frame(self.context, len(rows))
        for key, values in self.values.items():
            if locals_too or not (isinstance(key, Slot) and key.local):
                kept.values[key] = (
                    values.take(rows, mode="wrap") if type(values) is ndarray else values
                )
        return kept
