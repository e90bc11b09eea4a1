"""This module plays one move on each of many 10 × 10 boards in one call, for the vector env.

Idea: one kernel does the whole step, which is the move, the tests for a deadlock, the reward and
the reset. It redraws only the cells of the observation that changed.

Layout: `boards` has a row of 64-bit words for each board, with the columns named below, and `pool`
has a row for each level. `planes` has 400 bytes for each board: pictures of the walls, the marks,
the crates and the cog, each 10 × 10.

Why it is right: a move changes only the cog and at most one crate, and a new level redraws
everything inside the border, so the planes always agree with the words. The move and the three
tests for a deadlock are those of `rules`, and the tests compare the two on random play.
"""

from sokoban_ladder.search.jit import helper, kernel
from sokoban_ladder.search.words import (
    EAST_EDGE,
    LEFT,
    MIXING_STEP,
    NONE,
    ONE,
    RIGHT,
    WEST_EDGE,
    Array,
    Word,
    bit_number,
    count,
    crate_range,
    flood,
    is_deadlocked,
    mixed,
    u64,
)

# The columns of a board's row. A level in the pool has the first five. DEAD has the squares from
# which a crate can reach no mark, and RANDOM_STATE is the state of the board's random numbers.
FLOOR, MARKS, DEAD, CRATES, COG, MOVES, LEVEL, RANDOM_STATE = range(8)
# The rows of `flags`.
TERMINATED, TRUNCATED, SOLVED = range(3)
# The entries of `points`, which are the rewards for these events.
STEP, PARK, SOLVE, DEADLOCK = range(4)
ENDED = u64(1 << 62)  # in MOVES: the next step starts a new level

# How far a move shifts a bit toward each end of the word: a byte for each of U, D, L and R.
_SHIFTS_UP = int.from_bytes(bytes([0, 8, 0, 1]), "little")
_SHIFTS_DOWN = int.from_bytes(bytes([8, 0, 1, 0]), "little")
_WALL_PLANE, _MARK_PLANE, _CRATE_PLANE, _COG_PLANE = map(u64, range(0, 400, 100))
_EACH_BYTE = u64(0x0101010101010101)
_BIT_N_OF_BYTE_N = u64(0x8040201008040201)
_CARRY_TO_BIT_7 = u64(0x7F7F7F7F7F7F7F7F)


@helper
def _cell(bit: Word) -> int:
    """Return the index, in a flattened 10 × 10 picture of the board, of the square `bit`.

    `bit` is a bitmask of the 8 × 8 squares inside the border, with exactly one bit set.
    """
    number = bit_number(bit)
    # Each row above adds two cells of border, and the first square is cell 11.
    return number + u64(2) * (number >> u64(3)) + u64(11)


@helper
def _ahead(bit: Word, action: int) -> Word:
    """Return the square one step from the square `bit` in the direction `action`.

    Both squares are bitmasks with one bit set. Unlike the function `shift`, this has no `if` for
    each direction, because the processor cannot predict random actions.
    """
    up_bits = u64((_SHIFTS_UP >> (8 * action)) & 0xFF)
    down_bits = u64((_SHIFTS_DOWN >> (8 * action)) & 0xFF)
    wrapped = (EAST_EDGE if action == LEFT else NONE) | (WEST_EDGE if action == RIGHT else NONE)
    return ((bit << up_bits) >> down_bits) & ~wrapped


@helper
def _draw(word: Word, plane: int, cells: Array) -> None:
    """Draw the squares of the bitmask `word` as ones, and all others as zeros, in `cells`.

    The 10 × 10 picture that is drawn starts at `cells[plane]`. Its border is left untouched.
    """
    # Each row's bits are spread to eight bytes, which the compiler writes in one store.
    for row in range(8):
        copies = ((word >> u64(8 * row)) & u64(0xFF)) * _EACH_BYTE
        spread = (((copies & _BIT_N_OF_BYTE_N) + _CARRY_TO_BIT_7) >> u64(7)) & _EACH_BYTE
        first = plane + _cell(ONE << u64(8 * row))
        for column in range(8):
            cells[first + u64(column)] = spread >> u64(8 * column)


@helper
def _next_level(board: Array, cells: Array, pool: Array) -> None:
    """Reset one game to a level picked at random from `pool`, and draw that level in `cells`.

    `board` is the array that holds the game's state. `cells` is what an agent observes of the game:
    10 × 10 pictures of the walls, goals, crates and cog.
    """
    level = mixed(board[RANDOM_STATE]) % u64(len(pool))
    board[RANDOM_STATE] += MIXING_STEP
    for column in range(MOVES):
        board[column] = pool[level, column]
    board[MOVES] = NONE
    board[LEVEL] = level
    _draw(~board[FLOOR], _WALL_PLANE, cells)
    _draw(board[MARKS], _MARK_PLANE, cells)
    _draw(board[CRATES], _CRATE_PLANE, cells)
    _draw(board[COG], _COG_PLANE, cells)


@kernel("b1(u8[:, ::1])")
def prepare_pool(pool: Array) -> bool:
    """Fill in each level's dead squares, and return whether every level's floor is connected.

    `pool` has a row for each level. A dead square is one from which a crate can reach no goal.
    """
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
    """Play one move on each of many boards, and update `planes`, `rewards` and `flags`.

    `planes` holds each board's observation, as 10 × 10 pictures whose border the caller must draw
    once. `flags` says whether each episode terminated, was truncated or was solved. `points` gives
    the reward for each kind of event, and `step_budget` is the most moves in an episode. A board
    that ended on the last call makes no move, and starts a random level from `pool`.

    Return -1 on success. If an action is not 0 to 3, change nothing and return its index.
    """
    action_bits = NONE
    for index in range(len(boards)):  # with no early exit, this compiles to vector code
        action_bits |= u64(actions[index])
    if action_bits > u64(3):
        for index in range(len(boards)):
            if u64(actions[index]) > u64(3):
                return index
    # Few boards end on a step, so clearing every flag at once beats writing each.
    for row in range(len(flags)):
        for index in range(len(boards)):
            flags[row, index] = False
    for index in range(len(boards)):
        board = boards[index]
        cells = planes[index]
        if board[MOVES] == ENDED:
            _next_level(board, cells, pool)
            rewards[index] = 0
            continue

        floor, crates, cog = board[FLOOR], board[CRATES], board[COG]
        ahead = _ahead(cog, actions[index])
        reward = points[STEP]
        is_over = False
        beyond = _ahead(ahead & crates, actions[index]) & (floor ^ crates)
        if beyond:
            marks = board[MARKS]
            crates ^= ahead ^ beyond
            board[CRATES] = crates
            cells[_CRATE_PLANE + _cell(ahead)] = 0
            cells[_CRATE_PLANE + _cell(beyond)] = 1
            change_in_parked = count(beyond & marks) - count(ahead & marks)
            reward += points[PARK] * change_in_parked
            if crates == marks:
                reward += points[SOLVE]
                is_over = True
                flags[SOLVED, index] = True
            elif end_on_deadlock and is_deadlocked(floor, marks, board[DEAD], crates, ahead):
                reward += points[DEADLOCK]
                is_over = True

        next_cog = ahead if ahead & (floor ^ crates) else cog
        board[COG] = next_cog
        cells[_COG_PLANE + _cell(cog)] = 0
        cells[_COG_PLANE + _cell(next_cog)] = 1
        moves = board[MOVES] + ONE
        if is_over or moves == step_budget:
            flags[TERMINATED if is_over else TRUNCATED, index] = True
            moves = ENDED
        rewards[index] = reward
        board[MOVES] = moves
    return -1
