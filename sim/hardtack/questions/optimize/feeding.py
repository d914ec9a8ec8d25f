"""The parts of a play that get food, and that make it and other stocks last."""

from collections.abc import Sequence
from math import inf

from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.optimize.clauses import NumberOrName, formula_of, text, times, value
from hardtack.questions.optimize.parts import UNLIMITED, Dial, Numbers, Orders, Part, days_in_words
from hardtack.results.labels import words

_FOOD_DAYS = (0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 20, inf)
_PER_DAY_TO_GO = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.75, 1, 1.25, 1.5, 2, inf)
_STOCK_DAYS = (0, 1, 1.5, 2, 3, 4, 6, 10, inf)


class Gathering(Part):
    """An activity that is done while food is low: hours, days of food, its cap, and the crew."""

    def __init__(
        self,
        scenario: Scenario,
        order: TomlTable,
        hours: Sequence[float],
        crews: Sequence[str],
        timed: bool,
    ) -> None:
        """`timed` is whether its hours are a choice at all, and so worth saying."""
        super().__init__(scenario)
        self.do, self._order, self._crews, self._timed = str(order["do"]), order, crews, timed
        self._usual_crew = scenario.rules.activities[self.do].who
        cap = Dial(_PER_DAY_TO_GO, inf)
        self.dials = Dial(hours), Dial(_FOOD_DAYS), cap, Dial([*range(len(crews))])
        self.off = 0, 0, inf, 0
        starts: list[Numbers] = [
            (length, *stock, len(crews) - 1)
            for length in dict.fromkeys([hours[0], hours[len(hours) // 2]])
            for stock in ((1, inf), (2, 0.5), (5, 0.5), (5, 0.35), (5, inf))
        ]
        starts += [(hours[-1], 5, per_day, len(crews) - 1) for per_day in (0.35, 0.5)]
        starts += [(hours[-1], 0.5, inf, len(crews) - 1)]
        self.starts = [*starts, (hours[0], 1, inf, 0), (hours[0], inf, inf, 0)]

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        hours, days, per_day, crew = numbers
        for n, who in enumerate(self._crews):
            order = dict(self._order)
            if isinstance(crew, str):  # each crew has an order, and the others get no hours
                order["hours"] = f"{hours} if {crew} == {n} else 0"
            elif crew != n:
                continue
            elif self._timed:
                order["hours"] = value(hours)
            if who != self._usual_crew:
                order["who"] = who
            if (days, per_day) != (inf, inf):
                enough = _stocked(self._scenario, days, per_day)
                order["until"] = f"{self._name('food_days')} >= {enough}"
            orders.daily.append(order)

    def said(self, setting: Numbers) -> str:
        hours, days, per_day, crew = setting
        most = "" if (days, per_day) == (inf, inf) else "up to "
        length = f" for {most}{self._hours_in_words(hours)}" if self._timed else ""
        who = " with everyone" if self._crews[int(crew)] == "all" else ""
        return f"{words(self.do)}{length}{who} {_whenever(days, per_day)}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        _, days, per_day, crew = setting
        does = words(self.do) + (" with everyone" if self._crews[int(crew)] == "all" else "")
        if per_day < inf:
            return does, "as needed to arrive"
        return does, "every day" if days == inf else "as food runs low"


class HalfMeals(Part):
    """Half rations, below some days of food and its cap."""

    always = inf, inf
    share_of_openings = 0.75

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.dials = Dial(_FOOD_DAYS[2:], inf), Dial(_PER_DAY_TO_GO[5:], inf)
        self.off = 0, inf
        self.starts = [self.always, (1, inf), (3, inf), (inf, 0.6), (inf, 1), (inf, 2)]

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        if tuple(numbers) == self.always:
            orders.eat = 0.5
        else:
            enough = _stocked(self._scenario, *numbers)
            orders.eat = f"0.5 if {self._name('food_days')} < {enough} else 1"

    def said(self, setting: Numbers) -> str:
        return f"half rations {_whenever(*setting)}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        when = _whenever(*setting) if setting[1] == inf else "when food is short"
        return f"eat half rations {when}", ""

    def said_off(self) -> str:
        return "full rations"


class Rationing(Part):
    """Half shares of a stock such as water, below some days of it. Without this, as written."""

    share_of_openings = 0.5

    def __init__(self, scenario: Scenario, stock: str, key: str, written: object) -> None:
        """`key` is the key of `[party]` that gives the share, and `written` its value."""
        super().__init__(scenario)
        self._stock, self._key, self._written = stock, key, formula_of(written)
        need = formula_of(scenario.rules.stocks[stock].need)
        is_built_in = scenario.pack.is_built_in(scenario.pack.place("stocks", stock, "need"), need)
        if need.isidentifier():
            self._need = self._name(need) if is_built_in else need
        else:
            self._need = f"({need})"
        self.dials, self.off = [Dial(_STOCK_DAYS, inf)], (-1,)
        self.starts = [(0,), (1,), (3,), (inf,)]

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        (days,) = numbers
        share: NumberOrName = f"0.5 if {self._stock} < {times(days, self._need)} else 1"
        if isinstance(days, str):
            always = f"{days} >= {UNLIMITED:.0f}"
            share = f"({self._written}) if {days} < 0 else 0.5 if {always} else {share}"
        elif days in (0, inf):
            share = 0.5 if days else 1
        orders.shares[self._key] = share

    def said(self, setting: Numbers) -> str:
        (days,) = setting
        if not days:
            return f"{words(self._key)} in full"
        when = (
            "every day" if days == inf else f"below {days_in_words(days)} of {words(self._stock)}"
        )
        return f"{words(self._key)} half {when}"

    def said_off(self) -> str:
        return f"{words(self._key)} as written"


def _stocked(scenario: Scenario, days: NumberOrName, per_day: NumberOrName) -> str:
    """So many days of food, or enough to arrive if that is less."""
    if per_day == inf:
        return text(days)
    name = scenario.built_in_name
    enough = times(per_day, f"{name('ceil')}({name('days_to_go')})")
    least = enough if days == inf else f"{name('min')}({text(days)}, {enough})"
    if isinstance(per_day, str):
        return f"({days} if {per_day} >= {UNLIMITED:.0f} else {least})"
    return least


def _whenever(days: float, per_day: float) -> str:
    if per_day == inf:
        return "every day" if days == inf else f"below {days_in_words(days)} of food"
    if days == inf:
        return f"below {days_in_words(per_day)} of food for each day to go"
    return f"below {days_in_words(days)} of food and {per_day:g} for each day to go"
