"""The solver's review of a whole episode."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from sokoban_ladder.analysis.causes import Cause, cause_of_loss
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.verdicts import JudgedPush
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.game.score import most_points
from sokoban_ladder.rules.board import Position
from sokoban_ladder.search.solver import fewest_moves
from sokoban_ladder.search.tablebase import Tablebase

# Raise this with any change to verdicts, causes or frames: stored ones are then made again.
ANALYSIS_VERSION = 3


class WinningLine(NamedTuple):
    """A way to win, after so many of a level's moves. It has the fewest pushes if those fit."""

    start: Position
    after_moves: int
    moves: str
    in_fewest_moves: bool


@dataclass(frozen=True)
class LevelReview:
    play: LevelPlay
    step_budget: int
    opt_moves: int
    grades: list[Grade]

    @cached_property
    def pushes(self) -> list[JudgedPush]:
        return [push for grade in self.grades for push in grade.pushes]

    @cached_property
    def losing_push(self) -> JudgedPush | None:
        """The fatal push, whoever made it."""
        return next(filter(None, (grade.losing_push for grade in self.grades)), None)

    @cached_property
    def cause(self) -> Cause | None:
        return cause_of_loss(self.play, self.pushes, self.step_budget)

    @cached_property
    def out_of_time(self) -> int | None:
        """The first tick after which the board has a solution, but too few moves left for it."""
        if self.play.outcome is Outcome.SOLVED or not self.play.tried_turns:
            return None
        room, lost = self.play.level.room, self.losing_push
        ticks = [tick for turn in self.play.tried_turns for tick in turn.ticks]
        start, table = ticks[0].number - 1, Tablebase(room)
        positions = [self.play.level.start, *(tick.after for tick in ticks)]
        winnable = range(lost.tick.number - start if lost else len(positions))
        by_pushes = cache(lambda position: len(table.winning_line(position) or ""))
        by_moves = cache(lambda position: len(fewest_moves(room, position) or ""))

        def is_too_late(moves: int) -> bool:
            position, left = positions[moves], self.step_budget - moves
            if (table.pushes_left(position) or 0) > left:
                return True
            return by_pushes(position) > left and by_moves(position) > left

        # A move brings the solution one move nearer at most, so once too late is always too late.
        if not is_too_late(winnable[-1]):
            return None
        return start + bisect_left(winnable, True, key=is_too_late)

    @property
    def winning_line(self) -> WinningLine | None:
        """From just before the losing push, or from where a winnable level was given up."""
        play, room = self.play, self.play.level.room
        ticks = [tick for turn in play.tried_turns for tick in turn.ticks]
        if lost := self.losing_push:
            start, played = lost.tick.before, lost.tick.number - ticks[0].number
        elif len(play.tried_turns) < len(play.turns) and self.out_of_time is None:
            start, played = play.position, len(ticks)
        else:
            return None
        moves, left = Tablebase(room).winning_line(start) or "", self.step_budget - played
        if len(moves) > left and len(shortest := fewest_moves(room, start) or "") <= left:
            return WinningLine(start, played, shortest.upper(), in_fewest_moves=True)
        return WinningLine(start, played, moves.upper(), in_fewest_moves=False)


@dataclass(frozen=True)
class Review:
    episode: Episode
    levels: list[LevelReview]

    @property
    def perfect_score(self) -> int:
        budget = self.episode.config.step_budget
        return sum(most_points(it.play.level, it.opt_moves, budget) for it in self.levels)


def review_episode(episode: Episode) -> Review:
    levels = map(episode.level_at, range(len(episode.plays), len(episode.config.tier_ladder)))
    unreached = [LevelPlay(level, level.start, 0, Outcome.UNREACHED) for level in levels]
    plays = enumerate([*episode.plays, *unreached], 1)
    budget = episode.config.step_budget
    return Review(episode, [_review_level(number, play, budget) for number, play in plays])


def _review_level(number: int, play: LevelPlay, step_budget: int) -> LevelReview:
    solution = fewest_moves(play.level.room, play.level.start)
    if not solution:
        raise InputError(f"level {number} has no solution, or is solved from the start")
    grades = [Grade(play.level.room, turn) for turn in play.tried_turns]
    return LevelReview(play, step_budget, len(solution), grades)
