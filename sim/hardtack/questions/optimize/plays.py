"""The family of play that `optimize` searches, under any pack, and each play as a scenario."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hardtack import limits
from hardtack.day.lint import reasons_against
from hardtack.day.orders import CompiledOrder
from hardtack.day.party import CompiledParty
from hardtack.day.program import Program
from hardtack.errors import suggest
from hardtack.files import export, paths
from hardtack.files.probe import Probe
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Order
from hardtack.files.toml import TomlTable
from hardtack.language.mentions import mentions
from hardtack.language.words import word
from hardtack.questions.optimize import activities
from hardtack.questions.optimize.bad_days import day_conditions
from hardtack.questions.optimize.clauses import (
    NEVER,
    Clause,
    all_of,
    any_of,
    condition,
    formula_of,
)
from hardtack.questions.optimize.feeding import Gathering, HalfMeals, Rationing
from hardtack.questions.optimize.gauges import Gauge
from hardtack.questions.optimize.pacing import Overtime, Rest
from hardtack.questions.optimize.parts import Dial, Numbers, Orders, Part, hit_points
from hardtack.questions.optimize.routes import routes_for
from hardtack.questions.optimize.stopping import Restraint, TurningBack
from hardtack.questions.optimize.triggers import Hardship, OwnRule
from hardtack.results.phrases import listing

_LONGEST_RULE = limits.FORMULA_LENGTH // 10
"""A longer `turn_back` gets no exceptions, as the general form repeats it for each."""


class Play(NamedTuple):
    """One way to play: a setting for each part of a family, or None where it is left out."""

    settings: tuple[Numbers | None, ...]
    route: int = 0
    """Its position among the family's routes. The first is as written."""

    def doing(self, position: int, setting: Numbers | None) -> "Play":
        before, after = self.settings[:position], self.settings[position + 1 :]
        return Play((*before, setting, *after), self.route)


class Fuss(NamedTuple):
    """Of two plays that do as well, the one with less of this is the better to print."""

    parts: int
    """How many are not as in the plainest play."""
    clauses: int
    rungs: int
    """How far up their ladders its numbers are."""


class KeptOrder(NamedTuple):
    """One of the party's own orders, for an activity that is not searched."""

    order: Order
    table: TomlTable
    is_early: bool
    """Whether it came before all those that are searched."""

    def restrained(self, stop: Clause | None) -> TomlTable:
        """Where it makes several attempts, the condition is tested before each."""
        order = self.order
        if stop is None or order.functions:
            return self.table
        if order.hours is None and order.until is None:
            when = all_of([condition(formula_of(order.when)), stop.opposite])
            return self.table | {"when": when.holds}
        until = NEVER if order.until is None else condition(formula_of(order.until))
        return self.table | {"until": any_of([until, stop]).holds}


class Family:
    """Every play open to one party. Its orders for other activities stay as they are."""

    def __init__(
        self,
        scenario: Scenario,
        party: int,
        asked: Sequence[str] = (),
        overtime: bool = True,
        cautious: bool = False,
        gauges: Sequence[Gauge] = (),
    ) -> None:
        """If `cautious`, it has reasons to turn back besides the party's own.

        When it turns back, or leaves off harmful work, may depend on the `gauges`.
        """
        self.scenario, self.index, self.party = scenario, party, scenario.trip.party[party]
        self._path = paths.path_of(scenario.tables, ["party", party])
        known = scenario.rules.activities
        self.marches = [n for n, each in known.items() if activities.is_overtime(scenario, each)]
        barred = [] if overtime else self.marches
        named = self._checked(asked, barred)
        restrained = [name for name in self._harmful() if name in named or not named]
        self.searched = self._in_order((named or self._useful()).difference(barred, restrained))
        self.kept = list(self._orders_besides([*self.searched, *barred]))
        self.impossible: dict[str, str] = {}
        """Why each activity that can never run on this trip cannot."""
        compiled, orders = self._possible()
        hp = hit_points(_lowest_hp(compiled))
        self.parts = [self._activity(compiled, order, hp) for order in orders]
        self.meals = len(self.parts)
        """The position of the part for meals. Those before it are orders for activities."""
        self.parts += [HalfMeals(scenario), *self._rationing(compiled)]
        wear = Hardship(scenario, hp, counts_food=False)
        self.parts += [Restraint(scenario, wear, gauges, name) for name in restrained]
        if condition(formula_of(self.party.turn_back or False)) != NEVER:
            own = OwnRule(scenario, self.party.turn_back)
            has_room = len(own.rule) <= _LONGEST_RULE
            self.parts.append(TurningBack(scenario, own, gauges if has_room else ()))
        if cautious:
            hardship = Hardship(scenario, hp, counts_food=True)
            self.parts.append(TurningBack(scenario, hardship, gauges))
        self.routes = routes_for(scenario, party)
        self.fuss = cache(self._fuss)

    # Which activities are searched.

    def _checked(self, asked: Sequence[str], barred: Sequence[str]) -> set[str]:
        known, place = self.scenario.rules.activities, self.scenario.place_of("activity")
        for name in asked:
            if word(name) not in known:
                raise place.wrong(name, suggest(name, known))
            if word(name) in barred:
                raise place.wrong(name, "It is overtime, which you ruled out.")
        return set(map(word, asked))

    def _gives(self, name: str, *besides: str) -> bool:
        return activities.gives(self.scenario, self.scenario.rules.activities[name], *besides)

    def _useful(self) -> set[str]:
        """Those that are searched by default."""
        known = self.scenario.rules.activities
        gathering = (name for name in known if known[name].gathers and self._gives(name, "gear"))
        return {*gathering, *self.marches, Rest.do}

    def _harmful(self) -> list[str]:
        """Those that the party does for other ends than food or speed, at a risk to its members."""
        known, ordered = self.scenario.rules.activities, {each.do for each in self.party.orders}
        return [
            name
            for name, activity in known.items()
            if name in ordered.difference(self.marches, [Rest.do])
            and activities.can_harm(self.scenario, activity)
            and not self._gives(name, "gear")
        ]

    def _in_order(self, names: set[str]) -> list[str]:
        """A rest takes the whole day, and the catch comes before the smoking."""
        known = self.scenario.rules.activities
        return sorted(
            (name for name in known if name in names),
            key=lambda name: (name != Rest.do, name in self.marches, bool(known[name].converts)),
        )

    def _orders_besides(self, gone: Sequence[str]) -> Iterator[KeptOrder]:
        is_early, follows = True, False
        written = self.scenario.tables["party"][self.index].get("orders", [])
        for order, given in zip(self.party.orders, written, strict=True):
            is_early &= order.do not in gone
            if stays := order.do in self.scenario.rules.activities and order.do not in gone:
                # An order goes alongside the one before it, so it can only if that one stays too.
                table = {key: given[key] for key in given if follows or key != "alongside"}
                yield KeptOrder(order, table, is_early)
            follows = stays

    def _order(self, do: str) -> TomlTable:
        """With the activity's options as the party's first order for it has them."""
        own = (order.model_extra or {} for order in self.party.orders if order.do == do)
        return {"do": do, **next(own, {})}

    def _possible(self) -> tuple[CompiledParty, list[CompiledOrder]]:
        """Tries every activity, then the rest again: one may have counted on another's gear."""
        scenario = self.scenario
        until = {"until": f"{scenario.built_in_name('food_days')} >= 1"}
        while True:
            names = [name for name in self.searched if name not in self.impossible]
            probes = Orders([self._order(name) | until for name in names])
            party = Program([scenario.variant(self.key_paths(probes))]).parties[self.index]
            orders = {order.do: order for order in party.orders}
            ruled_out = {n: why for n in names if (why := next(reasons_against(orders[n]), None))}
            self.impossible |= ruled_out
            gained = (activities.changed(scenario, orders[n].activity, "+=") for n in ruled_out)
            if not any("gear" in each for each in gained):
                return party, [orders[name] for name in names if name not in ruled_out]

    # Its parts.

    def _activity(self, party: CompiledParty, order: CompiledOrder, hp: Dial) -> Part:
        scenario, activity, plain = self.scenario, order.activity, self._order(order.do)
        if order.do == Rest.do:
            return Rest(scenario, hp)
        if order.do in self.marches:
            hours = activities.overtime_to_try(party, order)
            return Overtime(scenario, plain, hours, self.party.pace, hp, day_conditions(party))
        helps = activity.rolled_by == "each" or mentions(activity.model_dump())["workers"]
        crews = ["best"]
        if helps and len(self.party.people) > 1:
            crews = ["best", "all"] if activities.has_a_price(scenario, activity) else ["all"]
        timed = not activities.is_once_a_day(order) or activity.default_hours is not None
        return Gathering(scenario, plain, activities.hours_to_try(order), crews, timed)

    def _rationing(self, party: CompiledParty) -> Iterator[Rationing]:
        """For each stock besides food whose `use` is a key that the party gives, as `drink` is."""
        scenario, rules = self.scenario, self.scenario.rules
        for stock in party.supplies.stocks:
            key = rules.stocks[stock].use
            if stock != scenario.food and isinstance(key, str) and key in rules.settings:
                written = (self.party.model_extra or {}).get(key, rules.settings[key].default)
                if isinstance(written, str | int | float):
                    yield Rationing(scenario, stock, key, written)

    @property
    def sources(self) -> list[str]:
        """The activities that bring in food, rather than making gear or preserving."""
        known, names = self.scenario.rules.activities, (p.do for p in self.parts[: self.meals])
        return [name for name in names if not known[name].converts and self._gives(name)]

    def positions(self, kind: type[Part]) -> list[int]:
        return [position for position, part in enumerate(self.parts) if isinstance(part, kind)]

    @property
    def route_positions(self) -> range:
        """Those that a play may have. With no routes to choose from, there is only the first."""
        return range(len(self.routes) or 1)

    @property
    def careless(self) -> Play:
        """It does nothing that is searched, eats in full and never turns back."""
        return Play((None,) * len(self.parts))

    @property
    def plain(self) -> Play:
        """The same, but it turns back as written."""
        return Play(tuple(part.usual for part in self.parts))

    def done(self, play: Play) -> Iterator[tuple[Part, Numbers]]:
        return ((part, own) for part, own in zip(self.parts, play.settings, strict=True) if own)

    def _fuss(self, play: Play) -> Fuss:
        pairs = zip(self.parts, play.settings, strict=True)
        dials = [(part.dials[n], own[n]) for part, own in self.done(play) for n in part.in_use(own)]
        return Fuss(
            parts=sum(own != part.usual for part, own in pairs),
            clauses=sum(dial.idle not in (None, number) for dial, number in dials),
            rungs=sum(dial.ladder.index(number) for dial, number in dials),
        )

    # A play as a scenario.

    def key_paths(self, orders: Orders) -> TomlTable:
        """Those that give the party some orders, beside the ones that it keeps."""
        early, late = list[TomlTable](), list[TomlTable]()
        for kept in self.kept:
            table = kept.restrained(orders.restraints.get(kept.order.do))
            (early if kept.is_early else late).append(table)
        key = self.scenario.pack.party_key
        keys: TomlTable = {key("eat"): orders.eat, **orders.shares}
        keys[key("orders")] = [*early, *orders.daily, *late]
        rule = any_of(orders.turn_back)
        if rule.holds != formula_of(self.party.turn_back or False):
            keys["turn_back"] = False if rule == NEVER else rule.holds
        return self._of_party(keys)

    def _of_party(self, keys: TomlTable) -> TomlTable:
        return {f"{self._path}.{key}": value for key, value in keys.items()}

    def overrides(self, play: Play) -> TomlTable:
        """The key paths that set a play, as a designer would write them."""
        orders = Orders()
        for part, setting in self.done(play):
            part.write(setting, orders)
        going = self.routes[play.route].keys if self.routes else {}
        return self.key_paths(orders) | self._of_party(going)

    def going(self, route: int) -> TomlTable:
        """The key paths that set a route, in a form in which all share a program."""
        return self._of_party(self.routes[route].padded if self.routes else {})

    def never_short(self, eat: float, route: int = 0) -> Scenario:
        """The trip with no gathering, on a share of a meal so small that food never runs out."""
        scenario, orders = self.scenario, Orders(eat=eat)
        plenty: TomlTable = {f"stocks.{scenario.food}": {"need": 1e-5, "food": True}}
        plenty[self._path] = {scenario.food_key: 1, "food_lb": {}}
        # A season goes on after a retreat, and without any may be too deadly to show anything.
        if self.party.expeditions and self.party.turn_back:
            orders.turn_back.append(condition(formula_of(self.party.turn_back)))
        fed = scenario.variant(self.key_paths(orders) | self.going(route) | plenty)
        return fed.probed(Probe(supplied=frozenset([scenario.food])))

    def toml(self, play: Play) -> str:
        """A play as a block to add at the end of the scenario's file.

        Going under the pack's name, it replaces the party's orders with nothing to delete, and
        leaves in use any named values that only the old orders mention.
        """
        pack, sections = self.scenario.base, self.scenario.source.tables.get("under", {})
        name = next((n for n in sections if word(Path(n).stem) == word(pack.name)), pack.name)
        taken = self.scenario.under(pack)
        # TOML has no way to reopen a table, but a party has several paths.
        spellings = [self._path, f"party.{self.party.name}", f"party.{self.index + 1}"]
        key = next((each for each in spellings if each not in taken), spellings[-1])
        own = {path.rpartition(".")[2]: value for path, value in self.overrides(play).items()}
        where = "in place of the block of this name" if key in taken else "at the end of the file"
        replaced = listing([*(key for key in own if key != "orders"), "the orders"])
        block = export.to_toml({"under": {name: {key: own}}})
        return f"# Paste this {where}. It replaces {replaced}.\n{block}"


def _lowest_hp(party: CompiledParty) -> float:
    """As it sets out."""
    lowest = partial(party.roster.across, "full hp", "lowest", partial(party.roster.measure, "hp"))
    return float(party.at_the_outset(lowest)[0][0])
