"""Who died of what, and who won, in some rows of a `runs` table."""

from collections.abc import Container, Sequence

import numpy as np
import pandas as pd
from numpy import ndarray

from hardtack.day.columns import DEATHS_BY, Column
from hardtack.language.words import qualified
from hardtack.results.metrics import FIRST


def built_in(names: Container[str], name: str) -> str:
    """What some columns or metrics call a built-in one, which gives way to a record's name."""
    return qualified(name) if qualified(name) in names else name


def deaths_by_cause(runs: pd.DataFrame) -> dict[str, int]:
    """How many died of each cause that killed anyone, the deadliest first."""
    counts = {
        name.removeprefix(DEATHS_BY): int(runs[name].sum())
        for name in runs.columns
        # A `[record]` may have such a name too, but is never a column of integers.
        if name.startswith(DEATHS_BY) and runs[name].dtype.kind == "i"
    }
    return {cause: n for cause, n in sorted(counts.items(), key=lambda each: -each[1]) if n}


def times_of_death(runs: pd.DataFrame, columns: Sequence[Column]) -> ndarray:
    """For each run, the `TimeOfDay` of its causes of death. If they differ, it is the march."""
    times = np.full(len(runs), "", object)
    for column in columns:
        if column.measures == "deaths" and column.of and column.name in runs:
            died = runs[column.name].to_numpy() > 0
            is_alike = np.isin(times[died], ["", column.strikes])
            times[died] = np.where(is_alike, column.strikes, "on the march")
    return np.where(times == "", "after the march", times)


def wins(runs: pd.DataFrame) -> dict[str, int]:
    """How many runs each party won, the best first. Empty unless the runs are of a race."""
    first = built_in(runs, FIRST)
    if first not in runs or runs[first].dtype != bool or runs["party"].iloc[:2].nunique() < 2:
        return {}
    counts = runs.loc[runs[first], "party"].value_counts(sort=False)
    return counts.sort_values(ascending=False, kind="stable").to_dict()
