"""The one owner of repeats: a request that came to nothing is sent again, off the clock."""

import logging
from collections.abc import Awaitable, Callable

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from sokoban_ladder.models.exchange import (
    Answer,
    NoAnswerError,
    RejectedError,
    ResendError,
    SilenceError,
)

REPEATS = 6
SILENCES = 2  # tries that may end in a timeout, since each takes so long
LONGEST_PAUSE = 120
BACKOFF = wait_exponential(multiplier=0.4, max=15) + wait_random(0, 0.4)
_WORTH_A_WORD = 2  # seconds

log = logging.getLogger(__name__)


async def with_repeats(ask: Callable[[], Awaitable[Answer]]) -> Answer:
    silences = 0

    def is_worth_repeating(error: BaseException) -> bool:
        nonlocal silences
        silences += isinstance(error, SilenceError)
        return isinstance(error, NoAnswerError) and error.retryable and silences < SILENCES

    async def one_try() -> Answer:
        async for resending in AsyncRetrying(retry=retry_if_exception_type(ResendError)):
            with resending:
                answer = await ask()
        return answer

    repeating = AsyncRetrying(
        retry=retry_if_exception(is_worth_repeating),
        stop=stop_after_attempt(1 + REPEATS),
        wait=lambda state: _failure(state).retry_after or BACKOFF(state),
        before_sleep=_announce,
        reraise=True,
    )
    return await repeating(one_try)


def _failure(state: RetryCallState) -> NoAnswerError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, NoAnswerError)
    return error


def _announce(state: RetryCallState) -> None:
    failure, seconds = _failure(state), state.upcoming_sleep
    if seconds > LONGEST_PAUSE:
        raise RejectedError(
            f"the provider asks for a wait of {seconds:,.0f} s, and the limit is {LONGEST_PAUSE}",
            f"try again then\n{failure}",
        )
    if seconds >= _WORTH_A_WORD or isinstance(failure, SilenceError):
        log.info("%s. Repeat %d follows in %.0f s.", failure, state.attempt_number, seconds)
