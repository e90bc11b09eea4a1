"""This module reads a chat message and its stop reason, which most providers spell much alike."""

from collections.abc import Mapping
from typing import Any

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.adapters.adapter import Completion, Counts, name_or_none
from sokoban_ladder.models.saved.token_counts import counts_in

SHAPES = "it must be text or a list of chat messages, or a provider's response, message or output"

# vLLM's own `stop_reason` is a token or a string, so `finish_reason` comes before it.
_REASONS = (
    "finish_reason",
    "finishReason",
    "stop_reason",
    "stopReason",
    "done_reason",
    "stop_type",
)
_STOP_TYPES = {"limit": "length", "word": "stop"}  # llama.cpp's
_OTHER_SPEAKERS = ("human", "system", "tool")  # LangChain's types of message
_TEXT_PARTS = ("text", "output_text")
_OTHER_PARTS = (
    "thinking",
    "redacted_thinking",
    "reasoning",
    "reasoning_text",
    "reasoning_content",
    "tool_use",
    "tool_call",
)
_BEDROCK_PARTS = ("text", "reasoningContent", "toolUse")


def unknown_shape(saved: object) -> str:
    """Return the error message for a model's saved answer whose format is not recognised."""
    return f"{SHAPES}; not {saved!r:.80}"


def read_message(message: Json, around: Json) -> Completion:
    """Return a chat message as a `Completion`, with its text, stop reason and token counts.

    The stop reason, token counts, model name and id are read from the JSON object `around`. That is
    usually the response that contains the message, but may be the message itself.
    """
    thinking = message.get("thinking")
    thoughts = [thinking] if isinstance(thinking, str) else []
    if isinstance(content := message.get("content"), list):
        for part in content:
            if not is_part(part):
                raise InputError(unknown_shape(part))
        thoughts += map(_thought_in, content)
        parts = [part for part in content if part.get("type", "text") in _TEXT_PARTS]
        message = message | {"content": [{"text": part.get("text")} for part in parts]}
    elif not message.keys() & {"content", "role"}:
        raise InputError(unknown_shape(message))
    # A null `finish_reason` says that the answer had not ended.
    reason = stop_reason_in(around) or (None if "finish_reason" in around else "stop")
    choice = around | {"message": message, "finish_reason": reason}
    completion = ADAPTERS["openai"].read({"choices": [choice]})
    return completion._replace(
        thinking=completion.thinking or "".join(thoughts),
        counts=counts_in(around.get("usage")) or Counts(),
        model=name_or_none(around.get("model")),
        response_id=name_or_none(around.get("id")),
    )


def stop_reason_in(fields: Mapping[str, Any]) -> str | None:
    """Return the reason why the model stopped writing, from a response's or message's `fields`.

    Providers use different keys for it, such as `finish_reason`, and each key is tried. Return None
    if no reason is given.
    """
    match fields:
        case {"response_metadata": dict(metadata)}:  # LangChain's
            return stop_reason_in(metadata)
        case {"incomplete_details": {"reason": str(reason)}}:
            return reason
    for name in _REASONS:
        if isinstance(stated_reason := fields.get(name), str):
            return _STOP_TYPES.get(stated_reason, stated_reason)
    return None


def is_assistants(message: Json) -> bool:
    """Return whether a chat message was written by the model. One with no role counts as such."""
    match message:
        case {"lc": _, "kwargs": dict(inner)} | {"type": _, "data": dict(inner)}:  # LangChain's
            return is_assistants({"type": message.get("type")} | inner)
        case {"role": role} if role:
            return role in ("assistant", "model")
    is_message = "content" in message and message.get("type") != "reasoning"
    return is_message and message.get("type") not in _OTHER_SPEAKERS


def is_output_item(item: Json) -> bool:
    """Return whether `item` is an element of the `output` list of OpenAI's Responses API.

    Such an element may have the type "message", as Anthropic's messages do. The two are told apart
    by their other fields.
    """
    kind = str(item.get("type"))
    if kind != "message":
        return kind.endswith("_call") or (kind == "reasoning" and "text" not in item)
    parts = item.get("content")
    return (
        isinstance(parts, list)
        and all(
            isinstance(part, Mapping) and part.get("type") in ("output_text", "refusal")
            for part in parts
        )
        and "stop_reason" not in item
    )


def is_part(part: object) -> bool:
    """Return whether `part` is one block, such as a piece of text, of a chat message's content."""
    if not isinstance(part, Mapping) or "role" in part:
        return False
    if "type" in part:
        return part["type"] in (*_TEXT_PARTS, *_OTHER_PARTS)
    return len(part) == 1 and next(iter(part)) in _BEDROCK_PARTS


def _thought_in(part: Json) -> str:
    """Return the thinking in one block of a message's content, or "" if it has none."""
    match part:
        case {"thinking": str(text)} | {"reasoning": str(text)}:
            return text
        case {"reasoningContent": {"reasoningText": {"text": str(text)}}}:
            return text
    return ""
