"""The map of a party's reach, and the table of its places."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.base import Shown
from hardtack.display.page import Chart, Table, chosen
from hardtack.files.toml import is_number
from hardtack.questions.reach.result import ReachData
from hardtack.results import endings
from hardtack.results.conditions import CLOSE
from hardtack.results.labels import is_share
from hardtack.results.phrases import amount, with_interval
from hardtack.results.wording import value_texts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MAPS = 4
"""How many of the variants have a map in the report."""


def _wanted(result: ReachData) -> list[str]:
    """The metrics of the wants, starting with the one that rules out most."""
    misses = sorted(result.misses.items(), key=lambda each: -each[1])
    return [metric for metric, _ in misses if metric in result.table] or ["days"]


def _table(result: ReachData, title: str, rows: pd.DataFrame, detail: bool) -> Table:
    wants = {want.metric.name: want for want in result.conditions}
    bad, records = [e for e in endings.notable(rows) if e not in wants], rows.to_dict("records")
    keys = ["place", "hex"] if "hex" in rows else ["place"]
    days = [] if "days" in wants else ["days"]
    cells = [
        *(rows[key] for key in keys),
        map(amount, rows["away"]),
        (
            ("yes" if r["meets"] else "no") + (" (close)" if r["verdict"] == CLOSE else "")
            for r in records
        ),
        *(
            [result.cell(r, m, detail, endings.reading(w, r)) for r in records]
            for m, w in wants.items()
        ),
        *result.ending_cells(rows, bad),
        *([result.cell(row, metric, detail) for row in records] for metric in days),
    ]
    columns = [*keys, f"{result.about.unit} away", "safe", *result.headings([*wants, *bad]), *days]
    lines = list(zip(*cells, strict=True))
    return Table(title, columns, lines, note=_note(result), detail=detail)


def _note(result: ReachData) -> str:
    table = result.table
    notes = [f"{table['runs'].iloc[0]:,} runs each."]
    if close := int((table["verdict"] == CLOSE).sum()):
        notes.append(f"Close calls, which more runs would settle: {close:,}.")
    if result.cut_off:
        back = ", or none back" if result.back else ""
        notes.append(f"There is no way to {result.cut_off:,} more{back}.")
    wanted = [
        table.get(c.metric.name, 0 * table["runs"]).map(c.holds_at) for c in result.conditions
    ]
    limits = next(iter(result.limits.values()), {})
    notes.append(endings.how_to_allow(table[np.all(wanted, axis=0)], limits))
    return " ".join(filter(None, notes))


def _tables_by_variant(result: ReachData) -> list[Table]:
    keys, unit = list(result.axes), result.about.unit
    texts = {key: value_texts(own, result.about.calendar) for key, own in result.axes.items()}
    rows = []
    for variant, each in zip(result.variants, result.each, strict=True):
        beyond = each.named(each.table[~each.table["meets"]]).sort_values("away")["place"]
        settings = [texts[key][variant["settings"][key]] for key in keys]
        rows.append([*settings, each.extent_text, amount(each.farthest), next(iter(beyond), "-")])
    columns = [*map(result.phrase, keys), "safe", f"farthest, in {unit}", "nearest out of reach"]
    note = f"{result.table['runs'].iloc[0]:,} runs to each destination, on the same dice."
    places = [
        [place, amount(away), result.given(safe) if safe else "none of these"]
        for place, away, safe in result.safe_with.itertuples(index=False)
    ]
    return [
        Table("Safe reach", columns, rows, keys=len(keys), note=note),
        Table("Places", ["place", f"{unit} away", "safe with"], places),
    ]


def tables(result: ReachData) -> list[Table]:
    if result.variants:
        return _tables_by_variant(result)
    table = result.table
    every = _table(result, "Every destination, with 95% intervals", table, detail=True)
    if (named := result.named(table)).empty:
        # With no places to list, the hexes on either side of the edge tell most.
        named = pd.concat([table[table["meets"]].tail(5), table[~table["meets"]].head(5)])
    places = _table(result, "Places", named, detail=False)
    return [replace(places, brief="hex" not in table), every]


def _charts_by_variant(result: ReachData, metric: str | None) -> list[Chart]:
    """One map of them all where that can be drawn, and then a map of each."""
    from hardtack.display import maps

    made = []
    spread = np.linspace(0, len(result.each) - 1, _MOST_MAPS).round()
    for n, each in enumerate(result.each):
        given = result.given([n])
        chart = _charts_of_one(each, metric, given)[0]
        caption = f"With {given}. {chart.caption}"
        made.append(
            replace(chart, name=f"map_{n + 1}", caption=caption, on_request=n not in spread)
        )
    (key, values), *others = result.axes.items()
    is_one_ground = len({(each["ground"], each["home"]) for each in result.variants}) == 1
    is_amount = not others and all(map(is_number, values))
    if metric is None and is_one_ground and is_amount and result.table["meets"].any():
        first = result.each[0]
        by_value = sorted(zip(values, (each.extent for each in result.each), strict=True))
        which = "least" if by_value[-1][1] >= by_value[0][1] else "greatest"
        caption = (
            f"Each destination, shaded by the {which} value that makes it safe, {result.way}. "
            f"Safe means that {result.safe_means}. Nothing tried makes the rest safe."
        )
        panel = partial(_thresholds, result=result, key=key, which=which)
        made.insert(0, Chart("map", caption, [panel], height=maps.height(first.nodes, first.steps)))
    return made


def _thresholds(ax: "Axes", result: ReachData, key: str, which: str) -> None:
    from hardtack.display import maps

    first, safe = result.each[0], result.table[result.table["meets"]]
    nodes = first.nodes.copy()
    nodes.loc[first.home, "place"] = first.home_name
    needed = safe.groupby("node")[key].agg("min" if which == "least" else "max").astype(float)
    needed[first.home] = needed.min() if which == "least" else needed.max()
    values = needed.reindex(nodes.index).to_numpy()
    maps.draw_map(
        ax,
        nodes,
        first.steps,
        f"What it takes to go safely from {first.home_name}, {result.way}",
        result.about.unit,
        shade=maps.Layer(style.sentence(result.phrase(key)), values),
        edge=maps.Layer("safe with some value", np.isfinite(values)),
        home=first.home,
    )


def charts(result: ReachData, metric: str | None = None) -> list[Chart]:
    return (_charts_by_variant if result.variants else _charts_of_one)(result, metric)


def _charts_of_one(result: ReachData, metric: str | None, given: str = "") -> list[Chart]:
    """`given` has the settings, if it is one of several variants."""
    from hardtack.display import maps

    table = result.table
    known = [name for name in table if f"{name}_low" in table]
    metrics = chosen("metric", metric, known) if metric else [*dict.fromkeys(_wanted(result))]
    made = []
    # A large map is shown as far as it was played.
    whole = len(table) + result.cut_off + 1 == result.nodes["passable"].sum()
    focus = [] if whole else table["node"].tolist()
    for n, name in enumerate(result.about.all_marked(metrics)):
        caption = (
            f"The trip from {result.home_name} to each destination, {result.way}, shaded by "
            f"{result.label(name)}. Within the edge, {result.safe_means}. "
            f"Each rests on {table['runs'].iloc[0]:,} runs."
        )
        panel = partial(_map, result=result, metric=name, focus=focus, given=given)
        height = maps.height(result.nodes, result.steps, 4.3, focus)
        made.append(Chart(name if n else "map", caption, [panel], height=height))
    if result.marks is not None:
        caption = f"The trip to each point of the route, {result.way}. Safe: {result.safe_means}."
        panel = partial(_curve, result=result, metric=result.about.marked(metrics[0]))
        made.append(Chart("distance", caption, [panel]))
    return made


def _map(ax: "Axes", result: ReachData, metric: str, focus: list[int], given: str) -> None:
    from hardtack.display import maps

    table, nodes = result.table, result.nodes.copy()
    nodes.loc[result.home, "place"] = result.home_name
    risk, inside = np.full(len(nodes), np.nan), np.zeros(len(nodes), bool)
    close = np.zeros(len(nodes), bool)
    close[table["node"]] = table["verdict"] == CLOSE
    risk[table["node"]], inside[table["node"]] = table[metric], table["meets"]
    name = style.sentence(result.label(metric))
    if metric == "arrived":  # darker is always worse
        risk, name = 1 - risk, "Runs that do not arrive"
    risk[result.home], inside[result.home] = np.nanmin([*risk, np.inf]), True
    maps.draw_map(
        ax,
        nodes,
        result.steps,
        f"Safe reach from {result.home_name}, {result.way}" + (f", with {given}" if given else ""),
        result.about.unit,
        shade=maps.Layer(name, risk, is_share(metric)),
        edge=maps.Layer("safe", inside),
        marks=[maps.Layer("close call", close)] if close.any() else [],
        crossings=result.crossings,
        home=result.home,
        focus=focus,
    )


def _curve(ax: "Axes", result: ReachData, metric: str) -> None:
    points, unit = result.points, result.about.unit
    low, high = points[f"{metric}_low"], points[f"{metric}_high"]
    ax.fill_between(points["along"], low, high, color=style.BLUE, alpha=0.2, lw=0)
    ax.plot(points["along"], points[metric], color=style.BLUE, marker=".", ms=3)
    rows = zip(points["along"], points[metric], low, high, strict=True)
    said = (f"{amount(x)} {unit}: {with_interval(metric, *figures)}" for x, *figures in rows)
    tips.across(ax, points["along"], said)
    bounds = [want.bound for want in result.conditions if want.metric.name == metric]
    bounds = bounds or [own[metric] for own in result.limits.values() if metric in own]
    lines = [ax.axhline(bound, color=style.GREY, ls="--", lw=1) for bound in bounds]
    if is_share(metric):
        style.percentages(ax.yaxis)
    style.label(
        ax,
        f"Safe reach is {amount(result.farthest)} {unit}, {result.way}",
        f"{style.sentence(unit)} from {result.home_name}",
        style.sentence(result.label(metric)),
        [(line, "the limit") for line in lines[:1]],
    )


class ReachResult(ReachData, Shown):
    view_tables = tables
    view_charts = charts
