"""Keep to a number of requests a minute."""

from collections import deque
from time import monotonic

from sokoban_ladder.models.budget import MINUTE


class Pace:
    """No minute holds more than `per_minute` requests."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._sent: deque[float] = deque(maxlen=per_minute)

    def wait_for(self, requests: int) -> float:
        """Seconds until this many more requests fit."""
        must_expire = len(self._sent) + requests - self._per_minute
        return max(0, self._sent[must_expire - 1] + MINUTE - monotonic()) if must_expire > 0 else 0

    def count(self) -> None:
        self._sent.append(monotonic())
