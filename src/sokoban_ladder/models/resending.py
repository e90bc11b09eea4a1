"""This module sends a request again after a provider's failure, except in a timed league game."""

import logging
from contextlib import suppress
from dataclasses import dataclass

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from sokoban_ladder.models.exchange import (
    Answer,
    Model,
    NoAnswerError,
    RejectedError,
    Request,
    ResendError,
    SilenceError,
)

RESENDS = 6
SILENCES = 2  # a request is given up after this many timeouts, since each takes so long
LONGEST_PAUSE = 120  # seconds
BACKOFF = wait_exponential(multiplier=0.4, max=15) + wait_random(0, 0.4)
_SHORTEST_ANNOUNCED_PAUSE = 2  # seconds

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resending:
    """This wrapper sends a request again, after a pause, when its provider has failed."""

    model: Model

    async def ask(self, request: Request) -> Answer:
        silences = 0

        def is_worth_resending(error: BaseException) -> bool:
            nonlocal silences
            if isinstance(error, SilenceError):
                silences += 1
            return isinstance(error, NoAnswerError) and error.retryable and silences < SILENCES

        resending = AsyncRetrying(
            retry=retry_if_exception(is_worth_resending),
            stop=stop_after_attempt(1 + RESENDS),
            wait=lambda state: _failure(state).retry_after or BACKOFF(state),
            before_sleep=_announce,
            reraise=True,
        )
        return await resending(self._send_once, request)

    async def _send_once(self, request: Request) -> Answer:
        """Return the model's answer, retrying immediately after each `ResendError`.

        This program raises those errors itself, so these retries do not count against the limit on
        retries after a provider's failures.
        """
        while True:
            with suppress(ResendError):
                return await self.model.ask(request)


def _failure(state: RetryCallState) -> NoAnswerError:
    """Return the error with which the request has just failed."""
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, NoAnswerError)
    return error


def _announce(state: RetryCallState) -> None:
    """Log that a failed request will be resent, if the pause is long or the request timed out.

    Raise RejectedError if the provider asks for a pause of more than `LONGEST_PAUSE` seconds.
    """
    failure = _failure(state)
    seconds = state.upcoming_sleep
    if seconds > LONGEST_PAUSE:
        raise RejectedError(
            f"the provider asks for a wait of {seconds:,.0f} s, and the limit is {LONGEST_PAUSE}",
            f"try again then\n{failure}",
        )
    if seconds >= _SHORTEST_ANNOUNCED_PAUSE or isinstance(failure, SilenceError):
        log.info("%s. Resend %d follows in %.0f s.", failure, state.attempt_number, seconds)
