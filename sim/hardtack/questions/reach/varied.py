"""The reaches of several variants of a scenario, as one result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import pandas as pd

from hardtack.files.scenario import Scenario
from hardtack.questions.reach.result import Variant
from hardtack.questions.reach.view import ReachResult
from hardtack.questions.shared.about import combined
from hardtack.questions.shared.trails import distinct_grounds
from hardtack.results.tables import key_column


def joined(
    found: Sequence[ReachResult], settings: Sequence[Mapping[str, object]], scenario: Scenario
) -> ReachResult:
    """The tables end to end. Ground that several variants share is kept once."""
    shown = pd.DataFrame({key: key_column([own[key] for own in settings]) for key in settings[0]})
    numbers, nodes, steps = distinct_grounds([(each.nodes, each.steps) for each in found])
    variants, tables, marks = [], [], []
    for number, (each, own) in enumerate(zip(found, shown.to_dict("records"), strict=True), 1):
        variants.append(
            Variant(
                settings=own,
                ground=numbers[number - 1],
                home=each.home,
                home_name=each.home_name,
                cut_off=each.cut_off,
            )
        )
        tables.append(_headed(each.table, {"variant": number, **own}))
        if each.marks is not None:
            marks.append(_headed(each.marks, {"variant": number, **own}))
    return replace(
        found[0],
        about=reduce(combined, (each.about for each in found)),
        scenario=scenario,
        variants=variants,
        steady=[name for name in found[0].steady if all(name in each.steady for each in found)],
        table=pd.concat(tables, ignore_index=True),
        marks=pd.concat(marks, ignore_index=True) if marks else None,
        nodes=nodes,
        steps=steps,
    )


def _headed(table: pd.DataFrame, keys: Mapping[str, object]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(keys, index=table.index), table], axis=1)
