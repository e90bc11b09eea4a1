"""Which model is asked, where, and with what settings."""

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
STREAM_FIELDS = ("stream_options", "stream")
_OWN_FIELDS = ("model", "messages", "system", "input", "instructions")
_KEY_FIELD = re.compile(r'"(?:[\w-]*api[_-]?key|authorization)":', re.IGNORECASE)


@dataclass(frozen=True)
class ModelConfig:
    """A language model, and how to ask it. Settings that it would refuse are refused here."""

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
            raise InputError("`max_tokens=` is 1 or more")
        if self.provider not in ADAPTERS or not self.name.strip() or not self.name.isprintable():
            forms = " or ".join(f"{it}/NAME" for it in ADAPTERS)
            raise InputError(f"`model=` {self.model!r}: write {forms}")
        efforts, hottest = self.adapter.efforts, self.adapter.max_temperature
        if self.effort not in (None, *efforts):
            raise InputError(f"`effort=`: choose from {', '.join(efforts)}")
        if self.temperature is not None and not 0 <= self.temperature <= hottest:
            raise InputError(f"`temperature=` is from 0 to {hottest:g} for {self.provider}/ models")
        if self.timeout is not None and not 0 < self.timeout < inf:
            raise InputError("`timeout=` is a number of seconds above 0")
        if self.base_url is not None:
            _check_url(self.base_url)
        self._check_extra_body()
        self.body(Request())

    def _check_extra_body(self) -> None:
        extra = {} if self.extra_body is None else self.extra_body
        try:
            text = json.dumps({**extra}, allow_nan=False, ensure_ascii=False).encode().decode()
        except (TypeError, ValueError, RecursionError):
            raise InputError('`extra_body=` is a JSON object, such as {"top_p": 0.9}') from None
        if extra:  # a copy, in the form in which it is stored
            object.__setattr__(self, "extra_body", json.loads(text))
        if own := [name for name in _OWN_FIELDS if name in extra]:
            raise InputError(f"`extra_body=` cannot set {own[0]!r}, which other settings make")
        if _KEY_FIELD.search(text):
            raise InputError("`extra_body=` is recorded; pass a key with `api_key_env=`")

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def adapter(self) -> Adapter:
        return ADAPTERS[self.provider]

    @property
    def address(self) -> str:
        """Where requests go. Without `base_url`, the SDKs' own variable can move that."""
        sdk = self.adapter.sdk
        return self.base_url or os.environ.get(f"{sdk.name.upper()}_BASE_URL") or sdk.home

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def is_official(self) -> bool:
        """This is true if requests go to the provider whose protocol they are in."""
        return self.host == urlsplit(self.adapter.sdk.home).hostname

    @property
    def is_local(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback or ip_address(self.host).is_unspecified
        return self.host == "localhost" or self.host.endswith(".localhost")

    @property
    def seconds_to_wait(self) -> float:
        return self.timeout or self.adapter.timeout

    @property
    def chosen_limit(self) -> int | None:
        """The tokens that an answer is meant to have at most."""
        extra = self.extra_body or {}
        return self.max_tokens or next(filter(None, map(extra.get, LIMIT_FIELDS)), None)

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.name, self.max_tokens, self.effort, self.temperature, self.host)

    @property
    def token_limit(self) -> int | None:
        """The limit that is sent. None leaves it to the server."""
        return limit_in(self.body(Request()))

    @property
    def fair_limit(self) -> int | None:
        """This is the limit that is sent, if it was chosen or is the model's own maximum."""
        is_fair = self.chosen_limit or self.sampling.max_tokens or is_claude(self.name)
        return self.token_limit if is_fair else None

    def body(self, request: Request) -> Json:
        """A request as it is sent."""
        body = _merged(self.adapter.body(self.sampling, request), self.extra_body or {})
        platform = os.environ.get("COWORLD_LLM_ENDPOINT", "").rstrip("/")
        if platform and f"{self.address}/".startswith(f"{platform}/"):
            body.pop("stream", None)  # Coworld's endpoint refuses to stream
        if not body.get("stream"):
            body.pop("stream_options", None)
        return body

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key. Another host gets none unless the user names one."""
        own = f"{self.adapter.sdk.name.upper()}_API_KEY"
        return self.api_key_env or (None if self.base_url else own)

    def key(self) -> str | None:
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
    """Return the limit on output tokens that a request's body sets, under any of its names."""
    return max((body[name] for name in LIMIT_FIELDS if type(body.get(name)) is int), default=None)


def _merged(body: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """JSON Merge Patch (RFC 7396): objects merge, and a null removes its key."""
    merged = dict(body)
    for name, value in patch.items():
        old = body.get(name)
        is_object = isinstance(value, dict)
        merged[name] = _merged(old if isinstance(old, dict) else {}, value) if is_object else value
    return {name: value for name, value in merged.items() if value is not None}


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable():
        raise InputError("`base_url=`: write a whole address, such as http://localhost:8000/v1")
    if parts.username is not None or parts.query:
        raise InputError("`base_url=` takes no password or query; pass a key with `api_key_env=`")
