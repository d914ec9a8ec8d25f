"""What one order and its activity say: who works, whether it goes ahead, and for how long."""

from collections.abc import Callable
from functools import cached_property, partial
from math import inf
from typing import TypeVar

from hardtack import limits
from hardtack.compiler.arithmetic import compare, in_range
from hardtack.compiler.terms import Named, Scope, SourceValue, Term
from hardtack.day.context import as_number, as_truth
from hardtack.day.schedule import Schedule
from hardtack.files import scenario_schema as schema
from hardtack.ir.grids import grid
from hardtack.ir.values import (
    ONE,
    TRUE,
    Expr,
    index,
    load,
    minimum,
    number,
)
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.syntax import parse_formula
from hardtack.language.words import word

T = TypeVar("T")
_LARDER = {"food_days", "gathered", "load"}
"""A condition that mentions one of these, or the food, waits until food is needed."""


class OrderRules:
    """Each method builds one of its formulas, where that is needed."""

    def __init__(self, schedule: Schedule, position: int, who: str | None = None) -> None:
        """With `who`, it has that crew in place of its own."""
        self.schedule, self.position, self.march = schedule, position, schedule.march
        self.context = context = self.march.context
        self.builder, self.roster, self.hours = context.builder, self.march.roster, self.march.hours
        self.order = context.party.orders[position]
        self.activity, self.do = context.rules.activities[self.order.do], self.order.do
        self.place = context.place("orders", position)
        self.overtime = self.activity.timing == "overtime"
        self.alongside = self.order.alongside and not self.overtime
        crew = who or self.order.who or self.activity.who
        self.crew = self.roster.among(crew)
        """The positions of the members who may work."""
        self.alone = crew == "best"
        """Whether only the best of them does."""
        has_limit = self.order.hours is not None or self.order.until is not None
        self._default_hours = not has_limit and self.activity.default_hours is not None
        open_ended = has_limit or self._default_hours
        self.single = self.activity.once_a_day or self.activity.divisible or not open_ended
        """Whether it makes one attempt at most."""
        self._options: dict[str, Named] = {}
        self._own_names: dict[str, Named] = {}
        """Its options, and `workers`."""
        self._probe = context.scenario.probe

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

    def work_out_names(self) -> None:
        """Works out the names that the activity's rules see: its options, and `workers`."""
        context, self._own_names = self.context, {}
        for name, option in self.activity.options.items():
            keys, place = ("party", context.index, "orders", self.position, name), self.place / name
            given = [cell.review.extras.get(keys, option.default) for cell in context.batch.cells]
            entries = [SourceValue(value, place, in_table=True) for value in given]
            scope = Scope(place, address=f"{self.do}.{name}")
            keep = partial(context.scripts.kept, name)
            self._own_names[name] = context.formula(entries, scope, keep, words=True)
        self._options = dict(self._own_names)
        self._own_names["workers"] = Term(self.builder.let("workers", self.workers()))

    def part(self, build: Callable[[], T]) -> T:
        """One of its formulas, to look at and not to run."""
        with self.builder.capture(possible=False):
            self.work_out_names()
            return build()

    def _scope(self, *keys: str, **details: object) -> Scope:
        scope = self.context.scope("activities", self.do, *keys, names=dict(self._own_names))
        return scope.but(**details)

    def _key(self, what: str, *formulas: object) -> object:
        """Orders that choose alike, as hunt and trap do, share the work."""
        return object() if self._options else (what, *formulas, self.alongside, *self.crew)

    def qualifies(self, member: Expr) -> Expr:
        scope = self._scope("worker", member=member, names=dict(self._options))
        return self.context.rule(scope, as_truth)

    def _fit(self, member: Expr) -> Expr:
        free = ~load(self.schedule.busy, member) if self.alongside else TRUE
        return self.builder.all_of([lambda: self.qualifies(member), lambda: free])

    def _at_hand(self, member: Expr) -> Expr:
        return self.builder.all_of([partial(self.roster.lives, member), partial(self._fit, member)])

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


def _comparable(policy: object) -> object:
    """A formula's tree, a number, or True for any Python function."""
    if isinstance(policy, str):
        return parse_formula(policy)
    return True if callable(policy) else policy


def _identity(party: schema.Party, position: int) -> str:
    """Tells an order from the party's others by what it says, not by its place in the list."""

    def says(order: schema.Order) -> str:
        parts = (order.when, order.hours, order.until)
        trees = [_comparable(part) for part in parts]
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
