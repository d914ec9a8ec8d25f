"""Settings ranked by their effect, as a table and as a tornado chart."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart, Table, chosen
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.questions.sensitivity.result import MARKS, Effect, SensitivityData, effects
from hardtack.results.labels import is_share
from hardtack.results.phrases import figure, figures, listing
from hardtack.results.settings import setting_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEADING = 15
_SIGNS = {"ours": " *", "ruling": " †", "second_hand": " ‡"}


def tables(result: SensitivityData) -> list[Table]:
    metric, what = result.metric, result.label(result.metric)
    table = result.table.sort_values("swing", ascending=False, kind="stable")
    labels = setting_labels(table["setting"], result.scenario)
    keys = ["setting", "party"] if len(result.baseline) > 1 else ["setting"]
    short, full = [], []
    for row in effects(table):
        ends, said = row.steps, result.changes(row)
        start = [labels[row.setting], row.party][: len(keys)]
        start += [MARKS.get(row.origin, row.origin), " / ".join(to or "-" for to in ends)]
        short.append([*start, *(figures(metric, *e)[0] if to else "-" for to, e in ends.items())])
        full.append([*start, *(said.get(to, "-") for to in ends), f"{row.runs:,}", row.setting])
    columns = [*keys, "origin", "moved to", "down", "up"]
    note = "The change when each is moved down and up"
    note += ", in percentage points." if is_share(metric) else "."
    top = Table(f"What moves {what}", columns, short, keys=len(keys), note=note, brief=True)
    title = f"Every setting that moves {what}, with 95% intervals"
    others = [
        *(
            (result.setting_label(p), "moves it only in runs that end early", p)
            for p in result.cutting
        ),
        *((result.setting_label(p), "changes it in no run", p) for p in result.unmoved),
    ]
    refused = f"The rules do not allow {listing(result.refused, 'or')}." if result.refused else ""
    harsh = [[style.sentence(each)] for each in result.harsh]
    return [
        top.cut(_LEADING, "--full shows them all, with their key paths."),
        Table(title, [*columns, "runs", "key path"], full, note=f"{note} {refused}", detail=True),
        Table("Steps with which more runs end badly", ["step"], harsh, detail=True),
        Table("Not ranked", ["setting", "why", "key path"], others, detail=True),
    ]


def charts(result: SensitivityData, party: str | None = None, top: int = _LEADING) -> list[Chart]:
    parties = chosen("party", party, list(result.baseline))
    parts = {name: result.table[result.table["party"] == name].head(top) for name in parties}
    panels = [partial(_tornado, result=result, party=p, rows=rows) for p, rows in parts.items()]
    caption = (
        f"The change in {result.label(result.metric)} when one setting takes a step down or up, on "
        "the same dice. The thin lines are 95% intervals. The table gives the steps."
    )
    height = 0.2 + 0.26 * max(3, *map(len, parts.values()))
    return [Chart("tornado", caption, panels, height=height)]


def _tornado(ax: "Axes", result: SensitivityData, party: str, rows: pd.DataFrame) -> None:
    metric = result.metric
    what = result.label(metric)
    title = f"What moves {what}" + (f" for {party}" if len(result.baseline) > 1 else "")
    if rows.empty:
        style.nothing(ax, title, "No step of any setting changed it in any run.")
        return
    scale = 100 if is_share(metric) else 1
    legend: list[style.LegendEntry] = []
    # Two bars on the same side would hide each other, so they share the row's height.
    beside = (rows["down"] * rows["up"] > 0).to_numpy()
    for way, colour, side in (("down", style.BLUE, -1), ("up", style.ORANGE, 1)):
        size, low, high = (rows[way + end].to_numpy(float) * scale for end in ("", "_low", "_high"))
        y = np.arange(len(rows)) + beside * side * 0.18
        bars = ax.barh(y, np.nan_to_num(size), np.where(beside, 0.36, 0.72), color=colour)
        ax.hlines(y, low, high, color=style.INK, lw=1)
        legend.append((bars, f"a step {way}"))
    ax.axvline(0, color=style.INK, lw=1)
    ax.use_sticky_edges = False
    said = setting_labels(rows["setting"], result.scenario)
    names = [said[row.setting] + _SIGNS.get(row.origin, "") for row in effects(rows)]
    style.rows(ax, names, 34)

    def told(row: Effect) -> str:
        changes = (f"to {to}: {change}" for to, change in result.changes(row).items())
        return "\n".join([f"{said[row.setting]} ({row.setting})", *changes])

    tips.rows(ax, map(told, effects(rows)))
    for origin in sorted(MARKS.keys() & set(rows["origin"])):
        legend.append((ax.plot([], [], " ")[0], f"{_SIGNS[origin].strip()} {MARKS[origin]}"))
    across = f"change from {figure(metric, result.baseline[party][0])}"
    across += ", in percentage points" if scale > 1 else f" {what}"
    style.label(ax, title, across, legend=legend)


class SensitivityResult(SensitivityData, WithDiaries):
    view_tables = tables
    view_charts = charts
