"""This module reads the platform's game config, whose keys and defaults are the league's."""

from codecs import BOM_UTF8
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record, first_problem
from sokoban_ladder.common.seeds import seed_or_secret
from sokoban_ladder.game.config import (
    LEVEL_TURN_CAP,
    MAX_TICKS,
    TURN_MOVES,
    Config,
    Seed,
    TierLadder,
    ladder_config,
    variant_tiers,
)
from sokoban_ladder.policies.model.league_limits import Limits
from sokoban_ladder.policies.model.spec import LEAGUE_MAX_TOKENS, LEAGUE_SLUG
from sokoban_ladder.rules.level import LEAGUE_LADDERS

_TICKS_A_SECOND = 24
_LEAGUE_LIMITS = Limits()

Positive = Annotated[int, Field(ge=1, le=10**9)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class SeatName(Record):
    """A `SeatName` holds a player's name, as given by Softmax's Coworld platform."""

    name: str


class GameConfig(Record):
    """A `GameConfig` holds an episode's player, levels and time limits, for the game server."""

    tokens: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1, max_length=1)
    players: list[SeatName] = Field([], max_length=1)
    slots: list[Any] = Field([], max_length=1)
    seed: Seed | None = Field(None, description="Drawn if absent; secret until the results.")

    variant: str | None = None
    tier_ladder: TierLadder | None = None
    par_weight: Count | None = None
    turn_moves: Positive = TURN_MOVES
    level_turn_cap: Positive = LEVEL_TURN_CAP
    max_turns: int | None = Field(None, ge=1, le=MAX_TICKS)
    level_count: Positive | None = Field(None, description="The number of tiers.")
    step_budget: Positive | None = Field(None, description="turnMoves × levelTurnCap.")
    max_ticks: Positive | None = Field(None, description="maxTurns × turnMoves.")

    turn_budget_ms: Positive = round(1000 * _LEAGUE_LIMITS.turn)
    attempt1_ms: Positive = round(1000 * _LEAGUE_LIMITS.first_request)
    retry_ms: Positive = round(1000 * _LEAGUE_LIMITS.retry)
    turn_spacing_ms: Count = round(1000 * _LEAGUE_LIMITS.spacing)
    wall_clock_budget_seconds: float = Field(690, gt=0, le=10**9)
    connect_timeout: float = Field(180, ge=0, le=10**9, alias="player_connect_timeout_seconds")
    lobby_join_timeout_ticks: Count = 2400
    game_over_ticks: Count = 96
    model: str = Field(LEAGUE_SLUG, pattern="^[!-~]+$")
    max_output_tokens: Positive = LEAGUE_MAX_TOKENS

    # The league's configs state these constants, so they are accepted, at these values only.
    num_agents: Literal[1] = Field(1, alias="num_agents")
    min_players: Literal[1] = 1
    grid_size: Literal[10] = 10
    box_count: Literal[4] = 4
    max_actions_per_turn: Literal[8] = 8
    macro_primitive_cap: Literal[32] = 32
    gen_node_cap: Literal[200000] = 200000
    gen_attempt_cap: Literal[8] = 8
    baseline_node_cap: Literal[8] = 8
    fast_mode: Literal[True] = True
    show_player_labels: Literal[False] = False

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        """Raise ValueError if the config's settings contradict each other.

        For example, a level's move limit (`stepBudget`) must equal the moves per turn (`turnMoves`)
        times the turns per level (`levelTurnCap`).
        """
        game = self.game()
        if LEAGUE_LADDERS.get(self.variant or "", game.tier_ladder) != game.tier_ladder:
            raise ValueError(f"tierLadder contradicts variant {self.variant!r}")
        for key, stated, derived, source in (
            ("levelCount", self.level_count, len(game.tier_ladder), "the ladder's tiers"),
            ("stepBudget", self.step_budget, game.step_budget, "turnMoves × levelTurnCap"),
            ("maxTicks", self.max_ticks, game.max_turns * game.turn_moves, "maxTurns × turnMoves"),
        ):
            if stated not in (None, derived):
                raise ValueError(f"{key} {stated} contradicts {source}, which make {derived}")
        return self

    def game(self) -> Config:
        """Return the settings of the game itself, such as its levels and its limits on moves.

        If this config has no seed for generating the levels, each call picks a new random seed.
        """
        tiers = self.tier_ladder or variant_tiers(self.variant or "ladder")
        names = {"variant", "par_weight", "turn_moves", "level_turn_cap", "max_turns"}
        settings = self.model_dump(include=names, exclude_none=True, by_alias=False)
        return ladder_config(seed_or_secret(self.seed), tiers, **settings)

    @property
    def limits(self) -> Limits:
        """Return the model's time limits, in seconds."""
        return Limits(
            turn=self.turn_budget_ms / 1000,
            first_request=self.attempt1_ms / 1000,
            retry=self.retry_ms / 1000,
            spacing=self.turn_spacing_ms / 1000,
        )

    @property
    def lobby_seconds(self) -> float:
        """Return how long the server waits for a player to register."""
        return max(self.connect_timeout, self.lobby_join_timeout_ticks / _TICKS_A_SECOND)

    @property
    def grace_seconds(self) -> float:
        """Return how long the server stays up after the episode has ended."""
        return self.game_over_ticks / _TICKS_A_SECOND


def parse_config(data: bytes) -> GameConfig:
    """Return the game config in a JSON document, or raise InputError with its first problem."""
    try:
        return GameConfig.model_validate_json(data.removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise InputError(f"the game config: {first_problem(error)}") from None
