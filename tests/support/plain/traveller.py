"""Where a party is, where it is bound, and what it does on getting there."""

import math
from functools import cache
from itertools import pairwise

from plain import games
from plain.ground import Ground, Planner, Price, UndecidedError
from plain.outfit import Offer, Outfit
from plain.stocks import TINY

GROUND_NAMES = {"terrain", "water", "road", "tags", "from_terrain"}


@cache
def compiled(formula):
    return compile(formula, "", "eval")


class Traveller(Outfit):
    """The base of `Party`, which gives it `value`, `run` and the clock."""

    def __init__(self, world, keys):
        super().__init__(world, keys)
        self.ground = Ground(world.tables, keys)
        self.home = self.node = self.ground.node(keys.get("from", "start"))
        self.stops = [{"to": s} if isinstance(s, str) else s for s in keys["journey"]]
        self.stop, self.drawn, self.expedition, self.stay_began = 0, set(), 1, 0
        self.step, self.along, self.backward, self.has_moved = None, 0, False, False
        self.entered = self.peeked = self.diverted_to = self.stay_ends = self.outcome = None
        self.gave_up, self.planners = False, {}
        self.has_retreated = self.got_somewhere = self.retired = False

    # Where it is

    @property
    def at(self):
        return "none" if self.has_moved else self.ground.names.get(self.node, "none")

    @property
    def staying(self):
        return self.stay_ends is not None

    @property
    def underfoot(self):
        if self.ground.hexes:
            return self.step or self.ground.hexes[self.node]
        return self.peeked or self.entered or self.first_way()

    def first_way(self):
        for stop in self.stops[self.stop :]:
            if way := self.way_to(self.ground.node(stop["to"])):
                return way[0][0]
        raise UndecidedError

    # One speed

    def factors(self, step):
        """Each factor of the march on a step, and whether it can change unevenly."""
        game, share = self.world.tables["rules"], self.load / max(self.capacity, 1)
        yield (
            games.ground_and_condition(game, step, self.pace, self.condition),
            game == "dnd5e-2024",
        )
        bands = self.values.get("load_speed", {"bands": [[0, 1]]})["bands"]
        yield [speed for least, speed in bands if share >= least - TINY][-1], False
        ground = {name: getattr(step, name) for name in GROUND_NAMES}
        for formula in self.world.tables.get("march", {}).values():
            names = compiled(formula).co_names
            yield self.value(formula, **ground), not GROUND_NAMES.issuperset(names)

    def speed(self, step):
        """In distance an hour."""
        return self.pace / self.pace_hours * math.prod(f for f, _ in self.factors(step))

    def prices_now(self):
        prices = {}
        for step in self.ground.steps:
            factors = list(self.factors(step))
            if any(factor == 0 and not changes for factor, changes in factors):
                continue
            a_day = self.pace / self.pace_hours * self.march_hours
            days = step.distance / a_day / math.prod(factor or 1 for factor, _ in factors)
            names = {"time": days, "distance": step.distance, "tags": step.tags}
            formula = self.keys.get("way_cost", "time")
            rounded = math.prod(f or 1 for f, changes in factors if changes and "time" in formula)
            shut = any(factor == 0 for factor, _ in factors)
            prices[step] = Price(self.value(formula, **names), days, shut, rounded)
        return prices

    @property
    def planner(self):
        state = self.day, self.load, self.animals, self.alive, self.condition, self.mud
        state += (frozenset(self.gear),)
        if state not in self.planners:
            self.planners[state] = Planner(self.ground, self.prices_now())
        return self.planners[state]

    def way_between(self, start, goal, all_the_way=False):
        planner = self.planner
        return planner.best(planner.ways(start, goal), planner.rank, all_the_way)

    def way_to(self, goal, all_the_way=False):
        """The best way from here, or None. From the middle of a step, the first leads to an end."""
        if not self.has_moved:
            return self.way_between(self.node, goal, all_the_way)
        planner, share = self.planner, self.along / self.step.distance
        parts = {self.step.end: 1 - share, self.step.start: share}
        ahead = self.step.start if self.backward else self.step.end
        if self.step.one_way or parts[ahead] < TINY:
            parts = {ahead: parts[ahead]}
        ways = [
            [(self.step, part), *rest]
            for end, part in parts.items()
            for rest in planner.ways(end, goal)
        ]

        def comes_out(way):
            return way[1][0].start if way[1:] else goal

        def rank(way):
            return planner.cost(way), comes_out(way) != ahead, planner.rank(way)

        best = planner.best(ways, rank, all_the_way)
        self.best_is_back = bool(best) and comes_out(best) == self.step.start
        return best

    def days_of(self, way):
        return math.inf if way is None else self.planner.days(way)

    @property
    def days_home(self):
        return self.days_of(self.way_to(self.home, all_the_way=True))

    @property
    def days_to_go(self):
        """Through all the stops that are left of this expedition."""
        if self.outcome:
            return 0
        later = [self.home] if self.gave_up else map(self.place_of, self.stops[self.stop :])
        goals = [self.goal(), *later]
        ways = [self.way_between(*hop, all_the_way=True) for hop in pairwise(goals)]
        return sum(map(self.days_of, [self.way_to(goals[0], all_the_way=True), *ways]))

    # Where it is bound

    def goal(self):
        """The node that it is making for, or None."""
        if self.diverted_to or self.gave_up:
            return self.diverted_to or self.home
        return self.place_of(self.stops[self.stop]) if self.stop < len(self.stops) else None

    def place_of(self, stop):
        return self.ground.node(stop["to"])

    def take_up(self, number):
        """A stop's `when` is tested once, as it comes up."""
        self.stop, self.stay_ends = number, None
        for stop in self.stops[number:]:
            if self.value(stop.get("when", True)) and self.can_reach(self.place_of(stop)):
                return
            self.stop += 1
            self.world.met.add("a skipped stop")
        is_last = self.expedition >= self.keys.get("expeditions", 1)
        self.retired = bool(self.value(self.keys.get("retire", False)))
        if not (is_last or self.retired):
            self.expedition, self.drawn = self.expedition + 1, set()
            self.take_up(0)

    def finish_the_stop(self):
        self.got_somewhere |= self.node != self.home
        self.take_up(self.stop + 1)

    @property
    def came_to_nothing(self):
        return self.has_retreated and not (self.got_somewhere or self.retired)

    def get_home(self):
        """In a campaign the last stop is made, if it is here, and the party sets out again."""
        if "expeditions" not in self.keys:
            self.outcome = "turned_back"
            return
        self.gave_up, self.stop = False, len(self.stops) - 1
        if self.place_of(self.stops[-1]) != self.home:
            self.take_up(len(self.stops))

    def can_reach(self, node):
        return bool(self.planner.ways(self.step.end if self.has_moved else self.node, node))

    def may_turn_back(self):
        left = [*map(self.place_of, self.stops[self.stop :])]
        bound_for_home = self.gave_up or left in ([], [self.home])
        return not (bound_for_home or self.outcome) and self.can_reach(self.home)

    def turn_back(self):
        if self.may_turn_back():
            self.gave_up, self.stay_ends, self.diverted_to = True, None, None
            self.has_retreated = True
            self.face_the_goal()

    def head_for(self, name):
        if not self.outcome and self.can_reach(self.ground.node(name)):
            if self.staying:
                self.take_up(self.stop + 1)
            self.diverted_to = self.ground.node(name)
            self.face_the_goal()

    def face_the_goal(self):
        """It turns round, or gives up a step that it has entered but not moved along."""
        if not self.has_moved:
            self.step = self.step if self.step is self.next_step() else None
        elif self.way_to(self.goal()):
            self.backward = self.best_is_back
            if self.backward and not (self.gave_up or self.diverted_to):
                self.world.met.add("another way")

    # At a place

    def get_to(self, node):
        self.node, self.step, self.has_moved = node, None, False
        place = self.ground.places.get(node, {})
        if self.goal() == node and self.alive and not self.diverted_to:
            stop = self.stops[-1 if self.gave_up else self.stop]
            if self.place_of(stop) == node and (not self.gave_up or "expeditions" in self.keys):
                self.replace(stop.get("replace", ()))
        self.run(place.get("on_arrival", ""))
        if self.alive:
            self.world.met.update(place.keys() & {"cache", "prices"})
            self.sell(place)
            self.trade(place)

    def spend_the_day(self):
        place = self.ground.places.get(self.node, {})
        if self.staying and self.day > self.stay_began and self.alive:
            self.got_somewhere |= self.node != self.home
            self.world.met.update(place.keys() & {"each_day"})
            self.run(place.get("each_day", ""))
            self.sell(place)

    @property
    def store(self):
        return self.world.stores[self.ground.places.get(self.node, {}).get("cache", self.node)]

    def take_on_the_way_home(self):
        last_is_made = "expeditions" in self.keys and self.node == self.home
        for number, stop in enumerate(self.stops[: -1 if last_is_made else None]):
            if number >= self.stop and self.place_of(stop) == self.node:
                self.take_from_store(number, stop)

    def take_from_store(self, number, stop):
        """A retreat may have done so already."""
        if number in self.drawn:
            return
        self.drawn.add(number)
        for name, formula in stop.get("take", {}).items():
            self.draw(Offer(name, self.value(formula), self.store[name], False))

    def make_stop(self, stop):
        self.world.met.update(stop)
        self.replace(stop.get("replace", ()))
        for name in stop.get("dismiss", ()):
            self.muster(name, False)
        for name in stop.get("join", ()):
            self.muster(name, True)
        for name, formula in stop.get("leave", {}).items():
            self.deposit(name, self.value(formula), self.store[name])
        self.take_from_store(self.stop, stop)
        if "stay" in stop or "until" in stop:
            self.stay_began = self.day
            self.stay_ends = self.day + self.value(stop.get("stay", math.inf))
        else:
            self.finish_the_stop()

    def go_on(self, choosing_again=False):
        """Does all that follows without time passing."""
        while self.alive and not (self.staying or self.outcome):
            goal = self.goal()
            if self.gave_up and not self.has_moved:
                self.take_on_the_way_home()
            if self.step and choosing_again:
                self.face_the_goal()
            if self.step:
                return
            if goal is None:
                self.outcome = "arrived"
            elif goal != self.node:
                if self.ground.hexes or not (step := self.next_step()):
                    return
                self.enter(step)
            elif self.diverted_to:
                self.diverted_to = None
            elif self.gave_up:
                self.get_home()
            else:
                self.make_stop(self.stops[self.stop])

    def enter(self, step):
        if self.entered or self.ground.hexes:
            if self.by_fresh_water:
                self.gain("gallons", max(self.holds("gallons") - self.stocks["gallons"].amount, 0))
            self.run(*self.world.tables.get("leave", {}).values())
        self.entered = self.step = step
        self.along, self.backward = 0, False
        self.refill()
        self.run(*self.world.tables.get("enter", {}).values())

    def next_step(self):
        if self.has_moved:
            return self.step
        way = self.way_to(self.goal())
        return way[0][0] if way else None
