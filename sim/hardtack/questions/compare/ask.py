"""`compare`: what an edit changed, measured on the same dice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from hardtack.display.page import setting
from hardtack.engine.cohort import Job
from hardtack.errors import Place
from hardtack.files import export, paths
from hardtack.files.scenario import Scenario
from hardtack.questions.compare.result import CUT_SHORT
from hardtack.questions.compare.view import CompareResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.command import command_line
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.simulator import MAX_RUNS, ByParty, How, Precision, Simulator
from hardtack.questions.shared.trials import EVENED, Pairs, against_first, as_list, joined, partners
from hardtack.results.paired import HIGHER, LOWER, Paired
from hardtack.results.settings import differences

Overrides = Mapping[str, Any]


def compare(
    *scenarios: Given | Sequence[Given],
    variants: Mapping[str, Overrides] | Sequence[Overrides] | Overrides = (),
    labels: Sequence[str | None] = (),
    runs: int | None = None,
    seed: int = 0,
    precision: Mapping[str, float] | None = None,
    max_runs: int = MAX_RUNS,
    metrics: Sequence[str] = (),
    **how: Unpack[How],
) -> CompareResult:
    """How each scenario after the first differs from the first, when they meet the same dice.

    `variants` are sets of overrides of the first scenario, in a list or by name. `labels` name the
    scenarios and then the variants. `metrics` chooses what the answer and chart are about; the
    table always has them all. `precision` is about the interval of each difference.
    """
    given = [load(each) for group in scenarios for each in as_list(group)]
    changes = _named(variants)
    if not given or len(given) + len(changes) < 2:
        raise Place("options", "compare").error(
            "needs two scenarios, or one and a variant such as --variant party.rations=30."
        )
    cells = [*given, *(given[0].variant(overrides) for _, overrides in changes)]
    names = _labels(given, changes, labels)
    simulator = Simulator(cells, seed, **how)
    wanted = Precision(runs, precision, max_runs, simulator.vocabulary)
    chosen = [simulator.vocabulary.metric(metric).name for metric in as_list(metrics)]
    found, missing = _measure(simulator, wanted)

    notes = [note for cell in found for note in _unlike(cells[0], cells[cell], names[cell])]
    if capped := [names[cell] for cell in found if missing[cell] > 1]:
        notes.append(wanted.cap_note(f" for {', '.join(capped)}"))
    files: dict[str, str] = {}
    folders = ["", *(f"variants/{cell}/" for cell in found)]
    for folder, scenario in zip(folders, cells, strict=True):
        files |= {folder + path: text for path, text in export.standalone(scenario).items()}
    command = command_line(
        "compare",
        *(folder + export.SCENARIO_FILE for folder in folders),
        label=names,
        **wanted.options,
        seed=simulator.seed,
        metric=chosen,
    )
    rows = [row for c in found for row in _rows(cells[0], cells[c], names[c], found[c])]
    programs, read = simulator.programs, simulator.relied_on
    return CompareResult(
        about=describe(cells[0], programs, simulator.seed, command, files, notes, read=read),
        scenario=cells[0],
        table=pd.DataFrame(rows),
        baseline=names[0],
        metrics=list(dict.fromkeys(chosen)),
        changes={names[cell]: differences(cells[0], cells[cell]) for cell in found},
    )


def _named(variants: Any) -> list[tuple[str | None, Overrides]]:
    """Each variant's name, if it has one, and its overrides."""
    named: list[tuple[str | None, Overrides]] = [(None, each) for each in as_list(variants or ())]
    if isinstance(variants, Mapping) and all(isinstance(v, Mapping) for v in variants.values()):
        named = [(str(name), each) for name, each in variants.items()]
    for _, each in named:
        if not isinstance(each, Mapping):
            raise Place("options", "variants").wrong(
                each, 'Each must be a table of key paths, such as {"party.rations": 30}.'
            )
    return named


def _said(overrides: Overrides) -> str:
    settings = paths.spelled_out(dict(overrides))
    return ", ".join(f"{key}={setting(value)}" for key, value in settings) or "unchanged"


def _labels(
    given: Sequence[Scenario],
    changes: Sequence[tuple[str | None, Overrides]],
    labels: Sequence[str | None],
) -> list[str]:
    """What each scenario and variant is called: the first thing that tells them apart."""
    ways = [
        [each.name for each in given],
        [Path(each.file).stem for each in given],
        [each.file for each in given],
        [_said(each.overrides) for each in given],
    ]
    names = next((way for way in ways if len(set(way)) == len(given)), ways[0])
    names = names if len(given) > 1 else ["baseline"]
    names += [name or _said(overrides) for name, overrides in changes]
    if len(labels) > len(names):
        raise Place("options", "label").error(
            f"is given {len(labels)} times, for {len(names)} scenarios and variants. Remove one."
        )
    names[: len(labels)] = [str(own or name) for own, name in zip(labels, names, strict=False)]
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _measure(simulator: Simulator, wanted: Precision) -> tuple[dict[int, Pairs], dict[int, float]]:
    """Every variant against the baseline, with the runs that `wanted` asks, and its shortfall."""
    found: dict[int, Pairs] = {cell: {} for cell in range(1, len(simulator.cells))}
    jobs, missing = [Job(cell, 0, wanted.first) for cell in found], {}
    while jobs:
        for cell, pairs in against_first(simulator, jobs, simulator.vocabulary.metrics).items():
            found[cell] = joined(found[cell], pairs)
            missing[cell] = wanted.shortfall(_differences(simulator, cell, found[cell]))
        further = (Job(j.cell, j.stop, wanted.next_total(j.stop, missing[j.cell])) for j in jobs)
        jobs = [job for job in further if job.size]
    return found, missing


def _differences(simulator: Simulator, cell: int, pairs: Pairs) -> ByParty:
    """Under each party's name in the variant, and in the baseline too."""
    partner = partners(simulator.cells[0], simulator.cells[cell])
    differences: ByParty = defaultdict(dict)
    for (party, metric), paired in pairs.items():
        differences[party][metric] = differences[partner[party]][metric] = paired.difference
    return differences


def _unlike(baseline: Scenario, variant: Scenario, name: str) -> list[str]:
    """Warnings about parties that cannot be paired by name, and distances in other units."""
    partner = partners(baseline, variant)
    notes = [
        f"{party} in {name} is set against {other}. A party's dice go by its name, so theirs "
        "differ and the intervals are wider. Give them one name."
        for party, other in partner.items()
        if party != other
    ]
    alone = [party.name for party in variant.trip.party if party.name not in partner]
    alone += [party.name for party in baseline.trip.party if party.name not in partner.values()]
    notes += [f"{party} has no counterpart for {name}, so it is left out." for party in alone]
    if baseline.trip.unit != variant.trip.unit:
        notes.append(f"{name} is in {variant.trip.unit}, not {baseline.trip.unit}.")
    return notes


def _rows(baseline: Scenario, variant: Scenario, name: str, pairs: Pairs) -> list[dict[str, Any]]:
    # A record that only one of them keeps is unknown in the other, not 0.
    one_sided = baseline.trip.record.keys() ^ variant.trip.record.keys()
    return [
        {
            "variant": name,
            "party": party,
            "metric": metric,
            "before": paired.before.mean,
            "after": paired.after.mean,
            "difference": paired.difference.mean,
            "low": paired.interval[0],
            "high": paired.interval[1],
            "verdict": _verdict(paired, pairs[party, EVENED + metric]),
            "changed": paired.changed / paired.runs,
            "runs": paired.runs,
            "from_cut_short": paired.difference.mean
            - pairs[party, EVENED + metric].difference.mean,
        }
        for (party, metric), paired in pairs.items()
        if metric not in one_sided and not metric.startswith(EVENED)
    ]


def _verdict(paired: Paired, evened: Paired) -> str:
    """Most of a clear difference must still be there when no run gains by being cut short."""
    if paired.verdict not in (HIGHER, LOWER):
        return paired.verdict
    share = evened.difference.mean / paired.difference.mean
    return paired.verdict if share > 0.5 else CUT_SHORT
