"""Spread pure work over this machine's cores or a Ray cluster, with results in order."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from multiprocessing import connection
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.seeds import checked_count

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_CONCURRENCY = 512
_MAX_WINDOWS_WORKERS = 61  # a larger `ProcessPoolExecutor` raises there
_SECONDS_BETWEEN_CHECKS = 0.1
_AHEAD = 4  # tasks in hand for each worker; the bound keeps memory flat

_not_at_work = threading.Lock()  # in a worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_concurrency(concurrency: int | None) -> None:
    if concurrency is not None:
        checked_count(concurrency, "concurrency", MAX_CONCURRENCY)


def map_in_order(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    workers: int,
    ray: str | None = None,
    stop: Future[Any] | None = None,
) -> Generator[Result, None, None]:
    """Other processes drop their work once this is closed, or another thread settles `stop`."""
    workers = min(workers, len(items))
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_WORKERS)
    if ray is not None and items:
        yield from _on_ray(work, items, ray)
    elif workers <= 1:
        yield from map(work, items)
    else:
        context, stop = multiprocessing.get_context("spawn"), stop or Future()
        heard, wanted = context.Pipe(duplex=False)
        pool = ProcessPoolExecutor(workers, context, _start_worker, (heard,))
        try:
            submitted = (pool.submit(_work, work, item) for item in items)
            for future in _ahead(submitted, _AHEAD * workers):
                _wait_for_either(future, stop)
                if stop.done():
                    return
                yield future.result()
        except BrokenExecutor:
            raise AbortError("a worker process died, perhaps for lack of memory") from None
        finally:
            with heard:
                wanted.close()
                pool.shutdown(cancel_futures=True)


def _wait_for_either(first: Future[Any], second: Future[Any]) -> None:
    """Wait in short steps, since on Windows Ctrl-C cannot interrupt a wait for a lock."""
    while not (first.done() or second.done()):
        wait([first, second], _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED)


def _ahead(submitted: Iterator[Item], count: int) -> Iterator[Item]:
    window = deque[Item]()
    for task in submitted:
        window.append(task)
        if len(window) >= count:
            yield window.popleft()
    yield from window


def _start_worker(wanted: Any) -> None:
    """Ctrl-C is the parent's to handle. It closes the pipe then, as it does if it is killed."""
    for name in ("SIGINT", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)

    def follow_parent() -> None:
        connection.wait([wanted])  # on Windows, `poll` raises if the pipe is closed already
        parent = multiprocessing.parent_process()
        # To leave halfway through sending a result would hang a parent that reads it.
        while parent and parent.is_alive() and not _not_at_work.acquire(timeout=0.05):
            pass
        os._exit(1)

    _not_at_work.acquire()
    threading.Thread(target=follow_parent, daemon=True).start()


def _work(work: Callable[[Item], Result], item: Item) -> Result:
    _not_at_work.release()
    try:
        return work(item)
    finally:
        _not_at_work.acquire()


def _on_ray(
    work: Callable[[Item], Result], items: Iterable[Item], address: str
) -> Iterator[Result]:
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
        task: Any = ray.remote(_call)
        resources: Any = ray.cluster_resources
        window = _AHEAD * max(1, int(resources().get("CPU", 1)))
        for reference in _ahead((task.remote(work, item) for item in items), window):
            yield ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise AbortError(f"Ray failed ({cause}); does every node have this release?") from None
    finally:
        ray.shutdown()


def _call(work: Callable[[Item], Result], item: Item) -> Result:
    return work(item)


def _check_reachable(address: str) -> None:
    """Ray itself tries a dead address for many minutes."""
    if address == "auto":
        return
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError
        socket.create_connection((place.hostname, place.port), timeout=10).close()
    except (OSError, ValueError):
        raise InputError(f"`ray=` {address}: no cluster answers; give HOST:PORT, or auto") from None
