"""The requests in flight: how long each has really taken, and a word when one takes long."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from sokoban_ladder.common.text import counted

FIRST_NOTICE, NOTICE_EVERY = 15, 60
_TICK = 0.05

log = logging.getLogger(__name__)


class Stopwatch:
    """A clock for requests that stands still while this process is too busy to hear an answer."""

    def __init__(self, host: str, timeout: float) -> None:
        self._host, self._timeout = host, timeout
        self._starts: list[float] = []
        self._timer: asyncio.TimerHandle | None = None
        self._stalled = self._due = self._next_notice = 0.0

    @contextmanager
    def timing(self) -> Iterator[Callable[[], float]]:
        """Gives a function for the seconds since the block began."""
        if not self._timer:
            self._due = monotonic()
            self._tick()
        self._starts.append(start := self._now())
        try:
            yield lambda: self._now() - start
        finally:
            self._starts.remove(start)
            if self._timer and not self._starts:
                self._timer.cancel()
                self._timer = None

    def _now(self) -> float:
        return min(monotonic(), self._due) - self._stalled

    def _tick(self) -> None:
        self._stalled += max(0, monotonic() - self._due)
        self._due = monotonic() + 2 * _TICK
        self._timer = asyncio.get_running_loop().call_later(_TICK, self._tick)
        now = self._now()
        if self._starts and now - self._starts[0] >= FIRST_NOTICE and now >= self._next_notice:
            self._next_notice = now + NOTICE_EVERY
            log.info(
                "Waiting for %s: %s, up to %.0f s so far. A try ends after %g s of silence.",
                *(self._host, counted(len(self._starts), "request")),
                *(now - self._starts[0], self._timeout),
            )
