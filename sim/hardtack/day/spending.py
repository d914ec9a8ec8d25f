"""A party's money, and the lines by which a script says what became of something."""

from functools import partial

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.symbols import arguments
from hardtack.compiler.terms import MisuseError, Scope, Term
from hardtack.day.markers import MONEY, Markers
from hardtack.day.stocks import PAID
from hardtack.day.supplies import Supplies
from hardtack.errors import suggest
from hardtack.ir.values import ZERO, Expr, Slot, load
from hardtack.language.syntax import Node

_COST = "cost"
_ENTRIES = {"use": "used", "pay": PAID, "lose": "wasted"}
"""The entry of a stock's ledger for each. A plain `-=` is a loss."""


class Money:
    """The built-in `coins` and `cost`, whatever the user's files call their own things."""

    def __init__(self, supplies: Supplies, markers: Markers) -> None:
        self.supplies, self.markers, self.context = supplies, markers, supplies.context
        self.key = self.context.pack.key_of(MONEY)
        self.is_on = self.key in self.context.given
        self._at_first = Slot("coins at the start")

    def _held(self, name: str) -> Expr:
        key = self.context.pack.key_of(name)
        if key in self.supplies.stocks:
            return self.supplies.stocks[key].held
        return self.markers.on[key].term.number if key in self.markers.on else ZERO

    def start(self) -> None:
        self.context.builder.store(self._at_first, self._held(MONEY))

    def cost(self) -> Expr:
        return self._held(_COST)

    def takings(self) -> Expr:
        """All that has come in, less any that was lost."""
        return self._held(MONEY) - load(self._at_first) + self.cost()

    def _note_cost(self, amount: Expr, scope: Scope) -> None:
        meaning = self.context.compiler.resolver.meaning(_COST, built_in=True)
        if meaning.symbol and meaning.symbol.change:
            meaning.symbol.change(Node("+=", value=meaning.key), Term(amount), scope)

    def declare_names(self) -> None:
        """Gives scripts `use`, `pay` and `lose`."""
        for verb, entry in _ENTRIES.items():
            self.context.symbols.procedures[verb] = partial(self._spend, entry)

    def _spend(self, entry: str, call: Node, scope: Scope) -> None:
        context, resolver = self.context, self.context.compiler.resolver
        what, how_much = arguments(call, "stock", "amount")
        meaning = resolver.meaning(str(what.value), scope.built_in)
        if what.kind != "name" or meaning.section not in ("stocks", "markers"):
            hint = suggest(str(what.value), [*context.rules.stocks, MONEY])
            raise MisuseError(f"Name a stock first, as in {call.value}(rations, 2). {hint}")
        amount = context.compiler.term(how_much, scope).number
        amount = storable(context.builder, amount, scope.where)
        spent, line = Term(context.builder.let("amount", amount)), Node("-=", value=meaning.key)
        if meaning.section == "stocks":
            self.supplies.change(line, spent, scope, entry)
        elif meaning.symbol and meaning.symbol.change:
            meaning.symbol.change(line, spent, scope)
        if entry == PAID and meaning.key == self.key:
            self._note_cost(spent.expr, scope)
