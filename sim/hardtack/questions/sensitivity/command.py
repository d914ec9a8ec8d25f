"""`sensitivity`: which of a scenario's numbers matter most."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import nan
from typing import Unpack

import pandas as pd

from hardtack.day.program import Program, program_of, structure
from hardtack.display.page import setting
from hardtack.errors import Place, ScenarioError, show, suggest
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlValue
from hardtack.language.words import number, word
from hardtack.questions.sensitivity.result import Effect
from hardtack.questions.sensitivity.view import SensitivityResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.groups import grouped
from hardtack.questions.shared.load import Given, Vocabulary, load
from hardtack.questions.shared.pairing import EVENED, Pairings, Pairs
from hardtack.questions.shared.parameters import Parameters
from hardtack.questions.shared.simulator import ExecutionOptions
from hardtack.questions.shared.trials import RunBudget, as_list
from hardtack.results import endings
from hardtack.results.conditions import Metric
from hardtack.results.estimate import ByParty
from hardtack.results.glossary import Glossary
from hardtack.results.labels import metric_named
from hardtack.results.paired import Paired
from hardtack.results.settings import setting_name
from hardtack.results.wording import Voice, set_to

STEP = 0.1
_READING = "reading"
_FIRST_RUNS = 2_000
_LEADERS = 20
"""Any setting that may be among this many largest gets all the runs."""
_NEGLIGIBLE = 0.02
"""So does none that is sure to have under this share of the largest effect."""


@dataclass(eq=False)
class _End:
    """A setting, one step down or up."""

    path: str
    way: str
    value: TomlValue
    scenario: Scenario
    refused: bool = False


_Ends = Mapping[_End, Pairs]
_Ways = Mapping[str, tuple[TomlValue, Paired]]
"""A setting's value and its effect, "down" and "up"."""


def sensitivity(
    scenario: Given,
    metric: str | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    step: float = STEP,
    only: Sequence[str] = (),
    **how: Unpack[ExecutionOptions],
) -> SensitivityResult:
    """Moves each number that a scenario uses a step down and up, and ranks them by the effect.

    A ruling that lists other readings is given those instead.
    `metric` is by default the first of `starved`, `arrived` and `days` that has room to move. In a
    season of expeditions, `retired` and `takings` come before `days`.
    `step` is a share of each value. `only` lists the key paths to move, or their beginnings.
    """
    scenario, only = load(scenario), as_list(only)
    budget, step = RunBudget.of(runs, seed, how), _share(step)
    parameters = Parameters(scenario)
    moved = _chosen(parameters.in_use(), only, scenario)
    ends = [end for path in moved for end in _ends(parameters, path, step)]
    first = min(budget.runs, _FIRST_RUNS)
    pairings = Pairings[_End](scenario, lambda end: end.scenario, budget)
    _compile(pairings, ends)
    written = pairings.trials()
    asked = None if metric is None else Vocabulary(written.programs([scenario])).metric(metric)
    written.runs_to_come = first * len(ends)
    written.extend([scenario])
    found = written.found[scenario]
    endless = [
        p for p, own in found.items() if endings.is_endless(endings.choices([own]), scenario)
    ]
    subject = asked or _telling(found, program_of(scenario))
    baseline = subject.among(found)
    # Where no run arrives, days are how long the party lasts, and dying sooner is a true change.
    lasted = {p for p in baseline if subject.name == "days" and not found[p]["arrived"].mean}
    keys = [(p, subject.name if p in lasted else EVENED + subject.name) for p in baseline]

    _measure(pairings, ends, first, subject)
    retried = _whole_ends(parameters, ends, step)
    _measure(pairings, retried, first, subject)
    mended = {end.path for end in retried if not end.refused}
    ends = [e for e in ends if e.path not in mended] + [e for e in retried if e.path in mended]
    allowed = {end: pairings.found[end] for end in ends if not end.refused}
    leading = {path for key in keys for path in _leading(allowed, key)}
    further = [end for end in allowed if end.path in leading]
    _measure(pairings, further, budget.runs, subject)

    taken = {end: pairs for end, pairs in allowed.items() if not end.refused}
    rows = [row for key in keys for row in _rows(parameters, taken, key)]
    table = pd.DataFrame(rows, columns=Effect._fields)
    typed = None if step == STEP else step
    command = budget.command("sensitivity", metric=subject, step=typed, only=only)
    unmoved = {end.path for end in taken} - set(table["setting"])
    flattering = {
        end.path for end in taken for p in baseline if taken[end][p, subject.name].changed
    }
    return SensitivityResult(
        about=describe(
            scenario, [program_of(scenario)], budget.seed, command, read=written.parameters_read
        ),
        scenario=scenario,
        table=table,
        metric=subject.name,
        baseline={party: [e.mean, *e.interval] for party, e in baseline.items()},
        step=step,
        unmoved=[path for path in moved if path in unmoved - flattering],
        cutting=[path for path in moved if path in unmoved & flattering],
        harsh=_harsh(scenario, taken, list(baseline), endless),
        endings={p: {m: found[p][m].mean for m in endings.JUDGED_BY} for p in baseline},
        endless=endless,
        steady=[path for path in moved if _is_steady(path, taken, keys)],
        readings={
            path: [setting(end.value) for end in taken if end.path == path]
            for path in moved
            if parameters.readings.get(path)
        },
        refused=[f"{end.path} = {show(end.value)}" for end in ends if end.refused],
    )


def _ends(parameters: Parameters, path: str, step: float, whole: bool = False) -> list[_End]:
    ways: Sequence[tuple[str, TomlValue | None]]
    if readings := parameters.readings.get(path):
        ways = [(_READING, to) for to in readings if parameters.allows(path, to)]
    else:
        ways = [*zip(("down", "up"), parameters.ends(path, step, whole), strict=True)]
    return [
        _End(path, w, to, parameters.scenario.variant({path: to}))
        for w, to in ways
        if to is not None
    ]


def _whole_ends(parameters: Parameters, ends: Sequence[_End], step: float) -> list[_End]:
    """Whole steps for the whole numbers of which the rules took no fraction, such as of dice."""
    split = dict.fromkeys(
        end.path for end in ends if isinstance(end.value, float) and end.way != _READING
    )
    taken = {end.path for end in ends if not end.refused}
    stuck = [
        p
        for p in split
        if p not in taken and not (parameters.number(parameters.settings[p]) or 0) % 1
    ]
    return [end for path in stuck for end in _ends(parameters, path, step, whole=True)]


def _share(step: object) -> float:
    place = Place("options", "step")
    share = place.checked(number, step)
    if not 0 < share < 1:
        raise place.wrong(step, "It must be a share between 0 and 1: 0.1 is a tenth of each value.")
    return share


def _chosen(settings: list[str], only: Sequence[str], scenario: Scenario) -> list[str]:
    def under(path: str, start: str) -> bool:
        return f"{word(path)}.".startswith(f"{word(str(start))}.")

    for start in only:
        if not any(under(path, start) for path in settings):
            problem = f"This scenario uses no number there. {suggest(start, settings)}"
            raise scenario.place_of("only").wrong(start, problem)
    return [path for path in settings if not only or any(under(path, start) for start in only)]


def _telling(found: ByParty, program: Program) -> Metric:
    """The metric to rank by when none is given: one that has room to move."""
    if any(0.01 < each["starved"].mean < 0.99 for each in found.values()):
        return Metric("starved")
    if any(0.01 < each["arrived"].mean < 1 - endings.MARGIN for each in found.values()):
        return Metric("arrived")
    for party, own in found.items():
        retired, takings = (metric_named(program.columns[party], m) for m in ("retired", "takings"))
        share = own[retired].mean if retired else 0
        if 0.01 < share < 0.99:
            return Metric(retired)
        # Where all retire, they have all earned enough, and the days say how soon.
        if share <= 0.01 and takings and own[takings].mean:
            return Metric(takings)
    lasts = all(not own["arrived"].mean and own["timed_out"].mean for own in found.values())
    return Metric("distance" if lasts else "days")


def _compile(pairings: Pairings[_End], ends: Sequence[_End]) -> None:
    """Ends with programs to themselves come first, as a refusal would break up the others'."""
    for own in grouped(ends, lambda end: structure(end.scenario, any_headcount=True)).values():
        if len(own) == 1:
            _sift(own, lambda alone: program_of(alone[0].scenario))
    _sift(ends, pairings.prepare)


def _measure(pairings: Pairings[_End], ends: Sequence[_End], runs: int, metric: Metric) -> None:
    metrics = {metric.name, *endings.JUDGED_BY}
    _sift(ends, lambda some: pairings.extend(dict.fromkeys(some, runs), metrics))


def _sift(ends: Sequence[_End], work: Callable[[Sequence[_End]], object]) -> None:
    """Works on some ends, and finds any that the rules refuse, such as a chance above 1."""
    ends = [end for end in ends if not end.refused]
    try:
        work(ends)
    except ScenarioError:
        if len(ends) == 1:
            ends[0].refused = True
            return
        for half in (ends[: len(ends) // 2], ends[len(ends) // 2 :]):
            _sift(half, work)


def _harsh(scenario: Scenario, ends: _Ends, parties: list[str], endless: list[str]) -> list[str]:
    """The steps with which many more runs end badly, worst first, each with how many."""
    found = []
    for (end, pairs), party in product(ends.items(), parties):
        before = {metric: pairs[party, metric].before.mean for metric in endings.JUDGED_BY}
        after = {metric: pairs[party, metric].after.mean for metric in endings.JUDGED_BY}
        if rises := endings.rises(before, after, party in endless):
            step = set_to(setting_name(end.path, scenario), [end.value], [end.value])
            voice = Voice(Glossary.of(scenario), party if len(scenario.trip.party) > 1 else "")
            said = voice(rises[0])
            found.append((-sum(endings.shares(after).values()), f"with {step}, {said}"))
    return [said for _, said in sorted(found)]


def _is_steady(path: str, ends: _Ends, keys: Sequence[tuple[str, str]]) -> bool:
    """Whether each of a setting's steps changes every run alike."""
    own = (pairs for end, pairs in ends.items() if end.path == path)
    return not any(pairs[key].gaps.squares for pairs in own for key in keys)


def _leading(ends: _Ends, key: tuple[str, str]) -> set[str]:
    """The settings whose effect may be large enough to deserve more runs."""
    least: dict[str, float] = {}
    most: dict[str, float] = {}
    for end, pairs in ends.items():
        size, half_width = _size(pairs[key]), pairs[key].difference.half_width
        least[end.path] = max(least.get(end.path, 0), size - half_width)
        most[end.path] = max(most.get(end.path, 0), size + half_width)
    sure = [*sorted(least.values(), reverse=True), *[0] * _LEADERS]
    bar = max(sure[_LEADERS - 1], sure[0] * _NEGLIGIBLE)
    return {path for path, size in most.items() if size >= bar}


def _rows(parameters: Parameters, ends: _Ends, key: tuple[str, str]) -> list[dict[str, object]]:
    """One party's rows, largest effect first, for the settings that changed any run."""
    moved = {}
    for path, own in grouped(ends, lambda end: end.path).items():
        # Of several readings on one side, the one that matters most comes last, and stays.
        own.sort(key=lambda end: _size(ends[end][key]))
        ways = {_way(parameters, end, ends[end][key]): (end.value, ends[end][key]) for end in own}
        if any(paired.changed for _, paired in ways.values()):
            moved[path] = ways
    ranked = sorted(moved, key=lambda path: -_swing(moved[path]))
    return [
        {"party": key[0], "rank": rank, **_row(parameters, path, moved[path])}
        for rank, path in enumerate(ranked, 1)
    ]


def _swing(ways: _Ways) -> float:
    """From the least to the most that a setting's steps give, or that it gives as it is."""
    changes = [0.0, *(each.difference.mean for _, each in ways.values() if each.difference.count)]
    return max(changes) - min(changes)


def _size(paired: Paired) -> float:
    return abs(paired.difference.mean) if paired.difference.count else 0


def _way(parameters: Parameters, end: _End, paired: Paired) -> str:
    """A reading is down or up by its number, or if it has none, by its effect."""
    if end.way != _READING:
        return end.way
    new, now = parameters.number(end.value), parameters.number(parameters.settings[end.path])
    lower = paired.difference.mean < 0 if new is None or now is None else new < now
    return "down" if lower else "up"


def _row(parameters: Parameters, path: str, ways: _Ways) -> dict[str, object]:
    row: dict[str, object] = {
        "setting": path,
        "origin": parameters.scenario.origin(path),
        "value": setting(parameters.settings[path]),
    }

    for way in ("down", "up"):
        value, paired = ways.get(way, ("", Paired()))
        figures = (paired.difference.mean, *paired.interval) if paired.runs else (nan,) * 3
        row |= {f"{way}_to": setting(value)}
        row |= zip((way, f"{way}_low", f"{way}_high"), figures, strict=True)

    runs = max(paired.runs for _, paired in ways.values())
    return {**row, "swing": _swing(ways), "runs": runs}
