"""The parts of a rule pack. A scenario may hold any of them too, on top of its pack's."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from hardtack import limits
from hardtack.files.calendars import CalendarRules, FirstDay
from hardtack.files.facts import Label, RefersTo
from hardtack.files.fields import (
    CheckedBy,
    Choices,
    Flag,
    Formula,
    Formulas,
    FormulaValue,
    Model,
    Name,
    Number,
    Script,
    ShortFor,
    Table,
    Value,
    Word,
    Words,
    any_value,
    json_types,
    listed,
    one_of,
)
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.mentions import mentions
from hardtack.language.words import number

NAMED = ("values", "formulas")
"""The sections of named values."""
PARTY_KEYS = ("stocks", "settings", "markers")
"""The sections that declare further keys of a party."""
MEMBER_KEYS = ("stats", "tracks")
"""The sections that declare further keys of a member."""

ORIGINS = {
    "printed": "the source text says so",
    "second_hand": "a book's figure, taken from summaries and not checked against the book",
    "ruling": "the text is silent or ambiguous, and this is how the pack reads it",
    "ours": "made up by the pack's authors",
    "yours": "set by your own file",
}


def _named_needs(value: object) -> object:
    if not isinstance(value, dict):
        raise ValueError("""Name each with its condition, as in needs.water = "water != 'none'".""")
    return value


def _stat(value: object) -> TomlValue:
    return number(value) if isinstance(value, dict) else any_value(value)


def _first_value(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError(
            f"A track is only its first value, such as {value.get('start', 0)}. Keep it in range "
            "where a script changes it, as in `stress = min(stress + 1, 10)`."
        )
    return value


class Stat(Model):
    """A number, a truth, a word or a list that every member has."""

    default: Annotated[
        TomlValue, CheckedBy(_stat), json_types("number", "boolean", "string", "array")
    ]
    """Its value where a member gives none. Dice, as in "3d6", are rolled once for each member of
    each run."""
    min: Number | None = None
    """The least that a member may have, and a floor for scripts. One above 0 limits only the first
    value of a stat that a death rule tests or that fills `hp`."""
    track: Flag = False
    """Whether scripts can change it. `full.NAME` is then its starting value."""
    daily: Flag = False
    """Whether a formula for it is worked out afresh each day, as a wage is."""


class Marker(Model):
    """A number or word that the party keeps from day to day."""

    start: Value | None = None
    """Its first value. Without one, it is off unless the party gives it."""
    min: Number | None = None
    """A floor that scripts cannot take it below."""
    max: Formula | None = None
    """A ceiling that it cannot go above."""
    needs: Annotated[Word | None, RefersTo(PARTY_KEYS)] = None
    """A key of `[party]` without which it is off."""
    result: Flag = False
    """Whether its last value is a metric."""
    shared: Flag = False
    """Whether it belongs to the world, and only `world` scripts change it."""
    hidden: Flag = False
    """Whether to leave it out of diaries and day logs, as mere bookkeeping."""
    fleeting: Flag = False
    """Whether it holds only for the day, like the weather, so that plans go by its `start`."""
    label: Annotated[str, Label()] = ""
    """What studies call it."""


class Setting(Model):
    """A key that `[party]` may give, as a number or a formula."""

    default: Value | None = None
    """Its value where the party does not give one. Without a default, it is off."""
    label: Annotated[str, Label()] = ""
    """What studies call it."""


class Stock(Model):
    """Something that the party carries and uses up. It is off unless the party gives it."""

    need: Formula = 0.0
    """How much the party needs at each meal."""
    food: Flag | None = None
    """Whether it is what people eat, in place of rations."""
    use: Formula = 1.0
    """The share of that need that the party tries to meet."""
    member_need: Formula = 1.0
    """One member's part of that. A member whose part is 0 never goes short."""
    share: Word | None = None
    """The name by which scripts see the share of the need that was met, such as `fed`."""
    holds: Formula | None = None
    """The most that can be kept overnight."""
    handy: Formula = False
    """Whether more can be had here. If so, it is the first to be left behind."""
    lb: Annotated[Value, RefersTo(NAMED)] = 0.0
    """The weight of one unit, or the name of a value or of a table of weights by kind."""
    bundle: Annotated[Number, Field(gt=0)] | None = None
    """How many units are carried as one. `lb` is then a bundle's, and a part counts as a whole."""
    keeps: Annotated[Word | None, RefersTo(NAMED)] = None
    """The name of a table of how many days each kind keeps."""
    kind: Word = "plain"
    """The kind of the starting amount, and of any gain that names none."""
    label: Annotated[str, Label()] = ""
    """What studies call it."""


class Check(Model):
    """A reusable roll. Any further key names another part of its result."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Formula] = Field(init=False)

    takes: Words = ["score"]
    """The names of the numbers it is called with."""
    dice: Formulas
    """What is rolled, once, which the other formulas see as `roll`; or a table of named rolls and
    pools."""
    success: Formula
    """When the check succeeds."""

    @property
    def parts(self) -> dict[str, FormulaValue]:
        """Every formula, in the order that they are worked out."""
        extras, needed = self.model_extra or {}, mentions(self.success)
        for name in reversed(extras):
            needed += mentions(extras[name] if name in needed else "")
        before = {name: formula for name, formula in extras.items() if name in needed}
        if isinstance(self.dice, dict):
            dice = {f"dice.{name}": roll for name, roll in self.dice.items()}
        else:
            dice = {"dice": self.dice}
        return {**dice, **before, "success": self.success, **extras}


class Procedure(Model):
    """A script that other scripts call by name."""

    takes: Words = []
    """The names of what it is called with."""
    script: Script
    """What it does."""


class MemberRules(Model):
    """Formulas about one member."""

    able: Formula = True
    """Whether the member is fit. The best worker is an unfit one only if nobody is fit."""
    can_act: Formula = True
    """Tested before each attempt; a failure spends the attempt for nothing."""
    speed: Formula = 1.0
    """The member's share of full speed. `condition` is the slowest living member's."""
    fatigue: Formula = 0.0
    """What fills the `fatigue` columns."""
    hp: Formula = 0.0
    """What fills the `hp` column."""
    fed: Formula | None = None
    """How well the member has eaten, from 0 to 1. In it, `fed` is their share of the rations."""
    untold: Annotated[Words, RefersTo(MEMBER_KEYS)] = []
    """Tracks that are mere bookkeeping, whose changes diaries leave out."""
    after_harm: Words = []
    """Night scripts, such as one for death, that also run when any other script changes a track."""


class DayRules(Model):
    """Formulas about the party's day."""

    hours: Formula
    """How many hours there are for work and the march. By default, the value `day_hours`."""
    march_hours: Formula | None = None
    """The most of those hours that can be marched. By default, all."""
    pace_hours: Formula | None = None
    """The hours in which the party covers its pace. By default, those of a whole day's march."""
    night_hours: Formula | None = None
    """The hours from the end of one day to the next dawn. By default, the rest of 24."""
    hour: Name = "hour"
    """What diaries and exports call the unit of time, such as "watch"."""
    capacity: Formula = "unlimited"
    """The most weight to march with. By default it comes from `carry_lb` and `animals`."""
    overtime: Formula
    """The most hours that orders may add to the day. By default, twice `day_hours`."""
    starving: Formula
    """Whether a short meal makes a starving day. By default, `fed < half_rations`."""
    resupply: Formula
    """How much the party takes of what is `offered`, given its `room` and the `unit_price`. By
    default, all that it can carry and afford."""
    pay: Script = ""
    """Runs once the party has taken an `amount` at a stop, at a `unit_price`."""
    sell: Formula
    """How much it sells of what it has `offered`, at a `unit_price`. By default all, if it has
    `coins`."""
    earn: Script = ""
    """Runs once the party has sold an `amount` at a `unit_price`."""
    hire: Script = ""
    """Runs once an `amount` of fresh members have replaced the dead."""
    set_out: Script = ""
    """Runs once, on the party's first morning, before any stop and before `[dawn]`."""
    cargo: Formula
    """Whether `this_stock`, with its `need`, is left behind before food. By default, if nothing
    needs it and it is not in `keep`."""
    perished: Formula
    """Whether the party is lost, which ends the trip. By default, `alive == 0`."""


class Option(Model):
    """A key that an order for an activity may give."""

    default: Value
    """Its value where the order does not give one."""
    min: Number | None = None
    """The least that an order may give."""
    whole: Flag = False
    """Whether it must be a whole number."""
    among: Annotated[Choices | None, RefersTo(NAMED)] = None
    """The words that it may be besides the default: a list, or the name of a table or list."""


Who = Annotated[Literal["best", "all"], BeforeValidator(one_of(["best", "all"]))]
RolledBy = Annotated[Literal["each", "best"], BeforeValidator(one_of(["each", "best"]))]
Timing = Annotated[
    Literal["morning", "day", "overtime"], BeforeValidator(one_of(["morning", "day", "overtime"]))
]


class Activity(Model):
    """Something that an order can have the party do."""

    about: Annotated[str, Label()] = ""
    """A line of description."""
    needs: Annotated[dict[Name, Formula], BeforeValidator(_named_needs)] = {}
    """Conditions by name, without which the order is skipped: `needs.water = "water != 'none'"`."""
    worker: Formula = True
    """Which members can do it."""
    best_by: Formula = 0.0
    """The score by which the best worker is chosen."""
    who: Who = "best"
    """Who works when the order does not say: "best" or "all"."""
    rolled_by: RolledBy = "each"
    """Whether "each" worker makes the attempt, or only the "best"."""
    effort: Flag = True
    """Whether a worker must pass `member.can_act` for each attempt."""
    timing: Timing = "day"
    """When it is done: "morning" goes first, and "overtime" follows the march and is marched
    too."""
    gathers: Flag = True
    """Whether any food that it gives comes from the land, so that odds and searches count it."""
    once_a_day: Flag = False
    """Whether there is one attempt a day at most, however many orders ask."""
    divisible: Flag = False
    """Whether the order is one attempt, cut to fit the time there is."""
    options: Table[Annotated[Option, ShortFor("default")]] = {}
    """Keys that an order may give, which the scripts see by name."""
    default_hours: Formula | None = None
    """The hours of an order that gives neither `hours` nor `until`. Otherwise one attempt."""
    first_hours: Formula = 0.0
    """The time that `first` takes."""
    attempt_hours: Formula = 1.0
    """The time that one attempt takes. An attempt that takes none is made once."""
    until: Formula | None = None
    """A condition that ends the order early."""
    food: Value | None = None
    """The kind of food that it gives."""
    converts: Words = []
    """Kinds of food that it turns into its own kind, instead of finding more."""
    first: Script = ""
    """Runs once, for the party, before the attempts. The later scripts can read and change what it
    names."""
    attempt: Script = ""
    """Runs for each worker on each attempt."""
    last: Script = ""
    """Runs once, for the party, after the attempts."""


Period = Annotated[
    Literal["march", "work", "night"], BeforeValidator(one_of(["march", "work", "night"]))
]


class Event(Model):
    """Something that may befall the party at dawn, or as time or ground goes by."""

    chance: Formula = 1.0
    """How likely it is each time that it comes up, from 0 to 1."""
    when: Formula = True
    """The condition under which it can happen."""
    every_hours: Formula | None = None
    """It comes up after each so many hours, and not at dawn."""
    during: Annotated[list[Period], BeforeValidator(listed), Field(min_length=1)] = ["march"]
    """The hours that count for `every_hours`: any of "march", "work" and "night"."""
    every_distance: Formula | None = None
    """It comes up after each so much distance, and not at dawn."""
    effect: Script
    """What it does."""

    @property
    def is_timed(self) -> bool:
        return self.every_hours is not None or self.every_distance is not None


class Rules(Model):
    """Everything that says how the world works."""

    values: Table[Value] = {}
    """Named numbers, dice, formulas, lists and tables, which a scenario can change or sweep."""
    formulas: Table[Value] = {}
    """Named formulas that are rules rather than numbers to tune."""
    readings: TomlTable = {}
    """Other readings of a ruling, which `sensitivity` tries: `trap_hours = [0]`."""
    calendar: Annotated[CalendarRules | None, Label()] = None
    """The game's own months and weeks. By default, the Gregorian calendar."""
    seasons: Annotated[Table[FirstDay], Label()] = {}
    """The seasons, each with the day on which it begins. They replace those of the pack beneath."""
    waters: Table[str] = {}
    """The kinds of water that the ground may have, each with a few words about it."""
    stats: Table[Annotated[Stat, ShortFor("default")]] = {}
    """Numbers, truths, words or lists that a member may give, with their defaults."""
    skills: Table[Number] = {}
    """Skills, with their defaults."""
    tracks: Table[Annotated[Formula, BeforeValidator(_first_value)]] = {}
    """Numbers or truths that each member keeps from day to day, with their first values."""
    markers: Table[Annotated[Marker, ShortFor("start")]] = {}
    """Numbers, truths or words that the party or the world keeps from day to day."""
    settings: Table[Annotated[Setting, ShortFor("default")]] = {}
    """Further keys for `[party]`."""
    stocks: Table[Stock] = {}
    """Things that the party carries and uses up."""
    checks: Table[Check] = {}
    """Reusable rolls, called like functions."""
    scripts: Table[Annotated[Procedure, ShortFor("script")]] = {}
    """Scripts that run only when another calls them."""
    member: MemberRules = MemberRules.model_construct()
    """Formulas about one member."""
    day: DayRules
    """Formulas about the party's day. Each has a default."""
    march: Annotated[Table[Formula], Field(max_length=limits.MARCH_FACTORS)] = {}
    """Named factors. An hour's march covers pace / pace_hours times all of them."""
    activities: Table[Activity] = {}
    """What orders can do."""
    events: Table[Event] = {}
    """Things that may befall the party."""
    world: Table[Script] = {}
    """Scripts that run before each dawn, once for all parties."""
    dawn: Table[Script] = {}
    """Scripts that run for the party before its orders."""
    leave: Table[Script] = {}
    """Scripts that run for the party as it leaves a leg, way or hex."""
    enter: Table[Script] = {}
    """Scripts that run for the party as it enters one, the first included."""
    dusk: Table[Script] = {}
    """Scripts that run for the party between the march and the meal."""
    night: Table[Script] = {}
    """Scripts that run for each living member after the meal."""
    bedtime: Table[Script] = {}
    """Scripts that run for the party at the end of the night."""


class Heading(Model):
    """What a pack says about itself."""

    title: str = ""
    """What the pack is called in lists."""
    credit: str = ""
    """Where its rules come from."""
    extends: Annotated[list[str], BeforeValidator(listed)] = []
    """Built-in packs or pack files that it builds on. Every pack builds on `common`."""
