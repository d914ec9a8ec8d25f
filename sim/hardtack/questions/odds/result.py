"""The result of `odds`."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from hardtack.questions.shared.living import RESERVE
from hardtack.results import formats
from hardtack.results.labels import words
from hardtack.results.phrases import (
    Subject,
    amount,
    counted,
    fixed,
    listing,
    percent,
    retimed,
    rounded,
)
from hardtack.results.result import Result
from hardtack.results.wording import opening, rough, some

YIELDS = "Mean {} for the best worker (and the chance of any)"
LOST = "Distance lost to gathering, in a day of living off the land"
SHUT = "shut"
"""Stands for any pace on ground that the party cannot cross even with its food given to it."""
OWN, EVERYONE = "own orders", "everyone"
"""Whose work a pace assumes. It is everyone's if the party has no orders that give food."""


@dataclass(kw_only=True, repr=False, eq=False)
class OddsData(Result):
    """Exact yields, and the pace that a party can keep up on them."""

    kind = "odds"

    odds: pd.DataFrame
    """A row for each party, activity, terrain, season and member. The first has `sources`."""
    living: pd.DataFrame
    """A row for each party, terrain and season."""
    seasons: list[str]
    """The seasons that the trip is likely to meet."""
    orders: dict[str, list[str]] = field(default_factory=dict)
    """The activities that each party has orders for."""
    away: list[str] = field(default_factory=list)
    """The members and groups who join later, and so have no part in any pace."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if "whose" not in self.living:  # as version 0.1.0 saved it
            pace, by = self.living["sustainable_distance"], self.living["by"]
            self.living = self.living.assign(
                **dict.fromkeys(("exact", "everyone_exact", "full_exact"), True),
                pace_share=(pace / self.living["full_distance"]).fillna(0),
                whose=EVERYONE,
                everyone_distance=pace,
                everyone_by=by,
                everyone_reserve=float("nan"),
                road=False,
                fed=float("nan"),
            )

    @property
    def answer(self) -> list[str]:
        verdict, *rest = self._findings()
        if not self.away or self.odds.empty:
            return [verdict, *rest]
        return [verdict, f"That leaves out those who join later: {some(self.away)}.", *rest[:1]]

    def _findings(self) -> list[str]:
        """Where each party can live off the land, and how fast; and for one, what feeds it best."""
        trip, unit = self.on_this_trip(), self.about.unit
        known = trip.living[trip.living["full_distance"].notna()]  # a warning says why any is not
        parties = {str(name): rows for name, rows in known.groupby("party", sort=False)}
        if self.odds.empty:
            return [
                f"No activity gives {some(list(self.living['party'].unique()), joint='or')} food."
            ]
        if not parties:
            return ["The rules fail on all of the route, so no pace can be given."]
        if known["sustainable_distance"].isna().all() and known["everyone_distance"].isna().all():
            who = f"{next(iter(parties))} cannot" if len(parties) == 1 else "no party can"
            hopeless = f"{who} live off the land anywhere on the route, even with everyone at work"
            return opening(hopeless, trip._best_work())
        if len(parties) > 1:
            return opening(*(_verdict(Subject(name), rows, unit) for name, rows in parties.items()))
        ((name, rows),) = parties.items()
        party, everyone = Subject(name), []
        if rows["whose"].iloc[0] == OWN:
            forms = _paces(rows, "everyone_distance", unit)
            everyone = [
                f"with everyone at work, {party.pronoun} {form}" for form in forms[1:] or forms
            ]
        return opening(_verdict(party, rows, unit), everyone, trip._best_work())

    def _best_work(self) -> str:
        """The activity that gives most for an hour's work, over the whole route."""
        timed = self.odds[(self.odds["per_hour"] > 0) & _lacks_nothing(self.odds)]
        if timed.empty:
            return ""
        best = (
            timed.groupby(["activity", "terrain", "season"])["per_hour"].max().unstack("activity")
        )
        activity = str(best.fillna(0).mean().idxmax())
        rations = _span(best[activity].dropna(), "")
        work = retimed("an hour's work", self.about.hour)
        return f"{work} gives most with “{words(activity)}”, at {rations} {self.about.food}"

    def on_this_trip(self) -> Self:
        """Only the terrains on each party's route, in the seasons that the trip can meet, and the
        activities that it has the gear and water for.

        One that it has an order for and can do nowhere is kept, as its gear may come on the way.
        """
        met = self.living[self.living["on_route"] & self.living["season"].isin(self.seasons)]
        odds = self.odds.merge(met[["party", "terrain", "season"]])
        able = _lacks_nothing(odds)
        ever = able.groupby([odds["party"], odds["activity"]]).transform("any").astype(bool)
        pairs = zip(odds["party"], odds["activity"], strict=True)
        ordered = np.array([do in self.orders.get(party, ()) for party, do in pairs], bool)
        return replace(self, odds=odds[able | (ordered & ~ever)], living=met)

    @property
    def assumed(self) -> str:
        """A sentence on the gear and water that the yields take for granted, if any."""
        lacking = self.odds[~_lacks_nothing(self.odds)]
        needs = lacking.groupby("activity", sort=False)["lacks"].agg(lambda n: max(n, key=len))
        said = "; ".join(f"{activity}: {need}" for activity, need in needs.items())
        return f"Some figures assume what the party may not have there ({said})." if said else ""

    def yields_by_terrain(self) -> pd.DataFrame:
        """The best worker's mean rations and chance of any, with a column for each activity."""
        if self.odds["mean"].isna().all():
            return pd.DataFrame()
        keys = ["party", "terrain", "season", "activity"]
        known = self.odds.dropna(subset="mean")
        best = known.loc[known.groupby(keys, sort=False)["mean"].idxmax()]
        usual = best.groupby("activity")[["hours", "mean"]].transform("max").to_numpy()
        times = [f" ({self._time(hours)})" if hours or mean else "" for hours, mean in usual]
        cells = best.assign(
            activity=best["activity"] + times,
            cell=[_cell(m, p) for m, p in zip(best["mean"], best["p_nothing"], strict=True)],
        )
        wide = cells.pivot(index=keys[:3], columns="activity", values="cell")
        rows = pd.MultiIndex.from_frame(self.living[keys[:3]])
        return _short(
            wide.reindex(index=rows, columns=cells["activity"].unique()).fillna("").reset_index()
        )

    def _time(self, hours: float) -> str:
        if not hours:
            return "free"
        if self.about.hour == "hour":
            return f"{amount(hours)} h"
        return retimed(counted(hours, "hours"), self.about.hour)

    @property
    def pace_title(self) -> str:
        return f"Living off the land: {self.about.unit} a day"

    def pace_by_terrain(self) -> pd.DataFrame:
        """The distance a day on full stores, and while living off the land."""
        rows = self.living
        is_shut = rows["full_distance"] == 0

        def figures(distance: str, exact: str) -> pd.Series:
            about = rows[distance].notna() & ~rows[exact]
            said = about.map({True: "~", False: ""}) + rows[distance].map(pace_figure)
            return said.where(rows["full_distance"].notna(), "n/a").mask(is_shut, SHUT)

        fed = [f" ({share:.0%} fed)" if share < 0.99 else "" for share in rows["fed"].mask(is_shut)]
        kept = [
            f", keeping {_days_of_food(days)}" if by and days < RESERVE else ""
            for by, days in zip(rows["everyone_by"], rows["everyone_reserve"], strict=True)
        ]
        columns = {
            "water": rows["water"] + rows["road"].map({True: ", road", False: ""}),
            "not gathering": figures("full_distance", "full_exact"),
            "gathering as ordered": (figures("sustainable_distance", "exact") + fed).where(
                rows["whose"] == OWN, "-"
            ),
            "everyone gathering": figures("everyone_distance", "everyone_exact"),
            "by": (rows["everyone_by"] + kept).mask(is_shut, ""),
        }
        table = rows[["party", "terrain", "season"]].assign(**columns)
        idle = [name for name in columns if table[name].isin(["", "-", "none"]).all()]
        return _short(table.drop(columns=idle))

    @property
    def method(self) -> str:
        """What the paces take for granted."""
        simulated = not self.living[["exact", "everyone_exact", "full_exact"]].all(axis=None)
        said = "Paces are for a long march, with any water and fodder supplied."
        return said + (
            " Those with ~ are simulated, as one day's odds do not hold." if simulated else ""
        )

    def distance_lost(self) -> pd.DataFrame:
        """The rulebook's table: terrains down, seasons across, and the distance lost in a day."""
        rows = self.living
        lost = (rows["full_distance"] - rows["sustainable_distance"]).clip(lower=0)
        cells = [*map(_lost, lost, rows["full_distance"])]
        keys = ["party", "whose", "terrain"]
        wide = rows.assign(cell=cells).pivot(index=keys, columns="season", values="cell")
        order = pd.MultiIndex.from_frame(rows[keys].drop_duplicates())
        wide = wide.reindex(index=order, columns=rows["season"].unique())
        table = wide.rename_axis(columns=None).reset_index()
        return table.drop(columns=["whose", *(["party"] if rows["party"].nunique() == 1 else [])])

    @property
    def whose(self) -> str:
        """A sentence on whose work the rulebook's table assumes."""
        parties = self.living.drop_duplicates("party")[["party", "whose"]].to_numpy()
        said = listing([f"{party} {_how(Subject(party), whose)}" for party, whose in parties])
        return f"Distance lost is in {self.about.unit}, for {said}."

    @property
    def markdown(self) -> str:
        """The tables and what they rest on, to paste into a rulebook."""
        notes = [self.assumed, self.whose, self.method, *self.about.footer]
        notes = [" ".join(line.split()) for line in notes if line]
        parts = {
            f"## {YIELDS.format(self.about.food)}\n": self.yields_by_terrain(),
            f"## {LOST}\n": self.distance_lost(),
            f"## {formats.markdown_text(self.pace_title)}\n": self.pace_by_terrain(),
            "## Sources\n": pd.DataFrame({"what these figures rest on": notes}),
        }
        return "\n".join(f"{h}\n{formats.markdown(t)}" for h, t in parts.items() if len(t))

    @property
    def documents(self) -> dict[str, str]:
        return {"odds.md": self.markdown}


def _lacks_nothing(odds: pd.DataFrame) -> pd.Series:
    """For each row, whether the party has the gear and water that its figures assume."""
    return odds["lacks"].fillna("") == ""


def _how(party: Subject, whose: str) -> str:
    return f"by {party.possessive} own orders" if whose == OWN else "with everyone at work"


def _verdict(party: Subject, rows: pd.DataFrame, unit: str) -> list[str]:
    """Ways to say where a party can live off the land, from the fullest to the shortest."""
    whose = rows["whose"].iloc[0]
    forms = _paces(rows, "sustainable_distance", unit)
    fed = rows["fed"][rows["sustainable_distance"].isna() & (rows["full_distance"] > 0)]
    if whose == OWN and fed.notna().any():
        meals = f"{_span(100 * fed, '%')} of {party.possessive} meals"
        forms.insert(0, _paces(rows, "sustainable_distance", unit, f", getting only {meals}")[0])
    return [f"{_how(party, whose)}, {party.name} {form}" for form in forms]


def _paces(rows: pd.DataFrame, column: str, unit: str, meals: str = "") -> list[str]:
    """Such as "can live off the land at 18 miles a day in woods, but not in hills in winter".

    `meals` follows the ground on which it cannot.
    """
    is_shut, moves = rows["full_distance"] == 0, rows[column] > 0
    if not moves.any():
        also = "both travel and " if rows[column].notna().any() else ""
        return [f"cannot {also}live off the land anywhere on the route{meals}"]
    can = rows[moves].groupby("terrain", sort=False)[column]
    each = [
        f"{_span(paces, '')}{'' if n else f' {unit} a day'} in {words(str(terrain))}"
        for n, (terrain, paces) in enumerate(can)
    ]
    overall = f"at {_span(rows[column][moves], '')} {unit} a day"
    if moves.all():
        return [
            f"can live off the land at {listing(each)}",
            f"can live off the land all the way, {overall}",
        ]
    cannot = _where(rows, ~moves & ~is_shut)
    shut = [f"cannot cross {some(_where(rows, is_shut), joint='or')}"] if is_shut.any() else []
    buts = [f"not in {some(cannot, joint='or')}{meals}", *shut] if cannot else shut
    return [
        f"can live off the land at {listing(each)}, but {', and '.join(buts)}",
        f"can live off the land {overall}, but {', and '.join(buts)}",
        f"can live off the land {overall}, but {buts[0]}",
        "can live off the land on only part of the route",
    ]


def _where(rows: pd.DataFrame, chosen: pd.Series) -> list[str]:
    """The terrains of some rows, each with its seasons unless it has them all."""
    found = []
    for terrain, own in rows[chosen].groupby("terrain", sort=False):
        is_always = len(own) == (rows["terrain"] == terrain).sum()
        when = "" if is_always else f" in {listing(list(map(words, own['season'])), 'or')}"
        found.append(words(str(terrain)) + when)
    return found


def _span(values: pd.Series, suffix: str) -> str:
    """Such as "10 to 22", or just "18"."""
    ends = (rough("days", end) + suffix for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))


def pace_figure(distance: float) -> str:
    return amount(rounded(distance, 1)) if distance == distance else "cannot"


def _lost(gone: float, full: float) -> str:
    if full != full:
        return "n/a"
    if full == 0:
        return SHUT
    return f"{pace_figure(gone)} of {pace_figure(full)}" if gone == gone else "cannot"


def _days_of_food(days: float) -> str:
    return "1 day's food" if days == 1 else f"{amount(days)} days' food"


def _cell(mean: float, p_nothing: float) -> str:
    if mean < 0.005:
        return "under 0.01" if mean else "-"
    return f"{fixed(mean, 2)} ({percent(1 - p_nothing)})"


def _short(table: pd.DataFrame) -> pd.DataFrame:
    """Without the party if there is one, or the season if it makes no difference."""
    table = table.rename_axis(columns=None)
    allyear = table.drop(columns="season").drop_duplicates()
    if not allyear.duplicated(["party", "terrain"]).any():
        table = allyear
    return table.drop(columns=["party"] if table["party"].nunique() == 1 else []).reset_index(
        drop=True
    )
