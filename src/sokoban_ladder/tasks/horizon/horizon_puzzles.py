"""This module makes the horizon's puzzles, each with four crates and an exact length in pushes."""

from collections.abc import Iterable
from functools import cache, lru_cache
from hashlib import sha256
from math import exp, log, sqrt

from sokoban_ladder.game.config import (
    AS_THE_GAME,
    MAX_STEP_BUDGET,
    Forms,
    PlayerInfo,
    ladder_config,
)
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.plan import SOLUTION_MOVES
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.board import Board
from sokoban_ladder.levels.collection import any_level
from sokoban_ladder.levels.deep import LONGEST, deep_puzzle
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.policies.scripted import refuse_unplayable
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.rules.room import Fault, LevelError, Position, Room
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.search.any_size import solver_for
from sokoban_ladder.tasks.puzzle_series import Series
from sokoban_ladder.tasks.settings import OTHER_BOARDS

# Any change to which puzzle a seed and a number give needs a new version.
HORIZON_SET = "horizon v2"
MOST_PUZZLES = 2000
_GOLDEN_FRACTION = (sqrt(5) - 1) / 2


@lru_cache(maxsize=256)  # further epochs ask the same puzzles
def horizon_puzzle(seed: int, number: int) -> Level:
    """Return a generated puzzle for the test of how many pushes ahead a player can plan.

    The same `seed` and `number` give the same puzzle on every machine.
    """
    return deep_puzzle(f"{seed} {Series.HORIZON + number}", length_of(number))


def askable_level(room: Room, start: Position, title: str = "", script: str | None = None) -> Level:
    """Return a user's board as a level, or raise LevelError if it would be unfair to ask it.

    It is unfair if the board has no solution, or if the solver's solution is longer than a reply
    may be. `script` names a scripted policy, which must also be able to play the board.
    """
    level = any_level(room, start, title)
    if level.opt_pushes and not can_search(room):
        moves = len(solver_for(room).winning_line(start) or "")
        if moves > SOLUTION_MOVES:
            message = f"its solution takes {moves:,} moves, and a reply holds {SOLUTION_MOVES:,}"
            raise LevelError(message, Fault.NO_REPLY_FITS)
    if script:
        refuse_unplayable(script, level)
    return level


def solution_episode(seed: int, puzzle: Level, forms: Forms = AS_THE_GAME) -> Episode:
    """Return a game in which a player has a single turn, long enough to solve all of `puzzle`.

    The game is used to build the player's view of the puzzle. `forms` says how the board is shown
    and how the reply must be written.
    """
    return puzzle_episode(
        seed, puzzle, PlayerInfo(), forms, turn_moves=MAX_STEP_BUDGET, level_turn_cap=1
    )


@cache
def solution_question(
    seed: int, forms: Forms, strict: bool = False, attempts: int = 1
) -> SolutionQuestion:
    """Return a `SolutionQuestion`, which asks for a puzzle's solution and parses the reply.

    `forms` says how the board is shown and how the reply must be written. If `strict`, a blocked
    move, such as a step into a wall, fails the attempt.
    """
    config = ladder_config(seed, [Tier.UNFILTERED], **forms._asdict())
    return SolutionQuestion(config, strict=strict, attempts=attempts)


def length_of(number: int) -> int:
    """Return how many pushes the shortest solution of puzzle `number` should take.

    The length comes from the fractional part of `number` times the golden ratio. These fractions
    spread evenly, so any number of puzzles covers the range of lengths evenly on a log scale.
    """
    fraction = (number * _GOLDEN_FRACTION) % 1
    return round(exp(log(LONGEST) * fraction))


@lru_cache(maxsize=1024)
def cluster_of(rows: tuple[str, ...]) -> str:
    """Return a key that is the same for every drawing of a board, however much wall pads it."""
    return "|".join(Board.from_xsb(rows).rows)


def name_of_set(levels: Iterable[Level]) -> str:
    """Return a name that identifies a user's set of levels by a hash of their boards.

    It does not depend on the order of the levels, or on extra wall around a board.
    """
    boards = sorted({str(Board.from_xsb(level.rows)) for level in levels})
    digest = sha256("\n\n".join(boards).encode()).hexdigest()
    return f"{OTHER_BOARDS} ({digest[:8]})"
