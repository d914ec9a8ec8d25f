"""Which routing table a run goes by, and the ways, days and distances that it reads there.

A run's table follows from its sweep cell and from the speeds that it now foresees. Its choice of
way goes by those speeds rounded, so that runs that are nearly alike share a table. Its days do not.
"""

from collections.abc import Callable, Hashable
from functools import cache, cached_property, partial
from math import prod
from threading import RLock

import numpy as np
from numpy import ndarray

from hardtack.day.forecast import Forecast, StepKinds, features_of
from hardtack.day.goals import Goals
from hardtack.day.routing_table import DISTANCE, FAR, PathMeasure, RoutingTable, StepFacts
from hardtack.day.way_cost import WayCost
from hardtack.errors import show
from hardtack.ir.statements import Call, ParameterRead
from hardtack.ir.values import (
    Expr,
    Kind,
    LazyTable,
    digest,
    index,
    index_slot,
    lazy_lookup,
    load,
    lookup,
    maximum,
    op,
    search,
    select,
    total,
)
from hardtack.map.graph import NONE
from hardtack.map.paths import why_cut_off

_MOST_TABLES = 1 << 22
_LEAST_PENALTY = 1_000
"""Even a small part of a shut step must outweigh open ones, however few nodes there are."""
_MOST_MADE_WHOLE = 1_000_000
"""The most entries of a figure's tables that are made before any run."""
_LEVELS = np.concatenate(
    [np.geomspace(1e-6, 0.1, 580)[:-1], np.arange(36, 720) / 360, np.geomspace(2, 1e4, 430)]
)
"""What speeds are rounded to. Halves, thirds, tenths and the like stay as they are."""
_EDGES = tuple(((_LEVELS[1:] + _LEVELS[:-1]) / 2).tolist())


class Router:
    def __init__(self, forecast: Forecast, goals: Goals) -> None:
        self.forecast, self.goals = forecast, goals
        self._way_cost = way_cost = WayCost(forecast.position, forecast.seen)
        self.context, self.builder = forecast.context, forecast.builder
        self.position = forecast.position
        self.graph, geography = self.position.graph, goals.geography
        self.chooses_again = bool(forecast.shifting) and self.graph.kind != "line"
        """Whether a run's table can change as it goes."""
        rules = features_of(forecast.steady, forecast.seen)
        features = [forecast.kinds.all, *rules, *way_cost.features]
        self._kinds = kinds = StepKinds(self.position, features)
        facts = kinds.setting_out, forecast.kinds.setting_out, geography.leg_of_step
        self._facts = StepFacts(*facts, digest(np.stack(facts)))
        self._paces = np.array(
            [self.context.party_in(c).pace or 1.0 for c in self.context.batch.cells]
        )
        self._steady = self._passable(forecast.steady_speeds(kinds))
        self._lock = RLock()
        self.tables: list[RoutingTable] = []
        self._numbers: dict[Hashable, int] = {}
        cells = np.arange(len(self._paces))
        self._usual = np.array(self._tables_for(cells, np.ones(kinds.count)), np.intp)
        """Each cell's table, as far as the steady factors go."""
        self._table = index_slot("routing table", _MOST_TABLES, derived=True)
        self._readers: dict[Hashable, Callable[..., Expr]] = {}
        self._goals_by_nodes = goals.nodes.shape[1], self.graph.size
        self._refuse_the_unreachable()

    # Making tables.

    def _passable(self, speeds: ndarray) -> ndarray:
        """A party with no speed may still be given headway, and one with no plan just stalls."""
        has_plan = self.context.party.has_plan and not self.goals.geography.is_endless
        tries_anyway = ~(speeds > 0).any(axis=1, keepdims=True) | (not has_plan)
        return np.where(tries_anyway & (speeds <= 0), 1, speeds)

    def _tables_for(self, cells: ndarray, shifting: ndarray) -> list[int]:
        """The number of each cell's table, given the shifting factors' product by kind of step."""
        with np.errstate(divide="ignore"):
            days = 1 / (self._steady[cells] * abs(shifting) * self._paces[cells, None])
        costs, numbers = self._way_cost.by_kind(self._kinds, cells, days), []
        for cell, own_days, cost in zip(cells.tolist(), days, costs, strict=True):
            graph, goals = self.goals.geography.graphs[cell], tuple(self.goals.nodes[cell].tolist())
            cost = self._with_last_resorts(cell, cost, shifting < 0)
            speeds = self._steady[cell]
            key = graph, goals, cost.tobytes(), speeds.tobytes(), own_days.tobytes()
            if key not in self._numbers:
                by_kind = cost, speeds, own_days, shifting < 0
                table = RoutingTable(graph, goals, self.goals.home, self._facts, *by_kind)
                self.tables.append(table)
                self._numbers[key] = len(self.tables) - 1
            numbers.append(self._numbers[key])
        return numbers

    def _with_last_resorts(self, cell: int, cost: ndarray, shut: ndarray) -> ndarray:
        """A step that is shut for now costs more than any way that is open."""
        if not shut.any():
            return cost
        distance = self._way_cost.distances(self._kinds, np.array([cell]))[0]
        dearest = cost[np.isfinite(cost)].max(initial=0) or 1
        penalty = dearest * max(self.graph.size, _LEAST_PENALTY)
        return cost + shut * penalty * distance / distance[shut].min()

    def _refuse_the_unreachable(self) -> None:
        """A fork needs a way from only one stop before it."""
        checked = set()
        for number, stops in zip(self._usual.tolist(), self.goals.by_cell, strict=True):
            if (number, id(stops)) in checked:
                continue
            checked.add((number, id(stops)))
            table = self.tables[number]
            befores = [table.goals[table.home]]
            for n, stop in enumerate(stops):
                is_sure, target = stop.when is True, table.goals[n]
                cut_off = [node for node in befores if not table.leads(node, n)]
                if cut_off and (is_sure or cut_off == befores):
                    graph, start = table.graph, show(table.graph.name(cut_off[0]))
                    why = why_cut_off(graph, cut_off[0], target)
                    raise self.context.place("journey", n, "to").wrong(
                        graph.name(target), f"It cannot be reached from {start}. {why}"
                    )
                befores = [target] if is_sure else [target, *befores]

    def may_be_cut_off(self, stop: int) -> bool:
        """Whether it is a fork to which no way leads from home or from some earlier stop."""
        return any(
            not table.leads(table.goals[before], stop)
            for table, stops in zip(self.usual_tables, self.goals.by_cell, strict=True)
            if stops[stop].when is not True
            for before in (table.home, *range(stop))
        )

    @property
    def usual_tables(self) -> list[RoutingTable]:
        return [self.tables[number] for number in self._usual]

    # A run's table. Lists of speeds are numbered as they turn up, a speed at a time.

    def _number_the_speeds(self) -> Expr:
        lists: list[tuple[int, ...]] = [()]
        numbers: dict[tuple[int, ...], int] = {}
        shifting_kind = self.forecast.kinds.all[self._kinds.samples]

        def longer(number: int, level: int) -> ndarray:
            with self._lock:
                levels = (*lists[number], level)
                if levels not in numbers:
                    self._refuse_more_than(len(lists))
                    lists.append(levels)
                    numbers[levels] = len(lists) - 1
                return np.array([numbers[levels]])

        @cache
        def table_for(number: int, cell: int) -> ndarray:
            speeds = np.concatenate([_LEVELS, -_LEVELS])[list(lists[number])]
            with self._lock:
                self._refuse_more_than(len(self.tables))
                return np.array(self._tables_for(np.array([cell]), speeds[shifting_kind]))

        def numbered(row: Callable[[int, int], ndarray], width: int) -> LazyTable:
            return LazyTable(row, (_MOST_TABLES, width, 1), Kind.INDEX, 0, _MOST_TABLES - 1)

        number, extended = index(0), numbered(longer, 2 * len(_LEVELS))
        for kind in range(self.forecast.kinds.count):
            speed = load(self.forecast.speeds, index(kind))
            level = search(_EDGES, op("abs", speed))
            level += select(speed < 0, index(len(_LEVELS)), index(0))
            number = self.builder.let("speeds", lazy_lookup(extended, number, level, index(0)))
        tables = numbered(table_for, len(self._paces))
        return lazy_lookup(tables, number, self.context.batch.cell, index(0))

    def _refuse_more_than(self, count: int) -> None:
        if count >= _MOST_TABLES:
            raise self.context.pack.place("march").error(
                f"gives more than {_MOST_TABLES:,} different sets of speeds to choose a way by. "
                "Round the factors that depend on both the ground and the party."
            )

    @cached_property
    def _look_ahead(self) -> Call:
        def build() -> None:
            changed = self.forecast.look_ahead()
            if self.chooses_again:
                with self.builder.when(changed):
                    self.builder.store(self._table, self._number_the_speeds())

        return self.builder.routine("look ahead", build, settles=True)

    def table(self) -> Expr:
        """The number of the table that a run goes by now."""
        if not self.chooses_again:
            return lookup(self._usual, self.context.batch.cell)
        self.builder.add([self._look_ahead])
        return load(self._table)

    def note_parameters_read(self) -> None:
        if self.graph.kind != "line" and self._way_cost.parameters_read:
            self.builder.emit(ParameterRead(self._way_cost.parameters_read))

    # Reading it. Each takes the number of the table, as `table` gave it.

    def _reader(
        self, row: Callable[..., ndarray], *shape: int, most: int | None = None
    ) -> Callable[..., Expr]:
        """What builds a look-up of some figure of a table's. With `most` it is an index."""

        def own_row(number: int, *keys: int) -> ndarray:
            return row(self.tables[number], *keys)

        shape = (_MOST_TABLES if self.chooses_again else len(self.tables), *shape)
        bounds = (Kind.NUMBER, 0, FAR) if most is None else (Kind.INDEX, NONE, most)
        table = LazyTable(own_row, shape, *bounds)
        if prod(shape) <= _MOST_MADE_WHOLE:
            return partial(lookup, table.whole())
        return partial(lazy_lookup, table)

    def _read(self, key: Hashable, make: Callable[[], Callable[..., Expr]], *at: Expr) -> Expr:
        if key not in self._readers:
            self._readers[key] = make()
        return self._readers[key](*at)

    def step(self, table: Expr, goal: Expr, node: Expr) -> Expr:
        """The next step toward a goal, for a party that has one."""
        most = len(self.graph.head) - 1
        make = partial(self._reader, RoutingTable.steps, *self._goals_by_nodes, most=most)
        return maximum(self._read("steps", make, table, goal, node), 0)

    def open_sides(self, table: Expr, node: Expr) -> Expr:
        make = partial(self._reader, RoutingTable.open_sides, self.graph.size, most=0b111111)
        return maximum(self._read("open sides", make, table, node), 0)

    def total(self, measure: PathMeasure, table: Expr, goal: Expr, node: Expr) -> Expr:
        """From a node to a goal."""

        def row(own: RoutingTable, goal: int) -> ndarray:
            return own.totals(measure, goal)

        make = partial(self._reader, row, *self._goals_by_nodes)
        return self._read(measure, make, table, goal, node)

    def after(self, measure: PathMeasure, table: Expr, stop: Expr) -> Expr:
        """From a stop through all the later ones."""
        make = partial(self._reader, cache(lambda own: own.after(measure)), self.goals.home + 1)
        return self._read(("after", measure), make, table, stop)

    def cost_of_step(self, table: Expr) -> Expr:
        """Of the whole of the step that the party is on."""
        make = partial(self._reader, lambda own: own.cost_by_kind.clip(max=FAR), self._kinds.count)
        return self._read("costs", make, table, self._kind_entered)

    @property
    def _kind_entered(self) -> Expr:
        return lookup(self._kinds.under_way, load(self.position.entered))

    def reckoned(
        self, in_days: bool, along: Callable[[PathMeasure], Expr], on_this_step: Expr
    ) -> Expr:
        """The distance or days of a way, given its sums and a distance on the party's step."""
        forecast, geography, cell = self.forecast, self.goals.geography, self.context.batch.cell

        def as_rolled(measure: PathMeasure) -> Expr:
            extra = [
                (load(slot) / lookup(geography.lengths[:, leg], cell) - 1)
                * along(measure._replace(leg=leg))
                for leg, slot in geography.rolled.items()
            ]
            return total([along(measure), *extra])

        if not in_days:
            return on_this_step + as_rolled(DISTANCE)
        steady = lookup(np.where(self._steady > 0, self._steady, 1), cell, self._kind_entered)
        days = on_this_step / steady
        if forecast.shifting:
            self.builder.add([self._look_ahead])
            kind = lookup(forecast.kinds.under_way, load(self.position.entered))
            days /= forecast.speed_on(kind)
            for kind_of_step in np.unique(forecast.kinds.setting_out).tolist():
                speed = forecast.speed_on(index(kind_of_step))
                days = self.builder.let(
                    "days", days + as_rolled(PathMeasure("days", kind_of_step)) / speed
                )
        else:
            days += as_rolled(PathMeasure("days"))
        return days / (lookup(self._paces, cell) * forecast.overall())
