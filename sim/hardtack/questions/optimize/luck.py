"""How much of an outcome is skill and how much luck, from single runs of a few plays."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import nan

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.day.columns import OUTCOMES
from hardtack.questions.optimize.goal import Goal
from hardtack.questions.optimize.plays import Play
from hardtack.questions.optimize.stand_in import PlayTrials, StandIn
from hardtack.questions.shared.simulator import PartialResult
from hardtack.questions.shared.trials import RunBudget
from hardtack.questions.shared.wants import Wants
from hardtack.results import endings
from hardtack.results.conditions import Condition, Metric
from hardtack.results.labels import is_share, measure_of
from hardtack.results.metrics import DEATH, TIME_OUT, Columns

_MOST_RUNS = 10_000
"""How many of a play's runs are looked at singly."""
_TAIL = 0.1
"""The share of runs that count as lucky, and as unlucky."""


class KeptTrials(PlayTrials):
    """Trials that keep what a goal and some wants read of each run."""

    def __init__(
        self,
        stand_in: StandIn,
        budget: RunBudget,
        lasting: Sequence[str],
        goal: Goal,
        wants: Wants,
    ) -> None:
        super().__init__(stand_in, stand_in.family.scenario.trip.max_days, budget, lasting)
        self._goal, self._party = goal, str(goal.metric.party)
        self._endless = self._party in wants.endless
        own = (want for want in wants.conditions if want.metric.party in (None, self._party))
        self._rates = [want for want in own if is_share(want.metric.name)]
        if not measure_of(goal.metric.name).endings:
            self._rates.append(Condition(Metric(DEATH), "<=", 0))
        self._runs: dict[Play | None, list[ndarray]] = defaultdict(list)

    @property
    def _reads_single_runs(self) -> bool:
        return True

    def _add(self, key: Play | None, piece: PartialResult) -> None:
        super()._add(key, piece)
        if piece.job.start < _MOST_RUNS:
            self._runs[key].append(self._marks(piece.runs[self._party]))

    def _marks(self, runs: Columns) -> ndarray:
        """For each run: whether it is cut short, how much else goes wrong in it, and its cost."""
        goal, nothing = self._goal, np.zeros(len(runs["outcome"]))
        finished = ["arrived", TIME_OUT] if self._endless else ["arrived"]
        cut_short = ~np.isin(runs["outcome"], [OUTCOMES.index(each) for each in finished])
        if "retired" in goal.season and not goal.most:
            cut_short |= runs["retired"] == 0
        if not endings.can_be_flattered(goal.metric.name, goal.aim.way):
            cut_short[:] = False
        spoiled = sum(
            (runs.get(want.metric.name, nothing) > 0) != (want.way > 0) for want in self._rates
        )
        cost = runs.get(goal.metric.name, nothing).astype(float) * (-1 if goal.most else 1)
        return np.stack([cut_short, nothing + spoiled, np.nan_to_num(cost, nan=np.inf)], axis=1)

    def skill(self, plays: Mapping[str, Play | None], best: Play) -> pd.DataFrame:
        """For each play, the goal in a lucky and an unlucky run, and how it fares against the best.

        A run of one is set against a run of the other, each with its own dice.
        """
        rows, sign = [], -1 if self._goal.most else 1
        for role, play in plays.items():
            own, theirs = (np.concatenate(self._runs[each]) for each in (play, best))
            ranks = np.unique(np.concatenate([own, theirs]), axis=0, return_inverse=True)[1].ravel()
            mine, others = ranks[: len(own)], np.sort(ranks[len(own) :])
            loses = np.searchsorted(others, mine, "left").mean() / len(others)
            wins = 1 - np.searchsorted(others, mine, "right").mean() / len(others)
            costs = own[(own[:, 0] == 0) & np.isfinite(own[:, 2]), 2]
            ends = (
                np.quantile(costs, [_TAIL, 1 - _TAIL], method="nearest")
                if len(costs)
                else [nan] * 2
            )
            rows.append((role, *(sign * end + 0.0 for end in ends), loses, wins))
        return pd.DataFrame(rows, columns=["role", "lucky", "unlucky", "loses", "wins"])
