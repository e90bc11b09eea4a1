"""This module is the adapter for Anthropic's Messages API."""

import json
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters.adapter import (
    Completion,
    Counts,
    ReportedCost,
    Sampling,
    Sdk,
    messages_of,
    name_or_none,
)
from sokoban_ladder.models.adapters.claude import claude_named, thinking_fields
from sokoban_ladder.models.exchange import Image, Request

if TYPE_CHECKING:
    from httpx2 import Response


class AnthropicMessages:
    """This adapter writes the requests and reads the responses of Anthropic's Messages API."""

    sdk = Sdk(
        name="anthropic", client="AsyncAnthropic", home="https://api.anthropic.com", wants_v1=False
    )
    path = "/v1/messages"
    efforts: tuple[str, ...] = ("none", "low", "medium", "high", "xhigh", "max")
    max_temperature = 1.0
    timeout = 600.0  # it sends pings while the model thinks

    def body(self, sampling: Sampling, request: Request) -> Json:
        # This API refuses a request that has no limit.
        limit = sampling.max_tokens or claude_named(sampling.name).max_tokens
        thinking = thinking_fields(
            sampling.name,
            effort=sampling.effort,
            max_tokens=limit,
            temperature=sampling.temperature,
        )
        return {
            "model": sampling.name,
            "temperature": sampling.temperature,
            "max_tokens": limit,
            **thinking,
            "stream": True,
            "system": request.system,
            "messages": messages_of(request, text_type="text", image=_image),
        }

    def stream(self, response: "Response", client: Any) -> "_Stream":
        return _Stream(response, client)

    def read(self, body: Any) -> Completion:
        message = _Message.model_validate(body)
        blocks = message.content or []
        if isinstance(blocks, str):
            blocks = [_Block(text=blocks)]
        refusal = ""
        if message.stop_reason == "refusal" and message.stop_details:
            refusal = message.stop_details.explanation or ""
        calls = [block for block in blocks if block.type == "tool_use"]
        return Completion(
            text="".join(block.text or "" for block in blocks if block.type == "text"),
            thinking="".join(block.thinking or "" for block in blocks),
            refusal=refusal,
            tool_calls="\n".join(f"{call.name}({json.dumps(call.input)})" for call in calls),
            stop_reason=message.stop_reason,
            counts=(message.usage or _Usage()).counts(),
            error=message.error,
            model=name_or_none(message.model),
        )


def _image(image: Image) -> Json:
    source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
    return {"type": "image", "source": source}


class _Stream:
    """A `_Stream` joins the events of a streamed Anthropic response into one JSON body.

    The SDK assembles the message. This class tracks the token usage and any error separately.
    """

    def __init__(self, response: "Response", client: Any) -> None:
        from anthropic import AsyncMessageStream, AsyncStream, not_given
        from anthropic.types import RawMessageStreamEvent

        event_type: Any = RawMessageStreamEvent
        raw = AsyncStream(cast_to=event_type, response=response, client=client)
        self._joined: AsyncMessageStream[Any] = AsyncMessageStream(raw, not_given)
        self._usage: Json | None = None  # the SDK would drop a gateway's `cost`
        self._error: Any = None
        self.stopped = self.counted = False

    async def events(self) -> AsyncGenerator[None, None]:
        from anthropic import APIStatusError

        try:
            async for event in self._joined:
                if event.type == "message_start":
                    self._usage = event.message.to_dict(warnings=False).get("usage") or {}  # type: ignore[assignment]
                elif event.type == "message_delta" and self._usage is not None:
                    totals = event.usage.to_dict(warnings=False)
                    self._usage |= {name: value for name, value in totals.items() if value}
                    self.stopped = self.counted = bool(event.delta.stop_reason)
                yield
        except APIStatusError as error:
            self._error = error.body

    def body(self) -> Json:
        error_field = {"error": self._error} if self._error and not self.stopped else {}
        if self._usage is None:  # the message has not started
            return error_field
        message = self._joined.current_message_snapshot
        return message.to_dict(warnings=False) | {"usage": self._usage} | error_field


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: str | None = None
    name: str | None = None
    input: Any = None


class _Details(BaseModel):
    """A `_Details` holds the fields that we read from the nested objects of an Anthropic message.

    One class serves for all of them, such as `output_tokens_details` and `cache_creation`.
    """

    thinking_tokens: int | None = None
    ephemeral_1h_input_tokens: int | None = None
    explanation: str | None = None


class _Usage(ReportedCost):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_creation: _Details | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    output_tokens_details: _Details | None = None
    service_tier: str | None = None
    speed: str | None = None

    def counts(self) -> Counts:
        """Return the token counts, with cache reads and writes included in the input.

        Anthropic reports those cached tokens separately from its `input_tokens`.
        """
        read = self.cache_read_input_tokens or 0
        written = self.cache_creation_input_tokens or 0
        return Counts(
            input=(self.input_tokens or 0) + read + written,
            output=self.output_tokens or 0,
            thinking=(self.output_tokens_details or _Details()).thinking_tokens,
            cache_read=read,
            cache_write=written,
            cache_write_1h=(self.cache_creation or _Details()).ephemeral_1h_input_tokens or 0,
            service_tier=self.service_tier,
            speed=self.speed,
            dollars=self.dollars,
        )


class _Message(BaseModel):
    content: str | list[_Block] | None = None
    stop_reason: str | None = None
    stop_details: _Details | None = None
    usage: _Usage | None = None
    model: Any = None
    error: Any = None
