"""The horizon's puzzles: four crates, an exact number of pushes from solved."""

from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from math import exp, log, sqrt

from sokoban_ladder.analysis.checking import check_solution
from sokoban_ladder.game.config import (
    AS_THE_GAME,
    MAX_STEP_BUDGET,
    Forms,
    PlayerInfo,
    ladder_config,
)
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.ladder import puzzle_episode
from sokoban_ladder.levels.board import Board, as_board
from sokoban_ladder.levels.generator import positions_at
from sokoban_ladder.policies.questions import SolutionQuestion
from sokoban_ladder.policies.shortcuts import SHORTCUTS
from sokoban_ladder.rules.level import Level, Tier
from sokoban_ladder.tasks.puzzles import Series

# Any change to which puzzle a seed, a number and a length give needs a new version.
HORIZON_SET = "horizon v1"
OTHER_BOARDS = "other boards"
LONGEST = 44  # few rooms have longer ones
MOST_PUZZLES = 2000
_GOLDEN = (sqrt(5) - 1) / 2
_NEEDS_A_PLAN = 3  # from this many pushes


def horizon_puzzle(seed: int, number: int, pushes: int, series: Series = Series.HORIZON) -> Level:
    """A pure function of its arguments. No shortcut solves one of three pushes or more."""
    return next(
        it
        for it in positions_at(pushes, seed, series + number * (LONGEST + 1) + pushes)
        if pushes < _NEEDS_A_PLAN or not _has_shortcut(it)
    )


def _has_shortcut(puzzle: Level) -> bool:
    board = as_board(puzzle)
    plans = (shortcut.plan(puzzle.room, puzzle.start) for shortcut in SHORTCUTS)
    return any(check_solution(board, parse_solution(plan)).solved for plan in plans)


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


def fixed_length(number: int) -> int:
    """In the fixed set. However many puzzles are taken, they lie evenly in the logarithm."""
    return round(exp(log(LONGEST) * (number * _GOLDEN % 1)))


def name_of_set(levels: Iterable[Level]) -> str:
    """For other people's boards. It is the same however they are ordered, or padded with wall."""
    boards = sorted({str(Board.from_xsb(level.rows)) for level in levels})
    digest = sha256("\n\n".join(boards).encode()).hexdigest()
    return f"{OTHER_BOARDS} ({digest[:8]})"
