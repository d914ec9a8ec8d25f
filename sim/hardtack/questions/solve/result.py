"""The result of `solve`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import pandas as pd

from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.judged import ENDLESS, Judged, SavedWant
from hardtack.results import endings
from hardtack.results.conditions import BROKEN, Condition
from hardtack.results.metrics import DEATH
from hardtack.results.phrases import listing
from hardtack.results.wording import (
    Fact,
    fact,
    opening,
    value_text,
    values_text,
    wanted,
)


@dataclass(kw_only=True, repr=False, eq=False)
class SolveData(Judged):
    """The value of a setting that meets a wish, and how the others fare."""

    kind = "solve"

    table: pd.DataFrame
    """As a sweep's, with `meets` and the interval's `verdict`. Clear cases have fewer `runs`."""
    fresh: pd.DataFrame
    """The same for the answer and its neighbours on fresh dice. `meets` is as in `table`."""
    key: str
    wants: list[SavedWant]
    """Each condition, once for each party that it is about."""
    value: TomlValue | None
    """The answer: a value that holds on fresh dice too, or is beside a jump. None if none is."""
    nearest: TomlValue
    """The answer, or else the value that comes closest."""
    ranges: list[list[TomlValue]]
    """The first and last value of each stretch that works."""
    jumps: list[list[TomlValue]]
    """For `=`, each pair of neighbours between which the metric jumps past the figure."""
    confirmed: str | None
    """What fresh dice say of the answer or its jump: "holds", "too close to call" or "broken"."""
    safe_value: TomlValue | None
    """`value`, if its whole interval holds on fresh dice."""
    fresh_seed: int
    edge: TomlValue | None = None
    """The first value that worked on the dice of the search, perhaps by luck."""
    barred: list[TomlValue] = field(default_factory=list)
    """The values whose figures meet the wants, but at which too many runs end badly."""
    endless: list[str] = field(default_factory=list)
    """The parties that arrive at no value, so that their figures stop at `max_days`."""
    max_days: int | None = None
    """The limit that runs were given, if the default was too short for the route."""
    overrides: TomlTable = field(default_factory=dict)
    """The key paths that set `nearest`, for `hardtack.load`."""

    @property
    def lead(self) -> TomlValue:
        """The value to show. It differs from `nearest` only in a result saved by version 0.1.0."""
        return self.nearest if self.safe_value is None else self.safe_value

    @property
    def ok(self) -> bool:
        refuted = self.confirmed == BROKEN and self.safe_value is None
        return self.value is not None and not refuted

    @property
    def values(self) -> list[TomlValue]:
        """Every value that was tried, in order."""
        return self.table[self.key].drop_duplicates().tolist()

    @property
    def working(self) -> list[TomlValue]:
        """The values in `ranges`."""
        values = self.values
        return [v for a, b in self.ranges for v in values[values.index(a) : values.index(b) + 1]]

    @property
    def numeric(self) -> bool:
        return self.table[self.key].dtype.kind in "if"

    @property
    def exact(self) -> bool:
        return self.wants[0]["sign"] == "="

    @property
    def bracket(self) -> list[TomlValue] | None:
        """The jump that the answer lies beside, if no value hits the figure."""
        return None if self.ranges else next((j for j in self.jumps if self.value in j), None)

    @property
    def conditions(self) -> list[Condition]:
        """The wants, once for each party that they are about."""
        return [self.condition(want) for want in self.wants]

    @property
    def wish(self) -> str:
        """The wants in words."""
        said = []
        for wants in grouped(self.wants, lambda want: want["text"]).values():
            party = self._name(str(wants[0]["party"])) if len(wants) == 1 else "each party"
            said.append((party, wanted(self.condition(wants[0]))))
        by_party = grouped(said, lambda each: each[0]).items()
        return listing([self.about.voice(p)(*(f for _, f in own)) for p, own in by_party])

    @property
    def answer(self) -> list[str]:
        if self.value is None:
            return self._only_barred() if self.barred else self._failed()
        return self._figure_found() if self.exact else self._limits_met()

    def _limits_met(self) -> list[str]:
        working = partial(values_text, self.working, self.values, True, self.about.calendar)
        first = f"{self._set(working(range_lead='anything from '))}, and {self.wish}"
        if self.safe_value is None:
            first += ", though that is too close to call"
        elif len(self.working) == len(self.values) > 1:
            first = f"at every value of {self.phrase(self.key)} tried, {working()}, {self.wish}"
        beyond = [f"at {value_text(value)}, {self._faults(value)}" for value in self.beyond]
        return opening(first, ["; ".join(beyond), *beyond[:1]], self._price())

    def _figure_found(self) -> list[str]:
        first, sides = self._set(value_text(self.lead)), self.bracket
        if sides:
            first += f" to come nearest, as no value hits {wanted(self.conditions[0]).figure}"
        else:
            first += f", and {self._figures(self.lead)}"
            at = self.values.index(self.lead)
            sides = [v for v in self.values[max(at - 1, 0) : at + 2] if v != self.lead]
        if self.confirmed == BROKEN:
            first += ", though fresh dice do not bear that out"
        beside = "; ".join(f"at {value_text(value)}, {self._figures(value)}" for value in sides)
        return opening(first, beside, self._price())

    def _failed(self) -> list[str]:
        tried = self._span if self.numeric else "that was tried"
        first = f"no value of {self.phrase(self.key)} {tried} gives what you want"
        closest, faults = f"the closest is {value_text(self.nearest)}", self._faults(self.nearest)
        if self._is_idle:
            closest = f"it makes no difference, as at every value {faults}"
        elif faults:
            closest += f", where {faults}{' on fresh dice' if self.edge is not None else ''}"
        return opening([f"{first} ({self.wish})", first], closest)

    def _only_barred(self) -> list[str]:
        """Some values meet the wants, and only the rule for bad endings stands in their way."""
        at = self.nearest if self.nearest in self.barred else self.barred[0]
        toll = self._toll(at) or "too many runs end badly"
        if any(self._toll(value) != toll for value in (self.barred[0], self.barred[-1])):
            toll = f"at {value_text(at)}, {toll}"
        where = self.set_to(self.key, self.barred, self.values)
        first = [f"with {where}, {met}, but {toll}" for met in (self.wish, "you get what you want")]
        closest = ""
        if at != self.nearest and (faults := self._faults(self.nearest)):
            closest = (
                f"of the safer values, the closest is {value_text(self.nearest)}, where {faults}"
            )
            if self.edge is not None:
                closest += " on fresh dice"
        return opening(first, [closest, ""])

    @property
    def how_to_allow(self) -> str:
        """The sentence that says how to let in some of `barred`, if there are any."""
        barred = self.table[self.table[self.key].isin(self.barred)]
        advice = (
            endings.how_to_allow(own, self.limits.get(str(party), {}))
            for party, own in barred.groupby("party")
        )
        return next(filter(None, advice), "")

    @property
    def _is_idle(self) -> bool:
        """Whether all values with as many runs gave the same figures."""
        metrics = [name for name in self.table if f"{name}_low" in self.table]
        kinds = self.table.groupby(["party", "runs"])[metrics].nunique(dropna=False)
        return len(self.values) > 2 and self.edge is None and bool((kinds == 1).all(axis=None))

    @property
    def _span(self) -> str:
        return f"from {value_text(self.values[0])} to {value_text(self.values[-1])}"

    def _set(self, values: str) -> str:
        days = f" and the days allowed to {self.max_days:,}" if self.max_days else ""
        return f"set {self.phrase(self.key)} to {values}{days}"

    @property
    def beyond(self) -> list[TomlValue]:
        """On each side of the answer, the nearest value that fails."""
        if self.value is None or self.exact:
            return []
        values, working = self.values, set(self.working)
        at = values.index(self.lead)
        sides = reversed(values[:at]), values[at + 1 :]
        failing = ((v for v in side if v not in working and self._faults(v)) for side in sides)
        return [value for side in failing for value in islice(side, 1)]

    def _price(self) -> list[str]:
        """What else comes with the answer, and a shorter form that has only the bad endings."""
        at, rows = f"at {value_text(self.lead)}", self._rows(self.lead)
        toll = self._toll(self.lead)
        if self.endless:
            return [f"{ENDLESS}; {at}, {toll}" if toll else ENDLESS]
        if toll:
            return [f"even {at}, {toll}"]
        party = max(rows, key=lambda party: rows[party]["days"])
        told = {want["metric"] for want in self.wants}
        facts = [] if told & {"days", "days_to_arrive"} else [self.length(rows[party])]
        dead = any(row[DEATH] for row in rows.values())
        said = [
            self.say(rows[party], facts, self._name(party)),
            f"{'hardly anyone' if dead else 'nobody'} dies",
        ]
        return [f"{at}, {listing([*filter(None, said)])}", ""]

    def _name(self, party: str) -> str:
        return party if self.table["party"].nunique() > 1 else ""

    def _rows(self, value: object) -> dict[str, pd.Series]:
        """Each party's figures at a value: on fresh dice, if it was run again."""
        table = self.fresh if value in self.fresh[self.key].tolist() else self.table
        return dict(table[table[self.key] == value].set_index("party").iterrows())

    def _said(self, value: object, facts: Callable[[str, pd.Series], list[Fact]]) -> str:
        """Some facts about a value, for the first two parties that have any."""
        found = ((party, row, facts(party, row)) for party, row in self._rows(value).items())
        said = [self.say(row, own, self._name(party)) for party, row, own in found if own]
        return listing(said[:2])

    def _faults(self, value: object) -> str:
        return self._said(value, lambda party, row: self.faults(row, party, self.conditions))

    def _toll(self, value: object) -> str:
        return self._said(value, lambda party, row: endings.toll(row, party in self.endless))

    def _figures(self, value: object) -> str:
        (want,) = self.conditions
        row = self._rows(value)[str(want.metric.party)]
        found = fact(want.metric.name, row.get(endings.reading(want, row), 0.0))
        return self.say(row, [found], self._name(str(want.metric.party)))
