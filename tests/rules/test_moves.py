"""The rules' work on sets of cells, held to plain loops on boards of every size."""

from random import Random

import pytest

from sokoban_ladder.rules.moves import can_push, follow_crates, legal_pushes, step, walk
from sokoban_ladder.rules.room import MAX_SIDE, Position, Room, ascending, cell_set, interior


def random_board(chance):
    width = chance.choice([4, 7, 10, 40, MAX_SIDE])
    height = chance.choice([4, 7, 10])
    inside = ascending(interior(width, height))
    cog, *floor = chance.sample(inside, len(inside) * 4 // 5)
    crates = cell_set(floor[: 1 + len(floor) // 6])
    walls = ((1 << width * height) - 1) ^ cell_set([cog, *floor])
    return Room(walls, crates, width, height), Position(crates, cog)


def plain_walks(room, position):
    """Return the walk to each cell that a breadth-first search finds, trying U, D, L and R."""
    walks = {position.cog: ""}
    queue = [position.cog]
    for cell in queue:
        for direction, offset in room.steps:
            ahead = cell + offset
            if ahead not in walks and not (room.walls | position.crates) >> ahead & 1:
                walks[ahead] = walks[cell] + direction
                queue.append(ahead)
    return walks


@pytest.mark.parametrize("cell_count", [1, 100, 1024, 1025, MAX_SIDE**2])
def test_cells_are_listed_in_order(cell_count):
    cells = {0, cell_count - 1, *Random(0).sample(range(cell_count), cell_count // 3)}
    assert ascending(cell_set(cells)) == tuple(sorted(cells))


def test_a_walk_settles_ties_as_a_breadth_first_search_does():
    chance = Random(1)
    for _ in range(100):
        room, position = random_board(chance)
        walks = plain_walks(room, position)
        for goal in [position.cog, *chance.choices(range(room.width * room.height), k=30)]:
            assert walk(room, position, goal) == walks.get(goal)


def test_the_cog_can_push_exactly_if_a_push_is_legal():
    chance = Random(2)
    boards = [random_board(chance) for _ in range(300)]
    answers = [can_push(room, position) for room, position in boards]
    assert answers == [bool(legal_pushes(room, position)) for room, position in boards]
    assert set(answers) == {True, False}


def test_only_the_pushed_crate_changes_its_cell():
    chance = Random(3)
    for _ in range(40):
        room, before = random_board(chance)
        crates = ascending(before.crates)
        for move in chance.choices("UDLR", k=50):
            after = step(room, before, move)
            expected = [cell + room.offsets[move] if cell == after.cog else cell for cell in crates]
            crates = follow_crates(crates, before, after)
            assert list(crates) == expected
            before = after
