"""Claiming a results folder, so that commands which run at once never share one."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, count, takewhile
from pathlib import Path
from typing import BinaryIO

from hardtack.errors import Place, ScenarioError
from hardtack.results import disk

_LOCK = ".hardtack-lock"
_CLUTTER = re.compile(rf"{_LOCK}|{disk.STAGING}\w+|\.DS_Store|Thumbs\.db|desktop\.ini")
"""Locks, stages and system files. A folder that holds only these counts as empty."""
_held: ContextVar[tuple[Path, ...]] = ContextVar("held", default=())


class InUseError(ScenarioError):
    """Another command has claimed the folder."""


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Keeps other commands out of a folder. If that made the folder and it stays empty, it goes.

    The claim is the operating system's lock on a file, so it ends even if the process is killed.
    Whoever holds a claim may claim the same folder again.
    """
    disk.refuse_unusable(folder)
    home = folder.resolve()
    if home in _held.get():
        yield folder
        return
    made = list(takewhile(lambda path: not path.exists(), (home, *home.parents)))
    lock = _locked(home / _LOCK)
    if lock is None:
        raise InUseError(
            f"{folder}: is in use by another command. Wait for it, or choose another folder."
        )
    token = _held.set((*_held.get(), home))
    try:
        yield folder
    finally:
        _held.reset(token)
        # Windows deletes no open file. Elsewhere it must go while locked, or two could hold it.
        if disk.WINDOWS:
            lock.close()
        with suppress(OSError):
            with closing(lock):
                (home / _LOCK).unlink()
            for path in made:
                path.rmdir()


def _locked(path: Path) -> BinaryIO | None:
    """The file, open and locked, or None if another has locked it."""
    for _ in range(10):  # its last holder may delete it, or its folder, at any step
        with ExitStack() as unless_locked, suppress(FileNotFoundError):
            path.parent.mkdir(parents=True, exist_ok=True)
            file = unless_locked.enter_context(path.open("ab"))
            try:
                _lock(file.fileno())
            except (BlockingIOError, PermissionError):
                return None
            except OSError:
                pass  # some network drives have no locks, and results must still be saved there
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                unless_locked.pop_all()
                return file
    raise Place(str(path.parent)).error("cannot be written to. Choose another folder.")


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def is_empty(folder: Path) -> bool:
    try:
        return all(_CLUTTER.fullmatch(path.name) for path in folder.iterdir())
    except OSError:
        return not os.path.lexists(folder)


def refuse_to_destroy(folder: Path, overwrite: bool) -> None:
    if not (overwrite or is_empty(folder)):
        raise Place(str(folder)).error(
            "already has files in it. Choose another folder, or allow them to be replaced with "
            "--overwrite (in Python, overwrite=True)."
        )


@contextmanager
def first_free(folder: Path, is_ours: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Claims the first of `trip`, `trip-2`, `trip-3` and so on that is empty and not in use.

    One that holds this same work, left unfinished, comes before them all.
    """
    disk.refuse_unusable(folder.parent)
    there = sorted(folder.parent.glob("*"))
    begun = [p for p in there if re.fullmatch(rf"{re.escape(folder.name)}(-\d+)?", p.name)]
    numbered = (folder.with_name(f"{folder.name}-{n}") if n > 1 else folder for n in count(1))
    for each in chain(filter(is_ours, begun), numbered):
        with ExitStack() as stack:
            if not (is_ours(each) or is_empty(each)):
                continue
            try:
                stack.enter_context(claimed(each))
            except InUseError:
                continue
            if is_ours(each) or is_empty(each):  # another may have filled it before the claim
                yield each
                return
