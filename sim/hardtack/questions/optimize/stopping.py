"""The parts of a play that turn back or leave off harmful work, by how the run stands."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple, TypeVar

from hardtack.files.scenario import Scenario
from hardtack.questions.optimize.clauses import (
    Clause,
    NumberOrName,
    choice,
    comparison,
    condition,
)
from hardtack.questions.optimize.gauges import Gauge
from hardtack.questions.optimize.parts import Dial, Numbers, Orders, Part
from hardtack.questions.optimize.triggers import Trigger
from hardtack.questions.shared.groups import grouped
from hardtack.results.labels import words

T = TypeVar("T")

MOST_EXCEPTIONS = 2
_REACH = 3
"""How many rungs of its ladder a number in a new exception may be from the usual one."""


class SpecialCase(NamedTuple):
    """A trigger has other numbers while a gauge is at or above a mark, or else below it."""

    gauge: float
    """Its position among the gauges, from 1. At 0 the exception never applies."""
    mark: float
    is_above: float
    numbers: Numbers

    @property
    def flat(self) -> Numbers:
        return self.gauge, self.mark, self.is_above, *self.numbers


class Stopping(Part):
    """A trigger's usual numbers, and then some exceptions. Of two that apply, the later counts."""

    verb: str

    def __init__(self, scenario: Scenario, trigger: Trigger, gauges: Sequence[Gauge]) -> None:
        super().__init__(scenario)
        self._trigger, self._gauges = trigger, gauges
        self._room = MOST_EXCEPTIONS if gauges else 0
        self.reworkings = 1.5 if gauges else 0
        marks = sorted({mark for gauge in gauges for mark in gauge.marks}) or [0]
        where = Dial([*range(len(gauges) + 1)], 0), Dial(marks), Dial((0, 1))
        self.dials = [*trigger.dials, *(*where, *trigger.dials) * self._room]
        self._unused = SpecialCase(0, marks[0], 0, trigger.never)
        self.off = self._joined(trigger.never, [])
        self.starts = [self._joined(start, []) for start in trigger.starts]
        self.usual = trigger.usual and self._joined(trigger.usual, [])

    def _joined(self, usual: Numbers, exceptions: Sequence[SpecialCase]) -> Numbers:
        padded = [*exceptions, *[self._unused] * (self._room - len(exceptions))]
        return *usual, *chain(*(each.flat for each in padded))

    def _split(self, numbers: Sequence[T]) -> Iterator[tuple[T, ...]]:
        """The usual numbers, and then those of each exception."""
        size, longer = len(self._trigger.dials), len(self._unused.flat)
        yield tuple(numbers[:size])
        yield from (tuple(numbers[at : at + longer]) for at in range(size, len(numbers), longer))

    def _parsed(self, setting: Numbers) -> tuple[Numbers, list[SpecialCase]]:
        usual, *rest = self._split(setting)
        return usual, [SpecialCase(own[0], own[1], own[2], own[3:]) for own in rest if own[0]]

    def settled(self, setting: Numbers) -> Numbers | None:
        usual, exceptions = self._parsed(setting)
        usual, kept = self._trigger.settled(usual), list[SpecialCase]()
        for each in exceptions:
            marks, numbers = self._gauge(each).marks, self._trigger.settled(each.numbers)
            if kept or numbers != usual:
                mark = marks[min(bisect_left(marks, each.mark), len(marks) - 1)]
                kept.append(each._replace(mark=mark, numbers=numbers))
        return super().settled(self._joined(usual, kept))

    def _gauge(self, exception: SpecialCase) -> Gauge:
        return self._gauges[int(exception.gauge) - 1]

    def in_use(self, setting: Numbers) -> Sequence[int]:
        usual, exceptions = self._parsed(setting)
        return range(len(usual) + len(exceptions) * len(self._unused.flat))

    def with_fewer_exceptions(self, setting: Numbers) -> Iterator[Numbers | None]:
        usual, exceptions = self._parsed(setting)
        for n in range(len(exceptions)):
            yield self.settled(self._joined(usual, exceptions[:n] + exceptions[n + 1 :]))

    def reworked(self, setting: Numbers, random: Random) -> Numbers:
        """With a new exception, in place of any that it has or as well."""
        usual, exceptions = self._parsed(setting)
        room = min(len(exceptions), self._room - 1)
        kept = random.sample(exceptions, random.choice([0, room, room]))
        gauge = random.randrange(len(self._gauges))
        if kept and random.random() < 0.5:  # a further step along the same gauge
            gauge = int(kept[0].gauge) - 1
        mark = random.choice(self._gauges[gauge].marks)
        new = SpecialCase(gauge + 1, mark, random.randrange(2), self._unlike(usual, random))
        kept.insert(random.randint(0, len(kept)), new)
        return self._joined(usual, kept)

    def _unlike(self, usual: Numbers, random: Random) -> Numbers:
        """Numbers for an exception: never, always, or the usual ones with one a little changed."""
        trigger = self._trigger
        if usual in (trigger.never, trigger.always):
            near = list(trigger.starts)
        else:
            near = []
            for n, (dial, number) in enumerate(zip(trigger.dials, usual, strict=True)):
                if number != dial.idle or trigger.usual:
                    rungs = dial.near(number, _REACH)
                    near += [(*usual[:n], each, *usual[n + 1 :]) for each in rungs]
        near += [trigger.never, trigger.always or trigger.never] * max(len(near) // 4, 1)
        return random.choice([each for each in near if each != usual] or near)

    def clause(self, numbers: Sequence[NumberOrName]) -> Clause:
        usual, *exceptions = self._split(numbers)
        clause = self._trigger.clause(usual)
        for gauge, mark, is_above, *own in exceptions:
            if isinstance(gauge, str):
                listed = ", ".join(each.formula for each in self._gauges)
                test = condition(f"{gauge} > 0 and ([{listed}][{gauge}] >= {mark}) == {is_above}")
            elif gauge:
                formula = self._gauges[int(gauge) - 1].formula
                test = comparison(formula, ">=" if is_above else "<", mark)
            else:
                continue
            clause = choice(test, self._trigger.clause(own), clause)
        return clause

    def said(self, setting: Numbers) -> str:
        usual, exceptions = self._parsed(setting)
        trigger = self._trigger
        said = [] if usual == trigger.never else [self._as_a_rule(usual)]
        for numbers, own in grouped(exceptions, lambda each: each.numbers).items():
            if not said:
                what = self._as_a_rule(numbers)
            elif numbers == trigger.never:
                what = "but not" if len(said) == 1 else "and never"
            elif numbers == trigger.always:
                what = "and always"
            else:
                what = f"{'but' if len(said) == 1 else 'and'} {trigger.said(numbers)}"
            said.append(f"{what} when {' or '.join(map(self._when, own))}")
        return ", ".join(said)

    def _when(self, exception: SpecialCase) -> str:
        mark = exception.mark
        limit = f"{mark:g} or more" if exception.is_above else f"under {mark:g}"
        return self._gauge(exception).words.format(limit)

    def _as_a_rule(self, numbers: Numbers) -> str:
        if numbers == self._trigger.always:
            return self.verb
        return f"{self.verb} {self._trigger.said(numbers)}"

    def gist(self, setting: Numbers) -> tuple[str, str]:
        usual, exceptions = self._parsed(setting)
        if not exceptions or usual == self._trigger.never:
            return self.said(setting), ""
        if usual == self._trigger.usual:
            return f"vary when to {self.verb}", ""
        return f"mostly {self._as_a_rule(usual)}", ""


class TurningBack(Stopping):
    verb = "turn back"

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        orders.turn_back.append(self.clause(numbers))


class Restraint(Stopping):
    """Leaving off the party's own orders for an activity that can do harm."""

    share_of_openings = 0.5

    def __init__(
        self, scenario: Scenario, trigger: Trigger, gauges: Sequence[Gauge], activity: str
    ) -> None:
        super().__init__(scenario, trigger, gauges)
        self.activity, self.verb = activity, f"skip {words(activity)}"

    def write(self, numbers: Sequence[NumberOrName], orders: Orders) -> None:
        orders.restraints[self.activity] = self.clause(numbers)

    def said_off(self) -> str:
        return f"never {self.verb}"
