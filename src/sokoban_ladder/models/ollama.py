"""This module finds the size of an Ollama server's context, which its answers do not mention."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from sokoban_ladder.models.exchange import Answer, DroppedError, Model, Request
from sokoban_ladder.models.token_limits import within_context

_MOST_TRIES = 3  # a look-up may find Ollama without the model, or get no response
_LEAST_OF_AN_ESTIMATE = 0.5  # a large vocabulary needs about 0.6 of the tokens that we estimate


class _LoadedModel(BaseModel):
    name: str = ""
    context_length: int | None = None


class _Processes(BaseModel):
    """A `_Processes` is the response of Ollama's `/api/ps`, which lists the loaded models."""

    models: list[_LoadedModel]


class ContextChecked:
    """This wrapper marks an answer as cut off if it overflowed an Ollama server's context window.

    It asks the server for the window's size after the first answer, since the model called `name`
    is loaded by then. `get` fetches a URL and returns its JSON or None, or raises OSError if there
    is no response. Answers from other kinds of server pass unchanged.
    """

    def __init__(
        self, model: Model, name: str, base_url: str, get: Callable[[str], Awaitable[Any]]
    ) -> None:
        self._model = model
        self._get = get
        self._address = base_url.rstrip("/").removesuffix("/v1") + "/api/ps"
        self._name = _full_name(name)
        self._tries_left = _MOST_TRIES
        self._context: int | None = None
        self._asking = asyncio.Lock()

    async def ask(self, request: Request) -> Answer:
        answer = await self._model.ask(request)
        try:
            context = await self._find_context()
        except asyncio.CancelledError:
            raise DroppedError(answer) from None
        prompt_tokens = round(_LEAST_OF_AN_ESTIMATE * request.estimated_tokens)
        return within_context(answer, context=context, prompt_tokens=prompt_tokens)

    async def _find_context(self) -> int | None:
        """Return the size of the model's context window in tokens, as Ollama reports it.

        Return None if the server is not Ollama, or does not say.
        """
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
                matching = (model for model in running if _full_name(model.name) == self._name)
                self._context = next((model.context_length for model in matching), None)
            return self._context


def _full_name(name: str) -> str:
    """Return an Ollama model's name in a standard form, so that two names can be compared.

    For example, "library/Llama3" becomes "llama3:latest".
    """
    name = name.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"
