"""A horizon that goes out as a provider's batch, and comes back as its results."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from anthropic.types.messages import MessageBatchIndividualResponse, batch_create_params
from openai.types import batch_create_params as openai_batch
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from pydantic import TypeAdapter

from sokoban_ladder import ModelSpec, horizon, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.seeds import MAX_SEED
from sokoban_ladder.game.config import HINTS
from sokoban_ladder.models.batches import LIMITS, BatchLimit
from sokoban_ladder.options import HorizonOptions
from sokoban_ladder.outside_answers.export import CustomId, Export
from sokoban_ladder.tasks.sample_id import SampleId
from sokoban_ladder.tasks.settings import Conditions
from tests.support.data import json_lines, read_json
from tests.support.model_play import each_protocol
from tests.support.processes import sokoban
from tests.support.protocols import BY_PATH
from tests.support.provider import Call, Reply, counting
from tests.support.saved_answers import export_horizon, grade_horizon

NAMES = {"anthropic": "claude-haiku-4-5", "openai": "gpt-5", "openai-responses": "gpt-5"}


def stand_in(call):
    """It solves the short puzzles, is cut off after a draft on the longest, and refuses a few."""
    moves, pushes, _ = solve(call.observation["board"])
    if pushes == 3:
        return Reply(None, refusal="No.")
    cut_off = "max_output_tokens" if "input" in call.body else "max_tokens"
    text = f"<answer>{moves[:-1] if 8 < pushes <= 20 else moves}</answer>"
    return Reply(text, stop=cut_off, usage=counting(900)) if pushes > 20 else Reply(text)


def result_of(line):
    request = line.get("params") or line["body"]
    whole, _ = BY_PATH[line.get("url", "messages").rpartition("/")[2]]
    body = whole(stand_in(Call(0, "", {}, request, 0))) | {"id": "1", "model": request["model"]}
    if "params" in line:
        body["usage"] |= {"service_tier": "batch"}
        result = {"custom_id": line["custom_id"], "result": {"type": "succeeded", "message": body}}
        MessageBatchIndividualResponse.model_validate(result)
        return result
    response = {"status_code": 200, "request_id": "1", "body": body}
    return {"id": "1", "custom_id": line["custom_id"], "response": response, "error": None}


def check_with_the_sdk(line):
    if "params" in line:
        TypeAdapter(batch_create_params.Request).validate_python(line)
        return
    batch = {"completion_window": "24h", "endpoint": line["url"], "input_file_id": "1"}
    TypeAdapter(openai_batch.BatchCreateParams).validate_python(batch)
    kind = completion_create_params.CompletionCreateParamsNonStreaming
    if "input" in line["body"]:
        kind = response_create_params.ResponseCreateParamsNonStreaming
    assert TypeAdapter(kind).validate_python(line["body"]).keys() == line["body"].keys()
    assert (line["method"], line.keys()) == ("POST", {"custom_id", "method", "url", "body"})


def back(results, out="batch", **options):
    Path("results").write_text("".join(json.dumps(result) + "\n" for result in results))
    grade_horizon(Path("results"), HorizonOptions(out=out, **options))
    return read_json(Path(out, "summary.json"))


@each_protocol
def test_a_batch_has_the_figures_of_the_same_answers_given_live(provider, protocol):
    model = f"{protocol}/{NAMES[protocol]}"
    flags = "--model", model, "--base-url", provider.url, "--max-tokens", 900, "--prompt", "Go."
    sokoban("horizon", "--export", "set", "--puzzles", 16, "--seed", 7, *flags)
    lines = json_lines(Path("set").read_text())
    for line in lines:
        check_with_the_sdk(line)
    results = [*map(result_of, lines)]
    Random(0).shuffle(results)
    batch = back(results)

    provider.script = stand_in
    spec = ModelSpec(model, "Go.", base_url=provider.url, max_tokens=900)
    live = horizon(spec, puzzles=16, seed=7, concurrency=1).summary.as_dict()
    sent = [call.body for call in provider.calls if "could not be used" not in str(call.body)]
    assert [line.get("params") or line["body"] for line in lines] == [
        {name: part for name, part in body.items() if "stream" not in name} for body in sent
    ]
    for key in ("horizon", "byPushes", "solveRate", "failures", "puzzleSet", "seed"):
        assert batch[key] == live[key]
    assert batch["failures"].keys() == {"cut_off", "stopped_short", "no_usable_reply"}
    output = sum(900 if stand_in(Call(0, "", {}, body, 0)).stop else 10 for body in sent)
    assert (batch["policy"], batch["totalTokens"]) == (NAMES[protocol], 1600 + output)
    priced = back(results, "priced", price="1,10")
    assert priced["dollars"] == pytest.approx((1600 + 10 * output) / 1e6)


@each_protocol
def test_a_batch_costs_half_as_much_as_the_same_answers_given_live(provider, protocol):
    provider.script = stand_in
    spec = ModelSpec(f"{protocol}/{NAMES[protocol]}", base_url=provider.url)
    export_horizon(HorizonOptions(puzzles=1), Path("set"), "", spec)
    batch = back(map(result_of, json_lines(Path("set").read_text())))
    live = horizon(spec, puzzles=1).summary.as_dict()
    assert batch["dollars"] == pytest.approx(live["dollars"] / live["requests"] / 2)


def test_a_batchs_failures_are_left_out_and_a_filters_refusal_is_the_models():
    options = HorizonOptions(puzzles=8, board="game", hide="dead_squares")
    export_horizon(options, Path("set"), "", ModelSpec("openai/local"))
    lines = json_lines(Path("set").read_text())

    def answered(status, **error):
        return {"response": {"status_code": status, "body": {"error": error}}, "error": None}

    failures = [
        answered(429, message="Slow down"),  # and then sent again
        answered(403, message="Your account has been flagged for review"),
        answered(400, code="content_filter"),
        {"response": None, "error": {"code": "batch_expired", "message": "Too late."}},
        {"response": {"status_code": 400, "body": None}, "error": "The prompt is too long."},
        {"result": {"type": "expired"}},
        {"result": {"type": "errored", "error": {"error": {"type": "overloaded_error"}}}},
    ]
    results = [
        {"custom_id": line["custom_id"]} | how for line, how in zip(lines, failures, strict=False)
    ]
    summary = back([*results, result_of(lines[0])])
    assert (summary["policy"], summary["puzzles"], summary["errors"]) == ("local", 2, 5)
    assert (summary["solveRate"]["count"], summary["dollars"]) == (1, None)
    assert summary["hide"] == ["dead_squares"]


def test_a_failed_sample_is_missing_until_that_very_request_is_answered():
    export_horizon(HorizonOptions(puzzles=1, samples=2), Path("set"), "", ModelSpec("openai/x"))
    first, second = json_lines(Path("set").read_text())
    failed = {"custom_id": second["custom_id"], "result": {"type": "expired"}}
    assert back([result_of(first), failed], "unsent")["errors"] == 1
    named = failed | {"model": "x"}
    resent = back([result_of(first), failed, named, result_of(second)], "resent")
    assert (resent["errors"], resent["puzzles"]) == (0, 2)


def test_results_that_are_joined_twice_count_once():
    export_horizon(HorizonOptions(puzzles=2, samples=2), Path("set"), "", ModelSpec("openai/x"))
    *answered, unanswered = json_lines(Path("set").read_text())
    failed = {"custom_id": unanswered["custom_id"], "model": "x", "result": {"type": "expired"}}
    summary = back([*map(result_of, answered), failed] * 2)
    assert (summary["puzzles"], summary["errors"], summary["totalTokens"]) == (3, 1, 3 * 110)


def test_geminis_results_are_named_by_key():
    export_horizon(HorizonOptions(puzzles=3), Path("set"), "", ModelSpec("openai/x"))
    first, second, third = (line["custom_id"] for line in json_lines(Path("set").read_text()))
    response = {
        "candidates": [{"content": {"parts": [{"text": "No idea."}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
        "modelVersion": "gemini-2.5-pro",
    }
    summary = back(
        [
            {"key": first, "response": response},
            {"key": second, "error": {"code": 13, "message": "Internal error."}},
            {"key": third, "request": {}, "status": "Bad request.", "response": {}},
        ]
    )
    assert summary["policy"] == "gemini-2.5-pro"
    assert (summary["puzzles"], summary["errors"], summary["totalTokens"]) == (1, 2, 110)


@pytest.mark.parametrize(
    ("limit", "message", "fitting"),
    [
        (BatchLimit("OpenAI", 9, 1), "9 requests; 9 of its 12 .*`samples=` 2$", {"samples": 2}),
        (BatchLimit("OpenAI", 99, 1), "1 MB; 3 of its 12 .*`puzzles=` 3 and", {"puzzles": 3}),
    ],
)
def test_an_export_past_its_providers_limit_is_refused(monkeypatch, limit, message, fitting):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)  # an export sends nothing
    monkeypatch.setitem(LIMITS, "openai", limit)
    prompt = "x" * (300_000 if "puzzles" in fitting else 1)
    options, model = HorizonOptions(puzzles=4, samples=3), ModelSpec("openai/gpt-5")
    with pytest.raises(InputError, match=message):
        export_horizon(options, Path("set"), prompt, model)
    assert not any(Path().iterdir())
    export_horizon(HorizonOptions(**{"puzzles": 4} | fitting), Path("set"), prompt, model)
    export_horizon(options, Path("own"), prompt, ModelSpec("openai/x", base_url="http://[::1]/v1"))


def test_the_longest_custom_id_is_one_that_both_providers_take():
    forms = {"board": "image", "reply": "moves", "hide": HINTS[:1]}
    conditions = Conditions(kind="horizon", variant="", seed=MAX_SEED, **forms)
    name = CustomId(SampleId("follow", 33332), Export.of(conditions))
    assert re.fullmatch("[a-zA-Z0-9_-]{1,64}", str(name)) and CustomId.read(str(name)) == name
