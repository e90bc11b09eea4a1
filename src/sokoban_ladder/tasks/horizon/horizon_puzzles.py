"""The horizon's puzzles: four crates, an exact number of pushes from solved, and deep."""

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
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.board import Board
from sokoban_ladder.levels.deep import LONGEST, deep_puzzle
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.tasks.exam_puzzles import Series
from sokoban_ladder.tasks.settings import OTHER_BOARDS

# Any change to which puzzle a seed and a number give needs a new version.
HORIZON_SET = "horizon v2"
MOST_PUZZLES = 2000
_GOLDEN = (sqrt(5) - 1) / 2


@lru_cache(maxsize=256)  # for a puzzle's further samples
def horizon_puzzle(seed: int, number: int) -> Level:
    """Return a puzzle of the set, which is the same on every machine."""
    return deep_puzzle(f"{seed} {Series.HORIZON + number}", length_of(number))


def solution_episode(seed: int, puzzle: Level, forms: Forms = AS_THE_GAME) -> Episode:
    """The episode whose first observation asks for a whole solution."""
    return puzzle_episode(
        seed, puzzle, PlayerInfo(), forms, turn_moves=MAX_STEP_BUDGET, level_turn_cap=1
    )


@cache
def solution_question(
    seed: int, forms: Forms, strict: bool = False, attempts: int = 1
) -> SolutionQuestion:
    return SolutionQuestion(
        ladder_config(seed, [Tier.UNFILTERED], **forms._asdict()), strict, attempts
    )


def length_of(number: int) -> int:
    """Return a puzzle's fewest pushes. Any first few puzzles lie evenly in the logarithm."""
    return round(exp(log(LONGEST) * (number * _GOLDEN % 1)))


@lru_cache(maxsize=1024)
def cluster_of(rows: tuple[str, ...]) -> str:
    """Return what pairs the answers to one board, however it was padded with wall."""
    return "|".join(Board.from_xsb(rows).rows)


def name_of_set(levels: Iterable[Level]) -> str:
    """For other people's boards. It is the same however they are ordered, or padded with wall."""
    boards = sorted({str(Board.from_xsb(level.rows)) for level in levels})
    digest = sha256("\n\n".join(boards).encode()).hexdigest()
    return f"{OTHER_BOARDS} ({digest[:8]})"
