"""The result of `replay`, and the choice of a typical or a bad run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hardtack.day.columns import DAYS_SHORT
from hardtack.questions.replay.diary import day_lines
from hardtack.results import undeclared
from hardtack.results.fates import deaths_by_cause, wins
from hardtack.results.labels import shortage
from hardtack.results.metrics import FIRST
from hardtack.results.phrases import amount, listing
from hardtack.results.result import Result
from hardtack.results.troubles import mishaps

CHOICES = ("worst", "median")


def _shortages(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name.startswith(DAYS_SHORT)]


def chosen_run(runs: pd.DataFrame, which: str | float) -> int:
    """The number of the "worst" or the "median" run in a `runs` table; the first on a tie.

    The worst is the worst in each measure in turn, and the median is nearest to its median.
    A percentile ranks the runs by the worst's measures, from 0 for the best to 100 for the worst.
    """
    perished, stopped = runs["outcome"] == "perished", runs["outcome"] != "arrived"
    days, fatigue, half_days = runs["days"], runs["peak_fatigue"], runs["half_days"]
    wants = [runs["starving_days"], *(runs[name] for name in _shortages(runs.columns))]
    if which == "median":
        measures = [runs["deaths"], stopped, days, *wants, half_days, fatigue]
    else:
        found = mishaps([undeclared.column(name) for name in runs])
        losses = [each.size(runs[each.column.name]) for each in found]
        measures = [runs["deaths"], perished, -days * perished, stopped, *losses, fatigue, *wants]
        measures += [-runs["distance"], half_days, days]
    parties = int((runs["run"] == runs["run"].iloc[0]).sum())
    totals = [np.reshape(np.asarray(each), (-1, parties)).sum(axis=1).round(6) for each in measures]
    chosen = np.ones(len(runs) // parties, bool)
    if not isinstance(which, str):
        at = np.lexsort(totals[::-1])[round(which / 100 * (len(chosen) - 1))]
        totals = [-np.abs(each - each[at]) for each in totals]
    for each in totals:
        if which == "median":
            each = -np.abs(each - np.median(each))
        chosen &= each == each[chosen].max()
    return int(runs["run"].iloc[chosen.argmax() * parties])


@dataclass(kw_only=True, repr=False, eq=False)
class ReplayData(Result):
    """One run, told day by day."""

    kind = "replay"

    run: int
    runs: pd.DataFrame
    """Its row of the `runs` table, for each party."""
    days: pd.DataFrame
    members: pd.DataFrame
    events: pd.DataFrame
    """A row for each roll, test, gain, loss and change."""
    shown: list[str]
    """Columns of `days` that head each day of the diary, such as the weather."""
    stocks: list[str]
    start_days: dict[str, int] = field(default_factory=dict)
    """In a race, the day of the shared calendar on which each party sets out."""
    dice: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["party", "dice"]))
    """For each party and day, the `rolls` that the rules call for, and the `dice` in them."""

    @property
    def answer(self) -> list[str]:
        return [*self._race(), *(self._ending(self.runs.iloc[[n]]) for n in range(len(self.runs)))]

    @property
    def workload(self) -> list[str]:
        """How much rolling the table does for each party, in words."""
        return [
            f"The table rolls {amount(own['dice'].mean())} dice a day for {party}, in "
            f"{amount(own['rolls'].mean())} rolls; the most is {own['dice'].max()}, on day "
            f"{self._day(str(party), own['day'][own['dice'].idxmax()])}."
            for party, own in self.dice.groupby("party", sort=False)
            if own["dice"].any()
        ]

    def _race(self) -> list[str]:
        if not wins(self.runs):
            return []
        day = self.runs["arrival_day"]
        leaders = listing(list(self.runs["party"][day == day.min()]))
        if self.runs[FIRST].any():
            return [f"The winner of run {self.run} is {leaders}."]
        return [f"Nobody wins run {self.run}{f': {leaders} tie' if leaders else ''}."]

    def _day(self, party: str, day: int) -> int:
        """A party's own day, on the shared calendar."""
        return day + self.start_days.get(party, 1) - 1

    def _ending(self, own: pd.DataFrame) -> str:
        (row,) = own.to_dict("records")
        verb = {
            "arrived": "arrives",
            "perished": "perishes",
            "timed_out": "runs out of days",
            "turned_back": "turns back and gets home",
        }[row["outcome"]]
        counts = [(n, "death", f" from {cause}") for cause, n in deaths_by_cause(own).items()]
        counts = counts or [(row["deaths"], "death", "")]
        counts += [(row[name], "day", f" {shortage(name)}") for name in _shortages(own.columns)]
        counts += [(row["starving_days"], "starving day", "")]
        counts += [(row["half_days"], "day", " on short rations")]
        troubles = [f"{n:.0f} {noun}{'s' * (n != 1)}{rest}" for n, noun, rest in counts if n]
        for each in mishaps([c for c in self.about.columns if c.name in own]):
            if size := float(each.size(own[each.column.name])[0]):
                troubles.append(f"{amount(size)} {each.counted}")
        if row["peak_fatigue"] > 0 and not row["deaths"]:
            troubles.append(f"fatigue as high as {amount(row['peak_fatigue'])}")
        party, start = row["party"], self._day(row["party"], 1)
        return (
            f"In run {self.run}, {party}{f' sets out on day {start} and' * (start > 1)} {verb} "
            f"on day {self._day(party, row['days'])} after "
            f"{amount(row['distance'])} {self.about.unit}, "
            f"{'with ' + listing(troubles) if troubles else 'and never goes hungry'}."
        )

    def lines(self) -> Iterator[tuple[int, str]]:
        """The diary's lines, each with its depth: 0 for a day's heading, then 1 and 2."""
        events = defaultdict(list)
        for event in self.events.itertuples():
            events[event.party, event.day].append(event)
        several = len(self.runs) > 1
        for day in self.days.to_dict("records"):
            words = (day[name] for name in self.shown if isinstance(day[name], str))
            scene = ", ".join(filter(None, words)).replace("_", " ")
            date = self._day(day["party"], day["day"])
            own = f" (its day {day['day']})" * (date != day["day"])
            heading = f"{day['party']}, day {date}{own}" if several else f"Day {date}"
            yield 0, f"{heading}: {scene}"
            yield from day_lines(events[day["party"], day["day"]], day, self.about.unit)
            yield 1, f"Left: {listing([f'{amount(day[stock])} {stock}' for stock in self.stocks])}."

    @property
    def diary(self) -> str:
        """The diary as text."""
        return "\n".join("  " * depth + line for depth, line in self.lines())

    @property
    def documents(self) -> dict[str, str]:
        return {"diary.txt": f"{self!r}\n"}

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "diary": self.diary.split("\n")}

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.workload, "", self.diary])
