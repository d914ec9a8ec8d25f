"""The result of `rules` for one pack."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

WATCHED, RELIEF = 120, 10
"""The days for which a hungry traveller is watched, and from which any penalty brings relief."""
BITES = ("first_penalty", "half_speed", "death", "days_to_recover")


@dataclass(frozen=True, repr=False, eq=False)
class RulebookData:
    """What a pack holds, and where each of its numbers comes from."""

    name: str
    title: str
    credits: list[str]
    values: pd.DataFrame
    """A row for each value: its `path` under `values`, `value`, `origin` and any `note`."""
    activities: pd.DataFrame
    """A row for each activity, with what it needs and the options of its orders."""
    keys: pd.DataFrame
    """A row for each skill, stat and further key that the pack gives members and parties."""
    hunger: pd.DataFrame
    """A row for each `diet`, with the typical day of each of BITES; NaN if it does not come."""

    def to_json(self) -> dict[str, Any]:
        tables = {
            name: table.astype(object).where(table.notna(), None).to_dict("records")
            for name, table in vars(self).items()
            if isinstance(table, pd.DataFrame)
        }
        return {"name": self.name, "title": self.title, "credits": self.credits, **tables}

    def __repr__(self) -> str:
        return "\n".join([f"{self.name}: {self.title}", self.values.to_string(), *self.credits])
