"""This module holds a model to the league's time limits, as the platform does.

A request that fails is never resent here: it counts as one of the turn's two requests.
"""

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
REQUESTS_A_TURN = 2  # the first request and the retry
OUTAGE_TURNS = 3  # this many turns in a row with no answer end the episode
LONGEST_PAUSE = 60  # seconds
_TIMED_OUT = NoAnswerError("timed out").public

log = logging.getLogger(__name__)


class ClockedModel:
    """A `ClockedModel` calls a model within each turn's time limit, leaving time for one retry.

    A request that misses its deadline is left running, to find out why it was late. If its answer
    never arrives, that counts as an API outage, and outages can void the episode's score. If the
    answer does arrive, the model was only slow and the score stands. So slowness is no way to
    escape a bad score.
    """

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model = model
        self._limits = limits
        self._pace = Pace(PLATFORM_REQUESTS_A_MINUTE)
        self._pending: dict[asyncio.Task[Answer], int] = {}  # each running request's turn
        # These three are times on the monotonic clock.
        self._next_turn_at = 0.0
        self._turn_ends_at = 0.0
        self._paused_until = 0.0  # `inf` means that this turn sends no more requests
        # These two say why the last request got no answer, as a code and in public words.
        self._miss = Miss.LATE
        self._miss_reason = _TIMED_OUT
        self._unanswered_in_a_row = 0
        self.outages = Outages()

    async def ask(self, request: Request) -> Answer:
        """Return the model's answer, or an empty answer that says why none came in time.

        Raise Inconclusive, which ends the episode unscored, if the provider rejects the request or
        has stopped answering.
        """
        # Once the spend limit is reached, it holds for the rest of the episode.
        if request.attempt == 1 and self._miss is not Miss.SPEND_LIMIT:
            await self._start_turn()
        if self._paused_until < self._turn_ends_at:
            await self._pause()
            if answer := await self._send(request):
                return answer
        if self._miss is not Miss.SPEND_LIMIT:
            await self._count_unanswered()
        return Answer(miss=self._miss)

    async def wait_for_late_answers(self, turns: Collection[int]) -> None:
        """Wait for any overdue model requests that were sent in the turns numbered in `turns`.

        The wait lasts at most one turn's time limit. Any request still running after that is
        recorded as an outage of the model's API.
        """
        if late := [task for task, turn in self._pending.items() if turn in turns]:
            await asyncio.wait(late, timeout=self._limits.turn)
        self.outages.turns.update(self._pending.values())

    async def _pause(self) -> None:
        """Sleep until the end of any delay that the model's provider asked for before a retry."""
        seconds = max(0, self._paused_until - monotonic())
        self.outages.paused_seconds += seconds
        await asyncio.sleep(seconds)

    async def _start_turn(self) -> None:
        """Wait until the rate limits allow a request and its retry, then start the turn's timer."""
        if self._paused_until == inf:
            self._paused_until = 0
        until_next_turn = self._next_turn_at - monotonic()
        await asyncio.sleep(max(until_next_turn, self._pace.seconds_until_room(REQUESTS_A_TURN)))
        await self._pause()
        self._next_turn_at = monotonic() + self._limits.spacing
        self._turn_ends_at = monotonic() + self._limits.turn

    async def _send(self, request: Request) -> Answer | None:
        """Send a request to the model, and return its answer, or None if none came in time.

        The reason for a missing answer is stored in `_miss`.
        """
        self._miss = Miss.LATE
        self._miss_reason = _TIMED_OUT
        seconds = min(self._limits.of(request.attempt), self._turn_ends_at - monotonic())
        if seconds <= 0:
            return None
        self._pace.record_request()
        task = asyncio.create_task(self._model.ask(request))
        self._pending[task] = request.turn
        task.add_done_callback(self._on_request_done)
        await asyncio.wait([task], timeout=seconds)
        try:
            return task.result() if task.done() else None
        except RejectedError as error:
            raise Inconclusive(error.public) from None
        except NoAnswerError as failure:
            pause = min(LONGEST_PAUSE, failure.retry_after or 0) if failure.retryable else inf
            self._paused_until = monotonic() + pause
            self._miss = failure.miss
            self._miss_reason = failure.public
            log.info("Turn %d: %s", request.turn, failure.public)
            return None

    def _on_request_done(self, task: asyncio.Task[Answer]) -> None:
        """Record how a model request ended, even one that ended after its deadline.

        An answer resets the count of unanswered requests. An error that is the provider's fault is
        recorded as an outage in that turn.
        """
        turn = self._pending.pop(task)
        if task.cancelled():
            return
        error = task.exception()
        if error is None:
            self._unanswered_in_a_row = 0
        elif not (isinstance(error, NoAnswerError) and error.miss.is_players_fault):
            self.outages.turns.add(turn)

    async def _count_unanswered(self) -> None:
        """Count one more unanswered request, and give up if too many have come in a row.

        Giving up raises Inconclusive, which ends the episode unscored.
        """
        self._unanswered_in_a_row += 1
        limit = REQUESTS_A_TURN * OUTAGE_TURNS
        if self._unanswered_in_a_row >= limit and self._pending:
            # A late answer would show that the provider is up, and would reset the count.
            await asyncio.wait(
                self._pending, timeout=self._limits.turn, return_when=asyncio.FIRST_COMPLETED
            )
        if self._unanswered_in_a_row >= limit:
            raise Inconclusive(f"{self._miss_reason} for {OUTAGE_TURNS} turns running")
