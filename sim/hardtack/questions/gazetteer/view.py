"""The tables and maps of `gazetteer`, and the handouts that are saved with it."""

from dataclasses import replace
from functools import cached_property

from hardtack.display.base import Shown
from hardtack.display.page import Chart, Table
from hardtack.questions.gazetteer.handout import (
    MAP_FILE,
    Handout,
    players_copy,
    range_of_days,
    referees_copy,
)
from hardtack.questions.gazetteer.result import GazetteerData
from hardtack.results.disk import Content
from hardtack.results.labels import words

_MOST_ACROSS = 9
"""The most places whose chart reads well in a terminal."""


def _mileage_chart(copy: Handout, note: str) -> Table:
    several, rows = len(copy.headings) > 1, []
    for season in copy.headings:
        cells = copy.cells(season)
        for a in copy.places:
            figures = ["" if a == b else "/".join(cells[a, b][1:]) for b in copy.places]
            rows.append([*([words(season)] if several else []), a, *figures])
    keys = ["season", "from"] if several else ["from"]
    title = f"Days/{copy.food} to each place"
    return Table(title, [*keys, *copy.places], rows, keys=len(keys), note=note, brief=True)


def _every_trip(copy: Handout, note: str) -> Table:
    several, rows = len(copy.headings) > 1, []
    cells = {season: copy.cells(season) for season in copy.headings}
    for row in copy.table.to_dict("records"):
        ends, season = (row["from"], row["to"]), row["season"]
        keys = [*ends, words(season)] if several else ends
        rows.append([*keys, *cells[season][ends], row["via"]])
    keys = ["from", "to", "season"] if several else ["from", "to"]
    columns = [*keys, copy.unit, "days", copy.food, "by way of"]
    return Table("Every trip", columns, rows, keys=len(keys), note=note)


class GazetteerResult(GazetteerData, Shown):
    @cached_property
    def referee(self) -> Handout:
        return referees_copy(self)

    @cached_property
    def players(self) -> Handout:
        """The copy that has no hidden place."""
        return players_copy(self)

    @property
    def markdown(self) -> str:
        """The referee's copy."""
        return self.referee.markdown()

    def view_tables(self) -> list[Table]:
        copy = self.referee
        notes = range_of_days(copy.table) + (["† marks a danger."] if copy.dangers else [])
        printing = "Once it is saved, print referee/gazetteer.html and players/gazetteer.html."
        note = " ".join([*notes, printing])
        is_small = len(copy.places) <= _MOST_ACROSS
        dangers = [
            [self.trip_name(row), self.say(row, self.troubles(row))]
            for _, row in self.dangerous.iterrows()
        ]
        return [
            *([_mileage_chart(copy, note)] if is_small else []),
            replace(_every_trip(copy, note), detail=is_small),
            Table("Dangers", ["trip", "with the best that it can pack"], dangers, detail=True),
        ]

    def view_charts(self) -> list[Chart]:
        own, known = self.referee.chart(), self.players.chart("players")
        charts = [own] if own else []
        if known:
            charts.append(replace(known, on_request=True))
        return charts

    def view_files(self) -> dict[str, Content]:
        """Each copy is in a folder of its own, which is all that its readers need."""
        from hardtack.display.report import ChartImage

        files: dict[str, Content] = {}
        picture = None
        for folder, copy in (("referee", self.referee), ("players", self.players)):
            if picture is None or self.secrets:
                chart = copy.chart()
                picture = ChartImage.of(chart) if chart else None
            if picture:
                files[f"{folder}/{MAP_FILE}"] = picture.png
            svg = picture.panels[0] if picture else ""
            files[f"{folder}/gazetteer.html"] = copy.page(svg).encode()
            files[f"{folder}/gazetteer.md"] = copy.markdown(with_map=True).encode()
        return files
