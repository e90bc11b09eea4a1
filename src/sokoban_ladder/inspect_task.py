"""This module offers our tasks to Inspect: `inspect eval sokoban_ladder/ladder --model …`."""

import json
import re
from contextlib import closing
from dataclasses import fields
from functools import partial
from math import nan
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    mean,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver

from sokoban_ladder.common.blocking import Worker
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.inspect_model import InspectModel, default_config, with_wrappers
from sokoban_ladder.options import OPTIONS_BY_TASK
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt, read_strategy

_ARGUMENTS = {"seeds", "puzzles", "seed", "variant", "board", "reply", "hide", "attempts", "levels"}


@task
def ladder(seeds: str | int | list[Any] = "0..9", **arguments: Any) -> Task:
    """Return the Inspect AI task in which a model plays a whole Sokoban episode for each seed."""
    return _inspect_task("episodes", "ladder_score", arguments | {"seeds": _rejoined(seeds)})


@task
def exam(**arguments: Any) -> Task:
    """Return the Inspect task that grades a model's first turn on each puzzle."""
    return _inspect_task("exam", "exam_points", arguments)


@task
def horizon(**arguments: Any) -> Task:
    """Return the Inspect task that asks for a whole solution to each puzzle."""
    return _inspect_task("horizon", "horizon_solved", arguments)


@task
def skills(**arguments: Any) -> Task:
    """Return the Inspect task that tests a model on three basic skills with Sokoban boards.

    The skills are reading a board, following moves on it, and judging whether it can be won.
    """
    return _inspect_task("skills", "skills_right", arguments)


def _inspect_task(name: str, score_name: str, arguments: dict[str, Any]) -> Task:
    """Return the benchmark task called `name`, such as "exam", as a task for Inspect AI.

    `score_name` is the name to give its scorer. `arguments` are the options that the user gave with
    Inspect's -T flag.
    """
    # Inspect imports this module for every task that it runs, so Numba is loaded late.
    from sokoban_ladder.checked_options import task_job
    from sokoban_ladder.reports.tables import cells_of

    options_type = OPTIONS_BY_TASK[name]
    strategy = _strategy(arguments.pop("prompt", None), arguments.pop("prompt_file", None))
    known = {field.name for field in fields(options_type)} & _ARGUMENTS
    if unknown := arguments.keys() - known:
        raise InputError(
            f"{name} takes prompt, prompt_file, {', '.join(sorted(known))}; not {min(unknown)}"
        )
    job = task_job(options_type(**arguments))
    our_task = job.task
    samples = {str(sample.id): sample for sample in job.sample_set().samples}

    @solver(name=f"play_{name}")
    def play() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            sample = samples[str(state.sample_id)]
            model = InspectModel(state)
            prompt = Prompt.of(sample.question, strategy)
            policy = ModelPolicy(with_wrappers(model), sample.question, prompt)
            await our_task.until_made(sample)
            player = PlayerInfo(label=str(state.model), kind="llm")
            facts = await our_task.facts_of(sample, player, policy)
            facts |= {"usage": model.usage}
            with closing(Worker()) as grader:  # a search must not hold up the other samples
                record = await grader.call(partial(our_task.scorer.from_facts, facts))
            state.store.set("analysis", record.as_dict().get("analysis"))
            state.store.set("record", record.as_dict())
            if replay := record.files.get("replay.json"):
                state.store.set("replay", json.loads(replay))
            return state

        return solve

    @scorer(metrics=[mean(), stderr(), figures(name)], name=score_name)
    def scored() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            if (stored := state.store.get("record")) is None:
                return Score.unscored(explanation="One of Inspect's limits stopped the sample.")
            record = our_task.scorer.model_validate(stored)
            row = record.row()
            numbers = {
                column: cell
                for column, cell in cells_of(row).items()
                if isinstance(cell, int | float)
            }
            return Score(
                value=int(our_task.ranking.value(row)),
                explanation=", ".join(record.remarks),
                metadata=numbers | {"record": stored},
            )

        return score

    dataset = [Sample(input=sample_id, id=sample_id) for sample_id in samples]
    return Task(dataset, solver=play(), scorer=scored(), config=default_config())


@metric(scores="unreduced")  # a reduced score keeps the metadata of its first epoch alone
def figures(name: str) -> Metric:
    """Return an Inspect metric that computes this benchmark's own statistics for the task `name`.

    They are the numbers that the `sokoban` command prints, each keyed by its title in snake case.
    If Inspect runs an episode or puzzle several times (its `epochs` option), every repeat counts.
    """

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        from sokoban_ladder.tasks.registry import TASKS
        from sokoban_ladder.tasks.result_set import Result, ResultSet

        our_task = TASKS[name]
        records = (
            our_task.scorer.model_validate(sample.score.metadata["record"])
            for sample in scores
            if sample.score.metadata
        )
        results = ResultSet(Result.of(record) for record in records)
        return {
            re.sub(r"\W+", "_", title.lower()): nan if value is None else value
            for metric in our_task.metrics
            for title, value in metric.numbers(results).items()
        }

    return compute


def _strategy(prompt: object, prompt_file: str | None) -> str:
    """Return the text that the user adds to the model's prompt, or "" if there is none.

    It comes from Inspect's command-line option `-T prompt` or `-T prompt_file`.
    """
    if isinstance(prompt, dict):
        raise InputError("Inspect read the prompt as YAML; pass it with -T prompt_file=FILE")
    text = None if prompt is None else _rejoined(prompt)
    return read_strategy(text, expand_home(prompt_file) if prompt_file else None)


def _rejoined(value: object) -> str:
    """Return an argument as the user typed it, before Inspect split it at its commas."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
