"""The keys of a scenario file, apart from the rule sections that it shares with packs."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    create_model,
)

from hardtack import limits
from hardtack.files import fields
from hardtack.files.facts import Holds, Label, OfferedIfUnset, PerCell, Phrase, UnusedAt, is_given
from hardtack.files.fields import (
    CheckedBy,
    Flag,
    Formula,
    FormulaValue,
    Model,
    Name,
    Number,
    Policy,
    PolicyValue,
    Table,
    Value,
    Whole,
    Word,
    Words,
    WrittenDate,
    json_types,
    listed,
)
from hardtack.files.land_schema import (
    Leg,
    NamedPlace,
    Route,
    Site,
    Stops,
    Ways,
    Where,
    not_negative,
)
from hardtack.files.map_schema import Map
from hardtack.files.toml import TomlTable
from hardtack.language.words import number, whole, word

Amount = Annotated[Number, Field(ge=0)]


def _skill(value: object) -> float | dict[str, float]:
    if not isinstance(value, dict):
        return number(value)
    return {key: fields.inside(key, number, score) for key, score in fields.keyed(value).items()}


def _who(value: object) -> str | list[str]:
    if isinstance(value, str) and word(value) in ("all", "best"):
        return word(value)
    if not (isinstance(names := listed(value), list) and names):
        raise ValueError('Write "all", or a list of names such as ["Ada", "Bram"].')
    return [fields.inside(position, fields.name, name) for position, name in enumerate(names)]


def _pace(value: object) -> float:
    try:
        return number(value)
    except ValueError as error:
        if not (isinstance(value, str) and re.search(r"(?i)\d?d\d", value)):
            raise
        rolled = f'For a roll each day, write pace = 1, and rolled = "{value}" under [march].'
        raise ValueError(f"{error} {rolled}") from None


def _share(value: PolicyValue) -> PolicyValue:
    if isinstance(value, bool) or (isinstance(value, float) and not 0 <= value <= 1):
        raise ValueError("It must be from 0 to 1: 0.5 means half rations.")
    return value


RECORDS = ("sum", "ever", "last", "highest", "lowest", "first_day")
_RECORD_TYPES = json_types("number", "boolean", "string", "object")


def _record(value: object) -> FormulaValue | dict[str, FormulaValue]:
    if not isinstance(value, dict):
        return fields.formula(value)
    if len(table := fields.keyed(value)) != 1 or not table.keys() <= set(RECORDS):
        raise ValueError(f'Give one of {", ".join(RECORDS)}, as in {{ ever = "lost" }}.')
    return {how: fields.inside(how, fields.formula, formula) for how, formula in table.items()}


def _deadline(value: object) -> date | str | int:
    if isinstance(value, date) or (isinstance(value, str) and not value.strip().isdigit()):
        return fields.calendar_date(value)
    return whole(value)


def _conditions(value: object) -> object:
    """`[expect]` may hold lists of conditions, named ones, or `starved = "<= 0.05"`."""
    if not isinstance(value, dict):
        return listed(value)
    return [
        f"{key} {item}" if isinstance(item, str) and re.match(r"\s*[<>=≤≥]", item) else item
        for key, entry in value.items()
        for item in (entry if isinstance(entry, list) else [entry])
    ]


class Member(Model):
    """One member of a party, or several alike. Further keys are the pack's stats."""

    model_config = ConfigDict(extra="allow")

    name: Annotated[Name, Label(identifies=True)]
    """The member's name, or the group's."""
    # Whether cells may differ in it depends on the whole party: see `day.program.structure`.
    count: Annotated[Whole, Field(ge=0, le=limits.MEMBERS), PerCell(), UnusedAt(1)] = 1
    """How many there are. "Porter" with a count of 3 gives Porter 1, Porter 2 and Porter 3."""
    joins_later: Annotated[Flag, PerCell()] = False
    """Whether they are away at first, until a stop or a script has them join."""
    skills: Annotated[
        Table[
            Annotated[float | dict[str, float], CheckedBy(_skill), json_types("number", "object")]
        ],
        PerCell(),
    ] = {}
    """Scores by skill, each a number or a table by terrain: `{ survival = { woods = 13 } }`."""
    background: Annotated[Word, PerCell()] = "none"
    """A word that rules can ask about, such as "trapper"."""

    @property
    def names(self) -> list[str]:
        if self.count == 1:
            return [self.name]
        return [f"{self.name} {position}" for position in range(1, self.count + 1)]


def people_of(members: Sequence[Member]) -> list[tuple[str, Member]]:
    return [(name, member) for member in members for name in member.names]


def positions_by_name(members: Sequence[Member]) -> dict[str, list[int]]:
    """For the name of each individual and group, their positions among the people."""
    positions: dict[str, list[int]] = {word(member.name): [] for member in members}
    for position, (own, member) in enumerate(people_of(members)):
        for name in {word(own), word(member.name)}:
            positions.setdefault(name, []).append(position)
    return positions


_ORDER_POLICY = PerCell(is_given, unless=lambda order: order.functions)
"""Beside a Python function, an order's dice go by the text of its formulas."""


class Order(Model):
    """Something that the party does each day. Further keys are the activity's options."""

    model_config = ConfigDict(extra="allow")

    do: Annotated[Word, Label(identifies=True)]
    """The activity."""
    name: Annotated[Name | None, Label(identifies=True)] = None
    """Its name in key paths and diaries. By default, the activity's."""
    hours: Annotated[
        Policy | None,
        AfterValidator(not_negative),
        _ORDER_POLICY,
        Phrase("hours a day to {}"),
        OfferedIfUnset(),
    ] = None
    """The most time to spend. By default one attempt, or with `until` the rest of the day."""
    who: Annotated[
        str | list[str] | None,
        CheckedBy(_who),
        json_types("string", "array"),
        Label(),
        Phrase("who is to {}"),
        OfferedIfUnset(),
    ] = None
    """ "all", or a list of names. By default, the best worker."""
    when: Annotated[Policy, Holds.CONDITION, _ORDER_POLICY, Phrase("when to {}")] = True
    """A condition, tested once as the order comes up."""
    until: Annotated[
        Policy | None, Holds.CONDITION, _ORDER_POLICY, Phrase("when to stop: {}"), OfferedIfUnset()
    ] = None
    """A condition, tested before every attempt, that ends the order."""
    alongside: Flag = False
    """Whether others do this at the same time as the last order that ran."""

    @property
    def title(self) -> str:
        return self.name or self.do

    @cached_property
    def functions(self) -> list[Callable[..., object]]:
        """Those of its policies that are a user's Python."""
        return [policy for policy in (self.when, self.hours, self.until) if callable(policy)]


_FROM = Field(None, description="The place where it starts, and its home. On a line, `start`.")
_Origin = Annotated[Where | None, Label(), PerCell(is_given), Phrase("starting place")]
# `from` is a word of Python's, so a class cannot declare it.
_Starting: type[Model] = create_model("Starting", __base__=Model, **{"from": (_Origin, _FROM)})  # type: ignore[call-overload]


def _eats_by_function(party: "Party") -> bool:
    return callable(party.eat)


class Party(_Starting):  # type: ignore[valid-type,misc]
    """A travelling party. Further keys are the pack's stocks, settings and markers."""

    model_config = ConfigDict(extra="allow")

    name: Annotated[Name, Label(identifies=True)] = "Party"
    """Its name in tables and key paths."""
    pace: Annotated[float, BeforeValidator(_pace), Field(ge=0), PerCell()] = 24.0
    """A day's distance in the open."""
    rations: Annotated[Formula, AfterValidator(not_negative), PerCell()] = 0.0
    """Rations of processed food at the start. Any stock may be a formula: "10 * need"."""
    food_lb: Annotated[Table[Amount], PerCell(list)] = {}
    """More food at the start, in pounds by kind: `{ meat = 26 }`."""
    gear: Annotated[Words, Label(), PerCell()] = []
    """What it has, such as "trap" and "fishing_gear". Each item counts once."""
    eat: Annotated[
        Policy,
        AfterValidator(_share),
        PerCell(unless=_eats_by_function),
        Phrase("share of a full meal eaten"),
    ] = 1.0
    """The share of a full meal that it eats, from 0 to 1."""
    start_day: Annotated[
        Whole, Field(ge=1, le=limits.DAYS), Phrase("day of setting out"), UnusedAt(1)
    ] = 1
    """The day of the shared calendar on which it sets out."""
    route: Route | None = None
    """Its own route, in place of the scenario's."""
    journey: Stops | None = None
    """Its stops, in order. A plain name is a stop with only `to`. On a line, `end`."""
    way_cost: Annotated[Formula, PerCell(), Phrase("what a way is chosen by")] = "time"
    """What it minimises between stops: "time", "distance", or a formula for each step."""
    turn_back: Annotated[
        Formula | None,
        Holds.CONDITION,
        PerCell(is_given),
        Phrase("when to turn back"),
        OfferedIfUnset(),
    ] = None
    """A condition, tested each dawn before orders, on which it gives up and makes for home."""
    expeditions: Annotated[
        Annotated[Whole, Field(ge=1, le=limits.EXPEDITIONS)] | None,
        PerCell(is_given),
        Phrase("number of expeditions"),
    ] = None
    """How many times the journey is made, at most. Turning back then ends only one of them."""
    retire: Annotated[
        Formula | None, Holds.CONDITION, PerCell(is_given), Phrase("when to retire")
    ] = None
    """A condition, tested after each expedition, that ends the campaign."""
    members: Annotated[list[Member], Field(min_length=1, max_length=limits.MEMBERS)]
    """Who is in it."""
    orders: Annotated[list[Order], Field(max_length=limits.ORDERS)] = []
    """What it does each day before marching, in turn."""

    @property
    def origin(self) -> str | None:
        return getattr(self, "from")

    @property
    def has_plan(self) -> bool:
        """Whether its keys ask for more than a march from one end of a line to the other."""
        return bool(self.journey or self.origin or self.expeditions) or self.turn_back is not None

    @cached_property
    def people(self) -> list[tuple[str, Member]]:
        """Each individual's name and description."""
        return people_of(self.members)

    def lists(self, name: str) -> bool:
        """Whether it has a member or group of this name, even a group of none."""
        return word(name) in positions_by_name(self.members)


def _stocks_of(caches: dict[str, dict[str, float]]) -> dict[str, list[str]]:
    return {name: list(contents) for name, contents in caches.items()}


class Trip(Model):
    """A scenario's own keys."""

    name: Annotated[Name, Label(), PerCell()]
    """The title in charts and reports. By default, the file's name."""
    rules: Annotated[str, Label(), PerCell()] = "osr"
    """A built-in pack, or the path of a pack file from this file's folder."""
    season: Annotated[Word | None, PerCell()] = None
    """A season that holds for the whole trip. By default, summer."""
    start: Annotated[WrittenDate | None, Label(), PerCell(is_given), Phrase("starting date")] = None
    """In place of `season`, the date of day 1. The seasons then follow the calendar."""
    max_days: Annotated[Whole, Field(ge=1, le=limits.DAYS), PerCell(), Phrase("days allowed")] = 365
    """The day on which a run times out."""
    deadline: Annotated[
        date | str | int | None,
        CheckedBy(_deadline),
        WithJsonSchema({}),
        Label(),
        PerCell(),
        OfferedIfUnset(),
    ] = None
    """The last date, or day of the shared calendar, on which a party may arrive."""
    unit: Annotated[Name, Label(identifies=True), PerCell()] = "miles"
    """The label for distances. Nothing is converted."""
    values: Annotated[Table[Value], PerCell()] = {}
    """Changes to the pack's named values, and values of your own."""
    route: Route | None = None
    """The legs of the journey, in order."""
    ways: Ways | None = None
    """In place of a route, the ways of a network."""
    map: Annotated[Map | None, Label(), PerCell(is_given)] = None
    """In place of a route, a hex map."""
    places: Table[NamedPlace] = {}
    """What is at named places."""
    caches: Annotated[Table[Table[Amount]], PerCell(_stocks_of)] = {}
    """Stores that start stocked, by name: `hut = { rations = 40 }`. All parties share them."""
    party: Annotated[list[Party], Field(min_length=1, max_length=limits.PARTIES)]
    """The party, or with `[[party]]` several."""
    under: Annotated[dict[str, TomlTable], PerCell()] = {}
    """For each pack, key paths and values that apply only under it."""
    record: Table[
        Annotated[FormulaValue | dict[str, FormulaValue], CheckedBy(_record), _RECORD_TYPES]
    ] = {}
    """Formulas of your own, which are logged each night and become metrics."""
    sweep: Annotated[TomlTable, PerCell()] = {}
    """For `sweep`: key paths, each with a list of values or `{ from, to, step }`."""
    calibrate: Annotated[TomlTable, PerCell()] = {}
    """For `calibrate`: the table to `vary`, what it goes `by`, and the figures that you `want`."""
    expect: Annotated[list[str], BeforeValidator(_conditions), Label(), PerCell()] = []
    """Conditions on the metrics, such as "starved <= 0.05", that `run` checks."""

    def offered(self, site: Site) -> list[str]:
        """The stocks that a party may take at a place, or at the end of a leg."""
        return site.offered(self.caches)

    def route_of(self, party: Party) -> list[Leg]:
        """The legs of a party's line. For any sort of ground, see `day.program.legs_of`."""
        return party.route or self.route or []
