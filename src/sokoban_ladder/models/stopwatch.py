"""This module times the requests in flight, and tells the user when one is taking long."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from sokoban_ladder.common.text import counted

FIRST_NOTICE = 15  # seconds of waiting before the user is told
NOTICE_EVERY = 60  # seconds
_TICK = 0.05  # seconds

log = logging.getLogger(__name__)


class Stopwatch:
    """A `Stopwatch` times requests to a model, leaving out time when the event loop is blocked.

    It schedules frequent callbacks on the event loop, and subtracts the time by which each runs
    late. It also logs a notice when a request is taking long. `host` and `timeout` are used only in
    that notice.
    """

    def __init__(self, host: str, timeout: float) -> None:
        self._host = host
        self._timeout = timeout
        self._starts: list[float] = []  # of the requests in flight, oldest first
        self._timer: asyncio.TimerHandle | None = None
        self._stalled_seconds = 0.0
        self._tick_deadline = 0.0  # a tick that comes later than this shows a stall
        self._next_notice = 0.0

    @contextmanager
    def timing(self) -> Iterator[Callable[[], float]]:
        """Time a block, and yield a function that returns the seconds since the block began."""
        if not self._timer:
            self._tick_deadline = monotonic()
            self._tick()
        start = self._now()
        self._starts.append(start)
        try:
            yield lambda: self._now() - start
        finally:
            self._starts.remove(start)
            if self._timer and not self._starts:
                self._timer.cancel()
                self._timer = None

    def _now(self) -> float:
        """Return a clock reading in seconds that leaves out all time when the event loop stalled.

        A stall that is still going on is left out too.
        """
        return min(monotonic(), self._tick_deadline) - self._stalled_seconds

    def _tick(self) -> None:
        """Record how long the event loop has stalled since the last call, and schedule the next.

        Also tell the user if a request has been waiting for a long time.
        """
        self._stalled_seconds += max(0, monotonic() - self._tick_deadline)
        self._tick_deadline = monotonic() + 2 * _TICK
        self._timer = asyncio.get_running_loop().call_later(_TICK, self._tick)
        if not self._starts:
            return
        now = self._now()
        longest_wait = now - self._starts[0]
        if longest_wait >= FIRST_NOTICE and now >= self._next_notice:
            self._next_notice = now + NOTICE_EVERY
            log.info(
                "Waiting for %s: %s, up to %.0f s so far. A request ends after %g s of silence.",
                self._host,
                counted(len(self._starts), "request"),
                longest_wait,
                self._timeout,
            )
