"""This module holds what OpenAI's two APIs share: the SDK, settings, events and token counts."""

import json
from collections.abc import AsyncGenerator
from io import IncrementalNewlineDecoder
from typing import TYPE_CHECKING, Any

from pydantic import AliasChoices, BaseModel, Field

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters.adapter import Counts, ReportedCost, Sdk

if TYPE_CHECKING:
    from httpx2 import Response


class OpenAIProtocol:
    """This is the base class of the adapters for OpenAI's Chat Completions and Responses APIs.

    It names the SDK that both use, and the values that their settings may take.
    """

    sdk = Sdk(name="openai", client="AsyncOpenAI", home="https://api.openai.com/v1", wants_v1=True)
    efforts: tuple[str, ...] = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    max_temperature = 2.0
    timeout = 3600.0  # a model that hides its thinking may send nothing until that is over


async def events_of(response: "Response") -> AsyncGenerator[Json | None, None]:
    """Yield each event of a streamed `response` as JSON, and None for the final `[DONE]` event.

    The OpenAI SDK's stream reader is not used. It hides `[DONE]`, and it skips the `error:` lines
    that a llama.cpp server sends.
    """
    data: list[str] = []
    async for line in _lines_of(response):
        field, _, value = line.partition(":")
        if field == "error":
            yield {"error": json.loads(value)}
        elif field == "data":
            data.append(value)
        elif not line and (event := "\n".join(data).strip()):
            yield None if event.startswith("[DONE]") else json.loads(event)
            data.clear()


async def _lines_of(response: "Response") -> AsyncGenerator[str, None]:
    """Yield the lines of a response, split only at carriage returns and line feeds.

    The HTTP library's own lines also end at characters that JSON text may hold, such as U+2028.
    """
    newlines = IncrementalNewlineDecoder(None, translate=True)
    unfinished_line: list[str] = []
    async for text in response.aiter_text():
        *line_ends, rest = newlines.decode(text).split("\n")
        for line_end in line_ends:
            yield "".join(unfinished_line) + line_end
            unfinished_line.clear()
        unfinished_line.append(rest)


class _Details(BaseModel):
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


def _either(*names: str) -> Any:
    """Return an optional pydantic field whose key in the data may be any of `names`.

    If several are present, the one that comes first in `names` is used.
    """
    return Field(None, validation_alias=AliasChoices(*names))


class UsageBody(ReportedCost):
    """A `UsageBody` is the `usage` of a response from either of OpenAI's APIs."""

    input: int | None = _either("prompt_tokens", "input_tokens")
    output: int | None = _either("completion_tokens", "output_tokens")
    input_details: _Details | None = _either("prompt_tokens_details", "input_tokens_details")
    output_details: _Details | None = _either("completion_tokens_details", "output_tokens_details")
    reasoning_tokens: int | None = None  # SGLang's place for them
    total_tokens: int | None = None

    def counts(self, service_tier: str | None) -> Counts:
        """Return the token counts, with the thinking tokens included in the output.

        Some servers leave thinking out of their output count, and report it separately or only in
        `total_tokens`. So if that total exceeds input plus output, the excess counts as output.
        """
        input_tokens = self.input or 0
        stated_output = self.output or 0
        thinking = (self.output_details or _Details()).reasoning_tokens
        if thinking is None:
            thinking = self.reasoning_tokens

        output_tokens = stated_output
        if self.total_tokens:
            output_tokens = max(stated_output, self.total_tokens - input_tokens)
        elif thinking and thinking > stated_output:
            output_tokens += thinking

        if thinking:
            thinking = min(thinking, output_tokens)
        elif input_tokens and stated_output and output_tokens > stated_output:
            thinking = min(output_tokens - stated_output, output_tokens)

        cache = self.input_details or _Details()
        return Counts(
            input=input_tokens,
            output=output_tokens,
            thinking=thinking,
            cache_read=cache.cached_tokens or 0,
            cache_write=cache.cache_write_tokens or 0,
            service_tier=service_tier,
            dollars=self.dollars,
        )
