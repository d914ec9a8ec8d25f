"""A progress bar with the time left, for work that takes more than a moment."""

import io
import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread, Timer
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.display import DisplayHandle
    from tqdm import tqdm

_PATIENCE = 1.2
"""The seconds of work after which its progress is shown."""
_BREAK = 0.5
"""Bars that follow each other within this many seconds are parts of one piece of work."""


class _Line(io.StringIO):
    """A line of a notebook's output that each write replaces. A widget dies with its kernel."""

    _shown: "DisplayHandle | None" = None

    def write(self, text: str) -> int:
        from IPython.display import display

        line = {"text/plain": text.strip()}
        if self._shown:
            self._shown.update(line, raw=True)
        elif text.strip():
            self._shown = display(line, raw=True, display_id=True)
        return len(text)


class _Wait:
    """How long the user has waited, over the many short steps that some questions take."""

    def __init__(self) -> None:
        self.began = self.ended = -_BREAK
        self.cell, self.line = 0, _Line()
        self.bars: list[tqdm] = []
        self.lock = RLock()
        self._stop: Event | None = None

    def left(self, cell: int) -> float:
        """The seconds until a new bar should show. `cell` counts a notebook's cells."""
        now = monotonic()
        if cell != self.cell or not (self.bars or self._stop or now < self.ended + _BREAK):
            self.began, self.cell, self.line = now, cell, _Line()
        return max(self.began + _PATIENCE - now, 0)

    def start(self) -> None:
        """In a terminal, shows that work goes on even in the steps that have no bar."""
        if sys.stderr and sys.stderr.isatty() and not self._stop:
            self.began, self._stop = monotonic(), Event()
            Thread(target=self._tick, args=[self._stop], daemon=True).start()

    def _tick(self, stop: Event) -> None:
        stop.wait(_PATIENCE - 0.2)
        while not stop.wait(0.2):
            with self.lock:
                if not (self.bars or stop.is_set()):
                    self._write(f"Working: {monotonic() - self.began:.0f} s")

    def stop(self) -> None:
        """Call this before printing."""
        with self.lock:
            if self._stop:
                self._stop.set()
                self._stop = None
                if monotonic() > self.began + _PATIENCE - 0.2:
                    self._write("")

    def _write(self, text: str) -> None:
        print(f"\r{text:20}\r", end="", file=sys.stderr, flush=True)


waiting = _Wait()


def _notebook_cell() -> int | None:
    """How many cells a notebook has run, or None outside one."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.execution_count if shell and hasattr(shell, "kernel") else None


@contextmanager
def _interrupts_kept() -> Iterator[None]:
    """Python drops an interrupt that comes while it is collecting garbage. This sends it again."""
    usual = sys.unraisablehook

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if isinstance(dropped.exc_value, KeyboardInterrupt):
            Timer(0.1, interrupt_main).start()
        else:
            usual(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


@contextmanager
def progress_bar(total: int, title: str, shown: bool, things: str = "runs") -> Iterator["tqdm"]:
    """A tqdm bar on standard error, or in a notebook's output."""
    from tqdm import tqdm

    class Bar(tqdm):
        @property
        def format_dict(self) -> dict[str, object]:
            """Past its total, tqdm would fail to format the bar, and never release its lock."""
            figures = super().format_dict
            return figures | {"total": max(figures["total"], figures["n"])}

    if not shown:
        yield tqdm(total=total, disable=True)
        return
    cell = _notebook_cell()
    in_notebook = cell is not None
    watched, closed = in_notebook or sys.stderr.isatty(), Event()
    with waiting.lock:
        delay = waiting.left(cell or 0)
        bar = Bar(
            **({"file": waiting.line, "ascii": False} if in_notebook else {}),
            position=0,
            total=total,
            desc=title,
            delay=delay if watched else _PATIENCE,
            leave=False,
            mininterval=0.2 if watched else 3,
            miniters=0,
            smoothing=0.1,
            unit=things,
            bar_format=(
                "{desc}: {percentage:3.0f}% |{bar}| {n:,} of {total:,} {unit}, {remaining} left"
            ),
        )
        waiting.bars.append(bar)

    def keep_showing() -> None:
        """Compiling, or one long task of native code, does not move the bar."""
        while not closed.wait(0.2):
            with waiting.lock:
                if not closed.is_set():
                    bar.update(0)

    Thread(target=keep_showing, daemon=True).start()
    try:
        with _interrupts_kept():
            yield bar
    finally:
        closed.set()
        with waiting.lock:
            waiting.bars = [each for each in waiting.bars if each is not bar]
            waiting.ended = monotonic()
            bar.close()


class Meter:
    """Moves a bar as tasks finish, and part of the way during those that run in this process."""

    def __init__(self, bar: "tqdm") -> None:
        self._bar, self._finished = bar, 0

    def under_way(self, runs: float) -> None:
        with waiting.lock:
            self._bar.update(max(self._finished + int(runs) - self._bar.n, 0))

    def expect(self, runs: int) -> None:
        """Adds to the work that is to be done, or takes from it."""
        self._bar.total += runs

    def finished(self, runs: int) -> None:
        self._finished += runs
        self.under_way(0)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker in another process has no bar, and gets None."""
        return type(None), ()
