"""Grading on large boards, where the solver may give up: unknown is never taken for an answer."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Barrier

import pytest

from sokoban_ladder import (
    PuzzleTools,
    UndecidedError,
    check_solution,
    progress_reward,
    solve,
)
from sokoban_ladder.analysis import checking
from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.analysis.outlook import Inquiry
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.gym.puzzle import PuzzleEnv
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.levels.collection import any_level
from sokoban_ladder.levels.curriculum import Curriculum
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search import large_rooms
from sokoban_ladder.search.large_rooms import LargeRoomSolver
from sokoban_ladder.viewer.presentation import present_solution
from tests.support.boards import hall
from tests.support.undecided import ASTRAY, EASY, HARD, HARD_SOLUTION, widened, work_limit


@pytest.fixture
def little_work():
    with work_limit():
        yield


def replies_on_small_boards(count):
    """Yield a board's rows and legal moves, which follow its solution at first and then stray."""
    chance = Random(0)
    for number in range(count):
        board = as_board(Curriculum.chosen(3, (4, 9), False).puzzle("large", number))
        solution = solve(board).lurd.upper()
        wanted = solution[: chance.randrange(len(solution))] + "".join(chance.choices("UDLR", k=20))
        moves = ""
        position = board.position
        for move in wanted:
            if (after := step(board.room, position, move)) is not position:
                moves += move
                position = after
        yield board.rows, moves


def verdicts(rows, moves):
    """Return each push's verdict and the pushes left after it, as the puzzle's page has them."""
    board = as_board(rows, as_drawn=True)
    page = present_solution(any_level(board.room, board.position), parse_solution(moves))
    return [(push.get("verdict"), push.get("left")) for push in page["pushes"]]


def test_a_large_room_is_graded_as_the_same_puzzle_in_a_small_one():
    for rows, moves in replies_on_small_boards(40):
        small = check_solution(rows, moves)
        large = check_solution(widened(rows), moves)
        for fact in ("failure", "fatal_move", "progress"):
            assert getattr(large, fact) == getattr(small, fact)
        assert verdicts(widened(rows), moves) == verdicts(rows, moves)
        wide = as_board(widened(rows), as_drawn=True)
        narrow = as_board(rows)
        assert depth(wide.room, wide.position) == depth(narrow.room, narrow.position)


def test_a_solver_that_gives_up_says_less_but_nothing_false():
    seen = Counter()
    replies = list(replies_on_small_boards(40))
    for work in (1000, 2500, 8000, 40_000):
        with work_limit(work):
            for rows, moves in replies:
                truth = check_solution(rows, moves)
                found = check_solution(widened(rows), moves)
                assert found.failure in (truth.failure, "undecided")
                assert found.fatal_move in (truth.fatal_move, None)
                assert found.progress in (truth.progress, None)
                judged = zip(verdicts(widened(rows), moves), verdicts(rows, moves), strict=False)
                assert all(ours in (true, (None, None)) for ours, true in judged)
                seen[found.failure, bool(found.fatal_move)] += 1
    assert seen.keys() >= {
        ("undecided", False),
        ("stopped_short", False),
        ("fatal_push", True),
        ("fatal_push", False),
    }


@pytest.mark.parametrize(
    ("board", "reply", "failure", "progress", "words"),
    [
        (EASY, "R", "stopped_short", 0.5, "with 0 of 1 crate on marks."),
        (EASY, ASTRAY, "undecided", None, "could not decide whether the level can still be won."),
        (EASY, ASTRAY + "DD", "blocked_move", None, "an earlier push had lost the level."),
        (EASY, ASTRAY + "ULD", "fatal_push", None, "decide which push from move 5 on lost it."),
        (EASY, "URD", "fatal_push", 0, "on a dead square, from which it can reach no mark."),
        (HARD, HARD_SOLUTION, None, 1, "Solved in 30 moves and 30 pushes."),
        (HARD, "L", "undecided", 0, "could not decide whether the level can still be won."),
        (HARD, "R", "undecided", None, "could not decide whether the level can still be won."),
        (HARD, "DD", "blocked_move", 0, "Move 2, D, walks into the wall at (3,5)."),
        (HARD, "URD", "undecided", 0, "could not decide whether it could be won before."),
    ],
)
def test_a_grade_says_what_is_proved(little_work, board, reply, failure, progress, words):
    found = check_solution(board, reply)
    assert (found.failure, found.progress) == (failure, progress)
    assert str(found).endswith(words)


def test_a_winnable_end_proves_a_hard_board_winnable():
    with work_limit(3000), pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_rooms, "_QUICK_SHARE", 1)
        found = check_solution(HARD, HARD_SOLUTION[:-1])
        assert (found.failure, found.progress) == ("stopped_short", None)


def test_a_board_that_is_lost_from_its_start_blames_no_push():
    rows = ["########", "#      #", "#@ $   #", "#  #  .#", "# $  . #", "########"]
    unwinnable = [*rows[:3], "#  # ..#", "# $    #", rows[-1]]
    assert check_solution(rows, "RRR").failure == "stopped_short"
    for board in (unwinnable, widened(unwinnable)):
        assert check_solution(board, "RRRRR").failure == "blocked_move"
        assert check_solution(board, "RRRR").failure == "lost_from_start"


def test_feedback_needs_no_search(little_work, monkeypatch):
    monkeypatch.delattr(checking, "outlook_of")
    assert check_solution(EASY, ASTRAY).fault_without_solver.words.endswith("crate on marks.")


def test_many_answers_to_a_hard_board_cost_one_whole_search(little_work):
    for pushes in range(1, 10):
        assert check_solution(HARD, "R" * pushes + "U").failure == "undecided"
    assert len(large_rooms._search_whole.cache) == 1


def test_a_long_answer_asks_a_bounded_number_of_questions(monkeypatch):
    asked = []
    pushes_left = large_rooms.LargeRoomSolver.pushes_left

    def counting(solver, position):
        asked.append(position)
        return pushes_left(solver, position)

    monkeypatch.setattr(large_rooms.LargeRoomSolver, "pushes_left", counting)
    judged = verdicts(EASY, "RURRDLULLD" * 1000)
    assert len(judged) == 2000 and len(asked) < 1010
    assert judged[:2] == [("best", 1), ("slow", 2)] and judged[-2] == (None, None)


def test_threads_grade_at_the_same_time(monkeypatch):
    both_searching = Barrier(2, timeout=10)
    pushes_left = Inquiry.pushes_left

    def meeting(inquiry, position):
        both_searching.wait()
        return pushes_left(inquiry, position)

    monkeypatch.setattr(Inquiry, "pushes_left", meeting)
    with ThreadPoolExecutor(2) as threads:
        failures = threads.map(lambda reply: check_solution(EASY, reply).failure, "UL")
    assert list(failures) == ["stopped_short"] * 2


def test_the_dense_reward_pays_only_what_is_proved(little_work):
    assert progress_reward(["R", HARD_SOLUTION, "No."], [EASY, HARD, HARD]) == [0.5, 1, 0]
    with pytest.raises(UndecidedError, match="completion 1, at the start: the solver gave up"):
        progress_reward(["R", "R"], [EASY, HARD])
    with pytest.raises(UndecidedError, match="completion 0, after move 29: ") as raised:
        progress_reward([ASTRAY], [EASY])
    assert 0 < raised.value.at_least <= 27
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_the_environment_plays_a_large_board():
    env = PuzzleEnv()
    assert env.reset(options={"board": HARD})[1]["pushes_left"] == 30
    assert [env.step("R" * 15)[1] for _ in range(2)] == [0.5, 1.5]


def test_the_environment_raises_in_place_of_an_unknown_reward(little_work):
    env = PuzzleEnv()
    with pytest.raises(UndecidedError, match="at the start"):
        env.reset(options={"board": HARD})
    env.reset(options={"board": EASY})
    with pytest.raises(UndecidedError, match="after move 29"):
        env.step(ASTRAY)


def test_the_sparse_environment_plays_on_where_the_solver_gives_up(little_work):
    env = PuzzleEnv(reward="solved")
    assert "pushes_left" not in env.reset(options={"board": HARD})[1]
    _, reward, terminated, truncated, info = env.step("R")
    assert (reward, terminated, truncated, "pushes_left" in info) == (0, False, False, False)
    _, reward, terminated, _, info = env.step(HARD_SOLUTION[1:])
    assert (reward, terminated, info["pushes_left"]) == (1, True, 0)


def test_the_tools_raise_when_asked_for_an_unknown_reward(little_work):
    tools = PuzzleTools()
    tools.reset(board=EASY)
    assert tools.move(ASTRAY) == "The puzzle is over."
    with pytest.raises(UndecidedError):
        tools.get_reward()
    tools.reset(board=EASY)
    assert tools.get_reward() == 0


def test_a_reply_that_follows_the_solvers_own_solution_is_never_undecided(monkeypatch):
    rows = hall(12)[0].split("\n")
    start = read_board(rows)[1]
    pushes_left = LargeRoomSolver.pushes_left

    def only_at_the_start(solver, position):
        if position != start:
            raise UndecidedError(1)
        return pushes_left(solver, position)

    monkeypatch.setattr(LargeRoomSolver, "pushes_left", only_at_the_start)
    along = check_solution(rows, "<answer>DURRDURRDU</answer>")
    assert (along.failure, along.progress) == ("stopped_short", 3 / 12)
    assert check_solution(rows, "<answer>RRD</answer>").failure == "undecided"
