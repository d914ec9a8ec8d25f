"""The parts of a play that march further than the day allows, and that rest."""

from collections.abc import Sequence
from itertools import compress
from math import inf
from random import Random
from typing import NamedTuple, Self

from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.optimize.bad_days import DayCondition, any_condition, conditions_in_words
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

_DAYS_OF_PUSH = (0, *(n / 8 for n in range(2, 10)), *(n / 4 for n in range(5, 13)), 3.5, 4, 5, 7)


class Stage(NamedTuple):
    """A stage of overtime, which stops at some fatigue or hit points."""

    extent: float = 0
    """Its hours a day or its distance. With none, there is no such stage."""
    fatigue: float = inf
    hp: float = -inf

    @property
    def limit(self) -> tuple[float, float]:
        return self.fatigue, self.hp


class Marching(NamedTuple):
    """The numbers of overtime, by name."""

    daily: Stage
    """Some hours every day."""
    push: Stage
    """All the hours that there are, over the last miles."""
    finish: float
    """Within this distance of the end, nothing stops it."""
    sits_out: Numbers
    """For each of the day's conditions, 1 if there is no overtime in it before the finish."""

    @classmethod
    def of(cls, setting: Numbers) -> Self:
        return cls(Stage(*setting[:3]), Stage(*setting[3:6]), setting[6], setting[7:])

    @property
    def flat(self) -> Numbers:
        return *self.daily, *self.push, self.finish, *self.sits_out


class Overtime(Part):
    """Marching on past the end of the day. Its setting is a `Marching`."""

    share_of_openings = 0.9
    reworkings = 0.4

    def __init__(
        self,
        scenario: Scenario,
        order: TomlTable,
        hours: Sequence[float],
        pace: float,
        hp: Dial,
        conditions: Sequence[DayCondition],
    ) -> None:
        super().__init__(scenario)
        self.do, self._order, self._conditions = str(order["do"]), order, conditions
        self._most = most = hours[-1]

        def march_of(days: float) -> float:
            return float(f"{pace * days:.2g}")

        self._hours = Dial((0, *hours), 0)
        self._distance = distance = Dial(sorted(set(map(march_of, _DAYS_OF_PUSH))), 0)
        spent = Dial(sorted({*hp.ladder, *(-points for points in hp.ladder[2::2])}), -inf)
        self.dials = [self._hours, FATIGUE, hp, distance, FATIGUE, spent, distance]
        self.dials += [Dial((0, 1), 0) for _ in conditions]
        in_any_weather, only_on_good_days = ((n,) * len(conditions) for n in (0, 1))
        self.off = Marching(Stage(), Stage(), 0, in_any_weather).flat
        short, far, farthest = map(march_of, (1, 2, 3))
        few, some, hurt = hours[0], hours[len(hours) // 2], hp.ladder[:3][-1]
        self._limits = [(fatigue, -inf) for fatigue in FATIGUE.ladder[:7]]
        self._limits += [(inf, points) for points in (hurt, hurt, hurt, *hp.ladder[2::2])]
        likely = [
            (Stage(few, 1), Stage(), 0),
            (Stage(few, 3), Stage(short, 5), 0),
            (Stage(some, 2), Stage(short, 4), 0),
            (Stage(some, 4), Stage(), short),
            (Stage(some), Stage(), 0),
            (Stage(), Stage(), far),
            (Stage(most, 1), Stage(), far),
            (Stage(), Stage(farthest, hp=hurt), 0),
            (Stage(most, 7), Stage(), far),
            (Stage(most, hp=hurt), Stage(), short),
            (Stage(most, 3), Stage(farthest, hp=hurt), march_of(0.75)),
        ]
        self.starts = [
            Marching(*stages, sits_out).flat
            for sits_out in dict.fromkeys([in_any_weather, only_on_good_days])
            for stages in likely
        ]

    def settled(self, setting: Numbers) -> Numbers | None:
        daily, push, finish, sits_out = Marching.of(setting)
        if push.limit == UNCHECKED:
            finish = max(finish, push.extent)
        if push.extent <= finish or daily == Stage(self._most, *push.limit):
            push = Stage()
        if not daily.extent:
            daily = Stage()
        if not (daily.extent or push.extent):
            sits_out = (0,) * len(sits_out)
        return super().settled(Marching(daily, push, finish, sits_out).flat)

    def in_use(self, setting: Numbers) -> Sequence[int]:
        own = Marching.of(setting)
        daily, push = (0, 1, 2) if own.daily.extent else (0,), (3, 4, 5) if own.push.extent else ()
        return [*daily, *push, *range(6, len(setting))]

    def style(self, setting: Numbers) -> tuple[bool, ...]:
        """Its stages, whichever days it sits out."""
        return super().style(setting)[: len(setting) - len(self._conditions)]

    def reworked(self, setting: Numbers, random: Random) -> Numbers:
        """With a new push. Or what was done all the way is kept for one, and the rest is new."""
        own, ladder = Marching.of(setting), self._distance.ladder
        distance = random.choice([each for each in ladder if each > own.finish] or ladder)
        limit = random.choice(self._limits)
        if random.random() < 0.5:
            return own._replace(push=Stage(distance, *limit)).flat
        hours = random.choice([own.daily.extent, random.choice(self._hours.ladder)])
        push = Stage(distance, *own.daily.limit)
        return own._replace(daily=Stage(hours, *limit), push=push).flat

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        hours, fatigue, hp, push, push_fatigue, push_hp, finish, *sits_out = numbers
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
        if is_general:
            bad_day = any_of(
                all_of([comparison(str(switch), ">=", 1), any_condition([condition])])
                for switch, condition in zip(sits_out, self._conditions, strict=True)
            )
        else:
            bad_day = any_condition(compress(self._conditions, sits_out))
        if (stop := all_of([finishing.opposite, any_of([bad_day, stop])])) != NEVER:
            order["until"] = stop.holds
        orders.daily.append(order)

    def _within(self, distance: NumberOrName) -> Clause:
        return comparison(self._name("distance_left"), "<", distance) if distance else NEVER

    def said(self, setting: Numbers) -> str:
        daily, push, finish, sits_out = Marching.of(setting)
        unit, stages = self._scenario.trip.unit, []
        if daily.extent:
            stages.append(f"for up to {self._hours_in_words(daily.extent)} a day{_until(daily)}")
        if push.extent:
            stages.append(f"all out for the last {push.extent:g} {unit}{_until(push)}")
        if any(sits_out):
            stages[-1] += f", but not {conditions_in_words(compress(self._conditions, sits_out))}"
        if finish:
            stages.append(f"whatever it costs for the last {finish:g} {unit}")
        return f"{words(self.do)} {', and '.join(stages)}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        own = Marching.of(setting)
        does = "force the march" if self.do == "forced_march" else words(self.do)
        if not own.daily.extent:
            return does, "near the end"
        if any(own.sits_out):
            return does, "on good days"
        return does, "every day" if own.daily.limit == UNCHECKED else "until worn out"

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


def _until(stage: Stage) -> str:
    return f" until {listing(wear, 'or')}" if (wear := wear_in_words(*stage.limit)) else ""
