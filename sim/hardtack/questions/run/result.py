"""The result of `run`."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
import pandas as pd

from hardtack.day.columns import TIMES_REPLACED, Column
from hardtack.day.time_of_day import TimeOfDay
from hardtack.questions.run.expect import Expectation
from hardtack.questions.run.expeditions import KEYS
from hardtack.questions.run.places import PLACE_COLUMNS
from hardtack.questions.run.season import SeasonStory
from hardtack.questions.run.story import Story, expected, race
from hardtack.questions.shared.trails import OnTheMap
from hardtack.results.conditions import BROKEN
from hardtack.results.estimate import Estimate
from hardtack.results.fates import built_in, deaths_by_cause, times_of_death, wins
from hardtack.results.metrics import DEATH, measure
from hardtack.results.phrases import Subject
from hardtack.results.troubles import (
    GAVE_UP,
    Strike,
    Trouble,
    going_back,
    mishaps,
    strikes,
)
from hardtack.results.whereabouts import ON_THE_WAY_BACK, Onset
from hardtack.results.wording import opening

_MOST_STORIES = 6
_ENOUGH_RUNS = 5
"""So many logged runs must meet a trouble for the answer to say where, unless all are logged."""


@dataclass(kw_only=True, repr=False, eq=False)
class RunData(OnTheMap):
    """How the parties fared over many runs of one scenario."""

    kind = "run"
    long_tables: ClassVar[tuple[str, ...]] = (
        "runs",
        "days",
        "members",
        "by_day",
        *OnTheMap.long_tables,
    )

    summary: pd.DataFrame
    """A row for each metric and party."""
    runs: pd.DataFrame
    """A row for each run and party."""
    days: pd.DataFrame
    """A row for each day of the first `log_runs` runs."""
    members: pd.DataFrame
    """A row for each member and day of those runs."""
    by_day: pd.DataFrame
    """A row for each day and party, over all runs."""
    legs: pd.DataFrame
    """A row for each leg of each party's route, with where it starts and ends."""
    run_count: int
    places: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=PLACE_COLUMNS))
    """A row for each party and named place."""
    expeditions: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=KEYS))
    """A row for each party and expedition of a season."""
    expectations: list[Expectation] = field(default_factory=list)
    start_days: dict[str, int] = field(default_factory=dict)
    """In a race, the day of the shared calendar on which each party sets out."""
    waits: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of each party's stops that have an `until`."""
    homes: dict[str, str] = field(default_factory=dict)
    """For each party whose journey ends where it began, that place."""

    @property
    def parties(self) -> list[str]:
        return list(self.summary["party"].unique())

    def metrics(self, party: str | None = None) -> pd.DataFrame:
        """One party's rows of the summary, by metric; by default the first party's."""
        return self.summary[self.summary["party"] == (party or self.parties[0])].set_index("metric")

    def rows_of(self, party: str, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["party"] == party] if len(self.parties) > 1 else table

    def columns_of(self, party: str) -> list[Column]:
        own = set(self.rows_of(party, self.summary)["metric"].tolist())
        return [column for column in self.about.columns if column.name in own]

    def troubles(self, party: str) -> list[Trouble]:
        """What goes wrong for a party in any run, the commonest first."""
        columns, runs = self.columns_of(party), self.rows_of(party, self.runs)
        summary = self.rows_of(party, self.summary)
        figures = zip(*(summary[key].tolist() for key in ("estimate", "low", "high")), strict=True)
        rows = dict(zip(summary["metric"].tolist(), figures, strict=True))
        rates = [c for c in columns if c.form == "rate" and c.name != "arrived"]
        rates = [c for c in rates if not self.about.repeats_hunger(c)]
        rates = [c for c in rates if c.measures != "record" and not measure(c).is_detail]
        # If every party that gives up gets home, `turned_back` already gives this share.
        home = rows.get(built_in(rows, "turned_back"))
        rates = [c for c in rates if c.measures != "gave up" or rows[c.name] != home]
        rates.sort(key=lambda c: (c.measures == "outcome", c.measures == "deaths"))
        found = [Trouble(self.about.glossary.verb(c), c, c.of, *rows[c.name]) for c in rates]
        # Where no dice take part, no interval has any width.
        exact = rows["arrived"][1] == rows["arrived"][2]
        for each in mishaps(columns):
            met = Estimate.of(each.size(runs) > 0, exact=exact)
            found.append(Trouble(each.verb, each.column, each.about, met.mean, *met.interval))
        return sorted((each for each in found if each.share), key=lambda each: -each.share)

    def strikes(self, party: str) -> list[Strike]:
        """The nights of a party's day logs on which each trouble strikes."""
        if party not in self._strikes:
            tables = self.days, self.members.filter(["party", "alive", TIMES_REPLACED]), self.runs
            days, members, runs = (self.rows_of(party, table) for table in tables)
            columns = [c for c in self.columns_of(party) if not self.about.repeats_hunger(c)]
            self._strikes[party] = strikes(days, members, runs, columns)
        return self._strikes[party]

    @cached_property
    def _strikes(self) -> dict[str, list[Strike]]:
        return {}

    @property
    def ok(self) -> bool:
        return all(each["verdict"] != BROKEN for each in self.expectations)

    def onsets(self, party: str) -> dict[str, Onset]:
        """By metric, when and where each trouble first strikes in the logged runs."""
        days, runs = self.rows_of(party, self.days), self.rows_of(party, self.runs)
        if days.empty:
            return {}
        where = self.whereabouts(party, self.days, self.legs)
        nights = {
            metric: each.nights
            for each in self.strikes(party)
            for metric in each.metrics or [each.column.name]
        }
        run_of_night = days["run"].to_numpy().clip(max=len(runs) - 1)
        outcome = runs["outcome"].to_numpy()[run_of_night]
        nights["perished"] = where.last_nights & (outcome == "perished")
        gave_up, home = (built_in(nights, name) for name in (GAVE_UP, "turned_back"))
        enough = 1 if where.last_nights.sum() == self.run_count else _ENOUGH_RUNS
        stuck = {column.name for column in self.about.columns if measure(column).standstill}
        turning = {gave_up: going_back(days), home: going_back(days) & (outcome == "turned_back")}

        def onset(metric: str) -> Onset | None:
            if metric in turning:
                times = np.full(len(days), self._time_of_turning_back(party), object)
                turn = where.onset(turning[metric], times=times)
                return turn and turn._replace(place=turn.place.removesuffix(ON_THE_WAY_BACK))
            if metric in (DEATH, "perished") and DEATH in nights:
                logged = runs.iloc[: run_of_night.max() + 1]
                times = times_of_death(logged, self.about.columns)[run_of_night]
                return where.onset(nights[metric], times=times)
            waits = self.waits.get(party, []) if metric == "timed_out" else []
            return where.onset(nights[metric], metric in stuck, waits)

        found = {metric: onset(metric) for metric in nights}
        return {metric: each for metric, each in found.items() if each and each.runs >= enough}

    def _time_of_turning_back(self, party: str) -> TimeOfDay:
        """That of all its causes. If they differ, it is the march."""
        means = self.metrics(party)["estimate"]
        causes = (each for each in self.columns_of(party) if each.measures == "gave up by")
        times = {each.strikes for each in causes if means[each.name]} or {"before the march"}
        return times.pop() if len(times) == 1 else "on the march"

    @cached_property
    def _stories(self) -> dict[str, Story]:
        return {}

    def story(self, party: str) -> Story:
        """How a party fared. It is worked out once, for the answer, the tables and the report."""
        if party not in self._stories:
            self._stories[party] = self._story(party)
        return self._stories[party]

    def _story(self, party: str) -> Story:
        runs, start = self.rows_of(party, self.runs), self.start_days.get(party, 1)
        late = runs["days"].to_numpy()[runs["outcome"] == "timed_out"]
        is_season = party in self.expeditions["party"].to_numpy()
        return (partial(SeasonStory, runs=runs) if is_season else Story)(
            about=self.about,
            party=Subject(party),
            start_day=start,
            metrics=self.metrics(party),
            columns=self.columns_of(party),
            troubles=self.troubles(party),
            onsets=self.onsets(party),
            deaths=deaths_by_cause(runs),
            destination=next(iter(self.rows_of(party, self.legs).get("name", [])[::-1]), ""),
            home=self.homes.get(party, ""),
            last_day=int(late.max(initial=0)),
        )

    @property
    def answer(self) -> list[str]:
        """A paragraph on any race and expectations, and then one on each party."""
        parties = self.parties
        lead = opening(self._race(), *expected(self.expectations, self.about, len(parties) > 1))
        told = parties
        if len(parties) > _MOST_STORIES:
            rates = self.summary.pivot(index="party", columns="metric", values="estimate")
            rates = rates.loc[parties].assign(stopped=1 - rates["arrived"])
            worst = rates.sort_values(["lost_someone", "stopped", "starved"], ascending=False)
            told = list(worst.index[: _MOST_STORIES // 2])
        paragraphs = [" ".join(lead), *(self.story(party).paragraph for party in told)]
        if untold := len(parties) - len(told):
            paragraphs.append(f"The other {untold} parties fare no worse, and are in the table.")
        return [paragraph for paragraph in paragraphs if paragraph]

    def _race(self) -> str:
        if not (won := wins(self.runs)):
            return ""
        total = int(self.runs["run"].iloc[-1]) + 1
        arrived = (self.runs["outcome"] == "arrived").to_numpy().reshape(total, -1)
        return race({party: n / total for party, n in won.items()}, arrived.any(axis=1).mean())
