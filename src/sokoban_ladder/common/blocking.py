"""Between blocking code and async code, in both directions."""

import asyncio
import contextvars
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_GLANCE = 0.05  # seconds


class Worker:
    """A worker runs blocking calls in order on its threads, which never hold up the exit."""

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._calls = queue.SimpleQueue()
        for _ in range(threads):
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=[self._serve], daemon=True).start()

    def _serve(self) -> None:
        while task := self._calls.get():
            call, outcome = task
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(call())
                except BaseException as error:
                    outcome.set_exception(error)

    def submit(self, call: Callable[[], T]) -> Future[T]:
        outcome = Future[T]()
        self._calls.put((call, outcome))
        return outcome

    async def call(self, call: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.submit(call))

    def close(self) -> None:
        for _ in range(self._threads):
            self._calls.put(None)


def heed_ctrl_c() -> None:
    """For long work in a coroutine, where Ctrl-C only cancels the task and so goes unheard."""
    with suppress(RuntimeError):  # no loop is running
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError


def result_of(outcome: Future[T]) -> T:
    """Block for it, or until Ctrl-C."""
    while not outcome.done():
        heed_ctrl_c()
        wait([outcome], _GLANCE)
    return outcome.result()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, even inside a notebook's loop. Ctrl-C cancels it."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _beside_this_loop(work)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)


def _beside_this_loop(work: Coroutine[Any, Any, T]) -> T:
    started = Future[asyncio.Task[Any] | None]()

    async def announced() -> T:
        started.set_result(asyncio.current_task())
        return await work

    worker = Worker()
    outcome = worker.submit(lambda: asyncio.run(announced()))
    worker.close()
    try:
        while not outcome.done():  # on Windows, Ctrl-C cannot interrupt one long wait
            wait([outcome], _GLANCE)
        return outcome.result()
    except KeyboardInterrupt:
        if task := started.result():
            with suppress(RuntimeError):  # it has just ended
                task.get_loop().call_soon_threadsafe(task.cancel)
        wait([outcome])  # so that what it saves is there when we return
        raise
