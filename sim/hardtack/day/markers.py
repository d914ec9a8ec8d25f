"""Markers, settings and gear: what a party or the world keeps from day to day, besides stocks."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import inf

from hardtack.compiler.arithmetic import in_range
from hardtack.compiler.symbols import USE_A_MARKER, Symbol, arguments
from hardtack.compiler.terms import MisuseError, Scope, SourceValue, Term, Variable, constant
from hardtack.day.context import CompileContext, PartyContext, as_number, as_term
from hardtack.errors import suggest
from hardtack.files.fields import table_at
from hardtack.files.food import FOOD
from hardtack.files.pack_schema import PARTY_KEYS
from hardtack.files.value_review import GEAR_LB
from hardtack.ir.values import (
    FALSE,
    ZERO,
    Expr,
    Kind,
    Slot,
    chosen,
    load,
    maximum,
    minimum,
    select,
    truth_slot,
)
from hardtack.language.mentions import table_keys
from hardtack.language.results import is_amount
from hardtack.language.syntax import Node

MONEY = "coins"
"""It is there to be spent, so only debt is a loss."""
SPARE_WORDS = [f"a word set from Python ({n})" for n in range(1, 33)]
"""Stand in for the words that only a user's Python gives to markers."""


class Markers:
    """The markers that the world or one party can see."""

    def __init__(self, context: CompileContext, shared: "Markers | None" = None) -> None:
        self.context, self.is_world = context, shared is None
        self.on: dict[str, Variable] = dict(shared.on) if shared else {}
        self.moving: set[str] = set(shared.moving) if shared else set()
        """Those that some run may change, and so are logged."""
        self.lost: dict[str, Slot] = {}
        """The sum of the falls in each number that the party sets out with, such as `animals`."""
        self.spent: dict[str, Slot] = {}
        """The part of that which its own orders brought about, as by butchering."""
        for name, marker in context.rules.markers.items():
            read = partial(self._read, name) if shared or marker.shared else None
            symbol = Symbol(read, self._change, home="used in [markers]")
            symbol.words, symbol.keeps = partial(self._vocabulary, name), partial(self._keeps, name)
            context.symbols.declare(name, context.pack.place("markers", name), symbol)

    def start(self) -> None:
        """Turns on its own markers that have a first value, and gives them that."""
        context = self.context
        for name, marker in context.rules.markers.items():
            sort = partial(self._turn_on, name)
            if isinstance(context, PartyContext):
                usual = marker.start is not None and marker.needs in (None, *context.given)
                if not marker.shared and (usual or name in context.given):
                    context.setting(name, marker.start, context.pack.place("markers", name), sort)
            elif marker.shared and marker.start is not None:
                context.rule(context.scope("markers", name, "start"), sort, words=True)

    def _turn_on(self, name: str, first: Term) -> None:
        context = self.context
        if first.options and context.scenario.code and not self.is_world:
            # Python may set any word, so make room for all that the rules can tell apart.
            every = [*first.words, *self._mentioned(0), *SPARE_WORDS]
            context.scripts.words.setdefault(name, list(dict.fromkeys(every)))
        variable = self.on[name] = context.scripts.variable(name, first, local=False)
        if variable.slot.kind is Kind.NUMBER and first.expr.high == inf:
            variable.slot.high = first.expr.high
        given = isinstance(context, PartyContext) and name in context.given
        if given and variable.slot.kind is Kind.NUMBER and name != context.pack.key_of(MONEY):
            self.lost[name] = Slot(f"{name} lost", low=0)
        context.builder.store(variable.slot, variable.stored(self._capped(name, first), live=True))

    def _capped(self, name: str, value: Term) -> Term:
        if self.context.rules.markers[name].max is None:
            return value
        return Term(minimum(value.number, self.context.named("markers", name, "max")))

    def _mentioned(self, times: int) -> Iterable[str]:
        """The keys of all tables, and the words that are mentioned more than so many times."""
        scenario = self.context.scenario
        yield from (path[-1] for path, _ in table_keys(scenario.values))
        yield from (word for word, count in scenario.review.mentioned.items() if count > times)

    def _vocabulary(self, name: str) -> Sequence[str]:
        """A word that a marker never holds here may still be one that other settings give it."""
        words = self.on[name].words if name in self.on else None
        return [*words, *self._mentioned(1)] if words else ()

    def _keeps(self, name: str, formulas: Sequence[Node]) -> bool:
        """One that is off or mere bookkeeping keeps nothing, and a truth keeps no amount."""
        if name not in self.on or self.context.rules.markers[name].hidden:
            return False
        return not (self.on[name].slot.kind is Kind.TRUTH and any(map(is_amount, formulas)))

    def _read(self, name: str, scope: Scope | None = None) -> Term:
        return self.on[name].term if name in self.on else constant(0)

    def _change(self, line: Node, amount: Term, scope: Scope) -> None:
        context, name = self.context, line.value
        marker = context.rules.markers[name]
        if self.is_world and not marker.shared:
            problem = f"[world] changes only shared markers, and {name} is a party's own."
            remedy = f"Your file has replaced the built-in {name}. Give yours another name."
            raise MisuseError(f"{problem} {remedy}" if scope.built_in else problem)
        if marker.shared and not self.is_world:
            script = context.rules.world.get(name)
            roll = f" Then write `world.{name} = ''`, and set it under [dawn]." if script else ""
            raise MisuseError(
                f"Only [world] scripts change {name}, which all parties share. To give each its "
                f"own, write `markers.{name}.shared = false`.{roll}"
            )
        if name not in self.on:
            return
        variable = self.on[name]
        if context.builder.live and not marker.hidden:
            self.moving.add(name)
        value = self._capped(name, context.scripts.changed(line, variable.term, amount, scope))
        if marker.min is not None:
            value = Term(maximum(value.number, marker.min))
        endless = variable.slot.high == inf
        stored = value.number if endless else context.scripts.stored(variable, value, scope)
        if not (marker.hidden or self.is_world):
            now = Term(stored, variable.words)
            context.narrate("change", scope.member, {"name": name}, before=variable.term, value=now)
        if name in self.lost:
            stored = context.builder.let(name, stored)
            before = load(variable.slot)
            fell = (stored < before) & (before < inf)
            fall = select(fell, before - stored, ZERO)
            context.builder.increase(self.lost[name], fall)
            if scope.source.section == "activities" and context.builder.live:
                spent = self.spent.setdefault(name, Slot(f"{name} spent", low=0))
                context.builder.increase(spent, fall)
        context.builder.store(variable.slot, stored)


class Settings:
    """The keys that a pack adds to `[party]`, and `has()`."""

    def __init__(self, context: PartyContext, markers: Markers) -> None:
        self.context, self._markers = context, markers
        self.consulted: set[str] = set()
        """The settings that some run may read."""
        context.symbols.functions["has"] = self._has
        for name in context.rules.settings:
            symbol = Symbol(partial(self._read, name), home="used in [settings]")
            symbol.remedy = f"A setting holds for the whole trip. {USE_A_MARKER}"
            context.symbols.declare(name, context.pack.place("settings", name), symbol)

    def _read(self, name: str, scope: Scope) -> Term:
        context, default = self.context, self.context.rules.settings[name].default
        if context.builder.live:
            self.consulted.add(name)
        place = context.pack.place("settings", name)
        return context.setting(name, 0.0 if default is None else default, place, as_term)

    def _has(self, call: Node, scope: Scope) -> Term:
        (part,), rules = arguments(call, "name"), self.context.rules
        optional = [*rules.stocks, *rules.settings, *rules.markers]
        meaning = self.context.compiler.resolver.meaning(str(part.value), scope.built_in)
        if part.kind != "name" or meaning.section not in PARTY_KEYS:
            raise MisuseError(f"has() asks about a key of [party]. {suggest(part.value, optional)}")
        name = meaning.key
        has_default = name in rules.settings and rules.settings[name].default is not None
        is_on = name in self._markers.on or name in (FOOD, self.context.scenario.food)
        return constant(name in self.context.given or is_on or has_default)


class Gear:
    """What the party has. An item that no script gains or loses is a constant."""

    def __init__(self, context: PartyContext, scripts: Iterable[str]) -> None:
        self.context = context
        lines = (line for text in scripts for line in context.scripts.with_called(text).walk())
        self._changes = bool(context.scenario.code) or any(
            line.kind in ("+=", "-=") and line.value == "gear" for line in lines
        )
        self._slots: dict[str, tuple[Slot, Slot]] = {}
        context.symbols.names["gear"] = Symbol(change=self._change, holds=self._holds)

    def _history(self, item: str) -> tuple[Slot, Slot]:
        """Whether a script has gained or lost an item, and which it did last."""
        if item not in self._slots:
            changed = truth_slot(f"{item} changed", calm=True)
            self._slots[item] = changed, truth_slot(item, calm=True)
        return self._slots[item]

    def weights(self) -> list[Expr]:
        """What each item that has a weight adds to the load."""
        context, table = self.context, self.context.pack.key_of(GEAR_LB)
        tables, weights = [table_at(cell.values, table) for cell in context.batch.cells], []
        for item in dict.fromkeys(item for each in tables for item in each):
            place = context.scenario.value_place(table, item)
            entries = [SourceValue(each.get(item, 0.0), place) for each in tables]
            lb = context.formula(
                entries, Scope(place, address=place.key, narrated=False), as_number
            )
            lb = in_range(context.builder, lb, f"{place} is negative")
            weights.append(select(self._holds(constant(item)), lb, ZERO))
        return weights

    def _holds(self, items: Term) -> Expr:
        def has(item: str) -> Expr:
            changed, kept = map(load, self._history(item))
            at_first = self.context.by_party(lambda party: item in party.gear) > 0
            return select(changed if self._changes else FALSE, kept, at_first)

        return chosen(items.expr, [has(item) for item in items.words])

    def _change(self, line: Node, item: Term, scope: Scope) -> None:
        if line.kind == "=" or not isinstance(name := item.fixed, str):
            raise MisuseError("Write `gear += 'rope'` or `gear -= 'rope'`.")
        changed, kept = self._history(name)
        self.context.builder.store(changed, True)
        self.context.builder.store(kept, line.kind == "+=")
        self.context.narrate("gear", scope.member, {"item": name, "gained": line.kind == "+="})
