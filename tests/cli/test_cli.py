"""The commands, as real processes."""

import json
import shutil
from pathlib import Path

import pytest

from sokoban_ladder import exam, load_replay, run
from tests.support.data import DATA, GOOD_LEVELS, json_lines, read_json
from tests.support.processes import sokoban


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --policy shover", "unknown policy 'shover'"),
        ("run --seed -1", "a seed must be a whole number"),
        ("run --variant gentle", "unknown variant 'gentle'"),
        ("run --policy pusher --prompt hi", "not both"),
        ("run --model gpt", "anthropic/NAME or openai/NAME"),
        ("run --base-url http://127.0.0.1:9", "--base-url needs --model"),
        ("run --prompt hi", "set ANTHROPIC_API_KEY"),
        (f"run --prompt {'x' * 4001}", "4001 characters, and the limit is 4000"),
        ("run --hide board", "unknown hint 'board'"),
        ("run --levels levels.xsb", "No way (line 30): it has no solution"),
        ("run --levels levels.xsb --pick 4", "numbered 0 to 3"),
        ("run --out levels.xsb", "cannot write in levels.xsb"),
        ("levels --seeds 9..1", "runs backward"),
        ("levels --seeds 0..99999999999", "limit of 1,000,000"),
        ("verify levels.xsb", "not a replay"),
        ("analyze missing.json", "cannot read missing.json"),
        ("eval --out e", "give either --seeds"),
        ("eval --out . --seeds 1", "holds other files"),
        ("compare . .", "not a folder of results"),
        ("dataset --seeds 1 --out levels.xsb", "exists already"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_named_and_leaves_nothing(arguments, message):
    shutil.copy(GOOD_LEVELS, "levels.xsb")
    assert message in sokoban(*arguments.split(), status=2).err
    assert [it.name for it in Path().rglob("*") if it.is_file()] == ["levels.xsb"]


def test_levels_prints_what_solve_reads():
    listed = json_lines(sokoban("levels", "--seeds", "1,5..6", "--variant", "hard", "--json").out)
    assert [(it["seed"], it["index"]) for it in listed] == [
        (s, n) for s in (1, 5, 6) for n in range(6)
    ]
    text = sokoban("levels", "--seeds", "1,5..6", "--variant", "hard").out
    solved = json_lines(sokoban("solve", "-", "--json", stdin=text).out)
    assert [it["pushes"] for it in solved] == [it["optPushes"] for it in listed]


def test_solve_goes_on_after_a_faulty_level():
    text = "Bad \x1b[2J\n####\n#@%#\n####\n\n" + GOOD_LEVELS.read_text()
    solve = sokoban("solve", "-", "--metric", "moves", "--json", stdin=text, status=2)
    bad, *good = json_lines(solve.out)
    assert list(bad) == ["title", "error"] and "'%' on line 3" in bad["error"]
    assert [(it["solvable"], it["moves"]) for it in good] == [
        (True, 13),
        (True, 21),
        (True, 16),
        (False, None),
    ]
    assert "\x1b" not in solve.err


def test_own_levels_as_the_ladder():
    run = sokoban(
        "run",
        "--levels",
        GOOD_LEVELS,
        "--pick",
        "0..2",
        "--policy",
        "optimal",
        "--json",
        "--out",
        "o",
    )
    results = json.loads(run.out)
    assert (results["scores"], results["parWeight"]) == ([3_070_000 + 600 - 50], 2)
    assert read_json(Path("o/replay.json"))["config"]["maxTurns"] == 30
    sokoban("verify", "o/replay.json")


def test_a_ladder_of_own_levels_has_at_most_twelve():
    Path("many").write_text("#####\n#@$.#\n#####\n\n" * 13)
    assert "at most 12" in sokoban("run", "--levels", "many", status=2).err


@pytest.mark.parametrize("stored", sorted(DATA.glob("stored/v*")), ids=lambda it: it.name)
def test_what_a_release_stored_still_opens(stored):
    sokoban("verify", stored / "replay.json")
    shutil.copytree(stored / "eval", "eval")
    again = sokoban("eval", "--levels", GOOD_LEVELS, "--pick", "0..2", "--out", "eval", "--json")
    assert json.loads(again.out)["episodes"] == 3
    assert "cannot tell" in sokoban("compare", stored / "eval", "eval").out


def test_a_tilde_is_the_home_folder_in_every_path(monkeypatch, tmp_path):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "own.xsb").write_text("#####\n#@$.#\n#####")
    sokoban("exam", "--puzzles", 1, "--out", "~/a", "--concurrency", 1)
    exam("nudger", puzzles=1, out="~/b")
    sokoban("compare", "~/a", "~/b", "--out", "~/both")
    run("pusher", levels="~/own.xsb", out="~/c")
    assert load_replay("~/c").results["levelsSolved"] == 1
    assert (home / "both/report.html").exists() and not Path("~").exists()
