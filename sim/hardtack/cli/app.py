"""The `hardtack` program: its commands, and how errors end it."""

import atexit
import gc
import os
import re
import sys
import warnings
from typing import Annotated

import typer

from hardtack.cli import asking, authoring, reading, simulating, streams
from hardtack.cli.output import trouble
from hardtack.errors import ScenarioError, ScenarioWarning
from hardtack.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hardtack {__version__}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", callback=_print_version, is_eager=True, help="Print the version."
)


@app.callback()
def hardtack(version: Annotated[bool, _VERSION] = False) -> None:
    """Simulate expeditions day by day: who arrives, who goes hungry, and why.

    Start with `hardtack new trip.toml`, then `hardtack run trip.toml`.
    """


for group in (authoring, simulating, reading, asking):
    for command in group.COMMANDS:
        app.command()(command)


def _unescaped(words: list[str]) -> list[str] | None:
    """The arguments with `{U+24}` as `$` and so on, or None to have Typer read them as usual.

    Printed commands spell characters in this way where no quoting suits every shell.
    """
    code = re.compile(r"\{U\+([0-9A-F]{2,4})}")
    plain = [code.sub(lambda found: chr(int(found[1], 16)), word) for word in words]
    return None if plain == words else plain


def main() -> None:
    """Exits with 0 when done, 1 if an expectation failed or nothing solves, and 2 on bad input."""
    streams.prepare()
    # Nothing here multiplies matrices, and starting threads for it only delays the answer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects are imported libraries, which the collector would search again and again.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)
    try:
        # Each command prints its result's warnings itself, without Python's file and line.
        with warnings.catch_warnings(action="ignore", category=ScenarioWarning):
            app(_unescaped(sys.argv[1:]), prog_name="hardtack")
    except ScenarioError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (OSError, MemoryError) as error:
        print(f"Stopped: {trouble(error)}", file=sys.stderr)
        sys.exit(2)
