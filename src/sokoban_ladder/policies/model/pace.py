"""Keep to a number of requests a minute."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic

# A second over, since requests do not reach the provider as evenly as they leave.
_MINUTE = 61.0


def spacing(per_minute: int) -> float:
    """Seconds between evenly spread requests."""
    return _MINUTE / per_minute


class Pace:
    """No minute holds more than `per_minute` requests."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._sent: deque[float] = deque(maxlen=per_minute)
        self._queue = asyncio.Lock()

    def wait_for(self, requests: int) -> float:
        """Seconds until this many more requests fit."""
        must_expire = len(self._sent) + requests - self._per_minute
        return max(0, self._sent[must_expire - 1] + _MINUTE - monotonic()) if must_expire > 0 else 0

    def count(self) -> None:
        self._sent.append(monotonic())

    async def admit(self, check: Callable[[], None]) -> None:
        """Wait for a turn, unless `check` raises. Requests are spread evenly, so none bursts."""
        async with self._queue:
            check()
            if self._sent:
                await asyncio.sleep(self._sent[-1] + spacing(self._per_minute) - monotonic())
            self.count()
