"""A collection is solved on several cores, in its order and within its memory."""

import itertools
import random
import threading
import time

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels import collection_solver as module
from sokoban_ladder.levels.collection_solver import solving
from sokoban_ladder.levels.level_files import Faulty, parse_collection
from sokoban_ladder.search.any_size import optimal_solution
from tests.support.boards_to_solve import FAULTY, LOST, OPEN_ROOM, corridor


def levels_of(*boards):
    return list(parse_collection("\n\n".join(boards)))


@pytest.mark.parametrize("metric", ["pushes", "moves"])
def test_each_level_of_a_mixed_file_gets_its_own_answer(monkeypatch, metric):
    monkeypatch.setattr(module, "_MOST_WAITING", 7)
    kinds = [FAULTY, LOST, OPEN_ROOM, *map(corridor, (1, 2, 3, 40, 41))]
    levels = levels_of(*random.Random(1).choices(kinds, k=60))
    with solving(levels, metric) as results:
        for level, result in zip(levels, results, strict=True):
            if isinstance(level, Faulty):
                assert result == level
            else:
                assert result.level == level
                assert result.solution == optimal_solution(level.room, level.start, metric)


def test_the_levels_before_a_broken_part_of_the_file_are_solved():
    def entries():
        yield from levels_of(corridor(40), corridor(1))
        raise InputError("broken")

    pushes = []
    with pytest.raises(InputError, match="broken"), solving(entries(), "pushes") as results:
        pushes += [result.pushes for result in results]
    assert pushes == [40, 1]


@pytest.mark.parametrize("pushes", [1, 40])
def test_an_endless_file_gives_results(monkeypatch, pushes):
    monkeypatch.setattr(module, "cores", lambda: 1)
    with solving(itertools.cycle(levels_of(corridor(pushes))), "pushes") as results:
        assert next(results).pushes == pushes


def searches_started(monkeypatch, levels, cores):
    """Return, for each heavy room in the order of starting, its width and the searches running."""
    started = []
    running = set()

    def search(room, *_):
        running.add(threading.get_ident())
        started.append((room.width, len(running)))
        time.sleep(0.05)
        running.remove(threading.get_ident())

    monkeypatch.setattr(module, "cores", lambda: cores)
    monkeypatch.setattr(module, "optimal_solution", search)
    with solving(levels, "pushes") as results:
        assert len(list(results)) == len(levels)
    return started


@pytest.mark.parametrize(
    ("board", "cores", "at_once"),
    [(OPEN_ROOM, 3, 3), (OPEN_ROOM, 64, 7), (corridor(40), 64, 2)],
    ids=["cores", "memory", "past the limits"],
)
def test_cores_and_memory_bound_the_searches_at_once(monkeypatch, board, cores, at_once):
    started = searches_started(monkeypatch, levels_of(*[board] * 9), cores)
    assert max(running for _, running in started) == at_once


def test_a_room_that_needs_all_the_memory_is_searched_alone(monkeypatch):
    monkeypatch.setattr(module, "_MEMORY", 1)
    assert searches_started(monkeypatch, levels_of(OPEN_ROOM, OPEN_ROOM), 8) == [(10, 1), (10, 1)]


def test_the_first_level_and_the_largest_start_first(monkeypatch):
    started = searches_started(monkeypatch, levels_of(OPEN_ROOM, OPEN_ROOM, corridor(40)), 2)
    assert {width for width, _ in started[:2]} == {10, 44}
