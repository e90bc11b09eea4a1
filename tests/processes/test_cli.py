"""What only a real process shows of cli/test_cli.py."""

import sys
from pathlib import Path

import pytest

from tests.support.cli import LEAGUE_REPLAY
from tests.support.data import read_json
from tests.support.processes import finish, start


def test_a_closed_pipe_does_not_cost_the_episode():
    process = start("run", "--seed", 1, "--out", "out", program="sokoban")
    process.stdout.close()
    assert process.wait(200) == 0
    assert read_json(Path("out/results.json"))["reason"] == "complete"


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["-m", "sokoban_ladder", "--help"], {"numba", "numpy", "pydantic", "anthropic", "openai"}),
        (["-m", "sokoban_ladder", "verify", LEAGUE_REPLAY], {"anthropic", "openai"}),
        (["-m", "sokoban_ladder", "run"], {"anthropic", "openai", "starlette"}),
        (["-c", "import sokoban_ladder.player"], {"numba", "numpy", "pydantic", "typer"}),
    ],
)
def test_heavy_imports_are_late(arguments, unwanted):
    log = finish(start("-X", "importtime", *arguments, program=Path(sys.executable).name)).err
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sokoban_ladder" in imported and not imported & unwanted


def test_ctrl_c_leaves_a_long_search_behind():
    """The search is in a kernel, where Python itself would not hear the signal."""
    code = """
import os, signal, threading
from sokoban_ladder import Board, solve
from sokoban_ladder.search import jit

rows = ["#" * 10, "#@       #", "# $$ $$  #", "#  $  $  #", "#        #", "#        #"]
board = Board.from_xsb([*rows, "#        #", "#......  #", "#        #", "#" * 10])
began, ended = jit._call, []

def call(kernel, given):
    if kernel.__name__ == "_search":
        slow = lambda *given: ended.append((os.kill(os.getpid(), signal.SIGINT), kernel(*given)))
        return began(slow, given)
    return began(kernel, given)

jit._call = call
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
try:
    solve(board, "moves")
except KeyboardInterrupt:
    jit._call = began
    print(len(ended), solve(Board.from_xsb("#####\\n#@$.#\\n#####")).lurd)
"""
    assert finish(start("-c", code, program="python")).out == "0 R\n"
