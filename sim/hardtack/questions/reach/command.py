"""`reach`: which places or hexes a party can safely get to, one way or there and back."""

import gc
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import takewhile
from math import ceil, floor, log10
from typing import NamedTuple, Unpack

import numpy as np
import tomlkit

from hardtack import limits
from hardtack.day.routing_table import DISTANCE
from hardtack.engine.progress import Meter, progress_bar
from hardtack.files import export, grid
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlValue
from hardtack.questions.reach.varied import joined
from hardtack.questions.reach.view import ReachResult
from hardtack.questions.shared.about import combined, describe
from hardtack.questions.shared.judged import saved
from hardtack.questions.shared.load import Given
from hardtack.questions.shared.simulator import ExecutionOptions, whole_option
from hardtack.questions.shared.trials import RunBudget, Trials, as_list
from hardtack.questions.shared.trips import Trips, loaded, notes_as_written
from hardtack.questions.shared.wants import USUAL_WANT, Wants
from hardtack.results.about import About
from hardtack.results.endings import Rule
from hardtack.results.estimate import Estimates
from hardtack.results.pooling import Row, WideTable

RUNS = 1_000
_ALL_PLAYED = 2_500
"""With more destinations than this, the search stops where all are out of reach."""
_MARGIN = 500
"""How many in a row must fail first, at least."""
_MOST_MARKS = 100
"""How many points along a leg are played at a time."""


class _Played(NamedTuple):
    """How the trip to one place, hex or point went."""

    away: float
    meets: bool
    verdict: str
    found: Estimates

    def row(self, party: str, **labels: object) -> Row:
        judged = {"away": self.away, "meets": self.meets, "verdict": self.verdict}
        return labels | judged, party, self.found


def reach(
    scenario: Given,
    want: str | Sequence[str] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    back: bool = False,
    stay: int | None = None,
    party: str | None = None,
    vary: Mapping[str, object] | None = None,
    **how: Unpack[ExecutionOptions],
) -> ReachResult:
    """Plays the trip from `from` to every place or hex `runs` times (1,000), on the same dice.

    `want` says what is safe, and is by default "starved <= 0.05". With `back` the party comes home
    again, and `stay` is as at a stop. With several parties, the others go as written. `vary` gives
    key paths their values as for `sweep`, and the reach is found for each combination.
    """
    scenario, budget = loaded(scenario), RunBudget.of(runs, seed, how, usual=RUNS)
    written = budget.simulator([scenario]).vocabulary
    name = written.party(party)
    stay = None if stay is None else whole_option("stay", stay, 0, limits.DAYS)
    asked = as_list(want or USUAL_WANT)
    settings = grid.Cells(scenario.axes(vary) if vary else {})
    if len(settings) > limits.REACHES:
        raise scenario.place_of("vary").error(
            f"gives {len(settings):,} combinations, and the limit is {limits.REACHES}. "
            "Use fewer keys or larger steps."
        )
    files = export.standalone(scenario, dict(settings.grid))
    options = {"want": asked, "back": back, "stay": stay, "party": name if party else None}
    command = budget.command("reach", **options, vary=_as_options(files) if vary else None)
    variants = [scenario.variant(each) for each in settings] if vary else [scenario]
    every = [Trips(each, written.parties.index(name), back, stay) for each in variants]
    for trips in every:
        _refuse_too_large(trips)
    about = partial(describe, scenario, seed=budget.seed, command=command, files=files)
    total = budget.runs * sum(len(trips.destinations()) for trips in every)
    with progress_bar(total, "Simulating", how.get("progress", True)) as bar:
        meter = Meter(bar)
        found = [_reach(trips, _Judge(trips, asked, budget.quiet, about, meter)) for trips in every]
    return joined(found, list(settings), scenario) if vary else found[0]


def _refuse_too_large(trips: Trips) -> None:
    """Each destination needs the way there from every hex, at each set of speeds."""
    most = limits.HEXES_REACHED_BY_CHANGING_WAYS
    if trips.graph.size > most and trips.at_home().journey.router.chooses_again:
        raise trips.written.place("map").error(
            f"has {trips.graph.size:,} hexes. Where the best way changes with the date or the "
            f"party, reach takes at most {most:,}. Use the part of the map around the party's "
            "home, or ask about named places with gazetteer."
        )


def _as_options(files: Mapping[str, str]) -> list[str]:
    """What is varied, from the saved scenario, which has its own names for packs and maps."""

    def typed(value: TomlValue) -> str:
        if isinstance(value, str) and grid.typed(value) == value and not {*value} & {*",:"}:
            return value
        inline = tomlkit.array()
        inline.append(value)
        return inline.as_string()[1:-1]

    axes = tomllib.loads(files[export.SCENARIO_FILE])["sweep"]
    return [f"{key}={','.join(map(typed, values))}" for key, values in axes.items()]


def _reach(trips: Trips, judge: "_Judge") -> ReachResult:
    scenario, graph, nodes = trips.written, trips.graph, trips.destinations()
    if not nodes:
        problem = f"No way leads from there to anywhere else{' and back' if trips.back else ''}."
        raise scenario.place("party", trips.index, "from").wrong(graph.name(trips.home), problem)
    played: dict[int, _Played] = {}
    notes = notes_as_written(scenario)
    while part := nodes[len(played) : len(played) + trips.at_once]:
        if played:
            gc.collect()  # the last lot's program has cycles, and tables as large as the map
        played |= zip(part, judge.play(map(trips.to, part)), strict=True)
        done = len(played)
        failed = len([*takewhile(lambda each: not each.meets, reversed(played.values()))])
        if len(nodes) > max(_ALL_PLAYED, done) and failed >= max(_MARGIN, done / 3):
            notes.append(
                f"Only the nearest {done:,} of {len(nodes):,} destinations were played, "
                f"as the last {failed:,} were all out of reach."
            )
            break
    rows = []
    for node, each in played.items():
        on_map = {"hex": graph.grid.names[node]} if graph.grid else {}
        rows.append(each.row(trips.party, place=graph.name(node), node=node, **on_map))
    marks = _marks(trips, played, judge) if graph.kind == "line" else []
    nodes_table, steps_table = graph.tables()
    table = WideTable.of(rows)
    return ReachResult(
        about=replace(reduce(combined, judge.abouts), notes=notes),
        scenario=scenario,
        table=table.frame(),
        steady=table.steady,
        limits=judge.wants.limits,
        marks=WideTable.of(marks).frame() if marks else None,
        nodes=nodes_table,
        steps=steps_table,
        home=trips.home,
        home_name=graph.name(trips.home),
        party=trips.party if len(scenario.trip.party) > 1 else "",
        back=trips.back,
        stay=trips.stay,
        cut_off=int(graph.passable.sum()) - 1 - len(nodes),
        wants=[saved(want) for want in judge.wants.conditions],
    )


class _Judge:
    """Plays trips, and says of each whether it meets the wants."""

    def __init__(
        self,
        trips: Trips,
        asked: list[str],
        budget: RunBudget,
        describe: Callable[..., About],
        meter: Meter,
    ) -> None:
        """`describe` gives the provenance of some programs."""
        self._trips, self._budget, self._describe, self._meter = trips, budget, describe, meter
        conditions = trips.conditions(asked)
        self.wants = Wants(conditions, rules={trips.party: Rule.beside_staying_home(conditions)})
        self.abouts: list[About] = []
        """The provenance of each lot of trips."""

    def play(self, cells: Iterable[Scenario]) -> list[_Played]:
        trials, cells = Trials[Scenario](lambda each: each, self._budget), list(cells)
        trials.lasting, trials.meter = self.wants.read_twice, self._meter
        trials.extend(cells)
        programs = trials.programs(cells)
        away: dict[Scenario, float] = {}
        for program in programs:
            tables = program.parties[self._trips.index].routing_tables
            away |= zip(program.cells, (table.hops(DISTANCE)[0] for table in tables), strict=True)
        self.abouts.append(self._describe(programs, read=trials.parameters_read))
        wants, played = self.wants, []
        for cell in cells:
            own = trials.found[cell]
            party = own[self._trips.party]
            played.append(_Played(away[cell], wants.met(own), wants.verdict(own), party))
        return played


def _marks(trips: Trips, played: Mapping[int, _Played], judge: _Judge) -> list[Row]:
    """On a line, points along the first leg in each direction whose far end is out of reach."""
    failing = [node for node, each in played.items() if not each.meets]
    legs = sorted(node - 1 for node in failing if node > trips.home)[:1]
    legs += sorted(node for node in failing if node < trips.home)[-1:]
    return [row for leg in legs for row in _along(trips, leg, judge)]


def _along(trips: Trips, leg: int, judge: _Judge) -> list[Row]:
    """Round distances along a leg, and then ever closer ones where reach ends."""
    found: dict[float, _Played] = {}
    length = float(trips.graph.distance[leg])
    sizes = (size * 10.0**power for power in range(-3, 12) for size in (1, 2, 5))
    step = next(s for s in sizes if length / s <= _MOST_MARKS and (s >= 1 or length < 10))
    marks = np.arange(step, length - 0.001, step).round(3).tolist()
    while marks:
        cells = [trips.partway(leg, mark) for mark in marks]
        found |= zip(marks, judge.play(cells), strict=True)
        far = min((mark for mark, each in found.items() if not each.meets), default=length)
        near = max((mark for mark in found if mark < far), default=0)
        before = min(each.away - mark for mark, each in found.items())
        finest = np.clip(10.0 ** floor(log10(before + far) - 1), 0.001, 1)
        step = max(10.0 ** ceil(log10((far - near) / _MOST_MARKS)), finest)
        between = (round(n * step, 3) for n in range(floor(near / step), ceil(far / step)))
        marks = [mark for mark in between if near < mark < far and far - near > finest]
    return [found[mark].row(trips.party, leg=leg + 1) for mark in sorted(found)]
