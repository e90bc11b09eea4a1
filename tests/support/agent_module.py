"""This module writes a user's agent to `mine.py`, and counts the calls that it gets."""

import runpy
from pathlib import Path

import pytest

MINE = """
import asyncio, os, time

def play(observation):
    with open("calls", "a") as calls:
        calls.write(print("debug") or ".")
    if str(observation["turn"]) == os.environ.get("FAIL_AT"):
        raise RuntimeError("boom " + os.environ.get("MY_KEY", ""))
    time.sleep(600 * (str(observation["turn"]) == os.environ.get("HANG_AT")))
    if observation["turn"] % 7 == 0:
        return "no plan"
    dead = observation["dead_squares"]
    safe = [it for it in observation["pushes_available"] if it["to"] not in dead]
    return {"actions": [{"do": "push", **it} for it in safe[observation["turn"] % 3:][:1]]}

async def later(observation):
    await asyncio.sleep(0)
    return play(observation)
"""


@pytest.fixture
def mine():
    Path("mine.py").write_text(MINE)
    return runpy.run_path("mine.py", run_name="mine")


def calls():
    return len(Path("calls").read_text())
