"""A language model as an entrant."""

from contextlib import AbstractAsyncContextManager
from hashlib import sha256
from typing import Any, NamedTuple

from sokoban_ladder.game.config import Config, Player
from sokoban_ladder.game.observation import Observation
from sokoban_ladder.policies.base import RequestSize, Seat
from sokoban_ladder.policies.model.budget import TokenBudget
from sokoban_ladder.policies.model.exchange import Request
from sokoban_ladder.policies.model.prices import Price
from sokoban_ladder.policies.model.prompt import first_request, system_prompt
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

    def identity(self, config: Config) -> dict[str, Any]:
        spec = self.spec
        rules = system_prompt(config, "", spec.league, spec.system)
        return {
            "policy": self.label or spec.model,  # whole, where a player's label is cut
            "base_url": spec.base_url and spec.base_url.rstrip("/"),
            "prompt": spec.prompt,
            "system": spec.system,
            "system_prompt_sha256": sha256(rules.encode()).hexdigest(),
        }

    def first_request(self, config: Config, observation: Observation) -> Request:
        spec = self.spec
        return first_request(
            system_prompt(config, spec.prompt, spec.league, spec.system), observation
        )

    def request_size(self, config: Config, observation: Observation) -> RequestSize:
        tokens = self.first_request(config, observation).estimated_tokens
        return RequestSize(tokens, self.spec.token_limit)

    def price(self) -> Price | None:
        return Price.listed(self.spec.provider, self.spec.name, self.spec.base_url)

    def seated(self, budget: TokenBudget, proven: bool) -> AbstractAsyncContextManager[Seat]:
        from sokoban_ladder.policies.model.connection import Connection  # loads an HTTP client

        return Connection(self.spec, budget, proven)
