"""What a `Probe` adds to a party's day: what the party is given, and what is measured of it."""

from functools import partial

from hardtack.compiler.arithmetic import compare
from hardtack.day.meals import Meals
from hardtack.files.probe import Diet
from hardtack.files.scenario import Scenario
from hardtack.ir.grids import fixed
from hardtack.ir.values import (
    ONE,
    ZERO,
    Expr,
    Slot,
    index,
    load,
    maximum,
    number,
    select,
    truth_slot,
)

_SUPPLIED = "what was supplied"
_DAYS_SUPPLIED = 3


def probing(meals: Meals) -> "Probing":
    probe = meals.context.scenario.probe
    if probe.diet:
        return Dieting(meals)
    return Probing(meals) if probe.settling is None else LongMarch(meals, probe.settling)


class Probing:
    """Under the default probe it builds nothing."""

    def __init__(self, meals: Meals) -> None:
        self.meals, self.supplies, self.roster = meals, meals.supplies, meals.roster
        self.context, self.builder = meals.context, meals.builder

    def after_dawn(self) -> None:
        pass

    def before_meal(self) -> None:
        for name, stock in self.supplies.stocks.items():
            supplied = self.context.batch.by_cell(partial(_is_supplied, name)) > 0
            if fixed(supplied) is not False:
                with self.builder.when(supplied):
                    enough = self.supplies.need(name) * _DAYS_SUPPLIED
                    lack = maximum(self.supplies.first(name), enough) - stock.held
                    stock.gain(maximum(lack, 0), self.context.rules.stocks[name].kind, _SUPPLIED)

    def after_meal(self) -> None:
        pass

    def after_night(self) -> None:
        pass

    def figures(self) -> dict[str, Expr]:
        """What runs report in place of the usual columns, if anything."""
        return {}


def _is_supplied(stock: str, cell: Scenario) -> bool:
    return stock in cell.probe.supplied


class LongMarch(Probing):
    """Sums up the days after some first ones, in which the party settles into its ways.

    Meals count from any earlier day on which it goes short, and stop counting once someone has
    died on short rations. So the dead are not unfed, nor do the rest seem better fed for them.
    """

    def __init__(self, meals: Meals, settling: int) -> None:
        super().__init__(meals)
        self._is_settled = load(self.context.day) > settling
        names = ("days counted", "marched", "need", "eaten", "wasted", "gathered")
        self._sums = {name: Slot(f"{name} in all") for name in names}
        self._need, self._at_table = Slot("need at the meal"), Slot("alive at the meal")
        self._went_short, self._starved = truth_slot("went short"), Slot("day of starving")

    def before_meal(self) -> None:
        super().before_meal()
        self.builder.store(self._need, self.supplies.need(self.supplies.food.name))
        self.builder.store(self._at_table, self.roster.alive())

    def after_night(self) -> None:
        builder, sums, today = self.builder, self._sums, self.supplies.food.today
        position = self.roster.position
        with builder.when(self._is_settled):
            builder.increase(sums["days counted"], 1)
            marched = load(position.distance) - load(position.distance_at_dawn)
            builder.increase(sums["marched"], marched)
        none_starved = builder.let("none starved", load(self._starved) <= 0)
        with builder.when((self._is_settled | load(self._went_short)) & none_starved):
            builder.increase(sums["need"], load(self._need))
            for name, entry in (("eaten", "used"), ("wasted", "wasted"), ("gathered", "gained")):
                builder.increase(sums[name], load(today[entry]))
        with builder.when(compare(load(self.meals.fed), "<", 1)):
            builder.store(self._went_short, True)
            with builder.when(none_starved & (self.roster.alive() < load(self._at_table))):
                builder.store(self._starved, number(load(self.context.day)))

    def figures(self) -> dict[str, Expr]:
        found: dict[str, Expr] = {name: load(slot) for name, slot in self._sums.items()}
        found |= {f"from {do}": load(slot) for do, slot in self.supplies.food.gained.items()}
        return found | {"day of starving": load(self._starved)}


class Dieting(Probing):
    """Notes the days on which a diet tells on the party's first member. 0 stands for never."""

    def __init__(self, meals: Meals) -> None:
        super().__init__(meals)
        self._diet = _diet_of(self.context.scenario)
        self._hale = Slot("hp when hale")
        names = ("penalty", "slowed", "relief", "recovery")
        self._days = {name: Slot(f"{name} day") for name in names}

    def _has_come(self, name: str) -> Expr:
        return load(self._days[name]) > 0

    def _share(self, stock: str) -> Expr:
        by_cell = self.context.batch.by_cell
        relieved = by_cell(lambda cell: _diet_of(cell).is_relieved) > 0
        short = by_cell(lambda cell: _diet_of(cell).shares[stock])
        return select(relieved & self._has_come("relief"), ONE, short)

    def after_dawn(self) -> None:
        with self.builder.when(load(self.context.day).equals(1)):
            self.builder.store(self._hale, self.roster.measure("hp", index(0)))

    def before_meal(self) -> None:
        for name in self._diet.shares:
            if stock := self.supplies.stocks.get(name):
                stock.remove(stock.held, "stored")
                meal = self.supplies.need(name) * self._share(name)
                stock.store(meal, self.context.rules.stocks[name].kind)

    def after_meal(self) -> None:
        self.meals.feed_all(self._share(self.supplies.food.name))

    def after_night(self) -> None:
        builder, day, of = self.builder, number(load(self.context.day)), self.roster.measure

        def note(name: str, happens: Expr) -> None:
            with builder.when(happens & ~self._has_come(name)):
                builder.store(self._days[name], day)

        with builder.when(self.roster.anyone_alive()):
            condition = builder.let("condition", self.roster.condition())
            hurt = compare(of("hp", index(0)), "<", load(self._hale))
            ailing = compare(of("fatigue", index(0)), ">", ZERO) | hurt | compare(condition, "<", 1)
            ailing = builder.let("ailing", ailing)
            note("penalty", ailing)
            note("slowed", compare(condition, "<=", 0.5))
            note("recovery", self._has_come("relief") & ~ailing)
            note("relief", ailing & (self._has_come("slowed") | (day >= self._diet.relief_day)))

    def figures(self) -> dict[str, Expr]:
        days: dict[str, Expr] = {name: load(slot) for name, slot in self._days.items()}
        return days | {"perished": number(~self.roster.anyone_alive())}


def _diet_of(cell: Scenario) -> Diet:
    assert cell.probe.diet
    return cell.probe.diet
