"""This module holds an episode's settings, and the description of its player."""

from collections.abc import Callable, Sequence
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
ShownAs: TypeAlias = BoardForm | Literal["drawing"]  # a built-in form, or a user's own
ReplyForm: TypeAlias = Literal["plan", "moves"]
Fallback: TypeAlias = Literal["pusher"]  # plays a turn with no usable reply, instead of waiting
PolicyKind: TypeAlias = Literal["llm", "scripted"]
Label: TypeAlias = Annotated[str, AfterValidator(lambda label: one_line(label, 64))]
Seed: TypeAlias = Annotated[int, Field(ge=0, le=MAX_SEED, strict=True)]
TierLadder: TypeAlias = Annotated[tuple[Tier, ...], Field(min_length=1, max_length=MAX_LEVELS)]


class Drawing(Record):
    """A `Drawing` identifies a user's function that draws a board as text.

    `draw` takes a board's rows. It is not stored, so it is None in what was read from a file.
    """

    name: str
    sha256: str  # of what it draws for some fixed boards
    draw: Callable[[Sequence[str]], str] | None = Field(None, exclude=True, repr=False)

    @property
    def label(self) -> str:
        """Return the name with the start of the hash, such as "grid #1f0c92ab"."""
        return f"{self.name} #{self.sha256[:8]}"


class Forms(NamedTuple):
    """`Forms` holds the options for how a player is shown a board and asked to reply.

    `hide` names the hints to leave out, such as the list of legal pushes. `board` is the board's
    format, such as rows of text or an image. `reply` asks for a JSON plan or for plain moves.
    `drawing` is set if `board` is "drawing".
    """

    hide: tuple[Hint, ...] = ()
    board: ShownAs = "game"
    reply: ReplyForm = "plan"
    drawing: Drawing | None = None


AS_THE_GAME = Forms()


class Config(Record):
    """A `Config` holds the settings that an episode is played under."""

    seed: Seed
    variant: Label
    tier_ladder: TierLadder
    par_weight: int = Field(ge=0)
    turn_moves: int = Field(TURN_MOVES, ge=1)
    level_turn_cap: int = Field(LEVEL_TURN_CAP, ge=1)
    max_turns: int = Field(ge=1, le=MAX_TICKS)
    levels_from: Literal["seed", "file"] = "seed"
    # The crates and pushes of each level. This is empty if they are those of the level's tier.
    rungs: tuple[Rung, ...] = Field((), exclude_if=lambda rungs: not rungs)
    hide: tuple[Hint, ...] = ()
    board: ShownAs = Field("game", exclude_if=lambda board: board == "game")
    reply: ReplyForm = Field("plan", exclude_if=lambda reply: reply == "plan")
    drawing: Drawing | None = Field(None, exclude_if=lambda drawing: drawing is None)
    fallback: Fallback | None = Field(None, exclude_if=lambda fallback: fallback is None)

    @property
    def forms(self) -> Forms:
        return Forms(self.hide, self.board, self.reply, self.drawing)

    @property
    def step_budget(self) -> int:
        """Return the number of moves that each level allows."""
        return self.turn_moves * self.level_turn_cap

    def rung(self, index: int) -> Rung:
        """Return the difficulty of the game's level number `index`, counted from 0.

        The result gives the level's number of crates, and the range in which the number of pushes
        in its shortest solution must lie.
        """
        return self.rungs[index] if self.rungs else self.tier_ladder[index].rung

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.rungs and len(self.rungs) != len(self.tier_ladder):
            raise ValueError("rungs and tierLadder differ in length")
        if not all(1 <= rung.low <= rung.high for rung in self.rungs):
            raise ValueError("a rung's least pushes must be from 1 to its most pushes")
        if self.step_budget > MAX_STEP_BUDGET:
            raise ValueError(f"turnMoves × levelTurnCap is over the limit of {MAX_STEP_BUDGET}")
        return self


class ModelSettings(Record):
    """`ModelSettings` records a language model's name and request options, such as temperature.

    It leaves out the text of any prompt that the user wrote for the model, which is private.
    """

    name: str
    max_tokens: int | None = None
    effort: str | None = None
    league: bool = False
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None
    system_sha256: str | None = Field(None, description="Of a text given in place of our rules.")


class PlayerInfo(Record):
    """A `PlayerInfo` describes who played an episode."""

    label: Label = CUSTOM
    kind: PolicyKind = "scripted"
    model: ModelSettings | None = None


def variant_tiers(variant: str) -> tuple[Tier, ...]:
    """Return the difficulty grade of each level in the standard game named `variant`.

    The names are those of Softmax's Sokoban league: "ladder" and "hard". Raise InputError for any
    other name.
    """
    if variant not in LEAGUE_LADDERS:
        raise InputError(f"unknown variant {variant!r}; choose from {', '.join(LEAGUE_LADDERS)}")
    return LEAGUE_LADDERS[variant]


def ladder_config(seed: int, tiers: Sequence[Tier], **settings: Any) -> Config:
    """Return the settings for a game with one level for each difficulty grade in `tiers`.

    `seed` determines the levels, and `settings` sets any other field of `Config`.

    Each level has a weight of 1 to 3, by its grade. By default the game is named "custom", and a
    player wins by solving levels worth at least half of the total weight. If the levels match a
    standard game of the Sokoban league, a competition on Softmax's Coworld platform, the name and
    the weight needed to win are taken from that game.
    """
    variant = CUSTOM
    par = (sum(tier.weight for tier in tiers) + 1) // 2
    is_generated = settings.get("levels_from") != "file" and not settings.get("rungs")
    for name, known_tiers in LEAGUE_LADDERS.items():
        if tuple(tiers) == known_tiers and is_generated:
            variant = name
            par = _PARS[name]
    turns = len(tiers) * settings.get("level_turn_cap", LEVEL_TURN_CAP)
    defaults = {"variant": variant, "par_weight": par, "max_turns": turns}
    return Config(seed=seed, tier_ladder=tuple(tiers), **(defaults | settings))
