"""This package reads the text, stop reason, usage and model of an answer that someone else got.

It is the only code that looks at the shape of such an answer. `providers` has one reader for each
provider, and says how to add another. `messages` and `token_counts` read the parts that several
providers share. This module finds the reader, also for a list of messages or of a response's parts.
`policies.saved_outcome` then decides whether the model answered or its provider failed.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json, first_problem
from sokoban_ladder.models.adapters.adapter import Completion
from sokoban_ladder.models.exchange import Answer
from sokoban_ladder.models.saved.messages import (
    SHAPES,
    is_assistants,
    is_output_item,
    is_part,
    read_message,
    stop_reason_in,
    unknown_shape,
)
from sokoban_ladder.models.saved.providers import READERS, SERVER_READERS
from sokoban_ladder.models.saved.token_counts import counts_in

_SHORTEST_ECHO = 40  # characters; a shorter prompt may occur in an answer by chance
_WORDS_OF_A_MESSAGE = {"content", "tool_calls", "refusal", "reasoning_content", "thinking"}
_SIGNS_OF_A_RESPONSE = {"choices", "output", "usage", "usage_metadata", "usageMetadata"}


class NotAResponseError(InputError):
    """A `NotAResponseError` says that a value given as a model's answer does not look like one.

    The value is in no recognised format. It does not even have a field, such as `choices` or
    `usage`, that would suggest an API's response.
    """


def completion_in(saved: object) -> Completion:
    """Return the text, stop reason and token counts of a model's answer that was saved elsewhere.

    `saved` may be plain text, a provider's response or a whole conversation. Of a conversation, the
    assistant's last message is read. Plain text, or a message with no stop reason, is taken to be
    finished. Raise InputError for a format that is not recognised.
    """
    try:
        return _read(saved)
    except ValidationError as error:
        raise InputError(f"{SHAPES}; {first_problem(error)}") from None


def response_of(answer: Answer) -> Completion:
    """Return what the provider's response in a stored answer says, such as its thinking and model.

    The result is empty if there is no such response. Thinking that an agent stated comes first.
    """
    try:
        completion = completion_in(answer.raw)
    except InputError:
        completion = Completion()
    return completion._replace(thinking=answer.thinking or completion.thinking)


def with_facts_beside(completion: Completion, line: Json) -> Completion:
    """Return `completion`, with a missing stop reason or token usage filled in from `line`.

    `completion` was read from one field of the JSON object `line`, such as a line of a user's file
    of answers. The stop reason and `usage` may be stored in other fields of that object.
    """
    if completion.stop_reason == "stop" and (reason := stop_reason_in(line)):
        completion = completion._replace(stop_reason=reason)
    usage = line.get("usage")
    is_missing = not usage or isinstance(usage, float)  # pandas writes NaN for a missing value
    if is_missing or completion.counts.input or completion.counts.output:
        return completion
    try:
        counts = counts_in(usage)
    except ValidationError as error:
        raise InputError(f'"usage": {first_problem(error)}') from None
    if counts is None:
        raise InputError(
            '"usage" must be a provider\'s, or have "input_tokens" and "output_tokens"'
        )
    return completion._replace(counts=counts)


def without_echo(text: str, prompt: object) -> str:
    """Return the part of a model's output `text` that follows a copy of `prompt`.

    A local model may repeat the prompt before its answer. If it did not, return all of `text`.
    """
    match prompt:
        case str(asked) | [*_, {"role": "user", "content": str(asked)}]:
            if len(asked) >= _SHORTEST_ECHO and (start := text.find(asked)) >= 0:
                return text[start + len(asked) :]
    return text


def refuse_several_turns(saved: object, prompt: object = None) -> None:
    """Raise InputError if `saved` is a conversation in which the model answered more than once.

    The last answer may then have profited from feedback, and its token usage leaves out the earlier
    answers. Assistant messages that are part of `prompt` are examples, and do not count.
    """
    messages = _conversation_in(saved)
    if isinstance(prompt, list) and messages[: len(prompt)] == prompt:
        messages = messages[len(prompt) :]
    turns = sum(map(is_assistants, messages))
    if turns > 1:
        raise InputError(f"it is a conversation of {turns} turns; give one answer to one request")


def is_servers_response(saved: object) -> bool:
    """Return whether `saved`, a model's stored answer, is a whole response from an API server.

    The result is False for plain text, and for a part of a response such as one message.
    """
    return isinstance(saved, dict) and any(read(saved) for read in SERVER_READERS)


def as_json(value: Any) -> Any:
    """Return an SDK's object, or a container that holds some, as plain JSON values."""
    value = _plain(value)
    if isinstance(value, Mapping):
        return {str(name): as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    if hasattr(value, "tolist"):  # a number from NumPy or PyTorch
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"


def _plain(value: Any) -> Any:
    """Return a pydantic model as a JSON object, and any other value as it is."""
    if not isinstance(value, BaseModel):
        return value
    return value.model_dump(mode="json", exclude_none=True, warnings=False, fallback=str)


def _read(saved: object) -> Completion:
    """Parse a model's saved answer, which may be a string, a JSON object or a list of objects."""
    if isinstance(saved, str):
        return Completion(saved, stop_reason="stop")
    saved = _plain(saved)
    if isinstance(saved, Mapping):
        return _read_object(dict(saved))
    if isinstance(saved, Sequence) and saved:
        items = [_plain(item) for item in saved]
        if all(isinstance(item, Mapping) for item in items):
            return _read_list([dict(item) for item in items])
    raise NotAResponseError(unknown_shape(saved))


def _read_by_provider(fields: Json) -> Completion | None:
    """Parse a JSON response by trying each provider's format in turn.

    Return the result for the first format that `fields` matches, or None if it matches none.
    """
    for read in READERS:
        if completion := read(fields):
            return completion
    return None


def _read_object(fields: Json) -> Completion:
    """Parse a model's answer that was saved as the JSON object `fields`.

    The object may be a provider's whole response, a part of one such as a message, or a
    conversation. Raise InputError if its format is not recognised.
    """
    if completion := _read_by_provider(fields):
        return completion
    match fields:
        case {"generated_text": list(messages)}:  # Hugging Face's pipeline, given a chat
            completion = _read(messages)
            return completion._replace(stop_reason=stop_reason_in(fields) or completion.stop_reason)
        case {"messages": list(messages)}:
            return _read(messages)
        case {"message": dict(message)}:  # one choice of a chat completion
            return read_message(message, around=fields)
        case {"text": str(text), "finish_reason": _}:  # one choice of a text completion
            return read_message({"content": text}, around=fields)
        case {"role": _} | {"content": _}:
            return _read_list([fields])
    if fields.keys() & _SIGNS_OF_A_RESPONSE:
        raise InputError(unknown_shape(fields))
    raise NotAResponseError(unknown_shape(fields))


def _read_list(items: list[Json]) -> Completion:
    """Parse a model's answer that was saved as a list of JSON objects.

    The list may be the `output` of OpenAI's Responses API, the content blocks of one message, the
    `choices` of a completion, or the messages of a conversation.
    """
    if all(map(is_output_item, items)):
        is_cut = any(item.get("status") in ("incomplete", "in_progress") for item in items)
        return _read_object({"output": items, "status": "incomplete" if is_cut else "completed"})
    if all(map(is_part, items)):
        return read_message({"content": items}, around={})
    if not any(item.keys() & {"role", "content", "data", "kwargs"} for item in items):
        return _read_object(items[0] if len(items) == 1 else {"choices": items})
    answers = [item for item in items if is_assistants(item)]
    if not answers:
        raise InputError("none of its messages is the assistant's")
    last = answers[-1]
    if completion := _read_by_provider(last):
        return completion
    if not last.keys() & _WORDS_OF_A_MESSAGE:
        raise InputError(unknown_shape(last))
    return read_message(last, around=last)


def _conversation_in(saved: object) -> list[Json]:
    """Return the messages of `saved` if it is a conversation, or else an empty list."""
    match saved:
        case (
            {"messages": list(inner)}
            | {"generated_text": list(inner)}
            | [{"generated_text": list(inner)}]
        ):
            return _conversation_in(inner)
        case list(items) if all(isinstance(item, dict) for item in items):
            is_one_answer = all(map(is_output_item, items)) or all(map(is_part, items))
            return [] if is_one_answer else items
    return []
