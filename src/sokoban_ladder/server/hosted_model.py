"""This module connects to the model that plays when a player registers a prompt."""

import asyncio
import os
from functools import partial
from importlib import import_module

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.client import Client
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.server.failure import Inconclusive
from sokoban_ladder.server.hosted_config import GameConfig
from sokoban_ladder.server.model_clock import ClockedModel


async def connect_model(config: GameConfig) -> ClockedModel:
    """Return a client for the model that `config` names, which enforces its time limits.

    Raise Inconclusive, which ends the episode unscored, if the model cannot be set up. One cause is
    a missing API key.
    """
    endpoint = os.environ.get("COWORLD_LLM_ENDPOINT")
    try:
        model_config = _model_config(config, endpoint)
        # The SDK takes a second to load, and pings must be answered meanwhile.
        await asyncio.to_thread(import_module, model_config.adapter.sdk.name)
        headers = {"X-Coworld-Player-Slot": "0"} if endpoint else None
        return ClockedModel(Client(model_config, headers), config.limits)
    except InputError as error:
        raise Inconclusive(f"no model can be asked: {error}, or COWORLD_LLM_ENDPOINT") from None


def _model_config(config: GameConfig, endpoint: str | None) -> ModelConfig:
    """Return the settings for calling the model that `config` names.

    `endpoint` is the address of the proxy through which Softmax's Coworld platform forwards
    requests. If it is None, requests go straight to the model's provider.
    """
    name = config.model
    is_claude = name.startswith("anthropic/")
    make_config = partial(ModelConfig, max_tokens=config.max_output_tokens)
    if not endpoint:
        # The platform writes a Claude version with a dot, and Anthropic with a hyphen.
        return make_config(name.replace(".", "-") if is_claude else name)
    if is_claude:
        return make_config(f"anthropic/{name}", base_url=endpoint)
    return make_config(f"openai/{name}", base_url=f"{endpoint.rstrip('/')}/v1")
