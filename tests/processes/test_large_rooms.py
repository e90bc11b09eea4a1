"""The search of large rooms, in real processes."""

from tests.support.boards import CROWDED
from tests.support.processes import finish, start


def test_ctrl_c_ends_a_long_search_and_the_next_one_still_works():
    code = f"""
import os, signal
from sokoban_ladder import Board, pushes_left
from sokoban_ladder.search import astar, large_rooms

advance, slices = astar._advance, []

def interrupted(maze, memory, *more):
    if len(memory.links) > 100_000:
        slices.append(os.kill(os.getpid(), signal.SIGINT) if len(slices) == 2 else None)
    return advance(maze, memory, *more)

astar._advance = interrupted
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
try:
    pushes_left(Board.from_xsb({CROWDED}))
except KeyboardInterrupt:
    print(len(slices), pushes_left(Board.from_xsb(["#" * 40, "#@$" + " " * 35 + ".#", "#" * 40])))
"""
    assert finish(start("-c", code, program="python")).out == "2 36\n"


def test_a_run_and_a_small_board_never_load_the_search_of_large_rooms():
    code = """
import sys
from sokoban_ladder import Board, check_solution, run, solve

run("pusher", seed=1, out="out")
solve(Board.from_xsb(["#####", "#@$.#", "#####"]))
str(check_solution(["######", "#@$ .#", "######"], "<answer>R</answer>"))
print([name for name in sys.modules if name.endswith((".astar", ".tablebase"))])
"""
    assert (
        finish(start("-c", code, program="python")).out == "['sokoban_ladder.search.tablebase']\n"
    )
