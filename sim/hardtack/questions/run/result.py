"""The result of `run`."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from hardtack.day.columns import Column
from hardtack.results.estimate import Estimate
from hardtack.results.fates import deaths_by_cause, wins
from hardtack.results.labels import verb
from hardtack.results.metrics import FIRST
from hardtack.results.phrases import amount, listing, percent, singular, with_interval
from hardtack.results.result import Result
from hardtack.results.troubles import Strike, mishaps, strikes, worst_places

_MOST_WINNERS = 3


class Trouble(NamedTuple):
    """Something that goes wrong, and the share of all runs in which it does."""

    verb: str
    column: Column
    about: str
    """The stock or other quantity whose chart explains it, if any does."""
    share: float
    low: float
    high: float


@dataclass(kw_only=True, repr=False, eq=False)
class RunData(Result):
    """How the parties fared over many runs of one scenario."""

    kind = "run"
    long_tables: ClassVar[tuple[str, ...]] = ("runs", "days", "members", "by_day")

    summary: pd.DataFrame
    """A row for each metric and party."""
    runs: pd.DataFrame
    """A row for each run and party."""
    days: pd.DataFrame
    """A row for each day of the first `log_runs` runs."""
    members: pd.DataFrame
    """A row for each member and day of those runs."""
    by_day: pd.DataFrame
    """A row for each day and party, over all runs."""
    legs: pd.DataFrame
    """A row for each leg of each party's route, with where it starts and ends."""
    run_count: int
    expectations: list[dict[str, Any]] = field(default_factory=list)
    """Each `[expect]` condition for each party, with its estimate and `verdict`.

    `cut_short` says how runs that did not arrive bear on the verdict, if they do.
    """
    start_days: dict[str, int] = field(default_factory=dict)
    """In a race, the day of the shared calendar on which each party sets out."""

    @property
    def parties(self) -> list[str]:
        return list(self.summary["party"].unique())

    def metrics(self, party: str | None = None) -> pd.DataFrame:
        """One party's rows of the summary, by metric; by default the first party's."""
        return self.summary[self.summary["party"] == (party or self.parties[0])].set_index("metric")

    def rows_of(self, party: str, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["party"] == party] if len(self.parties) > 1 else table

    def columns_of(self, party: str) -> list[Column]:
        own = set(self.rows_of(party, self.summary)["metric"].tolist())
        return [column for column in self.about.columns if column.name in own]

    def troubles(self, party: str) -> list[Trouble]:
        """What goes wrong for a party in any run, the commonest first."""
        columns, runs = self.columns_of(party), self.rows_of(party, self.runs)
        summary = self.rows_of(party, self.summary)
        figures = zip(*(summary[key].tolist() for key in ("estimate", "low", "high")), strict=True)
        rows = dict(zip(summary["metric"].tolist(), figures, strict=True))
        rates = [c for c in columns if c.form == "rate" and c.name not in ("arrived", FIRST)]
        rates = [c for c in rates if c.measures != "record"]
        # If every party that gives up gets home, `turned_back` already gives this share.
        rates = [c for c in rates if c.measures != "gave up" or rows[c.name] != rows["turned_back"]]
        rates.sort(key=lambda c: (c.measures == "outcome", c.measures == "deaths"))
        found = [Trouble(verb(c), c, c.of, *rows[c.name]) for c in rates]
        # Where no dice take part, no interval has any width.
        exact = rows["arrived"][1] == rows["arrived"][2]
        for each in mishaps(columns):
            met = Estimate.of(each.size(runs[each.column.name]) > 0, exact=exact)
            found.append(Trouble(each.verb, each.column, each.about, met.mean, *met.interval))
        return sorted((each for each in found if each.share), key=lambda each: -each.share)

    def strikes(self, party: str) -> list[Strike]:
        """The nights of a party's day logs on which each trouble strikes."""
        days, members, runs = (self.rows_of(party, t) for t in (self.days, self.members, self.runs))
        return strikes(days, members, runs, self.columns_of(party))

    @property
    def ok(self) -> bool:
        return all(each["verdict"] != "broken" for each in self.expectations)

    @property
    def answer(self) -> list[str]:
        lines = [*self._race(), *(line for p in self.parties for line in self._answer_for(p))]
        for each in self.expectations:
            whose = f" for {each['party']}" if len(self.parties) > 1 else ""
            found = with_interval(each["metric"], each["estimate"], each["low"], each["high"])
            verdict = ", ".join(filter(None, [each.get("cut_short"), each["verdict"]]))
            lines.append(f"Expected {each['condition']}{whose}: {verdict}, at {found}.")
        return lines

    def _race(self) -> list[str]:
        if not (won := wins(self.runs)):
            return []
        winners = [(party, n) for party, n in won.items() if n]
        total = int(self.runs["run"].iloc[-1]) + 1
        if len(winners) > _MOST_WINNERS + 1:
            others = sum(n for _, n in winners[_MOST_WINNERS:])
            winners[_MOST_WINNERS:] = [("another party", others)]
        shares = [f"{party} in {percent(n / total)}" for party, n in winners]
        line = f"Nobody wins any of {total:,} runs."
        if shares:
            line = f"The winner is {listing([f'{shares[0]} of {total:,} runs', *shares[1:]])}."
        arrived = (self.runs["outcome"] == "arrived").to_numpy()
        finished = int(arrived.reshape(total, -1).any(axis=1).sum())
        if ties := finished - sum(won.values()):
            line += f" The first to arrive tie, on the same day, in {percent(ties / total)}."
        if finished < total:
            line += f" Nobody arrives in {percent(1 - finished / total)}."
        return [line]

    def _deaths(self, party: str) -> str:
        causes = deaths_by_cause(self.rows_of(party, self.runs))
        if len(causes) <= 1:
            return "".join(f" Every death is from {cause}." for cause in causes)
        total = sum(causes.values())
        shares = [f"{cause} ({percent(n / total)})" for cause, n in causes.items()]
        return f" Deaths are from {listing(shares)}."

    def _where(self, party: str) -> str:
        legs = self.rows_of(party, self.legs)
        if len(legs) < 2 or not (found := self.strikes(party)):
            return ""
        places: dict[str, list[str]] = {}
        worst = worst_places(found, self.rows_of(party, self.days), legs)
        for each, leg in zip(found, worst, strict=True):
            places.setdefault(leg, []).append(each.name)
        said = "; ".join(f"{listing(names)} {leg}" for leg, names in places.items())
        return f" Where it strikes most: {said}."

    def _answer_for(self, party: str) -> list[str]:
        rows = self.metrics(party)
        share = percent(rows["estimate"]["arrived"])
        start = self.start_days.get(party, 1)
        early, usual, late = rows.loc["days_to_arrive", ["p5", "p50", "p95"]] + (start - 1)
        sets_out = f" sets out on day {start} and" * (start > 1)
        arrives = f"{party}{sets_out} arrives in {share} of {self.run_count:,} runs"
        if usual == usual:
            span = "on days" if self.start_days else "take"
            arrives += f", typically on day {amount(usual)}"
            if early < late:
                arrives += f" (nine in ten {span} {amount(early)} to {amount(late)})"
        troubles = self.troubles(party)
        said = {each: f"{singular(each.verb)} in {percent(each.share)}" for each in troubles}
        ends = [t for t in troubles if t.column.measures == "outcome" and t.column.of != "perished"]
        arrives += f", and {listing([said.pop(each) for each in ends])}" if ends else ""
        for each in (t for t in troubles if t.column.measures == "gave up"):
            del said[each]
            if (astray := each.share - rows["estimate"]["turned_back"]) > 1e-9:
                arrives += f". In {percent(astray)} it turns back and never gets home"
        for cost in (c for c in self.columns_of(party) if (c.measures, c.of) == ("marker", "cost")):
            low, typical, high = map(amount, rows.loc[cost.name, ["p5", "p50", "p95"]])
            arrives += f". It typically costs {typical} coins"
            arrives += f" (nine in ten {low} to {high})" * (low != high)
        met = f"It {listing(list(said.values()))}." if said else "It never goes hungry."
        deaths = self._deaths(party) if rows["estimate"]["lost_someone"] else " Nobody dies."
        return [f"{arrives}.", met + deaths + self._where(party)]
