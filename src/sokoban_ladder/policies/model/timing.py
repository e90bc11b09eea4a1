"""The league's clock on a model: as the platform runs it, and rehearsed on a laptop."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from sokoban_ladder.game.plan import Miss
from sokoban_ladder.policies.model.exchange import (
    Answer,
    Model,
    NoAnswerError,
    OutageError,
    Request,
)
from sokoban_ladder.policies.model.pace import Pace

LEAGUE_WALL_CLOCK_SECONDS = 690
PLATFORM_REQUESTS_A_MINUTE = 30
OUTAGE_TURNS = 3


@dataclass(frozen=True)
class Limits:
    """In seconds. The defaults are the league's."""

    turn: float = 9
    first_request: float = 6
    retry: float = 3
    spacing: float = 2.6

    def of(self, request: Request) -> float:
        return self.first_request if request.attempt == 1 else self.retry


class _Clock:
    """Gives up on late requests, and tells a slow model from a provider that is down.

    A late request is left running. If it is answered after all, the provider is up and the
    lateness is the model's; so no prompt can escape its ranking by being slow.
    """

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._pending: set[asyncio.Task[Answer]] = set()
        self._unanswered = 0

    async def ask_within(self, seconds: float, request: Request) -> Answer:
        task = asyncio.create_task(self._model.ask(request))
        self._pending.add(task)
        task.add_done_callback(self._hear)
        await asyncio.wait([task], timeout=seconds)
        if task.done():
            return task.result()
        return await self.unanswered(Miss.LATE, seconds)

    def _hear(self, task: asyncio.Task[Answer]) -> None:
        self._pending.discard(task)
        if not task.cancelled() and task.exception() is None:
            self._unanswered = 0

    async def unanswered(self, miss: Miss, seconds: float = 0) -> Answer:
        self._unanswered += 1
        if self._unanswered >= 2 * OUTAGE_TURNS and self._pending:
            first = asyncio.FIRST_COMPLETED
            await asyncio.wait(self._pending, timeout=self._limits.turn, return_when=first)
        if self._unanswered >= 2 * OUTAGE_TURNS:
            raise OutageError(f"the provider gave no answer for {OUTAGE_TURNS} turns running")
        return Answer(miss=miss, latency_ms=round(seconds * 1000))


class Hosted:
    """At most two requests a turn, inside the turn's budget. A failed one is not made up for."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self._clock, self._limits = _Clock(model, limits), limits
        self._pace = Pace(PLATFORM_REQUESTS_A_MINUTE)
        self._next_turn = self._turn_ends = self._not_before = 0.0
        self._failure: NoAnswerError | None = None

    async def ask(self, request: Request) -> Answer:
        if self._failure and self._failure.miss is Miss.SPEND_LIMIT:
            return Answer(miss=Miss.SPEND_LIMIT)  # the budget is gone for the episode
        if request.attempt == 1:
            await self._start_turn()
        elif self._failure:
            if not self._failure.retryable or self._not_before >= self._turn_ends:
                return await self._clock.unanswered(self._failure.miss)
            await asyncio.sleep(self._not_before - monotonic())
        seconds = min(self._limits.of(request), self._turn_ends - monotonic())
        if seconds <= 0:
            return await self._clock.unanswered(Miss.LATE)
        self._failure = None
        self._pace.count()
        try:
            return await self._clock.ask_within(seconds, request)
        except NoAnswerError as failure:
            self._failure = failure
            self._not_before = monotonic() + (failure.retry_after or 0)
            if failure.miss is Miss.SPEND_LIMIT:
                return Answer(miss=Miss.SPEND_LIMIT)
            return await self._clock.unanswered(failure.miss)

    async def _start_turn(self) -> None:
        """Waiting happens before the turn's clock starts, with room kept for the retry."""
        due = max(self._next_turn, self._not_before) - monotonic()
        await asyncio.sleep(max(due, self._pace.wait_for(2)))
        self._next_turn = monotonic() + self._limits.spacing
        self._turn_ends = monotonic() + self._limits.turn


class Rehearsed:
    """The league's limits on the model alone: a failed request is repeated, off the clock."""

    def __init__(
        self, model: Model, repeats: int, admit: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        self._limits = Limits()
        self._clock, self._repeats, self._admit = _Clock(model, self._limits), repeats, admit

    async def ask(self, request: Request) -> Answer:
        repeating = AsyncRetrying(
            retry=retry_if_exception(lambda it: isinstance(it, NoAnswerError) and it.retryable),
            stop=stop_after_attempt(1 + self._repeats),
            wait=_backoff,
            reraise=True,
        )
        answer: Answer = await repeating(self._ask_once, request)
        return answer

    async def _ask_once(self, request: Request) -> Answer:
        if self._admit:
            await self._admit()
        return await self._clock.ask_within(self._limits.of(request), request)


def _backoff(state: RetryCallState) -> float:
    """The SDKs' schedule. Their own repeats would run inside the model's time."""
    failure = state.outcome.exception() if state.outcome else None
    assert isinstance(failure, NoAnswerError)
    return failure.retry_after or min(8, 0.25 * 2.0**state.attempt_number)
