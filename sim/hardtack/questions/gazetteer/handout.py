"""A gazetteer as it is handed out: the referee's copy, or the players'.

A `Handout` holds all that its pages can show, so a secret that is not put in cannot come out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import html
from hardtack.display.page import Chart
from hardtack.language.words import word
from hardtack.questions.gazetteer.known_ground import Tables, known_ground
from hardtack.questions.gazetteer.result import COLUMNS, GazetteerData, means_in
from hardtack.questions.shared.groups import grouped
from hardtack.results import endings, formats
from hardtack.results.labels import is_share, words
from hardtack.results.metrics import LESS
from hardtack.results.phrases import amount, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAP_FILE = "map.png"
NOTHING = "–"
_DANGER = "†"
_WAYS = "Places on the way (the same coming back, unless listed)"
_CHART_MM, _DIGIT_MM, _PADDING_MM = 150, 1.5, 1.4
"""The room on A4 beside the places' names, and what a column takes of it."""


@dataclass(frozen=True)
class Handout:
    title: str
    key: list[str]
    """How to read it."""
    places: list[str]
    table: pd.DataFrame
    """A row for each trip, with the columns that are printed."""
    headings: dict[str, str]
    """What each season's chart is called."""
    unit: str
    food: str
    ground: Tables | None
    dangers: dict[tuple[str, str, str], str]
    """What goes wrong on some trips, by `from`, `to` and `season`."""
    small_print: list[str]

    def cells(self, season: str) -> dict[tuple[str, str], tuple[str, str, str]]:
        """The distance, days and rations of each trip, as they are printed."""
        found = {}
        for row in self.table[self.table["season"] == season].to_dict("records"):
            days = "–".join(dict.fromkeys(map(_figure, (row["days"], row["days_90"]))))
            mark = _DANGER if (row["from"], row["to"], season) in self.dangers else ""
            figures = _figure(row["distance"]), days, _figure(row["rations"]) + mark
            found[row["from"], row["to"]] = figures
        return found

    @property
    def ways(self) -> dict[str, list[str]]:
        """From each place, the places on the way to others. A like way back is left out."""
        if self.ground and self.ground[0]["layout"].iloc[0] == "line":
            return {}
        rows = grouped(self.table.to_dict("records"), lambda row: (row["from"], row["to"]))
        ends: dict[str, dict[str, list[str]]] = {}
        for (origin, end), own in rows.items():
            backwards = [", ".join(row["via"].split(", ")[::-1]) for row in rows[end, origin]]
            is_back = self.places.index(end) < self.places.index(origin)
            if is_back and backwards == [row["via"] for row in own]:
                continue
            by_via = grouped(own, lambda row: row["via"])
            for via, alike in by_via.items():
                seasons = listing([words(row["season"]) for row in alike])
                if via or (is_back and pd.notna(alike[0]["distance"])):
                    to = f"{end} in {seasons}" if len(by_via) > 1 else end
                    ends.setdefault(origin, {}).setdefault(via, []).append(to)
        return {
            origin: [f"{_by(via)} to {listing(to)}" for via, to in own.items()]
            for origin, own in ends.items()
        }

    @property
    def warnings(self) -> list[str]:
        several = len(self.headings) > 1
        return [
            f"{origin} to {end}{f' in {words(season)}' if several else ''}: {said}."
            for (origin, end, season), said in self.dangers.items()
        ]

    def chart(self, name: str = "map") -> Chart | None:
        from hardtack.display import maps

        if not self.ground:
            return None
        panel = partial(_map, ground=self.ground, unit=self.unit)
        return Chart(name, self.title, [panel], height=maps.height(*self.ground))

    def markdown(self, with_map: bool = False) -> str:
        """`with_map` links to the picture that is saved beside it."""
        text = formats.markdown_text
        parts = [f"# {text(self.title)}", *map(text, self.key)]
        if with_map and self.ground:
            parts.append(f"![Map]({MAP_FILE})")
        for season, heading in self.headings.items():
            parts.append(f"## {text(heading)}")
            cells = self.cells(season)
            for n, name in enumerate((self.unit, "days", self.food)):
                rows = [
                    [a, *(cells[a, b][n] if a != b else "" for b in self.places)]
                    for a in self.places
                ]
                chart = pd.DataFrame(rows, columns=[f"{name}, from / to", *self.places])
                parts.append(formats.markdown(chart).rstrip())
        ways = [f"From {origin}: {'; '.join(own)}." for origin, own in self.ways.items()]
        for title, lines in ((_WAYS, ways), (f"Dangers {_DANGER}", self.warnings)):
            if lines:
                parts += [f"## {title}", "\n".join(f"- {text(line)}" for line in lines)]
        return "\n\n".join([*parts, *map(text, self.small_print)]) + "\n"

    def page(self, map_svg: str) -> str:
        """HTML that prints on A4."""
        charts = list(self._charts())
        return html.render(
            "gazetteer.html",
            handout=self,
            charts=charts,
            map=map_svg,
            mark=_DANGER,
            ways_title=_WAYS,
        )

    def _charts(self) -> Iterator[dict[str, object]]:
        """Each season's chart, in as many parts as it takes to fit across the page."""
        for season, heading in self.headings.items():
            cells = self.cells(season)
            widest = max(len(figure) for figures in cells.values() for figure in figures)
            parts = ceil(len(self.places) / (_CHART_MM // (widest * _DIGIT_MM + _PADDING_MM)))
            size = ceil(len(self.places) / parts)
            for start in range(0, len(self.places), size):
                yield {
                    "heading": f"{heading}, continued" if start else heading,
                    "columns": self.places[start : start + size],
                    "cells": cells,
                }


def referees_copy(result: GazetteerData) -> Handout:
    rows = (row for _, row in result.dangerous.sort_index().iterrows())
    dangers = {(row["from"], row["to"], row["season"]): _danger(result, row) for row in rows}
    hidden = result.places["place"][result.places["hidden"]].tolist()
    key = _key(result, result.table, enough=_enough(result) or f", so that {result.wish}")
    if hidden:
        key.append(f"Keep this copy to yourself. The players' copy leaves out {listing(hidden)}.")
    return Handout(
        title=f"{result.about.name}: the referee's gazetteer",
        key=key,
        places=result.places["place"].tolist(),
        table=result.table[list(COLUMNS)],
        headings=_headings(result),
        unit=result.about.unit,
        food=result.about.food,
        ground=(result.nodes, result.steps),
        dangers=dangers,
        small_print=[line.replace("_", " ") for line in result.about.caveats]
        + result.about.credits,
    )


def players_copy(result: GazetteerData) -> Handout:
    """It names no scenario, party, value or danger, as any of those may give a secret away."""
    rows = result.table[~result.table["hidden"]]
    table = rows.assign(via=rows["known_via"])[list(COLUMNS)].reset_index(drop=True)
    credits = result.about.credits
    return Handout(
        title="A traveller's gazetteer",
        key=_key(result, table, _enough(result)),
        places=result.places["place"][~result.places["hidden"]].tolist(),
        table=table,
        headings=_headings(result) if len(table) else {},
        unit=result.about.unit,
        food=result.about.food,
        ground=known_ground(result.nodes, result.steps),
        dangers={},
        small_print=[c for c in credits if not any(name in word(c) for name in result.secrets)],
    )


def range_of_days(table: pd.DataFrame) -> list[str]:
    """The sentence that explains days such as 3–5, if any trip has them."""
    if [*map(_figure, table["days"])] == [*map(_figure, table["days_90"])]:
        return []
    return [
        "Where days are a range, the first figure is usual, and nine trips in ten take no more "
        "than the second."
    ]


def _key(result: GazetteerData, table: pd.DataFrame, enough: str) -> list[str]:
    said = [
        "Find where you start down the side, and where you are going along the top.",
        *range_of_days(table),
        f"The {result.about.food} are for a whole party of {result.members:,}{enough}.",
    ]
    if result.restocks:
        said.append("They count on whatever is to be had on the way and on arrival.")
    if result.turns_back:
        said.append("They include any that the party keeps in hand so as not to turn back.")
    if table["rations"].isna().any():
        said.append("A dash means that there is no way, or that no amount of food is enough.")
    return [" ".join(said)]


def _enough(result: GazetteerData) -> str:
    """The usual sort of want, as it is said at the table."""
    want, *others = result.conditions
    is_usual = want.metric.name in ("hungry", "starved") and want.way == LESS and not others
    if not (is_usual and 0 < want.bound < 0.5):
        return ""
    trips = round(1 / want.bound, 9)
    if not trips.is_integer():
        return ""
    does = result.heading(want.metric.name)
    return f", and enough that {trips - 1:,.0f} parties in {trips:,.0f} never {does}"


def _headings(result: GazetteerData) -> dict[str, str]:
    if result.first_day is not None:
        return {result.seasons[0]: f"Setting out on {result.about.date(result.first_day)}"}
    return {season: f"In {words(season)}" for season in result.seasons}


def _danger(result: GazetteerData, row: pd.Series) -> str:
    """Such as "parties lose someone about 1 time in 5"."""
    means = means_in(row)
    shares, said = {**means, **endings.shares(means)}, []
    for fact in result.troubles(row):
        if is_share(fact.metric):
            said.append(
                f"parties {result.headings([fact.metric])[0]} {_how_often(shares[fact.metric])}"
            )
        else:
            said.append(result.about.voice()(fact))
    return listing(said) or "too close to call"


def _how_often(share: float) -> str:
    if share >= 0.95:
        return "every time" if share == 1 else "nearly every time"
    if share > 0.55:
        return f"about {min(round(share * 10), 9)} times in 10"
    return f"about 1 time in {1 / share:,.0f}" if share else "never"


def _by(via: str) -> str:
    return f"by {via.replace(', ', ', then ')}" if via else "straight"


def _figure(value: float) -> str:
    return NOTHING if pd.isna(value) else amount(value)


def _map(ax: "Axes", ground: Tables, unit: str) -> None:
    from hardtack.display import maps

    nodes, steps = ground
    hidden = np.asarray(nodes.get("hidden", False) & (nodes["place"] != ""))
    marks = [maps.Layer("hidden from the players", hidden)] if hidden.any() else []
    maps.draw_map(ax, nodes, steps, "Map", unit, marks=marks)
