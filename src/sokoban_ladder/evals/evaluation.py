"""Evaluate an agent: play what its folder lacks, and write the tables, summary and report."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

from sokoban_ladder.common.blocking import wait_for
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole
from sokoban_ladder.common.progress import progress
from sokoban_ladder.evals.figures import Figures, figures_of
from sokoban_ladder.evals.folder import Folder
from sokoban_ladder.evals.metrics import SCORE
from sokoban_ladder.evals.playing import Sitting, Throttle
from sokoban_ladder.evals.report import write_report
from sokoban_ladder.evals.settings import Settings
from sokoban_ladder.evals.spending import Forecast, forecast, tokens_spent
from sokoban_ladder.evals.tables import write_tables
from sokoban_ladder.evals.tasks import Task, tasks_of
from sokoban_ladder.ladder import Ladder, LadderChoice
from sokoban_ladder.policies.agents import Agent, entrant_of
from sokoban_ladder.policies.base import Entrant
from sokoban_ladder.policies.model.budget import TokenBudget

SUMMARY, REPORT = "summary.json", "report.html"


@dataclass(frozen=True)
class Evaluation:
    """A folder's episodes, also those of earlier calls. `stopped` says why some are missing."""

    summary: Figures = field(repr=False)
    scores: dict[str, int]
    errors: dict[str, str]
    stopped: str | None
    folder: Path | None


class EvalOptions(LadderChoice, total=False):
    """What `evaluate` takes beside its agent."""

    seeds: str | Iterable[int] | None
    out: str | PathLike[str] | None
    label: str | None
    concurrency: int | None
    ray: str | None
    max_total_tokens: int | None
    requests_per_minute: int | None
    on_end: Callable[[Evaluation], None]  # told of the findings, however play ended


def evaluate(agent: Agent, **options: Unpack[EvalOptions]) -> Evaluation:
    """Play many episodes, and with `out` keep them and go on from them. It works in a notebook.

    >>> evaluate("pusher", seeds=[1, 42]).scores
    {'seed-1': 1150149, 'seed-42': 2170275}
    """
    return wait_for(evaluate_async(agent, **options))


async def evaluate_async(agent: Agent, **options: Unpack[EvalOptions]) -> Evaluation:
    """`evaluate`, for async code."""
    entrant, tasks, settings = _prepare(agent, options)
    given: dict[str, Any] = dict(options)
    throttle = Throttle(**{name: given.get(name) for name in Throttle._fields})
    throttle.check(entrant)
    out = options.get("out")
    with nullcontext(out) if out is not None else TemporaryDirectory() as path:
        folder = Folder(Path(path))
        with folder.claimed(settings, tasks):
            budget = TokenBudget(
                tokens_spent(folder), throttle.max_total_tokens, throttle.requests_per_minute
            )
            try:
                if left := folder.missing(tasks):
                    with progress("Episodes", len(left)) as advance:
                        await Sitting(folder, entrant, budget, advance).play(left, throttle)
            except InputError:
                raise
            except BaseException:
                _conclude(folder, tasks, budget, options)
                raise
            return _conclude(folder, tasks, budget, options)


def forecast_of(agent: Agent, **options: Unpack[EvalOptions]) -> Forecast:
    """What `evaluate` would still have to spend. Nothing is sent or written."""
    entrant, tasks, settings = _prepare(agent, options)
    folder = Folder(Path(options["out"] or ""))
    folder.check(settings, tasks)
    return forecast(entrant, folder.missing(tasks), folder)


def _prepare(agent: Agent, options: EvalOptions) -> tuple[Entrant, list[Task], Settings]:
    ladder, entrant = Ladder.chosen(options, EvalOptions), entrant_of(agent, options.get("label"))
    tasks = tasks_of(ladder, options.get("seeds"))
    return entrant, tasks, Settings.of(entrant, tasks[0].config)


def _conclude(
    folder: Folder, tasks: Sequence[Task], budget: TokenBudget, options: EvalOptions
) -> Evaluation:
    sample = folder.sample
    known = {*sample.keys, *sample.errors}
    unfinished = sum(task.key not in known for task in tasks)
    figures = figures_of(folder.settings(), sample, unfinished)
    write_tables(folder)
    write_report(folder.path / REPORT, folder, figures)
    write_whole(folder.path / SUMMARY, figures.model_dump_json(indent=2) + "\n", replace=True)
    evaluation = Evaluation(
        figures,
        dict(zip(sample.keys, map(int, sample[SCORE].counts), strict=True)),
        sample.errors,
        budget.closed_because if folder.missing(tasks) else None,
        None if options.get("out") is None else folder.path,
    )
    if on_end := options.get("on_end"):
        on_end(evaluation)
    return evaluation
