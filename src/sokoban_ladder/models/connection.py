"""A model that is asked patiently, on the record and within a budget."""

import asyncio
import logging
from functools import partial
from typing import NamedTuple, Self

from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.exchange import Answer, DroppedError, Model, RejectedError, Request
from sokoban_ladder.models.lateness import TimeLimiter
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.models.ollama import ContextProbe
from sokoban_ladder.models.resending import with_repeats
from sokoban_ladder.models.token_limits import (
    ServerLimitError,
    advice_on,
    what_happened,
    within_context,
)
from sokoban_ladder.models.transcript import Exchange, Transcript

SUSPECT_TURNS = 3  # that a setting of the server's may cost, before we stop
_LEAST_OF_AN_ESTIMATE = 0.5  # a large vocabulary needs about 0.6 of the tokens that we estimate
_ONLY_THINKING = "was all reasoning, with no reply"
_ON_THINKING = (
    "check the server's reasoning parser and chat template (vLLM: --reasoning-parser;"
    " llama.cpp: --reasoning-format), or set `effort=` none"
)

log = logging.getLogger(__name__)


class Connection:
    """A connection is one client, shared by any number of conversations.

    If the model `is_measured`, an answer that a limit of the server's spoiled is an error.
    """

    def __init__(self, config: ModelConfig, account: Account, is_measured: bool = True) -> None:
        from sokoban_ladder.models.client import Client  # loads an HTTP library

        self._config = config
        self._account = account
        self._is_measured = is_measured
        self._client = Client(config, list_prices=True)
        self._probe = ContextProbe(config, self._client.get_json)
        self._limiter = TimeLimiter()
        self._thinking_only_turns = 0
        self._spoiled: list[Answer] = []  # by a limit of the server's
        self._has_thought_anyway = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if 0 < len(self._spoiled) < SUSPECT_TURNS:  # or else the stop has said it
            last = self._spoiled[-1]
            log.warning("Not scored: %s. %s", what_happened(last), advice_on(last))
        await self._client.close()

    def model(self, transcript: Transcript, seed: int | None = None) -> Model:
        """Return the model of one conversation, which goes on from its transcript."""
        return _Conversation(self, transcript, seed)

    async def ask_once(self, request: Request, transcript: Transcript, seed: int | None) -> Answer:
        body = self._client.body(request)
        asked = Exchange(seed=seed, turn=request.turn, attempt=request.attempt, request=body)
        ask = partial(self._account.spend, partial(self._send, request, asked, transcript))
        if request.seconds is not None:
            ask = partial(self._limiter.within, request.seconds, ask)
        answer = await transcript.answer(asked, ask)
        if answer.is_cut_by_server and self._is_measured:
            transcript.set_aside(answer)
            raise self._spoiled_by_server(answer)
        if answer.server_suspected and not answer.is_cut_by_server and request.attempt == 2:
            self._count_thinking_only()
        if answer.thought and self._config.effort == "none" and not self._has_thought_anyway:
            self._has_thought_anyway = True
            log.warning("The model thinks although `effort=` is none: its server ignores that.")
        return answer

    async def _send(self, request: Request, asked: Exchange, transcript: Transcript) -> Answer:
        transcript.note_sending(asked, self._client.unanswered(request))
        answer = await self._client.ask(request)
        try:
            context = await self._probe.context()
        except asyncio.CancelledError:
            raise DroppedError(answer) from None
        prompt_tokens = round(_LEAST_OF_AN_ESTIMATE * request.estimated_tokens)
        return within_context(answer, context, prompt_tokens)

    def _spoiled_by_server(self, answer: Answer) -> Exception:
        """Return the error that ends this conversation, or after a few, all of them."""
        self._spoiled.append(answer)
        if len(self._spoiled) < SUSPECT_TURNS:
            return ServerLimitError(answer)
        return RejectedError(
            f"{SUSPECT_TURNS} answers met a limit of the server's",
            f"in the last, {what_happened(answer)}. {advice_on(answer)}",
        )

    def _count_thinking_only(self) -> None:
        """Stop if the server's settings may be losing every turn, and warn if they lose some."""
        self._thinking_only_turns += 1
        if self._thinking_only_turns >= SUSPECT_TURNS and not self._account.answered:
            raise server_rejection()
        if self._thinking_only_turns == SUSPECT_TURNS:
            log.warning("Turns are being lost: an answer %s; %s.", _ONLY_THINKING, _ON_THINKING)


class _Conversation(NamedTuple):
    connection: Connection
    transcript: Transcript
    seed: int | None

    async def ask(self, request: Request) -> Answer:
        ask = partial(self.connection.ask_once, request, self.transcript, self.seed)
        return await with_repeats(ask)


def server_rejection(which: str = "answer") -> RejectedError:
    """Return the stop for a server that has let only thinking through."""
    advice = f"{_ON_THINKING}. To score the model as it is, set `max_tokens=`"
    return RejectedError(f"every {which} so far {_ONLY_THINKING}", advice)
