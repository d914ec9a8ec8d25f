"""The result of `compare`."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from hardtack.day.columns import DAYS_SHORT
from hardtack.files.scenario_schema import Trip
from hardtack.results.endings import CUTS, NO_END, NOTABLE, cut_short, endless
from hardtack.results.metrics import SHORT_OF
from hardtack.results.paired import HIGHER, LIKE_ZERO, LOWER, SAME, UNCLEAR
from hardtack.results.phrases import change_with_interval, figure, listing, percent
from hardtack.results.result import Result

HEADLINES = (
    "arrived",
    "hungry",
    "starved",
    "lost_someone",
    "days",
    "rations_left",
    "animals_left",
    "first",
)
_ALSO_SHOWN = (*CUTS, "half_days", "starving_days", "peak_fatigue", "deaths", "gathered", "wasted")
_PARTLY = 0.1
"""An answer says so if this share of a difference comes from runs that are cut short."""
CUT_SHORT = "cut short"
"""The verdict on a clear difference that comes mostly from runs that die or time out."""


@dataclass(kw_only=True, repr=False, eq=False)
class CompareData(Result):
    """Each metric's difference from the baseline, for each variant."""

    kind = "compare"

    table: pd.DataFrame
    """A row for each variant, party and metric. `changed` is the share of runs that differ."""
    baseline: str
    """The name of the scenario that the others are set against."""
    metrics: list[str]
    """The metrics that were asked about, if any."""
    changes: dict[str, str] = field(default_factory=dict)
    """What each variant changes, in words."""

    @property
    def headlines(self) -> list[str]:
        """The metrics that the answer and the chart are about."""
        return self.metrics or self._usual

    @property
    def _usual(self) -> list[str]:
        rows, usual = self.table, list(HEADLINES)
        for metric in (m for m in rows["metric"].unique() if m.startswith(SHORT_OF)):
            # Where as many runs go short either way, what differs is for how long.
            tells = rows["verdict"][rows["metric"] == metric].isin((HIGHER, LOWER)).any()
            usual += [metric, *[DAYS_SHORT + metric.removeprefix(SHORT_OF)] * (not tells)]
        usual += ["cost"] * ("coins_left" in set(rows["metric"]))
        return [*usual, *self._stand_ins]

    @property
    def _stand_ins(self) -> list[str]:
        """The metrics that say what `days` cannot, when not every run arrives."""
        arrived = self.table[self.table["metric"] == "arrived"][["before", "after"]]
        if not arrived.any(axis=None):
            return ["distance"]
        return ["days_to_arrive"] * bool(arrived.to_numpy().min() <= 1 - NOTABLE)

    @property
    def shown(self) -> list[str]:
        """The metrics in the short table: not the ledgers of each activity, stock and event."""
        return [*self.metrics, *self._usual, *_ALSO_SHOWN]

    @property
    def answer(self) -> list[str]:
        lines = []
        several = self.table["party"].nunique() > 1
        for (variant, party), rows in self.table.groupby(["variant", "party"], sort=False):
            whose = f", for {party}" if several else ""
            runs = int(rows["runs"].max())
            heading = (
                f"From {self.baseline} to {variant}{whose}, over {runs:,} run{'s' * (runs > 1)}"
            )
            first, *rest = self._findings(heading, rows)
            lines += [f"{self._caution(str(variant), whose, rows)} {first}".strip(), *rest]
        # A variant with no name of its own is already called by what it changes.
        named = {name: said for name, said in self.changes.items() if said and "=" not in name}
        return lines + [f"What {name} changes: {said}." for name, said in named.items()]

    @property
    def key_paths(self) -> list[str]:
        """Those in the names of variants that are called by what they change."""
        found = re.findall(r"(?:^|, )([^=,]+)=", ", ".join([self.baseline, *self.changes]))
        return [path for path in found if path.partition(".")[0] in (*Trip.model_fields, "events")]

    def rows(self, part: pd.DataFrame) -> list[Any]:
        """Some rows of `table` as named tuples, with the names of records marked."""
        return [row._replace(metric=self.about.marked(row.metric)) for row in part.itertuples()]

    def _caution(self, variant: str, whose: str, rows: pd.DataFrame) -> str:
        sides = rows.set_index("metric")
        named = [(self.baseline, sides["before"]), (variant, sides["after"])]
        unending = endless(row for _, row in named)
        said = [f"with {name}, {cut}" for name, row in named if (cut := cut_short(row, unending))]
        told = f"Runs are cut short{whose}: {'; '.join(said)}." * bool(said)
        return f"{f'{NO_END}.' * unending} {told}".strip()

    def _findings(self, heading: str, rows: pd.DataFrame) -> list[str]:
        if not rows["changed"].any():
            return [f"{heading}: nothing changed in any run."]
        shown = rows[rows["metric"].isin(self.headlines)]
        moved = rows["verdict"].isin((HIGHER, LOWER))
        clear = [_moved(row) for row in self.rows(shown[moved[shown.index]])]
        subject = listing(self.metrics, "or") or "the main metrics"
        lines = [f"{heading}: {'; '.join(clear) or f'no clear change in {subject}'}."]
        cut = self.rows(shown[shown["verdict"] == CUT_SHORT])
        if unearned := [f"{row.metric} goes {_ends(row)}" for row in cut]:
            lines.append(f"Mostly or only because runs are cut short: {'; '.join(unearned)}.")
        unclear = shown[shown["verdict"] == UNCLEAR]
        # Its runs differ in whether they have it at all, which `arrived` tells.
        unclear = unclear[(unclear["metric"] != "days_to_arrive") | (unclear["difference"] != 0)]
        if said := [f"{row.metric} {_change(row)}" for row in self.rows(unclear)]:
            count = "One difference" if len(said) == 1 else "These differences"
            lines.append(f"{count} {LIKE_ZERO}: {'; '.join(said)}.")
        if self.metrics and (same := list(shown["metric"][shown["verdict"] == SAME])):
            lines.append(f"No run differs in {listing(same, 'or')}.")
        if not clear and moved.any():
            others = rows["metric"][moved]
            told = list(others[others.isin(self.shown)]) or list(others)
            lines.append(f"There is a change in {listing(told)}.")
        return lines


def _change(row: Any) -> str:
    return change_with_interval(row.metric, row.difference, row.low, row.high)


def _ends(row: Any) -> str:
    return f"from {figure(row.metric, row.before)} to {figure(row.metric, row.after)}"


def _moved(row: Any) -> str:
    way = "rises" if row.verdict == HIGHER else "falls"
    low, high = sorted((abs(row.low), abs(row.high)))
    size = change_with_interval(row.metric, abs(row.difference), low, high, sign="-")
    share = getattr(row, "from_cut_short", 0) / row.difference
    partly = f", {percent(share)} of that from runs cut short" * (share >= _PARTLY)
    return f"{row.metric} {way} by {size}, {_ends(row)}{partly}"
