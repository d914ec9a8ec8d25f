"""The map of a party's reach, and the table of its places."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hardtack.display import style, tips
from hardtack.display.page import Chart, Table, chosen
from hardtack.display.shown import Shown
from hardtack.questions.reach.result import ReachData
from hardtack.results.endings import notable
from hardtack.results.labels import is_share
from hardtack.results.phrases import amount, estimate_in, figure, with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _wanted(result: ReachData) -> list[str]:
    """The metrics of the wants, starting with the one that rules out most."""
    misses = sorted(result.misses.items(), key=lambda each: -each[1].sum())
    return [c.metric.name for c, _ in misses if c.metric.name in result.table] or ["days"]


def tables(result: ReachData) -> list[Table]:
    table = result.table
    metrics = result.about.marked([*dict.fromkeys([*_wanted(result), *notable(table), "days"])])
    keys = ["place", *["hex"] * ("hex" in table)]
    columns = [*keys, f"{result.about.unit} away", "safe", *metrics]

    def start(row: dict) -> list[str]:
        return [*(row[key] for key in keys), amount(row["away"]), "yes" if row["meets"] else "no"]

    named = result.named(table).to_dict("records")
    short = [[*start(row), *(figure(m, row[m]) for m in metrics)] for row in named]
    full = [[*start(r), *(estimate_in(r, m) for m in metrics)] for r in table.to_dict("records")]
    note = f"{table['runs'].iloc[0]:,} runs each."
    return [
        Table("Places", columns, short, note=note, brief="hex" not in table),
        Table("Every destination, with 95% intervals", columns, full, note=note, detail=True),
    ]


def charts(result: ReachData, metric: str | None = None) -> list[Chart]:
    from hardtack.display import maps

    table = result.table
    known = [name for name in table if f"{name}_low" in table]
    metrics = chosen("metric", metric, known) if metric else [*dict.fromkeys(_wanted(result))]
    made = []
    # A large map is shown as far as it was played.
    whole = len(table) + result.cut_off + 1 == result.nodes["passable"].sum()
    focus = [] if whole else table["node"].tolist()
    for n, name in enumerate(result.about.marked(metrics)):
        caption = (
            f"The trip from {result.home_name} to each destination, {result.way}, shaded by {name}"
            f". Within the edge, {result.safe_means}. Each rests on {table['runs'].iloc[0]:,} runs."
        )
        panel = partial(_map, result=result, metric=name, focus=focus)
        height = maps.height(result.nodes, result.steps, 4.3, focus)
        made.append(Chart(name if n else "map", caption, [panel], height=height))
    if result.marks is not None:
        caption = f"The trip to each point of the route, {result.way}. Safe: {result.safe_means}."
        panel = partial(_curve, result=result, metric=result.about.marked(metrics[0]))
        made.append(Chart("distance", caption, [panel]))
    return made


def _map(ax: "Axes", result: ReachData, metric: str, focus: list[int]) -> None:
    from hardtack.display import maps

    table, nodes = result.table, result.nodes.copy()
    nodes.loc[result.home, "place"] = result.home_name
    risk, inside = np.full(len(nodes), np.nan), np.zeros(len(nodes), bool)
    risk[table["node"]], inside[table["node"]] = table[metric], table["meets"]
    name = style.sentence(result.label(metric))
    if metric == "arrived":  # darker is always worse
        risk, name = 1 - risk, "Runs that do not arrive"
    risk[result.home], inside[result.home] = np.nanmin([*risk, np.inf]), True
    maps.draw_map(
        ax,
        nodes,
        result.steps,
        f"Safe reach from {result.home_name}, {result.way}",
        result.about.unit,
        shade=maps.Layer(name, risk, is_share(metric)),
        edge=maps.Layer(f"safe: {result.safe_means}", inside),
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
    bounds = [c.bound for c in result.misses if c.metric.name == metric]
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
