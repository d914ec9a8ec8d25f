"""A party's position on a graph: its step, how far along that it is, and where it is bound."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.terms import EPS, Scope, Term, Written, constant
from hardtack.day.calendar import Calendar
from hardtack.day.plan import FAR, Plan, graphs_of, unknown
from hardtack.day.route import Route
from hardtack.day.rulebook import PartyRulebook, as_number
from hardtack.errors import Place, ScenarioError, near
from hardtack.files.land import as_leg, graph_of, has_formula
from hardtack.files.land_schema import ENDLESS, SHORTEST, Stretch
from hardtack.ir.grids import grid
from hardtack.ir.statements import Call, Routine, Statement
from hardtack.ir.values import (
    FALSE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    lookup,
    maximum,
    minimum,
    number,
    select,
    total,
    truth_slot,
)
from hardtack.map.graph import NONE, Graph, place_key

NOWHERE = "none"
USED, DETOURS = "what the journey uses", "places to head for"
"""Lists among the words that compiling finds. When one grows, the party is compiled again."""


def found_so_far(book: PartyRulebook, key: str) -> list[str]:
    return book.scripts.words.setdefault(key, [""])


def route_for(book: PartyRulebook, calendar: Calendar) -> Route:
    """A plain march down a line keeps no more than its distance and leg.

    Exact odds set the party down on one leg after another, so they have no use for its plan.
    """
    party, trip = book.party, book.scenario.trip
    steered = (
        party.has_plan or trip.places or found_so_far(book, USED)[1:] or not trip.route_of(party)
    )
    steered = steered or has_formula(trip, party)
    return Journey(book, calendar) if steered and book.roller.watching != "tests" else Route(book)


class Journey(Route):
    """The party is standing at `node`, or is on a `step` out of it that ends at `step_end`."""

    def __init__(self, book: PartyRulebook, calendar: Calendar) -> None:
        self.book, self.code = book, book.code
        graphs = graphs_of(self)
        self.graph = graph = graphs[0]
        self.uses, self.detours = (found_so_far(book, key)[1:] for key in (USED, DETOURS))
        self._rolled: dict[int, Slot] = {}
        """The length in this run of each leg or way that has a formula for it."""
        super().__init__(book)
        self.is_endless = bool(self.lengths.min() >= ENDLESS)
        """Whether it has been set down to measure its pace, far from home and from any place."""
        if self._rolled:
            measured = zip(graphs, self.lengths, strict=True)
            graphs = [replace(each, distance=lengths[each.way]) for each, lengths in measured]
            self.graph = graph = graphs[0]
        self.plan = plan = Plan(self, graphs, self.detours, calendar)
        plan.rolled = self._rolled
        self.node, self.step = index_slot("node", graph.size), index_slot("step", len(graph.head))
        self.standing, self.step_end = truth_slot("standing"), Slot("step end", low=0)
        self.stop = index_slot("stop", plan.home + 1)
        self.goal = index_slot("goal", plan.targets.shape[1])
        self.staying, self.camped = truth_slot("staying"), truth_slot("camped")
        self.headway = Slot("headway") if "headway" in self.uses else None
        """Ground that scripts have gained or lost, and that the march has yet to allow for."""
        self.leaving = truth_slot("leaving")
        """Set while the speed is worked out for the ground beyond the place where it stands."""
        self.astray = truth_slot("astray")
        """Whether a script has made the next step a wrong one."""
        if book.party.turn_back is not None or "turn_back" in self.uses:
            self.gave_up = truth_slot("gave up")
        self.next_stop: Statement = Call(routine=Routine("next stop", ()))
        """Makes the next stop that is not skipped the goal. `PlannedTravel` builds it."""
        self.salvage: Statement = Call(routine=Routine("salvage", ()))
        """Draws what a retreat may from the store at `node`. `PlannedTravel` builds this too."""
        self.places = dict(self._find_places())
        """The node of each of `[places]` that is on this party's ground."""

    def _stretches(self) -> list[Sequence[Stretch]]:
        if not (graph := self.graph).grid:
            return super()._stretches()
        if not len(graph.head):
            raise self.book.scenario.place("map").error("has no two open hexes side by side.")
        legs = [as_leg(ground, float(graph.distance[0])) for ground in graph.open_grounds]
        return [legs] * len(self.book.batch.cells)

    def _lengths(self) -> np.ndarray:
        """Plans go by the average of a length that is rolled."""
        book, lengths = self.book, np.empty((len(self.by_cell), len(self.legs)))
        for leg, written in enumerate(zip(*self.by_cell, strict=True)):
            if not any(isinstance(each.distance, str) for each in written):
                lengths[:, leg] = [each.distance for each in written]
                continue
            self._rolled[leg], scope = Slot("length", low=SHORTEST), self._length_scope(leg)
            with self.code.apart(), book.compiler.explaining(scope):
                mean = grid(book.roller.average(partial(self._length, leg), scope))
            if not mean or not {*mean.axes} <= {book.batch.cell} or mean.cells.min() < SHORTEST:
                remedy = "It must be above 0, and can use only dice and named values."
                raise scope.place.wrong(scope.text, remedy)
            lengths[:, leg] = mean.cells
        return lengths

    def _length_scope(self, leg: int) -> Scope:
        own = ("party", self.book.index) if self.book.party.route else ()
        keys = (*own, "route" if self.graph.kind == "line" else "ways", leg, "distance")
        place = self.book.scenario.place(*keys)
        return Scope(place, self.legs[leg].distance, f"route/{leg}/distance")

    def _length(self, leg: int, scope: Scope) -> Expr:
        entries = [Written(legs[leg].distance, scope.place) for legs in self.by_cell]
        return self.book.formula(entries, scope, as_number)

    def start(self) -> None:
        for leg, slot in self._rolled.items():
            scope = self._length_scope(leg)
            length = storable(self.code, self._length(leg, scope), scope.where)
            self.code.store(slot, maximum(length, SHORTEST))
        self.code.store(self.node, self.target(index(self.plan.home)))
        self.stand()
        self.look_about()

    @cached_property
    def _elsewhere(self) -> list[Graph]:
        """The other parties' grounds, whose places may be named in the rules that all share."""
        scenario, own = self.book.scenario, self.book.party
        return [graph_of(scenario, p) for p in scenario.trip.party if p.route or own.route]

    def find(self, name: str, where: Place) -> int | None:
        """The node of a place or hex, or None if it is only on another party's ground."""
        try:
            return self.graph.find(name, where)
        except ScenarioError:
            for graph in self._elsewhere:
                with suppress(ScenarioError):
                    graph.find(name, where)
                    return None
            raise

    def _find_places(self) -> Iterator[tuple[str, int]]:
        scenario = self.book.scenario
        for name, place in scenario.trip.places.items():
            where = scenario.place("places", name)
            try:
                node = self.find(name, where)
            except ScenarioError:
                if not self.graph.grid or place.at:
                    raise
                hint = near(name, [place for place in self.graph.places if place])
                remedy = f'Give its hex, as in at = "0507". {hint}'.strip()
                raise where.error(f"is not one open place on the map. {remedy}") from None
            if node is not None:
                yield name, node

    # What follows from the position.

    @property
    def length(self) -> Expr:
        return lookup(np.maximum(self.plan.hops("distance").sum(axis=1), EPS), self.book.batch.cell)

    @property
    def leg_end(self) -> Expr:
        return load(self.step_end)

    @property
    def halted(self) -> Expr:
        camped = load(self.camped) if "make_camp" in self.uses else FALSE
        return load(self.arrived) | load(self.staying) | camped

    @property
    def head(self) -> Expr:
        return lookup(self.graph.head, load(self.step))

    @property
    def step_length(self) -> Expr:
        length = lookup(self.lengths, self.book.batch.cell, self.leg)
        own = [select(self.leg.equals(n), load(slot), ZERO) for n, slot in self._rolled.items()]
        return select(
            lookup(np.isin(range(len(self.legs)), [*self._rolled]), self.leg), total(own), length
        )

    def share_left(self) -> Expr:
        """How much of its step the party has yet to cover."""
        return (self.leg_end - load(self.distance)) / self.step_length

    @property
    def is_at_node(self) -> Expr:
        """A party that has entered a step, but not yet moved along it, is still where it was."""
        return load(self.standing) | (self.share_left() >= 1 - EPS)

    def target(self, goal: Expr) -> Expr:
        return lookup(self.plan.targets, self.book.batch.cell, goal)

    def leg_number(self) -> Expr:
        batch, party, legs = self.book.batch, self.book.index, np.arange(len(self.legs))
        if any(party in cell.split_legs for cell in batch.cells):
            beyond = [legs > cell.split_legs.get(party, len(legs)) for cell in batch.cells]
            return lookup(legs + 1.0 - np.array(beyond), batch.cell, self.leg)
        return number(load(self.stop) if self.graph.grid else self.leg) + 1

    def _onward(self, part: str, goal: Expr) -> Expr:
        plan = self.plan
        rest = self.share_left() * plan.of_step(part, load(self.step))
        return rest + plan.of_goal(part, goal, self.head)

    def _backward(self, part: str, goal: Expr) -> Expr:
        plan, step = self.plan, load(self.step)
        rest = (-self.share_left() + 1) * plan.of_step(part, step)
        return rest + plan.of_goal(part, goal, load(self.node))

    def _is_better_back(self, goal: Expr) -> Expr:
        """A party that has covered the whole of its step gets to the end of it first."""
        can = lookup(self.graph.reverse != NONE, load(self.step)) & (self.share_left() > EPS)
        return can & (self._backward("cost", goal) < self._onward("cost", goal) - EPS)

    def way_to(self, part: str, goal: Expr) -> Expr:
        """The `cost`, `time` or `distance` to a goal, by the way that the party would take."""
        if self.plan.is_working:
            return unknown(part)
        sides = self._backward(part, goal), self._onward(part, goal)
        between = select(self._is_better_back(goal), *sides)
        return select(self.is_at_node, self.plan.of_goal(part, goal, load(self.node)), between)

    def to_go(self, part: str) -> Expr:
        """The `time` or `distance` to the end of the journey, if no further stop is skipped."""
        plan, goal, stop = self.plan, load(self.goal), load(self.stop)
        if plan.is_working:
            return unknown(part)
        here = plan.of_goal(part, goal, load(self.node))
        ahead = select(load(self.standing), here, self._onward(part, goal))
        if self.detours:
            resuming = plan.of_goal(part, self.resumed, self.target(goal))
            ahead += select(self.has_made_every_stop, ZERO, resuming)
        later = select(self.turned, ZERO, plan.after(part, stop))
        return select(load(self.arrived), ZERO, ahead + later)

    def left(self, distance: Expr) -> Expr:
        left = self.to_go("distance") + (load(self.distance) - distance)
        return maximum(left - load(self.headway), 0) if self.headway else left

    @property
    def has_made_every_stop(self) -> Expr:
        return load(self.stop).equals(self.plan.home) & ~self.turned

    @property
    def resumed(self) -> Expr:
        """The goal that follows a detour."""
        return select(self.turned, index(self.plan.home), load(self.stop))

    @cached_property
    def _place_words(self) -> tuple[list[str], np.ndarray]:
        """The words that `at` can be, and each node's position among them."""
        names = [place_key(name) or NOWHERE for name in self.graph.places]
        words = {name: n for n, name in enumerate(dict.fromkeys([NOWHERE, *names]))}
        return list(words), np.array([words[name] for name in names], np.intp)

    def _of_place(self, by_node: np.ndarray) -> Expr:
        there = self.is_at_node & ~load(self.leaving)
        return select(there, lookup(by_node, load(self.node)), index(0))

    def at(self) -> Term:
        words, positions = self._place_words
        return Term(self._of_place(positions), words)

    def hex(self) -> Term:
        if not self.graph.grid:
            return constant(NOWHERE)
        return Term(select(load(self.standing), load(self.node), self.head), self.graph.grid.names)

    def vocabulary(self, name: str) -> Sequence[str]:
        if self.is_endless:
            return ()
        graphs = dict.fromkeys([self.graph, *self._elsewhere])
        if name == "at":
            return [*{place_key(place) or NOWHERE: 0 for g in graphs for place in ["", *g.places]}]
        return [each for graph in graphs if graph.grid for each in graph.grid.names]

    @cached_property
    def place_tags(self) -> tuple[list[list[str]], np.ndarray]:
        extra, own = [list[str]()], np.zeros(self.graph.size, np.intp)
        for name, node in self.places.items():
            if tags := self.book.scenario.trip.places[name].tags:
                extra.append([*extra[own[node]], *tags])
                own[node] = len(extra) - 1
        return extra, own

    def _tags(self, place: Place) -> Term:
        extra, own = self.place_tags
        if len(extra) == 1 or self.plan.is_working:
            return super()._tags(place)
        return self.tags_with(self._of_place(own), place)

    def whereabouts(self) -> dict[str, Term | Expr]:
        there = self.is_at_node
        names = list(dict.fromkeys(["", *self.graph.places]))
        place = lookup(np.array([*map(names.index, self.graph.places)]), load(self.node))
        goals, goal = np.unique(self.plan.targets, return_inverse=True)
        bound = lookup(goal.reshape(self.plan.targets.shape), self.book.batch.cell, load(self.goal))
        return {
            "bound_for": Term(bound, [self.graph.name(node) for node in goals]),
            "at": Term(select(there, place, index(0)), names),
            "node": load(self.node),
            "next_node": select(there, load(self.node), self.head),
            "along": select(there, ZERO, -self.share_left() + 1),
            "stop": minimum(load(self.stop) + 1, self.plan.home),
            "gave_up": self.turned,
        }

    # Changing the position.

    def tell(self, pattern: str, node: Expr | None = None, only_places: bool = False) -> None:
        """Tells a diary of something, with a node's name in place of `{}`."""
        if self.book.roller.watching != "everything":
            return
        graph, text = self.graph, constant(pattern)
        if node is not None:
            text = Term(node, [pattern.format(graph.name(n)) for n in range(graph.size)])
        named = np.array([bool(name) or not only_places for name in graph.places])
        with self.code.when(TRUE if node is None else lookup(named, node)):
            self.book.narrate("journey", None, text=text)

    def stand(self) -> None:
        """Comes to a stand at `node`. On a line or network, the ground stays that of the way."""
        code = self.code
        code.store(self.standing, TRUE)
        code.store(self.step_end, load(self.distance))

    def look_about(self) -> None:
        """Takes the ground from the node."""
        graph = self.graph
        legs = np.minimum(graph.standing, len(self.legs) - 1)
        if not graph.grid:
            legs = np.full(graph.size, len(self.legs) - 1)
            for ends in (graph.tail, graph.head):
                np.minimum.at(legs, ends, graph.way)
        self.code.store(self.leg_slot, lookup(legs, load(self.node)))

    def enter(self, step: Expr) -> None:
        code = self.code
        code.store(self.step, step)
        code.store(self.leg_slot, lookup(self.plan.leg_of_step, load(self.step)))
        code.store(self.step_end, load(self.distance) + self.step_length)
        code.store(self.standing, FALSE)

    def can_reach(self, goal: Expr) -> Expr:
        return self.way_to("cost", goal) < FAR

    def make_for(self, goal: Expr) -> None:
        """Sets the goal, and turns round in the middle of a step if that is the better way."""
        code = self.code
        code.store(self.goal, goal)
        code.store(self.staying, FALSE)
        with code.apart() as standing:
            self.stand()
        with code.apart() as between, code.when(self._is_better_back(load(self.goal))):
            behind = self.step_length - (self.leg_end - load(self.distance))
            code.store(self.step_end, load(self.distance) + behind)
            code.store(self.node, self.head)
            code.store(self.step, lookup(np.maximum(self.graph.reverse, 0), load(self.step)))
        code.branch(self.is_at_node, standing, between)

    def turn_back(self) -> None:
        """A party goes on if it has no way home, or if getting there is all that it has left."""
        code, home, last = self.code, index(self.plan.home), index(self.plan.home - 1)
        assert self.gave_up
        done = load(self.stop).equals(last) & self.target(last).equals(self.target(home))
        done |= self.has_made_every_stop
        with code.when(~(self.turned | load(self.arrived) | done)), code.when(self.can_reach(home)):
            code.store(self.gave_up, TRUE)
            self.tell("turns back for {}", self.target(home))
            self.make_for(home)
            with code.when(load(self.standing)):
                code.add([self.salvage])
