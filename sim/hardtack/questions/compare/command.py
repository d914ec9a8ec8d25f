"""`compare`: what an edit changed, measured on the same dice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from hardtack.display.page import setting
from hardtack.errors import Place
from hardtack.files import export, paths
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.compare.result import CUT_SHORT
from hardtack.questions.compare.routes import routes_of
from hardtack.questions.compare.view import CompareResult
from hardtack.questions.shared.about import describe
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.load import Given, Vocabulary, load
from hardtack.questions.shared.pairing import EVENED, Pairings, Pairs, partners
from hardtack.questions.shared.simulator import MAX_RUNS, ExecutionOptions, Precision
from hardtack.questions.shared.trials import RunBudget, as_list
from hardtack.results import endings
from hardtack.results.estimate import ByParty, Estimate
from hardtack.results.labels import Declared
from hardtack.results.paired import HIGHER, LOWER, Paired
from hardtack.results.phrases import listing
from hardtack.results.settings import differences, setting_name
from hardtack.results.wording import set_to

Overrides = Mapping[str, object]


def compare(
    *scenarios: Given | Sequence[Given],
    variants: Mapping[str, Overrides] | Sequence[Overrides] | Overrides = (),
    labels: Sequence[str | None] = (),
    runs: int | None = None,
    seed: int = 0,
    precision: Mapping[str, float] | None = None,
    max_runs: int = MAX_RUNS,
    metrics: Sequence[str] = (),
    **how: Unpack[ExecutionOptions],
) -> CompareResult:
    """How each scenario after the first differs from the first, when they meet the same dice.

    `variants` are sets of overrides of the first scenario, in a list or by name. `labels` name the
    scenarios and then the variants. `metrics` chooses what the answer and chart are about; the
    table always has them all. `precision` is about the interval of each difference.
    """
    given = [load(each) for group in scenarios for each in _one_or_several(group)]
    changes = _named(variants)
    if not given or len(given) + len(changes) < 2:
        raise Place("options", "compare").error(
            "needs two scenarios, or one and a variant such as --variant party.rations=30."
        )
    cells = [*given, *(given[0].variant(overrides) for _, overrides in changes)]
    names = _labels(given, changes, labels)
    budget = RunBudget.of(runs, seed, how)
    pairings = Pairings[int](cells[0], lambda n: cells[n], budget)
    programs = pairings.programs(range(1, len(cells)))
    vocabulary = Vocabulary(programs)
    wanted = Precision(runs, precision, max_runs, vocabulary)
    chosen = [vocabulary.metric(metric).name for metric in as_list(metrics)]
    columns = (c for program in programs for own in program.columns.values() for c in own)
    blocked = (Declared(column) for column in columns if column.measures == "blocked")
    measured = [*dict.fromkeys([*vocabulary.metrics, *chosen, *blocked])]
    missing, found = _measure(pairings, len(cells), wanted, measured), pairings.found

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
        seed=budget.seed,
        metric=chosen,
    )
    rows = [row for c in found for row in _rows(cells[0], cells[c], names[c], found[c])]
    table, read = pd.DataFrame(rows), pairings.parameters_read
    called = _numbered([_called(name, cells, n, changes) for n, name in enumerate(names)])
    return CompareResult(
        about=describe(cells[0], programs, budget.seed, command, files, notes, read=read),
        scenario=cells[0],
        table=table,
        baseline=names[0],
        metrics=list(dict.fromkeys(chosen)),
        changes={names[cell]: differences(cells[0], cells[cell]) for cell in found},
        called=dict(zip(names, called, strict=True)),
        endless=_endless(table, cells),
        **routes_of(dict(zip(names, cells, strict=True)), budget),
    )


def _one_or_several(given: Given | Sequence[Given]) -> Sequence[Given]:
    return [given] if isinstance(given, str) or not isinstance(given, Sequence) else given


def _named(variants: object) -> list[tuple[str | None, TomlTable]]:
    """Each variant's name, if it has one, and its overrides."""
    place = Place("options", "variants")

    def checked(overrides: object) -> TomlTable:
        if not isinstance(overrides, Mapping):
            remedy = 'Each must be a table of key paths, such as {"party.rations": 30}.'
            raise place.wrong(overrides, remedy)
        return dict(overrides)

    if isinstance(variants, Mapping) and all(isinstance(v, Mapping) for v in variants.values()):
        return [(str(name), checked(each)) for name, each in variants.items()]
    if isinstance(variants, list | tuple):
        return [(None, checked(each)) for each in variants]
    return [(None, checked(variants))] if variants else []


def _said(overrides: TomlTable) -> str:
    settings = paths.spelled_out(overrides)
    return ", ".join(f"{key}={setting(value)}" for key, value in settings) or "unchanged"


def _called(
    name: str, cells: Sequence[Scenario], n: int, changes: Sequence[tuple[str | None, TomlTable]]
) -> str:
    """A scenario or variant in words, if it has no name but its key paths."""
    at = n - (len(cells) - len(changes))
    overrides = changes[at][1] if at >= 0 else cells[n].overrides
    if not overrides or not name.startswith(_said(overrides)):
        return name
    said = [
        set_to(setting_name(key, cells[n]), [value], [value], cells[n].calendar)
        for key, value in paths.spelled_out(overrides)
    ]
    return listing(said)


def _endless(table: pd.DataFrame, cells: Sequence[Scenario]) -> list[str]:
    """The parties for which lasting to `max_days` is the whole trip."""
    sides = table.melt(["party", "metric"], ["before", "after"])
    most = sides.groupby(["party", "metric"])["value"].max().unstack()
    return [p for p, row in most.iterrows() if all(endings.is_endless(row, c) for c in cells)]


def _labels(
    given: Sequence[Scenario],
    changes: Sequence[tuple[str | None, TomlTable]],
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
    return _numbered(names)


def _numbered(names: list[str]) -> list[str]:
    """Names that are alike are told apart by their positions."""
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _measure(
    pairings: Pairings[int], cells: int, wanted: Precision, metrics: Sequence[str]
) -> dict[int, float]:
    """Gives every variant the runs that `wanted` asks. Returns the shortfall of each."""
    totals, missing = dict.fromkeys(range(1, cells), wanted.first), dict[int, float]()
    while totals:
        pairings.extend(totals, metrics)
        missing |= {cell: wanted.shortfall(_differences(pairings, cell)) for cell in totals}
        further = {cell: wanted.next_total(done, missing[cell]) for cell, done in totals.items()}
        totals = {cell: total for cell, total in further.items() if total > totals[cell]}
    return missing


def _differences(pairings: Pairings[int], cell: int) -> ByParty:
    """Under each party's name in the variant, and in the baseline too."""
    partner = partners(pairings.baseline, pairings.scenario_for(cell))
    differences: dict[str, dict[str, Estimate]] = defaultdict(dict)
    for (party, metric), paired in pairings.found[cell].items():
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


def _rows(
    baseline: Scenario, variant: Scenario, name: str, pairs: Pairs
) -> list[dict[str, object]]:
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
            "steady": not paired.gaps.squares,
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
