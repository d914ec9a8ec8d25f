"""The charts of `optimize`: the plays that were tried, and skill against luck."""

from collections.abc import Mapping
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart
from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.result import OptimizeData
from hardtack.results import endings
from hardtack.results.endings import MARGIN
from hardtack.results.phrases import figure

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


class Mark(NamedTuple):
    """How a winner is drawn. Outlines differ in size, so a play with several roles shows all."""

    shape: str
    colour: str
    size: float
    is_filled: bool = False

    def at(self, x: list[float], y: list[float], scale: float = 1) -> "Line2D":
        from matplotlib.lines import Line2D

        line = Line2D(x, y, linestyle="", marker=self.shape, markersize=self.size * scale)
        line.set(color=self.colour, clip_on=False)
        if self.is_filled:
            line.set(markeredgecolor="white", markeredgewidth=0.5)
        else:
            line.set(markerfacecolor="none", markeredgewidth=1.5)
        return line


def charts(result: OptimizeData) -> list[Chart]:
    caption = (
        "Each dot is a play that was tried. Luck puts some beyond the best. Marked plays were "
        "measured again on fresh dice, and have 95% intervals. The worst plays are off the chart."
    )
    found = [Chart("frontier", caption, [partial(_plays_tried, result=result)], height=2.9)]
    if result.spreads:
        caption = (
            "Skill is the gap between the dots, which are the means of all runs. Luck is the "
            "length of each bar, which holds the middle eight in ten of the runs that finish."
        )
        found.append(Chart("skill", caption, [partial(_skill, result=result)], height=1.2))
    elif not result.skill.empty:
        caption = (
            "A run of each play is set against a run of the best, with other dice. The best "
            "play against itself shows what luck alone does, and the rest is skill."
        )
        found.append(Chart("skill", caption, [partial(_contests, result=result)], height=1.2))
    return found


def _contests(ax: "Axes", result: OptimizeData) -> None:
    """For a goal that is a rate, in which single runs have no spread to show."""
    skill, left = result.skill, np.zeros(len(result.skill))
    legend: list[tuple[Artist, str]] = []
    for name, colour, share in (
        ("does worse", style.RED, skill["loses"]),
        ("ties", style.GREY, 1 - skill["loses"] - skill["wins"]),
        ("does better", style.BLUE, skill["wins"]),
    ):
        legend.append((ax.barh(range(len(skill)), share, 0.6, left, color=colour)[0], name))
        left = left + share.to_numpy()
    style.rows(ax, list(skill["role"]), 40)
    style.metric_axis(ax.xaxis, "arrived")
    ax.set_xlim(0, 1)
    style.label(ax, "Skill and luck", "runs, against a run of the best play", legend=legend)


def _skill(ax: "Axes", result: OptimizeData) -> None:
    skill, goal = result.skill, result.goal
    for y, row in enumerate(skill.itertuples()):
        colour = style.RED if row.role == said.BEST else style.BLUE
        ax.plot(
            [row.lucky, row.unlucky], [y, y], color=colour, lw=9, alpha=0.35, solid_capstyle="butt"
        )
        ax.plot(result.winner(row.role)[goal], y, "o", color=colour, ms=6)
    tolls = [endings.toll(result.winner(role), result.endless)[:1] for role in skill["role"]]
    names = [
        f"{role} ({result.headings([toll[0].metric])[0]}: {toll[0].figure})" if toll else role
        for role, toll in zip(skill["role"], tolls, strict=True)
    ]
    style.rows(ax, names, 40)
    style.label(ax, "Skill and luck", result.label(goal))


def _plays_tried(ax: "Axes", result: OptimizeData) -> None:
    goal = result.goal
    others = [metric for metric in result.watched[1:] if metric != "arrived"]
    risk = result.against or next(iter(others), "days" if goal != "days" else "starved")
    across, up = result.label(risk), result.label(goal)
    title = f"{style.sentence(up)} against {across}"
    if (plays := result.plays.dropna(subset=[goal, risk])).empty:
        style.nothing(ax, title, "No play arrives in any run.")
        return
    plays, front, marks = _worth_showing(result, plays), result.trade_off, _marks(result)
    legend: list[tuple[Artist, str]] = []
    fewest = plays["runs"].min()
    is_rough = (plays["runs"] == fewest) & (fewest < plays["runs"].max())
    for name, colour, alpha, own in (
        (f"rough: only {fewest:,} runs", style.GREY, 0.15, plays[is_rough]),
        ("fell short in the search", style.GREY, 0.8, plays[~is_rough & ~plays["meets"]]),
        ("met wants in the search", style.SKY, 0.8, plays[~is_rough & plays["meets"]]),
    ):
        if len(own):
            (dots,) = ax.plot(own[risk], own[goal], "o", color=colour, ms=3, alpha=alpha, mew=0)
            legend.append((dots, name))
    if not front.empty:
        (line,) = ax.plot(front[risk], front[goal], "o-", color=style.BLUE, ms=5, lw=1.4)
        legend.append((line, "best trades"))
    winners = result.table.set_index("role").loc[list(marks)]
    for role, mark in marks.items():
        row = result.winner(role)
        ax.hlines(row[goal], row[f"{risk}_low"], row[f"{risk}_high"], color=mark.colour, lw=1.2)
        ax.vlines(row[risk], row[f"{goal}_low"], row[f"{goal}_high"], color=mark.colour, lw=1.2)
        ax.add_line(mark.at([row[risk]], [row[goal]]))
        remark = ", ends badly" if endings.rises(result.winner(), row, result.endless) else ""
        legend.append((mark.at([], [], scale=0.7), result.role_in_words(role) + remark))
    for want in result.wants:
        if (want["party"], want["metric"]) == (result.party, risk):
            wish = result.about.voice().wish(result.condition({**want, "party": None}))
            legend.append((ax.axvline(want["bound"], color=style.INK, lw=1, ls="--"), wish))
    _frame(ax, plays[goal], pd.concat([winners, front])[goal], result.most)
    named = [("tried", plays), ("a best trade", front), *((r, winners.loc[[r]]) for r in marks)]
    for name, rows in named:
        _add_tips(ax, name, rows, {risk: across, goal: up})
    style.metric_axis(ax.xaxis, risk)
    style.metric_axis(ax.yaxis, goal)
    style.label(ax, title, across, up, legend)


def _worth_showing(result: OptimizeData, plays: pd.DataFrame) -> pd.DataFrame:
    """A play that seldom arrives is not fast, however few its days."""
    winners = result.table.set_index("role").loc[[said.BEST, *result.trades.values()]]
    shown = pd.concat([winners, result.trade_off])
    plays = plays[plays["arrived"] >= min(shown["arrived"].min(), 0.95) - 0.05]
    return plays[plays["lost_someone"] <= shown["lost_someone"].max() + 2 * MARGIN]


def _marks(result: OptimizeData) -> dict[str, Mark]:
    """By role, in the order that they are drawn."""
    trades = zip(result.trades.values(), cycle("^v<>"))
    marks = {role: Mark(shape, style.BLUE, 10) for role, shape in trades}
    if result.trade_off.empty:
        marks[said.FULL] = Mark("s", style.GREEN, 12)
        marks[said.HALF] = Mark("D", style.PINK, 12)
    marks[said.WRITTEN] = Mark("x", style.INK, 11)
    marks[said.BEST] = Mark("*", style.RED, 12, is_filled=True)
    return marks


def _add_tips(ax: "Axes", name: str, plays: pd.DataFrame, labels: Mapping[str, str]) -> None:
    """`labels` are those of the metric across, and then of the metric up."""
    across, up = labels
    wide, tall = np.ptp(ax.get_xlim()) / 50, np.ptp(ax.get_ylim()) / 30
    found = []
    for row in plays.filter(["play", across, up]).to_dict("records"):
        figures = (f"{labels[metric]}: {figure(metric, row[metric])}" for metric in (up, across))
        text = "\n".join([name, row["play"], *figures])
        found.append((tips.around(row[across], wide), tips.around(row[up], tall), text))
    tips.add(ax, found)


def _frame(ax: "Axes", plays: pd.Series, winners: pd.Series, most: bool) -> None:
    """Leaves the worst tenth of the plays out of view."""
    shown = pd.concat([plays.quantile([0.1, 1] if most else [0, 0.9]), winners])
    if (room := (shown.max() - shown.min()) * 0.06) > 0:
        ax.set_ylim(shown.min() - room, shown.max() + room)
