"""The result of `solve`."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pandas as pd

from hardtack.display.page import setting
from hardtack.results import endings
from hardtack.results.labels import is_share
from hardtack.results.phrases import estimate_in, figure, listing
from hardtack.results.result import Result


@dataclass(kw_only=True, repr=False, eq=False)
class SolveData(Result):
    """The value of a setting that meets a wish, and how the others fare."""

    kind = "solve"

    table: pd.DataFrame
    """As a sweep's, with `meets` and the interval's `verdict`. Clear cases have fewer `runs`."""
    fresh: pd.DataFrame
    """The same for the answer and its neighbours on fresh dice. `meets` is as in `table`."""
    key: str
    wants: list[dict[str, Any]]
    """Each condition for each party: its `text`, `party`, `metric`, `sign` and `bound`."""
    value: Any
    """The answer: a value that holds on fresh dice too, or is beside a jump. None if none is."""
    nearest: Any
    """The answer, or else the value that comes closest."""
    ranges: list[list[Any]]
    """The first and last value of each stretch that works."""
    jumps: list[list[Any]]
    """For `=`, each pair of neighbours between which the metric jumps past the figure."""
    confirmed: str | None
    """What fresh dice say of the answer or its jump: "holds", "too close to call" or "broken"."""
    safe_value: Any
    """`value`, if its whole interval holds on fresh dice."""
    fresh_seed: int
    edge: Any = None
    """The first value that worked on the dice of the search, perhaps by luck."""
    barred: list[Any] = field(default_factory=list)
    """The values whose figures meet the wants, but only with the help of runs cut short."""
    endless: list[str] = field(default_factory=list)
    """The parties that arrive at no value, so that their figures stop at `max_days`."""
    max_days: int | None = None
    """The limit that runs were given, if the default was too short for the route."""

    @property
    def lead(self) -> Any:
        """The value to show. It differs from `value` only in a result saved by version 0.1.0."""
        return self.value if self.safe_value is None else self.safe_value

    @property
    def ok(self) -> bool:
        refuted = self.confirmed == "broken" and self.safe_value is None
        return self.value is not None and not refuted

    @property
    def values(self) -> list[Any]:
        """Every value that was tried, in order."""
        return self.table[self.key].drop_duplicates().tolist()

    @property
    def working(self) -> list[Any]:
        """The values in `ranges`."""
        values = self.values
        return [v for a, b in self.ranges for v in values[values.index(a) : values.index(b) + 1]]

    @property
    def numeric(self) -> bool:
        return self.table[self.key].dtype.kind in "if"

    @property
    def wish(self) -> str:
        return listing(list(dict.fromkeys(want["text"] for want in self.wants)))

    @property
    def bracket(self) -> list[Any] | None:
        """The jump that the answer lies beside, if no value hits the figure."""
        return None if self.ranges else next((j for j in self.jumps if self.value in j), None)

    @property
    def answer(self) -> list[str]:
        if self.value is None:
            first, *rest = self._failed()
        else:
            first, *rest = self._jumped(*self.bracket) if self.bracket else self._reached()
        lines = [f"{self.caution} {first}".strip(), *rest, self._barred()]
        return [line for line in lines if line]

    @property
    def caution(self) -> str:
        """What to know first about runs that are cut short, if anything."""
        at = self.nearest if self.value is None else self.lead
        rows = self.fresh[self.fresh[self.key] == at].set_index("party")
        said = [endings.more_days(self.max_days)]
        for party in dict.fromkeys(w["party"] for w in self.wants if w["party"] in rows.index):
            where = f"At {setting(at)}" + f", for {party}" * (len(rows) > 1)
            metrics = [want["metric"] for want in self.wants if want["party"] == party]
            said.append(endings.caution(where, rows.loc[party], metrics, party in self.endless))
        return " ".join(filter(None, dict.fromkeys(said)))

    def _failed(self) -> list[str]:
        first, last = (setting(self.values[n]) for n in (0, -1))
        among = f"from {first} to {last}" if self.numeric else "among those given"
        closest = f"The closest is {setting(self.nearest)}, where {self._at(self.nearest)}"
        if self.edge is not None:
            return [
                f"No value of {self.key} {among} gives {self.wish} on fresh dice too.",
                f"{closest}, but on fresh dice {self._at(self.nearest, self.fresh)}.",
            ]
        but = ", except by cutting runs short" * bool(self.barred)
        return [f"No value of {self.key} {among} gives {self.wish}{but}.", f"{closest}."]

    def _barred(self) -> str:
        if not self.barred:
            return ""
        rows = self.table[self.table[self.key].isin(self.barred)]
        cuts = [endings.verb(c) for c in endings.CUTS if c in rows and rows[c].any()]
        blocks = groupby(self.values, self.barred.__contains__)
        stretches = [list(block) for barred, block in blocks if barred]
        said = _stretches(stretches) if self.numeric else listing([*map(setting, self.barred)])
        return f"Not counted: {said}, where runs that {listing(cuts, 'or')} flatter the figures."

    @property
    def exact(self) -> bool:
        return self.wants[0]["sign"] == "="

    @property
    def jump(self) -> str:
        """Such as "starved jumps past 10%"."""
        metric, bound = self.wants[0]["metric"], self.wants[0]["bound"]
        return (
            f"{metric} jumps past {f'{bound * 100:.12g}%' if is_share(metric) else setting(bound)}"
        )

    def _reached(self) -> list[str]:
        return [self._found(), self._beside(), self._rest(), self._other_jumps(), self._fresh()]

    def _jumped(self, low: Any, high: Any) -> list[str]:
        def ends(table: pd.DataFrame) -> str:
            return " and ".join(f"{self._at(v, table)} at {setting(v)}" for v in (low, high))

        verdict = {"holds": "confirms the jump", "broken": "does not bear the jump out"}.get(
            str(self.confirmed), "leaves the place of the jump too close to call"
        )
        return [
            f"No value of {self.key} that was tried gives {self.wish}: {self.jump} between "
            f"{setting(low)} and {setting(high)}. The nearer is {setting(self.value)}.",
            f"On either side, {ends(self.table)}.",
            self._other_jumps(),
            f"On fresh dice, {ends(self.fresh)}, which {verdict}.",
        ]

    def _other_jumps(self) -> str:
        others = (map(setting, jump) for jump in self.jumps if jump != self.bracket)
        said = [f"between {a} and {b}" for a, b in others]
        return f"Elsewhere, {self.jump} {listing(said)}." if said else ""

    def _at(self, value: Any, table: pd.DataFrame | None = None, interval: bool = True) -> str:
        """Such as "starved is 4.9% (4.5% to 5.3%)"."""
        table = self.table if table is None else table
        rows, said = table[table[self.key] == value].set_index("party"), []
        for party, metric in dict.fromkeys((w["party"], w["metric"]) for w in self.wants):
            if party in rows.index:
                row = rows.loc[party]
                shown = estimate_in(row, metric) if interval else figure(metric, row[metric])
                said.append(f"{f'{party}.' * (len(rows) > 1)}{metric} is {shown}")
        return listing(said)

    def _found(self) -> str:
        answer = f"{self.key} = {setting(self.lead)}"
        if self.exact:
            return f"{answer} comes closest to {self.wish}: {self._at(self.lead)}."
        found = f"{self._at(self.lead, self.fresh)} on fresh dice"
        if self.safe_value is None:
            return f"{answer} seems to give {self.wish}, but it is too close to call: {found}."
        return f"{answer} gives {self.wish}: {found}."

    def _beside(self) -> str:
        values = self.values
        at = values.index(self.lead)
        beside = [values[n] for n in (at - 1, at + 1) if self.numeric and 0 <= n < len(values)]
        again = [] if self.exact else self.fresh[self.key].tolist()
        figures = (self._at(v, self.fresh if v in again else None, interval=False) for v in beside)
        return " ".join(f"At {setting(v)}, {at}." for v, at in zip(beside, figures, strict=True))

    def _rest(self) -> str:
        working = self.working
        if len(working) == len(self.values) > 1:
            return "Every value that was tried works."
        if len(working) == 1:
            return "" if self.exact else "No other value works."
        if not self.numeric:
            return f"These work: {listing([setting(value) for value in working])}."
        said = _stretches(self.ranges)
        if self.exact:
            return f"The interval includes that figure at {said}."
        gaps = ", but not those in between" * (len(self.ranges) > 1)
        stretches = self.table.groupby(self.table["meets"].diff().ne(False).cumsum())["verdict"]
        if gaps and stretches.agg(lambda each: each.eq("too close to call").all()).any():
            gaps += ". Some of these lie so near the limit that other dice could move them"
        return f"The values that work are {said}{gaps}."

    def _fresh(self) -> str:
        if not self.exact:
            passed_over = self.value if self.edge is None else self.edge
            if passed_over == self.lead:
                return ""
            return (
                f"{setting(passed_over)} passed on the dice of the search, but is not safe: on "
                f"fresh dice, {self._at(passed_over, self.fresh)}."
            )
        found = f"On fresh dice, {self._at(self.value, self.fresh)}"
        if self.confirmed == "holds":
            return f"{found}, an interval that includes the figure."
        if self.confirmed != "broken":
            return f"{found}, which misses the figure, though it is still reached or passed nearby."
        return f"{found}, which does not bear it out."


def _stretches(stretches: list[list[Any]]) -> str:
    """Such as "3 and 8 to 12"."""
    ends = (dict.fromkeys((setting(each[0]), setting(each[-1]))) for each in stretches)
    return listing([" to ".join(each) for each in ends])
