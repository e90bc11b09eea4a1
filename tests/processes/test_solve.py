"""`sokoban solve` prints as it goes, and leaves no process behind when it is stopped."""

import signal
from pathlib import Path

import pytest

from tests.support.boards_to_solve import corridor, too_hard
from tests.support.processes import finish, start

LONG_FILE = f"{corridor(1)}\n\n" * 20_000


def started_on(text):
    """Return a `solve` command that has printed its first line."""
    Path("levels").write_text(text)
    process = start("solve", "levels")
    assert process.stdout.readline() == "Level 1: 1 push, 1 move: R\n"
    return process


# `finish` reads the output to its end, which comes only once every worker has gone.
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_signal_ends_the_worker_processes_too(number, status):
    process = started_on(LONG_FILE)
    process.send_signal(number)
    assert "Level 20000" not in finish(process, status, timeout=10).out


def test_ctrl_c_does_not_wait_for_a_hard_search():
    process = started_on(f"{corridor(1)}\n\n{too_hard()}")
    process.send_signal(signal.SIGINT)
    assert finish(process, 130).out == ""


def test_solve_ends_quietly_with_its_reader():
    process = started_on(LONG_FILE)
    process.stdout.close()
    with process.stdin, process.stderr:
        assert process.stderr.read() == ""
    assert process.wait(10) != 0
