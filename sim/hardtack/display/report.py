"""The charts and the report that go in a results folder."""

from base64 import b64encode
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.resources import files as files_in

import matplotlib as mpl

from hardtack.display import canvas, html, svg
from hardtack.display.page import (
    Chart,
    Presented,
    Table,
    blocks,
    charts_of,
    setting,
    subtitle,
)
from hardtack.results.disk import Content, Files, portable

_MOST_ROWS = 500
_ORIGINS = {
    "ours": "made up by us",
    "yours": "set in your files",
    "ruling": "our reading of an unclear rule",
    "second_hand": "second-hand, from summaries of the book",
    "printed": "printed in the source",
}


@dataclass(frozen=True)
class ChartImage:
    """A chart, drawn for its own file and for the page, which gives the footer only once."""

    png: Content
    panels: list[str]

    @classmethod
    def of(cls, chart: Chart) -> "ChartImage":
        # Hinting is slow, and at this resolution it makes letters no clearer.
        with mpl.rc_context({"text.hinting": "no_hinting"}):
            sheet = canvas.figure(replace(chart, footer=""))
            return cls(sheet.png_writer(chart.footer), svg.panels(sheet, chart.name))


def report_files(result: Presented) -> Files:
    """Each chart as a PNG, and then `report.html` with the same charts inside it."""
    pictures, taken = [], set[str]()
    for chart in (chart for chart in charts_of(result) if not chart.on_request):
        # A chart can be named after a user's record, which may be no fit name for a file.
        name = portable(chart.name[:60])
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        picture = ChartImage.of(chart)
        yield f"{name}.png", picture.png
        pictures.append((chart.caption, picture.panels))
    yield from result.view_files().items()
    script = (files_in("hardtack.display") / "templates/report.js").read_text("utf-8")
    page = html.render(
        "report.html",
        result=result,
        about=result.about,
        subtitle=subtitle(result),
        answer=result.answer,
        pictures=pictures,
        dials=result.view_dials(),
        blocks=blocks(result, _MOST_ROWS, detail=True),
        diaries=result.view_diaries(),
        assumptions=_assumptions(result),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    yield "report.html", page.encode()


def _assumptions(result: Presented) -> Table:
    """The values that a result rests on, the least certain first."""
    about = result.about
    several, order = len(about.packs) > 1, list(_ORIGINS)
    rows = [
        [
            *([each["pack"]] if several else []),
            result.setting_label(each["path"]),
            setting(each["value"]),
            _ORIGINS[each["origin"]],
            each["path"].removeprefix("values."),
        ]
        for each in sorted(about.assumptions, key=lambda each: order.index(each["origin"]))
    ]
    return Table(
        "", [*(["pack"] if several else []), "what", "value", "origin", "name under [values]"], rows
    )
