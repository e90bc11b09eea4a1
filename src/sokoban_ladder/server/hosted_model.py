"""The model that plays for a prompt seat."""

import asyncio
import os
from importlib import import_module

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.policies.model.exchange import Answer, OutageError, RejectedError, Request
from sokoban_ladder.policies.model.provider import Provider
from sokoban_ladder.policies.model.spec import ModelSpec
from sokoban_ladder.policies.model.timing import Hosted
from sokoban_ladder.server.config import GameConfig
from sokoban_ladder.server.failure import Inconclusive


class HostedModel:
    """Makes a provider's failure an inconclusive episode, in words that quote no provider."""

    def __init__(self, config: GameConfig, provider: Provider) -> None:
        self._model = Hosted(provider, config.limits)

    async def ask(self, request: Request) -> Answer:
        try:
            return await self._model.ask(request)
        except OutageError as outage:
            raise Inconclusive(outage.public) from None
        except RejectedError as error:
            raise Inconclusive(
                f"the provider refused the key or model (HTTP {error.status})"
            ) from None


async def connect_model(config: GameConfig) -> HostedModel:
    endpoint = os.environ.get("COWORLD_LLM_ENDPOINT")
    try:
        spec = _spec(config, endpoint)
        # The SDK takes a second to load, and pings must be answered meanwhile.
        await asyncio.to_thread(import_module, spec.provider)
        headers = {"X-Coworld-Player-Slot": "0"} if endpoint else None
        return HostedModel(config, Provider(spec, repeats=0, headers=headers))
    except InputError as error:
        raise Inconclusive(f"no model can be asked: {error}, or COWORLD_LLM_ENDPOINT") from None


def _spec(config: GameConfig, endpoint: str | None) -> ModelSpec:
    slug, tokens = config.model, config.max_output_tokens
    is_claude = slug.startswith("anthropic/")
    if not endpoint:
        # The platform writes a Claude version with a dot, and Anthropic with a hyphen.
        return ModelSpec(slug.replace(".", "-") if is_claude else slug, max_tokens=tokens)
    if is_claude:
        return ModelSpec(f"anthropic/{slug}", base_url=endpoint, max_tokens=tokens)
    return ModelSpec(f"openai/{slug}", base_url=f"{endpoint.rstrip('/')}/v1", max_tokens=tokens)
