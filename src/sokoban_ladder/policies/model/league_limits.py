"""The league's time limits, and their rehearsal off the platform."""

from dataclasses import dataclass

from sokoban_ladder.common.text import counted

_RESERVE = 0.5  # seconds of a turn that the league's player keeps for sending its plan


@dataclass(frozen=True)
class Limits:
    """The time that a model has, in seconds. The defaults are the league's."""

    turn: float = 9
    first_request: float = 6
    retry: float = 3
    spacing: float = 2.6

    def of(self, attempt: int) -> float:
        return self.first_request if attempt == 1 else self.retry


class TurnClock:
    """The time that the league's player would have left, by the model's own latencies alone.

    Its pause between requests, a retry too, comes out of the turn's time.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._last = self._limits.spacing  # the request before; no pause precedes the first
        self._used = self._allowed = 0.0

    def seconds_for(self, attempt: int) -> float:
        limits = self._limits
        pause = max(0, limits.spacing - self._last)
        self._used = pause if attempt == 1 else self._used + pause
        left = round(limits.turn - _RESERVE - self._used, 3)
        self._allowed = max(0, min(limits.of(attempt), left))
        return self._allowed

    def count(self, seconds: float) -> None:
        """The league does not wait for a late answer."""
        self._last = min(seconds, self._allowed)
        self._used += self._last


def on_fallback(turns: int, league: bool, fallback: str | None) -> str:
    """What a result owes to its turns with no usable reply, or would owe them in the league."""
    those = f"{counted(turns, 'turn')} with no usable reply"
    if turns and fallback:
        return (
            f"{fallback} played {those}. The score includes those moves, but they are not judged."
        )
    if turns and league:
        way = "in whole episodes, --fallback pusher does that"
        return f"The league would have let pusher play {those}, where we waited; {way}."
    return ""
