import json
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from sokoban_ladder import generate_level
from sokoban_ladder.gym.task import DEADLOCK_COST
from sokoban_ladder.policies.baselines import pusher
from sokoban_ladder.rules.board import cell_at, cell_set
from sokoban_ladder.rules.deadlock import find_deadlock
from sokoban_ladder.rules.moves import step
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
    return cell_set(cell_at(int(x), int(y)) for y, x in zip(*plane.nonzero(), strict=True))


def test_the_vector_env_is_the_single_env_and_the_rules():
    chance, endings = np.random.default_rng(0), Counter()
    for crates, pushes in ((1, (1, 2)), (2, (2, 4)), (3, (3, 6)), (4, (6, 12))):
        vector = gymnasium.make_vec(
            SOKOBAN, 25, crates=crates, pushes=pushes, pool_size=200, deadlock_cost=3
        )
        singles = [gymnasium.make(SOKOBAN, deadlock_cost=3).unwrapped for _ in range(25)]
        vector.reset(seed=crates)
        positions = [level.start for level in vector.levels]
        for single, level in zip(singles, vector.levels, strict=True):
            single.reset(options={"level": level})
        ended = [False] * 25
        for actions in chance.integers(4, size=(1020, 25)):
            planes, *signals, _ = vector.step(actions)
            for n, (single, level) in enumerate(zip(singles, vector.levels, strict=True)):
                if ended[n]:
                    seen, expected = single.reset(options={"level": level})[0], [0, False, False]
                    positions[n] = level.start
                else:
                    seen, *expected, info = single.step(actions[n])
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
def test_move_200(room_file, last, signals):
    single, vector = (
        gymnasium.make(SOKOBAN, levels=room_file),
        gymnasium.make_vec(SOKOBAN, levels=room_file),
    )
    single.reset()
    vector.reset()
    for action in [L] * (200 - len(last)) + last:
        stepped, together = single.step(action), vector.step([action])
    assert stepped[1:4] == signals == tuple(it[0] for it in together[1:4])
    with pytest.raises(ResetNeeded):
        single.step(U)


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


@pytest.mark.parametrize("copy", [True, False])
def test_arrays_are_safe_to_keep_unless_asked(room_file, copy):
    env = gymnasium.make_vec(
        SOKOBAN, 2, levels=room_file, render_mode="rgb_array", **{} if copy else {"copy": False}
    )
    env.reset()
    first, second = env.step([U, D]), env.step([R, R])
    assert [np.shares_memory(a, b) for a, b in zip(first[:4], second[:4], strict=True)] == [
        not copy
    ] * 4
    assert [it.shape for it in env.render()] == [(160, 160, 3)] * 2


def test_the_text_games_rewards_add_up_to_the_score():
    env = gymnasium.make(LADDER)
    (seen, _), total, over = env.reset(seed=42), 0, False
    while not over:
        seen, reward, over, _, info = env.step(pusher(json.loads(seen)).model_dump_json())
        total += reward
    assert total == info["results"]["scores"][0] == 2_170_275
    env.reset(seed=42)
    assert "reply_error" in env.step("no plan")[4]
