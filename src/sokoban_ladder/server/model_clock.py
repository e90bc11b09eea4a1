"""The league's clock on a model, as the platform runs it. Nothing is repeated here."""

import asyncio
import logging
from collections.abc import Collection
from math import inf
from time import monotonic

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.exchange import Answer, Model, NoAnswerError, RejectedError, Request
from sokoban_ladder.policies.model.league_limits import Limits
from sokoban_ladder.server.failure import Inconclusive
from sokoban_ladder.server.outages import Outages
from sokoban_ladder.server.pace import Pace

PLATFORM_REQUESTS_A_MINUTE = 30
OUTAGE_TURNS = 3
LONGEST_PAUSE = 60
_SILENCE = NoAnswerError("timed out").public

log = logging.getLogger(__name__)


class Clocked:
    """A model that has two requests a turn, within the turn's budget. A failed one is spent.

    A late request is left running. If it is answered after all, the provider is up and the
    lateness is the model's; so no prompt can escape its ranking by being slow.
    """

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._pace = Pace(PLATFORM_REQUESTS_A_MINUTE)
        self._pending: dict[asyncio.Task[Answer], int] = {}  # each with its turn
        self._next_turn = self._turn_ends = self._not_before = 0.0
        self._miss = Miss.LATE  # of the last request that got no answer
        self._trouble = _SILENCE  # that request's fate, in public words
        self._unanswered = 0
        self.outages = Outages()

    async def ask(self, request: Request) -> Answer:
        # The spend limit lasts the episode.
        if request.attempt == 1 and self._miss is not Miss.SPEND_LIMIT:
            await self._start_turn()
        if self._not_before < self._turn_ends:
            await self._pause()
            if answer := await self._send(request):
                return answer
        if self._miss is not Miss.SPEND_LIMIT:
            await self._count_unanswered()
        return Answer(miss=self._miss)

    async def hear_out(self, turns: Collection[int]) -> None:
        """Give these turns' late requests one more turn's time, before blaming the provider."""
        if late := [task for task, turn in self._pending.items() if turn in turns]:
            await asyncio.wait(late, timeout=self._limits.turn)
        self.outages.turns.update(self._pending.values())

    async def _pause(self) -> None:
        """Wait for as long as the provider asked."""
        seconds = max(0, self._not_before - monotonic())
        self.outages.paused_seconds += seconds
        await asyncio.sleep(seconds)

    async def _start_turn(self) -> None:
        """Waiting happens before the turn's clock starts, with room kept for the retry."""
        if self._not_before == inf:
            self._not_before = 0
        await asyncio.sleep(max(self._next_turn - monotonic(), self._pace.wait_for(2)))
        await self._pause()
        self._next_turn = monotonic() + self._limits.spacing
        self._turn_ends = monotonic() + self._limits.turn

    async def _send(self, request: Request) -> Answer | None:
        self._miss, self._trouble = Miss.LATE, _SILENCE
        seconds = min(self._limits.of(request.attempt), self._turn_ends - monotonic())
        if seconds <= 0:
            return None
        self._pace.count()
        task = asyncio.create_task(self._model.ask(request))
        self._pending[task] = request.turn
        task.add_done_callback(self._hear)
        await asyncio.wait([task], timeout=seconds)
        try:
            return task.result() if task.done() else None
        except RejectedError as error:
            raise Inconclusive(error.public) from None
        except NoAnswerError as failure:
            pause = min(LONGEST_PAUSE, failure.retry_after or 0) if failure.retryable else inf
            self._miss, self._not_before = failure.miss, monotonic() + pause
            self._trouble = failure.public
            log.info("Turn %d: %s", request.turn, failure.public)
            return None

    def _hear(self, task: asyncio.Task[Answer]) -> None:
        turn = self._pending.pop(task)
        if task.cancelled():
            return
        error = task.exception()
        if error is None:
            self._unanswered = 0
        elif not (isinstance(error, NoAnswerError) and error.miss.is_the_players):
            self.outages.turns.add(turn)

    async def _count_unanswered(self) -> None:
        self._unanswered += 1
        if self._unanswered >= 2 * OUTAGE_TURNS and self._pending:
            first = asyncio.FIRST_COMPLETED
            await asyncio.wait(self._pending, timeout=self._limits.turn, return_when=first)
        if self._unanswered >= 2 * OUTAGE_TURNS:
            raise Inconclusive(f"{self._trouble} for {OUTAGE_TURNS} turns running")
