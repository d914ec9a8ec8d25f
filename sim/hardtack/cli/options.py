"""The options that commands share, and their values as Python."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hardtack.errors import Place

if TYPE_CHECKING:
    from hardtack.files.scenario import Scenario
    from hardtack.files.toml import TomlTable

File = Annotated[Path, Argument(metavar="SCENARIO", help="A scenario's TOML file.")]
RunCount = Annotated[int | None, Option(help="How many journeys to simulate.  [default: 10000]")]
Seed = Annotated[int, Option(help="Chooses the dice. The same seed gives the same results.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="Change a setting, as in party.rations=12. Repeatable."
    ),
]
Workers = Annotated[int | None, Option(help="How many threads to use.  [default: all cores]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
Out = Annotated[
    Path | None, Option(metavar="FOLDER", help="Save tables, charts and report.html here.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Let --out replace files that are there.")]
Full = Annotated[bool, Option("--full", help="Print all the tables, whole, not just a screenful.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Widths = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=WIDTH",
        help="Add runs until an interval is this narrow either side, as in starved=0.005.",
    ),
]
MaxRuns = Annotated[int, Option(help="The most runs that --precision may use.")]


def pairs(given: list[str] | None, option: str, last: bool = False) -> dict[str, str]:
    """The keys and unread values of a repeatable KEY=VALUE option, cut at its first or last =."""
    found: dict[str, str] = {}
    for text in given or ():
        key, equals, value = map(str.strip, text.rpartition("=") if last else text.partition("="))
        if not (key and equals and value):
            raise Place("options", option).wrong(
                text, "Write it as KEY=VALUE, with no spaces around =."
            )
        if key in found:
            raise Place("options", option).error(f"gives {key} twice. Keep one.")
        found[key] = value
    return found


def settings(given: list[str] | None, option: str = "--set", last: bool = False) -> "TomlTable":
    """As `pairs`, with the values read."""
    from hardtack.files.grid import typed

    return {key: typed(value) for key, value in pairs(given, option, last).items()}


def widths(given: list[str] | None) -> dict[str, float]:
    """The metrics and widths of --precision. A party's name in a metric may hold an =."""
    from hardtack.language.words import number

    return {
        metric: Place("options", f"precision.{metric}").checked(number, width)
        for metric, width in settings(given, "--precision", last=True).items()
    }


def comma_separated(given: list[str] | None) -> list[str]:
    """The words of a repeatable option, each of which may give several."""
    return [each.strip() for text in given or () for each in text.split(",")]


def loaded(file: Path, changes: list[str] | None) -> "Scenario":
    from hardtack.questions.shared.load import load

    return load(file, settings(changes))
