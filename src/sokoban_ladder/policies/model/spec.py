"""This module holds `ModelSpec`, with which a user names a language model and its settings."""

from dataclasses import KW_ONLY, dataclass
from hashlib import sha256

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import ModelSettings
from sokoban_ladder.models.adapters.adapter import Sampling
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.policies.model.prompt import read_strategy

LEAGUE_SLUG = "anthropic/claude-haiku-4.5"  # the default model, as the platform names it
LEAGUE_MAX_TOKENS = 900
LEAGUE_TIMEOUT = 30


@dataclass(frozen=True)
class ModelSpec(ModelConfig):
    """A `ModelSpec` names a language model, and says how to ask it.

    `prompt` is your own advice on how to play, which is added to the game's rules. `system`
    replaces those rules. `league` applies the token and time limits of Softmax's hosted Sokoban
    league. A setting that the model would refuse raises InputError at once.

    >>> ModelSpec("openai/qwen3", "Park the far crates first.", base_url="http://localhost/v1").name
    'qwen3'
    """

    prompt: str = ""
    _: KW_ONLY
    system: str | None = None
    league: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "prompt", read_strategy(self.prompt, file=None))
        super().__post_init__()
        if self.league and (
            self.max_tokens or self.effort or self.token_limit != LEAGUE_MAX_TOKENS
        ):
            raise InputError(
                f"`league=` sets a limit of {LEAGUE_MAX_TOKENS} tokens;"
                " drop `max_tokens=`, `effort=` and any other limit in `extra_body=`"
            )

    @property
    def sampling(self) -> Sampling:
        sampling = super().sampling
        return sampling._replace(max_tokens=LEAGUE_MAX_TOKENS) if self.league else sampling

    @property
    def seconds_to_wait(self) -> float:
        return self.timeout or (LEAGUE_TIMEOUT if self.league else self.adapter.timeout)

    @property
    def settings(self) -> ModelSettings:
        """Return the settings that a replay records about the model."""
        system_sha256 = self.system  # None and "" are recorded as they are
        if self.system:
            system_sha256 = sha256(self.system.encode()).hexdigest()
        return ModelSettings(
            name=self.model,
            max_tokens=self.token_limit,
            effort=self.effort,
            league=self.league,
            temperature=self.temperature,
            extra_body=self.extra_body or None,
            system_sha256=system_sha256,
        )
