"""This module is the adapter for OpenAI's Responses API."""

from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters.adapter import Completion, Sampling, messages_of, name_or_none
from sokoban_ladder.models.adapters.openai import OpenAIProtocol, UsageBody, events_of
from sokoban_ladder.models.exchange import Image, Request

if TYPE_CHECKING:
    from httpx2 import Response

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(OpenAIProtocol):
    """This adapter writes the requests and reads the responses of OpenAI's Responses API."""

    path = "/responses"

    def body(self, sampling: Sampling, request: Request) -> Json:
        return {
            "model": sampling.name,
            "temperature": sampling.temperature,
            "max_output_tokens": sampling.max_tokens,
            "reasoning": {"effort": sampling.effort} if sampling.effort else None,
            "stream": True,
            "store": False,  # by default the provider would keep the prompt
            "instructions": request.system,
            "input": messages_of(request, text_type="input_text", image=_image),
        }

    def stream(self, response: "Response", client: Any) -> "_Stream":
        return _Stream(response)

    def read(self, body: Any) -> Completion:
        response = _Response.model_validate(body)
        items = response.output or []
        answers = [item for item in items if item.type == "message" and not item.is_thinking]
        answer_parts = [part for item in answers for part in item.content or ()]
        thoughts = (item.content or item.summary or () for item in items if item.is_thinking)
        calls = [item for item in items if item.type.endswith("_call")]
        incomplete = response.incomplete_details or _Incomplete()
        return Completion(
            text="".join(part.text or "" for part in answer_parts),
            thinking="".join(part.text or "" for parts in thoughts for part in parts),
            refusal="".join(part.refusal or "" for part in answer_parts),
            tool_calls="\n".join(
                f"{call.name or call.type}({call.arguments or ''})" for call in calls
            ),
            stop_reason=incomplete.reason or response.status,
            counts=(response.usage or UsageBody()).counts(response.service_tier),
            error=response.error,
            model=name_or_none(response.model),
        )


def _image(image: Image) -> Json:
    return {"type": "input_image", "image_url": image.url, "detail": "auto"}


class _Stream:
    """A `_Stream` reads a streamed response of OpenAI's Responses API into one JSON body.

    The stream's last event normally holds the whole response. The earlier events are used only if
    that event never comes, or has no output.
    """

    def __init__(self, response: "Response") -> None:
        self._response = response
        self._whole: Json = {}
        self._items: list[Json] = []
        self._pieces: dict[str, list[str]] = {"message": [], "reasoning": []}
        self.stopped = self.counted = False

    async def events(self) -> AsyncGenerator[None, None]:
        async for event in events_of(self._response):
            match event:
                case {"type": kind, "response": dict(whole)} if kind in _LAST_EVENTS:
                    self._whole = whole
                    self.stopped = self.counted = True
                case {"type": "response.output_item.done", "item": dict(item)}:
                    self._items.append(item)
                case {"type": str(kind), "delta": str(piece)}:
                    self._pieces["reasoning" if "reasoning" in kind else "message"].append(piece)
                case {"error": dict(error)} | ({"type": "error"} as error) if not self.stopped:
                    self._whole = {"error": error}
            yield

    def body(self) -> Json:
        pieces = [
            {"type": kind, "content": [{"text": "".join(texts)}]}
            for kind, texts in self._pieces.items()
            if texts
        ]
        finished_items = self._items if self.stopped else []
        output = self._whole.get("output") or finished_items or pieces
        return self._whole | {"output": output}


class _Part(BaseModel):
    text: str | None = None
    refusal: str | None = None


class _Item(BaseModel):
    type: str = "message"
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    name: str | None = None
    arguments: Any = None
    phase: str | None = None

    @property
    def is_thinking(self) -> bool:
        """Return whether this item of a response's output is thinking, not the final reply.

        Reasoning items are thinking. So are messages in the "commentary" phase, since they may hold
        only a draft.
        """
        return self.type == "reasoning" or self.phase == "commentary"


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    output: list[_Item] | None = None
    usage: UsageBody | None = None
    service_tier: str | None = None
    model: Any = None
    error: Any = None
