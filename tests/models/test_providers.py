"""Whatever a provider does wrong, the model is not charged for it."""

import logging
import time
from pathlib import Path

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.models import stopwatch
from sokoban_ladder.models.client import Client
from sokoban_ladder.models.exchange import RejectedError
from sokoban_ladder.policies.model.spec import ModelSpec
from tests.support.data import json_lines
from tests.support.model_play import WIN, each_protocol, play
from tests.support.processes import NOWHERE, sokoban
from tests.support.provider import Reply, failure

pytestmark = pytest.mark.usefixtures("no_backoff")


@each_protocol
def test_an_answer_that_always_breaks_off_is_an_error_and_is_paid_for(provider, protocol):
    episode = play(provider, protocol, then=Reply(WIN.text, stop="abort"))
    assert (episode.turns, len(provider.calls), episode.spent) == ([], 7, 7 * 110)
    assert "stop reason 'abort'" in episode.results()["stopDetail"]


def test_a_whole_plan_needs_no_stop_reason(provider):
    reply = Reply(body={"choices": [{"message": {"content": WIN.text}}]})
    assert play(provider, "openai", then=reply).results()["levelsSolved"] == 1


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"total_tokens": 1110}, 1110),
        ({"completion_tokens_details": {"reasoning_tokens": 1000}}, 1110),
        ({"completion_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 110}, 110),
    ],
)
def test_thinking_counts_once_wherever_it_is_reported(provider, usage, tokens):
    usage |= {"prompt_tokens": 100, "completion_tokens": 10}
    assert play(provider, "openai", then=Reply(WIN.text, usage=usage)).spent == tokens


def test_zeros_are_estimated(provider):
    zeros = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    episode = play(provider, "openai", then=Reply(WIN.text, usage=zeros, reasoning="so " * 2500))
    assert 3000 + 1000 < episode.spent < 3000 + 2500


@each_protocol
@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (failure(401), "refused the key .*api_key_env"),
        (failure(403, "Keys are case-sensitive"), "refused the key"),
        (failure(403, "Your account has been flagged for review"), "blocked the account"),
        (failure(400, "This organization broke our usage policy"), "blocked the account"),
        (failure(403, "Request blocked by the company's content filter"), "access from here"),
        (failure(400, "This organization has been disabled."), "blocked the account"),
        (failure(403, "No.", "access_terminated"), "blocked the account"),
        (failure(403, "Your IP address was flagged"), "access from here"),
        (failure(404), "does not know 'fake'"),
        (failure(402), "out of credit"),
        (failure(400, "Current cost: 10.1, Max budget: 10", "budget_exceeded"), "out of credit"),
        (failure(429, "You exceeded your quota", "insufficient_quota"), "out of credit"),
        (failure(400, "Your credit balance is too low"), "out of credit"),
        (Reply(body={"error": {"code": 402, "message": "Pay"}}), r"out of credit \(HTTP 200\)"),
        (Reply(status=429, body={}, headers={"retry-after": "3600"}), "3,600 s.*limit is 120"),
    ],
)
def test_what_no_repeat_can_mend_stops_at_once(provider, protocol, reply, said):
    with pytest.raises(RejectedError, match=said):
        play(provider, protocol, then=reply)
    assert len(provider.calls) == 1


def test_a_missing_v1_is_named_with_the_servers_own_words(provider):
    provider.script = lambda _: Reply(body={"error": "Unexpected endpoint or method. (POST /chat)"})
    said = sokoban("run", *provider.flags(), "--out", "out", status=1).err
    assert "--base-url probably lacks /v1" in said and 'HTTP 200: "Unexpected endpoint' in said
    assert len(provider.calls) == 1 and not Path("out").exists()
    page = play(provider, "openai", then=Reply(body=b"<html>A chat app</html>")).fault
    assert "(HTTP 200): <html>A chat app</html>; `base_url=` probably lacks /v1" in str(page)


def test_a_filters_refusal_costs_no_tokens(provider):
    assert play(provider, "openai", failure(400, "No.", "content_filter")).spent == 110


def test_a_bad_field_is_no_refusal(provider):
    episode = play(provider, "openai", then=failure(400, "Unrecognized argument: moderation"))
    assert (episode.turns, episode.results()["reason"]) == ([], "fault")


def test_a_refused_first_request_leaves_no_score(provider):
    provider.script = lambda _: failure(400, "max_tokens is too large")
    said = sokoban("run", *provider.flags(), "--out", "out", status=1).err
    assert "max_tokens is too large" in said and "--max-tokens" in said
    assert len(provider.calls) == 1 and not Path("out/results.json").exists()


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply("", reasoning=WIN.text), "reasoning parser"),
        (Reply(f"<think>{WIN.text}"), "reasoning parser"),
    ],
)
def test_a_server_that_lets_no_answer_through(provider, reply, advice):
    with pytest.raises(RejectedError, match=advice):
        play(provider, "openai", then=reply)
    assert len(provider.calls) == 6
    # Once the server is mended, none of those answers is held against the model.
    assert [turn.misses for turn in play(provider, "openai").turns] == [()]
    assert [turn.misses for turn in play(provider, "openai").turns] == [()]
    assert len(provider.calls) == 7


@pytest.mark.parametrize(
    "options",
    [{"max_tokens": 50}, {"extra_body": {"max_completion_tokens": 50}}, {"league": True}],
)
def test_cut_offs_are_the_models_under_a_limit_that_was_chosen(provider, options):
    episode = play(provider, "openai", then=Reply("So we", stop="length"), **options)
    assert episode.results()["fallbackTurns"] == 10


@each_protocol
def test_a_hang_is_told_of_and_bounded(provider, protocol, monkeypatch, caplog):
    monkeypatch.setattr(stopwatch, "FIRST_NOTICE", 0.1)
    caplog.set_level(logging.INFO, "sokoban_ladder")
    episode = play(provider, protocol, then=Reply(delay=600), timeout=1)
    assert (episode.turns, len(provider.calls)) == ([], 2)
    assert "past 1 s; see `timeout=`" in str(episode.fault)
    assert "Waiting for 127.0.0.1: 1 request" in caplog.text and "after 1 s of sil" in caplog.text


def test_retry_after_is_honoured_and_told_of(provider, caplog):
    caplog.set_level(logging.INFO, "sokoban_ladder")
    play(provider, "openai", Reply(status=429, body={}, headers={"retry-after": "2"}))
    assert provider.calls[1].time - provider.calls[0].time >= 2
    assert "Resend 1 follows in 2 s" in caplog.text


@each_protocol
@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy"])
def test_loopback_needs_no_proxy(provider, protocol, variable, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv(variable, NOWHERE if variable == "http_proxy" else "socks5://127.0.0.1:9")
    assert play(provider, protocol).results()["levelsSolved"] == 1


@each_protocol
def test_a_proxy_that_cannot_be_used_is_named(protocol, monkeypatch):
    monkeypatch.setenv("all_proxy", "gopher://user:secret@127.0.0.1:9")
    with pytest.raises(InputError, match=r"cannot use the proxy in [\w, ]*all_proxy[\w, ]*$"):
        Client(ModelSpec(f"{protocol}/x", base_url="http://model.invalid"))  # nothing is sent


@pytest.mark.parametrize(("league", "misses"), [(False, ()), (True, ("too_long",))])
def test_the_system_prompt_says_how_much_is_read(provider, league, misses):
    episode = play(provider, "anthropic", Reply("so " * 2000 + WIN.text), league=league)
    assert episode.turns[0].misses == misses
    assert ("first 4096 bytes" in provider.calls[0].body["system"]) == league


def test_our_own_stall_is_not_the_models_time():
    import asyncio

    async def measure():
        with stopwatch.Stopwatch("host", 9).timing() as elapsed:
            await asyncio.sleep(0.2)
            before = elapsed()
            time.sleep(1)  # noqa: ASYNC251
            await asyncio.sleep(0)
            return elapsed() - before

    assert asyncio.run(measure()) < 0.5


@each_protocol
@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        (Reply(None, tool="move"), "tool_call", 'move({"way": "up"})'),
        (Reply(None, refusal="I will not play."), "refusal", "I will not play."),
        (failure(400, "Your prompt was flagged."), "refusal", "Your prompt was flagged."),
    ],
)
def test_an_answer_with_no_text_has_a_cause_and_its_words(provider, protocol, reply, cause, words):
    assert play(provider, protocol, reply).turns[0].misses == (cause,)
    assert json_lines(Path("transcript").read_text())[0]["answer"]["text"] == words


@each_protocol
def test_a_plan_beside_a_tool_call_is_played(provider, protocol):
    assert play(provider, protocol, Reply(WIN.text, tool="move")).turns[0].misses == ()


@pytest.mark.parametrize(
    "reply",
    [
        failure(503, "The credit balance service is restarting"),
        failure(429, "Insufficient quota for this minute", "rate_limit_exceeded"),
        Reply(body={"error": {"message": "The content filter failed", "type": "server_error"}}),
        Reply(body={"error": {"message": "The safety system is unavailable"}}),
    ],
)
def test_a_status_or_a_code_comes_before_words(provider, reply):
    assert [turn.misses for turn in play(provider, "openai", reply).turns] == [()]


@pytest.mark.parametrize(
    "reply",
    [
        failure(400, "The deployment is time-sensitive"),
        failure(400, "Parameter 'flagged_words' is unknown"),
        failure(400, "The prompt is empty", "invalid_prompt"),
        failure(400, "Only best-effort capacity is left"),
    ],
)
def test_a_chance_word_makes_an_error_neither_a_refusal_nor_a_settings_fault(provider, reply):
    episode = play(provider, "openai", then=reply, effort="low")
    assert (episode.turns, episode.results()["reason"]) == ([], "fault")
