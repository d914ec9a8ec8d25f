"""One run's timeline, and what other charts of the day logs share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hardtack.display import style, tips
from hardtack.files.food import FOOD
from hardtack.results.phrases import amount, percent
from hardtack.results.troubles import Strike, deaths

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

MOST_MEMBERS = 12
TIMELINE = "One run, member by member. Shading marks the days of hunger, and of any other trouble."
NO_LOGS = "No day logs were kept. Run again with log_runs above 0 to see this chart."
_MEALS = {"short rations": (style.ORANGE, 0.3), "starving": (style.RED, 0.55)}
"""The colour and opacity of each."""


def logged_runs(days: pd.DataFrame) -> str:
    count = days["run"].nunique()
    return f"{count:,} logged run{'s' if count != 1 else ''}"


def _meals(fed: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(_MEALS, ((fed >= 0.5) & (fed < 1), fed < 0.5), strict=True))


def _party_wide(found: Sequence[Strike]) -> list[Strike]:
    """The troubles that a timeline's rows of members do not show."""
    return [
        s for s in found if s.column.of != FOOD and s.column.measures not in ("deaths", "outcome")
    ]


def timeline(ax: "Axes", members: pd.DataFrame, title: str, found: Sequence[Strike]) -> None:
    """One run of one party: each member's meals, fatigue, hit points and death, and losses."""
    if not _present(members).any():  # the column is another party's
        members = members.drop(columns="in_party")
    people = dict(iter(members.groupby("member", observed=True, sort=False)))
    if len(people) > MOST_MEMBERS:
        title += f" (the {MOST_MEMBERS} worst off of {len(people):,})"
        worst = sorted(people, key=lambda name: _wellbeing(people[name]))
        people = {name: people[name] for name in worst[:MOST_MEMBERS]}
    first, peak, healthy = members["day"].min(), members["fatigue"].max(), members["hp"].max()
    hurt = healthy > 0 and any(own["hp"].nunique() > 1 for own in people.values())
    legend: dict[str, Artist] = {}
    for row, (member, own) in enumerate(people.items()):
        died = _died(own)
        is_shown, floor = own["alive"].to_numpy() | died, row + 0.4
        for name, met in _meals(np.where(_present(own) & is_shown, own["fed"], 1)).items():
            if met.any():
                legend[name] = _shade(ax, met, first, floor, *_MEALS[name])
        if (away := ~_present(own)).any():
            legend["not with the party"] = shade = _shade(ax, away, first, floor, style.PALE, 1)
            shade.set_zorder(4)
        tops = floor - 0.8 * own["fatigue"].where(is_shown).to_numpy() / (peak or 1)
        scale = f"0 to {amount(peak)}" if peak else "none"
        legend[f"fatigue ({scale})"] = stairs = _stairs(ax, tops, first, None)
        stairs.set(fill=False, color=style.BLUE, lw=1.8, zorder=3)
        if hurt:
            tops = floor - 0.8 * np.clip(own["hp"].where(is_shown).to_numpy() / healthy, 0, 1)
            (line,) = ax.plot(own["day"], tops, color=style.INK, lw=1.1, ls="--")
            legend[f"hit points (0 to {amount(healthy)})"] = line
        if died.any():
            crosses = own["day"][died], np.full(died.sum(), row)
            (legend["death"],) = ax.plot(
                *crosses, "X", color=style.INK, ms=9, clip_on=False, zorder=5
            )
        tips.days(ax, own[is_shown], partial(_night, member), row)
    found = _party_wide(found)
    for row, each in enumerate(found, len(people)):
        _shade(ax, each.nights, first, row + 0.4, style.RED if each.grave else style.ORANGE)
        struck = np.flatnonzero(each.nights) + first
        told = [(tips.around(day), tips.around(row), f"day {day}: {each.name}") for day in struck]
        tips.add(ax, told)
    style.rows(ax, [*map(str, people), *(each.name for each in found)], 20)
    last = members["day"].max() + 0.5
    floors = np.arange(len(people) + len(found)) + 0.4
    ax.hlines(floors, first - 0.5, last, color=style.GREY, lw=0.5)
    ax.set_xlim(0.5, last)
    style.whole_numbers(ax.xaxis)
    return style.label(ax, title, "day", legend=[(each, name) for name, each in legend.items()])


def _died(own: pd.DataFrame) -> np.ndarray:
    """For each of one member's days in one run, whether they died."""
    return deaths(own, np.arange(len(own)) == 0)[:, 0]


def _wellbeing(own: pd.DataFrame) -> tuple[int, int, float]:
    return -_died(own).sum(), own["alive"].sum(), -own["fatigue"].max()


def _present(members: pd.DataFrame) -> np.ndarray:
    return np.asarray(members.get("in_party", [True] * len(members)), bool)


def _shade(
    ax: "Axes",
    nights: np.ndarray,
    first: int,
    floor: float,
    colour: str,
    alpha: float | None = None,
) -> "Artist":
    """Fills a row on some of its days."""
    stairs = _stairs(ax, floor - 0.8 * nights, first, floor)
    stairs.set(color=colour, alpha=alpha, lw=0)
    return stairs


def _stairs(ax: "Axes", values: np.ndarray, first: int, baseline: float | None) -> "Artist":
    """A step for each day from the first. `Axes.stairs` takes seconds to find a long one's size."""
    from matplotlib.patches import StepPatch

    starts = np.flatnonzero(np.diff(values, prepend=np.nan))
    edges = np.append(starts, len(values)) + first - 0.5
    # Matplotlib's stubs lack the baseline of None that its manual gives.
    return ax.add_artist(StepPatch(values[starts], edges, baseline=baseline))  # type: ignore[arg-type]


def _night(member: str, night: Mapping[str, float]) -> str:
    state = f"ate {percent(night['fed'])} of a meal\nfatigue: {amount(night['fatigue'])}"
    state += f"\nhit points: {amount(night['hp'])}" + ("\ndead" if not night["alive"] else "")
    state = state if night.get("in_party", True) else "not with the party"
    return f"{member}, day {night['day']}\n{state}"


def timeline_height(members: pd.DataFrame, found: Iterable[Sequence[Strike]]) -> float:
    """The height in inches that the largest party needs, with the most troubles that any has."""
    troubles = max(len(_party_wide(own)) for own in found)
    first_day = members[members["day"] == 1].drop_duplicates(["party", "member"])
    largest = max(first_day["party"].value_counts(), default=0)
    return max(0.36 * (min(largest, MOST_MEMBERS) + troubles), 2.3)


def on_the_calendar(rows: pd.DataFrame, start_day: int) -> pd.DataFrame:
    return rows.assign(day=rows["day"].astype(int) + start_day - 1) if start_day > 1 else rows
