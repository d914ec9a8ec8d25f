"""Where and when things happen in a party's day logs, in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.results.labels import words
from hardtack.results.phrases import place_name
from hardtack.results.troubles import camps, going_back, is_journey, logged

ON_THE_WAY_BACK = " on the way back"


class Onset(NamedTuple):
    """When and where something first happens, over the runs in which it does."""

    runs: int
    day: int
    """The party's own day: the median, among the runs that have it at `place`."""
    is_fixed: bool
    """Whether it is that day in all of them."""
    place: str
    """The commonest, such as "at Ford". Empty if the ground is all alike."""
    share: float
    """Of those runs, the share that have it there."""

    @property
    def where(self) -> str:
        """Such as "mostly at Ford"."""
        if self.share == 1 or not self.place:
            return self.place
        return f"{'mostly' if self.share > 0.5 else 'most often'} {self.place}"


@dataclass(frozen=True)
class Whereabouts:
    """Names the place of each night in one party's day logs."""

    days: pd.DataFrame
    legs: pd.DataFrame
    """Those of its planned route."""
    nodes: pd.DataFrame | None = None
    """Those of its map or network. None if it keeps to a line."""

    @cached_property
    def last_nights(self) -> ndarray:
        run = self.days["run"].to_numpy()
        return np.append(run[1:] != run[:-1], True)

    def onset(
        self,
        nights: ndarray,
        exactly: bool = False,
        waits: Sequence[int] = (),
        times: ndarray | None = None,
    ) -> Onset | None:
        """That of the first of these nights in each run, if there are any. See `places`.

        `times` has, for each night, the `TimeOfDay` of what happened, if it may be before dusk.
        """
        rows = np.flatnonzero(nights)
        if not len(rows):
            return None
        rows = rows[np.unique(self.days["run"].to_numpy()[rows], return_index=True)[1]]
        places = np.array(self.places(rows, exactly, waits), object)
        if times is not None:
            places = self._earlier_in_the_day(rows, places, times[rows])
        ((place, count),) = Counter(places).most_common(1)
        days = self.days["day"].to_numpy()[rows]
        day = np.sort(days[places == place])[(count - 1) // 2]
        return Onset(len(rows), int(day), bool((days == day).all()), place, count / len(rows))

    def _earlier_in_the_day(self, rows: ndarray, camps: ndarray, times: ndarray) -> ndarray:
        """What happens on the march has a place only if that is the same on both nights."""
        days = self.days.iloc[rows]
        before = np.array(self.places(np.maximum(rows - 1, 0)), object)
        stayed, is_first = days["marched"].to_numpy() == 0, days["day"].to_numpy() == 1
        before[is_first] = np.where(stayed, camps, "")[is_first]
        is_known = (times == "before the march") | stayed | (before == camps)
        return np.where(times == "after the march", camps, np.where(is_known, before, ""))

    def places(self, rows: ndarray, exactly: bool = False, waits: Sequence[int] = ()) -> list[str]:
        """Such as "at Ford", "on leg 2 (woods)" or "crossing the hills on the way to Ford".

        `exactly` names the hex or the way instead, which suits a party that is stuck there.
        A party that is staying at one of the stops numbered in `waits` is "still waiting" there.
        """
        places = self._places(rows, exactly)
        if not (waits and is_journey(self.days)):
            return places
        stops, goals = (self.days[logged(self.days, n, "party")] for n in ("stop", "bound_for"))
        return [
            f"still waiting {place}"
            if stop in waits and place == f"at {place_name(goal)}"
            else place
            for place, stop, goal in zip(places, stops.iloc[rows], goals.iloc[rows], strict=True)
        ]

    def _places(self, rows: ndarray, exactly: bool) -> list[str]:
        if exactly and self.nodes is not None:
            names = self.nodes["place"]
            names = names.where(names != "", self.nodes.get("hex", "")).to_numpy(object)
            ends = zip(*(names[nodes[rows]] for nodes in self._between), strict=True)
            return [
                f"at {a}" if a == b else f"between {min(a, b)} and {max(a, b)}" for a, b in ends
            ]
        legs = self._legs[rows]
        if not is_journey(self.days):
            return list(legs)
        nights = self._nights.iloc[rows].itertuples(index=False)
        return [self._place(leg, *night) for leg, night in zip(legs, nights, strict=True)]

    @cached_property
    def _legs(self) -> ndarray:
        """On a line, each night's leg of the planned route. Otherwise, or off that, nothing."""
        if self.nodes is not None or len(self.legs) < 2:
            return np.full(len(self.days), "", object)
        along, legs = camps(self.days, self.legs)
        names = [
            f"on leg {n} ({words(terrain)})" if name == terrain else f"on the leg “{name}”"
            for n, (name, terrain) in enumerate(zip(legs["name"], legs["terrain"], strict=True), 1)
        ]
        planned = np.where(legs["terrain"] == "", "", np.array(names, object))
        return planned[np.searchsorted(legs["end"].to_numpy()[:-1], along - 1e-9)]

    @property
    def _between(self) -> list[ndarray]:
        """Each night's node behind and node ahead, which are the same if the party is at one."""
        return [self.days[logged(self.days, n, "party")].to_numpy() for n in ("node", "next_node")]

    @property
    def _goes_no_further(self) -> ndarray:
        """For each night, whether the party's way was blocked or it never marches again."""
        days = self.days
        marches = (days["marched"] > 0).groupby(days["run"].to_numpy()).cumsum()
        is_final = marches == marches.groupby(days["run"].to_numpy()).transform("max")
        return (is_final | (days.get("days_blocked", 0) > 0)).to_numpy()

    @cached_property
    def _nights(self) -> pd.DataFrame:
        """A journey's logs have the terrain of each dawn, which is that of the night before."""
        days, last = self.days, self.last_nights
        node, ahead = self._between
        at, goal = (days[logged(days, n, "party")].to_numpy(object) for n in ("at", "bound_for"))
        terrain = days["terrain"].to_numpy(object)
        if self.nodes is None:
            at = np.where(days["marched"] > 0, "", at)  # a leg's name may not suit its end
            position = pd.Series(node + ahead).groupby(days["run"].to_numpy())
            back = going_back(days) | (ahead < node) | (position.diff() < 0).to_numpy()
        else:
            back = going_back(days)
            if "hex" in self.nodes:
                here = self.nodes["hex"].to_numpy(object)[node]
                stopped = self._goes_no_further | (here == goal)
                at = np.where((at == "") & (node == ahead) & stopped, here, at)
        terrain = np.where(last, terrain, np.roll(terrain, -1))
        number = np.where(last, days["leg"], np.roll(days["leg"], -1))
        nights = {"at": at, "terrain": terrain, "number": number, "goal": goal, "back": back}
        return pd.DataFrame(nights)

    def _place(self, leg: str, at: str, terrain: str, number: int, goal: str, back: bool) -> str:
        if at:
            return f"at {place_name(at)}"
        if back or self.nodes is not None:
            way = ON_THE_WAY_BACK if back else f" on the way to {place_name(goal)}"
            ground = "town" if terrain == "urban" else words(terrain)
            return f"crossing the {ground}{way}"
        return leg or (f"on leg {number} ({words(terrain)})" if len(self.legs) > 1 else "")
