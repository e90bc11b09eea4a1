"""Our tasks in Inspect, which asks a provider on loopback."""

import json
import os
from unittest.mock import patch

import inspect_ai
import pytest
from inspect_ai.model import get_model

from sokoban_ladder import ModelSpec, exam, horizon, solve
from tests.support.inspect_logs import MODEL, logged, variables
from tests.support.provider import Reply, counting, like_pusher


def inspect_eval(provider, name, arguments, **options):
    with patch.dict(os.environ, variables(provider)):
        model = get_model(MODEL, memoize=False)  # each test's provider has another address
        task = f"sokoban_ladder/{name}"
        inspect_ai.eval(
            task, model, task_args=arguments, log_format="json", display="none", **options
        )
    return logged(name)


def test_inspect_counts_the_pushes_of_every_epoch(provider):
    def worse_the_second_time(call):
        seen = call.observation
        if sum(it.observation["turn"] == 1 for it in provider.calls) == 1:
            return like_pusher(call)
        pushes = [{"do": "push", **it} for it in seen["pushes_available"][:1]]
        return Reply(json.dumps({"actions": pushes}))

    provider.script = worse_the_second_time
    metrics, epochs = inspect_eval(provider, "ladder", {"seeds": 42}, epochs=2, max_samples=1)
    best = [it["metadata"]["best"] for it in epochs]
    judged = [sum(it["metadata"][name] for name in ("best", "slow", "fatal")) for it in epochs]
    assert best[0] / judged[0] > metrics["best_pushes"] == sum(best) / sum(judged)
    assert metrics["mean"] == sum(it["value"] for it in epochs) / 2


def test_inspects_exam_asks_and_scores_as_ours_in_any_form(provider):
    model = ModelSpec("openai/fake", base_url=provider.url)
    choice = {"puzzles": 6, "variant": "easy", "board": "image", "reply": "moves"}
    provider.script = lambda _: Reply("<answer>UULLDDDRRRUU</answer>")
    ours = exam(model, **choice).summary.points.mean
    metrics, _ = inspect_eval(provider, "exam", choice)
    images = [it.messages[0]["content"][0]["image_url"]["url"] for it in provider.calls]
    assert metrics["mean"] == pytest.approx(ours) and sorted(images[:6]) == sorted(images[6:])


@pytest.mark.parametrize(("name", "figure"), [("horizon", "solved"), ("skills", "right_answers")])
def test_inspect_has_the_horizon_and_the_skills(provider, name, figure):
    def script(call):
        if name == "skills":
            return Reply('{"player": [0, 0], "boxes": [], "targets": [], "winnable": true}')
        moves, pushes, _ = solve(call.observation["board"])
        return Reply(moves if pushes < 6 else "U")

    provider.script = script
    metrics, scores = inspect_eval(provider, name, {"puzzles": 8})
    assert metrics["mean"] == pytest.approx(metrics[figure]) and 0 < metrics["mean"] < 1
    assert len(scores) == (8 if name == "horizon" else 24)
    assert name == "skills" or 3 < metrics["horizon"] < 12


def test_inspects_horizon_has_our_figures_for_tokens(provider):
    def script(call):
        moves, pushes, _ = solve(call.observation["board"])
        return Reply(moves, usage=counting(200 * pushes))

    provider.script = script
    ours = horizon(ModelSpec("openai/fake", base_url=provider.url), puzzles=8).summary
    metrics, _ = inspect_eval(provider, "horizon", {"puzzles": 8})
    assert metrics["tokens_needed"] == ours.tokens_needed.mean
    for budget in ours.horizon_by_tokens:
        assert metrics[f"horizon_within_{budget.tokens}_tokens"] == budget.pushes


@pytest.mark.parametrize(("chosen", "sent"), [(None, 64_000), (700, 700)])
def test_claude_has_the_same_limit_through_inspect(provider, chosen, sent):
    environment = variables(provider) | {
        "ANTHROPIC_BASE_URL": provider.url,
        "ANTHROPIC_API_KEY": "x",
    }
    with patch.dict(os.environ, environment):
        inspect_ai.eval(
            "sokoban_ladder/exam",
            get_model("anthropic/claude-haiku-4-5", memoize=False),
            task_args={"puzzles": 1},
            display="none",
            max_tokens=chosen,
        )
    assert provider.calls[0].body["max_tokens"] == sent


def test_an_answer_that_outgrew_ollamas_context_is_an_error_in_inspect_too(provider):
    provider.script = lambda _: Reply("U", usage=counting(4000, taken=2000))
    provider.running = [{"name": "fake:latest", "context_length": 4096}]
    with patch.dict(os.environ, variables(provider)):
        model = get_model(MODEL, memoize=False)
        (log,) = inspect_ai.eval(
            "sokoban_ladder/horizon", model, task_args={"puzzles": 1}, display="none"
        )
    assert log.status == "error" and "OLLAMA_CONTEXT_LENGTH" in log.error.message
