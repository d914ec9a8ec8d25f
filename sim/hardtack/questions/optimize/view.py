"""The best play as TOML, its rivals, each activity's verdict, and speed against risk."""

from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart, Code, Table
from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.result import OptimizeData
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.results.endings import EARLY, FEW, cuts, notable
from hardtack.results.phrases import amount, estimate_in, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Outlines of different sizes, so that a play with several roles shows them all.
_OUTLINE = {"mfc": "none", "mew": 1.5}
_LOOKS: dict[str, dict[str, Any]] = {
    said.FULL: {"marker": "s", "color": style.GREEN, "ms": 12, **_OUTLINE},
    said.HALF: {"marker": "D", "color": style.PINK, "ms": 12, **_OUTLINE},
    said.WRITTEN: {"marker": "x", "color": style.INK, "ms": 11, **_OUTLINE},
    said.BEST: {"marker": "*", "color": style.RED, "ms": 12, "mec": "white", "mew": 0.5},
}
_TRADE = {"color": style.BLUE, "ms": 10, **_OUTLINE}


def tables(result: OptimizeData) -> list[Table | Code]:
    winners = result.table.to_dict("records")
    ends = [] if "arrived" in result.watched else notable(result.table, result.endless)
    metrics = list(
        dict.fromkeys([*result.watched, *ends, "half_days", "peak_fatigue", "lost_someone"])
    )
    short = [[row["role"], *(figure(m, row[m]) for m in metrics[:5])] for row in winners]
    full = [[row["role"], *(estimate_in(row, m) for m in metrics)] for row in winners]
    activities = [
        (
            row.activity,
            f"{row.verdict}: {row.why}" if row.why else row.verdict,
            *(amount(each) if row.hours or row.food else "-" for each in (row.hours, row.food)),
        )
        for row in result.activities.itertuples()
        if row.verdict != "not searched"  # as in a result saved by version 0.1.0
    ]
    fresh = f"{winners[0]['runs']:,} runs each, on the fresh dice of seed {result.fresh_seed}."
    family = (
        "The search sets each activity's hours, the days of food below which it is done, and "
        "whether the best worker or everyone does it; and when to go on half rations. Orders for "
        "activities that are not searched stay as written. Hours and rations are a trip's, in the "
        "best play."
    )
    return [
        Table("The winners", ["play", *metrics[:5]], short, note=fresh),
        Table("What they do", ["play", "orders"], [(r["role"], r["play"]) for r in winners]),
        Table("The winners, with 95% intervals", ["play", *metrics], full, detail=True),
        Table("Activities", ["activity", "verdict", "hours", "rations"], activities, note=family),
        Code(f"The {'best' if result.solved else 'closest'} play", result.toml),
    ]


def charts(result: OptimizeData) -> list[Chart]:
    caption = (
        "Each dot is a play that was tried, most of them on few runs. The marked plays were "
        "measured again on fresh dice, and have 95% intervals. The worst plays are off the chart."
    )
    return [Chart("frontier", caption, [partial(_frontier, result=result)], height=2.9)]


def _frontier(ax: "Axes", result: OptimizeData) -> None:
    from matplotlib.lines import Line2D

    goal, unit = result.goal, result.about.unit
    others = [metric for metric in result.watched[1:] if metric != "arrived"]
    risk = next(iter(others), "days" if goal != "days" else "starved")
    winners = result.table.set_index("role")
    plays = result.plays.dropna(subset=[goal, risk])
    across, up = (style.metric_label(metric, unit) for metric in (risk, goal))
    title = f"{style.sentence(up)} against {across}"
    if plays.empty:
        style.nothing(ax, title, "No play arrives in any run.")
        return
    # A play that seldom arrives is not fast, however few its days.
    trades = list(result.trades.values())
    plays = plays[plays["arrived"] >= min(*winners["arrived"][[said.BEST, *trades]], 0.95) - 0.05]
    looks: dict[str, dict[str, Any]] = {
        role: {"marker": shape, **_TRADE} for role, shape in zip(trades, cycle("^v<>"))
    }
    looks |= _LOOKS
    for cut in (cut for cut in EARLY if cut in plays and cut in winners):
        plays = plays[plays[cut] <= winners[cut][[said.BEST, *trades]].max() + 0.1]
    legend: list[tuple[Any, str]] = []
    crowds = (False, style.GREY, "falls short"), (True, style.SKY, "meets wants")
    for meets, colour, name in crowds:
        if len(own := plays[plays["meets"] == meets]):
            look: dict[str, Any] = {"color": colour, "ms": 3, "alpha": 0.55, "mew": 0}
            legend.append((ax.plot(own[risk], own[goal], "o", **look)[0], name))
    lost = winners.filter(cuts(result.endless)).sum(axis=1)
    for role, drawn in looks.items():
        row, colour = winners.loc[role], drawn["color"]
        ax.hlines(row[goal], row[f"{risk}_low"], row[f"{risk}_high"], color=colour, lw=1.2)
        ax.vlines(row[risk], row[f"{goal}_low"], row[f"{goal}_high"], color=colour, lw=1.2)
        ax.plot(row[risk], row[goal], ls="", clip_on=False, **drawn)
        key = Line2D([], [], ls="", **{**drawn, "ms": drawn["ms"] * 0.7})
        legend.append((key, f"{role}, cut short" if lost[role] > lost[said.BEST] + FEW else role))
    for want in result.wants:
        if (want["party"], want["metric"]) == (result.party, risk):
            legend.append((ax.axvline(want["bound"], color=style.INK, lw=1, ls="--"), want["text"]))
    _frame(ax, plays[goal], winners.loc[list(looks), goal], result.most)
    near = np.ptp(ax.get_xlim()) / 50, np.ptp(ax.get_ylim()) / 30

    def told(name: str, row: Any) -> tips.Tip:
        figures = (f"{what}: {figure(m, row[m])}" for m, what in ((goal, up), (risk, across)))
        lines = [name, *filter(None, [row.get("play")]), *figures]
        return tips.around(row[risk], near[0]), tips.around(row[goal], near[1]), "\n".join(lines)

    tips.add(ax, (told("tried", row) for row in plays.to_dict("records")))
    tips.add(ax, (told(role, winners.loc[role]) for role in list(looks)[:-1]))
    tips.add(ax, [told(said.BEST, winners.loc[said.BEST])])
    style.metric_axis(ax.xaxis, risk)
    style.metric_axis(ax.yaxis, goal)
    style.label(ax, title, across, up, legend)


def _frame(ax: "Axes", plays: pd.Series, winners: pd.Series, most: bool) -> None:
    """Leaves the worst tenth of the plays out of view."""
    shown = pd.concat([plays.quantile([0.1, 1] if most else [0, 0.9]), winners])
    if (room := (shown.max() - shown.min()) * 0.06) > 0:
        ax.set_ylim(shown.min() - room, shown.max() + room)


class OptimizeResult(OptimizeData, WithDiaries):
    view_tables = tables
    view_charts = charts
