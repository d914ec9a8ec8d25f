"""The commands that simulate a trip: run, sweep and replay."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

import hardtack
from hardtack.cli import options as o
from hardtack.cli import output
from hardtack.cli.study import Study, usual_folder, with_shared_options

if TYPE_CHECKING:
    from hardtack.display.base import Shown
    from hardtack.files.scenario import Scenario


@with_shared_options
def run(
    study: Study,
    file: o.File,
    runs: o.RunCount = None,
    precision: o.Widths = None,
    max_runs: o.MaxRuns = 1_000_000,
    log_runs: Annotated[
        int | None, Option(help="How many runs keep day logs. By default 1,000, or as many as fit.")
    ] = None,
) -> None:
    """Simulate a scenario many times, and say how the party fares."""

    def ask(scenario: "Scenario") -> "Shown":
        widths = o.widths(precision)
        return hardtack.run(
            scenario, runs, log_runs=log_runs, precision=widths, max_runs=max_runs, **study.how
        )

    study.answer(file, ask, usual_folder(file))


@with_shared_options
def sweep(
    study: Study,
    file: o.File,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUES",
            help="A setting and its values: party.rations=0:40:4 or season=winter,summer. "
            "Repeatable. Without it, the scenario's [sweep].",
        ),
    ] = None,
    metric: Annotated[
        list[str] | None, Option(help="A metric to show and chart. Repeatable.")
    ] = None,
    runs: o.RunCount = None,
    precision: o.Widths = None,
    max_runs: o.MaxRuns = 1_000_000,
) -> None:
    """Simulate every combination of some settings. If stopped, the same command resumes."""
    finished: list[Shown] = []

    def answer(result: "Shown") -> None:
        finished.append(result)
        if not study.as_json:  # which names the folder, and so waits
            with output.paused():
                output.tell(result, False, full=study.full, saving=True)

    try:
        with output.working():
            result = hardtack.sweep(
                o.loaded(file, study.changes),
                o.pairs(vary, "--vary"),
                runs,
                precision=o.widths(precision),
                max_runs=max_runs,
                metrics=metric or (),
                out=study.out or usual_folder(file, "-sweep"),
                overwrite=study.overwrite and study.out is not None,
                numbered=study.out is None,
                before_saving=answer,
                **study.how,
            )
    except KeyboardInterrupt:
        print("Stopped. The same command takes up where this left off.", file=sys.stderr)
        raise
    except OSError:
        if finished:
            output.warn("This is not saved, but its cells are. The same command will save it.")
        raise
    finally:
        if finished and study.as_json:
            output.tell(finished[0], as_json=True)
    if not study.as_json:
        output.tell_folder(result)
    output.conclude(result)


@with_shared_options
def replay(
    study: Study,
    file: o.File,
    run: Annotated[
        str, Option(help="A run's number, worst, median, or a percentile: p90.")
    ] = "median",
    runs: o.RunCount = None,
) -> None:
    """Tell one run day by day, with every roll."""
    study.answer(file, lambda scenario: hardtack.replay(scenario, run, runs, **study.how))


COMMANDS = (run, sweep, replay)
