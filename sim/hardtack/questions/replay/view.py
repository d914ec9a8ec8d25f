"""A diary, and its run's timeline."""

from dataclasses import dataclass
from functools import partial

from hardtack.display import logs
from hardtack.display.page import Chart, Code, chosen
from hardtack.display.shown import Shown
from hardtack.questions.replay.result import ReplayData
from hardtack.questions.shared.trails import OnTheMap, map_charts
from hardtack.results.troubles import strikes


def tables(result: ReplayData) -> list[Code]:
    return [Code("", result.diary), Code("Dice", "\n".join(result.workload))]


def charts(result: ReplayData, party: str | None = None) -> list[Chart]:
    everyone, found, panels = list(result.runs["party"]), {}, []
    for name in chosen("party", party, everyone):
        tables = result.days, result.members, result.runs
        days, members, runs = (table[table["party"] == name] for table in tables)
        found[name] = strikes(days, members, runs, result.about.columns)
        members = logs.on_the_calendar(members, result.start_days.get(name, 1))
        title = f"{name}: " * (len(everyone) > 1) + f"Run {result.run}, member by member"
        panels.append(partial(logs.timeline, members=members, title=title, found=found[name]))
    height = logs.timeline_height(result.members, found.values())
    timeline = Chart("timeline", logs.TIMELINE, panels, columns=2, height=height)
    return [*map_charts(result, result.days, found, result.run), timeline]


@dataclass(kw_only=True, repr=False, eq=False)
class ReplayResult(OnTheMap, ReplayData, Shown):
    view_tables = tables
    view_charts = charts
