"""Scenarios, compiled: everything that the world and each party will do."""

from collections.abc import Callable, Collection, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TypeVar

from hardtack.collector import collector_paused
from hardtack.compiler.scripts import Vocabularies
from hardtack.compiler.symbols import CellBatch
from hardtack.day import columns
from hardtack.day.columns import Column, Quantity
from hardtack.day.context import parameters_in
from hardtack.day.party import CompiledParty, Phase
from hardtack.day.stocks import lots_outline
from hardtack.day.world import World
from hardtack.files import scenario_schema
from hardtack.files.blame import blaming
from hardtack.files.food import FOOD, comes_and_goes, goes_by_the_day, needs_read
from hardtack.files.land import has_formula, is_race
from hardtack.files.land_schema import Leg
from hardtack.files.maps import map_of
from hardtack.files.pack_schema import Rules
from hardtack.files.scenario import Scenario
from hardtack.ir.pruning import pruned
from hardtack.ir.rewriting import fold, rewritten, tabulate
from hardtack.ir.skipping import Skipping
from hardtack.ir.statements import Band, Block, Statement, reads_of
from hardtack.ir.values import Expr, Slot, load

T = TypeVar("T")

PASSES = ("prune", "skip", "fold", "tabulate")
"""The passes that a plan goes through. None changes a result, so tests can leave any out."""
_SMALL_PARTY = 40


def structure(scenario: Scenario, any_headcount: bool = False) -> Hashable:
    """What sweep cells must have in common to share a program.

    The schema says what they need of each key: see `files.facts.PerCell`. With `any_headcount`, it
    is what they usually must: see `HeadcountsDifferError`.
    """
    trip, rules, extras = scenario.trip, scenario.rules, scenario.review.extras
    fixed_values = set[str]()
    for name in (name for name in rules.stocks if goes_by_the_day(scenario, name)):
        fixed_values |= needs_read(scenario, name)  # they decide the days of its meals
    return (
        id(scenario.base),
        scenario.pack.outline,
        trip.structure,
        repr(
            (
                id(map_of(scenario, any_scale=True)) if trip.map else None,
                [_counts(party, any_headcount) for party in trip.party],
                [has_formula(trip, party) for party in trip.party],
                (scenario.probe.structure, scenario.food),
                (list(scenario.values), scenario.source.processes),
                [keys for keys in extras if len(keys) == 3 and _turns_rules_on(keys[2], rules)],
                lots_outline(scenario),
                [comes_and_goes(scenario, name) for name in rules.stocks],
                [scenario.values.get(name) for name in sorted(fixed_values)],
            )
        ),
    )


def _counts(party: scenario_schema.Party, any_headcount: bool) -> object:
    """Each cell steps over the members that only others have, so large parties are kept apart."""
    counts = [member.count for member in party.members]
    is_shared = any_headcount and sum(counts) <= _SMALL_PARTY
    return [count > 0 for count in counts] if is_shared else counts


def _turns_rules_on(key: object, rules: Rules) -> bool:
    """Whether giving a key of `[party]` does more than change a value that it had anyway."""
    setting = rules.settings.get(str(key))
    is_needed = any(marker.needs == key for marker in rules.markers.values())
    return setting is None or setting.default is None or is_needed


def _to_fixed_point(compile_once: Callable[[Vocabularies], T]) -> T:
    """Compiles until every word that a variable can hold was known from the start."""
    words: Vocabularies = {}
    while True:
        before = {name: len(known) for name, known in words.items()}
        compiled = compile_once(words)
        if all(len(known) == before.get(name, 1) for name, known in words.items()):
            return compiled


@dataclass(frozen=True, eq=False)
class CompiledBlocks:
    """The blocks that a back end plays."""

    opening: Block
    world: Block
    starts: Sequence[Block]
    days: Sequence[dict[Phase, Block]]
    """For each party. Phases that no process can come between are one block."""
    closing: Block
    settled: Sequence[Slot]
    """Slots to clear after any change that these blocks do not make."""

    @property
    def blocks(self) -> list[Block]:
        days = [block for day in self.days for block in day.values()]
        return [self.opening, self.world, *self.starts, *days, self.closing]


class Program:
    """A batch of sweep cells with one structure, compiled. It holds no state of any run."""

    @collector_paused()
    def __init__(self, cells: Sequence[Scenario], has_diary: bool = False) -> None:
        self.cells, self.scenario, self.batch = cells, cells[0], CellBatch(cells)
        self.has_diary, self._is_in_detail = has_diary, False
        self._further: dict[tuple[str, Quantity], Callable[[], Expr]] = {}
        self._plans: dict[Hashable, CompiledBlocks] = {}
        self._endings: dict[Hashable, tuple[Block, dict[str, list[Column]], list[Block]]] = {}
        with blaming(cells):
            self.world = _to_fixed_point(partial(World, self.batch, has_diary=has_diary))
            compile_party = partial(CompiledParty, self.world, self.batch, has_diary=has_diary)
            self.parties = [
                _to_fixed_point(partial(compile_party, index=index))
                for index in range(len(self.scenario.trip.party))
            ]
            self._keep_sightings()
            self._ending()

    @cached_property
    def in_detail(self) -> "Program":
        """The same, with columns for each place and each expedition, which only `run` shows."""
        twin = copy(self)
        twin._is_in_detail, twin._plans, twin._endings, twin._further = True, {}, {}, {}
        return twin

    def _keep_sightings(self) -> None:
        """Before each day, the world notes how the parties that rules look at stand."""
        sightings = self.world.sightings
        for position, party in enumerate(self.parties):
            if position in sightings.slots or (self.scenario.code and len(self.parties) > 1):
                self.world.daily = (*party.builder.captured(party.be_seen), *self.world.daily)

    def _ending(self) -> tuple[Block, dict[str, list[Column]], list[Block]]:
        """Built again if a user's Python has added a source of food, a cause or a marker to log."""
        key = tuple(party.extent for party in self.parties)
        if key not in self._endings:
            closing, declared = list[Statement](), {}
            for party in self.parties:
                with party.builder.capture() as block:
                    rivals = [p for p in self.parties if p is not party and is_race(self.scenario)]
                    declared[party.name] = columns.report(party, rivals, self._is_in_detail)
                closing += block
            moves = any(party.roster.moves for party in self.parties)
            logs = [p.builder.captured(partial(columns.log_day, p, moves)) for p in self.parties]
            self._endings[key] = tuple(closing), declared, logs
        return self._endings[key]

    @property
    def closing(self) -> Block:
        return self._ending()[0]

    @property
    def columns(self) -> dict[str, list[Column]]:
        """Each party's columns of results."""
        return self._ending()[1]

    @property
    def day_logs(self) -> list[Block]:
        """For each party, what logs its day."""
        return self._ending()[2]

    @cached_property
    def statements(self) -> Block:
        parties = [block for p in self.parties for block in (p.start, *p.phases.values())]
        return tuple(s for block in (self.world.start, self.world.daily, *parties) for s in block)

    def tally_everything(self) -> list[tuple[str, Quantity]]:
        """Has any later plan tally all that the parties have amounts of. Returns every series."""
        for party in self.parties:
            further = columns.further_tallies(party, self.columns[party.name])
            self._further |= {(party.name, quantity): value for quantity, value in further.items()}
        return self.series

    @property
    def series(self) -> list[tuple[str, Quantity]]:
        """What is tallied each day, by party."""
        usual = [("stock" if name == FOOD else "party", name) for name in columns.TALLIED]
        return [*product((party.name for party in self.parties), usual), *self._further]

    def _tally(self, party: CompiledParty) -> None:
        columns.tally(party)
        first = len(self.parties) * len(columns.TALLIED)
        for series, ((name, _), value) in enumerate(self._further.items(), first):
            if name == party.name:
                party.builder.emit(Band(series), load(party.context.day), value())

    @cached_property
    def may_use(self) -> frozenset[str]:
        """The key paths of the named values that some run could read."""
        return parameters_in(self.statements)

    def plan(
        self, bands: bool = False, logs: bool = False, passes: Collection[str] = PASSES
    ) -> CompiledBlocks:
        key = (bands, logs, *passes)
        if key not in self._plans:
            self._plans[key] = self._plan(bands, logs, passes)
        return self._plans[key]

    def _day(self, party: CompiledParty, bands: bool) -> dict[Phase, Block]:
        phases = dict(party.phases)
        if bands:
            tally = party.builder.captured(partial(self._tally, party))
            phases[Phase.END] = (*tally, *phases[Phase.END])
        if self.scenario.source.processes:
            return {phase: party.on_the_road(block) for phase, block in phases.items()}
        return {Phase.DAWN: party.on_the_road(*phases.values())}

    @collector_paused()
    def _plan(self, bands: bool, logs: bool, passes: Collection[str]) -> CompiledBlocks:
        days, starts = [self._day(p, bands) for p in self.parties], [p.start for p in self.parties]
        blocks = CompiledBlocks(
            self.world.start, self.world.daily, starts, days, self.closing, ()
        ).blocks
        settled: Sequence[Slot] = ()
        if "prune" in passes:
            kept = {self.world.travelling, *(party.going for party in self.parties)}
            if logs:
                kept |= reads_of(s for block in self.day_logs for s in block)
            blocks = pruned(blocks, None if self.scenario.code else kept)
        if "skip" in passes and not self.has_diary:
            skipping = Skipping(blocks)
            blocks, settled = skipping.blocks, [*skipping.settled.values()]
        if "fold" in passes:
            blocks = rewritten(blocks, fold)
        if "tabulate" in passes:
            blocks = rewritten(blocks, tabulate)
        made = iter(blocks)
        return CompiledBlocks(
            next(made),
            next(made),
            [next(made) for _ in starts],
            [{phase: next(made) for phase in day} for day in days],
            next(made),
            settled,
        )


def program_of(scenario: Scenario) -> Program:
    """The scenario, compiled."""
    if not isinstance(scenario.compiled, Program):
        scenario.compiled = Program([scenario])
    return scenario.compiled


def legs_of(scenario: Scenario, party: scenario_schema.Party) -> list[Leg]:
    """The ground that a party means to cross, in order, if it makes every stop."""
    compiled = next(each for each in program_of(scenario).parties if each.name == party.name)
    geography = compiled.position.geography
    if geography.graph.kind == "line" and not (party.journey or party.origin or geography.rolled):
        return scenario.trip.route_of(party)  # as they are written, with what is at their ends
    return compiled.routing_tables[0].legs()
