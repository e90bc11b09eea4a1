"""Proven optimal solutions, in LURD notation: a small letter walks and a capital pushes."""

from sokoban_ladder.rules.board import Position, Room
from sokoban_ladder.search.backward import NO_LIMIT, search_backward
from sokoban_ladder.search.by_moves import search_by_moves
from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Word,
    count,
    flood,
    pull_range,
    push_range,
    shift,
    to_word,
    widen,
)
from sokoban_ladder.search.workspace import MAX_DEPTH, workspace

_LETTERS = bytes.maketrans(bytes(range(8)), b"udlrUDLR")
_PUSH = 4


def fewest_pushes(room: Room, start: Position) -> str | None:
    """None proves that there is no solution."""
    floor, marks, crates, cog, squares = _as_words(room, start)
    if not squares:
        return None
    depth = workspace.run(search_backward, floor, marks, squares, MAX_DEPTH, NO_LIMIT, crates, cog)
    return _spell(
        _trace_pushes(floor, crates, cog, depth, workspace.solution, *workspace.arrays[:3])
    )


def fewest_moves(room: Room, start: Position) -> str | None:
    """None proves that there is no solution."""
    floor, marks, crates, cog, squares = _as_words(room, start)
    if not squares:
        return None
    depth = workspace.run(search_by_moves, floor, marks, squares, crates, cog, workspace.latest)
    return _spell(_trace_moves(crates, cog, depth, workspace.solution, *workspace.arrays[:3]))


def pushes_in(solution: str) -> int:
    return sum(map(solution.count, "UDLR"))


def _as_words(room: Room, start: Position) -> tuple[Word, Word, Word, Word, Word]:
    floor, marks, crates = to_word(room.floor), to_word(room.marks), to_word(start.crates)
    return floor, marks, crates, to_word(1 << start.cog), _useful_squares(floor, marks, crates)


def _spell(length: int) -> str | None:
    if length < 0:
        return None
    return workspace.solution[:length].tobytes().translate(_LETTERS).decode()


@kernel("u8(u8, u8, u8)")
def _useful_squares(floor: Word, marks: Word, crates: Word) -> Word:
    """Squares on some crate's way from the start to a mark; none if a start or a mark is not."""
    alive = pull_range(floor, marks)
    squares = push_range(floor, crates, alive)
    return NONE if crates & ~alive or marks & ~squares else squares


@helper
def _walk(cog: Word, goal: Word, free: Word, solution: Array, length: int) -> int:
    while cog != goal:
        near = goal
        while not widen(near, free) & cog:
            near = widen(near, free)
        direction = 0
        while not shift(cog, direction) & near:
            direction += 1
        cog, solution[length] = shift(cog, direction), direction
        length += 1
    return length


@kernel("i8(u8, u8, u8, i8, u1[::1], u8[::1], u8[::1], i8[::1])")
def _trace_pushes(
    floor: Word,
    now: Word,
    cog: Word,
    depth: int,
    solution: Array,
    crates: Array,
    cogs: Array,
    layers: Array,
) -> int:
    """Walk down the depths of `search_backward`. Returns the length, or -1 for no solution."""
    for entry in range(layers[depth], layers[depth + 1]):
        if crates[entry] == now and cogs[entry] & cog:
            break
    else:
        return -1
    length = 0
    for nearer in range(depth - 1, -1, -1):
        region, way = flood(cog, floor ^ now), -1
        entry = layers[nearer] - 1
        while way < 0:
            entry += 1
            crate, landing = now & ~crates[entry], crates[entry] & ~now
            if count(crate) == 1 and cogs[entry] & crate:
                for direction in range(4):
                    if shift(crate, direction) == landing and shift(crate, direction ^ 1) & region:
                        way = direction
        length = _walk(cog, shift(crate, way ^ 1), floor ^ now, solution, length)
        solution[length] = _PUSH + way
        now, cog, length = crates[entry], crate, length + 1
    return length


@kernel("i8(u8, u8, i8, u1[::1], u8[::1], u8[::1], i8[::1])")
def _trace_moves(
    now: Word, cog: Word, depth: int, solution: Array, crates: Array, cogs: Array, layers: Array
) -> int:
    """Walk down the depths of `search_by_moves`."""
    for length in range(depth):
        entry, way = layers[depth - 1 - length] - 1, -1
        near = widen(cog, ~NONE)
        while way < 0:
            entry += 1
            if now & ~crates[entry] & ~near:
                continue
            for direction in range(4):
                ahead = shift(cog, direction)
                after = now ^ (now & ahead) ^ shift(now & ahead, direction)
                if crates[entry] == after and cogs[entry] & ahead:
                    way = direction
        cog = shift(cog, way)
        solution[length] = way + (_PUSH if now & cog else 0)
        now = crates[entry]
    return depth
