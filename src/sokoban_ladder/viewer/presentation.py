"""The `presentation` block: frames and verdicts, in codes that the page puts into words.

A frame is the cog's cell and then the crates' cells, in one order for the whole level. Any change
to what this gives needs a new ANALYSIS_VERSION.
"""

from collections.abc import Iterable
from typing import TypeAlias

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.review import ANALYSIS_VERSION, LevelReview, Review
from sokoban_ladder.analysis.verdicts import JudgedPush
from sokoban_ladder.common.record import Json
from sokoban_ladder.game.config import ALIAS
from sokoban_ladder.game.entries import Fate, entries_of
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.game.history import LevelPlay, Turn
from sokoban_ladder.game.macros import Obstacle
from sokoban_ladder.game.plan import SOLUTION_MOVES, Plan, Source
from sokoban_ladder.game.turn import play_turn
from sokoban_ladder.rules.level import Level
from sokoban_ladder.rules.moves import Push, follow_crates, step
from sokoban_ladder.rules.room import Position, ascending

Frame: TypeAlias = list[int]


def present(review: Review) -> Json:
    episode = review.episode
    assert episode.ending
    return {
        "version": ANALYSIS_VERSION,
        **public_head(episode),
        "seed": str(episode.config.seed) if episode.config.levels_from == "seed" else None,
        "perfectScore": review.perfect_score,
        "endRule": episode.ending.rule.value,
        "stopDetail": episode.ending.detail,
        **_if_any(lacksRemarks=not episode.has_remarks, interrupted=episode.ending.is_interrupt),
        "levels": [_judged_level(level) for level in review.levels],
    }


def public_head(episode: Episode) -> Json:
    """Like the other `public_` parts, safe to show while the game runs."""
    config, score = episode.config, episode.score
    return {
        "policy": episode.player.label,
        "alias": ALIAS,
        "variant": config.variant,
        "tiers": [tier.value for tier in config.tier_ladder],
        "parWeight": config.par_weight,
        "stepBudget": config.step_budget,
        **_if_any(movesSingly=config.turn_moves == 1),
        "score": {
            "total": score.total,
            "solvedWeight": score.solved_weight,
            "boxCredit": score.box_credit,
            "movesSaved": score.moves_saved,
        },
    }


def present_turn(level: Level, grade: Grade) -> Json:
    """A level of which one turn is played, as a puzzle is."""
    turn = grade.turn
    play = LevelPlay(
        level, turn.ticks[-1].after, 0, turn.outcome, deadlock=turn.deadlock, turns=[turn]
    )
    shown = public_turn(turn, start_frame(play)) | _if_any(notes=turn.plan and turn.plan.notes)
    pushes = grade.pushes if level.opt_pushes else ()
    return public_level(play) | {"turns": [shown], "pushes": [*map(_judged_push, pushes)]}


def present_solution(level: Level, plan: Plan | None, moves: int = SOLUTION_MOVES) -> Json:
    """A level and a whole reply. Its pushes are judged only if its fewest are known."""
    turn = play_turn(level.room, level.start, plan, moves if plan else 1)
    return present_turn(level, Grade(level.room, turn))


def public_level(play: LevelPlay) -> Json:
    level, room = play.level, play.level.room
    deadlock = play.deadlock and {
        "kind": play.deadlock.kind.value,
        "cell": play.deadlock.crate,
        "box": play.deadlocked_crate(),
    }
    return {
        "title": level.title,
        "optPushes": level.opt_pushes,
        **({} if room.is_ten_by_ten else {"width": room.width, "height": room.height}),
        "walls": list(ascending(room.walls)),
        "marks": list(ascending(room.marks)),
        "dead": list(ascending(room.dead_squares)),
        "start": start_frame(play),
        "outcome": play.outcome.value,
        "deadlock": deadlock,
    }


def start_frame(play: LevelPlay) -> Frame:
    return [play.level.start.cog, *ascending(play.level.start.crates)]


def public_turn(turn: Turn, before: Frame) -> Json:
    """`numbers` has each crate's number as the policy saw it this turn."""
    crates = before[1:]
    return {
        "executed": turn.executed,
        "numbers": [sorted(crates).index(cell) for cell in crates],
        "frames": _frames(before, (tick.after for tick in turn.ticks)),
        **_if_any(
            plan=turn.plan and [action.as_dict() for action in turn.plan.actions],
            fates=_fates(turn),
            say=turn.plan and turn.plan.say,
            fallback=turn.source is Source.FALLBACK,
            misses=[miss.value for miss in turn.misses],
            dropped=turn.dropped,
            unreachable=turn.unreachable,
            truncated=turn.truncated,
            givesUp=turn.gives_up,
        ),
    }


def _fates(turn: Turn) -> list[list[object]]:
    """Each entry's fate, its note, and whether it is in `plan`; none if all were simply played."""
    entries = entries_of(turn)
    fates: list[list[object]] = [[it.fate.value, it.note, bool(it.action)] for it in entries]
    if (
        turn.overflow > 1 and entries[-1].obstacle is Obstacle.PAST_THE_CAP
    ):  # one line stands for them all
        fates[(turn.plan or Plan).max_actions :] = [
            [Fate.DROPPED.value, f"{turn.overflow} entries: {entries[-1].why}", False]
        ]
    return fates if any(it.note for it in entries) else []


def _judged_level(review: LevelReview) -> Json:
    play, turns, line = review.play, [], None
    frames = [start_frame(play)]
    for turn in play.turns:
        shown = public_turn(turn, frames[-1])
        turns.append(shown | _if_any(notes=turn.plan and turn.plan.notes))
        frames += shown["frames"]
    if winning := review.winning_line:
        positions = [winning.start]
        for move in winning.moves:
            positions.append(step(play.level.room, positions[-1], move))
        shown = {
            "moves": winning.moves,
            "frames": _frames(frames[winning.after_moves], positions[1:]),
        }
        line = shown | _if_any(inFewestMoves=winning.in_fewest_moves)
    return public_level(play) | {
        "optMoves": review.opt_moves,
        "outOfTime": review.out_of_time,
        "cause": review.cause and review.cause.value,
        "turns": turns,
        "pushes": [_judged_push(push) for push in review.pushes],
        "winningLine": line,
    }


def _judged_push(judged: JudgedPush) -> Json:
    def named(push: Push) -> list[int | str]:
        return [judged.numbering.index(push.crate), push.direction, push.crate]

    better = [] if judged.push in judged.best_pushes else judged.best_pushes
    return {
        "tick": judged.tick.number,
        "push": named(judged.push),
        "verdict": judged.verdict.value,
        **_if_any(better=[named(push) for push in better]),
        **_if_any(stuck=judged.stuck and list(ascending(judged.stuck.crates))),
        **_if_any(why=judged.stuck and judged.stuck.words),
        "left": judged.left,
    }


def _frames(before: Frame, positions: Iterable[Position]) -> list[Frame]:
    crates, frames = tuple(before[1:]), []
    for position in positions:
        crates = follow_crates(crates, position)
        frames.append([position.cog, *crates])
    return frames


def _if_any(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value}
