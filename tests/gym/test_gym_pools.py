"""Level files, folders and globs in the environments, up to Boxoban's size."""

import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings

from sokoban_ladder import Board
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.gym.boxoban import read_boxoban
from sokoban_ladder.gym.rendering import planes_of
from sokoban_ladder.gym.rows import rows_of
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.levels.generator import generate_on
from sokoban_ladder.levels.level_files import Drawn, read_collection
from sokoban_ladder.rules.level import Rung
from sokoban_ladder.search import winnable
from tests.support.data import SHARED, needs_boxoban
from tests.support.games import open_room, small_boards

SOKOBAN = "sokoban_ladder.gym:Sokoban-v0"
LEVELS = [generate_on(Rung(1 + index % 3, 2, 5), 0, index) for index in range(12)]
COPIES = 1000  # ten files of so many are over 1 MB
LOST = Board.from_xsb("#####\n#@.$#\n#####")


def write(name, boards):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"; {number}\n{it}\n\n" for number, it in enumerate(boards)))
    return path


@pytest.fixture
def large():
    """A folder of 10,000 levels."""
    for number, level in enumerate(LEVELS[:10]):
        write(f"large/{number:03}.txt", [level] * COPIES)
    return "large"


def pool_of(levels, **options):
    return [str(it) for it in gymnasium.make_vec(SOKOBAN, levels=levels, **options).pool]


def test_a_folder_a_glob_and_a_list():
    write("set/train/001.txt", LEVELS[4:8])
    first = write("set/train/000.txt", LEVELS[:4])
    write("set/test/000.txt", LEVELS[8:])
    for name in ("LICENSE", "000.optima", ".hidden.txt"):
        Path("set/train", name).write_text("no level")
    texts = [*map(str, LEVELS)]
    assert pool_of("set/train") == pool_of(Path("set/train/*.txt")) == texts[:8]
    assert pool_of([first.resolve(), "set/train", "set/te*/*"]) == texts
    assert sorted(pool_of("set/**/*.txt")) == sorted(texts)
    assert len({*pool_of("set/train", pool_size=5)} & {*texts[:8]}) == 5
    single = gymnasium.make(SOKOBAN, levels="set/train", render_mode="ansi")
    assert {single.reset(seed=seed) and single.render() for seed in range(50)} == {*texts[:8]}
    write(first, LEVELS[:1])
    assert pool_of("set/train") == texts[:1] + texts[4:8]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ("set", "name a subfolder or a glob"),
        ("set/*.xsb", r"set/\*.xsb: no file matches"),
        (["set/train", "missing"], "cannot read missing"),
        ([], "a file, a folder, a glob or a list"),
        ([3], "not int"),
    ],
)
def test_levels_that_cannot_be_used_are_named(levels, message):
    write("set/train/000.txt", [LEVELS[0], LOST])
    with pytest.raises(InputError, match=message):
        pool_of(levels)


def test_a_large_collection_plays_and_pickles_in_both_forms(large):
    Path(large, "other-layout.xsb").write_text("#####\n#@$.#\n#####")
    vector = gymnasium.make_vec(SOKOBAN, 200, levels=large)
    assert len(vector.pool) == 10 * COPIES + 1 and vector.pool[-1].opt_pushes == 1
    planes, _ = pickle.loads(pickle.dumps(vector)).reset(seed=0)
    vector.reset(seed=0)
    assert np.array_equal(planes, [planes_of(it.room, it.start) for it in vector.levels])
    known = {(it.room, it.start, it.opt_pushes) for it in LEVELS[:10]}
    assert {(it.room, it.start, it.opt_pushes) for it in vector.levels} == known
    judged = gymnasium.make_vec(SOKOBAN, 30, levels=large, pool_size=20, solver=True)
    assert judged.reset()[1]["pushes_left"].tolist() == [it.opt_pushes for it in judged.levels]
    single = gymnasium.make(SOKOBAN, levels=large, solver=True)
    assert single.reset(seed=0)[1]["pushes_left"] == single.unwrapped.level.opt_pushes


def test_a_fault_in_a_large_collection_is_named(large, caplog):
    write("large/000.txt", [LEVELS[0], str(LEVELS[0]).replace("@", " ").replace("+", ".")] * 400)
    pool_of(large)
    assert "400 of 800" in caplog.text and "000.txt: 1 (line 14): no cog" in caplog.text


@pytest.mark.parametrize("copies", [1, 5000])
def test_no_form_plays_an_unwinnable_level_whatever_the_files_size(copies, caplog):
    path = write("mixed.txt", [LEVELS[0], LOST] * copies)
    vector = gymnasium.make_vec(SOKOBAN, 50, levels=path)
    planes, _ = vector.reset(seed=0)
    assert len(vector.pool) == copies
    assert (planes == planes_of(LEVELS[0].room, LEVELS[0].start)).all()
    single = gymnasium.make(SOKOBAN, levels=path)
    assert all((single.reset(seed=seed)[0] == planes[0]).all() for seed in range(10))
    assert f"{copies:,} of {2 * copies:,} levels fit. Left out, with no solution: 1" in caplog.text


def test_a_level_that_the_quick_search_gives_up_on_is_still_judged(monkeypatch):
    monkeypatch.setattr(winnable, "_MOST_POSITIONS", 0)
    assert pool_of(write("mixed.txt", [LOST, *LEVELS])) == [*map(str, LEVELS)]


def is_like_boxobans(board):
    room, start = board
    is_unsolved = start.crates != room.marks
    return (room.width, room.height) == (10, 10) and room.marks.bit_count() <= 4 and is_unsolved


@settings(max_examples=100)
@given(small_boards().filter(is_like_boxobans))
def test_the_quick_reader_agrees_with_the_general_one_or_stands_back(board):
    path = write("one.txt", [open_room(), Board(*board)])
    _, read = read_collection(path)
    quick = read_boxoban(path)
    is_read_as_drawn = isinstance(read, Drawn) and (read.room, read.start) == board
    assert (quick is not None) == is_read_as_drawn
    if quick is not None:
        assert list(quick) == playable_levels(path, 10_000).levels
        assert (quick.rows == rows_of(quick)).all()


def test_the_quick_reader_stands_back_from_another_size():
    assert read_boxoban(write("one.txt", [open_room(), "#####\n#@$.#\n#####"])) is None


@needs_boxoban
@pytest.mark.parametrize("name", ["hard-000.txt", "unfiltered-test-000.txt"])
def test_the_quick_reader_on_boxoban(name):
    path = SHARED / "boxoban" / name
    quick, levels = read_boxoban(path), playable_levels(path, 200).levels
    assert list(quick) == levels and (quick.rows == rows_of(levels)).all()


def test_even_a_shallow_copy_has_boards_of_its_own():
    first = gymnasium.make_vec(SOKOBAN, 8, pool_size=3, solver=True, copy=False)
    planes = first.reset(seed=0)[0]
    before, second = planes.copy(), copy.copy(first)
    assert not np.array_equal(second.step(np.arange(8) % 4)[0], before)
    assert np.array_equal(planes, before) and second.pool is first.pool


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize("given", [{"solver": "no"}, {"deadlock_cost": -2}, {"levels": ""}])
def test_an_argument_that_would_be_misread_is_refused(make, given):
    with pytest.raises(InputError, match=f"{next(iter(given))}="):
        make(SOKOBAN, **given)
