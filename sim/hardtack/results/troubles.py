"""What goes wrong for a party, and on which nights, as its declared columns tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.day.columns import DAYS_SHORT, LOAD, TIMES_REPLACED, Column
from hardtack.day.markers import MONEY
from hardtack.files.food import FOOD
from hardtack.results.labels import metric_named, metrics_of, stuff, words
from hardtack.results.metrics import measure

GAVE_UP = "gave_up"
OWN_CHOICE = "turn_back"
"""The cause of giving up that is the party's own rule."""

RETREAT_LEG = "after turning back"

_DUST = 1e-9


class Trouble(NamedTuple):
    """Something that goes wrong, and the share of all runs in which it does."""

    verb: str
    column: Column
    about: str
    """The stock or other quantity whose chart explains it, if any does."""
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Strike:
    """One sort of trouble in a party's day logs."""

    name: str
    """Such as "shortage of water"."""
    nights: ndarray
    """Whether it struck, for each row of the logs."""
    grave: bool
    """Whether it is worse than going a little short."""
    column: Column
    metrics: tuple[str, ...] = ()
    """Those that count it, if they are not just its column."""


def markers_left(columns: Sequence[Column]) -> list[Column]:
    """The columns for what a party ends with, other than stocks: `animals_left`, say."""
    stocks = {column.of for column in columns if column.measures == "used"}
    return [c for c in columns if c.measures == "left" and c.of not in stocks]


class Mishap(NamedTuple):
    """A trouble that an amount tells of, where no rate does."""

    column: Column
    verb: str
    noun: str
    things: str
    fate: str
    """These two follow its size, as in "3 coins owed"."""
    about: str
    """The quantity whose chart explains it."""
    spent: str = ""
    """The column for the part that the party's own orders use up, such as a pony that is eaten."""

    def size(self, table: pd.DataFrame, name: str = "") -> ndarray:
        """How bad it is in each row of the runs or day logs; 0 if it does not happen."""
        sizes = table[name or self.column.name].to_numpy(float)
        if self.column.measures == "left":
            sizes = -sizes
        if self.spent in table:
            sizes = sizes - table[self.spent].to_numpy(float)
        return np.where(sizes > _DUST, sizes, 0)


def mishaps(columns: Sequence[Column]) -> Iterator[Mishap]:
    for each in columns:
        if each.measures == "left behind":
            yield Mishap(each, "leave things behind", "overloading", "lb", "left behind", LOAD)
        elif each.measures == "lost":
            what = words(each.of)
            spent = metrics_of(columns, "spent").get(each.of, "")
            yield Mishap(each, f"lose {what}", f"loss of {what}", what, "lost", each.of, spent)
        elif (each.measures, each.of) == ("left", MONEY) and each in markers_left(columns):
            yield Mishap(each, "end in debt", "debt", "coins", "owed", MONEY)


def logged(days: pd.DataFrame, name: str, sort: str) -> str:
    """What the day logs call a stock, share or marker. A name that was taken has its sort first."""
    return f"{sort}_{name}" if f"{sort}_{name}" in days else name


def strikes(
    days: pd.DataFrame, members: pd.DataFrame, runs: pd.DataFrame, columns: Sequence[Column]
) -> list[Strike]:
    """Each trouble that one party's logs show, the one that meets most runs first."""
    if days.empty:
        return []
    found = [each for each in _strikes(days, members, runs, columns) if each.nights.any()]
    run = days["run"].to_numpy()
    return sorted(found, key=lambda each: -len(np.unique(run[each.nights])))


def _strikes(
    days: pd.DataFrame, members: pd.DataFrame, runs: pd.DataFrame, columns: Sequence[Column]
) -> Iterator[Strike]:
    run = days["run"].to_numpy()
    first, last = np.append(True, run[1:] != run[:-1]), np.append(run[1:] != run[:-1], True)
    ends = np.searchsorted(runs["run"].to_numpy(), run)

    for column in columns:
        if column.measures == "short" and column.log:
            share = days[logged(days, column.log, "share")].to_numpy()
            if column.of == FOOD:
                yield Strike("hunger", share < 1 - _DUST, False, column)
                yield Strike("starvation", share < 0.5, True, column, ("starved",))
            # A stock that only others have is logged as 0.
            elif runs[DAYS_SHORT + column.of].to_numpy()[ends].any():
                yield Strike(f"shortage of {stuff(column.of)}", share < 1 - _DUST, False, column)
        elif (column.measures, column.form) == ("deaths", "rate"):
            yield Strike("death", deaths(members, first).sum(axis=1) > 0, True, column)
        elif (column.measures, column.of) == ("outcome", "timed_out"):
            ended = (runs["outcome"] == column.name).to_numpy()[ends]
            yield Strike("running out of days", ended & last, True, column)
        elif column.measures == "blocked":
            waited = metric_named(columns, "days blocked")
            yield Strike(measure(column).standstill, days[waited].to_numpy() > 0, True, column)
        elif column.measures == "circling":
            circling = days[logged(days, "circling", "party")].to_numpy(bool)
            yield Strike(measure(column).standstill, circling, True, column)
        elif column.measures == "gave up":
            # Turning back counts on the night before the dawn on which the party turned.
            back = going_back(days)
            turning = (np.roll(back, -1) & ~back & ~last) | (back & first)
            home = metrics_of(columns, "outcome").get("turned_back", column.name)
            yield Strike("turning back", turning, True, column, (column.name, home))
    for each in mishaps(columns):
        column = each.column
        if (name := column.name if column.daily else logged(days, column.of, "marker")) in days:
            yield Strike(each.noun, each.size(days, name) > 0, column.measures == "lost", column)


def deaths(members: pd.DataFrame, first: ndarray) -> ndarray:
    """By night and member, whether they died that day. `first` marks the first night of each run.

    One who is replaced before nightfall is never logged as dead.
    """
    so_far = (~members["alive"]).astype(int) + members.get(TIMES_REPLACED, 0)
    counts = so_far.to_numpy().reshape(len(first), -1)
    return counts > np.where(first[:, None], 0, np.roll(counts, 1, axis=0))


def going_back(days: pd.DataFrame) -> ndarray:
    """For each night, whether the party has given up."""
    if not is_journey(days):
        return np.zeros(len(days), bool)
    return days[logged(days, GAVE_UP, "party")].to_numpy()


def camps(days: pd.DataFrame, legs: pd.DataFrame) -> tuple[ndarray, pd.DataFrame]:
    """How far along each night was spent, and the legs that this is measured along.

    Nights after turning back go on a further leg. If runs leave the planned route, by a fork or
    by straying, its legs no longer say where they are, and one leg stands for all the ground.
    Each expedition of a campaign is measured from its own start.
    """
    trips, back = [days["run"]], going_back(days)
    if is_campaign(days):
        # The log has the next expedition from the night on which one ends.
        numbers = days[logged(days, "expedition", "party")]
        trips.append(numbers.groupby(days["run"]).shift(fill_value=1))
        before = (days["distance"] - days["marched"]).groupby(trips).transform("first")
        days = days.assign(distance=days["distance"] - before)
        back = pd.Series(back, days.index).groupby(trips).cummax().to_numpy()
    along = days["distance"].to_numpy()
    if is_journey(days) and _leave_the_route(days[~back], legs):
        legs = _leg("the journey", 0, along[~back].max(initial=1))
    end = float(legs["end"].iloc[-1])
    if not back.any():
        return np.minimum(along, end), legs
    since = (days["marched"] * back).groupby(trips).cumsum().to_numpy().clip(1e-6)
    further = _leg(RETREAT_LEG, end, end + max(since.max(), end / 10))
    along = np.where(back, end + since, np.minimum(along, end))
    return along, pd.concat([legs, further])


def _leg(name: str, start: float, end: float) -> pd.DataFrame:
    return pd.DataFrame([{"name": name, "terrain": "", "start": start, "end": end}])


def is_journey(days: pd.DataFrame) -> bool:
    """Whether the logs say where the party is. A `[record]` may have taken one of the names."""
    at, goal = (logged(days, name, "party") for name in ("at", "bound_for"))
    told = all(name in days and days[name].dtype == "category" for name in (at, goal))
    return told and bool(days[goal].notna().all())


def is_campaign(days: pd.DataFrame) -> bool:
    """Whether the logs number expeditions. A party that makes none has 0 among those that do."""
    name = logged(days, "expedition", "party")
    is_counted = is_journey(days) and name in days and days[name].dtype.kind == "i"
    return is_counted and bool(days[name].all())


def _leave_the_route(days: pd.DataFrame, legs: pd.DataFrame) -> bool:
    """Whether some run goes past the route's end, or gets to a place sooner or later than it."""
    at = logged(days, "at", "party")
    reached = days.loc[(days[at] != "") & (days["distance"] > 0), [at, "distance"]].round(3)
    for place, distance in reached.drop_duplicates().itertuples(index=False):
        named = (legs["name"] == place) | (legs["name"] == legs["terrain"])
        if not (named & ((legs["end"] - distance).abs() < 0.01)).any():
            return True
    return bool(days["distance"].max() > legs["end"].max() + 0.01)
