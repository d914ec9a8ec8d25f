"""An attempt that takes longer than a whole day, such as a week spent building a raft.

The party puts in its hours day after day. On the day that they are all in, it is handed them back,
and the order is carried out like any other, so that its rolls and gains come at the end.
"""

from collections.abc import Callable

from hardtack import limits
from hardtack.compiler.terms import EPS
from hardtack.day.order_rules import OrderRules
from hardtack.ir.values import (
    TRUE,
    ZERO,
    Expr,
    Slot,
    index_slot,
    load,
    maximum,
    minimum,
    select,
    total,
)

HOURS_TAKEN = ("first_hours", "attempt_hours")


class LongAttempt:
    def __init__(self, order: OrderRules) -> None:
        self.order, self.builder, self._number = order, order.builder, order.position + 1
        self.hours = hours = order.hours
        self._under_way = hours.under_way or index_slot("order under way", limits.ORDERS + 1)
        hours.under_way = self._under_way
        self._lengths = {key: Slot(key, low=0) for key in HOURS_TAKEN}
        """As they were when it began, and 0 if the order's first attempt today is a short one."""
        self._to_go = Slot("hours to go", low=0)

    @property
    def is_under_way(self) -> Expr:
        return load(self._under_way).equals(self._number)

    @property
    def _length(self) -> Expr:
        return total([*map(load, self._lengths.values())])

    @property
    def is_finishing(self) -> Expr:
        return self._length > 0

    def goes_ahead(self, begins: Callable[[], Expr]) -> Expr:
        """Once begun, it goes on for as long as there is anyone to do it."""
        builder = self.builder
        goes = builder.let(
            "goes", builder.either(self.is_under_way, self.order.has_workers, begins)
        )
        with builder.when(~goes):
            builder.store(self._under_way, 0)
        return goes

    def put_in_hours(self, beyond_today: Slot, at_once: bool) -> None:
        """`at_once` is for exact odds, which count the hours `beyond_today` and wait for none."""
        builder, left = self.builder, self.hours.left
        with builder.when(~self.is_under_way):
            self._begin()
        with builder.when(self.is_under_way):
            today = builder.let("today", minimum(load(self._to_go), load(left)))
            builder.increase(left, -today)
            builder.increase(self._to_go, -today)
            if at_once:
                builder.increase(beyond_today, load(self._to_go))
            with builder.when(TRUE if at_once else load(self._to_go) <= EPS):
                builder.store(self._under_way, 0)
                builder.increase(left, self._length)

    def _begin(self) -> None:
        builder, hours = self.builder, self.hours
        for key, slot in self._lengths.items():
            builder.store(slot, self.order.takes(key))
        allowed = self.order.allowed()
        is_long = (self._length > load(hours.length) + EPS) & (load(hours.left) > EPS)
        fits = TRUE if allowed is None else allowed >= self._length - EPS
        with builder.when(builder.all_of([lambda: is_long & fits, self.order.goes_on])):
            builder.store(self._under_way, self._number)
            builder.store(self._to_go, self._length)
        with builder.when(~self.is_under_way):
            for slot in self._lengths.values():
                builder.store(slot, ZERO)

    def takes(self, key: str, attempt: Expr | None = None) -> Expr:
        is_this = self.is_finishing & attempt.equals(0) if attempt else self.is_finishing
        return select(is_this, load(self._lengths[key]), self.order.takes(key, attempt))

    def allowing(self, allowed: Expr) -> Expr:
        return select(self.is_finishing, maximum(allowed, self._length), allowed)
