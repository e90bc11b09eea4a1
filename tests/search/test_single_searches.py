"""The searches for one position, held to the room's whole table."""

import gc
import weakref
from collections import Counter
from itertools import product
from math import inf
from random import Random

import numpy as np
import pytest

from sokoban_ladder import Board, generate_level, pushes_left, run
from sokoban_ladder.analysis.review import review_episode
from sokoban_ladder.rules.moves import after_push, legal_pushes, region
from sokoban_ladder.rules.room import Position, ascending, cell_set
from sokoban_ladder.search import by_moves, by_pushes, lines, tablebase
from sokoban_ladder.search.encoding import position_words, room_words
from sokoban_ladder.search.forward import LOST, UNDECIDED, search_forward
from sokoban_ladder.search.ranks import WORTH_SORTING
from sokoban_ladder.search.solver import count_fewest_moves, fewest_moves, fewest_pushes, pushes_in
from sokoban_ladder.search.tablebase import Tablebase, forget_rooms
from tests.support import reference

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
def test_the_forward_search_agrees_with_the_whole_table(shape, marks):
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


@pytest.mark.parametrize("shape", ROOMS)
@pytest.mark.parametrize("marks", range(1, 9))
def test_the_search_from_both_ends_finds_the_tables_own_line(shape, marks, monkeypatch):
    chance, outcomes = Random(f"both {shape} {marks}"), Counter()
    for sets_for_pairs in (inf, inf, 100, 100):
        monkeypatch.setattr(by_pushes, "_SETS_FOR_PAIRS", sets_for_pairs)
        board = board_in(shape, marks, chance)
        room, table = board.room, Tablebase(board.room)
        assert table.winnable_positions
        for position in set(positions_of(board, marks, chance)):
            line, moves = fewest_pushes(room, position), count_fewest_moves(room, position)
            assert line == table.winning_line(position)
            assert moves is None if line is None else pushes_in(line) <= moves <= len(line)
            assert table.pushes_left_after(position) == {
                it: table.pushes_left(after_push(room, position, it))
                for it in legal_pushes(room, position)
            }
            outcomes[line is None] += 1
    assert outcomes[False] and (outcomes[True] or marks == 1)


def test_a_room_whose_layers_are_sorted_gives_the_same_answers():
    rows = "10#|#@7-#|#-$-$-$2-#|#2-$-$3-#|#-$6-#|#4-3.-#|#5-3.#|#8-#|10#"
    board = Board.from_xsb(rows)
    room, start = board.room, board.position
    assert room.placements > by_pushes._MOST_GENERATED
    words = position_words(room, start, 6)
    pushes = search_forward(*room_words(room)[:3], *words, 1 << 20).pushes
    table = Tablebase(room)
    assert max(np.diff(table.index.layers)) > WORTH_SORTING
    line, moves = fewest_pushes(room, start), fewest_moves(room, start)
    assert line == table.winning_line(start) and pushes_in(line) == pushes
    assert reference.solves(room, start, line) and reference.solves(room, start, moves)
    assert len(moves) == count_fewest_moves(room, start) <= len(line)


@pytest.mark.parametrize("policy", ["pusher", "nudger", "random"])
@pytest.mark.parametrize("has_table", [True, False])
def test_time_runs_out_on_the_tick_that_a_search_of_every_tick_finds(
    policy, has_table, monkeypatch
):
    found = []
    for seed in range(3):
        episode = run(policy, seed=seed, turns=4).episode
        if not has_table:
            forget_rooms()
            monkeypatch.setattr(
                tablebase._Searched,
                "allowance",
                property(lambda _: 1 << 20, lambda *_: None),
                raising=False,
            )
        for level in review_episode(episode).levels:
            play, ticks = level.play, [it for turn in level.play.turns for it in turn.ticks]
            positions = [play.level.start, *(it.after for it in ticks)]
            needs = [fewest_moves(play.level.room, it) for it in positions]
            late = (n for n, it in enumerate(needs) if it is not None and n + len(it) > 80)
            expected = next((ticks[0].number - 1 + n for n in late), None)
            assert level.out_of_time == expected
            found.append(expected)
        assert bool(tablebase._tables) == has_table
    assert any(found) and None in found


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


@pytest.mark.parametrize("history", [3, 1 << 20])
def test_too_many_best_lines_to_keep_still_give_the_fewest_moves(history, monkeypatch):
    chance, slower = Random("wide"), 0
    levels = [generate_level(seed, 2, "medium") for seed in range(60)]
    puzzles = [(it.room, it.start) for it in levels]
    for shape, marks in product(ROOMS, range(1, 7)):
        board = board_in(shape, marks, chance)
        puzzles += [(board.room, it) for it in set(positions_of(board, marks, chance))]
    for room, position in puzzles:
        if not (expected := fewest_pushes(room, position)):
            continue
        table = Tablebase(room)
        assert table.winnable_positions
        with monkeypatch.context() as patch:
            patch.setattr(lines, "WIDEST", -1)
            patch.setattr(by_moves, "HISTORY", history)
            found = fewest_pushes(room, position), table.winning_line(position)
        for line in found:
            assert (pushes_in(line), len(line)) == (pushes_in(expected), len(expected))
            assert reference.solves(room, position, line)
        slower += count_fewest_moves(room, position) < len(expected)
    assert slower > 5


def test_a_run_that_is_kept_keeps_no_table():
    kept = run("pusher", seed=42)
    assert kept.files
    table = weakref.ref(Tablebase(kept.episode.plays[-1].level.room).index.heads)
    forget_rooms()
    gc.collect()
    assert table() is None
