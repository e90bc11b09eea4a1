"""An outside agent, through the official SDK's client."""

import asyncio
import json
import re
import signal
from itertools import pairwise
from pathlib import Path

import httpx2
import pytest
from mcp import MCPError

from sokoban_ladder import evaluate, exam, horizon, run, skills
from tests.support.data import read_json
from tests.support.mcp_agents import (
    call,
    client_of,
    on_http,
    on_stdio,
    play,
    reply_to,
    started_by_the_sdk,
    state_of,
)
from tests.support.processes import finish, sokoban

pytest.importorskip("mcp")

COUNTS = re.compile(
    r"\d+ turns? played\. Results are in m\."
    r"|\d+ \w+ played, \d+ unfinished, 0 errors\. The report is m/report.html"
    r"|\w+ \d+/\d+(, about \d+ s left)?"
    r"|sokoban: (stopped early: )?the client has left; --resume goes on from here"
)


def beside_counts(log):
    return [line for line in log.splitlines() if not COUNTS.fullmatch(line)]


@pytest.mark.parametrize(
    ("flags", "figure", "own"),
    [
        ("eval --seeds 1..2 --turns 2", "score", lambda: evaluate(reply_to, seeds="1..2", turns=2)),
        ("horizon --puzzles 12", "horizon", lambda: horizon(reply_to, puzzles=12)),
        ("skills --puzzles 2", "skills", lambda: skills(reply_to, puzzles=2)),
    ],
    ids=["eval", "horizon", "skills"],
)
def test_on_stdio_an_agent_gets_its_own_score_though_it_leaves_midway(flags, figure, own):
    async def in_two_sittings(log):
        for turns in (3, 10_000):
            async with started_by_the_sdk(
                *flags.split(), "--out", "m", "--resume", log=log
            ) as client:
                _, state = await play(client, turns)
        return state

    with Path("log").open("w") as log:
        state = asyncio.run(in_two_sittings(log))
    assert state == {"done": True, "note": "Play is over, so nothing was played."}
    log = Path("log").read_text()
    assert "played, 0 unfinished" in log and not beside_counts(log)
    summary, expected = read_json(Path("m/summary.json")), own().summary.as_dict()
    assert (summary[figure], summary["requests"]) == (expected[figure], expected["requests"])
    assert summary["playerKind"] == "mcp" and "through MCP;" in Path("m/report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "pause", "line"),
    [("run --turns 1", 0, "6 turns played"), ("exam --puzzles 2", 6, "Puzzles 1/2")],
)
def test_a_hosts_log_has_only_counts_even_with_json(flags, pause, line):
    async def sitting(log):
        async with started_by_the_sdk(*flags.split(), "--out", "m", "--json", log=log) as client:
            await play(client, 1)
            await asyncio.sleep(pause)  # until a line of progress is due
            await play(client)

    with Path("log").open("w") as log:
        asyncio.run(sitting(log))
    log = Path("log").read_text()
    assert line in log and not beside_counts(log)


def test_on_http_a_killed_server_plays_nothing_twice():
    flags = "run", "--seed", 987654321, "--turns", 2, "--out", "m", "--label", "mine"

    async def sitting(url, token, turns, again=None):
        async with client_of(url, token) as client:
            stale = again and await call(client, "answer", **again)
            return *await play(client, turns), stale

    with on_http(*flags) as (_, url, token):
        last, state, _ = asyncio.run(sitting(url, token, 3))
    assert "987654321" not in json.dumps(state)
    with on_http(*flags) as (process, url, token):
        _, refused, _ = asyncio.run(sitting(url, token, 1))
        assert "stopped" in refused["note"] and "--resume" in finish(process, status=2).err
    with on_http(*flags, "--resume") as (process, url, token):
        *_, stale = asyncio.run(sitting(url, token, 10_000, last))
        assert process.wait(20) == 0
    assert stale["id"] == state["id"] and "nothing was played" in stale["note"]
    assert read_json(Path("m/results.json"))["scores"] == [
        run(reply_to, seed=987654321, turns=2).score
    ]

    async def restarted():
        async with on_stdio(*flags, "--resume") as client:
            return await call(client, "look")

    assert asyncio.run(restarted())["done"]


def test_a_run_keeps_its_secret_seed_however_it_is_stopped_even_before_an_answer():
    async def sitting(url, token, turns):
        async with client_of(url, token) as client:
            return await call(client, "look"), (await play(client, turns, repeats=1))[1]

    left_at = None
    for turns, stop in ((0, signal.SIGKILL), (0, signal.SIGTERM), (1, signal.SIGKILL), (0, None)):
        with on_http("run", "--out", "m", "--resume") as (process, url, token):
            first, last = asyncio.run(sitting(url, token, turns))
            assert not first["done"] and first == (left_at or first)
            left_at = last
            if stop:
                process.send_signal(stop)
                out, err = process.communicate()
                assert not out and "seed" not in err and "score" not in err


@pytest.mark.parametrize("command", ["run", "exam"])
def test_a_copy_that_is_never_called_leaves_the_folder_to_the_one_that_is(command, tmp_path):
    flags = command, "--out", "m", "--resume"

    async def sitting():
        async with on_stdio(*flags) as idle:
            await idle.list_tools()
            ended = sokoban(*flags, "--mcp", "stdio")  # by its end, the first has loaded too
            assert not (ended.out or ended.err or [*tmp_path.iterdir()])
            async with on_stdio(*flags) as real:
                return await play(real, 1)

    last, state = asyncio.run(sitting())
    assert last and not state["done"]


def test_what_is_refused_changes_nothing():
    async def sitting(url, token):
        async with client_of(url, token, "legacy") as first:
            state = await call(first, "look")
            good = {"id": state["id"], "reply": reply_to(state["observation"])}
            async with client_of(url, token, "legacy") as second:
                refused = await second.call_tool("answer", good)
            assert refused.is_error and "Another client" in refused.content[0].text
            for bad in ({"reply": "x" * 2_000_000}, {"reply": 7}, {"id": None}):
                assert (await first.call_tool("answer", good | bad)).is_error
            with pytest.raises(MCPError, match="limit of 4 MB"):
                await first.call_tool("answer", good | {"reply": "x" * 10_000_000})
            assert await call(first, "look") == state
        async with client_of(url, token, "2026-07-28") as third:
            await play(third, repeats=1)
            assert (await third.call_tool("answer", good)).is_error

    with on_http("exam", "--puzzles", 3, "--out", "m") as (process, url, token):
        assert url.startswith("http://127.0.0.1:")
        ours = {"Authorization": f"Bearer {token}"}
        for headers, status in (
            ({"Authorization": "Bearer no"}, 401),
            (ours | {"Origin": "http://other.example"}, 403),
        ):
            assert httpx2.post(url, json={}, headers=headers, trust_env=False).status_code == status
        asyncio.run(sitting(url, token))
        assert process.wait(20) == 0
    summary = read_json(Path("m/summary.json"))
    assert (summary["requests"], summary["points"]["mean"]) == (
        3,
        exam(reply_to, puzzles=3).summary.points.mean,
    )


def test_a_client_discovers_the_server_and_with_no_session_is_known_by_its_name():
    async def sitting(url, token):
        async with (
            on_stdio("exam", "--out", "other") as piped,
            client_of(url, token) as first,
            client_of(url, token, name="another") as second,
        ):
            for client in (piped, first, second):
                assert "Call look once" in client.session.discover_result.instructions
            state = await call(first, "look")
            refused = await second.call_tool("answer", {"id": state["id"], "reply": "Hm."})
            assert refused.is_error and "Another client" in refused.content[0].text
            assert await call(first, "look") == state

    with on_http("exam", "--puzzles", 3, "--out", "m") as (_, url, token):
        asyncio.run(sitting(url, token))


def test_an_unusable_reply_gets_one_retry_and_a_picture_is_a_picture():
    async def sitting():
        async with on_stdio("exam", "--puzzles", 2, "--board", "image", "--out", "m") as client:
            result = await client.call_tool("look", {})
            assert [it.type for it in result.content] == ["text", "image"]
            assert "iVBOR" not in result.content[0].text and result.structured_content is None
            states = [state_of(result)]
            for _ in range(2):
                states.append(await call(client, "answer", id=states[-1]["id"], reply="Hm."))
            return states

    first, retry, second = asyncio.run(sitting())
    assert first["observation"] == retry["observation"] != second["observation"]
    assert (
        retry["id"] != first["id"] and "could not be used" in retry["note"] and not second["note"]
    )


def test_a_model_reads_rows_under_each_other_and_what_is_left_with_the_rules_once():
    async def sitting():
        async with on_stdio("exam", "--puzzles", 3, "--out", "m") as client:
            assert not any(tool.output_schema for tool in (await client.list_tools()).tools)
            first = await client.call_tool("look", {})
            reply = {"id": state_of(first)["id"], "reply": '{"actions": []}'}
            second, repeated = [await client.call_tool("answer", reply) for _ in range(2)]
            return first, second, repeated, await client.call_tool("look", {})

    expected = (True, 3), (False, 2), (True, 2), (True, 2)
    for result, (has_rules, left) in zip(asyncio.run(sitting()), expected, strict=True):
        state, text = state_of(result), result.content[0].text
        assert result.structured_content is None and (state["rules"] in text) == has_rules
        assert ",\n".join(map(json.dumps, state["observation"]["board"])) in text
        assert text.endswith(
            f"Puzzles or episodes left, including this one: {left}\nid: {state['id']}"
        )


def test_rules_come_again_when_they_change():
    async def sitting():
        async with on_stdio("skills", "--puzzles", 2, "--out", "m") as client:
            results = [await client.call_tool("look", {})]
            while not (state := state_of(results[-1]))["done"]:
                reply = {"id": state["id"], "reply": "Hm."}
                results.append(await client.call_tool("answer", reply))
            return results[:-1]

    results = asyncio.run(sitting())
    rules = [state_of(result)["rules"] for result in results]
    changed = [new != old for old, new in pairwise(["", *rules])]
    assert [state_of(result)["rules"] in result.content[0].text for result in results] == changed
    assert 1 < sum(changed) < len(changed) and state_of(results[-1])["left"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("exam --mcp web", "stdio, a port"),
        ("exam --mcp 0 --concurrency 2", "--concurrency does not go"),
        ("exam --mcp stdio --puzzles 0", "--puzzles"),
        ("run --mcp stdio --levels missing.xsb", "missing.xsb"),
    ],
)
def test_flags_that_cannot_work_are_refused_before_any_call(flags, message):
    assert message in sokoban(*flags.split(), "--out", "m", status=2).err


def test_a_copy_that_is_called_too_early_waits_its_turn():
    flags = "exam", "--puzzles", 2, "--out", "m", "--resume"

    async def sitting():
        async with on_stdio(*flags) as second:
            async with on_stdio(*flags) as first:
                await play(first, turns=1)
                refused = await second.call_tool("look", {})
            return refused, await call(second, "look")

    refused, later = asyncio.run(sitting())
    assert refused.is_error and "Another copy" in refused.content[0].text and later["left"] == 1
