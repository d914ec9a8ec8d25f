"""The result of `odds`."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from hardtack.questions.shared.living import RESERVE
from hardtack.results import formats
from hardtack.results.phrases import amount, fixed, listing, percent, rounded
from hardtack.results.result import Result

YIELDS = "Mean rations for the best worker (and the chance of any)"
LOST = "Distance lost to gathering, in a day of living off the land"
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
    """The seasons that the trip can meet."""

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
        lines = []
        for party, rows in self.on_this_trip().living.groupby("party", sort=False):
            if party not in set(self.odds["party"]):
                lines.append(f"No activity gives {party} food.")
                continue
            if rows["whose"].iloc[0] == OWN:
                lines += self._verdict(f"By its own orders, {party}", rows, "sustainable_distance")
            else:
                lines.append(f"{party} has no orders that give food.")
            lines += self._verdict(f"With everyone at work, {party}", rows, "everyone_distance")
        return lines

    def _verdict(self, who: str, rows: pd.DataFrame, column: str) -> list[str]:
        can, cannot = [], []
        known = rows[rows["full_distance"].notna()]  # a warning says why any other is not
        for terrain, own in known.groupby("terrain", sort=False):
            paces = own[column]
            if lean := list(own["season"][paces.isna()]):
                cannot.append(terrain + f" in {listing(lean, 'or')}" * (len(lean) < len(own)))
            if len(lean) < len(own):
                span = dict.fromkeys(map(pace_figure, (paces.min(), paces.max())))
                can.append(f"{' to '.join(span)} in {terrain}")
        pace = f"keeping up these {self.about.unit} a day: {listing(can)}."
        lines = [f"{who} can live off the land, {pace}"] if can else []
        if cannot:
            lines.append(f"{'It' if can else who} cannot feed itself in {listing(cannot, 'or')}.")
        return [" ".join(lines)] if lines else []

    def on_this_trip(self) -> Self:
        """Only the terrains on each party's route, in the seasons that the trip can meet."""
        met = self.living[self.living["on_route"] & self.living["season"].isin(self.seasons)]
        return replace(self, odds=self.odds.merge(met[["party", "terrain", "season"]]), living=met)

    @property
    def assumed(self) -> str:
        """A sentence on the gear and water that the yields take for granted, if any."""
        lacking = self.odds[self.odds["lacks"].fillna("") != ""]
        needs = lacking.groupby("activity", sort=False)["lacks"].agg(lambda n: max(n, key=len))
        said = "; ".join(f"{activity}: {need}" for activity, need in needs.items())
        return f"Some figures assume what the party may not have there ({said})." * bool(said)

    def yields_by_terrain(self) -> pd.DataFrame:
        """The best worker's mean rations and chance of any, with a column for each activity."""
        if self.odds["mean"].isna().all():
            return pd.DataFrame()
        keys = ["party", "terrain", "season", "activity"]
        known = self.odds.dropna(subset="mean")
        best = known.loc[known.groupby(keys, sort=False)["mean"].idxmax()]
        usual = best.groupby("activity")["hours"].transform("max")
        cells = best.assign(
            activity=best["activity"] + [f" ({amount(h)} h)" if h else " (free)" for h in usual],
            cell=[_cell(m, p) for m, p in zip(best["mean"], best["p_nothing"], strict=True)],
        )
        wide = cells.pivot(index=keys[:3], columns="activity", values="cell")
        rows = pd.MultiIndex.from_frame(self.living[keys[:3]])
        return _short(
            wide.reindex(index=rows, columns=cells["activity"].unique()).fillna("").reset_index()
        )

    def pace_by_terrain(self) -> pd.DataFrame:
        """The distance a day on full stores, and while living off the land."""
        unit, rows = self.about.unit, self.living

        def figures(distance: str, exact: str) -> pd.Series:
            about = rows[distance].notna() & ~rows[exact]
            said = about.map({True: "~", False: ""}) + rows[distance].map(pace_figure)
            return said.where(rows["full_distance"].notna(), "n/a")

        fed = [f" ({share:.0%} fed)" if share < 0.99 else "" for share in rows["fed"]]
        kept = [
            f", keeping {_days_of_food(days)}" if by and days < RESERVE else ""
            for by, days in zip(rows["everyone_by"], rows["everyone_reserve"], strict=True)
        ]
        columns = {
            "water": rows["water"] + rows["road"].map({True: ", road", False: ""}),
            f"{unit} a day": figures("full_distance", "full_exact"),
            "own orders": (figures("sustainable_distance", "exact") + fed).where(
                rows["whose"] == OWN, "-"
            ),
            "everyone at work": figures("everyone_distance", "everyone_exact"),
            "by": rows["everyone_by"] + kept,
        }
        table = rows[["party", "terrain", "season"]].assign(**columns)
        return _short(table.drop(columns=[] if OWN in set(rows["whose"]) else ["own orders"]))

    @property
    def method(self) -> str:
        """What the paces take for granted."""
        simulated = not self.living[["exact", "everyone_exact", "full_exact"]].all(axis=None)
        said = "Paces are for a long march, with any water and fodder supplied."
        return said + " Those with ~ are simulated, as one day's odds do not hold." * simulated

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
        return table.drop(columns=["whose", *["party"] * (rows["party"].nunique() == 1)])

    @property
    def whose(self) -> str:
        """A sentence on whose work the rulebook's table assumes."""
        ways = {OWN: "by its own orders", EVERYONE: "with everyone at work"}
        parties = self.living.drop_duplicates("party")[["party", "whose"]].to_numpy()
        said = listing([f"{party} {ways[whose]}" for party, whose in parties])
        return f"Distance lost is in {self.about.unit}, for {said}."

    @property
    def markdown(self) -> str:
        """The tables and what they rest on, to paste into a rulebook."""
        notes = [self.assumed, self.whose, self.method, *self.about.footer]
        notes = [" ".join(line.split()) for line in notes if line]
        parts = {
            f"## {YIELDS}\n": self.yields_by_terrain(),
            f"## {LOST}\n": self.distance_lost(),
            "## Living off the land\n": self.pace_by_terrain(),
            "## Sources\n": pd.DataFrame({"what these figures rest on": notes}),
        }
        return "\n".join(f"{h}\n{formats.markdown(t)}" for h, t in parts.items() if len(t))

    @property
    def documents(self) -> dict[str, str]:
        return {"odds.md": self.markdown}


def pace_figure(distance: float) -> str:
    return amount(rounded(distance, 1)) if distance == distance else "cannot"


def _lost(gone: float, full: float) -> str:
    if full != full:
        return "n/a"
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
    return table.drop(columns=["party"] * (table["party"].nunique() == 1)).reset_index(drop=True)
