"""These helpers run the real commands, with no real key and no provider's real address."""

import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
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


def start(*arguments, program=None, env=None, cwd=".", **options):
    """A `sokoban` process that has done its imports. A named `program` starts from nothing."""
    arguments, variables = [*map(str, arguments)], environment(**env or {})
    if not program:
        return _Fork(arguments, variables, cwd, **options)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [BIN / program, *arguments], env=variables, cwd=cwd, encoding="utf-8", **pipes, **options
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


class _Fork:
    """A call of `main` in a fork, with as much of a `Popen` as the tests use."""

    def __init__(self, arguments, variables, cwd):
        readers, writers = zip(*(_forks().Pipe(duplex=False) for _ in range(3)), strict=True)
        ours, its = (writers[0], *readers[1:]), (readers[0], *writers[1:])
        self._process = _forks().Process(target=_call_main, args=(arguments, variables, cwd, its))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(os.dup(end.fileno()), mode, encoding="utf-8")
            for end, mode in zip(ours, "wrr", strict=True)
        )
        for end in (*ours, *its):
            end.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            self.kill()
            raise TimeoutError(f"the command ran for over {timeout} s")
        return self.poll()

    def communicate(self, stdin=None, timeout=None):
        with self.stdout, self.stderr, ThreadPoolExecutor(2) as threads:
            texts = threads.map(lambda it: it.read(), (self.stdout, self.stderr))
            with suppress(BrokenPipeError), self.stdin:
                self.stdin.write(stdin or "")
            self.wait(timeout)
            return tuple(texts)


@cache
def _forks():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.fork_preload"])
    path = os.pathsep.join([*filter(None, [os.environ.get("PYTHONPATH")]), str(ROOT)])
    with patch.dict(os.environ, environment(PYTHONPATH=path), clear=True):
        forkserver.ensure_running()
    return context


def _call_main(arguments, variables, cwd, pipes):
    from sokoban_ladder.cli import main

    os.environ.clear()
    os.environ.update(variables)
    os.chdir(cwd)
    for number, pipe in enumerate(pipes):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    tempfile.tempdir = None
    sys.stdin, sys.argv = os.fdopen(0, encoding="utf-8"), ["sokoban", *arguments]
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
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
