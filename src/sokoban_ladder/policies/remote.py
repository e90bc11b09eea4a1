"""A player that answers observations itself, over a socket."""

import asyncio
from collections.abc import Callable
from typing import Any

from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, NoPlanReason
from sokoban_ladder.game.reading import ReplyError, read_plan
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.policies.base import Decision


class RemotePolicy:
    """With no `budget_ms` it waits for ever, even for a player that has left to come back."""

    def __init__(self, send: Callable[[dict[str, Any]], None], budget_ms: int | None) -> None:
        self._send, self._budget_ms = send, budget_ms
        self._question: dict[str, Any] = {}
        self._answer: asyncio.Future[Decision] | None = None
        self._gone = False

    async def decide(self, observation: Observation) -> Decision:
        if self._gone:
            return Decision(None, (NoPlanReason.PLAYER_GONE,))
        self._answer = asyncio.get_running_loop().create_future()
        self._question = {
            "type": "observation",
            "id": observation["turn"],
            "observation": observation,
            "max_actions": MAX_ACTIONS,
            "turn_budget_ms": self._budget_ms,
        }
        self.ask_again()
        try:
            async with asyncio.timeout(self._budget_ms and self._budget_ms / 1000):
                return await self._answer
        except TimeoutError:
            return Decision(None, (NoPlanReason.LATE,))

    def ask_again(self) -> None:
        if self._answer and not self._answer.done():
            self._send(self._question)

    def hear(self, frame: dict[str, Any]) -> None:
        """The first action with the open question's id counts; any other frame is ignored."""
        asked, given = self._question.get("id"), frame.get("id")
        if frame.get("type") == "action" and given == asked and given is not True:
            self._settle(_decision_in(frame))

    def player_left(self) -> None:
        if self._budget_ms:
            self._gone = True
            self._settle(Decision(None, (NoPlanReason.PLAYER_GONE,)))

    def _settle(self, decision: Decision) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(decision)


def _decision_in(frame: dict[str, Any]) -> Decision:
    if frame.get("source") == "fallback":
        return Decision(None, (NoPlanReason.PLAYER_FALLBACK,))
    action = frame.get("action")
    try:
        if isinstance(action, dict):
            return Decision(read_plan(action))
        return Decision(parse_reply(action if isinstance(action, str) else "", league=True))
    except ReplyError as error:
        return Decision(None, (error.miss,))
