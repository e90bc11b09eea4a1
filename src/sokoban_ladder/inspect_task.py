"""The ladder and the exam as Inspect tasks: `inspect eval sokoban_ladder/ladder --model …`."""

from contextlib import nullcontext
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
from sokoban_ladder.common.seeds import parse_numbers
from sokoban_ladder.game.config import Player
from sokoban_ladder.models.adapters.base import Completion
from sokoban_ladder.models.exchange import Answer, Image, NoAnswerError, Request
from sokoban_ladder.models.repeats import with_repeats
from sokoban_ladder.models.stops import broke_off, miss_of
from sokoban_ladder.models.usage import Usage
from sokoban_ladder.options import ExamOptions, LadderOptions
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt, read_strategy
from sokoban_ladder.policies.questions import PlanQuestion, Question
from sokoban_ladder.runner import play_episode

_PUSHES = ("best", "slow", "fatal", "bestByChance", "safeByChance")


@task
def ladder(
    seeds: str | int | list[Any] = "0..9",
    variant: str = "ladder",
    prompt: str | list[str] | None = None,
    prompt_file: str | None = None,
    board: str = "game",
    reply: str = "plan",
    hide: str | list[str] = "",
) -> Task:
    """One sample for each seed."""
    from sokoban_ladder.ladder import Ladder  # late, as in `play_ladder`

    choice = _choice(variant, board, reply, hide)
    Ladder.chosen(LadderOptions(**choice))
    samples = [
        Sample(f"The ladder of seed {seed}", id=f"seed-{seed}", metadata={"seed": str(seed)})
        for seed in parse_numbers(_as_typed(seeds), "seeds")
    ]
    playing = play_ladder(choice, _strategy(prompt, prompt_file))
    return Task(samples, solver=playing, scorer=ladder_score())


@task
def exam(
    puzzles: int = 300,
    seed: int = 0,
    variant: str = "ladder",
    prompt: str | list[str] | None = None,
    prompt_file: str | None = None,
    board: str = "game",
    reply: str = "plan",
    hide: str | list[str] = "",
) -> Task:
    """One sample for each puzzle."""
    choices = _choice(variant, board, reply, hide) | {"puzzles": puzzles, "seed": seed}
    samples = [Sample(f"The exam's {key}", id=key) for key in _exam_tasks(choices)]
    playing = play_puzzle(choices, _strategy(prompt, prompt_file))
    return Task(samples, solver=playing, scorer=exam_points())


def _choice(variant: str, board: str, reply: str, hide: object) -> dict[str, Any]:
    return {"variant": variant, "board": board, "reply": reply, "hide": _as_typed(hide)}


def _exam_tasks(choice: dict[str, Any]) -> dict[str, Any]:
    from sokoban_ladder.tasks.exam import EXAM

    return {it.key: it for it in EXAM.select(ExamOptions(**choice)).tasks(lambda _: None)}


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


def _policy(state: TaskState, strategy: str, question: Question[Any, Any]) -> ModelPolicy[Any, Any]:
    return ModelPolicy(_InspectModel(state), question, Prompt.of(question, strategy))


@solver
def play_puzzle(choice: dict[str, Any], strategy: str) -> Solver:
    tasks = _exam_tasks(choice)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        player = Player(label=str(state.model), kind="llm")
        judge = await tasks[str(state.sample_id)].play(
            player, lambda question: nullcontext(_policy(state, strategy, question))
        )
        state.store.set("analysis", judge(Usage()).record.analysis.as_dict())
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def exam_points() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if (analysis := state.store.get("analysis")) is None:
            return Score.unscored(explanation="One of Inspect's limits stopped the puzzle.")
        mistakes = ", ".join(it["title"] for it in analysis["diagnosis"])
        return Score(
            value=analysis["points"], explanation=mistakes, metadata={"most": analysis["most"]}
        )

    return score


@solver
def play_ladder(choice: dict[str, Any], strategy: str) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Inspect imports this module for every task that it runs, so Numba is loaded late.
        from sokoban_ladder.analysis.review import review_episode
        from sokoban_ladder.analysis.summary import summarize
        from sokoban_ladder.ladder import new_episode
        from sokoban_ladder.replay.format import record

        episode = new_episode(
            int(state.metadata["seed"]), label=str(state.model), kind="llm", **choice
        )
        policy = _policy(state, strategy, PlanQuestion(episode.config))
        if error := await play_episode(episode, policy):
            raise error
        state.store.set("replay", record(episode).as_dict())
        state.store.set("analysis", summarize(review_episode(episode)).as_dict())
        return state

    return solve


@metric(scores="unreduced")  # a reduced score keeps the metadata of its first epoch alone
def push_shares() -> Metric:
    """Shares of all the judged pushes, as `sokoban eval` gives them."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        best, slow, fatal, best_by_chance, safe_by_chance = (
            sum((it.score.metadata or {}).get(name, 0) for it in scores) for name in _PUSHES
        )
        judged = best + slow + fatal or nan
        return {
            "best_pushes": best / judged,
            "best_by_chance": best_by_chance / judged,
            "safe_pushes": (best + slow) / judged,
            "safe_by_chance": safe_by_chance / judged,
        }

    return compute


@scorer(metrics=[mean(), stderr(), push_shares()])
def ladder_score() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        analysis = state.store.get("analysis")
        if analysis is None:
            return Score.unscored(explanation="One of Inspect's limits stopped the episode.")
        levels = analysis["levels"]
        return Score(
            value=analysis["score"],
            explanation=", ".join(level["cause"] or "solved" for level in levels),
            metadata={name: sum(level[name] for level in levels) for name in _PUSHES}
            | {"perfectScore": analysis["perfectScore"]},
        )

    return score
