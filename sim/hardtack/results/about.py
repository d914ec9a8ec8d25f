"""Where a result came from, and what it rests on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypedDict

from hardtack.day.columns import Column
from hardtack.files.food import FOOD
from hardtack.files.toml import TomlValue
from hardtack.language.dates import GREGORIAN, Calendar
from hardtack.language.words import word
from hardtack.results.glossary import Glossary
from hardtack.results.labels import Declared
from hardtack.results.phrases import counted, listing
from hardtack.results.wording import Voice
from hardtack.version import __version__

DOUBTFUL = {"ours": "made-up numbers", "ruling": "rulings", "second_hand": "second-hand figures"}
"""The origins of values that every display of a result must name, and what it calls them."""
_MOST_NAMES = 4
"""How many names each pack gives for an origin, where a result has several packs."""


class Assumption(TypedDict):
    """A named value that a result rests on."""

    pack: str
    path: str
    value: TomlValue
    origin: str


@dataclass
class About:
    """Where a result came from, in enough detail to get it again."""

    name: str
    unit: str
    packs: list[str]
    seed: int
    command: str
    """The command that gives this result again, run inside the saved folder."""
    files: dict[str, str]
    """The text of the scenario and pack files that the command needs, by path."""
    credits: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Warnings, such as an order that can never run."""
    assumptions: list[Assumption] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    """The names of Python functions that took part, which no file can hold."""
    version: str = __version__
    columns: list[Column] = field(default_factory=list)
    """What each metric measures, and of which stock or activity."""
    start: str = ""
    """The date of day 1, such as "2027-05-01" or "29 Thaw 576", if the scenario has one."""
    deadline: int | None = None
    """The last day of the shared calendar on which a party may arrive, if there is one."""
    calendar: Calendar = GREGORIAN
    food: str = "rations"
    """What the game calls the stock that people eat."""
    hour: str = "hour"
    """What the game calls its unit of time."""
    sites: dict[str, str] = field(default_factory=dict)
    """As in a `Glossary`."""

    def __post_init__(self) -> None:
        if isinstance(self.calendar, dict):
            self.calendar = Calendar.restored(self.calendar)
        self.columns = [Column(**each) if isinstance(each, dict) else each for each in self.columns]

    @property
    def glossary(self) -> Glossary:
        return Glossary(self.unit, self.hour, self.sites)

    def voice(self, party: str = "") -> Voice:
        return Voice(self.glossary, party)

    def repeats_hunger(self, column: Column) -> bool:
        """Whether a column is the shortage of a food other than rations, which `hungry` tells."""
        return column.measures == "short" and FOOD != column.of == word(self.food)

    def resting_on(self, origin: str, pack: str | None = None) -> list[str]:
        """The names of the values of one origin, such as "ours", that the result depends on."""
        own = (a for a in self.assumptions if a["origin"] == origin and pack in (None, a["pack"]))
        return list(dict.fromkeys(each["path"].split(".")[1] for each in own))

    @property
    def caveats(self) -> list[str]:
        """A sentence each for the made-up numbers, rulings and second-hand figures, if any."""
        several, lines = len(self.packs) > 1, []
        for origin, kind in DOUBTFUL.items():
            groups = []
            for pack in self.packs:
                names = self.resting_on(origin, pack)
                if several and len(names) > _MOST_NAMES:
                    names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
                if names:
                    groups.append((f"in {pack}, " if several else "") + listing(names))
            if groups:
                lines.append(f"Rests on {kind}: {'; '.join(groups)}.")
        return lines

    @property
    def doubts(self) -> list[str]:
        """How many doubtful values of each origin there are, such as "2 rulings"."""
        counts = {
            kind: sum(len(self.resting_on(origin, pack)) for pack in self.packs)
            for origin, kind in DOUBTFUL.items()
        }
        return [counted(count, kind) for kind, count in counts.items() if count]

    def date(self, day: float, as_in_files: bool = False) -> str:
        """A day of the shared calendar: "9 August", or "day 101" in a game without dates.

        It has its year only where that could be mistaken, or `as_in_files`: "2027-08-09".
        """
        if not self.start:
            return f"day {day:.0f}"
        calendar, gone = self.calendar, round(day) - 1
        then = calendar.day(self.start) + gone
        if as_in_files:
            return str(*calendar.written([then]))
        return calendar.text(then, with_year=gone >= calendar.year_length)

    @property
    def footer(self) -> list[str]:
        """What goes with every copy of a result: its caveats, and its packs' credits."""
        return [*self.caveats, *self.credits]

    @cached_property
    def declared(self) -> dict[str, Declared]:
        """Each metric by name, with its column."""
        return {column.name: Declared(column) for column in self.columns}

    def marked(self, metric: str) -> str:
        """A name that carries its column, if it is a metric's."""
        return self.declared.get(metric, metric)

    def all_marked(self, metrics: Iterable[str]) -> list[str]:
        return [self.marked(metric) for metric in metrics]

    @property
    def own_packs(self) -> list[str]:
        """The names of the user's own pack files that `files` holds copies of."""
        paths = [path.split("/") for path in self.files]
        return list(dict.fromkeys(name for *folders, name in paths if "packs" in folders))
