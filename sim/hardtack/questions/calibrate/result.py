"""The result of `calibrate`."""

import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import pandas as pd

from hardtack.day.columns import Column
from hardtack.files.food import FOOD
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.results import formats
from hardtack.results.labels import Declared, is_share, words
from hardtack.results.phrases import about_percent, amount, listing
from hardtack.results.result import Result
from hardtack.results.wording import Fact, opening, rough, some, value_text

SHARES = ("pace_share", "p_nothing")
"""The columns of `odds` that go from 0 to 1."""


class _OddsWords(NamedTuple):
    heading: str
    clause: str


_ODDS = {
    "pace_share": _OddsWords("share of full pace", "{party} keeps up {n} of full pace"),
    "sustainable_distance": _OddsWords("{unit} a day", "{party} keeps up {n} {unit} a day"),
    "mean": _OddsWords("{food} a day", "the best worker gets {n} {food} a day"),
    "p_nothing": _OddsWords("days with nothing", "the best worker gets nothing on {n} of days"),
    "per_hour": _OddsWords("{food} an hour", "the best worker gets {n} {food} an hour"),
    "hours": _OddsWords("hours a day", "the best worker takes {n} hours a day"),
}
"""The columns of `odds` that can be wanted."""
_MOST_NAMED = 4
_STARVED = Declared(Column("starved", "starving", FOOD, "rate"))
MOST_STARVING = 0.05
"""An answer tells of an entry that meets its pace, if more of its runs than this starve."""


BARRED_AT_ALL, BARRED_THERE, BARRED_WHERE_MET = BARRED = (
    "too many runs end badly at every value",
    "too many runs end badly at that value",
    "too many runs end badly at the values that give it",
)
"""The reasons for a miss, in the column `why`, that come of the rule for bad endings."""


class VariedTable(TypedDict):
    """One of the tables that were varied. Its keys are as the fields of `CalibrateData`."""

    key: str
    value: TomlValue
    under: str
    moved: bool


@dataclass(kw_only=True, repr=False, eq=False)
class CalibrateData(Result):
    """A table, filled in to give what was wanted."""

    kind = "calibrate"

    table: pd.DataFrame
    """A row for each entry that has a want, party and metric: `value`, `wanted`, `got`, `met`."""
    whole: pd.DataFrame
    """Every entry's value as text, with those that stay as they were, and its table's `key`."""
    key: str
    by: list[str]
    value: TomlValue
    """The whole new value, to set at `key`."""
    fresh_seed: int
    under: str = ""
    """The pack under whose name the scenario sets the value, if it does."""
    moved: bool = False
    """Whether each `value` in the table is added to its entry or multiplies it."""
    caution: str = ""
    """What must be said of runs that end badly."""
    max_days: int | None = None
    """The limit that runs were given, if the default was too short for the route."""
    others: list[VariedTable] = field(default_factory=list)
    """Any further tables that were varied."""

    @property
    def varied(self) -> list[VariedTable]:
        first = VariedTable(key=self.key, value=self.value, under=self.under, moved=self.moved)
        return [first, *self.others]

    @property
    def names(self) -> list[str]:
        """The tables' names in words."""
        return [words(each["key"].removeprefix("values.")) for each in self.varied]

    @property
    def starving(self) -> pd.DataFrame:
        """The rows that meet a pace, and yet starve the party on its trip; the worst first."""
        table = self.table.assign(starved=self.table.get("starved", 0.0))
        return table[table["starved"] > MOST_STARVING].sort_values("starved", ascending=False)

    @property
    def ok(self) -> bool:
        return bool(self.table["met"].all())

    @property
    def answer(self) -> list[str]:
        table, name = self.table, listing(self.names)
        is_moved = any(each["moved"] for each in self.varied)
        is_met = (
            table.groupby(self.by)["met"].transform("all") if self.by else [self.ok] * len(table)
        )
        met, missed = rows_of(table[is_met]), rows_of(table[~table["met"]])
        entries = {entry_name(row): row for row in met}
        count = len({entry_name(row) for row in rows_of(table)})
        days = f", with {self.max_days:,} days allowed" if self.max_days else ""
        share = f"all {count}" if self.ok else f"{len(entries)} of {count}"
        gives = "tables below give" if self.others else "table below gives"
        first = [f"the {name} {gives} what you want in {share} entries{days}"]
        if not met:
            first = [f"no {name} that {'were' if self.others else 'was'} tried"]
            first[0] += f" {'give' if self.others else 'gives'} what you want"
        elif len(entries) * len(self.varied) <= _MOST_NAMED and not is_moved:
            values = [f"{_values(row)} in {entry}" for entry, row in entries.items()]
            got = self._got(met[0]) if len(met) == 1 else "you get what you want there"
            first.insert(0, f"set {name} to {listing(values)}{days}, and {got}")
        caution = self.caution.removesuffix(".")
        warnings = ["; ".join(filter(None, [each, caution])) for each in self._starves()]
        return opening(first, self._misses(missed), warnings or caution)

    def _starves(self) -> list[str]:
        """The entry that starves most in spite of its pace, with and without the others' names."""
        rows = rows_of(self.starving)
        if not rows:
            return []
        party = rows[0]["party"] if self.table["party"].nunique() > 1 else ""
        share = Fact(_STARVED, about_percent(rows[0]["starved"]))
        worst, *others = dict.fromkeys(map(entry_name, rows))
        said = f"{worst} meets its pace, but on this trip {self.about.voice(party)(share)} there"
        return [f"{said}; too many starve in {some(others, 2)} as well", said] if others else [said]

    def _misses(self, missed: list[pd.Series]) -> list[str]:
        """The worst miss and its reason, with and without the names of the others."""
        if not missed:
            return []
        row = max(missed, key=lambda row: abs(row["got"] - row["wanted"]))
        said = f"in {entry_name(row)}, {row['why']}"
        if not pd.isna(row["got"]):
            wanted = figure_of(self.about.marked(row["metric"]), row["wanted"])
            said = f"in {entry_name(row)} {at_values(row)}, {self._got(row)} rather than {wanted}"
            said += f", and {row['why']}"
        others = [
            name for name in dict.fromkeys(map(entry_name, missed)) if name != entry_name(row)
        ]
        return [f"{said}; it also misses in {some(others, 2)}", said] if others else [said]

    def _got(self, row: pd.Series) -> str:
        metric = self.about.marked(row["metric"])
        party = row["party"] if self.table["party"].nunique() > 1 else ""
        found = figure_of(metric, row["got"])
        if odds := _ODDS.get(metric.rpartition(".")[2]):
            return self._filled(odds.clause, party=party or "the party", n=found)
        return self.about.voice(party)(Fact(metric, found))

    def _filled(self, pattern: str, **more: str) -> str:
        about = self.about
        return about.glossary.format(pattern, food=about.food, **more)

    def heading(self, metric: str) -> str:
        """What is wanted, in words."""
        activity, _, name = metric.rpartition(".")
        if name not in _ODDS:
            return super().heading(metric)
        heading = self._filled(_ODDS[name].heading)
        return f"{words(activity)}: {heading}" if activity else heading

    @property
    def toml(self) -> str:
        """The whole new values, to paste into a scenario or pack."""
        sections: dict[tuple[str, ...], TomlTable] = {}
        names = [each["key"].removeprefix("values.") for each in self.varied]
        for name, each in zip(names, self.varied, strict=True):
            head = ("under", each["under"], "values") if each["under"] else ("values",)
            if isinstance(each["value"], dict):
                sections[*head, name] = each["value"]
            else:
                sections.setdefault(head, {})[name] = each["value"]
        texts = [
            "\n".join([f"[{'.'.join(map(_key, head))}]", *(_pair(*each) for each in pairs.items())])
            for head, pairs in sections.items()
        ]
        return (
            f"# In place of any {listing(names, 'or')} that the file has.\n"
            + "\n\n".join(texts)
            + "\n"
        )

    def _whole(self, table: int) -> pd.DataFrame:
        if "key" not in self.whole:  # as saved by version 0.2.0
            return self.whole
        own = self.whole[self.whole["key"] == self.varied[table]["key"]].dropna(axis=1, how="all")
        return own[[name for name in ("terrain", "season", "value") if name in own]]

    def for_the_book(self, table: int = 0) -> pd.DataFrame:
        """One of the tables, with terrains down and seasons across."""
        whole = self._whole(table).reset_index(drop=True)
        if not {"terrain", "season"} <= {*whole}:
            return whole.rename(columns={"value": self.names[table]})
        down, across = whole["terrain"].unique(), whole["season"].unique()
        wide = whole.pivot(index="terrain", columns="season", values="value")
        return wide.loc[down, across].fillna("").rename_axis(columns=None).reset_index()

    @property
    def markdown(self) -> str:
        parts = []
        for table, name in enumerate(self.names):
            by = [*self._whole(table)][:-1]
            title = name.capitalize() + (f" by {listing(by)}" if by else "")
            parts.append(f"## {title}\n\n{formats.markdown(self.for_the_book(table))}\n")
        notes = [" ".join(line.split()) for line in [*self.answer, *self.about.footer]]
        sources = formats.markdown(pd.DataFrame({"what these figures rest on": notes}))
        return f"{''.join(parts)}## Sources\n\n{sources}"

    @property
    def documents(self) -> dict[str, str]:
        return {"values.toml": self.toml, "table.md": self.markdown}


def rows_of(table: pd.DataFrame) -> list[pd.Series]:
    return [row for _, row in table.iterrows()]


def figure_of(metric: str, value: float) -> str:
    """A figure of a metric, or of a column of `odds`."""
    if (name := metric.rpartition(".")[2]) in _ODDS:
        return about_percent(value) if name in SHARES else amount(value)
    return rough(metric, value) if is_share(metric) else amount(value)


def setting_columns(table: int) -> tuple[str, str]:
    """The columns with the value chosen for one of the varied tables, and with what it was."""
    return (f"value_{table + 1}", f"was_{table + 1}") if table else ("value", "was")


def chosen_values(row: pd.Series) -> list[object]:
    return [value for name, value in row.items() if name.partition("_")[0] == "value"]


def _values(row: pd.Series) -> str:
    return " with ".join(map(value_text, chosen_values(row)))


def at_values(row: pd.Series) -> str:
    """Such as "at 14", or "at 14 with 1d6"."""
    return "as it is" if any(map(pd.isna, chosen_values(row))) else f"at {_values(row)}"


def entry_name(row: pd.Series) -> str:
    """Such as "woods in fall"."""
    return " in ".join(words(row[each]) for each in ("terrain", "season") if each in row) or "all"


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(*each) for each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key)


def _pair(key: str, value: object) -> str:
    return f"{_key(key)} = {_inline(value)}"
