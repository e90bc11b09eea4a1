"""Which model is asked, where, and with what limits."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import ModelSettings

DEFAULT_MODEL = "anthropic/claude-haiku-4-5"
LEAGUE_SLUG = "anthropic/claude-haiku-4.5"  # the same model, as the platform names it
LEAGUE_MAX_TOKENS = 900
# Anthropic's API needs a figure, and thinking counts against it.
ANTHROPIC_MAX_TOKENS = 64_000

_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
_EFFORTS = {
    "anthropic": ("none", "low", "medium", "high", "xhigh", "max"),
    "openai": ("none", "minimal", "low", "medium", "high", "xhigh", "max"),
}


@dataclass(frozen=True)
class ModelSpec:
    model: str = DEFAULT_MODEL
    strategy: str = ""
    base_url: str | None = None
    api_key_env: str | None = None
    max_tokens: int | None = None
    effort: str | None = None
    league: bool = False

    def __post_init__(self) -> None:
        if self.provider not in _KEY_VARIABLES or not self.name or not self.name.isprintable():
            raise InputError(f"--model {self.model!r}: write anthropic/NAME or openai/NAME")
        if self.effort not in (None, *_EFFORTS[self.provider]):
            raise InputError(f"--effort: choose from {', '.join(_EFFORTS[self.provider])}")
        if self.league and (self.max_tokens or self.effort):
            raise InputError("--league sets the token limit itself; drop --max-tokens and --effort")
        if self.base_url is not None:
            _check_url(self.base_url)

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def token_limit(self) -> int | None:
        """None leaves it to the server, whose own limit is the most that it can give."""
        if self.league:
            return LEAGUE_MAX_TOKENS
        return self.max_tokens or (ANTHROPIC_MAX_TOKENS if self.provider == "anthropic" else None)

    @property
    def settings(self) -> ModelSettings:
        return ModelSettings(
            name=self.model, max_tokens=self.token_limit, effort=self.effort, league=self.league
        )

    @property
    def key_variable(self) -> str | None:
        """Another host gets no key unless the user names one."""
        return self.api_key_env or (None if self.base_url else _KEY_VARIABLES[self.provider])

    def key(self) -> str | None:
        variable = self.key_variable
        if variable is None:
            return None
        key = os.environ.get(variable, "").strip()
        if not key and not (variable.isidentifier() and variable.isupper()):
            # Perhaps the key itself was given, so it is not repeated.
            raise InputError("--api-key-env takes the name of a variable that is set, like MY_KEY")
        if not key:
            raise InputError(f"no API key for {self.model}: set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no API key has; set it again")
        return key


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable():
        raise InputError("--base-url: write a whole address, such as http://localhost:8000/v1")
    if parts.username is not None or parts.query:
        raise InputError("--base-url takes no password or query; pass a key with --api-key-env")
