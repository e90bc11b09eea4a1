"""This module maps a pure function over this machine's cores or a Ray cluster, in order."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sized
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing import connection
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.seeds import checked_count

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_CONCURRENCY = 512
CAN_FORK = sys.platform == "linux"  # Windows has no fork, and macOS's libraries crash in one
_MAX_WINDOWS_WORKERS = 61  # a larger `ProcessPoolExecutor` raises there
_SECONDS_BETWEEN_CHECKS = 0.1
_QUEUED_PER_WORKER = 4  # the bound keeps memory flat

# A worker process holds this lock except while it computes, which is when it may safely exit.
_not_at_work = threading.Lock()


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_concurrency(concurrency: int | None) -> None:
    """Raise InputError unless `concurrency` is None, or from 1 to `MAX_CONCURRENCY`."""
    if concurrency is not None:
        checked_count(concurrency, "concurrency", MAX_CONCURRENCY)


def map_in_order(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    ray: str | None = None,
    stop: Future[Any] | None = None,
    fork: bool = False,
) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item in order, computed by up to `workers` processes.

    `ray` is the address of a Ray cluster to use instead. Local worker processes drop their work
    when this generator is closed, or when another thread completes the future `stop`.

    With `fork`, the workers are copies of this process, so they start at once. That is safe only
    where `CAN_FORK` is true, and while this process has started no thread.
    """
    if isinstance(items, Sized):
        workers = min(workers, len(items))
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_WORKERS)
    if ray is not None and items:
        yield from _on_ray(work, items, ray)
    elif workers <= 1:
        yield from map(work, items)
    else:
        context = multiprocessing.get_context("fork" if fork else "spawn")
        stop = stop or Future()
        # Nothing is sent through this pipe. Closing the parent's end tells the workers to exit.
        workers_end, parents_end = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, _start_worker, (workers_end, parents_end))

        def submit(item: Item) -> Future[Result]:
            # A pool that is interrupted while it starts a worker would wait for it for ever.
            with _ctrl_c_put_off():
                return pool.submit(_work, work, item)

        try:
            for future in _read_ahead(map(submit, items), _QUEUED_PER_WORKER * workers):
                wait_for_any([future, stop])
                if stop.done():
                    return
                yield future.result()
        except BrokenExecutor:
            cause = "a worker process died, perhaps for lack of memory"
            raise AbortError(cause, storable=cause) from None
        finally:
            with workers_end:
                parents_end.close()
                pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Hold back a Ctrl-C that comes during the `with` block until the block has ended."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield  # Ctrl-C cannot raise an exception here
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def wait_for_any(futures: Collection[Future[Result]]) -> list[Future[Result]]:
    """Wait until at least one of the futures is done, and return those that are.

    The wait is in short steps, since on Windows Ctrl-C cannot interrupt a wait for a lock.
    """
    while not (done := [future for future in futures if future.done()]):
        wait(futures, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)
    return done


def _read_ahead(submitted: Iterator[Item], count: int) -> Iterator[Item]:
    """Yield the items of `submitted` in order, fetching up to `count` of them ahead of time."""
    window = deque[Item]()
    for item in submitted:
        window.append(item)
        if len(window) >= count:
            yield window.popleft()
    yield from window


def _start_worker(pipe: Any, parents_end: Any) -> None:
    """Set up a worker process to ignore Ctrl-C, and to exit when the parent's pipe closes.

    The parent handles Ctrl-C and closes the pipe. The pipe also closes if the parent is killed.
    """
    for name in ("SIGINT", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)
    # A fork inherits the parent's signal handlers, and its end of the pipe.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parents_end.close()

    def exit_when_pipe_closes() -> None:
        connection.wait([pipe])  # on Windows, `poll` raises if the pipe is closed already
        parent = multiprocessing.parent_process()
        # To leave halfway through sending a result would hang a parent that reads it.
        while parent and parent.is_alive() and not _not_at_work.acquire(timeout=0.05):
            pass
        os._exit(1)

    _not_at_work.acquire()
    threading.Thread(target=exit_when_pipe_closes, daemon=True).start()


def _work(work: Callable[[Item], Result], item: Item) -> Result:
    """Return `work(item)` in a worker process, and allow the process to be stopped meanwhile."""
    _not_at_work.release()
    try:
        return work(item)
    finally:
        _not_at_work.acquire()


def _on_ray(
    work: Callable[[Item], Result], items: Iterable[Item], address: str
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, computed by the Ray cluster at `address`."""
    try:
        import ray
    except ImportError:
        raise InputError('`ray=` needs the ray extra: pip install ".[ray]" in a clone') from None
    _check_reachable(address)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"`ray=` {address}: {error}") from None
    try:
        remote_call: Any = ray.remote(_call)
        resources: Any = ray.cluster_resources
        window = _QUEUED_PER_WORKER * max(1, int(resources().get("CPU", 1)))
        for reference in _read_ahead((remote_call.remote(work, item) for item in items), window):
            yield ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise AbortError(f"Ray failed ({cause}); does every node have this release?") from None
    finally:
        ray.shutdown()


def _call(work: Callable[[Item], Result], item: Item) -> Result:
    return work(item)


def _check_reachable(address: str) -> None:
    """Raise InputError if no server answers at a Ray cluster's `address`.

    Without this check, Ray would keep trying to connect for many minutes.
    """
    if address == "auto":
        return
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError
        socket.create_connection((place.hostname, place.port), timeout=10).close()
    except (OSError, ValueError):
        raise InputError(f"`ray=` {address}: no cluster answers; give HOST:PORT, or auto") from None
