"""This module has a replay of ours and one of the league's, to change and to verify."""

import json
from pathlib import Path

from sokoban_ladder import run
from sokoban_ladder.runs.loading import verify
from tests.support.data import DATA

OURS = run("pusher", seed=42).files["replay.json"].encode()
THEIRS = (DATA / "league" / "replays" / "deadline-1.replay").read_bytes()


def verified(data):
    Path("replay").write_bytes(data)
    return verify(Path("replay"))[0]


def changed(place, value):
    replay = target = json.loads(OURS)
    *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in path:
        target = target[key]
    target[last] = value(target[last]) if callable(value) else value
    return json.dumps(replay).encode()
