"""This module works out what each mistake cost: the points that avoiding it would have gained."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.mistakes import Mistake, Slip
from sokoban_ladder.analysis.review import LevelReview
from sokoban_ladder.analysis.slips import player_is_responsible, slips_of
from sokoban_ladder.analysis.verdicts import Verdict
from sokoban_ladder.game.history import Outcome, Tick
from sokoban_ladder.game.score import most_points, score_of
from sokoban_ladder.rules.moves import walk
from sokoban_ladder.rules.room import Position
from sokoban_ladder.search.solver import count_fewest_moves
from sokoban_ladder.search.tablebase import Tablebase


class Charge(NamedTuple):
    """A `Charge` is one occurrence of a player's mistake (`slip`), with the points that it cost."""

    slip: Slip
    points: float


def charges_of_turn(grade: Grade, most: int) -> list[Charge]:
    """Return each mistake in the reply to a one-turn puzzle, with the points that it cost.

    `grade` holds the turn as played and graded, and `most` is the turn's best possible score. No
    later turn affects the score, so the solver can work out what the reply would have earned
    without each mistake.
    """
    slips = slips_of(grade.room, [grade])
    for misread in slips:
        if misread.mended_points is not None:
            points = misread.mended_points - grade.points
            return [Charge(slip, points if slip is misread else 0) for slip in slips]
    if not grade.usable:  # what a usable reply would have earned is known only from other turns
        return [Charge(slip, most if slip.moves else 0) for slip in slips]
    if losing_push := grade.losing_push:
        points = _gain_from(grade, losing_push.tick.before, moves=0, most=most)
        return [Charge(slip, points if slip.loses_level else 0) for slip in slips]
    return _charges_for_wasted_moves(grade, slips, most)


def _gain_from(grade: Grade, position: Position, moves: int, most: int) -> int:
    """Return the extra points that a turn would have earned with perfect play from `position`.

    `grade` is the turn as it was really played. The perfect play may take up to `moves` moves. A
    turn earns one point for each push by which it shortens the remaining solution, up to `most`.
    """
    table = Tablebase(grade.room)
    pushes_left = table.pushes_left(position)
    assert grade.pushes_left_before is not None and pushes_left is not None
    points = grade.pushes_left_before - pushes_left
    if moves:
        points += table.most_progress(position, moves)
    return min(most, max(0, points)) - grade.points


def _charges_for_wasted_moves(grade: Grade, slips: list[Slip], most: int) -> list[Charge]:
    """Return the points that each mistake cost, in a turn that left its level winnable.

    The moves that were wasted could have earned points. Those points are split among the mistakes
    in `slips`, in proportion to the moves that each wasted. `most` is the turn's best possible
    score.
    """
    end = grade.turn.ticks[-1]
    loops = [slip for slip in slips if slip.mistake is Mistake.BACK_AND_FORTH]
    needless = _needless_steps(grade) - sum(loop.moves for loop in loops)
    if needless > 0:
        note = f"{needless} of its moves were a needless walk"
        wandering = Slip(
            Mistake.WANDERING, tick=end.number, position=end.after, note=note, moves=needless
        )
        slips = [*slips, wandering]

    wasted = sum(slip.moves for slip in slips)
    spare_moves = min(round(wasted), len(grade.executed))
    points = _gain_from(grade, end.after, moves=spare_moves, most=most)
    charges = [Charge(slip, points * slip.moves / (wasted or 1)) for slip in slips]
    if not loops and (slow := _charge_for_slow_pushes(grade, most=most, charged=points)):
        charges.append(slow)
    return charges


def _charge_for_slow_pushes(grade: Grade, most: int, charged: int) -> Charge | None:
    """Return the points that a turn lost through pushes that brought the solution no nearer.

    All such pushes count as one mistake. Return None if they cost nothing. `most` is the turn's
    best possible score, and `charged` is the points already blamed on its other mistakes.
    """
    moves_by_push = _slow_pushes(grade)
    if not moves_by_push:
        return None
    ticks = list(moves_by_push)
    first = ticks[0]
    # Suppose that the turn went as far as the first slow push, and then used their moves well.
    gain = _gain_from(grade, first.before, moves=sum(moves_by_push.values()), most=most)
    points = min(gain, most - grade.points - charged)
    if points <= 0 or _is_on_a_shortest_way(grade, ticks[-1]):
        return None
    x, y = grade.room.xy(first.after.cog)
    note = f"pushing the crate at ({x},{y}) {first.move} came no nearer"
    slip = Slip(Mistake.SLOW_PUSH, tick=first.number, position=first.after, note=note)
    return Charge(slip, points)


def _slow_pushes(grade: Grade) -> dict[Tick, int]:
    """Return how many moves a turn spent on each push that brought the solution no nearer.

    Each key is the move (`Tick`) that made such a push. Its count includes the walk to the crate.
    """
    moves_by_push = {}
    previous = grade.turn.ticks[0].number - 1
    for push in grade.pushes:
        if push.verdict is Verdict.SLOW:
            moves_by_push[push.tick] = push.tick.number - previous
        previous = push.tick.number
    return moves_by_push


def _is_on_a_shortest_way(grade: Grade, tick: Tick) -> bool:
    """Return whether a turn's moves, up to and including `tick`, begin a shortest solution.

    `grade` holds the turn. Shortest means fewest moves. Such a solution may need extra pushes, so
    those pushes do not count as mistakes.
    """
    first = grade.turn.ticks[0]
    moves_before = count_fewest_moves(grade.room, first.before) or 0
    moves_after = count_fewest_moves(grade.room, tick.after) or 0
    return moves_before - moves_after == tick.number - first.number + 1


def _needless_steps(grade: Grade) -> int:
    """Return how many steps the player would have saved in a turn by taking shortest routes."""
    needless = 0
    for is_push, ticks in groupby(grade.turn.ticks, key=lambda tick: tick.pushed):
        steps = [tick for tick in ticks if tick.before != tick.after]
        if steps and not is_push:
            shortest = walk(grade.room, steps[0].before, steps[-1].after.cog) or ""
            needless += len(steps) - len(shortest)
    return needless


def shortfall(review: LevelReview) -> int:
    """Return how many points below a perfect score the player scored on one level.

    The result is 0 if play was stopped early, or if the level cannot be won within its move limit.
    """
    play = review.play
    budget = review.step_budget
    if review.cause is Cause.STOPPED or review.opt_moves > budget:
        return 0
    perfect = most_points(play.level, moves=review.opt_moves, step_budget=budget)
    return perfect - score_of([play], budget).total


def charges_of_level(review: LevelReview) -> Iterator[Charge]:
    """Yield the mistakes made on one level of an episode, with the points that each cost.

    Nobody knows how play would have gone on without a mistake. So all the points that the player
    missed are blamed on the mistake that made the level unwinnable. If no mistake did, they are
    split in proportion to the moves that each mistake wasted.
    """
    play = review.play
    forgone = shortfall(review)
    slips = slips_of(play.level.room, review.grades)

    # A fatal push is not to blame if too few moves were left to win anyway.
    if review.losing_push and review.out_of_time is None:
        for slip in slips:
            yield Charge(slip, forgone if slip.loses_level else 0)
        return

    wasted = _wasted_moves(review)
    if play.outcome is not Outcome.SOLVED and forgone:
        excused = sum(len(turn.ticks) for turn in play.turns if not player_is_responsible(turn))
        if wandering := _wandering(review.grades[-1], wasted - excused, slips):
            slips.append(wandering)
    wasted = max(1, wasted, sum(slip.moves for slip in slips))
    for slip in slips:
        yield Charge(slip, forgone * (slip.moves / wasted))


def _wasted_moves(review: LevelReview) -> float:
    """Return an estimate of how many moves the player wasted on a level while it was winnable.

    That is the moves played, minus the moves that perfect play needs for the same progress.
    """
    play = review.play
    if review.losing_push:
        spent = review.losing_push.tick.number - play.turns[0].ticks[0].number
    else:
        spent = play.moves
    latest_first = (push.left for push in reversed(review.pushes) if push.left is not None)
    pushes_left = next(latest_first, play.level.opt_pushes)
    useful = review.opt_moves * (1 - pushes_left / play.level.opt_pushes)
    return spent - useful


def _wandering(last: Grade, wasted: float, slips: list[Slip]) -> Slip | None:
    """Return a "wandering" mistake, to account for wasted moves that no other mistake explains.

    `wasted` is the number of moves wasted on a level, and `slips` lists the mistakes found so far.
    The new mistake is placed at the end of `last`, the level's last turn. Return None if the
    unexplained moves are under a quarter of `wasted`, or under one move.
    """
    unexplained = wasted - sum(slip.moves for slip in slips)
    if 4 * unexplained < wasted or unexplained < 1:
        return None
    end = last.turn.ticks[-1]
    note = f"about {unexplained:.0f} moves came no nearer"
    return Slip(
        Mistake.WANDERING, tick=end.number, position=end.after, note=note, moves=unexplained
    )
