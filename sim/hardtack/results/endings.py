"""The one rule by which every command judges runs that end badly: docs/background/cut-short.md.

A party that dies on day 2 takes few days, never starves and has food left. So a choice is ruled
out if too many of its runs end badly, and no figure gets credit for a run that ends early.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import ceil, isinf, nan
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy import ndarray

from hardtack.day.columns import OUTCOMES
from hardtack.files.scenario import Scenario
from hardtack.results.about import About
from hardtack.results.conditions import Condition, Metric
from hardtack.results.estimate import ROUNDING, Estimate, Estimates
from hardtack.results.labels import column_of, measure_of, metrics_of
from hardtack.results.metrics import (
    BAD_ENDINGS,
    DEATH,
    LESS,
    MORE,
    RETREAT,
    TIME_OUT,
    UNKNOWN,
    Columns,
)
from hardtack.results.pooling import estimate_of
from hardtack.results.wording import Fact, change, fact

if TYPE_CHECKING:
    import pandas as pd

MARGIN = 0.05
"""How many more of its runs than the safest choice's may meet a bad ending."""
MOST = {DEATH: 0.5, RETREAT: 0.5, TIME_OUT: MARGIN}
"""The share that may in any case. Nobody knows how a run that is out of days would have ended."""
NOTABLE = 0.01
"""An answer tells of a bad ending that this share of runs meets."""
LASTING = "lasting."
"""Starts the name of a metric as measured over only the runs that do not end early."""
JUDGED_BY = ("arrived", "perished", TIME_OUT, DEATH)
"""The metrics that the rule reads."""

Means: TypeAlias = "Mapping[str, float] | pd.Series"
"""One party's mean of each metric."""
Choices: TypeAlias = "Mapping[str, Sequence[float]] | pd.DataFrame"
"""The same for several choices, with a column for each metric."""


def means(found: Estimates) -> dict[str, float]:
    return {metric: each.mean for metric, each in found.items()}


def choices(tried: Iterable[Estimates]) -> dict[str, list[float]]:
    """What the rule reads of one party's estimates in each of some choices."""
    tried = list(tried)
    return {metric: [each[metric].mean for each in tried] for metric in JUDGED_BY}


def shares(of: "Means | Choices") -> dict[str, ndarray]:
    """The share of runs that meets each bad ending."""
    arrived, perished, late, died = (np.asarray(of[metric], float) for metric in JUDGED_BY)
    # A trip that cannot turn back has no such column, and a record may have taken its name.
    back = np.maximum((1 - arrived - perished - late).round(12), 0)
    return {DEATH: np.maximum(died, perished), RETREAT: back, TIME_OUT: late}


def may_be_endless(scenario: Scenario) -> bool:
    """Whether the designer may mean the party just to last until `max_days`."""
    return "max_days" in scenario.trip.model_fields_set and scenario.trip.deadline is None


def is_endless(tried: Choices, scenario: Scenario) -> bool:
    """Whether lasting is the whole trip: it may be, and no run arrives, though some last."""
    return (
        may_be_endless(scenario) and not np.any(tried["arrived"]) and bool(np.any(tried[TIME_OUT]))
    )


def asks_for_time_outs(rules: Iterable["Rule"]) -> bool:
    """Whether running out of days is wanted, so that runs must not be given more of them."""
    return any(rule.limits.get(TIME_OUT) == 1 for rule in rules)


def is_duration(metric: str) -> bool:
    return column_of(metric).measures == "days"


def is_about_speed(want: Condition) -> bool:
    """Whether it asks for few days, which no run gives by running out of them."""
    return want.way == LESS and is_duration(want.metric.name)


def _allowed(wants: Iterable[Condition]) -> dict[str, float]:
    """The share of runs that some wants themselves let meet each bad ending.

    A goal is a want with an infinite bound.
    """
    allowed = dict.fromkeys(BAD_ENDINGS, 0.0)
    for want in wants:
        measure = measure_of(want.metric.name)
        for ending in measure.endings:
            if want.way == -measure.good or (want.way == 0 and measure.good == LESS):
                share = 1.0  # it asks for that ending
            elif isinf(want.bound):
                share = float(ending != DEATH)  # the search is for the least of it anyway
            else:
                share = round(1 - want.bound, 9) if measure.good == MORE else want.bound
                if want.way == 0:
                    share += MARGIN
            allowed[ending] = max(allowed[ending], min(share, 1))
    return allowed


@dataclass(frozen=True)
class Rule:
    """The share of one party's runs that may meet each bad ending."""

    limits: Mapping[str, float] = field(default_factory=dict)
    endless: bool = False
    """Whether running out of days is no bad ending, but the end of the trip."""
    safest: Mapping[str, float] = field(default_factory=dict)
    """For each limit that is a margin above the safest choice's share, that share."""

    @classmethod
    def among(cls, tried: Choices, wants: Sequence[Condition], endless: bool = False) -> "Rule":
        """The limits that follow from the safest of some choices, and from the party's wants."""
        endless = endless and not any(map(is_about_speed, wants))
        allowed, met = _allowed(wants), shares(tried)
        allowed[TIME_OUT] = max(allowed[TIME_OUT], float(endless))
        sound = np.all([met[e] <= max(MOST[e], allowed[e]) for e in BAD_ENDINGS], axis=0)
        limits, floors = {}, {}
        for ending in BAD_ENDINGS:  # lives come first
            safest = float(np.min(met[ending][sound] if sound.any() else met[ending]))
            limits[ending] = max(min(round(safest + MARGIN, 9), MOST[ending]), allowed[ending])
            if safest and limits[ending] == round(safest + MARGIN, 9):
                floors[ending] = safest
            sound &= met[ending] <= limits[ending]
        return cls(limits, endless, floors)

    @classmethod
    def beside_staying_home(cls, wants: Sequence[Condition]) -> "Rule":
        """The limits where one choice is not to go at all."""
        return cls({ending: max(share, MARGIN) for ending, share in _allowed(wants).items()})

    @classmethod
    def for_bystander(cls, tried: Choices) -> "Rule":
        """The limit for a party that no want is about: no choice may cost it lives."""
        safest = float(shares(tried)[DEATH].min())
        return cls({DEATH: round(safest + MARGIN, 9)}, safest={DEATH: safest} if safest else {})

    def on_other_dice(self, benchmarks: Choices) -> "Rule":
        """With room for dice on which the choices that it rests on fare worse too."""
        met, limits, safest = shares(benchmarks), dict(self.limits), dict(self.safest)
        for ending, before in self.safest.items():
            highest = max(MOST[ending], limits[ending]) - MARGIN
            safest[ending] = max(before, min(float(met[ending].min()), highest))
            limits[ending] = round(safest[ending] + MARGIN, 9)
        return Rule(limits, self.endless, safest)

    def passes(self, tried: "Means | Choices") -> ndarray:
        """Which of some choices it leaves in."""
        met = shares(tried)
        return np.all([met[e] <= self.limits.get(e, 1) + ROUNDING for e in BAD_ENDINGS], axis=0)

    def benchmarks(self, tried: Choices) -> list[int]:
        """The positions of the choices that it rests on: the safest, and the surest to arrive."""
        met = shares(tried)
        safest = int(np.lexsort((met[RETREAT], met[DEATH], ~self.passes(tried)))[0])
        arrived = np.asarray(tried["arrived"])
        return [safest] if arrived[safest] or not arrived.any() else [safest, int(arrived.argmax())]

    def faults(self, row: Means, wants: Iterable[Condition]) -> list[Fact]:
        """The figures of a choice that are over its limits, or that miss some wants."""
        met = shares(row)
        over = (each for each in self.limits.items() if met[each[0]] > each[1] + ROUNDING)
        found = {ending: fact(ending, float(met[ending]), limit) for ending, limit in over}
        for want in wants:
            value = row.get(reading(want, row), 0.0)
            if value == value and not want.holds_at(value):
                found[want.metric.name] = fact(want.metric.name, value, want.bound)
        return list(found.values())

    def checks(self, found: Estimates) -> Iterator[tuple[Condition, Estimate]]:
        """Each limit as a condition, with the estimate that must meet it.

        The safest choice met the same dice, so only what a choice adds to its share is in doubt.
        """
        means = tuple(found[metric].mean for metric in JUDGED_BY)
        met = _estimates(found["arrived"].count, means, tuple(self.safest.items()))
        return ((limit, met[limit.metric.name]) for limit in self._conditions)

    @cached_property
    def _conditions(self) -> list[Condition]:
        limits = {e: MARGIN if e in self.safest else limit for e, limit in self.limits.items()}
        return [Condition(Metric(ending), "<=", limit) for ending, limit in limits.items()]


@lru_cache(maxsize=4096)
def _estimates(
    runs: int, means: tuple[float, ...], safest: tuple[tuple[str, float], ...]
) -> Estimates:
    """Of the bad endings, less the safest choice's shares.

    What all runs or none meet is taken as certain, however few they are.
    """
    met = {e: float(share) for e, share in shares(dict(zip(JUDGED_BY, means, strict=True))).items()}
    met |= {ending: max(round(met[ending] - share, 9), 0) for ending, share in safest}
    return {
        ending: Estimate(runs, share, runs * share * (1 - share), True, exact=share in (0, 1))
        for ending, share in met.items()
    }


def can_be_flattered(metric: str, way: int = UNKNOWN) -> bool:
    """Whether a run that ends early could make a metric look better, when it is wanted some way."""
    measure = measure_of(metric)
    return not measure.at_the_end and way * measure.good >= 0


def to_read_twice(wants: Sequence[Condition]) -> list[str]:
    """The metrics to measure over the lasting runs too: none, if early endings are asked for."""
    for want in wants:
        measure = measure_of(want.metric.name)
        if want.way != measure.good and {DEATH, RETREAT} & {*measure.endings}:
            return []
    return [w.metric.name for w in wants if can_be_flattered(w.metric.name, w.way)]


def lasting(metrics: Sequence[str], runs: Columns, found: Estimates) -> Estimates:
    """Some metrics over only the runs that do not end early, by perishing or turning back."""
    kept = np.array([outcome in ("arrived", TIME_OUT) for outcome in OUTCOMES])[runs["outcome"]]
    own = {LASTING + metric: estimate_of(found, metric) for metric in metrics}
    if kept.all():
        return own
    for metric in metrics:
        if metric in runs:
            values, facts = runs[metric][kept], own[LASTING + metric].facts
            own[LASTING + metric] = Estimate.of(values, **facts) if len(values) else Estimate()
    return own


def reading(want: Condition, row: Means) -> str:
    """The name of a want's metric over all runs, or over those that last if that is stricter."""
    metric = want.metric.name
    whole, own = row.get(metric, 0.0), row.get(LASTING + metric, nan)
    if way := want.way or measure_of(metric).good:
        is_stricter = (whole - own) * way > ROUNDING
    else:
        is_stricter = abs(own - want.bound) > abs(whole - want.bound) + ROUNDING
    return LASTING + metric if is_stricter and can_be_flattered(metric, want.way) else metric


def stricter(want: Condition, found: Estimates) -> Estimate:
    """The estimate of that reading."""
    names = want.metric.name, LASTING + want.metric.name
    return estimate_of(found, reading(want, {n: found[n].mean for n in names if n in found}))


def evened(metric: str, before: Columns, after: Columns) -> ndarray:
    """A metric in the runs `after`, but as `before` wherever a cut-short run looks the better.

    Each side has the columns `arrived`, `outcome`, `days` and the metric. Such a pair says nothing
    of which is better, unless the other run was cut short too, and no later. Two runs that turned
    back and got home are both whole trips, though the quicker gets no credit for that.
    """
    if not can_be_flattered(metric) or (before["arrived"].all() and after["arrived"].all()):
        return after[metric]
    compare = {LESS: np.less, UNKNOWN: np.not_equal, MORE: np.greater}[measure_of(metric).good]

    home = OUTCOMES.index("turned_back")
    whole = (before["outcome"] == home) & (after["outcome"] == home) & (not is_duration(metric))

    def excused(own: Columns, other: Columns) -> ndarray:
        shorter = ~own["arrived"] & (other["arrived"] | (own["days"] < other["days"]))
        return shorter & ~whole & compare(own[metric], other[metric])

    void = excused(before, after) | excused(after, before)
    return np.where(void, before[metric], after[metric]) if void.any() else after[metric]


def notable(of: "Means | Choices", endless: bool = False) -> list[str]:
    """The bad endings that are worth telling of, in one choice or in any of several."""
    met = [ending for ending, share in shares(of).items() if share.max() >= NOTABLE]
    return [ending for ending in met if not (endless and ending == TIME_OUT)]


def rises(before: Means, after: Means, endless: bool = False) -> list[Fact]:
    """The bad endings that one choice meets in over MARGIN more runs than another."""
    old, new = shares(before), shares(after)
    risen = (e for e in notable(after, endless) if new[e] > old[e] + MARGIN)
    return [change(e, float(old[e]), float(new[e])) for e in risen]


def toll(row: Means, endless: bool = False) -> list[Fact]:
    """Those endings with their shares, the commonest first."""
    met = shares(row)
    return [fact(e, float(met[e])) for e in sorted(notable(row, endless), key=lambda e: -met[e])]


def deadliest(row: Means, about: About) -> str:
    """Such as " (mostly to thirst)", to follow a toll. Nothing if hardly anyone dies."""
    causes = {
        cause: row[metric]
        for cause, metric in metrics_of(about.columns, "deaths").items()
        if row.get(metric, 0) > 0
    }
    if not causes or DEATH not in notable(row):
        return ""
    cause = max(causes, key=causes.__getitem__)
    said = about.glossary.causes([cause], "to")
    return f" (mostly {said})" if causes[cause] < 0.95 * sum(causes.values()) else f" ({said})"


def how_to_allow(rows: Choices, limits: Mapping[str, float]) -> str:
    """The sentence that says how to let in the least bad of some choices that are ruled out."""
    met = shares(rows)
    over = [(s, e) for e, limit in limits.items() for s in met[e][met[e] > limit + ROUNDING]]
    if not over:
        return ""
    share, ending = min(over)
    percent = min(ceil(share * 20 + 0.5) * 5, 100)
    return f'To accept more bad endings, add a want such as "{ending} <= {percent}%".'
