"""The tables of `optimize`: the best play, its rivals, trade-offs and each activity's verdict."""

import pandas as pd

from hardtack.display import style
from hardtack.display.page import Code, Table
from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.charts import charts
from hardtack.questions.optimize.result import OptimizeData
from hardtack.questions.replay.answer import WithAnswerPlayed
from hardtack.results import endings
from hardtack.results.conditions import BROKEN
from hardtack.results.phrases import about_percent, amount, figure


def _winners(result: OptimizeData, rows: pd.DataFrame, detail: bool) -> Table:
    bad = [e for e in endings.notable(rows, result.endless) if e not in result.watched]
    more = ["half_days", "peak_fatigue"] if detail else []
    if result.is_hungrier(result.winner(), result.winner(said.WRITTEN)):
        more.insert(0, "hungry")
    metrics, records = [*dict.fromkeys([*result.watched, *more])], rows.to_dict("records")
    columns = ["play", *result.headings([*metrics, *bad])]
    cells = [
        [result.role_in_words(role) for role in rows["role"]],
        *([result.cell(row, metric, detail) for row in records] for metric in metrics),
        *result.ending_cells(rows, bad),
    ]
    if spreads := result.spreads:
        columns.insert(2, "lucky to unlucky")
        cells.insert(2, [spreads.get(role, "") for role in rows["role"]])
    title = "The best plays" + (", with 95% intervals" if detail else "")
    notes = [
        f"The best of {len(result.plays):,}, with {records[0]['runs']:,} runs each on fresh dice.",
        _skill_note(result),
    ]
    if spreads and bad and endings.can_be_flattered(result.goal):
        notes.append("Lucky and unlucky are among the runs that finish.")
    if not result.solved:
        notes.append(endings.how_to_allow(rows[:1], result.limits.get(result.party, {})))
    note, lines = " ".join(filter(None, notes)), list(zip(*cells, strict=True))
    return Table(title, columns, lines, note=note, detail=detail, brief=not detail)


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
        [_as_changed(row["change"], row["best"]) for row in records],
        *([result.cell(row, metric) for row in records] for metric in metrics),
        *result.ending_cells(rows, bad),
    ]
    title = style.sentence(" against ".join(map(result.label, metrics)))
    columns = ["play", *result.headings([*metrics, *bad])]
    note = "Each is otherwise like the best. No play that was tried clearly beats any on both."
    if (rows["verdict"] == BROKEN).any() and (
        allow := endings.how_to_allow(rows, result.limits.get(result.party, {}))
    ):
        note += f" {allow}"
    return Table(title, columns, list(zip(*cells, strict=True)), note=note)


def _as_changed(change: str, is_best: bool) -> str:
    if is_best:
        return f"the best: {change}" if change else "the best"
    return f"instead, {change}"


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
    orders = [(result.role_in_words(row.role), row.play) for row in table.itertuples()]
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
        Table("Activities", columns, activities, note=note),
        _half_rations(result),
        Code(f"The {'best' if result.solved else 'closest'} play", result.toml),
    ]


class OptimizeResult(OptimizeData, WithAnswerPlayed):
    view_tables = tables
    view_charts = charts
