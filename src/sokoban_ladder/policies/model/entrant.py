"""A language model as an entrant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.models.budget import Account
from sokoban_ladder.models.prices import Price
from sokoban_ladder.models.transcript import Transcript
from sokoban_ladder.policies.base import Policy, PolicyMaker, RequestSize
from sokoban_ladder.policies.model.league import TurnClock
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt
from sokoban_ladder.policies.model.spec import ModelSpec

LANES = 8


class ModelEntrant(NamedTuple):
    spec: ModelSpec
    label: str | None = None

    @property
    def lanes(self) -> int:
        return LANES

    @property
    def player(self) -> Player:
        return Player(label=self.label or self.spec.model, kind="llm", model=self.spec.settings)

    def prompt(self, config: Config) -> Prompt:
        return Prompt.of(config, self.spec.prompt, self.spec.league, self.spec.system)

    def identity(self, config: Config) -> dict[str, Any]:
        spec = self.spec
        return {
            "policy": self.label or spec.model,  # whole, where a player's label is cut
            "base_url": spec.base_url and spec.base_url.rstrip("/"),
            "prompt": spec.prompt,
            "system": spec.system,
            "system_prompt_sha256": self.prompt(config).sha256,
        }

    def request_size(self, config: Config, observation: Observation) -> RequestSize:
        tokens = self.prompt(config).request(observation).estimated_tokens
        return RequestSize(tokens, self.spec.token_limit)

    def price(self) -> Price | None:
        return Price.listed(self.spec)

    @asynccontextmanager
    async def connected(self, account: Account) -> AsyncIterator[PolicyMaker]:
        from sokoban_ladder.models.connection import Connection  # loads an HTTP client

        def policy(config: Config, transcript: Transcript) -> Policy:
            model = connection.model(transcript, config.seed)
            return ModelPolicy(
                model, self.prompt(config), TurnClock() if self.spec.league else None
            )

        async with Connection(self.spec, account) as connection:
            yield policy
