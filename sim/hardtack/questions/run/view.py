"""The charts of `run`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from hardtack.day.columns import CAPACITY, LOAD
from hardtack.day.markers import MONEY
from hardtack.display import bands, logs, style
from hardtack.display.page import MOST_PARTIES, Chart, chosen
from hardtack.errors import Place
from hardtack.files.food import FOOD
from hardtack.language.words import word
from hardtack.questions.replay import diaries
from hardtack.questions.replay.diaries import WithDiaries
from hardtack.questions.replay.result import chosen_run
from hardtack.questions.run import bars, route, season
from hardtack.questions.run.party import PartyResult
from hardtack.questions.run.result import RunData
from hardtack.questions.run.tables import tables
from hardtack.questions.shared.trails import map_charts
from hardtack.results.fates import wins
from hardtack.results.troubles import logged, strikes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FADING = (
    "Each day counts only the runs still going, so the band fades once a tenth of them have "
    "ended, and stops when one in a hundred is left."
)
_ROUTE = (
    "The share of the nights on each stretch on which each trouble strikes, over the logged runs. "
    "Each row has its own scale."
)
_RACE = "Days are those of the shared calendar, and a dot marks each party's start."
_OUTCOMES = "Hungry is any short meal; starving, any less than half."
_EVERY_RUN = "Every run counts on every day, ended or not."
_OVERLAID = "Lines are medians, and bands hold nine runs in ten."


def charts(result: RunData, party: str | None = None, run: int | None = None) -> list[Chart]:
    """The charts, with those of what goes wrong first.

    `party` keeps to one party, and `run` chooses the run in the timeline.
    """
    everyone, unit = chosen("party", party, result.parties), result.about.unit
    parties = [PartyResult(result, name) for name in everyone[:MOST_PARTIES]]
    rest = (
        f" Only the first {len(parties)} parties are shown." if len(everyone) > len(parties) else ""
    )

    def reading(shown: list[PartyResult]) -> str:
        return (f"{_OVERLAID} " if len(shown) > 1 else "") + _FADING + rest

    def banded(quantity: str, what: str) -> Chart:
        panel = partial(bands.bands, series=by_day, quantity=quantity, unit=unit, whose=whose)
        return Chart(quantity, f"{what} {reading(parties)}", [panel])

    def stock(name: str, column: str, owners: list[PartyResult]) -> Chart:
        panel = partial(_stock, parties=owners, stock=column)
        return Chart(name, f"Over the logged runs only. {reading(owners)}", [panel])

    def each(name: str, draw: Callable[..., None], caption: str, height: float = 2.3) -> Chart:
        panels = [partial(draw, party=party) for party in parties]
        return Chart(
            name, caption + rest, panels, columns=2 if len(parties) > 2 else 1, height=height
        )

    by_day, whose = {each.name: each.dated(result.by_day) for each in parties}, _whose(parties)
    last = max(days["day"].max() for days in by_day.values())
    kept = result.runs["run"].iloc[-1] + 1
    won = {party: count / kept for party, count in wins(result.runs).items()}
    race = Chart("race", _RACE + rest, [partial(bands.race, series=by_day, won=won)])
    # Each chart of something that the party carries, under the name of that thing.
    held = {FOOD: banded("rations", "Food in hand after the evening meal.")}
    for name in dict.fromkeys(name for p in parties for name in [*p.stocks, *p.markers]):
        owners = [p for p in parties if name in [*p.stocks, *p.markers]]
        column = logged(result.days, name, "stock" if name in owners[0].stocks else "marker")
        if column in result.days:
            held[name] = stock(f"stock_{name}", column, owners)
    if (food := word(result.about.food)) != FOOD and food in held:
        held[FOOD] = held.pop(food)
    if CAPACITY in result.days:
        capacities = result.days[["party", CAPACITY]]
        laden = [p for p in parties if result.days.empty or p.rows(capacities)[CAPACITY].any()]
        if laden:
            held[LOAD] = stock("load", LOAD, laden)
    troubles = sorted((t for p in parties for t in result.troubles(p.name)), key=lambda t: -t.share)
    pressing = [held.pop(name) for name in dict.fromkeys(t.about for t in troubles) if name in held]
    found = {p.name: result.strikes(p.name) for p in parties}
    rows = max(map(len, found.values()))
    along = each("route", partial(route.troubles, found=found), _ROUTE, route.height(rows))
    outcomes = each("outcomes", bars.rates, _OUTCOMES)
    tall = logs.timeline_height(result.members, found.values())
    timeline = each("timeline", partial(_timeline, run=run), logs.TIMELINE, tall)
    meals = {name: [s for s in own if s.column.of == FOOD] for name, own in found.items()}
    hunger = each("hunger", partial(route.troubles, found=meals), _ROUTE)
    others = [
        *held.values(),
        banded("fatigue", "The highest fatigue among the living."),
        banded("distance", "Progress along the route."),
        each("outcomes_by_day", partial(_outcomes_by_day, last=last), _EVERY_RUN),
        each("food", bars.food, "Food from each source over the whole trip."),
        each("hours", bars.hours, "Over the logged runs that were still going each day."),
        replace(hunger, on_request=True),
    ]
    first = [*([race] if won else []), *map_charts(result, result.days, found, run)]
    if campaigners := [p for p in parties if len(p.rows(result.expeditions))]:
        first = [_season(campaigners), *first]
    if rows:
        return [*first, along, outcomes, *pressing, timeline, *others]
    return [*first, *pressing, *others, outcomes, along, timeline]


def _season(parties: list[PartyResult]) -> Chart:
    result = parties[0].result
    panels = [
        partial(season.fates, expeditions=party.rows(result.expeditions), whose=party.whose)
        for party in parties
    ]
    purse = logged(result.days, MONEY, "stock" if MONEY in parties[0].stocks else "marker")
    shown = [column for column in (purse, "alive") if column in result.days]
    over_time = [partial(_stock, parties=parties, stock=column) for column in shown]
    return Chart("season", f"Money and the living. {_FADING}", [*over_time, *panels])


def _whose(parties: list[PartyResult]) -> str:
    """A chart of one party has no key to name it, so its title does."""
    return parties[0].whose if len(parties) == 1 else ""


def _stock(ax: "Axes", parties: list[PartyResult], stock: str) -> None:
    days = parties[0].result.days
    if days.empty:
        return style.nothing(ax, style.sentence(style.words(stock)), logs.NO_LOGS)
    days = days[["party", "day", stock, *([CAPACITY] if stock == LOAD else [])]]
    own = {party.name: party.dated(days) for party in parties}
    series = {name: bands.from_log(rows, stock) for name, rows in own.items()}
    if stock == LOAD:
        for name, rows in own.items():
            series[name]["limit"] = bands.from_log(rows, CAPACITY)[f"{CAPACITY}_p50"]
    return bands.bands(ax, series, stock, "", whose=_whose(parties))


def _outcomes_by_day(ax: "Axes", party: PartyResult, last: int) -> None:
    bands.outcomes_by_day(ax, party.dated(party.result.by_day), party.whose, last)


def _timeline(ax: "Axes", party: PartyResult, run: int | None) -> None:
    """The run asked for, or else the worst for all the parties together, as in the diaries.

    One that was not logged is run again. If the worst is too long for that, the worst of the
    logged runs is shown.
    """
    result, title = party.result, f"Run {run}, member by member"
    runs, kept = party.runs, party.rows(result.members[["party", "run"]])["run"].nunique()
    if result.scenario is None or (
        run is None
        and (worst := chosen_run(result.runs, "worst")) >= kept
        and not diaries.can_tell(result, result.runs, worst)
    ):
        runs = runs.iloc[:kept]
    if run is None and runs.empty:
        return style.nothing(ax, f"{party.whose}One run, member by member", logs.NO_LOGS)
    if run is None:
        run = chosen_run(result.runs[result.runs["run"] < len(runs)], "worst")
        title = f"Run {run}, the worst of {len(runs):,}"
    elif run not in range(len(runs)):
        raise Place("plot", "run").wrong(run, f"This result can show {len(runs):,} runs, from 0.")
    told = result if run < kept else diaries.in_full(result, result.runs, run)
    members, days = (party.dated(log[log["run"] == run]) for log in (told.members, told.days))
    found = strikes(days, members, runs, party.declared)
    return logs.timeline(ax, members, party.whose + title, found)


@dataclass(kw_only=True, repr=False, eq=False)
class RunResult(RunData, WithDiaries):
    view_tables = tables
    view_charts = charts
