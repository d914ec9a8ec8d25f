"""What `run` says and shows of a season of expeditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

import pandas as pd

from hardtack.day.columns import Column
from hardtack.day.markers import MONEY
from hardtack.display import style
from hardtack.display.page import Table
from hardtack.map.graph import place_key
from hardtack.questions.run.expeditions import AMOUNTS, REACHED
from hardtack.questions.run.story import Story, in_share
from hardtack.results.labels import metric_named
from hardtack.results.phrases import about_percent, amount, counted, fixed, percent
from hardtack.results.wording import opening

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 20
_HEADINGS = {"lost_someone": "lost someone", "takings": "coins in", "cost": "coins out"}


@dataclass(frozen=True)
class SeasonStory(Story):
    """How a party fared that makes its journey again and again."""

    runs: pd.DataFrame

    @property
    def paragraph(self) -> str:
        """How the season ends; who dies on the way; and how often the party retreats or suffers."""
        endings, hardships = self._endings(), self._hardships()
        if deaths := self.mean["deaths"]:
            toll = f"{counted(round(deaths, 1 if deaths > 0.1 else 3), 'deaths')} a season"
            endings = [*(f"{each}, with {toll} on average" for each in endings), *endings[-1:]]
        rest = self._hardship(hardships[0]) if hardships else []
        if retreats := self.mean.get(metric_named(self.columns, "retreats")):
            share = about_percent(retreats / self.mean[metric_named(self.columns, "expeditions")])
            retreat = f"{self.party.pronoun} {self.party.does('retreat')} from {share}"
            rest = [f"{retreat} of expeditions"]
            if hardships:
                worst = hardships[0][0]
                suffers = f"{self.party.does(worst.verb)} {in_share(worst.share, ' of runs')}"
                rest.insert(0, f"{retreat} of expeditions, and {suffers}")
        return " ".join(opening(self._ending(), endings or "nobody dies", rest))

    def _ending(self) -> list[str]:
        party, retired = self.party, metric_named(self.columns, "retired")
        if share := self.mean.get(retired):
            said = f"{party.name} {party.does('retire')} {in_share(share, ' of runs')}"
            ended = self.runs[self.runs[retired]]
        elif share := self.mean["arrived"]:
            never = f"never {party.does('retire')}, but " if retired else ""
            said = f"{party.name} {never}{party.does('finish')} the season"
            said += f" {in_share(share, ' of runs')}"
            ended = self.runs[self.runs["outcome"] == "arrived"]
        else:
            said, ended = f"{party.name} never {party.does('finish')} the season", self.runs
        if ended.empty:  # too few runs are in the table
            return [said]
        made = counted(_typical(ended[metric_named(self.columns, "expeditions")]), "expeditions")
        when = f"{said}, typically {'' if share else 'stopping '}after {made}"
        when += f", on {self.date(_typical(ended['days']))}"
        if not (purse := metric_named(self.columns, "left", MONEY)):
            return [when]
        coins = round(_typical(ended[purse]))
        return [f"{when}, {'with' if coins >= 0 else 'owing'} {counted(abs(coins), 'coins')}", when]


def _typical(values: pd.Series) -> float:
    return float(values.quantile(0.5, "lower"))


def tables(expeditions: pd.DataFrame, several: bool, columns: Sequence[Column]) -> list[Table]:
    """For the screen, an even choice of the expeditions; and if that leaves any out, them all."""
    places = {place_key(each.of): each.of for each in columns if each.measures == "reached"}
    table = partial(_table, several=several, places=places)
    step = ceil(len(expeditions) / _MOST_ROWS)
    if step <= 1:
        return [table(expeditions)]
    numbers = expeditions["expedition"]
    some = expeditions[(numbers % step == 0) | (numbers == 1)]
    return [table(some), table(expeditions, title="Every expedition", detail=True)]


def _heading(name: str, places: Mapping[str, str]) -> str:
    """`places` has each place's own spelling, by its key."""
    key = name.removeprefix(REACHED)
    place, _, stop = key.rpartition("_")
    if key != name and key in places:
        return f"reached {places[key]}"
    if key != name and place in places:
        return f"reached {places[place]} (stop {stop})"
    return _HEADINGS.get(name, style.words(name))


def _table(
    rows: pd.DataFrame,
    several: bool,
    places: Mapping[str, str],
    title: str = "Expeditions",
    detail: bool = False,
) -> Table:
    """Without the columns in which nothing happens, or that always do."""
    cells = {"party": list(rows["party"])} if several else {}
    cells["expedition"] = [str(number) for number in rows["expedition"]]
    keys = len(cells)
    for name in rows.columns[2:]:
        if name in AMOUNTS and rows[name].any():
            cells[_HEADINGS.get(name, name)] = [
                fixed(n, 1 if name == "days" else 0) for n in rows[name]
            ]
        elif rows[name].any() and not (name.startswith(REACHED) and rows[name].min() == 1):
            shares = [percent(share) if share == share else "" for share in rows[name]]
            cells[_heading(name, places)] = shares
    note = "“Began” is a share of all runs, and the rest are of the runs that began it."
    lines = list(zip(*cells.values(), strict=True))
    return Table(title, list(cells), lines, keys=keys, note=note, detail=detail)


def fates(ax: "Axes", expeditions: pd.DataFrame, whose: str) -> None:
    """The share of all runs that begin each expedition, retreat from it, and lose someone on it."""
    x, began = expeditions["expedition"], expeditions["began"]
    legend: list[style.LegendEntry] = [(ax.bar(x, began, color=style.PALE), "set out")]
    for name, colour in (("retreated", style.BLUE), ("lost_someone", style.RED)):
        if expeditions[name].any():
            (line,) = ax.plot(x, began * expeditions[name], color=colour, marker="o", ms=3, lw=2)
            legend.append((line, _HEADINGS.get(name, name)))
    ax.set_ylim(0, 1.04)
    style.percentages(ax.yaxis)
    style.whole_numbers(ax.xaxis)
    made = amount(began.sum())
    style.label(ax, f"{whose}Expeditions: {made} a season", "expedition", "share of runs", legend)
