"""This player chooses its own moves. It makes one push a turn, and never onto a dead square."""

import json
import os

from websockets.sync.client import connect


def plan(observation):
    """Return a plan of one push, which parks a crate if any push does."""
    targets = [[target["x"], target["y"]] for target in observation["targets"]]
    pushes = [
        push
        for push in observation["pushes_available"]
        if push["to"] not in observation["dead_squares"]
        and not observation["boxes"][push["box"]]["on_target"]
    ]
    pushes.sort(key=lambda push: push["to"] not in targets)
    actions = [{"do": "push", "box": push["box"], "dir": push["dir"]} for push in pushes]
    return {"actions": actions[:1]}


with connect(os.environ["COWORLD_PLAYER_WS_URL"], ping_timeout=None) as socket:
    socket.send(json.dumps({"policy": "careful", "kind": "scripted", "scripted": None}))
    for frame in map(json.loads, socket):
        if frame.get("type") == "observation":
            answer = {"type": "action", "id": frame["id"], "source": "scripted"}
            socket.send(json.dumps(answer | {"action": plan(frame["observation"])}))
        elif frame.get("done"):
            print(frame["result"])
            break
