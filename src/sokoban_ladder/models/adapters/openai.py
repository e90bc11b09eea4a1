"""What OpenAI's two protocols share: the SDK, the settings, events, and token counts."""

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
    sdk = Sdk("openai", "AsyncOpenAI", "https://api.openai.com/v1", wants_v1=True)
    efforts: tuple[str, ...] = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    max_temperature = 2.0
    timeout = 3600.0  # a model that hides its thinking may send nothing until that is over


async def events_of(response: "Response") -> AsyncGenerator[Json | None, None]:
    """A stream's events, and None for its closing mark.

    The SDK's reader hides that mark, and every reader skips llama.cpp's `error:` lines.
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
    """The library's own lines also end at characters that JSON text may hold, such as U+2028."""
    newlines, begun = IncrementalNewlineDecoder(None, translate=True), list[str]()
    async for text in response.aiter_text():
        *ends, rest = newlines.decode(text).split("\n")
        for end in ends:
            yield "".join(begun) + end
            begun.clear()
        begun.append(rest)


class _Details(BaseModel):
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


def _either(*names: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*names))


class UsageBody(ReportedCost):
    """A body's `usage`, under either protocol's names."""

    input: int | None = _either("prompt_tokens", "input_tokens")
    output: int | None = _either("completion_tokens", "output_tokens")
    input_details: _Details | None = _either("prompt_tokens_details", "input_tokens_details")
    output_details: _Details | None = _either("completion_tokens_details", "output_tokens_details")
    reasoning_tokens: int | None = None  # SGLang's place for them
    total_tokens: int | None = None

    def counts(self, service_tier: str | None) -> Counts:
        """Return the counts. Where a server's own total disagrees with its parts, it decides.

        Some servers count thinking only in the total, or apart from the output.
        """
        taken, given, cache = self.input or 0, self.output or 0, self.input_details or _Details()
        thought = (self.output_details or _Details()).reasoning_tokens
        thought = self.reasoning_tokens if thought is None else thought
        output = given
        if self.total_tokens:
            output = max(given, self.total_tokens - taken)
        elif thought and thought > given:
            output += thought
        if not thought and taken and given and output > given:
            thought = output - given
        return Counts(
            input=taken,
            output=output,
            thinking=thought and min(thought, output),
            cache_read=cache.cached_tokens or 0,
            cache_write=cache.cache_write_tokens or 0,
            service_tier=service_tier,
            dollars=self.dollars,
        )
