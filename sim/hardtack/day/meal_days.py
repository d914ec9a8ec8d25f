"""A need that falls only on some days, such as a sack of meal each week."""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from math import ceil
from operator import and_

import numpy as np

from hardtack.backends.interpreter import evaluated
from hardtack.day.roster import Roster
from hardtack.files.food import DAYS_SEEN
from hardtack.ir.substitution import Computation
from hardtack.ir.values import Expr, Slot, index, load, number, select, total


class MealDays:
    """Finds the days of a stock's meals by trying a fresh party's need on the first days."""

    def __init__(self, roster: Roster, need: Callable[[], Computation], worlds_day: Slot) -> None:
        self.roster, self.context, self.builder = roster, roster.context, roster.builder
        self._need, self._counts = need, (self.context.day, worlds_day)

    @cached_property
    def _cycle(self) -> tuple[list[int], float]:
        """The days of one round of meals, and its length. It has none if meals are daily."""
        need, days = self._need(), np.arange(1, DAYS_SEEN + 1)
        block = (*self.builder.captured(self.roster.start), *need.block)
        (needs,) = evaluated(block, [need.value], dict.fromkeys(self._counts, days))
        meals = days[np.broadcast_to(needs, days.shape) > 0]
        gaps = np.diff(meals)
        if (gaps == 1).all():
            return [], 1
        for count in range(1, len(gaps) // 2 + 1):
            if (gaps[count:] == gaps[:-count]).all():
                return meals[:count].tolist(), float(gaps[:count].sum())
        return meals[:1].tolist(), float(gaps.mean())

    @property
    def apart(self) -> float:
        """The mean number of days from one meal to the next."""
        meals, length = self._cycle
        return length / max(len(meals), 1)

    def days_before_the_next(self, from_tomorrow: Expr) -> Expr:
        """How many days in a row have no meal, counting from today or else from tomorrow."""
        need, has_none = self._need(), []
        for ahead in range(ceil(self._cycle[1]) + 1):
            later: dict[Expr, Expr] = {load(slot): load(slot) + ahead for slot in self._counts}
            then = need.substituted(later, silent=True)
            self.builder.add(then.block)
            has_none.append(self.builder.let("no meal", then.value <= 0))

        def in_a_row(days: list[Expr]) -> Expr:
            return total([number(each) for each in accumulate(days, and_)])

        return select(from_tomorrow, in_a_row(has_none[1:]), in_a_row(has_none[:-1]))

    def daily_need(self) -> Expr:
        """The party's need as it now stands, averaged over a round of meals."""
        (meals, length), need = self._cycle, self._need()
        counts: list[Expr] = [load(slot) for slot in self._counts]
        on = (dict.fromkeys(counts, index(day)) for day in meals)
        needs = [need.substituted(given, silent=True) for given in on] or [need]
        for each in needs:
            self.builder.add(each.block)
        return total([each.value for each in needs]) / length
