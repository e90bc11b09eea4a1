"""An answer that someone else got and saved: a whole response, its message, or its output.

Each shape is made into a response, so that the adapters read it as they read a live one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.records import Json, first_problem
from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.adapters.base import Completion

_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "stop_type")
_STOP_TYPES = {"limit": "length", "word": "stop"}  # llama.cpp's
_ROLES = {"ai": "assistant", "human": "user", "system": "system", "tool": "tool"}  # LangChain's
_SHORTEST_ECHO = 40
_TEXT_PARTS = ("text", "output_text")
_OTHER_PARTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "tool_use")
_BEDROCK_PARTS = ("text", "reasoningContent", "toolUse")
_SHAPES = "it is text or a list of chat messages, or a provider's response, message or output"


def completion_in(saved: object) -> Completion:
    """Raises InputError for a shape that we do not know. One with no stop reason is whole."""
    try:
        return _completion_in(saved)
    except ValidationError as error:
        raise InputError(f"{_SHAPES}; {first_problem(error)}") from None


def stop_reason_in(fields: Mapping[str, Any]) -> str | None:
    """vLLM's own `stop_reason` is a token or a string, so it counts only with no other."""
    if isinstance(metadata := fields.get("response_metadata"), Mapping):
        details = metadata.get("incomplete_details")
        return (details and details.get("reason")) or stop_reason_in(metadata)
    reason = next((fields[name] for name in _REASONS if isinstance(fields.get(name), str)), None)
    return reason and _STOP_TYPES.get(reason, reason)


def without_echo(text: str, prompt: object) -> str:
    """A local model's text may begin with its prompt, whose example is no answer of the model's."""
    match prompt:
        case str(asked) | [*_, {"role": "user", "content": str(asked)}]:
            if len(asked) >= _SHORTEST_ECHO and (at := text.find(asked)) >= 0:
                return text[at + len(asked) :]
    return text


def _completion_in(saved: object) -> Completion:
    if isinstance(saved, str):
        return Completion(saved, stop_reason="stop")
    if isinstance(saved := _plain(saved), Mapping):
        return _of_object(dict(saved))
    if isinstance(saved, Sequence) and saved:
        items = [*map(_plain, saved)]
        if all(isinstance(item, Mapping) for item in items):
            return _of_list([*map(dict, items)])
    raise _unknown(saved)


def _plain(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if isinstance(value, BaseModel) else value


def _of_object(fields: Json) -> Completion:
    match fields:
        case {"choices": [_, _, *_]}:
            raise InputError("it has several choices; give each as a reply of its own")
        case {"choices": [{"text": str(text)} as choice]} if "message" not in choice:
            return _of_object(fields | {"choices": [{**choice, "message": {"content": text}}]})
        case {"choices": [] | [{"message": _}] | [{"error": _}]}:
            return ADAPTERS["openai"].read(fields)
        case {"output": list()}:
            return ADAPTERS["openai-responses"].read(fields)
        case {"error": error} if error:
            return Completion(error=error)
        case {"type": "message", "stop_reason": _, "content": list()}:
            return ADAPTERS["anthropic"].read(fields)
        case {"message": dict(message)} | {"output": {"message": dict(message)}}:
            return _of_message(message, fields)
        case {"text": str(text), "finish_reason": _} | {"response": str(text), "done": True}:
            return _of_message({"content": text}, fields)
        case {"generated_text": str() | list() as generated}:
            details = fields.get("details")
            reason = stop_reason_in(details if isinstance(details, dict) else fields)
            return _completion_in(generated)._replace(stop_reason=reason or "stop")
        case {"role": _} | {"content": _}:
            return _of_list([fields])
    raise _unknown(fields)


def _of_list(items: list[Json]) -> Completion:
    if all(map(_is_output_item, items)):
        is_cut = any(item.get("status") in ("incomplete", "in_progress") for item in items)
        return _of_object({"output": items, "status": "incomplete" if is_cut else "completed"})
    if all(map(_is_part, items)):
        return _of_message({"content": items}, {})
    if not any("role" in item or "content" in item for item in items):
        return _of_object(items[0] if len(items) == 1 else {"choices": items})
    answers = [item for item in items if _role_of(item) == "assistant"]
    if not answers:
        raise InputError("none of its messages is the assistant's")
    last = answers[-1]
    if not last.keys() & {"content", "tool_calls", "refusal", "reasoning_content", "thinking"}:
        raise _unknown(last)
    return _of_message(last, last)


def _role_of(message: Json) -> object:
    return message.get("role") or _ROLES.get(str(message.get("type")), "assistant")


def _is_output_item(item: Json) -> bool:
    """Whether it is of the Responses API. Anthropic's messages have the same type."""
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


def _is_part(part: object) -> bool:
    if not isinstance(part, Mapping) or "role" in part:
        return False
    if "type" in part:
        return part["type"] in (*_TEXT_PARTS, *_OTHER_PARTS)
    return len(part) == 1 and next(iter(part)) in _BEDROCK_PARTS


def _of_message(message: Json, around: Json) -> Completion:
    """A chat message of any provider, with the stop reason that stands around it."""
    if isinstance(content := message.get("content"), list):
        if not all(map(_is_part, content)):
            raise _unknown(next(part for part in content if not _is_part(part)))
        parts = [part for part in content if part.get("type", "text") in _TEXT_PARTS]
        message = message | {"content": [{"text": part.get("text")} for part in parts]}
    elif not message.keys() & {"content", "role"}:
        raise _unknown(message)
    reason = stop_reason_in(around) or (None if "finish_reason" in around else "stop")
    choice = around | {"message": message, "finish_reason": reason}
    return ADAPTERS["openai"].read({"choices": [choice]})


def _unknown(saved: object) -> InputError:
    return InputError(f"{_SHAPES}; not {saved!r:.80}")
