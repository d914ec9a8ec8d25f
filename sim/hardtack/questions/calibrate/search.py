"""Choosing each entry's value, from rough figures for all and careful ones for the likely."""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import product
from math import inf, isnan

from hardtack.files.scenario import Scenario
from hardtack.questions.calibrate.measure import ODDS, PACES, Care, Measurement, Measurer, Target
from hardtack.questions.calibrate.options import Options
from hardtack.questions.calibrate.table import TableKey
from hardtack.questions.shared.survey import FIGURES
from hardtack.questions.shared.trials import RunBudget
from hardtack.results import endings
from hardtack.results.conditions import Condition, Metric
from hardtack.results.endings import Rule

NEAR = 0.05
"""A figure meets a want if it is within this share of it."""

Wanted = dict[Target, dict[TableKey, float]]
Choice = tuple[TableKey, int]
"""An entry, and the position of an option."""


def near(got: Measurement, figure: float) -> bool:
    return abs(got.figure - figure) <= NEAR * abs(figure) + 1e-9 or got.low <= figure <= got.high


def meets(got: Measurement, figure: float) -> bool:
    return near(got, figure) and not got.barred


def _want(target: Target, figure: float) -> Condition:
    return Condition(Metric(target.metric), "=", figure)


class EntrySearch:
    """`variants` has, for each option, the scenario with it in every entry."""

    def __init__(
        self,
        scenario: Scenario,
        options: Options,
        variants: list[Scenario],
        wanted: Wanted,
        budget: RunBudget,
    ) -> None:
        played = [_want(target, 0) for target in wanted if target.metric not in ODDS]
        self._scenario = scenario
        self.measurer = Measurer(scenario, budget, endings.to_read_twice(played))
        self.options, self.variants = options, variants
        self.wanted, self.all = wanted, range(len(variants))
        self.targets = {
            entry: targets
            for entry in options.entries
            if (
                targets := {target: each[entry] for target, each in wanted.items() if entry in each}
            )
        }
        self._scales = {
            target: max(map(abs, each.values())) or 1 for target, each in wanted.items()
        }
        self.got: dict[tuple[Target, TableKey, int], Measurement] = {}
        self.rules: dict[tuple[Target, TableKey], Rule] = {}
        """The limits on bad endings, for each figure that comes from playing the trip."""
        self.rough = self.got  # until careful figures take the places of some
        self._careful = set[Choice]()
        self._measure(list(product(self.targets, self.all)), Care.ROUGH)
        self.rough = dict(self.got)

    def _measure(self, choices: Collection[Choice], care: Care) -> None:
        for target, figures in self.wanted.items():
            if care is Care.ROUGH or target.metric not in FIGURES:
                own = [(entry, n) for entry, n in choices if entry in figures]
                found = self.measurer(target, [(self.variants[n], entry) for entry, n in own], care)
                self.got |= {(target, *choice): got for choice, got in zip(own, found, strict=True)}
        if care is Care.CAREFUL:
            self._careful.update(choices)
        for entry in dict.fromkeys(entry for entry, _ in choices):
            played = {
                target: want
                for target, want in self.targets[entry].items()
                if target.metric not in ODDS
            }
            for target in played:
                wants = [
                    _want(a, figure) for a, figure in played.items() if a.party == target.party
                ]
                careful = [n for n in self.all if (entry, n) in self._careful]
                tried = endings.choices(
                    self.got[target, entry, n].found for n in careful or self.all
                )
                endless = endings.is_endless(self._roughly(target, entry), self._scenario)
                self.rules[target, entry] = Rule.among(tried, wants, endless)
                for n in self.all:
                    self.got[target, entry, n] = self._judged(
                        target, entry, self.got[target, entry, n]
                    )

    def _roughly(self, target: Target, entry: TableKey) -> endings.Choices:
        return endings.choices(self.rough[target, entry, n].found for n in self.all)

    def _judged(self, target: Target, entry: TableKey, got: Measurement) -> Measurement:
        """A figure from playing the trip, as the rule for bad endings reads it."""
        if not got.found:
            return got
        own = endings.stricter(_want(target, self.targets[entry][target]), got.found)
        barred = not self.rules[target, entry].passes(endings.means(got.found))
        return Measurement(own.mean, own.exact, *own.interval, got.found, barred)

    def miss(self, entry: TableKey, n: int) -> float:
        """The sum of squared misses, each as a share of its want's largest figure."""
        gaps = (
            (self.got[target, entry, n].figure - figure) / self._scales[target]
            for target, figure in self.targets[entry].items()
        )
        return inf if isnan(miss := sum(gap**2 for gap in gaps)) else round(miss, 12)

    def barred(self, entry: TableKey, n: int) -> bool:
        return any(self.got[target, entry, n].barred for target in self.targets[entry])

    def _leader(self, entry: TableKey) -> int:
        """A party that should feed itself slowly is not served by a value that starves it."""

        def standing(n: int) -> tuple[float, ...]:
            starved = sum(
                target.metric in PACES and figure > 0 and not self.got[target, entry, n].figure > 0
                for target, figure in self.targets[entry].items()
            )
            change = self.options.change(entry, n)
            return self.barred(entry, n), starved, self.miss(entry, n), *change

        return min(self.all, key=standing)

    def _in_doubt(self, entry: TableKey, width: int) -> Iterable[int]:
        """The values that need careful figures before an entry's leader can be trusted."""
        best, rough = self._leader(entry), self.rough
        targets = {
            target: want for target, want in self.targets[entry].items() if target.metric in PACES
        }
        if any(isnan(rough[target, entry, n].figure) for target in targets for n in self.all):
            return self.all
        if any((entry, n) not in self._careful for n in self.options.around(best, 1)):
            return self.options.around(best, width)
        if any(self._is_open(target, entry, best) for target in targets):
            return self.all
        ruled = (target for target in self.targets[entry] if (target, entry) in self.rules)
        return [n for a in ruled for n in self.rules[a, entry].benchmarks(self._roughly(a, entry))]

    def _is_open(self, target: Target, entry: TableKey, best: int) -> bool:
        """Whether the leader misses a pace, and rough odds might be hiding a nearer value."""
        want, around = self.targets[entry][target], self.options.around(best, 1)
        beside = [self.got[target, entry, n] for n in around]
        rough = (self.rough[target, entry, n].figure for n in around)
        is_passed = any(a.figure < want < b.figure for a, b in product(beside, beside))
        is_met = meets(self.got[target, entry, best], want)
        return not (is_met or is_passed or all(map(near, beside, rough)))

    def _narrow(self, entries: Collection[TableKey]) -> None:
        width = 1
        while due := [
            (entry, n)
            for entry in self.targets
            if entry in entries
            for n in self._in_doubt(entry, width)
            if (entry, n) not in self._careful
        ]:
            self._measure(due, Care.CAREFUL)
            width *= 2

    def settle(
        self, finished: Callable[[Mapping[TableKey, int]], Scenario]
    ) -> tuple[dict[TableKey, int], dict[tuple[Target, TableKey], Measurement]]:
        """The choices, and the fresh figures of the table that they make.

        An entry is left out if no value gives it a figure that counts.
        """
        doubted = {
            e for e, targets in self.targets.items() if any(a.metric not in ODDS for a in targets)
        }
        refuted, last, fresh = set[tuple[Target, TableKey, int]](), None, {}
        while True:
            self._narrow(doubted)
            leaders = {entry: self._leader(entry) for entry in self.targets}
            chosen = {e: n for e, n in leaders.items() if self._counts(e, n)}
            if chosen != last:
                fresh = self._fresh(finished(chosen))
            last, before = chosen, (len(doubted), len(refuted))
            for (target, entry), got in fresh.items():
                known = self.got[key := (target, entry, leaders[entry])]
                if target.metric not in PACES or key in refuted:
                    continue
                is_settled = got.exact and got.figure == known.figure
                if entry not in doubted and not (
                    is_settled and meets(got, self.targets[entry][target])
                ):
                    doubted.add(entry)
                elif key[1:] in self._careful and (got.figure > 0) != (known.figure > 0):
                    # It barely feeds itself or barely fails, and fresh dice have the last word.
                    refuted.add(key)
                    self.got[key] = got if entry in chosen else known
            if before == (len(doubted), len(refuted)):
                return chosen, fresh

    def _counts(self, entry: TableKey, n: int) -> bool:
        return self.miss(entry, n) < inf and not self.barred(entry, n)

    def _fresh(self, scenario: Scenario) -> dict[tuple[Target, TableKey], Measurement]:
        found: dict[tuple[Target, TableKey], Measurement] = {}
        for target, figures in self.wanted.items():
            got = self.measurer(target, [(scenario, entry) for entry in figures], Care.FRESH)
            for entry, each in zip(figures, got, strict=True):
                self._allow_for_fresh_dice(target, entry)
                found[target, entry] = self._judged(target, entry, each)
        return found

    def _allow_for_fresh_dice(self, target: Target, entry: TableKey) -> None:
        if (rule := self.rules.get((target, entry))) and rule.safest:
            cases = [
                (self.variants[n], entry) for n in rule.benchmarks(self._roughly(target, entry))
            ]
            again = endings.choices(each.found for each in self.measurer(target, cases, Care.FRESH))
            self.rules[target, entry] = rule.on_other_dice(again)
