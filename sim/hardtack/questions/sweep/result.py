"""The result of `sweep`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from hardtack.day.columns import Column
from hardtack.questions.shared.judged import ENDLESS, Judged
from hardtack.results import endings
from hardtack.results.conditions import Condition
from hardtack.results.endings import Rule
from hardtack.results.labels import duration, is_share, measure_of, prominent
from hardtack.results.metrics import DEATH, LESS, MORE, TIME_OUT, Prominence
from hardtack.results.phrases import listing
from hardtack.results.wording import Fact, fact, opening, rough

_AS_SAFE = 0.02
"""A cell is among the safest if its troubles add up to no more than this above the least."""
_ALIKE = 0.005
"""A rate that differs by no more than this between cells is the same in all."""


@dataclass(kw_only=True, repr=False, eq=False)
class SweepData(Judged):
    """Every metric for every combination of some settings."""

    kind = "sweep"

    table: pd.DataFrame
    """A row for each cell and party."""
    keys: list[str]
    """The key paths that were varied."""
    metrics: list[str]
    """The metrics that the answer and charts are about."""
    endless: list[str] = field(default_factory=list)
    """The parties that arrive in no cell, so that their figures stop at `max_days`."""

    @staticmethod
    def telling_metrics(table: pd.DataFrame, columns: Sequence[Column]) -> list[str]:
        """The headline metrics that differ between cells."""

        def moves(metric: str) -> bool:
            least = 0 if metric == "starved" else _ALIKE
            return metric in table and _ranges(table, metric).max() > least

        headlines = [
            # Where every run goes short, what tells cells apart is for how long.
            metric if moves(metric) else duration(metric, columns)
            for metric in prominent(columns, Prominence.ANSWER)
        ]
        if not table["arrived"].any():
            headlines.append("distance")
        return [str(m) for m in headlines if moves(m)] or ["starved", "days"]

    @property
    def shown(self) -> list[str]:
        """`metrics`, with `days_to_arrive` for `days` if runs that are cut short would skew it."""
        arrived = self.table["arrived"]
        skewed = arrived.any() and arrived.min() <= 1 - endings.NOTABLE
        return [
            *dict.fromkeys("days_to_arrive" if m == "days" and skewed else m for m in self.metrics)
        ]

    def passes(self, wants: Sequence[Condition] = ()) -> pd.Series:
        """Which rows of the table the rule for bad endings leaves in."""
        found = pd.Series(True, self.table.index)
        for party, rows in self.table.groupby("party", sort=False):
            found[rows.index] = Rule.among(rows, wants, party in self.endless).passes(rows)
        return found

    @cached_property
    def cells(self) -> pd.Series:
        """The number of each row's cell."""
        return self.table.groupby(self.keys, sort=False).ngroup()

    @cached_property
    def sound(self) -> pd.Series:
        """For each cell, whether the rule leaves it in for every party."""
        return self.passes().groupby(self.cells).all()

    @cached_property
    def troubles(self) -> list[str]:
        """The rates that are shown and that tell of safety, the widest ranging first."""
        rates = [m for m in self.shown if is_share(m) and measure_of(m).is_about_safety]
        rates = [metric for metric in rates if _ranges(self.table, metric).max() > 0]
        # A wait may do no harm, and any that it does shows in the other rates.
        rates = [metric for metric in rates if not measure_of(metric).standstill] or rates
        if len(rates) > 1 and "turned_back" in rates:
            rates = [metric for metric in rates if metric != "arrived"]
        return sorted(rates, key=lambda metric: -_ranges(self.table, metric).max())

    @property
    def lead(self) -> str:
        """The metric that tells most."""
        return (self.troubles or self.shown)[0]

    def telling_rows(self, metric: str) -> pd.DataFrame:
        """A row for each cell: the worst party's for a trouble, or else the most affected's."""
        table = self.table
        if metric in self.troubles:
            worst = (table[metric] * measure_of(metric).good).groupby(self.cells).idxmin()
            return table.loc[worst].set_index(worst.index)
        rows = table[table["party"] == _ranges(table, metric).fillna(0).idxmax()]
        rows = rows.set_index(self.cells[rows.index])
        return rows[~rows.index.duplicated()]

    @property
    def answer(self) -> list[str]:
        idle = [self.phrase(key) for key in self._idle]
        remark = f"changing {listing(idle, 'or')} makes no difference" if idle else ""
        remark = remark or (ENDLESS if self.endless else "")
        always = self._everywhere()
        if not self.troubles:
            return opening(always, self._extremes(), self._worst(), remark)
        rows = {metric: self.telling_rows(metric) for metric in self.troubles}
        score = sum(-rows[metric][metric] * measure_of(metric).good for metric in rows)
        assert isinstance(score, pd.Series)
        score = score[self.sound] if self.sound.any() else score
        if self._dooms:
            return opening(always, self._least_bad(score), remark or self._worst())
        where, cells = self._region(score.index[score <= score.min() + _AS_SAFE], score.idxmin())
        lead, is_bad = rows[self.lead][self.lead][cells].iloc[0], True
        if not self.sound.any():
            first = f"too many runs end badly in every cell, and even {where},"
        elif (lead - 0.5) * measure_of(self.lead).good < 0:
            first = f"even at its safest, {where},"
        else:
            first, is_bad = f"it is safest {where}:", False
        best = self._at_best(cells, self.troubles[:2], only_bad=is_bad)
        first, worst = f"{first} {best}", self._worst()
        if always or remark:
            return opening(always, first, worst, remark)
        return opening(first, self._price(cells), worst)

    def _constant(self, metric: str, over: float) -> list[str]:
        """The parties for which a rate is over some share, and the same in every cell."""
        if metric not in self.table or metric in self.troubles:
            return []
        least = self.table.groupby("party", sort=False)[metric].min()
        return least.index[(least > over) & (_ranges(self.table, metric) <= _ALIKE)].tolist()

    @cached_property
    def _dooms(self) -> list[tuple[str, str]]:
        """Each party and bad ending that rules out every cell alike."""
        return [
            (party, ending)
            for ending, most in endings.MOST.items()
            for party in self._constant(ending, most)
            if not (ending == TIME_OUT and party in self.endless)
        ]

    @cached_property
    def _unchanging(self) -> list[tuple[str, str]]:
        """Each party and trouble that no setting changes."""
        found = list(self._dooms)
        for metric in filter(is_share, prominent(self.about.columns, Prominence.ANSWER)):
            measure = measure_of(metric)
            if measure.is_about_safety and measure.good == LESS and not measure.endings:
                found += [(party, metric) for party in self._constant(metric, endings.NOTABLE)]
        return found

    def _everywhere(self) -> str:
        """Those troubles, for the first party that has any."""
        if not (found := self._unchanging):
            return ""
        party = found[0][0]
        rows = self.table[self.table["party"] == party]
        # Being blocked is told with any bad ending, but it may not be so in every cell.
        blocked = [c.name for c in self.about.columns if c.measures == "blocked"]
        row = rows.drop(columns=blocked, errors="ignore").mean(numeric_only=True)
        facts = [fact(metric, rows[metric].mean()) for whose, metric in found if whose == party]
        name = party if self.table["party"].nunique() > 1 else ""
        return f"in every cell, {self.say(row, facts[:3], name)}"

    def _is_told(self, party: str, ending: str) -> bool:
        """Whether `_everywhere` has said it."""
        return (party, ending) in self._dooms and party == self._dooms[0][0]

    def _untold(self, rows: pd.DataFrame) -> list[str]:
        """The notable bad endings of some rows, other than those that are told of every cell."""
        found = {
            ending
            for party, own in rows.groupby("party", sort=False)
            for ending in endings.notable(own, bool(self.endless))
            if not self._is_told(str(party), ending)
        }
        return [ending for ending in endings.MOST if ending in found and ending in rows]

    def _least_bad(self, score: pd.Series) -> str:
        """What the settings do change, where all cells end as badly as each other."""
        score = score[score <= score.min() + _AS_SAFE]
        rates = [m for m in self.shown if is_share(m) and not measure_of(m).is_about_safety]
        gains = [m for m in rates if measure_of(m).good == MORE][:1]
        for metric in gains:
            score = -self.telling_rows(metric)[metric].reindex(score.index).fillna(0)
        cells = score.index[score <= score.min() + _AS_SAFE]
        where, cells = self._region(cells, int(score.idxmin()))
        return f"{where}, {self._at_best(cells, [*self.troubles[:2], *gains])}"

    def _said(self, row: pd.Series, facts: Sequence[Fact]) -> str:
        return self.say(row, facts, row["party"] if self.table["party"].nunique() > 1 else "")

    def _at_best(self, cells: pd.Index, rates: list[str], only_bad: bool = False) -> str:
        """The worst of some rates among some cells, and of any bad endings."""
        own = self.table[self.cells.isin(cells)]
        found: dict[str, tuple[pd.Series, list[Fact]]] = {}
        bad = self._untold(own)
        if only_bad:
            harm = {m: own[m] if measure_of(m).good == LESS else 1 - own[m] for m in rates}
            grave = [m for m in rates if m in bad or harm[m].max() > endings.MARGIN]
            rates = grave if grave or bad else rates
        for metric in dict.fromkeys([*rates, *bad]):
            good = measure_of(metric).good
            row = own.loc[(own[metric] * good).idxmin()]
            figures = own[metric][own["party"] == row["party"]]
            said = rough(metric, row[metric])
            if said != rough(metric, figures.min() if good == LESS else figures.max()):
                said = f"{'at most' if good == LESS else 'at least'} {said}"
            is_everyones = own["party"].nunique() == 1 or row[metric] == (good != LESS)
            party = "" if is_everyones else row["party"]
            facts = [*found.get(party, (row, []))[1], Fact(metric, said)]
            found[party] = row, facts
        parts = [self._said(*each) if party else self.say(*each) for party, each in found.items()]
        return listing(parts[:2])

    def _worst(self) -> list[str]:
        """Where the main troubles and any bad endings are at their worst: two cells, or one."""
        met, found = endings.shares(self.table), dict[int, tuple[pd.Series, Fact]]()
        bad = self._untold(self.table)
        metrics = [
            *self.troubles[:2],
            *(e for e in bad if e == DEATH or met[e].max() > endings.MARGIN),
        ]
        for metric in dict.fromkeys(metrics):
            at = (self.table[metric] * measure_of(metric).good).idxmin()
            found.setdefault(at, (self.table.loc[at], fact(metric, self.table[metric][at])))
        full, bare = [], []
        for row, first in list(found.values())[:2]:
            toll = endings.toll(row, row["party"] in self.endless)
            toll = [each for each in toll if each.metric == DEATH or first.metric != "arrived"]
            toll = [each for each in toll if not self._is_told(row["party"], each.metric)]
            facts = [*dict.fromkeys([first, *toll])][:2]
            full.append(f"{self._cell(row)}, {self._said(row, facts)}")
            bare.append(f"{self._cell(row)}, {self._said(row, [first])}")
        return [self._joined(full), self._joined(bare), *bare[:1]]

    def _joined(self, clauses: list[str]) -> str:
        """Clauses about cells. A lone setting is named only in the first."""
        named, later = f"with {self.phrase(self.keys[0])} ", clauses[1:]
        if len(self.keys) == 1:
            later = [each.replace(f"{named}at ", "at ").replace(named, "with ") for each in later]
        return "; ".join([*clauses[:1], *later])

    def _extremes(self) -> str:
        """The best and the worst of the main metric, among the cells that the rule leaves in."""
        told = {metric for _, metric in self._unchanging}
        if not (metric := next((each for each in self.shown if each not in told), "")):
            return ""
        rows = self.telling_rows(metric).dropna(subset=metric)
        if rows.empty:
            return "no run arrives in any cell"
        if (sound := self.sound[rows.index]).any():
            rows = rows[sound]
        merit, said = rows[metric] * (measure_of(metric).good or LESS), []
        for at, other in ((merit.idxmax(), merit.idxmin()), (merit.idxmin(), merit.idxmax())):
            where, _ = self._region(merit.index[np.isclose(merit, merit[at])], at)
            found = fact(metric, rows[metric][at], rows[metric][other])
            said.append(f"{where}, {self._said(rows.loc[at], [found])}")
        return said[0] if np.isclose(merit.min(), merit.max()) else self._joined(said)

    def _price(self, cells: pd.Index) -> str:
        """The range of the first other figures that are shown, among some cells."""
        facts = []
        others = [m for m in self.shown if not (is_share(m) and measure_of(m).is_about_safety)]
        others.sort(key=lambda metric: (not is_share(metric), measure_of(metric).good != LESS))
        party = self.telling_rows(others[0])["party"].iloc[0] if others else ""
        rows = self.table[self.cells.isin(cells) & (self.table["party"] == party)]
        for metric in (m for m in others[:2] if rows[m].notna().any()):
            ends = (rough(metric, end) for end in (rows[metric].min(), rows[metric].max()))
            facts.append(Fact(metric, " to ".join(dict.fromkeys(ends))))
        return f"there, {self._said(rows.iloc[0], facts)}" if facts else ""

    def _region(self, cells: pd.Index, start: int) -> tuple[str, pd.Index]:
        """The words for a block of some cells that grows from one, a setting at a time."""
        grid = self.table[self.keys].groupby(self.cells).first()
        inside = pd.Series(grid.index.isin(cells), grid.index)
        values = {key: [grid[key][start]] for key in self.keys}

        def block(keys: Sequence[str]) -> np.ndarray:
            held = (grid[key].isin(values[key]) for key in keys)
            return np.all([np.full(len(grid), True), *held], axis=0)

        for key in self.keys:
            across = block([other for other in self.keys if other != key])
            whole = inside[across].groupby(grid[key][across], sort=False).all()
            values[key] = whole.index[whole].tolist()
        said = [
            self.set_to(key, own, every)
            for key, own in values.items()
            if len(own) < len(every := grid[key].unique().tolist())
        ]
        return f"with {listing(said)}" if said else "in every cell", grid.index[block(self.keys)]

    def _cell(self, row: pd.Series) -> str:
        moving = (k for k in self.keys if self.table[k].nunique() > 1 and k not in self._idle)
        values = {key: row[key] for key in moving}
        said = [
            self.set_to(key, [value], self.table[key].unique().tolist())
            for key, value in values.items()
        ]
        return f"with {listing(said)}" if said else "there"

    @cached_property
    def _idle(self) -> list[str]:
        return [key for key in self.keys if self._is_idle(key)]

    def _is_idle(self, key: str) -> bool:
        """Whether cells that differ only in this key always came out the same."""
        table = self.table
        others = ["party", *(other for other in self.keys if other != key)]
        metrics = [name for name in table if f"{name}_low" in table]
        results = table[others].join(table[metrics].round(9)).drop_duplicates()
        return table[key].nunique() > 1 and not results.duplicated(others).any()


def _ranges(table: pd.DataFrame, metric: str) -> pd.Series:
    """How far a metric differs between cells, for each party."""
    values = table.groupby("party", sort=False)[metric]
    return values.max() - values.min()
