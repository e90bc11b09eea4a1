"""The solver's review of a whole episode."""

from dataclasses import dataclass

from sokoban_ladder.analysis.causes import Cause, cause_of_loss
from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict, judge_pushes, winning_line
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.game.score import points_for_solving
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.replay.files import Opened
from sokoban_ladder.rules.level import Level
from sokoban_ladder.search.solver import fewest_moves
from sokoban_ladder.search.tablebase import Tablebase


@dataclass(frozen=True)
class LevelReview:
    play: LevelPlay
    opt_moves: int
    pushes: list[JudgedPush]
    cause: Cause | None
    losing_push: JudgedPush | None  # whoever made it
    winning_moves: str  # from just before the losing push


@dataclass(frozen=True)
class Review:
    episode: Episode
    levels: list[LevelReview]

    @property
    def perfect_score(self) -> int:
        budget = self.episode.config.step_budget
        return sum(points_for_solving(it.play.level, it.opt_moves, budget) for it in self.levels)


def review_episode(episode: Episode) -> Review:
    count = len(episode.config.tier_ladder)
    return _review(episode, [episode.level_at(index) for index in range(count)])


def review_replay(opened: Opened) -> Review:
    """A replay lacks the levels that were never reached; its seed gives them."""
    config, stored = opened.replay.config, opened.replay.levels
    levels = [
        stored[index].level() if index < len(stored) else generate_level(config.seed, index, tier)
        for index, tier in enumerate(config.tier_ladder)
    ]
    return _review(opened.episode, levels)


def _review(episode: Episode, levels: list[Level]) -> Review:
    unreached = [
        LevelPlay(level, level.start, 0, Outcome.UNREACHED)
        for level in levels[len(episode.plays) :]
    ]
    plays = enumerate([*episode.plays, *unreached], 1)
    budget = episode.config.step_budget
    return Review(episode, [_review_level(number, play, budget) for number, play in plays])


def _review_level(number: int, play: LevelPlay, step_budget: int) -> LevelReview:
    solution = fewest_moves(play.level.room, play.level.start)
    if not solution:
        raise InputError(f"level {number} has no solution, or is solved from the start")
    pushes, losing_push, winning_moves = [], None, ""
    if play.pushes:
        table = Tablebase(play.level.room)
        pushes = judge_pushes(play, table)
        losing_push = next((push for push in pushes if push.verdict is Verdict.FATAL), None)
        if losing_push:
            winning_moves = "".join(
                moves for _, moves in winning_line(table, losing_push.tick.before)
            )
    cause = cause_of_loss(play, pushes, step_budget)
    return LevelReview(play, len(solution), pushes, cause, losing_push, winning_moves)
