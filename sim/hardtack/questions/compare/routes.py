"""The ways that the parties of each compared scenario take, on a map or network."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from math import inf

import numpy as np
import pandas as pd

from hardtack.display.page import Chart
from hardtack.engine.cohort import Job
from hardtack.engine.logs import Logbook
from hardtack.files.scenario import Scenario
from hardtack.questions.compare.result import CompareData
from hardtack.questions.shared.trails import distinct_grounds, on_the_map, travelled
from hardtack.questions.shared.trials import RunBudget
from hardtack.results.tables import day_logs

_MOST_DRAWN = 4
_RUNS = 40
_SELDOM = 0.1
"""A step that a smaller share of runs takes is where a few strayed, and is not drawn."""


def routes_of(cells: Mapping[str, Scenario], budget: RunBudget) -> dict[str, pd.DataFrame]:
    """The `nodes`, `steps` and `traffic` of the first few scenarios that are not on a line."""
    followed = {
        name: _followed(scenario, budget)
        for name, scenario in islice(cells.items(), _MOST_DRAWN)
        if not all(map(scenario.trip.route_of, scenario.trip.party))
    }
    if not followed:
        return {}
    numbers, nodes, steps = distinct_grounds([each[:2] for each in followed.values()])
    traffic = [
        shares.assign(variant=name, ground=number)
        for (name, (_, _, shares)), number in zip(followed.items(), numbers, strict=True)
    ]
    return {"nodes": nodes, "steps": steps, "traffic": pd.concat(traffic, ignore_index=True)}


def _followed(
    scenario: Scenario, budget: RunBudget
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The ground, and the share of a few runs that takes each step."""
    runs, parties = min(budget.runs, _RUNS), [party.name for party in scenario.trip.party]
    logbook = Logbook(runs, inf)
    for (piece,) in budget.quiet.simulator([scenario]).cohorts([Job(0, 0, runs)], logs=(runs, inf)):
        assert piece.done.logbook
        logbook.absorb(piece.done.logbook)
    ground = on_the_map(scenario, logbook, day_logs(logbook, parties)[0])
    trail, reverse = ground["trail"], ground["steps"]["reverse"].to_numpy()
    step = trail["step"].to_numpy(int)
    # A run counts once on a step, whichever way it goes.
    trail = trail.assign(step=np.where(reverse[step] >= 0, np.minimum(step, reverse[step]), step))
    shares = trail.groupby("step")["run"].nunique() / runs
    return ground["nodes"], ground["steps"], shares[shares >= _SELDOM].rename("share").reset_index()


def route_charts(result: CompareData) -> list[Chart]:
    """A map for each different ground, with the routes of all the scenarios that share it."""
    if result.nodes is None or result.steps is None or result.traffic is None:
        return []
    from hardtack.display import maps

    panels, heights = [], []
    for ground, traffic in result.traffic.groupby("ground"):
        nodes, steps = (
            table[table["ground"] == ground].reset_index(drop=True)
            for table in (result.nodes, result.steps)
        )
        routes = [
            maps.Layer(
                result.name(str(name)), np.bincount(own["step"], own["share"], len(steps)), True
            )
            for name, own in traffic.groupby("variant", sort=False)
        ]
        focus = travelled(nodes, steps, traffic["step"])
        draw = partial(maps.draw_map, title="The ways that they take", unit=result.about.unit)
        panels.append(partial(draw, nodes=nodes, steps=steps, routes=routes, focus=focus))
        heights.append(maps.height(nodes, steps, focus=focus))
    caption = "The ways that a tenth or more of a few runs take. A wider line is a larger share."
    return [Chart("routes", caption, panels, columns=2, height=max(heights))] if panels else []
