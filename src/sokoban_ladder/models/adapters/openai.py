"""What OpenAI's two protocols share: the SDK, the settings, events, and token counts."""

import json
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import AliasChoices, BaseModel, Field

from sokoban_ladder.common.records import Json
from sokoban_ladder.models.adapters.base import Counts, ReportedCost, Sdk

if TYPE_CHECKING:
    from httpx2 import Response


class OpenAIProtocol:
    sdk = Sdk("openai", "AsyncOpenAI", "https://api.openai.com/v1", wants_v1=True)
    efforts: tuple[str, ...] = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    max_temperature = 2.0
    timeout = 3600.0  # a model that hides its thinking may send nothing until that is over


async def events_of(response: "Response") -> AsyncGenerator[Json | None, None]:
    """A stream's events, and None for its closing mark, which the SDK's own reader hides."""
    from httpx2 import EventSource

    async for event in EventSource(response, max_event_size=None):
        if event.data.startswith("[DONE]"):
            yield None
        elif event.data:
            yield json.loads(event.data)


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
        """Some servers count thinking only in the total, or apart from the output."""
        taken, given, cache = self.input or 0, self.output or 0, self.input_details or _Details()
        thought = (self.output_details or _Details()).reasoning_tokens
        thought = self.reasoning_tokens if thought is None else thought
        if thought and thought > given:
            given += thought
        unlisted = max(0, (self.total_tokens or 0) - taken - given)
        return Counts(
            input=taken,
            output=given + unlisted,
            thinking=thought or (taken and given and unlisted) or thought,
            cache_read=cache.cached_tokens or 0,
            cache_write=cache.cache_write_tokens or 0,
            service_tier=service_tier,
            dollars=self.dollars,
        )
