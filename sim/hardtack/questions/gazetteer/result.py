"""The result of `gazetteer`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hardtack.questions.shared.judged import Judged, SavedWant
from hardtack.results import endings
from hardtack.results.conditions import Condition
from hardtack.results.endings import Means
from hardtack.results.labels import words
from hardtack.results.metrics import BAD_ENDINGS, DEATH, RETREAT, TIME_OUT
from hardtack.results.phrases import amount, counted, with_article
from hardtack.results.wording import Fact, opening, wanted

COLUMNS = ("from", "to", "season", "distance", "via", "days", "days_90", "rations")
"""Those that a handout gives."""
_OWN_COLUMNS = (*COLUMNS, "hidden", "known_via", "packed")
_MEAN = "mean_"


def column_for(metric: str) -> str:
    """A metric's mean gives way to the gazetteer's own column of its name."""
    return _MEAN + metric if metric in _OWN_COLUMNS else metric


def means_in(row: pd.Series) -> Means:
    """A row with its metrics by their own names."""
    return {**row, **{name: row[_MEAN + name] for name in _OWN_COLUMNS if _MEAN + name in row}}


@dataclass(kw_only=True, repr=False, eq=False)
class GazetteerData(Judged):
    """The trips between every two places. All of it is the referee's."""

    kind = "gazetteer"
    long_tables = ("nodes", "steps")

    table: pd.DataFrame
    """A row for each season and ordered pair. A pair with no way between has no figures."""
    places: pd.DataFrame
    """Each `place` that is listed, its `node`, and whether it is `hidden`."""
    nodes: pd.DataFrame
    steps: pd.DataFrame
    """The ground, as `Graph.tables` gives it. A node may be `hidden`, and a step is `known` if
    some trip between places that are not hidden takes it."""
    secrets: list[str]
    """Every name that is hidden."""
    party: str
    """Whose trips they are, if there are several parties."""
    members: int
    restocks: bool
    """Whether any place that is not hidden has something on offer."""
    turns_back: bool
    """Whether the party has a `turn_back` of its own."""
    first_day: int | None
    """The day on which every trip sets out, if they follow the calendar."""
    wants: list[SavedWant]

    @property
    def conditions(self) -> list[Condition]:
        return [self.condition(want) for want in self.wants]

    @property
    def seasons(self) -> list[str]:
        return list(self.table["season"].unique())

    @property
    def wish(self) -> str:
        return self.about.voice()(*map(wanted, self.conditions))

    @property
    def played(self) -> pd.DataFrame:
        return self.table[self.table["runs"] > 0]

    @property
    def troubled(self) -> pd.DataFrame:
        """The trips for which no rations are enough, or that can end badly; the worst first."""
        rows = self.played.assign(toll=sum(endings.shares(self.played).values()))
        is_notable = pd.DataFrame(endings.shares(rows), rows.index).max(axis=1) >= endings.NOTABLE
        rows = rows.assign(enough=rows["rations"].notna())[rows["rations"].isna() | is_notable]
        order = ["enough", "toll", "hungry"]
        return rows.sort_values(order, ascending=[True, False, False], kind="stable")

    @property
    def dangerous(self) -> pd.DataFrame:
        """Those of them that cost lives, or end badly more often than a lean pack accounts for."""
        rows = self.troubled
        met = endings.shares(rows)
        is_often = np.maximum(met[RETREAT], met[TIME_OUT]) > endings.MARGIN
        return rows[rows["rations"].isna() | (met[DEATH] >= endings.NOTABLE) | is_often]

    def troubles(self, row: pd.Series) -> list[Fact]:
        """The wants that a trip misses, and its bad endings."""
        means = means_in(row)
        missed = self.faults(means, "", self.conditions)
        return [*(each for each in missed if each.metric not in BAD_ENDINGS), *endings.toll(means)]

    def trip_name(self, row: pd.Series) -> str:
        """Such as "Ford to the end in winter"."""
        season = f" in {words(row['season'])}" if len(self.seasons) > 1 else ""
        return f"{with_article(row['from'])} to {with_article(row['to'])}{season}"

    @property
    def answer(self) -> list[str]:
        whom = f"{self.party}, a party" if self.party else "a party"
        enough = f"the {self.about.food} are for {whom} of {self.members:,}, so that {self.wish}"
        return opening(self._span(), self._trouble(), [enough, ""])

    def _span(self) -> list[str]:
        rows = self.played.dropna(subset="rations").sort_values(["days", "distance", "rations"])
        count = f"the {len(self.places)} places"
        if (rows := rows.dropna(subset="days")).empty:
            return [f"no trip between {count} gives what you want"]
        near, far = rows.iloc[0], rows.iloc[-1]
        days, food = counted(far["days"], "days"), counted(far["rations"], self.about.food)
        if near["days"] < far["days"]:
            days = f"{amount(near['days'])} to {days}"
        first = f"trips between {count} usually take {days}"
        longest = f"the longest, from {self.trip_name(far)},"
        distance = f"{amount(far['distance'])} {self.about.unit}"
        return [
            f"{first}; {longest} is {distance} and needs {food}",
            f"{first}; {longest} needs {food}",
        ]

    def _trouble(self) -> list[str]:
        dangerous, cut_off = self.dangerous, len(self.table) - len(self.played)
        rows = dangerous if len(dangerous) else self.troubled
        no_way = f"there is no way for {counted(cut_off, 'trips')}" if cut_off else ""
        if rows.empty:
            return [no_way]
        worst = rows.iloc[0]
        said = f"from {self.trip_name(worst)}, {self.say(worst, self.troubles(worst)[:2])}"
        if hopeless := int(rows["rations"].isna().sum()):
            lead = f"no amount of food is enough for {counted(hopeless, 'trips')}"
            said = f"{lead}: {said}"
        elif count := len(dangerous):
            said = f"{counted(count, 'trips')} {'is' if count == 1 else 'are'} dangerous: {said}"
        else:
            said = f"at worst, {said}"
        return [f"{said}; and {no_way}", said] if no_way else [said]
