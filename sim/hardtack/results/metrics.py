"""What is known of each metric: its words, its bounds, and which way is good.

`day/columns.py` says what a column measures, and of what. All else about it is declared here.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import NamedTuple, TypeAlias

from numpy import ndarray

from hardtack.day.columns import BY_EXPEDITION, Column
from hardtack.day.markers import MONEY
from hardtack.files.food import FOOD

Columns = dict[str, ndarray]
"""A party's figures by name, each with an element for each run."""

FIRST = "first"
"""The rate, in a race, at which a party arrives on an earlier day than all others."""
DEATH, RETREAT, TIME_OUT = BAD_ENDINGS = "lost_someone", "turned_back", "timed_out"
LESS, UNKNOWN, MORE = -1, 0, 1


class Prominence(IntEnum):
    """Where a metric is shown when nobody has asked for it."""

    PLACES = -1
    """Only in the tables of places and of expeditions that `run` gives."""
    REPORT = 0
    TABLE = 1
    ANSWER = 2


class Extent(NamedTuple):
    """What limits one party's metrics, with an element for each of some scenarios."""

    max_days: ndarray
    start_day: ndarray
    distance: ndarray
    members: ndarray
    lives: ndarray
    recurring: frozenset[str]
    """The events that can come more than once a day."""
    highest: Mapping[tuple[str, str], ndarray]
    """The most that any run had, by what a column measures and of what."""

    @property
    def days(self) -> ndarray:
        return self.highest["days", ""]


Bounds: TypeAlias = Callable[[Extent, str], tuple[ndarray | float, ...]]
"""From a column's `of`: the least and most that it can be, and how far a rare run might stray."""


def _unbounded(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return -inf, inf, extent.days


def _from_zero(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 0, inf, extent.days


def _from_one(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 1, inf, 1


def _some_days(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 0, extent.max_days, extent.days


def _trip_length(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 1, extent.max_days, 1


def _people(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 0, extent.lives, extent.members


def _stock(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return 0, inf, extent.highest.get(("used", of), 1)


def _events(extent: Extent, of: str) -> tuple[ndarray | float, ...]:
    return _from_zero(extent, of) if of in extent.recurring else (0, extent.max_days, 1)


class Doc(NamedTuple):
    """A row of the manual's tables of metrics, which `docs/generate.py` writes."""

    name: str
    """The metric's name. A part in capitals stands for a column's `of`."""
    meaning: str
    """For a rate, what happened in the runs that it counts."""


@dataclass(frozen=True)
class Measure:
    """One sort of metric.

    Its words may hold the column's `{name}` and `{of}`, the `{stuff}` that a stock is, the `{unit}`
    of distance, and a cause with its preposition: `{from_cause}` or `{over_cause}`.
    """

    label: str = "{name}"
    """An amount's name with its unit. For a rate, what the runs that it counts do."""
    good: int = UNKNOWN
    """Which way the party would have it: LESS, MORE or UNKNOWN."""
    bounds: Bounds = _unbounded
    """For an amount. A rate's interval needs none."""
    clause: str = "they have {n} {label}"
    """How an amount `{n}` is said. "They" stands for the party."""
    prominence: Prominence = Prominence.REPORT
    endings: tuple[str, ...] = ()
    """The BAD_ENDINGS that it counts or, if more is good, that it counts the escapes from."""
    at_the_end: bool = False
    """Whether it says how a run ends or how far it gets, so that no short run can flatter it."""
    is_detail: bool = False
    """Whether it is a rate that says more of how a trip went, and is no trouble of its own."""
    is_mild: bool = False
    """Whether, as a trouble, it need cost no life and end no trip."""
    standstill: str = ""
    """If it counts the runs in which a party cannot get on, what that trouble is called."""
    doc: Doc | None = None
    """None if another's row covers it, or it is only a column of some table."""

    @property
    def is_about_safety(self) -> bool:
        """For a rate, whether it tells of a trouble rather than of a prize, such as being first."""
        return self.good == LESS or bool(self.endings)


def _ending(
    verb: str,
    good: int,
    prominence: Prominence,
    *endings: str,
    is_detail: bool = False,
    standstill: str = "",
    doc: Doc | None = None,
) -> Measure:
    return Measure(
        verb,
        good,
        prominence=prominence,
        endings=endings,
        at_the_end=True,
        is_detail=is_detail,
        standstill=standstill,
        doc=doc,
    )


_PLACES, _REPORT, _TABLE, _ANSWER = Prominence
_Key: TypeAlias = str | tuple[str, str]
"""What a column measures; or that and its `of`, or its name, where it differs from the rest."""

RATES: dict[_Key, Measure] = {
    ("outcome", "arrived"): _ending(
        "arrive", MORE, _ANSWER, *BAD_ENDINGS, doc=Doc("arrived", "the party finished its journey")
    ),
    ("outcome", "perished"): _ending(
        "perish", LESS, _TABLE, DEATH, doc=Doc("perished", "nobody was left")
    ),
    ("outcome", "timed_out"): _ending(
        "run out of days",
        LESS,
        _TABLE,
        TIME_OUT,
        doc=Doc("timed_out", "`max_days` or the `deadline` ran out"),
    ),
    ("outcome", "deadline"): _ending("miss the deadline", LESS, _TABLE, TIME_OUT),
    ("outcome", "turned_back"): _ending(
        "turn back",
        LESS,
        _ANSWER,
        RETREAT,
        doc=Doc("turned_back", "it turned back and got home, which is not arriving"),
    ),
    "gave up": _ending(
        "give up",
        LESS,
        _REPORT,
        RETREAT,
        doc=Doc("gave_up", "it turned back, whether or not it got home"),
    ),
    "gave up by": _ending(
        "give up {over_cause}",
        LESS,
        _REPORT,
        RETREAT,
        is_detail=True,
        doc=Doc("gave_up_by_CAUSE", "that rule or event turned it back"),
    ),
    "circling": _ending(
        "go in circles",
        LESS,
        _TABLE,
        standstill="going in circles",
        doc=Doc("circling", "it ended back at one spot for the third time with no stop made"),
    ),
    "deaths": _ending("lose someone", LESS, _ANSWER, DEATH, doc=Doc("lost_someone", "anyone died")),
    "blocked": _ending(
        "find the way blocked",
        LESS,
        _ANSWER,
        TIME_OUT,
        standstill="being blocked",
        doc=Doc("blocked", "it ever had no way on"),
    ),
    "reached": _ending(
        "reach {of}",
        MORE,
        _TABLE,
        *BAD_ENDINGS,
        is_detail=True,
        doc=Doc("reached_NAME", "it got to that stop or, if that is home, got back there"),
    ),
    "retired": _ending(
        "retire",
        MORE,
        _ANSWER,
        is_detail=True,
        doc=Doc("retired", "its `retire` condition ended the campaign"),
    ),
    "first": _ending(
        "arrive first",
        MORE,
        _ANSWER,
        is_detail=True,
        doc=Doc("first", "in a race, it arrived on an earlier day than all others"),
    ),
    ("short", FOOD): Measure(
        "go hungry",
        LESS,
        prominence=_TABLE,
        is_mild=True,
        doc=Doc("hungry", "any day had less than a full meal"),
    ),
    "short": Measure(
        "run short of {stuff}",
        LESS,
        prominence=_ANSWER,
        is_mild=True,
        doc=Doc("short_of_STOCK", "another stock ever fell short: `short_of_gallons` is thirst"),
    ),
    "starving": Measure(
        "starve",
        LESS,
        prominence=_ANSWER,
        doc=Doc("starved", "any day was starving: by default, on less than half a meal"),
    ),
    "record": Measure("count as {name}"),
}
_OTHER_RATE = Measure("end up {name}")

AMOUNTS: dict[_Key, Measure] = {
    ("days", "days"): Measure(
        "days on the road",
        LESS,
        _trip_length,
        "the trip takes {n} days",
        _ANSWER,
        doc=Doc("days", "the party's last day"),
    ),
    "days": Measure(
        "days to arrive",
        LESS,
        _trip_length,
        "those that arrive take {n} days",
        doc=Doc("days_to_arrive", "`days`, over only the runs that arrived"),
    ),
    "arrival day": Measure(
        "day of arrival",
        LESS,
        lambda e, _: (e.start_day, e.start_day + e.max_days - 1, 1),
        "they arrive on day {n}",
        doc=Doc("arrival_day", "the same, on the calendar that all parties share"),
    ),
    "distance": Measure(
        "{unit} covered",
        MORE,
        lambda e, _: (0, e.distance, 1),
        "they cover {n} {unit}",
        at_the_end=True,
        doc=Doc("distance", "all the ground covered"),
    ),
    ("deaths", ""): Measure(
        "deaths",
        LESS,
        _people,
        "there are {n} deaths",
        _TABLE,
        (DEATH,),
        at_the_end=True,
        doc=Doc("deaths", "how many died"),
    ),
    "deaths": Measure(
        "deaths {from_cause}",
        LESS,
        _people,
        "there are {n} {label}",
        _REPORT,
        (DEATH,),
        True,
        doc=Doc("deaths_by_CAUSE", "those who died of one cause"),
    ),
    ("days short", FOOD): Measure(
        "days on short rations",
        LESS,
        _some_days,
        prominence=_TABLE,
        doc=Doc("half_days", "days that were hungry but not starving"),
    ),
    "days short": Measure(
        "days short of {stuff}",
        LESS,
        _some_days,
        doc=Doc("days_short_of_STOCK", "days on which another stock fell short"),
    ),
    "days starving": Measure(
        "starving days",
        LESS,
        _some_days,
        prominence=_TABLE,
        doc=Doc("starving_days", "days that were starving"),
    ),
    "days blocked": Measure(
        "days blocked",
        LESS,
        _some_days,
        "they wait {n} days",
        doc=Doc("days_blocked", "days with no way on"),
    ),
    "day reached": Measure("day of reaching {of}", LESS, prominence=_PLACES),
    "left at": Measure("rations left at {of}", prominence=_PLACES),
    "taken at": Measure("rations taken at {of}", prominence=_PLACES),
    "spoiled at": Measure("rations spoiled at {of}", prominence=_PLACES),
    "remaining at": Measure("rations remaining at {of}", prominence=_PLACES),
    "expeditions": Measure(
        "expeditions",
        UNKNOWN,
        _from_one,
        "they make {n} expeditions",
        _ANSWER,
        doc=Doc("expeditions", "how many it began"),
    ),
    "retreats": Measure(
        "retreats",
        LESS,
        _from_zero,
        "they retreat {n} times",
        _TABLE,
        doc=Doc("retreats", "expeditions that it turned back from"),
    ),
    "takings": Measure(
        "coins earned",
        MORE,
        _from_zero,
        "they earn {n} coins",
        _ANSWER,
        doc=Doc("takings", "in a campaign, coins that came in, less any that were lost"),
    ),
    "sold": Measure(
        "{of} sold",
        MORE,
        _from_zero,
        "they sell {n} {of}",
        doc=Doc("STOCK_sold", "how much was sold"),
    ),
    BY_EXPEDITION: Measure("expedition {of}", prominence=_PLACES),
    "fatigue": Measure(
        "peak fatigue",
        LESS,
        _from_zero,
        "fatigue peaks at {n}",
        _TABLE,
        doc=Doc("peak_fatigue", "any member's highest, even if that night's rest removed it"),
    ),
    ("gained", FOOD): Measure(
        "rations gained",
        MORE,
        _stock,
        "they gain {n} rations",
        _TABLE,
        doc=Doc("gathered", "rations gained on the way, from every source"),
    ),
    "gained": Measure(
        "{of} gained",
        MORE,
        _stock,
        "they gain {n} {of}",
        doc=Doc("STOCK_gained", "the same, of another stock"),
    ),
    ("used", FOOD): Measure(
        "rations eaten", LESS, _stock, "they eat {n} rations", doc=Doc("eaten", "rations eaten")
    ),
    "used": Measure(
        "{of} used",
        LESS,
        _stock,
        "they use {n} {of}",
        doc=Doc("STOCK_used", "how much went on meals and `use()`"),
    ),
    "wasted": Measure(
        "{of} wasted",
        LESS,
        _stock,
        "they waste {n} {of}",
        doc=Doc("STOCK_wasted", "how much spoiled, was lost or was left behind; of food, `wasted`"),
    ),
    "paid": Measure(
        "{of} paid",
        LESS,
        _stock,
        "they pay {n} {of}",
        doc=Doc("STOCK_paid", "how much went on `pay()`"),
    ),
    "spent": Measure(
        "{of} spent",
        LESS,
        _from_zero,
        "they spend {n} {of}",
        doc=Doc("MARKER_spent", "the part of `MARKER_lost` that its own orders used up"),
    ),
    "lost": Measure(
        "{of} lost",
        LESS,
        _from_zero,
        "they lose {n} {of}",
        doc=Doc("MARKER_lost", "falls in a marker given under `[party]`, as in `animals_lost`"),
    ),
    "stored": Measure(
        "{of} stored",
        doc=Doc(
            "STOCK_stored", "how much was left in stores, less what stops took; of food, `stored`"
        ),
    ),
    "left": Measure(
        "{of} left",
        MORE,
        _stock,
        doc=Doc(
            "STOCK_left", "how much of a stock or marker remains; `coins_left` below 0 is debt"
        ),
    ),
    ("left", FOOD): Measure("{of} left", MORE, _stock, prominence=_TABLE),
    ("left", "animals"): Measure("{of} left", MORE, _stock, prominence=_ANSWER),
    ("left", MONEY): Measure("{of} left", MORE, is_mild=True),  # wages can run a party into debt
    "left behind": Measure(
        "pounds left behind",
        LESS,
        _from_zero,
        "{n} pounds are left behind",
        is_mild=True,
        doc=Doc("lb_left_behind", "weight that was too much to carry, apart from handy water"),
    ),
    "food": Measure(
        "rations from {of}",
        MORE,
        lambda e, _: _stock(e, FOOD),
        doc=Doc(
            "food_SOURCE", "the part of `gathered` from one activity, event, script or resupply"
        ),
    ),
    ("hours", ""): Measure(
        "hours worked",
        LESS,
        _from_zero,
        "they work {n} hours",
        doc=Doc("hours_worked", "hours that orders took from the march, without overtime"),
    ),
    "hours": Measure(
        "hours on {of}",
        LESS,
        _from_zero,
        "they spend {n} {label}",
        doc=Doc("hours_ACTIVITY", "the hours of one activity, even overtime"),
    ),
    "hours lost": Measure(
        "hours lost",
        LESS,
        _unbounded,
        "they lose {n} hours",
        doc=Doc("hours_lost", "hours taken by anything else, such as an event"),
    ),
    "cost": Measure(
        "{unit} given up to {of}",
        LESS,
        lambda e, _: (0, inf, e.highest["distance", ""]),
        doc=Doc("cost_ACTIVITY", "the distance given up: its hours times that day's speed"),
    ),
    "event": Measure(
        "events: {of}",
        UNKNOWN,
        _events,
        "{of} comes up {n} times",
        doc=Doc("event_NAME", "how many times it happened"),
    ),
    ("marker", "cost"): Measure(
        "cost",
        LESS,
        _unbounded,
        "the trip costs {n} coins",
        _ANSWER,
        doc=Doc("cost", "coins paid for the outfit, prices and wages, and by `pay()`"),
    ),
}
_OTHER_AMOUNT = Measure(clause="{label} comes to {n}")
"""A record, or a marker of the designer's own."""


def measure(column: Column) -> Measure:
    """What is declared about a column."""
    known, other = (RATES, _OTHER_RATE) if column.form == "rate" else (AMOUNTS, _OTHER_AMOUNT)
    sort = column.measures
    return known.get((sort, column.of)) or known.get((sort, column.name)) or known.get(sort, other)
