"""A model's policy off the platform, put together in one place."""

import logging
from typing import NamedTuple, Self

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.config import Config
from sokoban_ladder.policies.model.budget import Budgeted, TokenBudget
from sokoban_ladder.policies.model.exchange import Answer, Model, RejectedError, Request
from sokoban_ladder.policies.model.league import Limits, Rehearsal
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.provider import Provider
from sokoban_ladder.policies.model.repeats import Repeating
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.transcript import Exchange, Transcript

CRAMPED_TURNS = 3

log = logging.getLogger(__name__)


class Connection:
    """One SDK client, shared by any number of episodes.

    `proven` says that the server has given a whole answer before, under these settings.
    """

    def __init__(self, spec: ModelSpec, budget: TokenBudget, proven: bool = False) -> None:
        self.spec, self.proven = spec, proven
        self._provider = Provider(spec)
        self._model: Model = Budgeted(self._provider, budget)
        if spec.league:
            self._model = Rehearsal(self._model, Limits())
        self._cramped_turns, self._warned = 0, False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._provider.close()

    def model(self, transcript: Transcript, seed: int | None = None) -> Model:
        return Repeating(_Recorded(self, transcript, seed))

    def policy(self, config: Config, transcript: Transcript) -> ModelPolicy:
        model = self.model(transcript, config.seed)
        return ModelPolicy.of(model, config, self.spec.prompt, self.spec.league, self.spec.system)

    async def ask(self, request: Request, transcript: Transcript, seed: int | None) -> Answer:
        body = self.spec.body(request)
        asked = Exchange(seed=seed, turn=request.turn, attempt=request.attempt, request=body)
        answer = await transcript.answer(asked, lambda: self._model.ask(request))
        self.proven |= not answer.cramped
        self._cramped_turns += answer.cramped and request.attempt == 2
        if self._cramped_turns >= CRAMPED_TURNS and answer.cramped:
            what, advice = _cramped(answer)
            if not self.proven:
                raise RejectedError(
                    f"every answer of the first {CRAMPED_TURNS} turns {what}",
                    f"{advice}. To score the model as it is, set `max_tokens=`",
                )
            if not self._warned:
                self._warned = True
                log.warning("Turns are being lost: an answer %s; %s.", what, advice)
        return answer


class _Recorded(NamedTuple):
    connection: Connection
    transcript: Transcript
    seed: int | None

    async def ask(self, request: Request) -> Answer:
        return await self.connection.ask(request, self.transcript, self.seed)


def _cramped(answer: Answer) -> tuple[str, str]:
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
