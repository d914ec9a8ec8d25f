"""The march: the ground that the party covers in the hours that it has."""

from hardtack import limits
from hardtack.compiler.terms import EPS
from hardtack.day.events import Events
from hardtack.day.overload import Overload
from hardtack.day.supplies import DRIFT, Supplies
from hardtack.day.travel import Travel
from hardtack.ir.grids import fixed
from hardtack.ir.values import (
    FALSE,
    TRUE,
    ZERO,
    Expr,
    Slot,
    load,
    lookup,
    maximum,
    minimum,
    select,
    truth_slot,
)


class March:
    """Its routines are built once, and called for the ordinary march and for any overtime."""

    def __init__(self, supplies: Supplies, travel: Travel, events: Events) -> None:
        self.supplies, self.travel, self.timers = supplies, travel, events.of_the_march
        self.context, self.builder = supplies.context, supplies.builder
        self.roster, self.overload = supplies.roster, Overload(supplies)
        self.hours, self.journey, self.position = travel.hours, travel.journey, travel.position
        self.hourly = Slot("distance an hour", low=0)
        self._stopped, self._barred = truth_slot("cannot move"), truth_slot("way barred")
        self.may_be_blocked = travel.may_have_no_way
        self._outset = {
            slot: Slot(f"{slot.name} at the outset", low=slot.low)
            for slot in (self.hours.left, self.hours.marched, self.position.distance)
        }
        self._ended_in_a_stay = truth_slot("march ended in a stay")
        """The day's other hours are then idle, even if an event among them ends the stay."""
        self._lighten = self.builder.routine("lighten", self._shed)
        self._speed = self.builder.routine("speed", self._work_out_speed)
        self._walk = self.builder.routine("walk", self._cover_ground)

    @property
    def is_limited_by_load(self) -> bool:
        return any(stock.amount in self._lighten.writes for stock in self.supplies.stocks.values())

    @property
    def may_go_on(self) -> Expr:
        """After a march, whether the party is free to march for more hours."""
        return ~(self.journey.halted | load(self._ended_in_a_stay) | self.hours.are_owed)

    def can_move(self, hours: Expr) -> Expr:
        """Whether a march of some hours would take it anywhere, as things now stand."""
        journey, position = self.journey, self.position
        seen, has_a_way = dict(self.hours.as_if(hours, load(self.hours.marched))), TRUE
        if position.graph.grid or journey.may_change_its_way:
            has_a_way = ~load(position.at_node) | journey.navigator.can_reach(load(journey.goal))
            seen |= self._ground_ahead()
        return has_a_way & ~journey.speed.is_stopped(seen, by_headway=bool(journey.headway))

    def _ground_ahead(self) -> dict[Expr, Expr]:
        """What to put in a formula for it to see the next step's ground, if at a node."""
        journey, position = self.journey, self.position
        step = self.builder.let("next step", journey.navigator.step_toward(load(journey.goal)))
        return {
            load(slot): select(load(position.at_node), lookup(by_step, step), load(slot))
            for slot, by_step in position.ground_of_steps().items()
            if slot is not position.place
        }

    def lighten(self) -> None:
        self.builder.add([self._lighten])

    def set_out(self) -> None:
        """Works out `hourly` for a march of the hours left."""
        self.hours.cap_the_march()
        for slot, copy in self._outset.items():
            self.builder.store(copy, load(slot))
        self.journey.choose_again()
        self.journey.speed.reckon()
        self.builder.add([self._speed])

    def walk(self) -> None:
        """Marches for the hours left, starting at the speed `hourly`."""
        self.builder.add([self._walk])

    def _shed(self) -> None:
        with self.builder.when((load(self.hours.left) > EPS) & ~self.journey.halted):
            self.overload.shed()

    def _work_out_speed(self) -> None:
        """The factors see time and distance as at the outset, wherever legs happen to end."""
        builder, journey = self.builder, self.journey
        left, marched, distance = map(load, self._outset.values())
        seen = {**self.hours.as_if(left, marched), load(self.position.distance): distance}
        speed, stopped, barred = journey.speed.hourly(seen, by_headway=bool(journey.headway))
        builder.store(self.hourly, select(journey.halted, ZERO, speed))
        builder.store(self._stopped, stopped)
        builder.store(self._barred, barred)
        self.may_be_blocked |= fixed(barred) is not False
        if self.context.roller.has_diary:
            # On a map, the hex that a party stands in has no say in how fast it leaves.
            is_under_way = ~load(self.position.standing) if self.position.graph.grid else TRUE
            with builder.when((load(self.hours.left) > EPS) & ~journey.halted & is_under_way):
                journey.speed.narrate(seen, bool(journey.headway), only_stops=load(self._stopped))

    def _cover_ground(self) -> None:
        builder, journey, left = self.builder, self.journey, load(self.hours.left)
        tries = builder.let("tries", (left > EPS) | journey.halted)
        going = builder.variable("going", self.roster.anyone_alive(), 0, 1)
        with builder.loop("stretch", limits.STEPS_A_MARCH, load(going) & ~journey.halted):
            builder.store(going, FALSE)
            self._advance(going)
        builder.refuse(
            load(going) & ~journey.halted,
            f"{self.context.place()} takes more than {limits.STEPS_A_MARCH:,} steps or rolls in "
            "one march, which is the limit. Check its pace, and how often events come up.",
        )
        if self.may_be_blocked:
            with builder.when(tries):
                self._note_if_blocked()
        builder.store(self._ended_in_a_stay, journey.staying)
        self.hours.end_the_march()

    def _note_if_blocked(self) -> None:
        builder, journey = self.builder, self.journey
        wants_to = (load(self.hours.left) > EPS) & ~journey.halted & self.roster.anyone_alive()
        builder.store(journey.blocked, wants_to & self._is_held_up)
        with builder.when(load(journey.blocked)):
            if self.context.roller.has_diary and self.position.graph.grid:
                # It stands short of a hex that is shut, and so has not met that hex's factors.
                has_a_way = journey.navigator.can_reach(load(journey.goal))
                with builder.when(load(self.position.standing) & has_a_way):
                    ahead = self._ground_ahead()
                    journey.speed.narrate(ahead, bool(journey.headway), only_stops=TRUE)
            journey.narrate("finds no way on")

    def _advance(self, going: Slot) -> None:
        """Marches until the hours run out, the step ends, or an event comes up."""
        builder, position, left = self.builder, self.position, self.hours.left
        hourly, headway = load(self.hourly), self.journey.headway
        start, end = builder.let("start", load(position.distance)), load(position.step_end)
        for timer in self.timers:
            timer.look_at_the_gap()
        span, given = self._until_an_event()
        covered, needed = span * hourly, end - start
        if headway:
            covered, needed = self._with_headway(headway, given, covered, needed)
        crosses = builder.let("crosses", start + covered >= end - maximum(end * DRIFT, EPS))
        taken = select(crosses, minimum(needed / maximum(hourly, EPS), load(left)), span)
        taken = builder.let("taken", taken)
        reached = builder.let("reached", select(crosses, end, start + maximum(covered, 0)))
        marched = builder.let("marched", select(load(self._stopped), ZERO, taken))
        builder.increase(self.hours.marched, marched)
        position.move_to(reached)
        if self.timers:
            builder.store(left, load(left) - marched)
            for timer in self.timers:
                builder.increase(timer.since, marched if timer.in_hours else reached - start)
            for timer in self.timers:
                timer.tick()
            crosses = load(position.distance) >= end
            if headway:
                crosses &= load(position.standing) | (load(headway) >= -EPS)

        def march_on() -> None:
            self.lighten()
            self.journey.choose_again()
            builder.add([self._speed])
            builder.store(going, TRUE)

        with builder.capture() as crossing:
            if not self.timers:
                builder.store(left, load(left) - taken)
            self.travel.cross()
            with builder.when(~load(position.standing)), builder.when(self.roster.anyone_alive()):
                march_on()
        more: Expr = FALSE
        if self.timers:  # it may have stopped short only for an event
            more = (load(left) > EPS) & ~load(self._stopped)
            if headway:
                more |= (load(headway) > EPS) & ~load(self._barred)
        with (
            builder.capture() as stopping,
            builder.when(more),
            builder.when(self.roster.anyone_alive()),
        ):
            march_on()
        builder.branch(crosses, crossing, stopping)

    @property
    def _is_held_up(self) -> Expr:
        return load(self.position.standing) | load(self._barred)

    def _until_an_event(self) -> tuple[Expr, Expr]:
        """The hours and the headway that take the party no further than where an event is due."""
        builder, headway = self.builder, self.journey.headway
        span: Expr = load(self.hours.left)
        given = select(self._is_held_up, ZERO, load(headway)) if headway else ZERO
        for timer in self.timers:
            hours = timer.to_go
            if not timer.in_hours:
                given = minimum(given, timer.to_go) if headway else given
                beyond = timer.to_go - maximum(given, 0) if headway else timer.to_go
                hours = beyond / maximum(load(self.hourly), EPS)
            span = builder.let("span", minimum(span, hours))
        return span, builder.let("given", given)

    def _with_headway(
        self, headway: Slot, given: Expr, covered: Expr, needed: Expr
    ) -> tuple[Expr, Expr]:
        """The ground covered and still needed, once what scripts gave or took is allowed for."""
        builder = self.builder
        covered, length = builder.let("covered", covered + given), needed
        needed = builder.let("needed", length - given)
        spare = select(covered >= length, maximum(-needed, 0), minimum(covered, 0))
        builder.increase(headway, spare - given)
        return covered, maximum(needed, 0)
