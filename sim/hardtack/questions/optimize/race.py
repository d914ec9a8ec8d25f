"""Searching a family of play: try many plays on a few runs, and give more to those that lead."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice, takewhile
from math import ceil, sqrt
from typing import NamedTuple

from hardtack.engine.progress import progress_bar
from hardtack.questions.optimize.feeding import HalfMeals
from hardtack.questions.optimize.goal import Goal
from hardtack.questions.optimize.moves import Moves
from hardtack.questions.optimize.plays import Family, Fuss, Play
from hardtack.questions.optimize.stand_in import PlayTrials, StandIn
from hardtack.questions.optimize.tradeoff import TradeOff
from hardtack.questions.shared.simulator import ByParty
from hardtack.questions.shared.trials import RunBudget
from hardtack.questions.shared.wants import Wants
from hardtack.results.endings import JUDGED_BY
from hardtack.results.labels import is_share

PATIENCE = 2
"""When few days are the goal, plays are given up at this many times the days of a rival."""
_GENERATIONS = 7
_FEWEST_GENERATIONS = 3
_PROGRESS, _LEAP = 0.002, 0.01
"""A search ends if a generation gains less than the first of these shares of the goal, and the one
before gained less than the second."""
_NEW_PLAYS = 200
"""About half of how many plays are tried in a generation."""
_THOROUGH = 1_000
"""With fewer runs than this, there are fewer plays and their first trials are shorter."""
_STAGES = ((0.01, 100), (0.05, 400), (0.4, 4_000))
"""The share of the runs that a play gets at each stage, and the fewest."""
_LANES = 32
"""Native code plays runs in blocks of up to so many, so a stage has a multiple of it."""
_LONG_TRIP = 30
"""On a trip of more party-days than this, each stage has fewer runs; on a shorter, more."""
_PROMOTED = ((12, 3), (2, 1))
"""How many plays go up from each stage, by each reading: of all plays, and of each niche."""
_STYLES = 5
"""How many unlike plays have offspring, however far behind they are."""
_SLACK = 1.05
"""A play that misses a want by this many times the least miss comes about as close."""
_READINGS = (1, 0, -1)
"""How much benefit of the doubt a play gets, when it is not yet clear that it meets the wants."""
_ALWAYS_KEPT = ("days", "half_days", "peak_fatigue", "hungry", "starved", "turned_back", *JUDGED_BY)

Niche = Callable[[Play], bool]
"""A part of the family whose best play is wanted too, such as those that never hunt."""


def anything(play: Play) -> bool:
    return True


def without(position: int) -> Niche:
    return lambda play: play.settings[position] is None


def on_half_rations(family: Family) -> Niche:
    return lambda play: play.settings[family.meals] == HalfMeals.always


def by_route(route: int) -> Niche:
    return lambda play: play.route == route


class Standing(NamedTuple):
    merit: tuple[float, ...]
    """Less is better."""
    fuss: Fuss
    play: Play


class Race:
    """Plays, in stages of more and more runs. At each stage all have met the same dice."""

    def __init__(
        self,
        stand_in: StandIn,
        goal: Goal,
        wants: Callable[[Sequence[ByParty]], Wants],
        max_days: int,
        budget: RunBudget,
        party_days: float,
        trade: TradeOff | None,
    ) -> None:
        """`wants` gives them with the limits on bad endings that follow from some plays.

        Runs are given up at `max_days`. `party_days` is about how many a run has.
        """
        self.stand_in, self.family = stand_in, stand_in.family
        self.goal, self.trade, runs = goal, trade, budget.runs
        self._wants_among, self.wants = wants, wants([])
        care = min(max(runs / _THOROUGH, 0.25), 1)
        self._new_plays = ceil(_NEW_PLAYS * care)
        (most, least), last = _PROMOTED
        self._promoted = (min(most, max(self._new_plays // 8, least)), least), last
        # A long run averages out more of its own luck, except in a rate.
        share = 1 if is_share(goal.metric.name) else min(max(_LONG_TRIP / party_days, 0.4), 2)
        sizes = (max(runs * part, least * sqrt(care)) * share for part, least in _STAGES)
        self.sizes = [min(max(round(size / _LANES), 1) * _LANES, runs) for size in sizes]
        self.stages: list[dict[Play, ByParty]] = [{} for _ in self.sizes]
        against = [trade.against.aim] if trade else []
        self.lasting = replace(self.wants, goals=[goal.aim, *against]).read_twice
        asked = (want.metric.name for want in (goal.aim, *against, *self.wants.conditions))
        self.metrics = sorted({*asked, *goal.reads, *_ALWAYS_KEPT})
        self._trials = PlayTrials(stand_in, max_days, budget.quiet, self.lasting, self.metrics)
        self._standings: dict[tuple[int, float], list[Standing]] = defaultdict(list)
        """By stage and reading, best first."""
        self._on_goal = cache(lambda stage, play: goal.standing(self.stages[stage][play]))
        self._moves = Moves(self.family, budget.seed)
        self._shown = budget.how.get("progress", True)

    def run(self) -> None:
        counts = [self._new_plays, *(len(_READINGS) * top for top, _ in self._promoted)]
        each = sum(count * size for count, size in zip(counts, self.sizes, strict=True))
        expected = each * (_FEWEST_GENERATIONS + 1)
        leaders: list[ByParty] = []
        with progress_bar(expected, "Searching", self._shown) as bar:
            while not self._is_over(leaders):
                plays = self._offspring() if leaders else self._moves.openings(self._new_plays)
                bar.total = max(expected, bar.n + each)
                # A low guess would have the rules compiled in haste, and then again.
                self._trials.runs_to_come = each * (_GENERATIONS + 1 - len(leaders))
                bar.update(self._heat(plays))
                leaders.append(self.stages[-1][self.best()])
            self._simplify()

    def _is_over(self, leaders: Sequence[ByParty]) -> bool:
        """Given the best play after each generation so far."""
        if len(leaders) >= _GENERATIONS:
            return True
        if len(leaders) < _FEWEST_GENERATIONS:
            return False
        earlier, before, latest = leaders[-3:]
        return not (self._gained(latest, before, _PROGRESS) or self._gained(before, earlier, _LEAP))

    def _simplify(self) -> None:
        """Drops whatever the best plays do as well without. Few runs cannot show which that is."""
        best, before = self.best(), None
        while best != before:
            self._measure(len(_PROMOTED), self._moves.plainer(best))
            best, before = self.best(), best
        self._measure(1, [each for play in self.frontier() for each in self._moves.plainer(play)])

    def ranked(self, stage: int, niche: Niche = anything, benefit: float = 0) -> list[Play]:
        """The plays of a niche that have reached a stage, best first.

        In the last stage, a play must clearly meet the wants if any does, so that it will on other
        dice too.
        """
        standings = self._standings[stage, benefit]
        if new := list(islice(self.stages[stage].items(), len(standings), None)):
            for play, found in new:
                doubtful = stage == -1 and not self.wants.sure(found)
                merit = self.wants.miss(found, benefit), doubtful, *self._on_goal(stage, play)
                standings.append(Standing(merit, self.family.fuss(play), play))
            standings.sort(key=lambda each: (each.merit, each.fuss))
        return [each.play for each in standings if niche(each.play)]

    def best(self, niche: Niche = anything) -> Play:
        """A niche's best play: the simplest, of those too close to tell apart."""
        for stage in range(len(_PROMOTED)):
            if not any(map(niche, self.stages[stage + 1])):
                self._measure(stage + 1, self._leading(stage, [niche], 1, 1))
        return self._simplest(self.stages[-1], self.ranked(-1, niche))

    def _simplest(self, found: dict[Play, ByParty], ranked: list[Play]) -> Play:
        """Of the first of some plays, and those that are too close to it to tell apart."""
        first, wants, goal = found[ranked[0]], self.wants, self.goal
        level = [
            play
            for play in takewhile(lambda play: goal.is_level(found[play], first), ranked)
            if goal.quitting(found[play]) <= goal.quitting(first)
            and wants.sure(found[play]) == wants.sure(first)
            and wants.miss(found[play]) <= wants.miss(first)
        ]
        return min(level, key=lambda play: self.family.fuss(play)[:2])

    def frontier(self) -> list[Play]:
        """The plays that best trade the goal against the other metric, if there is one."""
        return self._frontier(1) if self.trade else []

    def _frontier(self, stage: int) -> list[Play]:
        assert self.trade
        found = self.stages[stage]
        best = self.best() if self.stages[-1] else self.ranked(stage)[0]
        lead = (self.stages[-1] or found)[best]
        return self.trade.among(found, self.wants, lead, lambda p: self._moves.apart(p, best))

    def best_for(self, want: Wants) -> Play:
        """The play that comes closest to one want.

        Of those that come about as close, it is the best on the others, less any idle activities.
        """

        def leading(stage: int) -> list[Play]:
            found = self.stages[stage]
            least = min(map(want.miss, found.values())) * _SLACK
            return sorted(self.ranked(stage), key=lambda p: max(want.miss(found[p], 1), least))

        # The race never looked near these plays, since they miss the other wants.
        for _ in range(2):
            self._measure(0, self._moves.steps(leading(0)[0]))
        for stage, (most, _) in enumerate(self._promoted):
            keenest = min(self.stages[stage], key=lambda p: want.miss(self.stages[stage][p]))
            self._measure(stage + 1, [keenest, *leading(stage)[:most]])
        play, found = leading(-1)[0], self.stages[-1]
        bar = want.miss(found[play])
        while True:
            self._measure(len(_PROMOTED), fewer := self._moves.fewer(play))
            if not (level := [each for each in fewer if want.miss(found[each], 1) <= bar]):
                return play
            play = min(level, key=lambda each: self.wants.miss(found[each]))

    def _niches(self, stage: int) -> list[Niche]:
        lead = self.best() if stage == -1 else self.ranked(stage)[0]
        meals = self.family.meals
        used = [without(position) for position in range(meals) if lead.settings[position]]
        routes = map(by_route, range(len(self.family.routes)))
        return [anything, without(meals), on_half_rations(self.family), *used, *routes]

    def _gained(self, leader: ByParty, before: ByParty, margin: float) -> bool:
        """Whether a play is better by some share of the goal, though perhaps not surely."""
        cost = self.goal.cost(leader)
        is_lower = cost + margin * abs(cost) < self.goal.cost(before)
        return is_lower or self.beats(leader, before, margin)

    def beats(self, first: ByParty, second: ByParty, margin: float = 0) -> bool:
        """Whether one play is clearly better than another, and by some share of the goal."""
        goal, miss = self.goal, self.wants.miss
        if miss(second, 1) > miss(first) + margin * bool(miss(first)):
            return True
        lead = max(
            goal.of(first).half_width, goal.of(second).half_width, margin * abs(goal.cost(first))
        )
        return miss(first, 1) <= miss(second) and goal.cost(first) + lead < goal.cost(second)

    def _measure(self, stage: int, plays: Iterable[Play]) -> int:
        new = [play for play in dict.fromkeys(plays) if play not in self.stages[stage]]
        made = self._trials.extend(new, self.sizes[stage])
        self.stages[stage] |= {play: dict(self._trials.found[play]) for play in new}
        return made

    def _heat(self, plays: list[Play]) -> int:
        """Tries some plays, and moves up whichever now lead. Returns how many runs that took."""
        made = self._measure(0, plays)
        for stage, counts in enumerate(self._promoted):
            self._set_limits()
            niches, tried = self._niches(-1 if self.stages[-1] else stage), self.stages[stage]
            risen = [*self._leading(stage, niches, *counts), *self.safest(tried)]
            risen.append(self._simplest(tried, self.ranked(stage)))
            if self.trade and stage == 0:
                risen += self._frontier(stage)
            made += self._measure(stage + 1, risen)
        self._set_limits()
        return made

    def safest(self, tried: dict[Play, ByParty]) -> list[Play]:
        """The plays that the limits on bad endings would rest on."""
        plays = [play for play, found in tried.items() if self.goal.can_set_limits(found)]
        return [plays[n] for n in self.wants.benchmarks([tried[p] for p in plays])] if plays else []

    def _set_limits(self) -> None:
        """Sets the limits on bad endings from the plays that have had most runs."""
        furthest = next(stage for stage in reversed(self.stages) if stage)
        if (wants := self._wants_among(list(furthest.values()))) != self.wants:
            self.wants = wants
            self._standings.clear()

    def _leading(self, stage: int, niches: list[Niche], most: int, least: int) -> Iterator[Play]:
        """The first few plays of each niche, by each reading of their figures."""
        refuted = self._refuted(stage)
        for benefit in _READINGS:
            ranked = self.ranked(stage, anything, benefit)
            for niche in niches:
                hopeful = (play for play in filter(niche, ranked) if play not in refuted)
                count = most if niche is anything else least
                yield from islice(chain(hopeful, filter(niche, ranked)), count)

    def _refuted(self, stage: int) -> set[Play]:
        """The plays of a stage that further runs have shown to miss the wants, if others do not."""
        later = {play: found for own in self.stages[stage + 1 :] for play, found in own.items()}
        missing = {play for play, found in later.items() if not self.wants.met(found)}
        return missing if len(missing) < len(later) else set()

    def _trims(self) -> list[Play]:
        leaders = [*map(self.best, self._niches(-1)), *self.frontier()]
        return [each for play in leaders for each in self._moves.trims(play)]

    def _offspring(self) -> list[Play]:
        """Untried plays near the leaders: every single step from the best, then mixed steps."""
        best, niches = self.best(), self._niches(-1)
        near = [*self._moves.steps(best), *self._trims(), *self._moves.swaps(best)]
        near += self._moves.leaps(best, self._new_plays // 2)
        near += self._moves.marches([best, *map(self.best, niches)], self._new_plays // 3)
        near += self._moves.reworkings(best, self._new_plays)
        if self.trade:
            near += self._moves.stopping(best)
        new = dict.fromkeys(play for play in near if play not in self.stages[0])
        parents = [
            (niche, [self.best(niche), *self._leading(1, [niche], 4, 1)]) for niche in niches
        ]
        styles = self._moves.unlike(self.ranked(0, benefit=1), _STYLES)
        parents += [parents[0]] * len(parents) + [(anything, [play]) for play in styles]
        if frontier := self.frontier():
            parents += [(anything, frontier)] * (len(parents) // 2)
        most = max(self._new_plays * 2, len(new) + self._new_plays // 2)
        for niche, play in self._moves.children(parents, self._new_plays * 10):
            if len(new) >= most:
                break
            if niche(play) and play not in self.stages[0]:
                new[play] = None
        return list(new)
