"""This module starts a real `sokoban serve`, set up as the platform would."""

import json
import socket
import urllib.request
from contextlib import suppress

from websockets.sync.client import connect

from tests.support.data import DATA, read_json
from tests.support.processes import finish, free_port, start, wait_until

TOKEN = "example-token"
LEAGUE_CONFIG = read_json(DATA / "league" / "config.json")
QUICK = {"tokens": [TOKEN], "seed": 42, "gameOverTicks": 0, "turnSpacingMs": 0}


class Game:
    def __init__(self, folder, config, program=None, **env):
        self.folder, self.port = folder, env.get("COGAME_PORT") or free_port()
        self.http, self.ws = (f"{scheme}://127.0.0.1:{self.port}" for scheme in ("http", "ws"))
        self.seat_url = f"{self.ws}/player?slot=0&token={TOKEN}"
        (folder / "config.json").write_text(json.dumps(config))
        places = {
            "COGAME_PORT": self.port,
            "COGAME_CONFIG_URI": (folder / "config.json").as_uri(),
            "COGAME_RESULTS_URI": (folder / "results.json").as_uri(),
            "COGAME_SAVE_REPLAY_URI": folder / "replay",
            "COGAME_EVENTS_URI": folder / "events.json",
            "COGAME_PLAYER_FAILURE_URI": folder / "player_failure.json",
        }
        self.process = start("serve", program=program, env=places | env, cwd=folder)

    def ready(self):
        def healthy():
            assert self.process.poll() is None, self.process.communicate()
            with suppress(OSError), urllib.request.urlopen(f"{self.http}/healthz", timeout=5):
                return True

        wait_until(healthy)
        return self

    def seat(self, **registration):
        seat = connect(self.seat_url, proxy=None, max_queue=None).__enter__()
        assert json.loads(seat.recv(10))["type"] == "welcome"
        if registration:
            seat.send(json.dumps(registration))
        return seat

    def player(self, **env):
        return start(program="sokoban-player", env={"COWORLD_PLAYER_WS_URL": self.seat_url, **env})

    def results(self):
        finish(self.process)
        assert not (self.folder / "player_failure.json").exists()
        return read_json(self.folder / "results.json")

    def failure(self):
        finish(self.process)
        assert not (self.folder / "results.json").exists() and not (self.folder / "replay").exists()
        return read_json(self.folder / "player_failure.json")


def next_frame(seat, kind):
    while (frame := json.loads(seat.recv(60))).get("type") != kind:
        pass
    return frame


def spectator_handshake(port):
    """A spectator's bare socket, which reads nothing unless it is asked to."""
    spectator = socket.create_connection(("127.0.0.1", port))
    spectator.sendall(
        b"GET /global HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    return spectator


def turns_of(game):
    return read_json(game.folder / "replay")["turns"]
