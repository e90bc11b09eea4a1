"""This module holds the policy of a remote player, which answers observations over a socket."""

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
    """A `RemotePolicy` sends each observation to a player on a socket, and waits for its plan.

    `send` sends one message to the player. `budget_ms` is the time allowed for a turn, and None
    means no limit.
    """

    def __init__(self, send: Callable[[dict[str, Any]], None], budget_ms: int | None) -> None:
        self._send = send
        self._budget_ms = budget_ms
        self._turn = 0
        self._level = 0
        self._observation: Observation | None = None
        self._answer: asyncio.Future[Decision[Plan]] | None = None
        self._deadline: float | None = None
        self._level_given_up: int | None = None
        self._is_away = False  # the player is not connected now
        self._is_gone = False  # the player will not come back

    async def decide(self, observation: Observation) -> Decision[Plan]:
        if observation["level"]["index"] == self._level_given_up:
            return _GIVING_UP
        if self._is_gone:
            return Decision(None, (Miss.PLAYER_GONE,))
        loop = asyncio.get_running_loop()
        self._observation = observation
        self._answer = loop.create_future()
        self._turn = observation["turn"]
        self._level = observation["level"]["index"]
        if self._budget_ms is not None:
            self._deadline = loop.time() + self._budget_ms / 1000
        self._send_observation(self._budget_ms)
        try:
            async with asyncio.timeout_at(self._deadline):
                return await self._answer
        except TimeoutError:
            return Decision(None, (Miss.PLAYER_GONE if self._is_away else Miss.LATE,))

    def _send_observation(self, budget_ms: int | None) -> None:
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
        """Handle `frame`, a message from the remote player, which may answer the current turn.

        Only the first answer whose "id" is the current turn's number counts. Other messages are
        ignored.
        """
        if not self._is_asking:
            return
        if frame.get("id") is True or frame.get("id") != self._turn:  # in Python, True == 1
            return
        if frame.get("type") == "action":
            self._settle(_decision_in(frame))
        elif frame.get("type") == "give_up":
            self._level_given_up = self._level
            self._settle(_GIVING_UP)

    def player_came(self) -> None:
        """Note that the player has connected, and send it any observation that awaits a reply."""
        self._is_away = False
        if not self._is_asking:
            return
        ms_left = None
        if self._deadline is not None:
            seconds_left = self._deadline - asyncio.get_running_loop().time()
            ms_left = max(1, int(1000 * seconds_left))
        self._send_observation(ms_left)

    def player_left(self, *, may_return: bool) -> None:
        """Note that the remote player has disconnected.

        If `may_return` is false, the current turn and all later ones end at once with no reply.
        """
        self._is_away = True
        if not may_return:
            self._is_gone = True
            self._settle(Decision(None, (Miss.PLAYER_GONE,)))

    @property
    def _is_asking(self) -> bool:
        """Return whether a turn is waiting for the player's answer."""
        return self._answer is not None and not self._answer.done()

    def _settle(self, decision: Decision[Plan]) -> None:
        """Pass `decision` to the turn that is waiting for the player's answer, if there is one."""
        if self._answer and not self._answer.done():
            self._answer.set_result(decision)


def _decision_in(frame: dict[str, Any]) -> Decision[Plan]:
    """Parse the plan in a remote player's "action" message, and return it as a `Decision`.

    If the message has no usable plan, the decision holds the reason instead.
    """
    if frame.get("source") == "fallback":
        return Decision(None, (Miss.PLAYER_FALLBACK,))
    action = frame.get("action")
    try:
        if isinstance(action, dict):
            return Decision(read_plan(action))
        return Decision(parse_reply(action if isinstance(action, str) else "", league=True))
    except ReplyError as error:
        return Decision(None, (error.miss,))
