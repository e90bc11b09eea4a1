"""This module holds the dialogue about one puzzle, with feedback after each failed attempt."""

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
from sokoban_ladder.tasks.horizon.solution_record import check_attempt


def observation_of(question: SolutionQuestion, level: Level) -> Mapping[str, object]:
    """Return what a player is shown of a level when it is asked for a whole solution."""
    if question.config.board != "game":  # the other forms are drawn from the rows alone
        return {"board": level.rows}
    return solution_episode(question.seed, level, question.config.forms).observation()


def solution_dialogue(
    question: SolutionQuestion,
    level: Level,
    played: Callable[[SolutionCheck], object] = lambda _: None,
) -> Dialogue[list[Decision[Plan]]]:
    """Ask a player to solve `level` until it succeeds or runs out of attempts.

    Return the player's decision in each attempt: its plan, and the causes of any unusable replies.
    `played` is called with the outcome of each attempt.

    `question` sets the rules for attempts. If each one continues from where the last one ended,
    then the attempts also stop once the level can no longer be won.
    """
    decisions: list[Decision[Plan]] = []
    feedback: dict[str, str] = {}
    while len(decisions) < question.attempts:
        plan, misses = yield {**observation_of(question, level), **feedback}
        if plan:
            plan = fitted(plan, level.room)
        decisions.append(Decision(plan, misses))
        check = check_attempt(level, plan, misses, strict=question.strict)
        played(check)
        # The solver's words would tell more than a player could find by playing the moves out.
        fault = check.fault_without_solver
        if not fault or (question.goes_on and check.outlook.lost_from is not None):
            break
        feedback = {FEEDBACK: fault.words}
        if question.goes_on:
            level = replace(level, start=check.walk.positions[-1])
    return decisions
