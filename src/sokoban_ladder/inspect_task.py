"""This module offers our tasks to Inspect: `inspect eval sokoban_ladder/ladder --model …`."""

import json
import re
from dataclasses import dataclass, fields
from math import nan
from typing import Any

import httpx2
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
    GenerateConfig,
    Model,
    ModelName,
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
from sokoban_ladder.common.files import expand_home
from sokoban_ladder.common.text import in_flags
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.models.adapters.adapter import Completion, Counts
from sokoban_ladder.models.adapters.claude import claude_named, is_claude
from sokoban_ladder.models.exchange import Answer, Image, Model as OurModel, NoAnswerError, Request
from sokoban_ladder.models.ollama import ContextChecked
from sokoban_ladder.models.resending import Resending
from sokoban_ladder.models.stops import how_it_broke_off, miss_of
from sokoban_ladder.models.token_limits import cure_for, marked_if_cut_off, what_happened
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import OPTIONS_BY_TASK
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt, read_strategy

_MAY_BE_OLLAMA = ("ollama", "openai", "openai-api", "anthropic")  # of Inspect's providers
_PROBE_SECONDS = 3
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
            model = _InspectModel(state)
            prompt = Prompt.of(sample.question, strategy)
            policy = ModelPolicy(_with_wrappers(model), sample.question, prompt)
            await our_task.until_made(sample)
            player = PlayerInfo(label=str(state.model), kind="llm")
            facts = await our_task.facts_of(sample, player, policy)
            record = our_task.scorer.from_facts(facts | {"usage": model.usage})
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
    return Task(dataset, solver=play(), scorer=scored(), config=_default_config())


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


class _InspectModel:
    """An `_InspectModel` sends this benchmark's requests to the model that Inspect is evaluating.

    `usage` adds up the tokens and dollars of the answers.
    """

    def __init__(self, state: TaskState) -> None:
        self._state = state
        self.usage = Usage()

    async def ask(self, request: Request) -> Answer:
        messages = _messages_of(request)
        output = await get_model().generate(messages)
        self._state.output = output
        if output.empty:
            raise NoAnswerError("no choices")
        self._state.messages = [*messages, output.message]
        call = next(
            event for event in reversed(transcript().events) if isinstance(event, ModelEvent)
        )
        completion = Completion(
            text=output.completion,
            stop_reason=_stop_reason(output, call.config),
            counts=_counts_of(output),
        )
        answer = completion.answer(
            miss=miss_of(completion),
            unreported=output.usage is None,
            estimated=output.usage is None,
            latency_ms=round(1000 * (output.time or 0)),
        )
        answer = marked_if_cut_off(answer, _fair_limit(call.config))
        failure = how_it_broke_off(completion, request)
        self.usage = Usage.total([self.usage, Usage.of(answer, wasted=bool(failure))])
        if failure:
            raise NoAnswerError(failure)
        return answer


@dataclass(frozen=True)
class _FairlyLimited:
    """This model wrapper raises InputError if an answer hit a token limit that the user never set.

    The evaluation framework, Inspect AI, then records an error for that episode or puzzle. This
    saves the model from a low score for an answer that was cut off.
    """

    model: OurModel

    async def ask(self, request: Request) -> Answer:
        answer = await self.model.ask(request)
        if answer.is_cut_by_server:
            raise InputError(in_flags(f"Not scored: {what_happened(answer)}. {cure_for(answer)}"))
        return answer


def _with_wrappers(model: _InspectModel) -> OurModel:
    """Return `model` wrapped so that its server's faults do not count as bad answers.

    If a request fails at the provider, the wrapper sends it again. If the server cuts an answer off
    at a limit of its own, such as Ollama's context size, the wrapper raises InputError.
    """
    active = get_model()
    name = ModelName(active)
    checked: OurModel = model
    if name.api in _MAY_BE_OLLAMA and active.api.base_url:
        # An `openai-api` model's name starts with that of its service.
        served_name = name.name.partition("/")[2] if name.api == "openai-api" else name.name
        checked = ContextChecked(
            model, name=served_name, base_url=active.api.base_url, get=_get_json
        )
    return Resending(_FairlyLimited(checked))


async def _get_json(address: str) -> Any:
    """Return the JSON at an address, or None. Raises OSError if there is no response."""
    try:
        async with httpx2.AsyncClient(timeout=_PROBE_SECONDS, trust_env=False) as client:
            return (await client.get(address)).json()
    except httpx2.HTTPError as error:
        raise OSError(str(error)) from None
    except ValueError:
        return None


def _messages_of(request: Request) -> list[ChatMessage]:
    """Return a request's system prompt and messages as Inspect's chat messages."""
    messages: list[ChatMessage] = [ChatMessageSystem(content=request.system)]
    for message in request.messages:
        message_type = ChatMessageUser if message.role == "user" else ChatMessageAssistant
        images: list[Content] = [
            ContentImage(image=part.url) for part in message.parts if isinstance(part, Image)
        ]
        content = [*images, ContentText(text=message.text)]
        messages.append(message_type(content=content if images else message.text))
    return messages


def _counts_of(output: ModelOutput) -> Counts:
    """Return the tokens and dollars that Inspect reports for an output."""
    if not (usage := output.usage):
        return Counts()
    cache_read = usage.input_tokens_cache_read or 0
    cache_write = usage.input_tokens_cache_write or 0
    input_tokens = usage.input_tokens + cache_read + cache_write
    return Counts(
        input=input_tokens,
        output=max(usage.output_tokens, usage.total_tokens - input_tokens),
        thinking=usage.reasoning_tokens,
        cache_read=cache_read,
        cache_write=cache_write,
        dollars=usage.total_cost,
    )


def _stop_reason(output: ModelOutput, config: GenerateConfig) -> str:
    """Return why the model stopped writing `output`, such as "stop" or "max_tokens".

    A local model may give no reason. The reason is then "max_tokens" if the output has as many
    tokens as `config` allows, and otherwise "stop".
    """
    # An `unknown` that a provider has set stands for a server's own word, which may be "error".
    if "stop_reason" in output.choices[0].model_fields_set or not output.usage:
        return output.stop_reason
    limit = config.max_tokens
    return "max_tokens" if limit and output.usage.output_tokens >= limit else "stop"


def _claudes_maximum(model: Model) -> int | None:
    """Return the most tokens that a Claude model can write, or None for any other model."""
    return claude_named(model.name).max_tokens if is_claude(model.name) else None


def _default_config() -> GenerateConfig:
    """Return the generation settings for an Inspect task, which set only the output token limit.

    A limit that the user set is kept. Otherwise a Claude model gets the most tokens that it can
    write, instead of Inspect's default.
    """
    try:
        model = get_model()
    except ValueError:  # the task is being made before its model is chosen
        return GenerateConfig()
    return GenerateConfig(max_tokens=model.config.max_tokens or _claudes_maximum(model))


def _fair_limit(config: GenerateConfig) -> int | None:
    """Return the output token limit in `config` if it is fair to the model, or else None.

    An answer that is cut off at a fair limit counts against the model. A limit is fair if the user
    chose it, or if it is the most that the model can write. A lower default, set by the Inspect AI
    framework, is not fair.
    """
    model = get_model()
    without_limit = config.model_copy(update={"max_tokens": None})
    default = model.api.max_tokens_for_config(without_limit) or model.api.max_tokens()
    is_fair = (
        model.config.max_tokens
        or default != config.max_tokens
        or default == _claudes_maximum(model)
    )
    return config.max_tokens if is_fair else None
