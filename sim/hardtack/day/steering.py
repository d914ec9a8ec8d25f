"""The names by which scripts steer a party."""

from collections.abc import Callable
from functools import partial

from hardtack.compiler.arithmetic import storable
from hardtack.compiler.symbols import Change, Symbol
from hardtack.compiler.terms import FAILED, MisuseError, Scope, Term
from hardtack.day.context import PartyContext
from hardtack.day.journey import Journey
from hardtack.errors import suggest
from hardtack.ir.values import TRUE, Expr, Kind, load
from hardtack.language.syntax import Node

VERBS = ("head_for", "turn_back", "make_camp", "end_trip", "headway", "stray")
DIVERSIONS = ("head_for", "turn_back", "end_trip")
"""The verbs that do nothing on an endless march."""
_ENDINGS = ("arrived", "turned_back")


def detours_found(context: PartyContext) -> list[str]:
    """The places that scripts head for, after a blank. If it grows, the party is compiled again."""
    return context.scripts.words.setdefault("places to head for", [""])


class Steering:
    def __init__(self, journey: Journey) -> None:
        self.journey, self.context, self.builder = journey, journey.context, journey.builder

    def declare_names(self) -> None:
        changes: dict[str, Change] = {
            "head_for": self._head_for,
            "turn_back": self._turn_back,
            "make_camp": self._make_camp,
            "end_trip": self._end_trip,
            "headway": self._headway,
            "stray": self._stray,
        }
        for verb in VERBS:
            self.context.symbols.names[verb] = Symbol(change=partial(self._steer, changes[verb]))

    def _steer(self, change: Change, line: Node, value: Term, scope: Scope) -> None:
        self.journey.is_steered |= self.builder.live
        change(line, value, scope)

    def _switch(self, line: Node, value: Term, verb: str, build: Callable[[], None]) -> None:
        if line.kind != "=":
            raise MisuseError(f"Write `{verb} = true`.")
        if verb in self.journey.steered_by:
            with self.builder.when(value.truth):
                build()

    def _turn_back(self, line: Node, value: Term, scope: Scope) -> None:
        self._switch(line, value, "turn_back", lambda: self.journey.turn_back(scope.source))

    def _make_camp(self, line: Node, value: Term, scope: Scope) -> None:
        def camp() -> None:
            self.journey.narrate("makes camp")
            self.builder.store(self.journey.camped, TRUE)

        self._switch(line, value, "make_camp", camp)

    def _stray(self, line: Node, value: Term, scope: Scope) -> None:
        self._switch(line, value, "stray", lambda: self.builder.store(self.journey.astray, TRUE))

    def _headway(self, line: Node, amount: Term, scope: Scope) -> None:
        if line.kind == "=":
            raise MisuseError("Write `headway += 6` to gain ground, or `headway -= 6` to lose it.")
        gained = amount.number if line.kind == "+=" else -amount.number
        if slot := self.journey.headway:
            now = storable(self.builder, load(slot) + gained, scope.where)
            now = self.builder.let("headway", now)
            self.context.narrate("change", None, {"name": "headway"}, before=load(slot), value=now)
            self.builder.store(slot, now)

    def _end_trip(self, line: Node, value: Term, scope: Scope) -> None:
        if value is FAILED:
            return
        if line.kind != "=" or not value.options:
            raise MisuseError("Write `end_trip = 'arrived'` or `end_trip = 'turned_back'`.")
        if unknown := [ending for ending in value.words if ending not in _ENDINGS]:
            raise MisuseError(f"A trip cannot end as {unknown[0]}. {suggest(unknown[0], _ENDINGS)}")
        builder, journey = self.builder, self.journey
        if "end_trip" not in journey.steered_by:
            return
        with builder.when(~load(journey.arrived)):
            if "turned_back" in value.words:
                gives_up = [ending == "turned_back" for ending in value.words]
                with builder.when(value.translated(gives_up, Kind.TRUTH)):
                    journey.give_up(scope.source)
            journey.narrate("the trip ends")
            builder.store(journey.arrived, TRUE)

    def _head_for(self, line: Node, value: Term, scope: Scope) -> None:
        if value is FAILED:
            return
        if line.kind != "=" or not value.options:
            raise MisuseError("Give a place or hex in quotes, as in `head_for = 'Ford'`.")
        builder, goals = self.builder, self.journey.goals
        if "head_for" not in self.journey.steered_by:
            return
        own = [name for name in value.words if goals.geography.find(name, scope.place) is not None]
        if new := [name for name in own if name not in goals.detours]:
            if scope.source.section == "python":
                raise MisuseError(f"No script heads for {new[0]}, so Python cannot either.")
            if builder.live:
                found = detours_found(self.context)
                found += [name for name in new if name not in found]
        elif own:
            numbers = {name: goals.home + 1 + goals.detours.index(name) for name in own}
            goal = value.translated([numbers.get(name, 0) for name in value.words], Kind.INDEX)
            with builder.when(value.translated([name in own for name in value.words], Kind.TRUTH)):
                self._divert(builder.let("goal", goal))

    def _divert(self, goal: Expr) -> None:
        builder, journey = self.builder, self.journey
        new = ~(load(journey.goal).equals(goal) | load(journey.arrived))
        with builder.when(new), builder.when(journey.navigator.can_reach(goal)):
            with builder.when(journey.staying):
                builder.count(journey.stop)
                journey.take_up_stop()
                builder.store(journey.arrived, False)  # with no stop left, it arrives at the goal
            journey.narrate("heads for {}", journey.goals.node(goal))
            journey.make_for(goal)
