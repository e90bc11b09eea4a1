"""Which model is asked, where, and with what settings."""

import json
import os
import re
from dataclasses import KW_ONLY, dataclass
from hashlib import sha256
from math import inf
from typing import Any
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import ModelSettings
from sokoban_ladder.policies.model.claude import claude_named, thinking_fields
from sokoban_ladder.policies.model.exchange import Request
from sokoban_ladder.policies.model.prompt import read_strategy

DEFAULT_MODEL = "anthropic/claude-haiku-4-5"
LEAGUE_SLUG = "anthropic/claude-haiku-4.5"  # the same model, as the platform names it
LEAGUE_MAX_TOKENS = 900
TIMEOUT, LEAGUE_TIMEOUT = 600, 30

_HOMES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_EFFORTS = {
    "anthropic": ("none", "low", "medium", "high", "xhigh", "max"),
    "openai": ("none", "minimal", "low", "medium", "high", "xhigh", "max"),
}
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_OWN_FIELDS = ("model", "messages", "system")
_KEY_FIELD = re.compile(r'"(?:[\w-]*api[_-]?key|authorization)":', re.IGNORECASE)


@dataclass(frozen=True)
class ModelSpec:
    """A language model, and how to ask it. Settings that it would refuse are refused here.

    >>> ModelSpec("openai/qwen3", "Park the far crates first.", base_url="http://localhost/v1").name
    'qwen3'
    """

    model: str = DEFAULT_MODEL
    prompt: str = ""
    _: KW_ONLY
    system: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    max_tokens: int | None = None
    effort: str | None = None
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None
    timeout: float | None = None
    league: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "prompt", read_strategy(self.prompt, None))
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InputError("`max_tokens=` is 1 or more")
        if self.provider not in _HOMES or not self.name or not self.name.isprintable():
            raise InputError(f"`model=` {self.model!r}: write anthropic/NAME or openai/NAME")
        if self.effort not in (None, *_EFFORTS[self.provider]):
            raise InputError(f"`effort=`: choose from {', '.join(_EFFORTS[self.provider])}")
        hottest = 1 if self.provider == "anthropic" else 2
        if self.temperature is not None and not 0 <= self.temperature <= hottest:
            raise InputError(f"`temperature=` is from 0 to {hottest} for {self.provider}/ models")
        if self.timeout is not None and not 0 < self.timeout < inf:
            raise InputError("`timeout=` is a number of seconds above 0")
        if self.base_url is not None:
            _check_url(self.base_url)
        self._check_extra_body()
        if self.league and (
            self.max_tokens or self.effort or self.token_limit != LEAGUE_MAX_TOKENS
        ):
            raise InputError(
                f"`league=` sets a limit of {LEAGUE_MAX_TOKENS} tokens;"
                " drop `max_tokens=`, `effort=` and any other limit in `extra_body=`"
            )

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
        if self.body(Request(1, 1, "", ())).get("stream") and self.provider == "openai":
            raise InputError("`extra_body=` cannot turn on streaming for openai/ models")

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def address(self) -> str:
        """Where requests go. Without `base_url`, the SDKs' own variable can move that."""
        variable = f"{self.provider.upper()}_BASE_URL"
        return self.base_url or os.environ.get(variable) or _HOMES[self.provider]

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def seconds_to_wait(self) -> float:
        return self.timeout or (LEAGUE_TIMEOUT if self.league else TIMEOUT)

    @property
    def token_limit(self) -> int | None:
        """The limit that is sent. None leaves it to the server."""
        body = self.body(Request(1, 1, "", ()))
        return max((body[it] for it in _LIMIT_FIELDS if type(body.get(it)) is int), default=None)

    @property
    def user_set_a_limit(self) -> bool:
        return bool(self.max_tokens or any(map((self.extra_body or {}).get, _LIMIT_FIELDS)))

    @property
    def settings(self) -> ModelSettings:
        return ModelSettings(
            name=self.model,
            max_tokens=self.token_limit,
            effort=self.effort,
            league=self.league,
            temperature=self.temperature,
            extra_body=self.extra_body or None,
            system_sha256=self.system and sha256(self.system.encode()).hexdigest(),
        )

    def body(self, request: Request) -> dict[str, Any]:
        """A request as it is sent."""
        messages = [message._asdict() for message in request.messages]
        limit = LEAGUE_MAX_TOKENS if self.league else self.max_tokens
        if self.provider == "anthropic":
            limit = limit or claude_named(self.name).max_tokens  # this API needs a figure
            fields = {
                "max_tokens": limit,
                **thinking_fields(self.name, self.effort, limit, self.temperature),
                "stream": True,
                "system": request.system,
            }
        else:
            # OpenAI's reasoning models refuse `max_tokens`; many other servers know no other name.
            official = not self.base_url or self.host.endswith((".openai.com", ".azure.com"))
            fields = {_LIMIT_FIELDS[official]: limit, "reasoning_effort": self.effort}
            messages.insert(0, {"role": "system", "content": request.system})
        ours = {"model": self.name, "temperature": self.temperature, **fields, "messages": messages}
        return _merged(ours, self.extra_body or {})

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key. Another host gets none unless the user names one."""
        return self.api_key_env or (None if self.base_url else f"{self.provider.upper()}_API_KEY")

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
