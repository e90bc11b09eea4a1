"""This module calls blocking code from async code, and async code from blocking code.

asyncio takes 15 ms to import, so only the functions that need it import it.
"""

import contextvars
import queue
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Generator, Iterable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from sokoban_ladder.common.parallel import cores

T = TypeVar("T")
Item = TypeVar("Item")

_SECONDS_BETWEEN_CHECKS = 0.05
_QUEUED_PER_THREAD = 256  # so many quick calls may pass a slow one; the bound keeps memory flat


class Worker:
    """A `Worker` runs blocking calls on background threads, starting them in the order given.

    They are daemon threads, so they never keep the program from exiting.
    """

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._calls = queue.SimpleQueue()
        for _ in range(threads):
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=[self._serve], daemon=True).start()

    def _serve(self) -> None:
        while queued := self._calls.get():
            call, outcome = queued
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(call())
                except BaseException as error:
                    outcome.set_exception(error)

    def submit(self, call: Callable[[], T]) -> Future[T]:
        """Queue a call, and return the future that will hold its result."""
        outcome = Future[T]()
        self._calls.put((call, outcome))
        return outcome

    async def call(self, call: Callable[[], T]) -> T:
        """Run a call on one of the worker's threads, and return its result."""
        import asyncio

        return await asyncio.wrap_future(self.submit(call))

    def close(self) -> None:
        """Let the threads end once they have run the calls that are already queued."""
        for _ in range(self._threads):
            self._calls.put(None)


def heed_ctrl_c() -> None:
    """Raise CancelledError if the current asyncio task has been asked to cancel.

    Long blocking work in a coroutine must call this now and then. Under asyncio, Ctrl-C only
    cancels the task, which otherwise has no effect until the next `await`.
    """
    import asyncio

    with suppress(RuntimeError):  # no loop is running
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError


def result_of(outcome: Future[T]) -> T:
    """Wait for a future and return its result. Ctrl-C ends the wait."""
    while not outcome.done():
        heed_ctrl_c()
        wait([outcome], _SECONDS_BETWEEN_CHECKS)
    return outcome.result()


def map_on_threads(work: Callable[[Item], T], items: Iterable[Item]) -> Generator[T, None, None]:
    """Yield `work(item)` for each item in order, computed by a thread for each core.

    This suits searches, which release the GIL and share their results within a process. Ctrl-C
    ends the wait at once, and closing this generator drops the calls that have not begun.
    """
    threads = cores()
    waiting = deque[Future[T]]()
    with closing(Worker(threads)) as worker:
        try:
            for item in items:
                waiting.append(worker.submit(partial(work, item)))
                if len(waiting) >= _QUEUED_PER_THREAD * threads:
                    yield result_of(waiting.popleft())
            while waiting:
                yield result_of(waiting.popleft())
        finally:
            for outcome in waiting:
                outcome.cancel()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from blocking code, and return its result. Ctrl-C cancels it.

    This works even if an event loop is already running, as in a Jupyter notebook.
    """
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_on_another_thread(work)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)


def _run_on_another_thread(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine in a new event loop on another thread, and return its result."""
    import asyncio

    started = Future[asyncio.Task[Any] | None]()

    async def publish_task_and_work() -> T:
        started.set_result(asyncio.current_task())
        return await work

    worker = Worker()
    outcome = worker.submit(lambda: asyncio.run(publish_task_and_work()))
    worker.close()
    try:
        while not outcome.done():  # on Windows, Ctrl-C cannot interrupt one long wait
            wait([outcome], _SECONDS_BETWEEN_CHECKS)
        return outcome.result()
    except KeyboardInterrupt:
        if task := started.result():
            with suppress(RuntimeError):  # it has just ended
                task.get_loop().call_soon_threadsafe(task.cancel)
        wait([outcome])  # so that what it saves is there when we return
        raise
