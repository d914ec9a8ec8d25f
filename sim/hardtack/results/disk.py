"""Writing a set of files so that all of them take their places, or none does."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from hardtack.errors import Place

Content: TypeAlias = bytes | Callable[[BinaryIO], None]
"""A file's bytes, or for one that is large or slow to encode, what writes them."""
Files: TypeAlias = Iterable[tuple[str, Content]]
"""Each with its path within a folder."""

WINDOWS = os.name == "nt"
STAGING = ".writing-"
"""Starts the name of a subfolder that holds `new/` files on their way in, and `old/` ones."""
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""Seconds between tries of a rename. Virus scanners and sync tools hold new files for a moment."""
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"/\\|?*\0-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))', re.IGNORECASE
)


def portable(name: str) -> str:
    """A file's name, changed as little as Windows needs: `a/b` is `a_b`, and `con` is `con_`."""
    return _NOT_ON_WINDOWS.sub(lambda found: f"{found[1] or ''}_", name)


def refuse_unusable(folder: Path, *names: str) -> None:
    """Raises an error unless a folder can be made, and files of these names written in it."""
    place, whole = Place(str(folder)), Path(os.path.abspath(folder))
    if WINDOWS:
        # These are the names as typed. Its `abspath` drops a last dot, and makes `aux` a device.
        for name in (*folder.relative_to(folder.anchor).parts, *names):
            if name != os.pardir and portable(name) != name:
                raise place.error(f'Windows does not allow the name "{name}". Choose another.')
    existing = next((path for path in (whole, *whole.parents) if os.path.lexists(path)), None)
    if existing is None:
        raise place.error(f"is on {whole.drive}, which is not there. Choose another drive.")
    if not existing.is_dir():
        raise place.error(f"cannot be a folder, because {existing} is a file. Choose another name.")


def write_files(folder: Path, files: Files, outdated: Sequence[str] = ()) -> None:
    """Puts files in a folder and removes outdated ones. On failure, puts all back as it was.

    A thread writes each file while the caller makes the next.
    The last file marks the set as whole: its old version leaves first, its new one arrives last.
    So a folder that has it is never a mixture, even if the process is killed.
    """
    stage = folder / f"{STAGING}{uuid.uuid4().hex[:12]}"
    writer, written = ThreadPoolExecutor(1), dict[str, Future[None]]()
    begun: list[tuple[Path, Path]] = []
    try:
        for name, content in files:
            if (folder / name).is_dir():
                raise IsADirectoryError(errno.EISDIR, "a folder is in the way", str(folder / name))
            written[name] = writer.submit(_write, stage / "new" / name, content)
        for each in written.values():
            each.result()
        writer.shutdown()
        # All the old files leave before any new one comes, as names may differ only in capitals.
        for name in (*reversed(written), *outdated):
            if os.path.lexists(folder / name):
                begun.append((folder / name, stage / "old" / name))
                _move(*begun[-1])
        for name in written:
            begun.append((stage / "new" / name, folder / name))
            _move(*begun[-1])
    except BaseException:
        writer.shutdown(cancel_futures=True)
        # If this fails too, the stage is left, with the old files in it.
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                _move(target, source)
        _tidy(stage, list(written))
        raise
    _tidy(stage, outdated)


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if callable(content):
            content(file)
        else:
            file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _tidy(stage: Path, gone: Sequence[str]) -> None:
    """Removes a stage, and the subfolders beside it that some files have left empty."""
    shutil.rmtree(stage, ignore_errors=True)
    for name in gone:
        with suppress(OSError):
            for subfolder in Path(name).parents[:-1]:
                (stage.parent / subfolder).rmdir()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    for pause in _PAUSES:
        try:
            os.replace(source, target)
            return
        except PermissionError:
            time.sleep(pause)
    os.replace(source, target)
