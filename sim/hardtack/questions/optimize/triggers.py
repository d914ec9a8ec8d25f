"""What makes a party stop: wear and want of food, or the rule that it came with."""

import re
from collections.abc import Callable, Sequence
from math import inf

from hardtack.files.scenario import Scenario
from hardtack.language.words import word
from hardtack.questions.optimize.clauses import (
    NEVER,
    Clause,
    NumberOrName,
    all_of,
    any_of,
    comparison,
    condition,
    formula_of,
    text,
    times,
)
from hardtack.questions.optimize.parts import (
    FATIGUE,
    UNCHECKED,
    Dial,
    Numbers,
    days_in_words,
    wear_in_words,
    worn,
)
from hardtack.results.labels import words
from hardtack.results.phrases import listing

_PER_DAY_HOME = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3)
_MULTIPLES = (0, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 3)
_MOST_NUMBERS = 4
_KEPT = r"""'[^']*'|"[^"]*"|(?:[\[/%]|\*\*) *[\w.]+|(?:happens|roll|pool|step) *\([^)]*\)"""
"""Quoted words, table keys, divisors, powers and rolls, whose numbers stay as they are."""
_TOKEN = re.compile(rf"{_KEPT}|[\w.]+")
"""One of those, or a name or number."""


class Trigger:
    """A condition with a few numbers in it."""

    dials: Sequence[Dial]
    starts: Sequence[Numbers]
    never: Numbers
    always: Numbers | None = None
    usual: Numbers | None = None
    """Its numbers as the scenario has them, if it does."""

    def clause(self, numbers: Sequence[NumberOrName]) -> Clause:
        raise NotImplementedError

    def said(self, numbers: Numbers) -> str:
        """To follow a verb such as "turn back". The numbers are neither `never` nor `always`."""
        raise NotImplementedError

    def settled(self, numbers: Numbers) -> Numbers:
        """The one way to spell all the numbers that give the same condition."""
        raise NotImplementedError


class Hardship(Trigger):
    """Less than so much food for each day home, or some fatigue or hit points."""

    never = 0, *UNCHECKED
    always: Numbers = 0, -inf, -inf

    def __init__(self, scenario: Scenario, hp: Dial, counts_food: bool) -> None:
        self._scenario = scenario
        food = Dial(_PER_DAY_HOME if counts_food else (0,), 0)
        self.dials = food, Dial((-inf, *FATIGUE.ladder), inf), hp
        starts: list[Numbers] = [(0.5, *UNCHECKED), (1, *UNCHECKED)] if counts_food else []
        self.starts = [*starts, (0, 3, -inf), *((0, inf, points) for points in hp.ladder[2:])]

    def clause(self, numbers: Sequence[NumberOrName]) -> Clause:
        per_day, fatigue, hp = numbers
        name, hungry = self._scenario.built_in_name, NEVER
        if per_day:
            hungry = comparison(name("food_days"), "<", times(per_day, name("days_home")))
        return any_of([hungry, worn(self._scenario, fatigue, hp)])

    def said(self, numbers: Numbers) -> str:
        per_day, fatigue, hp = numbers
        food = [f"{days_in_words(per_day)} of food for each day home"] if per_day else []
        return f"at {listing([*food, *wear_in_words(fatigue, hp)], 'or')}"

    def settled(self, numbers: Numbers) -> Numbers:
        return self.always if numbers[1] == -inf else numbers


class OwnRule(Trigger):
    """The party's own `turn_back`, with other numbers in it. The first dial is only a switch."""

    def __init__(self, scenario: Scenario, rule: object) -> None:
        self._values = scenario.trip.values
        self.rule = self._spelled_out(formula_of(rule))
        self._numbers: list[tuple[str, float]] = []
        """Each as it is written, and its value."""
        self._with(self._noted)
        written = [value for _, value in self._numbers]
        self.dials = [Dial((0, 1)), *(Dial(_around(value), value) for value in written)]
        self.never, self.usual = (0, *written), (1, *written)
        self.starts = [
            (1, *written[:n], value, *written[n + 1 :])
            for n, dial in enumerate(self.dials[1:])
            for value in dial.ladder
        ] or [self.usual]

    def _noted(self, position: int, token: str, value: float) -> str:
        self._numbers.append((token, value))
        return token

    def _spelled_out(self, rule: str) -> str:
        """With any condition that the scenario has named in place of its name."""

        def opened(token: re.Match[str]) -> str:
            value = self._values.get(word(token[0])) if token[0].isidentifier() else None
            if isinstance(value, str) and re.search("[<>=]", value):
                return f"({self._spelled_out(value)})"
            return token[0]

        return _TOKEN.sub(opened, rule)

    def _with(self, replacement: Callable[[int, str, float], str]) -> str:
        """The rule, with its first few numbers replaced."""
        positions = iter(range(_MOST_NUMBERS))

        def replaced(token: re.Match[str]) -> str:
            written = token[0]
            value = self._values.get(word(written)) if written.isidentifier() else None
            value = float(written) if re.fullmatch(r"\d*\.?\d+", written) else value
            if isinstance(value, bool) or not isinstance(value, int | float):
                return written
            n = next(positions, None)
            return written if n is None else replacement(n, written, value)

        return _TOKEN.sub(replaced, self.rule)

    def clause(self, numbers: Sequence[NumberOrName]) -> Clause:
        switch, *own = numbers
        rule = self._with(lambda n, token, value: token if own[n] == value else text(own[n]))
        if isinstance(switch, str):
            return all_of([comparison(switch, ">=", 1), condition(rule)])
        return condition(rule) if switch else NEVER

    def said(self, numbers: Numbers) -> str:
        """By the names of its numbers. If one with no name is changed, only the rule can say it."""
        named = []
        for (token, written), value in zip(self._numbers, numbers[1:], strict=True):
            if token.isidentifier():
                named.append(f"{words(token)} at {value:g}")
            elif value != written:
                return f'by the rule "{self.clause(numbers).holds}"'
        return f"with {listing(named)}" if named else "as written"

    def settled(self, numbers: Numbers) -> Numbers:
        return numbers if numbers[0] else self.never


def _around(number: float) -> list[float]:
    """Numbers to try in place of one. Those for a whole number are whole, but for a half."""
    near = {float(f"{number * factor:.3g}") for factor in _MULTIPLES}
    if float(number).is_integer():
        near = {*map(round, near), *([0.5] if number == 1 else [])}
        steps = range(-4, 5) if number else range(3)
        near |= {
            number + step for step in steps if abs(number) < 20 and number * (number + step) >= 0
        }
    return sorted({*near, number})
