"""This module turns an episode's review into the figures that are stored and printed as JSON."""

from collections import Counter
from collections.abc import Sequence

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.diagnosis import Finding, diagnose
from sokoban_ladder.analysis.grading import Fatal
from sokoban_ladder.analysis.review import ANALYSIS_VERSION, LevelReview, Review
from sokoban_ladder.analysis.stuck import Reason
from sokoban_ladder.analysis.verdicts import JudgedPush, Verdict
from sokoban_ladder.common.record import Record
from sokoban_ladder.game.history import Outcome
from sokoban_ladder.game.plan import Source
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.levels.board import NamedPush, Square
from sokoban_ladder.rules.level import Tier


class FatalPush(Record):
    """A `FatalPush` records the push that made a level unwinnable, and how long play went on."""

    tick: int
    turn: int
    push: NamedPush
    best_pushes: list[NamedPush]
    stuck_crates: tuple[Square, ...]
    reason: Reason
    why: str
    moves_after: int
    turns_after: int


class PushCounts(Record):
    """`PushCounts` counts a player's pushes by how the solver judged them.

    A push is `best` if it brought the solution nearer, `slow` if it did not, and `fatal` if it made
    the level unwinnable. Pushes made automatically, when the player gave no usable reply, are left
    out.

    Two fields give a baseline: a player that picks a random legal push in the same positions.
    `best_by_chance` is its expected number of best pushes, and `safe_by_chance` of non-fatal ones.
    """

    best: int
    slow: int
    fatal: int
    already_lost: int
    best_by_chance: float
    safe_by_chance: float

    @property
    def judged(self) -> int:
        """Return the number of pushes that were made while the level could still be won."""
        return self.best + self.slow + self.fatal


class LevelAnalysis(PushCounts):
    """A `LevelAnalysis` holds statistics on how a level was played: pushes, moves and outcome."""

    title: str
    tier: Tier
    outcome: Outcome
    cause: Cause | None
    opt_pushes: int
    opt_moves: int
    moves: int
    moves_left: int
    fallback_turns: int
    out_of_time_tick: int | None
    fatal_tick: int | None
    fatal_push: FatalPush | None
    given_up: bool = False


class Analysis(Record):
    """An `Analysis` holds one episode's score, per-level statistics and mistakes, saved as JSON."""

    version: int = ANALYSIS_VERSION
    policy: str
    seed: int
    end_rule: EndRule
    interrupted: bool = False
    score: int
    perfect_score: int
    best_share: float | None
    safe_share: float | None
    best_share_by_chance: float | None
    safe_share_by_chance: float | None
    levels: list[LevelAnalysis]
    diagnosis: list[Finding]
    unexplained: float
    totals: dict[str, int]


def summarize(review: Review) -> Analysis:
    """Return an episode's statistics, such as its score and the player's mistakes.

    `review` holds the solver's assessment of each turn.
    """
    counts = _count_pushes([push for level in review.levels for push in level.pushes])
    diagnosis = diagnose(review)

    def share(pushes: float) -> float | None:
        return pushes / counts.judged if counts.judged else None

    return Analysis(
        policy=review.episode.player.label,
        seed=review.episode.config.seed,
        end_rule=review.episode.settled().end_rule,
        interrupted=bool(review.episode.ending and review.episode.ending.is_interrupt),
        score=review.episode.score.total,
        perfect_score=review.perfect_score,
        best_share=share(counts.best),
        safe_share=share(counts.best + counts.slow),
        best_share_by_chance=share(counts.best_by_chance),
        safe_share_by_chance=share(counts.safe_by_chance),
        levels=[_summarize_level(level) for level in review.levels],
        diagnosis=diagnosis.findings,
        unexplained=diagnosis.unexplained,
        totals=diagnosis.totals,
    )


def _count_pushes(pushes: Sequence[JudgedPush]) -> PushCounts:
    own = [push for push in pushes if push.own]
    verdicts = Counter(push.verdict for push in own)
    choices = [list(push.options.values()) for push in own if push.options]
    best_by_chance = sum(options.count(Verdict.BEST) / len(options) for options in choices)
    safe_by_chance = sum(1 - options.count(Verdict.FATAL) / len(options) for options in choices)
    return PushCounts(
        best=verdicts[Verdict.BEST],
        slow=verdicts[Verdict.SLOW],
        fatal=verdicts[Verdict.FATAL],
        already_lost=verdicts[Verdict.ALREADY_LOST],
        best_by_chance=round(best_by_chance, 6),
        safe_by_chance=round(safe_by_chance, 6),
    )


def _summarize_level(review: LevelReview) -> LevelAnalysis:
    play = review.play
    losing_push = review.losing_push
    moves = sum(len(turn.ticks) for turn in play.tried_turns)
    fatal = None
    if losing_push and losing_push.own:
        proof = Fatal.of(losing_push)
        fatal = FatalPush(
            tick=losing_push.tick.number,
            turn=losing_push.turn.number,
            push=proof.push,
            best_pushes=list(proof.best_pushes),
            stuck_crates=proof.stuck_crates,
            reason=proof.reason,
            why=proof.why,
            moves_after=play.tried_turns[-1].ticks[-1].number - losing_push.tick.number,
            turns_after=play.tried_turns[-1].number - losing_push.turn.number,
        )
    return LevelAnalysis(
        **dict(_count_pushes(review.pushes)),
        title=play.level.title,
        tier=play.level.tier,
        outcome=play.outcome,
        cause=review.cause,
        opt_pushes=play.level.opt_pushes,
        opt_moves=review.opt_moves,
        moves=moves,
        moves_left=review.step_budget - moves,
        fallback_turns=sum(turn.source is Source.FALLBACK for turn in play.turns),
        out_of_time_tick=review.out_of_time,
        fatal_tick=fatal.tick if fatal else None,
        fatal_push=fatal,
        given_up=play.given_up,
    )
