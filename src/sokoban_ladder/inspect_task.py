"""The ladder as an Inspect task: `inspect eval sokoban_ladder/ladder --model …`."""

from functools import partial
from math import nan
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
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
from sokoban_ladder.common.seeds import parse_numbers
from sokoban_ladder.game.config import variant_tiers
from sokoban_ladder.models.adapters.base import Completion
from sokoban_ladder.models.exchange import Answer, NoAnswerError, Request
from sokoban_ladder.models.repeats import with_repeats
from sokoban_ladder.models.stops import broke_off, miss_of
from sokoban_ladder.policies.model.policy import ModelPolicy
from sokoban_ladder.policies.model.prompt import Prompt, read_strategy
from sokoban_ladder.policies.questions import PlanQuestion
from sokoban_ladder.runner import play_episode

_PUSHES = ("best", "slow", "fatal", "bestByChance", "safeByChance")


@task
def ladder(
    seeds: str | int | list[Any] = "0..9",
    variant: str = "ladder",
    prompt: str | list[str] | None = None,
    prompt_file: str | None = None,
) -> Task:
    """One sample for each seed."""
    variant_tiers(variant)
    if isinstance(prompt, dict):
        raise InputError("Inspect read the prompt as YAML; pass it with -T prompt_file=FILE")
    text = None if prompt is None else _as_typed(prompt)
    strategy = read_strategy(text, Path(prompt_file) if prompt_file else None)
    samples = [
        Sample(f"The ladder of seed {seed}", id=f"seed-{seed}", metadata={"seed": str(seed)})
        for seed in parse_numbers(_as_typed(seeds), "seeds")
    ]
    return Task(samples, solver=play_ladder(variant, strategy), scorer=ladder_score())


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
            messages.append(kind(content=message.text))
        output = self._state.output = await get_model().generate(messages)
        if output.empty:
            raise NoAnswerError("no choices")
        self._state.messages = [*messages, output.message]
        completion = Completion(output.completion, stop_reason=output.stop_reason)
        if how := broke_off(completion, request):
            raise NoAnswerError(how)
        return Answer(text=completion.text, miss=miss_of(completion))


@solver
def play_ladder(variant: str, strategy: str) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Inspect imports this module for every task that it runs, so Numba is loaded late.
        from sokoban_ladder.analysis.review import review_episode
        from sokoban_ladder.analysis.summary import summarize
        from sokoban_ladder.ladder import new_episode
        from sokoban_ladder.replay.format import record

        episode = new_episode(
            int(state.metadata["seed"]), variant, label=str(state.model), kind="llm"
        )
        question = PlanQuestion(episode.config)
        policy = ModelPolicy(_InspectModel(state), question, Prompt.of(question, strategy))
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
