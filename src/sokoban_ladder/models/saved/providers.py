"""This module has one reader for each provider's saved response.

A reader takes a JSON object. It returns None if the object is not its provider's, and otherwise a
`Completion` with the text, the stop reason, the token counts, the model and the response's id.

To add a shape, write its reader and list it at the end of this file. Then put any new stop reason
in the lists of `models/stops.py`, and a sample in `tests/outside_answers/test_readers.py`.
"""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.adapters.adapter import Completion, name_or_none
from sokoban_ladder.models.saved.messages import read_message, stop_reason_in
from sokoban_ladder.models.saved.token_counts import (
    EitherCase,
    GeminiUsage,
    counts_in,
    plain_counts,
)

Reader: TypeAlias = Callable[[Json], Completion | None]


def read_openai_chat(response: Json) -> Completion | None:
    """Parse a chat or text completion in OpenAI's format, which most other servers also use.

    Return None if `response` is in any other format.
    """
    match response:
        case {"choices": [_, _, *_]}:
            raise InputError("it has several choices; give each as a reply of its own")
        case {"choices": [{"text": str(text)} as choice]} if "message" not in choice:
            as_chat = {**choice, "message": {"content": text}}
            return _read_as_live("openai", response | {"choices": [as_chat]})
        case {"choices": [] | [{"message": _}] | [{"error": _}]}:
            return _read_as_live("openai", response)
    return None


def read_openai_responses(response: Json) -> Completion | None:
    """Parse a response of OpenAI's Responses API, or return None for any other format."""
    if isinstance(response.get("output"), list):
        return _read_as_live("openai-responses", response)
    return None


_FIELDS_OF_AN_ERROR = {"object", "message", "detail", "type", "__type", "code", "param", "status"}


def read_error(response: Json) -> Completion | None:
    """Return a `Completion` that holds the error message, if `response` reports an error.

    `response` is the saved JSON that a model's server sent, and may come from any provider. Return
    None if it is not an error response.
    """
    if error := response.get("error"):
        return Completion(error=error, model=name_or_none(response.get("model")))
    # vLLM, Bedrock and FastAPI give an error's fields at the top, with no `error` around them.
    has_words = any(isinstance(response.get(name), str) for name in ("message", "detail"))
    if has_words and response.keys() <= _FIELDS_OF_AN_ERROR:
        return Completion(error=response)
    return None


def read_anthropic(response: Json) -> Completion | None:
    """Parse a response of Anthropic's Messages API, or return None for any other format.

    Amazon Bedrock's InvokeModel API uses the same format for Claude models.
    """
    match response:
        case {"type": "message", "content": list()} if response.keys() & {"stop_reason", "usage"}:
            return _read_as_live("anthropic", response)
    return None


def read_gemini(response: Json) -> Completion | None:
    """Read a response of Gemini's generateContent, or return None for any other format.

    If Gemini blocked the prompt, the response has no `candidates`, its list of answers.
    """
    if not response.keys() & {"candidates", "promptFeedback", "prompt_feedback"}:
        return None
    parsed = _GeminiResponse.model_validate(response)
    candidate, *others = parsed.candidates or [_GeminiCandidate()]
    if others:
        raise InputError("it has several candidates; give each as a reply of its own")
    parts = (candidate.content or _GeminiContent()).parts or []
    block_reason = (parsed.prompt_feedback or _GeminiFeedback()).block_reason
    return Completion(
        text="".join(part.text or "" for part in parts if not part.thought),
        thinking="".join(part.text or "" for part in parts if part.thought),
        tool_calls="\n".join(
            json.dumps(part.function_call, default=str) for part in parts if part.function_call
        ),
        stop_reason=f"content_filter: {block_reason}" if block_reason else candidate.finish_reason,
        counts=(parsed.usage_metadata or GeminiUsage()).counts(),
        model=parsed.model_version,
        response_id=parsed.response_id,
    )


def read_bedrock_converse(response: Json) -> Completion | None:
    """Parse a response of Amazon Bedrock's Converse API, or return None for any other format.

    Such a response does not include the model's name.
    """
    match response:
        case {"output": {"message": dict(message)}}:
            request_id = _object_at(response, "ResponseMetadata").get("RequestId")  # boto3 adds it
            return read_message(message, around=response | {"id": request_id})
    return None


def read_bedrock_llama(response: Json) -> Completion | None:
    """Parse a Llama model's response from Amazon Bedrock's InvokeModel API.

    Return None if `response` is in any other format.
    """
    match response:
        case {"generation": str(text)}:
            counts = plain_counts(
                response.get("prompt_token_count"), response.get("generation_token_count")
            )
            return Completion(
                text=text,
                stop_reason=stop_reason_in(response),
                counts=counts,
                model=name_or_none(response.get("model")),
            )
    return None


def read_ollama(response: Json) -> Completion | None:
    """Parse a response of Ollama's /api/chat or /api/generate, or return None if it is neither."""
    if not response.keys() & {"done", "done_reason", "eval_count"}:
        return None
    match response:
        case {"message": dict(message)}:
            completion = read_message(message, around=response)
        case {"response": str(text)}:
            message = {"content": text, "thinking": response.get("thinking")}
            completion = read_message(message, around=response)
        case _:
            return None
    return completion._replace(
        stop_reason=None if response.get("done") is False else completion.stop_reason,
        counts=plain_counts(response.get("prompt_eval_count"), response.get("eval_count")),
        # It has no id, but its time is written to the microsecond or finer.
        response_id=name_or_none(response.get("created_at")),
    )


def read_llama_cpp(response: Json) -> Completion | None:
    """Parse a response of llama.cpp's /completion endpoint, or return None for any other format."""
    match response:
        case {"content": str()} if response.keys() & {"stop_type", "tokens_predicted"}:
            counts = plain_counts(
                response.get("tokens_evaluated"), response.get("tokens_predicted")
            )
            return read_message(response, around=response)._replace(counts=counts)
    return None


def read_cohere(response: Json) -> Completion | None:
    """Parse a response of Cohere's chat API (v1 or v2), or return None for any other format."""
    match response:
        case {"message": dict(message), "usage": {"billed_units": _} | {"tokens": _}}:
            return read_message(message, around=response)
        case {"text": str(text), "finish_reason": _, "meta": dict(usage)}:
            around = response | {"usage": usage, "id": response.get("generation_id")}
            return read_message({"content": text}, around)
    return None


def read_langchain(message: Json) -> Completion | None:
    """Parse a LangChain AIMessage that was saved as JSON, or return None for any other format.

    The JSON may have been written by `model_dump`, `message_to_dict` or `dumpd`.
    """
    match message:
        case {"type": "ai", "data": dict(inner)}:
            return read_langchain(inner | {"type": "ai"})
        case {"lc": _, "kwargs": dict(inner)}:
            return read_langchain(inner)
        case {"type": "ai" | "AIMessageChunk"}:
            pass
        case {"content": _} if message.keys() & {"response_metadata", "usage_metadata"}:
            if message.get("type") or message.get("role", "assistant") != "assistant":
                return None
        case _:
            return None
    metadata = _object_at(message, "response_metadata")
    # The provider's own fields, such as a refusal or the reasoning, are kept apart.
    completion = read_message(_object_at(message, "additional_kwargs") | message, message)
    usage = message.get("usage_metadata") or metadata.get("token_usage") or metadata.get("usage")
    model = metadata.get("model_name") or metadata.get("model") or metadata.get("model_id")
    return completion._replace(
        counts=counts_in(usage) or completion.counts,
        model=name_or_none(model) or completion.model,
    )


def read_hugging_face(response: Json) -> Completion | None:
    """Parse the output of a Hugging Face pipeline or of a Text Generation Inference server.

    Return None if `response` has no `generated_text` string.
    """
    match response:
        case {"generated_text": str(text)}:
            details = _object_at(response, "details")
            return Completion(
                text=text,
                stop_reason=stop_reason_in(details or response) or "stop",
                counts=plain_counts(None, details.get("generated_tokens")),
                model=name_or_none(response.get("model")),
            )
    return None


def _read_as_live(protocol: str, response: Json) -> Completion:
    """Parse a saved response with the same code that parses live responses, and keep its `id`.

    `protocol` names the API that the response came from, such as "openai" or "anthropic".
    """
    completion = ADAPTERS[protocol].read(response)
    return completion._replace(response_id=name_or_none(response.get("id")))


def _object_at(fields: Json, name: str) -> Json:
    """Return the field of this name if it is an object, or else an empty object."""
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


class _GeminiPart(EitherCase):
    text: str | None = None
    thought: bool | None = None
    function_call: Any = None


class _GeminiContent(EitherCase):
    parts: list[_GeminiPart] | None = None


class _GeminiCandidate(EitherCase):
    content: _GeminiContent | None = None
    finish_reason: str | None = None


class _GeminiFeedback(EitherCase):
    block_reason: str | None = None


class _GeminiResponse(EitherCase):
    candidates: list[_GeminiCandidate] | None = None
    prompt_feedback: _GeminiFeedback | None = None
    usage_metadata: GeminiUsage | None = None
    model_version: str | None = None
    response_id: str | None = None


# The first reader that knows an object reads it. OpenAI's come before `read_error`, because they
# keep the tokens that a failed request used.
SERVER_READERS: tuple[Reader, ...] = (
    read_openai_chat,
    read_openai_responses,
    read_error,
    read_anthropic,
    read_gemini,
    read_bedrock_converse,
    read_bedrock_llama,
    read_ollama,
    read_llama_cpp,
    read_cohere,
)
# A library may run the model itself, so its empty answer is no sign of a server that failed.
READERS: tuple[Reader, ...] = (*SERVER_READERS, read_langchain, read_hugging_face)
