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
from sokoban_ladder.models.exchange import Answer, NoAnswerError, RejectedError
from sokoban_ladder.models.model_config import ModelConfig


def _phrases(pattern: str) -> re.Pattern[str]:
    """A pattern that matches only whole words."""
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])")


# An error inside a stream or a batch has no status of its own, but its code may stand for one.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "api_error": 500,
    "server_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}
_FILTER_CODES = {
    "content_filter",
    "content_policy_violation",
    "data_inspection_failed",
    "moderation_blocked",
    "prohibited_content",
}
# Providers share statuses for the rest, and tell them apart only in words.
_NO_CREDIT = _phrases(
    "insufficient (?:quota|balance|credits?)|billing (?:error|not active|hard limit)"
    "|credit balance|spend limit exceeded|provider credits"
    "|specified (?:workspace )?api usage limits|budget (?:has been )?exceeded|exceeded ?budget"
)
_TEXT = "prompt|input|output|content"
_FLAGGED = _phrases(
    f"(?:{_TEXT}) (?:was|is|has been) flagged|flagged (?:your|the|this) (?:{_TEXT})"
)
_FILTERED = _phrases(
    "content (?:filter(?:ing)?|policy|management policy|exists risk)|(?:bio|cyber) policy"
    "|usage polic(?:y|ies)|safety (?:system|filters?|reasons)|policy violation"
    "|sensitive (?:content|words?)"
)
_ACCOUNT = _phrases(
    "account|organi[sz]ation|api key|user's access|suspended|deactivated|terminated|banned"
)
_BLOCKED = _phrases("flagged|disabled|suspended|deactivated|terminated|banned")
_OUTAGE = _phrases("unavailable|timed out|timeout|is down")
_NO_ROUTE = _phrases("(?:unexpected|unknown|invalid|no such) (?:endpoint|route|path|url)")
_RESPONSES_ONLY = _phrases("v1/responses|responses api|not a chat model")
_SETTINGS = {
    "temperature": _phrases("temperature"),
    "effort": _phrases("effort|thinking|between tools"),
}
_IMAGES = _phrases("images?|vision|multi-?modal")
_UNSUPPORTED = _phrases("unsupported|(?:not|no|only)(?: \\w+)? support(?:s|ed)?|doesn't support")
_REFUSED = _phrases("not?|cannot|can't|only|unknown|invalid")
_TEXT_ONLY = _phrases("(?:be|expected|valid) (?:an? )?string")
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
    def codes(self) -> list[str]:
        return [str(self.fields.get(name)).lower() for name in ("code", "type")]

    @property
    def status(self) -> int:
        """A gateway may have sent its 200 before the model's provider failed."""
        if self.http_status >= 300:
            return self.http_status
        if isinstance(code := self.fields.get("code"), int) and 400 <= code < 600:
            return code
        return next(filter(None, map(_STATUSES.get, self.codes)), self.http_status)

    @property
    def text(self) -> str:
        names = ("code", "type", "param", "message", "detail")
        return " ".join(str(self.fields.get(name, "")) for name in names).lower()

    @property
    def words(self) -> str:
        return self.text.replace("_", " ")

    @property
    def quoted(self) -> str:
        text = self.body if isinstance(self.body, str) else json.dumps(self.error or self.body)
        return one_line(text, 300)

    @property
    def is_filtered(self) -> bool:
        """Whether a filter plainly refused the prompt or the answer, which is the model's miss."""
        status, words = self.status, self.words
        if status not in (200, 403, 451, *_BAD_REQUEST):
            return False
        if _FILTER_CODES.intersection(self.codes):
            return True
        if "<html" in words or any(
            other.search(words) for other in (_ACCOUNT, _OUTAGE, _NO_CREDIT)
        ):
            return False
        # Firewalls and proxies answer 403 too, and also speak of filters and policies.
        return bool(_FLAGGED.search(words) or (status != 403 and _FILTERED.search(words)))

    @property
    def is_out_of_credit(self) -> bool:
        status, is_throttled = self.status, "rate_limit_exceeded" in self.codes
        if status >= 500 or is_throttled:
            return False
        return status == 402 or bool(_NO_CREDIT.search(self.words))

    def refuses_images(self, model: str) -> bool:
        status, words = self.status, self.text.replace(model.lower(), "").replace("_", " ")
        if _IMAGES.search(words) and _UNSUPPORTED.search(words):
            return status in (200, 404, 415, 500, *_BAD_REQUEST)  # llama.cpp answers 500
        is_named = _TEXT_ONLY.search(words) or (_IMAGES.search(words) and _REFUSED.search(words))
        return status in _BAD_REQUEST and bool(is_named)

    def names(self, field: str) -> bool:
        """Whether the request was refused for this field of its body."""
        # Not where a validator only echoes the request's JSON.
        named = rf"""\b{re.escape(field.lower())}(?:ing)?\b(?!['"]: (?:true|{{))"""
        return self.status in _BAD_REQUEST and bool(re.search(named, self.text))


def error_for(
    config: ModelConfig, failure: ErrorResponse, wasted: Answer | None, has_image: bool = False
) -> NoAnswerError | RejectedError:
    status, heard = failure.status, f"HTTP {failure.http_status}"
    if _platform_category(failure) == "spend_limit":
        return NoAnswerError(heard, "the spend limit", miss=Miss.SPEND_LIMIT, retryable=False)
    rejection = _rejection(config, failure)
    if has_image and failure.refuses_images(config.name):
        rejection = f"{config.name!r} takes no images", "give another `board=`, or another model"
    if rejection:
        what, advice = rejection
        return RejectedError(f"{what} ({heard})", f"{advice}\n{heard}: {failure.quoted}", wasted)

    retryable = status < 300 or status in (408, 409, 429) or status >= 500
    advice = ""
    if status < 300 and not wasted:
        is_page = isinstance(failure.body, str)
        advice = _address_advice(config)
        if is_page and not advice:
            advice = "that is no API's answer; check `base_url=`"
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
    if failure.is_out_of_credit:
        return "the account is out of credit", "add some, or raise its limit"
    is_about_conduct = _BLOCKED.search(words) or _FILTERED.search(words)
    if status in (200, 403, 451, *_BAD_REQUEST) and is_about_conduct and _ACCOUNT.search(words):
        return "the provider has blocked the account", "take it up with the provider"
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
