import resource
from pathlib import Path

from sokoban_ladder import evaluate
from sokoban_ladder.experiments.leaderboard import leaderboard
from tests.support.data import csv_rows, read_json
from tests.support.eval_command import SCORES, of_model, scores, summary
from tests.support.processes import sokoban
from tests.support.provider import Reply, failure, like_pusher


def test_a_scripted_evaluation_is_extended():
    first = summary("--seeds", "42", "--out", "e")
    assert (first["episodes"], first["errors"], first["score"]["mean"]) == (1, 0, SCORES[42])
    played = Path("e/episodes/seed-42/replay.json").stat().st_mtime_ns
    both = summary("--seeds", "1,42,2", "--out", "e")
    assert Path("e/episodes/seed-42/replay.json").stat().st_mtime_ns == played
    assert both == read_json(Path("e/summary.json")) and scores("e").items() > SCORES.items()
    assert both["baselines"]["pusher"]["score"] == both["score"]
    assert (
        both["solveRate"]["count"] + sum(it["count"] for it in both["causes"].values())
        == 18
        == len(csv_rows("e/levels.csv"))
    )


def test_an_evaluation_guards_its_settings():
    summary("--seeds", "42", "--out", "e")
    for flags, named in (
        (["--policy", "nudger"], "policy is 'pusher' there, 'nudger' here"),
        (["--variant", "hard"], "variant is 'ladder' there"),
        (["--hide", "dead_squares"], "hide is [] there"),
    ):
        assert named in sokoban("eval", "--seeds", 1, "--out", "e", *flags, status=2).err


def test_a_full_disk(provider):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    sokoban("run")  # so that the search is compiled and cached
    assert (
        "cannot write"
        in sokoban(
            "eval", *of_model(provider), program="sokoban", preexec_fn=limit_file_size, status=1
        ).err
    )
    summary(*of_model(provider))
    assert scores("e") == SCORES and len(provider.calls) <= 53 + 2


def test_a_fifth_of_requests_failing_changes_no_score(provider):
    provider.script = lambda call: (
        failure([429, 500][call.number % 2]) if call.number % 5 == 0 else like_pusher(call)
    )
    figures = summary(*of_model(provider))
    assert scores("e") == SCORES and (figures["errors"], figures["unusableReplies"]) == (0, {})


def test_a_broken_episode_is_an_error_and_is_played_again(provider):
    provider.script = lambda call: (
        failure(500) if call.observation["turn"] == 27 else like_pusher(call)
    )
    figures = summary(*of_model(provider), status=1)
    assert (figures["episodes"], figures["errors"], figures["score"]["mean"]) == (1, 1, SCORES[42])
    assert "1 episode, 1 error" in Path("e/report.html").read_text()
    provider.script, before = like_pusher, len(provider.calls)
    assert summary(*of_model(provider))["errors"] == 0
    assert scores("e") == SCORES and len(provider.calls) == before + 2


def test_a_rejection_stops_at_once_and_binds_the_folder_to_nothing(provider):
    provider.script = lambda _: failure(404)
    flags = "--seeds", "0..99", "--out", "e", "--model", "openai/typo", "--base-url", provider.url
    assert "does not know 'typo'" in sokoban("eval", *flags, status=1).err
    assert len(provider.calls) <= 8
    provider.script = lambda call: Reply("no idea") if call.number % 10 == 0 else like_pusher(call)
    assert list(summary(*of_model(provider))["unusableReplies"]) == ["malformed"]


def test_a_dry_run_forecasts_the_requests_and_sends_none(provider):
    forecast = summary(*of_model(provider, "--dry-run"))
    assert (forecast["requests"], provider.calls, Path("e").exists()) == (120, [], False)
    assert 120 * 1000 < forecast["inputTokens"] < 120 * 3000


def test_a_limit_on_tokens_stops_an_evaluation_that_then_goes_on_at_a_stated_pace(provider):
    for _ in range(2):
        stopped = sokoban("eval", *of_model(provider, "--max-total-tokens", 1100), status=3)
        assert "raise it to go on" in stopped.err and len(provider.calls) == 10
    summary(*of_model(provider, "--requests-per-minute", 1200))
    assert scores("e") == SCORES and len(provider.calls) == 53
    assert provider.calls[-1].time - provider.calls[12].time >= 38 * 0.05


def test_a_small_or_broken_folder_knocks_no_other_out_of_a_ranking():
    for name, seeds in {"a": "0..5", "b": "0..5", "c": "1..5", "small": "0"}.items():
        evaluate("straight", seeds=seeds, variant="easy", out=name)
    Path("foreign").mkdir()
    Path("foreign/eval.json").write_text("{}")
    Path("gone").symlink_to("nowhere")
    board = leaderboard([*map(Path, ("small", "a", "b", "c", "foreign", "gone"))])
    assert [it.folder for it in board.ranking] == ["a", "b", "c"]
    assert {it.folder for it in board.left_out if not it.ranked} == {"small", "foreign", "gone"}
