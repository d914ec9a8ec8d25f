"""What a check of a scenario has to go on, besides its arguments."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hardtack.errors import Place, ScenarioError
from hardtack.files.check_cache import CheckCache
from hardtack.files.draft import Draft
from hardtack.files.pack import Pack
from hardtack.files.precedence import NAMES, Declaration
from hardtack.files.terrains import TERRAINS
from hardtack.files.toml import TomlValue
from hardtack.language.rows import is_rows


class ReviewContext(NamedTuple):
    """The names that any check may read. A variant that changes them is checked afresh."""

    terrains: list[str]
    new_values: list[str]
    """The scenario's named values that its pack does not have."""
    caches: dict[str, list[str]]
    """The stocks that each cache starts with."""
    choices: dict[str, TomlValue]
    """The lists that orders' options choose from. A table stands for its keys."""
    under: list[str]
    """The names of its `[under]` sections."""
    has_code: bool
    """Whether any Python takes part, which may read any name."""

    @classmethod
    def of(cls, scenario: Draft) -> "ReviewContext":
        trip, pack = scenario.trip, scenario.pack
        speeds = scenario.built_in_value(TERRAINS)
        if not isinstance(speeds, dict) or is_rows(speeds):
            raise scenario.place("values", TERRAINS).error("must be a table of speeds by terrain.")
        choices: dict[str, TomlValue] = {}
        for name in pack.choices:
            words = scenario.values.get(name, [])
            choices[name] = list(words) if isinstance(words, dict) else words
        return cls(
            list(speeds),
            [name for name in trip.values if name not in pack.named],
            {name: list(contents) for name, contents in trip.caches.items()},
            choices,
            list(trip.under),
            bool(scenario.functions),
        )


@dataclass(frozen=True)
class Mentions:
    """How often the formulas and scripts of a scenario and its pack mention each name."""

    own: Counter[str]
    """The scenario's alone."""
    base: Pack = field(compare=False)
    declared: Collection[Declaration] = field(compare=False)
    """What the user's files declare."""

    def times(self, name: str) -> int:
        """Built-in text does not count for a name of the user's own, which it cannot mean."""
        is_own = any(Declaration(section, name) in self.declared for section in NAMES)
        return (self.base.own_mentions if is_own else self.base.mentioned)[name] + self.own[name]

    @cached_property
    def all(self) -> Counter[str]:
        counts = self.base.mentioned.copy()
        counts.update(self.own)
        for _, name in self.declared:
            counts[name] = self.times(name)
        return counts


class Checker:
    """The base of a group of checks, each a method that is called through `run`.

    It keeps the scenario's own keys out of reach. So all that a check reads is in its arguments,
    the pack or the context, and `CheckCache` can tell when it need not run again.
    """

    def __init__(self, scenario: Draft, context: ReviewContext, cache: CheckCache) -> None:
        self.__scenario, self.context, self.cache, self.run = scenario, context, cache, cache.run
        self.pack, self.base, self.rules = scenario.pack, scenario.base, scenario.rules

    def place(self, *keys: str | int) -> Place:
        return self.__scenario.place(*keys)

    def value_place(self, name: str) -> Place:
        return self.__scenario.value_place(name)

    def note(self, note: str) -> None:
        self.cache.add(note)

    @property
    def value_names(self) -> list[str]:
        return [*self.pack.named, *self.context.new_values]

    @cached_property
    def other_packs(self) -> list[Pack]:
        """The packs that the scenario says it may run under."""
        source = self.__scenario.source
        named = [source.tables.get("rules", "osr"), *map(source.rules_for, self.context.under)]
        packs = []
        for rules in filter(None, named):
            with suppress(ScenarioError):
                packs.append(source.pack(rules))
        return packs
