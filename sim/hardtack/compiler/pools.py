"""Pools: dice that stay on the table, so that their faces can be counted, kept and rerolled.

A pool is how many dice show each face. Those are drawn one face at a time, from the outside in, and
a count that no rule reads is never drawn. So a pool read only for sixes and ones costs two draws.
"""

from collections import Counter
from functools import partial
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np

from hardtack import limits
from hardtack.compiler.arithmetic import floor
from hardtack.compiler.formulas import Compiler
from hardtack.compiler.rolls import limit_results
from hardtack.compiler.symbols import arguments
from hardtack.compiler.terms import Compound, MisuseError, Pool, Scope, Term
from hardtack.ir.grids import fixed, grid
from hardtack.ir.values import (
    ZERO,
    Expr,
    const,
    folded,
    lookup,
    maximum,
    minimum,
    number,
    select,
    total,
)
from hardtack.language.dice import Dice, Faces
from hardtack.language.syntax import Node, bare_word, parse_formula
from hardtack.language.words import QUALIFIER

_MAKING = ("pool", "reroll", "keep", "keep_highest", "keep_lowest")
_READING = ("count", "matches")
_ALSO_OF_MEMBERS = ("total", "highest", "lowest")
POOL_FUNCTIONS = (*_MAKING, *_READING)
_MOST_SIDES = 30
_SIDES = f"A pool's dice have 2 to {_MOST_SIDES} sides. Name others singly."
_EACH = "each die"


class Pools:
    def __init__(self, compiler: Compiler) -> None:
        self.compiler, self.builder, self.roller = compiler, compiler.builder, compiler.roller

    def is_pool(self, node: Node, scope: Scope) -> bool:
        if node.kind == "entry" and node.parts[0].kind == "name":
            check, part = scope.names.get(node.parts[0].value), node.parts[1].value
            return isinstance(check, Compound) and isinstance(check.fields.get(part), Pool)
        if node.kind == "call":
            is_check = self.compiler.resolver.called("checks", node.value, scope)
            return node.value.removeprefix(QUALIFIER) in _MAKING and not is_check
        return node.kind == "name" and isinstance(scope.names.get(node.value), Pool)

    def call(self, call: Node, scope: Scope) -> Term | Pool | None:
        """A function of pools, or None if the call is to something else."""
        name = call.value
        if name in _ALSO_OF_MEMBERS:
            first = call.parts[0] if call.parts else call
            if name != "total" and _is_plain_dice(first) and first.value.count > 1:
                raise MisuseError(
                    f"{name}({first.value}) is ambiguous. For one of those dice, write "
                    f"{name}(pool({first.value})). For each member's total, write "
                    f"{name}({first.value} + 0)."
                )
            if not self.is_pool(first, scope):
                if name != "total" and first.kind == "name" and first.value in scope.names:
                    raise MisuseError(
                        f"{first.value} is one number. A named roll is only its total, so to "
                        "keep its dice, name pool(3d6)."
                    )
                return None
        elif name not in POOL_FUNCTIONS:
            return None
        if name == "pool":
            return self._from_call(call, scope)
        if name in ("count", "keep", "reroll"):
            return self._filtered(call, scope)
        if name in ("keep_highest", "keep_lowest"):
            dice, wanted = arguments(call, "dice", "how many")
            pool = self._pool(dice, scope)
            return self._best(pool, self._whole(wanted, scope), name == "keep_highest")
        counts = self._pool(arguments(call, "dice")[0], scope).counts
        if name == "total":
            return Term(total([count * face for face, count in counts.items()]))
        if name == "matches":
            return Term(folded(maximum, list(counts.values()), ZERO))
        found = ZERO
        for face in sorted(counts, reverse=name == "lowest"):
            found = select(counts[face] > 0, const(face), found)
        return Term(found)

    def _whole(self, node: Node, scope: Scope) -> Expr:
        """A number of dice. Penalties can leave none, and no fewer."""
        return maximum(floor(self.compiler.term(node, scope).number), 0)

    def _from_call(self, call: Node, scope: Scope) -> Pool:
        if len(call.parts) == 1:
            return self._pool(call.parts[0], scope)
        count, sides = arguments(call, "count", "sides")
        size, faces = self._whole(count, scope), self.compiler.term(sides, scope).number
        return self._rolled(size, faces, scope.but(address=scope.at(call)))

    def _pool(self, node: Node, scope: Scope) -> Pool:
        if _is_handful(node) and node.kind == "call":
            return self._from_call(node, scope)
        if entries := self.compiler.named_value(node, scope, _spells_dice):
            return self._of_named_dice(entries, scope.but(address=scope.at(node)))
        if node.kind == "dice":
            dice = node.value
            if not _is_plain_dice(node):
                raise MisuseError(f"A pool needs plain dice, not {dice}. Use keep() and reroll().")
            own = scope.but(address=scope.at(node))
            return self._rolled(const(dice.count), const(dice.sides), own)
        if not isinstance(pool := self.compiler.result(node, scope), Pool):
            raise MisuseError(
                "It needs like dice there, such as 5d6 or pool(skill, 6). "
                "Make a pool for each size of die."
            )
        return pool

    def _of_named_dice(self, entries: Term, scope: Scope) -> Pool:
        """Each cell of a sweep may give other dice."""

        def part(position: int, node: Node, inner: Scope) -> Term:
            if node.kind != "dice":
                return self.compiler.term(node.parts[position], inner)
            return Term(const(float((node.value.count, node.value.sides)[position])))

        count, sides = (
            self.compiler.written(entries, scope, read=partial(part, n)) for n in (0, 1)
        )
        return self._rolled(maximum(floor(count.number), 0), sides.number, scope)

    def _rolled(
        self, size: Expr, sides: Expr, scope: Scope, verb: str = "rolls", widest: int = 0
    ) -> Pool:
        """`widest` is the most sides that the dice can have, if that is known."""
        known, builder = grid(sides), self.builder
        sizes = sorted(set(known.cells.ravel().tolist())) if known else []
        if not (sizes and all(each in range(2, _MOST_SIDES + 1) for each in sizes)):
            if fixed(sides) is not None:
                raise MisuseError(_SIDES)
            sizes = list(range(2, (widest or int(min(max(sides.high, 2), _MOST_SIDES))) + 1))
            odd = (sides < 2) | (sides > sizes[-1]) | ~floor(sides).equals(sides)
            self.roller.refuse(
                odd & (size > 0), scope, f"the dice have {{:g}} sides. {_SIDES}", sides
            )
            sides = builder.let("sides", minimum(maximum(floor(sides), 2), sizes[-1]))
        widest, size = widest or int(sizes[-1]), builder.let("dice", size)
        most = min(limits.DICE, limits.DICE_TIMES_SIDES // widest)
        if size.high > most and verb == "rolls":
            problem = (
                f"it has {{:g}} dice. Such a pool holds {most} dice at most. Cap it with min()."
            )
            self.roller.refuse(size > most, scope, problem, size)
        if scope.averaging and sizes == [widest] and (count := fixed(size)) is not None:
            counts = self._every_way(int(count), _outside_in(widest), scope)
        else:
            # Draws go by their place in the order, so that every variant meets the same luck.
            drawn, left = [], size
            for place in range(widest - 1):
                open_ = maximum(sides - place, 1)
                own = scope.but(address=f"{scope.address}/{place}", narrated=False)
                dice = {"count": left, "sides": open_, "at_least": open_}
                drawn.append(self.roller.varying(dice, own, min(size.high, most)))
                left = builder.let("left", maximum(left - drawn[-1], 0))
            counts = dict.fromkeys(_outside_in(widest), ZERO)
            for each in map(int, sizes):
                for face, shown in zip(_outside_in(each), [*drawn, left], strict=False):
                    counts[face] = _either(sides.equals(each), shown, counts[face])
        if scope.narrated:
            shows = {f"face {face}": count for face, count in counts.items()}
            self.roller.narrate("pool", scope.member, {"verb": verb}, sides=sides, **shows)
        return Pool.of(size, sides, counts)

    def _every_way(self, size: int, faces: list[int], scope: Scope) -> dict[int, Expr]:
        """Inside chance() and average(), a pool is one roll with a result for each handful."""
        limit_results(comb(size + len(faces) - 1, size))
        ways = [Counter(way) for way in combinations_with_replacement(faces, size)]
        weights = [factorial(size) // prod(map(factorial, way.values())) for way in ways]
        which = self.roller.face(Faces(np.arange(float(len(ways))), weights), scope)
        return {face: lookup(np.array([way[face] for way in ways], float), which) for face in faces}

    def _filtered(self, call: Node, scope: Scope) -> Term | Pool:
        """count(), keep() or reroll() of the dice that pass a test, or of a whole pool."""
        (test,) = arguments(call, "dice >= 5")
        found = self._pools_in(test, scope)
        if len(set(found)) != 1:
            raise MisuseError(
                f"Test one pool, as in {call.value}(5d6 >= 5). A named roll is only its total, so "
                "to keep its dice, name pool(5d6). To count members, write total(hp > 0)."
            )
        if _adds_dice(test, found[0]):
            raise MisuseError(
                "Test each size of die by itself, as in count(2d6 >= 5) + count(1d8 >= 5). To add "
                "one roll to every die, name that roll first."
            )
        pool, passes = self._pool(found[0], scope), {}
        others: dict[Node, Term] = {}
        for face in pool.counts:
            names = {_EACH: Term(const(face))}
            each = self._for_one_die(test, found[0], scope, others, names)
            own = scope.but(names=scope.names | names, reports_tests=False)
            passes[face] = self.compiler.term(each, own).truth
        # Counted back from the face drawn last, it reads no more draws than it must.
        *early, last = pool.counts
        terms = [(pool.size, number(passes[last]))]
        terms += [(pool.counts[f], number(passes[f]) - number(passes[last])) for f in early]
        passing = total([count * weight for count, weight in terms if fixed(weight) != 0])
        passing = self.builder.let("passing", minimum(maximum(passing, 0), pool.size))
        if call.value == "count":
            return Term(passing)
        stays = passes if call.value == "keep" else {face: ~p for face, p in passes.items()}
        kept = {face: _either(stays[face], count) for face, count in pool.counts.items()}
        if call.value == "keep":
            return Pool.of(passing, pool.sides, kept)
        own = scope.but(address=scope.at(call))
        again = self._rolled(passing, pool.sides, own, "rerolls", len(kept)).counts
        return Pool.of(pool.size, pool.sides, {face: kept[face] + again[face] for face in kept})

    def _pools_in(self, test: Node, scope: Scope) -> list[Node]:
        """The pools that a test is about. Failing those, its first dice are one."""

        def within(node: Node) -> list[Node]:
            if self.is_pool(node, scope):
                return [node]
            return [] if node.kind == "call" else [p for part in node.parts for p in within(part)]

        named = partial(self.compiler.named_value, scope=scope, suits=_spells_dice)
        dice = (node for node in test.walk() if _is_handful(node) or named(node))
        return within(test) or [*dice][:1]

    def _for_one_die(
        self, node: Node, pool: Node, scope: Scope, others: dict[Node, Term], names: dict[str, Term]
    ) -> Node:
        """A test with one face in place of the pool. Its other parts are worked out only once."""
        if node == pool and (not _is_handful(node) or node is pool):
            return Node("name", value=_EACH)
        if node.kind == "entry" and pool in node.parts[1].walk():
            key = self._for_one_die(node.parts[1], pool, scope, others, names)
            return Node("entry", (node.parts[0], key), tag=node.tag)
        if node.kind in ("name", "dice", "call", "entry"):
            if node not in others:
                others[node] = self.compiler.term(node, scope)
            names[name := f"part {list(others).index(node)}"] = others[node]
            return Node("name", value=name)
        parts = tuple(self._for_one_die(part, pool, scope, others, names) for part in node.parts)
        return Node(node.kind, parts, node.value, node.tag)

    def _best(self, pool: Pool, wanted: Expr, highest: bool) -> Pool:
        kept, left = {}, wanted
        for face in sorted(pool.counts, reverse=highest):
            kept[face] = self.builder.let("kept", minimum(pool.counts[face], left))
            left = self.builder.let("left", left - kept[face])
        return Pool.of(minimum(pool.size, wanted), pool.sides, {f: kept[f] for f in pool.counts})


def _is_handful(node: Node) -> bool:
    """Whether a part of a formula is some dice, as 5d6 and (skill)d6 are."""
    rolled = node.kind == "call" and node.value in ("roll", "pool") and len(node.parts) == 2
    return rolled or node.kind == "dice"


def _is_plain_dice(node: Node) -> bool:
    return node.kind == "dice" and node.value == Dice(node.value.count, node.value.sides)


def _spells_dice(text: object) -> bool:
    if not isinstance(text, str) or bare_word(text):
        return False
    tree = parse_formula(text)
    return _is_plain_dice(tree) if tree.kind == "dice" else _is_handful(tree)


def _adds_dice(test: Node, pool: Node) -> bool:
    """Whether a test has other dice summed with its pool, as `2d6 + 1d8 >= 5` does."""
    sums = (n for n in test.walk() if n.kind == "sign" and any(p is pool for p in n.walk()))
    return any(_is_handful(p) and p is not pool for n in sums for p in n.parts)


def _outside_in(sides: int) -> list[int]:
    return sorted(range(1, sides + 1), key=lambda face: min(sides - face, face - 0.5))


def _either(test: Expr, count: Expr, otherwise: Expr = ZERO) -> Expr:
    return select(test if (known := fixed(test)) is None else const(known), count, otherwise)
