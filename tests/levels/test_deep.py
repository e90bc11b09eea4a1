"""The horizon's deep puzzles, and the players that have little lookahead."""

import json
from collections import Counter
from functools import cache
from hashlib import sha256

import pytest

from sokoban_ladder import Board, check_solution, horizon, pushes_left
from sokoban_ladder.analysis.depth import depth, distance
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.levels.deep import LONGEST, RESERVE, deep_puzzle
from sokoban_ladder.rules.room import parked, read_board
from sokoban_ladder.search.climbing import find_puzzle
from sokoban_ladder.tasks.horizon.figures import references
from sokoban_ladder.tasks.puzzle_series import Series
from tests.support.data import DATA
from tests.support.lookahead_players import PLAYERS, as_agent

LENGTHS = [*range(1, 17)] * 4 + [20, 28, 35, 44, 50]


@cache
def puzzles():
    names = (f"0 {Series.HORIZON + number}" for number in range(len(LENGTHS)))
    return [*map(deep_puzzle, names, LENGTHS)]


def test_depths_agree_with_a_plain_search():
    for line in (DATA / "deep-puzzles.jsonl").read_text().splitlines():
        known = json.loads(line)
        room, start = read_board(known["board"].split("\n"))
        assert distance(room, start.crates) == known["distance"]
        assert depth(room, start) == known["depth"]


def test_a_puzzle_is_exact_deep_and_has_no_shortcut():
    for puzzle, pushes in zip(puzzles(), LENGTHS, strict=True):
        board = Board(puzzle.room, puzzle.start)
        assert (pushes_left(board), len(board.crates)) == (pushes, 4)
        assert pushes < 3 or 2 * depth(puzzle.room, puzzle.start) >= pushes
        for name in ("greedy", "one crate at a time") if pushes >= 6 else ():
            assert not check_solution(board, as_agent(PLAYERS[name])({"board": board.rows})).solved
    # Other puzzles need a new version of the set.
    assert sha256("".join(map(str, puzzles())).encode()).hexdigest()[:16] == "ff0443637283a32a"


def test_rooms_differ_and_no_count_gives_the_length_away():
    assert len({room_shape(puzzle.room) for puzzle in puzzles()}) == len(LENGTHS)
    middling = [puzzle for puzzle in puzzles() if 6 <= puzzle.opt_pushes <= 16]
    assert len({puzzle.room.floor.bit_count() for puzzle in middling}) >= 8
    counts = Counter(parked(puzzle.room, puzzle.start) for puzzle in middling)
    assert max(counts.values()) < len(middling) / 2


def test_a_climb_that_runs_out_of_work_has_a_room_for_every_length():
    for pushes in range(16, LONGEST + 1):
        assert any(find_puzzle(7, pushes, room=room) for room in RESERVE), pushes


def test_climbs_with_any_number_of_crates_never_change():
    found = [
        find_puzzle(key, 4 * crates + key, work=1_000_000, crates=crates, deep=deep)
        for crates in range(1, 5)
        for deep in (False, True)
        for key in range(6)
    ]
    assert sha256(str(found).encode()).hexdigest()[:16] == "3a2755b97db0e0fa"


@pytest.mark.parametrize(("key", "least_work"), [(1, 1_937_523), (2, 616_466)])
def test_a_climb_counts_its_work_exactly(key, least_work):
    """The count decides when a climb gives up, and so which puzzle a seed gets."""
    assert find_puzzle(key, 40, work=least_work)
    assert not find_puzzle(key, 40, work=least_work - 1)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("looks 1 ahead", 1, 3.5),
        ("the quickest crate", 1, 6),
        ("greedy", 1, 11),
        ("one crate at a time", 1, 11),
        ("looks 4 ahead", 4, 9),
    ],
)
def test_little_lookahead_earns_a_short_horizon(name, low, high):
    found = horizon(as_agent(PLAYERS[name]), puzzles=40).summary.horizon
    assert low <= found.pushes <= high
    if name in references():
        assert found.low <= references()[name].horizon.pushes <= found.high


def test_the_references_are_the_same_for_every_player():
    one, other = (horizon(name, puzzles=8).summary.baselines for name in ("random", "pusher"))
    assert one == other and 8 <= one["looks 8 ahead"].horizon.pushes <= 17
