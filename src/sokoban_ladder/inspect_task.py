"""Our tasks as Inspect's: `inspect eval sokoban_ladder/ladder --model …`."""

import json
import re
from dataclasses import fields
from functools import partial
from math import nan
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    ModelOutput,
    get_model,
)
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

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import expanded
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.adapters.base import Completion
from sokoban_ladder.models.exchange import Answer, Image, NoAnswerError, Request
from sokoban_ladder.models.repeats import with_repeats
from sokoban_ladder.models.stops import broke_off, miss_of
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt, read_strategy

_ARGUMENTS = {"seeds", "puzzles", "seed", "variant", "board", "reply", "hide", "attempts", "levels"}


@task
def ladder(seeds: str | int | list[Any] = "0..9", **arguments: Any) -> Task:
    """One sample for each seed."""
    return _as_inspects("episodes", "ladder_score", arguments | {"seeds": _as_typed(seeds)})


@task
def exam(**arguments: Any) -> Task:
    """One sample for each puzzle."""
    return _as_inspects("exam", "exam_points", arguments)


@task
def horizon(**arguments: Any) -> Task:
    """One sample for each puzzle."""
    return _as_inspects("horizon", "horizon_solved", arguments)


@task
def skills(**arguments: Any) -> Task:
    """One sample for each question."""
    return _as_inspects("skills", "skills_right", arguments)


def _as_inspects(name: str, score_name: str, arguments: dict[str, Any]) -> Task:
    # Inspect imports this module for every task that it runs, so Numba is loaded late.
    from sokoban_ladder.reports.tables import cells_of
    from sokoban_ladder.tasks.registry import TASKS

    ours = TASKS[name]
    strategy = _strategy(arguments.pop("prompt", None), arguments.pop("prompt_file", None))
    known = {field.name for field in fields(ours.options)} & _ARGUMENTS
    if unknown := arguments.keys() - known:
        raise InputError(
            f"{name} takes prompt, prompt_file, {', '.join(sorted(known))}; not {min(unknown)}"
        )
    samples = {sample.key: sample for sample in ours.samples(ours.options(**arguments)).samples}

    @solver(name=f"play_{name}")
    def play() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            sample = samples[str(state.sample_id)]
            policy = ModelPolicy(
                _InspectModel(state), sample.question, Prompt.of(sample.question, strategy)
            )
            await ours.until_made(sample)
            facts = await ours.play(sample, PlayerInfo(label=str(state.model), kind="llm"), policy)
            record = ours.scorer.judged(facts | {"usage": Usage()})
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
            record = ours.scorer.model_validate(stored)
            cells = cells_of(row := record.row())
            return Score(
                value=int(ours.ranking.value(row)),
                explanation=", ".join(record.remarks),
                metadata={key: cell for key, cell in cells.items() if isinstance(cell, int | float)}
                | {"record": stored},
            )

        return score

    return Task([Sample(key, id=key) for key in samples], solver=play(), scorer=scored())


@metric(scores="unreduced")  # a reduced score keeps the metadata of its first epoch alone
def figures(name: str) -> Metric:
    """The figures of our own summary, over every epoch, named after their lines there."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        from sokoban_ladder.tasks.registry import TASKS
        from sokoban_ladder.tasks.results import Result, ResultSet

        ours, stored = TASKS[name], (found.score.metadata or {} for found in scores)
        results = ResultSet(
            Result.of(ours.scorer.model_validate(found["record"])) for found in stored if found
        )
        return {
            re.sub(r"\W+", "_", title.lower()): nan if value is None else value
            for metric in ours.metrics
            for title, value in metric.numbers(results).items()
        }

    return compute


def _strategy(prompt: object, prompt_file: str | None) -> str:
    if isinstance(prompt, dict):
        raise InputError("Inspect read the prompt as YAML; pass it with -T prompt_file=FILE")
    text = None if prompt is None else _as_typed(prompt)
    return read_strategy(text, expanded(prompt_file) if prompt_file else None)


def _as_typed(value: object) -> str:
    """Inspect splits an argument at its commas."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)


class _InspectModel:
    def __init__(self, state: TaskState) -> None:
        self._state = state

    async def ask(self, request: Request) -> Answer:
        return await with_repeats(partial(self._ask_once, request))

    async def _ask_once(self, request: Request) -> Answer:
        messages: list[ChatMessage] = [ChatMessageSystem(content=request.system)]
        for message in request.messages:
            kind = ChatMessageUser if message.role == "user" else ChatMessageAssistant
            images: list[Content] = [
                ContentImage(image=it.url) for it in message.parts if isinstance(it, Image)
            ]
            content = [*images, ContentText(text=message.text)]
            messages.append(kind(content=content if images else message.text))
        output = self._state.output = await get_model().generate(messages)
        if output.empty:
            raise NoAnswerError("no choices")
        self._state.messages = [*messages, output.message]
        completion = Completion(output.completion, stop_reason=_stop_reason(output))
        if how := broke_off(completion, request):
            raise NoAnswerError(how)
        return Answer(text=completion.text, miss=miss_of(completion))


def _stop_reason(output: ModelOutput) -> str:
    """Why an answer ended. A local model may not say, and its count of tokens must then tell."""
    # An `unknown` that a provider has set stands for a server's own word, which may be "error".
    if "stop_reason" in output.choices[0].model_fields_set or not output.usage:
        return output.stop_reason
    call = next(event for event in reversed(transcript().events) if isinstance(event, ModelEvent))
    limit = call.config.max_tokens
    return "max_tokens" if limit and output.usage.output_tokens >= limit else "stop"
