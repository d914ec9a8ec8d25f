"""A diary, and its run's timeline."""

from dataclasses import dataclass, replace
from functools import partial

from hardtack.display import logs
from hardtack.display.base import Shown
from hardtack.display.page import Chart, Code, Table, chosen
from hardtack.questions.replay.digest import Note, Weight, notes, weigh
from hardtack.questions.replay.result import ReplayData
from hardtack.questions.shared.trails import map_charts
from hardtack.results.labels import words
from hardtack.results.phrases import fixed
from hardtack.results.troubles import logged

_SHORT = 40
"""A diary of at most this many lines is shown whole."""


def tables(result: ReplayData) -> list[Table | Code]:
    diary, dice = Code("", result.diary), Code("Dice", "\n".join(result.workload))
    if diary.text.count("\n") + len(result.workload) < _SHORT:
        return [diary, dice]
    return [_digest(result), replace(diary, detail=True), replace(dice, detail=True)]


def _digest(result: ReplayData) -> Table:
    """A row for each day. Where there is no room for all, the quietest are left out."""
    several, last = len(result.runs) > 1, dict(result.runs[["party", "days"]].to_numpy())
    stocks = list(dict.fromkeys(s for party in last for s in result.stocks_of(party)[:2]))
    seen: dict[str, set[str]] = {party: set() for party in last}
    rows, ranks = [], []
    measured = ["distance", *(logged(result.days, stock, "stock") for stock in stocks)]
    for day in result.logged_days():
        party, today = day.party, list(notes(day.events))
        today += [Note(delay, "delay") for delay in result.delays(day)]
        weight = weigh(today, seen[party])
        ranks.append(Weight.TURNING_POINT if day.number in (1, last[party]) else weight)
        amounts = [day.figures[name] for name in measured]
        happens = "; ".join(dict.fromkeys(note.text for note in today))
        row = [party, result.date(party, day.number), *map(fixed, amounts), happens]
        rows.append(row if several else row[1:])
    columns = ["party", "", result.about.unit, *map(words, stocks), "what happens"]
    columns = columns if several else columns[1:]
    if len(rows) > _SHORT:
        rows = [row for row, rank in zip(rows, ranks, strict=True) if rank < Weight.QUIET]
        ranks = [rank for rank in ranks if rank < Weight.QUIET]
    title = "In brief (--full, or `diary` in Python, tells every day and roll)"
    return Table(title, columns, rows, keys=len(columns), brief=True, ranks=ranks)


def charts(result: ReplayData, party: str | None = None) -> list[Chart]:
    everyone, found, panels = list(result.runs["party"]), {}, []
    for name in chosen("party", party, everyone):
        found[name], members = result.strikes(name), result.members[result.members["party"] == name]
        members = logs.on_the_calendar(members, result.start_days.get(name, 1))
        title = (f"{name}: " if len(everyone) > 1 else "") + f"Run {result.run}, member by member"
        panels.append(partial(logs.timeline, members=members, title=title, found=found[name]))
    height = logs.timeline_height(result.members, found.values())
    timeline = Chart("timeline", logs.TIMELINE, panels, columns=2, height=height)
    return [*map_charts(result, result.days, found, result.run), timeline]


@dataclass(kw_only=True, repr=False, eq=False)
class ReplayResult(ReplayData, Shown):
    view_tables = tables
    view_charts = charts
