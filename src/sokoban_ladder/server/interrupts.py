"""This module lets Ctrl-C stop the server while it waits, but never while it writes a file."""

import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Interrupts:
    """`Interrupts` handles Ctrl-C, so that it cancels only coroutines run by `unless_stopped`.

    Anything else, such as writing a file, is allowed to finish.
    """

    def __init__(self) -> None:
        self._received = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, self._on_signal)

    def _on_signal(self, *_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed, and the process is on its way out
            self._loop.call_soon_threadsafe(self._received.set)

    async def unless_stopped(self, work: Coroutine[Any, Any, T]) -> T | None:
        """Return the result of the coroutine `work`, or cancel it and return None after Ctrl-C."""
        task = asyncio.create_task(work)
        stop = asyncio.create_task(self._received.wait())
        await asyncio.wait([task, stop], return_when=asyncio.FIRST_COMPLETED)
        stop.cancel()
        task.cancel()
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()
