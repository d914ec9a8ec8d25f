"""Where tasks run: on this thread, on one for each core, or on a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from hardtack.errors import Place

if TYPE_CHECKING:
    from distributed import Client


class Runnable(Protocol):
    @property
    def thread_safe(self) -> bool:
        """Whether it may run beside other tasks in one process."""


T = TypeVar("T", bound=Runnable)
R = TypeVar("R")
_Submit = Callable[..., Future[Any]]

_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


def in_order(
    function: Callable[[T], R],
    tasks: Sequence[T],
    workers: int | None,
    client: "Client | None",
    scheduler: str | None,
) -> Generator[R, None, None]:
    """The function of each task, in the tasks' order however they are shared out.

    An error too is raised in its turn, so workers never change which one is seen. Each worker
    has a task in hand and the next, so it never waits for the caller to deal with a result.
    """
    if client is not None:
        width = 2 * max(sum(client.nthreads().values()), 1)
        yield from _shared_out(function, tasks, client.get_executor(pure=False).submit, width)
    elif scheduler is not None:
        with _connect(scheduler) as own:
            yield from in_order(function, tasks, workers, own, None)
    elif (width := min(workers or cores(), len(tasks))) > 1 and all(t.thread_safe for t in tasks):
        with _threads(width) as submit:
            yield from _shared_out(function, tasks, submit, 2 * width)
    else:
        yield from map(function, tasks)


def stop_if_unwanted() -> None:
    """Ends a task on a worker thread after Ctrl-C or an error. Long tasks call this often."""
    if (unwanted := _unwanted.get()) and unwanted.is_set():
        raise CancelledError


def _shared_out(
    function: Callable[[T], R], tasks: Sequence[T], submit: _Submit, width: int
) -> Iterator[R]:
    left, waiting = deque(tasks), deque[Future[R]]()
    try:
        while left or waiting:
            running = [each for each in waiting if not each.done()]
            # Only a few results wait at once, so memory does not grow with the work.
            if left and len(running) < width and len(waiting) < width + 2:
                waiting.append(submit(function, left.popleft()))
            elif waiting[0].done():
                yield waiting.popleft().result()
            else:  # on Windows, Ctrl-C cannot break into a wait with no timeout
                wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
    finally:
        for future in waiting:
            future.cancel()


@contextmanager
def _threads(count: int) -> Iterator[_Submit]:
    """A pool that the caller can leave at once, on Ctrl-C or an error.

    Python still waits for its threads before it exits, as LLVM crashes if unloaded while in use.
    """
    unwanted = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=_unwanted.set, initargs=(unwanted,))
    try:
        yield pool.submit
    finally:
        unwanted.set()
        pool.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _connect(scheduler: str) -> "Client":
    place = Place("options", "scheduler")
    try:
        from distributed import Client
    except ImportError:
        raise place.error("needs Dask. Install hardtack with its `cluster` extra.") from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise place.wrong(
            scheduler, "No Dask scheduler answers there. Check the address."
        ) from None
