"""Examine an agent on single turns, which rank players with far fewer requests than episodes."""

from collections.abc import Iterable
from typing import Unpack

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import checked_seed
from sokoban_ladder.evals.figures import ExamFigures, exam_figures_of
from sokoban_ladder.evals.puzzles import PuzzleTask
from sokoban_ladder.evals.session import Findings, Session, SessionOptions
from sokoban_ladder.evals.settings import MAX_TASKS, Settings
from sokoban_ladder.ladder import DifficultyChoice, Ladder
from sokoban_ladder.policies.agents import Agent, entrant_of

PUZZLES = 300


class ExamOptions(DifficultyChoice, SessionOptions, total=False):
    """What `exam` takes beside its agent."""

    puzzles: int
    seed: int
    hide: str | Iterable[str]


def exam(agent: Agent, **options: Unpack[ExamOptions]) -> Findings[ExamFigures]:
    """Grade one turn on each of a seed's puzzles. With `out` it keeps them, and goes on from them.

    >>> exam(lambda observation: "{}", puzzles=3).summary.points.mean
    0.0
    """
    return wait_for(exam_async(agent, **options))


async def exam_async(agent: Agent, **options: Unpack[ExamOptions]) -> Findings[ExamFigures]:
    """`exam`, for async code."""
    return await exam_session(agent, **options).run()


def exam_session(agent: Agent, **options: Unpack[ExamOptions]) -> Session[ExamFigures]:
    ladder, entrant = Ladder.chosen(options, ExamOptions), entrant_of(agent, options.get("label"))
    seed, count = checked_seed(options.get("seed", 0)), options.get("puzzles", PUZZLES)
    if count not in range(1, MAX_TASKS + 1):
        raise InputError(f"`puzzles=` is a number from 1 to {MAX_TASKS:,}")
    tasks = [
        PuzzleTask(seed, number, ladder.hide, difficulty=ladder.difficulty)
        for number in range(int(count))
    ]
    return Session(
        entrant,
        tasks,
        Settings.of_exam(entrant, tasks[0].start(entrant.player).config, ladder.difficulty.name),
        exam_figures_of,
        options,
    )
