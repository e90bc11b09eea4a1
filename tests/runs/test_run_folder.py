"""A run writes the same files every time, and never over a user's own."""

import json
from pathlib import Path

from tests.support.data import LEAGUE_REPLAY, read_json
from tests.support.processes import sokoban


def test_run_then_verify_analyze_and_view():
    run = sokoban("run", "--seed", 42, "--policy", "pusher")
    assert "DEADLOCK CREATED: dead_square, crate 0 at (4,7)" in run.out
    assert "score 2,170,275 of a perfect 12,240,910" in run.out
    (folder,) = Path("runs").iterdir()
    assert sorted(it.name for it in folder.iterdir()) == [
        "replay.html",
        "replay.json",
        "results.json",
    ]
    assert "OK, score 2,170,275" in sokoban("verify", folder / "replay.json").out
    analysis = json.loads(sokoban("analyze", folder / "replay.json", "--json").out)
    assert [it["fatalTick"] for it in analysis["levels"]] == [None, None, 161, 266, 294, 395]
    sokoban("view", folder / "replay.json", "--out", "page.html")
    assert Path("page.html").read_bytes() == (folder / "replay.html").read_bytes()


def test_output_does_not_depend_on_the_hash_seed():
    for name in "12":
        run = sokoban(
            "run",
            "--seed",
            5,
            "--policy",
            "random",
            "--json",
            "--out",
            name,
            program="sokoban",
            env={"PYTHONHASHSEED": name},
        )
        assert json.loads(run.out) == read_json(Path(name, "results.json"))
    assert Path("1/replay.json").read_bytes() == Path("2/replay.json").read_bytes()


def test_results_are_never_overwritten():
    Path("out").mkdir()
    Path("out/results.json").write_text("mine")
    assert "exists already" in sokoban("run", "--out", "out", status=2).err
    assert (
        "exists already"
        in sokoban("view", LEAGUE_REPLAY, "--out", "out/results.json", status=2).err
    )
    assert [it.read_text() for it in Path("out").iterdir()] == ["mine"]
