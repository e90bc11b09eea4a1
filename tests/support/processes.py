"""Run the real commands. No real key, and no provider's real address, ever reaches them."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
NOWHERE = "http://127.0.0.1:9"
_SCRUBBED = ("ANTHROPIC_", "OPENAI_", "COGAME_", "COWORLD_", "PLAYER_", "RAY_", "INSPECT_")


def environment(**extra):
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_SCRUBBED) and not name.lower().endswith("_proxy")
    }
    safe = {"ANTHROPIC_BASE_URL": NOWHERE, "OPENAI_BASE_URL": NOWHERE, "BROWSER": "true"}
    return kept | safe | {name: str(value) for name, value in extra.items()}


def start(*arguments, program="sokoban", env=None, **options):
    return subprocess.Popen(
        [BIN / program, *map(str, arguments)],
        env=environment(**env or {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **options,
    )


def finish(process, status=0, stdin=None, timeout=200, traceback=False):
    try:
        process.out, process.err = process.communicate(stdin, timeout=timeout)
    finally:
        process.kill()
    assert ("Traceback" in process.err) == traceback, process.err
    assert process.returncode == status, process.out[-1000:] + process.err
    return process


def sokoban(*arguments, status=0, stdin=None, traceback=False, **options):
    return finish(start(*arguments, **options), status, stdin, traceback=traceback)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "timed out"
        time.sleep(0.01)
    return result
