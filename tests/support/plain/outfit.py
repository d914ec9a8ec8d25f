"""A party's members, stocks and money, and what it does with them at a place."""

import math
from collections import defaultdict
from dataclasses import dataclass

from plain import games
from plain.stocks import TINY, Lot, Pile, total

FRESH = ("stream", "river", "lake")
LB = {"gallons": 8.3, "fodder": 10}
SHARES = {"rations": "fed", "gallons": "watered", "fodder": "foddered"}
FOOD_COLUMNS = {"gained": "gathered", "used": "eaten", "wasted": "wasted", "stored": "stored"}


@dataclass
class Member:
    name: str
    appetite: float
    wage: object
    frail: bool
    in_party: bool
    alive: bool = True
    lame: bool = False


class Outfit:
    """The base of `Party`, which gives it `value`, `underfoot` and `today`."""

    def __init__(self, world, keys):
        self.world, self.keys, self.values = world, keys, world.tables.get("values", {})
        self.members = [
            Member(
                each["name"],
                each.get("appetite", 1),
                each.get("wage", 0),
                each.get("frail", False),
                not each.get("joins_later"),
            )
            for each in keys["members"]
            for _ in range(each.get("count", 1))
        ]
        self.party_size, self.at_dawn = self.alive, []
        self.gear = set(keys.get("gear", ()))
        self.animals, self.animal_strain = keys.get("animals", 0), 0
        self.coins, self.cost = keys.get("coins", 0), 0
        names = ["rations", *(n for n in ("gallons", "fodder", "loot") if n in keys)]
        self.stocks = {name: Pile() for name in names}
        for name, pile in self.stocks.items():
            pile.lots.append(world.lot(name, keys.get(name, 0)))
        self.shares = defaultdict(lambda: 1)
        self.offers, self.prices, self.came = [], {}, 0

    # Members

    @property
    def present(self):
        return [member for member in self.members if member.alive and member.in_party]

    @property
    def alive(self):
        return len(self.present)

    @property
    def condition(self):
        return 0.5 if any(member.lame for member in self.present) else 1

    def muster(self, name, in_party):
        for member in self.members:
            if member.name == name and member.alive:
                member.in_party = in_party

    def replace(self, names):
        for member in self.members:
            if member.name in names and not member.alive:
                member.alive, member.lame = True, False
                self.world.met.add("a replacement")
                if "coins" in self.keys:
                    self.spend("coins", self.values.get("hiring_fee", 0), "paid")

    def need_of(self, name, members=None):
        members = self.present if members is None else members
        if name == "rations":
            return sum(m.appetite for m in members) + (0 if "fodder" in self.keys else self.animals)
        return {"gallons": len(members) + 4 * self.animals, "fodder": self.animals}.get(name, 0)

    # Stocks

    def note(self, name, what, amount):
        column = FOOD_COLUMNS.get(what) if name == "rations" else None
        self.today[column or f"{name}_{what}"] += amount

    def gain(self, name, amount, kind="processed"):
        if name in self.stocks:
            self.stocks[name].lots.append(self.world.lot(name, amount, kind))
            self.note(name, "gained", amount)

    def spend(self, name, amount, what):
        if name == "coins":
            self.coins -= amount
            self.cost += amount if what == "paid" else 0
        elif name in self.stocks:
            self.note(name, what, total(self.stocks[name].remove(amount)))

    @property
    def load(self):
        gear = sum(self.values.get("gear_lb", {}).get(item, 0) for item in self.gear)
        return gear + sum(pile.lb for pile in self.stocks.values())

    @property
    def capacity(self):
        if "carry_lb" not in self.keys:
            return math.inf
        return self.keys["carry_lb"] * self.alive / self.party_size + 150 * self.animals

    def holds(self, name):
        return self.keys.get("max_gallons", self.keys[name]) if name == "gallons" else math.inf

    def room(self, name, store=None):
        spare = self.capacity - self.load
        if name != "gallons" and self.by_fresh_water:
            spare += self.stocks["gallons"].lb
        fits = store.amount_weighing(spare) if store else spare / self.world.lot(name, 1).lb
        return max(min(fits, self.holds(name) - self.stocks[name].amount), 0)

    @property
    def by_fresh_water(self):
        return "gallons" in self.stocks and self.underfoot.water in FRESH

    def refill(self):
        if self.by_fresh_water:
            self.gain("gallons", self.room("gallons"))

    def lighten(self, water_is_handy):
        """Leaves behind water that can be had again, then cargo, then what would last longest."""
        self.world.met.add("too much to carry")
        cargo = [name for name in self.stocks if self.need_of(name) == 0]
        cargo = [name for name in cargo if name not in self.keys.get("keep", ())]
        for name in ["gallons", *cargo] if water_is_handy else cargo:
            self.drop(name)
        needed = {n: pile for n, pile in self.stocks.items() if self.need_of(n) and pile.amount}
        lasts = {name: pile.amount / self.need_of(name) for name, pile in needed.items()}

        def lb_beyond(days):
            return {n: pile.lb * max(1 - days / lasts[n], 0) for n, pile in needed.items()}

        if (over := self.load - self.capacity) > TINY:
            low, high = 0, 1e6
            for _ in range(70):
                days = (low + high) / 2
                low, high = (days, high) if sum(lb_beyond(days).values()) > over else (low, days)
            for name, lb in lb_beyond(low).items():
                self.spend(name, needed[name].amount_weighing(lb), "wasted")
        for name in self.stocks:
            self.drop(name)

    def drop(self, name):
        self.spend(name, self.stocks[name].amount_weighing(self.load - self.capacity), "wasted")

    # At a place

    def sell(self, place):
        for name, price in place.get("sell", {}).items():
            if name in self.stocks and "coins" in self.keys:
                self.coins += price * self.stocks[name].amount
                self.spend(name, math.inf, "sold")

    def trade(self, place, starts_here=False):
        self.offers, self.prices, self.came = [], place.get("prices", {}), self.day
        cache = self.world.stores[place["cache"]] if "cache" in place else None
        stocked = self.world.tables["caches"][place["cache"]] if "cache" in place else ()
        offered = place.get("resupply", dict.fromkeys(stocked, math.inf))
        for name, formula in offered.items():
            amount = 0 if starts_here else self.value(formula)
            if name == "animals" and "animals" in self.keys:
                bought = math.floor(min(amount, self.affords(name)) + TINY)
                self.animals += bought
                self.pay_for(name, bought)
            elif name in self.stocks and amount < 0:
                self.deposit(name, -amount, cache[name])
            elif name in self.stocks:
                self.draw(Offer(name, amount, None if cache is None else cache[name], True))

    def deposit(self, name, amount, store):
        lots = self.stocks[name].remove(amount, longest_first=True)
        store.lots += lots
        self.note(name, "stored", total(lots))
        for offer in self.offers:
            offer.left = 0 if offer.name == name else offer.left

    def draw(self, offer):
        self.offers = [o for o in self.offers if o.priced or o.name != offer.name] + [offer]
        self.take(offer, self.room(offer.name, offer.store))

    def take(self, offer, most):
        name = offer.name
        amount = max(min(offer.left, most, self.affords(name) if offer.priced else math.inf), 0)
        lots = offer.store.remove(amount) if offer.store else [self.world.lot(name, amount)]
        self.stocks[name].lots += lots
        offer.left = offer.left - total(lots) if amount >= min(offer.left, most) - TINY else 0
        if offer.priced:
            self.note(name, "gained", total(lots))
            self.pay_for(name, total(lots))
        else:
            self.note(name, "stored", -total(lots))

    def affords(self, name):
        price = self.value(self.prices.get(name, 0))
        return max(self.coins, 0) / price if price and "coins" in self.keys else math.inf

    def pay_for(self, name, amount):
        if "coins" in self.keys:
            self.spend("coins", amount * self.value(self.prices.get(name, 0)), "paid")

    # The meal and the night

    def meal(self):
        diners = [m for m in self.members if m.alive and (m.in_party or id(m) in self.at_dawn)]
        before = {name: pile.amount for name, pile in self.stocks.items()}
        for offer in self.offers:
            lacking = self.need_of(offer.name, diners) - self.stocks[offer.name].amount
            self.take_more(offer, lacking, lacking)
        for name, pile in self.stocks.items():
            need = self.need_of(name, diners)
            wanted = need * self.value(self.keys.get("eat", 1)) if name == "rations" else need
            self.shares[name] = min(wanted, pile.amount) / need if need else 1
            self.spend(name, wanted, "used")
        for offer in () if self.outcome else self.offers:
            eaten = before[offer.name] - self.stocks[offer.name].amount
            self.take_more(offer, eaten, self.room(offer.name, offer.store))

    def take_more(self, offer, meal, most):
        if offer.priced and offer.name in self.prices and self.day > self.came:
            offer.left = max(offer.left, meal)
        if offer.name in SHARES and most > TINY:
            self.take(offer, most)

    def strain_animals(self):
        if self.animals > 0:
            food = self.shares["fodder" if "fodder" in self.keys else "rations"]
            short = min(food, self.shares["gallons"]) < 0.5 - TINY
            self.animal_strain = self.animal_strain + 1 if short else 0
            if self.animal_strain > 3:
                self.animals -= 1
        if self.animals <= 0:
            self.animal_strain = 0

    def spoil(self):
        for name, pile in self.stocks.items():
            if spoiled := pile.age():
                self.world.met.add("spoilage")
                self.note(name, "wasted", spoiled)
            self.spend(name, pile.amount - self.holds(name), "wasted")


@dataclass
class Offer:
    name: str
    left: float
    store: Pile | None
    priced: bool
    """False of a stop's `take`, which is free and is not gathered."""


def lot(tables, name, amount, kind):
    if name != "rations":
        return Lot(amount, LB.get(name) or tables["stocks"][name]["lb"])
    days = tables.get("values", {}).get("shelf_life", {}).get(kind, math.inf)
    return Lot(amount, games.RATION_LB[tables["rules"]][kind], days, kind)
