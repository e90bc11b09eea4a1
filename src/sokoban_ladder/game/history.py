"""This module holds the record of what has been played: ticks, turns and levels."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.macros import Expansion
from sokoban_ladder.game.plan import Plan, Source
from sokoban_ladder.rules.deadlock import Deadlock
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import WAIT, follow_crates
from sokoban_ladder.rules.room import Position, ascending, parked


class Outcome(StrEnum):
    """An outcome says how a level ended, if it has."""

    # The hash of a game's state numbers the outcomes in this order.

    RUNNING = "running"
    SOLVED = "solved"
    DEADLOCKED = "deadlocked"
    OUT_OF_STEPS = "outofsteps"
    UNREACHED = "unreached"


class Tick(NamedTuple):
    """A `Tick` is one move or wait by the player, with the position before and after it."""

    number: int
    move: str
    before: Position
    after: Position

    @property
    def pushed(self) -> bool:
        return self.before.crates != self.after.crates

    @property
    def blocked(self) -> bool:
        return self.move != WAIT and self.before == self.after


@dataclass(frozen=True)
class Turn:
    """A `Turn` records what happened when the actions in one reply from a player were played.

    `ticks` holds each move that was made. Other fields count the actions that could not be played.
    """

    number: int
    level: int
    plan: Plan | None
    source: Source
    misses: tuple[Miss, ...]
    ticks: tuple[Tick, ...]
    outcome: Outcome  # by the board alone, which knows no step budget
    deadlock: Deadlock | None
    truncated: bool  # the plan had more moves than a turn allows
    overflow: int  # entries past the most that a plan may have
    invalid: int  # entries that were malformed, or named no crate
    unreachable: int  # entries that were impossible on the board
    expansions: tuple[Expansion, ...]

    @property
    def executed(self) -> str:
        """Return the moves that were played, including blocked moves and waits."""
        return "".join(tick.move for tick in self.ticks)

    @property
    def dropped(self) -> int:
        """Return how many of the player's actions were invalid, or over the number allowed."""
        return self.overflow + self.invalid

    @property
    def gives_up(self) -> bool:
        """Return whether the player has given up the level, and so stands still for this turn."""
        return bool(self.plan and self.plan.gives_up)

    def numbered_crates(self) -> Iterator[tuple[Tick, tuple[int, ...]]]:
        """Yield each move of the turn, with a tuple of the crates' cells after that move.

        A crate keeps the same index in every tuple, which is its number at the start of the turn.
        """
        crates = ascending(self.ticks[0].before.crates)
        for tick in self.ticks:
            crates = follow_crates(crates, tick.before, tick.after)
            yield tick, crates


@dataclass
class LevelPlay:
    """A `LevelPlay` holds the state of one level of an episode, and the turns played on it."""

    level: Level
    position: Position
    placed: int  # the most crates ever parked at once
    outcome: Outcome = Outcome.RUNNING
    moves: int = 0
    pushes: int = 0
    deadlock: Deadlock | None = None
    turns: list[Turn] = field(default_factory=list)

    @property
    def parked(self) -> int:
        """Return the number of crates that are on goal squares now."""
        return parked(self.level.room, self.position)

    @property
    def given_up(self) -> bool:
        return bool(self.turns) and self.turns[-1].gives_up

    @property
    def tried_turns(self) -> list[Turn]:
        """Return the turns played on this level, except those after the player gave it up.

        Those later turns only wait, so they are not graded.
        """
        return [turn for turn in self.turns if not turn.gives_up]

    def deadlocked_crate(self) -> int:
        """Return the number of the crate that got stuck for good, and so ended this level.

        Crates are renumbered at the start of each turn. This is the number that the player was
        shown in the level's final turn.
        """
        assert self.deadlock
        _, crates = deque(self.turns[-1].numbered_crates(), maxlen=1).pop()
        return crates.index(self.deadlock.crate)
