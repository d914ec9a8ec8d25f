"""Reading tables in native code: the rules' numbers, and the memo of what Python has answered."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from hardtack.backends.native.instructions import (
    INDEX,
    NARROW,
    REAL,
    UNLIKELY,
    Instructions,
    Value,
    literal,
)
from hardtack.backends.native.layout import HASH, Header, MemoryLayout
from hardtack.ir.values import DrawSite, LazyTable

_DTYPES = {REAL: np.float64, INDEX: np.uint32, NARROW: np.int16}
_LONGEST_CHAIN = 8
_MOST_COMPARED = 40


class _Permute(NamedTuple):
    """The AVX-512 instruction that picks from a table of two vectors."""

    width: int
    suffix: str
    position: str
    cast: str
    """Turns an index into a `position`."""


_PERMUTES = {
    REAL: _Permute(8, "pd", "i64", "zext"),
    INDEX: _Permute(16, "d", "i32", "bitcast"),
    NARROW: _Permute(32, "hi", "i16", "trunc"),
}


class Tables(Instructions):
    def __init__(self, layout: MemoryLayout, declared: set[str], permutes: bool) -> None:
        super().__init__(layout, declared)
        self._permutes = permutes

    def pooled(self, rows: ndarray, type_: str) -> str:
        """The address of some numbers, given in one row or a row for each cell."""
        shared, start = self.layout.pooled(rows.astype(_DTYPES[type_], copy=False))
        return self.at(self.header(Header.SHARED_POOL).text if shared else "%pool", start * 8)

    def constant(self, value: float, type_: str) -> Value:
        """A number that is data, so that the code does not change with it."""
        return self.read(self.pooled(np.array([[value]]), type_), type_)

    def pick(self, table: str, length: int, position: Value, type_: str) -> Value:
        if not position.wide:
            return self.read(self.at(table, position, type_), type_)
        width = _PERMUTES[type_].width
        if self._permutes and length <= 2 * width and width <= self.lanes:
            return self._permute(table, position, type_)
        if length > _LONGEST_CHAIN:
            return self.gather(table, position, type_)
        found = self.read(table, type_)
        for entry in range(1, length):
            here = self.compare("eq", position, entry)
            found = self.select(here, self.read(self.at(table, entry, type_), type_), found)
        return found

    def _permute(self, table: str, position: Value, type_: str) -> Value:
        how = _PERMUTES[type_]
        picks, width = self.cast(how.cast, position, how.position), how.width
        name, vector = f"llvm.x86.avx512.vpermi2var.{how.suffix}.512", f"<{width} x {type_}>"
        low, high = (self.read(self.at(table, start), vector) for start in (0, 64))
        found = []
        for start in range(0, self.lanes, width):
            own = self.shuffle(picks, range(start, start + width), how.position)
            found.append(self.emit(self.call(name, vector, low, own, high), vector))
        while len(found) > 1:
            pairs, width = zip(found[::2], found[1::2], strict=True), 2 * width
            found = [self.shuffle(one, range(width), type_, other.text) for one, other in pairs]
        return Value(found[0].text, type_, True)

    def search(self, edges: ndarray, value: Value) -> Value:
        """How many edges are at or below a number, or a draw."""
        if len(edges) > _MOST_COMPARED:
            number = value if value.type == REAL else self.cast("uitofp", value, REAL)
            table = self.pooled(edges[None], REAL)
            found = self.bisect(table, literal(len(edges), INDEX), self.wide(number))
            if value.wide:
                return found
            return self.emit(f"extractelement {self.typed(found)}, i32 0", INDEX)
        table, found = self.pooled(edges[None], value.type), literal(0, INDEX)
        for position in range(len(edges)):
            edge = self.read(self.at(table, position, value.type), value.type)
            reached = self.compare("oge" if value.type == REAL else "uge", value, edge)
            found = self.select(reached, literal(position + 1, INDEX), found)
        return found

    def bisect(self, edges: str, length: Value, value: Value) -> Value:
        """As `search`, among edges whose number need not be known until a run."""
        before, (head, body, done) = self.label, self.labels(3)
        later_found, later_step = self.name(), self.name()
        zeros = self.intrinsic("ctlz", self.binary("or", length, 1), scalars=[literal(0, "i1")])
        top = self.binary("lshr", literal(-(2**31), INDEX), zeros)
        self.jump(None, head)
        self.start(head)
        indexes = self.vector(INDEX)
        found = self.emit(
            f"phi {indexes} [zeroinitializer, %{before}], [{later_found}, %{body}]", INDEX, True
        )
        step = self.emit(f"phi i32 [{top.text}, %{before}], [{later_step}, %{body}]", INDEX)
        more = self.binary("and", self.compare("ne", step, 0), self.compare("ne", length, 0))
        self.jump(more, body, done)
        self.start(body)
        tried = self.intrinsic("umin", self.binary("add", found, step), length)
        reached = self.compare("oge", value, self.gather(edges, self.binary("sub", tried, 1), REAL))
        better = self.select(reached, tried, found)
        self.lines.append(f"{later_found} = bitcast {self.typed(better)} to {indexes}")
        self.lines.append(f"{later_step} = lshr i32 {step.text}, 1")
        self.jump(None, head)
        self.start(done)
        return found

    def question_for(self, site: DrawSite | LazyTable) -> Value:
        """As `Memo.question_for`."""
        return self.read(self.at("%state", self.layout.word_offset(site)), "i64")

    def answer(self, question: Value) -> Value:
        """The memo's answer, which is nearly always in the first place that it could be."""
        hashed = self.binary("mul", question, HASH - 2**64)
        place = self.binary("lshr", hashed, self.header(Header.MEMO_SHIFT, "i64"))
        entry = self.at(self.header(Header.MEMO).text, place, "[2 x i64]")
        tag = self.emit(f"load atomic i64, ptr {entry} acquire, align 8", "i64")
        first = self.read(self.at(entry, 8), "i64")
        before, (further, done) = self.label, self.labels(2)
        self.jump(self.compare("ne", tag, question), further, done, weights=UNLIKELY)
        self.start(further)
        later = self.emit(f"call i64 @answer(ptr %state, {self.typed(question)})", "i64")
        self.jump(None, done)
        self.start(done)
        return self.emit(f"phi i64 [{first.text}, %{before}], [{later.text}, %{further}]", "i64")

    def answers(self, questions: Value) -> Value:
        """The memo's answer to each lane's own question."""
        room = self.at("%state", Header.FIGURES * 8)
        self.write(self.wide(questions), room)
        self.lines.append(f"call void @answers(ptr %state, ptr {room}, i32 {self.lanes})")
        return self.read(room, "i64", True)
