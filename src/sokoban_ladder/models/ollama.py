"""The context that an Ollama server gives a model, which none of its answers mentions."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from sokoban_ladder.models.model_config import ModelConfig

_MOST_TRIES = 3  # that find Ollama without the model, or get no response


class _Running(BaseModel):
    name: str = ""
    context_length: int | None = None


class _Processes(BaseModel):
    """This is the response of `/api/ps`, which lists the models that are loaded."""

    models: list[_Running]


class ContextProbe:
    """A probe asks a server for its context once a model is loaded, and remembers the response.

    `get` returns the JSON at an address, or None if there is none. It raises OSError on silence.
    """

    def __init__(self, config: ModelConfig, get: Callable[[str], Awaitable[Any]]) -> None:
        self._get = get
        self._address = config.address.rstrip("/").removesuffix("/v1") + "/api/ps"
        self._name = _full_name(config.name)
        self._tries_left = 0 if config.is_official else _MOST_TRIES
        self._context: int | None = None
        self._asking = asyncio.Lock()

    async def context(self) -> int | None:
        """Return the context in tokens, or None if the server is not Ollama or does not say."""
        async with self._asking:
            if self._context or not self._tries_left:
                return self._context
            self._tries_left -= 1
            try:
                running = _Processes.model_validate(await self._get(self._address)).models
            except ValidationError:  # another kind of server
                self._tries_left = 0
            except OSError:
                pass
            else:
                ours = (model for model in running if _full_name(model.name) == self._name)
                self._context = next((model.context_length for model in ours), None)
            return self._context


def _full_name(name: str) -> str:
    """Return a model's name as Ollama means it: with a tag, and without the default namespace."""
    name = name.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"
