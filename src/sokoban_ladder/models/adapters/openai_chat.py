"""OpenAI's Chat Completions API, which most other servers speak too."""

from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters.adapter import Completion, Sampling, messages_of, name_or_none
from sokoban_ladder.models.adapters.openai import OpenAIProtocol, UsageBody, events_of
from sokoban_ladder.models.exchange import Image, Request

if TYPE_CHECKING:
    from httpx2 import Response

# A gateway may pass these on as a plain stop.
_NATIVE_STOPS = ("abort", "error", "insufficient_system_resource", "network_error", "repetition")
_JOINED = ("content", "refusal", "reasoning", "reasoning_content", "tool_calls", "function_call")


class OpenAIChat(OpenAIProtocol):
    path = "/chat/completions"

    def body(self, sampling: Sampling, request: Request) -> Json:
        # OpenAI's reasoning models refuse `max_tokens`; many other servers know no other name.
        is_official = sampling.host.endswith((".openai.com", ".azure.com"))
        return {
            "model": sampling.name,
            "temperature": sampling.temperature,
            "max_completion_tokens" if is_official else "max_tokens": sampling.max_tokens,
            "reasoning_effort": sampling.effort,
            "stream": True,
            "stream_options": {"include_usage": True},
            "messages": chat_messages(request),
        }

    def stream(self, response: "Response", client: Any) -> "_Stream":
        return _Stream(response)

    def read(self, body: Any) -> Completion:
        whole = _Body.model_validate(body)
        choice = (whole.choices or [_Choice()])[0]
        message, native = choice.message or _Message(), choice.native_finish_reason
        content = message.content or ""
        blocks = [_Block(text=content)] if isinstance(content, str) else content
        thoughts = [message.reasoning_content or message.reasoning, *(it.thought for it in blocks)]
        calls = [*(it.function for it in message.tool_calls or ()), message.function_call]
        return Completion(
            text="".join(it.text or "" for it in blocks if it.type == "text"),
            thinking="".join(map(str, filter(None, thoughts))),
            refusal=message.refusal or "",
            tool_calls="\n".join(f"{it.name}({it.arguments or ''})" for it in calls if it),
            stop_reason=native if native in _NATIVE_STOPS else choice.finish_reason,
            counts=(whole.usage or UsageBody()).counts(whole.service_tier),
            error=whole.error or choice.error,
            model=name_or_none(whole.model),
        )


def chat_messages(request: Request) -> list[Json]:
    return [{"role": "system", "content": request.system}, *messages_of(request, "text", _image)]


def _image(image: Image) -> Json:
    return {"type": "image_url", "image_url": {"url": image.url}}


class _Stream:
    """The SDK joins the message. It would lose the fields around it that other servers send."""

    def __init__(self, response: "Response") -> None:
        from openai.lib.streaming.chat import ChatCompletionStreamState

        self._response, self._joined = response, ChatCompletionStreamState[Any]()
        self._whole: Json = {}
        self._choice: Json = {}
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
        choices = chunk.pop("choices", None) or ()
        self._whole |= {name: it for name, it in chunk.items() if it}
        for choice in (it for it in choices if not it.get("index")):
            delta = choice.pop("delta", None) or {}
            self._choice |= {name: it for name, it in choice.items() if it}
            self._join({name: delta[name] for name in _JOINED if delta.get(name)})
        self.stopped |= "finish_reason" in self._choice or "error" in self._whole
        self.counted |= self.stopped and bool(chunk.get("usage"))

    def _join(self, delta: Json) -> None:
        from openai.types.chat import ChatCompletionChunk

        if isinstance(blocks := delta.get("content"), list):  # Mistral's, with its thinking
            parts = [_Block.model_validate(it) for it in blocks]
            delta["content"] = "".join(it.text or "" for it in parts)
            delta["reasoning"] = "".join(it.thought for it in parts)
        for place, call in enumerate(delta.get("tool_calls", ())):
            call.setdefault("index", place)  # Gemini sends none
        chunk: Json = {"choices": [{"index": 0, "delta": delta}]}
        self._joined.handle_chunk(ChatCompletionChunk.model_construct(**chunk))

    def body(self) -> Json:
        message = self._joined.current_completion_snapshot.choices[0].message
        choice = self._choice | {"message": message.to_dict(warnings=False, exclude_none=True)}
        return self._whole | {"object": "chat.completion", "choices": [choice]}


class _Block(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: "str | list[_Block] | None" = None

    @property
    def thought(self) -> str:
        if isinstance(self.thinking, list):
            return "".join(it.text or "" for it in self.thinking)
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
