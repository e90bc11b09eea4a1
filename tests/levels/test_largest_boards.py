"""Boards of up to 128 squares on a side are read, asked, answered and stored."""

import json
from itertools import groupby
from pathlib import Path

import pytest

from sokoban_ladder import Board, ModelSpec, check_solution, horizon
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.macros import expand
from sokoban_ladder.game.plan import SOLUTION_MOVES, LongGotoAction, LongPlan, LongPushAction
from sokoban_ladder.levels.board import as_board
from tests.support.boards import corridor, warehouse
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order

LARGEST, _ = warehouse(128, crates=3000)


def in_runs(text):
    return "".join(f"{len(list(run))}{glyph}" for glyph, run in groupby(text.replace(" ", "-")))


def as_slc(board):
    rows = "".join(f"<L>{row}</L>" for row in board.splitlines())
    collection = f'<LevelCollection><Level Id="a">{rows}</Level></LevelCollection>'
    return f"<SokobanLevels>{collection}</SokobanLevels>"


SPELLINGS = {
    "xsb": str,
    "run-length": lambda board: "|".join(map(in_runs, board.splitlines())),
    "slc": as_slc,
    "ragen": lambda board: board.translate(str.maketrans(" .$*@", "_OX√P")),
    "reasoning-gym": lambda board: "\n".join(
        " ".join(row.translate(str.maketrans("# .$*@", "+-X@$*"))) for row in board.splitlines()
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_largest_board_is_read(spelling):
    assert str(Board.from_xsb(SPELLINGS[spelling](LARGEST))) == LARGEST


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_board_one_square_larger_is_refused(spelling):
    with pytest.raises(InputError, match="129 columns, limit 128"):
        Board.from_xsb(SPELLINGS[spelling](warehouse(129, crates=2)[0]))


@pytest.mark.parametrize(
    ("pushes", "margin", "width"), [(50, 10, 64), (60, 10, 64), (61, 10, 75), (120, 10, 124)]
)
def test_margins_are_kept_unless_they_are_too_wide_or_an_earlier_release_trimmed_them(
    pushes, margin, width
):
    rows = ["#" * margin + row for row in corridor(pushes).splitlines()]
    assert as_board(rows, as_drawn=True).room.width == width


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>124R</answer>",
        '{"actions": [{"do": "push", "box": 0, "dir": "R", "times": 124}]}',
    ],
)
def test_the_longest_corridor_is_solved_in_one_entry(reply):
    assert check_solution(corridor(124), reply).solved


def test_a_reply_may_name_the_last_square_and_the_last_crate():
    board = as_board(LARGEST, as_drawn=True)
    x, y = board.crates[-1]
    actions = [{"do": "goto", "x": 126, "y": 126}, {"do": "push", "box": 2999, "dir": "D"}]
    positions = check_solution(board, json.dumps({"actions": actions})).walk.positions
    assert board.room.cell_at(126, 126) in [position.cog for position in positions]
    assert Board(board.room, positions[-1]).crates[-1] == (x, y + 1)


def test_walks_are_not_searched_past_the_last_move_that_is_played():
    board = as_board(LARGEST, as_drawn=True)
    corners = (LongGotoAction(x=1, y=1), LongGotoAction(x=126, y=126))
    expansions = expand(board.room, board.position, LongPlan(actions=corners * 5000))
    move_count = sum(len(expansion.moves) for expansion in expansions)
    assert len(expansions) == 10_000
    assert SOLUTION_MOVES < move_count <= SOLUTION_MOVES + 250


def test_a_square_that_was_out_of_reach_is_reached_after_a_push_opens_the_way():
    board = as_board(["#######", "#@$  .#", "### ###", "#######"], as_drawn=True)
    goto = LongGotoAction(x=3, y=2)
    plan = LongPlan(actions=(goto, goto, LongPushAction(box=0, dir="R", times=2), goto))
    expansions = expand(board.room, board.position, plan)
    assert [expansion.moves for expansion in expansions] == ["", "", "RR", "D"]


@pytest.mark.parametrize("form", ["game", "rows", "lists", "image"])
def test_a_model_is_asked_a_corridor_in_any_form(provider, form):
    Path("corridor.xsb").write_text(corridor(100))
    push = {"do": "push", "box": 0, "dir": "R", "times": 100}
    provider.script = in_order(Reply(json.dumps({"actions": [push]})))
    model = ModelSpec("openai/x", base_url=provider.url)
    for _ in ("asked", "read from the folder"):
        horizon(model, levels="corridor.xsb", board=form, reply="plan", out="h")
        (file,) = Path("h").glob("puzzles/*/record.json")
        assert json.loads(file.read_text())["analysis"]["solved"]
    assert len(provider.calls) == 1


def test_a_long_reply_on_many_crates_makes_a_small_page():
    board, moves = warehouse(64, crates=500)
    Path("answers.jsonl").write_text(json.dumps({"board": board, "reply": moves}))
    sokoban("horizon", "--from", "answers.jsonl", "--out", "h")
    (script,) = Path("h").glob("puzzles/*/puzzle.js")
    assert 50_000 < script.stat().st_size < 1_000_000
