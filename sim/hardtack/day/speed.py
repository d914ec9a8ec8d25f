"""The factors of `[march]`, compiled once. The march multiplies them, and so does its forecast."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from hardtack.compiler.arithmetic import calculate, compare, in_range
from hardtack.compiler.terms import Scope
from hardtack.day.context import as_number
from hardtack.day.markers import Markers
from hardtack.day.supplies import Supplies
from hardtack.ir.grids import fixed
from hardtack.ir.substitution import Computation
from hardtack.ir.values import FALSE, Expr, Slot, const, folded, index, load, select
from hardtack.language.mentions import leading_from, mentions

LOST = "lost"
"""The factor that, on a map, is the chance of taking the right step. A lost party still marches."""
_OF_THE_MEMBERS = "condition"
_OF_THE_GROUND = {"terrain", "from_terrain", "water", "road", "tags"}


def _can_stop(name: str, factor: Computation, by_headway: bool) -> bool:
    unused = by_headway and fixed(factor.value) == 0
    return name != LOST and not unused and factor.value.low <= 0


class Speed:
    def __init__(self, supplies: Supplies, markers: Markers) -> None:
        self.supplies, self._markers = supplies, markers
        self.position, self.hours = supplies.roster.position, supplies.hours
        self.context, self.builder = supplies.context, supplies.builder
        self.is_compiling = False
        self._reckonings: dict[str, tuple[Slot, Callable[[], Expr]]] = {}

    def as_last_reckoned(self, name: str, build: Callable[[], Expr]) -> Expr:
        """What factors see of a name such as `days_home`, which itself goes by the factors."""
        slot, _ = self._reckonings.setdefault(name, (Slot(name, low=0), build))
        return load(slot)

    def reckon(self) -> None:
        """Brings those names up to date."""
        for slot, build in self._reckonings.values():
            self.builder.store(slot, build())

    def computed(self, build: Callable[[], Expr], possible: bool = True) -> Computation:
        was_compiling, self.is_compiling = self.is_compiling, True
        try:
            with self.builder.capture() as block:
                self.builder.live = possible  # whatever the code that first asks for it
                value = build()
        finally:
            self.is_compiling = was_compiling
        return Computation(tuple(block), value)

    @cached_property
    def factors(self) -> dict[str, Computation]:
        names = [n for n in self.context.rules.march if n != LOST or not self.position.graph.grid]
        return {name: self.factor(partial(self.context.number, "march", name)) for name in names}

    def averaged(self, name: str) -> Computation:
        """A factor, as the mean over its dice."""

        def rule(scope: Scope) -> Expr:
            return self.context.rule(scope, as_number)

        average = partial(self.context.roller.average, rule, self.context.scope("march", name))
        return self.factor(average, possible=False)

    def factor(self, build: Callable[[], Expr], possible: bool = True) -> Computation:
        """A factor of 0 holds the party at a place. With any other, it is at once beyond it."""
        here, place = self.computed(build, possible), self.position.place
        if place not in here.inputs:
            return here
        beyond = here.substituted({load(place): index(0)}, silent=True)
        value = select(here.value > 0, beyond.value, here.value)
        return Computation(here.block + beyond.block, value)

    @cached_property
    def fleeting(self) -> dict[Slot, Expr]:
        """The markers that hold only for the day, such as the weather, with their first values."""
        found = {}
        for name, marker in self._markers.on.items():
            if self.context.rules.markers[name].fleeting:
                first = self.computed(partial(self._first_value, name), possible=False)
                is_known = first.value.reads <= {self.context.batch.slot}
                found[marker.slot] = first.value if is_known else const(0, marker.slot.kind)
        return found

    def _first_value(self, name: str) -> Expr:
        marker = self._markers.on[name]
        if self.context.rules.markers[name].start is None:
            return const(0, marker.slot.kind)
        scope = self.context.scope("markers", name, "start")
        return self.context.rule(scope, partial(marker.stored, live=False), words=True)

    def _names_in(self, name: str) -> set[str]:
        return leading_from(mentions(self.context.rules.march[name]), self.context.pack.named)

    def goes_by_the_ground(self, name: str, factor: Computation) -> bool:
        """One that can shut some ground does so, even if that is all the ground there is."""
        shuts_some = factor.value.low <= 0 and not _OF_THE_GROUND.isdisjoint(self._names_in(name))
        return shuts_some or not factor.inputs.isdisjoint(self.position.ground_slots)

    def _can_bar_the_way(self, name: str, factor: Computation) -> bool:
        """A party is not blocked by its members' health, the day's luck or a weekly day of rest."""
        rests = "weekday" in self._names_in(name) and not self.goes_by_the_ground(name, factor)
        return name != _OF_THE_MEMBERS and factor.inputs.isdisjoint(self.fleeting) and not rests

    def hourly(self, seen: Mapping[Expr, Expr], by_headway: bool) -> tuple[Expr, Expr, Expr]:
        """The distance an hour; whether the party cannot move; and whether its way is barred.

        The factors read what is `seen`. A party that goes `by_headway` may have no speed at all.
        """
        builder, place = self.builder, self.context.pack.place("march")
        pace = self.context.by_party(lambda party: party.pace)
        speed = calculate(builder, "/", pace, self.hours.of_pace(), where=f"{place} fails.")
        stopping, barring = [FALSE if by_headway else pace <= 0], []
        for name, factor in self.factors.items():
            factor = factor.substituted(seen)
            builder.add(factor.block)
            speed = calculate(builder, "*", speed, factor.value, where=str(place))
            if not _can_stop(name, factor, by_headway):
                continue
            stopping.append(factor.value <= 0)
            if self._can_bar_the_way(name, factor):
                barring.append(stopping[-1])
        stopped, barred = (folded(Expr.__or__, tests, FALSE) for tests in (stopping, barring))
        return in_range(builder, speed, f"{place} gives a negative speed"), stopped, barred

    def is_stopped(self, seen: Mapping[Expr, Expr], by_headway: bool) -> Expr:
        """Whether `hourly` would find that the party cannot move. Nothing is narrated."""
        stopped = FALSE if by_headway else self.context.by_party(lambda party: party.pace) <= 0
        for name, factor in self.factors.items():
            if _can_stop(name, factor, by_headway):
                factor = factor.substituted(seen, silent=True)
                self.builder.add(factor.block)
                stopped |= factor.value <= 0
        return stopped

    def narrate(self, seen: Mapping[Expr, Expr], by_headway: bool, only_stops: Expr) -> None:
        """Tells a diary of each factor that stops the party, and of those that slow it."""
        for name, factor in self.factors.items():
            if factor.value.low >= 1 or (by_headway and fixed(factor.value) == 0):
                continue
            factor = factor.substituted(seen, silent=True)
            self.builder.add(factor.block)
            stops = factor.value <= 0 if _can_stop(name, factor, by_headway) else FALSE
            with self.builder.when(stops | (compare(factor.value, "<", 1) & ~only_stops)):
                self.context.narrate(
                    "speed", None, {"name": name}, factor=factor.value, stops=stops
                )
