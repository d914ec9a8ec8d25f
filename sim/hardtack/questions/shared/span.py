"""The values that a search tries: a list as given, or a span that it divides for itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor, log10

from hardtack.errors import Place
from hardtack.files import grid
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlValue, is_number
from hardtack.language.words import number, spelled_number
from hardtack.questions.shared.parameters import Parameters, tidy

_EVERY_WHOLE = 300
"""A span of up to this many whole numbers is tried in full."""
_COARSE = 60
"""Any other is first cut into at most this many steps."""
_FINEST = 5_000


@dataclass
class SearchSpace:
    """One setting, and the values to try."""

    key: str
    values: list[TomlValue]
    """In rising order, if they are numbers."""
    text: str | None = None
    """What a command line would say, if it is not a list."""
    finest: float | None = None
    """The smallest step worth taking, if the user gave none."""
    whole: bool = False

    @property
    def numbers(self) -> list[float]:
        """Its values, if they are all numbers."""
        numbers = [value for value in self.values if is_number(value)]
        return numbers if len(numbers) == len(self.values) else []

    @property
    def numeric(self) -> bool:
        return bool(self.numbers)

    def divide(self, position: int) -> bool:
        """Adds values between one and the next. Returns whether there was room for any."""
        if self.finest is None:
            return False
        low, high = self.numbers[position : position + 2]
        if high - low < self.finest * 1.5:
            return False
        step = max(round_step((high - low) / 10), self.finest)
        self.values = [*sorted({*self.numbers, *_steps(low, high, step)})]
        return True


def span_of(scenario: Scenario, vary: Mapping[str, object] | None) -> SearchSpace:
    """Reads `vary`, or else the scenario's `[sweep]`."""
    if vary is not None and not isinstance(vary, Mapping):
        raise scenario.place_of("vary").wrong(
            vary, 'Give a dict, such as {"party.rations": "0:80"}.'
        )
    given = dict(_flat(vary or scenario.trip.sweep))
    if len(given) != 1:
        problem = f"names {len(given)} settings" if given else "is missing"
        raise scenario.place_of("vary").error(
            f"{problem}. Solve for exactly one, as in --vary party.rations=0:80."
        )
    ((key, values),) = given.items()
    if isinstance(values, range) and len(values) > 1:
        values = f"{values[0]}:{values[-1]}:{values.step}"
    if bounds := _bounds(values):
        return _divided(scenario, key, *bounds)
    span = SearchSpace(key, scenario.axes({key: values})[key])
    if span.numeric:
        span.values = [*sorted(span.numbers)]
        span.text = values if isinstance(values, str) else None
    return span


def spans_of(scenario: Scenario, vary: Mapping[str, object]) -> list[SearchSpace]:
    """The same for any number of settings."""
    return [span_of(scenario, {key: values}) for key, values in _flat(vary)]


def _flat(vary: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, given in vary.items():
        if isinstance(given, Mapping) and given and not {"from", "to"} & set(given):
            yield from _flat(given, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", given


def _bounds(values: object) -> list[object] | None:
    """The two ends of a range with no step: "0:80", (0, 80) or {"from": 0, "to": 80}."""
    if isinstance(values, Mapping) and set(values) == {"from", "to"}:
        values = values["from"], values["to"]
        return list(values) if spelled_number(str(values[0])) is not None else None
    if isinstance(values, str) and values.count(":") == 1 and "," not in values:
        values = tuple(map(grid.typed, values.split(":")))
    if isinstance(values, tuple) and len(values) == 2 and all(map(is_number, values)):
        return list(values)
    return None


def _divided(scenario: Scenario, key: str, *bounds: object) -> SearchSpace:
    try:
        low, high = sorted(map(number, bounds))
    except ValueError as error:
        raise Place(scenario.file, key).wrong(list(bounds), str(error)) from None
    parameters = Parameters(scenario)
    whole = low.is_integer() and high.is_integer()
    # A span such as 0:1, or one written with points, asks for what lies between whole numbers.
    if whole and (
        float in map(type, bounds) or high - low <= 1 or parameters.fractional_under(key)
    ):
        whole = low == high or not parameters.allows(key, low + 0.5)
    text = f"{low:.0f}:{high:.0f}" if whole else f"{low!r}:{high!r}"
    if low == high:
        return SearchSpace(key, [tidy(low)], text)
    in_full = whole and high - low <= _EVERY_WHOLE
    step = 1 if in_full else round_step((high - low) / _COARSE)
    finest = 1 if whole else 10.0 ** ceil(log10((high - low) / _FINEST))
    return SearchSpace(key, [*_steps(low, high, step)], text, finest, whole)


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10 and so on, or their tenths, that is large enough."""
    power = 10.0 ** floor(log10(least))
    return next(power * n for n in (1, 2, 5, 10) if power * n >= least * (1 - 1e-9))


def _steps(low: float, high: float, step: float) -> list[float]:
    """Both ends, and the multiples of a step between them."""
    inside = (n * step for n in range(ceil(low / step), floor(high / step) + 1))
    return sorted({tidy(value) for value in (low, *inside, high)})
