"""Metrics and causes in a game's own words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from hardtack.day.columns import Column
from hardtack.files.land import graph_of, sites_of
from hardtack.files.scenario import Scenario
from hardtack.language.words import word
from hardtack.results.labels import column_of, is_share, measure_of, stuff, words
from hardtack.results.metrics import measure
from hardtack.results.phrases import listing, place_name, retimed


@dataclass(frozen=True)
class Glossary:
    """What a game calls its units and its places."""

    unit: str = "distance"
    hour: str = "hour"
    sites: Mapping[str, str] = field(default_factory=dict)
    """For each cause that is a script of a place or leg, where that is: "at Reef"."""

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        return cls(scenario.trip.unit, scenario.rules.day.hour, _sites(scenario))

    def timed(self, text: str) -> str:
        """Our own words about hours, in the game's unit of time."""
        return retimed(text, self.hour)

    def causes(self, causes: Sequence[str], preposition: str) -> str:
        """Such as "to hunger or thirst", or "to hunger or at Reef"."""
        said: list[str] = []
        follows_preposition = False
        for cause in causes:
            plain = words(cause) if follows_preposition else f"{preposition} {words(cause)}"
            said.append(self.sites.get(cause, plain))
            follows_preposition = cause not in self.sites
        return listing(said, "or")

    def because_of(self, cause: str) -> str:
        if cause in self.sites:
            return f"because of what happens {self.sites[cause]}"
        return f"because of “{words(cause)}”"

    def format(self, pattern: str, **values: str) -> str:
        """A pattern of ours in the game's units. The values, which may be a user's, stay as is."""
        hour = self.hour.replace("{", "{{").replace("}", "}}")
        return retimed(pattern, hour).format(unit=self.unit, **values)

    def filled(self, pattern: str, column: Column, **more: str) -> str:
        """One of a measure's patterns, with a column's own words in it."""
        return self.format(
            pattern,
            name=words(column.name),
            of=words(column.of),
            stuff=stuff(column.of),
            from_cause=self.causes([column.of], "from"),
            over_cause=self.causes([column.of], "over"),
            **more,
        )

    def verb(self, column: Column) -> str:
        """What the runs that a rate counts do, such as "run short of water"."""
        return self.filled(measure(column).label, column)

    def heading(self, metric: str) -> str:
        """A metric over a column of its figures: "starve", "rations left"."""
        return self.filled(measure_of(metric).label, column_of(metric))

    def label(self, metric: str) -> str:
        """A metric by itself: "runs that starve", "rations left"."""
        return f"runs that {self.heading(metric)}" if is_share(metric) else self.heading(metric)


def spelled_place(scenario: Scenario, key: str) -> str:
    """A key of `[places]`, with the capitals that the place has on the ground."""
    names = (name for party in scenario.trip.party for name in graph_of(scenario, party).places)
    return next((name for name in names if name and word(name) == word(key)), key)


def _sites(scenario: Scenario) -> dict[str, str]:
    found = {}
    for party in range(len(scenario.trip.party)):
        for (*_, section, key), site in sites_of(scenario.trip, party):
            if not (site.on_arrival or site.each_day):
                continue
            if section == "places":
                found[str(key)] = f"at {place_name(spelled_place(scenario, str(key)))}"
            else:
                found[f"leg_{int(key) + 1}"] = f"at the end of leg {int(key) + 1}"
    # An event or activity of the same name shares the cause, and may be the one to blame.
    shared = {*scenario.rules.events, *scenario.rules.activities}
    return {cause: where for cause, where in found.items() if cause not in shared}
