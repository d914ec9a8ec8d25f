"""A party's `way_cost`: what it keeps least between stops."""

from collections.abc import Container, Mapping

import numpy as np
from numpy import ndarray

from hardtack.backends.interpreter import evaluated
from hardtack.compiler.terms import Scope, SourceValue, Term
from hardtack.day.context import as_number, parameters_in
from hardtack.day.forecast import StepKinds, features_of
from hardtack.day.position import Position
from hardtack.day.routing_table import FAR
from hardtack.ir.substitution import Computation
from hardtack.ir.values import Slot, interned, load
from hardtack.language.words import qualified, word


def _as_a_choice(entry: SourceValue, choices: Container[str]) -> SourceValue:
    """Alone, "time" or "distance" is the step's, whatever the user's files call by that name."""
    name = word(str(entry.value))
    return SourceValue(qualified(name), entry.place) if name in choices else entry


class WayCost:
    def __init__(self, position: Position, seen: Mapping[Slot, ndarray]) -> None:
        """It has a step's ground as the march has `seen` it, but the place that it leads to."""
        context, graph, self._geography = position.context, position.graph, position.geography
        places_ahead = interned(np.tile(self._geography.place_of_node[graph.head], 2))
        self._seen = {**seen, position.place: places_ahead}
        self._time, self._distance = Slot("time", low=0), Slot("distance", low=0)
        self._cell, self._place = context.batch.slot, context.place("way_cost")
        self._written = context.written("way_cost")
        names = {"time": Term(load(self._time)), "distance": Term(load(self._distance))}
        written = [_as_a_choice(each, names) for each in self._written]
        names |= {qualified(name): term for name, term in names.items()}
        with context.builder.capture(possible=False) as block:
            scope = Scope(self._place, names={**names}, narrated=False)
            value = context.formula(written, scope, as_number)
        self._rule = Computation(tuple(block), value)
        known = {*position.ground_slots, self._cell, self._time, self._distance}
        if not self._rule.inputs <= known:
            remedy = "It is worked out before the trip, so it can use only time, distance, "
            raise self._place.wrong(self._written[0].value, f"{remedy}the ground and named values.")
        self.features = [*map(interned, features_of([self._rule], self._seen))]
        """All that it can tell of each step."""
        if not graph.grid:  # whose steps differ in length
            self.features.append(np.tile(self._geography.leg_of_step, 2))
            self.features.append(np.tile(np.minimum(graph.tail, graph.head), 2))
        self.parameters_read = parameters_in(block)

    def distances(self, kinds: StepKinds, cells: ndarray) -> ndarray:
        graphs = self._geography.graphs
        steps = kinds.samples % len(graphs[0].head)
        return np.array([graphs[cell].distance[steps] for cell in cells.tolist()])

    def by_kind(self, kinds: StepKinds, cells: ndarray, days: ndarray) -> ndarray:
        """The cost of each kind of step in some cells, given the days for a unit of distance."""
        distances = self.distances(kinds, cells)
        given = {
            slot: np.tile(seen[kinds.samples], len(cells)) for slot, seen in self._seen.items()
        }
        given[self._cell] = cells.repeat(kinds.count)
        given[self._distance] = distances.ravel()
        given[self._time] = np.minimum(distances * days, FAR).ravel()
        (costs,) = evaluated(self._rule.block, [self._rule.value], given)
        costs = np.where(np.isinf(days), np.inf, costs.reshape(days.shape))
        if not (costs >= 0).all():
            raise self._place.wrong(self._written[0].value, "It must be 0 or more on all ground.")
        return costs
