"""One order: who works, for how long, and attempt by attempt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf
from typing import TypeVar

import numpy as np

from hardtack import limits
from hardtack.compiler.arithmetic import compare, in_range
from hardtack.compiler.terms import EPS, FAILED, Compound, Named, Scope, Source, SourceValue, Term
from hardtack.day.context import as_number, as_truth
from hardtack.day.harm import Harm
from hardtack.day.long_attempt import HOURS_TAKEN, LongAttempt
from hardtack.day.march import March
from hardtack.day.python import Policies
from hardtack.files import scenario_schema as schema
from hardtack.files.probe import Probe
from hardtack.ir.builder import local
from hardtack.ir.grids import fixed, grid
from hardtack.ir.statements import Block, Let, Statement, writes_of
from hardtack.ir.values import (
    FALSE,
    ONE,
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
    truth_slot,
)
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.syntax import parse_formula, parse_script
from hardtack.language.words import word

T = TypeVar("T")
_TIMINGS = ("morning", "day", "overtime")
_LARDER = {"food_days", "gathered", "load"}
"""A condition that mentions one of these, or the food, waits until food is needed."""


@dataclass
class Schedule:
    """What a party's orders keep between them on one day."""

    march: March
    harm: Harm
    policies: Policies
    daily: dict[tuple[str, str], Slot] = field(default_factory=dict)
    """Slots that start each day at 0."""

    def slot(self, activity: str, what: str, make: Callable[[str], Slot]) -> Slot:
        return self.daily.setdefault((activity, what), make(f"{activity} {what}".strip()))

    @cached_property
    def worker(self) -> Slot:
        """Who rolls, under a probe of `one_worker`."""
        return index_slot("worker", self.march.roster.size, uniform=True, steady=True)

    def carry_out(
        self, orders: Sequence["CompiledOrder"], then: Callable[[], None] = lambda: None
    ) -> None:
        """Some orders in turn, or those that each cell's probe picks, in its own sequence."""
        context, builder = self.march.context, self.march.builder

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
            row[: len(picked)] = [*map(orders.index, picked)]
        if count := int((turns < len(orders)).sum(axis=1).max()):
            with builder.loop("turn", count) as turn:
                which = lookup(turns[:, :count], context.batch.cell, turn)
                for n, order in enumerate(orders):
                    with builder.when(which.equals(n)):
                        work(order)

    def clear(self) -> None:
        builder = self.march.builder
        for slot in self.daily.values():
            with builder.loop("member", slot.length) if slot.length else nullcontext() as member:
                builder.store(slot, 0, *filter(None, [member]))


class CompiledOrder:
    def __init__(self, schedule: Schedule, position: int, who: str | None = None) -> None:
        """With `who`, it has that crew in place of its own."""
        self.schedule, self.position, self.march = schedule, position, schedule.march
        self.context, self.builder = context, _ = self.march.context, self.march.builder
        self.roster, self.hours = self.march.roster, self.march.hours
        self.order = context.party.orders[position]
        self.activity, self.do = context.rules.activities[self.order.do], self.order.do
        self.place = context.place("orders", position)
        self.repeated = sum(other.do == self.do for other in context.party.orders) > 1
        """Whether other orders share its count of attempts."""
        self.overtime = self.activity.timing == "overtime"
        self.alongside = self.order.alongside and not self.overtime
        self.has_company = any(other.alongside for other in context.party.orders)
        crew = who or self.order.who or self.activity.who
        self.crew, self.alone = self.roster.among(crew), crew == "best"
        self.one_rolls = self.alone or self.activity.rolled_by == "best"
        given = self.order.hours, self.order.until
        self._default_hours = given == (None, None) and self.activity.default_hours is not None
        open_ended = given != (None, None) or self._default_hours
        self.single = self.activity.once_a_day or self.activity.divisible or not open_ended
        self._own_names: dict[str, Named] = {}
        self._probe = context.scenario.probe
        self._long = LongAttempt(self, self.hours, position) if self._may_outlast_a_day() else None

    def _may_outlast_a_day(self) -> bool:
        if self.overtime or self.activity.divisible:
            return False
        least = self.part(lambda: self.takes("first_hours") + self.takes("attempt_hours"))
        day = self.part(self.hours.in_a_day)
        return least.high > day.low + EPS and fixed(least > day + EPS) is not False

    @cached_property
    def equipment(self) -> list[str]:
        """Its activity's needs for gear or water, which say nothing about the terrain's odds."""
        needs = self.activity.needs.items()
        named = {need: parse_formula(f).mentions("name") for need, f in needs if isinstance(f, str)}
        return [need for need, names in named.items() if names & {"gear", "water"}]

    @property
    def waits_for_need(self) -> bool:
        """Whether it is carried out only as food runs low."""
        return any(map(self._reads_the_larder, (self.order.when, self.order.until)))

    def _reads_the_larder(self, condition: object) -> bool:
        named = leading_from(mentions(condition), self.context.scenario.values)
        return not named.isdisjoint({*_LARDER, self.march.supplies.food.name})

    def most_hours(self, key: str | None = None) -> float | None:
        """The most that `first_hours` or `attempt_hours` can be, or by default, a day's hours."""
        found = grid(self.part(partial(self.takes, key) if key else self.hours.in_a_day))
        return float(found.cells.max()) if found else None

    # The parts of an order, each built where it is needed.

    def work_out_names(self) -> None:
        """Works out the names that the activity's rules see: its options, and `workers`."""
        context, self._own_names = self.context, {}
        for name, option in self.activity.options.items():
            keys, place = ("party", context.index, "orders", self.position, name), self.place / name
            given = [cell.review.extras.get(keys, option.default) for cell in context.batch.cells]
            entries = [SourceValue(value, place, in_table=True) for value in given]
            scope = Scope(place, address=f"{self.do}.{name}")
            self._own_names[name] = context.formula(
                entries, scope, partial(context.scripts.kept, name), True
            )
        self._options = dict(self._own_names)
        self._own_names["workers"] = Term(self.builder.let("workers", self.workers()))

    def part(self, build: Callable[[], T]) -> T:
        """One of the parts below, to look at and not to run."""
        with self.builder.capture(possible=False):
            self.work_out_names()
            return build()

    def _scope(self, *keys: str, **details: object) -> Scope:
        return self.context.scope("activities", self.do, *keys, names=dict(self._own_names)).but(
            **details
        )

    def _key(self, what: str, *formulas: object) -> object:
        """Orders that choose alike, as hunt and trap do, share the work."""
        return object() if self._options else (what, *formulas, self.alongside, *self.crew)

    def qualifies(self, member: Expr) -> Expr:
        scope = self._scope("worker", member=member, names=dict(self._options))
        return self.context.rule(scope, as_truth)

    def _fit(self, member: Expr) -> Expr:
        free = ~load(self._busy, member) if self.alongside else TRUE
        return self.builder.all_of([lambda: self.qualifies(member), lambda: free])

    def _at_hand(self, member: Expr) -> Expr:
        return self.builder.all_of([partial(self.roster.lives, member), partial(self._fit, member)])

    @property
    def _busy(self) -> Slot:
        return self.schedule.slot("", "busy", partial(truth_slot, length=self.roster.size))

    def workers(self) -> Expr:
        if self.alone:
            return ONE
        key = self._key("workers", self.activity.worker)
        return self.roster.across(key, "total", lambda m: number(self._fit(m)), self.crew)

    def has_workers(self) -> Expr:
        return self.builder.all_of([self.roster.anyone_alive, lambda: self.workers() > 0])

    def best(self) -> Expr:
        def score(member: Expr) -> Expr:
            scope = self._scope("best_by", member=member, names=dict(self._options))
            return self.roster.fit_first(self.context.rule(scope, as_number), member)

        key = self._key("best", self.activity.worker, self.activity.best_by)
        return self.roster.best(key, score, self._fit, self.crew)

    def meets(self, need: str) -> Expr:
        return self.context.rule(self._scope("needs", need), as_truth)

    def _own(self, key: str, need: Callable[[Term], Expr], attempt: Expr | None = None) -> Expr:
        """The order's `when`, `hours` or `until`."""

        identities: dict[int, str] = {}  # sweep cells mostly share one list of orders

        def given(party: schema.Party) -> tuple[object, str]:
            if id(party.orders) not in identities:
                identities[id(party.orders)] = _identity(party, self.position)
            return getattr(party.orders[self.position], key), identities[id(party.orders)]

        scope = Scope(
            self.place / key, address=f"orders/{self.do}/{key}", attempt=attempt or index(0)
        )
        return self.schedule.policies.build(given, scope, need)

    def when(self) -> Expr:
        return TRUE if self._is_waived(self.order.when) else self._own("when", as_truth)

    def _is_waived(self, condition: object) -> bool:
        return self._probe.in_need and self._reads_the_larder(condition)

    def _is_below_reserve(self) -> Expr:
        """Whether the party has less food than its probe has this order keep."""
        days = self.context.batch.by_cell(lambda c: (c.probe.orders or {}).get(self.position, inf))
        if days.low == inf:
            return TRUE
        supplies = self.march.supplies
        return compare(supplies.food.held, "<", supplies.food_for(minimum(days, limits.NUMBER)))

    def allowed(self) -> Expr | None:
        """The most hours that the order may take, if it has a limit of its own."""
        if self._default_hours:
            return self.context.rule(self._scope("default_hours"), as_number)
        return None if self.order.hours is None else self._own("hours", as_number)

    def available(self) -> Expr:
        """The hours that the day has for it."""
        if not self.overtime:
            return load(self.hours.left)
        return self.context.named("day", "overtime") - self.hours.overtime()

    def goes_on(self, attempt: Expr | None = None) -> Expr:
        tests = [self._is_below_reserve] if self._probe.orders is not None else []
        if self.order.until is not None and not self._is_waived(self.order.until):
            tests.append(lambda: ~self._own("until", as_truth, attempt))
        if self.activity.until is not None:
            scope = self._scope("until", attempt=attempt or index(0))
            tests.append(lambda: ~self.context.rule(scope, as_truth))
        return self.builder.all_of(tests)

    def takes(self, key: str, attempt: Expr | None = None) -> Expr:
        """`first_hours` or `attempt_hours`."""
        scope = self._scope(key, attempt=attempt or index(0))
        return in_range(
            self.builder, self.context.rule(scope, as_number), f"{scope.place} is negative"
        )

    # Carrying it out.

    def carry_out(self, probe: Probe) -> None:
        """One that goes alongside starts with the last that ran, and the party waits for both."""
        builder, hours, self._probe = self.builder, self.hours, probe
        before, spent = builder.let("before", load(hours.left)), builder.variable("spent", ZERO)
        fork = self.schedule.slot("", "fork", Slot) if self.has_company else None
        if fork and self.alongside:
            builder.store(hours.left, load(fork) + before)
        if self.overtime and not self._probe.marches:
            builder.store(hours.marched, load(hours.left))
        with builder.when(self._has_its_turn):
            # In a diary, any rolls that decide whether it goes ahead come under its name.
            self.context.narrate("script", None, {"name": self.order.title})
            self.work_out_names()
            goes_ahead = self._goes_ahead
            if self._long:
                goes_ahead = partial(self._long.goes_ahead, goes_ahead)
            with builder.when(goes_ahead()), self._roller() as roller:
                if self._long:
                    self._long.put_in_hours(spent, at_once=not self._probe.marches)
                with builder.when(~hours.is_at_long_work if self._long else TRUE):
                    self._work(roller, spent)
        if self.alongside:
            builder.store(hours.left, minimum(load(hours.left), before))
        taken = load(spent) if self.overtime else before - load(hours.left)
        taken = builder.let("taken", taken + load(spent) if self._long else taken)
        builder.increase(hours.today[self.do], taken)
        builder.increase(hours.spent[self.do], taken)
        if fork and self.alongside:
            builder.increase(fork, taken)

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
        if self.activity.once_a_day and self.repeated:
            tests.append(lambda: ~load(self.schedule.slot(self.do, "done", truth_slot)))
        return self.builder.all_of([*tests, lambda: self.workers() > 0, self.when])

    @contextmanager
    def _roller(self) -> Iterator[Expr | None]:
        """A block for the one member who makes the rolls, or with None, for all the crew."""
        if self._probe.one_worker:
            with self.builder.when(self._at_hand(member := load(self.schedule.worker))):
                yield member
        else:
            with self.roster.chosen(self.best()) if self.one_rolls else nullcontext() as roller:
                yield roller

    def _work(self, roller: Expr | None, spent: Slot) -> None:
        builder, activity = self.builder, self.activity
        opened, allowed = builder.let("opened", load(self.hours.left)), self.allowed()
        takes, finishing = self.takes, FALSE
        if self._long:
            takes, finishing = self._long.takes, builder.let("finishing", self._long.is_finishing)
            allowed = allowed and self._long.allowing(allowed)
        available = self.available()
        budget = builder.variable(
            "budget", available if allowed is None else minimum(allowed, available)
        )

        def spend(hours: Expr) -> None:
            builder.store(budget, load(budget) - hours)
            builder.increase(*((spent, hours) if self.overtime else (self.hours.left, -hours)))

        def may_start(hours: Expr, attempt: Expr | None = None) -> Expr:
            tests = [lambda: load(budget) >= hours - EPS, partial(self.goes_on, attempt)]
            if self.overtime and self._probe.marches and not self._takes_no_time:
                tests.append(partial(self.march.can_move, hours))
            has_started = finishing & attempt.equals(0) if attempt else finishing
            return builder.any_of([lambda: has_started, partial(builder.all_of, tests)])

        with builder.when(TRUE if allowed is None or self._default_hours else allowed > EPS):
            first_hours = builder.let("first hours", takes("first_hours"))
            prepares = bool(parse_script(activity.first).parts) or fixed(first_hours) != 0
            least = const(EPS * 2) if activity.divisible or not prepares else takes("attempt_hours")
            with builder.when(may_start(first_hours + least) if prepares else TRUE):
                if prepares:
                    self.context.narrate("order", None, {"order": self.order.title})
                    spend(first_hours)
                source = self._source()
                seen = self._first(source)
                worked = builder.variable("worked", const(prepares), 0, 1)
                going = builder.variable("going", TRUE, 0, 1)
                cap = 1 if self.single else self._probe.attempts or limits.ATTEMPTS + 1
                with builder.loop("attempt", cap, load(going)) as turn:
                    step = takes("attempt_hours", turn)
                    step = builder.let(
                        "step", minimum(step, load(budget)) if activity.divisible else step
                    )
                    builder.store(
                        going, may_start(step + number(step <= EPS) * activity.divisible, turn)
                    )
                    with builder.when(load(going)):
                        with builder.when(~load(worked)):
                            self.context.narrate("order", None, {"order": self.order.title})
                        builder.store(worked, TRUE)
                        spend(step)
                        so_far = load(spent) if self.overtime else opened - load(self.hours.left)
                        with self.hours.in_the_midst_of(self.do, so_far):
                            self._attempt(roller, turn, step, seen, source, going, budget)
                if cap > limits.ATTEMPTS:
                    too_many = f"makes more than {limits.ATTEMPTS:,} attempts in a day."
                    builder.refuse(load(going), str(self.place.error(too_many)))
                with builder.when(load(worked)):
                    taken = (
                        load(spent) if self.overtime else op("abs", opened - load(self.hours.left))
                    )
                    self._finish(
                        roller, opened, seen | {"hours": Term(builder.let("hours", taken))}, source
                    )

    def _source(self) -> Source:
        def kinds(term: Term) -> Term:
            return Term(term.expr, term.words)

        food = self.activity.food and self.context.rule(self._scope("food"), kinds, words=True)
        return Source(
            self.do, self.do, "activities", food=food or None, converts=self.activity.converts
        )

    def _first(self, source: Source) -> dict[str, Named]:
        """Runs `first`, and returns the names that the attempts see."""
        names, builder, lets = dict(self._own_names), self.builder, list[Statement]()

        def lasting(name: str, term: Term) -> Term:
            if term.fixed is not None or term is FAILED:
                return term
            slot = local(name, term.expr.kind, [term.expr])
            slot.steady = True
            lets.append(Let((const(max(min(0, slot.high), slot.low), slot.kind),), slot=slot))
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
    def _counting(self, what: str, member: Expr | None, alone: Expr) -> Iterator[Expr]:
        """Gives how often this has been done today, which goes into the addresses of its dice."""
        if not self.repeated:
            yield alone
            return
        length = self.roster.size if member else 0
        slot = self.schedule.slot(self.do, what, partial(index_slot, size=1 << 20, length=length))
        position = [member] if member else []
        with self.builder.each("count", load(slot, *position)) as count:
            self.builder.increase(slot, 1, *position)
            yield count

    def _attempt(
        self,
        roller: Expr | None,
        turn: Expr,
        step: Expr,
        seen: dict[str, Named],
        source: Source,
        going: Slot,
        budget: Slot,
    ) -> None:
        builder, left = self.builder, self.hours.left
        anyone = builder.variable("anyone", const(roller is not None), 0, 1)
        with builder.capture() as work:
            self.context.narrate("attempt", None, number=number(turn) + 1)
            with nullcontext(roller) if roller else self.roster.everyone(self.crew) as member:
                block = builder.captured(
                    partial(self._one_attempt, member, turn, step, seen, source)
                )
                deadly = self.roster.living in writes_of(block)
                with builder.when(self.roster.lives(member) if roller else self._fit(member)):
                    builder.store(anyone, TRUE)
                    builder.add(block)
            if deadly:
                builder.store(anyone, self._at_hand(roller) if roller else self.workers() > 0)
        takes_time, journey = left in writes_of(work), self.march.journey
        marches = self.overtime and not self._takes_no_time
        if marches and self._probe.marches:
            ends_the_trip = "end_trip" in journey.steered_by and journey.arrived in writes_of(work)
            halts = ends_the_trip or journey.camped in writes_of(work)
            self._march_on(step, tuple(work), cuts_short=takes_time or halts)
        else:
            builder.add(work)
        if takes_time and not self.overtime:
            builder.store(budget, minimum(load(budget), load(left)))
        may_go_on = self.march.may_go_on if marches else ~self.hours.are_owed
        builder.store(going, load(anyone) & (step > EPS) & may_go_on)

    def _one_attempt(
        self, member: Expr, turn: Expr, step: Expr, seen: dict[str, Named], source: Source
    ) -> None:
        context = self.context
        with self._counting("attempts", member, turn) as count:
            own = {"member": member, "attempt": count}
            effort = context.scope("member", "can_act", **own).but(address=f"{self.do}/effort")
            with self.builder.when(
                context.rule(effort, as_truth) if self.activity.effort else TRUE
            ):
                names = seen | {"hours": Term(step)}
                self.schedule.harm.script(self._scope("attempt", names=names, source=source, **own))

    def _march_on(self, hours: Expr, work: Block, cuts_short: bool) -> None:
        """An hour of overtime is marched before its rolls, unless they can cut it short."""
        self.builder.store(self.hours.left, hours)
        self.march.lighten()
        self.march.set_out()
        self.builder.add(work if cuts_short else ())
        self.march.walk()
        self.builder.add(() if cuts_short else work)
        self.march.travel.follow_steering()

    def _finish(
        self, roller: Expr | None, opened: Expr, names: dict[str, Named], source: Source
    ) -> None:
        builder = self.builder
        names = names | {"workers": Term(builder.let("workers", self.workers()))}
        with self._counting("last", None, index(0)) as count:
            self.schedule.harm.script(
                self._scope("last", attempt=count, source=source, names=names)
            )
        if self.repeated and self.activity.once_a_day:
            builder.store(self.schedule.slot(self.do, "done", truth_slot), TRUE)
        if not self.has_company or self.overtime:
            return
        if not self.alongside:
            builder.store(self.schedule.slot("", "fork", Slot), opened - load(self.hours.left))
            with self.roster.everyone(dead_too=True) as member:
                builder.store(self._busy, FALSE, member)
        workers = self.roster.living_among(roller if self.alone else None, self.crew)
        with workers as member, builder.when(self._fit(member)):
            builder.store(self._busy, TRUE, member)


def in_timing_order(orders: Iterable[CompiledOrder]) -> list[CompiledOrder]:
    return sorted(orders, key=lambda order: _TIMINGS.index(order.activity.timing))


def _identity(party: schema.Party, position: int) -> str:
    """Tells an order from the party's others by what it says, not by its place in the list."""

    def says(order: schema.Order) -> str:
        parts = (order.when, order.hours, order.until)
        trees = [parse_formula(p) if isinstance(p, str) else callable(p) or p for p in parts]
        who = sorted(map(word, order.who)) if isinstance(order.who, list) else order.who
        return repr((word(order.title), who, trees))

    order = party.orders[position]
    parts = (order.when, order.hours, order.until)
    if all(part is None or isinstance(part, float | bool) for part in parts):
        return ""
    twins = sum(
        other.do == order.do and says(other) == says(order) for other in party.orders[:position]
    )
    return f"{says(order)} {twins}"
