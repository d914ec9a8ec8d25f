"""A solution with its neighbours, and the curve that it was read from."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from hardtack.display import curves, style
from hardtack.display.page import Chart, Table, chosen
from hardtack.files.toml import is_number
from hardtack.questions.replay.answer import WithAnswerPlayed
from hardtack.questions.solve.result import SolveData
from hardtack.results import endings
from hardtack.results.wording import value_text, values_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LASTING_NOTE = "Runs that end early are left out wherever they would flatter a figure."


def _metrics(result: SolveData) -> list[str]:
    return list(dict.fromkeys(want["metric"] for want in result.wants))


def _mark(result: SolveData, value: object, meets: bool, working: Collection[object]) -> str:
    if value in result.barred:
        return "ends badly"
    if value in working:
        return "yes"
    return "close call" if meets else "no"


def _table(result: SolveData, title: str, table: pd.DataFrame, detail: bool) -> Table:
    """A row for each value, with each party's wants and bad endings across."""
    values, working = table.drop_duplicates(result.key), set(result.working)
    marks = zip(values[result.key], values["meets"], strict=True)
    found = {
        result.setting_label(result.key): [value_text(value) for value in values[result.key]],
        "hits" if result.exact else "works": [_mark(result, *each, working) for each in marks],
    }
    note, several = "", table["party"].nunique() > 1
    for party, rows in table.groupby("party", sort=False):
        wants = {c.metric.name: c for c in result.conditions if c.metric.party == party}
        records, own = rows.to_dict("records"), {}
        for metric, want in wants.items():
            readings = [endings.reading(want, row) for row in records]
            note = _LASTING_NOTE if set(readings) != {metric} else note
            if not several or detail or rows.get(metric, 0 * rows["runs"]).any():
                both = zip(records, readings, strict=True)
                own[metric] = [result.cell(row, metric, detail, name) for row, name in both]
        bad = [e for e in endings.notable(rows, party in result.endless) if e not in wants]
        own |= zip(bad, result.ending_cells(rows, bad), strict=True)
        for head, cells in zip(result.headings(own), own.values(), strict=True):
            by_value = dict(zip(rows[result.key], cells, strict=True))
            head = f"{party}: {head}" if several else head
            found[head] = [by_value.get(value, "-") for value in values[result.key]]
    if detail:
        found["runs"] = [f"{runs:,}" for runs in values["runs"]]
    lines = list(zip(*found.values(), strict=True))
    return Table(title, list(found), lines, note=note, detail=detail)


def tables(result: SolveData) -> list[Table]:
    table, key = result.table, result.key
    ends = [end for stretch in result.ranges[:3] for end in stretch]
    others = table[table[key].isin([*ends, *result.beyond]) & ~table[key].isin(result.fresh[key])]
    rows = pd.concat([result.fresh, others], ignore_index=True)
    rows = rows.iloc[rows[key].map(result.values.index).argsort(kind="stable")]
    rows = rows.fillna(
        {column: 0 for column in rows if column not in result.fresh or column not in table}
    )
    title = f"The {'closest value' if result.value is None else 'answer'} and its neighbours"
    near = _table(result, title, rows, False)
    tried = values_text(result.values, result.values, calendar=result.about.calendar)
    notes = [
        f"Values tried: {tried}.",
        f"Those near the answer had {result.fresh['runs'].iloc[0]:,} more runs, on fresh dice.",
        near.note,
        result.how_to_allow,
    ]
    every = _table(result, "Every value tried, with 95% intervals", table, detail=True)
    return [replace(near, note=" ".join(filter(None, notes))), every]


def charts(result: SolveData, metric: str | None = None) -> list[Chart]:
    caption = "The band is the 95% interval. It is wider where few runs were enough to tell."
    height = 2.3 if result.numeric else curves.rows_height(len(result.table))
    return [
        Chart(name, caption, [partial(_curve, result=result, metric=name)], height=height)
        for name in chosen("metric", metric, _metrics(result))
    ]


def _curve(ax: "Axes", result: SolveData, metric: str) -> None:
    wants = [want for want in result.wants if want["metric"] == metric]
    table = result.table[result.table["party"].isin([want["party"] for want in wants])]
    cut = table[table[result.key].isin(result.barred)]
    key = result.phrase(result.key)
    legend = curves.marked_curves(ax, result, table, result.key, metric, cut)
    level = ax.axhline if result.numeric else ax.axvline
    plain = (result.condition({**want, "party": None}) for want in wants)
    for text, bound in {result.about.voice().wish(want): want.bound for want in plain}.items():
        legend.append((level(bound, color=style.INK, lw=1, ls="--"), text))
        if result.numeric:
            low, high = ax.get_ylim()
            room = (high - low) * 0.04
            ax.set_ylim(min(low, bound - room), max(high, bound + room))
    if result.numeric:
        shades = [
            ax.axvspan(first, last, color=style.GREEN, alpha=0.13, lw=0)
            for first, last in result.ranges
            if is_number(first) and is_number(last) and first < last
        ]
        legend += [(shade, "works") for shade in shades[:1]]
    title = f"No value of {key} {'is safe' if result.barred else 'will do'}"
    if result.value is not None:
        lead = result.lead
        at = lead if is_number(lead) else result.values.index(lead)
        mark = (ax.axvline if result.numeric else ax.axhline)(at, color=style.RED, lw=1.2, zorder=1)
        legend.append((mark, "the nearer" if result.bracket else "answer"))
        title = f"Set {key} to {value_text(result.lead)}"
        if result.bracket:
            title += " to come nearest"
    style.label(ax, title, ax.get_xlabel(), ax.get_ylabel(), legend)


class SolveResult(SolveData, WithAnswerPlayed):
    view_tables = tables
    view_charts = charts
