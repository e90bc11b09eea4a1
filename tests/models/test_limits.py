"""A limit counts against a model only if the user chose it, and no paid answer is lost to one."""

import json
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, horizon, pushes_left, run, solve
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.models.adapters.openai import UsageBody
from sokoban_ladder.models.model_config import limit_in
from sokoban_ladder.models.token_limits import remedy_for, reworded
from sokoban_ladder.reports.pages import page_for
from tests.support.data import read_json, rows_of
from tests.support.processes import sokoban
from tests.support.provider import Reply, counting, like_pusher

TOKENS_A_PUSH = 100
PUZZLES = 8  # of 1, 13, 3, 35, 7, 1, 19 and 4 pushes


def solution_to(call):
    return solve(call.observation["board"]).lurd, TOKENS_A_PUSH * pushes_left(
        call.observation["board"]
    )


def host_with(default, most=10**6):
    """A perfect player, on a host with a default limit and a hard one."""

    def script(call):
        moves, needed = solution_to(call)
        limit = min(limit_in(call.body) or default, most)
        if needed > limit:
            return Reply("So we", stop="length", usage=counting(limit))
        return Reply(moves, usage=counting(needed))

    return script


def measured(provider, protocol="openai", name="x", **settings):
    spec = ModelSpec(f"{protocol}/{name}", base_url=provider.url, **settings)
    return horizon(spec, puzzles=PUZZLES, out="h", concurrency=1).summary


def test_a_hosts_default_limit_fails_no_puzzle_and_the_cure_is_said_once(provider):
    provider.script = host_with(default=1500)
    done = sokoban(
        "horizon", *provider.flags(), "--puzzles", PUZZLES, "--out", "h", "--json", status=1
    )
    summary = json.loads(done.out)
    assert (summary["solveRate"]["mean"], summary["errors"], summary["unusableReplies"]) == (
        1,
        2,
        {},
    )
    assert done.err.count("--max-tokens") == 1 and "above 1500 to raise it" in done.err
    assert summary["outputTokens"] == TOKENS_A_PUSH * 29 + 2 * 1500


def test_raising_the_limit_asks_only_for_the_answers_that_were_cut_off(provider):
    provider.script = host_with(default=1500)
    measured(provider)
    for _ in range(2):
        summary = measured(provider, max_tokens=8000)
        assert (summary.solve_rate.count, summary.errors) == (PUZZLES, 0)
    assert len(provider.calls) == summary.requests == PUZZLES + 2
    assert read_json(Path("h/eval.json"))["model"]["maxTokens"] == 8000
    with pytest.raises(InputError, match="max-tokens is 8000 there"):
        measured(provider, max_tokens=9000)


def test_accepting_the_limit_scores_the_cut_off_answers_without_asking_them_again(provider):
    provider.script = host_with(default=1500)
    measured(provider)
    summary = measured(provider, max_tokens=1500)
    assert [row["failure"] for row in rows_of("h")].count("cut_off") == 2
    assert (summary.errors, summary.wasted_requests) == (0, 0)
    assert len(provider.calls) == summary.requests == PUZZLES + 2  # each got its one retry
    assert page_for(Path("h/puzzles/puzzle-3"))[0].count("So we") == 2


def test_a_limit_that_would_have_cut_off_a_scored_answer_is_refused(provider):
    provider.script = host_with(default=1500)
    measured(provider)
    with pytest.raises(InputError, match="puzzle-1 has an answer of 1300 tokens"):
        measured(provider, max_tokens=1000)
    assert measured(provider, max_tokens=8000).errors == 0


def test_a_cap_below_the_chosen_limit_is_not_the_models_either(provider):
    provider.script = host_with(default=500, most=1500)
    assert measured(provider, max_tokens=8000).errors == 2
    assert measured(provider, max_tokens=1500).solve_rate.count == PUZZLES - 2


def test_the_third_such_answer_stops_the_run(provider):
    provider.script = host_with(default=200)
    with pytest.raises(AbortError, match=r"3 answers met a limit.*above 200"):
        measured(provider)
    assert len(provider.calls) == 4 and read_json(Path("h/summary.json"))["puzzles"] == 1


@pytest.mark.parametrize(("name", "errors"), [("claude-haiku-4-5", 0), ("another-makers-model", 1)])
def test_our_own_default_counts_only_where_it_is_the_models_maximum(provider, name, errors):
    provider.script = lambda call: Reply("So we", stop="max_tokens")
    spec = ModelSpec(f"anthropic/{name}", base_url=provider.url)
    assert horizon(spec, puzzles=1).summary.errors == errors


def test_an_episode_goes_on_under_a_higher_limit_from_the_turn_that_was_cut_off(provider):
    def script(call):
        is_cut = call.observation["turn"] == 5 and not limit_in(call.body)
        return Reply("So we", stop="length") if is_cut else like_pusher(call)

    provider.script = script
    flags = "run", "--seed", 42, *provider.flags(), "--out", "r"
    said = sokoban(*flags, status=1).err
    assert said.count("--max-tokens") == 1 and "--out r --resume" in said
    assert "score 2,170,275" in sokoban(*flags, "--resume", "--max-tokens", 900).out
    assert len(provider.calls) == 25 + 1


@pytest.mark.parametrize("protocol", ["openai", "anthropic", "openai-responses"])
def test_an_answer_that_used_the_whole_limit_is_cut_off_whatever_it_says(provider, protocol):
    def script(call):
        moves, needed = solution_to(call)
        return Reply(moves, usage=counting(min(needed, 1300)))

    provider.script = script
    measured(provider, protocol, max_tokens=1300)
    assert [row["pushes"] for row in rows_of("h") if row["failure"] == "cut_off"] == [
        "13",
        "35",
        "19",
    ]


def ollama(provider, context, name="x:latest"):
    """A perfect player that forgets the board, and still says `stop`, once its context is full."""

    def script(call):
        moves, needed = solution_to(call)
        return Reply(moves if 2000 + needed <= context else "U", usage=counting(needed, taken=2000))

    provider.script = script
    provider.running = [
        {"name": "other:7b", "context_length": 1},
        {"name": name, "context_length": context},
    ]


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_an_answer_that_outgrew_ollamas_context_is_not_scored(provider, protocol):
    ollama(provider, context=3000)
    with pytest.raises(AbortError, match=r"context of 3,000 tokens.*OLLAMA_CONTEXT_LENGTH=32768"):
        measured(provider, protocol)
    assert {row["solved"] for row in rows_of("h")} == {"True", ""}
    assert provider.pages_asked == ["/api/ps"]

    ollama(provider, context=32768)
    assert measured(provider, protocol).solve_rate.count == PUZZLES
    assert len(provider.calls) == PUZZLES + 3


def test_a_chosen_limit_that_ollama_has_no_room_for_accepts_nothing(provider):
    ollama(provider, context=3500)
    for _ in range(2):
        assert measured(provider, max_tokens=1900).errors == 2


def test_a_prompt_that_ollama_must_have_truncated_is_not_scored(provider):
    provider.script = lambda call: Reply(usage=counting(10, taken=128))
    provider.running = [{"name": "X:latest", "context_length": 256}]
    with pytest.raises(AbortError, match="context of 256"):
        run(ModelSpec("openai/x", base_url=f"{provider.url}/v1"), seed=1)


def test_another_kind_of_server_is_asked_for_its_context_once(provider):
    assert measured(provider).errors == 0 and provider.pages_asked == ["/api/ps"]


@pytest.mark.parametrize(
    ("completion", "reasoning", "total", "output", "thinking"),
    [
        (6000, 6001, 6100, 6000, 6000),
        (6000, 5000, 6100, 6000, 5000),
        (20, 6000, 6120, 6020, 6000),
        (20, 6000, None, 6020, 6000),
        (20, None, 6120, 6020, 6000),
    ],
)
def test_the_total_decides_the_output(completion, reasoning, total, output, thinking):
    usage = {"prompt_tokens": 100, "completion_tokens": completion, "total_tokens": total}
    usage["completion_tokens_details"] = {"reasoning_tokens": reasoning}
    counts = UsageBody.model_validate(usage).counts(None)
    assert (counts.output, counts.thinking) == (output, thinking)


def test_a_server_named_in_the_environment_gets_the_limit_under_the_common_name(provider):
    environment = {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "none"}
    flags = "--model", "openai/x", "--max-tokens", 500, "--puzzles", 1, "--out", "h"
    sokoban("horizon", *flags, env=environment)
    assert provider.calls[0].body["max_tokens"] == 500


@pytest.mark.parametrize(
    ("reply", "is_said"),
    [
        (Reply(usage=counting(20_010) | {"reasoning_tokens": 20_000}), True),
        (Reply(reasoning="Let me see."), True),
        (Reply('<think>Let me see.</think>{"actions": []}'), True),
        (Reply('<think>\n\n</think>{"actions": []}'), False),
    ],
)
def test_a_result_says_when_the_server_thought_at_effort_none(provider, reply, is_said):
    provider.script = lambda _: reply
    spec = ModelSpec("openai/x", base_url=provider.url, effort="none")
    assert horizon(spec, puzzles=1, out="h").summary.thought_anyway == is_said
    assert ("the server thought anyway" in Path("h/report.html").read_text()) == is_said


def test_a_forecast_calls_its_figure_the_least_and_says_what_thinking_would_cost():
    flags = "--model", "openai/gpt-5", "--effort", "high", "--price", "1,10", "--out", "h"
    said = sokoban("horizon", *flags, "--dry-run").out
    forecast = json.loads(sokoban("horizon", *flags, "--dry-run", "--json").out)
    assert forecast["dollarsWithThinking"] - forecast["dollars"] == pytest.approx(64 * 0.1)
    assert "Dollars: at least $" in said and "if each answer thinks for 10,000 tokens" in said


def test_a_study_gives_the_cure_once_and_on_every_page(provider, caplog):
    provider.script = host_with(default=1000)
    models = [ModelSpec(f"openai/{name}", base_url=provider.url) for name in "ab"]
    horizon(models, puzzles=2, out="s")
    assert caplog.text.count("Not scored") == 1
    for page in ("s/report.html", "s/openai-a/report.html"):
        text = Path(page).read_text()
        assert "Run it with a --max-tokens" in text
        assert "gave no answer" not in text and "to play them again" not in text


def test_an_earlier_releases_error_has_the_cure_too():
    stored = "the provider gave no answer (the server cut the answer off after 52 output tokens)"
    assert "max_tokens" in remedy_for(reworded(stored))
