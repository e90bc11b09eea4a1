"""What only a real process shows of analysis/test_checking.py."""

import subprocess
import sys

from tests.support.boards import BOARD


def test_whether_it_is_solved_needs_no_numba():
    code = (
        "import sys; from sokoban_ladder import check_solution, solution_reward;"
        f"assert solution_reward(['RRR', 'U'], [{BOARD!r}] * 2) == [1, 0];"
        f"assert not check_solution({BOARD!r}, 'RR').solved and 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
