"""Boards, the solver and the graded turn, as Python users meet them."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import Board, generate_level, grade, new_episode, pushes_left, run, solve
from sokoban_ladder.common.errors import InputError
from tests.support.data import DATA, json_lines
from tests.support.games import plans

TURNS = json_lines((DATA / "graded-turns.jsonl").read_text())
CORRIDOR = Board.from_xsb("#######\n#@$ . #\n#######")


def test_the_recorded_turns():
    for turn in TURNS:
        found = grade(Board.from_xsb(turn["rows"]), turn["reply"])
        assert (
            found.executed,
            found.pushes_left_before,
            found.pushes_left_after,
            found.points,
        ) == (turn["executed"], turn["pushesLeftBefore"], turn["pushesLeftAfter"], turn["points"])


@settings(max_examples=25)
@given(st.integers(0, 99), st.lists(plans.filter(bool), min_size=1, max_size=8))
def test_a_grade_plays_as_an_episode_does(seed, turns):
    episode = new_episode(seed)
    for plan in turns:
        if not episode.done:
            found = grade(Board.from_xsb(episode.observation()["board"]), plan)
            assert found.executed == episode.play(plan).executed
            assert found.board.position == episode.plays[-1].position
            assert found.pushes_left_after == pushes_left(found.board)


def test_an_episodes_analysis_is_its_turns_grades():
    levels = run("pusher", seed=42).review.levels
    assert [[it.points for it in level.grades].count(-1) for level in levels] == [0, 0, 1, 1, 1, 1]


def test_an_unusable_reply_is_a_grade_that_says_why():
    found = grade(CORRIDOR, "I am lost")
    assert (found.usable, found.points, found.executed, found.board) == (
        False,
        0,
        "." * 20,
        CORRIDOR,
    )
    assert 'no JSON object with an "actions" list' in found.error and found.error in str(found)


def test_points():
    def points(board, seq):
        return grade(board, {"actions": [{"do": "moves", "seq": seq}]}).points

    room = Board.from_xsb("########\n#      #\n#  $@. #\n#      #\n########")
    assert [points(CORRIDOR, it) for it in ("L", "R", "RRR")] == [0, 1, 2]
    assert [points(room, it) for it in ("L", "LL")] == [0, -1]
    assert points(Board.from_xsb("#####\n#$@.#\n#####"), "L") == 0
    with pytest.raises(InputError, match="solved"):
        points(Board.from_xsb("####\n#@*#\n####"), "L")


def test_a_reply_may_hold_numpys_numbers():
    assert (
        grade(CORRIDOR, {"actions": [{"do": "push", "box": np.int64(0), "dir": "R"}]}).points == 1
    )


def test_a_board_is_a_value():
    level = generate_level(42, 0, "hard")
    board = Board.from_xsb(str(level))
    assert str(board).split("\n") == board.rows == level.rows
    assert {board, eval(repr(board)), pickle.loads(pickle.dumps(board))} == {board}
    lefts = [pushes_left(board.push(push)) for push in board.legal_pushes()]
    assert min(filter(None, lefts)) == level.opt_pushes - 1 == solve(board).pushes - 1
    assert solve(board, "moves").moves <= solve(board).moves == len(solve(board).lurd)
    with pytest.raises(ValueError, match="not one of this board's"):
        CORRIDOR.push(board.legal_pushes()[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#######\n#@$ ..#\n#######", "1 crate, 2 marked squares"),
        ("", "no level"),
        ("#####\n#@$.#\n#####\n\n#####\n#@$.#\n#####", "another starts on line 5"),
    ],
)
def test_what_is_no_board(text, message):
    with pytest.raises(ValueError, match=message):
        Board.from_xsb(text)


def test_a_grade_holds_no_table_and_crosses_processes():
    found = grade(Board.from_xsb(["######", "#@$ .#", "######"]), "<answer>RR</answer>")
    sent = pickle.dumps(found)
    assert pickle.loads(sent).points == 2 and len(sent) < 5000
