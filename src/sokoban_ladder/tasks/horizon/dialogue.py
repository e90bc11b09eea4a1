"""The dialogue of one puzzle: replies, each told of the fault in the one before."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sokoban_ladder.analysis.checking import SolutionCheck
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.plan_reading import fitted
from sokoban_ladder.policies.interfaces import Decision
from sokoban_ladder.policies.questions import FEEDBACK, SolutionQuestion
from sokoban_ladder.rules.level import Level
from sokoban_ladder.runner import Dialogue
from sokoban_ladder.tasks.horizon.horizon_puzzles import solution_episode
from sokoban_ladder.tasks.horizon.solution_record import checked


def observation_of(question: SolutionQuestion, level: Level) -> Mapping[str, object]:
    if question.config.board != "game":  # the other forms are drawn from the rows alone
        return {"board": level.rows}
    return solution_episode(question.seed, level, question.config.forms).observation()


def replies_to(
    question: SolutionQuestion,
    level: Level,
    played: Callable[[SolutionCheck], object] = lambda _: None,
) -> Dialogue[list[Decision[Plan]]]:
    """It ends at the solve or the last attempt, and at a loss if the board stays as it is left."""
    decisions: list[Decision[Plan]] = []
    feedback: dict[str, str] = {}
    while len(decisions) < question.attempts:
        plan, misses = yield {**observation_of(question, level), **feedback}
        decisions.append(Decision(plan and fitted(plan, level.room), misses))
        played(check := checked(level, *decisions[-1], question.strict))
        # The solver's words would tell more than a player could find by playing the moves out.
        if not (fault := check.fault_without_solver) or (question.goes_on and check.fatal_move):
            break
        feedback = {FEEDBACK: fault.words}
        if question.goes_on:
            level = replace(level, start=check.walk.positions[-1])
    return decisions
