"""The league's time limits, and their rehearsal off the platform."""

import asyncio
import logging
from dataclasses import dataclass

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import counted
from sokoban_ladder.policies.model.exchange import (
    Answer,
    CrowdedError,
    Model,
    Request,
    SilenceError,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    """The time that a model has, in seconds. The defaults are the league's."""

    turn: float = 9
    first_request: float = 6
    retry: float = 3
    spacing: float = 2.6

    def of(self, request: Request) -> float:
        return self.first_request if request.attempt == 1 else self.retry


class Rehearsal:
    """The league's limits on the model's own time, for any number of episodes at once.

    The league sends one request at a time, so an answer is late only if it was alone in flight.
    Requests start one at a time, and each quick answer lets one more go together. A late one that
    had company is thrown away, and halves that number for good: so few are ever thrown away that
    no model gains from the second chance.
    """

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._width, self._may_widen = 1, True
        self._company: dict[object, int] = {}  # for each request in flight, the most beside it
        self._abandoned = False  # the server may still be busy with a request that we gave up
        self._door, self._landed = asyncio.Lock(), asyncio.Event()

    async def ask(self, request: Request) -> Answer:
        async with self._door:
            while len(self._company) >= self._width:
                self._landed.clear()
                await self._landed.wait()
        ticket, others = object(), len(self._company)
        self._company = {it: max(most, others) for it, most in self._company.items()}
        self._company[ticket] = others
        try:
            return self._timed(request, await self._model.ask(request), ticket)
        except SilenceError as silence:
            self._abandoned = True
            self._raise_if_crowded(self._company[ticket], silence.wasted)
            raise
        finally:
            del self._company[ticket]
            self._landed.set()

    def _timed(self, request: Request, answer: Answer, ticket: object) -> Answer:
        share = answer.latency_ms / 1000 / self._limits.of(request)
        others, self._abandoned = self._company[ticket] or int(self._abandoned), False
        if share > 1:
            self._raise_if_crowded(others, answer)
            return answer.model_copy(update={"miss": Miss.LATE, "cramped": False})
        if self._may_widen and share < 2 / 3:
            self._width = max(self._width, self._company[ticket] + 2)
        return answer

    def _raise_if_crowded(self, others: int, answer: Answer | None) -> None:
        if not others:
            return
        self._may_widen = False
        if (half := (others + 1) // 2) < self._width:
            self._width = half
            log.info("An answer was late among others. From now on: %d at a time.", half)
        raise CrowdedError("late among other requests", wasted=answer)


def on_fallback(turns: int, league: bool, fallback: str | None, is_exam: bool = False) -> str:
    """What a result owes to its turns with no usable reply, or would owe them in the league."""
    those = f"{counted(turns, 'turn')} with no usable reply"
    if turns and fallback:
        return f"{fallback} played {those}. The score includes those moves; no verdict does."
    if turns and league:
        way = f"{'eval ' * is_exam}--fallback pusher rehearses that"
        return f"The league would have let pusher play {those}, where we waited; {way}."
    return ""
