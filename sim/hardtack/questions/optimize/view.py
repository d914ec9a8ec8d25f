"""The best play as TOML, its rivals, each activity's verdict, trade-offs, and skill and luck."""

from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.display.page import Chart, Code, Table
from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.result import OptimizeData
from hardtack.questions.replay.answer import WithAnswerPlayed
from hardtack.results import endings
from hardtack.results.conditions import BROKEN
from hardtack.results.endings import MARGIN
from hardtack.results.labels import is_share
from hardtack.results.phrases import about_percent, amount, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Outlines of different sizes, so that a play with several roles shows them all.
_OUTLINE = {"mfc": "none", "mew": 1.5}
_LOOKS: dict[str, dict[str, object]] = {
    said.FULL: {"marker": "s", "color": style.GREEN, "ms": 12, **_OUTLINE},
    said.HALF: {"marker": "D", "color": style.PINK, "ms": 12, **_OUTLINE},
    said.WRITTEN: {"marker": "x", "color": style.INK, "ms": 11, **_OUTLINE},
    said.BEST: {"marker": "*", "color": style.RED, "ms": 12, "mec": "white", "mew": 0.5},
}
_TRADE = {"color": style.BLUE, "ms": 10, **_OUTLINE}


def _role(result: OptimizeData, role: str) -> str:
    """A winner's role in words."""
    for want in result.wants:
        if role == said.nearest_to(want["text"]):
            return f"best for {result.label(want['metric'])}"
    return style.words(role)


def _winners(result: OptimizeData, rows: pd.DataFrame, detail: bool) -> Table:
    bad = [e for e in endings.notable(rows, result.endless) if e not in result.watched]
    more = ["half_days", "peak_fatigue"] if detail else []
    metrics, records = [*dict.fromkeys([*result.watched, *more])], rows.to_dict("records")
    columns = ["play", *result.headings([*metrics, *bad])]
    cells = [
        [_role(result, role) for role in rows["role"]],
        *([result.cell(row, metric, detail) for row in records] for metric in metrics),
        *result.ending_cells(rows, bad),
    ]
    if histograms := _spreads(result):
        columns.insert(2, "lucky to unlucky")
        cells.insert(2, [histograms.get(role, "") for role in rows["role"]])
    title = "The best plays" + (", with 95% intervals" if detail else "")
    notes = [
        f"The best of {len(result.plays):,}, with {records[0]['runs']:,} runs each on fresh dice.",
        _skill_note(result),
    ]
    if not result.solved:
        notes.append(endings.how_to_allow(rows[:1], result.limits.get(result.party, {})))
    note, lines = " ".join(filter(None, notes)), list(zip(*cells, strict=True))
    return Table(title, columns, lines, note=note, detail=detail, brief=not detail)


def _spreads(result: OptimizeData) -> dict[str, str]:
    """By role, the goal from a lucky run to an unlucky one. A rate has no such spread."""
    if result.skill.empty or is_share(result.goal):
        return {}
    rows = result.skill.dropna().itertuples()
    return {row.role: f"{amount(row.lucky)} to {amount(row.unlucky)}" for row in rows}


def _skill_note(result: OptimizeData) -> str:
    if result.skill.empty:
        return ""
    skill = result.skill.set_index("role")
    careless, written = (
        [about_percent(skill.loc[role, how]) for how in ("loses", "wins")]
        for role in (said.CARELESS, said.WRITTEN)
    )
    return (
        f"When each rolls its own dice, the best play beats careless play in {careless[0]} of "
        f"trips and loses in {careless[1]}; against the play as written, {written[0]} and "
        f"{written[1]}."
    )


def _trade_off(result: OptimizeData) -> Table:
    rows = result.trade_off
    bad = endings.notable(rows, result.endless)
    metrics = [*dict.fromkeys([result.goal, str(result.against)])]
    bad, records = [ending for ending in bad if ending not in metrics], rows.to_dict("records")
    cells = [
        [f"{row['change']} (best)".strip() if row["best"] else row["change"] for row in records],
        *([result.cell(row, metric) for row in records] for metric in metrics),
        *result.ending_cells(rows, bad),
    ]
    title = style.sentence(" against ".join(map(result.label, metrics)))
    columns = ["the best play, but", *result.headings([*metrics, *bad])]
    note = "No play that was tried does clearly better on both than any of these."
    if (rows["verdict"] == BROKEN).any() and (
        allow := endings.how_to_allow(rows, result.limits.get(result.party, {}))
    ):
        note += f" {allow}"
    return Table(title, columns, list(zip(*cells, strict=True)), note=note)


def _half_rations(result: OptimizeData) -> Table:
    tolls = result.half_rations
    metrics = [metric for metric in said.TOLLS if metric in tolls["half"]]
    rows = [[eat, *(figure(m, tolls[eat][m]) for m in metrics)] for eat in ("full", "half")]
    note = (
        "With food neither short nor heavy, and no gathering. "
        + {
            True: "Half rations are nearly free.",
            False: "Half rations have a price.",
            None: "So many runs end badly on full rations that no price could show.",
        }[tolls["nearly_free"]]
    )
    columns = ["rations", *result.headings(metrics)]
    return Table("The price of half rations", columns, rows, note=note, detail=True)


def tables(result: OptimizeData) -> list[Table | Code]:
    table = result.table
    minor = [said.without(name) for name in result.activities["activity"]]
    minor = [role for role in minor if role not in map(said.without, result.overtime)]
    trades = [] if result.trade_off.empty else [_trade_off(result)]
    activities = [
        (
            style.words(row.activity),
            f"{row.verdict}: {row.why}" if row.why else row.verdict,
            *(amount(each) if row.hours or row.food else "-" for each in (row.hours, row.food)),
        )
        for row in result.activities.itertuples()
        if row.verdict != "not searched"  # as in a result saved by version 0.1.0
    ]
    orders = [(_role(result, row.role), row.play) for row in table.itertuples()]
    columns = [
        "activity",
        "verdict",
        hours := result.about.glossary.timed("hours"),
        food := result.about.food,
    ]
    note = f"{style.sentence(hours)} and {food} are a whole trip's, in the best play."
    return [
        _winners(result, table[~table["role"].isin(minor)], detail=False),
        _winners(result, table, detail=True),
        Table("What they do", ["play", "orders"], orders, detail=True),
        *trades,
        Table("Activities", columns, activities, note=note, detail=bool(trades)),
        _half_rations(result),
        Code(f"The {'best' if result.solved else 'closest'} play", result.toml),
    ]


def charts(result: OptimizeData) -> list[Chart]:
    caption = (
        "Each dot is a play that was tried, most of them on few runs. The marked plays were "
        "measured again on fresh dice, and have 95% intervals. The worst plays are off the chart."
    )
    found = [Chart("frontier", caption, [partial(_frontier, result=result)], height=2.9)]
    if _spreads(result):
        caption = (
            "Skill is the gap between the dots, which are the means of all runs. Luck is the "
            "length of each bar, which holds the middle eight in ten of the runs that finish."
        )
        found.append(Chart("skill", caption, [partial(_skill, result=result)], height=1.2))
    return found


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


def _frontier(ax: "Axes", result: OptimizeData) -> None:
    from matplotlib.lines import Line2D

    goal = result.goal
    others = [metric for metric in result.watched[1:] if metric != "arrived"]
    risk = result.against or next(iter(others), "days" if goal != "days" else "starved")
    winners = result.table.set_index("role")
    plays = result.plays.dropna(subset=[goal, risk])
    across, up = (result.label(metric) for metric in (risk, goal))
    title = f"{style.sentence(up)} against {across}"
    if plays.empty:
        style.nothing(ax, title, "No play arrives in any run.")
        return
    trades, front = list(result.trades.values()), result.trade_off
    looks: dict[str, dict[str, Any]] = {
        role: {"marker": shape, **_TRADE} for role, shape in zip(trades, cycle("^v<>"))
    }
    looks |= _LOOKS
    if not front.empty:
        del looks[said.FULL], looks[said.HALF]
    # A play that seldom arrives is not fast, however few its days.
    shown = pd.concat([winners.loc[[said.BEST, *trades]], front])
    plays = plays[plays["arrived"] >= min(shown["arrived"].min(), 0.95) - 0.05]
    plays = plays[plays["lost_someone"] <= shown["lost_someone"].max() + 2 * MARGIN]
    legend: list[tuple[Any, str]] = []
    crowds = (False, style.GREY, "falls short"), (True, style.SKY, "meets wants")
    for meets, colour, name in crowds:
        if len(own := plays[plays["meets"] == meets]):
            look: dict[str, Any] = {"color": colour, "ms": 3, "alpha": 0.55, "mew": 0}
            legend.append((ax.plot(own[risk], own[goal], "o", **look)[0], name))
    if not front.empty:
        line = ax.plot(front[risk], front[goal], "o-", color=style.BLUE, ms=5, lw=1.4)[0]
        legend.append((line, "best trades"))
    for role, drawn in looks.items():
        row, colour = winners.loc[role], drawn["color"]
        ax.hlines(row[goal], row[f"{risk}_low"], row[f"{risk}_high"], color=colour, lw=1.2)
        ax.vlines(row[risk], row[f"{goal}_low"], row[f"{goal}_high"], color=colour, lw=1.2)
        ax.plot(row[risk], row[goal], ls="", clip_on=False, **drawn)
        key = Line2D([], [], ls="", **{**drawn, "ms": drawn["ms"] * 0.7})
        is_worse = endings.rises(result.winner(), row, result.endless)
        legend.append((key, _role(result, role) + (", ends badly" if is_worse else "")))
    for want in result.wants:
        if (want["party"], want["metric"]) == (result.party, risk):
            line = ax.axvline(want["bound"], color=style.INK, lw=1, ls="--")
            legend.append(
                (line, result.about.voice().wish(result.condition({**want, "party": None})))
            )
    _frame(ax, plays[goal], pd.concat([winners.loc[list(looks)], front])[goal], result.most)
    near = np.ptp(ax.get_xlim()) / 50, np.ptp(ax.get_ylim()) / 30

    def told(name: str, row: Any) -> tips.Tip:
        figures = (f"{what}: {figure(m, row[m])}" for m, what in ((goal, up), (risk, across)))
        lines = [name, *filter(None, [row.get("play")]), *figures]
        return tips.around(row[risk], near[0]), tips.around(row[goal], near[1]), "\n".join(lines)

    tips.add(ax, (told("tried", row) for row in plays.to_dict("records")))
    tips.add(ax, (told("a best trade", row) for row in front.to_dict("records")))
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


class OptimizeResult(OptimizeData, WithAnswerPlayed):
    view_tables = tables
    view_charts = charts
