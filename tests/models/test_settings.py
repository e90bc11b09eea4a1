"""A model's settings: what is sent for them, and which are refused."""

import json
from pathlib import Path

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models.exchange import Image, Message, RejectedError, Request
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.policies.model.spec import ModelSpec
from tests.support.data import read_json
from tests.support.model_play import each_protocol, play
from tests.support.processes import sokoban
from tests.support.provider import failure

pytestmark = pytest.mark.usefixtures("no_backoff")


@pytest.mark.parametrize(
    ("name", "limit", "off", "xhigh"),
    [
        ("claude-haiku-4-5-20251001", 64_000, "disabled", True),
        ("anthropic/claude-opus-4.5", 64_000, "disabled", True),
        ("claude-opus-4-20250514", 32_000, "disabled", True),
        ("claude-sonnet-4-6", 128_000, "disabled", False),
        ("claude-opus-4-8", 128_000, "disabled", True),
        ("claude-opus-5", 128_000, "disabled", True),
        ("claude-haiku-5-5", 128_000, "disabled", True),
        ("claude-sonnet-5-5", 128_000, "between_tools", True),
        ("claude-sonnet-5-6", 128_000, None, True),
        ("claude-opus-5-5", 128_000, None, True),
        ("claude-fable-5", 128_000, None, True),
        ("claude-mythos-5-2", 128_000, None, True),
    ],
)
def test_each_claude_gets_only_what_it_accepts(name, limit, off, xhigh):
    def thinking(effort):
        try:
            spec = ModelSpec(f"anthropic/{name}", effort=effort)
        except InputError:
            return None
        return spec.body(Request(1, 1, "", ()))["thinking"]["type"]

    assert ModelSpec(f"anthropic/{name}").token_limit == limit
    assert (thinking("none"), bool(thinking("xhigh"))) == (off, xhigh)


@pytest.mark.parametrize("protocol", ["anthropic", "openai"])
def test_stated_settings_are_sent_recorded_and_binding(provider, protocol):
    Path("rules").write_text("My own rules.\r\n", encoding="utf-16")
    extra = {"max_tokens": None, "max_completion_tokens": 70, "stream": None, "a": {"b": 1}}
    stated = {"--temperature": 0, "--extra-body": json.dumps(extra), "--system-file": "rules"}

    def evaluate(settings, **options):
        flags = *provider.flags(protocol), "--max-tokens", 9, *sum(settings.items(), ())
        return sokoban("eval", "--seeds", 42, "--out", "e", "--prompt", "Go.", *flags, **options)

    evaluate(stated)
    body = provider.calls[0].body
    assert (
        body.get("system", body["messages"][0]["content"])
        == "My own rules.\n\n# Your strategy\nGo."
    )
    assert {key: body[key] for key in body.keys() - {"model", "system", "messages"}} == {
        "temperature": 0,
        "max_completion_tokens": 70,
        "a": {"b": 1},
    }
    replay = Path("e/episodes/seed-42/replay.json")
    model = read_json(replay)["player"]["model"]
    assert (model["temperature"], model["extraBody"], model["maxTokens"]) == (0, extra, 70)
    assert "My own" not in replay.read_text() and read_json(Path("e/eval.json"))["system"]

    Path("other").write_text("Other rules.")
    for change, named in (
        ({"--temperature": 1}, "temperature is 0.0 there"),
        ({"--extra-body": "{}"}, "extra-body is"),
        ({"--system-file": "other"}, "the system prompt differs"),
    ):
        assert named in evaluate(stated | change, status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"temperature": float("nan")}, "from 0 to 1"),
        ({"temperature": 0, "effort": "low"}, "while it thinks"),
        ({"temperature": 0, "model": "anthropic/claude-opus-4-7"}, "takes no `temperature=`"),
        ({"extra_body": {"a": "\ud800"}}, "must be a JSON object"),
        ({"extra_body": {"max_completion_tokens": 5000}, "league": True}, "a limit of 900"),
        ({"extra_body": [1]}, "must be a JSON object"),
        ({"extra_body": {"messages": []}}, "cannot set 'messages'"),
        ({"extra_body": {"a": {"api_key": "sk"}}}, "is recorded"),
        ({"extra_body": {"input": []}, "model": "openai-responses/x"}, "cannot set 'input'"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_request(options, message):
    with pytest.raises(InputError, match=message):
        ModelSpec(**options)


@each_protocol
@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"temperature": 0.2}, "Unsupported value: 'temperature' does not support 0.2."),
        ({"effort": "low"}, "Unsupported parameter: 'reasoning.effort'."),
    ],
)
def test_a_refused_setting_is_named(provider, protocol, setting, message):
    ((name, value),) = setting.items()
    with pytest.raises(RejectedError, match=f"refused `{name}=` {value}") as refused:
        play(provider, protocol, then=failure(400, message), **setting)
    assert len(provider.calls) == 1 and "max_tokens" not in str(refused.value)


def test_a_model_that_needs_the_responses_api_is_sent_there(provider):
    reply = failure(404, "This model is only supported in v1/responses and not in v1/chat.")
    with pytest.raises(RejectedError, match="`model=` openai-responses/fake"):
        play(provider, "openai", then=reply)


@pytest.mark.parametrize(
    ("model", "part"),
    [
        (
            "anthropic/x",
            {
                "type": "image",
                "source": {"type": "base64", "media_type": "image/png", "data": "UE5H"},
            },
        ),
        ("openai/x", {"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5H"}}),
        (
            "openai-responses/x",
            {"type": "input_image", "image_url": "data:image/png;base64,UE5H", "detail": "auto"},
        ),
    ],
)
def test_a_message_can_hold_an_image(model, part):
    body = ModelConfig(model).body(Request(messages=(Message.user("Look.", Image(b"PNG")),)))
    text, image = (body.get("messages") or body["input"])[-1]["content"]
    assert (text["text"], image) == ("Look.", part)
