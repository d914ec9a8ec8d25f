"""What a search pushes as far as it can, and how it ranks the plays that meet the wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, inf

from hardtack.day.program import program_of
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Party
from hardtack.questions.shared.load import Vocabulary
from hardtack.questions.shared.trials import as_list
from hardtack.questions.shared.wants import USUAL_WANT, Wants
from hardtack.results import endings
from hardtack.results.conditions import Condition, Metric
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.labels import is_share, measure_of
from hardtack.results.metrics import DEATH, MORE, RETREAT
from hardtack.results.pooling import estimate_of

_SENSES = {
    **dict.fromkeys(("min", "minimize", "minimise", "fewest", "least", "lowest"), False),
    **dict.fromkeys(("max", "maximize", "maximise", "most", "highest"), True),
}
_OF_A_SEASON = ("expeditions", "retired", "takings")


@dataclass(frozen=True)
class Goal:
    """One party's metric, to make as small or as large as can be."""

    metric: Metric
    most: bool
    season: tuple[str, ...] = ()
    """For a party that makes expeditions, those of the metrics of a season that it has."""
    to_match: tuple[float, ...] = ()
    """For such a party, the `standing` of the scenario's own play."""

    def __str__(self) -> str:
        return f"{'max' if self.most else 'min'} {self.metric}"

    @cached_property
    def aim(self) -> Condition:
        return Condition(self.metric, *((">=", inf) if self.most else ("<=", -inf)))

    @property
    def reads(self) -> list[str]:
        """The metrics by which it ranks plays, besides its own and the bad endings."""
        return [*self.season, "retreats"] if self.season else []

    def of(self, found: ByParty) -> Estimate:
        return endings.stricter(self.aim, found[str(self.metric.party)])

    def cost(self, found: ByParty) -> float:
        """Less is better. A play whose runs all end early has nothing to show."""
        estimate = self.of(found)
        lasting = found[str(self.metric.party)].get(endings.LASTING + self.metric.name, estimate)
        if not (estimate.count and lasting.count):
            return inf
        return round(-estimate.mean if self.most else estimate.mean, 9)

    def is_level(self, found: ByParty, leader: ByParty) -> bool:
        """Whether one play is too close to a better one to tell them apart."""
        estimate = self.of(leader)
        return self.cost(found) <= self.cost(leader) + (
            estimate.half_width if estimate.squares else 0
        )

    def quitting(self, found: ByParty) -> int:
        """How often a play gives up, in steps of the rule's margin, if that can flatter the goal.

        Even the runs that last take fewer days when the slow ones turn back.
        """
        if self.most or not endings.can_be_flattered(self.metric.name, self.aim.way):
            return 0
        own = found[str(self.metric.party)]
        if "retired" in self.season:
            share = 1 - own["retired"].mean
        elif self.season:
            share = estimate_of(own, "retreats").mean / own["expeditions"].mean
        else:
            share = float(endings.shares({m: own[m].mean for m in endings.JUDGED_BY})[RETREAT])
        return max(ceil((share - endings.NOTABLE) / endings.MARGIN), 0)

    def can_set_limits(self, found: ByParty) -> bool:
        """Whether other plays must be about as safe as this one.

        A season can always be made safer by doing less, so only a play that does as well as the
        scenario's own counts.
        """
        return not self.to_match or self.standing(found) <= self.to_match

    def standing(self, found: ByParty) -> tuple[float, ...]:
        """Less is better. In a season, a tie goes to the play that earns faster."""
        if not self.season:
            return self.quitting(found), self.cost(found)
        own = found[str(self.metric.party)]
        earning = estimate_of(own, "takings").mean / own["days"].mean
        return self.quitting(found), self.cost(found), -earning, estimate_of(own, "retreats").mean


def goals_for(
    goal: str | None,
    against: str | None,
    party: str | None,
    scenario: Scenario,
    vocabulary: Vocabulary,
) -> tuple[Goal, Goal | None]:
    """What to push, and what to trade that against."""
    first = _goal("days" if goal is None else goal, "goal", party, scenario, vocabulary)
    name = str(first.metric.party)
    season = tuple(c.name for c in program_of(scenario).columns[name] if c.measures in _OF_A_SEASON)
    if season and goal is None:
        usual = next((each for each in ("retired", "takings") if each in season), None)
        first = _goal(usual or "days", "goal", name, scenario, vocabulary)
    first = replace(first, season=season)
    if against is None and (not season or DEATH in measure_of(first.metric.name).endings):
        return first, None
    other = _goal("deaths" if against is None else against, "against", name, scenario, vocabulary)
    if other.metric == first.metric:
        raise scenario.place_of("against").wrong(against, "It must differ from the goal.")
    return first, other


def _goal(
    text: str, key: str, party: str | None, scenario: Scenario, vocabulary: Vocabulary
) -> Goal:
    sense, *rest = re.split(r"[\s:]+", str(text).strip(), maxsplit=1)
    most = _SENSES.get(sense.casefold()) if rest else None
    metric = vocabulary.metric(text if most is None else rest[0], key)
    if most is None:
        most = measure_of(metric.name).good == MORE
    chosen = vocabulary.party(metric.party if party is None else party)
    if metric.party not in (None, chosen):
        raise scenario.place_of(key).wrong(text, f"It must be about {chosen}, the party searched.")
    return Goal(Metric(metric.name, chosen), most)


def may_pay_to_turn_back(party: Party, goal: Goal, against: Goal | None) -> bool:
    """In a season, on a journey made for more than speed, or to save lives."""
    metrics = [each.metric.name for each in (goal, against) if each and not each.most]
    saves_lives = any(measure_of(metric).endings == (DEATH,) for metric in metrics)
    is_errand = party.has_plan and not endings.is_about_speed(goal.aim)
    return bool(goal.season) or is_errand or saves_lives


def wants_for(
    want: str | Sequence[str] | None, goal: Goal, scenario: Scenario, vocabulary: Vocabulary
) -> Wants:
    usual, conditions = [] if is_share(goal.metric.name) and not goal.season else [USUAL_WANT], []
    for text in usual if want is None else as_list(want):
        conditions.append(vocabulary.condition(text).about(str(goal.metric.party)))
        if conditions[-1].sign == "=":
            raise scenario.place_of("want").wrong(text, "Give a limit with <= or >=.")
    return Wants(conditions, [goal.aim])
