"""The passing conditions of a day, such as a storm or being lost, that change the march."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from hardtack.day.markers import SPARE_WORDS
from hardtack.day.party import CompiledParty
from hardtack.language.mentions import leading_from, mentions
from hardtack.questions.optimize.clauses import Clause, any_of
from hardtack.questions.shared.groups import grouped
from hardtack.results.labels import words
from hardtack.results.phrases import listing

_MOST = 8


class DayCondition(NamedTuple):
    """A fleeting marker is true, or holds a word."""

    marker: str
    word: str | None = None


def day_conditions(party: CompiledParty) -> list[DayCondition]:
    """Those that the factors of `[march]` read, apart from how each marker starts."""
    return list(islice(_all(party), _MOST))


def _all(party: CompiledParty) -> Iterator[DayCondition]:
    scenario = party.context.scenario
    read = leading_from(mentions(scenario.rules.march), scenario.values)
    for name, variable in party.markers.on.items():
        marker = scenario.rules.markers[name]
        if not (marker.fleeting and name in party.markers.moving and name in read):
            continue
        if marker.start is False:
            yield DayCondition(name)
        for word in variable.words[1:] if variable.words else ():
            if word not in SPARE_WORDS and "'" not in word:
                yield DayCondition(name, word)


def any_condition(conditions: Iterable[DayCondition]) -> Clause:
    clauses = []
    for marker, own in grouped(conditions, lambda each: each.marker).items():
        quoted = ", ".join(f"'{each.word}'" for each in own)
        if own[0].word is None:
            clauses.append(Clause(marker, f"not {marker}"))
        elif len(own) == 1:
            clauses.append(Clause(f"{marker} == {quoted}", f"{marker} != {quoted}"))
        else:
            clauses.append(Clause(f"{marker} in [{quoted}]", f"{marker} not in [{quoted}]"))
    return any_of(clauses)


def conditions_in_words(conditions: Iterable[DayCondition]) -> str:
    """Such as "when lost or the weather is snow or storm"."""
    said = []
    for marker, own in grouped(conditions, lambda each: each.marker).items():
        states = listing([words(each.word) for each in own if each.word], "or")
        said.append(f"the {words(marker)} is {states}" if states else words(marker))
    return f"when {' or '.join(sorted(said, key=len))}"
