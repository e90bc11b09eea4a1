"""Puzzle-v0, its tool for TRL, the dense reward and the curriculum."""

import copy
import inspect
import json
import pickle
from itertools import pairwise
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from sokoban_ladder import (
    Board,
    PuzzleTools,
    progress_reward,
    pushes_left,
    solution_reward,
    solve,
)
from sokoban_ladder.analysis.depth import depth
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.levels.curriculum import Curriculum
from tests.support.data import json_lines
from tests.support.processes import sokoban

ROOM = "#######\n#     #\n#@$  .#\n#     #\n#######"


def make(**settings):
    return gymnasium.make("sokoban_ladder.gym:Puzzle-v0", **settings).unwrapped


def started(rows=ROOM, **settings):
    env = make(**settings)
    env.reset(options={"board": rows})
    return env


def split(moves, chance):
    cuts = sorted({0, len(moves), *chance.choices(range(len(moves)), k=chance.randrange(5))})
    return [moves[start:end] for start, end in pairwise(cuts)]


@pytest.mark.parametrize("settings", [{}, {"crates": 4, "board": "game", "reply": "plan"}])
def test_it_passes_gymnasiums_check(settings):
    check_env(make(**settings), skip_render_check=True)


@pytest.mark.parametrize("crates", [1, 2, 3, 4])
def test_a_solution_earns_the_same_however_it_is_split(crates):
    chance, env = Random(crates), make(crates=crates, pushes=(1, 8), turns=9)
    for seed in range(25):
        _, info = env.reset(seed=seed)
        board = Board.from_xsb(info["board"])
        assert (len(board.crates), pushes_left(board)) == (crates, info["pushes_left"])
        steps = [env.step(moves) for moves in split(solve(board).lurd.upper(), chance)]
        assert sum(step[1] for step in steps) == pytest.approx(2)
        assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]


def test_no_walk_earns_anything_for_coming_back_and_every_loss_costs():
    chance, env, loops, losses = Random(0), make(crates=2, turns=200), 0, 0
    for seed in range(150):
        _, info = env.reset(seed=seed)
        earned_at, total, is_over = {info["board"]: 0}, 0, False
        while not is_over:
            _, reward, terminated, truncated, info = env.step(chance.choice("UDLR"))
            total, is_over = total + reward, terminated or truncated
            loops += info["board"] in earned_at
            assert earned_at.setdefault(info["board"], total) == pytest.approx(total)
        if info["pushes_left"] == -1:
            losses += 1
            assert total < 0 and pushes_left(Board.from_xsb(info["board"])) is None
    assert loops > 1000 and losses > 50


def test_an_observation_says_what_went_wrong():
    env = started(turns=4)
    seen, reward, *_ = env.step("<answer>RUUR</answer>")
    assert json.loads(seen)["feedback"] == "Move 3, U, walks into the wall at (2,0)."
    assert (json.loads(seen)["board"][1], reward) == ("# @   #", pytest.approx(1 / 3))
    assert "no <answer> tags" in env.step("Hm.")[0]
    seen, reward, terminated, truncated, info = env.step("RDLL")
    assert "loses the level" in seen and (reward, terminated, truncated) == (-1, True, False)
    assert (info["is_success"], info["pushes_left"]) == (False, -1)
    with pytest.raises(ResetNeeded):
        env.step("R")


def test_it_is_truncated_after_its_turns():
    env = started(turns=2, reward="solved")
    assert [env.step("R")[1:4] for _ in range(2)] == [(0, False, False), (0, False, True)]


def test_the_sparse_reward_is_for_the_solve():
    assert started(turns=1, reward="solved").step("RRR")[1:4] == (1, True, False)


def test_the_system_prompt_is_short_and_states_the_turns():
    env = started(turns=2, reward="solved")
    assert len(env.system_prompt) < 1000 and "You have 2 turns" in env.system_prompt


def test_a_copy_goes_on_where_it_stands():
    env = started(turns=3)
    env.step("R")
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    first, *others = ([twin.step(move) for move in "RL"] for twin in twins)
    assert others == [first, first] and first[-1][3]


@pytest.mark.parametrize(
    ("settings", "board", "words"),
    [
        ({"crates": 5}, ROOM, "from 1 to 4"),
        ({"pushes": (1, 11)}, ROOM, "from 1 to 10,"),
        ({"board": "image"}, ROOM, "are text"),
        ({"reward": "dense"}, ROOM, "progress or solved"),
        ({}, "#####\n#@ $#\n#.  #\n#####", "no solution"),
    ],
)
def test_bad_settings_are_named(settings, board, words):
    with pytest.raises(InputError, match=words):
        started(board, **settings)


def test_trl_finds_only_the_three_tools():
    members = inspect.getmembers(PuzzleTools, inspect.isfunction)
    assert [name for name, _ in members if name[0] != "_"] == ["get_reward", "move", "reset"]


def test_the_tools_are_called_as_trl_calls_them():
    tools = PuzzleTools(turns=3)
    for _ in range(2):  # TRL uses one again and again
        told = tools.reset(prompt=[], board=ROOM, pushes=3)
        assert '"#@$  .#"' in told and "<answer>" not in told and tools.get_reward() == 0
        assert "only the letters" in tools.move("RXR")
        assert "wall" in tools.move("RUU") and "Solved" in tools.move(["down", "R", "R"])
        assert tools.move("L") == "The puzzle is over."
        assert tools.get_reward() == pytest.approx(2)


def test_a_seed_gives_the_same_puzzle_to_used_tools_as_to_new_ones():
    tools = PuzzleTools(turns=3)
    tools.reset(prompt=[], board=ROOM, pushes=3)
    tools.move("RRR")
    assert tools.reset(seed=3) == PuzzleTools(turns=3).reset(seed=3)


def test_the_tools_need_a_board_or_a_seed():
    tools = PuzzleTools(turns=3)
    with pytest.raises(InputError, match="a `board` or a `seed`"):
        tools.reset(prompt=[])


def test_the_dense_reward_counts_what_came_before_the_first_fault():
    replies = ["RRR", "RR", "RUUDRR", "RURD", "ULRRRR", "No."]
    assert progress_reward(replies, [ROOM] * 6) == pytest.approx([1, 2 / 3, 1 / 3, 1 / 3, 0, 0])


def test_the_tools_take_a_row_as_pandas_gives_it():
    chat = np.array([{"role": "user", "content": "Go."}] * 2)
    told = PuzzleTools().reset(board=np.array(ROOM.split("\n")), prompt=chat, completion=chat)
    assert told == PuzzleTools().reset(board=ROOM, prompt=list(chat), completion=list(chat))
    assert PuzzleTools().reset(board=np.nan, seed=np.int64(3)) == PuzzleTools().reset(seed=3)


def test_an_impossible_entry_after_the_solve_is_never_reached():
    entries = [{"do": "moves", "seq": "RRRU"}, {"do": "push", "box": 7, "dir": "U"}]
    assert started().step(json.dumps({"actions": entries}))[1:4] == (2, True, False)


def test_any_plan_can_be_stepped():
    chance, env = Random(0), make(pushes=(1, 2), reply="plan")
    for seed in range(150):
        _, info = env.reset(seed=seed)
        solution = solve(Board.from_xsb(info["board"])).lurd
        entries = [
            {"do": "moves", "seq": solution + chance.choice(["", "U", "LR"])},
            {"do": "push", "box": chance.randrange(2), "dir": chance.choice("UDLR")},
            {"do": "goto", "x": chance.randrange(7), "y": chance.randrange(7)},
            {"do": "jump"},
        ]
        chance.shuffle(entries)
        _, reward, _, _, info = env.step(json.dumps({"actions": entries}))
        assert (reward == 2) == info["is_success"]


@pytest.mark.parametrize(
    "reply", ["<answer>RRR</answer> Hmm, let me check", "in answer tags, like this: <answer>RRR"]
)
def test_a_draft_or_an_echo_is_not_played(reply):
    seen, reward, *_ = started().step(reply)
    assert reward == 0 and "unusable" in seen


@pytest.mark.parametrize(("crates", "longest"), [(1, 10), (2, 20), (3, 32)])
def test_the_curriculum_reaches_its_longest_in_small_rooms(crates, longest):
    for is_deep in (False, True):
        curriculum = Curriculum.chosen(crates, None, is_deep)
        levels = [curriculum.puzzle("test", number) for number in range(longest)]
        for pushes, level in enumerate(levels, 1):
            assert pushes_left(Board.from_xsb(level.rows)) == pushes
            assert not is_deep or pushes < 3 or 2 * depth(level.room, level.start) >= pushes
        assert max(max(level.room.width, level.room.height) for level in levels) <= 6 + crates


def test_a_curriculums_rows():
    flags = "dataset", "--solutions", 12, "--crates", 2, "--pushes", "5..8", "--concurrency", 1
    sokoban(*flags, "--out", "deep", "--board", "rows", "--reply", "moves")
    sokoban(*flags, "--out", "shallow", "--shallow")
    deep, shallow = (json_lines(Path(name).read_text()) for name in ("deep", "shallow"))
    assert all(2 * row["depth"] >= row["pushes"] for row in deep)
    assert any(2 * row["depth"] < row["pushes"] for row in shallow)
    for row in deep + shallow:
        assert solution_reward([row["completion"]], [row["board"]]) == [1]
        assert json.loads(row["prompt"][1]["content"])["board"] == row["board"].split("\n")
