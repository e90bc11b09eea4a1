"""Whose doing it is when an answer that came through Inspect has the stop reason `unknown`."""

import inspect_ai
import pytest
from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessageAssistant,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)

from sokoban_ladder import exam, inspect_task

pytest.importorskip("inspect_ai")

MOVES = "<answer>UULLDDDRRRUU</answer>"
CHOICE = {"puzzles": 3, "variant": "easy", "reply": "moves"}
OWN_LIMIT = 50


@modelapi("like_hf")
class LikeHuggingFace(ModelAPI):
    """As `hf` in Inspect 0.3.298, it counts tokens, has a limit, and gives no stop reason."""

    def __init__(self, model_name, base_url, api_key, config, text, tokens, **choice):
        super().__init__(model_name, config=config)
        self.text, self.tokens, self.choice = text, tokens, choice

    def max_tokens(self):
        return OWN_LIMIT

    async def generate(self, input, tools, tool_choice, config):
        choice = ChatCompletionChoice(
            message=ChatMessageAssistant(content=self.text), **self.choice
        )
        return ModelOutput(choices=[choice], usage=ModelUsage(output_tokens=self.tokens))


@pytest.fixture(autouse=True)
def contained(monkeypatch, tmp_path, no_backoff):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def examined(max_tokens=None, **answer):
    (log,) = inspect_ai.eval(
        inspect_task.exam(**CHOICE),
        model="like_hf/small",
        model_args=answer,
        max_tokens=max_tokens,
        display="none",
    )
    return log


def points(log):
    return log.results.scores[0].metrics["mean"].value


@pytest.mark.parametrize(("max_tokens", "tokens"), [(None, OWN_LIMIT - 1), (80, 79)])
def test_an_answer_under_the_limit_is_played(max_tokens, tokens):
    ours = exam(lambda _: MOVES, **CHOICE).summary.points.mean
    assert ours and points(examined(max_tokens, text=MOVES, tokens=tokens)) == pytest.approx(ours)


@pytest.mark.parametrize(("max_tokens", "tokens"), [(OWN_LIMIT, OWN_LIMIT), (20, 20)])
def test_a_draft_that_reaches_the_limit_is_cut_off(max_tokens, tokens):
    log = examined(max_tokens, text=f"{MOVES} No, wait", tokens=tokens)
    assert points(log) == 0 and "cut off" in log.samples[0].messages[-2].text


def test_inspects_own_default_limit_is_not_held_against_the_model():
    log = examined(text=f"{MOVES} No, wait", tokens=OWN_LIMIT)
    assert log.status == "error" and "--max-tokens" in log.error.message


def test_an_unusable_answer_is_the_models_miss():
    log = examined(text="I like crates.", tokens=4)
    assert points(log) == 0 and "could not be used" in log.samples[0].messages[-2].text


def test_a_servers_unknown_reason_is_not_scored():
    log = examined(text=MOVES, tokens=9, stop_reason="unknown")
    assert log.status == "error" and "the stop reason 'unknown'" in log.error.message
