"""Whether a plan was a good one, written under a wrong idea of how entries are read."""

from collections.abc import Iterator
from typing import NamedTuple

from sokoban_ladder.analysis.grading import Grade
from sokoban_ladder.game.config import TURN_MOVES
from sokoban_ladder.game.macros import Expansion, expand
from sokoban_ladder.game.plan import GotoAction, Plan, PushAction
from sokoban_ladder.rules.moves import WAIT, step
from sokoban_ladder.search.tablebase import Tablebase

MUCH_BETTER = 2  # points
_SHIFTS = ((-1, -1), (1, 1), (0, -1), (-1, 0))


class Misreading(NamedTuple):
    """Another reading of a plan, and the points that the plan would earn under it."""

    renumbers: bool  # if not, it shifts the coordinates
    words: str
    points: int


def misreading_of(grade: Grade) -> Misreading | None:
    """The reading under which a turn goes without a hitch and is much better, if there is one."""
    if not grade.turn.plan or grade.pushes_left_before is None or grade.pushes_left_after == 0:
        return None
    if grade.points > 0 and _points(grade, grade.turn.expansions):  # it works as it was written
        return None
    found = (
        Misreading(renumbers, words, _points(grade, expansions))
        for renumbers, words, expansions in _readings(grade, grade.turn.plan)
        if expansions != grade.turn.expansions
    )
    best = max(found, key=lambda it: it.points, default=None)
    return best if best and best.points >= max(grade.points + MUCH_BETTER, MUCH_BETTER) else None


def _readings(grade: Grade, plan: Plan) -> Iterator[tuple[bool, str, tuple[Expansion, ...]]]:
    room, start = grade.room, grade.turn.ticks[0].before
    if sum(isinstance(it, PushAction) for it in plan.actions) > 1:
        words = "with the crates numbered afresh after each entry"
        yield True, words, expand(room, start, plan, renumbering=True)
    for dx, dy in _SHIFTS if any(isinstance(it, GotoAction) for it in plan.actions) else ():
        shifted = tuple(
            GotoAction(x=abs(it.x + dx), y=abs(it.y + dy)) if isinstance(it, GotoAction) else it
            for it in plan.actions
        )
        words = f"with each goto at (x{dx:+}, y{dy:+})".replace("+0", "")
        yield False, words, expand(room, start, plan.model_copy(update={"actions": shifted}))


def _points(grade: Grade, expansions: tuple[Expansion, ...]) -> int:
    """What some moves earn, or 0 if an entry is refused or a move is blocked."""
    if any(it.obstacle for it in expansions):
        return 0
    room, position = grade.room, grade.turn.ticks[0].before
    for move in "".join(it.moves for it in expansions)[:TURN_MOVES].replace(WAIT, ""):
        if position.crates == room.marks:
            break
        if position == (position := step(room, position, move)):
            return 0
    left = Tablebase(room).pushes_left(position)
    return 0 if left is None else (grade.pushes_left_before or 0) - left
