"""The one step that says what came back: an answer, the model's miss, a repeat, or a stop."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.prose import without_thinking
from sokoban_ladder.common.text import one_line
from sokoban_ladder.game.reading import ReplyError
from sokoban_ladder.game.reply import parse_reply
from sokoban_ladder.policies.model.bodies import Completion, read_completion
from sokoban_ladder.policies.model.exchange import (
    Answer,
    NoAnswerError,
    RejectedError,
    Request,
    estimate_tokens,
)
from sokoban_ladder.policies.model.spec import ModelSpec

# The stop reasons that are the model's own doing. Any other is the provider's.
_STOPS: dict[str, Miss | None] = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence", "eos", "eos_token")),
    **dict.fromkeys(("tool_calls", "tool_use", "function_call")),
    **dict.fromkeys(
        ("length", "max_tokens", "model_length", "model_context_window_exceeded"),
        Miss.CUT_OFF,
    ),
    **dict.fromkeys(("refusal", "content_filter", "sensitive", "safety"), Miss.REFUSAL),
}
# Providers share statuses for these, and tell them apart by an error's code, type or message.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|balance|credit)|billing_(?:error|not_active)|credit[_ ]balance"
    r"|_spend_limit_exceeded|provider_credits|specified (?:workspace )?api usage limits"
)
_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management|exists risk)|invalid_prompt|(?:bio|cyber)_policy"
    r"|usage polic|data_inspection_failed|moderation_blocked|\bflagged|(?<!case[- ])\bsensitive"
    r"|prohibited_content|safety (?:system|filter)"
)
_NO_ROUTE = re.compile(r"(?:unexpected|unknown|invalid|no such) (?:endpoint|route|path|url)")


class Response(NamedTuple):
    """What a server sent. The body is its JSON, or its text if it is not JSON."""

    status: int
    headers: Mapping[str, str]
    body: Any
    latency_ms: int = 0


def classify(spec: ModelSpec, request: Request, response: Response) -> Answer:
    """The model's answer. Raises NoAnswerError or RejectedError if there is none."""
    completion = Completion()
    with suppress(ValueError):
        completion = read_completion(response.body)
    answer = Answer(
        text=completion.text,
        stop_reason=completion.stop_reason,
        input_tokens=completion.input_tokens or request.estimated_tokens,
        output_tokens=completion.output_tokens
        or estimate_tokens(completion.thinking + completion.text),
        estimated=not (completion.input_tokens and completion.output_tokens),
        latency_ms=response.latency_ms,
        raw=response.body,
    )
    # A backend that has died can send an empty answer that stops well and counts nothing.
    ended = completion.stop_reason and (
        completion.input_tokens or _STOPS.get(completion.stop_reason)
    )
    said_something = completion.text or completion.thinking or completion.refused or ended
    if response.status >= 300 or completion.error or not said_something:
        paid = completion.input_tokens or completion.output_tokens or completion.text
        _raise_unless_filtered(spec, response, completion.error, answer if paid else None)
        free = Answer(latency_ms=response.latency_ms, raw=response.body)
        return (answer if paid else free).model_copy(update={"miss": Miss.REFUSAL})

    miss = Miss.REFUSAL if completion.refused else miss_of(answer)
    only_thought = miss is Miss.NO_CONTENT and bool(completion.thinking or completion.text.strip())
    cramped = only_thought or (miss is Miss.CUT_OFF and not spec.league)
    return answer.model_copy(
        update={"miss": miss, "cramped": cramped and not spec.user_set_a_limit}
    )


def miss_of(answer: Answer) -> Miss | None:
    """What an answer's stop reason makes of it. Raises NoAnswerError if it may have broken off."""
    if not answer.stop_reason:  # some servers never give one, so a whole plan must speak for itself
        with suppress(ReplyError):
            parse_reply(answer.text)
            return None
    reason = (answer.stop_reason or "").lower()
    if reason not in _STOPS:
        how = f"the stop reason {reason[:40]!a}" if reason else "no stop reason and no plan"
        raise NoAnswerError(f"it ended with {how}", wasted=answer)
    return _STOPS[reason] or (None if without_thinking(answer.text).strip() else Miss.NO_CONTENT)


def _raise_unless_filtered(
    spec: ModelSpec, response: Response, error: Any, wasted: Answer | None
) -> None:
    fields = _fields(error) or _fields(response.body) or {"message": response.body}
    words = " ".join(str(fields.get(name, "")) for name in ("code", "type", "message")).lower()
    code, status = fields.get("code"), response.status
    if status < 300 and isinstance(code, int) and 400 <= code < 600:
        status = code  # the gateway had sent its 200 before the model's provider failed
    text = response.body if isinstance(response.body, str) else json.dumps(error or response.body)
    heard = f"HTTP {response.status}"
    quoted = f"\n{heard}: {one_line(text, 300)}"
    category = _platform_category(response)

    if category == "spend_limit":
        raise NoAnswerError(heard, "the spend limit", miss=Miss.SPEND_LIMIT, retryable=False)
    if status == 402 or _NO_CREDIT.search(words):
        raise RejectedError(
            f"the account is out of credit ({heard})", f"add some, or raise its limit{quoted}"
        )
    if status in (200, 400, 403, 422, 451) and _FILTERED.search(words) and "<html" not in words:
        return
    if status in (401, 403):
        advice = "name the variable that holds one with `api_key_env=`"
        if spec.key_variable:
            advice = f"set {spec.key_variable} to a key for {spec.model}"
        what = "the key" if status == 401 else "the key, or access from here"
        raise RejectedError(f"the provider refused {what} ({heard})", advice + quoted)
    if status in (404, 405) or (status < 300 and _NO_ROUTE.search(words)):
        raise RejectedError(
            f"the provider does not know {spec.name!r}, or this address ({heard})",
            f"{_address_advice(spec) or 'check `model=` and `base_url=`'}{quoted}",
        )

    retryable = status < 300 or status in (408, 409, 429) or status >= 500
    advice = ""
    if status < 300 and not wasted:
        is_page = isinstance(response.body, str)
        advice = _address_advice(spec) or ("that is no API's answer; check `base_url=`" * is_page)
    if not retryable:
        advice = "if every request is refused, check `model=`, `max_tokens=` and `effort=`"
    raise NoAnswerError(
        heard,
        one_line(text, 300) + (advice and f"; {advice}"),
        miss=Miss.RATE_LIMIT if status == 429 else Miss.PROVIDER_ERROR,
        retryable=retryable and response.headers.get("x-should-retry") != "false",
        retry_after=_retry_after(response.headers),
        wasted=wasted,
    )


def _fields(error: Any) -> dict[str, Any]:
    match error:
        case [first]:  # Gemini puts its error in a list
            return _fields(first)
        case {"error": inner} if inner:
            return _fields(inner)
        case dict():
            return error
    return {"message": error} if error else {}


def _address_advice(spec: ModelSpec) -> str:
    versioned = re.search(r"/v[0-9]", urlsplit(spec.address).path)
    if spec.provider == "openai":
        return "" if versioned else "`base_url=` probably lacks /v1 at its end"
    return "`base_url=` for anthropic/ models usually has no /v1" if versioned else ""


def _platform_category(response: Response) -> Any:
    """Coworld's endpoint answers 429 to both its limits, and tells them apart here."""
    with suppress(LookupError, TypeError):
        return response.body["softmax_error"]["category"]
    return response.headers.get("x-softmax-llm-error-category")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None
