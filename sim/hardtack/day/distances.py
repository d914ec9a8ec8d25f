"""The names that say how far a party has to go: `days_home`, `distance_left` and the like."""

from collections.abc import Callable
from functools import partial

from hardtack.compiler.symbols import Symbol
from hardtack.compiler.terms import Scope, Term
from hardtack.day.journey import Journey
from hardtack.day.position import MOVE_INSTEAD
from hardtack.day.routing_table import PathMeasure
from hardtack.ir.values import ZERO, Expr, index, load, maximum, select


class Distances:
    def __init__(self, journey: Journey) -> None:
        self._journey = journey

    def declare_names(self) -> None:
        figures: dict[str, Callable[[], Expr]] = {
            "days_home": partial(self._to_home, in_days=True),
            "distance_home": partial(self._to_home, in_days=False),
            "days_to_go": partial(self._to_go, in_days=True),
            "distance_left": self._distance_left,
        }
        for name, build in figures.items():
            read = partial(self._read, name, build)
            self._journey.context.symbols.names[name] = Symbol(read, remedy=MOVE_INSTEAD)

    def _read(self, name: str, build: Callable[[], Expr], scope: Scope) -> Term:
        speed = self._journey.speed
        return Term(speed.as_last_reckoned(name, build) if speed.is_compiling else build())

    def _to_home(self, in_days: bool) -> Expr:
        journey = self._journey
        if journey.goals.geography.is_endless:
            return ZERO
        router, home = journey.router, index(journey.goals.home)
        (node, distance), table = journey.navigator.way_to(home), router.table()
        return router.reckoned(in_days, lambda m: router.total(m, table, home, node), distance)

    def _to_go(self, in_days: bool) -> Expr:
        """To the end of the journey, if no further stop is skipped."""
        journey = self._journey
        router, goal, table = journey.router, load(journey.goal), journey.router.table()
        if router.chooses_again:  # the step that it is on may no longer be the best
            node, on_this_step = journey.navigator.way_to(goal)
        else:
            node, on_this_step = load(journey.position.ahead), journey.position.left_of_step

        def along(measure: PathMeasure) -> Expr:
            ahead = router.total(measure, table, goal, node)
            if journey.goals.detours:
                resuming = router.total(measure, table, journey.resumed, journey.goals.node(goal))
                ahead += select(journey.has_made_every_stop, ZERO, resuming)
            return ahead + select(
                journey.turned, ZERO, router.after(measure, table, load(journey.stop))
            )

        to_go = router.reckoned(in_days, along, on_this_step)
        return select(load(journey.arrived), ZERO, to_go)

    def _distance_left(self) -> Expr:
        journey, left = self._journey, self._to_go(in_days=False)
        if not journey.headway:
            return left
        return select(load(journey.arrived), ZERO, maximum(left - load(journey.headway), 0))
