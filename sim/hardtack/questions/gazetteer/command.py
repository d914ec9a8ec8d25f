"""`gazetteer`: the distance, days and rations between every two places."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations
from math import ceil, nan
from typing import NamedTuple, Unpack

import pandas as pd

from hardtack.day.program import program_of
from hardtack.day.routing_table import RoutingTable
from hardtack.engine.progress import Meter, progress_bar
from hardtack.errors import suggest
from hardtack.files import export
from hardtack.files.paths import path_of
from hardtack.files.probe import Probe
from hardtack.files.scenario import Scenario
from hardtack.language.words import word
from hardtack.questions.gazetteer.packing import MOST_RATIONS, Packing, settle
from hardtack.questions.gazetteer.places import (
    NamedNode,
    listed,
    named_places,
    without_hidden_supplies,
)
from hardtack.questions.gazetteer.result import COLUMNS, column_for
from hardtack.questions.gazetteer.view import GazetteerResult
from hardtack.questions.shared.about import combined, describe
from hardtack.questions.shared.judged import saved
from hardtack.questions.shared.load import Given, Vocabulary
from hardtack.questions.shared.simulator import ExecutionOptions
from hardtack.questions.shared.trials import RunBudget, as_list
from hardtack.questions.shared.trips import Trips, loaded, notes_as_written
from hardtack.questions.shared.wants import Wants
from hardtack.results import endings
from hardtack.results.about import About
from hardtack.results.conditions import Condition

RUNS = 1_000
USUAL_WANT = "hungry <= 0.05"


class Pair(NamedTuple):
    season: str | None
    """None for the scenario's own season or dates."""
    origin: NamedNode
    end: NamedNode


def gazetteer(
    scenario: Given,
    want: str | Sequence[str] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    seasons: str | Sequence[str] = (),
    places: str | Sequence[str] = (),
    party: str | None = None,
    **how: Unpack[ExecutionOptions],
) -> GazetteerResult:
    """Plays the trip from every named place to every other, and finds the rations to pack for it.

    `want` says what is enough, and is by default "hungry <= 0.05". `seasons` has names, or is
    "all"; by default the scenario's own season or dates hold. `places` narrows the list down.
    """
    scenario, budget = loaded(scenario, homeless=True), RunBudget.of(runs, seed, how, usual=RUNS)
    written = program_of(scenario)
    vocabulary = Vocabulary([written])
    index = vocabulary.parties.index(name := vocabulary.party(party))
    own, named = written.parties[index], named_places(scenario, index)
    asked = {
        "want": as_list(want or USUAL_WANT),
        "season": _seasons(scenario, as_list(seasons or [])),
        "place": as_list(places or []),
    }
    chosen = listed(scenario, index, named, asked["place"])
    unpacked = {path_of(scenario.tables, ["party", index, scenario.food_key]): 0}
    bare = scenario.variant(unpacked | without_hidden_supplies(own.position.geography))
    trips = Trips(bare, index, without=["food_lb"])
    conditions = trips.conditions(asked["want"])
    for text, condition in zip(asked["want"], conditions, strict=True):
        if not condition.way:
            raise scenario.place_of("want").wrong(text, "Give a limit, with <= or >=.")

    each_season: Sequence[str | None] = asked["season"] or [None]
    pairs = [Pair(season, *ends) for season in each_season for ends in permutations(chosen, 2)]
    ways = {(s, a): {*trips.destinations(a.node, s)} for s in each_season for a in chosen}
    # Trips to one place share the ways that lead there.
    playable = [pair for pair in pairs if pair.end.node in ways[pair.season, pair.origin]]
    playable.sort(key=lambda pair: (pair.season or "", pair.end))
    if not playable:
        raise scenario.place_of("places").error("has no two places with a way between them.")
    command = budget.command("gazetteer", **asked, party=name if party else None)
    files = export.standalone(scenario)
    rows: dict[Pair, dict[str, float | str]] = {}
    abouts: list[About] = []
    steps = set[int]()
    with progress_bar(len(playable), "Packing", how.get("progress", True), "trips") as bar:
        meter = Meter(bar)
        for start in range(0, len(playable), trips.at_once):
            lot = _Lot(trips, playable[start : start + trips.at_once], budget.quiet)
            rows |= lot.rows(conditions, named, meter)
            steps.update(lot.known_steps)
            programs, read = lot.simulator.programs, lot.simulator.parameters_read
            abouts.append(describe(scenario, programs, budget.seed, command, files, read=read))

    usual = _usual_season(trips)
    table = pd.DataFrame(
        {"from": a.place, "to": b.place, "season": season or usual, "hidden": a.hidden or b.hidden}
        | rows.get(Pair(season, a, b), {"via": "", "known_via": "", "runs": 0})
        for season, a, b in pairs
    )
    nodes, ground = trips.graph.tables()
    by_node = pd.DataFrame([*named, *chosen]).drop_duplicates("node").set_index("node")
    nodes["place"] = by_node["place"].reindex(nodes.index, fill_value="")
    nodes["hidden"] = by_node["hidden"].reindex(nodes.index, fill_value=False)
    return GazetteerResult(
        about=replace(reduce(combined, abouts), notes=notes_as_written(scenario)),
        scenario=scenario,
        table=table[[*COLUMNS, *(each for each in table if each not in COLUMNS)]],
        places=pd.DataFrame(chosen),
        nodes=nodes,
        steps=ground.assign(known=ground.index.isin(steps)),
        secrets=[key for key, place in scenario.trip.places.items() if place.hidden],
        party=name if len(vocabulary.parties) > 1 else "",
        members=sum(each.count for each in own.context.party.members if not each.joins_later),
        restocks=not {*own.places.supplying} <= {each.node for each in named if each.hidden},
        turns_back=own.context.party.turn_back not in (None, False),
        first_day=own.context.party.start_day
        if scenario.trip.start and not asked["season"]
        else None,
        wants=[saved(want) for want in conditions],
    )


def _seasons(scenario: Scenario, asked: Sequence[str]) -> list[str]:
    known = list(scenario.rules.seasons)
    found = [word(str(each)) for each in asked]
    if "all" in found and "all" not in known:
        return known
    for typed, season in zip(asked, found, strict=True):
        if season not in known:
            raise scenario.place_of("season").wrong(typed, suggest(typed, [*known, "all"]))
    return list(dict.fromkeys(found))


def _usual_season(trips: Trips) -> str:
    """The season in which the party sets out."""
    party = trips.at_home()
    season = party.world.season
    return season.words[int(party.at_the_outset(lambda: season.expr)[0][0])]


class _Lot:
    """Trips that are compiled together."""

    def __init__(self, trips: Trips, pairs: Sequence[Pair], budget: RunBudget) -> None:
        self._trips, self._pairs, self._runs = trips, pairs, budget.runs
        probes = {s: Probe(season=s, packs_by_argument=trips.index) for s, _, _ in pairs}
        cells = [trips.to(end.node, origin.node).probed(probes[s]) for s, origin, end in pairs]
        self.simulator = budget.simulator(cells)
        self.simulator.runs_to_come = 2 * budget.runs * len(cells)
        tables: dict[Scenario, RoutingTable] = {}
        for program in self.simulator.programs:
            tables |= zip(program.cells, program.parties[trips.index].routing_tables, strict=True)
        self._tables = [tables[cell] for cell in cells]
        self._paths = [table.path() for table in self._tables]

    @property
    def known_steps(self) -> Iterator[int]:
        """Those of the trips between places that are not hidden."""
        for pair, path in zip(self._pairs, self._paths, strict=True):
            if not (pair.origin.hidden or pair.end.hidden):
                yield from path

    def rows(
        self, conditions: Sequence[Condition], named: Sequence[NamedNode], meter: Meter
    ) -> dict[Pair, dict[str, float | str]]:
        trips, party = self._trips, self._trips.at_home(self._pairs[0].season)
        daily_need = partial(party.supplies.daily_need, trips.written.food)
        need = float(party.at_the_outset(daily_need)[0][0]) or 1
        most = min(ceil(2 * need * trips.written.trip.max_days), MOST_RATIONS)
        packings = []
        for table, path in zip(self._tables, self._paths, strict=True):
            guess = ceil(need * ceil(table.time[path].sum()))
            packings.append(Packing(trips.party, conditions, self._runs, guess, most))
        settle(packings, self.simulator, Wants(conditions), trips.party, meter)
        graph, by_node = trips.graph, {each.node: each for each in named}
        rows: dict[Pair, dict[str, float | str]] = {}
        for pair, path, packing in zip(self._pairs, self._paths, packings, strict=True):
            passed = [by_node[node] for node in graph.head[path[:-1]].tolist() if node in by_node]
            rows[pair] = {
                "distance": round(float(graph.distance[path].sum()), 9),
                "via": ", ".join(each.place for each in passed),
                "days": packing.best.days_within(0.5),
                "days_90": packing.best.days_within(0.9),
                "rations": packing.best.rations if packing.meets else nan,
                "known_via": ", ".join(each.place for each in passed if not each.hidden),
                "packed": packing.best.rations,
                "runs": packing.best.runs,
                **{column_for(k): mean for k, mean in endings.means(packing.best.found).items()},
            }
        return rows
