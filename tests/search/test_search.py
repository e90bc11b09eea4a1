"""The Numba search agrees with plain searches over `rules`."""

import pytest
from hypothesis import given, settings

from sokoban_ladder import generate_level
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.game.config import variant_tiers
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.rules.level import Rung
from sokoban_ladder.rules.room import Position, ascending
from sokoban_ladder.search import tablebase
from sokoban_ladder.search.by_pushes import search_backward
from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in
from sokoban_ladder.search.tablebase import CACHE_BYTES, Tablebase
from sokoban_ladder.search.words import to_cells, to_word
from sokoban_ladder.search.workspace import workspace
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
        assert len(by_pushes) == reference.plain_moves_of_fewest_pushes(*puzzle)
        assert reference.solves(*puzzle, by_pushes) and reference.solves(*puzzle, by_moves)


def found_by_numba(room, max_expansions):
    floor = to_word(room.floor)
    found = search_backward(None, floor, [to_word(room.marks)], floor, 99, max_expansions)
    words = zip(found.crates.tolist(), found.cogs.tolist(), strict=True)
    return [(to_cells(crates), to_cells(region)) for crates, region in words]


@pytest.mark.parametrize("crates", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("max_expansions", [77, 5000])
def test_positions_are_found_in_the_specified_order(crates, max_expansions):
    room = generate_on(Rung(crates, 5, 7), 5, 0).room
    layers = reference.backward_layers(room, max_expansions=max_expansions)
    expected = [position for layer in layers for position in layer]
    assert found_by_numba(room, max_expansions) == expected


def test_a_search_that_outgrows_its_workspace_starts_again_in_a_larger():
    level = generate_level(9, 3, "hard")
    for search in (
        fewest_pushes,
        fewest_moves,
        lambda room, start: (table := Tablebase(room)).index and table.winning_line(start),
    ):
        roomy = search(level.room, level.start)
        workspace.make_room(2400)
        assert search(level.room, level.start) == roomy


def test_the_number_of_positions_that_a_hundred_ladders_find(monkeypatch):
    """It changes only if the search does."""
    counts = []

    def counting(*arguments):
        found = search_backward(*arguments)
        counts.append(len(found.crates))
        return found

    monkeypatch.setattr(tablebase, "search_backward", counting)
    for seed in range(100):
        for index, tier in enumerate(variant_tiers("ladder")):
            generate_level(seed, index, tier)
    assert sum(counts) == 36_578_881


def test_solutions_waste_no_moves():
    level = generate_level(9, 3, "hard")
    solution = fewest_pushes(level.room, level.start)
    assert (pushes_in(solution), len(solution)) == (33, 65)
    assert Tablebase(level.room).winning_line(level.start) == solution


def test_a_position_that_is_not_the_rooms_is_refused():
    level = generate_level(0, 0, "medium")
    room, (crates, cog) = level.room, level.start
    first = ascending(crates)[0]
    for position, message in (
        (Position(crates ^ 1 << first, cog), "3 crates in a room that takes 4"),
        (Position(crates ^ 1 << first | 1, cog), "a floor square of its own"),
        (Position(crates, first), "a floor square of its own"),
        (Position(crates, 500), "a floor square of its own"),
    ):
        for search in (fewest_pushes, fewest_moves, lambda it, at: Tablebase(it).pushes_left(at)):
            with pytest.raises(InputError, match=message):
                search(room, position)


def test_tables_are_kept_within_their_bound():
    rooms = [generate_level(seed, 0, "unfiltered").room for seed in range(120)]
    assert sum(sum(it.nbytes for it in Tablebase(room).index) for room in rooms) > CACHE_BYTES
    assert tablebase._tables.currsize + tablebase._begun.currsize <= CACHE_BYTES
    assert Tablebase(rooms[-1]).index is Tablebase(rooms[-1]).index


def test_the_tablebase_holds_every_winnable_position_at_its_depth():
    room = generate_on(Rung(3, 6, 12), 3, 0).room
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
