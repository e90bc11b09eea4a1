"""Real server and player processes on loopback."""

import json
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve as websocket_server

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.protocol import MAX_FRAME_BYTES
from sokoban_ladder.server.hosted_config import parse_config
from tests.support.data import ROOT, read_json
from tests.support.hosting import (
    LEAGUE_CONFIG,
    QUICK,
    TOKEN,
    next_frame,
    spectator_handshake,
    turns_of,
)
from tests.support.processes import NOWHERE, finish, free_port, sokoban, start, wait_until
from tests.support.provider import Reply

ITSELF = {"policy": "my bot", "kind": "scripted", "scripted": None}


def action(number, seq, **fields):
    plan = {"actions": [{"do": "moves", "seq": seq}], "say": "hello", "notes": "private note"}
    return json.dumps(
        {"type": "action", "id": number, "source": "scripted", "action": plan} | fields
    )


def refusal(url):
    with pytest.raises(InvalidStatus) as refused, connect(url, proxy=None):
        pass
    return refused.value.response.status_code


def test_the_leagues_config_with_a_player_that_starts_first(serve):
    game = serve(LEAGUE_CONFIG, ready=False)
    finish(game.player(PLAYER_SCRIPTED="pusher"))
    assert game.process.poll() is None  # the grace time
    assert game.results()["scores"] == [2_170_275]
    assert "frames and verdicts" in sokoban("verify", game.folder / "replay").out
    events = read_json(game.folder / "events.json")
    assert [it["tick"] for it in events if it["kind"] == "deadlock"] == [161, 266, 309, 430]
    written = [
        (game.folder / it).stat().st_mtime_ns for it in ("replay", "events.json", "results.json")
    ]
    assert written == sorted(written)


def test_the_leagues_exact_bytes(serve):
    game = serve()
    body = b'{"policy":"pusher","prompt":"ignored","scripted":"pusher"}'
    with connect(game.seat_url, proxy=None, max_queue=None) as seat:
        assert (
            seat.recv()
            == '{"type":"welcome","protocol":"sokoban/v1","slot":0,"alias":"Alpha","turn_moves":20}'
        )
        seat.send(b"\x81" + struct.pack("<H", len(body)) + body)
        seat.send(json.dumps({"policy": "second", "scripted": "nudger"}))
        first, *_, last = list(seat)
    assert first == '{"type":"turn","turn":1,"tick":20,"level":1,"of":6,"alias":"Alpha"}'
    assert json.loads(last) == {"done": True, "result": game.results()}
    assert json.loads(last)["result"]["scores"] == [2_170_275]


def test_the_documented_player(serve):
    game = serve()
    example = ROOT / "examples" / "own_player.py"
    assert example.read_text() in (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
    finish(
        start(
            example, program=Path(sys.executable).name, env={"COWORLD_PLAYER_WS_URL": game.seat_url}
        )
    )
    results = game.results()
    assert (results["names"], results["fallbackTurns"], results["deadSeats"]) == (
        ["careful"],
        0,
        [False],
    )
    assert results["pushesTotal"] > 20


def test_a_player_that_misbehaves_in_every_way(serve):
    game = serve(turnBudgetMs=1500)
    assert refusal(game.seat_url.replace(TOKEN, "wröng")) == 403
    assert refusal(game.seat_url.replace("slot=0", "slot=1")) == 403
    game.seat().close()  # never registered, so the seat is free again
    time.sleep(0.2)
    seat = game.seat()
    assert refusal(game.seat_url) == 409
    for garbage in (b"", b"\x81\xff", b"\x81\x01\x00\xff", "[" * 50_000, "null", '{"prompt": 5}'):
        seat.send(garbage)
    seat.send(json.dumps(ITSELF | {"policy": "\ud83d\n" + "x" * 99}))

    for answers in (
        [action(0, "D"), action(True, "D"), action([1], "D"), action(1, "U"), action(1, "D")],
        [action(1, "D")],
        [action(3, "D", source="fallback")],
        [action(4, "D", action={"actions": "DD"})],
        ["x" * (MAX_FRAME_BYTES + 1)],
    ):
        assert next_frame(seat, "observation")["turn_budget_ms"] == 1500
        for answer in answers:
            seat.send(answer)
    with pytest.raises(ConnectionClosed) as closed:
        next_frame(seat, "never")
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009

    results = game.results()
    assert (results["deadSeats"], results["turnsPlayed"], results["fallbackTurns"]) == (
        [True],
        60,
        59,
    )
    assert results["names"] == ["\ufffd " + "x" * 62]
    first, *others = turns_of(game)[:5]
    assert first["plan"]["actions"] == [{"do": "moves", "seq": "U"}]
    assert [it["misses"] for it in others] == [
        ["late"],
        ["player_fallback"],
        ["malformed"],
        ["player_gone"],
    ]


def test_an_unknown_baseline_is_the_players_failure(serve):
    game = serve()
    told = finish(game.player(PLAYER_SCRIPTED="pushr"), 2).err
    declared = game.failure()
    assert declared["kind"] == "player_error" and declared["message"] in told
    assert "unknown baseline 'pushr'; choose from" in told


def test_a_v3_registration_is_refused_and_no_model_is_asked(serve, provider):
    game = serve(env={"COWORLD_LLM_ENDPOINT": provider.url})
    *_, last = game.seat(type="register", policy="new", kind="llm", prompt="a secret")
    declared = game.failure()
    assert json.loads(last)["reason"] == declared["message"] and not provider.calls
    assert declared["kind"] == "player_error" and "sokoban/v3" in declared["message"]


def test_the_player_says_that_its_server_died(serve, provider):
    provider.script = lambda _: Reply(delay=600)
    game = serve(env={"COWORLD_LLM_ENDPOINT": provider.url})
    player = game.player(PLAYER_PROMPT="")
    wait_until(lambda: provider.calls)
    game.process.kill()
    assert "went away before the episode ended" in finish(player, 1).err


def test_the_platforms_name_beats_the_players_label(serve):
    game = serve(players=[{"name": "Newcomer (Ann B)"}], maxTurns=1)
    game.seat(policy="The champion", scripted="pusher")
    assert game.results()["names"] == ["Newcomer (Ann B)"]


def test_a_seat_that_may_return_is_kept_and_its_clock_runs(serve):
    game = serve(turnBudgetMs=60_000, maxTurns=11)
    returning = ITSELF | {"may_return": True}

    def come_back(**registration):
        with suppress(InvalidStatus):  # the server has yet to see the last socket close
            return game.seat(**registration)

    with game.seat(**returning) as seat:
        next_frame(seat, "observation")
    for stranger in ({"scripted": "pusher"}, returning | {"episode": "another"}):
        with wait_until(partial(come_back, **stranger)) as seat:
            assert [json.loads(it)["type"] for it in seat] == ["refused"]
    seat = wait_until(partial(come_back, **returning))
    question = next_frame(seat, "observation")
    assert question["id"] == 1 and question["turn_budget_ms"] < 60_000
    seat.send(json.dumps({"type": "give_up", "id": 1}))
    assert next_frame(seat, "observation")["id"] == 11
    seat.send(action(11, "U"))
    results = game.results()
    assert (results["levelMoves"][:2], results["fallbackTurns"]) == ([200, 20], 0)
    assert results["deadSeats"] == [False]
    told = sokoban("analyze", game.folder / "replay", "--json").out
    given_up = json.loads(told)["levels"][0]
    assert (given_up["givenUp"], given_up["cause"]) == (True, "stopped")


def test_an_empty_seat_is_the_players_failure(serve):
    game = serve(ready=False, player_connect_timeout_seconds=0.1, lobbyJoinTimeoutTicks=12)
    assert game.failure() == {
        "message": "no player registered within 0.5 s",
        "failed_policy_index": 0,
        "kind": "player_error",
    }


def test_sigterm_in_mid_game_is_inconclusive(serve):
    game = serve(gameOverTicks=2400)
    next_frame(game.seat(**ITSELF), "observation")
    game.process.send_signal(signal.SIGTERM)
    assert game.failure()["kind"] == "episode_inconclusive"


def test_spectators_learn_no_secret_until_the_end(serve):
    seed = 1234567890123456789
    game = serve(seed=seed, maxTurns=3)
    seat = game.seat(**ITSELF)
    deaf = spectator_handshake(game.port)
    for number in (1, 2):
        next_frame(seat, "observation")
        seat.send(action(number, "UL"))
    next_frame(seat, "observation")
    with deaf, connect(f"{game.ws}/global", proxy=None) as late:
        so_far = late.recv(10)
        assert ["turn" in it for it in json.loads(so_far)["updates"]] == [False, True, True]
        seat.send(action(3, "U"))
        assert str(seed) in "".join(late)
        game.results()
    assert "hello" in so_far
    for secret in (str(seed), TOKEN, "private note", "verdict", "optMoves", "perfect"):
        assert secret not in so_far + game.process.out + game.process.err


def test_http_uris(serve):
    stored = {}

    class Store(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(QUICK).encode())

        def do_PUT(self):
            first_try = self.path not in stored
            stored[self.path] = self.rfile.read(int(self.headers["content-length"]))
            self.send_response(503 if first_try else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Store) as store:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        names = ("CONFIG", "RESULTS", "SAVE_REPLAY", "EVENTS")
        game = serve(
            env={f"COGAME_{it}_URI": f"http://127.0.0.1:{store.server_port}/{it}" for it in names}
        )
        finish(game.player(PLAYER_SCRIPTED="pusher"))
        finish(game.process)
        store.shutdown()
    assert list(stored) == ["/SAVE_REPLAY", "/EVENTS", "/RESULTS"]
    assert json.loads(stored["/RESULTS"])["scores"] == [2_170_275]


@pytest.mark.parametrize(
    ("variable", "uri"),
    [("COGAME_SAVE_REPLAY_URI", "config.json/replay"), ("COGAME_RESULTS_URI", ".")],
)
def test_an_unwritable_path_is_refused_at_the_start(serve, variable, uri):
    log = finish(serve(env={variable: uri}, ready=False).process, 2).err
    assert variable in log and "Watch at" not in log


def test_a_replay_that_cannot_be_sent_loses_nothing(serve, tmp_path):
    uri = f"{NOWHERE}/replay?signature=secret"
    game = serve(env={"COGAME_SAVE_REPLAY_URI": uri, "TMPDIR": tmp_path})
    finish(game.player(PLAYER_SCRIPTED="nudger"))
    log = finish(game.process, 2).err
    (rescued,) = tmp_path.glob("sokoban-*")
    assert "COGAME_SAVE_REPLAY_URI" in log and str(rescued) in log and "secret" not in log
    assert read_json(rescued / "replay.json")["results"] == read_json(game.folder / "results.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stepBudget": 100}, "stepBudget 100 contradicts"),
        ({"levelCount": 5}, "levelCount 5 contradicts"),
        ({"maxTicks": 1}, "maxTicks 1 contradicts"),
        ({"variant": "hard"}, "tierLadder contradicts variant"),
        ({"levelTurnCap": 99}, "over the limit of 800"),
        ({"gridSize": 12}, "gridSize"),
        ({"tokens": []}, "tokens"),
        ({"turnBudget": 1}, "turnBudget"),
    ],
)
def test_a_config_that_contradicts_itself(change, message):
    with pytest.raises(InputError, match=message):
        parse_config(json.dumps(LEAGUE_CONFIG | change).encode())


def test_a_ladder_is_named_by_its_tiers():
    def game(*tiers):
        return parse_config(json.dumps(QUICK | {"tierLadder": tiers}).encode()).game()

    assert (game(*["medium"] * 2, *["hard"] * 4).variant, game("hard").variant) == (
        "hard",
        "custom",
    )


def test_started_by_hand():
    port = free_port()
    server = start("serve", program="sokoban", env={"COGAME_PORT": port})
    url = wait_until(lambda: server.stderr.readline().partition("The seat is ")[2]).strip()
    assert url.startswith(f"ws://127.0.0.1:{port}/")
    assert "cannot listen" in sokoban("serve", env={"COGAME_PORT": port}, status=2).err
    finish(
        start(
            program="sokoban-player",
            env={"COWORLD_PLAYER_WS_URL": url, "PLAYER_SCRIPTED": "nudger"},
        )
    )
    finish(server)
    assert [read_json(it)["names"] for it in Path("runs").glob("*/results.json")] == [["nudger"]]


def test_the_player_leaves_a_server_of_another_protocol():
    def welcome(connection):
        connection.send('{"type":"welcome","protocol":"sokoban/v3"}')
        connection.recv()

    with websocket_server(welcome, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {"COWORLD_PLAYER_WS_URL": f"ws://127.0.0.1:{server.socket.getsockname()[1]}"}
        assert "set PLAYER_PROMPT" in finish(start(program="sokoban-player", env=env), 2).err
        player = finish(start(program="sokoban-player", env=env | {"PLAYER_PROMPT": "hi"}), 2)
    assert "speaks sokoban/v3" in player.err
