"""What the winners of a search say of each activity."""

from collections.abc import Collection, Mapping

import pandas as pd

from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.plays import Play
from hardtack.questions.optimize.race import Race
from hardtack.questions.shared.wants import Wants
from hardtack.results.conditions import BROKEN
from hardtack.results.estimate import ByParty
from hardtack.results.labels import column_of
from hardtack.results.pooling import estimate_of

_CROWDING = 2 / 3
"""An activity crowds out the rest if it gives this share of the food, and nothing comes near."""


def verdicts(
    search: Race,
    wants: Wants,
    winners: Mapping[str, Play | None],
    fresh: Mapping[str, ByParty],
    solved: bool,
    trades: Collection[str],
) -> pd.DataFrame:
    """`winners` and their `fresh` figures are by role, and `trades` are some of those roles."""
    family = search.family
    best, found = fresh[said.BEST], fresh[said.BEST][family.party.name]
    plays = {role: play for role, play in winners.items() if play}
    doing = {role: {part.do for part, _ in family.done(play)} for role, play in plays.items()}
    near = {role for role in doing if not search.beats(best, fresh[role], said.NEAR)}
    # A table that will not eat half rations still has a best play.
    sound = near | {said.FULL} if wants.verdict(fresh[said.FULL]) != BROKEN else near
    gathered = sum(each.mean for m, each in found.items() if column_of(m).measures == "food")
    rows = []
    for name in (name for name in family.scenario.rules.activities if name in family.searched):
        food = estimate_of(found, f"food_{name}").mean
        share = food / gathered if food else 0.0
        verdict, why = said.USELESS, ""
        if name in family.impossible:
            verdict, why = said.IMPOSSIBLE, family.impossible[name]
        elif name in doing[said.BEST]:
            rival = said.without(name)
            verdict = said.USEFUL if search.beats(best, fresh[rival]) else said.REPLACEABLE
            if share >= _CROWDING and rival not in near and set(family.sources) - {name}:
                verdict = said.DOMINANT
        elif any(name in doing[role] for role in trades):
            verdict = said.TRADE
        elif not solved:
            verdict = said.UNJUDGED
        elif any(name in doing[role] for role in sound):
            verdict = said.SECOND
        hours = estimate_of(found, f"hours_{name}").mean
        rows.append((name, verdict, why, hours, food, share))
    return pd.DataFrame(rows, columns=["activity", "verdict", "why", "hours", "food", "share"])
