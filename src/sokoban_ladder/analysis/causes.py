"""Name the one cause for which a level was lost."""

from collections.abc import Sequence
from enum import StrEnum

from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict
from sokoban_ladder.common.text import words_for
from sokoban_ladder.game.entries import had_nothing_playable
from sokoban_ladder.game.history import LevelPlay, Outcome, Turn
from sokoban_ladder.game.plan import Source

# Two turns' worth: a policy that came nearer than ever this late was still on its way.
RECENT_MOVES = 40


class Cause(StrEnum):
    FATAL_PUSH = "fatal_push"
    STALLED = "stalled"
    OUT_OF_MOVES = "out_of_moves"
    NO_USABLE_REPLY = "no_usable_reply"
    NOTHING_PLAYABLE = "nothing_playable"
    STOPPED = "stopped"

    @property
    def words(self) -> str:
        return words_for("causes")[self]


def cause_of_loss(play: LevelPlay, pushes: Sequence[JudgedPush], step_budget: int) -> Cause | None:
    if play.outcome is Outcome.SOLVED:
        return None
    for judged in pushes:
        if judged.verdict is Verdict.FATAL:
            return Cause.FATAL_PUSH if judged.own else Cause.NO_USABLE_REPLY
    if play.moves < step_budget or play.given_up:
        return Cause.STOPPED
    if cause := _mostly_empty(play.turns):
        return cause

    progress = _last_progress(play, pushes)
    if progress is None:
        return Cause.STALLED
    if play.turns[-1].ticks[-1].number - progress.tick.number < RECENT_MOVES:
        return Cause.OUT_OF_MOVES
    since = [turn for turn in play.turns if turn.number > progress.turn.number]
    return _mostly_empty(since) or Cause.STALLED


def _last_progress(play: LevelPlay, pushes: Sequence[JudgedPush]) -> JudgedPush | None:
    """The policy's last push that left fewer pushes to go than ever before."""
    fewest, progress = play.level.opt_pushes, None
    for judged in pushes:
        if judged.left is not None and judged.left < fewest:
            fewest, progress = judged.left, judged if judged.own else progress
    return progress


def _mostly_empty(turns: Sequence[Turn]) -> Cause | None:
    """The commoner reason, if half of these turns or more brought nothing to play."""
    own = [turn for turn in turns if turn.source is not Source.FALLBACK]
    missed, unplayable = len(turns) - len(own), sum(map(had_nothing_playable, own))
    if not turns or 2 * (missed + unplayable) < len(turns):
        return None
    return Cause.NO_USABLE_REPLY if missed >= unplayable else Cause.NOTHING_PLAYABLE
