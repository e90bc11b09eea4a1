"""Inspect's own command, which must find our tasks by their entry point."""

import json

import pytest

from tests.support.inspect_logs import MODEL, logged, variables
from tests.support.processes import sokoban
from tests.support.provider import Reply, like_pusher


def test_inspect_scores_the_same_as_run(provider):
    pytest.importorskip("inspect_ai")

    def flaky(call):
        turn, is_retry = call.observation["turn"], len(call.body["messages"]) > 2
        if turn == 2 or (turn % 5 == 0 and not is_retry):
            return Reply("Let me think.") if turn % 2 else Reply('{"actions": []}', stop="length")
        return like_pusher(call)

    provider.script = flaky
    limit = "--max-tokens", 500
    sokoban(
        "run",
        "--seed",
        42,
        *provider.flags(),
        "--prompt",
        "plan, then push",
        *limit,
        "--out",
        "out",
    )
    analysis = json.loads(sokoban("analyze", "out/replay.json", "--json").out)
    ours = [call.body["messages"] for call in provider.calls]
    provider.calls.clear()

    task = "eval", "sokoban_ladder/ladder", "-T", "seeds=42", "-T", "prompt=plan, then push"
    sokoban(
        *task,
        *limit,
        "--model",
        MODEL,
        "--log-format",
        "json",
        program="inspect",
        env=variables(provider),
    )
    metrics, _ = logged("ladder")
    assert metrics["mean"] == analysis["score"]
    assert metrics["best_pushes"] == pytest.approx(analysis["bestShare"])
    assert [call.body["messages"] for call in provider.calls] == ours
