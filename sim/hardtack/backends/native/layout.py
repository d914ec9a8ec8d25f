"""Where native code finds things: the header, the slots, and each sweep cell's numbers.

Every number of the rules is data in a pool, not part of the code, so one compiled kernel serves
any scenario whose rules have the same shape.
"""

from collections.abc import Hashable
from enum import IntEnum, auto

import numpy as np
from numpy import ndarray

from hardtack.backends.native.narrowing import Narrowing
from hardtack.ir.statements import Output, ParameterRead
from hardtack.ir.values import ArgumentSlot, DrawSite, Kind, LazyTable, Slot, digest

ALIGNMENT = 128
MOST_LANES = 64
_LARGEST_COPIED = 256


class Header(IntEnum):
    """The 8-byte words through which Python and native code talk."""

    FAULT = 0
    ASK = auto()
    """A Python function, called with one of `Need` and a number. It gives any answer, or 0."""
    MEMO = auto()
    MEMO_SHIFT = auto()
    SHARED_POOL = auto()
    OUT = auto()
    """Where this block's first column of results goes."""
    OUT_STRIDE = auto()
    PARTIAL_SUM = auto()
    """The partial sum that this block's first lane adds to."""
    SERIES = auto()
    DAYS = auto()
    BINS = auto()
    SCALES = auto()
    COUNTS = auto()
    SUMS = auto()
    FIGURES = 16
    """Room for a figure from each lane."""


HEADER_BYTES = 8 * (Header.FIGURES + MOST_LANES)


class Need(IntEnum):
    ANSWER = 0
    """The memo lacks an answer."""
    WIDER_BINS = 1


# How the address of a draw is packed into a question for the memo. Dice to roll set the top bit.
DAY_AT, MEMBER_AT, SITE_AT, DICE_AT = 22, 37, 47, 63
HASH = 0x9E3779B97F4A7C15


class MemoryLayout:
    def __init__(self, lanes: int, cells: int, narrowing: Narrowing) -> None:
        self.lanes, self.cells, self.narrowing = lanes, cells, narrowing
        self.size = HEADER_BYTES
        """The bytes of state, which is the header and then the slots of one block of runs."""
        self.words: dict[DrawSite | LazyTable | ParameterRead, int] = {}
        """The positions, all negative, of the 8-byte words that come before the state.

        They hold each site's or table's part of a question to the memo, and flags that runs raise.
        """
        self.outputs: dict[Output, int] = {}
        self._slots: dict[Slot, int] = {}
        self._pools: tuple[list[ndarray], list[ndarray]] = [], []
        self._filled = [0, 0]
        self._starts: dict[Hashable, int] = {}

    @property
    def arguments(self) -> list[ArgumentSlot]:
        """Those of a job's arguments that the code reads."""
        return [slot for slot in self._slots if isinstance(slot, ArgumentSlot)]

    def stride(self, slot: Slot) -> int:
        """The bytes that one element takes. A truth is one word, with a bit for each lane."""
        if slot.kind is Kind.TRUTH:
            return 8
        size = 2 if self.narrowing.holds_narrow(slot) else 8 if slot.kind is Kind.NUMBER else 4
        return size if slot.uniform else size * self.lanes

    def offset(self, slot: Slot) -> int:
        if slot not in self._slots:
            stride = self.stride(slot)
            self._slots[slot] = -(-self.size // stride) * stride
            self.size = self._slots[slot] + stride * max(slot.length, 1)
        return self._slots[slot]

    def word_offset(self, owner: DrawSite | LazyTable | ParameterRead) -> int:
        return 8 * self.words.setdefault(owner, -1 - len(self.words))

    def pooled(self, rows: ndarray) -> tuple[bool, int]:
        """Adds numbers, in one row or a row for each cell. Gives if they are shared, and where."""
        shared = len(rows) == 1 and rows.size > _LARGEST_COPIED
        key = digest(rows) if shared else object()  # a large table is kept once
        if key not in self._starts:
            words = np.zeros((len(rows), -(-rows[0].nbytes // 8)), np.int64)
            words.view(rows.dtype)[:, : rows.shape[1]] = rows
            self._starts[key] = self._filled[shared]
            self._pools[shared].append(words)
            self._filled[shared] += words.shape[1]
        return shared, self._starts[key]

    def pool(self, shared: bool) -> ndarray:
        """With room at the end, as a small table is read a whole vector at a time."""
        pool, start = (
            np.zeros((1 if shared else self.cells, self._filled[shared] + 16), np.int64),
            0,
        )
        for words in self._pools[shared]:
            pool[:, start : (start := start + words.shape[1])] = words
        return pool


def aligned(before: int, after: int) -> tuple[ndarray, ndarray]:
    """Two runs of bytes, all 0, that meet where the widest vector may start."""
    raw = np.zeros(before + after + ALIGNMENT, np.uint8)
    middle = before + -(raw.ctypes.data + before) % ALIGNMENT
    return raw[middle - before : middle], raw[middle : middle + after]
