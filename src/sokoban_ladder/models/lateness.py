"""Hold answers to their requests' time limits, without blaming a model for our own queue."""

import asyncio
import logging
from dataclasses import dataclass

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.exchange import Answer, Model, Request, ResendError, SilenceError

_QUICK = 2 / 3  # of the limit

log = logging.getLogger(__name__)


class TimeLimiter:
    """The judge of lateness for any number of requests to one server.

    An answer is late only if it was alone in flight. Requests start one at a time, and each quick
    answer lets one more go together. A late one that had company is thrown away, and halves that
    number for good: so few are ever thrown away that no model gains from the second chance.
    """

    def __init__(self) -> None:
        self._width, self._may_widen = 1, True
        self._company: dict[object, int] = {}  # for each request in flight, the most beside it
        self._abandoned = False  # the server may still be busy with a request that we gave up
        self._queue, self._landed = asyncio.Lock(), asyncio.Event()

    async def within(self, seconds: float, model: Model, request: Request) -> Answer:
        """Return the model's answer, marked as late if it took longer by its own doing."""
        async with self._queue:
            while len(self._company) >= self._width:
                self._landed.clear()
                await self._landed.wait()
        ticket, others = object(), len(self._company)
        self._company = {it: max(most, others) for it, most in self._company.items()}
        self._company[ticket] = others
        try:
            return self._timed(seconds, await model.ask(request), ticket)
        except SilenceError as silence:
            self._abandoned = True
            self._raise_if_crowded(self._company[ticket], silence.wasted)
            raise
        finally:
            del self._company[ticket]
            self._landed.set()

    def _timed(self, seconds: float, answer: Answer, ticket: object) -> Answer:
        taken = answer.latency_ms / 1000
        others, self._abandoned = self._company[ticket] or int(self._abandoned), False
        if taken > seconds:
            self._raise_if_crowded(others, answer)
            return answer.model_copy(update={"miss": Miss.LATE, "server_suspected": False})
        if self._may_widen and taken < _QUICK * seconds:
            self._width = max(self._width, self._company[ticket] + 2)
        return answer

    def _raise_if_crowded(self, others: int, answer: Answer | None) -> None:
        if not others:
            return
        self._may_widen = False
        if (half := (others + 1) // 2) < self._width:
            self._width = half
            log.info("An answer was late among others. From now on: %d at a time.", half)
        raise ResendError("late among other requests", wasted=answer)


@dataclass(frozen=True)
class Timed:
    """This wrapper holds a request to its time limit, if it has one."""

    model: Model
    limiter: TimeLimiter

    async def ask(self, request: Request) -> Answer:
        if request.seconds is None:
            return await self.model.ask(request)
        return await self.limiter.within(request.seconds, self.model, request)
