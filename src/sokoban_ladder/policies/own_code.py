"""A user's function or class as the policy. Its replies are read and kept as a model's are."""

import asyncio
import copy
import inspect
import logging
import os
import re
import traceback
import weakref
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, Self

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import parse_reply, reply_text
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.transcript import Exchange, RecordedError, Transcript
from sokoban_ladder.policies.base import Decision, Policy, PolicyMaker
from sokoban_ladder.policies.fingerprint import fingerprint

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8

log = logging.getLogger(__name__)


class AgentError(RecordedError):
    """An exception in a user's agent, which is its cause. The episode has no score."""

    def __init__(self, summary: str, trace: str = "") -> None:
        super().__init__(summary)
        self.trace = trace

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """With the agent's own frames, and without any key that the environment holds."""
        frames = error.__traceback__
        while frames and _is_ours(frames.tb_frame.f_globals.get("__name__", "")):
            frames = frames.tb_next
        trace = encodable("".join(traceback.format_exception(type(error), error, frames)))
        summary = f"the agent raised {type(error).__name__}: {error}".removesuffix(": ")
        for name, value in os.environ.items():
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
                summary, trace = summary.replace(value, "[key]"), trace.replace(value, "[key]")
        return cls(summary, trace.rstrip())


def _is_ours(module: str) -> bool:
    return module.startswith(("sokoban_ladder.", "asyncio.", "concurrent."))


@dataclass(frozen=True)
class CodeEntrant:
    """A function from the observation to a reply, or a class whose instances are such functions."""

    agent: Callable[..., Any]
    label: str | None = None
    lanes = 1  # a user's code may not be safe to run twice at once

    def __post_init__(self) -> None:
        if inspect.isclass(self.agent) and not any(
            "__call__" in vars(it) for it in self.agent.__mro__
        ):
            raise InputError(f"the class {self.name} needs a method __call__(self, observation)")

    @property
    def _definition(self) -> Any:
        agent = self.agent
        while isinstance(agent, partial):
            agent = agent.func
        return agent if hasattr(agent, "__qualname__") else type(agent)

    @property
    def name(self) -> str:
        module, name = self._definition.__module__, self._definition.__name__
        return name if module in ("__main__", None) else f"{module}:{name}"

    @property
    def player(self) -> Player:
        return Player(label=self.label or self.name)

    def identity(self, config: Config) -> dict[str, Any]:
        return {"code_sha256": fingerprint(self.agent)}

    def request_size(self, config: Config, observation: Observation) -> None:
        return None

    def price(self) -> None:
        return None

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        return nullcontext(partial(self._policy, account))

    def _policy(self, account: Account, config: Config, transcript: Transcript) -> Policy:
        if transcript.kept and inspect.isclass(self.agent):
            log.warning(
                "%s goes on after turn %d with a new instance, which has not seen those turns.",
                *(transcript.path, transcript.kept[-1].turn),
            )
        return _CodePolicy(self, account, config.seed, transcript)


class _CodePolicy:
    """One episode of an agent. Plain code runs in a thread, where it may block or start a loop."""

    def __init__(
        self, entrant: CodeEntrant, account: Account, seed: int, transcript: Transcript
    ) -> None:
        self._entrant, self._account = entrant, account
        self._seed, self._transcript = seed, transcript
        self._instance: Any = None
        self._worker = Worker()
        weakref.finalize(self, self._worker.close)

    async def decide(self, observation: Observation) -> Decision:
        request = {"agent": self._entrant.player.label, "observation": observation}
        asked = Exchange(seed=self._seed, turn=observation["turn"], attempt=1, request=request)
        ask = partial(self._account.spend, partial(self._ask, observation))
        answer = await self._transcript.answer(asked, ask)
        try:
            return Decision(parse_reply(answer.text))
        except ReplyError as error:
            return Decision(None, (error.miss,))

    async def _ask(self, observation: Observation) -> Answer:
        started = monotonic()
        reply = await self._worker.call(partial(self._call, copy.deepcopy(observation)))
        try:
            text = reply_text(await reply if inspect.isawaitable(reply) else reply)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # ours, and not the agent's
            raise AgentError.of(error) from error
        return Answer(text=encodable(text), latency_ms=round(1000 * (monotonic() - started)))

    def _call(self, observation: Observation) -> Any:
        try:
            if self._instance is None:
                agent = self._entrant.agent
                self._instance = agent() if inspect.isclass(agent) else agent
            return self._instance(observation)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            raise AgentError.of(error) from error
