"""The one owner of repeats: a request that came to nothing is sent again, off the clock."""

import asyncio
import logging
from random import uniform
from typing import NamedTuple

from sokoban_ladder.policies.model.exchange import (
    Answer,
    CrowdedError,
    Model,
    NoAnswerError,
    RejectedError,
    Request,
    SilenceError,
)

REPEATS = 6
SILENCES = 2  # tries that may end in a timeout, since each takes so long
LONGEST_PAUSE = 120
_WORTH_A_WORD = 2  # seconds

log = logging.getLogger(__name__)


class Repeating(NamedTuple):
    model: Model

    async def ask(self, request: Request) -> Answer:
        failures: list[NoAnswerError] = []
        while True:
            try:
                return await self.model.ask(request)
            except CrowdedError:
                continue  # our own doing, and each one leaves the crowd smaller
            except NoAnswerError as failure:
                failures.append(failure)
                silences = sum(isinstance(it, SilenceError) for it in failures)
                if not failure.retryable or len(failures) > REPEATS or silences == SILENCES:
                    raise
                await asyncio.sleep(_pause(failure, len(failures)))


def _pause(failure: NoAnswerError, repeat: int) -> float:
    seconds = failure.retry_after or min(16, 2.0**repeat / 4) * uniform(0.75, 1)
    if seconds > LONGEST_PAUSE:
        raise RejectedError(
            f"the provider asks for a wait of {seconds:,.0f} s, and the limit is {LONGEST_PAUSE}",
            f"try again then\n{failure}",
        )
    if seconds >= _WORTH_A_WORD or isinstance(failure, SilenceError):
        log.info("%s. Repeat %d follows in %.0f s.", failure, repeat, seconds)
    return seconds
