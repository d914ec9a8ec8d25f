"""How fast hunger and thirst bite under a pack, for one ordinary traveller on the march."""

from dataclasses import replace
from math import inf, nan

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.engine.probed import Probed
from hardtack.files.probe import Diet
from hardtack.files.scenario import Scenario
from hardtack.questions.rules.result import BITES, RELIEF, WATCHED
from hardtack.questions.shared.survey import ProbeGround

_RUNS, _PLENTY = 1001, 10_000
_DIETS = {"full rations": (1, 1), "half rations": (0.5, 1), "no food": (0, 1), "no water": (1, 0)}
"""The shares of a day's food and water."""


def bite(scenario: Scenario) -> pd.DataFrame:
    """A row for each diet, with typical days. NaN where most runs never come to it.

    It has no rows if the diet makes no difference, as when a script counts food in its own way.
    """
    # Which stock is the food can depend on which the party has.
    own = {name: _PLENTY for name in scenario.rules.stocks if ("stocks", name) in scenario.own}
    members = scenario.tables["party"][0]["members"]
    scenario = scenario.variant({"party": [{"members": members, **own}]})
    keys = [(diet, relieved) for diet in _DIETS for relieved in (False, True)]
    runs = Probed({key: _on_a_diet(scenario, *key) for key in keys}, _RUNS).play(keys)
    rows = []
    for diet in _DIETS:
        kept, fed = runs[diet, False], runs[diet, True]
        death = np.where(kept["perished"], kept["days"], 0)
        counts = ((fed["perished"] == 0) | (fed["recovery"] > 0)) & (fed["relief"] > 0)
        recovery = (fed["recovery"] - fed["relief"])[counts]
        days = [*map(_typical, (kept["penalty"], kept["slowed"], death))]
        rows.append([diet, *days, _typical(recovery) if days[0] > 0 else nan])
    table = pd.DataFrame(rows, columns=["diet", *BITES])
    return table if len(table.drop_duplicates([*BITES])) > 1 else table[:0]


def _on_a_diet(scenario: Scenario, diet: str, relieved: bool) -> Scenario:
    (food, water), gallons = _DIETS[diet], scenario.pack.party_key("gallons")
    party = {"members": scenario.tables["party"][0]["members"], scenario.food_key: _PLENTY}
    shares = {scenario.food: food}
    if water < 1:
        party[gallons], shares[gallons] = _PLENTY, water
    march = ProbeGround(scenario.review.terrains[0]).probe()
    probe = replace(march, diet=Diet(shares, RELIEF, relieved))
    return scenario.variant({"max_days": WATCHED, "party": [party]}).probed(probe)


def _typical(days: ndarray) -> float:
    """The median, where 0 or less stands for never."""
    ordered = np.sort(np.where(days > 0, days, inf))
    return float(day) if len(ordered) and (day := ordered[len(ordered) // 2]) < inf else nan
