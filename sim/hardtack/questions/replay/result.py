"""The result of `replay`, and the choice of a typical or a bad run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import JsonValue

from hardtack.day.columns import DAYS_SHORT
from hardtack.day.markers import MONEY
from hardtack.language.words import word
from hardtack.questions.replay.diary import DiaryEvent, LoggedDay, day_lines
from hardtack.questions.shared.trails import OnTheMap
from hardtack.results import undeclared
from hardtack.results.fates import built_in, deaths_by_cause, wins
from hardtack.results.labels import metric_named, metrics_of, shortage, words
from hardtack.results.metrics import FIRST, measure
from hardtack.results.phrases import Subject, amount, counted, listing
from hardtack.results.troubles import (
    Strike,
    going_back,
    is_journey,
    logged,
    mishaps,
    strikes,
)
from hardtack.results.whereabouts import ON_THE_WAY_BACK
from hardtack.results.wording import opening, some

CHOICES = ("worst", "median")
_ENDINGS = ("outcome", "gave up")


def _dice(count: float) -> str:
    return "1 die" if amount(count) == "1" else f"{amount(count)} dice"


def _shortages(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name.startswith(DAYS_SHORT)]


def _cause_of(events: pd.DataFrame, among: pd.Series) -> str:
    """The script or timed event behind the first of some events, if the diary names one."""
    if (steps := events["step"][among]).empty or steps.iloc[0] == "journey":
        return ""
    if steps.iloc[0] != "march":
        return str(steps.iloc[0])
    before = events[events.index < steps.index[0]]
    last = before[before["event"].isin(("march", "tick", "journey", "leg"))].iloc[-1]
    return str(last["text"]) if last["event"] == "tick" else ""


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
        losses = [each.size(runs) for each in found]
        measures = [
            runs["deaths"],
            perished,
            -days.where(perished, 0),
            stopped,
            *losses,
            fatigue,
            *wants,
        ]
        measures += [-runs["distance"].where(stopped, 0), half_days, days]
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
class ReplayData(OnTheMap):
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
    waits: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of each party's stops that have an `until`."""
    dice: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["party", "dice"]))
    """For each party and day, the `rolls` that the rules call for, and the `dice` in them."""
    mornings: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["party"]))
    """The `word` that a `marker` had as a `party` began a `day`, if it was another by night."""
    legs: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["party"]))
    """A row for each leg of each party's planned route."""

    @property
    def answer(self) -> list[str]:
        """How the run ends, and what goes wrong first. Of several parties, the worst off."""
        runs = self.runs.assign(stopped=self.runs["outcome"] != "arrived")
        runs = runs.sort_values(["deaths", "stopped", "starving_days"], ascending=False)
        parties = [self.runs[self.runs["party"] == party] for party in runs["party"][:3]]
        if len(parties) == 1:
            toll, ending = self._toll(self.runs), self._ending(self.runs)
            total = f"the toll is {toll}" if toll else "nobody dies or goes short"
            trouble = self._first_trouble(runs["party"].iloc[0])
            return opening(f"in run {self.run}, {ending}", trouble, total)
        race, endings = self._race(), [self._ending(own) for own in parties]
        if not race:
            endings[0] = f"in run {self.run}, {endings[0]}"
        tolled = zip(endings, map(self._toll, parties), strict=True)
        return opening(
            race, *([f"{end}, with {toll}", end] if toll else end for end, toll in tolled)
        )

    @property
    def workload(self) -> list[str]:
        """How much rolling the table does for each party, in words."""
        return [
            f"The table rolls {_dice(own['dice'].mean())} a day for {party}, in "
            f"{counted(own['rolls'].mean(), 'rolls')}; the most is {own['dice'].max()}, on "
            f"{self.date(str(party), own['day'][own['dice'].idxmax()])}."
            for party, own in self.dice.groupby("party", sort=False)
            if own["dice"].any()
        ]

    def _race(self) -> str:
        if not wins(self.runs):
            return ""
        day = self.runs[built_in(self.runs, "arrival_day")]
        leaders = list(self.runs["party"][day == day.min()])
        if self.runs[built_in(self.runs, FIRST)].any():
            return f"{leaders[0]} {Subject(leaders[0]).does('win')} run {self.run}"
        return f"nobody wins run {self.run}{f': {some(leaders)} tie' if leaders else ''}"

    def _day(self, party: str, day: int) -> int:
        """A party's own day, on the shared calendar."""
        return day + self.start_days.get(party, 1) - 1

    def date(self, party: str, day: int) -> str:
        return self.about.date(self._day(party, day))

    def strikes(self, party: str) -> list[Strike]:
        days, members, runs = (t[t["party"] == party] for t in (self.days, self.members, self.runs))
        return strikes(days, members, runs, self.about.columns)

    def _when_and_where(
        self,
        party: str,
        day: int,
        nights: Sequence[int],
        exactly: bool = False,
        waits: Sequence[int] = (),
    ) -> str:
        """A day's date, and where the party spent some nights, if that is one place in the logs.

        The last two are as for `Whereabouts.places`.
        """
        where = self.whereabouts(party, self.days, self.legs)
        rows = np.flatnonzero(where.days["day"].isin(nights))
        places = set(where.places(rows, exactly, waits)) if len(rows) == len(nights) else set()
        said = [f"on {self.date(party, day)}", *(places if len(places) == 1 else ())]
        return ", ".join(filter(None, said))

    def _nights_around(self, party: str, day: int, among: pd.Series) -> list[int]:
        """The nights whose camps tell where the first of some events on a day happened."""
        days = self.days[(self.days["party"] == party) & (self.days["day"] == day)]
        today = self.events[(self.events["party"] == party) & (self.events["day"] == day)]
        steps, marches = today["step"][among], today.index[today["step"] == "march"]
        if steps.empty or marches.empty or steps.index[0] > marches[-1]:
            return [day]
        if not days["marched"].any():
            return [max(day - 1, 1)]
        return [day - 1] if steps.index[0] < marches[0] else [day - 1, day]

    def _ending(self, own: pd.DataFrame) -> str:
        row = own.iloc[0]
        party, last = Subject(row["party"]), row["days"]
        said = party.name
        if self._day(party.name, 1) > 1:
            said += f" {party.does('set out')} on {self.date(party.name, 1)} and"
        after = f"after {counted(row['distance'], self.about.unit)}"
        arrives = "arrive"
        if made := self._figure(row, "expeditions"):
            arrives = "retire" if self._figure(row, "retired") else "finish the season"
            retreats = self._figure(row, "retreats")
            counts = [
                counted(made, "expeditions"),
                counted(retreats, "retreats") if retreats else "",
            ]
            after = f"after {' and '.join(filter(None, counts))}"
            if (coins := round(self._figure(row, "left", MONEY))) > 0:
                after += f", with {counted(coins, 'coins')}"
        if row["outcome"] == "arrived":
            return f"{said} {party.does(arrives)} on {self.date(party.name, last)}, {after}"
        if row["outcome"] == "turned_back" and made and made == self._figure(row, "retreats"):
            finishes = f"{party.does('finish')} on {self.date(party.name, last)}"
            return f"{said} {party.does('turn back')} every time, and {finishes}, {after}"
        days = self.days[self.days["party"] == party.name]
        if row["outcome"] == "turned_back" and going_back(days).any():
            day = int(days["day"][going_back(days)].iloc[0])
            turning = self.events["text"].str.match("turns back|the trip ends")
            nights = self._nights_around(party.name, day, turning)
            where = self._when_and_where(party.name, day, nights).removesuffix(ON_THE_WAY_BACK)
            said += f" {party.does('turn back')} {where}"
            events = self.events[self.events["party"] == party.name]
            if cause := _cause_of(events, turning):
                said += f", {self.about.glossary.because_of(cause)}"
            if days["day"].iloc[-1] == last and not (events["text"] == "the trip ends").any():
                return f"{said}, and {party.does('get')} home on {self.date(party.name, last)}"
            return f"{said}, and the trip ends {'there' if day == last else after}"
        ends, waits = {"perished": "perish", "turned_back": "turn back"}.get(row["outcome"]), []
        if not ends:
            is_late = self._day(party.name, last) == self.about.deadline
            ends = "miss the deadline" if is_late else "run out of days"
            waits = self.waits.get(party.name, [])
        where = self._when_and_where(party.name, last, [last], waits=waits)
        return f"{said} {party.does(ends)} {where}, {after}"

    def _figure(self, row: pd.Series, measures: str, of: str = "") -> float:
        """One of a party's metrics in its row of `runs`, or 0 if it has none such."""
        value = row.get(metric_named(self.about.columns, measures, of), 0)
        return 0 if pd.isna(value) else float(value)

    def _first_trouble(self, party: str) -> str:
        """What keeps the party from getting on; or else the first shortage, or the first mishap."""
        days = self.days["day"].to_numpy()
        found = [each for each in self.strikes(party) if each.column.measures not in _ENDINGS]
        found = [each for each in found if measure(each.column).standstill] or found
        if not found:
            return ""
        first = min(found, key=lambda each: (each.column.measures != "short", days[each.nights][0]))
        day, subject = int(days[first.nights][0]), Subject(party)
        happens = f"{first.name} first strikes"
        if is_stuck := bool(measure(first.column).standstill):
            does = subject.does(self.about.glossary.verb(first.column))
            happens = f"{subject.pronoun} {does}, starting"
        nights = [day]
        if first.column.measures == "deaths":
            nights = self._nights_around(party, day, self.events["event"] == "death")
        return f"{happens} {self._when_and_where(party, day, nights, is_stuck)}"

    def _toll(self, own: pd.DataFrame) -> str:
        """The worst few things that a run costs one party."""
        (row,) = own.to_dict("records")
        counts = [
            (n, "deaths", f" {self.about.glossary.causes([cause], 'from')}")
            for cause, n in deaths_by_cause(own).items()
        ]
        counts = counts or [(row["deaths"], "deaths", "")]
        # Days short of the food are told as those of starving and of short rations.
        lacks = [name for name in _shortages(own) if name != DAYS_SHORT + word(self.about.food)]
        counts += [(row[name], "days", f" {shortage(name)}") for name in lacks]
        counts += [(row["starving_days"], "starving days", "")]
        counts += [(row["half_days"], "days", " on short rations")]
        troubles = [counted(n, noun) + rest for n, noun, rest in counts if n]
        for each in mishaps([c for c in self.about.columns if c.name in own]):
            if size := float(each.size(own)[0]):
                troubles.append(f"{counted(size, each.things)} {each.fate}")
        if row["peak_fatigue"] > 0 and not row["deaths"]:
            troubles.append(f"fatigue as high as {amount(row['peak_fatigue'])}")
        return listing(troubles[:3])

    def logged_days(self) -> Iterator[LoggedDay]:
        events = defaultdict(list)
        for row in self.events[list(DiaryEvent._fields)].itertuples(index=False):
            event = DiaryEvent(*row)
            events[event.party, event.day].append(event)
        for row in self.days.to_dict("records"):
            party, number = row["party"], row["day"]
            texts = {name: value for name, value in row.items() if isinstance(value, str)}
            figures = {name: value for name, value in row.items() if name not in texts}
            yield LoggedDay(party, number, figures, texts, events[party, number])

    def delays(self, day: LoggedDay) -> list[str]:
        """What takes up a day though none of its events says so: a long delay, or long work."""
        columns, timed = self.about.columns, self.about.glossary.timed
        spent = {}
        if not any(event.event == "order" for event in day.events):
            spent = {f"on {words(do)}": name for do, name in metrics_of(columns, "hours").items()}
        if not any(event.text.startswith(timed("hours left")) for event in day.events):
            spent["lost"] = metric_named(columns, "hours lost")
        hours = {how: day.figures.get(metric, 0) for how, metric in spent.items()}
        return [f"{timed(counted(n, 'hours'))} {how}" for how, n in hours.items() if n > 0]

    def stocks_of(self, party: str) -> list[str]:
        """Those that a party ever has."""
        days, events = (table[table["party"] == party] for table in (self.days, self.events))
        had = set(events["stock"][events["amount"] > 0])
        return [s for s in self.stocks if s in had or days[logged(days, s, "stock")].any()]

    def lines(self) -> Iterator[tuple[int, str]]:
        """The diary's lines, each with its depth: 0 for a day's heading, then 1 and 2."""
        mornings: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
        for party, number, marker, each in self.mornings.itertuples(index=False):
            mornings[party, number][logged(self.days, marker, "marker")] = each
        stocks = {party: self.stocks_of(party) for party in self.runs["party"]}
        journey, at, camp = is_journey(self.days), logged(self.days, "at", "party"), ""
        for day in self.logged_days():
            morning = day.words | mornings[day.party, day.number]
            if journey:
                morning[at], camp = camp if day.number > 1 else "", day.words.get(at, "")
            scene = ", ".join(filter(None, map(morning.get, self.shown))).replace("_", " ")
            yield 0, f"{self._heading(day.party, day.number)}: {scene}"
            yield from day_lines(day, self.about.unit, self.delays(day))
            own = stocks[day.party]
            if left := [counted(day.figures[logged(self.days, s, "stock")], s) for s in own]:
                yield 1, f"Left: {listing(left)}."

    def _heading(self, party: str, day: int) -> str:
        shared = self._day(party, day)
        heading = f"{party}, day {shared}" if len(self.runs) > 1 else f"Day {shared}"
        if shared != day:
            heading += f" (its day {day})"
        return f"{heading}, {self.date(party, day)}" if self.about.start else heading

    @property
    def diary(self) -> str:
        """The diary as text."""
        return "\n".join("  " * depth + line for depth, line in self.lines())

    @property
    def documents(self) -> dict[str, str]:
        return {"diary.txt": f"{self!r}\n"}

    def to_json(self) -> dict[str, JsonValue]:
        return {**super().to_json(), "diary": [*self.diary.split("\n")]}

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.workload, "", self.diary])
