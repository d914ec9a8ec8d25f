"""Which stock people eat."""

import re

from hardtack.files.draft import Draft
from hardtack.language.mentions import leading_from, mentions
from hardtack.language.words import QUALIFIER

FOOD = "rations"
"""The stock that every party has."""
DAYS_SEEN = 130
"""Meals up to half as many days apart are seen to come round, however short the trip."""
_PEOPLE = {"alive", "appetite", "party_size"}
_INEDIBLE = re.compile("water|drink|thirst|torch|candle|lamp|lantern|oil|fuel|wood|oxygen|ammo")
_WHICH_DAY = {"day", "weekday", "day_of_month", "day_of_year", "date"}
_WHERE_AND_WHEN = {"at", "hex", "terrain", "water", "road", "tags", "staying", "season", "weather"}


def food_of(scenario: Draft) -> str:
    """The stock that says that it is food, or else `rations`.

    Where nobody needs rations, it is the one other stock whose need goes by the head.
    """
    stocks = scenario.rules.stocks
    marked = [name for name, stock in stocks.items() if stock.food]
    if len(marked) > 1:
        remedy = f"Only one stock can be the food, and {marked[0]} is. Give it `kind`s instead."
        raise scenario.pack.place("stocks", marked[1], "food").wrong(True, remedy)
    if marked:
        return marked[0]
    if stocks[FOOD].need != 0:
        return FOOD
    likely = [name for name in stocks if _may_be_food(scenario, name)]
    likely = [name for name in likely if "appetite" in needs_read(scenario, name)] or likely
    return likely[0] if len(likely) == 1 else FOOD


def _may_be_food(scenario: Draft, name: str) -> bool:
    rules, read = scenario.rules, needs_read(scenario, name)
    stock, fed = rules.stocks[name], rules.member.fed
    return (
        stock.food is None
        and ("stocks", name) in scenario.own
        and any(name in (party.model_extra or {}) for party in scenario.trip.party)
        and not (read.isdisjoint(_PEOPLE) or "thirst" in read or _INEDIBLE.search(name))
        and (fed is None or not {name, stock.share}.isdisjoint(mentions(fed)))
    )


def needs_read(scenario: Draft, stock: str) -> set[str]:
    """The names that a stock's need depends on."""
    read = scenario.pack.needs_read[stock]
    for name in scenario.trip.values:
        if name.removeprefix(QUALIFIER) in read:
            return leading_from(mentions(scenario.rules.stocks[stock].need), scenario.values)
    return read


def comes_and_goes(scenario: Draft, stock: str) -> bool:
    """Whether a stock that is not needed here and now may yet be on the way."""
    return not _WHERE_AND_WHEN.isdisjoint(needs_read(scenario, stock))


def goes_by_the_day(scenario: Draft, stock: str) -> bool:
    """Whether a stock's need depends on which day it is."""
    return not _WHICH_DAY.isdisjoint(needs_read(scenario, stock))
