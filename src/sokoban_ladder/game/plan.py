"""What a policy hands in for one turn."""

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
SOLUTION_MOVES = SOLUTION_ENTRIES = 10_000  # the room in one reply for a whole solution


class MovesAction(Record):
    do: Literal["moves"] = "moves"
    seq: str = Field(pattern=f"^[UDLR]{{1,{MAX_SEQ}}}$")

    def __str__(self) -> str:
        return f"moves {self.seq}"


class PushAction(Record):
    do: Literal["push"] = "push"
    box: int = Field(ge=0, lt=SEARCH_CRATES)
    dir: Direction
    times: int = Field(1, ge=1, le=MAX_TIMES)

    def __str__(self) -> str:
        return f"push crate {self.box} {self.dir}" + (f" ×{self.times}" if self.times > 1 else "")


class GotoAction(Record):
    do: Literal["goto"] = "goto"
    x: int = Field(ge=0, lt=SEARCH_SIDE)
    y: int = Field(ge=0, lt=SEARCH_SIDE)

    def __str__(self) -> str:
        return f"goto ({self.x},{self.y})"


class WaitAction(Record):
    do: Literal["wait"] = "wait"

    def __str__(self) -> str:
        return "wait"


Action: TypeAlias = Annotated[
    MovesAction | PushAction | GotoAction | WaitAction, Field(discriminator="do")
]


class Remark(Record):
    """What was amiss with an entry as it was written, numbered from 0."""

    entry: int = Field(ge=0, lt=SOLUTION_ENTRIES)
    dropped: str = Field("", max_length=200, description="Why, if it was.")
    clamped: dict[Literal["times", "x", "y"], int] = Field({}, description="The numbers written.")
    seq_length: int = Field(0, ge=0, description="If it was over twenty.")


class Plan(Record):
    """The entries of a reply that can be played, and what became of the others."""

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
    remarks: tuple[Remark, ...] = Field((), max_length=MAX_ACTIONS, exclude_if=lambda it: not it)
    gives_up: bool = Field(
        False, description="It only waits out a level given up.", exclude_if=lambda it: not it
    )
    # The entries as they came, if any was amiss: a larger room may read them otherwise.
    written: SkipJsonSchema[tuple[Any, ...]] = Field((), exclude=True, repr=False)

    @property
    def dropped(self) -> int:
        return self.overflow + self.invalid


class LongMovesAction(MovesAction):
    seq: str = Field(pattern="^[UDLR]+$", max_length=SOLUTION_MOVES)


class LongPushAction(PushAction):
    box: int = Field(ge=0, lt=MAX_SIDE**2)
    times: int = Field(1, ge=1, le=MAX_SIDE)


class LongGotoAction(GotoAction):
    x: int = Field(ge=0, lt=MAX_SIDE)
    y: int = Field(ge=0, lt=MAX_SIDE)


class LongPlan(Plan):
    """A plan with room for a whole solution, on any board. It is not filled up with waits."""

    max_actions = SOLUTION_ENTRIES
    max_seq, max_times = SOLUTION_MOVES, MAX_SIDE
    moves_action, push_action, goto_action = LongMovesAction, LongPushAction, LongGotoAction

    actions: tuple[LongMovesAction | LongPushAction | LongGotoAction | WaitAction, ...] = Field(
        (), max_length=SOLUTION_ENTRIES
    )
    remarks: tuple[Remark, ...] = Field((), max_length=SOLUTION_ENTRIES)


class Source(StrEnum):
    """Who made a turn's moves. A fallback turn has a plan only if `pusher` stood in."""

    LLM = "llm"
    SCRIPTED = "scripted"
    FALLBACK = "fallback"
