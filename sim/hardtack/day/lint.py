"""Warnings about a scenario that can be given without running it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, filterfalse, pairwise

import numpy as np

from hardtack.compiler.arithmetic import compare
from hardtack.compiler.terms import EPS
from hardtack.day.orders import CompiledOrder
from hardtack.day.party import CompiledParty
from hardtack.day.program import Program
from hardtack.files.labels import without_labels
from hardtack.ir.grids import fixed, grid
from hardtack.ir.values import TRUE, Expr, folded, index, index_slot, load, lookup
from hardtack.language.mentions import mentions

_OVERLOADED = " starts overloaded"


def notes_on(program: Program) -> list[str]:
    """What a pack ignores in a scenario, and each order that can never run on this trip."""
    notes = [note for cell in program.cells for note in cell.review.notes]
    for party in program.parties:
        for order in party.orders:
            if reason := next(reasons_against(order), None):
                pack = program.scenario.base.name
                notes.append(f"{order.place.key} can never run under {pack}: {reason}.")
            notes += _cut_overtime(order)
        notes += _idle_settings(party)
        if over := _overloads(party):
            cells, (first, *_) = len(program.cells), over.values()
            some = f" in {len(over)} of {cells} cells, such as one" if len(over) < cells else ""
            notes.append(f"{party.name}{_OVERLOADED}{some} {first}")
        notes += _double_bookings(party)
        notes += [
            f"{party.name} finds no {what} to take, as no party leaves any. For what is there "
            "from the start, give the place a resupply or a cache."
            for store, what in party.places.stores_used["take"].items()
            if store not in program.world.stocked
            and not any(store in each.places.stores_used["leave"] for each in program.parties)
        ]
    notes += _idle_names(program)
    return list(dict.fromkeys(notes))


def _idle_names(program: Program) -> Iterator[str]:
    """The scenario's own stocks that nobody carries, and seasons that its year does not have."""
    scenario = program.scenario
    carried = {name for party in program.parties for name in party.supplies.stocks}
    for name in scenario.rules.stocks:
        if name not in carried and scenario.pack.place("stocks", name).file == scenario.file:
            yield f"Nobody carries {name}, so nothing adds to it. Give {name} = 0 under [party]."
    mentioned = mentions(without_labels(scenario.tables))
    for season in sorted({*scenario.pack.season_words} - {*scenario.rules.seasons}):
        if mentioned[season] and season not in scenario.rules.values:
            yield f"It is never {season}: the seasons are {', '.join(scenario.rules.seasons)}."


def notes_by_cell(program: Program, notes: Sequence[str]) -> list[list[str]] | None:
    """Shares out a program's notes, unless some can be placed only by compiling each cell alone."""
    found = [list(cell.review.notes) for cell in program.cells]
    rest = set(notes).difference(*found)
    for party in program.parties:
        rest = {note for note in rest if not note.startswith(party.name + _OVERLOADED)}
        for cell, said in _overloads(party).items():
            found[cell].append(f"{party.name}{_OVERLOADED} {said}")
    return None if rest else found


def _idle_settings(party: CompiledParty) -> Iterator[str]:
    context = party.context
    for name in sorted(context.given & context.rules.settings.keys() - party.settings.consulted):
        key = context.place(name).key
        yield f"{key} has no effect: the rules that read it are off on this trip."
    for keys, site in party.places.sites.items():
        stocks = context.scenario.trip.offered(site)
        for stock in filterfalse(party.places.trade.deals_in, stocks):
            place = context.scenario.place(*keys)
            yield f"{party.name} takes no {stock} at {place.key}: give it {stock} under [party]."
    if context.rules.stocks[context.scenario.food].need == 0 and not party.meals.are_eaten_apart:
        yield (
            f"Nobody needs {context.scenario.food}, so hungry and starved are always 0. "
            "If people eat another stock, give it food = true. If the rules count food "
            'some other way, say who has eaten under [member], as in fed = "food_die > 0".'
        )
    for name in party.events.counts:
        with party.builder.capture(possible=False):
            never = fixed(party.events.may_happen(name)) is False
        if never and context.pack.place("events", name).file == context.scenario.file:
            yield f"events.{name} can never happen to {party.name}: its `when` is never true."


def _double_bookings(party: CompiledParty) -> Iterator[str]:
    for first, second in pairwise(order for order in party.orders if not order.overtime):
        if second.alongside and not first.alongside:
            taken = set(first.crew)
            if first.alone:
                taken = set(party.at_the_outset(partial(_best, first))[0][:1])
            if second.crew and taken >= set(second.crew):
                yield (
                    f"{second.place.key} cannot go alongside {first.order.title}, which takes "
                    "its workers. List it first, or say `who` in both."
                )


def _best(order: CompiledOrder) -> Expr:
    order.work_out_names()
    return order.best()


def _overloads(party: CompiledParty) -> dict[int, str]:
    """The cells in which a party sets out with more than it can carry, each with the weights."""
    if not party.march.is_limited_by_load:
        return {}
    weight, most = party.at_the_outset(party.supplies.weight, party.supplies.capacity)
    found = {}
    for cell in np.flatnonzero(weight > most + EPS).tolist():
        has, can = weight[cell], most[cell]
        digits = next(n for n in count(1) if round(has, n) > round(can, n))
        found[cell] = (
            f"with {round(has, digits):.15g} lb where it can carry {round(can, digits):.15g}, "
            "and leaves the rest behind."
        )
    return found


def _cut_overtime(order: CompiledOrder) -> Iterator[str]:
    allowed, most = order.part(order.allowed), order.part(order.available)
    if order.overtime and allowed and _never(order, compare(allowed, "<=", most)):
        yield f"{order.place.key} stops after {_said(most)}, the limit set by day.overtime."


def _never(order: CompiledOrder, holds: Expr) -> bool:
    """Whether some cell is sure never to meet a condition."""
    if not (found := grid(holds)):
        return False
    cell = order.context.batch.cell
    by_cell = found.along([cell, *(axis for axis in found.axes if axis is not cell)])
    return not by_cell.reshape(len(by_cell), -1).any(axis=1).all()


def reasons_against(order: CompiledOrder) -> Iterator[str]:
    """Why an order can never run on this trip, in one cell at least."""
    never = partial(_never, order)
    if not order.crew:  # a group of none, as in a sweep of its count
        return
    needs = {need: order.part(partial(order.meets, need)) for need in order.activity.needs}
    yield from (f"it needs {need}" for need, met in needs.items() if never(met))
    if never(folded(Expr.__and__, list(needs.values()), TRUE)):
        yield f"it needs {' and '.join(needs)} at once"
    turn = load(index_slot("worker", len(order.crew), uniform=True, steady=True))
    member = lookup(np.array(order.crew), turn) if len(order.crew) > 1 else index(order.crew[0])
    if never(order.part(partial(order.qualifies, member))):
        yield "none of its workers qualifies"
    if fixed(order.part(order.when)) is False:
        yield "its `when` is never true"
    if fixed(order.part(order.goes_on)) is False:
        yield "its `until` is always true"
    least = order.part(partial(order.takes, "first_hours"))
    if not order.activity.divisible:
        least += order.part(partial(order.takes, "attempt_hours"))
    if (allowed := order.part(order.allowed)) and (found := grid(allowed)):
        # An order's own 0 hours skip it on purpose.
        skips = order.order.hours is not None and set(found.axes) <= {order.context.batch.cell}
        fits = compare(least, "<=", allowed)
        if never(fits | compare(allowed, "<=", 0) if skips else fits):
            yield f"it takes {_said(least)}, and the order allows {_said(allowed)}"
    if order.overtime and never(compare(least, "<=", most := order.part(order.available))):
        yield f"it takes {_said(least)}, and the day has {_said(most)}"


def _said(hours: Expr) -> str:
    found = grid(hours)
    low, high = (found.cells.min(), found.cells.max()) if found else (hours.low, hours.high)
    span = f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}"
    return f"{span} hour{'s' if high != 1 else ''}"
