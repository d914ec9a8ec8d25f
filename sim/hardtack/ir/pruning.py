"""The pass that drops whatever no wanted result depends on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from hardtack.ir.statements import (
    Block,
    Call,
    CallPython,
    Emit,
    ParameterRead,
    Routine,
    Statement,
    walk,
    writes_of,
)
from hardtack.ir.values import TRUE, Expr, Slot


def pruned(blocks: Sequence[Block], kept: Iterable[Slot] | None) -> list[Block]:
    """Blocks that set only the slots that are `kept`, or that something emitted depends on.

    With `kept` None, every slot is still set.
    """
    everything = [statement for block in blocks for statement in block]
    needed = set(writes_of(everything) if kept is None else kept)

    def matters(statement: Statement) -> bool:
        if isinstance(statement, Call) or statement.blocks:
            return id(statement) in mattering
        return isinstance(statement, CallPython | Emit) or statement.target in needed

    mattering: set[int] = set()
    waiting, before = list(walk(everything))[::-1], 0
    while len(waiting) != before:
        before, round_, waiting = len(waiting), waiting, []
        for statement in round_:
            if matters(statement) or any(map(matters, statement.inner)):
                mattering.add(id(statement))
                needed.update(*(arg.reads for arg in statement.args))
            else:
                waiting.append(statement)

    @cache
    def routine(old: Routine) -> Routine:
        return replace(old, body=tuple(block(old.body, frozenset())))

    def block(old: Block, parameters_read: frozenset[str]) -> Iterator[Statement]:
        """Each setting is reported once, as far out as every run that gets there reads it."""
        own = (
            frozenset().union(*(_paths(s) for s in old if s.args[:1] == (TRUE,))) - parameters_read
        )
        if own:
            yield Emit((TRUE,), sink=ParameterRead(own))
        parameters_read |= own
        for alike, neighbours in groupby((s for s in old if id(s) in mattering), _guard):
            if not alike:
                yield from (new for each in neighbours for new in other(each, parameters_read))
            elif paths := frozenset().union(*map(_paths, neighbours)) - parameters_read:
                yield Emit((alike,), sink=ParameterRead(paths))

    def other(statement: Statement, parameters_read: frozenset[str]) -> Iterator[Statement]:
        if isinstance(statement, Call):
            yield Call(routine=routine(statement.routine))
        elif not statement.blocks:
            yield statement
        elif any(inner := [tuple(block(each, parameters_read)) for each in statement.blocks]):
            yield statement.remade(statement.args, inner)

    return [tuple(block(each, frozenset())) for each in blocks]


def _paths(statement: Statement) -> frozenset[str]:
    sink = statement.sink if isinstance(statement, Emit) else None
    return sink.paths if isinstance(sink, ParameterRead) else frozenset()


def _guard(statement: Statement) -> Expr | None:
    return statement.args[0] if _paths(statement) else None
