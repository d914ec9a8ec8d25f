"""One party's day, as a list of verbs."""

from collections.abc import Callable
from enum import Enum
from functools import partial

from hardtack.compiler.arithmetic import compare
from hardtack.compiler.scripts import Vocabularies
from hardtack.compiler.symbols import CellBatch
from hardtack.compiler.terms import Scope, Source
from hardtack.day.context import as_number
from hardtack.day.events import Events
from hardtack.day.march import March
from hardtack.day.orders import CompiledOrder, carry_out_in_turn, in_timing_order
from hardtack.day.party_state import PartyState
from hardtack.day.places import Places
from hardtack.day.probing import probing
from hardtack.day.schedule import Schedule
from hardtack.day.travel import Travel
from hardtack.day.world import World
from hardtack.ir.values import (
    FALSE,
    ZERO,
    Expr,
    index_slot,
    load,
    number,
)


class Phase(Enum):
    """The parts of a day, each with its time of day as a share of the day."""

    WORLD = 1 / 8
    DAWN = 2 / 8
    WORK = 3 / 8
    MARCH = 4 / 8
    MEAL = 5 / 8
    NIGHT = 6 / 8
    END = 7 / 8


class CompiledParty(PartyState):
    """Adds what a party does to what it has. Each of its `phases` is played once a day."""

    def __init__(
        self, world: World, batch: CellBatch, words: Vocabularies, has_diary: bool, index: int
    ):
        super().__init__(world, batch, words, has_diary, index)
        context = self.context
        self.leg_at_dawn = index_slot("leg at dawn", len(self.position.geography.legs))
        self.places = Places(world, self.journey, self.meals, self.harm)
        self.events = Events(self.harm, self.hours, load(self.journey.arrived))
        self.travel = Travel(self.places, self.hours)
        self.march = March(self.supplies, self.travel, self.events)
        self.schedule = Schedule(self.march, self.harm, self.policies)
        known = [n for n, order in enumerate(context.party.orders) if order.do in self.hours.doing]
        orders = [CompiledOrder(self.schedule, position) for position in known]
        self.orders = in_timing_order(orders)
        self.probing = probing(self.meals)
        verbs: dict[Phase, Callable[[], None]] = {
            Phase.DAWN: self._dawn,
            Phase.WORK: self._work,
            Phase.MARCH: self._march,
            Phase.MEAL: self._eat,
            Phase.NIGHT: self._sleep,
            Phase.END: self._end_day,
        }
        self.phases = {phase: self.builder.captured(verb) for phase, verb in verbs.items()}
        # What dawn must clear depends on what the rest of the day turned out to use.
        self.waking = self.builder.captured(self._break_camp)
        self.phases[Phase.DAWN] = (*self.waking, *self.phases[Phase.DAWN])

    def _break_camp(self) -> None:
        """Begins a new day: before any script, the date moves on and the day's counts are reset."""
        builder, position = self.builder, self.position
        builder.increase(self.context.day, 1)
        builder.store(position.distance_at_dawn, load(position.distance))
        for slot in self.supplies.food.today.values():
            builder.store(slot, ZERO)
        self.schedule.clear()
        self.hours.dawn()
        self.events.new_day()
        with builder.when(load(self.context.day).equals(1)):
            self.travel.face_its_first_way()
            self.context.narrate("script", None, {"name": "set_out"})
            source = Source("set_out", "set_out", "dawn")
            self.harm.script(self.context.scope("day", "set_out", source=source))
        self.travel.break_camp()
        # An expedition that ends as the party wakes has no share in this day.
        builder.store(self.days, number(load(self.context.day)))
        self.meals.count_heads()

    def _dawn(self) -> None:
        with self.travel.facing_its_way():
            self.dawn = self.builder.captured(partial(self._run_scripts, "dawn"))
            self.builder.add(self.dawn)
        self.events.at_dawn()
        self.travel.decide_where_to_go()
        self.travel.spend_the_day()
        self.builder.store(self.leg_at_dawn, load(self.position.leg))
        self.probing.after_dawn()

    def _run_scripts(self, section: str, narrated: bool = True) -> None:
        for scope in self.context.section(section):
            if narrated:
                self.context.narrate("script", None, {"name": scope.source.name})
            self.harm.script(scope)

    def _catch_up(self) -> None:
        """Timed events that the hours so far have brought, and any change of goal."""
        self.events.in_camp()
        self.travel.follow_steering()

    def _work(self) -> None:
        self._catch_up()
        carry_out_in_turn([o for o in self.orders if not o.overtime], self._catch_up)

    def _march(self) -> None:
        """Marches for the hours left, then for any overtime."""
        march = self.march
        self.context.narrate("march", None)
        march.lighten()
        march.set_out()
        self.hours.count_the_cost(load(march.hourly))
        march.walk()
        self._catch_up()
        carry_out_in_turn([order for order in self.orders if order.overtime])
        self.travel.make_camp()
        if self.journey.campaign:
            self.journey.campaign.begin_evening(load(self.position.distance))
        with self.builder.when(self.roster.anyone_alive()):
            self._run_scripts("dusk")
        self.probing.before_meal()

    def _eat(self) -> None:
        scope = Scope(self.context.place("eat"), address="eat")
        share = partial(self.policies.build, lambda party: (party.eat, ""), scope, as_number)
        with self.builder.when(self.roster.anyone_alive()):
            self.places.feed_from_offers(partial(self.meals.eat, share))
            self.probing.after_meal()

    def _sleep(self) -> None:
        self.events.at_night()
        self.context.narrate("night", None)
        self.builder.add([self.builder.routine("night", self._night_scripts, settles=True)])
        with self.builder.when(self.roster.anyone_alive()):
            self._run_scripts("bedtime", narrated=False)
        if self.journey.campaign:
            self.journey.campaign.end_evening()
        self.travel.follow_scripts()
        self.meals.end_the_night()
        self.supplies.put_away()

    def _night_scripts(self) -> None:
        with self.roster.everyone() as member:
            for scope in self.context.section("night", member=member):
                self.harm.script(scope)
            self.harm.note_peak(member)

    def _end_day(self) -> None:
        builder = self.builder
        builder.increase(self.days_blocked, number(load(self.journey.blocked)))
        for record in self.records.values():
            record.keep()
        self.probing.after_night()
        out_of_days = compare(load(self.days), ">=", self.max_days)
        with builder.when(load(self.journey.arrived) | self.perished() | out_of_days):
            builder.store(self.going, FALSE)
            builder.increase(self.world.travelling, -1)

    def perished(self) -> Expr:
        return self.context.truth("day", "perished", narrated=False)
