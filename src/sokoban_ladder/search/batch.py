"""Step many boards in one call: the move, the deadlock tests, the reward and the reset."""

from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.words import (
    EAST_EDGE,
    NONE,
    ONE,
    WEST_EDGE,
    Array,
    Word,
    bit_number,
    flood,
    pushable,
    shift,
    u64,
)

# The columns of a board's row. A level in the pool has the first five.
FLOOR, MARKS, DEAD, CRATES, COG, MOVES, LEVEL, CHANCE = range(8)
# The entries of `points`.
STEP, PARK, SOLVE, DEADLOCK = range(4)
ENDED = u64(1 << 62)  # in MOVES: the next step starts a new level

# How far a move shifts a bit toward each end of the word: a byte for each of U, D, L and R.
_SHIFTS_UP = int.from_bytes(bytes([0, 8, 0, 1]), "little")
_SHIFTS_DOWN = int.from_bytes(bytes([8, 0, 1, 0]), "little")
_CRATE_PLANE, _COG_PLANE = u64(200), u64(300)


@helper
def _cell(bit: Word) -> int:
    number = bit_number(bit)
    return number + u64(2) * (number >> u64(3)) + u64(11)


@helper
def _ahead(bit: Word, action: int) -> Word:
    """`shift` with no branch, since random actions cannot be predicted."""
    up_bits = u64((_SHIFTS_UP >> (8 * action)) & 0xFF)
    down_bits = u64((_SHIFTS_DOWN >> (8 * action)) & 0xFF)
    wrapped = u64(action == 2) * EAST_EDGE | u64(action == 3) * WEST_EDGE
    return ((bit << up_bits) >> down_bits) & ~wrapped


@helper
def _is_deadlocked(floor: Word, marks: Word, dead: Word, crates: Word, cog: Word) -> bool:
    loose, free = crates & ~marks, floor ^ crates
    if loose & dead:
        return True
    for vertical in (0, 1):
        for sideways in (2, 3):
            beside = free | shift(free, vertical)
            if loose & ~(beside | shift(beside, sideways)):
                return True
    region = flood(cog, free)
    movable = NONE
    for direction in range(4):
        movable |= pushable(crates, region, free, direction)
    return not movable


@helper
def _next_level(board: Array, planes: Array, pool: Array, pool_planes: Array) -> None:
    board[CHANCE] += u64(0x9E3779B97F4A7C15)  # SplitMix64
    x = board[CHANCE]
    x = (x ^ x >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> u64(27)) * u64(0x94D049BB133111EB)
    level = (x ^ x >> u64(31)) % u64(len(pool))
    for column in range(MOVES):
        board[column] = pool[level, column]
    board[MOVES], board[LEVEL] = NONE, level
    for cell in range(len(planes)):
        planes[cell] = pool_planes[level, cell]


@kernel(
    "i8(i8[::1], u8[:, ::1], u1[:, ::1], u8[:, ::1], u1[:, ::1],"
    " f8[::1], u8, f8[::1], b1[::1], b1[::1])"
)
def step_boards(
    actions: Array,
    boards: Array,
    planes: Array,
    pool: Array,
    pool_planes: Array,
    points: Array,
    step_budget: Word,
    rewards: Array,
    terminated: Array,
    truncated: Array,
) -> int:
    """Returns -1; or, having changed nothing, the index of an action that is not 0 to 3."""
    for index in range(len(boards)):
        if u64(actions[index]) > u64(3):
            return index
    for index in range(len(boards)):
        board, cells = boards[index], planes[index]
        if board[MOVES] == ENDED:
            _next_level(board, cells, pool, pool_planes)
            rewards[index], terminated[index], truncated[index] = 0, False, False
            continue

        floor, crates, cog = board[FLOOR], board[CRATES], board[COG]
        ahead = _ahead(cog, actions[index])
        reward, over = points[STEP], False
        beyond = _ahead(ahead & crates, actions[index]) & (floor ^ crates)
        if beyond:
            marks = board[MARKS]
            crates = board[CRATES] = crates ^ ahead ^ beyond
            cells[_CRATE_PLANE + _cell(ahead)], cells[_CRATE_PLANE + _cell(beyond)] = 0, 1
            reward += points[PARK] * ((beyond & marks != NONE) - (ahead & marks != NONE))
            if crates == marks:
                reward, over = reward + points[SOLVE], True
            elif _is_deadlocked(floor, marks, board[DEAD], crates, ahead):
                reward, over = reward + points[DEADLOCK], True

        moved = board[COG] = ahead if ahead & (floor ^ crates) else cog
        cells[_COG_PLANE + _cell(cog)] = 0
        cells[_COG_PLANE + _cell(moved)] = 1
        moves = board[MOVES] + ONE
        out_of_steps = moves == step_budget
        rewards[index], terminated[index], truncated[index] = (
            reward,
            over,
            out_of_steps & (not over),
        )
        board[MOVES] = ENDED if over | out_of_steps else moves
    return -1
