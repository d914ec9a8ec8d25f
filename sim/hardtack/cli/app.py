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

_INTERRUPTED = 130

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


def _unescaped(words: list[str]) -> list[str]:
    """The arguments with `{U+24}` as `$` and so on.

    Printed commands spell characters in this way where no quoting suits every shell.
    """
    code = re.compile(r"\{U\+([0-9A-F]{2,4})}")
    return [code.sub(lambda found: chr(int(found[1], 16)), word) for word in words]


def _with_home(word: str) -> str:
    """A path that starts in the home folder, which Windows' shells leave as `~`."""
    return os.path.expanduser(word) if os.name == "nt" and word[:2] in ("~/", "~\\") else word


def execute(arguments: list[str]) -> int:
    """Carries out a command, and returns its exit status.

    That is 0 when done, 1 if an expectation failed or nothing solves, 2 on bad input, and 130
    after Ctrl-C.
    """
    try:
        # Each command prints its result's warnings itself, without Python's file and line.
        with warnings.catch_warnings(action="ignore", category=ScenarioWarning):
            # Left to read sys.argv on Windows, Typer would expand even quoted `[2]` and `$NAME`.
            app(_unescaped([*map(_with_home, arguments)]), prog_name="hardtack")
    except SystemExit as end:
        return int(end.code or 0)
    except ScenarioError as error:
        print(error, file=sys.stderr)
        return 2
    except (OSError, MemoryError) as error:
        print(f"Stopped: {trouble(error)}", file=sys.stderr)
        return 2
    return 0


def main() -> None:
    """Sets the process up for one command, and ends it with that command's status."""
    streams.prepare()
    # Nothing here multiplies matrices, and starting threads for it only delays the answer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator would keep some 20 MB for each thread that uses it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Most objects are imported libraries. An ordinary command ends before the collector looks.
    gc.set_threshold(500_000, 50, 50)
    gc.callbacks.append(lambda *_: gc.set_threshold(200_000))  # a long one makes more garbage
    atexit.register(gc.freeze)
    status = execute(sys.argv[1:])
    if status == _INTERRUPTED:
        # An orderly exit waits for the workers, and one inside LLVM cannot be told to stop.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
