"""What has been played: ticks, turns and levels."""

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
    """In the order that gameHash numbers them."""

    RUNNING = "running"
    SOLVED = "solved"
    DEADLOCKED = "deadlocked"
    OUT_OF_STEPS = "outofsteps"
    UNREACHED = "unreached"


class Tick(NamedTuple):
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
    number: int
    level: int
    plan: Plan | None
    source: Source
    misses: tuple[Miss, ...]
    ticks: tuple[Tick, ...]
    outcome: Outcome  # by the board alone, which knows no step budget
    deadlock: Deadlock | None
    truncated: bool
    overflow: int
    invalid: int
    unreachable: int
    expansions: tuple[Expansion, ...]

    @property
    def executed(self) -> str:
        return "".join(tick.move for tick in self.ticks)

    @property
    def dropped(self) -> int:
        return self.overflow + self.invalid

    @property
    def gives_up(self) -> bool:
        return bool(self.plan and self.plan.gives_up)

    def numbered_crates(self) -> Iterator[tuple[Tick, tuple[int, ...]]]:
        """Each tick, with the crates after it in the order that the policy saw this turn."""
        crates = ascending(self.ticks[0].before.crates)
        for tick in self.ticks:
            crates = follow_crates(crates, tick.after)
            yield tick, crates


@dataclass
class LevelPlay:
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
        return parked(self.level.room, self.position)

    @property
    def given_up(self) -> bool:
        return bool(self.turns) and self.turns[-1].gives_up

    @property
    def tried_turns(self) -> list[Turn]:
        """The turns without the waits that follow giving up, which are not to be judged."""
        return [turn for turn in self.turns if not turn.gives_up]

    def deadlocked_crate(self) -> int:
        """The deadlocked crate's number, as the policy saw it on the last turn."""
        assert self.deadlock
        *_, (_, crates) = self.turns[-1].numbered_crates()
        return crates.index(self.deadlock.crate)
