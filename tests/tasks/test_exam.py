"""The exam, and folders whose figures can be trusted."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from sokoban_ladder import Board, evaluate, exam, grade, pushes_left
from sokoban_ladder.common.errors import AbortError, InputError
from sokoban_ladder.experiments.leaderboard import leaderboard
from sokoban_ladder.rules.moves import step
from sokoban_ladder.rules.room import DIRECTIONS
from sokoban_ladder.search.tablebase import Tablebase
from sokoban_ladder.tasks.puzzle_series import Series, puzzle_of
from tests.support.data import csv_rows, read_json
from tests.support.flawed_players import FLAWED
from tests.support.model_play import model
from tests.support.processes import sokoban
from tests.support.provider import Provider, Reply, failure, like_pusher

PUZZLE_SET_SHA256 = (
    "69d5f83b94ded956"  # of the first 20 puzzles; another needs a new version of the set
)


def test_a_puzzle_is_fixed_by_its_seed_and_number():
    drawn = "".join(str(puzzle_of(0, number)) for number in range(20))
    assert sha256(drawn.encode()).hexdigest()[:16] == PUZZLE_SET_SHA256


def test_a_puzzle_has_a_room_of_its_own_and_states_its_fewest_pushes():
    puzzles = [
        puzzle_of(seed, n, series) for seed in (0, 1) for n in range(10) for series in Series
    ]
    assert len({it.room for it in puzzles}) == len(puzzles)
    assert all(pushes_left(Board(it.room, it.start)) == it.opt_pushes for it in puzzles)


@pytest.mark.parametrize("moves", [3, 12])
def test_the_most_that_some_moves_can_do(moves):
    for number in range(12):
        puzzle = puzzle_of(2, number)
        table, reached = Tablebase(puzzle.room), {puzzle.start}
        for _ in range(moves):
            reached |= {step(puzzle.room, it, way) for it in reached for way in DIRECTIONS}
        least = min(left for it in reached if (left := table.pushes_left(it)) is not None)
        assert table.most_progress(puzzle.start, moves) == puzzle.opt_pushes - least


def test_every_way_in_gives_the_same_points(provider):
    provider.script = lambda call: Reply("Hm.") if call.number == 0 else like_pusher(call)
    found = exam(model(provider), puzzles=20, seed=3, concurrency=1)
    assert len(provider.calls) == 21 and found.summary.points == found.summary.baselines["pusher"]
    assert provider.calls[0].observation["level"]["turns_left"] == 10

    printed = sokoban("exam", "--puzzles", 20, "--seed", 3, "--out", "x", "--json").out
    assert json.loads(printed)["points"] == found.summary.points.as_dict()
    table = csv_rows("x/puzzles.csv")
    assert {f"puzzle-{it['puzzle']}": int(it["points"]) for it in table} == found.scores
    for row in table:
        reply = {"actions": [{"do": "moves", "seq": row["executed"].strip(".")}]}
        assert (
            grade(Board.from_xsb(row["board"].split("|")), reply).points
            == int(row["points"])
            <= int(row["most"])
        )


def test_the_random_baseline_is_what_random_scores():
    summary = exam("pusher", puzzles=20, seed=3).summary
    assert exam("random", puzzles=20, seed=3).summary.points == summary.baselines["random"]


def test_an_exams_folder_takes_no_other_seed_or_task():
    exam("pusher", puzzles=1, seed=3, out="x")
    with pytest.raises(InputError, match="seed is 3 there, 4 here"):
        exam("pusher", seed=4, out="x")
    with pytest.raises(InputError, match="other settings"):
        evaluate("pusher", seeds=[3], out="x")


@pytest.mark.parametrize(
    "flaw", ["unusable_reply", "dropped_entry", "waiting", "fatal_dead_square"]
)
def test_an_exam_diagnoses(flaw):
    assert exam(FLAWED[flaw], puzzles=40).summary.diagnosis[0].kind == flaw


def test_a_forecast_uses_the_listed_price(provider):
    flags = "exam", "--puzzles", 30, "--out", "x", "--base-url", provider.url, "--model"
    listed = json.loads(sokoban(*flags, "anthropic/claude-haiku-4-5", "--dry-run", "--json").out)
    assert listed["price"] == [1, 5]
    assert listed["dollars"] == pytest.approx(
        (listed["inputTokens"] + 5 * listed["outputTokens"]) / 1e6
    )


def test_a_model_with_no_listed_price_needs_one_for_a_limit_in_dollars(provider):
    flags = "exam", "--puzzles", 30, "--out", "x", *provider.flags(), "--concurrency", 1
    assert "Dollars: unknown" in sokoban(*flags, "--dry-run").out
    assert "--max-dollars needs --price" in sokoban(*flags, "--max-dollars", 1, status=2).err


def test_a_limit_in_dollars_stops_an_exam_and_its_price_is_kept(provider):
    flags = "exam", "--puzzles", 30, "--out", "x", *provider.flags(), "--concurrency", 1
    stopped = sokoban(*flags, "--price", "1000,10000", "--max-dollars", 2, status=3)
    assert len(provider.calls) == 10 and "$2.00" in stopped.out and "20 unfinished" in stopped.err
    assert json.loads(sokoban(*flags, "--json").out)["dollars"] == pytest.approx(6)
    assert len(provider.calls) == 30 and "$6.00" in Path("x/report.html").read_text()


def test_a_cost_that_is_not_known_is_none(provider):
    assert exam(model(provider), puzzles=1).summary.dollars is None
    assert exam(lambda _: "{}", puzzles=1).summary.total_tokens is None


def test_what_an_earlier_command_left_unfinished_stays_in_sight(provider):
    provider.script = lambda call: like_pusher(call) if call.number < 40 else failure(401)
    with pytest.raises(AbortError):
        evaluate(model(provider), seeds=range(1, 5), out="e", concurrency=1)
    summary = read_json(Path("e/summary.json"))
    assert (summary["episodes"], summary["unfinished"], summary["stale"]) == (1, 3, False)

    provider.script = lambda call: (
        failure(400) if call.observation["turn"] == 4 else like_pusher(call)
    )
    later = sokoban("eval", "--seeds", 42, "--out", "e", *provider.flags(), status=1)
    assert "3 unfinished episodes" in later.err and "--seeds 2..4" in later.err
    assert read_json(Path("e/summary.json"))["totalTokens"] == 110 * 43
    assert sum(int(it["inputTokens"]) for it in csv_rows("e/episodes.csv")) == 100 * 43
    evaluate("pusher", seeds=range(1, 5), out="p")
    assert "e: 3 unfinished episodes left out. Quick" in sokoban("compare", "p", "e").out


def shortened(*path):
    def damage():
        record = target = read_json(file := Path("a/episodes/seed-1/record.json"))
        for key in path:
            target = target[key]
        target.pop()
        file.write_text(json.dumps(record))

    return damage


@pytest.fixture(scope="module")
def three_folders(tmp_path_factory):
    place = tmp_path_factory.mktemp("folders")
    with Provider() as provider:
        evaluate(model(provider), seeds=[1], out=place / "a")
        evaluate(model(provider, "another prompt"), seeds=[2], out=place / "b")
        evaluate("pusher", seeds=[1, 2], out=place / "p")
        yield provider, place


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda: shutil.copytree("b/episodes/seed-2", "a/episodes/seed-2"),
            "seed-2 does not belong there: .* other settings",
        ),
        (
            lambda: shutil.copytree("p/episodes/seed-2", "a/episodes/seed-2"),
            "seed-2 does not belong there: .* other settings",
        ),
        (
            lambda: shutil.copytree("a/episodes/seed-1", "a/episodes/seed-1 copy"),
            "seed-1 copy is not one of this folder",
        ),
        (lambda: shutil.copytree("a/episodes/seed-1", "a/episodes/seed-3"), "the record of seed-1"),
        (shortened("pusher", "solved"), r"seed-1/record.json: damaged \(.*5 of 6 levels"),
        (shortened("results", "levelMoves"), "levelMoves has 5 of 6"),
        (shortened("analysis", "levels"), "analysis and its results differ"),
    ],
)
def test_what_does_not_belong_is_refused_by_name(three_folders, damage, message):
    provider, place = three_folders
    shutil.copytree(place, ".", dirs_exist_ok=True)
    damage()
    with pytest.raises(InputError, match=message):
        evaluate(model(provider), seeds=[1], out="a")
    board = leaderboard([Path("a"), Path("b"), Path("p")])
    assert any(re.search(message, it.why) for it in board.left_out if it.folder == "a")


def test_no_bound_passes_a_perfect_score():
    summary = evaluate("optimal", seeds=range(3)).summary
    assert summary.score.high == summary.score.mean == summary.baselines["optimal"].score.high


def test_a_stopped_folder_says_what_it_cost_and_forecasts_from_it(provider):
    provider.script = lambda _: Reply(usage={"prompt_tokens": 1000, "completion_tokens": 600})
    flags = "eval", *provider.flags(), "--out", "e", "--seeds", 0, "--price", "1,5"
    assert "$0.012" in sokoban(*flags, "--max-dollars", 0.01, status=3).out
    cost = json.loads(sokoban(*flags, "--dry-run", "--json").out)
    assert (cost["dollars"], cost["spentDollars"]) == pytest.approx((57 * 0.004, 0.012))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_levels_that_are_too_long_for_their_turns(turns):
    found = {it: evaluate(it, seeds=range(3), turns=turns).summary for it in ("optimal", "pusher")}
    for summary in found.values():
        assert summary.baselines["optimal"].score.mean == found["optimal"].score.mean
        assert 0 < summary.perfect_share.mean <= 1
        for figure in (summary.score, summary.perfect_share, summary.baselines["optimal"].score):
            assert figure.low <= figure.mean <= figure.high
    assert not any(it.points for it in found["optimal"].diagnosis)


def test_a_ladder_in_which_nothing_can_be_earned():
    summary = evaluate("optimal", seeds=[0], crates=1, pushes="10", turns=1).summary
    assert summary.score.low <= summary.score.mean <= summary.score.high


@pytest.mark.parametrize("count", [6, 60])
def test_the_way_on_names_every_unfinished_seed_whole(provider, count):
    seeds = ",".join(str(1000003 * n) for n in range(1, count + 1))
    flags = "eval", *provider.flags(), "--out", "e", "--max-total-tokens", 1, "--seeds", seeds
    said = sokoban(*flags, status=3).err
    assert read_json(Path("e/summary.json"))["unfinishedNumbers"] == seeds
    assert f"--seeds {seeds}." in said if count == 6 else "--seeds" not in said


@pytest.mark.parametrize("puzzles", [2, 10])
def test_a_servers_answers_that_are_all_only_thinking_are_never_scored(provider, puzzles):
    provider.script = lambda _: Reply("", reasoning="So we")
    with pytest.raises(AbortError, match="every answer so far was all reasoning"):
        exam(model(provider), puzzles=puzzles, concurrency=1, out="x")
    assert read_json(Path("x/summary.json"))["puzzles"] == 0
    provider.script = like_pusher
    summary = exam(model(provider), puzzles=puzzles, out="x").summary
    assert (summary.puzzles, summary.unusable_replies) == (puzzles, {})


@pytest.mark.parametrize(
    "difficulty", [{}, {"variant": "easy"}, {"variant": "hard"}, {"crates": 2, "pushes": "4..6"}]
)
def test_no_shortcut_earns_over_half_of_any_puzzle(difficulty):
    summary = exam("straight", puzzles=18, out="x", **difficulty).summary
    assert summary.points == summary.baselines["straight"]
    assert all(2 * int(it["points"]) <= int(it["most"]) for it in csv_rows("x/puzzles.csv"))
    assert summary.puzzle_set in Path("x/report.html").read_text()


def test_a_difficulty_at_which_no_puzzle_needs_a_plan_still_has_puzzles():
    assert exam("straight", puzzles=3, crates=1, pushes=1).summary.points.mean == 1


def test_exams_on_another_set_of_puzzles_are_never_paired_or_extended(released):
    exam("pusher", puzzles=20, seed=11, out="new")
    board = leaderboard([Path("0.2.0/pusher-exam"), Path("new"), Path("0.2.0/model-exam")])
    assert [(it.folder, "needs-a-plan v1" in it.why) for it in board.left_out] == [("new", True)]
    with pytest.raises(InputError, match="cannot be extended"):
        exam("pusher", puzzles=99, seed=11, out="0.2.0/pusher-exam")
