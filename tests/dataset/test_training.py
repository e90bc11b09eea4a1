"""The dataset and the Inspect task."""

import json
from itertools import groupby
from pathlib import Path

import pytest

from sokoban_ladder import generate_level, new_episode, parse_reply
from sokoban_ladder.dataset.exclusion import room_shape
from sokoban_ladder.game.macros import expand
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import read_board
from sokoban_ladder.search.solver import fewest_pushes, pushes_in
from tests.support.data import json_lines
from tests.support.processes import sokoban


def dataset(*flags):
    Path("data").unlink(missing_ok=True)
    sokoban("dataset", "--out", "data", *flags)
    return json_lines(Path("data").read_text())


def test_the_replies_solve_every_level_in_its_fewest_pushes():
    examples = dataset("--seeds", "0..9", "--variant", "hard")
    request = json.loads(
        sokoban("prompt", "--seed", 0, "--variant", "hard", "--model", "openai/x", "--json").out
    )
    assert examples[0]["messages"][:2] == request["messages"]
    for seed, turns in groupby(examples, lambda it: it["seed"]):
        episode = new_episode(seed, "hard")
        for example in turns:
            _, question, reply = (it["content"] for it in example["messages"])
            assert json.loads(question) == episode.observation()
            assert {action.do for action in parse_reply(reply).actions} == {"push"}
            episode.play(parse_reply(reply))
        results = episode.results()
        assert (results["levelsSolved"], results["levelPushes"]) == (6, results["levelOptPushes"])
    assert seed == 9


def test_exploring_shows_recoveries_and_the_labels_stay_optimal():
    strayed = 0
    for example in dataset("--seeds", "0..3", "--explore", 0.5):
        seen, plan = (
            json.loads(example["messages"][1]["content"]),
            parse_reply(example["messages"][2]["content"]),
        )
        room, position = read_board(seen["board"])
        left = example["pushesLeft"]
        assert left == pushes_in(fewest_pushes(room, position))
        strayed += left + seen["level"]["pushes_made"] > seen["level"]["opt_pushes"]
        for move in "".join(it.moves for it in expand(room, position, plan))[:20]:
            before, position = position, step(room, position, move)
            left -= before.crates != position.crates
        assert left == pushes_in(fewest_pushes(room, position)) < example["pushesLeft"]
    assert strayed > 20


def test_excluded_seeds_are_left_out():
    assert {it["seed"] for it in dataset("--seeds", "0..2", "--exclude-seeds", "1,7")} == {0, 2}


def test_a_room_has_one_shape_however_it_is_turned_or_mirrored():
    rows, rooms = generate_level(1, 0, "medium").rows, set()
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        rooms |= {read_board(rows)[0], read_board(rows[::-1])[0]}
    assert len(rooms) == 8 and len(set(map(room_shape, rooms))) == 1


@pytest.mark.parametrize(
    ("seeds", "expected"), [("42", [42]), ("3,42", [3, 42]), ("41..42", [41, 42])]
)
def test_inspect_reads_seeds_in_every_form(seeds, expected):
    pytest.importorskip("inspect_ai")
    from inspect_ai._cli.util import parse_cli_args

    from sokoban_ladder.inspect_task import ladder

    task = ladder(**parse_cli_args([f"seeds={seeds}"]))
    assert [sample.id for sample in task.dataset] == [f"seed-{seed}" for seed in expected]
