"""A user's function or class as the policy. Its replies are read and kept as a model's are."""

import asyncio
import copy
import gc
import inspect
import logging
import os
import re
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from math import inf
from time import monotonic
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.text import encodable
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.reply import Reply, reply_text
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer, RecordedError, Request
from sokoban_ladder.models.saved import (
    NotAResponseError,
    as_json,
    completion_in,
    refuse_several_turns,
)
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.agent_policy import AgentPolicy
from sokoban_ladder.policies.interfaces import (
    Identity,
    Player,
    PlayerKind,
    Policy,
    PolicyMaker,
    whole_label,
)
from sokoban_ladder.policies.questions import Question, Read, Seen
from sokoban_ladder.policies.saved_outcome import SavedOutcome, outcome_of

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
_COUNTS = ("input_tokens", "output_tokens", "thinking_tokens")
_KEYS_OF_A_PLAN = {"actions", "say", "notes"}

log = logging.getLogger(__name__)


class AgentError(RecordedError):
    """A user's agent raised an exception, or returned a failed request. There is no score."""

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
        return cls(_without_keys(summary), _without_keys(trace).rstrip())

    @classmethod
    def of_failure(cls, outcome: SavedOutcome) -> Self:
        """Return the error for a response that is a provider's failure, with what that cost."""
        error = cls(_without_keys(f"the agent's {outcome.failure}"))
        if outcome.wasted:
            error.wasted = outcome.wasted.model_copy(update={"raw": None})  # it may quote a key
        return error


def _without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, "[key]")
    return text


def _is_ours(module: str) -> bool:
    return module.startswith(("sokoban_ladder.", "asyncio.", "concurrent."))


@dataclass(frozen=True)
class AgentReply:
    """An agent's reply, with what it used to make it, so that dollars and limits work.

    >>> AgentReply('{"actions": []}', input_tokens=1200, output_tokens=80).output_tokens
    80
    """

    reply: Reply | BaseModel  # or a provider's response
    _: KW_ONLY
    input_tokens: int = 0
    output_tokens: int = 0  # with thinking
    thinking_tokens: int | None = None
    dollars: float | None = None

    def __post_init__(self) -> None:
        for name in (*_COUNTS, "dollars"):
            if not 0 <= (getattr(self, name) or 0) < inf:
                raise ValueError(f"{name} is 0 or more")


def _outcome_of(returned: object) -> SavedOutcome:
    """Read what an agent returned. What an AgentReply says it used wins over its response."""
    reply = returned.reply if isinstance(returned, AgentReply) else returned
    response = _read_response(reply)
    answer, failure = response or SavedOutcome(Answer(text=encodable(reply_text(reply))))
    used: dict[str, Any] = {}
    if not isinstance(returned, AgentReply):
        used["unreported"] = not answer.tokens and answer.reported_dollars is None
    elif returned.input_tokens or returned.output_tokens or not answer.tokens:
        used = {name: getattr(returned, name) for name in _COUNTS}
        if (thinking := returned.thinking_tokens or 0) > returned.output_tokens:
            used["output_tokens"] += thinking  # which cannot have been a part of them
        is_free = returned.dollars is None and not (returned.input_tokens or returned.output_tokens)
        used["reported_dollars"] = 0 if is_free else returned.dollars
        used["listed_dollars"] = None
    elif returned.dollars is not None:
        used = {"reported_dollars": returned.dollars, "listed_dollars": None}
    return SavedOutcome(Answer.model_validate(dict(answer) | used), failure)


def _read_response(reply: object) -> SavedOutcome | None:
    """Return the outcome of a provider's response, or None for a reply of the agent's own."""
    if isinstance(reply, Plan) or not isinstance(reply, Mapping | BaseModel | list):
        return None
    if isinstance(reply, Mapping) and reply.keys() & _KEYS_OF_A_PLAN:
        return None
    saved = as_json(reply)
    refuse_several_turns(saved)
    try:
        return outcome_of(completion_in(saved), saved)
    except NotAResponseError:
        return None  # such as the answer to a question of `skills`


@dataclass(frozen=True)
class CodePlayer(Player):
    """A function from the observation to a reply, or a class whose instances are such functions."""

    agent: Callable[..., Any]
    label: str | None = None
    concurrency = 1  # a user's code may not be safe to run twice at once
    kind: ClassVar[PlayerKind] = "agent"

    def __post_init__(self) -> None:
        if inspect.isclass(self.agent) and not any(
            "__call__" in vars(it) for it in self.agent.__mro__
        ):
            raise InputError(f"the class {self._name} needs a method __call__(self, observation)")

    @property
    def _name(self) -> str:
        agent = self.agent
        while isinstance(agent, partial):
            agent = agent.func
        defined = agent if hasattr(agent, "__qualname__") else type(agent)
        module, name = defined.__module__, defined.__name__
        return name if module in ("__main__", None) else f"{module}:{name}"

    @property
    def info(self) -> PlayerInfo:
        return PlayerInfo(label=self.label or self._name)

    def identity(self, question: Question[Any, Any]) -> Identity:
        return Identity(whole_label(self.label or self._name), self.kind)

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        @contextmanager
        def policy(
            transcript: Transcript, question: Question[Seen, Read]
        ) -> Iterator[Policy[Seen, Read]]:
            if transcript.kept and inspect.isclass(self.agent):
                log.warning(
                    "%s goes on after turn %d with a new instance, which has not seen those turns.",
                    *(transcript.path, transcript.kept[-1].turn),
                )
            with closing(_RunningAgent(self.agent)) as running:
                identity = {"agent": self.info.label}
                yield AgentPolicy(running, identity, account, transcript, question)

        return nullcontext(policy)


@dataclass
class _RunningAgent:
    """An agent in one task. Plain code runs in a thread, where it may block or start a loop."""

    agent: Callable[..., Any]
    _worker: Worker = field(default_factory=Worker)
    _instance: Any = None

    async def ask(self, request: Request) -> Answer:
        started = monotonic()
        reply = await self._worker.call(partial(self._call, copy.deepcopy(request.observation)))
        try:
            reply = await reply if inspect.isawaitable(reply) else reply
            latency_ms = round(1000 * (monotonic() - started))
            outcome = _outcome_of(reply)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # ours, and not the agent's
            raise AgentError.of(error) from error
        if outcome.failure:
            raise AgentError.of_failure(outcome)
        return outcome.answer.model_copy(update={"latency_ms": latency_ms})

    def _call(self, observation: object) -> Any:
        try:
            if self._instance is None:
                self._instance = self.agent() if inspect.isclass(self.agent) else self.agent
            return self._instance(observation)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            raise AgentError.of(error) from error

    def close(self) -> None:
        self._worker.submit(self._release)
        self._worker.close()

    def _release(self) -> None:
        """An instance that refers to itself would wait, however large, for a rare collection."""
        with suppress(TypeError):  # none was made, or it cannot be watched
            instance, self._instance = self._instance, None
            watched, is_ours = weakref.ref(instance), instance is not self.agent
            del instance
            if is_ours and watched():
                gc.collect()
