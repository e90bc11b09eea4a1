"""What a provider's error means: a filter's refusal, a repeat, or a stop."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.common.text import one_line
from sokoban_ladder.models.config import ModelConfig
from sokoban_ladder.models.exchange import Answer, NoAnswerError, RejectedError

# Providers share statuses for these, and tell them apart by an error's code, type or message.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|balance|credit)|billing_(?:error|not_active|hard_limit)"
    r"|credit[_ ]balance|_spend_limit_exceeded|provider_credits"
    r"|specified (?:workspace )?api usage limits|budget[_ ](?:has been )?exceeded|exceeded ?budget"
)
_FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management|exists risk)|invalid_prompt|(?:bio|cyber)_policy"
    r"|usage polic|data_inspection_failed|moderation_blocked|\bflagged|(?<!case[- ])\bsensitive"
    r"|prohibited_content|safety (?:system|filter)|policy_violation"
)
_NO_ROUTE = re.compile(r"(?:unexpected|unknown|invalid|no such) (?:endpoint|route|path|url)")
_RESPONSES_ONLY = re.compile(r"v1/responses|responses api|not a chat model")
_SETTINGS = {
    "temperature": re.compile(r"\btemperature\b"),
    "effort": re.compile(r"effort\b|\bthinking\b|between_tools"),
}
_NO_IMAGES = re.compile(r"image|vision|multi-?modal|(?:be|expected|valid) (?:an? )?string")
_BAD_REQUEST = (400, 422)


class ErrorResponse(NamedTuple):
    """A response that holds no answer. The body is its JSON, or its text if it is not JSON."""

    http_status: int
    headers: Mapping[str, str]
    body: Any
    error: Any = None  # the part of the body that is the error, if it is not at the top

    @property
    def fields(self) -> dict[str, Any]:
        return _fields(self.error) or _fields(self.body) or {"message": self.body}

    @property
    def status(self) -> int:
        """A gateway may have sent its 200 before the model's provider failed."""
        code = self.fields.get("code")
        is_late = self.http_status < 300 and isinstance(code, int) and 400 <= code < 600
        return self.fields["code"] if is_late else self.http_status

    @property
    def words(self) -> str:
        names = ("code", "type", "param", "message", "detail")
        return " ".join(str(self.fields.get(name, "")) for name in names).lower()

    @property
    def quoted(self) -> str:
        text = self.body if isinstance(self.body, str) else json.dumps(self.error or self.body)
        return one_line(text, 300)

    @property
    def is_filtered(self) -> bool:
        """Whether a filter refused the prompt or the answer, which counts as the model's miss."""
        words = self.words
        return (
            self.status in (200, 403, 451, *_BAD_REQUEST)
            and bool(_FILTERED.search(words))
            and not ("<html" in words or _NO_CREDIT.search(words))
        )

    def names(self, field: str) -> bool:
        """Whether the request was refused for this field of its body."""
        # Not where a validator only echoes the request's JSON.
        named = rf"""\b{re.escape(field.lower())}(?:ing)?\b(?!['"]: (?:true|{{))"""
        return self.status in _BAD_REQUEST and bool(re.search(named, self.words))


def error_for(
    config: ModelConfig, failure: ErrorResponse, wasted: Answer | None, has_image: bool = False
) -> NoAnswerError | RejectedError:
    status, heard = failure.status, f"HTTP {failure.http_status}"
    if _platform_category(failure) == "spend_limit":
        return NoAnswerError(heard, "the spend limit", miss=Miss.SPEND_LIMIT, retryable=False)
    rejection = _rejection(config, failure)
    if has_image and status not in (401, 402, 429) and _NO_IMAGES.search(failure.words):
        rejection = f"{config.name!r} takes no images", "give another `board=`, or another model"
    if rejection:
        what, advice = rejection
        return RejectedError(f"{what} ({heard})", f"{advice}\n{heard}: {failure.quoted}", wasted)

    retryable = status < 300 or status in (408, 409, 429) or status >= 500
    advice = ""
    if status < 300 and not wasted:
        is_page = isinstance(failure.body, str)
        advice = _address_advice(config) or "that is no API's answer; check `base_url=`" * is_page
    if not retryable:
        extra = [name for name in config.extra_body or () if failure.names(name)]
        advice = "if every request is refused, check " + (
            f"{extra[0]!r} in `extra_body=`" if extra else "`model=` and `max_tokens=`"
        )
    return NoAnswerError(
        heard,
        failure.quoted + (advice and f"; {advice}"),
        miss=Miss.RATE_LIMIT if status == 429 else Miss.PROVIDER_ERROR,
        retryable=retryable and failure.headers.get("x-should-retry") != "false",
        retry_after=_retry_after(failure.headers),
        wasted=wasted,
    )


def _rejection(config: ModelConfig, failure: ErrorResponse) -> tuple[str, str] | None:
    """What no repeat can mend, and what the user can do about it."""
    status, words = failure.status, failure.words
    if status == 402 or _NO_CREDIT.search(words):
        return "the account is out of credit", "add some, or raise its limit"
    if status in (401, 403):
        advice = "name the variable that holds one with `api_key_env=`"
        if config.key_variable:
            advice = f"set {config.key_variable} to a key for {config.model}"
        what = "the key" if status == 401 else "the key, or access from here"
        return f"the provider refused {what}", advice
    if status in (404, *_BAD_REQUEST) and config.provider == "openai":  # noqa: SIM102
        if _RESPONSES_ONLY.search(words):
            advice = f"give `model=` openai-responses/{config.name}"
            return f"{config.name!r} needs the Responses API", advice
    if status in (404, 405) or (status < 300 and _NO_ROUTE.search(words)):
        advice = _address_advice(config) or "check `model=` and `base_url=`"
        return f"the provider does not know {config.name!r}, or this address", advice
    for name, named in _SETTINGS.items() if status in _BAD_REQUEST else ():
        if (value := getattr(config, name)) is not None and named.search(words):
            return f"{config.name!r} refused `{name}=` {value}", "change it, or leave it out"
    return None


def _address_advice(config: ModelConfig) -> str:
    is_versioned = bool(re.search(r"/v[0-9]", urlsplit(config.address).path))
    if is_versioned == config.adapter.sdk.wants_v1:
        return ""
    if is_versioned:
        return f"`base_url=` for {config.provider}/ models usually has no /v1"
    return "`base_url=` probably lacks /v1 at its end"


def _platform_category(failure: ErrorResponse) -> Any:
    """Coworld's endpoint answers 429 to both its limits, and tells them apart here."""
    with suppress(LookupError, TypeError):
        return failure.body["softmax_error"]["category"]
    return failure.headers.get("x-softmax-llm-error-category")


def _fields(error: Any) -> dict[str, Any]:
    match error:
        case [first]:  # Gemini puts its error in a list
            return _fields(first)
        case {"error": inner} if inner:
            return _fields(inner)
        case dict():
            return error
    return {"message": error} if error else {}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None
