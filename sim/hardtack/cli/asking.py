"""The commands that answer balance questions: compare, solve, calibrate and the like."""

import re
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hardtack
from hardtack.cli import options as o
from hardtack.cli.study import Study, usual_folder, with_shared_options
from hardtack.errors import Place

if TYPE_CHECKING:
    from hardtack.display.base import Shown
    from hardtack.files.scenario import Scenario
    from hardtack.files.toml import TomlTable
    from hardtack.questions.gazetteer.view import GazetteerResult

Metrics = Annotated[list[str] | None, Option(help="A metric to tell of and chart. Repeatable.")]

_ENCLOSED = re.compile(r"""("[^"]*"|'[^']*'|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\})""")
_NEXT_KEY = re.compile(r"[,;]\s*(?=[^,;=<>!]+=(?!=))|\s+(?=[^\s,;=<>!]+=(?!=))")


def _variant(text: str) -> tuple[str | None, "TomlTable"]:
    """The name and overrides in "more food: party.rations=30, season=winter"."""
    name, colon, rest = text.partition(":")
    label, rest = (name.strip(), rest) if colon and "=" not in name else (None, text)
    # Nothing inside quotes or brackets starts a new setting.
    masked, count = rest, 1
    while count:
        masked, count = _ENCLOSED.subn(lambda found: "_" * len(found[0]), masked)
    parts, start = [], 0
    for gap in _NEXT_KEY.finditer(masked):
        if masked[start : gap.start()].partition("=")[2].strip():
            parts.append(rest[start : gap.start()])
            start = gap.end()
    return label, o.settings([*parts, rest[start:]], "--variant")


@with_shared_options
def compare(
    study: Study,
    files: Annotated[
        list[Path],
        Argument(
            metavar="SCENARIO...", help="Scenario files. The others are set against the first."
        ),
    ],
    variant: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE,...",
            help='Changes to the first scenario, with a name if you like: "cold: season=winter, '
            'party.rations=30". Repeatable.',
        ),
    ] = None,
    label: Annotated[
        list[str] | None, Option(help="What to call each scenario, in turn. Repeatable.")
    ] = None,
    metric: Metrics = None,
    runs: o.RunCount = None,
    precision: o.Widths = None,
    max_runs: o.MaxRuns = 1_000_000,
) -> None:
    """Say what an edit changed: paired differences on the same dice."""

    def ask(first: "Scenario") -> "Shown":
        scenarios = [first, *(o.loaded(file, study.changes) for file in files[1:])]
        variants = [*map(_variant, variant or ())]
        labels = [*(None for _ in scenarios), *(name for name, _ in variants)]
        labels[: len(label or ())] = label or ()
        return hardtack.compare(
            scenarios,
            variants=[overrides for _, overrides in variants],
            labels=labels,
            runs=runs,
            precision=o.widths(precision),
            max_runs=max_runs,
            metrics=metric or (),
            **study.how,
        )

    study.answer(files[0], ask)


@with_shared_options
def solve(
    study: Study,
    file: o.File,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUES",
            help="The setting and where to look: party.rations=0:80, 0:80:4 or a list.",
        ),
    ] = None,
    want: Annotated[
        list[str] | None,
        Option(metavar="CONDITION", help='What to achieve, as in "starved <= 0.05". Repeatable.'),
    ] = None,
    runs: o.RunCount = None,
) -> None:
    """Find the value of one setting that meets a condition. Exits with 1 if none does."""
    axes = o.pairs(vary, "--vary")
    study.answer(
        file, lambda scenario: hardtack.solve(scenario, axes, want or (), runs, **study.how)
    )


@with_shared_options
def calibrate(
    study: Study,
    file: o.File,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUES",
            help="A table and its values: values.hunt_target=2:20. Repeatable.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None, Option(help="terrain or season. Repeatable.  [default: terrain]")
    ] = None,
    want: Annotated[
        list[str] | None,
        Option(
            metavar="METRIC=FIGURE",
            help="What to achieve: pace_share=0.6, or pace_share.woods=0.6. Repeatable.",
        ),
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the table as Markdown.")] = False,
    runs: Annotated[
        int | None, Option(help="Journeys for each simulated entry.  [default: 2000]")
    ] = None,
) -> None:
    """Fill in a table by terrain and season, to order. Exits with 1 if an entry cannot be met."""

    def ask(scenario: "Scenario") -> "Shown":
        axes, wants = o.pairs(vary, "--vary"), o.settings(want, "--want")
        return hardtack.calibrate(scenario, axes, o.comma_separated(by), wants, runs, **study.how)

    study.answer(file, ask, text=attrgetter("markdown") if markdown else None)


@with_shared_options
def sensitivity(
    study: Study,
    file: o.File,
    metric: Annotated[
        str | None,
        Option(help="The metric to rank by.  [default: starved, arrived, retired or days]"),
    ] = None,
    step: Annotated[float, Option(help="How far to move each number, as a share of it.")] = 0.1,
    only: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Move only the settings under this key path. Repeatable."),
    ] = None,
    runs: o.RunCount = None,
) -> None:
    """Rank the numbers that a scenario uses by how much they matter."""
    ask = partial(hardtack.sensitivity, metric=metric, runs=runs, step=step, only=only or ())
    study.answer(file, partial(ask, **study.how))


@with_shared_options
def optimize(
    study: Study,
    file: o.File,
    goal: Annotated[
        str | None,
        Option(
            help='The metric to push, as in days, "min starved" or "max rations_left".  '
            "[default: days; in a season of expeditions, retired or takings]"
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="METRIC",
            help="A metric to trade the goal against.  [default: in a season, deaths]",
        ),
    ] = None,
    want: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION",
            help="What a play must meet. Repeatable.  [default: starved <= 0.05]",
        ),
    ] = None,
    activity: Annotated[
        list[str] | None,
        Option(
            help="An activity to search. Repeatable.  "
            "[default: rest, overtime and all that give food or gear]"
        ),
    ] = None,
    no_overtime: Annotated[bool, Option("--no-overtime", help="Allow no forced marches.")] = False,
    party: Annotated[str | None, Option(help="Whose play to search.  [default: the first]")] = None,
    runs: o.RunCount = None,
) -> None:
    """Search for the best way to play, and name useless and dominant activities."""

    def ask(scenario: "Scenario") -> "Shown":
        return hardtack.optimize(
            scenario,
            goal,
            want or None,
            runs,
            against=against,
            party=party,
            activities=activity or (),
            overtime=not no_overtime,
            **study.how,
        )

    study.answer(file, ask)


def _for_trips(file: Path, changes: list[str] | None, homeless: bool = False) -> "Scenario":
    from hardtack.questions.shared.trips import loaded

    return loaded(file, o.settings(changes), homeless)


@with_shared_options
def reach(
    study: Study,
    file: o.File,
    want: Annotated[
        list[str] | None,
        Option(metavar="CONDITION", help="What is safe. Repeatable.  [default: starved <= 0.05]"),
    ] = None,
    back: Annotated[bool, Option("--back", help="Come home again.")] = False,
    stay: Annotated[
        int | None, Option(metavar="DAYS", help="Spend this long at the destination.")
    ] = None,
    party: Annotated[str | None, Option(help="Whose reach to find.  [default: the first]")] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUES",
            help="Find the reach for each value of a setting: party.rations=20,40. Repeatable.",
        ),
    ] = None,
    runs: Annotated[int, Option(help="How many journeys to simulate to each place.")] = 1_000,
) -> None:
    """Find the places or hexes within safe reach, and draw them on the map."""

    def ask(scenario: "Scenario") -> "Shown":
        axes = o.pairs(vary, "--vary")
        return hardtack.reach(
            scenario, want, runs, back=back, stay=stay, party=party, vary=axes, **study.how
        )

    # The map is the answer, so it is always saved.
    study.answer(file, ask, usual_folder(file, "-reach"), load=_for_trips)


@with_shared_options
def gazetteer(
    study: Study,
    file: o.File,
    want: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION",
            help="What the rations must be enough for. Repeatable.  [default: hungry <= 0.05]",
        ),
    ] = None,
    season: Annotated[
        list[str] | None,
        Option(help="A season to chart, or all. Repeatable.  [default: the scenario's]"),
    ] = None,
    place: Annotated[
        list[str] | None, Option(help="A place or hex to list. Repeatable.  [default: every place]")
    ] = None,
    party: Annotated[str | None, Option(help="Who travels.  [default: the first]")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the charts as Markdown.")] = False,
    players: Annotated[
        bool, Option("--players", help="Print the players' copy as Markdown: no hidden places.")
    ] = False,
    runs: Annotated[int, Option(help="How many journeys to simulate for each trip.")] = 1_000,
) -> None:
    """Chart the distance, days and rations between every two places, with a map, for printing."""
    if players and study.as_json:
        raise Place("options").error("choose one of --players and --json, which hides nothing.")

    def ask(scenario: "Scenario") -> "GazetteerResult":
        seasons, places = o.comma_separated(season), place or ()
        return hardtack.gazetteer(
            scenario, want, runs, seasons=seasons, places=places, party=party, **study.how
        )

    def text(result: "GazetteerResult") -> str:
        return (result.players if players else result.referee).markdown()

    # The handouts are the answer, so they are always saved.
    folder, load = usual_folder(file, "-gazetteer"), partial(_for_trips, homeless=True)
    study.answer(file, ask, folder, text if markdown or players else None, load)


COMMANDS = (compare, solve, calibrate, sensitivity, optimize, reach, gazetteer)
