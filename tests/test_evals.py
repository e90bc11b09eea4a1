import json
import resource
import signal
import time
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from sokoban_ladder import evaluate
from sokoban_ladder.experiments.leaderboard import leaderboard
from tests.support.cluster import local_ray
from tests.support.data import csv_rows, json_lines, read_json
from tests.support.pages import tick_of
from tests.support.processes import finish, sokoban, start, wait_until
from tests.support.provider import Reply, failure, like_pusher

SCORES = {1: 1_150_149, 42: 2_170_275}  # the league's, for pusher


def scores(folder):
    return {
        int(it["seed"]): int(it["score"])
        for it in csv_rows(f"{folder}/episodes.csv")
        if it["score"]
    }


def summary(*arguments, **options):
    return json.loads(sokoban("eval", *arguments, "--json", **options).out)


def of_model(provider, *more):
    return "--seeds", "1,42", "--out", "e", *provider.flags(), *more


def answered():
    lines = (
        line
        for it in Path("e").rglob("transcript.jsonl")
        for line in it.read_text().split("\n")[:-1]
    )
    return sum('"answer":{' in line for line in lines)


def test_a_scripted_evaluation_is_extended_and_guards_its_settings():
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
    for flags, named in (
        (["--policy", "nudger"], "policy is 'pusher' there, 'nudger' here"),
        (["--variant", "hard"], "variant is 'ladder' there"),
        (["--hide", "dead_squares"], "hide is [] there"),
    ):
        assert named in sokoban("eval", "--seeds", 1, "--out", "e", *flags, status=2).err


def test_killed_at_random_moments_and_resumed(provider):
    chance, in_flight = Random(0), 0
    for _ in range(3):
        process, goal = (
            start("eval", *of_model(provider)),
            len(provider.calls) + chance.randint(3, 14),
        )
        wait_until(lambda goal=goal: len(provider.calls) >= goal)
        time.sleep(chance.random() / 100)
        process.kill()
        process.communicate()
        time.sleep(0.1)
        in_flight = len(provider.calls) - answered()
    kept = {
        json.dumps(json.loads(line)["request"], sort_keys=True)
        for it in Path("e").rglob("transcript.jsonl")
        for line in it.read_text().split("\n")[:-1]
    }
    with next(Path("e").rglob("transcript.jsonl")).open("a") as torn:
        torn.write('{"version":1,"tu')
    before = len(provider.calls)
    figures = summary(*of_model(provider))
    assert scores("e") == SCORES and (figures["requests"], figures["totalTokens"]) == (53, 53 * 110)
    assert sum(len(json_lines(it.read_text())) for it in Path("e").rglob("*.jsonl")) == 53
    assert not kept & {json.dumps(call.body, sort_keys=True) for call in provider.calls[before:]}
    assert len(provider.calls) == 53 + in_flight <= 53 + 3 * 2


def test_ctrl_c_keeps_the_answers_in_flight_and_a_second_process_is_refused(provider):
    provider.script = lambda call: Reply(delay=600)
    process = start("eval", *of_model(provider))
    wait_until(lambda: provider.calls)
    assert "another process" in sokoban("eval", *of_model(provider), status=2).err
    process.kill()
    process.communicate()

    provider.script = lambda call: Reply(like_pusher(call).text, delay=1)
    provider.calls.clear()
    process = start("eval", *of_model(provider))
    wait_until(lambda: len(provider.calls) == 2)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    assert (answered(), read_json(Path("e/summary.json"))["unfinished"]) == (2, 2)
    assert (
        "the prompt differs"
        in sokoban("eval", *of_model(provider, "--prompt", "new"), status=2).err
    )


def test_a_full_disk(provider):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    sokoban("run")  # so that the search is compiled and cached
    assert (
        "cannot write"
        in sokoban("eval", *of_model(provider), preexec_fn=limit_file_size, status=1).err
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


def test_spending(provider):
    forecast = summary(*of_model(provider, "--dry-run"))
    assert (forecast["requests"], provider.calls, Path("e").exists()) == (120, [], False)
    assert 120 * 1000 < forecast["inputTokens"] < 120 * 3000
    for _ in range(2):
        stopped = sokoban("eval", *of_model(provider, "--max-total-tokens", 1100), status=3)
        assert "raise it to go on" in stopped.err and len(provider.calls) == 10
    summary(*of_model(provider, "--requests-per-minute", 1200))
    assert scores("e") == SCORES and len(provider.calls) == 53
    assert provider.calls[-1].time - provider.calls[12].time >= 38 * 0.05


def test_a_collection_is_paired_by_content_and_its_titles_stay_text(open_page):
    a, b = "#####\n#@$.#\n#####\n", "######\n#@ $.#\n######\n"
    Path("one").write_text(f"=1+1 <img src=x>\n{a}\nCafé\n{b}\nAgain\n{a}", encoding="utf-8")
    Path("two").write_text(f"{b}\n{a.replace('#' * 5, '5#')}")
    for name in ("one", "two"):
        assert summary("--levels", name, "--out", f"e-{name}")["episodes"] == 2
    assert {it["title"] for it in csv_rows("e-one/levels.csv")} == {"'=1+1 <img src=x>", "Café"}
    (found,) = json.loads(sokoban("compare", "e-one", "e-two", "--json").out)["comparisons"]
    assert (found["pairs"], found["verdict"], found["score"]["mean"]) == (2, "cannot tell", 0)
    expect(
        open_page(Path("e-one/report.html").resolve().as_uri()).locator(".sortable")
    ).to_contain_text("<img src=x>")


def test_compare_and_the_reports(open_page):
    summary("--seeds", "38..43", "--out", "a")
    best = summary("--seeds", "38..44", "--out", "b #1", "--policy", "optimal")
    assert best["score"]["mean"] == best["baselines"]["optimal"]["score"]["mean"]
    assert best["perfectShare"]["mean"] == 1
    report = json.loads(sokoban("compare", "a", "b #1", "--json").out)
    assert [(it["verdict"], it["unpaired"]) for it in report["comparisons"]] == [("better", 1)]
    assert "a is worse than b #1" in sokoban("compare", "b #1", "a").out

    page = open_page(Path(report["report"]).resolve().as_uri())
    page.locator(".chip.solved").first.click()
    expect(page.locator(".policy")).to_have_text("optimal")

    page = open_page(Path("a/report.html").resolve().as_uri())
    page.get_by_role("button", name="Score").click()
    shown = page.locator(".sortable td:nth-child(2)").all_text_contents()
    assert shown == [f"{score:,}" for score in sorted(scores("a").values())]
    page.locator("tr", has_text="seed 42").locator("td").nth(1).click()
    expect(page.locator(".policy")).to_have_text("pusher")
    assert tick_of(page) == 161


def test_ray_gives_the_same_files():
    pytest.importorskip("ray")

    def files(folder):
        return Counter(
            (it.relative_to(folder), it.read_bytes())
            for it in Path(folder).rglob("*.*")
            if it.is_file()
        )

    with local_ray() as (address, env):
        for name, flags in (("here", ()), ("there", ("--ray", address))):
            summary("--seeds", "0..3", "--policy", "random", "--out", name, *flags, env=env)
            sokoban("dataset", "--seeds", "0..1", "--out", f"{name}/data.jsonl", *flags, env=env)
        stranger = env | {"RAY_AUTH_TOKEN": "wrong"}
        refused = sokoban(
            "eval", "--seeds", 0, "--out", "x", "--ray", address, env=stranger, status=2
        )
    assert "token" in refused.err
    assert files("here") == files("there") and json_lines(Path("there/data.jsonl").read_text())
    assert (
        "no cluster answers"
        in sokoban("eval", "--seeds", 0, "--out", "x", "--ray", "127.0.0.1:9", status=2).err
    )


def test_a_small_or_broken_folder_knocks_no_other_out_of_a_ranking():
    for name, seeds in {"a": "0..5", "b": "0..5", "c": "1..5", "small": "0"}.items():
        evaluate("straight", seeds=seeds, variant="easy", out=name)
    Path("foreign").mkdir()
    Path("foreign/eval.json").write_text("{}")
    Path("gone").symlink_to("nowhere")
    board = leaderboard([*map(Path, ("small", "a", "b", "c", "foreign", "gone"))])
    assert [it.folder for it in board.ranking] == ["a", "b", "c"]
    assert {it.folder for it in board.left_out if not it.ranked} == {"small", "foreign", "gone"}
