"""The keys that describe the ground, its places, and a party's stops."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from hardtack import limits
from hardtack.files import fields
from hardtack.files.facts import Holds, Label, OfferedIfUnset, PerCell, Phrase, is_given
from hardtack.files.fields import (
    CheckedBy,
    Flag,
    Formula,
    Model,
    Name,
    Script,
    ShortFor,
    Table,
    Word,
    Words,
)
from hardtack.map.hexes import hex_name

T = TypeVar("T")

SHORTEST = 0.001
_NO_LENGTH = r"nan|[\d.]+\s*(mi|miles?|km|kilometres?|kilometers?|leagues?|hex|hexes)"


def not_negative(value: T) -> T:
    if isinstance(value, bool) or (isinstance(value, float) and value < 0):
        raise ValueError("It must be a number of at least 0, or a formula in quotes.")
    return value


def _length(given: object) -> float | str:
    if isinstance(given, bool) or re.fullmatch(_NO_LENGTH, str(given).strip().lower()):
        raise ValueError("It must be a number, with no unit, or a formula such as 2d6 * 10.")
    value: float | str = fields.formula(given)
    if isinstance(value, float) and value < SHORTEST:
        raise ValueError(f"It must be at least {SHORTEST}.")
    return value


def _where(value: object) -> str:
    """A command line or a spreadsheet turns the hex 0507 into a number."""
    return hex_name(divmod(value, 100)) if type(value) is int else fields.name(value)


Where = Annotated[str, BeforeValidator(_where), WithJsonSchema({"type": ["string", "integer"]})]
Length = Annotated[
    float | str,
    CheckedBy(_length),
    # As text, it may be any formula, but no negative number and none with a comma.
    WithJsonSchema(
        {"type": ["number", "string"], "minimum": SHORTEST, "pattern": r"^(?!-[\d.]+$|\d+,\d+$)"}
    ),
]
NotNegative = Annotated[Formula, AfterValidator(not_negative)]
Members = Annotated[list[Name], BeforeValidator(fields.listed), Holds.MEMBERS]
Stocks = Annotated[Table[NotNegative], Holds.STOCKS, PerCell(list)]


class Stretch(Model):
    """What legs and ways have in common."""

    # A terrain that only a sweep or another pack gives still counts, as a key for tables to have.
    terrain: Annotated[Word, Label(when_varied=False), PerCell()]
    """The ground, such as "woods": any key of the value `speed`."""
    distance: Annotated[Length, PerCell()]
    """Its length: a number, or a formula of dice and named values."""
    water: Annotated[Word, PerCell()] = "none"
    """The water along it: "stream", "river", "lake", "large_lake" or "sea"."""
    name: Annotated[Name | None, Label(identifies=True)] = None
    """Its name in key paths, diaries and charts."""
    road: Annotated[Flag, PerCell()] = False
    """Whether a road runs along it."""
    tags: Annotated[Words, PerCell()] = []
    """Words of your own, for conditions such as `'haunted' in tags`."""

    @property
    def length(self) -> float:
        """Its distance, where that is no formula, as in the legs of `day.program.legs_of`."""
        assert not isinstance(self.distance, str)
        return self.distance


class Site(Model):
    """What a party finds at a place, or at the end of a leg, each time that it gets there."""

    resupply: Annotated[Table[Formula], PerCell(list)] = {}
    """How much of each stock is on offer: `{ rations = 10 }`. Below 0, it fills a cache."""
    prices: Annotated[Table[NotNegative], PerCell(list)] = {}
    """What one unit of each thing that it offers costs a party that has `coins`."""
    cache: Word | None = None
    """The name of a cache here. A party takes all that it can, or what `resupply` says."""
    on_arrival: Script = ""
    """A script that runs as the party gets here."""
    sell: Annotated[Table[NotNegative], PerCell(list)] = {}
    """Stocks that a party with `coins` sells all of here, each with the price of one unit."""
    each_day: Script = ""
    """A script that runs on each day of a stay here, after the day of arrival."""

    def offered(self, caches: Mapping[str, Iterable[str]]) -> list[str]:
        """The stocks that a party may take here, given what each cache starts with."""
        return list(self.resupply or caches.get(self.cache or "", ()))

    @property
    def has_something(self) -> bool:
        return bool(self.resupply or self.cache or self.on_arrival or self.sell or self.each_day)


class Leg(Site, Stretch):
    """A stretch of the route, and what is at its end."""


class Way(Stretch):
    """A stretch of ground that joins two places."""

    between: Annotated[list[Name], Label()]
    """The two places."""
    one_way: Flag = False
    """Whether it leads only from the first place to the second."""


class NamedPlace(Site):
    """A place on the route, among the ways or on the map."""

    at: Annotated[Where | None, Label()] = None
    """On a map, its hex, unless the map labels it."""
    tags: Words = []
    """Words that are in `tags` while a party is here."""
    hidden: Annotated[Flag, PerCell()] = False
    """Whether a gazetteer leaves it off the players' copy, and counts on no supplies there."""


def _uses_a_store(stop: "Stop") -> bool:
    return bool(stop.leave or stop.take)


class Stop(Model):
    """A place that a party makes for, and what it does there."""

    to: Annotated[
        Where, Label(), PerCell(unless=_uses_a_store), Phrase("where to go in place of {}")
    ]
    """The place or hex."""
    when: Annotated[Formula, Holds.CONDITION, PerCell(), Phrase("whether to stop at {}")] = True
    """A condition, tested once as the stop comes up. The stop is skipped if it is false, or if an
    earlier fork has left no way there."""
    stay: Annotated[
        NotNegative | None,
        Holds.COUNT,
        PerCell(is_given),
        Phrase("days to stay at {}"),
        OfferedIfUnset(),
    ] = None
    """Ends the march for the day of arrival, and for this many days more."""
    until: Annotated[
        Formula | None,
        Holds.CONDITION,
        PerCell(is_given),
        Phrase("when to leave {}"),
        OfferedIfUnset(),
    ] = None
    """A condition, tested each dawn, that ends the stay. Any `stay` is then the longest wait."""
    leave: Annotated[Stocks, Phrase("{1} to leave at {0}")] = {}
    """How much of each stock to put into the place's store."""
    take: Annotated[Stocks, Phrase("{1} to take at {0}")] = {}
    """How much of each stock to draw from the place's store."""
    join: Annotated[Members, Phrase("who joins at {}")] = []
    """Members or groups who join the party here."""
    dismiss: Annotated[Members, Phrase("who is dismissed at {}")] = []
    """Members or groups who leave it here."""
    replace: Annotated[Members, Phrase("who is replaced at {}")] = []
    """Members or groups whose dead are replaced here, each for the value `hiring_fee`."""

    @property
    def stays(self) -> bool:
        return self.stay is not None or self.until is not None


Route = Annotated[list[Leg], Field(min_length=1, max_length=limits.LEGS)]
Ways = Annotated[list[Way], Field(min_length=1, max_length=limits.LEGS)]
Stops = Annotated[
    list[Annotated[Stop, ShortFor("to")]],
    Field(min_length=1, max_length=limits.STOPS),
]
