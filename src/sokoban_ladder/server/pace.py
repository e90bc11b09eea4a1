"""This module keeps requests within a limit per minute."""

from collections import deque
from time import monotonic

from sokoban_ladder.models.budget import MINUTE


class Pace:
    """A `Pace` says how long to wait so that no minute has more than `per_minute` requests."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._sent_at: deque[float] = deque(maxlen=per_minute)

    def seconds_until_room(self, requests: int) -> float:
        """Return the seconds to wait until `requests` more requests fit the per-minute limit."""
        must_expire = len(self._sent_at) + requests - self._per_minute
        if must_expire <= 0:
            return 0
        return max(0, self._sent_at[must_expire - 1] + MINUTE - monotonic())

    def record_request(self) -> None:
        """Note that a request is being sent now."""
        self._sent_at.append(monotonic())
