"""This module makes a replay's `presentation`, which is the data that the viewer draws.

It holds frames and verdicts, as codes that the page puts into words. A frame is the cog's cell and
then the crates' cells, in one order for the whole level. Only a level's first frame is stored, and
each move is stored as its change to the frame: `[cog]` with the cog's cell after the move, or for a
push `[cog, index, cell]` with the crate's index among the crates and the cell on which it landed.

The `public_` functions return only what is safe to show while the game runs. Any change to this
data needs a new ANALYSIS_VERSION.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import TypeAlias

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.large_verdicts import SearchedPush, judge_in_large_room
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
from sokoban_ladder.rules.moves import Push, crate_landing, step
from sokoban_ladder.rules.room import Position, ascending
from sokoban_ladder.rules.solver_limits import can_search

Frame: TypeAlias = list[int]
Change: TypeAlias = list[int]


def present(review: Review) -> Json:
    """Return the JSON data from which the replay viewer draws a finished game.

    `review` holds the game and the solver's analysis of it. That says whether each push brought the
    solution nearer, failed to, or made the level unwinnable.
    """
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
    """Return the replay viewer's JSON for an episode: who plays, the settings, and the score.

    It is safe to show to spectators while the episode is being played.
    """
    config = episode.config
    score = episode.score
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
    """Return the JSON data from which the viewer draws a level played with a single reply.

    `grade` holds the turn that the reply played, and the solver's rating of each push.
    """
    return _level_of_one_turn(level, grade.turn, grade.pushes if level.opt_pushes else ())


def _level_of_one_turn(
    level: Level, turn: Turn, pushes: Iterable[JudgedPush | SearchedPush]
) -> Json:
    """Return the viewer's JSON for a level that was played in one turn, with its judged pushes."""
    play = LevelPlay(
        level=level,
        position=turn.ticks[-1].after,
        placed=0,
        outcome=turn.outcome,
        deadlock=turn.deadlock,
        turns=[turn],
    )
    return public_level(play) | {
        "turns": [_turn_with_notes(turn, start_frame(play))],
        "pushes": [_judged_push(push) for push in pushes],
    }


def present_solution(level: Level, plan: Plan | None, moves: int = SOLUTION_MOVES) -> Json:
    """Play `plan` on `level`, and return the JSON data from which the viewer draws the attempt.

    `moves` is the most moves to play. If the level's shortest solution is known, the data also says
    whether each push brought the solution nearer, failed to, or made the level unwinnable. In a
    large room, some pushes may have no verdict.
    """
    turn = play_turn(level.room, level.start, plan, moves if plan else 1)
    if level.opt_pushes and not can_search(level.room):
        return _level_of_one_turn(level, turn, judge_in_large_room(level.room, turn))
    return present_turn(level, Grade(level.room, turn))


def public_level(play: LevelPlay) -> Json:
    """Return the replay viewer's JSON for a level's layout, starting position and outcome so far.

    It is safe to show to spectators while the game runs.
    """
    level = play.level
    room = level.room
    deadlock = None
    if play.deadlock:
        deadlock = {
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
    """Return a level's starting position as a list: the player's cell, then each crate's cell.

    The viewer calls such a list a frame. Later frames keep the crates in this order.
    """
    return [play.level.start.cog, *ascending(play.level.start.crates)]


def frame_after(before: Frame, changes: Iterable[Change]) -> Frame:
    """Return the frame that results when `changes` are made to the frame `before`."""
    cog, *crates = before
    for change in changes:
        cog = change[0]
        if len(change) > 1:
            _, index, cell = change
            crates[index] = cell
    return [cog, *crates]


def public_turn(turn: Turn, before: Frame) -> Json:
    """Return the replay viewer's JSON for one turn: its actions, its moves and their changes.

    A frame is a position, as a list of the player's cell and then the crates' cells. `before` is
    the frame at the start of the turn. The key "numbers" has each crate's number as the player saw
    it in this turn.
    """
    crates = before[1:]
    numbers = {cell: number for number, cell in enumerate(sorted(crates))}
    positions = [turn.ticks[0].before, *(tick.after for tick in turn.ticks)]
    return {
        "executed": turn.executed,
        "numbers": [numbers[cell] for cell in crates],
        "changes": _changes(before, positions),
        **_if_any(
            plan=[action.as_dict() for action in turn.plan.actions] if turn.plan else None,
            fates=_fates(turn),
            say=turn.plan.say if turn.plan else None,
            fallback=turn.source is Source.FALLBACK,
            misses=[miss.value for miss in turn.misses],
            dropped=turn.dropped,
            unreachable=turn.unreachable,
            truncated=turn.truncated,
            givesUp=turn.gives_up,
        ),
    }


def _turn_with_notes(turn: Turn, before: Frame) -> Json:
    """Return the replay viewer's JSON for one turn, with the notes the player wrote for itself.

    The notes are secret while the game runs, so `public_turn` leaves them out. `before` lists the
    cells of the player and the crates at the start of the turn.
    """
    return public_turn(turn, before) | _if_any(notes=turn.plan.notes if turn.plan else None)


def _fates(turn: Turn) -> list[list[object]]:
    """Return what became of each action that a player asked for, or [] if all ran as written.

    Each item is a list of three values, for the replay viewer. The first is a code such as "played"
    or "dropped". The second is a note on what went wrong. The third says whether the action could
    be parsed, since the viewer's own list of the turn's actions has only those that could.
    """
    entries = entries_of(turn)
    if not any(entry.note for entry in entries):
        return []
    fates: list[list[object]] = [
        [entry.fate.value, entry.note, bool(entry.action)] for entry in entries
    ]
    if turn.overflow > 1 and entries[-1].obstacle is Obstacle.PAST_THE_CAP:
        # One row stands for all the entries that are over the limit.
        limit = (turn.plan or Plan).max_actions
        note = f"{turn.overflow} entries: {entries[-1].why}"
        fates[limit:] = [[Fate.DROPPED.value, note, False]]
    return fates


def _judged_level(review: LevelReview) -> Json:
    """Return the replay viewer's JSON for a finished level, with the solver's analysis of it.

    It has the turns played, a rating of each push, and the moves by which the solver would have
    won.
    """
    play = review.play
    turns = []
    frame = start_frame(play)
    changes: list[Change] = []
    for turn in play.turns:
        turn_data = _turn_with_notes(turn, frame)
        turns.append(turn_data)
        frame = frame_after(frame, turn_data["changes"])
        changes += turn_data["changes"]
    return public_level(play) | {
        "optMoves": review.opt_moves,
        "outOfTime": review.out_of_time,
        "cause": review.cause.value if review.cause else None,
        "turns": turns,
        "pushes": [_judged_push(push) for push in review.pushes],
        "winningLine": _winning_line(review, changes),
    }


def _winning_line(review: LevelReview, played_changes: list[Change]) -> Json | None:
    """Return the replay viewer's JSON for how the solver would have won the level in `review`.

    The JSON has the solver's moves, which start from a position that the player reached, and the
    change that each move makes. `played_changes` holds the change that each of the player's own
    moves made. Return None if `review`, the analysis of the level, has no such moves.
    """
    line = review.winning_line
    if not line:
        return None
    positions = [line.start]
    for move in line.moves:
        positions.append(step(review.play.level.room, positions[-1], move))
    before = frame_after(start_frame(review.play), played_changes[: line.after_moves])
    return {
        "moves": line.moves,
        "changes": _changes(before, positions),
        **_if_any(inFewestMoves=line.in_fewest_moves),
    }


def _judged_push(judged: JudgedPush | SearchedPush) -> Json:
    """Return the replay viewer's JSON for one push and the solver's rating of it.

    The rating says whether the push brought the solution nearer, failed to, or made the level
    unwinnable. The JSON also lists any better pushes, and any crates that this push left stuck.
    """

    def encoded(push: Push) -> list[int | str]:
        """Return a push as the crate's number, the direction and the crate's cell."""
        return [judged.numbering.index(push.crate), push.direction, push.crate]

    if judged.verdict is None:
        return {"tick": judged.tick.number, "push": encoded(judged.push)}
    better = [] if judged.push in judged.best_pushes else judged.best_pushes
    stuck = judged.stuck
    return {
        "tick": judged.tick.number,
        "push": encoded(judged.push),
        "verdict": judged.verdict.value,
        **_if_any(
            better=[encoded(push) for push in better],
            stuck=list(ascending(stuck.crates)) if stuck else None,
            why=stuck.words if stuck else None,
        ),
        "left": judged.left,
    }


def _changes(first_frame: Frame, positions: Iterable[Position]) -> list[Change]:
    """Return the change that leads from each of `positions` to the next, which is one move later.

    `first_frame` shows the first position, and gives each crate the index that it keeps.
    """
    index_at = {cell: index for index, cell in enumerate(first_frame[1:])}
    changes = []
    for before, after in pairwise(positions):
        if after.cog in index_at:  # the cog has pushed the crate that stood there
            landing = crate_landing(before, after)
            index_at[landing] = index_at.pop(after.cog)
            changes.append([after.cog, index_at[landing], landing])
        else:
            changes.append([after.cog])
    return changes


def _if_any(**fields: object) -> Json:
    """Return the fields whose values are not empty, zero, False or None."""
    return {key: value for key, value in fields.items() if value}
