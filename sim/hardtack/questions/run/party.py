"""One party's part of a run's result, as its tables and charts read it."""

from functools import cached_property

import pandas as pd

from hardtack.day.columns import Column
from hardtack.display import style
from hardtack.display.logs import on_the_calendar
from hardtack.files.food import FOOD
from hardtack.language.words import word
from hardtack.questions.run.result import RunData
from hardtack.results.labels import column_of, metrics_of
from hardtack.results.metrics import measure
from hardtack.results.troubles import markers_left


class PartyResult:
    """A party's metrics, and its rows of the other tables."""

    def __init__(self, result: RunData, name: str) -> None:
        self.result, self.name = result, name
        self.metrics = result.metrics(name)
        self.mean: dict[str, float] = self.metrics["estimate"].to_dict()
        self.whose = f"{name}: " if len(result.parties) > 1 else ""
        """The start of a title: the party's name, if there are several."""
        self.declared = result.columns_of(name)
        self.start_day = result.start_days.get(name, 1)

    def columns(self, measures: str) -> list[Column]:
        return [column for column in self.declared if column.measures == measures]

    def figures(self, measures: str) -> dict[str, str]:
        """The metrics of one measure, by the stock, activity or event that each is of."""
        return metrics_of(self.declared, measures)

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.result.rows_of(self.name, table)

    def varies(self, metric: str) -> bool:
        """Whether any two runs differ in an amount."""
        if metric not in self.runs:
            return bool(self.metrics["p5"][metric] < self.metrics["p95"][metric])
        return bool(self.runs[metric].min() < self.runs[metric].max())

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.rows(self.result.runs)

    def dated(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its rows of a table, with `day` on the calendar that the parties of a race share."""
        return on_the_calendar(self.rows(table), self.start_day)

    @property
    def rates(self) -> pd.DataFrame:
        """The `estimate`, `low` and `high` of each share of runs that is worth a line, by name.

        Arrival comes first, then what goes wrong, and then some things that never do.
        """
        columns = map(column_of, self.result.about.all_marked(list(self.mean)))
        rates = [c for c in columns if c.form == "rate" and not measure(c).is_detail]
        rates = [c for c in rates if not self.result.about.repeats_hunger(c)]
        rates.sort(key=lambda c: (c.measures == "outcome", c.measures == "deaths"))
        verb = self.result.about.glossary.verb
        names = {c.name: "all perish" if c.name == "perished" else verb(c) for c in rates}
        rare = [c.name for c in self.columns("outcome") if c.name not in ("arrived", "perished")]
        ends = self.metrics[["estimate", "low", "high"]]
        rows = {names["arrived"]: tuple(ends.loc["arrived"])}
        rows |= {verb(c): tuple(ends.loc[c.name]) for c in self.columns("retired")}
        for each in self.result.troubles(self.name):
            rows[names.get(each.column.name, each.verb)] = each.share, each.low, each.high
        rare += [c.name for c in self.columns("gave up")]
        rows |= {said: tuple(ends.loc[m]) for m, said in names.items() if m not in rare}
        return pd.DataFrame(rows.values(), list(rows), ends.columns)

    @property
    def stocks(self) -> list[str]:
        """Its stocks other than rations."""
        return [name for name in self.figures("used") if name != FOOD]

    @property
    def markers(self) -> list[str]:
        """What else it sets out with and counts, such as `animals`."""
        return [column.of for column in markers_left(self.declared)]

    @property
    def overtime(self) -> list[str]:
        """Its activities that lengthen the march, and so have hours but no cost."""
        return [do for do in self.figures("hours") if do not in self.figures("cost")]

    @property
    def colours(self) -> dict[str, str]:
        """Everything that any party's hours go to, each with its colour in every chart."""
        named = [c.of for c in self.result.about.columns if c.measures == "hours" and c.of]
        return {name: style.colour(n) for n, name in enumerate(named)} | {"marched": style.PALE}

    @property
    def provided(self) -> dict[str, float]:
        """The food that it sets out with, and any that others have left for it."""
        spent = sum(map(self.of_food, ("used", "wasted", "stored", "left")))
        found = {"carried": round(spent - self.of_food("gained"), 6)}
        return found | ({"stores": -stored} if (stored := self.of_food("stored")) < 0 else {})

    def of_food(self, measures: str) -> float:
        """The mean of an entry in the ledger of whichever stock people eat."""
        metric = self.figures(measures).get(word(self.result.about.food))
        return self.mean[metric] if metric else 0
