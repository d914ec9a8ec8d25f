"""Who is in a party: joining and leaving, loops over the members, and figures across them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf

import numpy as np

from hardtack.compiler.symbols import Symbol, arguments
from hardtack.compiler.terms import (
    EPS,
    Compound,
    MisuseError,
    Scope,
    Term,
)
from hardtack.day.context import PartyContext, as_truth
from hardtack.day.position import MOVE_INSTEAD, Position
from hardtack.day.stats import Stats, member_in
from hardtack.errors import Absent, suggest
from hardtack.ir.statements import Call, Let, Routine, Store, reads_of, walk
from hardtack.ir.values import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    chosen,
    const,
    index,
    load,
    lookup,
    maximum,
    minimum,
    number,
    select,
    truth_slot,
)
from hardtack.language.syntax import Node
from hardtack.language.words import word

OfMember = Callable[[Expr], Expr]
"""Builds a value for the member at a position."""

AGGREGATES = {"total": Expr.__add__, "highest": maximum, "lowest": minimum}
_WORST = {"fatigue": "highest", "hp": "lowest"}
_FIT_FIRST = 2.0**20
"""Added to a fit member's score, so that any fit member beats any unfit one."""


class Roster:
    def __init__(self, context: PartyContext, position: Position) -> None:
        self.context, self.builder, self.position = context, context.builder, position
        self.size = len(context.roller.members)
        self.nobody = index(self.size)
        self.living = truth_slot("alive", self.size, calm=True)
        """Whether each member is alive and with the party."""
        self.away = truth_slot("away", self.size, calm=True)
        """Whether each has yet to join, or has left."""
        self.stats = stats = Stats(context, position.terrain)
        self.tracks = stats.tracks
        casts = (dict(context.party_in(cell).people) for cell in context.casts)
        names = context.roller.members
        self._listed = stats.by_cell([name in cast for cast in casts for name in names])
        """By cell and member, whether the cell has them. Nothing ever reaches one that it lacks."""
        context.roller.headcounts_differ = not self._listed.all()
        self._later = later = stats.by_cell(stats.of_people(lambda cell, m, one: one.joins_later))
        self.moves = bool(later.any())
        """Whether anyone may join or leave."""
        self._cache: dict[Hashable, tuple[Call, Expr]] = {}
        self.at_first = lookup((self._listed & ~later).sum(axis=1) * 1.0, context.batch.cell)
        """How many set out."""
        self.replaced = Slot("replaced", low=0, length=self.size)
        """How often a fresh member has taken each one's place."""
        self.replaces = any(stop.replace for stop in context.party.journey or ())
        self._declare_built_in_names()
        self._declare_stats()

    def _declare_built_in_names(self) -> None:
        symbols = self.context.symbols
        symbols.provide(
            "Write `members += 'Guide'` or `members -= 'Guide'`.", party_size=lambda: self.at_first
        )
        symbols.provide(MOVE_INSTEAD, condition=self.condition)
        instead = "Declare it under [tracks], or change the pack's own track."
        symbols.names |= {
            "members": Symbol(change=self._change_members, holds=self._includes),
            "in_party": Symbol(self._in_party, self._change_in_party, keeps=lambda _: False),
            "alive": Symbol(lambda at: Term(self.lives(at.member) if at.member else self.alive())),
            "fatigue": Symbol(partial(self._worst, "fatigue"), remedy=instead),
            "hp": Symbol(partial(self._worst, "hp"), remedy=instead),
            "able": Symbol(lambda scope: Term(self.able(member_in(scope, "able")))),
        }
        symbols.prefixes["party"] = self._of_the_party
        symbols.functions |= dict.fromkeys(AGGREGATES, self._call_aggregate)
        symbols.members = self._for_members

    def _declare_stats(self) -> None:
        context = self.context
        for section in ("stats", "tracks"):
            for name in getattr(context.rules, section):
                symbol = Symbol(partial(self.stats.read, name), home=f"used in [{section}]")
                symbol.remedy = "It is fixed. Declare it with `track = true` to change it."
                if name in _WORST and name in self.tracks:  # the party has one too
                    symbol.read = partial(self._own_or_worst, name)
                    if (section, name) not in context.scenario.own:
                        context.symbols.built_in.pop(name, None)
                context.symbols.declare(name, context.pack.place(section, name), symbol)

    def start(self) -> None:
        with self.everyone(dead_too=True) as member:
            later = lookup(self._later, self.context.batch.cell, member)
            self.builder.store(self.living, ~later, member)
            self.builder.store(self.away, later, member)
            self.stats.start(member)

    def replace(self, name: str, then: Callable[[Expr], None]) -> None:
        """Fresh members take the places of the dead of a name. `then` builds more for each."""
        builder, everyone = self.builder, self.everyone(self._called(name), dead_too=True)
        with everyone as member, builder.when(~(self.lives(member) | load(self.away, member))):
            builder.store(self.living, TRUE, member)
            builder.store(self.replaced, load(self.replaced, member) + 1, member)
            self.context.narrate("roster", member, {"joined": True, "replaced": True})
            self.stats.start(member)
            then(member)

    def join(self, name: str) -> None:
        """Those of a name who are away come into the party, as they were when last in it."""
        with self.everyone(self._called(name), dead_too=True) as member:
            self._move(member, joins=True)

    def dismiss(self, name: str) -> None:
        """The living of a name leave the party."""
        with self.everyone(self._called(name), dead_too=True) as member:
            self._move(member, joins=False)

    def _move(self, member: Expr, joins: bool) -> None:
        self.moves |= self.builder.live
        with self.builder.when(load(self.away if joins else self.living, member)):
            self.builder.store(self.living, joins, member)
            self.builder.store(self.away, not joins, member)
            self.context.narrate("roster", member, {"joined": joins})

    def _called(self, name: str) -> list[int]:
        context = self.context
        # A script that all parties share may name the members of any of them.
        if not all(any(each.lists(name) for each in cell.trip.party) for cell in context.casts):
            hint = suggest(name, [member.name for member in context.party.members])
            raise MisuseError(
                f"There is no member called {name}. {hint} "
                "List one who joins on the way among the members, with `joins_later = true`.",
                absent=Absent("member", name),
            )
        return self._named(name)

    def _named(self, name: str) -> list[int]:
        """The positions of the member or group with a name."""
        groups = zip(self.context.party.members, self.context.groups, strict=True)
        names = [(word(entry.name), word(own)) for entry, group in groups for own in group]
        return [position for position, both in enumerate(names) if word(name) in both]

    def _change_members(self, line: Node, who: Term, scope: Scope) -> None:
        if line.kind == "=" or not who.options:
            raise MisuseError("Write `members += 'Guide'` or `members -= 'Guide'`.")
        which = self.builder.let("who", who.expr)
        for position, name in enumerate(who.words):
            with self.builder.when(which.equals(position)):
                (self.join if line.kind == "+=" else self.dismiss)(name)

    def _includes(self, who: Term) -> Expr:
        counts = [
            self.across(("in", n), "total", lambda _: ONE, self._called(n)) for n in who.words
        ]
        return chosen(who.expr, counts) > 0

    def _in_party(self, scope: Scope) -> Term:
        return Term(~load(self.away, member_in(scope, "in_party")))

    def _change_in_party(self, line: Node, stays: Term, scope: Scope) -> None:
        if line.kind != "=":
            raise MisuseError("Write `in_party = false` for a member who leaves.")
        with self.builder.when(~stays.truth):
            self._move(member_in(scope, "in_party"), joins=False)

    def deaths(self) -> Expr:
        def died(member: Expr) -> Expr:
            is_dead = number(~(self.lives(member) | load(self.away, member)))
            return is_dead + load(self.replaced, member) if self.replaces else is_dead

        return self.across("dead", "total", died, dead_too=True)

    def lives(self, member: Expr) -> Expr:
        return load(self.living, member)

    def able(self, member: Expr) -> Expr:
        return self.context.named("member", "able", need=as_truth, member=member)

    def measure(self, name: str, member: Expr) -> Expr:
        """The pack's `fatigue`, `hp` or `speed` for a member."""
        return self.context.named("member", name, member=member)

    def _worst(self, name: str, scope: Scope) -> Term:
        """`fatigue` or `hp`: a member's own, or the worst among the living."""
        if scope.member is None:
            return Term(self.across(name, _WORST[name], partial(self.measure, name)))
        return Term(self.measure(name, scope.member))

    def _own_or_worst(self, name: str, scope: Scope) -> Term:
        return self._worst(name, scope) if scope.member is None else self.stats.read(name, scope)

    def _of_the_party(self, name: str, scope: Scope) -> Term:
        symbol = self.context.compiler.resolver.meaning(name, scope.built_in).symbol
        if not (symbol and symbol.read):
            if any(word(party.name) == name for party in self.context.scenario.trip.party):
                raise MisuseError(f"Write parties.{name}, as in parties.{name}.at.")
            hint = suggest(name, self.context.symbols.names)
            raise MisuseError(f"The party has no {name}. {hint}")
        return symbol.read(scope.but(member=None))

    @contextmanager
    def everyone(
        self, among: Sequence[int] | None = None, dead_too: bool = False
    ) -> Iterator[Expr]:
        """A loop over the living, or over those of them at some positions."""
        among = range(self.size) if among is None else among
        if not among:  # The block is built only to check it.
            with self.builder.capture(possible=False):
                yield index(0)
            return
        with self.builder.loop("member", len(among)) as turn:
            member = turn if len(among) == self.size else lookup(np.array(among, np.intp), turn)
            listed = lookup(self._listed, self.context.batch.cell, member)
            with self.builder.when(listed if dead_too else self.lives(member)):
                yield member

    @contextmanager
    def living_among(self, one: Expr | None, among: Sequence[int] | None = None) -> Iterator[Expr]:
        """A block for one member if alive, or with None, as `everyone`."""
        if one is None:
            with self.everyone(among) as member:
                yield member
        else:
            with self.builder.when(self.lives(one)):
                yield one

    def _cached(self, key: Hashable, build: Callable[[], Expr]) -> Expr:
        """Something about the whole party, kept in a slot so that it need not be worked out again.

        Values with one key share a slot. One that reads what a script has named is not kept.
        """
        if key not in self._cache:
            with self.builder.capture() as block:
                self.builder.live = True  # it may be called from anywhere
                value = build()
            own = {each.target for each in walk(block) if not isinstance(each, Store)}
            rolls = value.rolls or any(each.rolls for each in block)
            if rolls or any(slot.local for slot in (reads_of(block) | value.reads) - own):
                self.builder.add(block)
                return value
            name = key if isinstance(key, str) else "across the party"
            slot = Slot(name, value.kind, value.low, value.high, derived=True)
            routine = Routine(slot.name, (*block, Store((value,), slot=slot)), settles=True)
            self._cache[key] = Call(routine=routine), load(slot)
        call, value = self._cache[key]
        self.builder.add([call])
        return value

    def across(
        self,
        key: Hashable,
        how: str,
        of: OfMember,
        among: Sequence[int] | None = None,
        dead_too: bool = False,
    ) -> Expr:
        """As `aggregate`, kept in a slot under a key."""
        return self._cached(key, partial(self.aggregate, how, of, among, dead_too))

    def aggregate(
        self, how: str, of: OfMember, among: Sequence[int] | None = None, dead_too: bool = False
    ) -> Expr:
        """The total, highest or lowest of something among the living; 0 if there are none."""
        builder, so_far = self.builder, self.builder.variable(how, ZERO, -inf, inf)
        is_first = None if how == "total" else builder.variable("first", TRUE, 0, 1)
        with self.everyone(among, dead_too) as member:
            value = of(member)
            combined = AGGREGATES[how](load(so_far), value)
            if is_first:
                builder.store(so_far, select(load(is_first), value, combined))
                builder.store(is_first, FALSE)
            else:
                builder.store(so_far, combined)
        times = self.size if how == "total" else 1
        bounds = min(value.low * times, 0), max(value.high * times, 0)
        result = Slot(how, value.kind, *bounds, local=True, steady=True, rolled=value.rolls)
        builder.add([Let((load(so_far),), slot=result)])
        return load(result)

    def alive(self) -> Expr:
        return self.across("alive", "total", lambda _: ONE)

    def anyone_alive(self) -> Expr:
        return self.alive() > 0

    def condition(self) -> Expr:
        return self.across("condition", "lowest", partial(self.measure, "speed"))

    def best(
        self,
        key: Hashable,
        score: OfMember,
        counts: OfMember = lambda _: TRUE,
        among: Sequence[int] | None = None,
    ) -> Expr:
        """The living member with the best score, the first on a tie, or `nobody`."""

        def build() -> Expr:
            builder = self.builder
            top, leader = builder.variable("top", const(-inf), -inf, inf), self._choice()
            with self.everyone(among) as member, builder.when(counts(member)):
                own = score(member)
                with builder.when((own > load(top) + EPS) | load(leader).equals(self.nobody)):
                    builder.store(leader, member)
                    builder.store(top, own)
            return load(leader)

        return self._cached(key, build)

    def fit_first(self, score: Expr, member: Expr) -> Expr:
        return score + select(self.able(member), const(_FIT_FIRST), ZERO)

    def _choice(self) -> Slot:
        return self.builder.variable("chosen", self.nobody, 0, self.size)

    @contextmanager
    def chosen(self, choice: Expr) -> Iterator[Expr]:
        """A block for the one member that each run has chosen, if any."""
        builder = self.builder
        with (
            builder.when(choice < self.nobody),
            builder.each("member", choice, self.size - 1) as member,
        ):
            yield member

    def _for_each_member(self, node: Node, scope: Scope) -> tuple[Hashable, OfMember]:
        """A formula for each member in turn, and a key that only formulas alike share."""
        for name in node.mentions("name") & set(scope.names):
            named = scope.names[name]
            own = isinstance(named, Term) and scope.member and named.expr.reads & scope.member.reads
            if scope.member and (own or isinstance(named, Compound)):
                raise MisuseError(f"{name} belongs to one member, so it cannot be used here.")
        key = object() if scope.names or scope.averaging else (node, scope.place, scope.built_in)
        return key, lambda member: self.context.compiler.term(node, scope.but(member=member)).number

    def _call_aggregate(self, call: Node, scope: Scope) -> Term:
        key, of = self._for_each_member(arguments(call, "formula")[0], scope)
        return Term(self.across((call.value, key), call.value, of))

    def _for_members(self, who: Node, scope: Scope, body: Callable[[Expr], None]) -> None:
        if who.kind == "name" and who.value == "everyone":
            with self.everyone() as member:
                return body(member)
        if who.kind == "call" and who.value == "best":
            choice = self.best(*self._for_each_member(arguments(who, "score")[0], scope))
        elif who.kind == "name" and who.value == "someone":
            choice = self._someone(scope)
        else:
            raise MisuseError(
                "Write `for member in everyone:`, `in someone:` or `in best(score):`."
            )
        with self.chosen(choice) as member:
            return body(member)

    def _someone(self, scope: Scope) -> Expr:
        """A living member at random: the nth replaces those before with a chance of 1/n."""
        builder, choice = self.builder, self._choice()
        seen = builder.variable("seen", ZERO, 0, self.size)
        with self.everyone() as member:
            builder.increase(seen, 1)
            chance = ONE / maximum(load(seen), 1)
            with builder.when(
                self.context.roller.happens(chance, scope.but(member=member, narrated=False))
            ):
                builder.store(choice, member)
        if scope.narrated:
            self.context.narrate("chance", None, chance=ONE / maximum(load(seen), 1))
        return load(choice)

    def among(self, who: object) -> list[int]:
        """The members that an order's `who` can mean."""
        if not isinstance(who, list):
            return list(range(self.size))
        return sorted({member for name in who for member in self._named(name)})
