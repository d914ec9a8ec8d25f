"""A party's goals in each sweep cell, and the best way to each from everywhere."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import islice, product
from typing import TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy import ndarray

from hardtack import limits
from hardtack.compiler.terms import Scope, Term, Written
from hardtack.day.calendar import Calendar
from hardtack.day.route import Route
from hardtack.day.rulebook import as_number
from hardtack.files.land import as_leg, graph_of, stretches_of
from hardtack.files.land_schema import Leg, Stop
from hardtack.ir import grids
from hardtack.ir.values import Expr, Slot, const, digest, index_slot, load, lookup, total
from hardtack.map.graph import NONE, Graph
from hardtack.map.paths import Toward, toward

LOST = "lost"
"""The factor of `[march]` that, on a map, is the chance of taking the right step."""
FAR = 1e12
"""Stands for the time, distance or cost of a way that does not exist."""
_LAST_RESORT = 1e4
"""How much more a way costs if it is shut on the day that the party sets out."""
T = TypeVar("T")
_TABLES = WeakValueDictionary[Hashable, ndarray]()
_WAYS = WeakValueDictionary[Hashable, Toward]()
"""Those that some plan still holds. Parties, cells and a report's diaries mostly want the same."""


class Plan:
    """The goals are the stops, then home, then any places that scripts head for."""

    def __init__(
        self, route: Route, graphs: Sequence[Graph], detours: Sequence[str], calendar: Calendar
    ) -> None:
        self._calendar = calendar
        self.route, self.book, self.graphs, self.graph = route, route.book, graphs, graphs[0]
        book = self.book
        self.stops = [self._stops(book.party_in(cell).journey) for cell in book.batch.cells]
        self.home = len(self.stops[0])
        self.rolled: dict[int, Slot] = {}
        """The length in this run of each leg or way that has a formula for it."""
        self.is_working = False
        """Whether the costs of steps are being worked out, so that no formula can ask for them."""
        targets = []
        for cell, graph, stops in zip(book.batch.cells, graphs, self.stops, strict=True):
            if (origin := book.party_in(cell).origin) is None and graph.kind != "line":
                raise book.place("from").error("is missing. Name the place where the party starts.")
            home = graph.find(origin or "start", book.place("from"))
            own = [graph.find(s.to, book.place("journey", n, "to")) for n, s in enumerate(stops)]
            targets.append([*own, home, *(graph.find(name, book.place()) for name in detours)])
        self.targets = np.array(targets, np.intp)
        """The node of each goal, by cell."""
        self._refuse_too_many(len(detours))

    def _refuse_too_many(self, detours: int) -> None:
        """Each goal has tables with an entry for every node."""
        parties, size = self.book.scenario.trip.party, self.graph.size
        goals = sum(len(party.journey) + 1 + detours for party in parties if party.journey)
        if self.graph.grid and goals * size > limits.GOAL_HEXES:
            raise self.book.place("journey").error(
                f"has too many stops for a map of {size:,} hexes. With each party's home, and any "
                f"places that scripts head for, there are {goals:,} goals, and the limit is "
                f"{limits.GOAL_HEXES // size}. Cut the map down to the part that is travelled."
            )

    def _stops(self, given: list[Stop] | None) -> list[Stop]:
        if given is None and self.graph.kind != "line":
            raise self.book.place("journey").error(
                'is missing. List the stops, as in journey = [{ to = "Ford" }].'
            )
        return given or [Stop(to="end")]

    @property
    def leg_of_step(self) -> ndarray:
        """Each step's position on the axis that rules see."""
        return self.graph.ground if self.graph.grid else self.graph.way

    def by_leg(self, value: Expr) -> ndarray | None:
        """A number for each cell and leg, if it is known before any run.

        It is averaged over anything else with few values, such as the season.
        """
        if not (found := grids.grid(value)):
            return None
        axes = [self.book.batch.cell, self.route.leg]
        cells = found.along([*axes, *(axis for axis in found.axes if axis not in axes)])
        cells = cells.reshape(*cells.shape[:2], -1).mean(axis=2)
        return np.broadcast_to(cells, self.route.lengths.shape)

    def _speeds(self) -> tuple[ndarray, ndarray]:
        """The product of those factors of `[march]` that tell grounds apart, on setting out.

        Ground that is shut then, but not all year, has its average. The second array marks it.
        """
        book = self.book
        speeds, usual = np.ones((2, *self.route.lengths.shape))
        for name in [name for name in book.rules.march if name != LOST]:
            factor = book.number("march", name)
            if (found := grids.grid(factor)) is None and name == "ground":
                factor = book.rule(book.scope("march", name, text="speed[terrain]"), as_number)
            elif found is None or not {*found.axes} <= {book.batch.cell}:
                factor = factor if self.route.leg_slot in factor.reads else const(1)
            first = self.by_leg(self._calendar.on_day(factor, book.party.start_day))
            average = self.by_leg(factor)
            speeds *= 1 if first is None else first
            usual *= 1 if average is None else average
        closed = (speeds <= 0) & (usual > 0)
        speeds = np.where(closed, usual, speeds)
        # A party with no speed may still be given headway, and one with no plan just stalls.
        unbarred = ~(speeds > 0).any(axis=1, keepdims=True) | (not book.party.has_plan)
        return np.where(unbarred & (speeds <= 0), 1, speeds), closed

    @cached_property
    def _by_leg(self) -> tuple[ndarray, ndarray]:
        """By cell and leg: the cost, for each set of tags at its end; the days at a pace of 1."""
        book, route, place = self.book, self.route, self.book.place("way_cost")
        entries = [Written(book.party_in(cell).way_cost, place) for cell in book.batch.cells]
        self.is_working = True
        with book.code.apart(possible=False), np.errstate(divide="ignore"):
            speeds, closed = self._speeds()
            time = route.lengths / np.maximum(speeds, 0)
            axes = book.batch.cell, route.leg
            days = lookup(np.minimum(time, FAR), *axes) / lookup(self._paces, axes[0])
            names = {"distance": Term(lookup(route.lengths, *axes)), "time": Term(days)}
            end = load(index_slot("tags at the end", int(route.place_tags[1].max()) + 1))
            names["tags"] = route.tags_with(end, place)
            cost = book.formula(entries, Scope(place, names={**names}, told=False), as_number)
        self.is_working = False
        found = grids.grid(cost)
        if not found or not {*found.axes} <= {*axes, end}:
            remedy = "It is worked out before the trip, so it can use only time, distance, "
            raise place.wrong(entries[0].value, f"{remedy}the ground and named values.")
        costs = np.broadcast_to(found.along([*axes, end]), (*time.shape, int(end.high) + 1))
        costs = np.where(np.isinf(time)[..., None], np.inf, costs)
        if not (costs >= 0).all():
            raise place.wrong(entries[0].value, "It must be 0 or more on all ground.")
        return np.where(closed[..., None], costs * _LAST_RESORT, costs), time

    @cached_property
    def _paces(self) -> ndarray:
        """A party with no pace still has a best way."""
        return np.array([self.book.party_in(cell).pace or 1.0 for cell in self.book.batch.cells])

    @cached_property
    def steps(self) -> list[dict[str, ndarray]]:
        """The `cost`, `time` in days and `distance` of each step, by cell."""
        made: dict[Hashable, dict[str, ndarray]] = {}
        steps, legs = [], self.leg_of_step
        for graph, cost, time, pace in zip(self.graphs, *self._by_leg, self._paces, strict=True):
            if (key := (graph, cost.tobytes(), time.tobytes(), pace)) not in made:
                ends = self.route.place_tags[1][graph.head]
                made[key] = {"cost": cost[legs, ends], "time": time[legs] / pace}
                made[key]["distance"] = graph.distance
            steps.append(made[key])
        return steps

    @cached_property
    def _exits(self) -> list[ndarray]:
        """By cell and hex, the steps out that a party can take and come back by, and then NONE."""
        assert self.graph.grid
        made: dict[bytes, ndarray] = {}
        exits, own = self.graph.grid.exits, {}
        for steps in {id(steps): steps for steps in self.steps}.values():
            open_ = np.isfinite(steps["time"]) & np.isfinite(steps["cost"])[self.graph.reverse]
            if (key := open_.tobytes()) not in made:
                usable = (exits != NONE) & open_[exits]
                order = np.argsort(~usable, 1, "stable")
                made[key] = np.take_along_axis(np.where(usable, exits, NONE), order, 1)
            own[id(steps)] = made[key]
        return [own[id(steps)] for steps in self.steps]

    def exit_count(self, node: Expr) -> Expr:
        return self._looked_up("exit count", self._exits, id, lambda e: (e != NONE).sum(1), node)

    def exit(self, node: Expr, nth: Expr) -> Expr:
        return self._looked_up("exit", self._exits, id, lambda e: np.maximum(e, 0), node, nth)

    @cached_property
    def ways(self) -> list[list[Toward]]:
        """The way to each goal, by cell.

        Refuses a stop that cannot be reached. A fork needs a way from only one stop before it.
        """
        ways = []
        digests = {
            key: digest(np.stack([steps["cost"], steps["time"]]))
            for key, steps in {id(steps): steps for steps in self.steps}.items()
        }
        for cell, (graph, steps) in enumerate(zip(self.graphs, self.steps, strict=True)):
            targets, own = self.targets[cell].tolist(), []
            for target in targets:
                way = _WAYS.get(key := (graph, target, digests[id(steps)]))
                _WAYS[key] = way = way or toward(graph, target, steps["cost"], steps["time"])
                own.append(way)
            ways.append(own)
            before = [targets[self.home]]
            for n, stop in enumerate(self.stops[cell]):
                way = ways[-1][n]
                for node in before if stop.when is True else [min(before, key=way.cost.item)]:
                    way.check(node, self.book.place("journey", n, "to"))
                before = [targets[n], *(() if stop.when is True else before)]
        return ways

    def _as_rolled(self, part: str, planned: Callable[[int | None], Expr]) -> Expr:
        """Puts this run's lengths for the averages. `planned` gives one leg's part, or all."""
        terms, cell = [planned(None)], self.book.batch.cell
        for leg, slot in self.rolled.items() if part in ("time", "distance") else ():
            terms.append((load(slot) / lookup(self.route.lengths[:, leg], cell) - 1) * planned(leg))
        return total(terms) if terms[1:] else terms[0]

    def _by_step(self, cell: int, part: str, leg: int | None) -> ndarray:
        each = self.steps[cell][part]
        return each if leg is None else np.where(self.leg_of_step == leg, each, 0)

    def _by_node(self, cell: int, goal: int, part: str, leg: int | None) -> ndarray:
        way = self.ways[cell][goal]
        return getattr(way, part) if leg is None else way.total(self._by_step(cell, part, leg))

    def of_goal(self, part: str, goal: Expr, node: Expr) -> Expr:
        """The next `step` from a node, or the `cost`, `time` or `distance` from there to a goal."""

        def planned(leg: int | None) -> Expr:
            def table(cell: int) -> ndarray:
                goals = range(self.targets.shape[1])
                rows = np.array([self._by_node(cell, each, part, leg) for each in goals])
                return np.maximum(rows, 0) if part == "step" else np.minimum(rows, FAR)

            cells = range(len(self.ways))
            return self._looked_up(
                f"{part} {leg}", cells, lambda cell: tuple(self.ways[cell]), table, goal, node
            )

        return self._as_rolled(part, planned)

    def of_step(self, part: str, step: Expr) -> Expr:
        def planned(leg: int | None) -> Expr:
            return self._looked_up(
                f"{part} {leg} of step",
                range(len(self.steps)),
                lambda cell: id(self.steps[cell]),
                lambda cell: np.minimum(self._by_step(cell, part, leg), FAR),
                step,
            )

        return self._as_rolled(part, planned)

    def after(self, part: str, stop: Expr) -> Expr:
        """The `time` or `distance` from a stop through all later ones."""

        def planned(leg: int | None) -> Expr:
            rest = np.zeros((len(self.ways), self.home + 1))
            for cell, n in product(range(len(rest)), reversed(range(self.home))):
                node, later = self.targets[cell, n], range(n + 1, self.home)
                for goal in islice((g for g in later if self._leads(cell, node, g)), 1):
                    rest[cell, n] = self._by_node(cell, goal, part, leg)[node] + rest[cell, goal]
            return lookup(np.minimum(rest, FAR), self.book.batch.cell, stop)

        return self._as_rolled(part, planned)

    def _looked_up(
        self,
        name: str,
        cells: Sequence[T],
        key: Callable[[T], Hashable],
        table: Callable[[T], ndarray],
        *at: Expr,
    ) -> Expr:
        """Cells that are all alike share one table, which on a large map saves much memory."""
        if name not in self._tables:
            alike = len({key(cell) for cell in cells}) == 1
            made = np.array([table(cell) for cell in (cells[:1] if alike else cells)])
            self._tables[name] = _TABLES.setdefault(digest(made), made)
        return lookup(self._tables[name], self.book.batch.cell, *at)

    @cached_property
    def _tables(self) -> dict[str, ndarray]:
        return {}

    def _leads(self, cell: int, node: int, goal: int) -> bool:
        return bool(np.isfinite(self.ways[cell][goal].cost[node]))

    def may_be_cut_off(self, stop: int) -> bool:
        """Whether it is a fork to which no way leads from home or from some earlier stop."""
        return any(
            stops[stop].when is not True and not self._leads(cell, node, stop)
            for cell, stops in enumerate(self.stops)
            for node in self.targets[cell, [self.home, *range(stop)]]
        )

    def befores(self, cell: int) -> list[int]:
        """The node from which each stop is made; its own, if an earlier fork cuts it off."""
        at, befores = int(self.targets[cell, self.home]), []
        for stop, node in enumerate(self.targets[cell, : self.home].tolist()):
            leads = self._leads(cell, at, stop)
            befores.append(at if leads else node)
            at = node if leads else at
        return befores

    def hops(self, part: str) -> ndarray:
        """The `time` or `distance` to each stop from the one before, by cell."""
        return np.minimum(
            [
                [getattr(ways[stop], part)[node] for stop, node in enumerate(self.befores(cell))]
                for cell, ways in enumerate(self.ways)
            ],
            FAR,
        )

    def path(self) -> list[int]:
        """The steps of the first cell's journey, if it makes every stop that it can."""
        hops = zip(self.ways[0], self.befores(0), strict=False)
        return [step for way, node in hops for step in way.path(node)]

    def legs(self) -> list[Leg]:
        """That path as a line, with a leg for each stretch of like ground between places."""
        graph, legs, last = self.graph, list[Leg](), None
        for step in self.path():
            ground, distance = graph.grounds[graph.ground[step]], float(graph.distance[step])
            if ground == last and not legs[-1].name:
                distance += legs.pop().distance
            legs.append(as_leg(ground, distance, graph.places[graph.head[step]]))
            last = ground
        here = graph.grounds[graph.standing[self.targets[0, self.home]]]
        return legs or [as_leg(here, 0.001)]


def unknown(name: str) -> Expr:
    """A number that nothing can be inferred from."""
    return load(Slot(name, low=0))


def graphs_of(route: Route) -> list[Graph]:
    """Each cell's graph. Cells with the same legs or ways share one."""
    book, made = route.book, dict[int, Graph]()
    keys = [id(stretches_of(c.trip, book.party_in(c)) or None) for c in book.batch.cells]
    for key, cell in zip(keys, book.batch.cells, strict=True):
        if key not in made:
            made[key] = graph_of(cell, book.party_in(cell))
    return [made[key] for key in keys]
