"""This module finds a puzzle of a given length, by changing a small room until it holds one.

Idea: few random rooms hold a long puzzle, so this is hill climbing. A room's nearness is the length
of the longest suitable puzzle in its table of winnable positions (`position_graph.py`).
A change to a wall or a mark is kept if the nearness does not fall, and now and then if it falls a
little.

Layout: a room is two words, its floor and its marks, on the 10 × 10 board. A climb often meets a
room again, or one that differs only in squares that do not matter. So it keeps each room's size and
nearness in a hash table, `memory`, by marks and essential floor. A new room replaces any that has
its slot.

Why it is right: a puzzle is taken from a whole table, so its length is exact. Every choice follows
from one random word, and work is counted in positions and not in seconds, so a puzzle never
changes. A remembered room is charged the same work as one that is built, so the memory changes only
how long a climb takes, never where it goes.
"""

from contextlib import nullcontext
from math import comb
from typing import NamedTuple

import numba
import numpy as np

from sokoban_ladder.rules.room import LEAGUE_CRATES
from sokoban_ladder.search.essential_floor import essential_floor
from sokoban_ladder.search.jit import helper, interruptible, kernel
from sokoban_ladder.search.lookahead import depth_of
from sokoban_ladder.search.position_graph import (
    Batch,
    Graph,
    build,
    end_searches,
    find,
    live_squares,
    prepare_searches,
)
from sokoban_ladder.search.simple_strategies import greed_solves, parks_one_at_a_time
from sokoban_ladder.search.words import (
    NONE,
    ONE,
    Array,
    Word,
    count,
    flood,
    i64,
    lowest,
    mixed,
    neighbours,
    pushable,
    shift,
    u64,
)


class _RoomLimits(NamedTuple):
    """A `_RoomLimits` bounds the size of the rooms that the puzzle generator tries.

    There is one for each number of crates.
    """

    box: int  # the squares that the floor may take
    least_floor: int
    most_floor: int
    most_positions: int  # a larger table is not worth its cost


_ROOM_LIMITS = {
    1: _RoomLimits(box=0x00003E3E3E3E3E00, least_floor=12, most_floor=19, most_positions=200),
    2: _RoomLimits(box=0x007E7E7E7E7E7E00, least_floor=17, most_floor=25, most_positions=1000),
    3: _RoomLimits(box=0x007F7F7F7F7F7F7F, least_floor=23, most_floor=32, most_positions=4000),
    4: _RoomLimits(box=-1, least_floor=30, most_floor=40, most_positions=10_000),
}
DEEP_FROM = 3  # pushes; a shorter puzzle need not call for looking ahead
NO_SHORTCUT_FROM = 6  # pushes; from here, neither greed nor one crate at a time may solve it
_SLOW_FROM = 30  # pushes; such a puzzle may take seconds
_WORK_OF_A_ROOM = 50  # in positions
_WORTH_CLIMBING = 6  # pushes; it is quicker to draw another room than to climb from less
_SETBACK_EVERY = 32  # one change in so many may lose two pushes, which halves the longest climbs
_PATIENCE = 800  # changes with no gain, after which the climb starts afresh
_GREEDY_STYLES = 16
_CANDIDATES = 24  # the most puzzles that are tried in one room
_LEAST_REGION = 6  # squares, or a single move could be a whole solution too often
_REMEMBERED = 4096  # rooms
_TOO_LARGE = -3  # the nearness of a room with too many positions; no setback goes so low


class _Wanted(NamedTuple):
    """A `_Wanted` describes the puzzle to generate, and the size of the rooms to try for it."""

    pushes: int
    crates: int
    depth: int  # the least lookahead that it must need
    parked: int  # crates that start on marks; -1 is any number
    bars_shortcuts: int  # 1 if no lucky guess or simple strategy may solve it
    # The rest are the fields of `_RoomLimits`.
    box: int
    least_floor: int
    most_floor: int
    most_positions: int


# What a climb remembers of a room.
_ENTRY = np.dtype(
    [
        ("essential", np.uint64),  # the essential floor; zero in an empty slot
        ("marks", np.uint64),
        ("floor", np.uint64),
        ("size", np.int64),
        ("nearness", np.int64),
        ("is_exact", np.bool_),  # if not, the nearness is an upper bound
    ],
    align=True,
)


@helper
def _below(random_word: Word, limit: int) -> int:
    """Return a number from 0 to `limit` − 1, chosen by the 64 random bits of `random_word`."""
    return i64((random_word >> u64(8)) % u64(limit))


@helper
def _one_of(squares: Word, random_word: Word) -> Word:
    """Return one set bit of the bitmask `squares`, chosen by `random_word`, or 0 if it is empty."""
    for _ in range(_below(random_word, max(1, count(squares)))):
        squares &= squares - ONE
    return lowest(squares)


@helper
def _new_room(size: int, wanted: _Wanted, random_word: Word) -> tuple[Word, Word]:
    """Return bitmasks of the floor and the goals of a random room with `size` floor squares.

    The floor grows from one square, by blocks of four and by single squares.
    """
    floor = _one_of(u64(0x00003C3C3C3C0000), random_word)
    marks = NONE
    while count(floor) < size:
        random_word = mixed(random_word)
        square = _one_of(neighbours(None, floor) & ~floor, random_word)
        if random_word & u64(3) == NONE and count(floor) + 4 <= size:
            square |= shift(None, square, i64(random_word >> u64(2) & ONE))
            square |= shift(None, square, 2 + i64(random_word >> u64(3) & ONE))
        floor |= square & u64(wanted.box)
    for _ in range(wanted.crates):
        random_word = mixed(random_word)
        marks |= _one_of(floor ^ marks, random_word)
    return floor, marks


@helper
def _changed(
    floor: Word, marks: Word, size: int, wanted: _Wanted, random_word: Word
) -> tuple[Word, Word]:
    """Return a room's `floor` and `marks` (its goal squares) after one random change.

    The change moves a goal, adds a wall, removes a wall, or both adds and removes one. The floor
    stays connected, and its number of squares stays within two of `size`.
    """
    while True:
        random_word = mixed(random_word)
        # Kinds 0 and 1 move a mark, 2 and 3 add a wall, 6 and 7 remove one, and 4 and 5 do both.
        kind = _below(random_word, 8)
        first_draw = mixed(random_word ^ ONE)
        second_draw = mixed(~random_word)
        if kind < 2:
            mark = _one_of(marks, first_draw)
            near = neighbours(None, marks) & floor & ~marks
            targets = near if kind == 1 and near else floor ^ marks
            return floor, marks ^ mark ^ _one_of(targets, second_draw)
        changed = floor
        if kind < 6:
            changed ^= _one_of(floor ^ marks, first_draw)
        if kind > 3:
            walls = neighbours(None, changed) & ~floor & u64(wanted.box)
            changed |= _one_of(walls, second_draw)
        least = max(wanted.least_floor, size - 2)
        most = min(wanted.most_floor, size + 2)
        if least <= count(changed) <= most and flood(None, lowest(changed), changed) == changed:
            return changed, marks


@helper
def _is_a_fair_guess(graph: Graph, live: Word, position: int, winning_push: int) -> bool:
    """Return whether `winning_push` is the one and only push that keeps a position winnable.

    The puzzle generator uses this for puzzles that take a single push. It picks the answer,
    `winning_push`, at random, and accepts only a position that has that answer. So a player who
    always guesses the same push does no better than chance.

    `winning_push` is 4 × the crate's number + the direction's number, each from 0 to 3. `position`
    is an index into `graph`, which holds a room's winnable positions. `live` is the squares from
    which a crate can reach a goal.
    """
    crates = graph.crates[position]
    crates_left = crates
    for number in range(4):
        crate = lowest(crates_left)
        crates_left &= crates_left - ONE
        for direction in range(4):
            after = -1
            if pushable(None, crate, graph.regions[position], live & ~crates, direction):
                after = find(graph, crates ^ crate ^ shift(None, crate, direction), crate)
            if (after >= 0) != (4 * number + direction == winning_push):
                return False
    return True


@helper
def _has_parked(graph: Graph, marks: Word, position: int, parked: int) -> bool:
    """Return whether a position has exactly `parked` crates on the goal squares, `marks`.

    `position` is the position's number in `graph`. If `parked` is -1, any number will do.
    """
    return parked < 0 or count(graph.crates[position] & marks) == parked


@helper
def _choose(graph: Graph, floor: Word, marks: Word, size: int, wanted: _Wanted, key: Word) -> int:
    """Pick a starting position for the puzzle that `wanted` describes, and return its index.

    The index is into `graph`, which holds a room's winnable positions, and `size` is how many there
    are. `key` seeds the random choice. Return -1 if none of the positions tried is suitable.
    """
    live = live_squares(floor, marks)
    pushes = wanted.pushes
    candidate_count = 0
    for position in range(size):
        if graph.pushes[position] != pushes or not _has_parked(
            graph, marks, position, wanted.parked
        ):
            continue
        if pushes < DEEP_FROM:
            is_fit = count(graph.regions[position]) >= _LEAST_REGION
        else:
            is_fit = depth_of(graph, live, position, wanted.depth, wanted.depth) == wanted.depth
        if is_fit:
            graph.candidates[candidate_count] = position
            candidate_count += 1
    first = _below(key, max(1, candidate_count))
    for number in range(min(candidate_count, _CANDIDATES)):
        chosen: int = graph.candidates[(first + number) % candidate_count]
        if not wanted.bars_shortcuts:
            return chosen
        winning_push = i64(key & u64(15))
        has_shortcut = pushes == 1 and not _is_a_fair_guess(graph, live, chosen, winning_push)
        if pushes >= NO_SHORTCUT_FROM:
            has_shortcut = parks_one_at_a_time(graph, marks, live, chosen)
            for style in range(_GREEDY_STYLES):
                has_shortcut = has_shortcut or greed_solves(
                    graph, floor, marks, live, chosen, style
                )
        if not has_shortcut:
            return chosen
    return -1


@helper
def _nearness(
    graph: Graph, floor: Word, marks: Word, size: int, wanted: _Wanted, least: int
) -> int:
    """Return a score for how near a room comes to having the puzzle that `wanted` describes.

    `graph` holds the room's `size` winnable positions. The room gets the score of its best position
    among those with the wanted number of crates on goals. A score below `least` is returned as
    `least - 1`.

    A position's score is the fewest pushes that solve it, capped at `wanted.pushes`. If
    `wanted.depth` asks for a puzzle that needs looking ahead, the score is also capped at 2n, where
    n is the fewest pushes that bring the crates any nearer to the goals.
    """
    live = live_squares(floor, marks)
    best = max(0, least - 1)
    for position in range(size - 1, -1, -1):
        length = min(graph.pushes[position], wanted.pushes)
        if length <= best:
            break  # the rest are no longer
        if not _has_parked(graph, marks, position, wanted.parked):
            continue
        if not wanted.depth:
            return length
        depth = depth_of(graph, live, position, best // 2 + 1, (length + 1) // 2)
        best = max(best, min(length, 2 * depth))
    return best


@helper
def _recalls(
    entry: np.void, essential: Word, floor: Word, marks: Word, pushes: int, least: int
) -> bool:
    """Return whether a cached result, `entry`, lets the puzzle generator skip searching a room.

    The result must be for the same room: the same goal squares, `marks`, and the same `essential`
    squares, which are the part of `floor` that affects play.

    The generator wants a puzzle that takes `pushes` pushes. A room's score is the most pushes that
    any suitable puzzle in it takes. The room is skipped if the cached result shows one of these:

    - the room is too large to search;
    - its score is below `least`, the lowest score of interest;
    - its score is known exactly, and is below `pushes`.
    """
    if entry["essential"] != essential or entry["marks"] != marks:
        return False
    if entry["nearness"] == _TOO_LARGE:
        # Where a build gives up depends on the positions' order, and so on the whole floor.
        return bool(entry["floor"] == floor)
    if entry["nearness"] < least:
        return True
    # A room that is near enough needs its table, to choose a puzzle from.
    return bool(entry["is_exact"] and entry["nearness"] < pushes)


_TYPES = (
    numba.typeof(Graph.empty(1, 1)),
    numba.typeof(Batch.empty()),
    numba.from_dtype(_ENTRY)[::1],
    numba.typeof(_Wanted(*range(len(_Wanted._fields)))),
)


@kernel((*_TYPES, numba.uint64, numba.int64, numba.uint64[::1]))
def _climb(
    graph: Graph, batch: Batch, memory: Array, wanted: _Wanted, key: Word, work: int, puzzle: Array
) -> None:
    """Look for the puzzle that `wanted` describes, by making small random changes to a room.

    This is hill climbing. On success, write bitmasks of the floor, goals, crates and cog into
    `puzzle`. If `puzzle` already has a floor and goals, look only in that room. `key` seeds the
    random choices, and `memory` caches the rooms tried. `work` is a budget, counted in positions
    searched. If it runs out, the crates' bitmask in `puzzle` stays empty.
    """
    random_word = mixed(key)
    floor, marks = puzzle[0], puzzle[1]
    floor_size = 0
    nearness = 0
    changes_without_gain = 0
    while work > 0:
        random_word = mixed(random_word)
        new_floor, new_marks = puzzle[0], puzzle[1]
        is_too_low = not puzzle[0] and nearness < min(wanted.pushes, _WORTH_CLIMBING)
        if changes_without_gain >= _PATIENCE or is_too_low:
            spread = 1 + wanted.most_floor - wanted.least_floor
            floor_size = wanted.least_floor + _below(mixed(~random_word), spread)
            new_floor, new_marks = _new_room(floor_size, wanted, random_word)
            nearness = 0
            changes_without_gain = 0
        elif not puzzle[0]:
            new_floor, new_marks = _changed(floor, marks, floor_size, wanted, random_word)
        least = nearness
        if _below(mixed(random_word ^ ONE), _SETBACK_EVERY) == 0:
            least -= 2

        essential = essential_floor(new_floor, new_marks)
        entry = memory[_below(mixed(mixed(essential) ^ new_marks), _REMEMBERED)]
        if not _recalls(entry, essential, new_floor, new_marks, wanted.pushes, least):
            size = build(graph, batch, new_floor, new_marks, wanted.most_positions)
            if size > wanted.most_positions:
                new_nearness = _TOO_LARGE
            elif graph.pushes[size - 1] < least:
                new_nearness = graph.pushes[size - 1]
            else:
                prepare_searches(graph, new_floor, new_marks, size)
                new_nearness = _nearness(graph, new_floor, new_marks, size, wanted, least)
                if new_nearness == wanted.pushes:
                    chosen = _choose(graph, new_floor, new_marks, size, wanted, key)
                    if chosen >= 0:
                        puzzle[0], puzzle[1] = new_floor, new_marks
                        puzzle[2] = graph.crates[chosen]
                        puzzle[3] = _one_of(graph.regions[chosen], random_word)
                        return
                end_searches(graph, size)
            entry["essential"] = essential
            entry["marks"] = new_marks
            entry["floor"] = new_floor
            entry["size"] = size
            entry["nearness"] = new_nearness
            entry["is_exact"] = new_nearness >= least

        work -= entry["size"] + _WORK_OF_A_ROOM
        new_nearness = entry["nearness"]
        changes_without_gain = 0 if new_nearness > nearness else changes_without_gain + 1
        if new_nearness >= least:
            floor = new_floor
            marks = new_marks
            nearness = new_nearness


def find_puzzle(
    key: Word,
    pushes: int,
    parked: int = -1,
    work: int = 1,
    room: tuple[Word, Word] = (0, 0),
    crates: int = LEAGUE_CRATES,
    deep: bool = True,
) -> list[Word] | None:
    """Generate a puzzle whose shortest solution has exactly the given number of `pushes`.

    Return four bitmasks: its floor, goals, crates and cog. Return None if no puzzle turns up within
    `work`, a limit on the positions searched.

    `key` seeds every random choice. `parked` is the number of crates that start on goals, or -1 for
    any. `room`, if given, fixes the floor and goals.

    If `deep` is true, the puzzle demands planning ahead. It takes at least `pushes` / 2 pushes to
    reach any winnable position whose crates are nearer to the goals than at the start.
    """
    bars_shortcuts = int(deep and crates == LEAGUE_CRATES)
    depth = (pushes + 1) // 2 if deep else 0
    wanted = _Wanted(
        pushes=pushes,
        crates=crates,
        depth=depth,
        parked=parked,
        bars_shortcuts=bars_shortcuts,
        **_ROOM_LIMITS[crates]._asdict(),
    )
    graph = Graph.empty(comb(wanted.most_floor, crates), wanted.most_positions)
    memory = np.zeros(_REMEMBERED, _ENTRY)
    puzzle = np.array([*room, 0, 0], np.uint64)
    with interruptible() if pushes >= _SLOW_FROM else nullcontext():
        _climb(graph, Batch.empty(), memory, wanted, u64(key), work, puzzle)
    return puzzle.tolist() if puzzle[2] else None
