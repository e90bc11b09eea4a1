"""The functions that play an agent. Each takes the options of the command of its name."""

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
Given = TypeVar("Given")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Evaluation(Generic[Figures]):
    """An evaluation is a folder's results, with those of earlier calls.

    `scores` and `errors` are by episode or puzzle. `stopped` says why a limit left some unplayed.
    """

    summary: Figures = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


async def run_experiment(
    job: Job[Any, Figures], player: Player, on_end: Callable[[Snapshot], object] = lambda _: None
) -> Evaluation[Figures]:
    """Play what the job's folder lacks, and write its reports.

    `on_end` gets the results however play ends, before any exception is raised.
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
    return wait_for(play_run(run_job(options), player_of(agent, options.label)))


@_taking(RunOptions)
async def run_async(agent: Agent, options: RunOptions) -> Run:
    """`run`, for async code."""
    return await play_run(run_job(options), player_of(agent, options.label))


@_taking(EvalOptions)
def evaluate(agent: Agent, options: EvalOptions) -> Evaluation[EpisodesSummary]:
    """Play many episodes, and with `out` keep them and go on from them. It works in a notebook.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(run_experiment(episodes_job(options), player_of(agent, options.label)))


@_taking(EvalOptions)
async def evaluate_async(agent: Agent, options: EvalOptions) -> Evaluation[EpisodesSummary]:
    """`evaluate`, for async code."""
    return await run_experiment(episodes_job(options), player_of(agent, options.label))


@_taking(ExamOptions)
def exam(agent: Agent, options: ExamOptions) -> Evaluation[ExamSummary]:
    """Grade one turn on each of a seed's puzzles. With `out` it keeps them, and goes on from them.

    >>> exam(lambda observation: "{}", puzzles=3).summary.points.mean
    0.0
    """
    return wait_for(run_experiment(exam_job(options), player_of(agent, options.label)))


@_taking(ExamOptions)
async def exam_async(agent: Agent, options: ExamOptions) -> Evaluation[ExamSummary]:
    """`exam`, for async code."""
    return await run_experiment(exam_job(options), player_of(agent, options.label))


@_taking(HorizonOptions)
def horizon(agent: Agent, options: HorizonOptions) -> Evaluation[HorizonSummary]:
    """Measure how many pushes ahead an agent can plan. With `out` it keeps and extends its work.

    >>> horizon(lambda observation: "{}", puzzles=16).summary.horizon.pushes
    1.0
    """
    return wait_for(run_experiment(horizon_job(options), player_of(agent, options.label)))


@_taking(HorizonOptions)
async def horizon_async(agent: Agent, options: HorizonOptions) -> Evaluation[HorizonSummary]:
    """`horizon`, for async code."""
    return await run_experiment(horizon_job(options), player_of(agent, options.label))


@_taking(SkillsOptions)
def skills(agent: Agent, options: SkillsOptions) -> Evaluation[SkillsSummary]:
    """Ask an agent to read boards, follow moves on them, and judge them.

    >>> skills("optimal", puzzles=2).summary.skills["judge"].mean
    1.0
    """
    return wait_for(run_experiment(skills_job(options), player_of(agent, options.label)))


@_taking(SkillsOptions)
async def skills_async(agent: Agent, options: SkillsOptions) -> Evaluation[SkillsSummary]:
    """`skills`, for async code."""
    return await run_experiment(skills_job(options), player_of(agent, options.label))
