"""This module holds the Python functions that play an agent, such as `run` and `horizon`.

Each takes the options of the matching command as keyword arguments. Given a list of agents, or
of forms of the board or the reply, `evaluate`, `exam`, `horizon` and `skills` play a study.
"""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import (
    Any,
    Concatenate,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

from sokoban_ladder.checked_options import run_job, task_job
from sokoban_ladder.checked_study import study_job, wants_study
from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.measuring import Evaluation, Study, run_experiment, run_study
from sokoban_ladder.options import (
    EvalOptions,
    ExamOptions,
    HorizonOptions,
    RunOptions,
    SkillsOptions,
    TaskOptions,
)
from sokoban_ladder.policies.agents import Agent, player_of
from sokoban_ladder.policies.model.spec import ModelSpec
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
# The agents of a study. The keys of a dict are their labels.
Agents: TypeAlias = list[Any] | tuple[Agent, ...] | dict[str, Any]


class _Measuring(Protocol[P, Figures]):
    """This is the type of `horizon` and its kin, which make a study of a list of agents."""

    @overload
    def __call__(self, agent: Agents, *args: P.args, **kwargs: P.kwargs) -> Study[Figures]: ...
    @overload
    def __call__(self, agent: Agent, *args: P.args, **kwargs: P.kwargs) -> Evaluation[Figures]: ...


class _MeasuringAsync(Protocol[P, Figures]):
    """This is the type of `horizon_async` and its kin."""

    @overload
    async def __call__(
        self, agent: Agents, *args: P.args, **kwargs: P.kwargs
    ) -> Study[Figures]: ...
    @overload
    async def __call__(
        self, agent: Agent, *args: P.args, **kwargs: P.kwargs
    ) -> Evaluation[Figures]: ...


async def _measure(agent: Agent | Agents, options: TaskOptions) -> Evaluation[Any] | Study[Any]:
    """Play one folder, or a study if there are several agents or the options call for one."""
    agents: Iterable[tuple[str | None, Agent]]
    if isinstance(agent, dict):
        agents = agent.items()
    elif isinstance(agent, list | tuple):
        agents = [(options.label, each) for each in agent]
    elif wants_study(options):
        agents = [(options.label, agent)]
    else:
        return await run_experiment(task_job(options), player_of(agent, options.label))
    return await run_study(study_job(options, [player_of(each, label) for label, each in agents]))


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
                of_model = kwargs.keys() & inspect.signature(ModelSpec).parameters.keys()
                hint = f"; give `{min(of_model)}` to a ModelSpec" if of_model else ""
                raise TypeError(f"{function.__name__}(): {error}{hint}") from None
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


def _measuring(
    options_type: Callable[P, Any], _summary: type[Figures]
) -> Callable[[Callable[..., Any]], _Measuring[P, Figures]]:
    """Return `_with_keywords_of(options_type)`, typed for a function that may make a study."""
    return cast(Any, _with_keywords_of(options_type))  # type: ignore[no-any-return]


def _measuring_async(
    options_type: Callable[P, Any], _summary: type[Figures]
) -> Callable[[Callable[..., Any]], _MeasuringAsync[P, Figures]]:
    """Return `_with_keywords_of(options_type)`, typed for a coroutine that may make a study."""
    return cast(Any, _with_keywords_of(options_type))  # type: ignore[no-any-return]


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


@_measuring(EvalOptions, EpisodesSummary)
def evaluate(agent: Agent | Agents, options: EvalOptions) -> Evaluation[Any] | Study[Any]:
    """Play an episode for each seed, or for each level of a file, and return the results.

    With `out`, they are kept in that folder, and a later call plays only what is missing. This
    works in a notebook too.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(_measure(agent, options))


@_measuring_async(EvalOptions, EpisodesSummary)
async def evaluate_async(
    agent: Agent | Agents, options: EvalOptions
) -> Evaluation[Any] | Study[Any]:
    """Play many episodes as `evaluate` does, from async code."""
    return await _measure(agent, options)


@_measuring(ExamOptions, ExamSummary)
def exam(agent: Agent | Agents, options: ExamOptions) -> Evaluation[Any] | Study[Any]:
    """Ask an agent for one turn on each of many generated puzzles, and return the graded results.

    With the option `out`, the results are kept in that folder, and a later call asks only the
    puzzles that are missing.

    >>> exam(lambda observation: "{}", puzzles=3).summary.points.mean
    0.0
    """
    return wait_for(_measure(agent, options))


@_measuring_async(ExamOptions, ExamSummary)
async def exam_async(agent: Agent | Agents, options: ExamOptions) -> Evaluation[Any] | Study[Any]:
    """Grade an agent's first turn on each puzzle as `exam` does, from async code."""
    return await _measure(agent, options)


@_measuring(HorizonOptions, HorizonSummary)
def horizon(agent: Agent | Agents, options: HorizonOptions) -> Evaluation[Any] | Study[Any]:
    """Measure how many pushes ahead an agent can plan, and return the results.

    With `out`, they are kept in that folder, and a later call asks only what is missing.

    >>> horizon(lambda observation: "{}", puzzles=16).summary.horizon.pushes
    1.0
    """
    return wait_for(_measure(agent, options))


@_measuring_async(HorizonOptions, HorizonSummary)
async def horizon_async(
    agent: Agent | Agents, options: HorizonOptions
) -> Evaluation[Any] | Study[Any]:
    """Measure how many pushes ahead an agent can plan as `horizon` does, from async code."""
    return await _measure(agent, options)


@_measuring(SkillsOptions, SkillsSummary)
def skills(agent: Agent | Agents, options: SkillsOptions) -> Evaluation[Any] | Study[Any]:
    """Test an agent on three basic skills with Sokoban boards, and return the results.

    The skills are reading a board, following moves on it, and judging whether it can be won.

    >>> skills("optimal", puzzles=2).summary.skills["judge"].mean
    1.0
    """
    return wait_for(_measure(agent, options))


@_measuring_async(SkillsOptions, SkillsSummary)
async def skills_async(
    agent: Agent | Agents, options: SkillsOptions
) -> Evaluation[Any] | Study[Any]:
    """Test an agent's basic skills with boards as `skills` does, from async code."""
    return await _measure(agent, options)
