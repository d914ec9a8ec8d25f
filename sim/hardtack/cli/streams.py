"""Standard output and error that lose no letters, and outlast a reader who stops reading."""

import errno
import io
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Pipe(io.FileIO):
    """Drops what nobody is left to read, so the command ends with the status that it earned."""

    failed = False

    def write(self, data: "ReadableBuffer") -> int:
        size = memoryview(data).nbytes
        try:
            return size if self.failed else super().write(data)
        except OSError as error:
            self.failed = True  # so that any other error, such as a full disk, is told only once
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
            return size


def prepare() -> None:
    """Files and pipes get UTF-8, where Windows would use a code page. Terminals keep their own."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or stream is not getattr(sys, f"__{name}__"):
            continue
        if stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        else:
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(pipe, "utf-8", "backslashreplace", line_buffering=True)
            setattr(sys, name, text)
