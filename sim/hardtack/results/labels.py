"""Metrics by their names: what each measures, and which measures what."""

from collections.abc import Iterable
from typing import Self

from hardtack.day.columns import Column
from hardtack.files.food import FOOD
from hardtack.results import undeclared
from hardtack.results.metrics import Measure, Prominence, measure

_STUFF = {FOOD: "food", "gallons": "water", "coins": "money"}


class Declared(str):
    """The name of a metric, which carries its column wherever it is passed."""

    column: Column

    def __new__(cls, column: Column) -> Self:
        name = super().__new__(cls, column.name)
        name.column = column
        return name

    def __reduce__(self) -> tuple[type[Self], tuple[Column]]:
        return type(self), (self.column,)


def column_of(metric: str) -> Column:
    return metric.column if isinstance(metric, Declared) else undeclared.column(metric)


def measure_of(metric: str) -> Measure:
    return measure(column_of(metric))


def prominent(columns: Iterable[Column], level: Prominence) -> list[str]:
    """The metrics that are shown at some level unasked, with the rates first."""
    shown = [c for c in columns if c.form != "outcome" and measure(c).prominence >= level]
    return [Declared(column) for column in sorted(shown, key=lambda c: c.form != "rate")]


def metrics_of(columns: Iterable[Column], measures: str) -> dict[str, str]:
    """The names of the metrics of one measure, such as "left at", by what each is of."""
    return {c.of: c.name for c in columns if c.measures == measures and c.of}


def metric_named(columns: Iterable[Column], measures: str, of: str = "") -> str:
    """The name of one metric, or "" if there is none such."""
    return next((Declared(c) for c in columns if (c.measures, c.of) == (measures, of)), "")


def duration(metric: str, columns: Iterable[Column]) -> str:
    """For a rate of going short of some stock, the metric that says for how many days."""
    own = column_of(metric)
    return metric_named(columns, "days short", own.of) if own.measures == "short" else ""


def is_share(metric: str) -> bool:
    """Whether a metric is shown as a percentage."""
    return column_of(metric).form == "rate"


def words(name: str) -> str:
    return name.replace("_", " ").strip() or name


def stuff(stock: str) -> str:
    """What a stock is of: "water" for `gallons`."""
    return _STUFF.get(stock) or words(stock)


def shortage(metric: str) -> str:
    """Such as "short of water", for `short_of_gallons` or `days_short_of_gallons`."""
    return f"short of {stuff(column_of(metric).of)}"
