"""A prompt's seat on the server, and what its provider's failures cost."""

import os
from itertools import pairwise

import pytest

from tests.support.hosting import turns_of
from tests.support.processes import finish
from tests.support.provider import Reply, failure, in_order, like_pusher
from tests.support.pupil_and_coach import strategy_of


def prompt_game(serve, provider, **settings):
    game = serve(
        env={"COWORLD_LLM_ENDPOINT": provider.url, "ANTHROPIC_API_KEY": "real-key"}, **settings
    )
    player = game.player(PLAYER_PROMPT="é📦" * 2100, PLAYER_POLICY_LABEL="mine", LC_ALL="C")
    game.player_said = finish(player).err
    return game


def test_a_prompt_seat(serve, provider):
    game = prompt_game(serve, provider, turnSpacingMs=100)
    results = game.results()
    assert (results["scores"], results["names"], results["llmTurns"]) == ([2_170_275], ["mine"], 25)
    call = provider.calls[0]
    assert (call.path, call.headers["x-coworld-player-slot"]) == ("/v1/messages", "0")
    assert (call.body["model"], call.body["max_tokens"]) == ("anthropic/claude-haiku-4.5", 900)
    assert strategy_of(call) == "é📦" * 2000 and not call.body.get("stream")
    assert "real-key" not in str(call.headers)
    assert provider.calls[-1].time - provider.calls[1].time > 22 * 0.1
    assert "📦" not in (game.folder / "replay").read_text() + game.process.err


def test_both_kinds_of_429(serve, provider):
    rate = failure(429, x_softmax_llm_error_category="request_rate_limit", retry_after_ms="300")
    spend = failure(429, x_softmax_llm_error_category="spend_limit", x_should_retry="false")
    provider.script = in_order(rate, Reply(), failure(500), failure(500), spend)
    game = prompt_game(serve, provider)
    assert (game.results()["llmTurns"], len(provider.calls)) == (1, 5)
    assert [it["misses"][0] for it in turns_of(game)] == ["rate_limit", "provider_error"] + [
        "spend_limit"
    ] * 58
    assert next(b.time - a.time for a, b in pairwise(provider.calls)) >= 0.3


@pytest.mark.parametrize(
    ("reply", "requests", "why"),
    [
        (failure(503, "é📦"), 6, "HTTP 503"),
        (Reply(delay=600), 6, "timed out"),
        (failure(401), 1, "HTTP 401"),
    ],
)
def test_an_outage_is_inconclusive(serve, provider, reply, requests, why):
    provider.script = lambda _: reply
    game = prompt_game(serve, provider, attempt1Ms=600, retryMs=300, turnBudgetMs=1500)
    declared = game.failure()
    assert (declared["kind"], len(provider.calls)) == ("episode_inconclusive", requests)
    assert why in declared["message"] and f"no score: {declared['message']}" in game.player_said
    assert "📦" not in declared["message"] + game.process.err


@pytest.mark.parametrize(
    ("trouble", "turns", "settings", "why"),
    [
        (failure(503), {1, 2, 4, 5, 7, 8, 10}, {}, "cost 7 of 10 turns"),
        (
            Reply(delay=600),
            {2, 9},
            {"maxTurns": 10, "attempt1Ms": 1500, "retryMs": 1, "turnBudgetMs": 1600},
            "of 10 turns",
        ),
        (failure(429, retry_after_ms="60000"), {1}, {"wallClockBudgetSeconds": 8}, "held up play"),
    ],
)
def test_a_score_that_is_the_providers_is_inconclusive(
    serve, provider, trouble, turns, settings, why
):
    provider.script = lambda call: trouble if call.observation["turn"] in turns else Reply()
    declared = prompt_game(serve, provider, **settings).failure()
    assert declared["kind"] == "episode_inconclusive" and why in declared["message"]


def test_one_lost_turn_in_ten_is_scored_and_a_retry_that_plays_loses_none(serve, provider):
    answered = {3, 5, 7, 9, 11, 13, 15, 17, 19}
    provider.script = lambda call: Reply() if call.number in answered else failure(503)
    results = prompt_game(serve, provider, maxTurns=10).results()
    assert (results["reason"], results["llmTurns"], results["fallbackTurns"]) == ("complete", 9, 1)


def test_a_slow_model_is_ranked(serve, provider):
    provider.script = lambda _: Reply(delay=1)
    game = prompt_game(serve, provider, attempt1Ms=60, retryMs=30, maxTurns=6)
    assert (game.results()["fallbackTurns"], turns_of(game)[0]["misses"]) == (6, ["late", "late"])


def test_the_deadline_cuts_a_request_short(serve, provider):
    provider.script = lambda call: like_pusher(call) if call.number < 3 else Reply(delay=600)
    game = prompt_game(
        serve, provider, wallClockBudgetSeconds=8, attempt1Ms=10**6, turnBudgetMs=10**6
    )
    results = game.results()
    assert (results["reason"], results["endRule"], results["levelsSolved"]) == (
        "deadline",
        "wallClock",
        1,
    )


def test_nothing_is_compiled_or_loaded_while_the_leagues_clock_runs(serve, provider):
    """Numba prints each kernel that a process looks up, whether or not it is in the cache."""
    env = {"COWORLD_LLM_ENDPOINT": provider.url, "NUMBA_DEBUG_CACHE": 1, "PYTHONUNBUFFERED": 1}
    game = serve(program="sokoban", env=env)
    printed = game.process.stdout.buffer
    os.set_blocking(printed.fileno(), False)
    before_the_clock = printed.read() or b""
    os.set_blocking(printed.fileno(), True)
    finish(game.player(PLAYER_PROMPT="Push."))
    assert game.results()["llmTurns"] == 25
    assert b"[cache]" in before_the_clock
    assert "[cache]" not in game.process.out
