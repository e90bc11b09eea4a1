"""What each release stored opens whole, with the figures that it holds."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, evaluate, horizon, run
from sokoban_ladder.analysis.review import ANALYSIS_VERSION
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.models.transcript import Transcript
from tests.support.data import csv_rows, read_json
from tests.support.processes import NOWHERE, finish, sokoban, start


@pytest.fixture
def take(releases):
    """Return a function that copies the named folders of the releases into the test's folder."""

    def copy(*folders):
        for folder in folders:
            shutil.copytree(releases / folder, folder)

    return copy


def holds(new, old):
    """Whether every figure of `old` is in `new`. Intervals and diagnoses are made afresh."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    if isinstance(old, dict):
        afresh = {"version", "low", "high", "mended", "diagnosis"}
        return all(holds(new[key], old[key]) for key in old.keys() - afresh)
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def test_a_models_evaluation_opens_and_says_why_it_cannot_be_extended(take):
    take("model-eval")
    stored, settings = (read_json(Path("model-eval", it)) for it in ("summary.json", "eval.json"))
    flags = "--out", "model-eval", "--model", settings["policy"], "--base-url", settings["baseUrl"]
    flags += "--prompt", settings["prompt"]
    refused = sokoban("eval", "--seeds", "1..4", *flags, status=2).err
    assert "asked differently" in refused and "give --out a new folder" in refused
    assert holds(json.loads(sokoban("eval", "--seeds", "1..3", *flags, "--json").out), stored)
    assert read_json(Path("model-eval/eval.json")) == settings


def test_evaluations_compare_by_their_stored_scores(take):
    take("pusher-eval", "model-eval")
    old, new = (read_json(Path(it, "summary.json")) for it in ("pusher-eval", "model-eval"))
    report = json.loads(sokoban("compare", "pusher-eval", "model-eval", "--json").out)
    (found,) = report["comparisons"]
    assert found["score"]["mean"] == pytest.approx(new["score"]["mean"] - old["score"]["mean"])


def test_a_scripted_evaluation_extends(take):
    take("pusher-eval")
    stored = read_json(Path("pusher-eval/summary.json"))

    def summary(seeds, folder):
        return json.loads(sokoban("eval", "--seeds", seeds, "--out", folder, "--json").out)

    assert holds(summary("1..3", "pusher-eval"), stored)
    extended = summary("4", "pusher-eval")
    fresh = summary("1..4", "fresh")
    assert extended.pop("origin")["undated"] == 3
    assert fresh.pop("origin")["undated"] == 0
    assert extended == fresh


@pytest.mark.parametrize(
    "folder",
    [
        "model-run",
        "file-run",
        "model-eval/episodes/seed-2",
        "hall-run",
        "0.2.0/model-run",
        "0.2.0/wide-run",
        "0.3.0/model-run",
        "0.3.0/wide-run",
        "0.4.0/model-run",
        "0.4.0/wide-run",
        "easy-eval/episodes/seed-1",
    ],
)
def test_a_replay_verifies(take, folder):
    take(folder)
    (score,) = read_json(Path(folder, "replay.json"))["results"]["scores"]
    assert f"OK, score {score:,}" in sokoban("verify", f"{folder}/replay.json").out


@pytest.mark.parametrize(
    ("folder", "settings", "flags"),
    [
        ("easy-eval", "eval.json", "eval --seeds 1 --variant easy --fallback pusher"),
        ("tuning", "final/start/eval.json", "tune --max-requests 50"),
        ("0.2.0/model-exam", "eval.json", "exam --puzzles 20 --seed 11"),
        (
            "0.2.0/tuned",
            "final/start/eval.json",
            "tune --max-requests 150 --seed 11 --coach openai/coach",
        ),
        ("0.3.0/model-eval", "eval.json", "eval --seeds 11..13"),
        ("0.3.0/model-horizon", "eval.json", "horizon --puzzles 24 --seed 11"),
        ("0.4.0/model-horizon", "eval.json", "horizon --puzzles 24 --seed 11"),
        (
            "0.4.0/attempts-horizon",
            "eval.json",
            "horizon --puzzles 8 --seed 11 --samples 2 --attempts 2",
        ),
        ("0.4.0/model-eval", "eval.json", "eval --seeds 11..13"),
        (
            "0.4.0/tuned",
            "final/start/eval.json",
            "tune --max-requests 150 --seed 11 --coach openai/coach",
        ),
        (
            "0.3.0/tuned",
            "final/start/eval.json",
            "tune --max-requests 150 --seed 11 --coach openai/coach",
        ),
    ],
)
def test_a_finished_folder_gives_its_summary_again(take, folder, settings, flags):
    take(folder)
    stored, settings = (read_json(Path(folder, it)) for it in ("summary.json", settings))
    model = "--model", settings["policy"], "--base-url", settings["baseUrl"]
    done = sokoban(
        *flags.split(), *model, "--prompt", settings["prompt"], "--out", folder, "--json"
    )
    assert holds(
        json.loads(done.out),
        {key: stored[key] for key in stored.keys() - {"confirm", "nextCommands"}},
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("0.2.0/pusher-eval", "0.2.0/model-eval"),
        ("0.2.0/pusher-exam", "0.2.0/model-exam"),
        ("0.2.0/agent-eval", "copy"),
        ("pusher-eval", "model-eval"),
        ("0.3.0/pusher-eval", "0.3.0/model-eval"),
        ("0.3.0/agent-eval", "copy"),
        ("0.3.0/pusher-exam", "0.3.0/model-exam"),
        ("0.3.0/straight-exam", "0.3.0/model-exam"),
        ("0.3.0/pusher-horizon", "0.3.0/model-horizon"),
        ("0.3.0/outside-horizon", "0.3.0/model-horizon"),
        ("0.3.0/random-skills", "0.3.0/optimal-skills"),
        ("0.4.0/pusher-eval", "0.4.0/model-eval"),
        ("0.4.0/agent-eval", "copy"),
        ("0.4.0/pusher-exam", "0.4.0/model-exam"),
        ("0.4.0/straight-exam", "0.4.0/model-exam"),
        ("0.4.0/pusher-horizon", "0.4.0/model-horizon"),
        ("0.4.0/attempts-horizon", "0.4.0/model-horizon"),
        ("0.4.0/random-skills", "0.4.0/optimal-skills"),
    ],
)
def test_every_folder_opens_and_compares_with_the_figures_that_it_stores(take, first, second):
    take(first)
    if second == "copy":
        shutil.copytree(first, second)
    else:
        take(second)
    board = leaderboard([Path(first), Path(second)])
    for folder, figures in zip((first, second), board.folders, strict=True):
        assert holds(figures.summary.as_dict(), read_json(Path(folder, "summary.json")))
    assert board.comparisons[0].pairs == len(board.shared)
    assert board.shared or "horizon" in first


def test_a_horizon_from_rounds_keeps_its_figure_and_cannot_be_extended(take):
    path = Path("0.4.0/pusher-horizon")
    take(path)
    stored = read_json(path / "summary.json")
    with pytest.raises(InputError, match="cannot be extended"):
        horizon("pusher", seed=11, puzzles=25, out=path)
    for _ in range(2):  # the second reads the summary that the first wrote
        again = horizon("pusher", seed=11, puzzles=24, out=path).summary.as_dict()
        assert (again["horizon"], again["fittedBy"]) == (stored["horizon"], "0.4.0")
        assert holds(again, stored)
    assert "4.8 pushes, as release 0.4.0 fitted it" in (path / "report.html").read_text()


def test_horizons_from_rounds_rank_with_each_other_and_not_with_new_ones(take):
    horizon("optimal", seed=11, puzzles=4, out="new")
    old = [f"0.4.0/{name}-horizon" for name in ("attempts", "model", "pusher")]
    take(*old)
    board = json.loads(sokoban("compare", "new", *old, "--json").out)
    assert [row["folder"] for row in board["ranking"]] == old[::-1]
    assert board["ranking"][0]["result"]["mean"] == pytest.approx(4.756, abs=0.001)
    assert "as release 0.4.0 fitted it" in board["leftOut"][0]["why"]


def test_a_horizon_from_rounds_that_lost_its_summary_still_opens(take):
    take("0.4.0/model-horizon")
    Path("0.4.0/model-horizon/summary.json").unlink()
    said = sokoban("analyze", "0.4.0/model-horizon").out
    assert "release 0.4.0 stored none" in said and "It solved 12 of 24" in said


def test_answers_to_an_old_export_pair_with_a_new_live_run(take):
    take("0.4.0/outside-horizon")
    horizon("optimal", seed=11, puzzles=20, out="new")
    (pair,) = leaderboard([Path("0.4.0/outside-horizon"), Path("new")]).comparisons
    assert (pair.pairs, pair.unpaired, pair.verdict) == (16, 4, "better")


REWRITE_ALL = """
import sys
from pathlib import Path
import sokoban_ladder.analysis.review as review

review.ANALYSIS_VERSION += int(sys.argv[1])
from sokoban_ladder import load_replay
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.snapshot import Snapshot
from sokoban_ladder.reports.tables import write_tables

for settings in Path().rglob("eval.json"):
    Snapshot(Folder(settings.parent, may_write=True))
    stored_again = Snapshot(Folder(settings.parent))
    write_tables(stored_again, settings.parent)
    settings.with_name("summary.json").write_text(stored_again.summary.model_dump_json())
for replay in Path().rglob("replay.json"):
    load_replay(replay)
"""


def test_raising_the_version_of_the_analysis_loses_nothing_that_any_release_stored(released):
    def figures_after(raising):
        finish(start("-c", REWRITE_ALL, raising, program=sys.executable))
        summaries = {path: read_json(path) for path in Path().rglob("summary.json")}
        return summaries | {path: csv_rows(path) for path in Path().rglob("*.csv")}

    # A tuning's candidates are all exams of one form, so the first stands for the others.
    for candidate in list(Path().glob("*/tuned/candidates/[1-9]*/eval.json")):
        shutil.rmtree(candidate.parent)
    first_horizon = Path("0.3.0/model-horizon")
    stored = read_json(first_horizon / "summary.json")
    before, after = figures_after(raising=0), figures_after(raising=1)
    for rows in (*before.values(), *after.values()):
        for row in rows if isinstance(rows, list) else ():
            # The oldest horizons gain their depths, and the moves that followed a deadlock.
            row.pop("depth", None)
            row["executed"] = row.get("executed", "")[:10]
    assert after == before and holds(after[first_horizon / "summary.json"], stored)
    records = [read_json(path) for path in first_horizon.glob("puzzles/*/record.json")]
    assert {record["baselines"]["pusher"] for record in records} == {True, False}
    assert {record["analysis"]["version"] for record in records} == {ANALYSIS_VERSION + 1}


def test_a_transcript_of_requests_that_were_not_streamed_is_played_again_for_nothing(take):
    take("0.2.0/model-run")
    Path("again").mkdir()
    shutil.copy("0.2.0/model-run/transcript.jsonl", "again")
    again = run(ModelSpec("openai/m", base_url=NOWHERE), fallback="pusher", out="again")
    assert again.results == read_json(Path("0.2.0/model-run/results.json"))


def test_a_scripted_evaluation_and_an_agents_of_the_second_release_extend(take):
    take("0.2.0/pusher-eval", "0.2.0/agent-eval")
    stored = read_json(Path("0.2.0/pusher-eval/summary.json"))
    extended = evaluate("pusher", seeds=[999], out="0.2.0/pusher-eval").summary
    assert extended.episodes == stored["episodes"] + 1

    agent = {
        "variant": "easy",
        "seeds": [999],
        "out": "0.2.0/agent-eval",
        "label": "planners:reply",
    }
    with pytest.raises(InputError, match="holds an agent's answers"):
        evaluate(lambda _: "{}", **agent)
    assert evaluate(lambda _: "{}", resume=True, **agent).summary.episodes > 1
    transcript = next(Path("0.2.0/agent-eval").rglob("transcript.jsonl"))
    assert len(Transcript(transcript).reusable_exchanges) == transcript.read_text().count("\n")
