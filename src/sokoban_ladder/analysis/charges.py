"""What each slip cost: the points that mending it would have gained."""

from collections.abc import Iterator
from typing import NamedTuple

from sokoban_ladder.analysis.causes import Cause
from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.analysis.mistakes import Mistake, Slip, is_the_players, slips_of
from sokoban_ladder.analysis.review import LevelReview
from sokoban_ladder.analysis.verdicts import Verdict
from sokoban_ladder.game.history import Outcome, Tick
from sokoban_ladder.game.score import most_points, score_of
from sokoban_ladder.rules.moves import walk
from sokoban_ladder.rules.room import Position
from sokoban_ladder.search.solver import count_fewest_moves
from sokoban_ladder.search.tablebase import Tablebase


class Charge(NamedTuple):
    slip: Slip
    points: float


def charges_of_turn(grade: Grade, most: int) -> list[Charge]:
    """For a turn that stands alone, whose mended forms the solver can grade."""
    slips, table, before = (
        slips_of(grade.room, [grade]),
        Tablebase(grade.room),
        grade.pushes_left_before,
    )

    def gain(position: Position, moves: int) -> int:
        """Had the turn come to this position, with so many moves to play well from there."""
        left = table.pushes_left(position)
        assert before is not None and left is not None
        points = before - left + (table.most_progress(position, moves) if moves else 0)
        return min(most, max(0, points)) - grade.points

    if misread := next((it for it in slips if it.mended_points is not None), None):
        points = (misread.mended_points or 0) - grade.points
        return [Charge(it, points * (it is misread)) for it in slips]
    if not grade.usable:  # what a usable reply would have earned is known only from other turns
        return [Charge(it, most * bool(it.moves)) for it in slips]
    if lost := grade.losing_push:
        return [Charge(it, gain(lost.tick.before, 0) * it.loses_level) for it in slips]

    end = grade.turn.ticks[-1]
    if needless := max(0, _needless_steps(grade) - sum(_moves(slips, Mistake.BACK_AND_FORTH))):
        note = f"{needless} of its moves were a needless walk"
        slips.append(Slip(Mistake.WANDERING, end.number, end.after, note, moves=needless))
    wasted = sum(it.moves for it in slips)
    freed = gain(end.after, min(round(wasted), len(grade.executed)))
    charges = [Charge(it, freed * it.moves / (wasted or 1)) for it in slips]
    if not _moves(slips, Mistake.BACK_AND_FORTH) and (slow := [*_slow_pushes(grade)]):
        first, moves = slow[0][0], sum(moves for _, moves in slow)
        # The turn as far as the first, and then their moves played well.
        gained = min(gain(first.before, moves), most - grade.points - freed)
        if gained > 0 and not _is_on_a_shortest_way(grade, slow[-1][0]):
            x, y = grade.room.xy(first.after.cog)
            note = f"pushing the crate at ({x},{y}) {first.move} came no nearer"
            slip = Slip(Mistake.SLOW_PUSH, first.number, first.after, note)
            charges.append(Charge(slip, gained))
    return charges


def _slow_pushes(grade: Grade) -> Iterator[tuple[Tick, int]]:
    """Each with the moves that it took, its walk included."""
    last = grade.turn.ticks[0].number - 1
    for push in grade.pushes:
        if push.verdict is Verdict.SLOW:
            yield push.tick, push.tick.number - last
        last = push.tick.number


def _is_on_a_shortest_way(grade: Grade, tick: Tick) -> bool:
    """A solution in the fewest moves may take a slow push, which is then no mistake."""
    first = grade.turn.ticks[0]
    before, after = (count_fewest_moves(grade.room, it) or 0 for it in (first.before, tick.after))
    return before - after == tick.number - first.number + 1


def _moves(slips: list[Slip], mistake: Mistake) -> list[float]:
    return [it.moves for it in slips if it.mistake is mistake]


def _needless_steps(grade: Grade) -> int:
    """How much longer the cog's walks were than the shortest ways to where they ended."""
    needless, steps = 0, list[Tick]()
    for tick in (*grade.turn.ticks, None):
        if tick and not tick.pushed:
            steps += [tick] * (tick.before != tick.after)
        elif steps:
            shortest = walk(grade.room, steps[0].before, steps[-1].after.cog) or ""
            needless, steps = needless + len(steps) - len(shortest), []
    return needless


def shortfall(review: LevelReview) -> int:
    """The points by which a level fell short of perfect, if its player had the time to win it."""
    play, budget = review.play, review.step_budget
    if review.cause is Cause.STOPPED or review.opt_moves > budget:
        return 0
    return most_points(play.level, review.opt_moves, budget) - score_of([play], budget).total


def charges_of_level(review: LevelReview) -> Iterator[Charge]:
    """How play would go on after a mended turn is unknown, so the shortfall is shared out."""
    play, lost, forgone = review.play, review.losing_push, shortfall(review)
    level, slips = play.level, slips_of(play.level.room, review.grades)

    # A push loses nothing that the moves left had not lost already.
    by_a_push = bool(lost) and review.out_of_time is None
    lefts = (push.left for push in reversed(review.pushes) if push.left is not None)
    progress = review.opt_moves * (1 - next(lefts, level.opt_pushes) / level.opt_pushes)
    spent = lost.tick.number - play.turns[0].ticks[0].number if lost else play.moves
    if play.outcome is not Outcome.SOLVED and forgone and not by_a_push:
        outages = sum(len(turn.ticks) for turn in play.turns if not is_the_players(turn))
        slips += _wandering(review.grades[-1], spent - progress - outages, slips)
    wasted = max(1, spent - progress, sum(slip.moves for slip in slips))
    for slip in slips:
        yield Charge(slip, forgone * (slip.loses_level if by_a_push else slip.moves / wasted))


def _wandering(last: Grade, wasted: float, slips: list[Slip]) -> list[Slip]:
    """The wasted moves that no other mistake explains, if they are a fair part."""
    moves, end = wasted - sum(slip.moves for slip in slips), last.turn.ticks[-1]
    if 4 * moves < wasted or moves < 1:
        return []
    note = f"about {moves:.0f} moves came no nearer"
    return [Slip(Mistake.WANDERING, end.number, end.after, note, moves=moves)]
