"""`solve`: the value of one setting at which a wish comes true."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from math import inf
from typing import Unpack

from hardtack.files import export
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.judged import SavedWant, saved
from hardtack.questions.shared.load import Given, Vocabulary, load
from hardtack.questions.shared.simulator import ExecutionOptions
from hardtack.questions.shared.span import SearchSpace, span_of
from hardtack.questions.shared.trials import RunBudget, Trials, as_list, days_needed
from hardtack.questions.shared.wants import Wants
from hardtack.questions.solve.view import SolveResult
from hardtack.results import tables
from hardtack.results.conditions import BROKEN, CLOSE, HOLDS, Condition
from hardtack.results.endings import asks_for_time_outs
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.labels import measure_of
from hardtack.results.pooling import WideTable

_FIRST_RUNS = 1_000
_SETTLED = 2.3
"""How many half-widths from the bound (4.5 standard errors) a value needs no more runs."""
_NEIGHBOURS = 2


def solve(
    scenario: Given,
    vary: Mapping[str, object] | None = None,
    want: str | Sequence[str] = (),
    runs: int | None = None,
    seed: int = 0,
    **how: Unpack[ExecutionOptions],
) -> SolveResult:
    """Finds the value of one setting that meets `want`, such as "starved <= 0.05".

    `vary` gives one key path its values as for `sweep`, or just two ends: "0:80". Every value is
    tried. The answer is the one nearest the edge of those that work, among those that still hold on
    fresh dice. If the metric jumps past an `=` figure, the answer is the nearer side of the jump.
    """
    scenario = load(scenario)
    span, budget = span_of(scenario, vary), RunBudget.of(runs, seed, how)
    search = _Search(scenario, span, want, budget)
    if max_days := days_needed(scenario, search.short_of_days()):
        search = _Search(scenario, span, want, budget, max_days)
    edge = search.settle()
    while edge is not None and search.refine(edge):
        edge = search.settle()

    wants, meets, found = search.wants, search.meets(), search.found
    barred = search.barred()
    start, again = search.nearest() if edge is None else edge, search.trials.afresh()
    checked = sorted({*search.around(start), *([] if edge is None else search.safer(edge))})
    again.extend(search.keys(checked))
    fresh = dict(zip(checked, map(again.found.__getitem__, search.keys(checked)), strict=True))
    search.allow_for(again)
    at, works = (
        (edge, meets) if search.exact or edge is None else search.borne_out(edge, meets, fresh)
    )
    nearest = start if at is None else at

    shown = tables.key_column(span.values)
    files = export.standalone(scenario, None if span.text else {span.key: span.values})
    varied = f"{span.key}={span.text}" if span.text else None
    command = budget.command("solve", vary=varied, want=wants.texts)
    read = search.trials.parameters_read | again.parameters_read
    blocks = [list(group) for met, group in groupby(range(len(works)), works.__getitem__) if met]
    confirmed = None if at is None else search.confirmation(at, fresh)
    table = _table(span.key, shown, dict(enumerate(found)), wants, meets)
    return SolveResult(
        about=describe(scenario, search.programs, budget.seed, command, files, read=read),
        scenario=scenario,
        table=table.frame(),
        steady=table.steady,
        limits=search.wants.limits,
        fresh=_table(span.key, shown, fresh, search.wants, [meets[n] for n in fresh]).frame(),
        key=span.key,
        wants=[_row(want, party) for want, party, _ in wants.each(found[nearest])],
        value=None if at is None else shown[at],
        nearest=shown[nearest],
        ranges=[[shown[block[0]], shown[block[-1]]] for block in blocks],
        jumps=[[shown[a], shown[b]] for a, b in search.jumps()],
        confirmed=confirmed,
        safe_value=shown[nearest] if confirmed == HOLDS and not search.exact else None,
        edge=None if edge is None else shown[edge],
        barred=[shown[n] for n in barred],
        endless=wants.endless,
        overrides=search.overrides(span.values[nearest]),
        max_days=max_days,
        fresh_seed=budget.fresh.seed,
    )


def _wants(scenario: Scenario, want: str | Sequence[str], vocabulary: Vocabulary) -> Wants:
    texts, place = as_list(want), scenario.place_of("want")
    if not texts:
        raise place.error('is missing. Say what to solve for, as in --want "starved <= 0.05".')
    conditions = [vocabulary.condition(text) for text in texts]
    for text, each in zip(texts, conditions, strict=True):
        if each.sign == "=" and len(texts) > 1:
            raise place.wrong(text, "One setting can hit only one exact figure. Use <= or >=.")
        if each.sign == "=" and len(vocabulary.parties) > 1 and not each.metric.party:
            raise place.wrong(text, f"Say which party, as in {vocabulary.parties[0]}.{each}.")
    return Wants(conditions)


def _row(want: Condition, party: str) -> SavedWant:
    return {"text": str(want), "party": party, **saved(want)}


def _table(
    key: str,
    shown: Sequence[TomlValue],
    found: Mapping[int, ByParty],
    wants: Wants,
    meets: list[bool],
) -> WideTable:
    rows = []
    for (n, parties), met in zip(found.items(), meets, strict=True):
        keys = {key: shown[n], "meets": met, "verdict": wants.verdict(parties)}
        rows += [(keys, *party) for party in parties.items()]
    return WideTable.of(rows)


class _Search:
    """The values of a span, by position, and what is known of each."""

    def __init__(
        self,
        scenario: Scenario,
        span: SearchSpace,
        want: str | Sequence[str],
        budget: RunBudget,
        max_days: int | None = None,
    ) -> None:
        self._longer = {"max_days": max_days} if max_days else {}
        self._scenario, self.span, self.trials = scenario, span, Trials(self._variant, budget)
        self.programs = self.trials.programs(self.keys(self.all))
        self.wants = _wants(scenario, want, Vocabulary(self.programs))
        self.exact = self.wants.conditions[0].sign == "="
        self.trials.lasting = self.wants.read_twice
        self.trials.extend(self.keys(self.all), _FIRST_RUNS)
        self.wants = self.wants.among(self.found, scenario)
        self._benchmarks = self.keys(self.wants.benchmarks(self.found))
        """The values that the limits on bad endings rest on, which need all their runs."""

    def _complete(self, positions: Sequence[int]) -> int:
        """Gives some values all their runs, and sets those limits from the values that have."""
        trials = self.trials
        made = trials.extend([*self.keys(positions), *self._benchmarks])
        full = [own for key, own in trials.found.items() if trials.runs[key] == trials.budget.runs]
        self.wants = self.wants.among(full, self._scenario)
        return made

    def allow_for(self, fresh: Trials[str]) -> None:
        """Makes room in the limits for fresh dice that are worse for the safest value too."""
        if self.wants.rests_on_dice:
            fresh.extend(self._benchmarks)
            self.wants = self.wants.on_other_dice([fresh.found[key] for key in self._benchmarks])

    def short_of_days(self) -> list[tuple[Scenario, ByParty]]:
        """The variants that might work if they had the days to arrive."""
        if asks_for_time_outs(self.wants.rules.values()):
            return []
        hopeless = all(map(self.wants.barred, self.found))
        doubted = self.keys(self.all if hopeless else self.barred())
        return [(self.trials.scenario_for(key), self.trials.found[key]) for key in doubted]

    def barred(self) -> list[int]:
        """The values whose figures meet the wants, but at which too many runs end badly."""

        def would_do(found: ByParty) -> bool:
            if self.exact:
                return all(
                    abs(e.mean - c.bound) <= e.half_width for c, _, e in self.wants.each(found)
                )
            return Wants(self.wants.conditions).met(found)

        return [n for n, own in enumerate(self.found) if self.wants.barred(own) and would_do(own)]

    def _variant(self, key: str) -> Scenario:
        value = next(value for value in self.span.values if repr(value) == key)
        return self._scenario.variant(self.overrides(value))

    def overrides(self, value: TomlValue) -> TomlTable:
        return {**self._longer, self.span.key: value}

    @property
    def all(self) -> range:
        return range(len(self.span.values))

    def keys(self, positions: Sequence[int]) -> list[str]:
        return [repr(self.span.values[n]) for n in positions]

    @property
    def found(self) -> list[ByParty]:
        return [self.trials.found[repr(value)] for value in self.span.values]

    def around(self, at: int) -> range:
        return self.all[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]

    def settle(self) -> int | None:
        """The answer that all the runs of every value would give, sparing the clear cases."""
        self.trials.extend(self.keys(self.all), _FIRST_RUNS)
        while True:
            found, at = self.found, self.answer()
            open_ = [n for n in self.all if self._in_doubt(found[n])]
            open_ += self.around(self.nearest() if at is None else at)
            if self.exact:
                open_ += [n for pair in self._crossings() for n in pair]
            if not self._complete(open_):
                return at

    def _in_doubt(self, found: ByParty) -> bool:
        if self.wants.miss(found, _SETTLED) > 0:
            return self.wants.miss(found) == inf
        return self.exact or self.wants.miss(found, -_SETTLED) > 0

    def nearest(self) -> int:
        misses = [(self.wants.barred(each), self.wants.miss(each)) for each in self.found]
        return misses.index(min(misses))

    def _only(self, found: ByParty) -> Estimate:
        """The estimate to set against an exact figure, unless short runs may have put it there."""
        condition = self.wants.conditions[0]
        estimate = next((e for _, _, e in self.wants.each(found)), Estimate())
        beyond = (condition.bound - estimate.mean) * measure_of(condition.metric.name).good
        if self.wants.barred(found) and not beyond > estimate.half_width:
            return Estimate()
        return estimate

    def _crossings(self) -> list[tuple[int, int]]:
        """The neighbours that lie on either side of an exact figure."""
        gaps = [self._only(each).mean - self.wants.conditions[0].bound for each in self.found]
        pairs = pairwise(range(len(gaps))) if self.span.numeric else ()
        return [(a, b) for a, b in pairs if gaps[a] * gaps[b] < 0]

    def _side(self, found: ByParty) -> int:
        """1 if the whole interval is above an exact figure, -1 if it is below, and otherwise 0."""
        (low, high), bound = self._only(found).interval, self.wants.conditions[0].bound
        return int(round(low - bound, 9) > 0) - int(round(high - bound, 9) < 0)

    def jumps(self, found: Mapping[int, ByParty] | None = None) -> list[tuple[int, int]]:
        """The neighbours that are clearly on either side of an exact figure."""
        if not (self.exact and self.span.numeric):
            return []
        sides = {n: self._side(each) for n, each in (found or dict(enumerate(self.found))).items()}
        return [(n, n + 1) for n in sides if sides[n] * sides.get(n + 1, 0) < 0]

    def _works(self, found: ByParty) -> bool:
        """Whether the wants are met. An exact figure is if there is an interval that holds it."""
        if self.wants.met(found):
            return True
        has_interval = self.exact and self._only(found).half_width < inf
        return has_interval and not self._side(found) and not self.wants.barred(found)

    def meets(self) -> list[bool]:
        return [self._works(each) for each in self.found]

    def answer(self) -> int | None:
        found, meets = self.found, self.meets()
        working = [n for n, met in enumerate(meets) if met]
        beside_jumps = [n for pair in self.jumps() for n in pair if not self.wants.barred(found[n])]

        def standing(n: int) -> tuple[float, bool]:
            edge = self.span.numeric and not all(meets[max(n - 1, 0) : n + 2])
            return self.wants.miss(found[n]), not edge

        return min(working or beside_jumps, key=standing, default=None)

    def refine(self, at: int) -> bool:
        """Adds values where the answer turns, unless the dice could not tell them apart."""
        values, found, meets = self.span.values, self.found, self.meets()
        sides = [(n, n + 1) for n in (at - 1, at) if 0 <= n < len(values) - 1]
        crossings = self._crossings() if self.exact else []
        turns = [pair for pair in sides if pair in crossings]
        turns = turns or [(a, b) for a, b in sides if meets[a] != meets[b]]
        if not turns:
            return False
        a, b = turns[0]
        both = zip(self.wants.each(found[a]), self.wants.each(found[b]), strict=False)
        alike = all(abs(x.mean - y.mean) < x.half_width / 2 for (*_, x), (*_, y) in both)
        return (self.span.whole or not alike) and self.span.divide(a)

    def safer(self, at: int) -> list[int]:
        """The nearest values that clearly work, and the nearest that is all but sure to again."""
        found, near = self.found, sorted(self.all, key=lambda n: abs(n - at))
        clear = [n for n in near if self.wants.sure(found[n])]
        certain = [n for n in clear if not self.wants.miss(found[n], -2)]
        return [] if self.exact else [*clear[: _NEIGHBOURS + 1], *certain[:1]]

    def borne_out(
        self, edge: int, meets: list[bool], fresh: Mapping[int, ByParty]
    ) -> tuple[int | None, list[bool]]:
        """The value nearest the edge that holds on fresh dice, and which others are as sound.

        If none clearly holds, it is the nearest whose estimate meets the wants on both seeds.
        """
        for test in (self.wants.sure, self.wants.met):
            works = [meets[n] and test(fresh.get(n, each)) for n, each in enumerate(self.found)]
            if passed := [n for n in fresh if works[n]]:
                return min(passed, key=lambda n: abs(n - edge)), self._bridged(works, fresh)
        return None, [False] * len(meets)

    def _bridged(self, works: list[bool], fresh: Mapping[int, ByParty]) -> list[bool]:
        """A gap between numbers that work is only the dice, unless a value in it clearly fails."""
        found, bridged = self.found, works.copy()
        if not self.span.numeric:
            return bridged
        for a, b in pairwise(n for n, met in enumerate(works) if met):
            between = (each for n in range(a + 1, b) for each in (found[n], fresh.get(n, found[n])))
            if all(self.wants.verdict(each) != BROKEN for each in between):
                bridged[a:b] = [True] * (b - a)
        return bridged

    def confirmation(self, at: int, fresh: Mapping[int, ByParty]) -> str:
        """Whether fresh dice agree. For `=`: on the hit, or on the jump if that is what was found.

        It is too close to call if they reach the figure about there, but in another way.
        """
        if not self.exact:
            return self.wants.verdict(fresh[at])
        first = self.found
        if self._works(first[at]):
            agreed = self._works(fresh[at])
        else:
            pair = next(pair for pair in self.jumps() if at in pair)
            agreed = all(self._side(fresh[n]) == self._side(first[n]) for n in pair)
        if agreed:
            return HOLDS
        return CLOSE if self.jumps(fresh) or any(map(self._works, fresh.values())) else BROKEN
