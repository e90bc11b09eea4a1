"""What only a real process shows of dataset/test_training.py."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, exam, solve
from tests.support.data import read_json
from tests.support.processes import finish, sokoban, start
from tests.support.provider import Reply, like_pusher


def test_inspect_scores_the_same_as_run(provider):
    pytest.importorskip("inspect_ai")

    def flaky(call):
        turn, is_retry = call.observation["turn"], len(call.body["messages"]) > 2
        if turn == 2 or (turn % 5 == 0 and not is_retry):
            return Reply("Let me think.") if turn % 2 else Reply('{"actions": []}', stop="length")
        return like_pusher(call)

    provider.script = flaky
    sokoban("run", "--seed", 42, *provider.flags(), "--prompt", "plan, then push", "--out", "out")
    analysis = json.loads(sokoban("analyze", "out/replay.json", "--json").out)
    ours = [call.body["messages"] for call in provider.calls]
    provider.calls.clear()

    metrics, _ = inspect_eval(provider, "-T", "seeds=42", "-T", "prompt=plan, then push")
    assert metrics["mean"] == analysis["score"]
    assert metrics["best_pushes"] == pytest.approx(analysis["bestShare"])
    assert [call.body["messages"] for call in provider.calls] == ours


def test_inspect_counts_the_pushes_of_every_epoch(provider):
    pytest.importorskip("inspect_ai")

    def worse_the_second_time(call):
        seen = call.observation
        if sum(it.observation["turn"] == 1 for it in provider.calls) == 1:
            return like_pusher(call)
        pushes = [{"do": "push", **it} for it in seen["pushes_available"][:1]]
        return Reply(json.dumps({"actions": pushes}))

    provider.script = worse_the_second_time
    metrics, epochs = inspect_eval(provider, "-T", "seeds=42", "--epochs", 2, "--max-samples", 1)
    best = [it["metadata"]["best"] for it in epochs]
    judged = [sum(it["metadata"][name] for name in ("best", "slow", "fatal")) for it in epochs]
    assert best[0] / judged[0] > metrics["best_pushes"] == sum(best) / sum(judged)
    assert metrics["mean"] == sum(it["value"] for it in epochs) / 2


def test_inspects_exam_asks_and_scores_as_ours_in_any_form(provider):
    pytest.importorskip("inspect_ai")
    model = ModelSpec("openai/fake", base_url=provider.url)
    choice = {"puzzles": 6, "variant": "easy", "board": "image", "reply": "moves"}
    provider.script = lambda _: Reply("<answer>UULLDDDRRRUU</answer>")
    ours = exam(model, **choice).summary.points.mean
    flags = [word for name, it in choice.items() for word in ("-T", f"{name}={it}")]
    metrics, _ = inspect_eval(provider, *flags, name="exam")
    images = [it.messages[0]["content"][0]["image_url"]["url"] for it in provider.calls]
    assert metrics["mean"] == pytest.approx(ours) and sorted(images[:6]) == sorted(images[6:])


def inspect_eval(provider, *flags, name="ladder"):
    """The metrics by name, and each sample's score."""
    task = "eval", f"sokoban_ladder/{name}", "--model", "openai-api/local/fake"
    env = {"LOCAL_BASE_URL": provider.url, "LOCAL_API_KEY": "none", "XDG_DATA_HOME": Path.cwd()}
    finish(start(*task, "--log-format", "json", *flags, program="inspect", env=env))
    (log,) = map(read_json, Path("logs").glob(f"*{name}*.json"))
    metrics = {
        name: it["value"]
        for score in log["results"]["scores"]
        for name, it in score["metrics"].items()
    }
    score = {"ladder": "score", "exam": "points", "horizon": "solved", "skills": "right"}[name]
    return metrics, [sample["scores"][f"{name}_{score}"] for sample in log["samples"]]


@pytest.mark.parametrize(("name", "figure"), [("horizon", "solved"), ("skills", "right_answers")])
def test_inspect_has_the_horizon_and_the_skills(provider, name, figure):
    pytest.importorskip("inspect_ai")

    def script(call):
        if name == "skills":
            return Reply('{"player": [0, 0], "boxes": [], "targets": [], "winnable": true}')
        moves, pushes, _ = solve(call.observation["board"])
        return Reply(moves if pushes < 6 else "U")

    provider.script = script
    metrics, scores = inspect_eval(provider, "-T", "puzzles=8", name=name)
    assert metrics["mean"] == pytest.approx(metrics[figure]) and 0 < metrics["mean"] < 1
    assert len(scores) == (8 if name == "horizon" else 24)
    assert name == "skills" or 3 < metrics["horizon"] < 12
