"""A long answer is heard out, and one that breaks off is paid for and never played."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import pytest

from sokoban_ladder.models import client
from tests.support.data import json_lines
from tests.support.model_play import WIN, each_protocol, play
from tests.support.provider import Reply, failure

pytestmark = pytest.mark.usefixtures("no_backoff")

WON = [("RRRR", ())]
BEFORE_THE_STOP = {"anthropic": -2, "openai": -3, "openai-responses": -1}


def played(episode):
    return [(turn.executed, turn.misses) for turn in episode.turns]


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(client, "WAIT_FOR_END", 0.1)
    monkeypatch.setattr(client, "WAIT_FOR_COUNTS", 1)


@each_protocol
def test_the_timeout_is_for_silence(provider, protocol):
    episode = play(provider, protocol, replace(WIN, reasoning="so " * 9, gap=0.2), timeout=1)
    assert (played(episode), len(provider.calls), episode.spent) == (WON, 1, 110)
    assert episode.usage.latency_ms > 1000 and not episode.usage.uncounted


def test_an_answer_that_never_ends_is_given_up_and_counted(provider, monkeypatch):
    monkeypatch.setattr(client, "LONGEST_ANSWER", 0.1)
    episode = play(provider, "anthropic", then=replace(WIN, gap=0.2), timeout=1)
    assert (episode.turns, len(provider.calls), episode.usage.wasted) == ([], 1, 1)


@each_protocol
def test_a_server_that_ignores_stream_still_plays(provider, protocol):
    episode = play(provider, protocol, replace(WIN, streams=False))
    assert (played(episode), episode.spent, provider.calls[0].body["stream"]) == (WON, 110, True)


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Unrecognized request argument supplied: stream_options", {"stream"}),
        ("Invalid 'stream_options': extra inputs are not permitted", {"stream"}),
        ("Your organization must be verified to stream this model.", set()),
        ("Streaming is not supported.", set()),
    ],
)
def test_a_server_that_refuses_to_stream_is_asked_without(provider, message, kept, caplog):
    caplog.set_level(logging.INFO, "sokoban_ladder")
    episode = play(provider, "openai", failure(400, message), Reply())
    assert episode.results()["levelsSolved"] == 1 and caplog.text.count("left out") == 1
    assert [it.body.keys() - {"model", "messages"} for it in provider.calls[1:]] == [kept] * 2


@each_protocol
def test_the_platforms_endpoint_is_never_asked_to_stream(provider, protocol, monkeypatch):
    monkeypatch.setenv("COWORLD_LLM_ENDPOINT", provider.url)
    assert played(play(provider, protocol, base_url=f"{provider.url}/v1")) == WON
    assert not provider.calls[0].body.keys() & {"stream", "stream_options"}


@each_protocol
@pytest.mark.parametrize("ending", ["drops", "stays open"])
@pytest.mark.parametrize("lacks_its_closing_mark", [False, True])
def test_a_whole_stream_is_played_however_its_connection_ends(
    provider, protocol, ending, lacks_its_closing_mark
):
    events = -1 if lacks_its_closing_mark and protocol != "openai-responses" else None
    episode = play(provider, protocol, replace(WIN, ending=ending, events=events), timeout=60)
    assert (played(episode), len(provider.calls), episode.spent) == (WON, 1, 110)


def test_a_whole_answer_whose_counts_never_come_is_played_and_estimated(provider):
    episode = play(provider, "openai", replace(WIN, ending="stays open", events=-2))
    assert (played(episode), episode.usage.uncounted) == (WON, 1)
    assert episode.usage.latency_ms < 1000


@each_protocol
@pytest.mark.parametrize(
    "end",
    [
        {"ending": "clean"},
        {"ending": "drops"},
        {"ending": "stays open"},
        {"body": {"error": {"type": "overloaded_error"}}},
    ],
)
def test_a_stream_that_breaks_off_is_counted_and_its_draft_is_not_played(provider, protocol, end):
    draft = Reply(reasoning="so " * 2500, events=BEFORE_THE_STOP[protocol], **end)
    episode = play(provider, protocol, draft, timeout=1)
    assert (played(episode), episode.usage.requests, episode.usage.wasted) == (WON, 2, 1)
    wasted = json_lines(Path("transcript").read_text())[0]["wasted"]
    assert wasted["estimated"] and wasted["outputTokens"] > 3000 and wasted["inputTokens"] >= 100
    assert wasted["text"] == draft.text


def chunks(*deltas, **last):
    events = [{"choices": [{"delta": it}]} for it in deltas] + [last] * bool(last)
    data = "".join(f": ping\n\ndata: {json.dumps(it)}\n\n" for it in events) + "data: [DONE]\n\n"
    return Reply(body=data.encode(), headers={"content-type": "text/event-stream"})


@pytest.mark.parametrize(
    ("reply", "misses"),
    [
        (chunks({"content": WIN.text[:5]}, None, {"content": WIN.text[5:]}), ()),
        (
            chunks(
                {"content": [{"type": "thinking", "thinking": [{"text": '{"actions": []}'}]}]},
                {"content": [{"type": "text", "text": WIN.text}]},
            ),
            (),
        ),
        (
            chunks(
                {"content": WIN.text},
                choices=[{"finish_reason": "stop", "native_finish_reason": "repetition"}],
            ),
            ("repetition",),
        ),
    ],
)
def test_streams_that_stray_from_the_protocol(provider, reply, misses):
    episode = play(provider, "openai", reply)
    assert (played(episode), len(provider.calls)) == ([("RRRR", misses)], 1 + len(misses))


@each_protocol
def test_a_garbled_stream_is_the_providers_failure(provider, protocol):
    data = b'event: content_block_delta\ndata: {"type": "content_block_delta", "index": \n\n'
    reply = Reply(body=data, headers={"content-type": "text/event-stream"})
    assert played(play(provider, protocol, reply)) == WON


def test_an_error_line_of_llama_cpp_is_that_error(provider):
    error = {"code": 400, "message": "the request exceeds the available context size"}
    data = f"error: {json.dumps(error)}\n\ndata: [DONE]\n\n".encode()
    reply = Reply(body=data, headers={"content-type": "text/event-stream"})
    episode = play(provider, "openai", then=reply)
    assert (episode.turns, len(provider.calls), episode.usage.requests) == ([], 1, 0)
    assert "available context size" in str(episode.fault)


def test_a_stream_has_lines_as_its_standard_says(provider):
    chunk = {"choices": [{"delta": {"content": f"\u2028{WIN.text}"}, "finish_reason": "stop"}]}
    lines = json.dumps(chunk, indent=0, ensure_ascii=False).split("\n")
    data = "".join(f"data: {line}\r\n" for line in lines) + "\r\n"
    reply = Reply(body=data.encode(), headers={"content-type": "text/event-stream"})
    assert (played(play(provider, "openai", reply)), len(provider.calls)) == (WON, 1)


@pytest.mark.parametrize("after", [" No, that", " No, that loses."])
def test_a_draft_in_a_stream_with_no_stop_reason_is_not_played(provider, after):
    episode = play(provider, "openai", chunks({"content": '{"actions": []}' + after}))
    assert (played(episode), episode.usage.wasted) == (WON, 1)


def test_a_server_that_gives_stop_reasons_must_give_one(provider):
    episode = play(provider, "openai", Reply(), chunks({"content": Reply().text}))
    assert (played(episode), episode.usage.wasted) == ([("." * 20, ()), *WON], 1)


def test_a_server_that_never_gives_a_stop_reason_works(provider):
    texts = [Reply().text, f"```json\n{Reply().text}\n```", "I give up.", f"{WIN.text} Done!"]
    episode = play(provider, "openai", *(chunks({"content": text}) for text in texts))
    assert played(episode) == [("." * 20, ())] * 2 + [("RRRR", ("malformed",))]
    assert len(provider.calls) == 4


def test_commentary_is_no_part_of_the_answer(provider):
    output = [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in (("commentary", Reply().text), ("final_answer", "I am not sure."))
    ]
    reply = Reply(body={"status": "completed", "output": output})
    assert played(play(provider, "openai-responses", reply)) == [("RRRR", ("malformed",))]


def test_such_a_servers_counted_answers_can_be_the_models_misses(provider):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    episode = play(provider, "openai", then=chunks({"content": "I see no way"}, usage=usage))
    assert (episode.results()["fallbackTurns"], episode.usage.wasted) == (10, 2)
