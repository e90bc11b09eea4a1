"""This module holds the settings that say which model is asked, where, and how."""

import json
import os
import re
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from ipaddress import ip_address
from math import inf
from typing import Any
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Json
from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.adapters.adapter import Adapter, Sampling
from sokoban_ladder.models.adapters.claude import is_claude
from sokoban_ladder.models.exchange import Request

DEFAULT_MODEL = "anthropic/claude-haiku-4-5"
LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
STREAM_FIELDS = ("stream_options", "stream")  # the first is of no use without the second
_RESERVED_FIELDS = ("model", "messages", "system", "input", "instructions")
_KEY_FIELD = re.compile(r'"(?:[\w-]*api[_-]?key|authorization)":', re.IGNORECASE)


@dataclass(frozen=True)
class ModelConfig:
    """A `ModelConfig` names a language model, as PROVIDER/NAME, and says how to ask it.

    Making one raises InputError for settings that the model is known to refuse.
    """

    model: str = DEFAULT_MODEL
    _: KW_ONLY
    base_url: str | None = None
    api_key_env: str | None = None
    max_tokens: int | None = None
    effort: str | None = None
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InputError("`max_tokens=` must be 1 or more")
        if self.provider not in ADAPTERS or not self.name.strip() or not self.name.isprintable():
            forms = " or ".join(f"{provider}/NAME" for provider in ADAPTERS)
            raise InputError(f"`model=` {self.model!r}: write {forms}")
        efforts = self.adapter.efforts
        if self.effort not in (None, *efforts):
            raise InputError(f"`effort=`: choose from {', '.join(efforts)}")
        highest = self.adapter.max_temperature
        if self.temperature is not None and not 0 <= self.temperature <= highest:
            raise InputError(
                f"`temperature=` must be from 0 to {highest:g} for {self.provider}/ models"
            )
        if self.timeout is not None and not 0 < self.timeout < inf:
            raise InputError("`timeout=` must be a number of seconds above 0")
        if self.base_url is not None:
            _check_url(self.base_url)
        self._check_extra_body()
        self.body(Request())  # the adapter raises for settings that this model would refuse

    def _check_extra_body(self) -> None:
        """Raise InputError unless `extra_body` is JSON that is safe to send and to record."""
        extra = {} if self.extra_body is None else self.extra_body
        try:
            text = json.dumps({**extra}, allow_nan=False, ensure_ascii=False).encode().decode()
        except (TypeError, ValueError, RecursionError):
            raise InputError(
                '`extra_body=` must be a JSON object, such as {"top_p": 0.9}'
            ) from None
        if extra:  # a copy, in the form in which it is stored
            object.__setattr__(self, "extra_body", json.loads(text))
        for name in _RESERVED_FIELDS:
            if name in extra:
                raise InputError(f"`extra_body=` cannot set {name!r}, which other settings make")
        if _KEY_FIELD.search(text):
            raise InputError("`extra_body=` is recorded; pass a key with `api_key_env=`")

    @property
    def provider(self) -> str:
        """Return the provider's name, such as "openai" for the model "openai/gpt-5".

        The provider decides which API format the requests use.
        """
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        """Return the model's name without its provider, such as "gpt-5" for "openai/gpt-5"."""
        return self.model.partition("/")[2]

    @property
    def adapter(self) -> Adapter:
        return ADAPTERS[self.provider]

    @property
    def address(self) -> str:
        """Return the base URL to which requests go.

        That is `base_url`, or else the SDK's own variable such as OPENAI_BASE_URL, or else the
        provider's official address.
        """
        sdk = self.adapter.sdk
        return self.base_url or os.environ.get(f"{sdk.name.upper()}_BASE_URL") or sdk.home

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def is_official(self) -> bool:
        """Return whether requests go to OpenAI or Anthropic itself, and not to another server."""
        return self.host == urlsplit(self.adapter.sdk.home).hostname

    @property
    def is_local(self) -> bool:
        """Return whether the server is on this machine."""
        with suppress(ValueError):
            return ip_address(self.host).is_loopback or ip_address(self.host).is_unspecified
        return self.host == "localhost" or self.host.endswith(".localhost")

    @property
    def seconds_to_wait(self) -> float:
        """Return how long the server may stay silent before a request times out."""
        return self.timeout or self.adapter.timeout

    @property
    def chosen_limit(self) -> int | None:
        """Return the user's limit on output tokens, from `max_tokens` or `extra_body`, if any."""
        extra = self.extra_body or {}
        limits_in_extra = (extra[name] for name in LIMIT_FIELDS if extra.get(name))
        return self.max_tokens or next(limits_in_extra, None)

    @property
    def sampling(self) -> Sampling:
        """Return the model's name, its host, and its token limit, effort and temperature.

        Each request's body is built from these settings.
        """
        return Sampling(
            name=self.name,
            max_tokens=self.max_tokens,
            effort=self.effort,
            temperature=self.temperature,
            host=self.host,
        )

    @property
    def token_limit(self) -> int | None:
        """Return the limit on output tokens that is sent, or None if it is left to the server."""
        return limit_in(self.body(Request()))

    @property
    def fair_limit(self) -> int | None:
        """Return the limit on output tokens if it is fair to the model, or else None.

        A limit is fair if the user chose it, or if it is the model's own maximum. An answer that is
        cut off at a fair limit counts against the model. Any other cut-off reflects the server's
        settings and not the model's ability.
        """
        is_fair = self.chosen_limit or self.sampling.max_tokens or is_claude(self.name)
        return self.token_limit if is_fair else None

    def body(self, request: Request) -> Json:
        """Return the JSON body that is sent for a request, with `extra_body` merged in."""
        body = _merged(self.adapter.body(self.sampling, request), self.extra_body or {})
        platform = os.environ.get("COWORLD_LLM_ENDPOINT", "").rstrip("/")
        if platform and f"{self.address}/".startswith(f"{platform}/"):
            body.pop("stream", None)  # Coworld's endpoint refuses to stream
        if not body.get("stream"):
            body.pop("stream_options", None)
        return body

    @property
    def key_variable(self) -> str | None:
        """Return the name of the environment variable that holds the API key, or None for no key.

        A server at `base_url` gets no key unless the user names a variable.
        """
        if self.api_key_env:
            return self.api_key_env
        return None if self.base_url else f"{self.adapter.sdk.name.upper()}_API_KEY"

    def key(self) -> str | None:
        """Return the API key, or None if none is to be sent. Raise InputError if it is unusable."""
        variable = self.key_variable
        if variable is None:
            return None
        key = os.environ.get(variable, "").strip()
        if not key and not (variable.isidentifier() and variable.isupper()):
            # Perhaps the key itself was given, so it is not repeated.
            raise InputError("`api_key_env=` takes the name of a variable that is set, like MY_KEY")
        if not key:
            raise InputError(f"no API key for {self.model}: set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no API key has; set it again")
        return key


def limit_in(body: Json) -> int | None:
    """Return the limit on output tokens that a request's body sets, or None if it sets none.

    APIs name that field differently, as `max_tokens` or `max_output_tokens` for example.
    """
    limits = [body[name] for name in LIMIT_FIELDS if type(body.get(name)) is int]
    return max(limits, default=None)


def _merged(body: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of the JSON object `body` with `patch` applied to it.

    This is a JSON Merge Patch (RFC 7396): nested objects are merged, and a None removes its key.
    """
    merged = dict(body)
    for name, value in patch.items():
        if isinstance(value, dict):
            old_value = body.get(name)
            merged[name] = _merged(old_value if isinstance(old_value, dict) else {}, value)
        else:
            merged[name] = value
    return {name: value for name, value in merged.items() if value is not None}


def _check_url(url: str) -> None:
    """Raise InputError unless this is a whole HTTP address with no password or query."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable():
        raise InputError("`base_url=`: write a whole address, such as http://localhost:8000/v1")
    if parts.username is not None or parts.query:
        raise InputError("`base_url=` takes no password or query; pass a key with `api_key_env=`")
