"""An answer that was paid for is kept and counted, and the league's clock times only the model."""

import asyncio
import json
import os
import threading
import time
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, run
from sokoban_ladder.common.errors import AbortError
from sokoban_ladder.game.episode import Episode
from sokoban_ladder.models.budget import Budget
from sokoban_ladder.models.connection import Connection
from sokoban_ladder.models.exchange import Request
from sokoban_ladder.models.model_config import ModelConfig
from sokoban_ladder.models.transcript import Transcript
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, in_order, like_pusher


def rehearse(provider, lanes, turns, **options):
    """Each answer's miss under a limit of 0.6 s, and the tokens spent."""
    account = Budget().account()

    async def lane(model):
        return [(await model.ask(Request(turn, seconds=0.6))).miss for turn in range(turns)]

    async def run_lanes():
        config = ModelConfig("openai/x", base_url=provider.url, **options)
        async with Connection(config, account) as connection:
            models = (connection.model(Transcript()) for _ in range(lanes))
            return [miss for it in await asyncio.gather(*map(lane, models)) for miss in it]

    return asyncio.run(run_lanes()), account.usage.tokens


def test_our_own_queue_is_not_the_models_lateness(provider):
    one_at_a_time = threading.Lock()

    def slowly(_):
        with one_at_a_time:
            time.sleep(0.1)
        return Reply()

    provider.script = slowly
    misses, spent = rehearse(provider, lanes=16, turns=4)
    assert misses == [None] * 64
    assert spent == 110 * len(provider.calls) and len(provider.calls) < 64 + 16


def test_a_slow_model_is_late_and_pays_once(provider):
    provider.script = lambda _: Reply(delay=0.7)
    assert rehearse(provider, lanes=4, turns=1) == (["late"] * 4, 4 * 110)


def test_a_server_with_room_gets_requests_together(provider):
    in_flight, most = set(), [0]

    def counting(call):
        in_flight.add(call.number)
        most[0] = max(most[0], len(in_flight))
        time.sleep(0.1)
        in_flight.remove(call.number)
        return Reply()

    provider.script = counting
    assert rehearse(provider, lanes=8, turns=12)[0] == [None] * 96 and most[0] >= 6


def test_a_wait_behind_our_own_abandoned_request_is_not_lateness(provider):
    provider.script = in_order(Reply(delay=600), Reply(delay=0.7), then=lambda _: Reply())
    assert rehearse(provider, lanes=1, turns=1, timeout=1.5)[0] == [None]


def test_a_slow_failure_is_not_lateness(provider):
    provider.script = in_order(Reply(status=503, body={}, delay=0.7), then=lambda _: Reply())
    assert rehearse(provider, lanes=1, turns=1) == ([None], 110)


def test_a_late_answers_tokens_are_in_the_figures(provider):
    provider.script = in_order(Reply(delay=6.2))
    flags = "--seeds", 42, "--out", "e", "--league", *provider.flags(), "--json"
    figures = json.loads(sokoban("eval", *flags).out)
    assert (figures["unusableReplies"]["late"]["count"], figures["totalTokens"]) == (1, 26 * 110)


def test_a_run_goes_on_from_its_transcript_and_from_no_other(provider):
    provider.script = lambda call: like_pusher(call) if call.number < 9 else failure(401)
    flags = *provider.flags(), "--out", "out"
    sokoban("run", "--seed", 42, *flags, status=1)
    assert [it.name for it in Path("out").iterdir()] == ["transcript.jsonl"]

    provider.script = like_pusher
    for other, named in (
        (("--seed", 1, *flags), "another seed (42)"),
        (("--prompt", "new", *flags), "another prompt"),
        (("--temperature", 0, *flags), "another temperature"),
        (("--out", "out"), "another policy"),
    ):
        assert named in sokoban("run", *other, status=2).err
    assert "seed 42: score 2,170,275" in sokoban("run", *flags).out
    assert len(provider.calls) == 25 + 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_an_answer_that_a_full_disk_lost_is_charged(provider):
    def fill_the_disk(call):
        Path("e/puzzles/puzzle-0/transcript.jsonl").symlink_to("/dev/full")
        return Reply()

    provider.script = fill_the_disk
    spec = ModelSpec("openai/x", base_url=provider.url)

    async def ask():
        async with Connection(spec, Budget().account()) as connection:
            await connection.model(Transcript(path)).ask(Request(system="Go." * 100))

    path = Path("e/puzzles/puzzle-0/transcript.jsonl")
    with pytest.raises(AbortError, match="cannot write"):
        asyncio.run(ask())
    path.unlink()
    usage = Transcript(path).usage
    assert (usage.requests, usage.uncounted, usage.input_tokens) == (1, 1, 120)


def test_a_level_that_is_always_refused_holds_up_no_other(provider):
    first_board = json.loads(sokoban("levels", "--seeds", 1, "--json").out.splitlines()[0])["rows"]
    provider.script = lambda call: (
        failure(400) if call.observation["board"] == first_board else like_pusher(call)
    )
    for seeds, scored in (("1,42", 1), ("1,2,42", 2)):
        flags = "--seeds", seeds, "--out", "e", *provider.flags(), "--concurrency", 1, "--json"
        figures = json.loads(sokoban("eval", *flags, status=1).out)
        assert (figures["episodes"], figures["errors"], figures["unfinished"]) == (scored, 1, 0)


def test_settings_that_are_always_refused_stop_an_evaluation_early(provider):
    provider.script = lambda _: failure(400)
    stopped = sokoban("eval", "--seeds", "0..99", "--out", "e", *provider.flags(), status=3)
    assert "--max-tokens" in stopped.err and len(provider.calls) < 16


def test_an_answer_is_on_disk_before_it_is_played(provider, monkeypatch):
    path, events = Path("out/transcript.jsonl"), []
    play = Episode.play

    def slow_sync(descriptor):
        if path.exists() and os.path.samestat(os.fstat(descriptor), path.stat()):
            time.sleep(0.02)  # so that a sync which nobody waits for ends too late
            events.append(("synced", path.read_text().count("\n")))

    def noted_play(episode, *arguments, **options):
        events.append(("played", len(episode.turns) + 1))
        return play(episode, *arguments, **options)

    monkeypatch.setattr(os, "fsync", slow_sync)
    monkeypatch.setattr(Episode, "play", noted_play)
    run(ModelSpec("openai/x", base_url=provider.url), seed=42, turns=3, out="out")
    assert events[:6] == [(event, turn) for turn in (1, 2, 3) for event in ("synced", "played")]
