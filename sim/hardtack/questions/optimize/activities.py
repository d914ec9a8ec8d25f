"""What a search needs to know of an activity: what it gives and costs, and the hours to try."""

from math import ceil

from hardtack.day.orders import CompiledOrder
from hardtack.day.party import CompiledParty
from hardtack.day.steering import VERBS
from hardtack.files.pack_schema import Activity
from hardtack.files.scenario import Scenario

_SHARES_OF_DAY = (1 / 8, 2 / 8, 3 / 8, 4 / 8, 6 / 8, 1)
_SHARES_OF_OVERTIME = (1 / 16, 2 / 16, 3 / 16, 4 / 16, 6 / 16, 8 / 16, 12 / 16, 1)
_MOST_ATTEMPTS = 24
_LONGEST_DAY = 24.0
_SHORT_DAY = 4
"""A day of fewer hours than this is divided into quarter hours."""


def can_harm(scenario: Scenario, activity: Activity) -> bool:
    """Whether it changes the members themselves."""
    of_members = {*scenario.rules.tracks, *scenario.rules.stats, "alive", "fatigue", "hp"}
    return not changed(scenario, activity, "=", "+=", "-=").isdisjoint(of_members)


def is_overtime(scenario: Scenario, activity: Activity) -> bool:
    """Whether it is more marching. Foraging on the way also comes after the march."""
    takes_time = activity.attempt_hours != 0
    return activity.timing == "overtime" and takes_time and not gives(scenario, activity, "gear")


def changed(scenario: Scenario, activity: Activity, *signs: str) -> set[str]:
    """The names that its scripts change with some signs, such as "+="."""
    scripts = map(scenario.with_called, (activity.first, activity.attempt, activity.last))
    return {name for script in scripts for name in script.mentions(*signs)}


def has_a_price(scenario: Scenario, activity: Activity) -> bool:
    """Whether more workers might cost something. If not, everyone may as well join in."""
    rules = scenario.rules
    lasting = {
        *rules.tracks,
        *rules.stats,
        *rules.stocks,
        *rules.markers,
        *VERBS,
        "alive",
        "hours_left",
        "pay",
    }
    others = changed(scenario, activity, "=", "+=", "call") & lasting - {scenario.food, "gallons"}
    return bool(others or changed(scenario, activity, "-="))


def gives(scenario: Scenario, activity: Activity, *besides: str) -> bool:
    """Whether it can give food, or else some other things."""
    return not changed(scenario, activity, "+=").isdisjoint([scenario.food, "lb", *besides])


def is_once_a_day(order: CompiledOrder) -> bool:
    """Whether an order makes one whole attempt a day, however many hours it has."""
    whole = order.activity.once_a_day and not order.activity.divisible
    return whole or order.most_hours("attempt_hours") == 0


def hours_to_try(order: CompiledOrder) -> tuple[float, ...]:
    """The lengths worth trying: half hours that hold whole attempts, spread over the day."""
    day = order.most_hours() or _LONGEST_DAY
    first, attempt = order.most_hours("first_hours") or 0, order.most_hours("attempt_hours")
    shares = [day * share for share in _SHARES_OF_DAY]
    step = 0.5 if day >= _SHORT_DAY else 0.25
    if is_once_a_day(order):
        lengths = [day]
    elif not attempt or order.activity.divisible:
        lengths = [*(max(round(share / step), 1) * step for share in shares[:-1]), day]
    else:
        counts = [min(max(round((each - first) / attempt), 1), _MOST_ATTEMPTS) for each in shares]
        lengths = [min(first + count * attempt, day) for count in counts]
    return tuple(sorted({ceil(length / step - 1e-6) * step for length in lengths}))


def overtime_to_try(party: CompiledParty, order: CompiledOrder) -> list[float]:
    """The lengths of overtime worth trying, which hold whole attempts."""
    most = min(float(party.at_the_outset(order.available)[0][0]), _LONGEST_DAY) or _LONGEST_DAY
    attempt = order.most_hours("attempt_hours") or 1
    if order.single:
        most = min(most, attempt)
    step = min(attempt, 1) if order.activity.divisible else attempt
    return sorted(
        {min(max(round(most * share / step), 1) * step, most) for share in _SHARES_OF_OVERTIME}
    )
