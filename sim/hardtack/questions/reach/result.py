"""The result of `reach`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from typing import Self, TypedDict

import pandas as pd

from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.shared.judged import Judged, SavedWant
from hardtack.results import endings
from hardtack.results.conditions import Condition
from hardtack.results.metrics import DEATH
from hardtack.results.phrases import amount, counted, listing, with_article
from hardtack.results.wording import opening, some, wanted


class Variant(TypedDict):
    """One combination of what was varied."""

    settings: TomlTable
    ground: int
    """Its number in `nodes` and `steps`."""
    home: int
    home_name: str
    cut_off: int


@dataclass(kw_only=True, repr=False, eq=False)
class ReachData(Judged):
    """How a trip from home to each place or hex goes."""

    kind = "reach"
    long_tables = ("nodes", "steps")

    table: pd.DataFrame
    """A row for each destination, nearest first."""
    marks: pd.DataFrame | None
    """On a line, a row for each point tried along the leg on which reach ends."""
    nodes: pd.DataFrame
    steps: pd.DataFrame
    """The ground, as `Graph.tables` gives it."""
    home: int
    """Its row in `nodes`."""
    home_name: str
    party: str
    """Whose reach it is, if there are several parties."""
    back: bool
    stay: int | None
    cut_off: int
    """How many places or open hexes the party has no way to, or back from."""
    wants: list[SavedWant]
    variants: list[Variant] = field(default_factory=list)
    """With `vary`. `table` and `marks` then have each one's number, from 1, as `variant`."""

    @cached_property
    def each(self) -> list[Self]:
        """The reach with each combination of what was varied, as a result of its own."""

        def rows(table: pd.DataFrame, column: str, number: int) -> pd.DataFrame:
            own = table[table[column] == number].drop(columns=column)
            return own.dropna(axis=1, how="all").reset_index(drop=True)

        found = []
        for number, variant in enumerate(self.variants, 1):
            marks = None if self.marks is None else rows(self.marks, "variant", number)
            own = replace(
                self,
                variants=[],
                table=rows(self.table, "variant", number),
                marks=None if marks is None or marks.empty else marks,
                nodes=rows(self.nodes, "ground", variant["ground"]),
                steps=rows(self.steps, "ground", variant["ground"]),
                home=variant["home"],
                home_name=variant["home_name"],
                cut_off=variant["cut_off"],
            )
            found.append(own)
        return found or [self]

    @property
    def axes(self) -> dict[str, list[TomlValue]]:
        """The values of each setting that was varied."""
        settings = [variant["settings"] for variant in self.variants]
        keys = settings[0] if settings else ()
        return {key: list(dict.fromkeys(each[key] for each in settings)) for key in keys}

    def given(self, positions: Sequence[int]) -> str:
        """Some of the variants in words, to follow "with": "rations at 8 or more"."""
        axes, chosen = self.axes, [self.variants[n]["settings"] for n in positions]
        used = {key: list(dict.fromkeys(each[key] for each in chosen)) for key in axes}
        if prod(map(len, used.values())) > len(chosen):
            return f"{len(chosen)} of the {len(self.variants)} combinations"
        said = [
            self.set_to(key, own, axes[key])
            for key, own in used.items()
            if len(own) < len(axes[key]) or len(own) == 1
        ]
        return listing(said) or "any of these"

    @property
    def safe_with(self) -> pd.DataFrame:
        """Each named place, nearest first: how far `away`, and the `variants` that make it safe."""
        named = self.named(self.table).sort_values("away", kind="stable")
        places = named.groupby(["place", "node"], sort=False)
        found = [
            (place, own["away"].min(), sorted(own["variant"][own["meets"]] - 1))
            for (place, _), own in places
        ]
        return pd.DataFrame(found, columns=["place", "away", "variants"])

    @property
    def extent(self) -> float:
        """How far reach goes on a line, and otherwise how many destinations are within it."""
        return self.farthest if self.layout == "line" else int(self.table["meets"].sum())

    @property
    def extent_text(self) -> str:
        if self.layout == "line":
            return "the whole route" if self.points["meets"].all() else self._distance(self.extent)
        kind = "hexes" if "hex" in self.table else "places"
        return f"{self.extent:,} of {len(self.table):,} {kind}"

    @property
    def layout(self) -> str:
        return self.nodes["layout"].iloc[0]

    @property
    def conditions(self) -> list[Condition]:
        return [self.condition(want) for want in self.wants]

    @property
    def misses(self) -> dict[str, int]:
        """For each metric that is wanted or rules any destination out, how many it does."""
        table, found = self.table, {}
        for want in self.conditions:
            values = table.get(want.metric.name, 0.0 * table["runs"])
            found[want.metric.name] = int((~values.map(want.holds_at).astype(bool)).sum())
        met = endings.shares(table)
        for ending, limit in next(iter(self.limits.values()), {}).items():
            if count := int((met[ending] > limit).sum()):
                metric = DEATH if ending == DEATH else "arrived"
                found[metric] = max(count, found.get(metric, 0))
        return found

    @property
    def safe_means(self) -> str:
        said = self.about.voice()(*map(wanted, self.conditions))
        return f"{said}, and few end badly" if self.limits else said

    @property
    def way(self) -> str:
        stay = f", with a stay of {counted(self.stay, 'days')}" if self.stay else ""
        return ("there and back" if self.back else "one way") + stay

    @property
    def points(self) -> pd.DataFrame:
        """On a line, the destinations and marks, with `along`: how far each is toward the end."""
        table = self.table.assign(along=self.table["away"].where(self.table["node"] > self.home))
        if (marks := self.marks) is not None:
            marks = marks.assign(along=marks["away"].where(marks["leg"] > self.home), place="")
        points = pd.concat([table, marks], ignore_index=True)
        return points.assign(along=points["along"].fillna(-points["away"])).sort_values("along")

    @property
    def farthest(self) -> float:
        """How far away the farthest safe place is. On a line, with all before it safe too."""
        if self.variants:
            return max(each.farthest for each in self.each)
        if self.layout != "line":
            return float(self.table["away"].where(self.table["meets"], 0).max())
        points = self.points.sort_values("away")
        unbroken = points.groupby(points["along"] > 0)["meets"].cummin()
        return float(points["away"].where(unbroken, 0).max())

    @property
    def crossings(self) -> dict[int, float]:
        """For each leg with marks, the share of the way along it at which reach ends."""
        if self.marks is None:
            return {}
        found = {}
        for leg, marks in self.marks.groupby(self.marks["leg"] - 1):
            nearer_end = leg if leg >= self.home else leg + 1
            near = self.table["away"][self.table["node"] == nearer_end].sum()
            safe = marks["away"].where(marks["meets"].cummin(), near).max()
            share = (safe - near) / self.steps["distance"].iloc[leg]
            found[leg] = share if leg >= self.home else 1 - share
        return found

    @property
    def answer(self) -> list[str]:
        if self.variants:
            found = self._as_varied()
        else:
            found = self._along_the_line() if self.layout == "line" else self._over_the_land()
        return opening(*found, [f"safe means that {self.safe_means}", ""])

    def _as_varied(self) -> tuple[str, list[str]]:
        extents = [each.extent for each in self.each]
        homes = {each.home_name for each in self.each}
        reach = "safe reach" + (f" for {self.party}" if self.party else "")
        reach += f"{f' from {self._home}' if len(homes) == 1 else ''}, {self.way},"

        def at(extent: float) -> str:
            alike = [n for n, own in enumerate(extents) if own == extent]
            said = self.given(alike if len(self.axes) == 1 else alike[:1])
            return f"{self.each[alike[0]].extent_text} with {said}"

        first = f"{reach} is {at(min(extents))}, and {at(max(extents))}"
        if min(extents) == max(extents):
            first = f"{reach} is {self.each[0].extent_text} with everything that was tried"
        places = self.safe_with
        counts = places["variants"].map(len)
        turning = places[(counts > 0) & (counts < len(extents))].tail(1).to_dict("records")
        said = [
            f"{with_article(row['place'])} is safe with {self.given(row['variants'])}"
            for row in turning
        ]
        if never := [*map(with_article, places["place"][counts == 0])]:
            said.append(f"nothing tried makes {some(never, 2, 'or')} safe")
        return first, ["; ".join(said), *said[:1]]

    def _along_the_line(self) -> tuple[str, list[str]]:
        whose = f" for {self.party}" if self.party else ""
        points = self.points.sort_values("away")
        unsafe = points[~points["meets"]]
        first = f"from {self._home}, safe reach{whose} is {self.extent_text}, {self.way}"
        if unsafe.empty:
            return first, [self._at_the_edge(points.iloc[-1])]
        rows = pd.concat([unsafe[:1], unsafe[unsafe["place"] != ""][:1]]).drop_duplicates("away")
        said = [f"at {self._placed(row)}, {self._faults(row)}" for _, row in rows.iterrows()]
        return first, ["; ".join(said), said[-1]]

    def _over_the_land(self) -> tuple[str, list[str]]:
        table, whose = self.table, f" for {self.party}" if self.party else ""
        safe, unsafe = table[table["meets"]], table[~table["meets"]]
        first = f"{self.extent_text} {'is' if len(safe) == 1 else 'are'} within safe reach"
        first += f" of {self._home}{whose}, {self.way}"
        if unsafe.empty:
            return first, [self._at_the_edge(safe.loc[safe["away"].idxmax()])]
        if len(safe):
            first += f", as far as {self._placed(safe.loc[safe['away'].idxmax()])}"
        named = self.named(unsafe)
        (_, near), *rest = (named if len(named) else unsafe.iloc[:1]).sort_values("away").iterrows()
        said = f"{self._placed(near)} is out of reach, as {self._faults(near)}"
        others = [row["place"] for _, row in rest]
        also = f"{said}; so {'are' if others[1:] else 'is'} {some(others)}"
        return first, [also, said] if others else [said]

    def _at_the_edge(self, row: pd.Series) -> str:
        said = self.say(row, [self.length(row), *endings.toll(row)])
        return f"to the farthest, {self._placed(row)}, {said}"

    def _faults(self, row: pd.Series) -> str:
        facts = self.faults(row, row["party"], self.conditions)
        return self.say(row, facts[:2] if self.limits else [*facts, *endings.toll(row)])

    @property
    def _home(self) -> str:
        return with_article(self.home_name)

    def _distance(self, distance: float) -> str:
        return f"{amount(distance)} {self.about.unit}"

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those of some rows of the table that are more than a hex."""
        return rows[rows["place"] != rows["hex"]] if "hex" in rows else rows

    def _placed(self, row: pd.Series) -> str:
        away = self._distance(row["away"])
        place = f"hex {row['place']}" if row["place"] == row.get("hex") else row["place"]
        return f"{with_article(place)} ({away})" if place else away
