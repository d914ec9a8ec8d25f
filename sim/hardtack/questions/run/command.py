"""`run`: how a party fares over many journeys."""

from collections.abc import Mapping
from math import inf
from typing import Unpack

import numpy as np
import pandas as pd

from hardtack import limits
from hardtack.day.columns import OUTCOMES
from hardtack.engine.tasks import runs_spared
from hardtack.engine.workers import cores
from hardtack.questions.run import output_budget
from hardtack.questions.run.expect import verdicts
from hardtack.questions.run.summary import summaries
from hardtack.questions.run.view import RunResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.runs import filling, legs_table, start_days
from hardtack.questions.shared.simulator import (
    MAX_RUNS,
    ExecutionOptions,
    PartialResult,
    Precision,
    Simulator,
    whole_option,
)
from hardtack.questions.shared.trails import on_the_map
from hardtack.results import tables

_ENOUGH_LOGS = 100
"""This many logged runs show where trouble strikes well enough to need no warning."""


def run(
    scenario: Given,
    runs: int | None = None,
    seed: int = 0,
    log_runs: int | None = None,
    *,
    precision: Mapping[str, float] | None = None,
    max_runs: int = MAX_RUNS,
    **how: Unpack[ExecutionOptions],
) -> RunResult:
    """Simulates a scenario `runs` times (10,000), with day logs for the first `log_runs`.

    By default that is 1,000, or fewer if the party is large or the trip long.

    With `precision={"starved": 0.005}`, runs are added until that metric's interval reaches no
    further than 0.005 either side, or `max_runs` is hit.
    """
    scenario = load(scenario)
    log_runs = None if log_runs is None else whole_option("log_runs", log_runs, 0, limits.RUNS)
    asked = output_budget.LOG_RUNS if log_runs is None else log_runs
    by_default = not (runs or precision)
    simulator = Simulator([scenario], seed, bands=True, **how)
    wanted = Precision(runs, precision, max_runs, simulator.vocabulary)
    parties, (batch,) = [party.name for party in scenario.trip.party], simulator.batches
    simulation = batch.simulation
    table = tables.RunTable(parties, output_budget.rows_to_keep(simulation))
    logbook = output_budget.logbook_for(simulation, log_runs)
    if how.get("workers") is None:
        most = simulation.most_workers(runs_spared(wanted.first, logbook.runs))
        simulator.how["workers"] = min(cores(), most)
    batch.spare_histograms.append(histograms := simulation.take_histograms([]))
    ends = np.zeros((len(parties), len(OUTCOMES), scenario.trip.max_days + 1), int)
    sums = np.zeros(histograms.scales.shape)

    def keep(piece: PartialResult, total: int) -> None:
        done = piece.done
        filling(table, parties)(piece, total)
        for position, own in enumerate(piece.runs.values()):
            last = own["outcome"].astype(int) * ends.shape[2] + own["days"]
            ends[position] += np.bincount(last, minlength=ends[0].size).reshape(ends[0].shape)
        assert done.band_sums is not None
        sums[:, : done.band_sums.shape[1]] += done.band_sums
        if done.histograms:
            histograms.merge(done.histograms)
        if done.logbook:
            logbook.absorb(done.logbook)

    logs = logbook.runs, logbook.room
    found = simulator.measure(wanted, each=keep, keep_runs=True, logs=logs)[0]
    while batch.spare_histograms:
        if (other := batch.spare_histograms.pop()) is not histograms:
            histograms.merge(other)
    by_day = pd.concat(
        [
            tables.by_day_table(p, n, ends[n], histograms.percentiles, sums)
            for n, p in enumerate(parties)
        ],
        ignore_index=True,
    )
    by_party, frame = table.by_party(), table.frame(batch.program.columns)
    frame, written = output_budget.fitted(simulation, frame) if by_default else (frame, 0)
    days, members = tables.day_logs(
        logbook,
        parties,
        output_budget.for_logs(simulation, written, by_day) if log_runs is None else inf,
    )
    command = command_line("run", **wanted.options, seed=simulator.seed, log_runs=log_runs)
    notes = [wanted.cap_note()] if wanted.shortfall(found) > 1 else []
    if logbook.runs < min(asked, table.size, _ENOUGH_LOGS):
        some = {0: "No run has", 1: "Only one run has"}.get(logbook.runs)
        notes.append(
            f"{some or f'Only {logbook.runs:,} runs have'} day logs, to keep the files small. "
            f"Every figure counts all {table.size:,}. Ask for more with --log-runs."
        )
    if (kept := len(frame) // len(parties)) < table.size:
        notes.append(
            f"The table of runs holds the first {kept:,}, to keep it small. Percentiles and "
            f"a race's winners may come from those alone; rates, means and bands count all "
            f"{table.size:,}."
        )
    about = describe(
        scenario,
        simulator.programs,
        simulator.seed,
        command,
        notes=notes,
        read=simulator.parameters_read,
    )
    return RunResult(
        scenario=scenario,
        **summaries(scenario, about, found, by_party),
        runs=frame,
        days=days if asked else days.iloc[:0].reset_index(drop=True),
        members=members if asked else members.iloc[:0].reset_index(drop=True),
        by_day=by_day,
        legs=legs_table(scenario),
        run_count=table.size,
        start_days=start_days(scenario),
        expectations=verdicts(scenario, found, by_party),
        **on_the_map(scenario, logbook, days if asked else days.iloc[:0]),
    )
