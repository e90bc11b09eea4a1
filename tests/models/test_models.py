"""Both real SDKs against a scripted provider on loopback."""

import json
from pathlib import Path

import pytest

from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.model_config import STREAM_FIELDS
from sokoban_ladder.policies.model.spec import ModelSpec
from tests.support.data import json_lines, read_json
from tests.support.model_play import KEY, WIN, each_protocol, play
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, in_order, like_pusher

pytestmark = pytest.mark.usefixtures("no_backoff")
DRAFT = '{"actions": [{"do": "moves", "seq": "RDRUU"}]}'


def everything_written():
    return "".join(it.read_text(encoding="utf-8") for it in Path().rglob("*") if it.is_file())


@each_protocol
def test_a_whole_run(provider, protocol):
    provider.script = lambda call: like_pusher(call, say="[bold]hi\x1b[2J :smile:")
    flags = "--seed", 42, "--model", f"{protocol}/a/b", "--prompt", "my secret plan"
    maker = protocol.partition("-")[0].upper()
    env = {f"{maker}_API_KEY": KEY, f"{maker}_BASE_URL": provider.url}
    run = sokoban("run", *flags, "--out", "out", env=env)
    results = read_json(Path("out/results.json"))
    assert (results["scores"], results["llmTurns"], results["policyKinds"]) == (
        [2_170_275],
        25,
        ["llm"],
    )
    assert "[bold]hi\ufffd[2J :smile:" in run.out

    first = provider.calls[0]
    assert first.body == json.loads(sokoban("prompt", *flags, "--json").out)
    assert first.body["model"] == "a/b" and first.messages[-1]["role"] == "user"
    assert KEY in str(first.headers) and KEY not in everything_written()
    assert [it.name for it in Path("out").iterdir() if "my secret plan" in it.read_text()] == [
        "transcript.jsonl"
    ]
    lines = json_lines(Path("out/transcript.jsonl").read_text())
    assert [line["request"] for line in lines] == [call.body for call in provider.calls]
    answer = lines[0]["answer"]
    assert (answer["inputTokens"], answer["outputTokens"]) == (100, 10)
    assert answer["stopReason"] in ("end_turn", "stop", "completed") and answer["raw"]["usage"]


@each_protocol
@pytest.mark.parametrize("named", [False, True])
def test_another_host_gets_only_the_key_that_is_named(provider, protocol, named, monkeypatch):
    maker = protocol.partition("-")[0].upper()
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{maker}_{name}", KEY)
    monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv("OTHER", " the-other-key\n")
    play(provider, protocol, api_key_env="OTHER" if named else None)
    headers = str(provider.calls[0].headers)
    assert KEY not in headers and ("the-other-key" in headers) == named


@pytest.mark.parametrize(
    ("protocol", "reply", "cause"),
    [
        ("anthropic", Reply("I give up. \ud83d"), "malformed"),
        ("anthropic", Reply(None), "no_content"),
        ("anthropic", Reply(WIN.text, stop="max_tokens"), "cut_off"),
        ("anthropic", Reply(WIN.text, stop="refusal"), "refusal"),
        ("openai", Reply("I give up."), "malformed"),
        ("openai", Reply(None), "no_content"),
        ("openai", Reply(None, stop="length"), "cut_off"),
        ("openai", Reply(WIN.text, stop="sensitive"), "refusal"),
        ("openai", failure(400, "The prompt triggered the policy.", "content_filter"), "refusal"),
        ("openai", failure(400, "We flagged your prompt.", "invalid_prompt"), "refusal"),
        ("openai", failure(403, "It requires moderation. Your input was flagged", 403), "refusal"),
        ("openai", failure(400, "Content Exists Risk"), "refusal"),
        ("anthropic", failure(400, "Output blocked by content filtering policy"), "refusal"),
        ("openai", Reply(body={"choices": [{"message": {"refusal": "No."}}]}), "refusal"),
        ("openai", Reply("", stop="content_filter"), "refusal"),
        ("openai", Reply(WIN.text, stop="content_filter: RECITATION"), "refusal"),
        ("openai", Reply(WIN.text, stop="repetition"), "repetition"),
        ("openai", Reply(None, stop="function_call_filter: MALFORMED_FUNCTION_CALL"), "tool_call"),
        ("openai-responses", Reply(None), "no_content"),
        ("openai-responses", Reply(WIN.text, stop="max_output_tokens"), "cut_off"),
        ("openai-responses", Reply(WIN.text, stop="content_filter"), "refusal"),
    ],
)
def test_an_unusable_reply_gets_one_retry_and_then_waits(provider, protocol, reply, cause):
    episode = play(provider, protocol, reply, reply, reply, max_tokens=500)
    assert [(turn.executed, turn.misses) for turn in episode.turns] == [
        ("." * 20, (cause, cause)),
        ("RRRR", (cause,)),
    ]
    assert (episode.results()["fallbackTurns"], episode.results()["llmTurns"]) == (1, 1)
    retry = provider.calls[1].messages
    assert "could not be used" in retry[-1]["content"] and all(it["content"] for it in retry)


@pytest.mark.parametrize(
    ("protocol", "league"),
    [("anthropic", True), ("openai", False), ("openai", True), ("openai-responses", False)],
)
@pytest.mark.parametrize(
    "trouble",
    [
        failure(429),
        failure(529),
        Reply(hang_up=True),
        Reply(body={"error": {"message": "upstream is down"}}),
        Reply(body=b"<html>Bad gateway</html>"),
        Reply(body={"choices": []}),
        Reply(body={"choices": [{"message": {"content": ""}, "finish_reason": "stop"}]}),
        Reply(
            body={
                "choices": [
                    {
                        "message": {"content": "So"},
                        "finish_reason": "stop",
                        "native_finish_reason": "abort",
                    }
                ]
            }
        ),
        Reply(body={"choices": [{"message": {"content": "So we"}, "finish_reason": None}]}),
        Reply(body={"error": {"message": "Slow down", "code": 429}}),
        *(
            Reply(DRAFT, stop=reason)
            for reason in ("abort", "insufficient_system_resource", "network_error", "brand_new")
        ),
    ],
)
def test_a_request_with_no_answer_is_repeated_at_no_cost_to_the_model(
    provider, protocol, league, trouble
):
    episode = play(provider, protocol, trouble, league=league)
    assert [(turn.executed, turn.misses) for turn in episode.turns] == [("RRRR", ())]
    assert provider.calls[0].body == provider.calls[1].body


@pytest.mark.parametrize("protocol", ["anthropic", "openai"])
def test_a_provider_that_keeps_failing_is_a_fault(provider, protocol):
    provider.script = lambda call: (
        like_pusher(call) if call.number < 3 else failure(500, f"my plan {KEY}")
    )
    flags = *provider.flags(protocol), "--api-key-env", "K", "--prompt", "my plan"
    run = sokoban("run", "--seed", 42, *flags, "--out", "out", env={"K": KEY}, status=1)
    results = read_json(Path("out/results.json"))
    assert (results["reason"], results["turnsPlayed"], results["fallbackTurns"]) == ("fault", 3, 0)
    assert "cut short by a fault" in run.out
    assert "HTTP 500" in run.err and KEY not in run.err + everything_written()
    assert "my plan" not in Path("out/replay.json").read_text()
    sokoban("verify", "out/replay.json")


def test_a_rejected_key_leaves_no_score(provider):
    provider.script = lambda _: failure(401, f"bad key {KEY}")
    env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": provider.url}
    run = sokoban("run", "--prompt", "hi", "--out", "out", env=env, status=1)
    assert "set ANTHROPIC_API_KEY" in run.err and KEY not in run.err
    assert provider.calls[0].body["model"] == "claude-haiku-4-5"
    assert not Path("out").exists()


def test_league_limits(provider):
    provider.script = in_order(Reply(delay=6.3))
    env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": provider.url}
    sokoban("run", "--league", "--seed", 42, "--out", "out", env=env)
    replay = read_json(Path("out/replay.json"))
    assert replay["turns"][0]["misses"] == ["late"] and replay["results"]["scores"] == [2_170_275]
    assert replay["player"]["model"] == {
        "name": "anthropic/claude-haiku-4-5",
        "maxTokens": 900,
        "effort": None,
        "league": True,
        "temperature": None,
        "extraBody": None,
        "systemSha256": None,
    }
    assert provider.calls[0].body["max_tokens"] == 900


def test_hidden_hints_are_nowhere_in_the_request():
    assert "dead_squares" in sokoban("prompt", "--hide", "pushes_available").out
    request = sokoban("prompt", "--hide", "dead_squares,pushes_available").out
    assert "dead_squares" not in request and "pushes_available" not in request


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (ModelSpec("openai/o3"), {}),
        (
            ModelSpec("openai/o3", max_tokens=9, effort="low"),
            {"max_completion_tokens": 9, "reasoning_effort": "low"},
        ),
        (
            ModelSpec("openai-responses/o3", max_tokens=99, effort="low"),
            {"max_output_tokens": 99, "reasoning": {"effort": "low"}, "store": False},
        ),
        (ModelSpec("openai/q", max_tokens=9, base_url="http://127.0.0.1:9"), {"max_tokens": 9}),
        (
            ModelSpec(effort="medium"),
            {"max_tokens": 64000, "thinking": {"type": "enabled", "budget_tokens": 8192}},
        ),
        (
            ModelSpec("anthropic/claude-opus-4-6", effort="high"),
            {
                "max_tokens": 128000,
                "thinking": {"type": "adaptive"},
                "output_config": {"effort": "high"},
            },
        ),
    ],
)
def test_token_limits_and_effort(spec, options, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")  # nothing is sent
    body = spec.body(Request(1, 1, "", ()))
    assert {
        key: body[key]
        for key in body.keys()
        - {"model", "system", "messages", "instructions", "input", *STREAM_FIELDS}
    } == options
