"""A review in figures: what `sokoban analyze --json` prints, and what an evaluation keeps."""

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
    """The policy's own pushes. Chance is what a random legal push gets in the same positions."""

    best: int
    slow: int
    fatal: int
    already_lost: int
    best_by_chance: float
    safe_by_chance: float

    @property
    def judged(self) -> int:
        return self.best + self.slow + self.fatal


class LevelAnalysis(PushCounts):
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
    counts = _count([push for level in review.levels for push in level.pushes])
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


def _count(pushes: Sequence[JudgedPush]) -> PushCounts:
    own = [push for push in pushes if push.own]
    verdicts = Counter(push.verdict for push in own)
    choices = [list(push.options.values()) for push in own if push.options]
    return PushCounts(
        best=verdicts[Verdict.BEST],
        slow=verdicts[Verdict.SLOW],
        fatal=verdicts[Verdict.FATAL],
        already_lost=verdicts[Verdict.ALREADY_LOST],
        best_by_chance=round(sum(it.count(Verdict.BEST) / len(it) for it in choices), 6),
        safe_by_chance=round(sum(1 - it.count(Verdict.FATAL) / len(it) for it in choices), 6),
    )


def _summarize_level(review: LevelReview) -> LevelAnalysis:
    play, lost = review.play, review.losing_push
    moves = sum(len(turn.ticks) for turn in play.tried_turns)
    fatal = None
    if lost and lost.own:
        proof = Fatal.of(lost)
        fatal = FatalPush(
            tick=lost.tick.number,
            turn=lost.turn.number,
            push=proof.push,
            best_pushes=list(proof.best_pushes),
            stuck_crates=proof.stuck_crates,
            reason=proof.reason,
            why=proof.why,
            moves_after=play.tried_turns[-1].ticks[-1].number - lost.tick.number,
            turns_after=play.tried_turns[-1].number - lost.turn.number,
        )
    return LevelAnalysis(
        **dict(_count(review.pushes)),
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
