"""The solver's review of a whole episode."""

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
        lost, ticks = self.losing_push, [it for turn in self.play.tried_turns for it in turn.ticks]
        start, positions = ticks[0].number - 1, [self.play.level.start, *(it.after for it in ticks)]
        table = Tablebase(self.play.level.room)

        def spare(moves: int) -> int:
            return table.spare_moves(positions[moves], self.step_budget - moves)

        last = lost.tick.number - start - 1 if lost else len(ticks)
        late = _first_below_zero(spare, self.step_budget - self.opt_moves, last)
        return None if late is None else start + late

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


def _first_below_zero(spare: Callable[[int], int], at_first: int, last: int) -> int | None:
    """A move brings the solution one move nearer at most, so once too late is always too late.

    Each look may take a search, and the earlier the longer, so it aims between the last two.
    """
    if at_first < 0:
        return 0
    (low, above), (high, below) = (0, at_first), (last, spare(last))
    while below < 0 and high - low > 1:
        share = min(max((above + 0.5) / (above - below), 1 / 8), 7 / 8)
        guess = min(max(low + round(share * (high - low)), low + 1), high - 1)
        if (found := spare(guess)) < 0:
            high, below = guess, found
        else:
            low, above = guess, found
    return high if below < 0 else None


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
    if not (opt_moves := count_fewest_moves(play.level.room, play.level.start)):
        raise InputError(f"level {number} has no solution, or is solved from the start")
    grades = [Grade(play.level.room, turn) for turn in play.tried_turns]
    return LevelReview(play, step_budget, opt_moves, grades)
