"""A party's way from node to node: standing at one, staying there, and taking the next step.

Scripts and the march change where the party is, or where it is bound. `go_on` then has it do
whatever follows from that without time passing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from hardtack import limits
from hardtack.compiler.arithmetic import compare, in_range
from hardtack.compiler.terms import EPS, Scope, listed
from hardtack.day.context import as_number, as_truth
from hardtack.day.hours import CAMPED, Hours
from hardtack.day.journey import OWN_RULE
from hardtack.day.places import Places
from hardtack.day.speed import LOST
from hardtack.ir.grids import fixed
from hardtack.ir.values import (
    FALSE,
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
    select,
    truth_slot,
)
from hardtack.language.dice import Dice, faces_of

STEPS_LOGGED = 64
"""The most steps of one day that a log keeps."""
WAITS = "waits"
"""What a diary says of each dawn at which a stay's `until` is false."""
_CUT_SHORT = -1
"""The last day of a stay that its `until` has ended."""
_TRIES = 6
"""A party that is sent another way this often, without moving, gets no further for now."""
_FACES = 60
"""A die that any number of a hex's sides can share evenly."""
_SIDES = np.arange(64)[:, None] >> np.arange(6) & 1
"""For each set of a hex's sides, as bits, whether it has each."""


class Travel:
    def __init__(self, places: Places, hours: Hours) -> None:
        self.places, self.hours, self.journey = places, hours, places.journey
        self.context, self.builder, self.roster = places.context, places.builder, places.roster
        self.position, self.goals = self.journey.position, self.journey.goals
        self.graph = self.position.graph
        self._last_day = Slot("last day of the stay")
        self._first_day = Slot("first day of the stay")
        self._has_set_out = truth_slot("has set out")
        self._entered = index_slot("steps today", limits.STEPS_A_MARCH)
        self._taken = index_slot("step taken", len(self.graph.head), STEPS_LOGGED)
        self.may_stray = False
        self.may_have_no_way = False
        self._go_on = self.builder.routine("go on", self._go_as_far_as_it_may)

    @property
    def may_circle(self) -> bool:
        return bool(self.goals.detours) or self.journey.router.chooses_again or self.may_stray

    # The day, in order.

    def break_camp(self) -> None:
        builder, journey = self.builder, self.journey
        for slot in (self._entered, journey.camped, journey.stay_ended):
            builder.store(slot, 0)
        self.places.new_day()
        journey.speed.reckon()
        with builder.when(load(self.context.day).equals(1)):
            self._heading()
            journey.narrate_expedition()
            journey.take_up_stop()
            self.go_on()
        if waits := [n for n, stop in enumerate(self.goals.stops) if stop.until is not None]:
            with builder.when(journey.staying):
                self._heading()
                builder.switch(load(journey.stop), {n: partial(self._test_until, n) for n in waits})
                self.go_on()
        if journey.router.chooses_again:
            self._heading()
            journey.choose_again()
            self.go_on()
        self.face_its_first_way()

    def face_its_first_way(self) -> None:
        """Until it sets out, it has underfoot the way that it would now leave by."""
        if self.context.party.has_plan and not self.graph.grid:
            with self.builder.when(~load(self._has_set_out)):
                self._face(self._first_goal_elsewhere)

    def _test_until(self, stop: int) -> None:
        with self.builder.when(self.goals.formula(stop, "until").truth):
            self.places.take_the_rest(stop)
            self.builder.store(self._last_day, _CUT_SHORT)
        if self.context.roller.has_diary:
            with self.builder.when(~load(self._last_day).equals(_CUT_SHORT)):
                self.journey.narrate(WAITS)

    @property
    def _first_goal_elsewhere(self) -> Expr:
        """From the stop that has come up on, or else home."""
        nodes, home = self.goals.nodes[:, : self.goals.home + 1], self.goals.home
        elsewhere = np.where(nodes != nodes[:, home, None], np.arange(home + 1), home)
        first = np.minimum.accumulate(elsewhere[:, ::-1], axis=1)[:, ::-1]
        return lookup(first.copy(), self.context.batch.cell, load(self.journey.stop))

    def _face(self, goal: Expr) -> None:
        """For a party at a node, has the way to a goal underfoot."""
        there = load(self.position.node).equals(self.goals.node(goal))
        with self.builder.when(~there & self.journey.navigator.can_reach(goal)):
            self.position.face(self.journey.navigator.step_toward(goal))

    @contextmanager
    def facing_its_way(self) -> Iterator[None]:
        """A party that wakes at a junction meaning to turn back has its dawn on the way home."""
        builder, position = self.builder, self.position
        slots = position.leg, position.leg_behind
        if self.graph.grid or not self.journey.has_own_rule:
            yield
            return
        ground = [builder.let("ground", load(slot)) for slot in slots]
        tests = partial(self._gives_up, narrated=False), self.journey.would_turn_back
        with builder.when(load(position.at_node)), builder.when(builder.all_of(tests)):
            self._face(index(self.goals.home))
        yield
        for slot, before in zip(slots, ground, strict=True):
            builder.store(slot, before)

    def _gives_up(self, narrated: bool = True) -> Expr:
        """The party's `turn_back`, which is not tested once it is bound for home."""
        context, goals = self.context, self.goals
        homeward = goals.node(load(self.journey.goal)).equals(goals.node(index(goals.home)))
        scope = Scope(context.place("turn_back"), address="turn_back", narrated=narrated)
        rule = partial(context.formula, context.written("turn_back"), scope, as_truth)
        return self.builder.all_of([lambda: ~homeward & self.roster.anyone_alive(), rule])

    def decide_where_to_go(self) -> None:
        """Tests `turn_back` and acts on any steering by dawn's scripts, just before orders."""
        if self.journey.has_own_rule:
            with self.builder.when(self._gives_up()):
                self._heading()
                self.journey.turn_back(OWN_RULE)
        self.follow_scripts()
        if self.journey.router.chooses_again:
            self.face_its_first_way()

    def spend_the_day(self) -> None:
        """Each day of a stay but the one on which it began."""
        is_later = number(load(self.context.day)) > load(self._first_day)
        with self.builder.when(self.journey.staying & is_later):
            self._note_progress()
            self.places.each_day()
        if self.places.has_daily_scripts:
            self.follow_scripts()

    def _note_progress(self) -> None:
        if campaign := self.journey.campaign:
            home = self.goals.node(index(self.goals.home))
            campaign.note_progress(is_away=~load(self.position.node).equals(home))

    def make_camp(self) -> None:
        """The last thing before dusk. A stay whose last day this is ends."""
        builder, journey = self.builder, self.journey
        if journey.headway:  # it is not saved up through a halt, though a camp cancels no setback
            with builder.when(journey.halted | load(journey.blocked)):
                setback = minimum(load(journey.headway), 0)
                builder.store(journey.headway, select(journey.staying, ZERO, setback))
        builder.store(self.hours.stage, CAMPED)
        if self.goals.has_stays or journey.may_change_its_way:
            self.go_on()

    def follow_scripts(self) -> None:
        if self.journey.may_change_its_way:
            position = self.position
            is_there = position.at_node if self.places.can_be_salvaged else position.standing
            with self.builder.when(load(is_there)):
                self._heading()
                self.go_on()

    def follow_steering(self) -> None:
        """After scripts that can give the party another goal, but nothing else to act on."""
        if not {"head_for", "turn_back"}.isdisjoint(self.journey.steered_by):
            self.follow_scripts()

    def _heading(self) -> None:
        """Keeps a diary from putting what follows down to the last script."""
        self.context.narrate("script", None, {"name": "journey"})

    def taken_today(self, keep: Callable[[Expr], None]) -> None:
        """Builds something for each step that the party entered today."""
        builder = self.builder
        more = builder.variable("more", load(self._entered) > 0, 0, 1)
        with builder.loop("step", STEPS_LOGGED, load(more)) as turn:
            keep(load(self._taken, turn))
            builder.store(more, turn + 1 < load(self._entered))

    # At a node.

    def cross(self) -> None:
        """Reaches the end of its step, unless it is standing already, and goes on from there."""
        position = self.position
        with self.builder.when(~load(position.standing)):
            is_one_way = not (self.context.party.has_plan or self.journey.may_change_its_way)
            if self.graph.kind == "line" and is_one_way:
                legs = enumerate(position.geography.legs, 1)
                titles = listed([leg.name or f"leg {n}" for n, leg in legs], load(position.leg))
                self.context.narrate("leg", None, name=titles)
            else:
                self.journey.narrate("reaches {}", load(position.ahead), self.graph.kind == "line")
            position.arrive()
            self.places.arrive()
        self.go_on()

    def go_on(self) -> None:
        self.builder.add([self._go_on])

    def _go_as_far_as_it_may(self) -> None:
        builder, tries = self.builder, _TRIES if self.journey.may_change_its_way else 1
        going = builder.variable("going", TRUE, 0, 1)
        with builder.loop("try", tries, load(self.position.standing) & load(going)):
            self.places.salvage()
            self._attend_to_goals()
            tests = [lambda: self._may_leave, self.roster.anyone_alive, self._has_a_way]
            builder.store(going, builder.all_of(tests))
            with builder.when(load(going)):
                self._leave()
        with builder.when(load(self.position.at_node)):  # its step may also be the first one home
            self.places.salvage()

    def _attend_to_goals(self) -> None:
        """Does what the party came for, at each goal in turn that is where it stands."""
        builder, journey, goals = self.builder, self.journey, self.goals
        today = number(load(self.context.day))
        is_dark, last_day = load(self.hours.stage).equals(CAMPED), load(self._last_day)
        over = (is_dark & compare(today, ">=", last_day)) | last_day.equals(_CUT_SHORT)
        free = ~journey.staying | over
        is_a_stop = load(journey.goal) < goals.home if journey.may_change_its_way else TRUE
        turns = goals.home + (2 if journey.may_change_its_way else 0)
        turns *= journey.campaign.most if journey.campaign else 1
        with builder.loop("goal", turns, journey.is_there & ~load(journey.arrived) & free):
            with builder.capture() as stopping:
                with builder.when(~journey.staying), builder.when(self.roster.anyone_alive()):
                    self.face_its_first_way()
                    cases = {stop: partial(self._make_stop, stop) for stop in range(goals.home)}
                    builder.switch(load(journey.stop), cases)
                with builder.when(free):
                    ends_tonight = journey.staying & is_dark
                    builder.store(journey.stay_ended, load(journey.stay_ended) | ends_tonight)
                    builder.store(journey.in_stay, FALSE)
                    self._note_progress()
                    builder.count(journey.stop)
                    journey.take_up_stop()
            with builder.capture() as otherwise:
                is_home = load(journey.goal).equals(goals.home)
                at_home = builder.captured(journey.get_home)
                builder.branch(is_home, at_home, builder.captured(self._resume))
            builder.branch(is_a_stop, stopping, otherwise)

    def _resume(self) -> None:
        """At the end of a detour."""
        self.builder.store(self.journey.arrived, self.journey.has_made_every_stop)
        self.builder.store(self.journey.goal, self.journey.resumed)

    def _make_stop(self, stop: int) -> None:
        builder = self.builder
        self.places.do_business(stop)
        if self.journey.campaign:
            self.journey.campaign.note_stop(stop)
        if (written := self.goals.stops[stop]).stays:
            days, today = const(limits.DAYS), number(load(self.context.day))
            if written.stay is not None:
                problem = f"{self.context.place('journey', stop, 'stay')} is negative"
                days = in_range(builder, self.goals.formula(stop, "stay").number, problem)
            builder.store(self._first_day, today)
            builder.store(self._last_day, today + days)
            builder.store(self.journey.in_stay, TRUE)

    # Taking a step.

    @property
    def _is_held(self) -> Expr:
        """On a line or network, a party that makes camp at a place is on its next way already."""
        journey = self.journey
        return journey.halted if self.graph.grid else load(journey.arrived) | journey.staying

    @property
    def _may_leave(self) -> Expr:
        """On a map the party stays in its hex until it has time to leave it."""
        if not self.graph.grid:
            return ~self._is_held
        headway, hours = self.journey.headway, self.hours
        has_time = (load(hours.left) > EPS) | (load(headway) > EPS if headway else FALSE)
        return hours.is_marching & has_time & ~self._is_held

    def _has_a_way(self) -> Expr:
        """A detour may lead where no way goes on. On a map, nobody enters a hex that is shut."""
        journey, goal = self.journey, load(self.journey.goal)
        tests: list[Callable[[], Expr]] = []
        if self.goals.detours:
            tests.append(partial(journey.navigator.can_reach, goal))
        if self.graph.grid and journey.router.chooses_again:
            tests.append(
                lambda: ~journey.router.forecast.is_shut(journey.navigator.step_toward(goal))
            )
        self.may_have_no_way = bool(tests)
        return self.builder.all_of(tests)

    def _leave(self) -> None:
        builder, journey = self.builder, self.journey
        with builder.capture() as leaving, builder.counting("step", load(self._entered)) as nth:
            with builder.when(TRUE if self.graph.grid else load(self._has_set_out)):
                scripts = builder.captured(partial(self._scripts, "leave", nth))
                builder.add(scripts)
            unchanged = [lambda: ~(self._is_held | journey.is_there), self._has_a_way]
            with builder.when(builder.all_of(unchanged if any(s.writes for s in scripts) else [])):
                self._enter(self._next_step(nth))
                self._scripts("enter", nth)
                journey.choose_again()
        if self.may_circle:
            journey.laps.note_node()
        builder.add(leaving)

    def _scripts(self, section: str, attempt: Expr) -> None:
        for scope in self.context.section(section, attempt=attempt):
            self.places.harm.script(scope)

    def _enter(self, step: Expr) -> None:
        builder = self.builder
        self.journey.enter(step)
        builder.store(self._has_set_out, TRUE)
        with builder.each("steps so far", minimum(load(self._entered), STEPS_LOGGED - 1)) as count:
            builder.store(self._taken, load(self.position.step), count)
        builder.count(self._entered)

    def _next_step(self, attempt: Expr) -> Expr:
        builder, journey = self.builder, self.journey
        right = journey.navigator.step_toward(load(journey.goal))
        if not self.graph.grid or fixed(strays := self._strays(attempt)) is False:
            return right
        self.may_stray = True
        step = builder.variable("step", right, 0, self.position.step.high)
        with builder.when(strays):
            builder.store(journey.astray, FALSE)
            builder.store(step, self._wrong_step(load(step), attempt))
            journey.narrate("strays toward {}", lookup(self.graph.head, load(step)))
        return load(step)

    def _strays(self, attempt: Expr) -> Expr:
        context, journey = self.context, self.journey
        sent = load(journey.astray) if "stray" in journey.steered_by else FALSE
        if LOST not in context.rules.march:
            return sent
        scope = context.scope("march", LOST, attempt=attempt)
        wrong = -minimum(context.rule(scope, as_number), 1) + 1
        return sent | context.roller.happens(wrong, scope.but(address="strays"))

    def _wrong_step(self, right: Expr, attempt: Expr) -> Expr:
        """Any other step out of the hex, each as likely, from which the party can come back."""
        assert self.graph.grid
        router, node, exits = self.journey.router, load(self.position.node), self.graph.grid.exits
        sides = self.builder.let("sides", router.open_sides(router.table(), node))
        count, in_order = _SIDES.sum(axis=1), np.argsort(-_SIDES, axis=1, kind="stable")
        others = np.maximum(count - 1, 0)[:, None]
        scope = Scope(self.context.place(), address="strays/where", attempt=attempt)
        face = self.context.roller.face(faces_of(Dice(1, _FACES)), scope)

        def step_across(nth: np.ndarray, *at: Expr) -> Expr:
            side = lookup(np.take_along_axis(in_order, nth, axis=1), sides, *at)
            return lookup(np.maximum(exits, 0), node, side)

        picked = self.builder.let("picked", step_across(np.arange(_FACES) * others // _FACES, face))
        # The last side stands in for the right one, if that is drawn.
        picked = select(picked.equals(right), step_across(others, index(0)), picked)
        return select(lookup(count <= 1, sides), right, picked)
