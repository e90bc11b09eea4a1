"""This module finds good plans that failed because the player misread how entries work."""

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
    """A `Misreading` is a way in which a model may have misunderstood the format for its actions.

    An example is counting coordinates from 1 and not from 0. `points` is what the model's actions
    would have earned if the format worked that way.
    """

    renumbers: bool  # whether it renumbers the crates; if not, it shifts the coordinates
    words: str
    points: int


class _Reading(NamedTuple):
    """A `_Reading` is what a model may have meant by its actions, if it misunderstood their format.

    For example, it may have counted coordinates from 1. `expansions` has the moves that each action
    would then produce.
    """

    renumbers: bool
    words: str
    expansions: tuple[Expansion, ...]


def misreading_of(grade: Grade) -> Misreading | None:
    """Return how a model probably misunderstood the format of its actions in a poor turn.

    For example, it may have counted coordinates from 1 and not from 0. A misunderstanding fits if
    the actions in `grade`, read in that way, are legal and score much more. Return None if none
    fits, or if the actions work as they were written.
    """
    if not grade.turn.plan or grade.pushes_left_before is None or grade.pushes_left_after == 0:
        return None
    if grade.points > 0 and _points(grade, grade.turn.expansions):
        return None
    candidates = (
        Misreading(reading.renumbers, reading.words, _points(grade, reading.expansions))
        for reading in _readings(grade, grade.turn.plan)
        if reading.expansions != grade.turn.expansions
    )
    best = max(candidates, key=lambda candidate: candidate.points, default=None)
    enough = max(grade.points, 0) + MUCH_BETTER
    return best if best and best.points >= enough else None


def _readings(grade: Grade, plan: Plan) -> Iterator[_Reading]:
    """Yield what a model may have meant by `plan`, if it misunderstood the format in one way.

    A plan names crates by number and squares by coordinates. The model may have thought that the
    numbers change after each action, or its coordinates may be off by one. A misunderstanding that
    could not change the moves is skipped. `grade` holds the board on which the plan was played.
    """
    start = grade.turn.ticks[0].before
    if sum(isinstance(action, PushAction) for action in plan.actions) > 1:
        yield _Reading(
            renumbers=True,
            words="with the crates numbered afresh after each entry",
            expansions=expand(grade.room, start, plan, renumbering=True),
        )
    if any(isinstance(action, GotoAction) for action in plan.actions):
        for dx, dy in _SHIFTS:
            yield _Reading(
                renumbers=False,
                words=f"with each goto at (x{dx:+}, y{dy:+})".replace("+0", ""),
                expansions=expand(grade.room, start, _shifted(plan, dx, dy)),
            )


def _shifted(plan: Plan, dx: int, dy: int) -> Plan:
    """Return the plan with the target of each `goto` moved by (dx, dy)."""
    actions = list(plan.actions)
    for index, action in enumerate(actions):
        if isinstance(action, GotoAction):
            actions[index] = GotoAction(x=abs(action.x + dx), y=abs(action.y + dy))
    return plan.model_copy(update={"actions": tuple(actions)})


def _points(grade: Grade, expansions: tuple[Expansion, ...]) -> int:
    """Return the score that the turn in `grade` would get if its moves were `expansions` instead.

    `expansions` has the moves for each of a reply's actions. The score is the drop in the number of
    pushes still needed to solve the level. It is 0 if an action or move is illegal, or if the level
    becomes unwinnable.
    """
    if any(expansion.obstacle for expansion in expansions):
        return 0
    room = grade.room
    position = grade.turn.ticks[0].before
    moves = "".join(expansion.moves for expansion in expansions)
    for move in moves[:TURN_MOVES].replace(WAIT, ""):
        if position.crates == room.marks:
            break
        after = step(room, position, move)
        if after == position:
            return 0
        position = after
    left = Tablebase(room).pushes_left(position)
    return 0 if left is None else (grade.pushes_left_before or 0) - left
