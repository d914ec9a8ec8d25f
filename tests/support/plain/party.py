"""One party's day, hour by hour."""

import math
import re
from collections import defaultdict
from datetime import timedelta

from plain import games
from plain.outfit import SHARES
from plain.stocks import TINY
from plain.traveller import GROUND_NAMES, Traveller, compiled

SEASONS = ["winter", "spring", "summer", "fall"]


class Amount(float):
    """Comparisons forgive rounding error."""

    def __lt__(self, other):
        return float(self) < other - TINY

    def __ge__(self, other):
        return not self < other


class Names:
    """What a formula sees. Numbers are rounded, as comparisons forgive rounding error."""

    def __init__(self, party, given):
        self.party, self.given = party, given

    def __getitem__(self, name):
        party = self.party
        if name in self.given:
            found = self.given[name]
        elif name in party.stocks:
            found = party.stocks[name].amount
        elif name in GROUND_NAMES:
            found = getattr(party.underfoot, name)
        elif name in ("min", "max"):
            raise KeyError(name)
        else:
            found = getattr(party, name)
        return Amount(round(found, 11)) if isinstance(found, float) else found


class Party(Traveller):
    def __init__(self, world, keys):
        super().__init__(world, keys)
        tables, day = world.tables, world.tables.get("day", {})
        self.pace, self.day_hours = keys.get("pace", 24), self.values.get("day_hours", 8)
        self.march_hours = min(day.get("march_hours", math.inf), self.day_hours)
        self.pace_hours = games.PACE_HOURS.get(tables["rules"], self.march_hours)
        self.events = tables.get("events", {})
        self.timers = {
            n: 0 for n, e in self.events.items() if {"every_hours", "every_distance"} & {*e}
        }
        self.day = self.distance = self.owed = self.headway = self.days_travelled = self.mud = 0
        self.long_attempt, self.blocked = None, False
        self.log = []

    # Formulas and scripts

    def value(self, formula, **given):
        if not isinstance(formula, str):
            return formula
        return eval(compiled(formula), {}, Names(self, {"true": True, "false": False, **given}))

    need = property(lambda self: self.need_of("rations"))
    food_days = property(lambda self: self.stocks["rations"].amount / (self.need or TINY))
    date = property(lambda self: self.world.tables["start"] + timedelta(self.world.day - 1))
    season = property(lambda self: SEASONS[self.date.month // 3 % 4])
    parties = property(lambda self: self.world.last_night)
    hours_marched = property(lambda self: self.today["hours_marched"])

    def run(self, *scripts, food="processed"):
        for line in "\n".join(scripts).splitlines():
            if test := re.fullmatch(r"if (.*?): (.*)", line):
                if self.value(test[1]):
                    self.run(test[2], food=food)
            elif call := re.fullmatch(r"(use|pay|lose)\((\w+), (.*)\)", line):
                what = {"use": "used", "pay": "paid", "lose": "wasted"}[call[1]]
                self.spend(call[2], self.value(call[3]), what)
            elif line == "kill_the_frail()":
                for member in self.present:
                    member.alive = not member.frail
            elif call := re.fullmatch(r"set_lame\((.*)\)", line):
                for member in self.present:
                    member.lame = self.value(call[1])
            elif line:
                name, sign, formula = line.split(" ", 2)
                self.assign(name, sign, self.value(formula), food)

    def assign(self, name, sign, value, food):
        self.world.met.add(name)
        match name, sign:
            case "hours_left", "=":
                self.today["hours_lost"] += self.hours_left - value
                self.hours_left = value
            case "hours_left", _:
                self.delay(value if sign == "-=" else -value)
            case "gear", _:
                self.gear = self.gear | {value} if sign == "+=" else self.gear - {value}
            case "members", _:
                self.muster(value, sign == "+=")
            case "head_for", _:
                self.head_for(value)
            case "end_trip", _:
                if not self.outcome:
                    self.gave_up |= value == "turned_back"
                    self.outcome = "turned_back" if self.gave_up else value
            case "turn_back", _:
                self.turn_back()
            case "make_camp" | "mud", "=":
                setattr(self, name, value)
            case "animals", _:
                self.animals = max(self.animals + (value if sign == "+=" else -value), 0)
            case "coins" | "headway", _:
                setattr(self, name, getattr(self, name) + (value if sign == "+=" else -value))
            case _, "+=":
                self.gain(name, value, food)
            case _, "-=":
                self.spend(name, value, "wasted")

    # The clock

    def delay(self, hours):
        for_tomorrow = min(self.owed, 0) if hours < 0 else 0  # gained after the march
        self.owed += hours
        if not self.march_is_over:
            due = min(self.owed - for_tomorrow, self.hours_left)
            self.hours_left -= due
            self.owed -= due
            self.today["hours_lost"] += due

    @property
    def has_no_orders(self):
        return self.day_is_lost or self.owed > TINY or self.long_attempt or not self.alive

    def happen(self, name):
        event = self.events[name]
        if self.value(event.get("when", True)):
            self.today[f"event_{name}"] += 1
            self.run(event["effect"])

    def gaps(self, during):
        """The gap of each timed event that counts these hours, or else `distance`."""
        if during == "distance":
            return {n: e["every_distance"] for n, e in self.events.items() if "every_distance" in e}
        timed = {n: e for n, e in self.events.items() if "every_hours" in e}
        return {
            n: e["every_hours"] for n, e in timed.items() if during in e.get("during", ["march"])
        }

    def until_next(self, during):
        return min((gap - self.timers[n] for n, gap in self.gaps(during).items()), default=math.inf)

    def count(self, **passed):
        due = {}
        for during, amount in passed.items():
            for name, gap in self.gaps(during).items():
                self.timers[name] += amount
                due[name] = gap
        for name in filter(due.__contains__, self.events):
            while self.timers[name] >= due[name] - TINY and not self.outcome:
                self.timers[name] -= due[name]
                self.world.met.update(f"an event by {during}" for during in passed)
                self.happen(name)

    def count_work(self, hours_to_come):
        passed = self.day_hours - hours_to_come - self.ordinary_march - self.work_counted
        self.work_counted += max(passed, 0)
        self.count(work=max(passed, 0))
        self.go_on()

    # The day

    def live_a_day(self):
        self.wake()
        self.dawn()
        self.work()
        self.march_today()
        self.nightfall()
        if self.alive:
            self.meal()
        self.count(night=max(24 - self.day_hours - self.overtime, 0))
        self.strain_animals()
        self.go_on_after_dark()
        self.spoil()
        self.end_the_day()

    def wake(self):
        self.day += 1
        self.today = defaultdict(float)
        self.hours_left, self.make_camp, self.march_is_over = self.day_hours, False, False
        self.ordinary_march = self.overtime = self.work_counted = 0
        self.delay(0)
        if self.hours_left <= 0:
            self.world.met.add("a lost day")
        self.day_is_lost = self.hours_left <= 0
        for name, event in self.events.items():
            afresh = "night" not in event.get("during", ())
            if afresh and event.get("every_hours", math.inf) <= self.day_hours:
                self.timers[name] = 0
        if self.day == 1:
            if "coins" in self.keys:
                self.spend("coins", self.value(self.keys.get("outfit", 0)), "paid")
            self.trade(self.ground.places.get(self.node, {}), starts_here=True)
            self.came = 0
            self.take_up(0)
            self.go_on()
        if self.staying and self.value(self.stops[self.stop].get("until", False)):
            self.world.met.add("until")
            for offer in self.offers if self.stops[self.stop].get("take") else ():
                if not offer.priced:
                    self.take_more(offer, 0, self.room(offer.name, offer.store))
            self.finish_the_stop()
        self.go_on(choosing_again=True)
        self.at_dawn = [id(member) for member in self.present]

    def wants_to_turn_back(self):
        if self.goal() == self.home:
            return False
        return self.may_turn_back() and self.value(self.keys.get("turn_back", False))

    def dawn(self):
        if not self.has_moved and self.wants_to_turn_back() and (way := self.way_to(self.home)):
            self.peeked = way[0][0]
        self.refill()
        if "coins" in self.keys:
            wages = sum(self.value(member.wage) for member in self.present)
            self.spend("coins", wages + self.animals * self.values.get("animal_wage", 0), "paid")
        self.resting = self.world.tables["rules"] == "bx" and self.days_travelled >= 6
        if self.resting:
            self.run("hours_left = 0")
        self.peeked = None
        for name in self.events:
            if name not in self.timers:
                self.happen(name)
        if self.wants_to_turn_back():
            self.turn_back()
        self.go_on()
        self.spend_the_day()
        self.go_on()
        self.today["terrain"] = self.underfoot.terrain

    def orders(self, timing):
        for number, order in enumerate(self.keys.get("orders", ())):
            activity = self.world.tables["activities"][order["do"]]
            if activity.get("timing", "day") == timing:
                yield number, order, activity

    def work(self):
        resumed = -1
        self.count_work(self.hours_left)
        if self.long_attempt:
            resumed = self.long_attempt[0]
            self.go_on_with_long_attempt()
        for number, order, activity in self.orders("day"):
            if number > resumed and not self.has_no_orders and self.value(order.get("when", True)):
                self.carry_out(number, order, activity["attempt_hours"])
            if number >= resumed:
                self.count_work(self.hours_left)

    def carry_out(self, number, order, each):
        allowed = self.value(order.get("hours", each))
        if each > self.day_hours and self.hours_left > TINY:
            self.long_attempt = number, each
            self.go_on_with_long_attempt()
            return
        while each <= min(allowed, self.hours_left) + TINY and not self.has_no_orders:
            allowed -= each
            self.spend_hours(order["do"], each)
            self.attempt(order["do"])

    def attempt(self, name):
        """What an order's own script takes from today counts as its hours."""
        activity, lost = self.world.tables["activities"][name], self.today["hours_lost"]
        self.run(activity["attempt"], food=activity.get("food", "processed"))
        for column in ("hours_worked", f"hours_{name}"):
            self.today[column] += self.today["hours_lost"] - lost
        self.today["hours_lost"] = lost

    def spend_hours(self, activity, hours):
        self.hours_left -= hours
        self.today["hours_worked"] += hours
        self.today[f"hours_{activity}"] += hours

    def go_on_with_long_attempt(self):
        number, to_do = self.long_attempt
        name, hours = self.keys["orders"][number]["do"], min(to_do, self.hours_left)
        self.spend_hours(name, hours)
        self.long_attempt = (number, to_do - hours) if to_do - hours > TINY else None
        if not self.long_attempt:
            self.attempt(name)

    @property
    def halted(self):
        return self.staying or self.make_camp or self.outcome or not self.alive

    def march_today(self):
        self.go_on()
        most = self.world.tables.get("day", {}).get("march_hours", math.inf)
        self.march(lambda: min(self.hours_left, most - self.ordinary_march), False)
        self.march_is_over, self.hours_left, was_staying = True, 0, self.staying
        self.count_work(0)
        for _, order, activity in self.orders("overtime"):
            if not self.value(order.get("when", True)):
                continue
            each, allowed = activity["attempt_hours"], self.value(order["hours"])
            while each <= min(allowed, 2 * self.day_hours - self.overtime) + TINY:
                if self.halted or was_staying or self.has_no_orders or not self.can_move():
                    break
                allowed -= each
                self.today[f"hours_{order['do']}"] += each
                self.overtime += each
                self.hours_left, self.march_is_over = each, False
                cuts_short = re.search("hours_left|make_camp", activity["attempt"])
                self.run(activity["attempt"] if cuts_short else "")
                self.march(lambda: self.hours_left, True)
                self.march_is_over, self.hours_left = True, 0
                self.run("" if cuts_short else activity["attempt"])
                self.go_on()

    def can_move(self):
        return self.next_step() is not None and self.speed(self.next_step()) > 0

    def march(self, hours_to_march, overtime):
        if hours_to_march() > TINY or self.halted:
            self.blocked = False

        def is_overloaded():
            return hours_to_march() > TINY and self.load > self.capacity + TINY

        if is_overloaded() and not self.halted:
            self.lighten(self.by_fresh_water)
        while True:
            self.go_on(choosing_again=True)
            if self.halted or (hours_to_march() <= TINY and self.headway <= TINY):
                return
            if self.step and is_overloaded():
                self.lighten(self.by_fresh_water)
                continue
            if not self.can_move():
                self.blocked |= hours_to_march() > TINY
                return
            if self.step is None:
                self.enter(self.next_step())
                continue
            self.walk(hours_to_march(), overtime)

    def walk(self, hours, overtime):
        """Goes on until the step ends, the time is up, or an event falls due."""
        speed = self.speed(self.step)
        to_end = self.along if self.backward else self.step.distance - self.along
        if self.headway > TINY:
            gone = min(self.headway, to_end, self.until_next("distance"))
            hours, self.headway = 0, self.headway - gone
        else:
            hours = min(hours, self.until_next("march"))
            if self.headway < -TINY:
                hours, gone = min(hours, -self.headway / speed), 0
                self.headway += hours * speed
            else:
                gone = min(hours * speed, to_end, self.until_next("distance"))
                hours = gone / speed
        self.along += -gone if self.backward else gone
        self.distance += gone
        if gone:
            self.has_moved, self.offers = True, []
        self.hours_left -= hours
        self.ordinary_march += 0 if overtime else hours
        self.today["marched"] += gone
        self.today["hours_marched"] += hours
        self.count(march=hours, distance=gone)
        if gone >= to_end - TINY and self.headway >= -TINY:
            self.get_to(self.step.start if self.backward else self.step.end)

    def go_on_after_dark(self):
        self.go_on()
        while self.stay_ends == self.day:
            self.finish_the_stop()
            self.go_on()

    def nightfall(self):
        self.go_on()
        if self.staying or self.make_camp or self.blocked:
            self.headway = 0 if self.staying else min(self.headway, 0)
        idle = self.staying and self.today["hours_marched"] + self.today["hours_worked"] == 0
        self.go_on_after_dark()
        if self.by_fresh_water:
            self.gain("gallons", self.need_of("gallons"))
        if self.resting or idle:
            self.days_travelled = 0
        elif self.today["hours_marched"] > 0:
            self.days_travelled += 1
        self.run(*self.world.tables.get("dusk", {}).values())

    def end_the_day(self):
        row = self.today
        row["days_blocked"] = self.blocked
        row |= {name: pile.amount for name, pile in self.stocks.items()}
        row |= {SHARES[name]: self.shares[name] for name in self.stocks if name in SHARES}
        row |= {name: getattr(self, name) for name in ("day", "distance", "alive", "at", "gave_up")}
        row["expedition"] = self.expedition if "expeditions" in self.keys else 0
        row |= {name: getattr(self, name) for name in ("coins", "animals") if name in self.keys}
        row |= {"load_lb": self.load, "capacity_lb": self.capacity}
        for name, formula in self.world.tables.get("record", {}).items():
            row[name] = self.value(formula)
        self.log.append(row)
        if not self.alive:
            self.outcome = "perished"
        elif self.outcome == "arrived" and self.came_to_nothing:
            self.outcome = "turned_back"
        elif not self.outcome and self.day == self.world.tables["max_days"]:
            self.outcome = "timed_out"
