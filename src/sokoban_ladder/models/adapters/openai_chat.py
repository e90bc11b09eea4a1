"""This module is the adapter for OpenAI's Chat Completions API, which most servers offer too."""

from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters.adapter import Completion, Sampling, messages_of, name_or_none
from sokoban_ladder.models.adapters.openai import OpenAIProtocol, UsageBody, events_of
from sokoban_ladder.models.exchange import Image, Request

if TYPE_CHECKING:
    from httpx2 import Response

# A gateway may report these reasons of the model's own provider as a plain stop.
_NATIVE_STOPS = ("abort", "error", "insufficient_system_resource", "network_error", "repetition")
# These fields of a message arrive in pieces.
_JOINED = ("content", "refusal", "reasoning", "reasoning_content", "tool_calls", "function_call")


class OpenAIChat(OpenAIProtocol):
    """This adapter writes the requests and reads the responses of the Chat Completions API."""

    path = "/chat/completions"

    def body(self, sampling: Sampling, request: Request) -> Json:
        # OpenAI's reasoning models refuse `max_tokens`; many other servers know no other name.
        is_official = sampling.host.endswith((".openai.com", ".azure.com"))
        limit_field = "max_completion_tokens" if is_official else "max_tokens"
        return {
            "model": sampling.name,
            "temperature": sampling.temperature,
            limit_field: sampling.max_tokens,
            "reasoning_effort": sampling.effort,
            "stream": True,
            "stream_options": {"include_usage": True},
            "messages": chat_messages(request),
        }

    def stream(self, response: "Response", client: Any) -> "_Stream":
        return _Stream(response)

    def read(self, body: Any) -> Completion:
        response = _Body.model_validate(body)
        choice = response.choices[0] if response.choices else _Choice()
        message = choice.message or _Message()
        content = message.content or ""
        blocks = [_Block(text=content)] if isinstance(content, str) else content
        thoughts = [message.reasoning_content or message.reasoning]
        thoughts += [block.thought for block in blocks]
        calls = [call.function for call in message.tool_calls or ()]
        calls.append(message.function_call)
        native_reason = choice.native_finish_reason
        return Completion(
            text="".join(block.text or "" for block in blocks if block.type == "text"),
            thinking="".join(str(thought) for thought in thoughts if thought),
            refusal=message.refusal or "",
            tool_calls="\n".join(f"{call.name}({call.arguments or ''})" for call in calls if call),
            stop_reason=native_reason if native_reason in _NATIVE_STOPS else choice.finish_reason,
            counts=(response.usage or UsageBody()).counts(response.service_tier),
            error=response.error or choice.error,
            model=name_or_none(response.model),
        )


def chat_messages(request: Request) -> list[Json]:
    """Return a request as OpenAI's chat messages, with the system prompt first."""
    system = {"role": "system", "content": request.system}
    return [system, *messages_of(request, text_type="text", image=_image)]


def _image(image: Image) -> Json:
    return {"type": "image_url", "image_url": {"url": image.url}}


class _Stream:
    """A `_Stream` joins the chunks of a streamed chat completion into one JSON body.

    OpenAI's SDK assembles the message. This class collects the fields outside the message, such as
    `usage`, because the SDK would drop fields that only servers other than OpenAI's send.
    """

    def __init__(self, response: "Response") -> None:
        from openai.lib.streaming.chat import ChatCompletionStreamState

        self._response = response
        self._joined = ChatCompletionStreamState[Any]()
        self._body_fields: Json = {}
        self._choice_fields: Json = {}
        self.stopped = self.counted = False
        self._join({"role": "assistant"})

    async def events(self) -> AsyncGenerator[None, None]:
        async for chunk in events_of(self._response):
            if chunk is None:
                self.stopped = self.counted = True
            else:
                self._add(chunk)
            yield

    def _add(self, chunk: Json) -> None:
        """Merge one chunk of a streamed chat completion into the response so far.

        Only the first of the completion's `choices` is read.
        """
        choices = chunk.pop("choices", None) or ()
        self._body_fields |= {name: value for name, value in chunk.items() if value}
        for choice in choices:
            if choice.get("index"):
                continue
            delta = choice.pop("delta", None) or {}
            self._choice_fields |= {name: value for name, value in choice.items() if value}
            self._join({name: delta[name] for name in _JOINED if delta.get(name)})
        if "finish_reason" in self._choice_fields or "error" in self._body_fields:
            self.stopped = True
        if self.stopped and chunk.get("usage"):
            self.counted = True

    def _join(self, delta: Json) -> None:
        """Append `delta`, one streamed piece, to the message that the SDK assembles."""
        from openai.types.chat import ChatCompletionChunk

        if isinstance(blocks := delta.get("content"), list):  # Mistral's, with its thinking
            parts = [_Block.model_validate(block) for block in blocks]
            delta["content"] = "".join(part.text or "" for part in parts)
            delta["reasoning"] = "".join(part.thought for part in parts)
        for index, call in enumerate(delta.get("tool_calls", ())):
            call.setdefault("index", index)  # Gemini sends none
        chunk: Json = {"choices": [{"index": 0, "delta": delta}]}
        self._joined.handle_chunk(ChatCompletionChunk.model_construct(**chunk))

    def body(self) -> Json:
        message = self._joined.current_completion_snapshot.choices[0].message
        choice = self._choice_fields | {
            "message": message.to_dict(warnings=False, exclude_none=True)
        }
        return self._body_fields | {"object": "chat.completion", "choices": [choice]}


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: "str | list[_Block] | None" = None

    @property
    def thought(self) -> str:
        """Return the model's reasoning in this block of a message's content, as one string."""
        if isinstance(self.thinking, list):
            return "".join(block.text or "" for block in self.thinking)
        return self.thinking or ""


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _Call(BaseModel):
    function: _Function | None = None


class _Message(BaseModel):
    content: str | list[_Block] | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    function_call: _Function | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: Any = None
    error: Any = None


class _Body(BaseModel):
    choices: list[_Choice] | None = None
    usage: UsageBody | None = None
    service_tier: str | None = None
    model: Any = None
    error: Any = None
