"""This module holds answers to their time limits, without blaming a model for our own load."""

import asyncio
import logging
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.exchange import Answer, Model, Request, ResendError, SilenceError

_QUICK = 2 / 3  # an answer is quick if it takes less than this share of its limit

log = logging.getLogger(__name__)


class TimeLimiter:
    """A `TimeLimiter` enforces time limits on the answers from one server.

    Our own parallel requests may slow the server, so an answer counts as late only if its request
    ran alone. A slow request that ran beside others is sent again.

    The limiter also sets how many requests run at once. It starts with one, and quick answers raise
    the number by one at a time. A resend halves the number, which then never grows again. Resends
    are therefore too rare for a model to profit from the second chance.
    """

    def __init__(self) -> None:
        self._most_at_once = 1
        self._may_grow = True
        # For each request in flight, this has the most other requests that have run beside it.
        self._others_beside: dict[object, int] = {}
        self._has_abandoned = False  # the server may still be busy with a request that we gave up
        self._queue = asyncio.Lock()
        self._request_ended = asyncio.Event()

    async def within(self, seconds: float, model: Model, request: Request) -> Answer:
        """Send `request` to `model` and return the answer, marked late if over `seconds`.

        If a late answer was produced while other requests were running, raise ResendError instead,
        since they may have slowed it down.
        """
        async with self._queue:
            while len(self._others_beside) >= self._most_at_once:
                self._request_ended.clear()
                await self._request_ended.wait()
        ticket = self._start_request()
        try:
            answer = await model.ask(request)
            return self._judge(answer, seconds, others=self._others_beside[ticket])
        except SilenceError as silence:
            self._has_abandoned = True
            self._resend_if_crowded(self._others_beside[ticket], wasted=silence.wasted)
            raise
        finally:
            del self._others_beside[ticket]
            self._request_ended.set()

    def _start_request(self) -> object:
        """Register a request as running, and return a unique object that identifies it."""
        others = len(self._others_beside)
        self._others_beside = {
            running: max(most, others) for running, most in self._others_beside.items()
        }
        ticket = object()
        self._others_beside[ticket] = others
        return ticket

    def _judge(self, answer: Answer, seconds: float, others: int) -> Answer:
        """Return `answer`, marked as late if it took more than `seconds`.

        `others` is the number of other requests that ran at the same time. If their load on the
        server may have caused the delay, raise ResendError instead.
        """
        seconds_taken = answer.latency_ms / 1000
        abandoned = 1 if self._has_abandoned else 0
        self._has_abandoned = False
        if seconds_taken > seconds:
            self._resend_if_crowded(others or abandoned, wasted=answer)
            return answer.model_copy(update={"miss": Miss.LATE, "server_suspected": False})
        if self._may_grow and seconds_taken < _QUICK * seconds:
            ran_at_once = others + 1
            self._most_at_once = max(self._most_at_once, ran_at_once + 1)
        return answer

    def _resend_if_crowded(self, others: int, wasted: Answer | None) -> None:
        """Raise ResendError to retry a late request, if other requests may have slowed it.

        `others` is how many requests ran at the same time, and `wasted` holds the late request's
        cost. Before raising, halve the number of requests that may run at once from now on.
        """
        if not others:
            return
        self._may_grow = False
        half = (others + 1) // 2
        if half < self._most_at_once:
            self._most_at_once = half
            log.info("An answer was late among others. From now on: %d at a time.", half)
        raise ResendError("late among other requests", wasted=wasted)


_limiters: WeakValueDictionary[tuple[object, str], TimeLimiter] = WeakValueDictionary()


def limiter_for(address: str) -> TimeLimiter:
    """Return the limiter that this event loop's connections to one server share.

    A request from one folder of a study may be slowed by those of another folder.
    """
    return _limiters.setdefault((asyncio.get_running_loop(), address.rstrip("/")), TimeLimiter())


@dataclass(frozen=True)
class Timed:
    """This wrapper around a model marks an answer as late if it exceeds its time limit."""

    model: Model
    limiter: TimeLimiter

    async def ask(self, request: Request) -> Answer:
        if request.seconds is None:
            return await self.model.ask(request)
        return await self.limiter.within(request.seconds, self.model, request)
