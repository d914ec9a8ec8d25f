"""Who died of what, and who won, in some rows of a `runs` table."""

from collections.abc import Container

import pandas as pd

from hardtack.day.columns import DEATHS_BY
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


def wins(runs: pd.DataFrame) -> dict[str, int]:
    """How many runs each party won, the best first. Empty unless the runs are of a race."""
    first = built_in(runs, FIRST)
    if first not in runs or runs[first].dtype != bool or runs["party"].iloc[:2].nunique() < 2:
        return {}
    counts = runs.loc[runs[first], "party"].value_counts(sort=False)
    return counts.sort_values(ascending=False, kind="stable").to_dict()
