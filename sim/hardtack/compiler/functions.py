"""The functions that formulas can call."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from hardtack.compiler import tables
from hardtack.compiler.arithmetic import OPERATIONS, compare
from hardtack.compiler.checks import check
from hardtack.compiler.formulas import Compiler
from hardtack.compiler.pools import Pools
from hardtack.compiler.symbols import arguments
from hardtack.compiler.terms import FAILED, MisuseError, Scope, Term, constant
from hardtack.files.pack_schema import MEMBER_KEYS
from hardtack.ir.values import ONE, ZERO, Expr, folded, lookup, number, search
from hardtack.language.dice import FIELDS
from hardtack.language.syntax import Node

_ROLL_OPTIONS = list(FIELDS)[2:]
_DIE_SIZES = [0.0, 4.0, 6.0, 8.0, 10.0, 12.0, 20.0]
"""Below a d4 there is no die."""


def _of_one_number(compiler: Compiler, call: Node, scope: Scope) -> Term:
    (part,) = arguments(call, "number")
    return Term(OPERATIONS[call.value](compiler.term(part, scope).number))


def _of_several(compiler: Compiler, call: Node, scope: Scope) -> Term:
    if len(call.parts) < 2:
        raise MisuseError(f"{call.value}() needs two or more numbers, with commas between.")
    numbers = [compiler.term(part, scope).number for part in call.parts]
    return Term(folded(OPERATIONS[call.value], numbers, ZERO))


def _roll(compiler: Compiler, call: Node, scope: Scope) -> Term:
    options = {part.value: part.parts[0] for part in call.parts if part.kind == "option"}
    plain = [part for part in call.parts if part.kind != "option"]
    if len(plain) != 2 or not set(options) <= set(_ROLL_OPTIONS):
        raise MisuseError(f"Write roll(count, sides), with any of {'=, '.join(_ROLL_OPTIONS)}=.")
    if plain[1].kind == "name" and plain[1].value not in scope.names:
        _refuse_a_die_for_its_size(compiler, plain[1].value)
    parts = {"count": plain[0], "sides": plain[1], **options}
    numbers = {name: compiler.term(part, scope).number for name, part in parts.items()}
    return Term(compiler.roller.roll_of(numbers, scope.but(address=scope.at(call))))


def _refuse_a_die_for_its_size(compiler: Compiler, name: str) -> None:
    """A usage die that starts as "d8" would be rolled, and the result taken for its size."""
    rules = compiler.batch.rules
    firsts = [
        rules.tracks.get(name),
        getattr(rules.stats.get(name), "default", None),
        getattr(rules.markers.get(name), "start", None),
    ]
    for cell in compiler.batch.cells:
        firsts += [given for keys, given in cell.review.extras.items() if keys[-1] == name]
        firsts.append(cell.values.get(name))
    for first in firsts:
        if isinstance(first, str) and re.fullmatch(r"[dD]\d+", first):
            raise MisuseError(
                f'It takes {name} for the size of a die, but {name} is given as "{first}", which '
                f"is a roll. Write {name} = {first[1:]}."
            )


def _happens(compiler: Compiler, call: Node, scope: Scope) -> Term:
    (part,) = arguments(call, "chance")
    chance = compiler.term(part, scope).number
    return Term(compiler.roller.happens(chance, scope.but(address=scope.at(call))))


def _pick(compiler: Compiler, call: Node, scope: Scope) -> Term:
    (part,) = arguments(call, "table")
    if (table := compiler.term(part, scope.but(wants_table=True))) is FAILED:
        return table
    entries = [entry for each in tables.tables_in(table) for entry in each.entries.values()]
    if (by := compiler.all_go_by(table)) and all(isinstance(entry, dict) for entry in entries):
        table = compiler.written(compiler.today(table, by, scope), scope.but(wants_table=True))

    def weight(name: Term) -> Expr:
        entry = partial(compiler.written, tables.look_up(table, name), scope)
        return compiler.either(tables.contains(table, name), entry, lambda: Term(ZERO)).number

    names = dict.fromkeys(name for row in tables.tables_in(table) for name in row.entries)
    weights = {name: weight(constant(name)) for name in names}
    return compiler.roller.pick(weights, scope.but(address=scope.at(call)))


def _step(compiler: Compiler, call: Node, scope: Scope) -> Term:
    """A die's size, some steps up or down a ladder. It stops at either end."""
    names = ("size", "steps", "ladder") if len(call.parts) > 2 else ("size", "steps")
    size, steps, *ladder = arguments(call, *names)
    if size.kind == "dice":
        raise MisuseError(f"step() takes a die's size. Write {size.value.sides}, not {size.value}.")
    if size.kind == "name" and size.value not in scope.names:
        _refuse_a_die_for_its_size(compiler, size.value)
    rungs = _rungs(compiler, ladder[0], scope) if ladder else _DIE_SIZES
    now, by = (compiler.term(part, scope).number for part in (size, steps))
    at = search(tuple((low + high) / 2 for low, high in pairwise(rungs)), now)
    listed = ", ".join(f"{rung:g}" for rung in rungs)
    off = compare(now, "!=", lookup(np.array(rungs), at))
    compiler.roller.refuse(off, scope, f"the size is {{:g}}, which is not among {listed}.", now)
    after = search(tuple(n + 0.5 for n in range(len(rungs) - 1)), number(at) + by)
    return Term(lookup(np.array(rungs), after))


def _rungs(compiler: Compiler, ladder: Node, scope: Scope) -> list[float]:
    given: object
    if ladder.kind == "list":
        given = [compiler.term(part, scope).fixed for part in ladder.parts]
    else:
        given = getattr(compiler.term(ladder, scope).fixed, "value", None)
    if isinstance(given, list) and all(isinstance(rung, float) for rung in given):
        is_rising = all(low < high for low, high in pairwise(given))
        if len(given) > 1 and is_rising:
            return given
    raise MisuseError("A ladder is a fixed list of rising sizes, such as [4, 6, 8, 10, 12].")


def _average(compiler: Compiler, call: Node, scope: Scope) -> Term:
    (part,) = arguments(call, "formula")
    named = part.kind == "name" and part.value not in scope.names
    if named and compiler.resolver.meaning(part.value, scope.built_in).section in MEMBER_KEYS:
        raise MisuseError(
            f"average() is over dice. Over the members, write total({part.value}) / party.alive."
        )
    return Term(compiler.roller.average(lambda inner: compiler.term(part, inner).number, scope))


def _chance(compiler: Compiler, call: Node, scope: Scope) -> Term:
    found = _chance_of(compiler, arguments(call, "condition")[0], scope)
    return replace(found, typed_as="chance")


def _chance_of(compiler: Compiler, node: Node, scope: Scope) -> Term:
    """Each side of an `and` or `or` has its own dice, so their chances simply multiply."""
    if node.kind in ("and", "or"):

        def flip(chance: Expr) -> Expr:
            """An `or` fails only if every side does."""
            return ONE - chance if node.kind == "or" else chance

        def joint(so_far: Expr, part: Node) -> Expr:
            return so_far * flip(_chance_of(compiler, part, scope).number)

        chance: Expr = ONE
        for part in node.parts:
            chance = compiler.builder.either(chance > 0, partial(joint, chance, part), lambda: ZERO)
        return Term(flip(chance))
    if entries := compiler.named_value(node, scope, lambda value: isinstance(value, str)):
        return compiler.written(entries, scope, read=partial(_chance_of, compiler))
    return Term(compiler.roller.average(lambda at: number(compiler.term(node, at).truth), scope))


def declare_functions(compiler: Compiler) -> None:
    functions: dict[str, Callable[[Compiler, Node, Scope], Term]] = {
        **dict.fromkeys(("abs", "floor", "ceil", "round"), _of_one_number),
        **dict.fromkeys(("min", "max"), _of_several),
        "chance": _chance,
        "average": _average,
        "roll": _roll,
        "happens": _happens,
        "pick": _pick,
        "step": _step,
    }
    pools = Pools(compiler)
    checks = compiler.batch.rules.checks
    compiler.symbols.checks = dict.fromkeys(checks, partial(check, pools, compiler))
    compiler.symbols.of_pools = pools.call
    compiler.symbols.functions |= {
        name: partial(each, compiler) for name, each in functions.items()
    }
