"""The pass that skips a routine in the runs where it could change nothing.

If a routine last changed nothing and rolled nothing, and none of its slots has changed since, it
would change nothing again. Each run keeps a truth for each such routine, which the routine sets and
any change to one of its slots clears. That is how the party's need, speed and best worker are
worked out only after someone is hurt, and how quiet nights cost nothing.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from hardtack.ir.statements import (
    Block,
    Call,
    CallPython,
    Emit,
    Loop,
    Routine,
    Statement,
    Store,
    branch,
    is_parameter_read,
    parts,
    walk,
    writes_of,
)
from hardtack.ir.values import (
    FALSE,
    TRUE,
    Expr,
    Load,
    Select,
    Slot,
    UniformDraw,
    folded,
    load,
    select,
    truth_slot,
)


class Skipping:
    """The pass over all the blocks of a program. `blocks` is its result."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        everything = [statement for block in blocks for statement in block]
        restless = {slot for slot in writes_of(everything) if not slot.calm}
        self._watched: dict[Routine, frozenset[Slot]] = {}
        for call in walk(everything):
            if isinstance(call, Call) and call.routine.settles:
                slots = _slots(call.routine)
                if not (slots & restless or CallPython in call.kinds):
                    self._watched[call.routine] = slots
        self.settled = {routine: truth_slot(f"{routine.name} settled") for routine in self._watched}
        """Clear these after any change that the pass did not see."""
        self._watchers: dict[Slot, list[Routine]] = defaultdict(list)
        for routine, slots in self._watched.items():
            for slot in slots:
                self._watchers[slot].append(routine)
        self._calls: dict[Routine, Statement] = {}
        self._harmless_in: dict[int, list[Routine]] = {}
        self.blocks = [tuple(self._block(block, set(), None)) for block in blocks]

    def _unsettle(self, routines: Sequence[Routine]) -> Iterator[Statement]:
        return (Store((FALSE,), slot=self.settled[routine]) for routine in routines)

    def _call(self, routine: Routine) -> Statement:
        if routine not in self._calls:
            settled = self.settled.get(routine)
            body = tuple(self._block(routine.body, set(), routine if settled else None))
            settle = [Store((TRUE,), slot=settled)] if settled else []
            made: Statement = Call(routine=Routine(routine.name, (*settle, *body)))
            made = branch(~load(settled), [made]) if settled else made
            self._calls[routine] = made
        return self._calls[routine]

    def _block(
        self, block: Block, known: set[Routine], inside: Routine | None
    ) -> Iterator[Statement]:
        """`known` holds the routines that have just run, and so need not even be tested."""
        for statement in block:
            spoiled = {r for slot in statement.writes for r in self._watchers.get(slot, ())}
            if CallPython in statement.kinds:
                spoiled = set(self._watched)
            if inside and (rolled := _rolling(statement)) is not FALSE:
                yield branch(rolled, self._unsettle([inside]))
            if isinstance(statement, Call):
                if statement.routine not in known:
                    yield self._call(statement.routine)
                known |= {statement.routine} & self._watched.keys()
            elif isinstance(statement, Store) and statement.slot in self._watchers:
                value, *position = statement.args
                changes = ~value.equals(load(statement.slot, *position))
                yield branch(changes, self._unsettle(self._watchers[statement.slot]))
                yield statement
            elif statement.blocks:
                for routine in self._harmless(statement):
                    if routine not in known and routine not in spoiled:
                        known.add(routine)
                        yield self._call(routine)
                # A later turn of a loop follows whatever an earlier one changed.
                start = known - spoiled if isinstance(statement, Loop) else known
                inner = [tuple(self._block(b, set(start), inside)) for b in statement.blocks]
                yield statement.remade(statement.args, inner)
            else:
                yield statement
            known -= spoiled

    def _harmless(self, statement: Statement) -> list[Routine]:
        """The routines called within a statement that may as well be called before it."""
        if id(statement) not in self._harmless_in:
            inner = (each for each in statement.inner if Call in each.kinds)
            within = [routine for each in inner for routine in self._harmless(each)]
            if isinstance(statement, Call) and self._is_harmless(statement):
                within.insert(0, statement.routine)
            self._harmless_in[id(statement)] = list(dict.fromkeys(within))
        return self._harmless_in[id(statement)]

    def _is_harmless(self, call: Call) -> bool:
        return (
            call.routine in self._watched
            and all(slot.local or slot.derived for slot in call.writes)
            and not (call.rolls or Emit in call.kinds)
        )


def _slots(routine: Routine) -> frozenset[Slot]:
    """What a routine reads and writes, leaving out what only addresses its dice."""
    args = [arg for statement in walk(routine.body) for arg in statement.args]
    loads = [
        e.slot for e in parts(args, lambda e: not isinstance(e, UniformDraw)) if isinstance(e, Load)
    ]
    return frozenset(s for s in (*loads, *writes_of(routine.body)) if not (s.local or s.derived))


def _rolling(statement: Statement) -> Expr:
    """Whether dice have a say in a statement's own arguments."""

    @cache
    def within(expr: Expr) -> Expr:
        if not expr.rolls or isinstance(expr, UniformDraw):
            return TRUE if expr.rolls else FALSE
        if isinstance(expr, Select):
            return within(expr.args[0]) | select(expr.args[0], *map(within, expr.args[1:]))
        return folded(Expr.__or__, [within(arg) for arg in expr.args], FALSE)

    if isinstance(statement, Call):
        return TRUE if statement.rolls else FALSE
    if is_parameter_read(statement):
        return FALSE
    return folded(Expr.__or__, [within(arg) for arg in statement.args if arg.rolls], FALSE)
