"""Carrying out orders, attempt by attempt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf

import numpy as np

from hardtack import limits
from hardtack.compiler.scripts import named_slot
from hardtack.compiler.terms import EPS, FAILED, Compound, Named, Source, Term
from hardtack.day.context import as_truth
from hardtack.day.long_attempt import HOURS_TAKEN, LongAttempt
from hardtack.day.order_rules import OrderRules
from hardtack.day.schedule import Schedule
from hardtack.files.probe import Probe
from hardtack.ir.grids import fixed
from hardtack.ir.statements import Block, Statement, writes_of
from hardtack.ir.values import (
    FALSE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    const,
    index,
    index_slot,
    load,
    lookup,
    minimum,
    number,
    op,
)
from hardtack.language.syntax import parse_script

_TIMINGS = ("morning", "day", "overtime")


@dataclass
class _Shift:
    """An order's spell of work on one day."""

    roller: Expr | None
    """The one member who rolls, or None for all the crew."""
    hours_at_start: Expr
    """The day's hours that were left as it began."""
    budget: Slot
    """The hours that it may still take."""
    extra_hours: Slot
    """Those it has taken that are not today's: overtime, or for exact odds, later days'."""
    is_finishing: Expr
    """Whether its first attempt ends a long one, and so needs no test."""


class CompiledOrder(OrderRules):
    def __init__(self, schedule: Schedule, position: int, who: str | None = None) -> None:
        super().__init__(schedule, position, who)
        orders = self.context.party.orders
        self._repeated = sum(other.do == self.do for other in orders) > 1
        """Whether other orders share its count of attempts."""
        self._any_alongside = any(other.alongside for other in orders)
        self._long = LongAttempt(self) if self._may_outlast_a_day() else None

    def _may_outlast_a_day(self) -> bool:
        if self.overtime or self.activity.divisible:
            return False
        least = self.part(lambda: self.takes("first_hours") + self.takes("attempt_hours"))
        day = self.part(self.hours.in_a_day)
        return least.high > day.low + EPS and fixed(least > day + EPS) is not False

    def carry_out(self, probe: Probe) -> None:
        """One that goes alongside starts with the last that ran, and the party waits for both."""
        builder, hours, self._probe = self.builder, self.hours, probe
        before = builder.let("before", load(hours.left))
        extra_hours = builder.variable("extra hours", ZERO)
        if self.alongside:
            builder.store(hours.left, load(self.schedule.side_by_side) + before)
        if self.overtime and not probe.marches:
            builder.store(hours.marched, load(hours.left))
        with builder.when(self._has_its_turn):
            # In a diary, any rolls that decide whether it goes ahead come under its name.
            self.context.narrate("script", None, {"name": self.order.title})
            self.work_out_names()
            goes = self._long.goes_ahead(self._goes_ahead) if self._long else self._goes_ahead()
            with builder.when(goes), self._roller() as roller:
                if self._long:
                    self._long.put_in_hours(extra_hours, at_once=not probe.marches)
                with builder.when(~hours.is_at_long_work if self._long else TRUE):
                    self._work(roller, extra_hours)
        if self.alongside:
            builder.store(hours.left, minimum(load(hours.left), before))
        taken = load(extra_hours) if self.overtime else before - load(hours.left)
        taken = builder.let("taken", taken + load(extra_hours) if self._long else taken)
        builder.increase(hours.today[self.do], taken)
        builder.increase(hours.spent[self.do], taken)
        if self.alongside:
            builder.increase(self.schedule.side_by_side, taken)

    @cached_property
    def _takes_no_time(self) -> bool:
        return all(self.part(partial(self.takes, key)).high <= 0 for key in HOURS_TAKEN)

    @property
    def _has_its_turn(self) -> Expr:
        """There are no orders while hours are owed, or while another's attempt is unfinished."""
        hours = self.hours
        free = ~(hours.is_lost_day | hours.is_at_long_work)
        if self._long:
            free |= self._long.is_under_way
        if not self.overtime:
            return free & ~hours.are_owed
        over = load(self.march.journey.arrived)
        return free & (~over if self._takes_no_time else self.march.may_go_on)

    def _goes_ahead(self) -> Expr:
        excused = self.equipment if self._probe.equipped else []
        needs = [need for need in self.activity.needs if need not in excused]
        tests: list[Callable[[], Expr]] = [self.roster.anyone_alive]
        tests += [partial(self.meets, need) for need in needs]
        if self.activity.once_a_day and self._repeated:
            tests.append(lambda: ~load(self.schedule.done(self.do)))
        return self.builder.all_of([*tests, lambda: self.workers() > 0, self.when])

    @contextmanager
    def _roller(self) -> Iterator[Expr | None]:
        """A block for the one member who makes the rolls, or with None, for all the crew."""
        if self._probe.one_worker:
            worker = load(self.schedule.worker)
            with self.builder.when(self._at_hand(worker)):
                yield worker
        elif self.alone or self.activity.rolled_by == "best":
            with self.roster.chosen(self.best()) as member:
                yield member
        else:
            yield None

    def _work(self, roller: Expr | None, extra_hours: Slot) -> None:
        """The activity's `first`, its attempts and its `last`, as far as the hours allow."""
        builder, activity = self.builder, self.activity
        hours_at_start, allowed = builder.let("opened", load(self.hours.left)), self.allowed()
        is_finishing = FALSE
        if self._long:
            is_finishing = builder.let("finishing", self._long.is_finishing)
            allowed = None if allowed is None else self._long.allowing(allowed)
        available = self.available()
        most = available if allowed is None else minimum(allowed, available)
        budget = builder.variable("budget", most)
        shift = _Shift(roller, hours_at_start, budget, extra_hours, is_finishing)
        with builder.when(TRUE if allowed is None or self._default_hours else allowed > EPS):
            first_hours = builder.let("first hours", self._length("first_hours"))
            prepares = bool(parse_script(activity.first).parts) or fixed(first_hours) != 0
            can_begin = TRUE
            if prepares:
                least = const(EPS * 2) if activity.divisible else self._length("attempt_hours")
                can_begin = self._may_start(shift, first_hours + least)
            with builder.when(can_begin):
                if prepares:
                    self.context.narrate("order", None, {"order": self.order.title})
                    self._spend(shift, first_hours)
                source = self._source()
                names = self._first(source)
                has_worked = builder.variable("worked", const(prepares), 0, 1)
                self._make_attempts(shift, has_worked, names, source)
                with builder.when(load(has_worked)):
                    self._finish(shift, names, source)

    def _length(self, key: str, attempt: Expr | None = None) -> Expr:
        """As `takes`, but a long attempt has the length that it began with."""
        return (self._long or self).takes(key, attempt)

    def _may_start(self, shift: _Shift, hours: Expr, attempt: Expr | None = None) -> Expr:
        """Whether there is time for something, and reason to go on."""
        has_started = shift.is_finishing
        if attempt is not None:
            has_started &= attempt.equals(0)
        tests: list[Callable[[], Expr]] = [lambda: load(shift.budget) >= hours - EPS]
        tests.append(partial(self.goes_on, attempt))
        if self.overtime and self._probe.marches and not self._takes_no_time:
            tests.append(partial(self.march.can_move, hours))
        return self.builder.any_of([lambda: has_started, partial(self.builder.all_of, tests)])

    def _spend(self, shift: _Shift, hours: Expr) -> None:
        self.builder.store(shift.budget, load(shift.budget) - hours)
        if self.overtime:
            self.builder.increase(shift.extra_hours, hours)
        else:
            self.builder.increase(self.hours.left, -hours)

    def _hours_so_far(self, shift: _Shift) -> Expr:
        if self.overtime:
            return load(shift.extra_hours)
        return shift.hours_at_start - load(self.hours.left)

    def _make_attempts(
        self, shift: _Shift, has_worked: Slot, names: dict[str, Named], source: Source
    ) -> None:
        builder = self.builder
        going = builder.variable("going", TRUE, 0, 1)
        set_number = 1 if self.single else self._probe.attempts
        cap = set_number or self._most_turns()
        with builder.loop("attempt", cap, load(going)) as turn:
            hours = self._length("attempt_hours", turn)
            if self.activity.divisible:
                hours = builder.let("step", minimum(hours, load(shift.budget)))
                needed = hours + number(hours <= EPS)  # one that is cut to nothing is not made
            else:
                needed = hours = builder.let("step", hours)
            builder.store(going, self._may_start(shift, needed, turn))
            with builder.when(load(going)):
                with builder.when(~load(has_worked)):
                    self.context.narrate("order", None, {"order": self.order.title})
                builder.store(has_worked, TRUE)
                self._spend(shift, hours)
                with self.hours.in_the_midst_of(self.do, self._hours_so_far(shift)):
                    builder.store(going, self._attempt(shift, turn, hours, names, source))
        if not set_number:
            too_many = f"makes more than {limits.ATTEMPTS:,} attempts in a day."
            builder.refuse(load(going), str(self.place.error(too_many)))

    def _most_turns(self) -> int:
        """A cap on the loop of attempts that only too many reach. It bounds what they can bring."""
        any_turn = load(index_slot("attempt", limits.ATTEMPTS + 1, uniform=True, steady=True))
        with self.builder.capture(possible=False):
            shortest, allowed = self.takes("attempt_hours", any_turn).low, self.allowed()
            hours = inf if allowed is None else allowed.high
            if not (self.overtime or self.hours.may_be_changed):
                hours = min(hours, self.hours.in_a_day().high)
        if self._long or shortest <= 0:
            return limits.ATTEMPTS + 1
        return int(min(max(hours, 0) / shortest + 2, limits.ATTEMPTS)) + 1

    def _source(self) -> Source:
        def kinds(term: Term) -> Term:
            return Term(term.expr, term.words)

        activity, food = self.activity, None
        if activity.food:
            food = self.context.rule(self._scope("food"), kinds, words=True)
        return Source(self.do, self.do, "activities", food=food, converts=activity.converts)

    def _first(self, source: Source) -> dict[str, Named]:
        """Runs `first`, and returns the names that the attempts see."""
        names, builder, lets = dict(self._own_names), self.builder, list[Statement]()

        def lasting(name: str, term: Term) -> Term:
            if term.fixed is not None or term is FAILED:
                return term
            slot, declaration = named_slot(name, [term.expr])
            lets.append(declaration)
            builder.store(slot, term.expr)
            return Term(load(slot), term.options)

        with builder.capture() as block, self._counting("first", None, index(0)) as count:
            scope = self._scope("first", attempt=count, source=source, names=names)
            self.schedule.harm.script(scope)
            for name, named in names.items():
                if isinstance(named, Compound):
                    names[name] = named.remade(lasting)
                elif named and named is not self._own_names.get(name):
                    names[name] = lasting(name, named if isinstance(named, Term) else named.term)
        builder.add([*lets, *block])
        later = parse_script(self.activity.attempt)
        self.context.scripts.make_changeable(names.keys() - self._own_names.keys(), later, scope)
        return names

    @contextmanager
    def _counting(self, what: str, member: Expr | None, own_count: Expr) -> Iterator[Expr]:
        """Gives how often this has been done today, which goes into the addresses of its dice."""
        if not self._repeated:
            yield own_count
            return
        slot = self.schedule.count(self.do, what, by_member=member is not None)
        position = [] if member is None else [member]
        with self.builder.each("count", load(slot, *position)) as count:
            self.builder.increase(slot, 1, *position)
            yield count

    def _attempt(
        self, shift: _Shift, turn: Expr, hours: Expr, names: dict[str, Named], source: Source
    ) -> Expr:
        """One attempt by each who rolls. Returns whether another may follow."""
        builder, left, roller = self.builder, self.hours.left, shift.roller
        anyone = builder.variable("anyone", const(roller is not None), 0, 1)
        with builder.capture() as work:
            self.context.narrate("attempt", None, number=number(turn) + 1)
            with nullcontext(roller) if roller else self.roster.everyone(self.crew) as member:
                with builder.capture() as block:
                    self._one_attempt(member, turn, hours, names, source)
                with builder.when(self.roster.lives(member) if roller else self._fit(member)):
                    builder.store(anyone, TRUE)
                    builder.add(block)
            if self.roster.living in writes_of(block):
                builder.store(anyone, self._at_hand(roller) if roller else self.workers() > 0)
        changed, journey = writes_of(work), self.march.journey
        marches = self.overtime and not self._takes_no_time
        if marches and self._probe.marches:
            ends_the_trip = "end_trip" in journey.steered_by and journey.arrived in changed
            halts = ends_the_trip or journey.camped in changed
            self._march_on(hours, tuple(work), cuts_short=halts or left in changed)
        else:
            builder.add(work)
        if left in changed and not self.overtime:
            builder.store(shift.budget, minimum(load(shift.budget), load(left)))
        may_go_on = self.march.may_go_on if marches else ~self.hours.are_owed
        return load(anyone) & (hours > EPS) & may_go_on

    def _one_attempt(
        self, member: Expr, turn: Expr, hours: Expr, names: dict[str, Named], source: Source
    ) -> None:
        context = self.context
        with self._counting("attempts", member, turn) as count:
            own = {"member": member, "attempt": count}
            effort = context.scope("member", "can_act", **own).but(address=f"{self.do}/effort")
            can_act = context.rule(effort, as_truth) if self.activity.effort else TRUE
            with self.builder.when(can_act):
                names = names | {"hours": Term(hours)}
                self.schedule.harm.script(self._scope("attempt", names=names, source=source, **own))

    def _march_on(self, hours: Expr, work: Block, cuts_short: bool) -> None:
        """An hour of overtime is marched before its rolls, unless they can cut it short."""
        self.builder.store(self.hours.left, hours)
        if cuts_short:
            self.hours.cap_the_march()
            self.builder.add(work)
        self.march.lighten()
        self.march.set_out()
        self.march.walk()
        if not cuts_short:
            self.builder.add(work)
        self.march.travel.follow_steering()

    def _finish(self, shift: _Shift, names: dict[str, Named], source: Source) -> None:
        """Runs `last`, and notes what later orders need to know."""
        builder, schedule, hours = self.builder, self.schedule, self._hours_so_far(shift)
        names = names | {
            "hours": Term(builder.let("hours", hours if self.overtime else op("abs", hours))),
            "workers": Term(builder.let("workers", self.workers())),
        }
        with self._counting("last", None, index(0)) as count:
            schedule.harm.script(self._scope("last", attempt=count, source=source, names=names))
        if self._repeated and self.activity.once_a_day:
            builder.store(schedule.done(self.do), TRUE)
        if self._any_alongside and not self.overtime:
            self._note_who_is_busy(shift)

    def _note_who_is_busy(self, shift: _Shift) -> None:
        builder, busy = self.builder, self.schedule.busy
        if not self.alongside:
            builder.store(self.schedule.side_by_side, self._hours_so_far(shift))
            with self.roster.everyone(dead_too=True) as member:
                builder.store(busy, FALSE, member)
        workers = self.roster.living_among(shift.roller if self.alone else None, self.crew)
        with workers as member, builder.when(self._fit(member)):
            builder.store(busy, TRUE, member)


def in_timing_order(orders: Iterable[CompiledOrder]) -> list[CompiledOrder]:
    return sorted(orders, key=lambda order: _TIMINGS.index(order.activity.timing))


def carry_out_in_turn(
    orders: Sequence[CompiledOrder], then: Callable[[], None] = lambda: None
) -> None:
    """Some orders in turn, or those that each cell's probe picks, in its own sequence.

    `then` builds what follows each.
    """
    if not orders:
        return
    context, builder = orders[0].context, orders[0].builder

    def work(order: CompiledOrder) -> None:
        order.carry_out(context.scenario.probe)
        then()

    if context.scenario.probe.orders is None:
        for order in orders:
            work(order)
        return
    known = {order.position: order for order in orders}
    turns = np.full((len(context.batch.cells), len(orders)), len(orders))
    for row, cell in zip(turns, context.batch.cells, strict=True):
        picked = in_timing_order(known[n] for n in cell.probe.orders or () if n in known)
        row[: len(picked)] = [orders.index(order) for order in picked]
    if count := int((turns < len(orders)).sum(axis=1).max()):
        with builder.loop("turn", count) as turn:
            which = lookup(turns[:, :count], context.batch.cell, turn)
            for n, order in enumerate(orders):
                with builder.when(which.equals(n)):
                    work(order)
