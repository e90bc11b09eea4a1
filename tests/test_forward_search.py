"""The search from one position, held to the room's whole table."""

from collections import Counter
from random import Random

import pytest

from sokoban_ladder import Board, generate_level, pushes_left
from sokoban_ladder.rules.board import Position, ascending, cell_set
from sokoban_ladder.rules.moves import after_push, legal_pushes, region
from sokoban_ladder.search import tablebase
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.forward import LOST, UNDECIDED, search_forward
from sokoban_ladder.search.tablebase import Tablebase, forget_rooms

ROOMS = {
    "square": "##########|#   #    #|# #      #|#     #  #|#  ##    #|#        #"
    + "|##########" * 4,
    "wide": "#############|#     #     #|#  #        #|#     ## #  #|#############",
    "tall": "#####|#   #|#   #|## ##|#   #|#   #|#   #|# # #|#   #|#   #|#   #|#####",
}


def board_in(shape, crates, chance):
    """Solved, with marks anywhere."""
    rows = [list(it) for it in ROOMS[shape].split("|")]
    floor = [(x, y) for y, row in enumerate(rows) for x, it in enumerate(row) if it == " "]
    for (x, y), glyph in zip(chance.sample(floor, crates + 1), "@" + "*" * crates, strict=True):
        rows[y][x] = glyph
    return Board.from_xsb(["".join(it) for it in rows])


def positions_of(board, crates, chance):
    """Some that pulls lead to, which can be won, and some a push or two from those."""
    room, start = board.room, board.position
    now = Position(cell_set(ascending(start.crates)[:crates]), start.cog)
    for _ in range(25):
        free, reach = room.floor & ~now.crates, region(room, now)
        pulls = [
            Position(now.crates ^ 1 << at ^ 1 << at + way, at + 2 * way)
            for at in ascending(now.crates)
            for way in room.offsets.values()
            if reach >> at + way & 1 and free >> at + 2 * way & 1
        ]
        now = astray = chance.choice(pulls or [now])
        for _ in range(3):
            yield astray
            if pushes := legal_pushes(room, astray):
                astray = after_push(room, astray, chance.choice(pushes))


@pytest.mark.parametrize("shape", ROOMS)
@pytest.mark.parametrize("marks", range(1, 9))
def test_it_agrees_with_the_whole_table(shape, marks):
    chance, outcomes = Random(f"{shape} {marks}"), Counter()
    for crates in (marks, marks, marks, max(1, marks - 2)):
        board = board_in(shape, marks, chance)
        table = Tablebase(board.room, crates)
        assert table.winnable_positions
        for position in set(positions_of(board, crates, chance)):
            words = position_words(board.room, position, crates)
            found = search_forward(*room_words(board.room)[:3], *words, 1 << 20).pushes
            left = table.pushes_left(position)
            assert found == (LOST if left is None else left)
            outcomes[left is None] += 1
    assert outcomes[False] and (outcomes[True] or marks == 1)


def test_a_table_is_made_only_once_it_repays_itself_and_no_answer_changes():
    level = generate_level(5, 4, "hard")
    positions = [*dict.fromkeys(positions_of(Board(level.room, level.start), 4, Random(0)))] * 2
    forget_rooms()
    assert pushes_left(Board(level.room, level.start)) == level.opt_pushes and not tablebase._tables
    lazily = [pushes_left(Board(level.room, it)) for it in positions]
    assert tablebase._tables and None in lazily
    assert lazily == [*map(Tablebase(level.room).pushes_left, positions)]


def test_it_gives_up_at_its_limit():
    level = generate_level(5, 4, "hard")
    words = position_words(level.room, level.start, 4)
    assert search_forward(*room_words(level.room)[:3], *words, 10).pushes == UNDECIDED
