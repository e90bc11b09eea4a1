"""This module decides whether a provider's error is a refusal, needs a resend, or stops the run."""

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
    """Compile a pattern so that it matches only whole words."""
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
    """An `ErrorResponse` is a provider's response that holds no answer.

    `body` is its JSON, or its text if it is not JSON.
    """

    http_status: int
    headers: Mapping[str, str]
    body: Any
    error: Any = None  # the part of the body that is the error, if it is not at the top

    @property
    def fields(self) -> dict[str, Any]:
        """Return the error's own fields, such as `message` and `code`, however they are nested."""
        return _fields(self.error) or _fields(self.body) or {"message": self.body}

    @property
    def codes(self) -> list[str]:
        """Return the error's `code` and `type`, as text in lower case."""
        return [str(self.fields.get(name)).lower() for name in ("code", "type")]

    @property
    def status(self) -> int:
        """Return the HTTP status that best describes this error.

        A gateway may send status 200 before the provider behind it fails. In that case the status
        is taken from the error code in the body, if that code stands for one.
        """
        if self.http_status >= 300:
            return self.http_status
        if isinstance(code := self.fields.get("code"), int) and 400 <= code < 600:
            return code
        statuses = (_STATUSES[name] for name in self.codes if name in _STATUSES)
        return next(statuses, self.http_status)

    @property
    def text(self) -> str:
        """Return the error's codes and message as one text in lower case."""
        names = ("code", "type", "param", "message", "detail")
        return " ".join(str(self.fields.get(name, "")) for name in names).lower()

    @property
    def words(self) -> str:
        """Return the error's text with each underscore replaced by a space.

        A search for the phrase "rate limit" then also finds the error code "rate_limit".
        """
        return self.text.replace("_", " ")

    @property
    def quoted(self) -> str:
        """Return the error as the provider wrote it, shortened to one line for the user."""
        text = self.body if isinstance(self.body, str) else json.dumps(self.error or self.body)
        return one_line(text, 300)

    @property
    def is_filtered(self) -> bool:
        """Return whether the error clearly says that a content filter blocked the prompt or answer.

        Such a block is scored as a refusal by the model, and not as a failure of the provider.
        """
        status = self.status
        words = self.words
        if status not in (200, 403, 451, *_BAD_REQUEST):
            return False
        if _FILTER_CODES.intersection(self.codes):
            return True
        has_other_cause = any(cause.search(words) for cause in (_ACCOUNT, _OUTAGE, _NO_CREDIT))
        if "<html" in words or has_other_cause:
            return False
        # Firewalls and proxies answer 403 too, and also speak of filters and policies.
        return bool(_FLAGGED.search(words) or (status != 403 and _FILTERED.search(words)))

    @property
    def is_out_of_credit(self) -> bool:
        is_throttled = "rate_limit_exceeded" in self.codes
        if self.status >= 500 or is_throttled:
            return False
        return self.status == 402 or bool(_NO_CREDIT.search(self.words))

    def refuses_images(self, model: str) -> bool:
        """Return whether the error says that the model of this name takes no images."""
        # The model's own name may have a word such as "vision" in it.
        words = self.text.replace(model.lower(), "").replace("_", " ")
        mentions_images = _IMAGES.search(words)
        if mentions_images and _UNSUPPORTED.search(words):
            return self.status in (200, 404, 415, 500, *_BAD_REQUEST)  # llama.cpp answers 500
        wants_only_text = _TEXT_ONLY.search(words) or (mentions_images and _REFUSED.search(words))
        return self.status in _BAD_REQUEST and bool(wants_only_text)

    def blames_field(self, field: str) -> bool:
        """Return whether this error response blames the request's JSON field named `field`."""
        # A mention does not count where a validator only echoes the request's JSON.
        mention = rf"""\b{re.escape(field.lower())}(?:ing)?\b(?!['"]: (?:true|{{))"""
        return self.status in _BAD_REQUEST and bool(re.search(mention, self.text))


class _Rejection(NamedTuple):
    """A `_Rejection` describes a problem that would make every request fail, such as a bad key.

    `advice` says what the user can do about it.
    """

    problem: str
    advice: str


def error_for(
    config: ModelConfig, failure: ErrorResponse, wasted: Answer | None, has_image: bool = False
) -> NoAnswerError | RejectedError:
    """Return the exception to raise for a provider's error response, `failure`.

    It is a RejectedError if every request would fail the same way, and otherwise a NoAnswerError.
    `wasted` holds what the request cost, if anything. `has_image` says that it held a picture.
    """
    http_status = f"HTTP {failure.http_status}"
    if _platform_category(failure) == "spend_limit":
        return NoAnswerError(http_status, "the spend limit", miss=Miss.SPEND_LIMIT, retryable=False)
    rejection = _rejection(config, failure)
    if has_image and failure.refuses_images(config.name):
        rejection = _Rejection(
            f"{config.name!r} takes no images", "give another `board=`, or another model"
        )
    if rejection:
        return RejectedError(
            public=f"{rejection.problem} ({http_status})",
            advice=f"{rejection.advice}\n{http_status}: {failure.quoted}",
            wasted=wasted,
        )

    status = failure.status
    retryable = status < 300 or status in (408, 409, 429) or status >= 500
    advice = ""
    if not retryable:
        advice = f"if every request is refused, check {_suspect_settings(config, failure)}"
    elif status < 300 and not wasted:
        advice = _address_advice(config)
        is_page = isinstance(failure.body, str)
        if is_page and not advice:
            advice = "that is not an API's response; check `base_url=`"
    return NoAnswerError(
        http_status,
        f"{failure.quoted}; {advice}" if advice else failure.quoted,
        miss=Miss.RATE_LIMIT if status == 429 else Miss.PROVIDER_ERROR,
        retryable=retryable and failure.headers.get("x-should-retry") != "false",
        retry_after=_retry_after(failure.headers),
        wasted=wasted,
    )


def _suspect_settings(config: ModelConfig, failure: ErrorResponse) -> str:
    """Return, in words, the settings that most likely caused a request to be refused."""
    for name in config.extra_body or ():
        if failure.blames_field(name):
            return f"{name!r} in `extra_body=`"
    return "`model=` and `max_tokens=`"


def _rejection(config: ModelConfig, failure: ErrorResponse) -> _Rejection | None:
    """Return the problem behind an error response, with advice, if every request would meet it.

    Examples are a refused API key and an unknown model. Return None for any other error.
    """
    status = failure.status
    words = failure.words
    if failure.is_out_of_credit:
        return _Rejection("the account is out of credit", "add some, or raise its limit")

    is_about_conduct = _BLOCKED.search(words) or _FILTERED.search(words)
    if status in (200, 403, 451, *_BAD_REQUEST) and is_about_conduct and _ACCOUNT.search(words):
        return _Rejection("the provider has blocked the account", "take it up with the provider")

    if status in (401, 403):
        refused = "the key" if status == 401 else "the key, or access from here"
        if config.key_variable:
            advice = f"set {config.key_variable} to a key for {config.model}"
        else:
            advice = "name the variable that holds one with `api_key_env=`"
        return _Rejection(f"the provider refused {refused}", advice)

    is_chat_api = config.provider == "openai"
    if is_chat_api and status in (404, *_BAD_REQUEST) and _RESPONSES_ONLY.search(words):
        advice = f"give `model=` openai-responses/{config.name}"
        return _Rejection(f"{config.name!r} needs the Responses API", advice)

    if status in (404, 405) or (status < 300 and _NO_ROUTE.search(words)):
        advice = _address_advice(config) or "check `model=` and `base_url=`"
        return _Rejection(f"the provider does not know {config.name!r}, or this address", advice)

    if status in _BAD_REQUEST:
        for setting, mention in _SETTINGS.items():
            value = getattr(config, setting)
            if value is not None and mention.search(words):
                problem = f"{config.name!r} refused `{setting}=` {value}"
                return _Rejection(problem, "change it, or leave it out")
    return None


def _address_advice(config: ModelConfig) -> str:
    """Return advice if the base URL seems to need /v1 added or removed, or else ""."""
    is_versioned = bool(re.search(r"/v[0-9]", urlsplit(config.address).path))
    if is_versioned == config.adapter.sdk.wants_v1:
        return ""
    if is_versioned:
        return f"`base_url=` for {config.provider}/ models usually has no /v1"
    return "`base_url=` probably lacks /v1 at its end"


def _platform_category(failure: ErrorResponse) -> Any:
    """Return the error category that Coworld, a platform that hosts games, puts in a response.

    Return None for a response from any other server. Coworld answers HTTP 429 both for a rate limit
    and for a spend limit, and only the category tells them apart.
    """
    with suppress(LookupError, TypeError):
        return failure.body["softmax_error"]["category"]
    return failure.headers.get("x-softmax-llm-error-category")


def _fields(error: Any) -> dict[str, Any]:
    """Return the fields of a provider's JSON error, without wrappers such as `{"error": ...}`.

    An error that is plain text is returned as `{"message": text}`.
    """
    match error:
        case [first]:  # Gemini puts its error in a list
            return _fields(first)
        case {"error": inner} if inner:
            return _fields(inner)
        case dict():
            return error
    return {"message": error} if error else {}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the provider asks us to wait before a resend, if it says."""
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) * seconds_per_unit)
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None
