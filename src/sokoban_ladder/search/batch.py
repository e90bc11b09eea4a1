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
    crate_range,
    flood,
    pushable,
    shift,
    u64,
)

# The columns of a board's row. A level in the pool has the first five.
FLOOR, MARKS, DEAD, CRATES, COG, MOVES, LEVEL, CHANCE = range(8)
# The rows of `flags`.
TERMINATED, TRUNCATED, SOLVED = range(3)
# The entries of `points`.
STEP, PARK, SOLVE, DEADLOCK = range(4)
ENDED = u64(1 << 62)  # in MOVES: the next step starts a new level

# How far a move shifts a bit toward each end of the word: a byte for each of U, D, L and R.
_SHIFTS_UP = int.from_bytes(bytes([0, 8, 0, 1]), "little")
_SHIFTS_DOWN = int.from_bytes(bytes([8, 0, 1, 0]), "little")
_WALL_PLANE, _MARK_PLANE, _CRATE_PLANE, _COG_PLANE = map(u64, range(0, 400, 100))
_EACH_BYTE, _BIT_N_OF_BYTE_N = u64(0x0101010101010101), u64(0x8040201008040201)
_CARRY_TO_BIT_7 = u64(0x7F7F7F7F7F7F7F7F)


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
            beside = free | shift(None, free, vertical)
            if loose & ~(beside | shift(None, beside, sideways)):
                return True
    region = flood(None, cog, free)
    movable = NONE
    for direction in range(4):
        movable |= pushable(None, crates, region, free, direction)
    return not movable


@helper
def _draw(word: Word, plane: int, cells: Array) -> None:
    """Draw a plane's interior. Each row's bits spread to eight bytes, which go in one store."""
    for row in range(8):
        copies = ((word >> u64(8 * row)) & u64(0xFF)) * _EACH_BYTE
        spread = (((copies & _BIT_N_OF_BYTE_N) + _CARRY_TO_BIT_7) >> u64(7)) & _EACH_BYTE
        first = plane + _cell(ONE << u64(8 * row))
        for column in range(8):
            cells[first + u64(column)] = spread >> u64(8 * column)


@helper
def _next_level(board: Array, cells: Array, pool: Array) -> None:
    board[CHANCE] += u64(0x9E3779B97F4A7C15)  # SplitMix64
    x = board[CHANCE]
    x = (x ^ x >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> u64(27)) * u64(0x94D049BB133111EB)
    level = (x ^ x >> u64(31)) % u64(len(pool))
    for column in range(MOVES):
        board[column] = pool[level, column]
    board[MOVES], board[LEVEL] = NONE, level
    _draw(~board[FLOOR], _WALL_PLANE, cells)
    _draw(board[MARKS], _MARK_PLANE, cells)
    _draw(board[CRATES], _CRATE_PLANE, cells)
    _draw(board[COG], _COG_PLANE, cells)


@kernel("b1(u8[:, ::1])")
def prepare_pool(pool: Array) -> bool:
    """Fill in each level's dead squares. False if any has floor that its cog can never reach."""
    connected = True
    for level in range(len(pool)):
        floor = pool[level, FLOOR]
        pool[level, DEAD] = floor & ~crate_range(None, False, floor, pool[level, MARKS], floor)
        connected &= flood(None, pool[level, COG], floor) == floor
    return connected


@kernel("i8(i8[::1], u8[:, ::1], u1[:, ::1], u8[:, ::1], f8[::1], u8, b1, f8[::1], b1[:, ::1])")
def step_boards(
    actions: Array,
    boards: Array,
    planes: Array,
    pool: Array,
    points: Array,
    step_budget: Word,
    end_on_deadlock: bool,
    rewards: Array,
    flags: Array,
) -> int:
    """Play one action on each board. The planes' border is the caller's to draw, once.

    Returns -1; or, having changed nothing, the index of an action that is not 0 to 3.
    """
    bits = NONE
    for index in range(len(boards)):  # with no early exit, this compiles to vector code
        bits |= u64(actions[index])
    if bits > u64(3):
        for index in range(len(boards)):
            if u64(actions[index]) > u64(3):
                return index
    # Few boards end on a step, so clearing every flag at once beats writing each.
    for row in range(len(flags)):
        for index in range(len(boards)):
            flags[row, index] = False
    for index in range(len(boards)):
        board, cells = boards[index], planes[index]
        if board[MOVES] == ENDED:
            _next_level(board, cells, pool)
            rewards[index] = 0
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
                flags[SOLVED, index] = True
            elif end_on_deadlock and _is_deadlocked(floor, marks, board[DEAD], crates, ahead):
                reward, over = reward + points[DEADLOCK], True

        moved = board[COG] = ahead if ahead & (floor ^ crates) else cog
        cells[_COG_PLANE + _cell(cog)] = 0
        cells[_COG_PLANE + _cell(moved)] = 1
        moves = board[MOVES] + ONE
        if over or moves == step_budget:
            flags[TERMINATED if over else TRUNCATED, index], moves = True, ENDED
        rewards[index], board[MOVES] = reward, moves
    return -1
