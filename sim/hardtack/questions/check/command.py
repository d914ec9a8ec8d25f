"""`check`: whether a scenario is valid, and whether its rules have flaws."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np
from numpy import ndarray

from hardtack.day.lint import notes_on
from hardtack.day.orders import CompiledOrder
from hardtack.day.program import Program, legs_of, program_of
from hardtack.engine.exact import OrderOdds
from hardtack.errors import ScenarioError, TooManyWaysError
from hardtack.files.labels import without_labels
from hardtack.files.paths import flattened
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Member
from hardtack.language.dice import Faces
from hardtack.language.mentions import leading_from, mentions
from hardtack.limits import EPS
from hardtack.questions.check.result import Findings, Flaw
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.parameters import Parameters
from hardtack.questions.shared.survey import GroundsMet, ProbeGround, Survey
from hardtack.results.labels import words
from hardtack.results.phrases import Subject, amount, listing

_SETTING = ("=", "+=", "-=")


def check(scenario: Given) -> Findings:
    """Reads a scenario and its rules without simulating. Raises ScenarioError on a mistake."""
    scenario = load(scenario)
    programs = [program_of(scenario)]
    Parameters(scenario)  # refuses a reading that names no value, or does not fit it
    for path, values in scenario.axes().items():
        cells = [scenario.variant({path: value}) for value in values]
        if path == "rules":
            programs += [Program([cell]) for cell in cells]
    notes = [note for program in programs for note in notes_on(program)]
    flaws = [
        flaw for party in range(len(scenario.trip.party)) for flaw in _flaws(scenario, party, notes)
    ]
    return Findings(
        scenario.file,
        _description(scenario),
        list(dict.fromkeys(notes)),
        list(dict.fromkeys(flaw.gist + flaw.detail for flaw in flaws)),
        scenario.name,
        flaws[0].gist if flaws else "",
    )


def _description(scenario: Scenario) -> str:
    parties = scenario.trip.party
    lengths = sorted(sum(leg.length for leg in legs_of(scenario, party)) for party in parties)
    span = " to ".join(dict.fromkeys(map(amount, (lengths[0], lengths[-1]))))
    who = f"{len(parties)} parties have"
    if len(parties) == 1:
        (party,) = parties
        who = f"{party.name}, {len(party.people)} strong, {Subject(party.name).does('have')}"
    return (
        f"{who} {span} {scenario.trip.unit} to go under {scenario.base.name}{_first_day(scenario)}"
    )


def _first_day(scenario: Scenario) -> str:
    """It has its weekday and season, by which a designer can check their calendar."""
    if scenario.start is None:
        return ""
    calendar = scenario.calendar
    season = list(scenario.rules.seasons)[scenario.pack.seasons.of(scenario.start)]
    weekday = [calendar.weekdays[calendar.weekdays_of(scenario.start)]] if calendar.weekdays else []
    day = ", ".join([*weekday, calendar.text(scenario.start, with_year=True)])
    return f"; day 1 is {day}, in {words(season)}"


def _flaws(scenario: Scenario, party: int, notes: list[str]) -> Iterator[Flaw]:
    """Those of the activities that the party orders, or that the designer's files have a part in.

    Adds to `notes` if some could not be read.
    """
    route = GroundsMet(scenario, party).legs
    wet_first = sorted(route, key=lambda leg: leg.water == "none")
    grounds = list(dict.fromkeys(map(ProbeGround.of, wet_first)))
    survey = Survey(scenario, party, list(product(grounds, scenario.seasons_met)), tells_tests=True)
    with suppress(TooManyWaysError):
        survey.morning.woken()  # a rule that fails at the first dawn is a mistake
    for order in survey.orders:
        ordered = any(own.do == order.do for own in survey.party.orders)
        if not (ordered or _is_the_designers(scenario, order.do)):
            continue
        outcomes: Outcomes = []
        for name, places, found in _first_attempts(survey, order):
            if isinstance(found, OrderOdds):
                outcomes.append((name, places, found))
            elif isinstance(found, TooManyWaysError):
                notes.append(f"Not every roll could be read for flaws. {found}")
            elif ordered:
                yield Flaw(f"{order.do} could not be worked out", f". {found}")
            elif "has no entry for" not in str(found):  # nobody needs one for what nobody does
                reason = str(found).replace("a rule fails on this trip", "a rule would fail")
                yield Flaw(
                    f"{order.do} could not be worked out, but no order uses it", f". {reason}"
                )
        yield from _backward_rolls(survey, order, outcomes)
        yield from _idle_targets(survey, order, outcomes)


def _is_the_designers(scenario: Scenario, activity: str) -> bool:
    """Whether the designer's own files give any part of an activity, or a value that it reads."""
    pack, built_in = scenario.pack, {layer.file for layer in scenario.pack.layers if layer.built_in}
    rules = pack.tables["activities"][activity]
    named = {**pack.tables.get("scripts", {}), **pack.named, **scenario.values}
    read = leading_from(mentions(without_labels({"activities": {activity: rules}})), named)
    paths = [f"activities.{activity}.{key}" for key in rules]
    if any(pack.place(path).file not in built_in for path in paths):
        return True
    values = {"values": {name: scenario.values[name] for name in read & scenario.values.keys()}}
    return any(
        scenario.origin(path) == "yours" or pack.place(path).file not in built_in
        for path, _ in flattened(values)
    )


def _first_attempts(
    survey: Survey, order: CompiledOrder
) -> Iterator[tuple[str, range, OrderOdds | ScenarioError]]:
    daily = any(
        own.do == order.do and own.when is True and own.until is None for own in survey.party.orders
    )
    for member, *_ in survey.kinds_of_member():
        for places, found in survey.outcomes(order, member, attempts=1):
            if daily and type(found) is ScenarioError:
                # If the party has what it needs, the trip itself would meet this error.
                survey.morning.outcome(order, member, attempts=1)
            yield survey.party.people[member][0], places, found


Outcomes = list[tuple[str, range, OrderOdds]]


def _backward_rolls(survey: Survey, order: CompiledOrder, outcomes: Outcomes) -> Iterator[Flaw]:
    """One example for each roll whose yield goes both up and down as the roll improves."""
    examples: dict[str, str] = {}
    eaten = words(survey.food)
    for name, places, outcome in outcomes:
        for roll, by_place in outcome.by_face.items():
            for place, food in zip(places, by_place, strict=True):
                ranked = roll.address not in order.context.roller.unranked
                if roll.faces and ranked and (example := _step_backward(roll.faces, food, eaten)):
                    ground, season = survey.places[place]
                    where = f"for {name} in {ground.terrain} in {season}"
                    examples.setdefault(roll.address, f"{where}, {example}")
    for example in examples.values():
        yield Flaw(f"In {order.do}, a better roll can give less", f": {example}.")


def _step_backward(faces: Faces, food: ndarray, eaten: str) -> str | None:
    steps = np.diff(food)
    up, down = steps > EPS, steps < -EPS
    if not (up.any() and down.any()):
        return None
    high_is_good = up.sum() >= down.sum()
    at = int((down if high_is_good else up).argmax())
    better, worse = (at + 1, at) if high_is_good else (at, at + 1)
    shows = faces.results
    return (
        f"{shows[better]:g} on {faces.dice} gives {amount(food[better])} {eaten} on average, "
        f"and {shows[worse]:g} gives {amount(food[worse])}"
    )


def _can_shift(order: CompiledOrder, line: object) -> bool:
    """Whether a line reads anything that can be otherwise later in the trip than on day 1."""
    rules, values = order.context.rules, dict(order.context.scenario.values)
    for text in (order.activity.first, order.activity.attempt):
        for node in order.context.scripts.with_called(text).walk():
            assigned = [node.value] if node.kind in _SETTING else []
            if node.kind == "do" and node.value in rules.scripts:
                assigned = rules.scripts[node.value].takes
            for name in assigned:
                values[name] = [values.get(name, []), *node.mentions("name")]
    # The survey tries each ground, season and member. Any other name might matter later.
    tried = {*ProbeGround._fields, "season", *Member.model_fields, *rules.stats, *rules.settings}
    changing = {*order.context.symbols.names, "workers"} - tried | order.roster.tracks.keys()
    # The names in it that are not being set. The head of an `if` does not parse by itself.
    read = re.findall(r"\b\w+\b(?!\s*[-+]?=[^=])", str(line).lower())
    return not changing.isdisjoint(leading_from(read, values))


def _idle_targets(survey: Survey, order: CompiledOrder, outcomes: Outcomes) -> Iterator[Flaw]:
    """Tests whose result is the same for every member however the dice fall."""
    results: dict[tuple[str, str, str], set[bool]] = defaultdict(set)
    for _, places, outcome in outcomes:
        for trial in outcome.trials:
            if "/effort" in trial.scope.address or _can_shift(order, trial.scope.text):
                continue
            lanes, passes = trial.lanes.tolist(), trial.passed.tolist()
            targets = [None] * len(lanes) if trial.targets is None else trial.targets.tolist()
            for lane, target, passed in set(zip(lanes, targets, passes, strict=True)):
                aim = "the target" if target is None else f"the target of {target:g}"
                ground, _ = survey.places[places[lane]]
                results[str(trial.scope.text), aim, ground.terrain].add(passed)
    terrains: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for (text, aim, terrain), seen in sorted(results.items()):
        if len(seen) == 1:
            terrains[text, aim, seen.pop()].append(terrain)
    for (text, aim, passed), where in terrains.items():
        who = f"nobody in {survey.party.name} can {'miss' if passed else 'reach'}"
        yield Flaw(f"In {order.do}, {who} {aim} in {listing(where)}", f": {text}")
