"""Breadth first by single moves, from the start and from the solved room until the two meet.

An entry is a set of crates with all the cog's cells that are the same number of moves from its end
of the search, so one shift walks them all. To bound its memory, a long search forgets the depths
behind it, and so finds only where the ends meet; the two halves are then searched in turn.
"""

from sokoban_ladder.search.jit import helper, shaped_kernel
from sokoban_ladder.search.lines import PUSH, spelled
from sokoban_ladder.search.ranks import fill_ranks, rank
from sokoban_ladder.search.words import (
    NONE,
    Array,
    Shape,
    Word,
    count,
    lowest,
    neighbours,
    pullable,
    pushable,
    step,
    u64,
    widen,
)
from sokoban_ladder.search.workspace import BATCH, MAX_DEPTH, MOST_LISTED, OUT_OF_ROOM, workspace

_SOLVED, _START = 0, 1  # the two ends, as rows of the workspace
_HALFWAY = -3
HISTORY = 1 << 22  # entries that an end keeps behind its last depth


def fewest_moves_line(
    shape: Shape, floor: Word, squares: Word, start: tuple[Word, Word], goal: tuple[Word, Word]
) -> str | None:
    """The way from some crates and a cog to others, with the cog on any of the goal's cells."""

    def search() -> int:
        space = workspace
        found = space.crates, space.cogs, space.layers, space.seen, space.newest
        scratch = space.ranks, space.batch, space.solution
        return _search(shape, floor, squares, *start, *goal, HISTORY, *found, *scratch)

    if (length := workspace.fitting(search)) != _HALFWAY:
        return spelled(length)
    middle = int(workspace.batch[0, 0]), int(workspace.batch[1, 0])
    halves = ((start, middle), (middle, goal))
    return "".join(fewest_moves_line(shape, floor, squares, *it) or "" for it in halves)


@helper
def _list_moves(
    shape: Shape,
    end: int,
    floor: Word,
    squares: Word,
    crates: Array,
    cogs: Array,
    moved: Array,
    standing: Array,
) -> int:
    moves = NONE
    for parent in range(len(crates)):
        before, cog = crates[parent], cogs[parent]
        free = floor ^ before
        moved[moves], standing[moves] = before, neighbours(shape, cog) & free
        moves += u64(1)
        for direction in range(4):
            if end == _START:
                rest = pushable(shape, before, cog, free & squares, direction)
            else:
                rest = pullable(shape, before, cog & squares, free, direction)
            while True:  # once even with no crate, which saves a branch that cannot be predicted
                crate = lowest(rest)
                landing = step(shape, crate, direction)
                moved[moves] = before ^ crate ^ landing
                standing[moves] = crate if end == _START else step(shape, landing, direction)
                moves += u64(crate != NONE)
                rest ^= crate
                if not rest:
                    break
    return moves


@helper
def _trace(
    shape: Shape,
    end: int,
    now: Word,
    cog: Word,
    crates: Array,
    cogs: Array,
    layers: Array,
    depth: int,
    solution: Array,
) -> None:
    """Walk down one end's depths, from where the two met. `solution` is that end's part."""
    for nearer in range(depth - 1, -1, -1):
        entry, move, near, then = layers[nearer] - 1, -1, widen(shape, cog, ~NONE), NONE
        while move < 0:
            entry += 1
            if now & ~crates[entry] & ~near:
                continue
            for way in range(4):
                other = step(shape, cog, way ^ 1 if end == _START else way)
                earlier, later = (crates[entry], now) if end == _START else (now, crates[entry])
                pushed = earlier & (cog if end == _START else other)
                lands = step(shape, pushed, way)
                if cogs[entry] & other and ((earlier ^ pushed) | lands) == later:
                    move, then = way + (PUSH if pushed else 0), other
        solution[nearer if end == _START else depth - 1 - nearer] = move
        now, cog = crates[entry], then


@shaped_kernel(
    "i8(u8, u8, u8, u8, u8, u8, i8, u8[:, ::1], u8[:, ::1], i8[:, ::1], u8[:, ::1], i4[:, ::1],"
    " u4[::1], u8[:, ::1], u1[::1])"
)
def _search(
    shape: Shape,
    floor: Word,
    squares: Word,
    start: Word,
    cog: Word,
    goal: Word,
    goal_cogs: Word,
    history: int,
    all_crates: Array,
    all_cogs: Array,
    layers: Array,
    all_seen: Array,
    all_newest: Array,
    ranks: Array,
    batch: Array,
    solution: Array,
) -> int:
    """The fewest moves, or -1. `newest` is each set of crates' latest entry, by rank."""
    if start == goal and cog & goal_cogs:
        return 0
    sets = fill_ranks(squares, count(goal), ranks)
    for end in range(2):
        seen, newest = all_seen[end], all_newest[end]
        for slot in range(sets):
            seen[slot], newest[slot] = NONE, 0
        root, region = (start, cog) if end == _START else (goal, goal_cogs)
        all_crates[end, 0], all_cogs[end, 0], seen[rank(root, ranks)] = root, region, region
        layers[end, 0], layers[end, 1] = 0, 1
    moved, standing, slots = batch[0], batch[1], batch[2]

    backward = forward = forgot_behind = forgot_ahead = 0
    while backward + forward < MAX_DEPTH:
        behind = layers[_SOLVED, backward + 1] - layers[_SOLVED, backward]
        ahead = layers[_START, forward + 1] - layers[_START, forward]
        if not behind or not ahead:
            break
        end = _START if ahead < behind else _SOLVED
        depth = forward if end == _START else backward
        forward, backward = forward + (end == _START), backward + (end == _SOLVED)
        crates, cogs, seen, newest = all_crates[end], all_cogs[end], all_seen[end], all_newest[end]
        other = all_seen[1 - end]
        expanded, last = layers[end, depth], layers[end, depth + 1]
        forgotten = forgot_ahead if end == _START else forgot_behind
        if expanded > history and forward + backward > 1 + depth:
            for entry in range(last - expanded):
                crates[entry], cogs[entry] = crates[expanded + entry], cogs[expanded + entry]
            forgotten, expanded, last = forgotten + expanded, 0, last - expanded
            layers[end, depth + 1] = last
            forgot_ahead = forgotten if end == _START else forgot_ahead
            forgot_behind = forgotten if end == _SOLVED else forgot_behind
        found = last
        while expanded < last:
            if found + MOST_LISTED >= len(crates):
                return OUT_OF_ROOM
            upto = min(expanded + BATCH, last)
            moves = _list_moves(
                shape,
                end,
                floor,
                squares,
                crates[expanded:upto],
                cogs[expanded:upto],
                moved,
                standing,
            )
            expanded, kept = upto, NONE
            for move in range(moves):
                after, slot = moved[move], rank(moved[move], ranks)
                fresh = standing[move] & ~seen[slot]
                seen[slot] |= fresh
                moved[kept], standing[kept], slots[kept] = after, fresh, slot
                kept += u64(fresh != NONE)
            for move in range(kept):
                met = lowest(standing[move] & other[slots[move]])
                if met and forgot_ahead + forgot_behind:
                    moved[0], standing[0] = moved[move], met
                    return _HALFWAY
                if met:
                    for side in range(2):
                        steps = forward if side == _START else backward
                        at = 0 if side == _START else forward
                        crates, cogs, part = all_crates[side], all_cogs[side], solution[at:]
                        _trace(
                            shape, side, moved[move], met, crates, cogs, layers[side], steps, part
                        )
                    return forward + backward
                entry = newest[slots[move]] - forgotten
                is_new = entry < last
                cogs[u64(found)] = NONE
                entry = u64(found) if is_new else u64(entry)
                crates[entry] = moved[move]
                cogs[entry] |= standing[move]
                newest[slots[move]] = entry + u64(forgotten)
                found += is_new
        layers[end, depth + 2] = found
    return -1
