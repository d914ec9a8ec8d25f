"""Where a party is bound, and the ways in which rules change its mind."""

from collections.abc import Collection
from functools import cached_property, partial

import numpy as np

from hardtack.compiler.terms import EPS, Source, Term, constant
from hardtack.day.goals import Goals
from hardtack.day.hours import Hours
from hardtack.day.laps import Laps
from hardtack.day.markers import Markers
from hardtack.day.navigator import Navigator
from hardtack.day.router import Router
from hardtack.day.routing_table import DISTANCE
from hardtack.day.speed import Speed
from hardtack.day.supplies import Supplies
from hardtack.ir.statements import Call
from hardtack.ir.values import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    index,
    index_slot,
    load,
    lookup,
    minimum,
    number,
    select,
    truth_slot,
)

OWN_RULE = Source("turn_back", "turn_back", "dawn")
"""The cause of a retreat that the party's own `turn_back` began."""


class Journey:
    """A party makes for its `goal`, which is its next `stop` unless it has been diverted."""

    def __init__(
        self,
        supplies: Supplies,
        markers: Markers,
        goals: Goals,
        steered_by: Collection[str],
    ) -> None:
        """`steered_by` has the names by which scripts may steer it, such as `make_camp`."""
        position, hours = supplies.roster.position, supplies.hours
        self.position, self.goals, self.steered_by = position, goals, steered_by
        self.context, self.builder = position.context, position.builder
        self.graph, self.campaign = position.graph, goals.campaign
        self.navigator = Navigator(supplies, markers, goals)
        self.is_steered = False
        """Whether any of those lines can run."""
        self.stop = index_slot("stop", goals.home + 1)
        self.goal = index_slot("goal", goals.nodes.shape[1])
        self.arrived = truth_slot("arrived")
        """Whether the trip has come to its end, which for a party that gave up is its home."""
        self.gave_up = truth_slot("gave up")
        self.gave_up_by: dict[str, tuple[str, Slot]] = {}
        """The section of each script or event that can make it give up, and whether it did."""
        self.in_stay, self.stay_ended = truth_slot("in a stay"), truth_slot("stay ended today")
        self.camped, self.astray = truth_slot("camped"), truth_slot("astray")
        self.headway = Slot("headway") if "headway" in steered_by else None
        """Ground that scripts have gained or lost, and that the march has yet to allow for."""
        self.blocked = truth_slot("blocked")
        """Whether its way was barred when it last tried to march."""
        self._chosen_by = index_slot("table that the step was chosen by", 1 << 22)
        self.laps = Laps(self.position)
        self._declare_names(hours)

    def _declare_names(self, hours: Hours) -> None:
        self.context.symbols.provide(
            leg=lambda: number(load(self.stop if self.graph.grid else self.position.leg)) + 1,
            expedition=lambda: self.campaign.number if self.campaign else ONE,
            staying=lambda: self.staying | load(self.stay_ended) if self.goals.has_stays else FALSE,
            blocked=lambda: load(self.blocked),
        )
        self.context.symbols.provide("Write turn_back = true.", gave_up=lambda: self.turned)
        self.context.symbols.provide(
            "To stop for the day, write make_camp = true.",
            in_camp=lambda: self.staying | hours.is_lost_day | hours.is_at_long_work,
        )

    @property
    def speed(self) -> Speed:
        return self.navigator.speed

    @property
    def router(self) -> Router:
        return self.navigator.router

    # What follows from the state.

    @property
    def has_own_rule(self) -> bool:
        """Whether the party's key `turn_back` is in force."""
        return self.context.party.turn_back is not None and not self.goals.geography.is_endless

    @property
    def may_turn_back(self) -> bool:
        return self.has_own_rule or not {"turn_back", "end_trip"}.isdisjoint(self.steered_by)

    @property
    def may_change_its_way(self) -> bool:
        return self.may_turn_back or bool(self.goals.detours) or self.router.chooses_again

    @property
    def is_more_than_a_march(self) -> bool:
        """Whether there is more to say of where it is than how far it is along a line."""
        trip, party = self.context.scenario.trip, self.context.party
        return bool(party.has_plan or trip.places or self.is_steered or self.graph.kind != "line")

    @property
    def turned(self) -> Expr:
        """Whether it has turned back."""
        return load(self.gave_up) if self.may_turn_back else FALSE

    @property
    def has_failed(self) -> Expr:
        """For a trip that is over, whether it ended by turning back."""
        is_futile = self.campaign.came_to_nothing if self.campaign and self.may_turn_back else FALSE
        return self.turned | is_futile

    @property
    def staying(self) -> Expr:
        return load(self.in_stay) if self.goals.has_stays else FALSE

    @property
    def halted(self) -> Expr:
        """Whether the party will march no further today."""
        camped = load(self.camped) if "make_camp" in self.steered_by else FALSE
        return load(self.arrived) | self.staying | camped

    @property
    def is_there(self) -> Expr:
        """For a party at a node, whether that is its goal."""
        return load(self.position.node).equals(self.goals.node(load(self.goal)))

    @property
    def has_made_every_stop(self) -> Expr:
        return load(self.stop).equals(self.goals.home) & ~self.turned

    @property
    def resumed(self) -> Expr:
        """The goal that follows a detour."""
        return select(self.turned, index(self.goals.home), load(self.stop))

    @property
    def is_circling(self) -> Expr:
        return self.laps.is_circling & ~load(self.arrived)

    @cached_property
    def length(self) -> float:
        """About how far the party means to go, at most."""
        tables = dict.fromkeys(self.router.usual_tables)
        times = self.campaign.most if self.campaign else 1
        return max(times * max(sum(table.hops(DISTANCE)) for table in tables), EPS)

    def whereabouts(self) -> dict[str, Term | Expr]:
        """The columns that the day log has if the journey `is_more_than_a_march`."""
        position, goals, there = self.position, self.goals, load(self.position.at_node)
        nodes, which = np.unique(goals.nodes, return_inverse=True)
        bound = lookup(which.reshape(goals.nodes.shape), self.context.batch.cell, load(self.goal))
        return {
            "bound_for": Term(bound, [self.graph.name(node) for node in nodes]),
            "at": position.place_names(),
            "node": load(position.node),
            "next_node": select(there, load(position.node), load(position.ahead)),
            "along": select(there, ZERO, -(position.left_of_step / position.step_length) + 1),
            "stop": minimum(load(self.stop) + 1, goals.home),
            "gave_up": self.turned,
            **({"expedition": load(self.campaign.expedition) + 1} if self.campaign else {}),
        }

    def narrate(self, pattern: str, node: Expr | None = None, only_places: bool = False) -> None:
        """Tells a diary of something, with a node's name in place of `{}`."""
        if not self.context.roller.has_diary:
            return
        graph, text = self.graph, constant(pattern)
        if node is not None:
            text = Term(node, [pattern.format(graph.name(n)) for n in range(graph.size)])
        named = np.array([bool(name) or not only_places for name in graph.places])
        with self.builder.when(TRUE if node is None else lookup(named, node)):
            self.context.narrate("journey", None, text=text)

    # Changing its mind. The party acts on that when it next comes to `Travel.go_on`.

    @cached_property
    def _next_stop(self) -> Call:
        return self.builder.routine("next stop", self._find_next_stop)

    def take_up_stop(self) -> None:
        """Makes the first stop from `stop` on that is not skipped the goal, or else arrives."""
        self.builder.add([self._next_stop])

    def _find_next_stop(self) -> None:
        builder, goals, campaign = self.builder, self.goals, self.campaign
        going = builder.variable("going", TRUE, 0, 1)
        with builder.loop("expedition", campaign.most if campaign else 1, load(going)):
            self._skip_forks()
            builder.store(going, FALSE)
            if campaign:
                is_made = load(self.stop).equals(goals.home) & ~load(self.arrived)
                with builder.when(is_made), builder.when(~campaign.is_over()):
                    campaign.begin_the_next(load(self.position.distance))
                    self.narrate_expedition()
                    builder.store(self.stop, 0)
                    builder.store(going, TRUE)
        builder.store(self.goal, load(self.stop))
        builder.store(self.arrived, load(self.arrived) | load(self.stop).equals(goals.home))
        self.laps.reset()

    def narrate_expedition(self) -> None:
        if self.campaign:
            texts = [f"begins expedition {n + 1}" for n in range(self.campaign.most)]
            self.context.narrate("journey", None, text=Term(load(self.campaign.expedition), texts))

    def _skip_forks(self) -> None:
        builder, goals = self.builder, self.goals
        for stop in range(goals.home):
            with builder.when(load(self.stop).equals(stop)):
                wanted = goals.formula(stop, "when").truth
                if self.router.may_be_cut_off(stop):
                    wanted = builder.let("wanted", wanted) & self.navigator.can_reach(index(stop))
                with builder.when(~wanted):
                    self.narrate("skips {}", goals.node(index(stop)))
                    builder.store(self.stop, stop + 1)

    def get_home(self) -> None:
        """Ends a retreat, and with it the trip. In a campaign the last stop is made, if here."""
        builder, goals = self.builder, self.goals
        if not self.campaign:
            builder.store(self.arrived, TRUE)
            return
        builder.store(self.gave_up, FALSE)
        builder.store(self.stop, self._stop_at_home)
        builder.store(self.goal, load(self.stop))
        with builder.when(~goals.ends_at_home):
            self.take_up_stop()

    @property
    def _stop_at_home(self) -> Expr:
        """The last stop, if that is at home, or else `home`."""
        goals = self.goals
        return select(goals.ends_at_home, index(goals.home - 1), index(goals.home))

    @property
    def stop_due(self) -> Expr:
        """The stop that the party will make on reaching its goal, or else `home`."""
        goal = minimum(load(self.goal), self.goals.home)
        if not self.campaign:
            return goal
        return select(load(self.goal).equals(self.goals.home), self._stop_at_home, goal)

    def make_for(self, goal: Expr) -> None:
        """Sets the goal, and turns round in the middle of a step if that is the better way."""
        self.builder.store(self.goal, goal)
        self.builder.store(self.in_stay, FALSE)
        self._take_the_better_way()

    def _take_the_better_way(self, narrated: bool = False) -> None:
        """At a node, a step that it has entered is not entered again if it is still the best."""
        builder, position = self.builder, self.position
        with builder.capture() as at_a_node:
            is_best = self.navigator.step_toward(load(self.goal)).equals(load(position.step))
            with builder.when(self.is_there | ~is_best):
                position.stand()
        between = builder.captured(partial(self._turn_round_if_better, narrated))
        builder.branch(load(position.at_node), at_a_node, between)

    def _turn_round_if_better(self, narrated: bool) -> None:
        with self.builder.when(self.navigator.is_better_back(load(self.goal))):
            self.position.turn_round()
            self.laps.note_node()
            if narrated:
                self.narrate("turns round for {}, to go another way", load(self.position.ahead))

    def enter(self, step: Expr) -> None:
        self.position.enter(step)
        if self.router.chooses_again:
            self.builder.store(self._chosen_by, self.router.table())

    @cached_property
    def _reconsider(self) -> Call:
        builder, position = self.builder, self.position

        def build() -> None:
            table = self.router.table()
            with builder.when(~(load(position.standing) | table.equals(load(self._chosen_by)))):
                builder.store(self._chosen_by, table)
                self._take_the_better_way(narrated=True)

        return builder.routine("choose again", build)

    def choose_again(self) -> None:
        """Gives up its step for a better way, if the speeds that it foresees have changed."""
        if self.router.chooses_again:
            self.builder.add([self._reconsider])

    @property
    def has_only_home_left(self) -> Expr:
        is_last = load(self.stop).equals(self.goals.home - 1)
        return (is_last & self.goals.ends_at_home) | self.has_made_every_stop

    def would_turn_back(self) -> Expr:
        """A party goes on if it has no way home, or if getting there is all that it has left."""
        free = ~(self.turned | load(self.arrived) | self.has_only_home_left)
        return self.builder.all_of(
            [lambda: free, partial(self.navigator.can_reach, index(self.goals.home))]
        )

    def turn_back(self, source: Source) -> None:
        home = index(self.goals.home)
        with self.builder.when(self.would_turn_back()):
            if self.campaign:
                self.campaign.note_retreat()
                self.builder.store(self.gave_up, TRUE)
            else:
                self.give_up(source)
            self.narrate("turns back for {}", self.goals.node(home))
            self.make_for(home)

    def give_up(self, source: Source) -> None:
        if self.builder.live:
            slot = truth_slot(f"gave up by {source.cause}")
            _, by_this = self.gave_up_by.setdefault(source.cause, (source.section, slot))
            first = TRUE if self.campaign else ~load(self.gave_up)
            self.builder.store(by_this, load(by_this) | first)
        self.builder.store(self.gave_up, TRUE)
