"""This module plays one turn on one board, both for episodes and for grading a reply."""

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.history import Outcome, Tick, Turn
from sokoban_ladder.game.macros import Obstacle, expand
from sokoban_ladder.game.plan import LongPlan, Plan, Source
from sokoban_ladder.game.plan_reading import fitted
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import WAIT, step
from sokoban_ladder.rules.room import Position, Room, is_solved

_NO_PLAN = Plan()


def play_turn(
    room: Room,
    position: Position,
    plan: Plan | None,
    turn_moves: int,
    *,
    source: Source = Source.SCRIPTED,
    misses: tuple[Miss, ...] = (),
    level: int = 0,
    after: Turn | None = None,
) -> Turn:
    """Play the actions in `plan` from `position` for `turn_moves` moves, and return the turn.

    The turn ends early if the level is solved or deadlocked. If `plan` is None, every move is a
    wait. `after` is the previous turn, if any, and is used to number this turn and its moves.

    The other arguments are only recorded: `source` is who made the plan, `misses` is why any
    replies were unusable, and `level` is the level's index in the game.
    """
    if plan:
        plan = fitted(plan, room)
    played = plan or _NO_PLAN
    expansions = expand(room, position, played)
    moves = "".join(expansion.moves for expansion in expansions)
    obstacles = [expansion.obstacle for expansion in expansions if expansion.obstacle]
    no_such_crate = obstacles.count(Obstacle.NO_SUCH_CRATE)
    ticks = []
    outcome = Outcome.RUNNING
    deadlock = None
    first_tick = after.ticks[-1].number + 1 if after else 1
    least_moves = 1 if isinstance(plan, LongPlan) else turn_moves
    for number, move in enumerate(moves[:turn_moves].ljust(least_moves, WAIT), first_tick):
        before, position = position, step(room, position, move)
        ticks.append(Tick(number, move, before, position))
        if before.crates != position.crates:
            solved = is_solved(room, position)
            deadlock = find_deadlock(room, position)
            if solved or deadlock:
                outcome = Outcome.SOLVED if solved else Outcome.DEADLOCKED
                break
    return Turn(
        number=after.number + 1 if after else 1,
        level=level,
        plan=plan,
        source=source if plan else Source.FALLBACK,
        misses=misses,
        ticks=tuple(ticks),
        outcome=outcome,
        deadlock=deadlock,
        truncated=played.clipped or len(moves) > turn_moves,
        overflow=played.overflow,
        invalid=played.invalid + no_such_crate,
        unreachable=len(obstacles) - no_such_crate,
        expansions=expansions,
    )
