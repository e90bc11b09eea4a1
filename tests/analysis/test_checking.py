"""The one grader of whole solutions, on boards of every size."""

import json
from random import Random

import numpy as np
import pytest

from sokoban_ladder import (
    Board,
    check_solution,
    grade,
    horizon,
    solution_reward,
)
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.solution import parse_solution
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.levels.curriculum import Curriculum
from tests.support.boards import BOARD, hall
from tests.support.data import SHARED, json_lines
from tests.support.undecided import work_limit

STEPS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="reads ../shared")


def plan(*entries):
    return {
        "actions": [{"do": "moves", "seq": it} if isinstance(it, str) else it for it in entries]
    }


def drawn(width, height, walls, marks, crates, cog):
    def glyph(at):
        kinds = ("+@" if at == cog else "*$" if at in crates else ". ")[at not in marks]
        return "#" if at in walls else kinds

    return ["".join(glyph((x, y)) for x in range(width)) for y in range(height)]


def plain_walk(walls, marks, crates, cog, moves, strict):
    crates, played, pushes, first_blocked = set(crates), 0, 0, None
    for dx, dy in map(STEPS.get, moves):
        ahead, beyond = (cog[0] + dx, cog[1] + dy), (cog[0] + 2 * dx, cog[1] + 2 * dy)
        if ahead in walls or (ahead in crates and beyond in walls | crates):
            first_blocked = first_blocked or played + 1
            if strict:
                break
        else:
            cog, pushes = ahead, pushes + (ahead in crates)
            crates = crates - {ahead} | {beyond} if ahead in crates else crates
        played += 1
        if crates == marks:
            break
    return (crates == marks, played, pushes, first_blocked), crates, cog


@pytest.mark.parametrize("strict", [False, True])
def test_the_grader_agrees_with_a_plain_walk(strict):
    chance, failures = Random(1), set()
    for _ in range(300):
        most = chance.choice([6, 6, 12, 64])
        width, height = chance.randint(5, most), chance.randint(5, most)
        inside = [(x, y) for x in range(1, width - 1) for y in range(1, height - 1)]
        walls = {(x, y) for x in range(width) for y in range(height)} - set(inside)
        count = chance.randint(1, max(1, len(inside) // 9))
        cog, *crates = chance.sample(inside, count + 1)
        marks = set(chance.sample(inside, count))
        if marks == set(crates) or 5 < count < 9:  # those take the solver long
            continue
        moves = "".join(chance.choices("UDLR", k=chance.choice([3, 200])))
        rows = drawn(width, height, walls, marks, crates, cog)
        found = check_solution(rows, f"<answer>{moves}</answer>", strict)
        expected, *left = plain_walk(walls, marks, crates, cog, moves, strict)
        assert (found.solved, found.moves, found.pushes, found.first_blocked) == expected
        assert found.board == Board.from_xsb(drawn(width, height, walls, marks, *left))
        assert check_solution(rows, plan(moves), strict).walk == found.walk
        with work_limit(100_000):
            failures.add(found.failure)
    assert failures >= {"blocked_move", "fatal_push", "stopped_short"}


@pytest.mark.parametrize(
    ("reply", "failure", "progress", "words"),
    [
        ("RRRLLL", None, 1, "Solved in 3 moves and 3 pushes."),
        ("RR", "stopped_short", 2 / 3, "The reply ends after 2 moves, with 0 of 1 crate on marks."),
        ("RUU", "blocked_move", 1 / 3, "Move 3, U, walks into the wall at (2,0)."),
        ("URRDL", "fatal_push", 0, "Move 5, L, pushes the crate at (2,2) and loses the level: "),
        ("RRDRUU", "fatal_push", 2 / 3, "Move 5, U, pushes the crate at (4,2) and loses the level"),
        (
            plan("R", {"do": "push", "box": 1, "dir": "R"}),
            "impossible_entry",
            1 / 3,
            "Entry 2 (push crate 1 R) was dropped: there is no crate 1.",
        ),
        ("No idea.", "no_usable_reply", 0, "The reply was unusable: there are no <answer> tags"),
    ],
)
def test_the_first_fault_and_the_progress_before_it(reply, failure, progress, words):
    found = check_solution(BOARD, reply)
    assert (found.failure, found.progress) == (failure, pytest.approx(progress))
    assert str(found).startswith(words) and found.usable == (failure != "no_usable_reply")


def test_squares_are_those_of_the_drawing_however_thick_its_walls():
    rows = ["#" * 16] * 2 + ["#" * 10 + "@$ #.#", "#" * 11 + "    #", "#" * 16]
    assert str(
        check_solution(["#" * 15, "#" * 10 + "@$#.#", "#" * 10 + "    #", "#" * 15], "R")
    ) == ("Move 1, R, pushes the crate at (11,1) into a wall.")
    assert check_solution(rows, plan({"do": "goto", "x": 10, "y": 2})).failure == "lost_from_start"


def test_a_whole_solution_is_graded_on_any_number_of_crates():
    board, solution = hall(30)
    pushes = plan(*({"do": "push", "box": box, "dir": "D"} for box in range(30)))
    assert solution_reward([solution, json.dumps(pushes), solution[:-1]], [board] * 3) == [1, 1, 0]
    short = check_solution(board, "DU")
    assert (short.failure, short.progress) == ("stopped_short", 1 / 30)
    assert check_solution(board, "RDDRU").failure == "fatal_push"
    with pytest.raises(InputError, match="30 crates, limit 8"):
        grade(Board.from_xsb(board), "R")
    with pytest.raises(InputError, match="129 columns, limit 128"):
        Board.from_xsb(hall(64)[0])


def test_a_ragged_board_in_ragens_alphabet_is_refused_with_its_line():
    with pytest.raises(InputError, match="the squares on line 2 do not line up"):
        Board.from_xsb("# # # #\n# P X O #\n# # # #")


def test_other_glyphs_are_refused_with_those_that_we_read():
    with pytest.raises(InputError, match=r"we read # wall, .* \$ or b crate"):
        Board.from_xsb("WWWW\nWPXO\nWWWW")


@needs_shared
def test_real_answers_on_every_board():
    for line in json_lines((SHARED / "real-answers.jsonl").read_text()):
        found = check_solution(line["board"], line["reply"])
        assert (found.solved, found.first_blocked) == (line["solved"], line["firstBlocked"])


def blind_replies():
    chance = Random(0)
    pairs = "".join(
        chance.choice(["UD", "DU", "LR", "RL"]) + chance.choice("UDLR") for _ in range(3000)
    )
    every = [{"do": "push", "box": box, "dir": way} for box in range(4) for way in "UDLR"]
    squares = [{"do": "goto", "x": x, "y": y} for x in range(1, 9) for y in range(1, 9)]
    yield from (pairs, "UDDULRRL" * 50, "URDL" * 99, "".join(chance.choices("UDLR", k=9999)))
    yield from ("U", "D", "L", "R", "UDDULRRL")
    yield from (json.dumps(plan(*entries)) for entries in (every, squares))
    yield from (json.dumps(plan(entry)) for entry in every)


@pytest.mark.parametrize(("pushes", "count"), [(1, 600), (2, 100), (3, 50)])
def test_no_reply_that_was_written_blind_earns_the_reward(pushes, count):
    boards = [as_board(Curriculum.chosen(4, pushes, True).puzzle("blind", n)) for n in range(count)]
    for reply in map(parse_solution, blind_replies()):
        solved = [check_solution(board, reply, strict=True).solved for board in boards]
        assert sum(solved) <= count / 10, reply


@needs_shared
def test_all_of_microban_can_be_asked():
    levels = SHARED / "microban" / "microban.txt"
    with work_limit(10_000_000):
        summary = horizon("optimal", levels=levels).summary
    assert summary.collection.total == 155
    assert summary.puzzles == summary.fitted_boards == summary.solve_rate.count >= 150


def test_a_push_entry_may_cross_a_large_board():
    rows = ["#" * 16, "#@$" + " " * 11 + ".#", "#" * 16]
    assert check_solution(rows, plan({"do": "push", "box": 0, "dir": "R", "times": 12})).solved


def test_rows_may_be_a_numpy_array():
    assert check_solution(np.array(["#####", "#@$.#", "#####"], object), "R").solved


def test_a_count_after_times_is_no_total():
    board = "######\n####.#\n###  #\n#@   #\n# $  #\n######"
    assert check_solution(board, "(right, left) x 2").moves == check_solution(board, "RLRL").moves
