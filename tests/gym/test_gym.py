import copy
import pickle
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers import vector as vector_wrappers

from sokoban_ladder import Board, generate_level, pushes_left, solve
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.gym.env_settings import DEADLOCK_COST
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import Position, Room, cell_set
from tests.support.games import doorway, open_room

SOKOBAN, LADDER = "sokoban_ladder.gym:Sokoban-v0", "sokoban_ladder.gym:Ladder-v0"
U, D, L, R = range(4)


@pytest.fixture
def room_file():
    Path("room").write_text("\n".join(open_room().rows))
    return "room"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "options"), [(SOKOBAN, {}), (SOKOBAN, {"solver": True, "crates": 2}), (LADDER, {})]
)
def test_check_env(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


def test_seeds_settle_levels_that_no_ladder_has():
    env = gymnasium.make(SOKOBAN, tier="unfiltered", render_mode="ansi")

    def boards(seed):
        return [env.reset(seed=None if n else seed) and env.render() for n in range(8)]

    assert boards(0) == boards(0)
    ladder = ["\n".join(generate_level(0, index, "unfiltered").rows) for index in range(12)]
    pool = ["\n".join(it.rows) for it in gymnasium.make_vec(SOKOBAN, pool_size=12).pool]
    assert len({*boards(0), *boards(1), *ladder, *pool}) == 40


def cells_of(plane):
    return cell_set(int(x + y * plane.shape[1]) for y, x in zip(*plane.nonzero(), strict=True))


def test_the_vector_env_is_the_single_env_and_the_rules():
    chance, endings = np.random.default_rng(0), Counter()
    for crates, pushes in ((1, (1, 2)), (2, (2, 4)), (3, (3, 6)), (4, (6, 12))):
        vector = gymnasium.make_vec(
            SOKOBAN, 25, crates=crates, pushes=pushes, pool_size=200, deadlock_cost=3
        )
        singles = [gymnasium.make(SOKOBAN, deadlock_cost=3) for _ in range(25)]
        vector.reset(seed=crates)
        positions = [level.start for level in vector.levels]
        for single, level in zip(singles, vector.levels, strict=True):
            single.reset(options={"level": level})
        ended = [False] * 25
        for actions in chance.integers(4, size=(1020, 25)):
            planes, *signals, infos = vector.step(actions)
            for n, (single, level) in enumerate(zip(singles, vector.levels, strict=True)):
                if ended[n]:
                    seen, expected = single.reset(options={"level": level})[0], [0, False, False]
                    positions[n] = level.start
                else:
                    seen, *expected, info = single.step(actions[n])
                    expected[2] &= not expected[1]  # on the last move, TimeLimit sets both
                    assert infos["is_success"][n] == info["is_success"]
                    positions[n] = step(level.room, positions[n], "UDLR"[actions[n]])
                    endings["steps"] += 1
                assert (planes[n] == seen).all() and [it[n] for it in signals] == expected
                if ended[n] or expected[1] or expected[2]:
                    room, (boxes, cog) = level.room, positions[n]
                    assert [*map(cells_of, seen)] == [room.walls, room.marks, boxes, 1 << cog]
                ended[n] = expected[1] or expected[2]
                if ended[n]:
                    assert expected[1] == (
                        boxes == room.marks or bool(find_deadlock(room, positions[n]))
                    )
                    endings[info.get("deadlock", "solved" if expected[1] else "truncated")] += 1
    assert endings["steps"] >= 100_000
    assert endings.keys() >= {"solved", "truncated", "dead_square", "frozen_block"}


@pytest.mark.parametrize(
    ("last", "signals"),
    [
        ([R, R, R, R], (10.9, True, False)),
        ([R, D, R, U, U], (-0.1 - DEADLOCK_COST, True, False)),
        ([R], (-0.1, False, True)),
    ],
)
@pytest.mark.parametrize("limit", [None, 120, 300])
def test_the_last_move(room_file, last, signals, limit):
    options = {"levels": room_file} | ({"max_episode_steps": limit} if limit else {})
    single, vector = gymnasium.make(SOKOBAN, **options), gymnasium.make_vec(SOKOBAN, **options)
    single.reset()
    vector.reset()
    *before, final = [L] * ((limit or 200) - len(last)) + last
    for action in before:
        assert not any(single.step(action)[2:4]) and not any(vector.step([action])[2:4])
    assert single.step(final)[1:4] == (*signals[:2], True)
    assert tuple(it[0] for it in vector.step([final])[1:4]) == signals
    if signals[1]:
        with pytest.raises(ResetNeeded):
            single.step(U)


@pytest.mark.parametrize("solver", [False, True])
def test_a_deadlock_need_not_end_the_level_and_then_costs_nothing(room_file, solver):
    options = {"levels": room_file, "end_on_deadlock": False, "max_episode_steps": -1}
    single = gymnasium.make(SOKOBAN, solver=solver, **options)
    vector = gymnasium.make_vec(SOKOBAN, solver=solver, **options)
    single.reset()
    vector.reset()
    for action in [R, D, R, U, U] + [L] * 300:
        *_, info = stepped = single.step(action)
        *_, infos = together = vector.step([action])
        assert stepped[1:4] == (-0.1, False, False) == tuple(it[0] for it in together[1:4])
    if solver:
        assert info["pushes_left"] == infos["pushes_left"][0] == -1


def test_a_no_push_deadlock_which_random_play_rarely_makes():
    Path("room").write_text("\n".join(doorway().rows))
    single = gymnasium.make(SOKOBAN, levels="room")
    vector = gymnasium.make_vec(SOKOBAN, levels="room")
    single.reset()
    vector.reset()
    _, reward, terminated, _, info = single.step(R)
    assert (terminated, info["deadlock"]) == (True, "no_push")
    assert [it[0] for it in vector.step([R])[1:3]] == [reward, True]


def test_the_solver_ends_a_level_at_a_fatal_push_that_no_test_flags():
    env = gymnasium.make(SOKOBAN, solver=True)
    chance, unflagged = np.random.default_rng(0), 0
    for seed in range(60):
        info, over = env.reset(seed=seed)[1], False
        assert info["pushes_left"] == env.unwrapped.level.opt_pushes and info["best_pushes"]
        while not over:
            _, reward, terminated, truncated, info = env.step(chance.integers(4))
            over = terminated or truncated
            assert (info["pushes_left"] in (0, -1)) == terminated
        unflagged += (
            info["pushes_left"] == -1 and "deadlock" not in info and reward < 1 - DEADLOCK_COST
        )
    assert unflagged


@pytest.mark.parametrize("action", [-1, 4, 2**40, 1.5, "U", None])
def test_an_invalid_action_is_an_error_and_changes_nothing(room_file, action):
    single, vector = (
        gymnasium.make(SOKOBAN, levels=room_file),
        gymnasium.make_vec(SOKOBAN, 2, levels=room_file),
    )
    single.reset()
    start = vector.reset()[0]
    for env, wrong in ((single, action), (vector, [U, action]), (vector, [U])):
        with pytest.raises(ValueError, match="action"):
            env.step(wrong)
    assert (vector.step([L, L])[0] == start).all()


def test_actions_come_in_any_integer_array(room_file):
    env = gymnasium.make_vec(SOKOBAN, 2, levels=room_file)
    env.reset()
    read_only, strided = np.broadcast_to(R, 2), np.full((2, 2), R)[:, 0]
    for actions in (read_only, strided, np.full(2, R, np.uint8), np.full(2, R, ">i8")):
        *_, info = env.step(actions)
    assert info["is_success"].all()


@pytest.mark.parametrize("copied", [True, False])
def test_arrays_are_safe_to_keep_unless_asked(room_file, copied):
    env = gymnasium.make_vec(
        SOKOBAN, 2, levels=room_file, render_mode="rgb_array", **{} if copied else {"copy": False}
    )
    env.reset()
    first, second = env.step([U, D]), env.step([R, R])
    assert [np.shares_memory(a, b) for a, b in zip(first[:4], second[:4], strict=True)] == [
        not copied
    ] * 4
    assert np.shares_memory(first[4]["is_success"], second[4]["is_success"]) != copied
    assert [it.shape for it in env.render()] == [(160, 160, 3)] * 2


def board_of(planes):
    walls, marks, crates, cog = map(cells_of, planes)
    return Board(Room(walls, marks), Position(crates, cog.bit_length() - 1))


def toward_solved(board):
    return "UDLR".index(solution.lurd[0].upper()) if (solution := solve(board)) else U


@pytest.mark.parametrize("end", [True, False])
def test_the_vector_solver_is_pushes_left_and_the_single_env(end):
    chance, seen = np.random.default_rng(0), Counter()
    for crates, pushes in ((1, (1, 3)), (2, (2, 6)), (3, (3, 8)), (4, (6, 12))):
        rules = {"solver": True, "end_on_deadlock": end, "max_episode_steps": 40}
        vector = gymnasium.make_vec(
            SOKOBAN, 12, crates=crates, pushes=pushes, pool_size=25, **rules
        )
        singles = [gymnasium.make(SOKOBAN, **rules) for _ in range(12)]
        (planes, infos), fresh = vector.reset(seed=0), [True] * 12
        actions = signals = None
        for _ in range(400):
            boards = [*map(board_of, planes)]
            for n, (single, board) in enumerate(zip(singles, boards, strict=True)):
                left = pushes_left(board)
                assert infos["pushes_left"][n] == (-1 if left is None else left)
                if fresh[n]:
                    single.reset(options={"level": board})
                    fresh[n] = False
                    continue
                _, reward, terminated, truncated, _ = single.step(actions[n])
                assert terminated == (left == 0 or (end and left is None))
                assert [it[n] for it in signals] == [reward, terminated, truncated > terminated]
                if terminated or truncated:
                    fresh[n] = True
                    flagged = bool(find_deadlock(board.room, board.position))
                    seen[left if left in (0, None) else "late", flagged] += 1
            actions = chance.integers(4, size=12)
            actions[:2] = [U if it.is_solved else toward_solved(it) for it in boards[:2]]
            planes, *signals, infos = vector.step(actions)
    assert seen.keys() == {(0, False), (None, True), (None, False), ("late", False)}


def test_the_solvers_memory_is_bounded_and_a_pool_far_over_it_is_refused_early():
    options = {"crates": 2, "pushes": (2, 4), "solver": True}
    with pytest.raises(InputError, match=r"1,000,000 levels take about [\d,]+ MB") as refusal:
        gymnasium.make_vec(SOKOBAN, pool_size=10**6, solver_megabytes=4, **options)
    fitting = int(str(refusal.value).rpartition("pool_size=")[2])
    env = gymnasium.make_vec(SOKOBAN, pool_size=fitting, solver_megabytes=4, **options)
    assert 3 << 20 < len(pickle.dumps(env)) < 4.1 * (1 << 20)
    with pytest.raises(InputError, match="over solver_megabytes=3"):
        gymnasium.make_vec(SOKOBAN, pool_size=fitting, solver_megabytes=3, **options)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize("options", [{}, {"copy": False, "solver": True}])
def test_a_copy_plays_on_as_the_original_does(duplicate, options):
    env = gymnasium.make_vec(SOKOBAN, 8, crates=2, pushes=(2, 4), pool_size=9, **options)
    env.reset(seed=0)
    env.step([R] * 8)
    twin, actions = duplicate(env), np.random.default_rng(0).integers(4, size=(300, 8))
    played = [copy.deepcopy(env.step(it)) for it in actions]
    for action, expected in zip(actions, played, strict=True):
        assert data_equivalence(twin.step(action), expected, exact=True)


def test_a_list_of_seeds_gives_each_board_its_own_levels():
    def levels(seeds):
        env = gymnasium.make_vec(
            SOKOBAN, 3, crates=1, pushes=(1, 3), pool_size=99, max_episode_steps=1
        )
        env.reset(seed=seeds)
        return [*zip(*(env.step([U] * 3) and env.levels for _ in range(10)), strict=True)]

    one, two, again = levels([1, 2, 1])
    assert one == again != two == levels(np.array([2, 5, 6]))[0] == levels([None, None, 2])[2]


def test_gymnasiums_vector_wrappers_read_the_info(room_file):
    env = gymnasium.make_vec(SOKOBAN, 2, levels=room_file, solver=True, copy=False)
    env = vector_wrappers.DictInfoToList(vector_wrappers.RecordEpisodeStatistics(env))
    assert env.reset()[1] == [{"pushes_left": 3, "is_success": False}] * 2
    *_, (winner, other) = [env.step([R, L])[4] for _ in range(4)]
    assert (winner["is_success"], winner["pushes_left"], winner["episode"]["l"]) == (True, 0, 4)
    assert other == {"pushes_left": 3, "is_success": False}
    assert env.step([R, L])[4] == [other] * 2


def test_reset_uses_an_option_or_refuses_it():
    env, level = gymnasium.make(SOKOBAN, render_mode="ansi"), open_room()
    for given in (level, Board.from_xsb(level.rows), str(level), level.rows):
        env.reset(options={"level": given})
        assert env.render() == str(level) and env.unwrapped.level.opt_pushes == 3
    for wrong, cause in (
        (0, "not int"),
        (None, "not NoneType"),
        ("#####\n#@.$#\n#####", "no solu"),
    ):
        with pytest.raises(InputError, match=f"the option 'level': .*{cause}"):
            env.reset(options={"level": wrong})
    for other in (env, gymnasium.make_vec(SOKOBAN, pool_size=1), gymnasium.make(LADDER)):
        with pytest.raises(InputError, match="was given 'tier'"):
            other.reset(options={"tier": "hard"})


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (gymnasium.make_vec, {"autoreset_mode": "SameStep"}, "vector .* not take autoreset_mode="),
        (gymnasium.make, {"pool_size": 5}, "single .* not take pool_size="),
        (gymnasium.make_vec, {"max_episode_steps": 0}, "max_episode_steps=` must be a whole"),
        (gymnasium.make_vec, {"pool_size": 2.5}, "pool_size=` must be a whole number"),
        (gymnasium.make_vec, {"pool_seed": -1}, "a seed must be a whole number"),
        (gymnasium.make, {"pushes": (5, 2)}, "must be a number or a range"),
        (gymnasium.make_vec, {"deadlock_cost": "2"}, "deadlock_cost= must be a number"),
        (
            gymnasium.make,
            {"deadlock_cost": 2, "end_on_deadlock": False},
            "is paid when a deadlock ends",
        ),
    ],
)
def test_an_argument_that_cannot_be_used_is_named(make, options, message):
    with pytest.raises((InputError, TypeError), match=message):
        make(SOKOBAN, **options)
