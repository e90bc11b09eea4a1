"""The functions that play an agent. Each takes the options of the command of its name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.options import (
    EvalOptions,
    ExamOptions,
    ExperimentOptions,
    HorizonOptions,
    RunOptions,
    SkillsOptions,
)
from sokoban_ladder.policies.agents import Agent
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.playing import play_run
from sokoban_ladder.tasks.episodes import EPISODES
from sokoban_ladder.tasks.exam import EXAM
from sokoban_ladder.tasks.horizon import HORIZON
from sokoban_ladder.tasks.skills import SKILLS
from sokoban_ladder.tasks.summary import Summary
from sokoban_ladder.tasks.task import Task

P = ParamSpec("P")
Given = TypeVar("Given")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Evaluation:
    """A folder's tasks, also those of earlier calls. `stopped` says why some are missing."""

    summary: Summary = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


async def run_experiment(
    task: Task,
    agent: Agent,
    options: ExperimentOptions,
    on_end: Callable[[Snapshot], object] = lambda _: None,
) -> Evaluation:
    """Play what `out` lacks, and write its reports. `on_end` hears of them, however it ends."""
    published: list[Snapshot] = []

    def publish(results: Snapshot) -> None:
        published.append(results)
        if options.out is not None:
            write_reports(results)
        if not results.stale:
            on_end(results)

    stopped = await Experiment.of(task, agent, options).run(publish)
    last = published[-1]
    scores = {result.key: int(task.ranking.value(result.row)) for result in last.results}
    folder = None if options.out is None else last.path
    return Evaluation(last.summary, scores, last.errors, stopped, folder)


def _taking(
    options: Callable[P, Given],
) -> Callable[[Callable[[Agent, Given], Result]], Callable[Concatenate[Agent, P], Result]]:
    """Spread a function's options into keyword arguments, for type checkers and for help()."""

    def spread(function: Callable[[Agent, Given], Result]) -> Any:
        @wraps(function)
        def called(agent: Agent, *args: P.args, **kwargs: P.kwargs) -> Result:
            try:
                inspect.signature(options).bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{function.__name__}(): {error}") from None
            return function(agent, options(*args, **kwargs))

        agent, _ = inspect.signature(function).parameters.values()
        given = inspect.signature(options).parameters.values()
        plain = (it.replace(annotation=it.empty) for it in (agent, *given))
        called.__signature__ = inspect.Signature([*plain])  # type: ignore[attr-defined]
        return called

    return spread


@_taking(RunOptions)
def run(agent: Agent, options: RunOptions) -> Run:
    """Play one episode, and with `out` write its files. It works inside a running loop too.

    >>> run("pusher", seed=42).score
    2170275
    """
    return wait_for(play_run(agent, options))


@_taking(RunOptions)
async def run_async(agent: Agent, options: RunOptions) -> Run:
    """`run`, for async code."""
    return await play_run(agent, options)


@_taking(EvalOptions)
def evaluate(agent: Agent, options: EvalOptions) -> Evaluation:
    """Play many episodes, and with `out` keep them and go on from them. It works in a notebook.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(run_experiment(EPISODES, agent, options))


@_taking(EvalOptions)
async def evaluate_async(agent: Agent, options: EvalOptions) -> Evaluation:
    """`evaluate`, for async code."""
    return await run_experiment(EPISODES, agent, options)


@_taking(ExamOptions)
def exam(agent: Agent, options: ExamOptions) -> Evaluation:
    """Grade one turn on each of a seed's puzzles. With `out` it keeps them, and goes on from them.

    >>> exam(lambda observation: "{}", puzzles=3).summary.points.mean
    0.0
    """
    return wait_for(run_experiment(EXAM, agent, options))


@_taking(ExamOptions)
async def exam_async(agent: Agent, options: ExamOptions) -> Evaluation:
    """`exam`, for async code."""
    return await run_experiment(EXAM, agent, options)


@_taking(HorizonOptions)
def horizon(agent: Agent, options: HorizonOptions) -> Evaluation:
    """Measure how many pushes ahead an agent can plan. With `out` it keeps and extends its work.

    >>> horizon(lambda observation: "{}", puzzles=16).summary.horizon.pushes
    1.0
    """
    return wait_for(run_experiment(HORIZON, agent, options))


@_taking(HorizonOptions)
async def horizon_async(agent: Agent, options: HorizonOptions) -> Evaluation:
    """`horizon`, for async code."""
    return await run_experiment(HORIZON, agent, options)


@_taking(SkillsOptions)
def skills(agent: Agent, options: SkillsOptions) -> Evaluation:
    """Ask an agent to read boards, follow moves on them, and judge them.

    >>> skills("optimal", puzzles=2).summary.skills["judge"].mean
    1.0
    """
    return wait_for(run_experiment(SKILLS, agent, options))


@_taking(SkillsOptions)
async def skills_async(agent: Agent, options: SkillsOptions) -> Evaluation:
    """`skills`, for async code."""
    return await run_experiment(SKILLS, agent, options)
