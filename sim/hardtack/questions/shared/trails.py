"""Where logged runs went on a map or network, and the charts of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypedDict

import numpy as np
import pandas as pd

from hardtack.day.columns import STEPS_LOG
from hardtack.day.program import program_of
from hardtack.display.page import Chart
from hardtack.engine.logs import Logbook
from hardtack.files.scenario import Scenario
from hardtack.results.result import Result
from hardtack.results.tables import log_table
from hardtack.results.troubles import Strike, logged
from hardtack.results.whereabouts import Whereabouts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WHO = ["run", "party"]
_PARTS = 8
"""A way is drawn in this many parts. A step between hexes is one."""
_HEX_PARTS = 4
"""Or this many for the trail, if any run stops short of a hex."""
_MARKED = {"short": "first went short", "deaths": "lost someone", "gave up": "turned back"}
_WHOLE_MAP = 900
"""Of a map with more hexes than this, only the part that was travelled is shown."""


@dataclass(kw_only=True, repr=False, eq=False)
class OnTheMap(Result):
    """The fields of a result whose logged runs can be drawn. On a line they are None."""

    long_tables: ClassVar[tuple[str, ...]] = ("nodes", "steps", "trail")

    nodes: pd.DataFrame | None = None
    steps: pd.DataFrame | None = None
    """The ground, as `Graph.tables` gives it."""
    trail: pd.DataFrame | None = None
    """A row for each `step` that a logged run entered, with the share of it that was `covered`."""

    def whereabouts(self, party: str, days: pd.DataFrame, legs: pd.DataFrame) -> Whereabouts:
        """Where a party spends the nights of some day logs, which may be of other parties too."""
        roams = self.trail is not None and (self.trail["party"] == party).any()
        days, legs = (table[table["party"] == party] for table in (days, legs))
        return Whereabouts(days, legs, self.nodes if roams else None)


class MapTables(TypedDict, total=False):
    """The fields of `OnTheMap`."""

    nodes: pd.DataFrame
    steps: pd.DataFrame
    trail: pd.DataFrame


def distinct_grounds(
    grounds: Sequence[tuple[pd.DataFrame, pd.DataFrame]],
) -> tuple[list[int], pd.DataFrame, pd.DataFrame]:
    """A number for each pair of nodes and steps, and those that differ, with it as `ground`."""
    kept: list[tuple[pd.DataFrame, pd.DataFrame]] = []
    numbers = []
    for nodes, steps in grounds:
        alike = (n for n, (a, b) in enumerate(kept) if nodes.equals(a) and steps.equals(b))
        numbers.append(next(alike, len(kept)))
        if numbers[-1] == len(kept):
            kept.append((nodes, steps))
    nodes, steps = (
        pd.concat([table.assign(ground=n) for n, table in enumerate(tables)], ignore_index=True)
        for tables in zip(*kept, strict=True)
    )
    return numbers, nodes, steps


def on_the_map(scenario: Scenario, logbook: Logbook, days: pd.DataFrame) -> MapTables:
    """For the runs in a day log."""
    roaming = [party for party in scenario.trip.party if not scenario.trip.route_of(party)]
    if not roaming:
        return {}
    parties = program_of(scenario).parties
    nodes, steps = next(p.position.graph for p in parties if p.name == roaming[0].name).tables()
    trail = pd.DataFrame(columns=[*_WHO, "day", "step", "covered"])
    if len(days) and any(rows.entry.log == STEPS_LOG for rows in logbook.rows.values()):
        trail = log_table(logbook, [party.name for party in scenario.trip.party], STEPS_LOG)
        trail = trail[trail["party"].isin([party.name for party in roaming])]
        trail = trail.assign(covered=_covered(trail, steps, _camps(days))).query("covered > 0")
    return {"nodes": nodes, "steps": steps, "trail": trail.reset_index(drop=True)}


def _camps(days: pd.DataFrame) -> pd.DataFrame:
    """Where each night was spent: some share `along` the step from `tail` to `head`."""
    names = {"tail": "node", "head": "next_node", "along": "along"}
    found = {key: days[logged(days, name, "party")] for key, name in names.items()}
    return days[[*_WHO, "day"]].assign(**found)


def _covered(trail: pd.DataFrame, steps: pd.DataFrame, camps: pd.DataFrame) -> np.ndarray:
    """All of a step if the party went on from its head, and otherwise up to its farthest camp."""
    ends = {end: steps[end].to_numpy()[trail["step"]] for end in ("tail", "head")}
    rows = trail[[*_WHO, "day"]].assign(**ends, entry=np.arange(len(trail)))
    last = camps.drop_duplicates(_WHO, keep="last")
    # A party that turns in mid-step has the step's head behind it, without having been there.
    last = last[_WHO].assign(then=last["tail"].where(last["along"] == 0))
    # A step can be entered again, so each camp goes with the latest entry into its step.
    both = pd.concat([rows, camps], ignore_index=True).sort_values("day", kind="stable")
    entry = both.groupby([*_WHO, *ends], observed=True)["entry"].ffill()
    farthest = both["along"].groupby(entry).max()
    rows = rows.assign(along=rows["entry"].map(farthest)).merge(last, how="left")
    then = rows.groupby(_WHO, observed=True)["tail"].shift(-1).fillna(rows["then"])
    return np.where(then == rows["head"], 1, rows["along"].fillna(0))


def travelled(nodes: pd.DataFrame, steps: pd.DataFrame, taken: pd.Series) -> list[int]:
    """The nodes to show of a large map, on which some steps were taken. None of a small one."""
    used = steps.iloc[taken.unique()]
    return [*used["tail"], *used["head"]] if len(nodes) > _WHOLE_MAP else []


def map_charts(
    result: OnTheMap,
    days: pd.DataFrame,
    found: Mapping[str, Sequence[Strike]],
    run: int | None = None,
) -> list[Chart]:
    """The map of all logged runs, or of one. `found` has the troubles in each party's `days`."""

    if result.nodes is None or result.trail is None or days.empty:
        return []
    from hardtack.display import maps

    trail, several = result.trail, days["party"].nunique() > 1
    trail = trail if run is None else trail[trail["run"] == run]
    parties = [name for name in found if (trail["party"] == name).any()]
    if not parties or (steps := result.steps) is None:
        return []
    focus = travelled(result.nodes, steps, trail["step"])
    title = f"Where {days['run'].nunique():,} runs went" if run is None else f"Run {run}'s path"
    panels = [
        partial(
            _map,
            result=result,
            trail=trail[trail["party"] == name],
            camps=_camps(days[days["party"] == name]),
            found=found[name],
            title=(f"{name}: " if several else "") + title,
            run=run,
            focus=focus,
        )
        for name in parties
    ]
    caption = "The way back is drawn beside the way out."
    if run is None:
        caption = "Over the logged runs. A wider line or a larger mark is a larger share of them."
    height = maps.height(result.nodes, steps, 4.9 if len(panels) == 1 else 4.1, focus)
    return [Chart("map", caption, panels, columns=2, height=height)]


def _map(
    ax: "Axes",
    result: OnTheMap,
    trail: pd.DataFrame,
    camps: pd.DataFrame,
    found: Sequence[Strike],
    title: str,
    run: int | None,
    focus: Sequence[int],
) -> None:
    from hardtack.display import maps

    nodes, steps = result.nodes, result.steps
    assert nodes is not None and steps is not None
    parts = 1 if "hex" in nodes else _PARTS
    shown = np.full(len(camps), True) if run is None else camps["run"].to_numpy() == run
    runs, marks = camps["run"][shown].nunique(), []
    for measures, name in _MARKED.items():
        nights = [each.nights for each in found if each.column.measures == measures]
        struck = camps[shown & np.any(nights, axis=0)]
        struck = struck.assign(at=_stations(struck, len(nodes), steps, trail, parts))
        struck = struck.drop_duplicates(["run", *(["at"] if measures == "deaths" else [])])
        counts = np.bincount(struck["at"], minlength=len(nodes) + len(steps) * (parts - 1))
        marks.append(maps.Layer(name, counts / runs, percent=True))
    if parts == 1 and (trail["covered"] < 1).any():
        parts = _HEX_PARTS
    home, unit = steps["tail"].iloc[trail["step"].iloc[0]], result.about.unit
    draw = partial(
        maps.draw_map, ax, nodes, steps, title, unit, marks=marks, home=home, focus=focus
    )
    if run is None:
        draw(traffic=maps.Layer("share of runs", _traffic(trail, steps, parts) / runs, True))
    else:
        path, spans = _path(trail, steps, camps[shown].iloc[-1])
        draw(path=path, spans=spans)


def _stations(
    camps: pd.DataFrame, nodes: int, steps: pd.DataFrame, trail: pd.DataFrame, parts: int
) -> np.ndarray:
    """The nearest point to each camp, among the nodes and then the joints of each step's parts."""
    joint = np.rint(camps["along"].to_numpy() * parts).astype(int)
    at = np.where(joint == 0, camps["tail"], camps["head"]).astype(int)
    # Of several ways between two places, a party takes only one.
    used = steps.iloc[trail["step"].unique()]
    used = steps.iloc[[*used.index, *used["reverse"][used["reverse"] >= 0]]]
    used = used[["tail", "head"]].drop_duplicates().reset_index(names="step")
    step = camps.merge(used, how="left")["step"].fillna(-1).to_numpy(int)
    return np.where((joint % parts > 0) & (step >= 0), nodes + step * (parts - 1) + joint - 1, at)


def _traffic(trail: pd.DataFrame, steps: pd.DataFrame, parts: int) -> np.ndarray:
    """How many runs cross each part of each step, counting a run once whichever way it goes."""
    step, reverse = trail["step"].to_numpy(int), steps["reverse"].to_numpy()[trail["step"]]
    row, part = np.nonzero(trail["covered"].to_numpy()[:, None] * parts > np.arange(parts) + 0.25)
    flipped = ((reverse >= 0) & (reverse < step))[row]
    piece = np.where(flipped, (reverse[row] + 1) * parts - 1 - part, step[row] * parts + part)
    size = len(steps) * parts
    once = np.unique(trail["run"].to_numpy(np.int64)[row] * size + piece) % size
    return np.bincount(once, minlength=size).reshape(-1, parts)


def _path(
    trail: pd.DataFrame, steps: pd.DataFrame, end: pd.Series
) -> tuple[list[int], list[tuple[float, float]]]:
    """One run's steps, and where on each it started and stopped."""
    path, spans = [], []
    for n, (step, covered) in enumerate(zip(trail["step"], trail["covered"], strict=True), 1):
        path.append(step)
        spans.append((0.0, covered))
        tail = steps["tail"].iloc[step]
        if covered < 1 and (n < len(trail) or end["head"] == tail):
            path.append(step)
            spans.append((covered, 1 - end["along"] if n == len(trail) and end["along"] else 0))
    return path, spans
