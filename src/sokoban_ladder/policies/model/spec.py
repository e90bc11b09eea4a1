"""A language model as a player of this game."""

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
    """A language model, and how to ask it. Settings that it would refuse are refused here.

    >>> ModelSpec("openai/qwen3", "Park the far crates first.", base_url="http://localhost/v1").name
    'qwen3'
    """

    prompt: str = ""
    _: KW_ONLY
    system: str | None = None
    league: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "prompt", read_strategy(self.prompt, None))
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
        return ModelSettings(
            name=self.model,
            max_tokens=self.token_limit,
            effort=self.effort,
            league=self.league,
            temperature=self.temperature,
            extra_body=self.extra_body or None,
            system_sha256=self.system and sha256(self.system.encode()).hexdigest(),
        )
