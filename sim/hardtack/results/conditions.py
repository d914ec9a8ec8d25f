"""What a user asks about: a party's metric, and a condition on it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from math import inf
from operator import eq, ge, gt, le, lt

from hardtack.errors import Place, suggest
from hardtack.language.words import plain_signs, spelled_number, word
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.labels import is_share
from hardtack.results.pooling import estimate_of

HOLDS, CLOSE, BROKEN = "holds", "too close to call", "broken"
_SIGNS = {"<=": le, "<": lt, ">=": ge, ">": gt, "=": eq}


@dataclass(frozen=True)
class Metric:
    """A metric of one party (`Scouts.starved`), or of every party (`starved`)."""

    name: str
    party: str | None = None

    @classmethod
    def parse(
        cls, text: str, known: Iterable[str], parties: Iterable[str], place: Place
    ) -> "Metric":
        """The name that it gets is the very one in `known`, which may carry its column."""
        party, _, name = str(text).strip().rpartition(".")
        metrics, named = ({word(each): each for each in own} for own in (known, parties))
        if word(name) not in metrics:
            raise place.wrong(text, f"There is no such metric. {suggest(name, metrics.values())}")
        if party and word(party.removeprefix("party.")) not in named:
            raise place.wrong(text, f"There is no such party. {suggest(party, named.values())}")
        whose = named[word(party.removeprefix("party."))] if party else None
        return cls(metrics[word(name)], whose)

    def __str__(self) -> str:
        return f"{self.party}.{self.name}" if self.party else str(self.name)

    def among(self, by_party: ByParty) -> dict[str, Estimate]:
        """The estimate for each party that this is about."""
        about = [party for party in by_party if self.party in (None, party)]
        return {party: estimate_of(by_party[party], self.name) for party in about}


@dataclass(frozen=True)
class Condition:
    """A wish about a metric, such as `starved <= 0.05`."""

    metric: Metric
    sign: str
    """One of <=, <, >=, > and =."""
    bound: float

    @classmethod
    def parse(
        cls, text: str, known: Collection[str], parties: Collection[str], place: Place
    ) -> "Condition":
        found = re.fullmatch(r"(.+?)(<=|>=|==|=|<|>)([^<>=]+?)(%?)\s*", plain_signs(str(text)))
        try:
            bound = spelled_number(found[3]) if found else None
        except ValueError as error:
            raise place.wrong(text, str(error)) from None
        if not found or bound is None or not abs(bound) < inf:
            raise place.wrong(text, "Write a metric, a sign and a number, as in starved <= 0.05.")
        metric = Metric.parse(found[1], known, parties, place)
        bound /= 100 if found[4] else 1
        if is_share(metric.name) and not 0 <= bound <= 1:
            raise place.wrong(
                text, f"{metric.name} is a share from 0 to 1. Write 5% as 0.05 or 5%."
            )
        return cls(metric, "=" if found[2] == "==" else found[2], bound)

    def __str__(self) -> str:
        return f"{self.metric} {self.sign} {self.bound:g}"

    @property
    def way(self) -> int:
        """How the metric is wanted: -1 lower, 1 higher, 0 at a figure."""
        return {"<": -1, ">": 1, "=": 0}[self.sign[0]]

    def about(self, party: str) -> "Condition":
        """As one party's, unless it names another."""
        return replace(self, metric=Metric(self.metric.name, self.metric.party or party))

    def holds_at(self, value: float) -> bool:
        return _SIGNS[self.sign](round(value - self.bound, 9), 0)

    def verdict(self, estimate: Estimate) -> str:
        """Either "holds" or "broken" if the whole interval says so, or "too close to call"."""
        if not estimate.count:
            return BROKEN
        low, high = estimate.interval
        ends = self.holds_at(low), self.holds_at(high)
        if all(ends):
            return HOLDS
        possible = any(ends) or low < self.bound < high or low != low
        return CLOSE if possible else BROKEN
