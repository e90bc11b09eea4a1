"""This module defines a plan, which is what a policy hands in for one turn, and its actions."""

from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from sokoban_ladder.common.record import Record
from sokoban_ladder.rules.room import MAX_SIDE, Direction
from sokoban_ladder.rules.solver_limits import SEARCH_CRATES, SEARCH_SIDE

MAX_ACTIONS = 8
MAX_SEQ = 20
MAX_TIMES = 8
MAX_SAY = 140
MAX_NOTES = 320
SOLUTION_MOVES = SOLUTION_ENTRIES = 10_000  # the limits for a whole solution in one reply


class MovesAction(Record):
    """A `MovesAction` plays the moves in `seq`, one letter each."""

    do: Literal["moves"] = "moves"
    seq: str = Field(pattern=f"^[UDLR]{{1,{MAX_SEQ}}}$")

    def __str__(self) -> str:
        return f"moves {self.seq}"


class PushAction(Record):
    """A `PushAction` walks to the crate numbered `box`, and pushes it `times` squares."""

    do: Literal["push"] = "push"
    box: int = Field(ge=0, lt=SEARCH_CRATES)
    dir: Direction
    times: int = Field(1, ge=1, le=MAX_TIMES)

    def __str__(self) -> str:
        return f"push crate {self.box} {self.dir}" + (f" ×{self.times}" if self.times > 1 else "")


class GotoAction(Record):
    """A `GotoAction` walks to a square without pushing a crate."""

    do: Literal["goto"] = "goto"
    x: int = Field(ge=0, lt=SEARCH_SIDE)
    y: int = Field(ge=0, lt=SEARCH_SIDE)

    def __str__(self) -> str:
        return f"goto ({self.x},{self.y})"


class WaitAction(Record):
    """A `WaitAction` spends one move standing still."""

    do: Literal["wait"] = "wait"

    def __str__(self) -> str:
        return "wait"


Action: TypeAlias = Annotated[
    MovesAction | PushAction | GotoAction | WaitAction, Field(discriminator="do")
]


class Remark(Record):
    """A `Remark` records what was wrong with one item of the "actions" list in a player's reply.

    `entry` is the item's index in that list, from 0.
    """

    entry: int = Field(ge=0, lt=SOLUTION_ENTRIES)
    dropped: str = Field("", max_length=200, description="Why, if it was.")
    clamped: dict[Literal["times", "x", "y"], int] = Field({}, description="The numbers written.")
    seq_length: int = Field(0, ge=0, description="If it was over twenty.")


class Plan(Record):
    """A `Plan` holds the actions that a player's reply asks for in one turn.

    `actions` has those that could be read. Other fields record which were dropped or altered.
    """

    max_actions: ClassVar[int] = MAX_ACTIONS
    max_seq: ClassVar[int] = MAX_SEQ
    max_times: ClassVar[int] = MAX_TIMES
    moves_action: ClassVar[type[MovesAction]] = MovesAction
    push_action: ClassVar[type[PushAction]] = PushAction
    goto_action: ClassVar[type[GotoAction]] = GotoAction

    actions: tuple[Action, ...] = Field((), max_length=MAX_ACTIONS)
    say: str = Field("", max_length=MAX_SAY)
    notes: str = Field("", max_length=MAX_NOTES)
    overflow: int = Field(0, ge=0, description="Entries past the eighth.")
    invalid: int = Field(0, ge=0, description="Entries among the first eight that were dropped.")
    clipped: bool = Field(False, description="A `seq` was cut to twenty moves.")
    remarks: tuple[Remark, ...] = Field(
        (), max_length=MAX_ACTIONS, exclude_if=lambda remarks: not remarks
    )
    gives_up: bool = Field(
        False, description="It only waits out a level given up.", exclude_if=lambda flag: not flag
    )
    # The entries as they came, if any was amiss: a larger room may read them otherwise.
    written: SkipJsonSchema[tuple[Any, ...]] = Field((), exclude=True, repr=False)

    @property
    def dropped(self) -> int:
        """Return how many of the reply's actions were invalid, or over the number allowed."""
        return self.overflow + self.invalid


class LongMovesAction(MovesAction):
    """A `LongMovesAction` is a `MovesAction` that may hold a whole solution."""

    seq: str = Field(pattern="^[UDLR]+$", max_length=SOLUTION_MOVES)


class LongPushAction(PushAction):
    """A `LongPushAction` is an action that pushes a crate, on a board of any supported size.

    It allows higher crate numbers and longer pushes than a `PushAction` does.
    """

    box: int = Field(ge=0, lt=MAX_SIDE**2)
    times: int = Field(1, ge=1, le=MAX_SIDE)


class LongGotoAction(GotoAction):
    """A `LongGotoAction` is an action that walks to a square, on a board of any supported size.

    It allows larger coordinates than a `GotoAction` does.
    """

    x: int = Field(ge=0, lt=MAX_SIDE)
    y: int = Field(ge=0, lt=MAX_SIDE)


class LongPlan(Plan):
    """A `LongPlan` is a list of a player's actions that may be long enough to solve any board.

    It allows more actions and moves than an ordinary `Plan`. An ordinary plan that is shorter than
    a turn's fixed number of moves is padded with waits. A `LongPlan` is not padded.
    """

    max_actions = SOLUTION_ENTRIES
    max_seq = SOLUTION_MOVES
    max_times = MAX_SIDE
    moves_action = LongMovesAction
    push_action = LongPushAction
    goto_action = LongGotoAction

    actions: tuple[LongMovesAction | LongPushAction | LongGotoAction | WaitAction, ...] = Field(
        (), max_length=SOLUTION_ENTRIES
    )
    remarks: tuple[Remark, ...] = Field((), max_length=SOLUTION_ENTRIES)


class Source(StrEnum):
    """A `Source` says who chose a turn's moves: a language model, a script, or a fallback.

    `FALLBACK` means that the player gave no usable reply. The turn is then either spent standing
    still, or played by a built-in script named `pusher`.
    """

    LLM = "llm"
    SCRIPTED = "scripted"
    FALLBACK = "fallback"
