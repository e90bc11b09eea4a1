"""This module holds the player for a language model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.connection import Connection
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.interfaces import (
    Identity,
    Player,
    PlayerKind,
    Policy,
    PolicyMaker,
    RequestSize,
)
from sokoban_ladder.policies.model.league_limits import TurnClock
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.questions import Question, Read, Seen


@dataclass(frozen=True)
class ModelPlayer(Player):
    """A `ModelPlayer` is a player that is a language model.

    `spec` holds the model's name, settings and prompt.
    """

    spec: ModelSpec
    label: str | None = None
    concurrency = 8
    kind: ClassVar[PlayerKind] = "model"

    @property
    def info(self) -> PlayerInfo:
        return PlayerInfo(label=self.label or self.spec.model, kind="llm", model=self.spec.settings)

    @property
    def server(self) -> str:
        return self.spec.address.rstrip("/")

    def prompt(self, question: Question[Any, Any]) -> Prompt:
        """Return the model's instructions for `question`: the rules and the user's strategy."""
        spec = self.spec
        return Prompt.of(question, strategy=spec.prompt, league=spec.league, rules=spec.system)

    def identity(self, question: Question[Any, Any]) -> Identity:
        spec = self.spec
        return Identity(
            policy=self.label or spec.model,
            player_kind=self.kind,
            base_url=None if spec.base_url is None else spec.base_url.rstrip("/"),
            prompt=spec.prompt,
            system=spec.system,
            system_prompt_sha256=self.prompt(question).sha256,
        )

    def request_size(self, question: Question[Seen, Any], observation: Seen) -> RequestSize:
        tokens = self.prompt(question).request(observation).estimated_tokens
        return RequestSize(input_tokens=tokens, most_output_tokens=self.spec.token_limit)

    def price(self) -> Price | None:
        return Price.listed(self.spec)

    @asynccontextmanager
    async def connected(self, account: Account) -> AsyncIterator[PolicyMaker]:
        if self.spec.league:  # or the compiler's time might count against the model
            from sokoban_ladder.search.jit import load_kernels

            load_kernels()
        async with Connection(self.spec, account) as connection:
            yield partial(self._policy, connection)

    def _policy(
        self, connection: Connection, transcript: Transcript, question: Question[Seen, Read]
    ) -> nullcontext[Policy[Seen, Read]]:
        """Return a context manager that gives this model's `Policy` for one sample.

        The policy asks the model for its replies in that episode or puzzle. It sends the requests
        over `connection`, and logs them in `transcript`.
        """
        model = connection.model(transcript, question.seed)
        clock = TurnClock() if self.spec.league else None
        return nullcontext(ModelPolicy(model, question, self.prompt(question), clock))
