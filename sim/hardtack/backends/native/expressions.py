"""Expressions as LLVM's text."""

from collections.abc import Hashable, Sequence
from math import prod

import numpy as np
from numpy import ndarray

from hardtack.backends.native.instructions import INDEX, NARROW, REAL, TRUTH, Value, literal
from hardtack.backends.native.layout import DAY_AT, DICE_AT, MEMBER_AT, MemoryLayout
from hardtack.backends.native.narrowing import PLACES, SCALE
from hardtack.backends.native.tables import Tables
from hardtack.ir.rng import HALF, MIXER
from hardtack.ir.statements import parts
from hardtack.ir.values import (
    FALSE,
    ONE,
    RUN_KEY,
    TRUE,
    ZERO,
    Const,
    Expr,
    Face,
    Kind,
    LazyLookup,
    Load,
    Lookup,
    Op,
    Rolled,
    Search,
    Select,
    Slot,
    Under,
    UniformDraw,
    load,
    lookup,
)
from hardtack.language.dice import DRAW_RANGE

_TYPES = {Kind.NUMBER: REAL, Kind.TRUTH: TRUTH, Kind.INDEX: INDEX}
_ON_REALS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_ON_INTEGERS = {"add": "add", "sub": "sub", "mul": "mul", "bits": "and"}
_INTRINSICS = {"abs": "fabs", "floor": "floor", "rint": "rint", "pow": "pow"}
_REAL_TESTS = {"lt": "olt", "le": "ole", "eq": "oeq", "min": "olt", "max": "ogt"}
_INTEGER_TESTS = {"lt": "slt", "le": "sle", "eq": "eq", "min": "slt", "max": "sgt"}
_COMPARISONS = ("lt", "le", "eq")


class Expressions(Tables):
    def __init__(
        self, layout: MemoryLayout, declared: set[str], permutes: bool, cell: Expr
    ) -> None:
        super().__init__(layout, declared, permutes)
        self._cell, self._narrowing = cell, layout.narrowing
        self.known: dict[Hashable, tuple[Value, frozenset[Slot]]] = {}
        """Values already worked out on the way here, with the slots that they depend on."""
        self.active = literal(1, TRUTH)
        """The lanes that the statement being written runs in."""
        self.variables: dict[Slot, str] = {}
        """The address of each local slot that is stored to."""
        self.bound: dict[Slot, Value] = {}
        """The value of each local slot that is not."""

    # Slots.

    def slot_type(self, slot: Slot) -> str:
        return NARROW if self._narrowing.holds_narrow(slot) else _TYPES[slot.kind]

    def address(self, slot: Slot, position: Sequence[Expr]) -> str:
        if slot.local:
            return self.variables[slot]
        start = self.at("%state", self.layout.offset(slot))
        if not position:
            return start
        element = self._clamped(position[0], slot.length)
        return self.at(start, self.binary("mul", element, self.layout.stride(slot)))

    def _clamped(self, position: Expr, length: int) -> Value:
        if (key := (position, length)) not in self.known:
            last = literal(length - 1, INDEX)
            self.known[key] = self.intrinsic("umin", self.value(position), last), position.reads
        return self.known[key][0]

    def forget(self, slots: frozenset[Slot]) -> None:
        self.known = {key: each for key, each in self.known.items() if each[1].isdisjoint(slots)}

    # Expressions.

    def value(self, expr: Expr, type_: str = "") -> Value:
        """A number comes as `REAL`, unless it is asked for as `NARROW`, which it must fit."""
        own = NARROW if self._narrowing.is_narrow(expr) else _TYPES[expr.kind]
        type_ = type_ or _TYPES[expr.kind]
        key = expr if type_ == own else (expr, type_)
        if key not in self.known:
            if type_ == own or isinstance(expr, Const | Lookup):
                value = self._value(expr, type_)
            else:
                value = self._converted(self.value(expr, own), type_)
            self.known[key] = value, expr.reads
        return self.known[key][0]

    def _converted(self, value: Value, type_: str) -> Value:
        if type_ == NARROW:
            return self.cast("fptosi", self.binary("fmul", value, SCALE), NARROW)
        if value.type == NARROW:
            return self.binary("fmul", self.cast("sitofp", value, REAL), 1 / SCALE)
        return self.cast("uitofp", value, REAL)

    def _value(self, expr: Expr, type_: str) -> Value:
        scale = SCALE if type_ == NARROW else 1
        match expr:
            case Const(value=value, kind=kind):
                if kind is not Kind.NUMBER or value in (0, 1):
                    return literal(value * scale, type_)
                return self.constant(value * scale, type_)
            case Load(slot=slot) if slot in self.bound:
                return self.bound[slot]
            case Load(slot=slot):
                return self.read(self.address(slot, expr.args), type_, not slot.uniform)
            case Op():
                return self._operation(expr, type_)
            case Select():
                return self._choice(*expr.args, type_=type_)
            case Lookup(kind=Kind.TRUTH):
                return self.compare("ne", self._lookup(expr.table, expr.args, INDEX), 0)
            case Lookup(table=table):
                return self._lookup(table * scale if type_ == NARROW else table, expr.args, type_)
            case LazyLookup():
                return self._lazy_lookup(expr)
            case Search(edges=edges):
                return self.search(np.array(edges), self.value(expr.args[0]))
            case UniformDraw():
                return self._draw(expr)
            case Under():
                return self._under(expr.uniform_draw, expr.args[1])
            case Face(faces=faces) if faces.stride:
                return self.binary("udiv", self.value(expr.uniform_draw), faces.stride)
            case Face(faces=faces):
                cuts = faces.cuts[faces.cuts < DRAW_RANGE]
                return self.search(cuts, self.value(expr.uniform_draw))
        assert isinstance(expr, Rolled)
        return self._rolled(expr)

    def _choice(self, test: Expr, then: Expr, otherwise: Expr, *, type_: str) -> Value:
        holds = self.value(test)
        if not test.rolls and (self._is_dear(then) or self._is_dear(otherwise)):
            first = self._only_where(holds, then, type_)
            return self.select(
                holds, first, self._only_where(self.negated(holds), otherwise, type_)
            )
        if otherwise is FALSE:
            return self.binary("and", holds, self.value(then))
        if then is TRUE:
            return self.binary("or", holds, self.value(otherwise))
        return self.select(holds, self.value(then, type_), self.value(otherwise, type_))

    def _is_dear(self, expr: Expr) -> bool:
        """Whether working it out takes a new draw."""
        if not expr.rolls:
            return False
        inner = parts([expr], lambda part: part.rolls and part not in self.known)
        return any(isinstance(part, UniformDraw) and part not in self.known for part in inner)

    def _only_where(self, taken: Value, expr: Expr, type_: str) -> Value:
        """A value that is not worked out at all if no active lane takes it."""
        if not self._is_dear(expr):
            return self.value(expr, type_)
        known, before, (inside, after) = dict(self.known), self.label, self.labels(2)
        outer, self.active = self.active, self.binary("and", self.active, taken)
        self.jump(self.any(self.active), inside, after)
        self.start(inside)
        # What is worked out here is not known afterwards, and lanes that take no part do not care.
        value = self.wide(self.value(expr, type_))
        last = self.label
        self.jump(None, after)
        self.start(after)
        self.known, self.active = known, outer
        phi = f"phi {self.type(value)} [zeroinitializer, %{before}], [{value.text}, %{last}]"
        return self.emit(phi, value.type, True)

    def _operation(self, expr: Op, type_: str) -> Value:
        name, first = expr.name, expr.args[0]
        if name == "number":
            return self._number(self.value(first), type_)
        if name == "index":
            return self.cast("zext", self.binary("lshr", self.value(first, NARROW), PLACES), INDEX)
        if name in _COMPARISONS:
            type_ = NARROW if all(map(self._narrowing.is_narrow, expr.args)) else _TYPES[first.kind]
        args = [self.value(arg, type_) for arg in expr.args]
        if type_ == TRUTH:
            return self.negated(args[0] if name == "not" else self.binary("xor", *args))
        tests = _REAL_TESTS if type_ == REAL else _INTEGER_TESTS
        if name in tests:
            return (self.compare if name in _COMPARISONS else self.preferred)(tests[name], *args)
        if type_ != REAL:
            return self._on_integers(name, args[0], args[-1])
        if name in _INTRINSICS:
            return self.intrinsic(_INTRINSICS[name], *args)
        return self.binary(_ON_REALS[name], *args)

    def _number(self, value: Value, type_: str) -> Value:
        """A truth or index as a number."""
        if value.type == TRUTH:
            return self.select(value, self.value(ONE, type_), self.value(ZERO, type_))
        if type_ == NARROW:
            return self.binary("shl", self.cast("trunc", value, NARROW), PLACES)
        return self.cast("sitofp", value, REAL)

    def _on_integers(self, name: str, left: Value, right: Value) -> Value:
        if name == "abs":
            return self.intrinsic("abs", left, scalars=[literal(0, TRUTH)])
        if name == "floor":
            return self.binary("and", left, -SCALE)
        if name == "mul" and left.type == NARROW:
            return self.intrinsic("smul.fix", left, right, scalars=[literal(PLACES, INDEX)])
        return self.binary(_ON_INTEGERS[name], left, right)

    # Tables.

    def _lookup(self, table: ndarray, args: Sequence[Expr], type_: str) -> Value:
        """The cell picks the pool, uniform positions pick a row, and each lane picks from that."""
        own = [n for n, arg in enumerate(args) if arg is not self._cell]
        own.sort(key=lambda n: not args[n].uniform)
        by_cell = [n for n in range(len(args)) if n not in own][:1]
        table = table.transpose([*by_cell, *own])
        pointer = self.pooled(table.reshape(len(table) if by_cell else 1, -1), type_)
        lengths, row, position = table.shape[len(by_cell) :], 1, None
        for place, axis in enumerate(own):
            entry = self._clamped(args[axis], lengths[place])
            step = self.binary("mul", entry, prod(lengths[place + 1 :]))
            if args[axis].uniform:
                pointer = self.at(pointer, step, type_)
            else:
                row *= lengths[place]
                position = self.binary("add", position, step) if position else step
        return self.pick(pointer, row, position, type_) if position else self.read(pointer, type_)

    def _lazy_lookup(self, expr: LazyLookup) -> Value:
        """See `memo.encoded` for the form of the answer."""
        position = literal(0, "i64")
        for arg, length in zip(expr.args, expr.table.shape, strict=True):
            own = self.cast("zext", self._clamped(arg, length), "i64")
            position = self.binary("add", self.binary("mul", position, length), own)
        questions = self.binary("or", self.question_for(expr.table), position)
        answers = self.binary("xor", self.answers(questions), -1)
        if expr.kind is Kind.NUMBER:
            return self.cast("bitcast", answers, REAL)
        return self.cast("trunc", answers, INDEX)

    # Dice.

    def _draw(self, expr: UniformDraw) -> Value:
        """As `rng.draw`."""
        question = self.question_for(expr.site)
        for counter, shift in zip(expr.args, (DAY_AT, MEMBER_AT, 0), strict=True):
            field = self.binary("shl", self.cast("zext", self.value(counter), "i64"), shift)
            question = self.binary("or", question, field)
        key = self.answer(question)
        mask = self.cast("trunc", self.binary("lshr", key, 32), INDEX)
        mixed = self.binary("mul", self.binary("xor", self.value(load(RUN_KEY)), mask), int(MIXER))
        mixed = self.binary("xor", mixed, self.binary("lshr", mixed, int(HALF)))
        return self.binary("mul", mixed, self.cast("trunc", key, INDEX))

    def _under(self, drawn: UniformDraw, bound: Expr) -> Value:
        """A bound that is known before any run is compared in 32 bits, which certainty exceeds."""
        if not isinstance(bound, Const | Lookup):
            return self.compare("olt", self.value(drawn, REAL), self.value(bound))
        cuts = np.ceil(bound.table if isinstance(bound, Lookup) else np.array(bound.low))
        cut = self._lookup(np.nan_to_num(cuts).clip(0, DRAW_RANGE - 1), bound.args, INDEX)
        under = self.compare("ult", self.value(drawn), cut)
        certain = lookup(np.asarray(cuts >= DRAW_RANGE), *bound.args)
        return under if certain is FALSE else self.binary("or", under, self.value(certain))

    def _rolled(self, expr: Rolled) -> Value:
        """The memo has the dice's table: the number of its cuts, the cuts, and the results."""
        code = self.emit(
            self.call("llvm.fptoui.sat.i64.f64", "i64", self.value(expr.args[1])), "i64"
        )
        answer = self.answer(self.binary("or", code, -(1 << DICE_AT)))
        table = self.cast("inttoptr", answer, "ptr").text
        length, cuts = self.read(table, INDEX), self.at(table, 8)
        face = self.bisect(cuts, length, self.value(expr.uniform_draw, REAL))
        return self.gather(self.at(cuts, length, REAL), face, REAL)
