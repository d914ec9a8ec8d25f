"""What a party's runs leave behind: the declared columns of its results, its logs and its bands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import nan
from typing import Literal

import numpy as np

from hardtack.compiler.terms import Term
from hardtack.day.party import CompiledParty
from hardtack.day.records import column_name, refuse_taken
from hardtack.day.supplies import FOOD_LEDGER
from hardtack.day.time_of_day import TimeOfDay, time_of
from hardtack.files.food import FOOD
from hardtack.ir.statements import Band, Entry, Output
from hardtack.ir.values import (
    ONE,
    RUN,
    TRUE,
    ZERO,
    Expr,
    Kind,
    const,
    folded,
    index_slot,
    load,
    number,
    op,
    select,
    total,
)
from hardtack.language.words import word
from hardtack.map.graph import place_key

OUTCOMES = ("arrived", "perished", "timed_out", "turned_back")
TALLIED = ("rations", "fatigue", "distance")
SHORT_OF, DAYS_SHORT, DEATHS_BY = "short_of_", "days_short_of_", "deaths_by_"
DAYS_LOG, MEMBERS_LOG, STEPS_LOG = "days", "members", "steps"
LOAD, CAPACITY = "load_lb", "capacity_lb"
"""Columns of the day logs, for a party that can carry only so much."""
TIMES_REPLACED = "times_replaced"
BY_EXPEDITION = "by expedition"
"""What the columns of the table `expeditions` measure. Each is `of` a number and a heading."""
LEFT_BEHIND = "lb_left_behind"
_OF_FOOD = FOOD_LEDGER | {"stored": "stored"}
_WHOLE = ("days", "arrival day", "event", "day reached", "days blocked")
"""What is measured in whole numbers."""
LOGGED = index_slot("runs logged", 2**31, uniform=True, steady=True)
"""Runs below this number keep day logs."""


@dataclass(frozen=True)
class Column:
    """A figure that each run gives for a party."""

    name: str
    measures: str
    """What sort of figure it is, the same for all stocks or activities: `gained`, `hours`."""
    of: str = ""
    """The stock, activity, event, cause or marker that it is about."""
    form: Literal["rate", "count", "amount", "outcome"] = "amount"
    daily: bool = False
    """Whether it is a running total, of which the day logs give each day's part."""
    in_runs: bool = True
    """Whether the table of runs has it. One that follows from others there does not."""
    optional: bool = False
    """Whether to leave it out where it is 0 in every run."""
    log: str = ""
    """For a shortage, the column of the day logs with the share of each day's need that was met."""
    strikes: TimeOfDay = "after the march"
    """For a cause of death or of giving up, when in the day it strikes."""

    @property
    def dtype(self) -> type[np.generic]:
        return {"rate": np.bool_, "count": np.int16, "outcome": np.int8}.get(self.form, np.float64)


Quantity = tuple[str, str]
"""Something that is tallied daily: its sort (`stock`, `marker` or `party`) and its name."""
ColumnValues = list[tuple[Column, Expr]]


def _totals(party: CompiledParty) -> Iterator[tuple[Column, Expr]]:
    """The running totals, which are also logged day by day."""
    supplies, hours = party.supplies, party.hours
    daily = partial(Column, daily=True)
    for name, stock in supplies.stocks.items():
        sums = {"gained": total([*map(load, stock.gained.values())])}
        sums |= {entry: load(slot) for entry, slot in stock.totals.items()}
        for entry, value in sums.items():
            if entry != "stored" or name in party.places.stored:
                is_named = name == FOOD and entry in _OF_FOOD
                title = _OF_FOOD[entry] if is_named else f"{name}_{entry}"
                yield daily(title, entry, name), value
        if name != FOOD and name in party.meals.short_days:
            yield Column(DAYS_SHORT + name, "days short", name), load(party.meals.short_days[name])
    yield daily("hours_worked", "hours"), total([load(hours.spent[do]) for do in hours.work])
    yield from ((daily(f"hours_{do}", "hours", do), load(s)) for do, s in hours.spent.items())
    if hours.can_be_lost:
        yield daily("hours_lost", "hours lost"), load(hours.lost)
    for source, slot in (supplies.stocks[FOOD].gained | supplies.food.gained).items():
        yield daily(f"food_{source}", "food", source), load(slot)
    yield from ((daily(f"cost_{do}", "cost", do), load(hours.cost[do])) for do in hours.work)
    yield from ((daily(f"event_{e}", "event", e), load(s)) for e, s in party.events.counts.items())
    if party.march.is_limited_by_load:
        yield daily(LEFT_BEHIND, "left behind"), load(party.march.overload.left_behind)
    for name, slot in party.markers.lost.items():
        yield daily(f"{name}_lost", "lost", name), load(slot)
    for name, slot in party.markers.spent.items():
        yield daily(f"{name}_spent", "spent", name, optional=True), load(slot)
    if party.march.may_be_blocked:
        yield daily("days_blocked", "days blocked", optional=True), load(party.days_blocked)
    for name, record in party.records.items():
        column = Column(name, "record", name, daily=record.how == "sum")
        yield replace(column, form="rate") if record.how == "ever" else column, record.value


def stop_heading(position: int) -> str:
    return f"stop_{position + 1}"


def _of_the_season(party: CompiledParty, in_detail: bool) -> Iterator[tuple[Column, Expr]]:
    if not (campaign := party.journey.campaign):
        return
    yield Column("expeditions", "expeditions", form="count"), campaign.number
    if party.journey.may_turn_back:
        yield Column("retreats", "retreats", form="count"), load(campaign.retreats)
    if party.context.party.retire is not None:
        yield Column("retired", "retired", form="rate"), load(campaign.retired)
    if party.money.is_on:
        yield Column("takings", "takings"), party.money.takings()
    if not in_detail:
        return
    for nth, figures in campaign.each_expedition():
        for what, value in figures.items():
            if what == "deaths":
                what, value = "lost_someone", select(value > 0, ONE, value)
            of = f"{nth} {what if isinstance(what, str) else stop_heading(what)}"
            yield Column(f"expedition_{word(of)}", BY_EXPEDITION, of, in_runs=False), value


def _of_places(party: CompiledParty, in_detail: bool) -> Iterator[tuple[Column, Expr]]:
    """Whether the party got to each named place, on which of its days, and what it did there."""
    for visits in party.places.visits.values():
        place, key, day = visits.name, place_key(visits.name), visits.first_day
        if visits.is_stop:
            yield Column(f"reached_{key}", "reached", place, "rate"), day > 0
        if not in_detail:
            continue
        figures = {"day reached": select(day > 0, day, const(nan))}
        figures |= {f"{what} at": load(slot) for what, slot in visits.rations.items()}
        if visits.store:
            figures["remaining at"] = visits.store.held
            if visits.store.can_spoil:
                figures["spoiled at"] = load(visits.store.totals["wasted"])
        for measures, value in figures.items():
            yield Column(f"{word(measures)}_{key}", measures, place, in_runs=False), value


def _arrival(party: CompiledParty) -> tuple[Expr, Expr]:
    """Whether it arrived, and on which day of the shared calendar."""
    arrived = load(party.journey.arrived) & ~party.journey.has_failed & ~party.perished()
    return arrived, load(party.days) + (party.context.party.start_day - 1)


def _is_first(party: CompiledParty, rivals: Sequence[CompiledParty]) -> Expr:
    (arrived, day), beaten = _arrival(party), []
    for rival in rivals:
        with rival.builder.capture() as block:
            there, when = _arrival(rival)
        party.builder.add(block)
        beaten.append(~there | (when > day))
    return arrived & folded(Expr.__and__, beaten, TRUE)


def figures(party: CompiledParty, rivals: Sequence[CompiledParty], in_detail: bool) -> ColumnValues:
    """Every column of a party's results, and its value once the run is over."""
    supplies, context, days = party.supplies, party.context, load(party.days)
    rate, count = partial(Column, form="rate", in_runs=False), partial(Column, form="count")
    if asked := party.probing.figures():
        return [(count("days", "days"), days), *((Column(n, "probe"), v) for n, v in asked.items())]
    (arrived, day), perished = _arrival(party), party.perished()
    short, starving = load(party.meals.short_days[FOOD]), load(party.meals.starving_days)
    deaths = party.roster.deaths()
    journey, may_give_up = party.journey, bool(party.journey.gave_up_by)
    home = load(journey.arrived) & journey.has_failed & ~perished
    ends = dict(zip(OUTCOMES, (arrived, perished, ~(arrived | perished | home), home), strict=True))
    outcome = total([number(ended) * position for position, ended in enumerate(ends.values())])
    found: ColumnValues = [(Column("outcome", "outcome", form="outcome"), outcome)]
    found += [
        (rate(name, "outcome", name, optional=name == "turned_back" and not may_give_up), ended)
        for name, ended in ends.items()
    ]
    if may_give_up:
        for_good = journey.turned & load(journey.arrived) if journey.campaign else journey.turned
        found.append((Column("gave_up", "gave up", form="rate"), for_good))
    for cause, (section, slot) in journey.gave_up_by.items():
        column = rate(f"gave_up_by_{cause}", "gave up by", cause, optional=True)
        found.append((replace(column, strikes=time_of(context.rules, section, cause)), load(slot)))
    if party.march.may_be_blocked:
        found.append((rate("blocked", "blocked", optional=True), load(party.days_blocked) > 0))
    if party.travel.may_circle:
        circling = Column("circling", "circling", form="rate", optional=True)
        found.append((circling, journey.is_circling))
    found += [
        (rate("hungry", "short", FOOD, log=party.meals.shares[FOOD].name), short > 0),
        (rate("starved", "starving", FOOD), starving > 0),
        (rate("lost_someone", "deaths"), deaths > 0),
    ]
    found += [
        (rate(SHORT_OF + name, "short", name, log=party.meals.shares[name].name), load(slot) > 0)
        for name, slot in party.meals.short_days.items()
        if name != FOOD
    ]
    found += [
        (count("days", "days"), days),
        (Column("days_to_arrive", "days", in_runs=False), select(arrived, days, const(nan))),
        (Column("distance", "distance"), load(party.position.distance)),
    ]
    left = {name: stock.held for name, stock in supplies.stocks.items()}
    left |= {
        name: load(marker.slot)
        for name, marker in party.markers.on.items()
        if name in context.given and marker.slot.kind is Kind.NUMBER
    }
    found += [(Column(f"{name}_left", "left", name), value) for name, value in left.items()]
    found += [
        (Column(name, "marker", name), Term(load(marker.slot)).number)
        for name, marker in party.markers.on.items()
        if context.rules.markers[name].result and not marker.words
    ]
    found += [
        (count("half_days", "days short", FOOD), short - starving),
        (count("starving_days", "days starving", FOOD), starving),
        (Column("peak_fatigue", "fatigue"), load(party.harm.peak)),
        (count("deaths", "deaths"), deaths),
    ]
    for cause, (value, plain) in party.harm.deaths().items():
        column = count(DEATHS_BY + cause, "deaths", cause, optional=not plain)
        strikes = time_of(context.rules, party.harm.causes[cause].section, cause)
        found.append((replace(column, strikes=strikes), value))
    found += _totals(party)
    found += _of_places(party, in_detail)
    found += _of_the_season(party, in_detail)
    found.append((Column("arrival_day", "arrival day"), select(arrived, day, const(nan))))
    if rivals:
        found.append((Column("first", "first", form="rate"), _is_first(party, rivals)))
    return _named_apart(party, found)


def _giving_way(party: CompiledParty, found: Iterable[tuple[Column, Expr]]) -> ColumnValues:
    """Renames any built-in column whose name the user has taken."""

    def named(column: Column) -> Column:
        return replace(column, name=column_name(party.context, column.name, column.of))

    return [(c if c.measures == "record" else named(c), value) for c, value in found]


def _named_apart(party: CompiledParty, found: ColumnValues) -> ColumnValues:
    """Refuses a name of the user's that would stand for two columns."""
    context, found = party.context, _giving_way(party, found)
    seen: dict[str, Column] = {}
    for column, _ in found:
        other = seen.setdefault(column.name, column)
        if other is not column and "record" not in (column.measures, other.measures):
            own = column.of or other.of
            sections = ("activities", "stocks", "markers", "events")
            section = next((s for s in sections if own in getattr(context.rules, s)), sections[0])
            problem = f'would give results two columns called "{column.name}". Rename it.'
            raise context.pack.place(section, own).error(problem)
    refuse_taken(context, party.supplies.stocks, seen)
    return found


def _rounded(value: Expr) -> Expr:
    """A number to 12 decimal places, which drops the error of floating-point sums."""
    # Each minus is a subtraction from 0, so two of them turn -0 into 0 and change nothing else.
    rounded = -(-op("rint", value * 1e12)) / 1e12  # noqa: B002
    return select(op("abs", value) < 1e15, rounded, value)


def report(party: CompiledParty, rivals: Sequence[CompiledParty], in_detail: bool) -> list[Column]:
    """Builds the statements that emit a run's results. Returns their columns."""
    found = figures(party, rivals, in_detail)
    for column, value in found:
        is_inexact = column.form == "amount" and column.measures not in _WHOLE
        output = Output(party.name, column.name)
        party.builder.emit(output, _rounded(value) if is_inexact else number(value))
    return [column for column, _ in found]


def _fatigue(party: CompiledParty) -> Expr:
    """The highest among the living; on the day that the last one dies, among all."""
    roster, of = party.roster, partial(party.roster.measure, "fatigue")
    return party.builder.either(
        roster.anyone_alive(),
        partial(roster.across, "fatigue", "highest", of),
        partial(roster.across, "fatigue of all", "highest", of, dead_too=True),
    )


def played_today(party: CompiledParty) -> Expr:
    return load(party.days).equals(number(load(party.context.day)))


def tally(party: CompiledParty) -> None:
    """Builds the daily tallies."""
    values = (party.supplies.stocks[FOOD].held, _fatigue(party), load(party.position.distance))
    for series, value in enumerate(values, party.context.index * len(TALLIED)):
        party.builder.emit(Band(series), load(party.context.day), value)


def further_tallies(
    party: CompiledParty, declared: Sequence[Column]
) -> dict[Quantity, Callable[[], Expr]]:
    """All that a party has an amount of from day to day, beyond what is `TALLIED`."""
    stocks, markers = party.supplies.stocks, party.markers.on
    found: dict[Quantity, Callable[[], Expr]] = {}
    for name in (column.of for column in declared if column.measures == "left"):
        if name in stocks and name != FOOD:
            found["stock", name] = partial(load, stocks[name].amount)
        elif name in markers and name in party.markers.moving:
            found["marker", name] = partial(load, markers[name].slot)
    with party.builder.capture():
        if party.supplies.limited_capacity() is not None:
            found["party", LOAD] = party.supplies.weight
    return found


def log_day(party: CompiledParty, any_move: bool) -> None:
    """Builds the day logs. `any_move` is whether members of any party join or leave.

    Running totals are logged as they stand, and `daily` names them.
    """
    context, builder, position, roster = party.context, party.builder, party.position, party.roster
    keys = {"run": Term(load(RUN)), "day": Term(load(context.day))}

    def keep(log: str, row: dict[str, Term | Expr], totals: tuple[str, ...] = ()) -> None:
        terms = keys | {k: v if isinstance(v, Term) else Term(v) for k, v in row.items()}
        words = {name: term.options for name, term in terms.items() if term.options}
        entry = Entry(log, party.name, tuple(terms), words, totals=totals)
        builder.emit(entry, *(term.expr for term in terms.values()))

    def add(row: dict[str, Term | Expr], name: str, value: Term | Expr, sort: str) -> None:
        """A name of the user's that the log already has gets its sort in front."""
        taken = name in row or name in ("run", "party", "day")
        row[f"{sort}_{name}" if taken else name] = value

    with builder.when((load(RUN) < load(LOGGED)) & played_today(party)):
        totals = {c.name: value for c, value in _giving_way(party, _totals(party)) if c.daily}
        taken = "marched" in context.rules.activities or "hours_marched" in party.records
        hours = "party_hours_marched" if taken else "hours_marched"
        day: dict[str, Term | Expr] = {
            "season": party.world.season,
            "leg": load(party.leg_at_dawn) + 1,
            "terrain": position.terrain_of(load(party.leg_at_dawn)),
            hours: load(party.hours.marched),
            "distance": load(position.distance),
            "marched": position.marched,
            **totals,
        }
        for name, stock in party.supplies.stocks.items():
            add(day, name, stock.held, "stock")
            if share := party.meals.shares.get(name):
                add(day, share.name, load(share), "share")
        for record in party.records.values():
            if record.how != "sum":
                add(day, record.name, load(record.today), "record")
        day |= {"fatigue": _fatigue(party), "alive": roster.alive()}
        if (capacity := party.supplies.limited_capacity()) is not None:
            add(day, LOAD, party.supplies.weight(), "party")
            add(day, CAPACITY, capacity, "party")
        for name, marker in party.markers.on.items():
            if name in party.markers.moving:
                add(day, name, Term(load(marker.slot), marker.words), "marker")
        if party.journey.is_more_than_a_march:
            for name, value in party.journey.whereabouts().items():
                add(day, name, value, "party")
            party.travel.taken_today(lambda step: keep(STEPS_LOG, {"step": step}))
        if party.travel.may_circle:
            add(day, "circling", party.journey.is_circling, "party")
        keep(DAYS_LOG, day, tuple(totals))
        with roster.everyone(dead_too=True) as member:
            # Someone who died before today has no share in the meal.
            fed = select(
                load(party.meals.at_dawn, member) | roster.lives(member),
                party.meals.share(FOOD, member),
                ZERO,
            )
            own: dict[str, Term | Expr] = {"fed": fed, "member": Term(member, party.members)}
            own |= {name: roster.measure(name, member) for name in ("fatigue", "hp")}
            own["alive"] = roster.lives(member) | load(roster.away, member)
            if any_move:
                own["in_party"] = ~load(roster.away, member)
            if roster.replaces:
                own[TIMES_REPLACED] = load(roster.replaced, member)
            for name, slot in roster.tracks.items():
                if name not in ("fatigue", "hp"):
                    add(own, name, load(slot, member), "track")
            keep(MEMBERS_LOG, own)
