"""What only a real process shows of cli/test_cli.py."""

import signal
import sys
from pathlib import Path

import pytest

from tests.support.data import LEAGUE_REPLAY, read_json
from tests.support.processes import finish, sokoban, start, wait_until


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
        (
            ["-m", "sokoban_ladder", "solve", "level", "--json"],
            {"pydantic", "rich", "matplotlib", "bs4", "asyncio", "sokoban_ladder.options"},
        ),
        (["-c", "import sokoban_ladder.player"], {"numba", "numpy", "pydantic", "typer"}),
    ],
)
def test_heavy_imports_are_late(arguments, unwanted):
    Path("level").write_text("#####\n#@$.#\n#####\n")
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


def test_ctrl_c_saves_a_run_without_waiting_for_a_long_analysis():
    rows = ["#@       #", "# #$ $ $ #", "#  .$.$. #", "#  $ .   #", "#   . $  #", "#  $ . . #"]
    Path("big").write_text("\n".join(["#" * 10, *rows, "#    . # #", "#        #", "#" * 10]))
    process = start("run", "--levels", "big", "--out", "out")
    wait_until(lambda: "OUT OF STEPS" in process.stdout.readline())
    process.send_signal(signal.SIGINT)
    assert "no analysis. `sokoban view out`" in finish(process, 130).out
    assert "early" not in process.err and read_json(Path("out/results.json"))["scores"] == [70_000]
    assert not Path("out/replay.html").exists() and "OK" in sokoban("verify", "out").out


def test_ctrl_c_ends_a_dataset_at_once_and_says_that_it_left_no_file():
    process = start("dataset", "--solutions", 10_000, "--pushes", "30..34", "--out", "rows")
    wait_until(lambda: any(draft.stat().st_size for draft in Path().glob(".rows*")))
    process.send_signal(signal.SIGINT)
    assert "rows was not written" in finish(process, 130).err and not [*Path().iterdir()]


def test_a_chart_has_its_font_as_publishers_want_it_and_the_same_bytes_each_time():
    for name in ("one", "two"):
        sokoban("horizon", "--puzzles", 1, "--out", name, program="sokoban")
    one, two = (Path(name, "charts/by-length.pdf").read_bytes() for name in ("one", "two"))
    assert one == two and b"/FontFile2" in one and b"/Type3" not in one
