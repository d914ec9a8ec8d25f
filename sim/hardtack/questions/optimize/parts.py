"""What the parts of a play have in common. Each, such as hunting or meals, is a few numbers.

A part writes its orders from numbers, leaving out whatever they make idle. Given names in place of
the numbers, it writes the one general form that the search runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from random import Random
from typing import NamedTuple, TypeAlias

from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.optimize.clauses import (
    ALWAYS,
    Clause,
    NumberOrName,
    any_of,
    comparison,
)
from hardtack.results.labels import words
from hardtack.results.phrases import retimed

Numbers: TypeAlias = tuple[float, ...]
"""A part's setting: a number for each of its dials."""

UNLIMITED = 1e12
"""What a named value holds in place of infinity."""
UNCHECKED = inf, -inf
"""The fatigue and hit points that nobody reaches."""


class Dial(NamedTuple):
    ladder: Sequence[float]
    """The numbers that are tried, in order."""
    idle: float | None = None
    """The one at which it adds nothing to the orders."""

    def near(self, number: float, reach: int) -> Sequence[float]:
        """One of its numbers, with those up to so many rungs away."""
        at = self.ladder.index(number)
        return self.ladder[max(at - reach, 0) : at + reach + 1]


FATIGUE = Dial((1, 2, 3, 4, 5, 6, 7, 8, 10, 15, inf), inf)


def hit_points(full: float) -> Dial:
    """The hit points at which to stop, for a party whose weakest starts with so many."""
    return Dial((-inf, *sorted({full * n // 10 for n in range(10) if full > 0})), -inf)


@dataclass
class Orders:
    """What the parts of a play have written."""

    daily: list[TomlTable] = field(default_factory=list)
    eat: NumberOrName = 1
    turn_back: list[Clause] = field(default_factory=list)
    """Conditions, of which any is enough."""
    restraints: dict[str, Clause] = field(default_factory=dict)
    """By activity, when to leave off the party's own orders for it."""
    shares: TomlTable = field(default_factory=dict)
    """Keys of `[party]` that ration other stocks than food, such as `drink`."""


class Part:
    """Something that a party may do. Its setting is None where it does not."""

    do = ""
    """Its activity, if it is an order for one."""
    dials: Sequence[Dial]
    off: Numbers
    """The numbers that switch it off in the general form."""
    starts: Sequence[Numbers]
    """Likely settings, for the search to open with."""
    usual: Numbers | None = None
    """Its setting in the plainest play."""
    share_of_openings = 0.15
    """How often the mixtures that a search opens with have it."""
    reworkings = 0.0
    """How many `reworked` settings are worth trying, for each new play of a generation."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._name = scenario, scenario.built_in_name

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        raise NotImplementedError

    def said(self, setting: Numbers) -> str:
        """In words, with its numbers."""
        raise NotImplementedError

    def gist(self, setting: Numbers) -> tuple[str, str]:
        """In fewer words: what is done, and when."""
        return self.said(setting), ""

    def _hours_in_words(self, hours: float) -> str:
        unit = self._scenario.rules.day.hour
        if unit == "hour":
            return f"{hours:g} h"
        return retimed(f"{hours:g} {'hour' if hours == 1 else 'hours'}", unit)

    def said_off(self) -> str:
        return f"do not {words(self.do)}"

    def settled(self, setting: Numbers) -> Numbers | None:
        """The one way to spell all the settings that give the same orders."""
        return None if setting == self.off else setting

    def in_use(self, setting: Numbers) -> Sequence[int]:
        """The positions of the dials that make a difference by themselves."""
        return range(len(setting))

    def style(self, setting: Numbers) -> tuple[bool, ...]:
        """Which of its clauses a setting has. A search keeps a few unlike styles in play."""
        return tuple(dial.idle == n for dial, n in zip(self.dials, setting, strict=True))

    def reworked(self, setting: Numbers, random: Random) -> Numbers:
        """With several numbers changed together, where no one of them would gain alone."""
        raise NotImplementedError


def worn(scenario: Scenario, fatigue: NumberOrName, hp: NumberOrName) -> Clause:
    """The condition that someone is so tired, or so hurt."""
    if fatigue == -inf:
        return ALWAYS
    clauses = []
    if fatigue != inf:
        clauses.append(comparison(scenario.built_in_name("fatigue"), ">=", fatigue))
    if hp != -inf:
        clauses.append(comparison(scenario.built_in_name("hp"), "<=", hp))
    return any_of(clauses)


def wear_in_words(fatigue: float, hp: float) -> list[str]:
    tired = [f"fatigue {fatigue:g}"] if fatigue < inf else []
    return tired + ([f"{hp:g} hit point{'' if hp == 1 else 's'}"] if hp > -inf else [])


def days_in_words(count: float) -> str:
    return f"{count:g} day{'' if count == 1 else 's'}"
