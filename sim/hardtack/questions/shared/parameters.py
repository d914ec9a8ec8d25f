"""A scenario's numbers as things to turn: which there are, and what a small step of each is."""

from collections.abc import Iterator

from hardtack.day.context import constant_in
from hardtack.day.program import program_of
from hardtack.errors import ScenarioError, suggest
from hardtack.files import export, joint_paths, paths
from hardtack.files.facts import Holds, UnusedAt
from hardtack.files.fields import key_words
from hardtack.files.labels import is_label
from hardtack.files.pack import BUILT_IN
from hardtack.files.path_facts import facts_at
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlValue, is_number
from hardtack.language.syntax import parse_formula
from hardtack.language.words import word

_ARITHMETIC = {"number", "minus", "+", "-", "*", "/", "**"}


def tidy(number: float) -> int | float:
    """A number without rounding error, and without a point if it is whole."""
    number = float(f"{number:.12g}")
    return int(number) if number.is_integer() else number


class Parameters:
    """The settings of one scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.settings = scenario, export.settings(scenario)
        self.readings = dict(self._readings())
        """For each setting that is a choice, the values that it could have but has not."""
        self._constant = constant_in(scenario)

    def _readings(self) -> Iterator[tuple[str, list[TomlValue]]]:
        scenario = self.scenario
        for key, listed in paths.flattened(scenario.rules.readings):
            place, path = scenario.pack.place("readings", key), self.spelled(f"values.{key}")
            if path not in self.settings:
                if place.file.startswith(BUILT_IN):  # the user's rules have reshaped that value
                    continue
                names = (
                    each.removeprefix("values.")
                    for each in self.settings
                    if each.startswith("values.")
                )
                raise place.error(f"is not one of the values. {suggest(key, list(names))}")
            if place.file.startswith(BUILT_IN) and scenario.pack.origin(path) == "printed":
                continue  # it is a ruling only in the pack that this one extends
            # Where a scenario takes another reading, the pack's own is one of the others.
            own = dict(paths.flattened(scenario.pack_values)).get(key, self.settings[path])
            others = [*(listed if isinstance(listed, list) else [listed]), own]
            others = [
                x for n, x in enumerate(others) if x not in [self.settings[path], *others[:n]]
            ]
            if not place.file.startswith(BUILT_IN):
                for other in others:
                    scenario.variant({path: other})
            yield path, others

    def spelled(self, path: str) -> str:
        """The usual spelling of a key path, if it is among the settings."""
        return next((known for known in self.settings if word(known) == word(path)), path)

    def number(self, value: object) -> float | None:
        """The number that a value is, be it written 0.5 or "1/2"."""
        if isinstance(value, str) and (kinds := _kinds(value)) and kinds <= _ARITHMETIC:
            try:
                value = self._constant(value)
            except ScenarioError:
                return None
        return float(value) if is_number(value) else None

    def _family(self, path: str) -> list[float]:
        """The number at a path, and the others in the same named table."""
        parts, kin = paths.split(path), [path]
        if parts[:1] == ["values"] and parts[2:]:
            # Bands pair starts with results, and only those of one side are alike.
            start, end = f"values.{parts[1]}.", f".{parts[-1]}" if "bands" in parts else ""
            kin = [each for each in self.settings if each.startswith(start) and each.endswith(end)]
        numbers = (self.number(self.settings.get(each)) for each in kin)
        return [number for number in numbers if number is not None]

    def fractional(self, path: str) -> bool:
        """Whether a setting, or another in its table, has a value that is not whole."""
        return not all(number.is_integer() for number in self._family(path))

    def fractional_under(self, key: str) -> bool:
        """As `fractional`, for a key that may be a whole table or several settings."""
        moved = joint_paths.paths_of(key)
        own = (path for path in self.settings if any(paths.begins(path, each) for each in moved))
        return joint_paths.sign_of(key) == "*" or any(
            map(self.fractional, [*own, self.spelled(key)])
        )

    def allows(self, path: str, value: object) -> bool:
        try:
            self.scenario.variant({path: value})
        except ScenarioError:
            return False
        return True

    def in_use(self) -> list[str]:
        """The numbers, dice and choices that some run may depend on."""
        used = program_of(self.scenario).may_use
        return [
            path
            for path, value in self.settings.items()
            if (path in used or not path.startswith("values."))
            and Holds.CONDITION not in facts_at(key_words(path), Holds)
            and not (isinstance(value, str) and is_label(path))
            and UnusedAt(value) not in facts_at(key_words(path), UnusedAt)
            and not self._placeholder(path)
            and (path in self.readings or self.number(value) is not None or self._rolled(path))
        ]

    def _placeholder(self, path: str) -> bool:
        """Whether a setting is in made-up bands that give 1 throughout: a rule that is off."""
        table, bands, _ = path.partition(".bands.")
        if not bands or self.scenario.origin(path) != "ours":
            return False
        return set(self._family(f"{table}.bands.1.2")) == {1}

    def _modifier(self, path: str) -> bool:
        """Whether a setting is added to a roll: a skill, or in a table that has penalties."""
        return ".skills." in path or min(self._family(path), default=0) < 0

    def _rolled(self, path: str) -> bool:
        """Whether a setting is an amount made of dice and numbers, such as "2d6 + 1"."""
        kinds = _kinds(self.settings[path])
        return "dice" in kinds and kinds <= {"dice", *_ARITHMETIC}

    def ends(
        self, path: str, share: float, whole: bool = False
    ) -> tuple[TomlValue | None, TomlValue | None]:
        """A setting one step down and one step up; None for a step that it cannot take.

        A step is a share of the value. A whole number moves by a whole number, as dice do by 1.
        With `whole`, so does one that looks like a factor.
        """
        value = self.settings[path]
        ends: list[TomlValue | None]
        if (number := self.number(value)) is None:
            simple = _kinds(value) == {"dice"} or "-" in _kinds(value)
            ends = [f"{value} - 1" if simple else f"max({value} - 1, 0)", f"{value} + 1"]
        else:
            step = _whole_step(number, share) if whole else self._step(path, number, share)
            ends = [tidy(float(f"{number + sign * step:.6g}")) for sign in (-1, 1)]
            # A bonus of 0 can become a penalty, but an amount of 0 cannot fall.
            if number >= 0 > number - step and not self._modifier(path):
                ends[0] = None
        low, high = (end if end is not None and self.allows(path, end) else None for end in ends)
        return low, high

    def _step(self, path: str, number: float, share: float) -> float:
        if self.fractional(path):
            return share * (abs(number) or max(map(abs, self._family(path))))
        # A 1 is most often a factor, such as an appetite, for which 0 and 2 are no small steps.
        is_count = Holds.COUNT in facts_at(key_words(path), Holds)
        is_count = is_count or self._modifier(path) or path.endswith(".hours")
        if number == 1 and not is_count and self.allows(path, 1 - share / 2):
            return share
        return _whole_step(number, share)


def _whole_step(number: float, share: float) -> int:
    return max(round(abs(number) * share), 1)


def _kinds(value: object) -> set[str]:
    """The kinds of part, and the signs, that a formula has; none if the value is no formula."""
    try:
        parts = parse_formula(value).walk() if isinstance(value, str) else iter(())
    except ValueError:
        return set()
    return {part.value if part.kind == "sign" else part.kind for part in parts}
