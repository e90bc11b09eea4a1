"""This module lets a user's function or class play. Its replies are treated as a model's are."""

import asyncio
import copy
import gc
import inspect
import logging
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
from sokoban_ladder.common.secrets import environment_secrets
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

_TOKEN_COUNTS = ("input_tokens", "output_tokens", "thinking_tokens")
_KEYS_OF_A_PLAN = {"actions", "say", "notes"}

log = logging.getLogger(__name__)


class AgentError(RecordedError):
    """An `AgentError` says that a user's agent raised an exception or returned an API's error.

    The episode or puzzle then has no score. `trace` is the agent's traceback, if it has one.
    """

    def __init__(self, summary: str, trace: str = "") -> None:
        super().__init__(summary)
        self.trace = trace

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """Return the error for an exception that the agent raised.

        The traceback starts at the agent's own code, and API keys in it are masked.
        """
        frames = error.__traceback__
        while frames and _is_ours(frames.tb_frame.f_globals.get("__name__", "")):
            frames = frames.tb_next
        trace = encodable("".join(traceback.format_exception(type(error), error, frames)))
        summary = f"the agent raised {type(error).__name__}: {error}".removesuffix(": ")
        return cls(_without_keys(summary), _without_keys(trace).rstrip())

    @classmethod
    def of_failure(cls, outcome: SavedOutcome) -> Self:
        """Return an `AgentError` for a user's agent that returned a failed response from an API.

        `outcome` describes that response. If the failed request used any tokens, they are recorded
        in the error's `wasted` attribute.
        """
        error = cls(_without_keys(f"the agent's {outcome.failure}"))
        if outcome.wasted:
            error.wasted = outcome.wasted.model_copy(update={"raw": None})  # it may quote a key
        return error


def _without_keys(text: str) -> str:
    """Return `text` with secrets, such as API keys, replaced by "[key]".

    The secrets are the values of environment variables whose names suggest one.
    """
    for secret in environment_secrets():
        text = text.replace(secret, "[key]")
    return text


def _is_ours(module: str) -> bool:
    """Return whether `module` belongs to this package, to `asyncio` or to `concurrent`.

    Those packages call a user's agent, so their frames are not part of the agent's own traceback.
    """
    return module.startswith(("sokoban_ladder.", "asyncio.", "concurrent."))


@dataclass(frozen=True)
class AgentReply:
    """An `AgentReply` is an agent's reply, with the tokens and dollars that it took to make.

    Return one from your agent so that its cost is reported and limits on spending apply.
    `thinking` is the text of its reasoning, which is stored and shown, and never played.

    >>> AgentReply('{"actions": []}', input_tokens=1200, output_tokens=80).output_tokens
    80
    """

    reply: Reply | BaseModel  # or a provider's response
    _: KW_ONLY
    input_tokens: int = 0
    output_tokens: int = 0  # with thinking
    thinking_tokens: int | None = None
    dollars: float | None = None
    thinking: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.thinking, str | None):
            raise TypeError(f"thinking must be text, not {type(self.thinking).__name__}")
        for name in (*_TOKEN_COUNTS, "dollars"):
            if not 0 <= (getattr(self, name) or 0) < inf:
                raise ValueError(f"{name} must be 0 or more")


def _outcome_of(returned: object) -> SavedOutcome:
    """Convert the return value of a user's agent into a `SavedOutcome`.

    The value may be a plain reply, a model provider's response, or an `AgentReply` that wraps
    either. The outcome holds the answer and its cost, and says whether the provider failed.
    """
    reply = returned.reply if isinstance(returned, AgentReply) else returned
    outcome = _read_response(reply)
    if outcome is None:
        outcome = SavedOutcome(Answer(text=encodable(reply_text(reply))))
    answer = outcome.answer
    if isinstance(returned, AgentReply):
        usage = _stated_usage(returned, answer)
        if returned.thinking and returned.thinking.strip():
            usage |= {"thinking": encodable(returned.thinking), "thought": True}
    else:
        usage = {"unreported": not answer.tokens and answer.reported_dollars is None}
    return SavedOutcome(Answer.model_validate(dict(answer) | usage), outcome.failure)


def _stated_usage(stated: AgentReply, answer: Answer) -> dict[str, Any]:
    """Return the token counts and costs that a user's agent reported, keyed by field name.

    `stated` is the agent's reply. The caller writes the result over the fields of `answer`. If the
    agent reported no tokens, any counts that `answer` has from a model's provider are kept.
    """
    states_tokens = bool(stated.input_tokens or stated.output_tokens)
    if answer.tokens and not states_tokens:
        if stated.dollars is None:
            return {}
        return {"reported_dollars": stated.dollars, "listed_dollars": None}
    usage = {name: getattr(stated, name) for name in _TOKEN_COUNTS}
    thinking_tokens = stated.thinking_tokens or 0
    if thinking_tokens > stated.output_tokens:  # so the output cannot have included the thinking
        usage["output_tokens"] += thinking_tokens
    is_free = stated.dollars is None and not states_tokens
    if is_free and stated.thinking is not None:  # it was wrapped for its thinking, not its cost
        return {
            "unreported": answer.reported_dollars is None,
            "thinking_tokens": stated.thinking_tokens,
        }
    usage["reported_dollars"] = 0 if is_free else stated.dollars
    usage["listed_dollars"] = None
    return usage


def _read_response(reply: object) -> SavedOutcome | None:
    """Parse `reply`, the return value of a user's agent, if it is a provider's API response.

    Return the answer or the failure that the response holds. Return None for any other `reply`,
    such as a string or a plan.
    """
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
    """A `CodePlayer` plays by calling `agent`, a user's function from an observation to a reply.

    `agent` may also be a class whose instances are callable in that way. Each episode or puzzle
    then gets a new instance.
    """

    agent: Callable[..., Any]
    label: str | None = None
    concurrency = 1  # a user's code may not be safe to run twice at once
    kind: ClassVar[PlayerKind] = "agent"

    def __post_init__(self) -> None:
        if not inspect.isclass(self.agent):
            return
        if not any("__call__" in vars(base) for base in self.agent.__mro__):
            raise InputError(f"the class {self._name} needs a method __call__(self, observation)")

    @property
    def _name(self) -> str:
        """Return the agent's `module:name`, or only its name if the main script defines it."""
        agent = self.agent
        while isinstance(agent, partial):
            agent = agent.func
        definition = agent if hasattr(agent, "__qualname__") else type(agent)
        module = definition.__module__
        name = definition.__name__
        return name if module in ("__main__", None) else f"{module}:{name}"

    @property
    def info(self) -> PlayerInfo:
        return PlayerInfo(label=self.label or self._name)

    def identity(self, question: Question[Any, Any]) -> Identity:
        return Identity(policy=whole_label(self.label or self._name), player_kind=self.kind)

    def connected(self, account: Account) -> AbstractAsyncContextManager[PolicyMaker]:
        @contextmanager
        def make_policy(
            transcript: Transcript, question: Question[Seen, Read]
        ) -> Iterator[Policy[Seen, Read]]:
            if transcript.reusable_exchanges and inspect.isclass(self.agent):
                log.warning(
                    "%s goes on after turn %d with a new instance, which has not seen those turns.",
                    transcript.path,
                    transcript.reusable_exchanges[-1].turn,
                )
            with closing(_RunningAgent(self.agent)) as running:
                identity = {"agent": self.info.label}
                yield AgentPolicy(running, identity, account, transcript, question)

        return nullcontext(make_policy)


@dataclass
class _RunningAgent:
    """A `_RunningAgent` calls a user's function or class for each turn of one episode or puzzle.

    The call is made in a thread of its own, where the code may block or start an event loop.
    """

    agent: Callable[..., Any]
    _worker: Worker = field(default_factory=Worker)
    _instance: Any = None

    async def ask(self, request: Request) -> Answer:
        started = monotonic()
        reply = await self._worker.call(partial(self._call, copy.deepcopy(request.observation)))
        try:
            if inspect.isawaitable(reply):
                reply = await reply
            latency_ms = round(1000 * (monotonic() - started))
            outcome = _outcome_of(reply)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # we cancelled the call, so the agent is not at fault
            raise AgentError.of(error) from error
        if outcome.failure:
            raise AgentError.of_failure(outcome)
        return outcome.answer.model_copy(update={"latency_ms": latency_ms})

    def _call(self, observation: object) -> Any:
        """Return the agent's reply. If the agent is a class, the first call makes its instance."""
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
        """Free this object's instance of the user's agent class right away.

        An instance in a reference cycle would otherwise stay in memory until a rare full garbage
        collection.
        """
        instance = self._instance
        self._instance = None
        with suppress(TypeError):  # no instance was made, or it allows no weak reference
            reference = weakref.ref(instance)
            was_made_here = instance is not self.agent
            del instance
            if was_made_here and reference():
                gc.collect()
