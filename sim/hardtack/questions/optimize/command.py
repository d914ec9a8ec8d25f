"""`optimize`: the best way to play a trip, and what that says about each activity."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from typing import Unpack

import pandas as pd

from hardtack.day.columns import OUTCOMES
from hardtack.day.program import program_of
from hardtack.questions.optimize import race, telling
from hardtack.questions.optimize import result as said
from hardtack.questions.optimize.baselines import Baselines
from hardtack.questions.optimize.gauges import gauges_for
from hardtack.questions.optimize.goal import Goal, goals_for, may_pay_to_turn_back, wants_for
from hardtack.questions.optimize.luck import KeptTrials
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.optimize.race import Race
from hardtack.questions.optimize.stand_in import PlayTrials, StandIn
from hardtack.questions.optimize.tradeoff import TradeOff
from hardtack.questions.optimize.verdicts import verdicts
from hardtack.questions.optimize.view import OptimizeResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.judged import saved
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.simulator import ExecutionOptions
from hardtack.questions.shared.trials import RunBudget, as_list
from hardtack.questions.shared.wants import Wants
from hardtack.results import endings
from hardtack.results.conditions import BROKEN, Metric
from hardtack.results.estimate import ByParty
from hardtack.results.pooling import Row, WideTable, estimate_of

_RUNNERS_UP = 4


def optimize(
    scenario: Given,
    goal: str | None = None,
    want: str | Sequence[str] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    against: str | None = None,
    party: str | None = None,
    activities: Sequence[str] = (),
    overtime: bool = True,
    **how: Unpack[ExecutionOptions],
) -> OptimizeResult:
    """Searches for the orders, meals and retreats that best reach a goal, while meeting `want`.

    `goal` is a metric, with "min" or "max" before it if need be. By default it is "days", or in a
    season of expeditions "retired" or "takings". `want` is by default "starved <= 0.05".
    `against` is a metric to trade the goal against: by default, in a season, "deaths".
    `activities` are those to search: by default rest, overtime and all that give food or gear.
    With `overtime=False`, no play has forced marches.
    With several parties, one is searched and the others play as written.
    """
    scenario, asked = load(scenario), [str(name) for name in as_list(activities)]
    budget = RunBudget.of(runs, seed, how)
    vocabulary = budget.simulator([scenario]).vocabulary
    aim, other = goals_for(goal, against, party, scenario, vocabulary)
    name = str(aim.metric.party)
    index = vocabulary.parties.index(name)
    cautious = may_pay_to_turn_back(scenario.trip.party[index], aim, other)
    gauges = gauges_for(scenario, index, budget) if cautious else []
    family = Family(scenario, index, asked, overtime, cautious, gauges)
    baselines = Baselines(family, budget)
    if max_days := baselines.days_needed:
        longer = scenario.variant({"max_days": max_days})
        family = Family(longer, index, asked, overtime, cautious, gauges)
        baselines = Baselines(family, budget)
    if endings.is_about_speed(aim.aim) and baselines.is_endless:
        # All plays take as many days.
        aim = replace(aim, metric=Metric("distance", name), most=True)
    asked_for, written = wants_for(want, aim, scenario, vocabulary), baselines.written.found

    if aim.season:
        aim = replace(aim, to_match=aim.standing(written))

    def with_limits(plays: Sequence[ByParty]) -> Wants:
        return asked_for.among([written, *filter(aim.can_set_limits, plays)], scenario)

    trade = TradeOff(aim, other) if other else None
    search = _search(family, aim, with_limits, written, budget, trade)
    again = KeptTrials(search.stand_in, budget.fresh, search.lasting, aim, search.wants)
    wants = _on_fresh_dice(search, again)
    best = _confirmed(search, again, wants)
    winners, frontier = _winners(search, best), search.frontier()
    again.extend([*winners.values(), *frontier])
    solved = wants.met(search.stages[-1][best]) and wants.verdict(again.found[best]) != BROKEN
    several = len(vocabulary.parties) > 1
    texts = [text if several else text.removeprefix(f"{name}.") for text in wants.texts]
    trades = {} if solved else _trades(search, best, texts, again)
    winners |= trades
    fresh = {role: again.found[play] for role, play in winners.items()}
    table = WideTable.of(
        [
            _row({"role": role, "play": _in_words(family, play)}, fresh[role], name, wants)
            for role, play in winners.items()
        ]
    )

    def typed(own: Goal | None) -> Goal | None:
        return own if several or not own else replace(own, metric=Metric(own.metric.name))

    command = budget.command(
        "optimize",
        goal=typed(aim),
        against=typed(other),
        want=texts,
        activity=asked,
        no_overtime=not overtime,
    )
    overrides, endless = family.overrides(best), name in wants.endless
    programs = [program_of(each) for each in (family.scenario.variant(overrides), family.scenario)]
    skilled = {role: winners[role] for role in (said.CARELESS, said.WRITTEN, said.BEST)}
    return OptimizeResult(
        about=describe(scenario, programs, budget.seed, command, read=again.parameters_read),
        scenario=scenario,
        table=table.frame(),
        steady=table.steady,
        limits=wants.limits,
        gist=telling.gist(family, best),
        short_gist=telling.gist(family, best, briefly=True),
        overtime=family.marches,
        against=other.metric.name if other else None,
        trade_off=_trade_off(search, again, wants, frontier, best),
        skill=again.skill(skilled, best),
        activities=verdicts(search, wants, winners, fresh, solved, trades),
        plays=_plays(search, name),
        party=name,
        goal=aim.metric.name,
        most=aim.most,
        wants=[
            {**saved(each), "text": text, "party": each.metric.party}
            for text, each in zip(texts, wants.conditions, strict=True)
        ],
        solved=solved,
        half_rations=baselines.half_rations(best.route, endless),
        toml=family.toml(best),
        overrides={"max_days": max_days, **overrides} if max_days else overrides,
        routes=[route.name for route in family.routes],
        fresh_seed=budget.fresh.seed,
        endless=endless,
        max_days=max_days,
    )


def _search(
    family: Family,
    goal: Goal,
    wants: Callable[[Sequence[ByParty]], Wants],
    written: ByParty,
    budget: RunBudget,
    trade: TradeOff | None,
) -> Race:
    """Runs the race. Plays that dawdle for months are the slowest to simulate, and cannot win."""
    day_limits = [family.scenario.trip.max_days]
    days = [found["days"].mean for found in written.values()]
    hurried = ceil(max(days) * race.PATIENCE) + 5
    if endings.is_about_speed(goal.aim) and hurried < day_limits[0]:
        day_limits.insert(0, hurried)
    stand_in = StandIn(family, day_limits, budget)
    for max_days in day_limits:
        search = Race(stand_in, goal, wants, max_days, budget, sum(days), trade)
        search.run()
        # The hurry may be to blame if even the best play is often cut short.
        found = search.stages[-1][search.best()]
        if found[family.party.name]["timed_out"].mean < 0.01:
            break
    return search


def _on_fresh_dice(search: Race, again: PlayTrials) -> Wants:
    """The wants, with room for fresh dice that are worse for the safest plays too."""
    if not search.wants.rests_on_dice:
        return search.wants
    again.extend(plays := [None, *search.safest(search.stages[-1])])
    return search.wants.on_other_dice([again.found[play] for play in plays])


def _confirmed(search: Race, again: PlayTrials, wants: Wants) -> Play:
    """The best play, unless it fails on fresh dice where a runner-up does not."""
    best = search.best()
    for play in [best, *search.ranked(-1)[:_RUNNERS_UP]]:
        if wants.met(search.stages[-1][play]):
            again.extend([play])
            if wants.met(again.found[play]):
                return play
    return best


def _winners(search: Race, best: Play) -> dict[str, Play | None]:
    """The plays worth telling of, by role. None is the scenario's own."""
    family = search.family
    niches = {
        said.FULL: race.without(family.meals),
        said.HALF: race.on_half_rations(family),
        **{
            said.without(part.do): race.without(position)
            for position, part in enumerate(family.parts)
            if part.do and best.settings[position]
        },
        **{said.going(r.name): race.by_route(n) for n, r in enumerate(family.routes)},
    }
    others = {role: best if niche(best) else search.best(niche) for role, niche in niches.items()}
    return {said.BEST: best, said.WRITTEN: None, said.CARELESS: family.careless, **others}


def _in_words(family: Family, play: Play | None) -> str:
    return telling.in_full(family, play) if play else "the scenario's own orders"


def _row(keys: dict[str, object], found: ByParty, party: str, wants: Wants) -> Row:
    own = {**found[party], **{cut: estimate_of(found[party], cut) for cut in OUTCOMES}}
    return keys | {"verdict": wants.verdict(found)}, party, own


def _trade_off(
    search: Race, again: PlayTrials, wants: Wants, plays: list[Play], best: Play
) -> pd.DataFrame:
    """Those of some plays that are still unbeaten on fresh dice, with the best among them."""
    if not (trade := search.trade):
        return pd.DataFrame()
    family, rows = search.family, []
    found = {play: again.found[play] for play in [*plays, best]}
    kept = dict.fromkeys([*trade.unbeaten(found, list(found)), best])
    for play in sorted(kept, key=lambda each: trade.against.cost(found[each])):
        change = telling.changes(family, best, play) or telling.stops(family, best)
        keys = {"best": play == best, "change": change}
        keys |= {"play": telling.in_full(family, play), "toml": family.toml(play)}
        rows.append(_row(keys, found[play], family.party.name, wants))
    return WideTable.of(rows).frame()


def _trades(search: Race, best: Play, texts: list[str], again: PlayTrials) -> dict[str, Play]:
    """For each want that the closest play misses, any play that does clearly better on it."""
    trades = {}
    for text, condition in zip(texts, search.wants.conditions, strict=True):
        want = Wants([condition])
        if not want.met(again.found[best]):
            again.extend([play := search.best_for(want)])
            if want.miss(again.found[play], -1) < want.miss(again.found[best], 1):
                trades[said.nearest_to(text)] = play
    return trades


def _plays(search: Race, party: str) -> pd.DataFrame:
    """Every play that was tried, with as many runs as it got."""
    latest = {play: found for stage in search.stages for play, found in stage.items()}
    wants, rows = search.wants, []
    for play in sorted(latest, key=lambda p: (wants.miss(latest[p]), search.goal.cost(latest[p]))):
        keys = {"play": telling.in_full(search.family, play), "meets": wants.met(latest[play])}
        rows.append((keys, party, {m: latest[play][party][m] for m in search.metrics}))
    return WideTable.of(rows).frame()
