"""A player that answers observations itself, over a socket."""

import asyncio
from collections.abc import Callable
from typing import Any

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.plan import MAX_ACTIONS, Plan
from sokoban_ladder.game.plan_reading import ReplyError, read_plan
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.policies.interfaces import Decision

_GIVING_UP = Decision(Plan(gives_up=True))


class RemotePolicy:
    """The policy of a player on a socket. With no `budget_ms` it waits for ever."""

    def __init__(self, send: Callable[[dict[str, Any]], None], budget_ms: int | None) -> None:
        self._send, self._budget_ms = send, budget_ms
        self._turn = self._level = 0
        self._observation: Observation | None = None
        self._answer: asyncio.Future[Decision[Plan]] | None = None
        self._due: float | None = None
        self._level_given_up: int | None = None
        self._away = self._gone = False

    async def decide(self, observation: Observation) -> Decision[Plan]:
        if observation["level"]["index"] == self._level_given_up:
            return _GIVING_UP
        if self._gone:
            return Decision(None, (Miss.PLAYER_GONE,))
        loop = asyncio.get_running_loop()
        self._observation, self._answer = observation, loop.create_future()
        self._turn, self._level = observation["turn"], observation["level"]["index"]
        self._due = self._budget_ms and loop.time() + self._budget_ms / 1000
        self._ask(self._budget_ms)
        try:
            async with asyncio.timeout_at(self._due):
                return await self._answer
        except TimeoutError:
            return Decision(None, (Miss.PLAYER_GONE if self._away else Miss.LATE,))

    def _ask(self, budget_ms: int | None) -> None:
        self._send(
            {
                "type": "observation",
                "id": self._turn,
                "observation": self._observation,
                "max_actions": MAX_ACTIONS,
                "turn_budget_ms": budget_ms,
            }
        )

    def hear(self, frame: dict[str, Any]) -> None:
        """The first answer with the open question's id counts; any other frame is ignored."""
        if not self._is_asking or frame.get("id") is True:
            return
        if frame.get("id") != self._turn:
            return
        if frame.get("type") == "action":
            self._settle(_decision_in(frame))
        elif frame.get("type") == "give_up":
            self._level_given_up = self._level
            self._settle(_GIVING_UP)

    def player_came(self) -> None:
        """An open question is asked again, with the time that it has left."""
        self._away = False
        if self._is_asking:
            now = asyncio.get_running_loop().time()
            self._ask(None if self._due is None else max(1, int(1000 * (self._due - now))))

    def player_left(self, *, may_return: bool) -> None:
        self._away = True
        if not may_return:
            self._gone = True
            self._settle(Decision(None, (Miss.PLAYER_GONE,)))

    @property
    def _is_asking(self) -> bool:
        return self._answer is not None and not self._answer.done()

    def _settle(self, decision: Decision[Plan]) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(decision)


def _decision_in(frame: dict[str, Any]) -> Decision[Plan]:
    if frame.get("source") == "fallback":
        return Decision(None, (Miss.PLAYER_FALLBACK,))
    action = frame.get("action")
    try:
        if isinstance(action, dict):
            return Decision(read_plan(action))
        return Decision(parse_reply(action if isinstance(action, str) else "", league=True))
    except ReplyError as error:
        return Decision(None, (error.miss,))
