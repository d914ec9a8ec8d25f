"""The verdicts on a scenario's `[expect]`, by the rule for bad endings."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict

from hardtack.files.scenario import Scenario
from hardtack.questions.shared.load import expectations
from hardtack.questions.shared.wants import Wants
from hardtack.results import endings
from hardtack.results.conditions import BROKEN
from hardtack.results.estimate import ByParty
from hardtack.results.glossary import Glossary
from hardtack.results.metrics import Columns
from hardtack.results.wording import Voice, wanted


class Expectation(TypedDict):
    """One condition of `[expect]`, for one party."""

    condition: str
    wish: NotRequired[str]
    """The condition in words. Version 0.1.0 saved neither this nor `cut_short`."""
    party: str
    metric: str
    estimate: float
    low: float
    high: float
    verdict: str
    cut_short: NotRequired[str]
    """How runs that did not arrive bear on the verdict, if they do."""


def verdicts(scenario: Scenario, found: ByParty, runs: Mapping[str, Columns]) -> list[Expectation]:

    wants, voice, rows = Wants(expectations(scenario)), Voice(Glossary.of(scenario)), []
    twice = wants.read_twice
    both = {
        party: {**own, **endings.lasting(twice, runs[party], own)} for party, own in found.items()
    }
    for condition, party, estimate in wants.each(both):
        # Only a wish to be quick is broken by lasting to the end of an endless trip.
        others = [c for c in wants.of(party) if not endings.is_about_speed(c)]
        own, means = {party: both[party]}, endings.means(both[party])
        rules = Wants([condition, *others]).among([own], scenario).rules
        verdict = Wants([condition], rules=rules).verdict(own)
        remark = voice(*endings.toll(means, rules[party].endless))
        if verdict == BROKEN and condition.verdict(estimate) != BROKEN:
            remark = voice(*rules[party].faults(means, []))
        elif endings.reading(condition, means) != condition.metric.name:
            remark = "that leaves out the runs that end early"
        elif verdict == BROKEN or not endings.can_be_flattered(condition.metric.name):
            remark = ""
        elif rules[party].endless and not remark:
            remark = "no run reaches the end"
        low, high = estimate.interval
        rows.append(
            Expectation(
                condition=str(condition),
                wish=voice(wanted(condition)),
                party=party,
                metric=condition.metric.name,
                estimate=estimate.mean,
                low=low,
                high=high,
                verdict=verdict,
                cut_short=remark,
            )
        )
    return rows
