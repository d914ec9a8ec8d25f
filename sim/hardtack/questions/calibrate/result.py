"""The result of `calibrate`."""

import json
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hardtack.display.page import setting
from hardtack.results import formats
from hardtack.results.phrases import figure, listing
from hardtack.results.result import Result

_MOST_NAMED = 8


@dataclass(kw_only=True, repr=False, eq=False)
class CalibrateData(Result):
    """A table, filled in to give what was wanted."""

    kind = "calibrate"

    table: pd.DataFrame
    """A row for each entry that has a want, party and metric: `value`, `wanted`, `got`, `met`."""
    whole: pd.DataFrame
    """Every entry's value as text, with those that stay as they were."""
    key: str
    by: list[str]
    value: Any
    """The whole new value, to set at `key`."""
    fresh_seed: int
    under: str = ""
    """The pack under whose name the scenario sets the value, if it does."""
    caution: str = ""
    """What must be said first, if runs are cut short."""

    @property
    def ok(self) -> bool:
        return bool(self.table["met"].all())

    @property
    def answer(self) -> list[str]:
        table, lines = self.table, [self.caution] * bool(self.caution)
        met = table.groupby(self.by)["met"].all() if self.by else pd.Series([self.ok])
        basis = "by exact odds" if table["exact"].all() else "on fresh dice"
        entries = "entry" if len(met) == 1 else "entries"
        lines.append(f"{met.sum()} of {len(met)} {entries} of {self.key} can be met, {basis}.")
        missed, several = table[~table["met"]].to_dict("records"), table["party"].nunique() > 1
        for row in missed[:_MOST_NAMED]:
            got, wanted = (figure(row["metric"], row[key]) for key in ("got", "wanted"))
            at = "As it is" if pd.isna(row["value"]) else f"At {setting(row['value'])}"
            gap = f"{at}, {row['metric']} is {got} against {wanted} wanted, and {row['why']}"
            said = row["why"].capitalize() if pd.isna(row["got"]) else gap
            lines.append(f"Cannot be met: {entry_name(row, several)}. {said}.")
        if missed[_MOST_NAMED:]:
            lines.append(f"The table shows {len(missed) - _MOST_NAMED} more that cannot be met.")
        return lines

    @property
    def toml(self) -> str:
        """The whole value, to paste into a scenario or pack."""
        name = self.key.removeprefix("values.")
        head, pairs = [*["under", self.under] * bool(self.under), "values"], {name: self.value}
        if isinstance(self.value, dict):
            head, pairs = [*head, name], self.value
        lines = [f"# In place of any {name} that the file has.", f"[{'.'.join(map(_key, head))}]"]
        return "\n".join([*lines, *(_pair(*each) for each in pairs.items()), ""])

    def for_the_book(self) -> pd.DataFrame:
        """Terrains down, and seasons across."""
        name = self.key.removeprefix("values.").replace("_", " ")
        if not {"terrain", "season"} <= {*self.whole}:
            return self.whole.rename(columns={"value": name})
        down, across = self.whole["terrain"].unique(), self.whole["season"].unique()
        wide = self.whole.pivot(index="terrain", columns="season", values="value")
        return wide.loc[down, across].fillna("").rename_axis(columns=None).reset_index()

    @property
    def markdown(self) -> str:
        title = self.key.removeprefix("values.").replace("_", " ").capitalize()
        notes = [" ".join(line.split()) for line in [*self.answer, *self.about.footer]]
        sources = formats.markdown(pd.DataFrame({"what these figures rest on": notes}))
        by = f" by {listing([*self.whole][:-1])}" * (self.whole.shape[1] > 1)
        return f"## {title}{by}\n\n{formats.markdown(self.for_the_book())}\n## Sources\n\n{sources}"

    @property
    def documents(self) -> dict[str, str]:
        return {"values.toml": self.toml, "table.md": self.markdown}


def entry_name(row: dict[str, Any], whose: bool) -> str:
    """Such as "woods in fall, for Scouts"."""
    where = " in ".join(row[each] for each in ("terrain", "season") if each in row) or "the value"
    return where + f", for {row['party']}" * whose


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(*each) for each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key)


def _pair(key: str, value: Any) -> str:
    return f"{_key(key)} = {_inline(value)}"
