import json
from pathlib import Path

import gymnasium
import pytest

from sokoban_ladder import Board, evaluate, exam, load_replay, new_episode, pushes_left, run
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from tests.support.data import json_lines
from tests.support.processes import sokoban


@pytest.mark.parametrize(
    ("choice", "name", "crates", "low", "high"),
    [
        ({"variant": "easy"}, "easy", {1, 2, 3}, 2, 8),
        ({"variant": "expert"}, "expert", {6}, 35, 43),
        ({"crates": 1}, "1 crate, 2..10 pushes", {1}, 2, 10),
        ({"crates": 5, "pushes": (10, 15)}, "5 crates, 10..15 pushes", {5}, 10, 15),
        ({"pushes": "7"}, "4 crates, 7..7 pushes", {4}, 7, 7),
        ({"variant": "hard", "crates": 3}, "3 crates, hard", {3}, 13, 34),
        ({"crates": 4, "pushes": "6..34"}, "ladder", {4}, 6, 34),
    ],
)
def test_a_ladder_is_as_hard_as_was_asked_and_can_be_won(choice, name, crates, low, high):
    played = run("optimal", seed=3, out="r", **choice)
    levels = [it.level for it in played.episode.plays]
    assert (played.results["variant"], played.results["levelsSolved"]) == (name, 6)
    assert {it.room.marks.bit_count() for it in levels} == crates
    assert all(
        low <= it.opt_pushes == pushes_left(Board.from_xsb(it.rows)) <= high for it in levels
    )
    assert all(it.room.is_ten_by_ten for it in levels) and load_replay("r").score == played.score


def test_the_named_variants_never_change():
    scores = [run("pusher", seed=0, variant=it).score for it in ("easy", "expert")]
    assert scores == [6_121_033, 140_000]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"pushes": (50, 80)}, "50 to 80 pushes with 4 crates are out of reach"),
        ({"pushes": "1..2"}, "more pushes or fewer crates"),
        ({"pushes": "9..5"}, "must be a number or a range"),
        ({"pushes": (1.5, 3)}, "must be a number or a range"),
        ({"crates": 7}, "from 1 to 6"),
        ({"crates": 2, "levels": "x"}, "`crates=` or `levels=`"),
        ({"turns": 41}, "from 1 to 40"),
    ],
)
def test_what_cannot_be_had_is_refused(choice, message):
    with pytest.raises(InputError, match=message):
        new_episode(0, **choice)


def test_the_environment_refuses_a_band_out_of_reach():
    with pytest.raises(InputError, match="out of reach"):
        gymnasium.make("sokoban_ladder.gym:Sokoban-v0", pushes=(50, 80))


def test_the_commands_agree_on_the_levels():
    flags = "--crates", 2, "--pushes", "3..5"
    levels = json_lines(sokoban("levels", "--seeds", 1, *flags, "--json").out)
    asked = json.loads(sokoban("prompt", "--seed", 1, *flags, "--json").out)
    assert json.loads(asked["messages"][0]["content"])["board"] == levels[0]["rows"]
    sokoban("dataset", "--puzzles", 8, *flags, "--out", "p.jsonl", "--concurrency", 1)
    for row in json_lines(Path("p.jsonl").read_text()):
        assert 3 <= row["pushesLeft"] <= 5 and len(Board.from_xsb(row["board"]).crates) == 2


@pytest.mark.parametrize(("play", "size"), [(exam, {"puzzles": 6}), (evaluate, {"seeds": [0]})])
def test_difficulties_are_never_mixed(play, size):
    play("pusher", variant="easy", out="a", **size)
    play("pusher", out="b", **size)
    with pytest.raises(InputError, match="'easy' there"):
        play("pusher", crates=2, out="a", **size)
    with pytest.raises(InputError, match="does not pair"):
        leaderboard([Path("a"), Path("b")])
