"""Boards in other projects' alphabets, and the lines of a SOK file that are easily misread."""

import json
from pathlib import Path
from random import Random

import gymnasium
import pytest

from sokoban_ladder import Board, generate_level, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.board import as_board
from sokoban_ladder.levels.level_files import Faulty, parse_collection
from sokoban_ladder.rewards import solution_reward
from tests.support.processes import sokoban

A, B = "#####\n#@$.#\n#####", "######\n#@$ .#\n######"
EVERY_SQUARE = ["#######", "#     #", "#+$ * #", "# $.  #", "#######"]
RAGEN, REASONING_GYM = "#_OX√PS", "+-X@$*%"
# Each project's glyphs, and how it writes a row of them.
STYLES = {
    "RAGEN": (RAGEN, "".join),
    "RAGEN, parted": (RAGEN, " ".join),
    "VAGEN": (RAGEN, lambda row: "".join(f" {glyph} \t" for glyph in row)),
    "reasoning-gym": (REASONING_GYM, lambda row: " ".join(row) + "  "),
    "reasoning-gym, unparted": (REASONING_GYM, "".join),
}
in_every_style = pytest.mark.parametrize("style", STYLES)


def written(rows, style):
    glyphs, write = STYLES[style]
    return "\n".join(write(row.translate(str.maketrans("# .$*@+", glyphs))) for row in rows)


def titles(text):
    return [level.title for level in parse_collection(text)]


@in_every_style
def test_a_board_is_the_same_in_every_alphabet(style):
    for rows in (EVERY_SQUARE, *(generate_level(seed, 0, "medium").rows for seed in range(3))):
        text, board = written(rows, style), as_board(rows, as_drawn=True)
        for given in (text, text.strip(), text.split("\n"), text.replace("\n", "|")):
            assert as_board(given, as_drawn=True) == board


def test_a_file_may_hold_boards_in_several_alphabets():
    text = "\n".join(f"; {style}\n{written(EVERY_SQUARE, style)}" for style in STYLES)
    levels = list(parse_collection(text))
    assert [level.title for level in levels] == [*STYLES]
    assert {Board(level.room, level.start) for level in levels} == {Board.from_xsb(EVERY_SQUARE)}


@pytest.mark.parametrize("style", ["VAGEN", "reasoning-gym"])
def test_the_library_reads_the_other_alphabets(style):
    board = written(B.split("\n"), style)
    assert solve(board) == solve(B)
    assert solution_reward(completions=["<answer>RR</answer>"], board=[board]) == [1]
    environment = gymnasium.make("sokoban_ladder.gym:Puzzle-v0")
    assert environment.reset(options={"board": board}) == environment.reset(options={"board": B})


def test_saved_answers_may_bring_boards_in_the_other_alphabets():
    boards = written(A.split("\n"), "RAGEN"), written(B.split("\n"), "reasoning-gym")
    lines = [json.dumps({"board": board, "reply": "<answer>RR</answer>"}) for board in boards]
    Path("answers.jsonl").write_text("\n".join(lines))
    summary = json.loads(sokoban("horizon", "--from", "answers.jsonl", "--out", "h", "--json").out)
    assert (summary["puzzles"], summary["solveRate"]["mean"]) == (2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#####\n#P__#\n#####", "fits both XSB and RAGEN's"),
        ("######\n#PXO.#\n######", "unknown glyph '.' on line 2; the board is nearest to RAGEN's"),
        ("#####\n#@$O#\n#####", "unknown glyph 'O' on line 2; we read # wall"),
        ("+++++\n+*@X+\n+-Z-+\n+++++", "unknown glyph 'Z' on line 3; .* reasoning-gym's"),
        ("######\n#P XO#\n######", "line 2 do not line up"),
        ("#####\n#P XO#\n#####", "line 2 do not line up"),
        ("+ + + + + +\n+ *   @ X +\n+ + + + + +", "line 2 do not line up"),
        ("#####\n#PXO#\n  #####", "line 3 do not line up"),
        ("+++++\n-*@X+\n+++++", "the cog can walk out, line 2"),
        ("+-+-+\n+*@X+\n+++++", "the cog can walk out, line 1"),
        ("+++++\n+-@X+\n+++++", "no cog"),
        ("+++++\n" + "+*@X+\n" * 5000, "1 to 128 rows"),
    ],
    ids=lambda value: value[:24],
)
def test_a_doubtful_board_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Board.from_xsb(text)


@pytest.mark.parametrize(
    "frame", ["+++++++", "+-----+\n| Set |\n+-----+", "+++++++++++\n+ me@home +\n+++++++++++"]
)
def test_a_frame_of_plus_signs_is_no_board(frame):
    assert titles(f"{frame}\n\nOne\n{A}\n\n{frame}\n\nTwo\n{B}") == ["One", "Two"]


def test_a_damaged_board_is_never_read_as_another():
    """A space for a square, or a square that is lost, must not shift the others."""
    chance, board = Random(0), Board.from_xsb(EVERY_SQUARE)
    for _ in range(1000):
        text = written(EVERY_SQUARE, chance.choice([*STYLES]))
        place = chance.randrange(len(text))
        damaged = text[:place] + chance.choice(["", " ", "\t"]) + text[place + 1 :]
        try:
            assert Board.from_xsb(damaged) == board
        except InputError:
            continue


@pytest.mark.parametrize("empty", ["-", "_", "-----", "5-", "-\n-"])
@pytest.mark.parametrize("indent", ["", "\t"])
def test_an_empty_row_does_not_split_its_level(empty, indent):
    text = f"One\n###\n{empty}\n{A}\n{empty}\n#*#\n\nTwo\n{B}".replace("\n", f"\n{indent}")
    one, two = parse_collection(text)
    assert (one.title, two.title) == ("One", "Two") and not isinstance(one, Faulty)
    assert one.room.xy(one.start.cog) == (1, 2 + len(empty.split()))


def test_a_line_of_dashes_still_parts_two_whole_levels():
    parted = parse_collection(f"{A}\n-----\n{B}")
    assert [Board(level.room, level.start) for level in parted] == [*map(Board.from_xsb, (A, B))]


@pytest.mark.parametrize(
    "solution", ["2R", "RR", "\n2(R)", "Solution\n2R", "Snapshot\nRl", "RlrlrlrlrlR\nlr"]
)
def test_a_short_solution_is_no_title(solution):
    assert titles(f"One\n\n{B}\n{solution}\n\n{A}") == ["One", "Level 2"]


@pytest.mark.parametrize("title", ["2D", "R", "Lulu", "12"])
def test_a_title_may_be_spelled_like_moves(title):
    assert titles(f"One\n\n{B}\n\n{title}\n\n{A}") == ["One", title]
