"""The settings that an episode is played under, and who plays it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias, get_args

from pydantic import AfterValidator, Field, model_validator

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.record import Record
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.common.text import one_line
from sokoban_ladder.rules.level import LEAGUE_LADDERS, Rung, Tier

ALIAS = "Alpha"
CUSTOM = "custom"
TURN_MOVES = 20
LEVEL_TURN_CAP = 10
STEP_BUDGET = TURN_MOVES * LEVEL_TURN_CAP
MAX_LEVELS = 12
MAX_STEP_BUDGET = 800  # twelve levels' saved moves stay below one crate's credit
MAX_TURNS = MAX_STEP_BUDGET // TURN_MOVES
MAX_TICKS = MAX_LEVELS * MAX_STEP_BUDGET

_PARS = {"ladder": 5, "hard": 6}

Hint: TypeAlias = Literal["dead_squares", "pushes_available"]
HINTS: tuple[Hint, ...] = get_args(Hint)
BoardForm: TypeAlias = Literal["game", "rows", "lists", "image"]
ReplyForm: TypeAlias = Literal["plan", "moves"]
Fallback: TypeAlias = Literal["pusher"]  # who plays a turn with no usable reply; else it is waits
PolicyKind: TypeAlias = Literal["llm", "scripted"]
Label: TypeAlias = Annotated[str, AfterValidator(lambda label: one_line(label, 64))]
Seed: TypeAlias = Annotated[int, Field(ge=0, le=MAX_SEED, strict=True)]
TierLadder: TypeAlias = Annotated[tuple[Tier, ...], Field(min_length=1, max_length=MAX_LEVELS)]


class Forms(NamedTuple):
    """How a player is asked: the hints withheld, and the forms of the board and of the reply."""

    hide: tuple[Hint, ...] = ()
    board: BoardForm = "game"
    reply: ReplyForm = "plan"


AS_THE_GAME = Forms()


class Config(Record):
    seed: Seed
    variant: Label
    tier_ladder: TierLadder
    par_weight: int = Field(ge=0)
    turn_moves: int = Field(TURN_MOVES, ge=1)
    level_turn_cap: int = Field(LEVEL_TURN_CAP, ge=1)
    max_turns: int = Field(ge=1, le=MAX_TICKS)
    levels_from: Literal["seed", "file"] = "seed"
    rungs: tuple[Rung, ...] = Field((), exclude_if=lambda it: not it)  # if not the tiers' own
    hide: tuple[Hint, ...] = ()
    board: BoardForm = Field("game", exclude_if=lambda it: it == "game")
    reply: ReplyForm = Field("plan", exclude_if=lambda it: it == "plan")
    fallback: Fallback | None = Field(None, exclude_if=lambda it: it is None)

    @property
    def forms(self) -> Forms:
        return Forms(self.hide, self.board, self.reply)

    @property
    def step_budget(self) -> int:
        return self.turn_moves * self.level_turn_cap

    def rung(self, index: int) -> Rung:
        return self.rungs[index] if self.rungs else self.tier_ladder[index].rung

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.rungs and len(self.rungs) != len(self.tier_ladder):
            raise ValueError("rungs and tierLadder differ in length")
        if not all(1 <= it.low <= it.high for it in self.rungs):
            raise ValueError("a rung is crates, and the least and the most pushes")
        if self.step_budget > MAX_STEP_BUDGET:
            raise ValueError(f"turnMoves × levelTurnCap is over the limit of {MAX_STEP_BUDGET}")
        return self


class ModelSettings(Record):
    """How a model was asked. The player's prompt is private, and is not here."""

    name: str
    max_tokens: int | None = None
    effort: str | None = None
    league: bool = False
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None
    system_sha256: str | None = Field(None, description="Of a text given in place of our rules.")


class PlayerInfo(Record):
    label: Label = CUSTOM
    kind: PolicyKind = "scripted"
    model: ModelSettings | None = None


def variant_tiers(variant: str) -> tuple[Tier, ...]:
    if variant not in LEAGUE_LADDERS:
        raise InputError(f"unknown variant {variant!r}; choose from {', '.join(LEAGUE_LADDERS)}")
    return LEAGUE_LADDERS[variant]


def ladder_config(seed: int, tiers: Sequence[Tier], **settings: Any) -> Config:
    """The variant that has these tiers, or a custom ladder with par at half its weight."""
    variant, par = CUSTOM, -(-sum(tier.weight for tier in tiers) // 2)
    is_generated = settings.get("levels_from") != "file" and not settings.get("rungs")
    for name, known_tiers in LEAGUE_LADDERS.items():
        if tuple(tiers) == known_tiers and is_generated:
            variant, par = name, _PARS[name]
    turns = len(tiers) * settings.get("level_turn_cap", LEVEL_TURN_CAP)
    defaults = {"variant": variant, "par_weight": par, "max_turns": turns}
    return Config(seed=seed, tier_ladder=tuple(tiers), **defaults | settings)
