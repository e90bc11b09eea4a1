"""This module holds the Python functions that play an agent, such as `run` and `horizon`.

Each takes the options of the matching command as keyword arguments.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from sokoban_ladder.checked_options import episodes_job, exam_job, horizon_job, run_job, skills_job
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.experiments.experiment import Experiment
from sokoban_ladder.experiments.job import Job
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.options import (
    EvalOptions,
    ExamOptions,
    HorizonOptions,
    RunOptions,
    SkillsOptions,
)
from sokoban_ladder.policies.agents import Agent, player_of
from sokoban_ladder.policies.interfaces import Player
from sokoban_ladder.reports.pages import write_reports
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.runs.playing import play_run
from sokoban_ladder.tasks.episodes.episode_metrics import EpisodesSummary
from sokoban_ladder.tasks.exam import ExamSummary
from sokoban_ladder.tasks.horizon.horizon_summary import HorizonSummary
from sokoban_ladder.tasks.skills import SkillsSummary
from sokoban_ladder.tasks.summary import Figures

P = ParamSpec("P")
Options = TypeVar("Options")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Evaluation(Generic[Figures]):
    """An `Evaluation` holds the results of `evaluate`, `exam`, `horizon` or `skills`.

    It includes any results that earlier calls saved in the same `folder`. `scores` and `errors` are
    keyed by the id of an episode or puzzle, such as "seed-7". If a limit on spending left some
    unplayed, `stopped` says which limit.
    """

    summary: Figures = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


async def run_experiment(
    job: Job[Any, Figures], player: Player, on_end: Callable[[Snapshot], object] = lambda _: None
) -> Evaluation[Figures]:
    """Measure `player` on the episodes or puzzles of `job`, and return the results.

    If the job has a results folder, only the samples not yet saved there are played, and reports
    are written there. `on_end` is called with the results when play ends. If an exception ended
    play, it is raised after that call.
    """
    published: list[Snapshot] = []

    def publish(results: Snapshot) -> None:
        published.append(results)
        if job.destination.path:
            write_reports(results)
        if not results.stale:
            on_end(results)

    stopped = await Experiment(job, player).run(publish)
    last = published[-1]
    assert isinstance(last.summary, job.task.summary)
    return Evaluation(
        summary=last.summary,
        scores={str(result.id): int(job.task.ranking.value(result.row)) for result in last.results},
        errors={str(sample_id): error for sample_id, error in last.errors.items()},
        stopped=stopped,
        folder=job.destination.path,
    )


def _with_keywords_of(
    options_type: Callable[P, Options],
) -> Callable[[Callable[[Agent, Options], Result]], Callable[Concatenate[Agent, P], Result]]:
    """Return a decorator that turns `function(agent, options)` into `function(agent, **keywords)`.

    The keywords are the fields of `options_type`, and both type checkers and help() see them.
    """

    def decorate(function: Callable[[Agent, Options], Result]) -> Any:
        @wraps(function)
        def wrapper(agent: Agent, *args: P.args, **kwargs: P.kwargs) -> Result:
            try:
                inspect.signature(options_type).bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{function.__name__}(): {error}") from None
            return function(agent, options_type(*args, **kwargs))

        agent_parameter, _ = inspect.signature(function).parameters.values()
        option_parameters = inspect.signature(options_type).parameters.values()
        unannotated = [
            parameter.replace(annotation=parameter.empty)
            for parameter in (agent_parameter, *option_parameters)
        ]
        wrapper.__signature__ = inspect.Signature(unannotated)  # type: ignore[attr-defined]
        return wrapper

    return decorate


@_with_keywords_of(RunOptions)
def run(agent: Agent, options: RunOptions) -> Run:
    """Play one episode with an agent, and return a `Run` with its score and analysis.

    With the option `out`, the replay and results are written to that folder. This works inside a
    running event loop too.

    >>> run("pusher", seed=42).score
    2170275
    """
    return wait_for(play_run(run_job(options), player_of(agent, options.label)))


@_with_keywords_of(RunOptions)
async def run_async(agent: Agent, options: RunOptions) -> Run:
    """Play one episode with `agent` and return the result. This is the async form of `run`."""
    return await play_run(run_job(options), player_of(agent, options.label))


@_with_keywords_of(EvalOptions)
def evaluate(agent: Agent, options: EvalOptions) -> Evaluation[EpisodesSummary]:
    """Play an episode for each seed, or for each level of a file, and return the results.

    With `out`, they are kept in that folder, and a later call plays only what is missing. This
    works in a notebook too.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(run_experiment(episodes_job(options), player_of(agent, options.label)))


@_with_keywords_of(EvalOptions)
async def evaluate_async(agent: Agent, options: EvalOptions) -> Evaluation[EpisodesSummary]:
    """Play many episodes as `evaluate` does, from async code."""
    return await run_experiment(episodes_job(options), player_of(agent, options.label))


@_with_keywords_of(ExamOptions)
def exam(agent: Agent, options: ExamOptions) -> Evaluation[ExamSummary]:
    """Ask an agent for one turn on each of many generated puzzles, and return the graded results.

    With the option `out`, the results are kept in that folder, and a later call asks only the
    puzzles that are missing.

    >>> exam(lambda observation: "{}", puzzles=3).summary.points.mean
    0.0
    """
    return wait_for(run_experiment(exam_job(options), player_of(agent, options.label)))


@_with_keywords_of(ExamOptions)
async def exam_async(agent: Agent, options: ExamOptions) -> Evaluation[ExamSummary]:
    """Grade an agent's first turn on each puzzle as `exam` does, from async code."""
    return await run_experiment(exam_job(options), player_of(agent, options.label))


@_with_keywords_of(HorizonOptions)
def horizon(agent: Agent, options: HorizonOptions) -> Evaluation[HorizonSummary]:
    """Measure how many pushes ahead an agent can plan, and return the results.

    With `out`, they are kept in that folder, and a later call asks only what is missing.

    >>> horizon(lambda observation: "{}", puzzles=16).summary.horizon.pushes
    1.0
    """
    return wait_for(run_experiment(horizon_job(options), player_of(agent, options.label)))


@_with_keywords_of(HorizonOptions)
async def horizon_async(agent: Agent, options: HorizonOptions) -> Evaluation[HorizonSummary]:
    """Measure how many pushes ahead an agent can plan as `horizon` does, from async code."""
    return await run_experiment(horizon_job(options), player_of(agent, options.label))


@_with_keywords_of(SkillsOptions)
def skills(agent: Agent, options: SkillsOptions) -> Evaluation[SkillsSummary]:
    """Test an agent on three basic skills with Sokoban boards, and return the results.

    The skills are reading a board, following moves on it, and judging whether it can be won.

    >>> skills("optimal", puzzles=2).summary.skills["judge"].mean
    1.0
    """
    return wait_for(run_experiment(skills_job(options), player_of(agent, options.label)))


@_with_keywords_of(SkillsOptions)
async def skills_async(agent: Agent, options: SkillsOptions) -> Evaluation[SkillsSummary]:
    """Test an agent's basic skills with boards as `skills` does, from async code."""
    return await run_experiment(skills_job(options), player_of(agent, options.label))
