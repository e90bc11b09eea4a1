"""Ranking folders."""

import json
import shutil
from pathlib import Path

import pytest

from sokoban_ladder import ModelSpec, evaluate, exam, horizon
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.experiments.folder import Folder
from sokoban_ladder.experiments.folder_words import FolderWords
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.experiments.snapshot import Snapshot
from tests.support.data import read_json
from tests.support.processes import sokoban
from tests.support.provider import Reply, in_order
from tests.support.undecided import work_limit


@pytest.fixture(scope="module")
def two_exams(tmp_path_factory):
    place = tmp_path_factory.mktemp("exams")
    for name in ("nudger", "pusher"):
        exam(name, puzzles=60, out=place / name)
    return place / "nudger", place / "pusher"


def test_exams_are_ranked_by_points(two_exams):
    assert "pusher is better than nudger in mean exam points" in sokoban("compare", *two_exams).out


def test_exams_of_different_seeds_are_not_compared():
    exam("nudger", puzzles=2, out="nudger")
    exam("pusher", puzzles=2, seed=1, out="other")
    assert "exam of seed 1" in sokoban("compare", "nudger", "other", status=2).err


def test_an_exam_that_is_only_begun_is_left_out(two_exams):
    exam("random", puzzles=3, out="begun")
    board = leaderboard([Path("begun"), *two_exams])
    assert len(board.shared) == 60 and [it.folder for it in board.left_out] == ["begun"]


def test_compare_leaves_out_what_is_no_folder_of_tasks_and_says_so_once(released):
    for name in ("nudger", "pusher"):
        exam(name, puzzles=5, out=f"runs/{name}")
    shutil.move("tuning", "runs")
    sokoban("compare", *Path("runs").iterdir())
    given = [*Path("runs").iterdir(), "runs/tuning", "./runs/pusher/", "runs/../runs/pusher"]
    board = json.loads(sokoban("compare", *given, "--json").out)
    assert len(board["ranking"]) == 2 and len(board["comparisons"]) == 1
    names = sorted(Path(it["folder"]).name for it in board["leftOut"])
    assert names[0].startswith("20") and names[1:] == ["pusher", "tuning"]
    with pytest.raises(InputError, match="given before"):
        leaderboard([Path("runs/pusher")] * 2)


def test_a_verdict_says_when_the_moves_were_the_fallbacks():
    evaluate(lambda _: "I pass.", seeds=range(8), fallback="pusher", out="mute", label="mute")
    evaluate("random", seeds=range(8), out="random")
    (found,) = leaderboard([Path("random"), Path("mute")]).comparisons
    turns = read_json(Path("mute/summary.json"))["fallbackTurns"]["of"]
    assert f"For mute, pusher played {turns} of the {turns} turns" in found.sentence


def test_a_players_cost_leaves_out_the_tries_that_its_provider_wasted(provider, no_backoff):
    model = ModelSpec("openai/fake", base_url=provider.url)
    for name, wasted in (
        ("calm", ()),
        ("rough", (Reply(stop="abort"), Reply(events=2, ending="drops"))),
    ):
        provider.calls.clear()
        provider.script = in_order(*wasted, then=lambda _: Reply())
        spent = exam(model, puzzles=4, price=(1, 5), concurrency=1, out=name).summary
    board = json.loads(sokoban("compare", "calm", "rough", "--json").out)
    calm, rough = ((it["dollars"], it["outputTokens"]) for it in board["ranking"])
    assert rough == pytest.approx(calm) and spent.wasted_requests == 2
    assert spent.dollars > 4 * rough[0] > 0


def test_the_sizes_of_the_boards_that_a_horizon_leaves_out_add_up():
    corridors = (f"{n + 5}#|#@${n}-.#|{n + 5}#" for n in range(30, 37))
    Path("long").write_text("\n\n".join(corridors))
    with work_limit():
        horizon(lambda observation: "<answer>R</answer>", levels="long", out="h")
    (told,) = FolderWords(Snapshot(Folder(Path("h")))).boards_left_out
    assert "leaves out 7 boards" in told and "1 of 39 × 3 and 2 more)" in told
