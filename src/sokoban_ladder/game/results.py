"""This module builds `results.json`, whose schema is the league's and allows no other keys."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import Field

from sokoban_ladder.common.record import Record
from sokoban_ladder.game.config import ALIAS, Config, PlayerInfo, PolicyKind, Seed
from sokoban_ladder.game.history import LevelPlay, Outcome
from sokoban_ladder.game.plan import Source
from sokoban_ladder.game.score import score_of
from sokoban_ladder.rules.level import Tier

MAX_STOP_DETAIL = 200
# The league's schema records an interrupt only as a fault, so its stored detail begins with this.
INTERRUPTED = "interrupted by the user"

T = TypeVar("T")
# The league lists some values for each player, or "seat". This game has one.
PerSeat = Annotated[list[T], Field(min_length=1, max_length=1)]
EndReason = Literal["complete", "deadline", "fault"]


class EndRule(StrEnum):
    """An `EndRule` names the rule by which an episode ended."""

    LADDER_COMPLETE = "ladderComplete"
    TURN_CAP = "turnCap"
    WALL_CLOCK = "wallClock"
    FAULT = "fault"

    @property
    def reason(self) -> EndReason:
        """Return the `reason` in `results.json` for this ending: complete, deadline or fault."""
        if self is EndRule.FAULT:
            return "fault"
        return "deadline" if self is EndRule.WALL_CLOCK else "complete"


class Ending(NamedTuple):
    """An `Ending` says why an episode ended: the rule that applied, and any further detail."""

    rule: EndRule
    detail: str = ""

    @property
    def is_interrupt(self) -> bool:
        return self.detail.startswith(INTERRUPTED)


class Results(Record):
    """`Results` holds a finished game's score, and statistics such as the moves on each level."""

    names: PerSeat[str]
    aliases: PerSeat[str]
    scores: PerSeat[int]
    win: PerSeat[bool]
    winner: Literal[0] | None
    reason: EndReason
    end_rule: EndRule
    variant: str
    seed: Seed
    level_count: int
    step_budget: int
    par_weight: int
    max_weight: int
    solved_weight: int
    levels_solved: int
    box_credit: int
    moves_saved_total: int
    level_tier: list[Tier]
    level_opt_pushes: list[int]
    level_outcome: list[Outcome]
    level_boxes_placed: list[int]
    level_moves: list[int]
    level_turns: list[int]
    level_pushes: list[int]
    level_tier_relaxed: list[bool]
    deadlocks: int
    out_of_steps: int
    pushes_total: int
    blocked_moves: int
    actions_dropped: int
    macros_unreachable: int
    replies_repaired: int
    final_tick: int
    turns_played: int
    policy_kinds: PerSeat[PolicyKind]
    llm_turns: int
    fallback_turns: int
    dead_seats: PerSeat[bool]
    stop_detail: str = Field(max_length=MAX_STOP_DETAIL)


def tally(
    config: Config, player: PlayerInfo, plays: Sequence[LevelPlay], ending: Ending, dead_seat: bool
) -> Results:
    """Return the score and the statistics of a finished game, from the levels in `plays`.

    `ending` says why the game ended. `dead_seat` says that the player disconnected.
    """

    def by_level(figure: Callable[[LevelPlay], T], unreached: T) -> list[T]:
        """Return a figure for each level, which is `unreached` for a level never begun."""
        unreached_count = len(config.tier_ladder) - len(plays)
        return [figure(play) for play in plays] + [unreached] * unreached_count

    score = score_of(plays, config.step_budget)
    win = score.solved_weight >= config.par_weight
    outcomes = by_level(lambda play: play.outcome, Outcome.UNREACHED)
    turns = [turn for play in plays for turn in play.turns]
    return Results(
        names=[player.label],
        aliases=[ALIAS],
        scores=[score.total],
        win=[win],
        winner=0 if win else None,
        reason=ending.rule.reason,
        end_rule=ending.rule,
        variant=config.variant,
        seed=config.seed,
        level_count=len(config.tier_ladder),
        step_budget=config.step_budget,
        par_weight=config.par_weight,
        max_weight=sum(tier.weight for tier in config.tier_ladder),
        solved_weight=score.solved_weight,
        levels_solved=outcomes.count(Outcome.SOLVED),
        box_credit=score.box_credit,
        moves_saved_total=score.moves_saved,
        level_tier=list(config.tier_ladder),
        level_opt_pushes=by_level(lambda play: play.level.opt_pushes, 0),
        level_outcome=outcomes,
        level_boxes_placed=by_level(lambda play: play.placed, 0),
        level_moves=by_level(lambda play: play.moves, 0),
        level_turns=by_level(lambda play: len(play.turns), 0),
        level_pushes=by_level(lambda play: play.pushes, 0),
        level_tier_relaxed=by_level(lambda play: play.level.relaxed, False),
        deadlocks=outcomes.count(Outcome.DEADLOCKED),
        out_of_steps=outcomes.count(Outcome.OUT_OF_STEPS),
        pushes_total=sum(play.pushes for play in plays),
        blocked_moves=sum(tick.blocked for turn in turns for tick in turn.ticks),
        actions_dropped=sum(turn.overflow for turn in turns),
        macros_unreachable=sum(turn.unreachable for turn in turns),
        replies_repaired=sum(turn.invalid for turn in turns),
        final_tick=sum(play.moves for play in plays),
        turns_played=len(turns),
        policy_kinds=[player.kind],
        llm_turns=sum(turn.source is Source.LLM for turn in turns),
        fallback_turns=sum(turn.source is Source.FALLBACK for turn in turns),
        dead_seats=[dead_seat],
        stop_detail=ending.detail,
    )
