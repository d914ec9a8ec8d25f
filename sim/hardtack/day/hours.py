"""A party's clock, on which no hour is lost or made.

Each of a day's hours is worked, marched, lost to a delay or idle. What a rule takes beyond today's
hours is owed, and comes off the days that follow.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from hardtack.compiler.arithmetic import in_range, storable
from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import ATTEMPTS_APART, EPS, Scope, Term
from hardtack.day.context import DELAY_INSTEAD, PartyContext
from hardtack.ir.values import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    maximum,
    minimum,
    number,
    op,
    select,
    total,
    truth_slot,
)
from hardtack.language.syntax import Node

WORKING, MARCHING, CAMPED = range(3)


def activities_of(context: PartyContext) -> dict[str, bool]:
    """The activities that the party has orders for, and whether each is overtime."""
    known, ordered = context.rules.activities, (order.do for order in context.party.orders)
    return {do: known[do].timing == "overtime" for do in ordered if do in known}


def _attempt_number(scope: Scope) -> Term:
    """Which attempt, or which time for an event, this is today. Loops use the higher bits."""
    return Term(number(op("bits", scope.attempt, index(ATTEMPTS_APART - 1))) + 1)


class Hours:
    def __init__(self, context: PartyContext, may_be_changed: bool) -> None:
        """`may_be_changed` says whether any script names the hours left."""
        self.context, self.builder, self.may_be_changed = context, context.builder, may_be_changed
        self.doing = activities_of(context)
        """The activities that it has orders for. Those that are not overtime are its `work`."""
        self.work = [do for do, overtime in self.doing.items() if not overtime]
        self.left, self.length = Slot("hours left"), Slot("hours in the day", low=0)
        self.today, self.spent, self.cost = (
            {do: Slot(f"{do} {part}") for do in self.doing} for part in ("today", "hours", "cost")
        )
        """By activity: its hours today, its hours in all, and the distance that it has cost."""
        self._so_far: dict[str, Expr] = {}
        self.marched, self.lost = Slot("hours marched", low=0), Slot("hours lost")
        self._owed = Slot("hours owed")
        self._all_day_owed = truth_slot("all day owed")
        self._march_is_over = truth_slot("march is over")
        self.under_way: Slot | None = None
        """If an attempt can be longer than a day, the order whose attempt is unfinished, from 1."""
        self._spare = Slot("hours beyond the march", low=0)
        self._slack = Slot("hours that the march could yet gain", low=0)
        self._capped = context.rules.day.march_hours is not None
        self.can_be_lost = False
        """Whether something other than an order can change the hours left."""
        self.stage = index_slot("stage of the day", 3, uniform=True)
        context.symbols.names["hours_left"] = Symbol(lambda _: Term(self.all_left), self._change)
        provide = partial(context.symbols.provide, DELAY_INSTEAD)
        provide(hours_worked=self.worked, hours_marched=lambda: load(self.marched))
        provide(day_length=self.in_a_day, march_length=self.of_march)
        context.symbols.names["attempt_number"] = Symbol(_attempt_number)
        for do in context.rules.activities.keys() - {"left", "worked", "marched"}:
            provide(**{f"hours_{do}": partial(self.spent_today, do)})

    @property
    def all_left(self) -> Expr:
        """The hours left in the day, with any that cannot be marched."""
        return load(self.left) + load(self._spare) if self._capped else load(self.left)

    @property
    def is_lost_day(self) -> Expr:
        """Whether an earlier day's delay takes the whole of this one."""
        return load(self._all_day_owed) if self.may_be_changed else FALSE

    @property
    def is_marching(self) -> Expr:
        return load(self.stage).equals(MARCHING) & ~load(self._march_is_over)

    @property
    def are_owed(self) -> Expr:
        return load(self._owed) > EPS if self.may_be_changed else FALSE

    @property
    def is_at_long_work(self) -> Expr:
        return load(self.under_way) > 0 if self.under_way else FALSE

    def in_a_day(self) -> Expr:
        return self.context.named("day", "hours")

    def _optional(self, key: str) -> Expr | None:
        if getattr(self.context.rules.day, key) is None:
            return None
        place = self.context.pack.place("day", key)
        return in_range(self.builder, self.context.named("day", key), f"{place} is negative")

    def of_march(self) -> Expr:
        """The hours of a whole day's march."""
        cap = self._optional("march_hours")
        return self.in_a_day() if cap is None else minimum(self.in_a_day(), cap)

    def of_pace(self) -> Expr:
        """The hours in which the party covers its pace."""
        return self._optional("pace_hours") or self.of_march()

    def share_of_pace(self) -> Expr:
        """How much of its pace the party covers in a whole day's march."""
        if self.context.rules.day.pace_hours is None:
            return ONE
        return self.of_march() / self.of_pace()

    def of_night(self) -> Expr:
        """Overtime comes out of the night."""
        night = self._optional("night_hours") or -load(self.length) + 24
        return maximum(night - self.overtime(), 0)

    def overtime(self) -> Expr:
        """That of the orders that are done."""
        return total([load(self.today[do]) for do in self.doing if do not in self.work])

    def worked(self) -> Expr:
        return total([load(self.today[do]) for do in self.work])

    def spent_today(self, activity: str) -> Expr:
        earlier = load(self.today[activity]) if activity in self.today else ZERO
        return earlier + self._so_far[activity] if activity in self._so_far else earlier

    @contextmanager
    def in_the_midst_of(self, activity: str, so_far: Expr) -> Iterator[None]:
        """Lets what is built here count the hours that an order has taken so far."""
        self._so_far = {activity: self.builder.let("so far", so_far)}
        try:
            yield
        finally:
            self._so_far = {}

    def as_if(self, left: Expr, marched: Expr) -> Mapping[Expr, Expr]:
        """What to put in a formula for it to see other hours left to march, and marched."""
        return {load(self.left): left, load(self._spare): ZERO, load(self.marched): marched}

    def as_at_dawn(self) -> dict[Expr, Expr]:
        idle: dict[Expr, Expr] = {load(slot): ZERO for slot in self.today.values()}
        return idle | dict(self.as_if(load(self.length), ZERO))

    # The day, in order.

    def fill(self) -> None:
        """Gives the party a whole day."""
        builder, place = self.builder, self.context.pack.place("day", "hours")
        builder.store(self.stage, WORKING)
        builder.store(self.length, in_range(builder, self.in_a_day(), f"{place} is negative"))
        builder.store(self.left, load(self.length))
        counts = *self.today.values(), self.marched, self._owed
        for slot in (*counts, self._all_day_owed, self._march_is_over):
            builder.store(slot, 0)

    def dawn(self) -> None:
        """A new day, less what is owed."""
        builder = self.builder
        owed = builder.let("owed", load(self._owed) if self.may_be_changed else ZERO)
        self.fill()
        if self.may_be_changed:
            paid = builder.let("paid", minimum(owed, load(self.length)))
            builder.store(self.left, load(self.length) - paid)
            builder.store(self._owed, owed - paid)
            builder.store(self._all_day_owed, (paid > 0) & (load(self.left) <= EPS))

    def cap_the_march(self) -> None:
        """Sets aside the hours left that are more than the party may march."""
        self.builder.store(self._march_is_over, FALSE)
        if (cap := self._optional("march_hours")) is not None:
            self._divide(load(self.left), cap)

    def _divide(self, hours: Expr, cap: Expr) -> None:
        hours, cap = self.builder.let("hours", hours), self.builder.let("cap", cap)
        self.builder.store(self._spare, maximum(hours - cap, 0))
        self.builder.store(self._slack, maximum(cap - hours, 0))
        self.builder.store(self.left, minimum(hours, cap))

    def count_the_cost(self, hourly: Expr) -> None:
        """Logs the distance that each activity cost, and the hours lost to anything else."""
        if (cap := self._optional("march_hours")) is not None:
            # Work costs only the hours that would otherwise have been marched.
            hourly *= minimum(maximum(cap - load(self.left), 0) / maximum(self.worked(), EPS), 1)
        for do in self.work:
            self.builder.increase(self.cost[do], load(self.today[do]) * hourly)
        self.builder.increase(self.lost, load(self.length) - self.worked() - self.all_left)
        self.builder.store(self.stage, MARCHING)

    def end_the_march(self) -> None:
        self.builder.store(self.left, ZERO)
        if self._capped:
            self.builder.store(self._spare, ZERO)
        self.builder.store(self._march_is_over, TRUE)

    def _change(self, line: Node, amount: Term, scope: Scope) -> None:
        """Hours that are added go first to any that are owed. `=` is about today alone."""
        context, builder = self.context, self.builder
        self.can_be_lost |= builder.live
        left = builder.let("before", self.all_left)
        asked = context.scripts.changed(line, Term(left), amount, scope).number
        asked = builder.let("hours", storable(builder, asked, scope.where))
        repaid = minimum(maximum(asked - left, 0), maximum(load(self._owed), 0))
        camped = load(self._march_is_over)
        now = maximum(asked if line.kind == "=" else asked - repaid, 0)
        now = builder.let("hours", select(camped, ZERO, now))
        owed = builder.let("owed", load(self._owed) + (now - asked))
        with builder.when(~camped):
            context.narrate("change", scope.member, {"name": "hours_left"}, before=left, value=now)
        with builder.when(owed > EPS):
            before = maximum(load(self._owed), 0)
            context.narrate(
                "change", scope.member, {"name": "hours_owed"}, before=before, value=owed
            )
        builder.store(self._owed, owed)
        marching = load(self.stage).equals(MARCHING)
        with builder.when(marching):
            builder.increase(self.lost, left - now)
        if not self._capped:
            builder.store(self.left, now)
            return
        with builder.when(marching):
            self._divide(now, load(self.left) + load(self._slack))  # spare hours are lost first
        with builder.when(~marching):
            builder.store(self.left, now)
