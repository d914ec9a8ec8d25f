"""Which way leads to a goal from where the party stands, be that a node or the middle of a step."""

from hardtack.compiler.terms import EPS
from hardtack.day.forecast import Forecast
from hardtack.day.goals import Goals
from hardtack.day.markers import Markers
from hardtack.day.router import Router
from hardtack.day.routing_table import COST, FAR
from hardtack.day.speed import Speed
from hardtack.day.supplies import Supplies
from hardtack.ir.values import ZERO, Expr, load, select


class Navigator:
    def __init__(self, supplies: Supplies, markers: Markers, goals: Goals) -> None:
        self._supplies, self._markers, self._goals = supplies, markers, goals
        self.position, self.builder = supplies.roster.position, supplies.builder
        self._speeds: dict[int, Speed] = {}
        self._routers: dict[Speed, Router] = {}

    @property
    def speed(self) -> Speed:
        """The march's factors, compiled for the markers that are on.

        A first value such as "days_to_go" asks for them before the party has all of its markers.
        """
        count = len(self._markers.on)
        if count not in self._speeds:
            self._speeds[count] = Speed(self._supplies, self._markers)
        return self._speeds[count]

    @property
    def router(self) -> Router:
        speed = self.speed
        if speed not in self._routers:
            self._routers[speed] = Router(Forecast(speed), self._goals)
        return self._routers[speed]

    def step_toward(self, goal: Expr) -> Expr:
        return self.router.step(self.router.table(), goal, load(self.position.node))

    def _costs(self, goal: Expr) -> tuple[Expr, Expr]:
        """Of reaching a goal from the middle of a step: by going back, and by going on."""
        router, position, table = self.router, self.position, self.router.table()
        whole = router.cost_of_step(table)
        rest = position.left_of_step / position.step_length * whole
        back = whole - rest + router.total(COST, table, goal, load(position.node))
        return back, rest + router.total(COST, table, goal, load(position.ahead))

    def is_better_back(self, goal: Expr) -> Expr:
        """A party that has covered the whole of its step gets to the end of it first."""
        position, (back, onward) = self.position, self._costs(goal)
        return position.can_turn_round & (position.left_of_step > EPS) & (back < onward * (1 - EPS))

    def way_to(self, goal: Expr) -> tuple[Expr, Expr]:
        """The first node on the way that the party would take to a goal, and how far off it is."""
        position, at_node = self.position, load(self.position.at_node)
        back = self.builder.let("back", self.is_better_back(goal))
        left = position.left_of_step
        distance = select(at_node, ZERO, select(back, position.step_length - left, left))
        return select(at_node | back, load(position.node), load(position.ahead)), distance

    def can_reach(self, goal: Expr) -> Expr:
        node, _ = self.way_to(goal)
        return self.router.total(COST, self.router.table(), goal, node) < FAR
