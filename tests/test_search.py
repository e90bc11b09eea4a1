"""The Numba search and the deadlock tests, against plain searches over `rules`."""

import pytest
from hypothesis import given, settings

from sokoban_ladder import generate_level
from sokoban_ladder.levels.collection import read_collection
from sokoban_ladder.levels.generator import generate_in_band
from sokoban_ladder.rules.board import Position, ascending
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import after_push, can_push, legal_pushes
from sokoban_ladder.search.backward import search_backward
from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.search.words import to_cells, to_word
from sokoban_ladder.search.workspace import Workspace
from tests.support import reference
from tests.support.data import SHARED, needs_boxoban
from tests.support.games import board, small_boards


@settings(max_examples=300)
@given(small_boards())
def test_solvers_and_tablebase_agree_with_a_plain_search(puzzle):
    pushes, moves = reference.plain_fewest_pushes(*puzzle), reference.plain_fewest_moves(*puzzle)
    by_pushes, by_moves = fewest_pushes(*puzzle), fewest_moves(*puzzle)
    assert Tablebase(puzzle[0]).pushes_left(puzzle[1]) == pushes
    if pushes is None:
        assert by_pushes is by_moves is None
    else:
        assert (pushes_in(by_pushes), len(by_moves)) == (pushes, moves)
        assert reference.solves(*puzzle, by_pushes) and reference.solves(*puzzle, by_moves)


@settings(max_examples=300)
@given(small_boards())
def test_a_flagged_position_is_never_winnable(puzzle):
    room, start = puzzle
    for position in [start, *(after_push(room, start, it) for it in legal_pushes(room, start))]:
        assert can_push(room, position) == bool(legal_pushes(room, position))
        if find_deadlock(room, position):
            assert reference.plain_fewest_pushes(room, position) is None


def found_by_numba(room, max_expansions, space):
    floor, marks = to_word(room.floor), to_word(room.marks)
    depth = space.run(search_backward, floor, marks, floor, 99, max_expansions, 0, 0)
    end = space.layers[depth + 1]
    words = zip(space.crates[:end].tolist(), space.cogs[:end].tolist(), strict=True)
    return [(to_cells(crates), to_cells(region)) for crates, region in words]


@pytest.mark.parametrize("crates", [1, 2, 3, 4])
@pytest.mark.parametrize("max_expansions", [77, 5000])
def test_positions_are_found_in_the_specified_order(crates, max_expansions):
    room = generate_in_band(5, 0, (3, 5), crates).room
    layers = reference.backward_layers(room, max_expansions=max_expansions)
    expected = [position for layer in layers for position in layer]
    assert found_by_numba(room, max_expansions, Workspace()) == expected


def test_a_search_that_outgrows_its_workspace_starts_again_in_a_larger():
    room, cramped = generate_level(0, 0, "unfiltered").room, Workspace()
    cramped._make_room(600)
    assert found_by_numba(room, 5000, cramped) == found_by_numba(room, 5000, Workspace())


def test_the_tablebase_holds_every_winnable_position_at_its_depth():
    room = generate_in_band(3, 0, (6, 12), 3).room
    table, layers = Tablebase(room), reference.backward_layers(room)
    assert table.winnable_positions == sum(map(len, layers))
    for depth, layer in enumerate(layers):
        for crates, region in layer:
            assert table.pushes_left(Position(crates, ascending(region)[-1])) == depth


def test_the_largest_room():
    empty = ["#        #"] * 5
    puzzle = board("#" * 10, "#.      .#", "# $$@ $$ #", *empty, "#.      .#", "#" * 10)
    assert Tablebase(puzzle[0]).pushes_left(puzzle[1]) == pushes_in(fewest_pushes(*puzzle))
    assert reference.solves(*puzzle, fewest_moves(*puzzle))


@needs_boxoban
@pytest.mark.parametrize("name", ["hard-000", "unfiltered-test-000"])
def test_boxoban_optima(name):
    optima = (SHARED / "boxoban" / f"{name}.optima").read_text().splitlines()
    puzzles = read_collection(SHARED / "boxoban" / f"{name}.txt")
    for (_, _, *puzzle), line in zip(puzzles, optima, strict=True):
        by_pushes, by_moves = fewest_pushes(*puzzle), fewest_moves(*puzzle)
        assert f"{pushes_in(by_pushes)} {len(by_moves)}" == line
        assert reference.solves(*puzzle, by_pushes) and reference.solves(*puzzle, by_moves)
