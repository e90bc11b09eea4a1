"""Run the real commands. No real key, and no provider's real address, ever reaches them."""

import multiprocessing
import os
import socket
import subprocess
import sys
import time
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[2]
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
    """A command's output. Only one with `options` for its process starts from nothing."""
    process = start(*arguments, **options) if options else _Fork(arguments)
    return finish(process, status, stdin, traceback=traceback)


class _Fork:
    """A call of `main`, in a fork that has done the imports. It stands in for a `Popen`."""

    def __init__(self, arguments):
        self._arguments = [*map(str, arguments)]

    def communicate(self, stdin, timeout):
        with TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("in", "out", "err")]
            files[0].write_text(stdin or "", encoding="utf-8")
            given = self._arguments, environment(), files
            self._process = _forks().Process(target=_call_main, args=given)
            self._process.start()
            self._process.join(timeout)
            self.returncode = self._process.exitcode
            return [file.read_text(encoding="utf-8") for file in files[1:]]

    def kill(self):
        self._process.kill()


@cache
def _forks():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.warm"])
    path = os.pathsep.join([*filter(None, [os.environ.get("PYTHONPATH")]), str(ROOT)])
    with patch.dict(os.environ, environment(PYTHONPATH=path), clear=True):
        forkserver.ensure_running()
    return context


def _call_main(arguments, variables, files):
    from sokoban_ladder.cli import main

    os.environ.clear()
    os.environ.update(variables)
    for number, file in enumerate(files):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT), number)
    sys.stdin, sys.argv = os.fdopen(0, encoding="utf-8"), ["sokoban", *arguments]
    main()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "timed out"
        time.sleep(0.01)
    return result
