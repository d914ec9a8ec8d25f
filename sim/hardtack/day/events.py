"""What may befall a party: at dawn, or each time that so many hours or miles have gone by."""

from functools import partial

from hardtack import limits
from hardtack.compiler.rolls import CHANCE_RANGE
from hardtack.compiler.terms import EPS, Source, SourceValue
from hardtack.day.context import as_number
from hardtack.day.harm import Harm
from hardtack.day.hours import MARCHING, Hours
from hardtack.errors import ScenarioError
from hardtack.files.scenario import Scenario
from hardtack.ir.grids import fixed
from hardtack.ir.values import (
    ZERO,
    Expr,
    Kind,
    Slot,
    const,
    index_slot,
    load,
    maximum,
    minimum,
)

_FIRST = const(0, Kind.INDEX)


def _chance_in(cell: Scenario, event: str) -> SourceValue:
    return SourceValue(cell.rules.events[event].chance, cell.pack.place("events", event, "chance"))


class Events:
    def __init__(self, harm: Harm, hours: Hours, arrived: Expr) -> None:
        self.harm, self.hours, self.arrived = harm, hours, arrived
        self.context, self.builder = harm.context, harm.builder
        rules = self.context.rules.events
        self.counts = {name: Slot(f"event {name}", low=0) for name in rules}
        for name in rules:
            self._check(name)
        self._timers = [Timer(self, name) for name, event in rules.items() if event.is_timed]
        self.of_the_march = self._during("march")
        self._camp_hours = Slot("hours in camp", low=0)
        """The day's hours, other than those marched, that timers have been told of."""

    def _check(self, name: str) -> None:
        event, place = self.context.rules.events[name], self.context.pack.place("events", name)
        if event.every_hours is not None and event.every_distance is not None:
            raise place.error("has both every_hours and every_distance. Keep one of them.")
        if event.every_hours is None and "during" in event.model_fields_set:
            raise place.error("has `during`, which says when hours count. Give it every_hours.")
        day = self.context.rules.day
        if "night" in event.during and day.hour != "hour" and day.night_hours is None:
            raise place.error(
                f"goes on through the night, which is not counted in hours but by the {day.hour}. "
                "Say how long it is under [day], as in night_hours = 2."
            )

    def _during(self, period: str) -> list["Timer"]:
        return [timer for timer in self._timers if period in timer.rule.during]

    def may_happen(self, name: str, attempt: Expr = _FIRST) -> Expr:
        return self.context.truth("events", name, "when", attempt=attempt)

    def come_up(self, name: str, attempt: Expr = _FIRST) -> None:
        """`attempt` is how often it has come up today."""
        context, builder = self.context, self.builder
        scope = context.scope("events", name, "chance", attempt=attempt)

        def strikes() -> Expr:
            written = [_chance_in(cell, name) for cell in context.batch.cells]
            chance = context.formula(written, scope, as_number)
            if not -EPS <= (fixed(chance) or 0) <= 1 + EPS:
                raise ScenarioError(f"{scope.where} {CHANCE_RANGE}")
            return context.roller.happens(chance, scope.but(address=f"events.{name}"))

        struck = builder.all_of([partial(self.may_happen, name, attempt), strikes])
        with builder.capture(fixed(struck) is not False) as effect:
            builder.increase(self.counts[name], 1)
            on_the_march = load(self.hours.stage).equals(MARCHING)
            with builder.when(on_the_march):
                context.narrate("tick", None, {"name": name})
            with builder.when(~on_the_march):
                context.narrate("event", None, {"name": name})
            source = Source(name, name, "events")
            self.harm.script(
                context.scope("events", name, "effect", attempt=attempt, source=source)
            )
        builder.branch(struck, effect)

    def new_day(self) -> None:
        self.builder.store(self._camp_hours, ZERO)
        for timer in self._timers:
            timer.new_day()

    def at_dawn(self) -> None:
        for name, event in self.context.rules.events.items():
            if not event.is_timed:
                self.come_up(name)

    def in_camp(self) -> None:
        """Counts the day's hours so far that were not marched: work, delays and waiting."""
        builder, hours, timers = self.builder, self.hours, self._during("work")
        if not timers:
            return
        gone = load(hours.length) - hours.all_left - load(hours.marched) - load(self._camp_hours)
        gone = builder.let("hours", maximum(gone, 0))
        builder.increase(self._camp_hours, gone)
        for timer in timers:
            timer.after(gone)

    def at_night(self) -> None:
        for timer in self._during("night"):
            timer.after(self.hours.of_night())


class Timer:
    """Counts the hours or distance since an event last came up."""

    def __init__(self, events: Events, name: str) -> None:
        self.events, self.name = events, name
        self.context, self.builder = events.context, events.builder
        self.rule = self.context.rules.events[name]
        self.in_hours = self.rule.every_hours is not None
        self.since, self._gap = Slot(f"since {name}", low=0), Slot(f"gap before {name}", low=0)
        self._today = index_slot(f"{name} today", limits.STEPS_A_MARCH)
        self._keys = "events", name, "every_hours" if self.in_hours else "every_distance"
        with self.builder.capture(possible=False) as block:
            rolls = self.context.named(*self._keys).rolls
        self._by_dice = rolls or any(each.rolls for each in block)
        """A gap that dice give stands until the event comes up. Until it is rolled, it is 0."""
        self._tick = self.builder.routine(name, self._come_up_when_due)

    def new_day(self) -> None:
        """Hours count from each dawn, unless they run through the night or no day has enough."""
        builder = self.builder
        builder.store(self._today, 0)
        if self.in_hours and "night" not in self.rule.during:
            with builder.when(load(self._gap) <= load(self.events.hours.length) + EPS):
                builder.store(self.since, ZERO)
                builder.store(self._gap, ZERO)

    def look_at_the_gap(self) -> None:
        """One that has shrunk makes the event come up at once, and only once."""
        builder, place = self.builder, self.context.pack.place(*self._keys)
        unknown = load(self._gap) <= 0 if self._by_dice else const(True)
        with builder.when(unknown), builder.counting("time today", load(self._today)) as attempt:
            gap = builder.let("gap", self.context.named(*self._keys, attempt=attempt))
            builder.refuse(~(gap > EPS), f"{place} must be above 0.")
            builder.store(self._gap, gap)
        if not self._by_dice:
            builder.store(self.since, minimum(load(self.since), load(self._gap)))

    @property
    def to_go(self) -> Expr:
        """The hours or distance before it comes up."""
        return maximum(load(self._gap) - load(self.since), 0)

    def after(self, hours: Expr) -> None:
        self.look_at_the_gap()
        self.builder.increase(self.since, hours)
        self.tick()

    def tick(self) -> None:
        self.builder.add([self._tick])

    def _come_up_when_due(self) -> None:
        builder, events = self.builder, self.events
        with builder.loop("time", limits.STEPS_A_MARCH, load(self.since) >= load(self._gap) - EPS):
            builder.store(self.since, maximum(load(self.since) - load(self._gap), 0))
            with builder.when(events.harm.roster.anyone_alive() & ~events.arrived):
                with builder.counting("time today", load(self._today)) as attempt:
                    events.come_up(self.name, attempt)
                builder.count(self._today)
                if self._by_dice:
                    builder.store(self._gap, ZERO)
                    self.look_at_the_gap()
