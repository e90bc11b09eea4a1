"""Each provider's saved response gives its text, stop reason, usage and model."""

import copy
import json
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.misses import Miss
from sokoban_ladder.models.saved import completion_in, refuse_several_turns
from sokoban_ladder.outside_answers.answer_lines import read_answers
from sokoban_ladder.policies.saved_outcome import outcome_of
from tests.support.data import DATA, SHARED, json_lines

TEXT = "<answer>RR</answer>"
MESSAGE = {"role": "assistant", "content": TEXT}
BLOCKS = {"role": "assistant", "content": [{"type": "text", "text": TEXT}]}
TOKENS = {"input_tokens": 100, "output_tokens": 30}
LANGCHAIN = {
    "type": "ai",
    "content": TEXT,
    "response_metadata": {"finish_reason": "WHY", "model_name": "m"},
    "usage_metadata": TOKENS | {"output_token_details": {"reasoning": 20}},
}
# Each has 100 input and 30 output tokens, and the stop reason WHY.
SAMPLES = {
    "openai chat": {
        "choices": [{"message": MESSAGE, "finish_reason": "WHY"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 30},
        "model": "m",
    },
    "openai responses": {
        "output": [{"type": "message", "content": [{"type": "output_text", "text": TEXT}]}],
        "status": "WHY",
        "usage": TOKENS,
        "model": "m",
    },
    "anthropic": {
        **BLOCKS,
        "type": "message",
        "stop_reason": "WHY",
        "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 30},
        "model": "m",
    },
    "gemini": {
        "candidates": [
            {
                "content": {"parts": [{"text": "Hmm.", "thought": True}, {"text": TEXT}]},
                "finishReason": "WHY",
            }
        ],
        "usageMetadata": {
            "promptTokenCount": 100,
            "candidatesTokenCount": 10,
            "thoughtsTokenCount": 20,
        },
        "modelVersion": "m",
    },
    "gemini's sdk": {
        "candidates": [{"content": {"parts": [{"text": TEXT}]}, "finish_reason": "WHY"}],
        "usage_metadata": {"prompt_token_count": 100, "candidates_token_count": 30},
        "model_version": "m",
    },
    "bedrock converse": {
        "output": {"message": {"role": "assistant", "content": [{"text": TEXT}]}},
        "stopReason": "WHY",
        "usage": {"inputTokens": 60, "cacheReadInputTokens": 40, "outputTokens": 30},
    },
    "bedrock llama": {
        "generation": TEXT,
        "stop_reason": "WHY",
        "prompt_token_count": 100,
        "generation_token_count": 30,
    },
    "ollama": {
        "response": TEXT,
        "done": True,
        "done_reason": "WHY",
        "prompt_eval_count": 100,
        "eval_count": 30,
        "model": "m",
    },
    "llama.cpp": {
        "content": TEXT,
        "stop_type": "WHY",
        "tokens_evaluated": 100,
        "tokens_predicted": 30,
        "model": "m",
    },
    "cohere": {"message": BLOCKS, "finish_reason": "WHY", "usage": {"billed_units": TOKENS}},
    "cohere v1": {"text": TEXT, "finish_reason": "WHY", "meta": {"billed_units": TOKENS}},
    "langchain": LANGCHAIN,
    "langchain's dict": {"type": "ai", "data": LANGCHAIN},
    "langchain's dumpd": {"lc": 1, "type": "constructor", "kwargs": LANGCHAIN},
    "langchain's chat": [{"type": "human", "content": "Go."}, LANGCHAIN],
}


def outcome(saved):
    return outcome_of(completion_in(saved), saved)


def ending_with(name, reason):
    return json.loads(json.dumps(SAMPLES[name]).replace("WHY", reason))


def answers_in(path):
    return [exchange.answer for _, exchange in read_answers(path)]


def with_usage(usage, reply=TEXT):
    Path("line").write_text(json.dumps({"board": "#", "reply": reply, "usage": usage}))
    (answer,) = answers_in(Path("line"))
    return answer.input_tokens, answer.output_tokens


@pytest.mark.parametrize("name", SAMPLES)
def test_a_reader_finds_the_text_the_stop_reason_the_usage_and_the_model(name):
    read = completion_in(SAMPLES[name])
    assert (read.text, read.stop_reason) == (TEXT, "WHY")
    assert (read.counts.input, read.counts.output) == (100, 30)
    assert read.model == ("m" if '"m"' in json.dumps(SAMPLES[name]) else None)


@pytest.mark.parametrize(
    ("name", "reason", "miss"),
    [
        ("bedrock converse", "content_filtered", Miss.REFUSAL),
        ("bedrock converse", "guardrail_intervened", Miss.REFUSAL),
        ("bedrock llama", "length", Miss.CUT_OFF),
        ("cohere", "COMPLETE", None),
        ("cohere", "MAX_TOKENS", Miss.CUT_OFF),
        ("gemini", "STOP", None),
        ("gemini", "MAX_TOKENS", Miss.CUT_OFF),
        ("gemini", "SAFETY", Miss.REFUSAL),
    ],
)
def test_a_stop_that_is_the_models_doing_is_graded(name, reason, miss):
    answer, failure = outcome(ending_with(name, reason))
    assert (answer.miss, failure) == (miss, None)


def test_a_prompt_that_gemini_blocks_is_a_refusal():
    answer, failure = outcome({"promptFeedback": {"blockReason": "OTHER"}})
    assert (answer.miss, failure) == (Miss.REFUSAL, None)


@pytest.mark.parametrize(
    "saved",
    [
        ending_with("gemini", "OTHER"),
        ending_with("cohere", "ERROR"),
        {"candidates": []},
        {"message": {"role": "assistant", "content": "So we"}, "done": False},
        {"response": "", "done": True},
    ],
)
def test_a_providers_failure_is_not_graded(saved):
    assert outcome(saved).failure


@pytest.mark.parametrize(
    "usage",
    [
        TOKENS,
        {"prompt_tokens": 100.0, "completion_tokens": 30.0, "cache_read_input_tokens": 40},
        SAMPLES["anthropic"]["usage"],
        SAMPLES["bedrock converse"]["usage"],
        SAMPLES["gemini"]["usageMetadata"],
        LANGCHAIN["usage_metadata"],
    ],
)
def test_any_providers_usage_may_stand_beside_a_reply(usage):
    assert with_usage(usage) == (100, 30)


def test_a_responses_own_usage_wins():
    assert with_usage({"input_tokens": 1}, ending_with("ollama", "stop")) == (100, 30)


@pytest.mark.parametrize("usage", [None, float("nan"), {}])
def test_a_missing_usage_is_no_fault(usage):
    assert with_usage(usage) == (0, 0)


@pytest.mark.parametrize(
    "usage",
    [{"in": 1}, "many", {"input_tokens": "many"}, {"input_tokens": -1}, {"inputTokens": 9**99}],
)
def test_a_usage_that_cannot_be_read_is_refused(usage):
    with pytest.raises(InputError, match=r"line 1: .*(usage|tokens)"):
        with_usage(usage)


def test_one_answer_in_six_shapes_has_the_same_counts():
    answers = answers_in(DATA / "responses.jsonl")
    read = [(each.text, each.miss, each.input_tokens, each.output_tokens) for each in answers]
    assert read == [(TEXT, None, 100, 3000)] * 6


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_published_answers_have_their_real_counts():
    path = SHARED / "planbench-answers.jsonl"
    usages = [line["usage"] for line in json_lines(path.read_text())]
    assert [(answer.input_tokens, answer.output_tokens) for answer in answers_in(path)] == [
        (usage["prompt_tokens"], usage["completion_tokens"]) for usage in usages
    ]


def places_in(value):
    """Yield every container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def test_a_damaged_response_is_read_or_refused_and_never_crashes():
    random = Random(0)
    oddities = [None, True, -1, 1.5, float("nan"), "", "\ud800", [], [None], [{}], {}, {"type": []}]
    for _ in range(3000):
        saved = copy.deepcopy(random.choice([*SAMPLES.values()]))
        container, key = random.choice([*places_in(saved)])
        container[key] = random.choice(oddities)
        with suppress(InputError):
            refuse_several_turns(saved)
            outcome(saved).answer.model_dump_json()
