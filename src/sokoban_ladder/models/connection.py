"""A model that is asked patiently, on the record and within a budget."""

import logging
from functools import partial
from typing import NamedTuple, Self

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.config import ModelConfig
from sokoban_ladder.models.exchange import Answer, Model, RejectedError, Request
from sokoban_ladder.models.lateness import TimeLimiter
from sokoban_ladder.models.repeats import with_repeats
from sokoban_ladder.models.transcript import Exchange, Transcript

SUSPECT_TURNS = 3

log = logging.getLogger(__name__)


class Connection:
    """One client, shared by any number of conversations."""

    def __init__(self, config: ModelConfig, account: Account) -> None:
        from sokoban_ladder.models.client import Client  # loads an HTTP library

        self._client = Client(config, list_prices=True)
        self._account, self._limiter = account, TimeLimiter()
        self._suspect_turns = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    def model(self, transcript: Transcript, seed: int | None = None) -> Model:
        """The model of one conversation, which goes on from its transcript."""
        return _Conversation(self, transcript, seed)

    async def ask_once(self, request: Request, transcript: Transcript, seed: int | None) -> Answer:
        ask = partial(self._account.spend, partial(self._client.ask, request))
        if request.seconds is not None:
            ask = partial(self._limiter.within, request.seconds, ask)
        body = self._client.body(request)
        asked = Exchange(seed=seed, turn=request.turn, attempt=request.attempt, request=body)
        answer = await transcript.answer(asked, ask)
        if answer.server_suspected and request.attempt == 2:
            self._suspect(answer)
        return answer

    def _suspect(self, answer: Answer) -> None:
        """Stop if the server's settings may be losing every turn, and warn if they lose some."""
        self._suspect_turns += 1
        if self._suspect_turns >= SUSPECT_TURNS and not self._account.answered:
            raise server_rejection(answer)
        if self._suspect_turns == SUSPECT_TURNS:
            log.warning("Turns are being lost: an answer %s; %s.", *_server_trouble(answer))


class _Conversation(NamedTuple):
    connection: Connection
    transcript: Transcript
    seed: int | None

    async def ask(self, request: Request) -> Answer:
        ask = partial(self.connection.ask_once, request, self.transcript, self.seed)
        return await with_repeats(ask)


def server_rejection(last: Answer, which: str = "answer") -> RejectedError:
    """The stop for a server that has let no whole answer through."""
    what, advice = _server_trouble(last)
    advice += ". To score the model as it is, set `max_tokens=`"
    return RejectedError(f"every {which} so far {what}", advice)


def _server_trouble(answer: Answer) -> tuple[str, str]:
    """What was wrong with an answer, and what to set."""
    if answer.miss is Miss.CUT_OFF:
        return (
            f"was cut off by the server (the last at {answer.tokens:,} tokens in all)",
            "raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len;"
            " llama.cpp: --ctx-size), or lower `effort=`",
        )
    return (
        "was all reasoning, with no reply",
        "check the server's reasoning parser and chat template (vLLM: --reasoning-parser;"
        " llama.cpp: --reasoning-format), or set `effort=` none",
    )
