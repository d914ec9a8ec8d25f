"""The figures that tell how a run stands, such as depth or loot, on which a rule may depend."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hardtack.day.party import CompiledParty
from hardtack.day.program import program_of
from hardtack.files import paths
from hardtack.files.precedence import Declaration
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.shared.trials import RunBudget, Trials
from hardtack.results.labels import words

_MOST_GAUGES = 10
_PILOT_RUNS = 64
_ROUND_NUMBERS = (*range(10, 21), 22, 25, 28, 30, 35, 40, 45, 50, 60, 70, 80, 90)
_FINEST = 1 / 20
"""No mark but 0 is smaller than this share of the largest."""
_TARGET = re.compile(r"\s*([^\W\d]\w*)\s*>=?\s*([\w.]+)\s*")
"""A `retire` such as "coins >= fortune"."""


class Gauge(NamedTuple):
    formula: str
    words: str
    """Such as "the day is {}", to be filled in with "under 9" or "9 or more"."""
    marks: tuple[float, ...] = ()
    """The round numbers, in order, at which a rule may change."""


def gauges_for(scenario: Scenario, party: int, budget: RunBudget) -> list[Gauge]:
    """Those that vary in a few runs, as written and with no turning back."""
    compiled = program_of(scenario).parties[party]
    gauges, prefix = list(_candidates(scenario, compiled)), unused_prefix(scenario, "gauge")
    records: TomlTable = {
        f"{prefix}{n}_{end}": {end: _for_any_party(scenario, gauge.formula)}
        for n, gauge in enumerate(gauges)
        for end in ("lowest", "highest")
    }
    cells = [scenario.variant({"record": records})]
    if scenario.trip.party[party].turn_back is not None:
        path = paths.path_of(scenario.tables, ["party", party])
        cells.append(cells[0].variant({f"{path}.turn_back": False}))
    trials = Trials[Scenario](lambda each: each, budget.quiet, only=list(records))
    trials.extend(cells, _PILOT_RUNS)
    found = [each[compiled.name] for each in trials.found.values()]
    marked = []
    for n, gauge in enumerate(gauges):
        low = min(each[f"{prefix}{n}_lowest"].lowest for each in found)
        high = max(each[f"{prefix}{n}_highest"].highest for each in found)
        marked.append(gauge._replace(marks=gauge.marks or _marks(low, high)))
    return [gauge for gauge in marked if gauge.marks][:_MOST_GAUGES]


def unused_prefix(scenario: Scenario, stem: str) -> str:
    """A beginning for new names, which none in the scenario or its pack has."""
    declared = (name for _, name in scenario.own)
    taken = {*scenario.values, *scenario.trip.record, *scenario.review.mentioned, *declared}
    prefix = f"{stem}_"
    while any(name.startswith(prefix) for name in taken):
        prefix += "x"
    return prefix


def _candidates(scenario: Scenario, compiled: CompiledParty) -> Iterator[Gauge]:
    """The likeliest to matter come first."""
    party, rules, name = compiled.context.party, scenario.rules, scenario.built_in_name
    if party.expeditions:
        numbers = tuple(range(2, party.expeditions + 1))
        yield Gauge(name("expedition"), "the expedition's number is {}", numbers)
        if target := _TARGET.fullmatch(str(party.retire)):
            has, wanted = target.groups()
            yield Gauge(
                f"({wanted} - {has}) / ({party.expeditions + 1} - {name('expedition')})",
                f"retiring would take {{}} {words(has)} an expedition",
            )
    for key, variable in compiled.markers.on.items():
        marker, is_own = rules.markers[key], Declaration("markers", key) in scenario.own
        is_number = variable.words is None and key in compiled.markers.moving
        is_minor = marker.hidden or marker.fleeting or isinstance(marker.start, bool)
        if is_number and (is_own or not is_minor):
            yield Gauge(key, f"{words(key)} is {{}}")
    for key in compiled.supplies.stocks:
        if key != scenario.food:
            yield Gauge(key, f"{words(key)} is {{}}")
    for key in rules.tracks:
        if Declaration("tracks", key) in scenario.own:
            yield Gauge(f"{name('highest')}({key})", f"the highest {words(key)} is {{}}")
    if party.has_plan:
        yield Gauge(name("days_home"), "home is {} days away")
    yield Gauge(name("day"), "the day is {}")


def _for_any_party(scenario: Scenario, formula: str) -> str:
    """Every party keeps a record, though only some may have the stock or marker that it reads."""
    optional = {*scenario.rules.stocks, *scenario.rules.markers}
    has = scenario.built_in_name("has")
    tests = [f"{has}({name})" for name in re.findall(r"\w+", formula) if name in optional]
    return f"{formula} if {' and '.join(tests)} else 0" if tests else formula


def _marks(low: float, high: float) -> tuple[float, ...]:
    """The round numbers that part a range. They are whole if its ends are."""
    least = max(abs(low), abs(high)) * _FINEST
    sizes = (float(f"{digits}e{power}") for digits in _ROUND_NUMBERS for power in range(-3, 11))
    marks = {0.0, *(sign * size for size in sizes if size >= least for sign in (1, -1))}
    is_whole = float(low).is_integer() and float(high).is_integer()
    return tuple(sorted(m for m in marks if low < m <= high and (m.is_integer() or not is_whole)))
