"""A scenario: a file's tables with `[under]` and any overrides applied, and checked."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from hardtack.errors import Place, ScenarioError, suggest
from hardtack.files import grid, joint_paths
from hardtack.files.draft import Draft
from hardtack.files.food import FOOD, food_of
from hardtack.files.labels import is_label
from hardtack.files.pack import built_in_name, built_in_names
from hardtack.files.probe import Probe
from hardtack.files.review import Review
from hardtack.files.sharing import differs_only_in_numbers
from hardtack.files.toml import TomlTable, TomlValue, is_number
from hardtack.language.words import word


class Scenario(Draft):
    """A checked scenario. Make one with `hardtack.load`; it never changes."""

    review: Review
    compiled: object = None
    """Where `day.program.program_of` keeps this scenario's program, once it is made."""
    probe = Probe()

    def _settle(self, tables: TomlTable, like: Self | None) -> None:
        super()._settle(tables, like)
        if like and self._only_renumbers(like):
            self.review = like.review
        else:
            self.review = Review(self, like.review if like else None)

    def _only_renumbers(self, like: Self) -> bool:
        """A number's range is its schema field's to check, so a new one needs no new review."""
        return (
            self.pack is like.pack
            and self.map_files is like.map_files
            and self.values is like.values
            and differs_only_in_numbers(self.trip, like.trip)
            and _without_amounts(self.overrides) == _without_amounts(like.overrides)
        )

    def variant(self, overrides: Mapping[str, object]) -> Self:
        """As `Draft.variant`, but a path may also move a whole table or several settings."""
        joint = isinstance(overrides, Mapping) and any(map(joint_paths.is_joint, overrides))
        return super().variant(joint_paths.spread(self, overrides) if joint else overrides)

    def variants(self, cells: Iterable[TomlTable]) -> Iterator[Self]:
        """As `variant`, for each. Cells that set the same named values share their review."""
        reviewed: dict[str, Self] = {}
        for cell in cells:
            named = {path: value for path, value in cell.items() if path.startswith("values.")}
            rest = {path: value for path, value in cell.items() if path not in named}
            can_share = named and rest and not _without_amounts(rest)
            if can_share and not any(map(joint_paths.is_joint, cell)):
                # If a part is refused, the whole cell may be sound, or else words the error.
                with suppress(ScenarioError):
                    if (key := repr(named)) not in reviewed:
                        reviewed[key] = self.variant(named)
                    yield reviewed[key].variant(rest)
                    continue
            yield self.variant(cell)

    def probed(self, probe: Probe) -> Self:
        """This scenario in other conditions, with no validation. A variant of it has no probe."""
        new = copy(self)
        new.probe = probe
        return new

    @cached_property
    def food(self) -> str:
        """The stock that people eat."""
        return food_of(self)

    @property
    def food_key(self) -> str:
        """How `[party]` gives the food."""
        return self.pack.party_key(FOOD) if self.food == FOOD else self.food

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "compiled": None}

    @property
    def seasons_met(self) -> list[str]:
        """The seasons that the trip may meet: all of them, if it follows the calendar."""
        if self.probe.season:
            return [self.probe.season]
        seasons = list(self.rules.seasons)
        usual = "summer" if "summer" in seasons else seasons[0]
        return seasons if self.trip.start else [self.trip.season or usual]

    def with_processes(self, *processes: Callable[..., object]) -> Self:
        """This scenario with SimPy processes of your own, each a generator of `(env, world)`."""
        source = replace(self.source, processes=(*self.source.processes, *processes))
        return type(self)(source, self.overrides, self.base)

    def axes(self, vary: Mapping[str, object] | None = None) -> dict[str, list[TomlValue]]:
        """The values of each key path in `vary`, or else in its `[sweep]`."""
        given, under = (vary, "") if vary else (self.trip.sweep, "sweep")
        return grid.axes(given, self.file, under, self.calendar)

    def other_packs(self) -> list[str]:
        """The `rules` for each pack that has an `[under]` section."""
        own = str(self.source.tables.get("rules", ""))
        swept = self.axes().get("rules", [])
        files = {word(Path(str(rules)).stem): rules for rules in [*swept, own, self.trip.rules]}
        found = []
        for name in self.trip.under:
            if not (rules := files.get(word(Path(name).stem)) or self.source.rules_for(name)):
                hint = suggest(name, [*built_in_names(), self.base.name])
                raise Place(self.file, f"under.{name}").error(
                    f"names no pack. {hint} For a pack file elsewhere, give its path: "
                    '[under."packs/mine.toml"].'
                )
            found.append(built_in_name(name) or str(rules))
        return found

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r} under {self.base.name}>"


def _without_amounts(overrides: TomlTable) -> TomlTable:
    """A number that is a label, as a hex's is, stays."""
    return {p: v for p, v in overrides.items() if not is_number(v) or is_label(p)}
