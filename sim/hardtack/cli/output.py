"""Handing a result over: the screen and the exit status."""

import errno
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from hardtack.engine.progress import waiting

if TYPE_CHECKING:
    from hardtack.display.base import Shown


@contextmanager
def working() -> Iterator[None]:
    """Shows in a terminal that work goes on. Nothing may be printed until it is over."""
    waiting.start()
    try:
        yield
    finally:
        waiting.stop()


@contextmanager
def paused() -> Iterator[None]:
    """Within `working`, lets something be printed."""
    waiting.stop()
    try:
        yield
    finally:
        waiting.start()


def print_json(data: object) -> None:
    print(json.dumps(data, indent=1, allow_nan=False, default=str))


def warn(note: str) -> None:
    print(f"Warning: {note}", file=sys.stderr)


def trouble(error: OSError | MemoryError) -> str:
    """What the machine refused, and what to do about it."""
    cause = getattr(error, "strerror", None) or str(error) or "out of memory"
    file = getattr(error, "filename", None)
    said = f"{file}: {cause}." if file else f"{cause}."
    if getattr(error, "errno", None) == errno.EACCES:
        said += " If another program, such as Excel, has it open, close it there."
    return said


def tell(
    result: "Shown",
    as_json: bool,
    text: str | None = None,
    full: bool = False,
    saving: bool = False,
) -> None:
    """Prints a result, or `text` in its place. With `saving`, `tell_folder` is to follow."""
    from hardtack.display.terminal import show

    for note in result.about.notes:
        warn(note)
    if as_json:
        print_json({**result.to_json(), "folder": result.folder})
    elif text is None:
        show(result, full=full, saving=saving)
    else:
        print(text, end="")


def tell_folder(result: "Shown", apart: bool = False) -> None:
    """Prints where a result is saved, if it is; with `apart`, on standard error."""
    from hardtack.display.terminal import Screen, saved_in

    if result.folder and apart:
        print(saved_in(result), file=sys.stderr)
    elif result.folder:
        Screen().say(saved_in(result), wrap=False)


def conclude(result: "Shown") -> None:
    if not result.ok:
        raise typer.Exit(1)
