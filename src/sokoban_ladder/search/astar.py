"""This module searches a room of any size for a shortest solution, by A* over pushes.

Idea: always go on from the position whose pushes so far, plus an estimate of those left
(`matching.py`), have the least total. Among equals take the newest, and so dive towards a solution.
Skip frozen positions, and pushes that a corral makes needless (`corrals.py`). Most pushes that wait
are never needed, so each is stored as four numbers, and its position is made only when its turn
comes.

Layout: `waiting` has a row for each push that was ever queued. The rows form a stack for each
total, whose top is in `tops`. `crates`, `prices`, `regions`, `hashes`, `links` and `came_by` have a
row for each position that was expanded. They are a hash table, chained through `heads` and `links`.

Why it is right: the estimate never exceeds the truth, and one push lowers it by one at most. A push
waits under a total that is no more than its true one, and is expanded only under its true one. So
each position is first expanded by a shortest way, the first solved one is the nearest, and no
solution is shorter than the total that the search has come to.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numba
import numpy as np

from sokoban_ladder.rules.moves import Push
from sokoban_ladder.rules.room import DIRECTIONS, Position, Room
from sokoban_ladder.search.corrals import (
    SCENE,
    Scene,
    can_move,
    choose_corral,
    clear_corral,
    is_any_frozen,
    stance_after,
    walk_from,
)
from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.matching import UNMATCHED, Chains, add_crate, estimate, least_change
from sokoban_ladder.search.maze import ABSENT, MAZE, MOST_MATCHED, WALL, Maze
from sokoban_ladder.search.words import NONE, Array, Word, i64, mixed, u64

# A search may look at this many positions, divided by the size of one. See `position_limit`.
WORK_LIMIT = 600_000_000
_MOST_WAITING = 12_000_000  # 16 bytes each
_MOST_TOTALS = 1 << 22
_SLICES = 250  # Python handles Ctrl-C between the slices of a whole search

# The columns of a waiting push.
_PARENT = 0  # the row of the position in which it is made
_PUSH = 1  # 4 * the crate's square + the direction
_LENGTH = 2  # the pushes, or the moves, from the start to just after it
_BELOW = 3  # the next row of its stack, or 0
_START = 1  # the row that stands for the starting position itself


class Status(IntEnum):
    """A `Status` says how a search has ended, or that it has not."""

    SOLVED = 0
    LOST = 1
    UNDECIDED = 2  # it has looked at all the positions that it may
    FULL = 3  # it has no memory for more


class SearchResult(NamedTuple):
    """A `SearchResult` is what a search has found out, and how many positions it looked at."""

    status: Status
    at_least: int  # no solution is shorter; if it is solved, this is the solution's length
    positions: int
    pushes: tuple[Push, ...] = ()  # the solution

    @property
    def is_decided(self) -> bool:
        return self.status in (Status.SOLVED, Status.LOST)


_STATE = np.dtype(
    [
        ("cog", "i8"),  # its square at the start
        ("counts_walks", "?"),  # whether the length is in moves, and not in pushes
        ("fills_marks", "?"),  # whether there are as many crates as marks
        ("total", "i8"),  # of the stack that is being emptied
        ("first_total", "i8"),  # of the stack `tops[0]`
        ("last_total", "i8"),  # of the highest stack in use
        ("queued", "i8"),  # the rows of `waiting` in use
        ("expanded", "i8"),  # the rows of `crates` in use; the next holds the position in hand
        ("examined", "i8"),  # the positions looked at, repeated ones too
    ],
    align=True,
)


class _Memory(NamedTuple):
    """A `_Memory` holds the arrays of one search. Row 0 is unused in each, so that 0 means none."""

    state: Array  # one record of the type `_STATE`
    waiting: Array
    tops: Array
    crates: Array  # by mark: the stance of the crate that is matched to it
    prices: Array  # by mark: its price in that matching
    regions: Array  # a bit for each square on which the cog makes this the same position
    hashes: Array  # of the crates' squares
    links: Array  # the next row whose hash has the same slot
    came_by: Array  # the row of `waiting` that led here
    heads: Array  # by slot: the newest row


_MEMORY = numba.types.NamedTuple(
    [
        numba.from_dtype(_STATE)[::1],
        numba.int32[:, ::1],
        numba.int32[::1],
        numba.uint16[:, ::1],
        numba.int32[:, ::1],
        numba.uint8[:, ::1],
        numba.uint64[::1],
        numba.int32[::1],
        numba.int32[::1],
        numba.int32[::1],
    ],
    _Memory,
)
_CHAINS = numba.types.NamedUniTuple(numba.int32[::1], len(Chains._fields), Chains)


def position_limit(room: Room) -> int:
    """Return how many positions a whole search in this room may look at.

    A larger room gets fewer, so that giving up takes about the same time and memory in any room.
    """
    marks = room.marks.bit_count()
    matching = 12 * marks + min(marks, MOST_MATCHED) ** 2 // 4
    return max(1, WORK_LIMIT // (100 + room.floor.bit_count() + matching))


def search(
    maze: Maze,
    start: Position,
    limit: int,
    counts_walks: bool = False,
    longest: int = 1 << 30,
    between_slices: Callable[[], None] | None = None,
) -> SearchResult:
    """Search for a solution in the fewest pushes, and give up after `limit` positions.

    With `counts_walks` it is in the fewest moves instead. With fewer crates than marks, any of the
    marks will do. The search is also undecided once it knows that none is as short as `longest`.
    With `between_slices`, the search pauses often to call it, and so can be interrupted.
    """
    crates = maze.squares_of(start.crates)
    memory = _allocate(maze, limit)
    state = memory.state[0]
    state["cog"] = maze.cells.searchsorted(start.cog)
    state["counts_walks"] = counts_walks
    state["fills_marks"] = len(crates) == len(maze.marks)
    scene = Scene.empty(maze)
    chains = Chains(*np.empty((len(Chains._fields), len(maze.marks)), np.int32))
    if not _begin(maze, memory, scene, chains, crates):
        return SearchResult(Status.LOST, at_least=0, positions=1)

    slice_size = limit // _SLICES + 1 if between_slices else limit
    until = 0
    while True:
        until = min(until + slice_size, limit)
        status = Status(_advance(maze, memory, scene, chains, until, longest))
        if status is not Status.UNDECIDED or until == limit or state["total"] > longest:
            break
        assert between_slices
        between_slices()
    pushes = _solution(maze, memory) if status is Status.SOLVED else ()
    return SearchResult(status, int(state["total"]), int(state["examined"]), pushes)


def _allocate(maze: Maze, limit: int) -> _Memory:
    """Return the arrays for a search of `limit` positions. They cost memory only as they fill."""
    marks = len(maze.marks)
    rows = limit + 2
    pushes = min(4 * marks * rows, _MOST_WAITING)
    return _Memory(
        state=np.zeros(1, _STATE),
        waiting=np.empty((pushes, 4), np.int32),
        tops=np.empty(min(64 * rows + len(maze.nearest), _MOST_TOTALS), np.int32),
        crates=np.empty((rows, marks), np.uint16),
        prices=np.empty((rows, marks), np.int32),
        regions=np.empty((rows, len(maze.cells) // 8 + 1), np.uint8),
        hashes=np.empty(rows, np.uint64),
        links=np.empty(rows, np.int32),
        came_by=np.empty(rows, np.int32),
        heads=np.zeros(1 << limit.bit_length(), np.int32),
    )


def _solution(maze: Maze, memory: _Memory) -> tuple[Push, ...]:
    """Return the pushes that lead from the start to the position in hand."""
    pushes = []
    row = memory.came_by[memory.state[0]["expanded"]]
    while row != _START:
        square, direction = divmod(int(memory.waiting[row, _PUSH]), 4)
        pushes.append(Push(int(maze.cells[square]), DIRECTIONS[direction]))
        row = memory.came_by[memory.waiting[row, _PARENT]]
    return tuple(reversed(pushes))


@helper
def _place(scene: Scene, crates: Array) -> None:
    """Put the crates with these stances into the scene."""
    for mark in range(len(crates)):
        scene.crate_at[crates[mark] // 4] = mark + 1


@helper
def _remove(scene: Scene, crates: Array) -> None:
    """Take the crates with these stances out of the scene."""
    for stance in crates:
        scene.crate_at[stance // 4] = 0
    scene.crate_at[WALL] = 1  # an absent crate's square is the wall


@helper
def _queue(memory: _Memory, row: int, total: int) -> bool:
    """Put a row of `waiting` on the stack for `total`. Return False if there is no such stack."""
    state = memory.state[0]
    stack = total - state["first_total"]
    if stack >= len(memory.tops):
        return False
    while state["last_total"] < total:
        state["last_total"] += 1
        memory.tops[state["last_total"] - state["first_total"]] = 0
    memory.waiting[row, _BELOW] = memory.tops[stack]
    memory.tops[stack] = row
    return True


@kernel((MAZE, _MEMORY, SCENE, _CHAINS, numba.int32[::1]))
def _begin(maze: Maze, memory: _Memory, scene: Scene, chains: Chains, squares: Array) -> bool:
    """Queue the starting position, whose crates are on `squares`. Return False if it is lost."""
    state = memory.state[0]
    crates = memory.crates[1]
    prices = memory.prices[1]
    for mark in range(len(crates)):
        crates[mark] = UNMATCHED
        prices[mark] = 0
    walk_from(maze, scene, state["cog"])
    for crate in range(len(crates)):
        stance = i64(ABSENT)
        if crate < len(squares):
            # In the empty room, the shortest walk to the crate arrives on the cog's side of it.
            beside = maze.neighbours[squares[crate]]
            nearest_side = 0
            for side in range(1, 4):
                if scene.steps[beside[side]] < scene.steps[beside[nearest_side]]:
                    nearest_side = side
            stance = maze.stances[squares[crate], nearest_side]
        if not add_crate(maze, stance, crates, prices, chains):
            return False
    _place(scene, crates)
    if is_any_frozen(maze, scene, crates):
        return False
    _remove(scene, crates)
    state["total"] = state["first_total"] = state["last_total"] = estimate(maze, crates)
    state["queued"] = _START + 1
    state["expanded"] = 1
    memory.waiting[_START, _LENGTH] = 0
    memory.waiting[_START, _BELOW] = 0
    memory.tops[0] = _START
    return True


@helper
def _hash_of(crates: Array) -> Word:
    """Return a hash of the crates' squares that does not depend on their order."""
    total = NONE
    for stance in crates:
        total += mixed(u64(stance // 4))
    return total


@helper
def _was_expanded(memory: _Memory, scene: Scene, crates_hash: Word, cog: int) -> bool:
    """Return whether the position with the scene's crates, and the cog on `cog`, was expanded."""
    row = memory.heads[i64(crates_hash) & (len(memory.heads) - 1)]
    while row:
        if memory.hashes[row] == crates_hash and memory.regions[row, cog // 8] >> cog % 8 & 1:
            is_same = True  # two sets of crates may have one hash, however rarely
            for stance in memory.crates[row]:
                is_same &= scene.crate_at[stance // 4] != 0
            if is_same:
                return True
        row = memory.links[row]
    return False


@helper
def _remember(memory: _Memory, crates_hash: Word, squares: Array) -> None:
    """Add the position in hand to the hash table, with the cog on any of `squares`."""
    row = memory.state[0]["expanded"]
    region = memory.regions[row]
    for byte in range(len(region)):
        region[byte] = 0
    for square in squares:
        region[square // 8] |= 1 << square % 8
    slot = i64(crates_hash) & (len(memory.heads) - 1)
    memory.hashes[row] = crates_hash
    memory.links[row] = memory.heads[slot]
    memory.heads[slot] = row


@helper
def _expand(
    maze: Maze, memory: _Memory, scene: Scene, crates_hash: Word, cog: int, length: int
) -> bool:
    """Remember the position in hand, and queue its pushes. Return False if memory runs out.

    `length` is the number of pushes, or of moves, that led to the position.
    """
    state = memory.state[0]
    parent = state["expanded"]
    crates = memory.crates[parent]
    reached = walk_from(maze, scene, cog)
    # When walks count, so do the cog's own square and the order of the pushes.
    _remember(memory, crates_hash, scene.reached[: 1 if state["counts_walks"] else reached])
    corral = 0 if state["counts_walks"] else choose_corral(maze, scene, state["fills_marks"])

    # The nearest push is queued last and tried first, which keeps the solution's walks short.
    for place in range(reached - 1, -1, -1):
        behind = scene.reached[place]
        for direction in range(4):
            crate = maze.neighbours[behind, direction]
            if not scene.crate_at[crate] or scene.crate_at[maze.neighbours[crate, direction]]:
                continue
            after = stance_after(maze, crate, direction)
            if after == ABSENT or (corral and not scene.is_inside[crate]):
                continue
            mark = scene.crate_at[crate] - 1
            change = least_change(maze, crates[mark], after, mark, memory.prices[parent])
            cost = 1 + (scene.steps[behind] if state["counts_walks"] else 0)
            row = state["queued"]
            if row == len(memory.waiting) or not _queue(
                memory, row, state["total"] + cost + change
            ):
                return False
            memory.waiting[row, _PARENT] = parent
            memory.waiting[row, _PUSH] = 4 * crate + direction
            memory.waiting[row, _LENGTH] = length + cost
            state["queued"] += 1
    clear_corral(scene, corral)
    state["expanded"] += 1
    return True


@helper
def _examine(maze: Maze, memory: _Memory, scene: Scene, chains: Chains, row: int) -> Status:
    """Make the push that waits in `row`, and expand the position after it if that is due."""
    state = memory.state[0]
    crates = memory.crates[state["expanded"]]
    prices = memory.prices[state["expanded"]]
    cog = state["cog"]
    parent = i64(1)
    pushed = i64(0)  # the mark that the pushed crate is matched to
    if row != _START:
        parent = memory.waiting[row, _PARENT]
        cog, direction = divmod(i64(memory.waiting[row, _PUSH]), 4)
        for mark in range(len(crates)):
            crates[mark] = memory.crates[parent, mark]
            if crates[mark] // 4 == cog:
                pushed = mark
        crates[pushed] = stance_after(maze, cog, direction)
    stance = crates[pushed]

    _place(scene, crates)
    crates_hash = _hash_of(crates)
    is_useless = _was_expanded(memory, scene, crates_hash, cog) or (
        not can_move(maze, scene, stance // 4) and is_any_frozen(maze, scene, crates)
    )
    _remove(scene, crates)
    if is_useless:
        return Status.UNDECIDED

    for mark in range(len(crates)):
        prices[mark] = memory.prices[parent, mark]
    crates[pushed] = UNMATCHED
    if not add_crate(maze, stance, crates, prices, chains):
        return Status.UNDECIDED
    length = memory.waiting[row, _LENGTH]
    pushes_left = estimate(maze, crates)
    if length + pushes_left > state["total"]:
        return Status.UNDECIDED if _queue(memory, row, length + pushes_left) else Status.FULL

    memory.came_by[state["expanded"]] = row
    if not pushes_left:
        return Status.SOLVED
    _place(scene, crates)
    has_room = _expand(maze, memory, scene, crates_hash, cog, length)
    _remove(scene, crates)
    return Status.UNDECIDED if has_room else Status.FULL


@kernel((MAZE, _MEMORY, SCENE, _CHAINS, numba.int64, numba.int64))
def _advance(
    maze: Maze, memory: _Memory, scene: Scene, chains: Chains, until: int, longest: int
) -> int:
    """Go on with a search until it has looked at `until` positions, and return its `Status`.

    It also stops once its total is over `longest`.
    """
    state = memory.state[0]
    while state["total"] <= state["last_total"]:
        stack = state["total"] - state["first_total"]
        row = memory.tops[stack]
        if not row:
            state["total"] += 1
            continue
        if state["examined"] >= until or state["total"] > longest:
            return Status.UNDECIDED.value
        state["examined"] += 1
        memory.tops[stack] = memory.waiting[row, _BELOW]
        status = _examine(maze, memory, scene, chains, row)
        if status != Status.UNDECIDED:
            return status.value
    return Status.LOST.value
