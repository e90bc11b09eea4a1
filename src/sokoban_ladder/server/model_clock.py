"""The league's clock on a model, as the platform runs it. Nothing is repeated here."""

import asyncio
from math import inf
from time import monotonic

from sokoban_ladder.game.plan import NoPlanReason
from sokoban_ladder.policies.model.exchange import (
    Answer,
    Model,
    NoAnswerError,
    RejectedError,
    Request,
)
from sokoban_ladder.policies.model.league import Limits
from sokoban_ladder.policies.model.pace import Pace
from sokoban_ladder.server.failure import Inconclusive

PLATFORM_REQUESTS_A_MINUTE = 30
OUTAGE_TURNS = 3
LONGEST_PAUSE = 60


class Clocked:
    """A model that has two requests a turn, within the turn's budget. A failed one is spent.

    A late request is left running. If it is answered after all, the provider is up and the
    lateness is the model's; so no prompt can escape its ranking by being slow.
    """

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._pace = Pace(PLATFORM_REQUESTS_A_MINUTE)
        self._pending: set[asyncio.Task[Answer]] = set()
        self._next_turn = self._turn_ends = self._not_before = 0.0
        self._miss = NoPlanReason.LATE  # of the last request that got no answer
        self._unanswered = 0

    async def ask(self, request: Request) -> Answer:
        if (
            request.attempt == 1 and self._miss is not NoPlanReason.SPEND_LIMIT
        ):  # which lasts the episode
            await self._start_turn()
        if self._not_before < self._turn_ends:
            await asyncio.sleep(self._not_before - monotonic())
            if answer := await self._send(request):
                return answer
        if self._miss is not NoPlanReason.SPEND_LIMIT:
            await self._count_unanswered()
        return Answer(miss=self._miss)

    async def _start_turn(self) -> None:
        """Waiting happens before the turn's clock starts, with room kept for the retry."""
        if self._not_before == inf:
            self._not_before = 0
        due = max(self._next_turn, self._not_before) - monotonic()
        await asyncio.sleep(max(due, self._pace.wait_for(2)))
        self._next_turn = monotonic() + self._limits.spacing
        self._turn_ends = monotonic() + self._limits.turn

    async def _send(self, request: Request) -> Answer | None:
        self._miss = NoPlanReason.LATE
        seconds = min(self._limits.of(request), self._turn_ends - monotonic())
        if seconds <= 0:
            return None
        self._pace.count()
        task = asyncio.create_task(self._model.ask(request))
        self._pending.add(task)
        task.add_done_callback(self._hear)
        await asyncio.wait([task], timeout=seconds)
        try:
            return task.result() if task.done() else None
        except RejectedError as error:
            raise Inconclusive(error.public) from None
        except NoAnswerError as failure:
            pause = min(LONGEST_PAUSE, failure.retry_after or 0) if failure.retryable else inf
            self._miss, self._not_before = failure.miss, monotonic() + pause
            return None

    def _hear(self, task: asyncio.Task[Answer]) -> None:
        self._pending.discard(task)
        if not task.cancelled() and task.exception() is None:
            self._unanswered = 0

    async def _count_unanswered(self) -> None:
        self._unanswered += 1
        if self._unanswered >= 2 * OUTAGE_TURNS and self._pending:
            first = asyncio.FIRST_COMPLETED
            await asyncio.wait(self._pending, timeout=self._limits.turn, return_when=first)
        if self._unanswered >= 2 * OUTAGE_TURNS:
            raise Inconclusive(f"the provider gave no answer for {OUTAGE_TURNS} turns running")
