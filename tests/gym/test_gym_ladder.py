"""The text game as a Gymnasium environment."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium
import pytest

from sokoban_ladder import Board, grade
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.policies.baselines import pusher
from tests.support.games import open_room, plan

LADDER = "sokoban_ladder.gym:Ladder-v0"


def reply(*actions, **fields):
    return plan(*actions, **fields).model_dump_json()


def like_pusher(seen):
    return pusher(json.loads(seen)).model_dump_json()


@pytest.fixture
def two_rooms():
    Path("rooms").write_text(f"{open_room()}\n\n{open_room()}")
    return "rooms"


def test_the_rewards_add_up_to_the_score():
    env = gymnasium.make(LADDER)
    (seen, _), total, over = env.reset(seed=42), 0, False
    while not over:
        seen, reward, over, _, info = env.step(like_pusher(seen))
        total += reward
    assert total == info["results"]["scores"][0] == 2_170_275
    env.reset(seed=42)
    assert "reply_error" in env.step("no plan")[4]


@pytest.mark.parametrize("workers", [{}, {"copy": False}, {"context": "spawn"}])
def test_async_workers_see_what_sync_mode_sees(workers):
    envs = [
        gymnasium.make_vec(LADDER, 2, mode, vector_kwargs=options, reward="solver")
        for mode, options in (("sync", {}), ("async", workers))
    ]
    try:
        (expected, _), (first, _) = (env.reset(seed=5) for env in envs)
        assert tuple(first) == expected
        for notes in ("→ 箱 🙂" * 40, "é"):
            replies = [reply("UL", notes=notes), "no plan"]
            ours, theirs = (env.step(replies) for env in envs)
            assert tuple(theirs[0]) == ours[0] and json.loads(ours[0][0])["notes"] == notes
            assert [*map(str, theirs[4]["grade"])] == [*map(str, ours[4]["grade"])]
        assert workers == {"copy": False} or first == expected
    finally:
        envs[1].close()


def test_a_win_and_a_loss_can_end_on_one_step(two_rooms):
    envs = gymnasium.make_vec(LADDER, 2, levels=two_rooms, pick=[0])
    envs.reset()
    *_, info = envs.step([reply("RRRR"), reply("RDRUU")])
    assert json.dumps(info["results"]["winner"].tolist()) == "[0, null]"


def test_pushing_back_and_forth_earns_nothing(two_rooms):
    env = gymnasium.make(LADDER, levels=two_rooms, reward="solver")
    env.reset()
    back, forth = "URRDL", "ULLDR"
    turns = ["RR", back, forth, back, forth, "R", "R", "RDRUU"]
    steps = [env.step(reply(it)) for it in turns]
    assert [it[4]["grade"].points for it in steps] == [1, 0, 1, 0, 1, 1, 1, -1]
    assert [it[1] for it in steps] == [1, 0, 0, 0, 0, 1, 1, -1] and steps[-1][2]
    env.reset()
    assert [env.step(reply(it))[1] for it in ("RRRR", "RR")] == [3, 1]


def test_the_grade_is_that_of_the_library_and_a_solved_level_pays_its_fewest_pushes():
    env = gymnasium.make(LADDER, reward="solver")
    (seen, _), earned, over = env.reset(seed=42), [0] * 6, False
    while not over:
        board, text = Board.from_xsb(json.loads(seen)["board"]), like_pusher(seen)
        seen, reward, over, _, info = env.step(text)
        assert str(info["grade"]) == str(grade(board, text))
        earned[info["grade"].turn.level] += reward
    results = info["results"]
    levels = zip(earned, results["levelOptPushes"], results["levelOutcome"], strict=True)
    assert all((total == fewest) == (outcome == "solved") for total, fewest, outcome in levels)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_plays_on_alone(duplicate):
    env = gymnasium.make(LADDER, reward="solver", hide="dead_squares")
    seen, info = env.reset(seed=42)
    assert "dead_squares" not in seen + info["system_prompt"]
    twin = duplicate(env)
    for _ in range(8):
        expected = env.step(like_pusher(seen))[:3]
        assert twin.step(like_pusher(seen))[:3] == expected
        seen = expected[0]
        twin = duplicate(twin)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "points"}, "score or solver"),
        ({"levels": "missing"}, "cannot read missing"),
        ({"tier": "hard"}, "unexpected keyword argument 'tier'"),
    ],
)
def test_a_bad_argument_is_refused_on_making(options, message):
    with pytest.raises((InputError, TypeError), match=message):
        gymnasium.make(LADDER, **options)
