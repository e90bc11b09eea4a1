"""This module names the main reason why a level was not solved."""

from collections.abc import Sequence
from enum import StrEnum

from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict
from sokoban_ladder.common.text import words_for
from sokoban_ladder.game.entries import had_nothing_playable
from sokoban_ladder.game.history import LevelPlay, Outcome, Turn
from sokoban_ladder.game.plan import Source

# A player that made progress within this many moves of the end (two turns) was still on its way.
RECENT_MOVES = 40


class Cause(StrEnum):
    """A cause is the main reason why a level was not solved."""

    FATAL_PUSH = "fatal_push"
    STALLED = "stalled"
    OUT_OF_MOVES = "out_of_moves"
    NO_USABLE_REPLY = "no_usable_reply"
    NOTHING_PLAYABLE = "nothing_playable"
    STOPPED = "stopped"

    @property
    def words(self) -> str:
        """Return the cause as a phrase for a reader."""
        return words_for("causes")[self]


def cause_of_loss(play: LevelPlay, pushes: Sequence[JudgedPush], step_budget: int) -> Cause | None:
    """Return the main reason why a level was not solved, or None if it was solved."""
    if play.outcome is Outcome.SOLVED:
        return None
    for judged in pushes:
        if judged.verdict is Verdict.FATAL:
            return Cause.FATAL_PUSH if judged.own else Cause.NO_USABLE_REPLY
    if play.moves < step_budget or play.given_up:
        return Cause.STOPPED
    if cause := _cause_of_empty_turns(play.turns):
        return cause

    progress = _last_progress(play, pushes)
    if progress is None:
        return Cause.STALLED
    if play.turns[-1].ticks[-1].number - progress.tick.number < RECENT_MOVES:
        return Cause.OUT_OF_MOVES
    later_turns = [turn for turn in play.turns if turn.number > progress.turn.number]
    return _cause_of_empty_turns(later_turns) or Cause.STALLED


def _last_progress(play: LevelPlay, pushes: Sequence[JudgedPush]) -> JudgedPush | None:
    """Return the last push by which the player came closer to solving the level than ever before.

    Closeness is the fewest pushes still needed. Return None if the player made no such push.
    """
    fewest_left = play.level.opt_pushes
    progress = None
    for judged in pushes:
        if judged.left is not None and judged.left < fewest_left:
            fewest_left = judged.left
            if judged.own:
                progress = judged
    return progress


def _cause_of_empty_turns(turns: Sequence[Turn]) -> Cause | None:
    """Return why the player kept failing to move, if it made no move in at least half of `turns`.

    The cause is the more frequent of two: the player gave no usable reply, or none of the actions
    in its reply could be played. Return None if fewer than half of the turns failed in these ways.
    """
    answered = [turn for turn in turns if turn.source is not Source.FALLBACK]
    unanswered = len(turns) - len(answered)
    unplayable = sum(map(had_nothing_playable, answered))
    if not turns or 2 * (unanswered + unplayable) < len(turns):
        return None
    return Cause.NO_USABLE_REPLY if unanswered >= unplayable else Cause.NOTHING_PLAYABLE
