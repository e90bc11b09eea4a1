"""What `sokoban solve` prints for each kind of level, and its exit status."""

import json

import pytest

from sokoban_ladder.cli import solve
from sokoban_ladder.levels.collection_solver import LevelResult
from sokoban_ladder.levels.level_files import read_one_board
from tests.support.boards_to_solve import FAULTY, LOST, corridor, too_hard
from tests.support.data import json_lines
from tests.support.processes import sokoban


def test_only_a_board_past_the_limits_says_that_its_moves_are_not_proved():
    boards = "\n\n".join([corridor(2), LOST, corridor(40).replace("@$ ", "@ $")])
    assert sokoban("solve", "-", stdin=boards).out.splitlines() == [
        "Level 1: 2 pushes, 2 moves: RR",
        "Level 2: no solution",
        f"Level 3: 39 pushes, 40 moves (only the pushes are proved fewest): r{'R' * 39}",
    ]
    small, lost, large = json_lines(sokoban("solve", "-", "--json", stdin=boards).out)
    assert list(small) == list(lost) == ["title", "solvable", "pushes", "moves", "solution"]
    assert (large["pushes"], large["movesProvedFewest"]) == (39, False)


def test_the_fewest_moves_are_proved_on_any_board():
    line = sokoban("solve", "-", "--json", "--metric", "moves", stdin=corridor(40)).out
    assert json.loads(line)["moves"] == 40 and "movesProvedFewest" not in line


def test_solve_goes_on_after_an_undecided_level_and_exits_with_3():
    solved = sokoban("solve", "-", "--json", stdin=f"{too_hard()}\n\n{corridor(1)}", status=3)
    hard, easy = json_lines(solved.out)
    assert hard.pop("atLeast") > 100
    assert hard == {"title": "Level 1"} | dict.fromkeys(["solvable", "pushes", "moves", "solution"])
    assert easy["solvable"] and "gave up on 1 level" in solved.err


@pytest.mark.parametrize("metric", ["pushes", "moves"])
def test_an_undecided_level_names_the_unit_of_its_bound(metric):
    outcome = LevelResult(read_one_board(corridor(40)), metric, solution=None, at_least=9)
    assert solve._as_text(outcome) == f"Level 1: undecided; any solution takes at least 9 {metric}"


def test_a_long_file_keeps_its_order():
    pushes = [1 + number % 29 for number in range(600)]  # a few are past the limits
    boards = [*map(corridor, pushes), FAULTY, LOST]
    solved = sokoban("solve", "-", "--json", stdin="\n\n".join(boards), status=2)
    *corridors, faulty, lost = json_lines(solved.out)
    assert [level["pushes"] for level in corridors] == pushes
    assert "error" in faulty and lost["solvable"] is False
