"""The parts of a play that march further than the day allows, and that rest."""

from collections.abc import Sequence
from math import inf
from random import Random

from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.optimize.clauses import (
    NEVER,
    Clause,
    NumberOrName,
    all_of,
    any_of,
    choice,
    comparison,
    text,
    value,
)
from hardtack.questions.optimize.parts import (
    FATIGUE,
    UNCHECKED,
    Dial,
    Numbers,
    Orders,
    Part,
    wear_in_words,
    worn,
)
from hardtack.results.labels import words
from hardtack.results.phrases import listing

_DAYS_OF_PUSH = (0, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1, 1.125, 1.25, 1.5, 1.75, 2)
_DAYS_OF_LONG_PUSH = (2.25, 2.5, 2.75, 3, 3.5, 4, 5)
_NOT_AT_ALL = 0, *UNCHECKED
"""A stage of overtime that has no hours or no distance."""


class Overtime(Part):
    """Marching on, in up to three stages of the trip.

    Every day it has some hours, and in a *push* over the last miles all the hours that there are.
    Each of the two stops at some fatigue or hit points. In the *finish*, nothing stops it.
    """

    share_of_openings = 0.9
    reworkings = 0.4

    def __init__(
        self, scenario: Scenario, order: TomlTable, hours: Sequence[float], pace: float, hp: Dial
    ) -> None:
        super().__init__(scenario)
        self.do, self._order, self._most = str(order["do"]), order, hours[-1]

        def march_of(days: float) -> float:
            return float(f"{pace * days:.2g}")

        distance = Dial(sorted(set(map(march_of, _DAYS_OF_PUSH + _DAYS_OF_LONG_PUSH))), 0)
        spent = Dial(sorted({*hp.ladder, *(-points for points in hp.ladder[2::2])}), -inf)
        self.dials = Dial((0, *hours), 0), FATIGUE, hp, distance, FATIGUE, spent, distance
        self.off = *_NOT_AT_ALL, *_NOT_AT_ALL, 0
        short, far, farthest = map(march_of, (1, 2, 3))
        few, some, hurt = hours[0], hours[len(hours) // 2], hp.ladder[:3][-1]
        self._limits = [(fatigue, -inf) for fatigue in FATIGUE.ladder[:7]]
        self._limits += [(inf, points) for points in (hurt, hurt, hurt, *hp.ladder[2::2])]
        self.starts = [
            (few, 1, -inf, *_NOT_AT_ALL, 0),
            (few, 3, -inf, short, 5, -inf, 0),
            (some, 2, -inf, short, 4, -inf, 0),
            (some, 4, -inf, *_NOT_AT_ALL, short),
            (some, *UNCHECKED, *_NOT_AT_ALL, 0),
            (*_NOT_AT_ALL, *_NOT_AT_ALL, far),
            (self._most, 1, -inf, *_NOT_AT_ALL, far),
            (*_NOT_AT_ALL, farthest, inf, hurt, 0),
            (self._most, 7, -inf, *_NOT_AT_ALL, far),
            (self._most, inf, hurt, *_NOT_AT_ALL, short),
            (self._most, 3, -inf, farthest, inf, hurt, march_of(0.75)),
        ]

    def settled(self, setting: Numbers) -> Numbers | None:
        daily, push, finish = setting[:3], setting[3:6], setting[6]
        if push[1:] == UNCHECKED:
            finish = max(finish, push[0])
        if push[0] <= finish or daily == (self._most, *push[1:]):
            push = _NOT_AT_ALL
        return super().settled((*(daily if daily[0] else _NOT_AT_ALL), *push, finish))

    def in_use(self, setting: Numbers) -> Sequence[int]:
        return [0, *((1, 2) if setting[0] else ()), *((3, 4, 5) if setting[3] else ()), 6]

    def reworked(self, setting: Numbers, random: Random) -> Numbers:
        """With a new push. Or what was done all the way is kept for one, and the rest is new."""
        daily, finish = setting[:3], setting[6]
        ladder = self.dials[3].ladder
        distance = random.choice([each for each in ladder if each > finish] or ladder)
        limit = random.choice(self._limits)
        if random.random() < 0.5:
            return *daily, distance, *limit, finish
        hours = random.choice([daily[0], random.choice(self.dials[0].ladder)])
        return hours, *limit, distance, *daily[1:], finish

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        hours, fatigue, hp, push, push_fatigue, push_hp, finish = numbers
        order, pushing, finishing = dict(self._order), self._within(push), self._within(finish)
        is_general = isinstance(hours, str)
        all_out = any_of([pushing, finishing]) if is_general else self._within(push or finish)
        stop = worn(self._scenario, push_fatigue, push_hp)
        if not hours:
            order |= {"hours": value(self._most), "when": all_out.holds}
        else:
            order["hours"] = value(hours)
            if all_out != NEVER and hours != self._most:
                order["hours"] = f"{self._most:g} if {all_out.holds} else {text(hours)}"
            stop = choice(pushing, stop, worn(self._scenario, fatigue, hp))
        if (stop := all_of([finishing.opposite, stop])) != NEVER:
            order["until"] = stop.holds
        orders.daily.append(order)

    def _within(self, distance: NumberOrName) -> Clause:
        return comparison(self._name("distance_left"), "<", distance) if distance else NEVER

    def said(self, setting: Numbers) -> str:
        hours, fatigue, hp, push, push_fatigue, push_hp, finish = setting
        unit, stages = self._scenario.trip.unit, []
        if hours:
            stages.append(f"for up to {self._hours_in_words(hours)} a day{_until(fatigue, hp)}")
        if push:
            stages.append(f"all out for the last {push:g} {unit}{_until(push_fatigue, push_hp)}")
        if finish:
            stages.append(f"whatever it costs for the last {finish:g} {unit}")
        return f"{words(self.do)} {', and '.join(stages)}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        does = "force the march" if self.do == "forced_march" else words(self.do)
        if not setting[0]:
            return does, "near the end"
        return does, "every day" if setting[1:3] == UNCHECKED else "until worn out"

    def said_off(self) -> str:
        return f"no {words(self.do)}"


class Rest(Part):
    """A day's rest, at some fatigue or hit points."""

    do = "rest"

    def __init__(self, scenario: Scenario, hp: Dial) -> None:
        super().__init__(scenario)
        self.dials, self.off = (FATIGUE, hp), UNCHECKED
        self.starts = [(2, -inf), (5, -inf), (inf, hp.ladder[len(hp.ladder) * 2 // 3])]

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        orders.daily.append({"do": self.do, "when": worn(self._scenario, *numbers).holds})

    def said(self, setting: Numbers) -> str:
        return f"rest at {listing(wear_in_words(*setting), 'or')}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        return "rest", "when hurt" if setting[0] == inf else "when worn out"


def _until(fatigue: float, hp: float) -> str:
    return f" until {listing(wear, 'or')}" if (wear := wear_in_words(fatigue, hp)) else ""
