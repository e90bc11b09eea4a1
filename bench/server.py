"""The server, on a pusher episode (wall time, median of 5)"""

import json
import re
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from bench.measure import command, show, size
from tests.support.hosting import QUICK, Game, spectator_handshake
from tests.support.processes import BIN, finish


def new_game():
    return Game(Path(tempfile.mkdtemp(dir=".")).resolve(), QUICK | {"gameOverTicks": 24}, "sokoban")


def episode_with(spectators):
    """No spectator reads during the game. Afterwards half do, and must find its end."""
    start = time.perf_counter()
    game = new_game().ready()
    ready = time.perf_counter() - start
    with ExitStack() as stack:
        sockets = [stack.enter_context(spectator_handshake(game.port)) for _ in range(spectators)]
        for spectator in sockets:
            assert spectator.recv(12) == b"HTTP/1.1 101"
        seat = game.seat()
        start = time.perf_counter()
        seat.send(json.dumps({"policy": "pusher", "scripted": "pusher"}))
        while "done" not in json.loads(seat.recv()):
            pass
        seconds = time.perf_counter() - start
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{game.process.pid}/status").read_text())
        for spectator in sockets[::2]:
            assert b"perfectScore" in spectator.makefile("rb").read()
        finish(game.process)
    return ready, seconds, int(peak[1]) / 1024


def measure(_):
    runs = [(episode_with(0), episode_with(size(200, 2))) for _ in range(size(5, 1))]
    alone, watched = (
        [statistics.median(it) for it in zip(*side, strict=True)]
        for side in zip(*runs, strict=True)
    )
    show("ready after", f"{alone[0]:.2f} s")
    show("registration to results", f"{1000 * alone[1]:.0f} ms", f"{alone[2]:.0f} MB")
    slower = f"{watched[1] / alone[1] - 1:+.0%}, {watched[2]:.0f} MB"
    show("the same with 200 spectators", f"{1000 * watched[1]:.0f} ms", slower)

    game = new_game().ready()
    player = command(
        program=BIN / "sokoban-player",
        env={"COWORLD_PLAYER_WS_URL": game.seat_url, "PLAYER_SCRIPTED": "pusher"},
    )
    finish(game.process)
    show("sokoban-player", f"{player.megabytes:.0f} MB")
