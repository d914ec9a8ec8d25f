"""`replay`: one run as a diary."""

import re
from math import inf
from typing import Unpack

import pandas as pd

from hardtack import limits
from hardtack.day.program import Program
from hardtack.engine.cohort import Job
from hardtack.engine.logs import Happening, Logbook
from hardtack.engine.simulation import Simulation
from hardtack.errors import Place
from hardtack.language.words import word
from hardtack.questions.replay.diary import dice_table, event_table, morning_table
from hardtack.questions.replay.result import CHOICES, chosen_run
from hardtack.questions.replay.view import ReplayResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.runs import legs_table, runs_of, start_days, waiting_stops
from hardtack.questions.shared.simulator import ExecutionOptions, Simulator, whole_option
from hardtack.questions.shared.trails import MapTables, on_the_map
from hardtack.results import tables
from hardtack.results.glossary import Glossary

_UNSAID = ("party", "bound_for")
_PERCENTILE = re.compile(r"p(\d+\.?\d*)|(\d+\.?\d*) ?(?:%|st|nd|rd|th)", re.IGNORECASE)


def replay(
    scenario: Given,
    run: int | str = "median",
    runs: int | None = None,
    seed: int = 0,
    **how: Unpack[ExecutionOptions],
) -> ReplayResult:
    """Tells one run day by day: a run's number, or the "worst" or "median" of `runs` (10,000).

    "p90" or "90%" is the run that is as bad as 90% of them, or worse.
    It is the very run that has that number in the tables for this seed.
    """
    scenario = load(scenario)
    seed = Simulator([scenario], seed, **how).seed
    if isinstance(run, str) and word(run) in CHOICES:
        run = chosen_run(runs_of(scenario, runs, seed, **how), word(run))
    elif isinstance(run, str) and (rank := _PERCENTILE.fullmatch(run.strip())):
        if (percentile := float(rank[1] or rank[2])) > 100:
            raise Place("options", "run").wrong(run, "A percentile is from 0 to 100, the worst.")
        run = chosen_run(runs_of(scenario, runs, seed, **how), percentile)
    elif isinstance(run, str) and run[:1].isalpha():
        raise Place("options", "run").wrong(
            run, "Give a run's number, worst, median or a percentile: p90."
        )
    number = whole_option("run", run, 0, limits.RUNS - 1)
    program, logbook = Program([scenario], has_diary=True), Logbook(number + 1, inf)
    played = Simulation(program).play([Job(0, number, number + 1)], seed, logbook=logbook)
    table = tables.RunTable(parties := list(program.columns))
    table.make_room(1)
    for (party, column), values in zip(played.columns, played.runs, strict=True):
        if values.any() or not column.optional:
            table.fill(parties.index(party), 0, {column.name: values})
    command = command_line("replay", run=number, seed=seed)
    told = telling(program, logbook, played.happenings)
    return ReplayResult(
        about=describe(scenario, [program], seed, command, read=played.parameters_read),
        run=number,
        runs=table.frame(program.columns).assign(run=lambda rows: rows["run"] + number),
        dice=dice_table(played.happenings, told["days"], start_days(scenario)),
        **told,
    )


class Telling(MapTables):
    """The fields of a replay that its diary is written from."""

    start_days: dict[str, int]
    waits: dict[str, list[int]]
    days: pd.DataFrame
    members: pd.DataFrame
    events: pd.DataFrame
    mornings: pd.DataFrame
    legs: pd.DataFrame
    shown: list[str]
    stocks: list[str]


def telling(program: Program, logbook: Logbook, happenings: list[Happening]) -> Telling:
    days, members = tables.day_logs(logbook, list(program.columns))
    words = (name for name in days if days[name].dtype == "category" and name not in _UNSAID)
    return {
        "start_days": start_days(program.scenario),
        "waits": waiting_stops(program.scenario),
        "days": days,
        "members": members,
        "events": event_table(happenings, Glossary.of(program.scenario)),
        "mornings": morning_table(happenings),
        "legs": legs_table(program.scenario),
        **on_the_map(program.scenario, logbook, days),
        "shown": list(dict.fromkeys(["terrain", *words])),
        "stocks": list(dict.fromkeys(name for p in program.parties for name in p.supplies.stocks)),
    }
