"""`sweep`: the same trip for every combination of some settings."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Unpack

from hardtack.engine.progress import Meter, progress_bar
from hardtack.errors import ScenarioError
from hardtack.files import export, grid, paths
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue, is_number
from hardtack.questions.shared.about import combined, describe
from hardtack.questions.shared.command_line import command_line
from hardtack.questions.shared.load import Given, load
from hardtack.questions.shared.simulator import MAX_RUNS, ExecutionOptions, Precision, Simulator
from hardtack.questions.sweep.view import SweepResult
from hardtack.results import claim, unfinished
from hardtack.results.about import About
from hardtack.results.endings import is_endless
from hardtack.results.folder import spare_inputs
from hardtack.results.pooling import WideTable
from hardtack.results.unfinished import Unfinished
from hardtack.version import __version__

_LONG_SWEEP = 10_000_000
"""From this many runs on, cells are tried out first."""
_AT_ONCE = 1_024
"""The most cells that are held at a time."""
_SAMPLED = 100
"""About how many of a key's numbers are checked before a sweep of more cells than that starts."""


def sweep(
    scenario: Given,
    vary: Mapping[str, object] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    precision: Mapping[str, float] | None = None,
    max_runs: int = MAX_RUNS,
    metrics: Sequence[str] = (),
    out: str | Path | None = None,
    overwrite: bool = False,
    numbered: bool = False,
    before_saving: Callable[[SweepResult], object] | None = None,
    **how: Unpack[ExecutionOptions],
) -> SweepResult:
    """Simulates every combination of the values in `vary`, or in the scenario's `[sweep]`.

    `vary` gives each key path a list, a `{"from", "to", "step"}` range or text such as "0:40:4".
    `metrics` chooses what the answer and charts are about; the table always has them all.

    With `out`, cells are kept in that folder as they finish, the same call takes up where a stopped
    one left off, and the result is saved there. With `numbered`, a folder that holds anything else
    is passed over for `out-2`, `out-3` and so on. `before_saving` is shown the result first.
    """
    scenario = load(scenario)
    axes = scenario.axes(vary)
    if not axes:
        raise scenario.place_of("sweep").error(
            "is missing. Add [sweep], or use --vary party.rations=0:40:4."
        )
    settings = grid.Cells(axes)
    _refuse_doubles(scenario.variant(settings[0]), axes)
    whole = len(settings) <= _AT_ONCE
    first = Simulator(scenario.variants(settings if whole else _samples(axes)), seed, **how)
    wanted = Precision(runs, precision, max_runs, first.vocabulary)
    chosen = [first.vocabulary.metric(metric).name for metric in metrics]
    files = export.standalone(scenario, axes)
    command = command_line("sweep", **wanted.options, seed=first.seed, metric=chosen)
    total = wanted.first * len(settings)
    if out or wanted.targets or total >= _LONG_SWEEP:
        first.try_out(total // len(first.cells))

    def result_of(kept: Unfinished | None) -> SweepResult:
        rows, capped, quiet = WideTable(len(settings) * len(scenario.trip.party)), 0, how.copy()
        quiet["progress"] = False
        about: About | None = None
        with progress_bar(total, "Simulating", how.get("progress", True)) as bar:
            meter = Meter(bar)
            for start in range(0, len(settings), _AT_ONCE):
                own = settings[start : start + _AT_ONCE]
                part = first if whole else Simulator(scenario.variants(own), seed, **quiet)
                part.meter, part.runs_to_come = meter, wanted.first * (len(settings) - len(own))
                found = _measured(part, start, wanted, kept)
                rows.add([(cell, *p) for n, cell in enumerate(own) for p in found[n].items()])
                capped += sum(wanted.shortfall(each) > 1 for each in found.values())
                said = describe(
                    scenario, part.programs, part.seed, command, files, read=part.parameters_read
                )
                about = combined(about, said) if about else said
                del part, found
                if not whole:
                    gc.collect()  # a program's parts refer to each other
        assert about
        notes = [wanted.cap_note(f" in {capped:,} of {len(settings):,} cells")] if capped else []
        table = rows.frame()
        return SweepResult(
            about=replace(about, notes=[*about.notes, *notes]),
            scenario=scenario,
            table=table,
            keys=list(axes),
            metrics=[metric for metric in chosen if metric in table]
            or SweepResult.telling_metrics(table, about.columns),
            steady=rows.steady,
            endless=[
                str(party)
                for party, own in table.groupby("party", sort=False)
                if is_endless(own, first.cells[0])
            ],
        )

    if not out:
        return result_of(None)
    with _claimed(Path(out), _identity(first, files, wanted), numbered) as kept:
        spare_inputs(kept.folder, files)
        resumed = kept.take_up(overwrite)
        try:
            result = result_of(kept)
        except ScenarioError:
            if not resumed:  # cells from an earlier sitting outlast a mistake such as a bad address
                unfinished.discard(kept.folder)
            raise
        if before_saving:
            before_saving(result)
        result.save(kept.folder, overwrite=True)
    return result


def _samples(axes: Mapping[str, list[TomlValue]]) -> Iterator[TomlTable]:
    """Cells that show a large sweep's mistakes and metrics: each key moved alone, then all."""
    start = {key: values[0] for key, values in axes.items()}
    for key, values in axes.items():
        numbers = [value for value in values if is_number(value)]
        if len(numbers) == len(values) > _SAMPLED:
            values = [
                *numbers[:2],
                *numbers[:: len(numbers) // _SAMPLED],
                min(numbers),
                max(numbers),
            ]
        yield from (start | {key: value} for value in values)
    yield {key: values[-1] for key, values in axes.items()}


def _measured(
    part: Simulator, start: int, wanted: Precision, kept: Unfinished | None
) -> unfinished.ByCell:
    """The estimates of the cells from `start` on, by their positions in the part."""
    found: unfinished.ByCell = {}
    if kept:
        earlier, read = kept.done(range(start, start + len(part.cells)))
        found = {cell - start: own for cell, own in earlier.items()}
        part.parameters_read |= read
    if part.meter:
        part.meter.expect(-wanted.first * len(found))
    for complete in part.completed(wanted, [n for n in range(len(part.cells)) if n not in found]):
        found |= complete
        if kept:
            kept.keep({start + n: own for n, own in complete.items()}, part.parameters_read)
    return found


def _refuse_doubles(cell: Scenario, keys: Iterable[str]) -> None:
    """Two paths to one setting would label cells with values that they do not have."""
    seen: dict[tuple[int, object], str] = {}
    resolved = paths.copied(cell.tables)
    for path in keys:
        try:
            table, key = paths.locate(resolved, cell.place_of(paths.tidy(path)))
        except ScenarioError:  # it goes by a name that the sweep itself changes
            continue
        other = seen.setdefault((id(table), key), path)
        if other != path:
            raise cell.place_of(path).error(f"and {other} set the same thing. Vary only one.")


@contextmanager
def _claimed(out: Path, identity: Mapping[str, str], numbered: bool) -> Iterator[Unfinished]:
    def is_ours(folder: Path) -> bool:
        return Unfinished(folder, identity).differences == []

    with claim.first_free(out, is_ours) if numbered else claim.claimed(out) as folder:
        yield Unfinished(folder, identity)


def _identity(simulator: Simulator, files: Mapping[str, str], wanted: Precision) -> dict[str, str]:
    """Everything that the cells depend on."""
    scenarios = [program.scenario for program in simulator.programs]
    parts = {
        "scenario": [files[export.SCENARIO_FILE]],
        "Python function": _code(simulator.cells),
        "pack": [scenario.pack.tables for scenario in scenarios],
        "seed": simulator.seed,
        "number of runs": wanted.options,
        "version": __version__,
    }
    return {name: sha256(repr(part).encode()).hexdigest() for name, part in parts.items()}


def _code(cells: Sequence[Scenario]) -> str:
    if not any(cell.functions for cell in cells):
        return ""
    from hardtack.engine.pickling import fingerprint

    return fingerprint([cell.functions for cell in cells])
