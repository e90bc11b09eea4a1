"""Spread pure work over this machine's cores or a Ray cluster, with results in order."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.common.seeds import checked_count

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_CONCURRENCY = 512
_AHEAD = 4  # tasks in hand for each worker; the bound keeps memory flat


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_concurrency(concurrency: int | None) -> None:
    if concurrency is not None:
        checked_count(concurrency, "concurrency", MAX_CONCURRENCY)


def map_in_order(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, ray: str | None = None
) -> Generator[Result, None, None]:
    workers = min(workers, len(items))
    if ray is not None and items:
        yield from _on_ray(work, items, ray)
    elif workers <= 1:
        yield from map(work, items)
    else:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            for future in _ahead((pool.submit(work, item) for item in items), _AHEAD * workers):
                yield future.result()
        except BrokenExecutor:
            raise AbortError("a worker process died, perhaps for lack of memory") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _ahead(submitted: Iterator[Item], count: int) -> Iterator[Item]:
    window = deque[Item]()
    for task in submitted:
        window.append(task)
        if len(window) >= count:
            yield window.popleft()
    yield from window


def _start_worker() -> None:
    """Ctrl-C is the parent's to handle; and if the parent is killed, no worker lingers."""
    for name in ("SIGINT", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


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
