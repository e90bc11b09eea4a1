"""This module holds the league's time limits, and a clock that applies them in a local run."""

from dataclasses import dataclass

from sokoban_ladder.common.text import counted

_RESERVE = 0.5  # seconds of a turn that the league's player keeps for sending its plan


@dataclass(frozen=True)
class Limits:
    """`Limits` holds a model's time limits, in seconds, for one turn and for each request in it.

    The defaults are those of Softmax's hosted Sokoban league.
    """

    turn: float = 9
    first_request: float = 6
    retry: float = 3
    spacing: float = 2.6  # the least time from the start of one request to the start of the next

    def of(self, attempt: int) -> float:
        """Return the seconds allowed for a turn's first request (`attempt` 1) or for its retry."""
        return self.first_request if attempt == 1 else self.retry


class TurnClock:
    """A `TurnClock` works out how many seconds each request to a model may take.

    It follows the rules of the Sokoban competition that Softmax hosts. Those rules limit both a
    request and the whole turn. They also put a pause between requests, including retries, and the
    pause counts towards the turn's time. This clock only adds up the model's latencies and those
    pauses, and never sleeps.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._last_request_seconds = self._limits.spacing  # so that no pause precedes the first
        self._used_in_turn = 0.0
        self._allowed_for_request = 0.0

    def seconds_for(self, attempt: int) -> float:
        """Start timing a request to the model, and return the seconds that it may take.

        `attempt` is 1 for a turn's first request, which resets the turn's time, and 2 for a retry.
        """
        limits = self._limits
        pause = max(0, limits.spacing - self._last_request_seconds)
        self._used_in_turn = pause if attempt == 1 else self._used_in_turn + pause
        left_in_turn = round(limits.turn - _RESERVE - self._used_in_turn, 3)
        self._allowed_for_request = max(0, min(limits.of(attempt), left_in_turn))
        return self._allowed_for_request

    def count(self, seconds: float) -> None:
        """Add the `seconds` that the model's last request took to the time used in this turn.

        No more than the request's time limit is added, since a late answer is not waited for.
        """
        self._last_request_seconds = min(seconds, self._allowed_for_request)
        self._used_in_turn += self._last_request_seconds


def fallback_note(turns: int, league: bool, fallback: str | None) -> str:
    """Return a note that tells the user what happened in turns where a model gave no usable reply.

    `turns` is the number of such turns. `fallback` names the built-in policy that played them
    instead, if any did. The result is "" if no note is needed.

    `league` is true if the model played under the limits of the Sokoban competition that Softmax
    hosts. In that competition, a built-in policy plays such turns.
    """
    missed = f"{counted(turns, 'turn')} with no usable reply"
    if turns and fallback:
        return (
            f"{fallback} played {missed}. The score includes those moves, but they are not judged."
        )
    if turns and league:
        advice = "in whole episodes, --fallback pusher does that"
        return f"The league would have let pusher play {missed}, where we waited; {advice}."
    return ""
