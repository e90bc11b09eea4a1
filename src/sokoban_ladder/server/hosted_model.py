"""The model that plays for a prompt seat."""

import asyncio
import os
from functools import partial
from importlib import import_module

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.client import Client
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.server.failure import Inconclusive
from sokoban_ladder.server.hosted_config import GameConfig
from sokoban_ladder.server.model_clock import Clocked


async def connect_model(config: GameConfig) -> Clocked:
    endpoint = os.environ.get("COWORLD_LLM_ENDPOINT")
    try:
        spec = _spec(config, endpoint)
        # The SDK takes a second to load, and pings must be answered meanwhile.
        await asyncio.to_thread(import_module, spec.adapter.sdk.name)
        headers = {"X-Coworld-Player-Slot": "0"} if endpoint else None
        return Clocked(Client(spec, headers), config.limits)
    except InputError as error:
        raise Inconclusive(f"no model can be asked: {error}, or COWORLD_LLM_ENDPOINT") from None


def _spec(config: GameConfig, endpoint: str | None) -> ModelConfig:
    slug, is_claude = config.model, config.model.startswith("anthropic/")
    spec = partial(ModelConfig, max_tokens=config.max_output_tokens)
    if not endpoint:
        # The platform writes a Claude version with a dot, and Anthropic with a hyphen.
        return spec(slug.replace(".", "-") if is_claude else slug)
    if is_claude:
        return spec(f"anthropic/{slug}", base_url=endpoint)
    return spec(f"openai/{slug}", base_url=f"{endpoint.rstrip('/')}/v1")
