"""The A* search of rooms of any size, held to the tables and to plain searches."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from random import Random

import pytest
from hypothesis import given, settings, strategies as st

from sokoban_ladder import Board, UndecidedError, pushes_left, solve
from sokoban_ladder.analysis.stuck import Reason, stuck_crates
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.generator import generate_level
from sokoban_ladder.levels.level_files import read_collection
from sokoban_ladder.rules.moves import after_push, legal_pushes, moves_of_pushes
from sokoban_ladder.rules.room import Position, ascending, cell_set, read_board
from sokoban_ladder.rules.solver_limits import can_search
from sokoban_ladder.search import astar, large_rooms, maze
from sokoban_ladder.search.any_size import forget_searches, solver_for
from sokoban_ladder.search.astar import Status, search
from sokoban_ladder.search.large_rooms import LargeRoomSolver
from sokoban_ladder.search.maze import maze_of
from sokoban_ladder.search.solver import count_fewest_moves, pushes_in
from sokoban_ladder.search.tablebase import Tablebase
from tests.support import reference
from tests.support.boards import CROWDED, hall
from tests.support.data import SHARED, json_lines
from tests.support.games import small_boards

LARGE_BOARDS = SHARED / "large-boards.jsonl"
MICROBAN = SHARED / "microban" / "microban.txt"
ENOUGH = 300_000  # positions, for any board of `small_boards`


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(astar, "WORK_LIMIT", 200_000)
    forget_searches()
    yield
    forget_searches()


def searched(room, start, **options):
    outcome = search(maze_of(room), start, ENOUGH, **options)
    assert outcome.is_decided
    return outcome.at_least if outcome.status is Status.SOLVED else None


@settings(max_examples=500)
@given(small_boards())
def test_the_fewest_pushes_are_the_tables(puzzle):
    room, start = puzzle
    line = LargeRoomSolver(room).winning_line(start)
    expected = Tablebase(room).pushes_left(start)
    assert (line is None) == (expected is None)
    if line is not None:
        assert pushes_in(line) == expected
        assert reference.solves(room, start, line)


@settings(max_examples=60)
@given(small_boards())
def test_the_fewest_pushes_are_a_plain_searchs(puzzle):
    assert searched(*puzzle) == reference.plain_fewest_pushes(*puzzle)


@settings(max_examples=200)
@given(small_boards())
def test_the_fewest_moves_are_the_small_solvers(puzzle):
    room, start = puzzle
    line = LargeRoomSolver(room).fewest_moves(start)
    assert (line if line is None else len(line)) == count_fewest_moves(room, start)
    assert line is None or reference.solves(room, start, line)


@settings(max_examples=200)
@given(small_boards(), st.randoms(use_true_random=True))
def test_some_of_the_crates_may_take_any_of_the_marks(puzzle, chance):
    room, start = puzzle
    crates = ascending(start.crates)
    some = Position(cell_set(chance.sample(crates, chance.randint(1, len(crates)))), start.cog)
    assert searched(room, some) == Tablebase(room, some.crates.bit_count()).pushes_left(some)


@settings(max_examples=100)
@given(small_boards())
def test_a_room_with_too_many_marks_to_match_is_still_exact(puzzle):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(maze, "MOST_MATCHED", 0)
        assert searched(*puzzle) == Tablebase(puzzle[0]).pushes_left(puzzle[1])


@settings(max_examples=200)
@given(small_boards(), st.integers(200, 20_000))
def test_a_solver_with_little_work_allowed_is_right_or_undecided(puzzle, work):
    room, start = puzzle
    truth = Tablebase(room).pushes_left(start)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(astar, "WORK_LIMIT", work)
        forget_searches()
        try:
            assert LargeRoomSolver(room).pushes_left(start) == truth
        except UndecidedError as undecided:
            assert truth is None or undecided.at_least <= truth
        finally:
            forget_searches()


@pytest.mark.parametrize("seed", range(8))
def test_every_position_on_a_random_way_through_a_hard_level_matches_the_table(seed):
    level = generate_level(seed, 5, "hard")
    table, solver = Tablebase(level.room), LargeRoomSolver(level.room)
    chance = Random(seed)
    position = level.start
    for _ in range(12):
        assert solver.best_pushes(position) == table.best_pushes(position)
        options = table.pushes_left_after(position)
        for push, left in options.items():
            assert solver.pushes_left(after_push(level.room, position, push)) == left
        safe = [push for push, left in options.items() if left]
        position = after_push(level.room, position, chance.choice(safe)) if safe else position


@settings(max_examples=100)
@given(small_boards())
def test_the_first_estimate_is_the_cheapest_matching(puzzle):
    room, start = puzzle
    crates = ascending(start.crates)
    if len(crates) > 5:
        crates = crates[:3]
    alone = {
        (crate, mark): Tablebase(type(room)(room.walls, 1 << mark, room.width, room.height))
        .pushes_left(Position(1 << crate, start.cog))
        for crate in crates
        for mark in ascending(room.marks)
    }  # fmt: skip
    costs = (
        [alone[pair] for pair in zip(crates, marks, strict=True)]
        for marks in permutations(ascending(room.marks), len(crates))
    )
    cheapest = min((sum(each) for each in costs if None not in each), default=None)
    outcome = search(maze_of(room), Position(cell_set(crates), start.cog), limit=0)
    if cheapest is None:
        assert outcome.status is Status.LOST
    elif outcome.status is not Status.LOST and not _has_sealed_floor(room, start):
        assert outcome.at_least == cheapest


def _has_sealed_floor(room, start):
    return reference.region(room, Position(0, start.cog)) != room.floor


def turns_and_mirrors(rows):
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        yield rows
        yield rows[::-1]


@pytest.mark.skipif(not LARGE_BOARDS.exists(), reason="reads ../shared")
def test_the_published_large_boards_are_solved_in_every_turn_and_mirror():
    lines = json_lines(LARGE_BOARDS.read_text())
    assert len(lines) == 105
    for line in lines:
        for rows in turns_and_mirrors(Board.from_xsb(line["board"]).rows):
            board = Board.from_xsb(rows)
            solution = solve(board)
            assert solution.pushes == line["fewestPushes"]
            assert reference.solves(board.room, board.position, solution.lurd)


@pytest.mark.skipif(not MICROBAN.exists(), reason="reads ../shared")
def test_seven_of_microbans_ten_large_levels_are_solved():
    levels = list(read_collection(MICROBAN))
    for number, pushes in {99: 131, 105: 24, 107: 10, 145: 18, 146: 14, 154: 2, 155: 175}.items():
        level = levels[number - 1]
        assert not can_search(level.room)
        assert solver_for(level.room).pushes_left(level.start) == pushes


def test_a_large_boards_solution_says_that_only_its_pushes_are_the_fewest():
    board = Board.from_xsb(hall(12)[0])
    solution = solve(board)
    lurd, pushes, moves = solution
    assert (lurd.upper(), pushes, moves) == (hall(12)[1], 12, 45)
    assert not solution.moves_proved_fewest


def test_a_solution_with_no_walk_has_the_fewest_moves_too():
    assert solve(Board.from_xsb(["#" * 50, "#@$" + " " * 45 + ".#", "#" * 50])).moves_proved_fewest


def test_a_small_boards_solution_has_the_fewest_moves_too():
    assert solve(Board.from_xsb(hall(3)[0])).moves_proved_fewest


def test_the_fewest_moves_of_a_large_board_are_proved():
    solution = solve(Board.from_xsb(["#" * 50, "#@" + " " * 40 + "$     .#", "#" * 50]), "moves")
    assert (solution.moves, solution.moves_proved_fewest) == (46, True)


def test_parked_crates_in_sealed_corners_change_nothing():
    rows = ["#" * 40, "#*#@ $" + " " * 30 + ".#*#", "#" * 40]
    room, start = read_board(rows)
    assert solver_for(room).pushes_left(start) == 31


def test_a_loose_crate_in_a_sealed_room_loses():
    room, start = read_board(["#" * 40, "# $. #@ $" + " " * 29 + ".#", "#" * 40])
    assert solver_for(room).pushes_left(start) is None


@pytest.mark.usefixtures("little_work")
def test_giving_up_raises_with_a_lower_bound():
    with pytest.raises(UndecidedError, match=r"gave up.* \d+ or more pushes") as raised:
        pushes_left(Board.from_xsb(CROWDED))
    assert raised.value.at_least >= 12 * 6
    assert pickle.loads(pickle.dumps(raised.value)).at_least == raised.value.at_least


@pytest.mark.usefixtures("little_work")
def test_the_work_of_a_question_does_not_depend_on_the_cache():
    room, start = read_board(CROWDED)
    solvers = [LargeRoomSolver(room), LargeRoomSolver(room)]
    for solver in solvers:
        with pytest.raises(UndecidedError):
            solver.pushes_left(start)
    assert solvers[0].work == solvers[1].work > astar.position_limit(room)


@pytest.mark.usefixtures("little_work")
def test_a_hard_board_is_searched_once_for_all_threads_and_squares_of_the_cog(monkeypatch):
    room, start = read_board(CROWDED)
    limits = []

    def counted_search(maze, position, limit, **options):
        limits.append(limit)
        time.sleep(0.05 if limit == astar.position_limit(room) else 0)
        return search(maze, position, limit, **options)

    def ask(steps):
        with pytest.raises(UndecidedError):
            LargeRoomSolver(room).pushes_left(start._replace(cog=start.cog + steps))

    monkeypatch.setattr(large_rooms, "search", counted_search)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(ask, range(4)))
    assert limits.count(astar.position_limit(room)) == 1


def test_a_search_that_runs_out_of_memory_is_undecided(monkeypatch):
    monkeypatch.setattr(astar, "_MOST_WAITING", 200)
    room, start = read_board(CROWDED)
    assert search(maze_of(room), start, ENOUGH).status is Status.FULL


def open_room(*top_rows):
    """Return a large open room with eight loose crates, below some rows that hold a trap."""
    rows = [*top_rows, "", "  $ $ $ $ $ $ $ $", "", "  . . . . . . . .", "", "@"]
    return read_board(["#" * 22, *(f"#{row:20}#" for row in rows), "#" * 22])


def test_two_stuck_crates_prove_an_open_room_lost_where_the_search_alone_cannot():
    room, start = open_room("    #", "#$ #       . .", "  $ #")
    assert search(maze_of(room), start, 20_000).status is Status.UNDECIDED
    solver = solver_for(room)
    assert solver.pushes_left(start) is None
    assert solver.work < 20_000
    stuck = stuck_crates(room, start, pushed=room.cell_at(3, 3))
    assert room.squares(stuck.crates) == [(2, 2), (3, 3)]


def test_frozen_crates_that_keep_the_others_from_a_mark_prove_an_open_room_lost():
    # The cog can walk round to the mark at the top, but a crate can only come along the wall.
    room, start = open_room(" . **", " ####     $", "")
    assert search(maze_of(room), start, 20_000).status is Status.UNDECIDED
    assert solver_for(room).pushes_left(start) is None


def test_crates_far_apart_along_a_wall_with_one_mark_are_named():
    room, start = open_room(" $       .        $", "         .")
    stuck = stuck_crates(room, start, pushed=room.cell_at(2, 1))
    assert room.squares(stuck.crates) == [(2, 1), (19, 1)]
    assert stuck.reason is Reason.TOO_FEW_MARKS


def test_a_long_list_of_stuck_crates_is_cut_short():
    room, start = read_board(
        ["#" * 43, "# " + "$ " * 10 + ". " * 9 + "  #", f"#@{'.':40}#", "#" * 43]
    )
    words = stuck_crates(room, start, pushed=room.cell_at(2, 1)).words
    assert words.startswith("the crates at (2,1), ") and "(14,1) and 3 more squares are" in words


@settings(max_examples=150)
@given(small_boards())
def test_the_crates_that_are_named_as_stuck_are_stuck_alone(puzzle):
    room, start = puzzle
    for push in legal_pushes(room, start):
        after = after_push(room, start, push)
        if Tablebase(room).pushes_left(after) is None:
            stuck = LargeRoomSolver(room).stuck_crates(after, push.landing(room))
            alone = Position(stuck, after.cog)
            assert Tablebase(room, stuck.bit_count()).pushes_left(alone) is None


def test_a_position_that_is_not_of_the_room_is_refused():
    room, start = read_board(CROWDED)
    with pytest.raises(InputError, match="floor square of its own"):
        solver_for(room).pushes_left(start._replace(cog=0))


def test_the_nearest_crate_is_pushed_first():
    room, start = read_board(hall(12)[0].split("\n"))
    start = start._replace(cog=room.cell_at(23, 1))
    outcome = search(maze_of(room), start, ENOUGH)
    assert moves_of_pushes(room, start, outcome.pushes) == "Dull" * 11 + "D"
