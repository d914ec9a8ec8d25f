"""`parties.NAME.x`: what rules can know of another party, which is how it stood last night."""

from collections.abc import Mapping
from dataclasses import dataclass

from hardtack.compiler.terms import Compound, MisuseError, Scope, Term, constant
from hardtack.day.context import CompileContext
from hardtack.day.position import NOWHERE
from hardtack.errors import Absent, suggest
from hardtack.files.food import FOOD
from hardtack.files.land import graph_of
from hardtack.ir.values import Slot, index_slot, load
from hardtack.language.words import word
from hardtack.map.graph import place_key

AT, ALIVE = "at", "alive"


@dataclass
class Sighting(Compound):
    party: str = ""

    @property
    def term(self) -> Term:
        raise MisuseError(f"Say what of that party's, as in parties.{self.party}.at.")

    def lacking(self, part: object) -> str:
        return f"Only a party's at, alive and stocks can be seen. {suggest(part, self.fields)}"


class Sightings:
    """The world keeps them, so the order in which parties are listed plays no part."""

    def __init__(self, context: CompileContext) -> None:
        self._context = context
        self.slots: dict[int, dict[str, Slot]] = {}
        """For each party that is looked at, by what is seen."""
        self.places: dict[int, list[str]] = {}
        """The words that its `at` can be."""

    def declare(self, context: CompileContext) -> None:
        context.symbols.prefixes["parties"] = self._of

    def look_at(self, position: int) -> Mapping[str, Slot]:
        scenario = self._context.scenario
        if position not in self.slots:
            party = scenario.trip.party[position]
            names = filter(None, graph_of(scenario, party).places)
            self.places[position] = list(dict.fromkeys([NOWHERE, *map(place_key, names)]))
            carried = {FOOD, *(party.model_extra or {})}
            stocks = [name for name in scenario.rules.stocks if name in carried]
            self.slots[position] = {
                AT: index_slot(f"{party.name} seen at", len(self.places[position])),
                **{name: Slot(f"{name} of {party.name}", low=0) for name in (ALIVE, *stocks)},
            }
        return self.slots[position]

    def _of(self, name: str, scope: Scope) -> Compound:
        scenario = self._context.scenario
        if scenario.probe.endless:  # nobody else is to be seen there
            nothing = dict.fromkeys([ALIVE, *scenario.rules.stocks], constant(0))
            return Sighting({AT: constant(NOWHERE), **nothing}, party=name)
        names = [word(party.name) for party in scenario.trip.party]
        if name not in names:
            problem = f"There is no party called {name}. {suggest(name, names)}"
            raise MisuseError(problem, absent=Absent("party", name))
        slots = self.look_at(position := names.index(name))
        words = {AT: self.places[position]}
        seen = {key: Term(load(slot), words.get(key)) for key, slot in slots.items()}
        return Sighting({**seen}, party=name)
