"""What only a real process shows of search/test_shapes.py."""

from tests.support.processes import sokoban

THREADS = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from sokoban_ladder import Board, grade

board, together = Board.from_xsb(["#" * 12, "#@$       .#", "#" * 12]), threading.Barrier(8)
sys.setswitchinterval(1e-6)

def first_grade(_):
    together.wait()
    return grade(board, {"actions": [{"do": "moves", "seq": "RR"}]}).points

print(list(ThreadPoolExecutor(8).map(first_grade, range(8))))
"""


def test_eight_threads_make_their_first_grade_on_a_wide_board():
    assert sokoban("-c", THREADS, program="python").out.strip() == str([2] * 8)
