"""Statements as LLVM's text. A branch runs if any lane takes it, and its stores are masked."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from hardtack.backends.native.expressions import Expressions
from hardtack.backends.native.instructions import (
    INDEX,
    REAL,
    TRUTH,
    UNLIKELY,
    Value,
    literal,
    vector_of,
)
from hardtack.backends.native.layout import Header, MemoryLayout, Need
from hardtack.backends.tallies import NUDGE, PARTIAL_SUMS
from hardtack.ir.builder import is_rolled
from hardtack.ir.statements import (
    Band,
    Block,
    Call,
    Each,
    Emit,
    Fault,
    If,
    Let,
    Loop,
    Output,
    ParameterRead,
    Routine,
    Statement,
    Store,
    parts,
    walk,
    writes_of,
)
from hardtack.ir.values import (
    RUN_KEY,
    TRUE,
    Const,
    Expr,
    Kind,
    Load,
    Select,
    Slot,
    UniformDraw,
    load,
)

_CHEAP = 8
"""A branch with no more operations than this runs whether or not any lane takes it."""
_CHEAP_ON_A_ROLL = 40
"""The same for a branch that dice decide, as the processor cannot guess whether any lane will."""
_LONGEST = 400
"""The most lines between branches. LLVM's time and memory grow faster than their number."""


def _needs_an_active_lane(statement: Statement) -> bool:
    match statement:
        case Store(slot=slot):
            return slot.uniform
        case Emit(sink=sink):
            return isinstance(sink, Band)
    return isinstance(statement, Loop | Each)


class Module:
    """The functions for some blocks: @step0, @step1 and so on."""

    def __init__(
        self, blocks: Sequence[Block], layout: MemoryLayout, cell: Expr, permutes: bool
    ) -> None:
        self.layout, self.cell, self.permutes = layout, cell, permutes
        everything = list(walk(statement for block in blocks for statement in block))
        self.calls = Counter(each.routine for each in everything if isinstance(each, Call))
        self.changed = {each.slot for each in everything if isinstance(each, Store)}
        self.declared: set[str] = set()
        self.functions: list[str] = []
        self._names: dict[Routine, str] = {}
        for number, block in enumerate(blocks):
            self._define(f"step{number}", block)

    def _define(self, name: str, block: Block) -> None:
        body = Body(self)
        body.block(block, lanes := Value("%lanes", TRUTH, True))
        given = f"ptr %state, ptr noalias %pool, {body.typed(lanes)}"
        head = f"define internal void @{name}({given}) #0 {{"
        self.functions.append(
            "\n".join([head, "entry:", *body.allocas, *body.lines, "ret void", "}"])
        )

    def function_for(self, routine: Routine) -> str:
        if routine not in self._names:
            self._names[routine] = f"routine{len(self._names)}"
            self._define(self._names[routine], routine.body)
        return self._names[routine]


class Body(Expressions):
    def __init__(self, module: Module) -> None:
        super().__init__(module.layout, module.declared, module.permutes, module.cell)
        self.module = module
        self.allocas: list[str] = []

    def block(self, block: Block, mask: Value) -> None:
        known = set(self.known)
        for statement in block:
            if len(self.lines) > self.started + _LONGEST:
                self._break_up(mask)
            self.active = mask
            self._statement(statement, mask)
        # A roll may have been skipped for lanes outside this block.
        self.known = {k: v for k, v in self.known.items() if k in known or RUN_KEY not in v[1]}

    def _break_up(self, mask: Value) -> None:
        """A branch that does nothing, but that LLVM cannot take out."""
        idle, fault = self.negated(self.any(mask)), self.at("%state", Header.FAULT * 8)
        self._maybe(idle, frozenset(), lambda: self._raise_flag(fault, mask), UNLIKELY)

    def _statement(self, statement: Statement, mask: Value) -> None:
        match statement:
            case Let(slot=slot, args=(first,)):
                self._declare(slot, self.value(first, self.slot_type(slot)))
            case Store():
                self._store(statement, mask)
            case If(args=(test,), blocks=(then, otherwise)):
                holds = self.value(test)
                is_a_roll = is_rolled(test) and not isinstance(test, Select)
                cheap = _CHEAP_ON_A_ROLL if is_a_roll else _CHEAP
                self._branch(holds, then, mask, cheap)
                self._branch(self.negated(holds), otherwise, mask, cheap)
            case Loop():
                self._loop(statement, mask)
            case Each():
                self._each(statement, mask)
            case Call(routine=routine) if self.module.calls[routine] == 1 or self._is_cheap(
                routine.body, _CHEAP
            ):
                self.block(routine.body, mask)
            case Call(routine=routine):
                function, lanes = self.module.function_for(routine), self.typed(mask)
                self.lines.append(f"call void @{function}(ptr %state, ptr %pool, {lanes})")
                self.forget(statement.writes)
            case Emit(args=(when, *values)):
                where = mask if when is TRUE else self.binary("and", mask, self.value(when))
                self._emit(statement, values, where)
            case _:
                raise NotImplementedError(statement)

    def _declare(self, slot: Slot, value: Value) -> None:
        self.forget(frozenset([slot]))
        if slot not in self.module.changed:
            self.bound[slot] = value if slot.uniform else self.wide(value)
            return
        value = self.wide(value)
        if slot not in self.variables:
            self.variables[slot] = self.name()
            self.allocas.append(f"{self.variables[slot]} = alloca {self.type(value)}")
        self.write(value, self.variables[slot])
        self.known[load(slot)] = value, load(slot).reads

    def _store(self, statement: Store, mask: Value) -> None:
        slot, (new, *position) = statement.slot, statement.args
        held, value = load(slot, *position), self.value(new, self.slot_type(slot))
        if not slot.uniform:
            value = self.select(mask, value, self.value(held, value.type))
        self.write(value, self.address(slot, position), whole=not slot.local)
        self.forget(frozenset([slot]))
        self.known[held] = value, held.reads

    def _is_cheap(self, block: Block, most: int) -> bool:
        """Whether a block can run with no lane active, and takes about so few operations."""
        inner = list(islice(walk(block), most // 2 + 1))
        if 2 * len(inner) > most or any(map(_needs_an_active_lane, inner)):
            return False
        args = [arg for each in inner for arg in each.args[: 1 if isinstance(each, Emit) else None]]
        work = [e for e in parts(args, lambda e: e not in self.known) if e not in self.known]
        weights = (
            10 if isinstance(e, UniformDraw) else 1 for e in work if not isinstance(e, Const | Load)
        )
        return 2 * len(inner) + sum(weights) <= most

    def _free_registers(self) -> None:
        """Before a jump. What is in memory anyway is quicker to read again than to hold on to."""
        self.known = {
            key: each
            for key, each in self.known.items()
            if not (isinstance(key, Const) or (isinstance(key, Load) and not key.slot.local))
        }

    def _maybe(
        self, test: Value, writes: frozenset[Slot], build: Callable[[], None], weights: str = ""
    ) -> None:
        self._free_registers()
        known, (inside, after) = dict(self.known), self.labels(2)
        self.jump(test, inside, after, weights=weights)
        self.start(inside)
        build()
        self.jump(None, after)
        self.start(after)
        self.known = known
        self.forget(writes)

    def _branch(self, holds: Value, block: Block, mask: Value, cheap: int) -> None:
        if not block:
            return
        if self._is_cheap(block, cheap if holds.wide else _CHEAP // 2):
            self.block(block, self.binary("and", mask, holds))
        elif holds.wide:
            taken = self.binary("and", mask, holds)
            self._maybe(self.any(taken), writes_of(block), lambda: self.block(block, taken))
        else:
            self._maybe(holds, writes_of(block), lambda: self.block(block, mask))

    def _repeat(
        self,
        writes: frozenset[Slot],
        first: Sequence[Value],
        turn: Callable[..., Sequence[Value] | None],
    ) -> None:
        """A loop. `turn` is given a way to leave and the values so far, and gives the next."""
        self.forget(writes)
        self._free_registers()
        known, before, (head, done) = dict(self.known), self.label, self.labels(2)
        self.jump(None, head)
        self.start(head)
        place = len(self.lines)
        carried = [self.emit("", each.type, each.wide) for each in first]

        def only_if(test: Value) -> None:
            (onward,) = self.labels(1)
            self.jump(test, onward, done)
            self.start(onward)

        later = turn(only_if, *carried) or ()
        for line, (old, new) in enumerate(zip(first, later, strict=True), place):
            self.lines[line] += (
                f"phi {self.type(old)} [{old.text}, %{before}], [{new.text}, %{self.label}]"
            )
        self.jump(None, head)
        self.start(done)
        self.known = known

    def _loop(self, loop: Loop, mask: Value) -> None:
        def turn(
            only_if: Callable[[Value], None], count: Value, going: Value = mask
        ) -> list[Value]:
            self._declare(loop.slot, count)
            if loop.args[0] is not TRUE:
                self.active = going
                going = self.binary("and", going, self.value(loop.args[0]))
                only_if(self.any(going))
            self.block(loop.blocks[0], going)
            count = self.binary("add", count, 1)
            only_if(self.compare("slt", count, self.constant(loop.cap, INDEX)))
            return [count, going][: len(first)]

        first = [literal(0, INDEX), mask][: 1 if loop.args[0] is TRUE else 2]
        self._repeat(loop.writes, first, turn)

    def _each(self, each: Each, mask: Value) -> None:
        values = self.value(each.args[0], self.slot_type(each.slot))
        if not values.wide:
            self._declare(each.slot, values)
            return self.block(each.blocks[0], mask)
        # Bits are compared, as a NaN would equal nothing.
        codes = self.cast("bitcast", values, "i64") if values.type == REAL else values

        def turn(only_if: Callable[[Value], None], rest: Value) -> list[Value]:
            lane = self.intrinsic("cttz", self.bits(rest), scalars=[literal(1, TRUTH)])
            code = self.emit(f"extractelement {self.typed(codes)}, {self.typed(lane)}", codes.type)
            same = self.binary("and", rest, self.compare("eq", codes, code))
            self._declare(each.slot, self.cast("bitcast", code, values.type))
            self.block(each.blocks[0], same)
            only_if(self.any(rest := self.binary("xor", rest, same)))
            return [rest]

        return self._repeat(each.writes, [mask], turn)

    def _raise_flag(self, pointer: str, mask: Value) -> None:
        self.write(self.binary("or", self.read(pointer, self.word), self.bits(mask)), pointer)

    def _emit(self, statement: Emit, values: Sequence[Expr], mask: Value) -> None:
        layout, sink = self.layout, statement.sink
        if isinstance(sink, Fault):
            self._raise_flag(self.at("%state", Header.FAULT * 8), mask)
        elif isinstance(sink, ParameterRead):
            self._raise_flag(self.at("%state", layout.word_offset(sink)), mask)
        elif isinstance(sink, Output):
            row = layout.outputs.setdefault(sink, len(layout.outputs))
            start = self.binary("mul", self.header(Header.OUT_STRIDE, "i64"), row)
            self.write(
                self.wide(self.value(values[0])), self.at(self.header(Header.OUT).text, start)
            )
        else:
            assert isinstance(sink, Band)
            self._count(sink.series, self.value(values[0]), self.value(values[1]), mask)

    def _count(self, series: int, day: Value, figure: Value, mask: Value) -> None:
        """As `DailyHistograms.add`, and also adds the figure to that day's partial sums."""
        days, bins = self.header(Header.DAYS, "i64"), self.header(Header.BINS, INDEX)
        day = self.intrinsic("umin", self.cast("zext", day, "i64"), self.binary("sub", days, 1))
        earlier = self.binary("mul", day, self.header(Header.SERIES, "i64"))
        cell = self.binary("add", earlier, series)
        figure = self.select(mask, figure, literal(0, REAL))
        partial = self.binary(
            "add", self.binary("mul", cell, PARTIAL_SUMS), self.header(Header.PARTIAL_SUM, "i64")
        )
        sums = self.at(self.header(Header.SUMS).text, partial, REAL)
        for start in range(0, self.lanes, PARTIAL_SUMS):
            part = self.shuffle(figure, range(start, min(start + PARTIAL_SUMS, self.lanes)), REAL)
            self.write(self.binary("fadd", self.read(sums, part.type), part), sums)
        scale, top = (
            self.at(self.header(Header.SCALES).text, cell, REAL),
            self.cast("sitofp", bins, REAL),
        )

        def binned() -> Value:
            nudged = self.binary("fadd", figure, NUDGE)
            return self.intrinsic("floor", self.binary("fmul", nudged, self.read(scale, REAL)))

        def fits(scaled: Value) -> Value:
            return self.compare("ole", self.intrinsic("fabs", scaled), top)

        def widen() -> None:
            self.write(figure, self.at("%state", Header.FIGURES * 8))
            self.ask(Need.WIDER_BINS, cell)
            again = binned()  # if Python could not make room, it has raised the fault
            self._declare(place, self.cast("fptosi", self.select(fits(again), again, top), INDEX))

        self.module.changed.add(place := Slot("bin", Kind.INDEX, local=True))
        self._declare(place, self.cast("fptosi", first := binned(), INDEX))
        outside = self.any(self.negated(fits(first)))
        self._maybe(outside, frozenset([place]), widen, UNLIKELY)
        spare = self.binary("add", self.binary("mul", bins, 2), 1)
        width = self.cast("zext", self.binary("add", spare, PARTIAL_SUMS), "i64")
        counts = self.at(self.header(Header.COUNTS).text, self.binary("mul", cell, width), INDEX)
        places = self.binary("add", self.value(load(place)), bins)
        self._scatter(counts, places, mask, spare)

    def _scatter(self, counts: str, places: Value, mask: Value, spare: Value) -> None:
        """Adds 1 at each lane's place. Lanes like the first go together, so as not to queue."""

        def add(place: Value, amount: Value | int) -> None:
            count = self.at(counts, self.cast("zext", place, "i64"), INDEX)
            self.write(self.binary("add", self.read(count, INDEX), amount), count)

        def one_by_one() -> None:
            listed = self.at("%state", Header.FIGURES * 8)
            self.write(self.select(rest, places, spares), listed)
            for lane in range(self.lanes):
                add(self.emit(f"load volatile i32, ptr {self.at(listed, lane * 4)}", INDEX), 1)

        spares = self.binary(
            "add",
            Value(vector_of([lane % PARTIAL_SUMS for lane in range(self.lanes)]), INDEX, True),
            spare,
        )
        places = self.select(mask, places, spares)
        first = self.emit(f"extractelement {self.typed(places)}, i32 0", INDEX)
        alike = self.compare("eq", places, first)
        how_many = self.cast("trunc", self.intrinsic("ctpop", self.bits(alike)), "i7")
        add(first, self.cast("zext", how_many, INDEX))
        rest = self.binary("and", mask, self.negated(alike))
        self._maybe(self.any(rest), frozenset(), one_by_one)
