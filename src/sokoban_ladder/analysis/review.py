"""This module reviews a whole episode with the solver, level by level."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sokoban_ladder.analysis.causes import Cause, cause_of_loss
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.verdicts import JudgedPush
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.game.score import most_points
from sokoban_ladder.rules.room import Position
from sokoban_ladder.search.solver import count_fewest_moves, fewest_moves
from sokoban_ladder.search.tablebase import Tablebase

# Raise this with any change to verdicts, causes or frames: stored ones are then made again.
ANALYSIS_VERSION = 5


class WinningLine(NamedTuple):
    """A `WinningLine` is a sequence of moves that solves a level from where the player once was."""

    start: Position
    after_moves: int  # how many of the level's moves were played before `start`
    moves: str
    in_fewest_moves: bool  # if not, it has the fewest pushes


@dataclass(frozen=True)
class LevelReview:
    """A `LevelReview` holds the play on one level, and how good each turn's pushes were.

    `grades` has the solver's assessment of each turn, except turns after the player gave up.
    """

    play: LevelPlay
    step_budget: int
    opt_moves: int  # the fewest moves that solve the level
    grades: list[Grade]

    @cached_property
    def pushes(self) -> list[JudgedPush]:
        """Return the level's pushes in order, each with a verdict such as best or fatal."""
        return [push for grade in self.grades for push in grade.pushes]

    @cached_property
    def losing_push(self) -> JudgedPush | None:
        """Return the push that made the level unwinnable, or None if there was none.

        It may have been made by the fallback policy that moves for a player with no usable reply.
        """
        return next(filter(None, (grade.losing_push for grade in self.grades)), None)

    @cached_property
    def cause(self) -> Cause | None:
        """Return the main reason why the level was not solved, or None if it was solved."""
        return cause_of_loss(self.play, self.pushes, self.step_budget)

    @cached_property
    def out_of_time(self) -> int | None:
        """Return the number of the move that left too few moves to solve this level.

        Each level allows a limited number of moves. Return None if enough always remained while the
        level was winnable. Moves are numbered from the start of the episode, not of the level.
        """
        if self.play.outcome is Outcome.SOLVED or not self.play.tried_turns:
            return None
        ticks = [tick for turn in self.play.tried_turns for tick in turn.ticks]
        ticks_before = ticks[0].number - 1  # those of earlier levels
        positions = [self.play.level.start, *(tick.after for tick in ticks)]
        table = Tablebase(self.play.level.room)

        def spare_after(moves: int) -> int:
            return table.spare_moves(positions[moves], self.step_budget - moves)

        if self.losing_push:
            winnable_moves = self.losing_push.tick.number - ticks_before - 1
        else:
            winnable_moves = len(ticks)
        too_late = _first_below_zero(
            spare_after, at_first=self.step_budget - self.opt_moves, last=winnable_moves
        )
        return None if too_late is None else ticks_before + too_late

    @property
    def winning_line(self) -> WinningLine | None:
        """Return a solution that shows how the player could still have won this level, if any.

        It starts just before the push that made the level unwinnable, or where the player gave up.
        It normally has the fewest pushes. A solution with the fewest moves is returned instead if
        only that one fits the level's move limit. Return None if there is no solution to show.
        """
        play = self.play
        room = play.level.room
        ticks = [tick for turn in play.tried_turns for tick in turn.ticks]
        if self.losing_push:
            start = self.losing_push.tick.before
            played = self.losing_push.tick.number - ticks[0].number
        elif len(play.tried_turns) < len(play.turns) and self.out_of_time is None:
            start = play.position
            played = len(ticks)
        else:
            return None
        moves_left = self.step_budget - played
        moves = Tablebase(room).winning_line(start) or ""
        if len(moves) > moves_left:
            shortest = fewest_moves(room, start) or ""
            if len(shortest) <= moves_left:
                return WinningLine(start, played, shortest.upper(), in_fewest_moves=True)
        return WinningLine(start, played, moves.upper(), in_fewest_moves=False)


def _first_below_zero(spare: Callable[[int], int], at_first: int, last: int) -> int | None:
    """Return the smallest `n` from 0 to `last` for which `spare(n)` is negative, or else None.

    `spare(n)` is the moves still allowed on a level minus the moves still needed to solve it, after
    `n` moves have been played. Once it is negative, it stays negative. `at_first` is `spare(0)`.

    Calls of `spare` may run the solver, and are slowest for a small `n`. So this function searches
    by interpolation and not by bisection.
    """
    if at_first < 0:
        return 0
    low, spare_at_low = 0, at_first
    high, spare_at_high = last, spare(last)
    if spare_at_high >= 0:
        return None
    while high - low > 1:
        share = (spare_at_low + 0.5) / (spare_at_low - spare_at_high)
        share = min(max(share, 1 / 8), 7 / 8)
        guess = low + round(share * (high - low))
        guess = min(max(guess, low + 1), high - 1)
        spare_at_guess = spare(guess)
        if spare_at_guess < 0:
            high, spare_at_high = guess, spare_at_guess
        else:
            low, spare_at_low = guess, spare_at_guess
    return high


@dataclass(frozen=True)
class Review:
    """A `Review` holds a played episode, with a verdict on whether each push in it helped."""

    episode: Episode
    levels: list[LevelReview]

    @property
    def perfect_score(self) -> int:
        """Return the highest score that any player could reach on these levels."""
        budget = self.episode.config.step_budget
        return sum(most_points(level.play.level, level.opt_moves, budget) for level in self.levels)


def review_episode(episode: Episode) -> Review:
    """Analyse how each level of an episode was played, using the solver to find mistakes.

    The result also covers the levels that the player never reached.
    """
    plays = list(episode.plays)
    for index in range(len(plays), len(episode.config.tier_ladder)):
        level = episode.level_at(index)
        plays.append(LevelPlay(level, position=level.start, placed=0, outcome=Outcome.UNREACHED))
    budget = episode.config.step_budget
    levels = [_review_level(number, play, budget) for number, play in enumerate(plays, 1)]
    return Review(episode, levels)


def _review_level(number: int, play: LevelPlay, step_budget: int) -> LevelReview:
    if not (opt_moves := count_fewest_moves(play.level.room, play.level.start)):
        raise InputError(f"level {number} has no solution, or is solved from the start")
    grades = [Grade(play.level.room, turn) for turn in play.tried_turns]
    return LevelReview(play, step_budget=step_budget, opt_moves=opt_moves, grades=grades)
